/* What the targets of both formats of mechanism share. */
#ifndef SVANTE_TESTS_FUZZ_MECHANISM_H
#define SVANTE_TESTS_FUZZ_MECHANISM_H

#include "fuzz/parts.h"
#include "fuzz/target.h"

/* What follows this in an input is a second file. */
#define SECOND_FILE "#second file\n"

/* Loads a mechanism and, if that is taken, runs a reactor of a kind that the
 * variant picks. */
bool try_mechanism(const char *path, const char *thermo, size_t variant);

#endif
