/* Seeded random systems, of which not one may be above its request.
 *
 * SVANTE_TEST_SWEEP="FIRST COUNT MOST" takes other seeds, and systems of up to
 * MOST particles. */
#ifndef SVANTE_TESTS_SWEEP_H
#define SVANTE_TESTS_SWEEP_H

#include "support/system.h"

typedef struct system system_maker(int64_t count, uint64_t seed);

/* The last two are the defaults of COUNT and MOST. */
void sweep_systems(svante_context *context, system_maker *make, long count,
                   long most);

#endif
