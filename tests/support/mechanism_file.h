/* Writes small mechanisms into a scratch folder, and loads them one at a time.
 */
#ifndef SVANTE_TESTS_MECHANISM_FILE_H
#define SVANTE_TESTS_MECHANISM_FILE_H

#include "mechanism/mechanism.h"

#include <stdio.h>

#define ROUNDING 1e-12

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

#define CARDS                                                                  \
    " 1.00000000E+00 2.00000000E+00-3.00000000E+00 4.00000000E+00 "            \
    "5.00000000E+00    2\n"                                                    \
    " 6.00000000E+00 7.00000000E+00 8.00000000E+00 "                           \
    "9.00000000E+00-1.00000000E+01    3\n"                                     \
    " 1.10000000E+01 1.20000000E+01 1.30000000E+01 1.40000000E+01            " \
    "       4\n"
#define TAIL "G   200.000  3500.000  1200.000    1"
#define H_ENTRY "H                       H   1               " TAIL "\n" CARDS

#define UNIT_RATE "rate-constant: [1, 0, 0]"
#define PLAIN "- {equation: H + O2 => HO2, "
#define WITH_M "- {equation: H + O2 + M => HO2 + M, "
#define WITH_AR "- {equation: H + O2 + AR => HO2 + AR, "

extern svante_context *context;
/* From the last load. */
extern svante_mechanism *loaded;
extern int warning_count;

/* Makes the context, and enters a new folder that has an empty one, "data". */
void mechanism_files_start(void);
void mechanism_files_finish(void);

void must_hold(bool holds);
FILE *create(const char *path);
void write_file(const char *path, const char *text);

svante_status load_path(const char *path, const char *thermo,
                        const char *phase);
/* These write the file "m", and for Chemkin's database the file "thermo". */
svante_status load(const char *text);
svante_status load_with_database(const char *text);
/* The reactions start on line 10. */
svante_status load_yaml(const char *phase_keys, const char *reactions);
/* The reactions start on line 4. */
svante_status load_chemkin(const char *units, const char *reactions);

void must_load(svante_status status);
void refused(svante_status status, const char *words);
void warned(const char *words);
bool near(double value, double expected);
bool all_near(const double *values, const double *expected, int count);

#endif
