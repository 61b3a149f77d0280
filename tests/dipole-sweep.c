/* Seeded random dipoles, alone or with charges, in every periodicity. */
#include "support/any_system.h"
#include "support/sweep.h"

/* Five masks in turn, so that each meets every method. */
static struct system dipoles(int64_t count, uint64_t seed)
{
    const unsigned axis = 1U << seed % 3;
    const unsigned masks[] = {OPEN, axis, BULK ^ axis, BULK, BULK ^ axis};

    return varied_any_system(
        larger(count, 2), masks[seed % 5],
        seed % 7 < 4 ? SVANTE_SOURCES_DIPOLES : SVANTE_SOURCES_BOTH, seed);
}

static void sweep(svante_context *context)
{
    sweep_systems(context, dipoles, is_thorough(context) ? 140 : 40, 300);
}

int main(void)
{
    ON_BOTH(sweep);
    return tap_done();
}
