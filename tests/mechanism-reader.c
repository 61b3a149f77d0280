/* The readers of mechanisms. Expected numbers are worked out from the units:
 * one cm^3/mol is 1e-3 m^3/kmol. */
#include "mechanism/mechanism.h"
#include "support/tap.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ROUNDING 1e-12
#define KELVINS_PER_CALORIE (4184 / GAS_CONSTANT)
#define AVOGADRO 6.02214076e26

static svante_context *context;
static svante_mechanism *loaded;
static char warnings[1 << 16];
static int warning_count;

static void must_hold(bool holds)
{
    MUST(holds ? SVANTE_OK : SVANTE_ERROR_IO);
}

static void note_warning(void *user, svante_log_level level, const char *line)
{
    const size_t used = strlen(warnings);

    (void)user;
    warning_count += level == SVANTE_LOG_WARNING;
    (void)snprintf(warnings + used, sizeof warnings - used, "%s\n", line);
}

static FILE *create(const char *path)
{
    FILE *file = fopen(path, "we");

    must_hold(file);
    return file;
}

static void write_file(const char *path, const char *text)
{
    FILE *file = create(path);

    must_hold(fputs(text, file) >= 0 && fclose(file) == 0);
}

static svante_status load_path(const char *path, const char *thermo,
                               const char *phase)
{
    svante_mechanism_destroy(loaded);
    loaded = NULL;
    *warnings = '\0';
    warning_count = 0;
    return svante_mechanism_load(context, path, thermo, phase, &loaded);
}

static svante_status load(const char *text)
{
    write_file("m", text);
    return load_path("m", NULL, NULL);
}

static void must_load(svante_status status)
{
    if (status != SVANTE_OK)
        printf("# %s\n", svante_context_message(context));
    MUST(status);
}

static void refused(svante_status status, const char *words)
{
    tap_refused(context, status, SVANTE_ERROR_FORMAT, words);
}

static void warned(const char *words)
{
    tap_ok(strstr(warnings, words), "warned: %s", words);
}

/* The species of both small mechanisms, in their order. */
enum {
    H,
    O,
    O2,
    HO2,
    AR
};

#define FLAT "thermo: {model: constant-cp}}\n"
#define YAML_SPECIES                                 \
    "species:\n"                                     \
    "- {name: H, composition: {H: 1}, " FLAT         \
    "- {name: O, composition: {O: 1}, " FLAT         \
    "- {name: O2, composition: {O: 2}, " FLAT        \
    "- {name: HO2, composition: {H: 1, O: 2}, " FLAT \
    "- {name: AR, composition: {Ar: 1}, " FLAT

/* The reactions start on line 10. */
static svante_status load_yaml(const char *phase_keys, const char *reactions)
{
    char text[4096];

    (void)snprintf(
        text, sizeof text,
        "units: {length: cm, quantity: mol, activation-energy: cal/mol}\n"
        "phases: [{name: g, thermo: ideal-gas, kinetics: gas, "
        "%s}]\n" YAML_SPECIES "reactions:\n%s\n",
        phase_keys, reactions);
    return load(text);
}

#define CARDS                                                                  \
    " 1.00000000E+00 2.00000000E+00-3.00000000E+00 4.00000000E+00 "            \
    "5.00000000E+00    2\n"                                                    \
    " 6.00000000E+00 7.00000000E+00 8.00000000E+00 "                           \
    "9.00000000E+00-1.00000000E+01    3\n"                                     \
    " 1.10000000E+01 1.20000000E+01 1.30000000E+01 1.40000000E+01            " \
    "       4\n"
#define TAIL "G   200.000  3500.000  1200.000    1"
#define H_ENTRY "H                       H   1               " TAIL "\n" CARDS

static const char database[] =
    "THERMO\n" H_ENTRY "O                       O   1               " TAIL
    "\n" CARDS "O2                      O   2               " TAIL "\n" CARDS
    "HO2                     H   1O   2          " TAIL "\n" CARDS
    "AR                      AR  1               " TAIL "\n" CARDS
    "HO2+                    H   1O   2E  -1     " TAIL "\n" CARDS
    "E                       E   1               " TAIL "\n" CARDS
    "1-O2(1,3)               O   2               " TAIL "\n" CARDS
    "UNUSED                  a broken entry\n 1.0\nEND\n";

static svante_status load_with_database(const char *text)
{
    write_file("m", text);
    write_file("thermo", database);
    return load_path("m", "thermo", NULL);
}

/* The reactions start on line 4. */
static svante_status load_chemkin(const char *units, const char *reactions)
{
    char text[4096];

    (void)snprintf(
        text, sizeof text,
        "ELEM H O AR E END\nSPEC H O O2 HO2 AR HO2+ E 1-O2(1,3) END\n"
        "REACTIONS %s\n%s\nEND\n",
        units, reactions);
    return load_with_database(text);
}

static bool near(double value, double expected)
{
    return value == expected ||
           fabs(value - expected) <= ROUNDING * fabs(expected);
}

static bool all_near(const double *values, const double *expected, int count)
{
    for (int k = 0; k < count; k++)
        if (!near(values[k], expected[k]))
            return false;
    return true;
}

static bool same_rate(struct arrhenius rate, struct arrhenius expected)
{
    return near(rate.factor, expected.factor) &&
           near(rate.exponent, expected.exponent) &&
           near(rate.activation, expected.activation);
}

#define SHARES(...)                                                 \
    (struct shares)                                                 \
    {                                                               \
        COUNT_OF(((struct share[]){__VA_ARGS__})), (struct share[]) \
        {                                                           \
            __VA_ARGS__                                             \
        }                                                           \
    }

static bool same_shares(struct shares shares, struct shares expected)
{
    for (int k = 0; k < shares.count && k < expected.count; k++)
        if (shares.list[k].species != expected.list[k].species ||
            !near(shares.list[k].amount, expected.list[k].amount))
            return false;
    return shares.count == expected.count;
}

static bool same_tables(const struct reaction *found,
                        const struct reaction *expected)
{
    const struct chebyshev_rate *a = &found->chebyshev,
                                *b = &expected->chebyshev;
    bool same = found->pressure_count == expected->pressure_count &&
                a->temperature_terms == b->temperature_terms &&
                a->pressure_terms == b->pressure_terms;

    for (int k = 0; same && k < found->pressure_count; k++)
        same = near(found->pressures[k].pressure,
                    expected->pressures[k].pressure) &&
               same_rate(found->pressures[k].rate, expected->pressures[k].rate);
    return same && all_near(a->temperature, b->temperature, 2) &&
           all_near(a->pressure, b->pressure, 2) &&
           all_near(a->terms, b->terms,
                    b->temperature_terms * b->pressure_terms);
}

/* What is left out is as in H + O2 => HO2. */
static bool same_reaction(const struct reaction *found,
                          struct reaction expected)
{
    const struct shares reactants = SHARES({H, 1}, {O2, 1});
    const struct shares products = SHARES({HO2, 1});

    if (!expected.reactants.count) {
        expected.reactants = reactants;
        expected.products = products;
    }
    if (!expected.orders.count)
        expected.orders = expected.reactants;
    return same_shares(found->reactants, expected.reactants) &&
           same_shares(found->products, expected.products) &&
           same_shares(found->orders, expected.orders) &&
           same_shares(found->efficiencies, expected.efficiencies) &&
           found->reversible == expected.reversible &&
           found->has_third_body == expected.has_third_body &&
           found->default_efficiency == expected.default_efficiency &&
           found->form == expected.form &&
           found->broadening == expected.broadening &&
           same_rate(found->rate, expected.rate) &&
           same_rate(found->low, expected.low) &&
           all_near(found->shape, expected.shape, 5) &&
           same_tables(found, &expected);
}

/* Either format may be NULL. */
static void both_give(const char *name, const char *yaml, const char *chemkin,
                      struct reaction expected)
{
    for (int k = 0; k < 2; k++) {
        if (!(k ? chemkin : yaml))
            continue;
        must_load(k ? load_chemkin("", chemkin) : load_yaml("", yaml));
        tap_ok(loaded->reaction_count == 1 &&
                   same_reaction(loaded->reactions, expected),
               "%s: %s", k ? "Chemkin" : "YAML", name);
    }
}

#define GIVES(name, yaml, chemkin, ...) \
    both_give(name, yaml, chemkin, (struct reaction){__VA_ARGS__})

#define UNIT_RATE "rate-constant: [1, 0, 0]"
#define PLAIN "- {equation: H + O2 => HO2, "
#define WITH_M "- {equation: H + O2 + M => HO2 + M, "
#define WITH_AR "- {equation: H + O2 + AR => HO2 + AR, "
#define FALLING "- {equation: H + O2 (+M) => HO2 (+M), "
#define LIMITS "low-P-rate-constant: [2, 0, 0], high-P-rate-constant: [3, 0, 0]"
#define PLOG "type: pressure-dependent-Arrhenius, rate-constants: "

static void simple_rates(void)
{
    GIVES(
        "a negative A",
        "- equation: H + O2 = HO2\n  note: \"a \xe2\x80\x9cnote\xe2\x80\x9d\"\n"
        "  rate-constant: {A: -2e3, b: 0.5, Ea: 100}\n  negative-A: true",
        "H+O2<=>HO2 -2.0D+03 .5 1.0E 02 ! caf\xe9", .reversible = true,
        .rate = {-2, 0.5, 100 * KELVINS_PER_CALORIE});
    GIVES("efficiencies", WITH_M UNIT_RATE ", efficiencies: {AR: 0, O: 2.5}}",
          "h + o2\t+ m => ho2 + m  1.0+00 0 0\nar/0/O / 2.5 /",
          .has_third_body = true, .default_efficiency = 1,
          .efficiencies = SHARES({O, 2.5}, {AR, 0}), .rate = {1e-6, 0, 0});
    GIVES("a default efficiency", WITH_M UNIT_RATE ", default-efficiency: 0.5}",
          NULL, .has_third_body = true, .default_efficiency = 0.5,
          .rate = {1e-6, 0, 0});
    GIVES("a named collider", WITH_AR "type: three-body, " UNIT_RATE "}",
          "H+O2+AR=>HO2+AR 1 0 0",
          .reactants = SHARES({H, 1}, {O2, 1}, {AR, 1}),
          .products = SHARES({HO2, 1}, {AR, 1}), .rate = {1e-6, 0, 0});
    GIVES("its efficiency", WITH_AR UNIT_RATE ", efficiencies: {AR: 0.7}}",
          NULL, .has_third_body = true, .efficiencies = SHARES({AR, 0.7}),
          .rate = {1e-6, 0, 0});
    GIVES("its order",
          WITH_AR UNIT_RATE ", orders: {AR: 1}, nonreactant-orders: true}",
          "H+O2+AR=>HO2+AR 1 0 0\nFORD/AR 2/",
          .reactants = SHARES({H, 1}, {O2, 1}, {AR, 1}),
          .products = SHARES({HO2, 1}, {AR, 1}),
          .orders = SHARES({H, 1}, {O2, 1}, {AR, 2}), .rate = {1e-9, 0, 0});
    GIVES("orders",
          PLAIN UNIT_RATE ", orders: {H: 0, O2: 1.75, AR: -0.25}, "
                          "negative-orders: true, nonreactant-orders: true}",
          "H+O2=>HO2 1 0 0\nFORD /H 0/ FORD/O2 1.75/\nford/AR -.25/",
          .orders = SHARES({O2, 1.75}, {AR, -0.25}),
          .rate = {sqrt(1e-3), 0, 0});
    GIVES("fractions", "- {equation: H + 0.5 O2 + O => HO2, " UNIT_RATE "}",
          "H+.5O2+O=>HO2 1 0 0", .reactants = SHARES({H, 1}, {O, 1}, {O2, 0.5}),
          .products = SHARES({HO2, 1}), .rate = {pow(1e-3, 1.5), 0, 0});
    GIVES("odd names", NULL, "HO2++E+1-O2(1,3)=>H+21-O2(1,3) 1 0 0",
          .reactants = SHARES({AR + 1, 1}, {AR + 2, 1}, {AR + 3, 1}),
          .products = SHARES({H, 1}, {AR + 3, 2}), .rate = {1e-6, 0, 0});
    GIVES("a + that could end a name", NULL, "HO2+ O=>HO2 +O 1 0 0",
          .reactants = SHARES({O, 1}, {HO2, 1}),
          .products = SHARES({O, 1}, {HO2, 1}), .rate = {1e-3, 0, 0});
    GIVES("REV of zero", NULL, "H+O2=HO2 1 0 0\nREV/0 0 0/",
          .rate = {1e-3, 0, 0});

    must_load(load_chemkin("KELVINS", "H+O2+M=HO2+M 1 0 0\n"
                                      "REV/4 1 50/ RORD/HO2 2/ AR/3/"));
    tap_ok(
        loaded->reaction_count == 2 && !loaded->reactions->reversible &&
            same_reaction(loaded->reactions + 1,
                          (struct reaction){.reactants = SHARES({HO2, 1}),
                                            .products = SHARES({H, 1}, {O2, 1}),
                                            .orders = SHARES({HO2, 2}),
                                            .has_third_body = true,
                                            .default_efficiency = 1,
                                            .efficiencies = SHARES({AR, 3}),
                                            .rate = {4e-6, 1, 50}}),
        "REV makes a second reaction");
}

static void rates_with_pressure(void)
{
    static const struct pressure_rate pressures[] = {{10132.5, {5e-3, 0, 0}},
                                                     {101325, {2e-3, 1, 0}},
                                                     {101325, {-1e-3, 0, 0}}};
    static const double terms[] = {5, 2, 3, 4, 5, 6};

    GIVES("Lindemann with a collider",
          "- {equation: H + O2 (+AR) => HO2 (+ AR), type: falloff, " LIMITS "}",
          "H+O2(+ AR)=>HO2(+AR) 3 0 0\nLOW/2, 0, 0/", .form = RATE_FALLOFF,
          .has_third_body = true, .efficiencies = SHARES({AR, 1}),
          .rate = {3e-3, 0, 0}, .low = {2e-6, 0, 0});
    GIVES("Troe",
          FALLING "type: falloff, " LIMITS ", Troe: {A: 0.5, T3: 0, T1: 90 K}}",
          "H+O2(+m)=>HO2 (+ M) 3 0 0\nlow / 2 0 0 / troe/.5 0 90/",
          .form = RATE_FALLOFF, .has_third_body = true, .default_efficiency = 1,
          .rate = {3e-3, 0, 0}, .low = {2e-6, 0, 0},
          .broadening = BROADENING_TROE, .shape = {0.5, 0, 90, 0});
    GIVES("activated, with SRI",
          FALLING "type: chemically-activated, " LIMITS
                  ", SRI: {A: 1, B: 2, C: 3}}",
          "H+O2(+M)=>HO2(+M) 2 0 0\nHIGH/3 0 0/\nSRI/1 2 3/",
          .form = RATE_ACTIVATED, .has_third_body = true,
          .default_efficiency = 1, .rate = {3, 0, 0}, .low = {2e-3, 0, 0},
          .broadening = BROADENING_SRI, .shape = {1, 2, 3, 1, 0});
    GIVES("SRI of five",
          FALLING "type: falloff, " LIMITS
                  ", SRI: {A: 1, B: 2, C: 3, D: 4, E: 5}}",
          "H+O2(+M)=>HO2(+M) 3 0 0\nLOW/2 0 0/ SRI/1 2 3 4 5/",
          .form = RATE_FALLOFF, .has_third_body = true, .default_efficiency = 1,
          .rate = {3e-3, 0, 0}, .low = {2e-6, 0, 0},
          .broadening = BROADENING_SRI, .shape = {1, 2, 3, 4, 5});
    GIVES("a limit of zero", NULL, "H+O2(+M)=>HO2(+M) 0 0 0\nLOW/2 0 0/",
          .has_third_body = true, .default_efficiency = 1);
    GIVES("PLOG",
          PLAIN PLOG
          "[{P: 1 atm, A: -1, b: 0, Ea: 0}, {P: 10132.5, A: 5, b: 0},"
          " {P: 1.01325 bar, A: 2, b: 1, Ea: 0}]}",
          "H+O2=>HO2 9 9 9\nPLOG/1 -1 0 0/\nPLOG/.1 5 0 0/ PLOG/1 2 1 0/",
          .form = RATE_PLOG, .pressure_count = 3, .pressures = pressures);
    GIVES(
        "Chebyshev",
        PLAIN "type: Chebyshev, temperature-range: [300, 2000], units: "
              "{pressure: atm}, pressure-range: [0.001, 100], "
              "data: [[8, 2, 3], [4, 5, 6]]}",
        "H+O2(+M)=>HO2(+M) 1 0 0\nTCHEB/300 2000/ CHEB/2 3 8 2/\nCHEB/3 4 5 6/",
        .form = RATE_CHEBYSHEV,
        .chebyshev = {{300, 2000}, {101.325, 10132500}, 2, 3, terms});
}

static void units(void)
{
    const double volt = 1.602176634e-19 * AVOGADRO / GAS_CONSTANT;
    const struct {
        const char *yaml, *chemkin;
        double factor, kelvins;
    } cases[] = {{PLAIN "rate-constant: [1 m^3/kmol/ms, 0, 1 kcal/mol]}", NULL,
                  1e3, 1e3 * KELVINS_PER_CALORIE},
                 {PLAIN "rate-constant: [1 cm^3 / molec / s, 0, 1 eV]}",
                  "EVOLTS MOLECULES", 1e-6 * AVOGADRO, volt},
                 {PLAIN "rate-constant: [1, 0, 1 K]}", "MOLES KELV", 1e-3, 1},
                 {"- units: {activation-energy: kJ/mol}\n" PLAIN
                  "rate-constant: [1, 0, 1]}",
                  "kjoules/mole", 1e-3, 1e6 / GAS_CONSTANT},
                 {PLAIN
                  "rate-constant: [1, 0, 1], units: {length: m, energy: kJ}}",
                  NULL, 1e3, KELVINS_PER_CALORIE},
                 {NULL, "KCAL/MOLE MAXSP=8", 1e-3, 1e3 * KELVINS_PER_CALORIE},
                 {NULL, "JOULES/MOLE", 1e-3, 1e3 / GAS_CONSTANT}};

    for (int k = 0; k < COUNT_OF(cases); k++) {
        const struct arrhenius rate = {cases[k].factor, 0, cases[k].kelvins};

        GIVES("units", cases[k].yaml, NULL, .rate = rate);
        if (!cases[k].chemkin)
            continue;
        must_load(load_chemkin(cases[k].chemkin, "H+O2=>HO2 1 0 1"));
        tap_ok(same_rate(loaded->reactions->rate, rate), "%s",
               cases[k].chemkin);
    }
    must_load(load_chemkin("KELVINS",
                           "H+O2=>HO2 1 0 1\nUNITS /KCAL/MOLE MOLEC/\n"
                           "2O=>O2 1 0 1"));
    tap_ok(same_rate(loaded->reactions[0].rate,
                     (struct arrhenius){1e-6 * AVOGADRO, 0,
                                        1e3 * KELVINS_PER_CALORIE}) &&
               same_rate(loaded->reactions[1].rate,
                         (struct arrhenius){1e-3, 0, 1}),
           "UNITS holds for one reaction");
    must_load(load("phases: [{thermo: ideal-gas, kinetics: gas}]\n" YAML_SPECIES
                   "reactions:\n" PLAIN "rate-constant: &k [1, 0, 1]}\n"
                   "- {equation: 2 O => O2, rate-constant: *k,\n"
                   "   units: {quantity: mol, energy: cal}}"));
    tap_ok(
        same_rate(loaded->reactions[0].rate,
                  (struct arrhenius){1, 0, 1 / GAS_CONSTANT}) &&
            same_rate(loaded->reactions[1].rate,
                      (struct arrhenius){1e3, 0, KELVINS_PER_CALORIE}),
        "the defaults are SI, and an alias takes the units where it is used");
}

static svante_status load_thermo(const char *thermo)
{
    char text[1024];

    (void)snprintf(text, sizeof text,
                   "phases: [{thermo: ideal-gas}]\nspecies:\n"
                   "- {name: NO, composition: {N: 1, O: 1}, thermo: {%s}}",
                   thermo);
    return load(text);
}

#define RANGE_IS(index, top, ...)                       \
    (loaded->species->ranges[index].highest == (top) && \
     all_near(loaded->species->ranges[index].a, (double[9]){__VA_ARGS__}, 9))

static void yaml_thermo(void)
{
    const double r = GAS_CONSTANT / 1e3;

    must_load(
        load_thermo("model: NASA7, temperature-ranges: [200, 1000, 3000], "
                    "data: [[1,2,3,4,5,6,7], [7,6,5,4,3,2,1]]"));
    tap_ok(RANGE_IS(0, 1000, 0, 0, 1, 2, 3, 4, 5, 6, 7) &&
               RANGE_IS(1, INFINITY, 0, 0, 7, 6, 5, 4, 3, 2, 1),
           "NASA7's joint is in the lower range");
    tap_near(loaded->species->molar_mass, 30.006, ROUNDING, "NO's mass");
    must_load(
        load_thermo("model: NASA9, temperature-ranges: [200, 1000, 3000], "
                    "reference-pressure: 1 bar, "
                    "data: [[1,2,3,4,5,6,7,8,9], [0,0,0,0,0,0,0,0,0]]"));
    tap_ok(RANGE_IS(0, nextafter(1000, 0), 1, 2, 3, 4, 5, 6, 7, 8,
                    9 - log(1.01325)),
           "NASA9's is in the upper, and entropy is for one atmosphere");
    must_load(load_thermo("model: constant-cp, T0: 500, h0: 20 kJ/mol, "
                          "s0: 2e5, cp0: 30 J/mol/K"));
    tap_ok(RANGE_IS(0, INFINITY, 0, 0, 30 / r, 0, 0, 0, 0, 5000 / r,
                    (200 - 30 * log(500)) / r),
           "constant-cp");
    must_load(load_thermo("model: Shomate, temperature-ranges: [200, 1000], "
                          "data: [[1, 2, 3, 4, 5, 6, 7]]"));
    tap_ok(RANGE_IS(0, INFINITY, 5e6 / r, 0, 1 / r, 2e-3 / r, 3e-6 / r,
                    4e-9 / r, 0, 6e3 / r, (7 - log(1e3)) / r),
           "Shomate");
    refused(load_thermo("model: piecewise-Gibbs"),
            "m:3: species NO: the thermo model \"piecewise-Gibbs\" is not");
    refused(load_thermo("model: NASA7, temperature-ranges: [9, 2], "
                        "data: [[1,2,3,4,5,6,7]]"),
            "do not rise: 9 K, then 2 K");
    refused(
        load_thermo("model: NASA7, temperature-ranges: [1, 2], data: [[1]]"),
        "data has 1 numbers here, but needs 7");
}

/* The entry starts on line 5. */
static svante_status load_entry(const char *entry)
{
    char text[2048];

    (void)snprintf(text, sizeof text,
                   "ELEMENTS H O D /2.5/ C N\nSPECIES X\nTHERMO ALL\n"
                   "300 1200 5000\n%sEND\n",
                   entry);
    return load(text);
}

#define X_LINE "X                       H   1               " TAIL "\n"
#define NINE_START                                                             \
    "X                 a remark\n"                                             \
    " 2 g 1/00 H   1.00D   2.00    0.00    0.00    0.00 0    6.0080000       " \
    "   0.000\n"
#define POWERS " -2.0 -1.0  0.0  1.0  2.0  3.0  4.0  0.0         1000.000\n"
#define NINE_CARDS                                                      \
    " 1.000000000D+00 2.000000000D+00-3.000000000D+00 4.000000000D+00 " \
    "5.000000000D+00\n"                                                 \
    " 6.000000000D+00 7.000000000D+00                 "                 \
    "8.000000000D+00-9.000000000D+00\n"

static void seven_term_entries(void)
{
    static const struct {
        const char *name, *entry;
        double mass;
    } cases[] = {
        {"clean", X_LINE CARDS, 1.008},
        {"usual temperatures", "x                       H   1\n" CARDS, 1.008},
        {"a grade",
         "X some remark     T 1/00H  1.D  2.   0.   0.G   200.000  "
         "6000.000  B   6.00800 1\n" CARDS,
         6.008},
        {"a fifth element",
         "X                       H   1O   1C   1N   1G   "
         "200.000  3500.000 1200.00D   1 1\n" CARDS,
         45.525},
        {"an ampersand",
         "X                       H   1               " TAIL
         "&\nH 1000 &\nD 2\n" CARDS,
         1013},
        {"wide atoms",
         "X                       H   0               " TAIL
         "D     1000\n" CARDS,
         2500},
        {"tabs", "X\t\t\tH   1\t\t    G 200 3500 1200\n" CARDS, 1.008},
        {"loose numbers",
         X_LINE "1.0 2.0E 00-3.0d+00 4.0 5.0 2\n! a remark\n\n"
                "  6.0 7.0 8.0 9.0 -1.0E+01\n11. 12. 13. 1.4E+01\n",
         1.008}};

    for (int k = 0; k < COUNT_OF(cases); k++) {
        must_load(load_entry(cases[k].entry));
        tap_ok(RANGE_IS(0, 1200, 0, 0, 8, 9, -10, 11, 12, 13, 14) &&
                   RANGE_IS(1, INFINITY, 0, 0, 1, 2, -3, 4, 5, 6, 7) &&
                   near(loaded->species->molar_mass, cases[k].mass) &&
                   !warning_count,
               "an entry: %s", cases[k].name);
    }
    must_load(
        load_entry("X                       H   1               G   "
                   "200.000  1000.000  1000.000    1\n" CARDS X_LINE CARDS));
    tap_ok(loaded->species->range_count == 1 &&
               RANGE_IS(0, INFINITY, 0, 0, 8, 9, -10, 11, 12, 13, 14),
           "the first entry counts, and an empty range does not");
    warned("m:9: species X has a second entry; that of line 5 is used");
    refused(load_entry(X_LINE " 1.0 2.0 3.0 4.0 2\n"),
            "m:6: species X: this line needs 5 numbers");
    refused(load_entry(X_LINE " 1.0 2.0 3.0 4.0 5.0 2\n"),
            "m:6: species X: a line of numbers is missing");
    refused(load_entry("X H 1 G 200.000 3500.000 1200.000 1\n" CARDS),
            "m:5: species X: columns 25 to 29 hold");
    refused(load_entry("X                       S   1               " TAIL
                       "\n" CARDS),
            "m:5: species X has the undeclared element S");
}

static void other_entries(void)
{
    must_load(load_entry(NINE_START
                         "    200.000   1000.0007" POWERS NINE_CARDS
                         "   1000.000   6000.0007" POWERS NINE_CARDS));
    tap_ok(RANGE_IS(0, nextafter(1000, 0), 1, 2, -3, 4, 5, 6, 7, 8, -9) &&
               RANGE_IS(1, INFINITY, 1, 2, -3, 4, 5, 6, 7, 8, -9) &&
               near(loaded->species->molar_mass, 6.008),
           "an entry of nine terms");
    refused(load_entry(NINE_START "    200.000   1000.0007" POWERS NINE_CARDS
                                  "   2000.000   6000.0007" POWERS NINE_CARDS),
            "one range ends at 1000 K and the next starts at 2000 K");
    refused(load_entry(NINE_START "    200.000   1000.0005" POWERS NINE_CARDS),
            "m:7: species X: only the 7 powers");
    must_load(load_with_database(
        "ELEM H O\nSPEC H O\nTHER\nH                       H   2\n" CARDS
        "END"));
    tap_ok(near(loaded->species[H].molar_mass, 2.016) &&
               near(loaded->species[O].molar_mass, 15.999) && !warning_count,
           "an entry in the mechanism wins over the database's");
    refused(load_with_database("ELEM H O AR\nSPEC AR Ar END"),
            "m:2: species Ar has no thermodynamic data");
}

static void chemkin_sections(void)
{
    must_load(
        load_with_database("Reactions of my own\nelem h\to end specie H O\n"
                           "O2 O ! again\nreac\n2O=O2 1 0 0\nend\n"
                           "TRANSPORT\nO 0 80.0 2.75 0 0 0\nEND\nNotes\n"));
    tap_ok(loaded->species_count == 3 && loaded->reaction_count == 1 &&
               strcmp(loaded->elements[1].name, "O") == 0,
           "untidy sections");
    warned("m:1: the text from \"Reactions of my own\" on is in no section");
    warned("m:3: species O is declared again");
    warned("m:10: the text from \"Notes\"");
    must_load(load_with_database("SPEC O O2\nREAC\n2O=O2 1 0 0"));
    warned("m:3: the last section has no END");
    refused(load_with_database("SPEC O O2 END\nRECATIONS\n2O=O2 1 0 0"),
            "m:2: \"RECATIONS\" is in no section");
    refused(load_with_database("SPEC O END\nSITE/PT/ O(S) END"),
            "m:2: surface chemistry (SITE) is not supported");
    refused(load_with_database("ELEM O Tc END SPEC O END"),
            "m:1: element Tc has no standard atomic weight");
    refused(load_chemkin("KJOULES/KMOLE", ""),
            "m:3: \"KJOULES/KMOLE\" is not a supported unit");
}

static void phases(void)
{
    write_file("data/other.yaml",
               "units: {quantity: mol}\n" YAML_SPECIES
               "- {name: N, composition: {N: 1}, " FLAT
               "more:\n" PLAIN UNIT_RATE
               "}\n- {equation: 2 N => N2, type: Blowers-Masel}\n");
    write_file("m",
               "phases:\n"
               "- {name: dense, thermo: Redlich-Kwong}\n"
               "- name: first\n  thermo: ideal-gas\n  kinetics: gas\n"
               "  elements: [{default: [O, Ar]}, {mine: [H]}]\n"
               "  skip-undeclared-elements: true\n"
               "  species: [{own: [null, Y]}, {other.yaml/species: all}]\n"
               "  reactions: [{other.yaml/more: declared-species}, {reactions: "
               "none}]\n"
               "- {name: still, thermo: ideal-gas, species: [{own: [Y]}]}\n"
               "mine: [{symbol: H, atomic-weight: 1.5}]\n"
               "own:\n- {name: Y, composition: {O: 3}, " FLAT
               "- {name: null, composition: {H: 2}, " FLAT
               "- {name: unused, thermo: 7}\nreactions: [unread]\n");
    refused(load_path("m", NULL, NULL),
            "m:8: the file other.yaml is neither beside this one nor in");
    must_hold(setenv("CANTERA_DATA", "absent:data", 1) == 0);
    must_load(load_path("m", NULL, NULL));
    tap_ok(loaded->species_count == 7 && loaded->reaction_count == 1 &&
               strcmp(loaded->species->name, "null") == 0 &&
               loaded->species->molar_mass == 3 &&
               near(loaded->reactions->rate.factor, 1e3),
           "the first ideal gas, from several sections and files");
    must_hold(unsetenv("CANTERA_DATA") == 0 && rename("m", "data/m") == 0);
    tap_ok(load_path("data/m", NULL, "first") == SVANTE_OK,
           "a file is found beside the one that names it");
    must_load(load_path("data/m", NULL, "still"));
    tap_ok(loaded->species_count == 1 && !loaded->reaction_count &&
               loaded->element_count == 1,
           "a phase without kinetics");
    warned("m:10: the phase has no \"kinetics: gas\"");
    refused(load_path("data/m", NULL, "dense"),
            "m:2: phase dense has the thermo model \"Redlich-Kwong\"");
    refused(
        load_path("data/m", NULL, "gas"),
        "no phase is called gas; the file has dense (Redlich-Kwong), first");
    must_hold(remove("data/m") == 0 && remove("data/other.yaml") == 0);

    must_load(load_yaml("skip-undeclared-third-bodies: true", WITH_M UNIT_RATE
                        ", efficiencies: {HE: 2}}\n"
                        "- {equation: 2 O + HE => O2 + HE, " UNIT_RATE "}"));
    tap_ok(loaded->reaction_count == 1 &&
               !loaded->reactions->efficiencies.count,
           "undeclared third bodies are skipped on request");
    refused(load_yaml("species: [H, H]", "  []"),
            "species H is in the phase twice");
    refused(load_yaml("elements: [H, O]", "  []"),
            "m:8: species AR has the undeclared element Ar");
    refused(
        load_yaml("reactions: [reactions, m/reactions, m/reactions]", "  []"),
        "the section m/reactions is taken twice");
}

static void duplicates(void)
{
    static const struct {
        const char *second;
        bool clashes;
    } cases[] = {{"O2+H=>HO2 1 0 0", true},
                 {"2H+2O2=>2HO2 1 0 0", true},
                 {"HO2=H+O2 1 0 0", true},
                 {"H+O2=>HO2 1 0 0\nDUP", true},
                 {"HO2=>H+O2 1 0 0", false},
                 {"H+O2+M=>HO2+M 1 0 0", false},
                 {"H+O2+AR=>HO2+AR 1 0 0", false},
                 {"H+O2=>HO2 1 0 0\nPLOG/1 1 0 0/", false}};
    const char *overlap =
        WITH_AR UNIT_RATE "}\n" WITH_M UNIT_RATE ", efficiencies: {O: 2}}";

    for (int k = 0; k < COUNT_OF(cases); k++) {
        char text[128];

        (void)snprintf(text, sizeof text, "H+O2=>HO2 1 0 0\n%s",
                       cases[k].second);
        if (cases[k].clashes)
            refused(load_chemkin("", text),
                    "is an undeclared duplicate of m:4");
        else
            tap_ok(load_chemkin("", text) == SVANTE_OK && !warning_count,
                   "case %d is no duplicate", k);
    }
    must_load(load_chemkin("",
                           "H+O2=HO2 1 0 0\nDUP\nHO2=H+O2 1 0 0\nduplicate\n"
                           "2O=O2 1 0 0\nDUPL"));
    tap_ok(loaded->reaction_count == 3 && warning_count == 1,
           "declared duplicates");
    warned("m:8: reaction 2O=O2: it is marked as a duplicate but has none");
    refused(load_yaml("", WITH_M UNIT_RATE "}\n" WITH_M UNIT_RATE "}"),
            "m:11: reaction H + O2 + M => HO2 + M: it is an undeclared");
    must_load(load_yaml("", WITH_M UNIT_RATE
                        ", efficiencies: {O: 0}}\n" WITH_M UNIT_RATE
                        ", efficiencies: {O: 1}, default-efficiency: 0}"));
    tap_ok(!warning_count, "third bodies without a common species differ");
    must_load(load_yaml("", overlap));
    warned("m:10: reaction H + O2 + AR => HO2 + AR: its collider also counts");
    refused(load_yaml("explicit-third-body-duplicates: error", overlap),
            "undeclared duplicate of m:10");
    must_load(
        load_yaml("explicit-third-body-duplicates: mark-duplicate", overlap));
    tap_ok(!warning_count, "an overlap may be allowed");
    must_load(load_yaml("explicit-third-body-duplicates: modify-efficiency",
                        overlap));
    tap_ok(
        same_shares(loaded->reactions[1].efficiencies, SHARES({O, 2}, {AR, 0})),
        "or taken out of M");
}

struct refusal {
    const char *text, *words;
};

static void refused_yaml(void)
{
    static const struct refusal cases[] = {
        {PLAIN "type: Blowers-Masel}", "m:10: reaction H + O2 => HO2: the type "
                                       "\"Blowers-Masel\" is not supported"},
        {FALLING "type: falloff, " LIMITS ",\n  Tsang: {A: 1}}",
         "m:11: the key \"Tsang\" is not supported"},
        {PLAIN "rate-constant: {A: 1, b: 0, Ea: 0, w: 1}}",
         "the key \"w\" is not supported in rate-constant"},
        {PLAIN "rate-constant: {A: 1, b: 0, A: 2}}",
         "the key A is given twice"},
        {PLAIN "<<: {" UNIT_RATE "}}", "merge keys (<<) are not supported"},
        {PLAIN "note: none}", "m:10: rate-constant is missing"},
        {PLAIN "rate-constant: [-1, 0, 0]}", "add \"negative-A: true\""},
        {PLAIN "rate-constant: {A: nan, b: 0}}", "A \"nan\" is not finite"},
        {PLAIN "rate-constant: [1e300 cm^3/molec/s, 0, 0]}", "overflows in SI"},
        {PLAIN "rate-constant: [1 1/s, 0, 0]}",
         "\"1/s\" is not a unit of a rate constant of order 2"},
        {PLAIN "rate-constant: [1, 0, 1 BTU/mol]}",
         "the unit \"BTU/mol\" is unknown"},
        {PLAIN UNIT_RATE ", units: {length: s}}",
         "\"s\" is not a unit of length"},
        {PLAIN UNIT_RATE ", duplicate: maybe}", "\"maybe\", not true or false"},
        {PLAIN UNIT_RATE ", orders: {H: -1}}",
         "H needs \"negative-orders: true\""},
        {PLAIN UNIT_RATE ", orders: {O: 1}}",
         "O needs \"nonreactant-orders: true\""},
        {PLAIN UNIT_RATE ", type: three-body}", "it needs M, or one collider"},
        {PLAIN UNIT_RATE ", efficiencies: {O: 1}}", "efficiencies need M"},
        {WITH_M UNIT_RATE ", efficiencies: {HE: 1}}",
         "species HE in its efficiencies is not declared"},
        {WITH_M "type: falloff, " LIMITS "}", "needs (+M) or (+species)"},
        {PLAIN PLOG "[{P: 1, A: 1, b: 0}, {P: 1, A: -0.0011, b: 1}]}",
         "the rate at 1 Pa and 1000 K is not positive"},
        {"- {equation: H + O2 = HO2, orders: {H: 2}, " UNIT_RATE "}",
         "orders need an irreversible reaction"},
        {"- {equation: H + O2 HO2, " UNIT_RATE "}", "it has no <=>, => or ="},
        {"- {equation: [H], " UNIT_RATE "}",
         "a single value is expected, not a list"},
        {"- {equation: H", "this is not valid YAML"},
        {"- &loop [*loop]", "the alias *loop has no finished anchor"},
        {"  []\n---\nreactions: []", "m:12: a second YAML document"}};

    for (int k = 0; k < COUNT_OF(cases); k++)
        refused(load_yaml("", cases[k].text), cases[k].words);
}

#define EQUATION "H+O2=HO2 1 0 0\n"
#define FALLOFF "H+O2(+M)=HO2(+M) 1 0 0\n"

static void refused_chemkin(void)
{
    static const struct refusal cases[] = {
        {EQUATION "LT/1 2/", "m:5: the keyword LT is not supported"},
        {EQUATION "mome", "the keyword MOME is not supported"},
        {EQUATION "WHAT/1/", "\"WHAT\" is neither a declared species nor"},
        {EQUATION "REV/1 0 0", "the values of REV have no closing /"},
        {EQUATION "REV/1,5 0 0/",
         "\"1,5\" is not a number; write a decimal point"},
        {EQUATION "FORD/H 2/", "FORD on a reversible reaction without REV"},
        {EQUATION "RORD/HO2 2/", "RORD without REV"},
        {EQUATION "TROE/1 2 3/", "only with LOW or HIGH"},
        {EQUATION "CHEB/2 2 1 2 3/",
         "CHEB announces 4 coefficients, but has 3"},
        {EQUATION "CHEB/1e9 1e9/", "1 to 32 terms each way"},
        {EQUATION "CHEB/1 1 1/ PCHEB/2 1/", "range must be positive and rise"},
        {EQUATION "PLOG/0 1 0 0/", "a pressure is not positive"},
        {FALLOFF, "needs a rate with two pressure limits"},
        {FALLOFF "LOW/1 0/", "LOW needs 3 numbers between slashes, but has 2"},
        {FALLOFF "LOW/1 0 0/ LOW/1 0 0/", "LOW is given twice"},
        {FALLOFF "LOW/1 0 0/ PLOG/1 1 0 0/", "exclude each other"},
        {FALLOFF "LOW/-1 0 0/", "its two pressure limits differ in sign"},
        {FALLOFF "LOW/1 0 0/ SRI/1 2 -3/", "c and d must not be negative"},
        {FALLOFF "LOW/1 0 0/ REV/1 0 0/", "REV with a rate that depends on"},
        {FALLOFF "LOW/1 0 0/ O/1/ O/2/", "O has two efficiencies"},
        {FALLOFF "LOW/1 0 0/ O/-1/", "the efficiency of O is negative"},
        {"H+O2+M=HO2+M 1 0 0\nPLOG/1 1 0 0/", "take no + M"},
        {"H+O2+M=HO2 1 0 0", "the two sides differ in their third body"},
        {"H+O2=>HO2 1 0 0\nREV/1 0 0/", "REV needs a reversible reaction"},
        {"O2+HV=>2O 1 0 0", "photons (HV) are not supported"},
        {"H O2=HO2 1 0 0", "a + is missing before \"O2\""},
        {"=HO2 1 0 0", "a species is missing"},
        {"H+O2=HO2+ 1 0 0", "unbalanced, with 0 E on the left and -1 on"},
        {"H+O2=HO2 1 0", "m:4: three numbers must follow the equation"},
        {"H+O2=HO2 1e999 0 0", "A \"1e999\" is not finite"},
        {"DUP", "an equation must come before \"DUP\""}};

    for (int k = 0; k < COUNT_OF(cases); k++)
        refused(load_chemkin("", cases[k].text), cases[k].words);
}

static void repeat(FILE *file, const char *before, const char *after, int count)
{
    for (int k = 0; k < count; k++)
        must_hold(fprintf(file, "%s%d%s", before, k, after) > 0);
}

/* Loads start, count numbered pieces, and end. */
static svante_status load_repeats(const char *start, const char *before,
                                  const char *after, int count, const char *end)
{
    FILE *file = create("m");

    must_hold(fputs(start, file) >= 0);
    repeat(file, before, after, count);
    must_hold(fputs(end, file) >= 0 && fclose(file) == 0);
    return load_path("m", NULL, NULL);
}

static void one_pass(void)
{
    refused(load_with_database(
                "SPEC H O O2 OH END\nREAC\nO=O2 1 0 0\nX+Y=O2 1 0 0\n"
                "2O=O2 1 0 0\nO2=2O 1 0 0\nO+H=OH 1 0 0\nJAN/1/\nEND"),
            "m:1: species OH has no thermodynamic data; m:3: reaction O=O2: it "
            "is unbalanced, with 1 O on the left and 2 on the right; m:4: "
            "reaction X+Y=O2: species X is not declared; m:4: reaction X+Y=O2: "
            "species Y is not declared; m:8: the keyword JAN is not supported; "
            "m:6: reaction O2=2O: it is an undeclared duplicate of m:5 (6 "
            "problems in all)");
    tap_ok(warning_count == 6 && !loaded, "each is in the log");
    refused(load_yaml("species: [H, O, O2, HO2, OH]",
                      "- {equation: O => O2, " UNIT_RATE "}\n" PLAIN UNIT_RATE
                      "}\n" PLAIN UNIT_RATE "}\n" WITH_AR UNIT_RATE "}"),
            "(4 problems in all)");
    refused(load_repeats("SPECIES\n", "S", "\n", 300, "END\n"),
            "(300 problems in all)");
    tap_ok(warning_count == 300 &&
               strstr(svante_context_message(context), "m:2: species S0 has"),
           "the message starts with the first of many");
    warned("m:301: species S299 has no thermodynamic data");
}

static void limits(void)
{
    FILE *file = create("m");

    must_hold(fputs("phases: &a0 [x, x]\n", file) >= 0);
    for (int k = 1; k < 60; k++)
        must_hold(
            fprintf(file, "k%d: &a%d [*a%d, *a%d]\n", k, k, k - 1, k - 1) > 0);
    must_hold(fclose(file) == 0);
    refused(load_path("m", NULL, NULL), "the aliases expand to more than");
    refused(load_repeats("phases: ", "[", ",", 201, ""),
            "m:1: the nesting is deeper than 200");
    refused(load_repeats("SPECIES\n", "S", "\n", MAX_SPECIES + 1, "END\n"),
            "m:10002: there are more than 10000 species");
    refused(load_repeats("ELEMENTS\n", "X", "/1/\n", MAX_ELEMENTS + 1, "END\n"),
            "m:34: with X32 there are more than 32 elements");
    refused(load_repeats("SPEC H\nTHERMO\n" H_ENTRY "REAC\n", "2H=2H ",
                         " 0 0\nDUP\n", 1001, "END"),
            "more than 1000 reactions have these species");
    refused(load(""), "m:1: this is no mechanism");
}

/* With a byte order mark, CRLF and characters of this many bytes. */
static void write_as_windows(const char *text, int width)
{
    FILE *file = create("m");
    bool written = fputs(width == 2 ? "\xff\xfe" : "\xef\xbb\xbf", file) >= 0;

    for (; *text; text++) {
        if (*text == '\n')
            written &= fwrite("\r", (size_t)width, 1, file) == 1;
        written &= fwrite((char[]){*text, 0}, (size_t)width, 1, file) == 1;
    }
    must_hold(fclose(file) == 0 && written);
}

static void encodings(void)
{
    static const char *const texts[] = {
        "phases:\n- thermo: ideal-gas\n  kinetics: gas\n" YAML_SPECIES
        "reactions:\n- equation: H => H\n  rate-constant: [2.5, 0, 0]\n",
        "SPEC H\nTHERMO\n" H_ENTRY "REAC\nH=>H 2.5 0 0\nEND\n"};

    for (int k = 0; k < 2 * COUNT_OF(texts); k++) {
        write_as_windows(texts[k / 2], 1 + k % 2);
        must_hold(freopen("m", "r", stdin));
        must_load(load_path("-", NULL, NULL));
        tap_ok(loaded->reactions->rate.factor == 2.5,
               "%s in UTF-%d with CRLF, on standard input",
               k / 2 ? "Chemkin" : "YAML", 8 << k % 2);
    }
    if (!setlocale(LC_ALL, "de_DE.UTF-8")) {
        tap_skip("decimal points", "the locale de_DE.UTF-8 is not installed");
        return;
    }
    for (int k = 0; k < COUNT_OF(texts); k++)
        tap_ok(load(texts[k]) == SVANTE_OK &&
                   loaded->reactions->rate.factor == 2.5,
               "the locale does not matter");
    (void)setlocale(LC_ALL, "C");
}

static int64_t find(svante_mechanism_item item, const char *name)
{
    int64_t index = -2;

    MUST(svante_mechanism_find(loaded, item, name, &index));
    return index;
}

static void queries(void)
{
    const svante_mechanism_item species = SVANTE_MECHANISM_SPECIES;
    const svante_mechanism_item element = SVANTE_MECHANISM_ELEMENT;
    int64_t counts[3];
    const char *name = NULL;
    double mass = 0, atoms = 0;

    must_load(
        load("phases: [{thermo: ideal-gas}]\nspecies:\n"
             "- {name: CO, composition: {C: 1, O: 1}, " FLAT
             "- {name: Co, composition: {Co: 1}, " FLAT
             "- {name: HCO+, composition: {H: 1, C: 1, O: 1, E: -1}, " FLAT));
    for (int k = 0; k < COUNT_OF(counts); k++)
        MUST(svante_mechanism_get_count(loaded, (svante_mechanism_item)k,
                                        &counts[k]));
    tap_ok(counts[0] == 3 && counts[1] == 5 && counts[2] == 0, "the counts");
    MUST(svante_mechanism_describe(loaded, species, 2, &name, &mass));
    MUST(svante_mechanism_get_atoms(loaded, 2, find(element, "e"), &atoms));
    tap_ok(strcmp(name, "HCO+") == 0 && atoms == -1 &&
               near(mass, 29.018 - 5.485799088728e-4),
           "a cation lacks an electron");
    MUST(svante_mechanism_describe(loaded, element, 1, NULL, &mass));
    tap_near(mass, 15.999, ROUNDING, "oxygen's weight");
    tap_ok(find(species, "CO") == 0 && find(species, "Co") == 1 &&
               find(species, "co") == -1 && find(species, "hco+") == 2 &&
               find(element, "N") == -1,
           "another letter case is found where it is unambiguous");
    tap_refused(context, svante_mechanism_get_atoms(loaded, 3, 0, &atoms),
                SVANTE_ERROR_ARGUMENT, "species 3 is outside 0..2");
    tap_refused(context,
                svante_mechanism_describe(loaded, SVANTE_MECHANISM_REACTION, 0,
                                          &name, NULL),
                SVANTE_ERROR_ARGUMENT, "only species and elements have names");
    tap_refused(context, load_path("m", "thermo", NULL), SVANTE_ERROR_ARGUMENT,
                "m is YAML, which takes no separate file");
    tap_refused(context, load_path("thermo", NULL, "gas"),
                SVANTE_ERROR_ARGUMENT, "has no phase to choose");
    tap_refused(context, load_path("absent", NULL, NULL), SVANTE_ERROR_IO,
                "absent: cannot open");
    tap_refused(context, load_path(NULL, NULL, NULL), SVANTE_ERROR_ARGUMENT,
                "is NULL");
}

int main(void)
{
    char folder[] = "mechanism-XXXXXX";

    must_hold(mkdtemp(folder) && chdir(folder) == 0 &&
              mkdir("data", 0700) == 0 && unsetenv("CANTERA_DATA") == 0);
    MUST(svante_context_create(&context));
    MUST(svante_context_set_log(context, SVANTE_LOG_WARNING, note_warning,
                                NULL));
    simple_rates();
    rates_with_pressure();
    units();
    yaml_thermo();
    seven_term_entries();
    other_entries();
    chemkin_sections();
    phases();
    duplicates();
    refused_yaml();
    refused_chemkin();
    one_pass();
    limits();
    encodings();
    queries();

    must_load(load_chemkin("", ""));
    svante_context_destroy(context);
    tap_ok(find(SVANTE_MECHANISM_SPECIES, "AR") == AR,
           "a mechanism outlives its context");
    svante_mechanism_destroy(loaded);
    must_hold(remove("m") == 0 && remove("thermo") == 0 &&
              remove("data") == 0 && chdir("..") == 0 && remove(folder) == 0);
    return tap_done();
}
