/* The part of a GPU kernel's text that a reactor adds. It has only numbers. */
#ifndef SVANTE_KINETICS_SOURCE_H
#define SVANTE_KINETICS_SOURCE_H

#include "kinetics/layout.h"

#include <stdio.h>

void write_reactor_source(FILE *source, const struct reactor_layout *layout,
                          const int32_t *tables, bool mixed);

#endif
