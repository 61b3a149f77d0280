/* How reactions are read. Expected numbers are worked out from the units:
 * one cm^3/mol is 1e-3 m^3/kmol. */
#include "support/mechanism_file.h"
#include "support/tap.h"

#define KELVINS_PER_CALORIE (4184 / GAS_CONSTANT)
#define AVOGADRO 6.02214076e26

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
    must_load(
        load_yaml("", WITH_M UNIT_RATE
                  ", efficiencies: {H: 0, O2: 0, AR: 0}}\n" WITH_M UNIT_RATE
                  ", efficiencies: {O: 0, HO2: 0}}"));
    refused(load_yaml("", WITH_M UNIT_RATE
                      ", efficiencies: {H: 0, O2: 0}}\n" WITH_M UNIT_RATE
                      ", efficiencies: {O: 0, HO2: 0}}"),
            "undeclared duplicate of m:10");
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

int main(void)
{
    mechanism_files_start();
    simple_rates();
    rates_with_pressure();
    units();
    duplicates();
    refused_yaml();
    refused_chemkin();
    mechanism_files_finish();
    return tap_done();
}
