/* The reader of .ode files. Where XPPAUT's reading is not the obvious one, the
 * expected value is what xppaut -silent gives. */
#include "math/random.h"
#include "ode/xpp.h"
#include "support/graph_value.h"
#include "support/tap.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#define TIME 0.75 /* at which formulas are evaluated */
#define ROUNDING 1e-14
#define PI 3.14159265358979323846

struct reading {
    struct xpp_model model;
    svante_status status;
    struct message message;
    int warning_count;
    char warnings[4096];
};

static void note_warning(void *user, const char *line)
{
    struct reading *reading = user;
    const size_t used = strlen(reading->warnings);

    reading->warning_count++;
    (void)snprintf(reading->warnings + used, sizeof reading->warnings - used,
                   "%s\n", line);
}

static struct reading *read_with(const char *text, const char *path)
{
    struct reading *reading = must_allocate(1, sizeof *reading);
    const struct xpp_warnings warnings = {note_warning, reading};
    struct text_reader reader;

    MUST(path ? text_open_path(&reader, path, &reading->message)
              : text_open_string(&reader, text, "m", &reading->message));
    reading->status = xpp_read(&reader, &warnings, &reading->model);
    text_close(&reader);
    return reading;
}

static struct reading *read_text(const char *text)
{
    return read_with(text, NULL);
}

static void forget(struct reading *reading)
{
    xpp_free(&reading->model);
    free(reading);
}

/* At the start values and the parameters that the model now holds. */
static double evaluate(const struct xpp_model *model, term_id term)
{
    double *inputs[2];

    for (int kind = 0; kind < 2; kind++) {
        inputs[kind] = must_allocate(model->count[kind] + 1, sizeof(double));
        for (int i = 0; i < model->count[kind]; i++)
            inputs[kind][i] = model->quantities[kind][i].value;
    }
    const double value =
        graph_value(&model->graph, term, TIME, inputs[SVANTE_ODE_VARIABLE],
                    inputs[SVANTE_ODE_PARAMETER]);
    free(inputs[0]);
    free(inputs[1]);
    return value;
}

static double first_rate(const struct reading *reading)
{
    const struct xpp_model *model = &reading->model;

    if (reading->status != SVANTE_OK)
        return not_a_number();
    return evaluate(model, model->quantities[SVANTE_ODE_VARIABLE][0].formula);
}

static bool is_close(double value, double expected)
{
    return fabs(value - expected) <= ROUNDING * fmax(1.0, fabs(expected));
}

/* A message starts with the text's name and the line. */
static bool says(const char *messages, int line, const char *words)
{
    char place[32];

    (void)snprintf(place, sizeof place, "m:%d: ", line);

    const char *message = strstr(messages, place);

    return message && strstr(message, words);
}

/* Text as the name of a test: one line, without TAP's #. */
static const char *label(const char *text)
{
    static char copy[72];

    (void)snprintf(copy, sizeof copy, "%s", text);
    for (char *c = copy; *c; c++)
        if (*c < ' ' || *c > '~' || *c == '#')
            *c = *c == '\n' ? ';' : '?';
    return copy;
}

/* The first rate, and either no warning or one with these words. */
struct example {
    const char *text;
    double rate;
    int line;
    const char *warning;
};

static void check_example(const char *text, const struct example *example)
{
    struct reading *reading = read_text(text);
    const bool warned_right =
        example->warning
            ? says(reading->warnings, example->line, example->warning)
            : reading->warning_count == 0;

    if (!tap_ok(is_close(first_rate(reading), example->rate) && warned_right,
                "reads %s", label(example->text)))
        printf("# %.17g %s %s\n", first_rate(reading), reading->message.text,
               label(reading->warnings));
    forget(reading);
}

static void check_models(const struct example *examples, int count)
{
    for (int i = 0; i < count; i++)
        check_example(examples[i].text, &examples[i]);
}

/* Formulas in a, b, c = 2, 3, 5 and x = 0.5, on line 1. */
static void check_formulas(const struct example *examples, int count)
{
    char text[256];

    for (int i = 0; i < count; i++) {
        (void)snprintf(text, sizeof text, "x'=%s\npar a=2,b=3,c=5\nx(0)=.5",
                       examples[i].text);
        check_example(text, &examples[i]);
    }
}

#define READS(text, rate)   \
    {                       \
        text, rate, 0, NULL \
    }

static void test_operators(void)
{
    static const struct example examples[] = {
        READS("a+b*c-x", 16.5),
        READS("c-b-a", 0),
        READS("c/a/x", 5),
        READS("a**b+b^a", 17),
        READS("-a^2", -4),
        READS("a*-b", -6),
        READS("a^-2*c", 1.25),
        READS("+a--b", 5),
        READS("t*pi", (TIME * PI)),
        READS(" ( a + b ) * c ;", 25),
        READS("1.5D+01+.5e1+2.", 22),
        READS("(a<b)+2*(a<a)+4*(a<=a)+8*(b<=a)", 5),
        READS("(b>a)+2*(a>a)+4*(a>=a)+8*(a>=b)", 5),
        READS("(a==2)+2*(a==b)+4*(a!=b)+8*(a!=2)", 5),
        READS("x>-1", 1),
        READS("(a&b)+2*(a&0)+4*(0|c)+8*(0|0)+16*(0&a)", 5),
        READS("a<b&b<c|c<a", 1),
        READS("a>b||b<c&&x>0", 1),
        READS("not(a)+2*(not(a-2))", 2),
        READS("a^b<c", 0),
        READS("if(x>1)then(a)else(b)*c", 15),
        READS("IF (-x) THEN (if(a<b)then(7)else(8)) ELSE (9)", 7),
        {"a<b+c", 6, 1, "(a<b)+c"},
        {"a+b<c", 3, 1, "a+(b<c)"},
        {"c*a<b", 5, 1, "a*(b<c)"},
        {"b<a^2", 0, 1, "(a<b)^c"},
        {"a^b^a", 64, 1, "(a^b)^c"},
        {"c<b<a", 1, 1, "(a<b)<c"},
        {"-a<b", -1, 1, "-(a<b)"},
        {"a&b*c", 5, 1, "(a&b)*c"},
        {"a+b&c", 3, 1, "a+(b&c)"},
        {"a|0+c", 6, 1, "(a|b)+c"},
        {"not(a)<b", 0, 1, "not(a<b)"},
        {"0&not(0)", 0, 1, "&(not(a))"}};

    check_formulas(examples, COUNT_OF(examples));
}

static void test_functions(void)
{
    const struct example examples[] = {
        READS("sin(x)+2*cos(x)+4*tan(x)", sin(.5) + 2 * cos(.5) + 4 * tan(.5)),
        READS("asin(x)+2*acos(x)+4*atan(x)", 5 * PI / 6 + 4 * atan(.5)),
        READS("sinh(x)+2*cosh(x)+4*tanh(x)",
              sinh(.5) + 2 * cosh(.5) + 4 * tanh(.5)),
        READS("ln(a)+log(b)+log10(c)", log(6) + log10(5)),
        READS("exp(x)*sqrt(b)", exp(.5) * sqrt(3)),
        READS("atan2(a,-b)", atan2(2, -3)),
        READS("erf(x)-erfc(a)", erf(.5) - erfc(2)),
        READS("besselj(1.7,a)+bessely(0,b)", j1(2) + y0(3)),
        READS("heav(0)+2*heav(-x)+4*heav(x)", 5),
        READS("sign(0)+2*sign(-x)+8*sign(a)", 6),
        READS("abs(-a)", 2),
        READS("flr(-x)+10*ceil(x)+100*ceil(a)", 209),
        READS("mod(-1,b)", 2),
        READS("min(a,b)+10*max(a,b)+100*min(c,b)+1000*max(c,b)", 5332),
        READS("sum(1,4)of(i'^2*a)", 60),
        READS("sum(-1.7,2.7)of(i')^2", 4),
        READS("sum(3,1)of(shift(a,9))", 0),
        READS("sum(1,2)of(i'*sum(1,3)of(i'))", 18),
        READS("sum(0,2)of(shift(a,i')*10^i')", 532),
        READS("shift(c,-1.7)", 3),
        {"sum(1,2)of(sum(1,3)of(i')*i')", 18, 1, "outer index"},
        {"sum(1,b)of(i')", 6, 1, "fixed at the file's parameters"}};
    static const char *const undefined[] = {
        "x'=min(ln(x-1),1)", "x'=min(1,ln(x-1))", "x'=max(ln(x-1),1)",
        "x'=max(1,ln(x-1))", "x'=heav(ln(x-1))",  "x'=sign(ln(x-1))"};

    check_formulas(examples, COUNT_OF(examples));
    for (int i = 0; i < COUNT_OF(undefined); i++) {
        struct reading *reading = read_text(undefined[i]);

        tap_ok(reading->status == SVANTE_OK && isnan(first_rate(reading)),
               "%s passes on a NaN", undefined[i]);
        forget(reading);
    }
}

static void test_statements(void)
{
    static const struct example examples[] = {
        READS("dX/dT = A*x\nPAR a=3\nINIT X=2", 6),
        READS("x ' = a+b+c+e\np a = 1  b = -2, c ,e=8,", 7),
        READS("x'=a+b+c\nparams a=1\nnum b=2\nn c=4", 7),
        READS("p'=d+i+b+e+par\nd = 1\ni =2\nb (0) = 4\nb'=0\npar e=8,par=16",
              31),
        READS("x'=x+y\ny'=0\ni x=1\nx(0)=2\ninit y(0)=8", 10),
        READS("x'=b\n!b=2*c\n!c=a+1\npar a=3", 8),
        READS("x'=f(2,3)\nf(t,x)=g(t)*x\ng(u)=u+t", 3 * (2 + TIME)),
        READS("x'=f(2)\nf(a)=q*a\nq=a\npar a=7", 14),
        READS("x'=f(2,3)\nf(u,v)=arg1-arg2", -1),
        READS("x'=sum(1,3)of(f(2))\nf(a)=a*i'", 12),
        READS("x'=ceil(2)\nceil(u)=u+5", 7),
        READS("x'=1\nunused(k)=shift(x,k-1)*i'", 1),
        READS("x'=a_rather_long.name\na_rather_long.name=4", 4),
        READS("x'=1+\\\n  2+\\ # why\n4 # more", 7),
        READS("x'=a+b\npar a=1\\\n b=2", 3),
        READS("\" {a=2} note\n% note\n#ran(1)\nx'=1\nd\nwiener w", 1),
        READS("x'=a\npar a=1\nset s {a=2,\\\nmeth=d}\nonly x\ndone\n(", 1),
        READS("\xef\xbb\xbfx'=a+\\\r\n\t1\r\n\r\npar\ta=2\r\ndone\r\n", 3),
        READS("x'=delay+int1\npar delay=1,int[1..1]=2\n@ delay=9", 3),
        READS("x'=1\n@ meth=discrete\n@ meth=euler,xp=x,but=Fit:wf", 1),
        {"x'=a\na=b\nb=2", 2, 2, "before its line"},
        {"x'=a\na=f(1)\nf(u)=b\nb=2", 2, 3, "before its line"},
        {"x'=x\nx(0)=1/4", .25, 2, "leading number"},
        {"x'=x\nx(0)=2*a\npar a=3", 6, 2, "does not follow a sweep"},
        {"x'=x\nx(0)=1-t\n@ t0=3", -2, 2, "leading number"},
        {"x'=a\npar a=2 * pi", 2 * PI, 2, "leading number"},
        {"x'=a\npar a=2*b,b=4", 8, 2, "does not follow a sweep"},
        {"x'=a\npar a=1.0D+02", 100, 2, "exponent"},
        {"x'=a+1\npar a=", 1, 2, "a=0"},
        {"x'=a\nparm a=2\nic x=1", 2, 3, "keyword init"},
        {"dx/dz=2", 2, 1, "/dt"},
        {"A small model\nx'=2", 2, 1, "skipped"},
        {"x'=x\n# old \\\ninit x=2", 0, 3, "part of the comment"},
        {"x'=x\n# \\alpha\ninit x=2", 2, 3, "XPPAUT would skip"},
        {"x'=1\nb x-x'\nbndry delay(x,1)", 1, 2, "boundary"},
        {"x'=1\n@ fold=x,tor_per=1", 1, 2, "not wrapped"},
        {"x'=1\n@ poimap=section", 1, 2, "poimap"},
        {"x'=a\npar a=2\n@ a=5", 2, 3, "does not set a"},
        {"x'=1\n@ total = 3", 1, 2, "blanks"},
        {"x'=1\n@ dt=1 # total=3", 1, 2, "comment"},
        {"x'=1\naux X=2*x", 1, 2, "two columns"}};

    check_models(examples, COUNT_OF(examples));
}

static void test_arrays(void)
{
    static const struct example examples[] = {
        READS("x[1..2]'=u[j-1]+u[j+1]+u[j*3]\npar u[0..6]=[j]", 5),
        READS("dx[3..1]/dt=[j]", 3),
        READS("x[1..2]'=2*[j-3]", -4),
        READS("y'=x[2]+v3\nx[1..3]'=0\nv[1..3]'=0\ninit x[1..3]=2,v[j]=5", 7),
        READS("y'=x3\nx[1..3]'=0\nx[2..3](0)=[j]^2", 9),
        READS("y'=shift(u1,3)\n%[1..2]\nu[j]'=0\nv[j]'=0\ninit v[j]=[j]\n%", 2),
        READS("y'=sum(0,2)of(shift(f1,i'))\nf[1..3]=[j]^2", 14),
        READS("y'=shift(a,1)+shift(a,2)\npar a=1\nnumber k=4\n!b=2*k", 12),
        READS("x[0..1]'=if([j]>0)then(shift(x0,[j]-1))else(6)", 6),
        {"x[2..3]'=[2*j+1]", 5, 1, "XPPAUT knows only"},
        {"x[2..3]'=[j + 1]", 3, 1, "blanks"},
        {"x[1..2]'=[j-3]^2", -4, 1, "-(2^n)"},
        {"x'=a1+b3\npar a[1..2]=1,b[3..4]=2", 3, 2, "each range"},
        {"x[1..2]'=x1\nx[1..2](0)=3\ninit x1=7", 3, 2, "overrides"},
        {"%[4..5]\nx[j]'=[j]", 4, 1, "no closing"}};

    check_models(examples, COUNT_OF(examples));
}

static void check_refusal(const char *text, int line, const char *words)
{
    struct reading *reading = read_text(text);

    if (!tap_ok(reading->status == SVANTE_ERROR_FORMAT &&
                    says(reading->message.text, line, words),
                "refuses %s", label(text)))
        printf("# %s\n", reading->message.text);
    forget(reading);
}

/* Each is line 2, between faults that a feature's name must come before. */
static void test_features(void)
{
    static const char *const features[][2] = {
        {"y'=DELAY (y,1)", "delay"},
        {"f(u)=del_shft(x,0,u)", "delay"},
        {"wiener w", "noise"},
        {"w w[1..3]", "noise"},
        {"y=ran(1)", "noise"},
        {"aux y=normal(0,1)", "noise"},
        {"y(0)=poisson(2)", "noise"},
        {"markov z 2\n{0} {1}\n{1} {0}", "noise"},
        {"y(t + 1)=y", "map"},
        {"y[1..2](T+1)=1", "map"},
        {"@ total=9,meth=discrete", "map"},
        {"@ METHOD=D", "map"},
        {"y(t)=int{exp(-t)#y}", "Volterra"},
        {"y'=int[.5]{1#y}", "Volterra"},
        {"volt y=1", "Volterra"},
        {"global 1 x-1 {x=0}", "global"},
        {"g -1 {x} {x=1}", "global"},
        {"0 = x+w", "algebraic"},
        {"solve w=1", "algebraic"},
        {"table w w.tab", "table"},
        {"tabular w % 3 0 1 t", "table"},
        {"special w=conv(even,3,1,k,x)", "special"},
        {"export {x} {w}", "export"},
        {"y=besseli(0,x)", "besseli"},
        {"#include more.ode", "#include"},
        {"options my.opt", "options"}};
    char text[128];

    for (int i = 0; i < COUNT_OF(features); i++) {
        (void)snprintf(text, sizeof text, "x'=w+[\n%s\nx'=(", features[i][0]);
        check_refusal(text, 2, features[i][1]);
    }
}

/* Each follows x'=1, and has its fault on its last line. */
static void test_faults(void)
{
    static const char *const faults[][2] = {
        {"y'=z", "z is unknown"},
        {"y'=g(1)", "g is unknown"},
        {"f(u)=z", "z is unknown"},
        {"y'=x(t-1)", "delay"},
        {"y'=x(2)", "not a function"},
        {"f(u)=u\ny'=f", "needs arguments"},
        {"par X=1", "already defined, on line 1"},
        {"aux y=1\naux Y=2", "already defined"},
        {"par t=1", "reserved"},
        {"sin(u)=u", "reserved"},
        {"f(u,U)=u", "twice"},
        {"init y=1", "no variable"},
        {"par a=1\na(0)=1", "no variable"},
        {"a=b\nb=a", "itself"},
        {"!a=a+1", "itself"},
        {"par a=a", "itself"},
        {"f(u)=g(u)\ng(u)=f(u)", "itself"},
        {"y'=sin(1,2)", "1 argument, not 2"},
        {"f(u,v)=u\ny'=f(1)", "2 arguments, not 1"},
        {"y'=max()", "not 0"},
        {"par a=1e999", "not finite"},
        {"init x=NaN", "not finite"},
        {"x(0)=1/0", "not finite"},
        {"y'=ln(0)", "not finite"},
        {"x(0)=2*x", "a variable"},
        {"par a=t", "depend on t"},
        {"!a=x", "derived"},
        {"par a=1,5", "decimal point"},
        {"@ dt=0,5", "decimal point"},
        {"@ dt=0", "zero"},
        {"@ total=-1", "negative"},
        {"@ total", "needs ="},
        {"y'=2x", "operator"},
        {"y'=1 2", "operator"},
        {"y'=(1", "ends"},
        {"y'=1)", "operator"},
        {"y'=", "ends"},
        {"y'=1+\\", "continues"},
        {"y'=if(x)then(1)", "else"},
        {"y''=1", "first order"},
        {"+2*x", "no definition"},
        {"frob a=1", "known keyword"},
        {"y\xe2\x80\x99=1", "ASCII"},
        {"y'=i'", "outside a sum"},
        {"y'=sum(1,x)of(1)", "a variable"},
        {"y'=shift(x,2)", "outside"},
        {"y'=shift(2,1)", "needs the name"},
        {"y'=x[j]", "without a range"},
        {"y[1..2]'=[j", "no closing ]"},
        {"y[0..1]'=y[j-1]", "comes to -1"},
        {"y[1..n]'=1", "not a range"},
        {"y[1..2]'=[j/2]", "not an index"},
        {"y[1..2]'=y[1..3]", "one range"},
        {"%[1..2]\ny[1..2]'=1", "inside"},
        {"aux -y=1", "column"},
        {"aux @y=1", "column"},
        {"aux a,b=1", "column"},
        {"aux \"y\"=1", "column"},
        {"par a,=1", "missing"}};
    char text[128];

    for (int i = 0; i < COUNT_OF(faults); i++) {
        int line = 2;

        for (const char *c = faults[i][0]; *c; c++)
            line += *c == '\n';
        (void)snprintf(text, sizeof text, "x'=1\n%s", faults[i][0]);
        check_refusal(text, line, faults[i][1]);
    }
    check_refusal("", 1, "no equations");
    check_refusal("par a=1\ndone", 2, "no equations");
}

static char *nested(const char *open, const char *close, int depth)
{
    char *text = must_allocate(depth + 1, strlen(open) + strlen(close) + 8);
    char *end = stpcpy(text, "x'=");

    for (int i = 0; i < depth; i++)
        end = stpcpy(end, open);
    *end++ = '2';
    for (int i = 0; i < depth; i++)
        end = stpcpy(end, close);
    return text;
}

static void test_limits(void)
{
    static const struct example large[] = {
        READS("x[1..1000]'=a10000\npar a[1..10000]=[j]\naux y[1..10000]=1",
              1e4),
        READS("x'=a50000\na0=x\na[1..50000]=a[j-1]+1", 5e4),
        READS("x'=sum(1,100000)of(x+i')", 5000050000.0)};
    static const char *const nestings[][2] = {
        {"(", ")"}, {"abs(", ")"}, {"-", ""}, {"sum(1,1)of(", ")"}};

    check_models(large, COUNT_OF(large));
    for (int i = 0; i < COUNT_OF(nestings); i++) {
        char *deep = nested(nestings[i][0], nestings[i][1], 200);
        char *deeper = nested(nestings[i][0], nestings[i][1], 201);

        check_example(deep, &(struct example)READS(deep, 2));
        check_refusal(deeper, 1, "200 deep");
        free(deep);
        free(deeper);
    }
    check_refusal("x[0..1000]'=1", 1, "1000 variables");
    check_refusal("x'=1\npar a[0..10000]=1", 2, "10000 parameters");
    check_refusal("x'=1\naux a[0..10000]=1", 2, "10000 auxiliaries");
    check_refusal("x'=1\na[1..999999999]=1", 2, "members");
    check_refusal("x'=1\na[1..99999999999999999999]=1", 2, "not a range");
    check_refusal("x'=1\n%[1..99999]\na[j]=1\nb[j]=1\nc[j]=1\n%", 4, "names");
    check_refusal("x'=a1\na[1..9999]=a[j+1]\na10000=1", 2, "200 deep");
    check_refusal("x'=f1(x)\nf[1..9999](u)=f[j+1](u)", 2, "200 deep");
    check_refusal("x'=sum(1,1e9)of(x)", 1, "too large");
    check_refusal("x'=sum(1,1e99)of(x)", 1, "too large");
    check_refusal("x'=f1(x)\nf[1..60](u)=f[j+1](u)*f[j+1](u)+1\nf61(u)=u\n", 2,
                  "too large");
}

static bool has(const struct xpp_model *model, svante_ode_quantity kind,
                int index, const char *name, double value)
{
    if (index >= model->count[kind])
        return false;

    const struct quantity *quantity = &model->quantities[kind][index];

    return strcmp(quantity->name, name) == 0 &&
           is_close(kind == SVANTE_ODE_AUXILIARY
                        ? evaluate(model, quantity->formula)
                        : quantity->value,
                    value);
}

static void test_quantities(void)
{
    struct reading *reading =
        read_text("init v=2\ndV/dt=-twice*v\nw'=sum(1,N)of(v)\npar Gain=3,N=2\n"
                  "number k=4\n!twice=2*gain\ne=k*v\naux P.E.=e\naux e=e+1\n"
                  "aux gain=gain");
    struct xpp_model *model = &reading->model;

    MUST(reading->status);
    tap_ok(model->count[0] == 2 && model->count[1] == 2 && model->count[2] == 3,
           "numbers, derived parameters and fixed quantities are not listed");
    tap_ok(has(model, SVANTE_ODE_VARIABLE, 0, "V", 2) &&
               has(model, SVANTE_ODE_VARIABLE, 1, "w", 0) &&
               has(model, SVANTE_ODE_PARAMETER, 0, "Gain", 3),
           "names keep the order and the spelling of their definitions");
    tap_ok(has(model, SVANTE_ODE_AUXILIARY, 0, "P.E.", 8) &&
               has(model, SVANTE_ODE_AUXILIARY, 1, "e", 9) &&
               has(model, SVANTE_ODE_AUXILIARY, 2, "gain", 3),
           "an auxiliary may have dots, or the name of another quantity");

    const term_id sum = model->quantities[SVANTE_ODE_VARIABLE][1].formula;

    model->quantities[SVANTE_ODE_PARAMETER][0].value = 5;
    tap_ok(first_rate(reading) == -20 && evaluate(model, sum) == 4,
           "a derived parameter follows the parameters");
    model->quantities[SVANTE_ODE_PARAMETER][1].value = 3;
    tap_ok(isnan(evaluate(model, sum)), "a sum whose bound has moved is NaN");
    forget(reading);
}

static void test_times(void)
{
    static const struct {
        const char *text;
        double start, end, step;
    } cases[] = {{"x'=1", 0, 20, .05},
                 {"x'=1\n@ TOTAL=3 dt=.5,t0=1, dtmin=9,dtmax=9", 1, 4, .5},
                 {"x'=1\n@ total=3,dt=-1,t0=5", 5, 2, 1},
                 {"@ total=3\nx'=1\n@total = 2*4,trans=2,nout=5", 0, 8, .05}};

    for (int i = 0; i < COUNT_OF(cases); i++) {
        struct reading *reading = read_text(cases[i].text);
        const struct xpp_model *model = &reading->model;

        tap_ok(reading->status == SVANTE_OK && model->start == cases[i].start &&
                   model->end == cases[i].end &&
                   model->output_step == cases[i].step,
               "the times of %s", label(cases[i].text));
        forget(reading);
    }
}

static void test_warning_counts(void)
{
    struct reading *array = read_text("x[1..99]'=t<1+t\nb x1\nb x2");
    char text[2048] = "x'=1\n", *end = text + strlen(text);

    for (int i = 0; i < 99; i++)
        end = stpcpy(end, "x(0)=1/2\n");

    struct reading *many = read_text(text);

    tap_ok(array->warning_count == 2, "an array or boundaries warn once");
    tap_ok(many->warning_count == 51, "warnings stop after 50, and say so");
    forget(array);
    forget(many);
}

static void test_events(void)
{
    static const struct example events[] = {READS("x-a", -1),
                                            READS("x > a+4", -5),
                                            READS("x>=a", -1),
                                            READS("2*x<a", -1),
                                            READS(" ((x <= -a)) ", -5),
                                            READS("(x>1)*a-1", 2),
                                            READS("P.E.+f(t)", 6 + 2 * TIME),
                                            READS("(x)>(u[2])", 0)};
    static const char *const faults[][2] = {
        {"f(z)", "z is unknown"}, {"x>1&x<2", "one comparison"},
        {"x==1", "changes sign"}, {"", "ends"},
        {"x>", "ends"},           {"delay(x,1)", "delay"}};
    struct reading *reading =
        read_text("x'=1\nx(0)=2\npar a=3,u[1..2]=[j]\nf(s)=2*s\naux P.E.=a*x");
    struct message message;
    term_id term = NO_TERM;

    MUST(reading->status);
    for (int i = 0; i < COUNT_OF(faults); i++)
        tap_ok(xpp_read_event(&reading->model, faults[i][0], NULL, &message,
                              &term) == SVANTE_ERROR_FORMAT &&
                   strstr(message.text, "the event: ") &&
                   strstr(message.text, faults[i][1]),
               "refuses the event \"%s\"", faults[i][0]);
    for (int i = 0; i < COUNT_OF(events); i++)
        tap_ok(xpp_read_event(&reading->model, events[i].text, NULL, &message,
                              &term) == SVANTE_OK &&
                   is_close(evaluate(&reading->model, term), events[i].rate),
               "reads the event \"%s\"", events[i].text);
    forget(reading);
}

static bool is_complete(const struct xpp_model *model)
{
    for (int kind = 0; kind < QUANTITY_KINDS; kind++)
        for (int i = 0; i < model->count[kind]; i++) {
            const struct quantity *quantity = &model->quantities[kind][i];

            if (!quantity->name || !isfinite(quantity->value) ||
                (kind != SVANTE_ODE_PARAMETER &&
                 (quantity->formula < 0 ||
                  quantity->formula >= model->graph.count)))
                return false;
        }
    return model->count[SVANTE_ODE_VARIABLE] > 0 && model->output_step > 0;
}

static void mutate(char *text, uint64_t *seed)
{
    static const char letters[] =
        "()[]{}=,.'\"#%@!\\\n +-*/^<>&|;012jtdeipx\xff";
    const size_t length = strlen(text);
    char *at = text + random_bits(seed) % length;
    const uint64_t kind = random_bits(seed) % 3;

    if (kind == 0) {
        memmove(at, at + 1, strlen(at));
        return;
    }
    if (kind == 1)
        memmove(at + 1, at, strlen(at) + 1);
    *at = letters[random_bits(seed) % (sizeof letters - 1)];
}

static void test_mutations(void)
{
    static const char model[] =
        "# note\npar a=1, b = 2e-1\nnumber n=3\n!c=a*b\nf(u,t)=u^2-\\\n t\n"
        "x[0..2]'=f(x[j],t)+sum(0,n-1)of(shift(x0,i'))\n%[1..2]\n"
        "dy[j]/dt=if(y[j]<c&not(q))then(-q)else(max(x[j-1],1))\n%\nq=a+x1\n"
        "aux P.E.=q\ninit x[0..1]=1,y1\ny2(0)=a/2\nb x0'\n@ total=4,dt=.1\nd\n";
    enum {
        ROUNDS = 5000,
        MOST_CHANGES = 4
    };
    uint64_t seed = 1;
    int read = 0, refused = 0;

    for (int round = 0; round < ROUNDS; round++) {
        char text[sizeof model + MOST_CHANGES];

        memcpy(text, model, sizeof model);
        for (int change = 0; change <= round % MOST_CHANGES; change++)
            mutate(text, &seed);

        struct reading *reading = read_text(text);

        read += reading->status == SVANTE_OK && is_complete(&reading->model);
        refused += reading->status == SVANTE_ERROR_FORMAT &&
                   strncmp(reading->message.text, "m:", 2) == 0;
        forget(reading);
    }
    tap_ok(read + refused == ROUNDS && read > 0 && refused > 0,
           "mutated text gives a whole model (%d) or a line (%d)", read,
           refused);
}

/* One of XPPAUT's examples lacks a ], and XPPAUT refuses it too. */
static bool names_feature(const char *message)
{
    static const char *const words[] = {
        "delay",     "noise", "map",     "Volterra", "global",
        "algebraic", "table", "special", "export",   "has no closing ]"};
    const char *after_place = strstr(message, ": ");

    for (int i = 0; after_place && i < COUNT_OF(words); i++)
        if (strstr(after_place, words[i]))
            return true;
    return false;
}

static void test_examples(void)
{
    const char *folder = getenv("SVANTE_TEST_XPPAUT");
    char pattern[4096];
    glob_t found = {0};

    if (!folder || !*folder) {
        tap_skip("XPPAUT's examples", "SVANTE_TEST_XPPAUT names no folder");
        return;
    }
    (void)snprintf(pattern, sizeof pattern, "%s/*.ode", folder);
    tap_ok(glob(pattern, 0, NULL, &found) == 0, "the folder has .ode files");
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct reading *reading = read_with(NULL, found.gl_pathv[i]);

        tap_ok(reading->status == SVANTE_OK
                   ? is_complete(&reading->model)
                   : names_feature(reading->message.text),
               "%s reads or is refused by name", found.gl_pathv[i]);
        forget(reading);
    }
    globfree(&found);
}

int main(void)
{
    test_operators();
    test_functions();
    test_statements();
    test_arrays();
    test_features();
    test_faults();
    test_limits();
    test_quantities();
    test_times();
    test_warning_counts();
    test_events();
    test_mutations();
    test_examples();
    return tap_done();
}
