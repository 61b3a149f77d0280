/* How a mechanism is read as a whole: sections, phases, limits and encodings.
 */
#include "support/mechanism_file.h"
#include "support/tap.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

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
    refused(load_yaml("reactions: [data/reactions]", "  []"),
            "m:2: ./data is not a regular file");
    refused(
        load_yaml("reactions: [reactions, m/reactions, m/reactions]", "  []"),
        "the section m/reactions is taken twice");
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

int main(void)
{
    mechanism_files_start();
    chemkin_sections();
    phases();
    one_pass();
    limits();
    encodings();
    mechanism_files_finish();
    return tap_done();
}
