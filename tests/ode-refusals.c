/* What the reader of .ode files refuses, and how it says so. */
#include "math/random.h"
#include "support/ode_reading.h"

#include <stdlib.h>
#include <string.h>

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

int main(void)
{
    test_features();
    test_faults();
    test_limits();
    test_mutations();
    return tap_done();
}
