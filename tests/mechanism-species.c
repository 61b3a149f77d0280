/* How species and their thermodynamic data are read, and looked up. */
#include "support/mechanism_file.h"
#include "support/tap.h"

#include <string.h>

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

static void lifetime(void)
{
    must_load(load_chemkin("", ""));
    svante_context_destroy(context);
    context = NULL;
    tap_ok(find(SVANTE_MECHANISM_SPECIES, "AR") == AR,
           "a mechanism outlives its context");
}

int main(void)
{
    mechanism_files_start();
    yaml_thermo();
    seven_term_entries();
    other_entries();
    queries();
    lifetime();
    mechanism_files_finish();
    return tap_done();
}
