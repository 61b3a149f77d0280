/* Seeded random charges in slabs, wires and open systems. */
#include "support/any_system.h"
#include "support/sweep.h"

/* The results of a lone charge may all be 0; open-shapes has it. */
static struct system charges(int64_t count, uint64_t seed)
{
    return varied_any_system(larger(count, 2), (unsigned)(seed % 7),
                             SVANTE_SOURCES_CHARGES, seed);
}

static void sweep(svante_context *context)
{
    sweep_systems(context, charges, is_thorough(context) ? 140 : 42, 400);
}

int main(void)
{
    ON_BOTH(sweep);
    return tap_done();
}
