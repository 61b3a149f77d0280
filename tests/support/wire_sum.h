/* A wire by a plain sum over images. It shares no formula with the library. */
#ifndef SVANTE_TESTS_WIRE_SUM_H
#define SVANTE_TESTS_WIRE_SUM_H

#include "support/multipole.h"

void feel_wire(const struct system *system, const struct targets *targets);

#endif
