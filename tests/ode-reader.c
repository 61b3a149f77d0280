/* The reader of .ode files. Where XPPAUT's reading is not the obvious one, the
 * expected value is what xppaut -silent gives. */
#include "support/ode_reading.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#define PI 3.14159265358979323846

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
        READS("x'=1\naux X=2*x\naux t=x", 1)};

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
    test_quantities();
    test_times();
    test_warning_counts();
    test_events();
    test_examples();
    return tap_done();
}
