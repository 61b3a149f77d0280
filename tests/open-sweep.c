/* Seeded random charges in slabs, wires and open systems. */
#include "math/random.h"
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

/* Many share each coordinate, and the hull has little to go by. Most are open
 * on all sides, and some have dipoles too. */
static struct system on_a_grid(int64_t count, uint64_t seed)
{
    const int64_t side = 2 + (int64_t)cbrt((double)count);
    uint64_t state = seed;
    const int64_t sites[3] = {2 + random_below(&state, side - 1),
                              1 + random_below(&state, side),
                              2 + random_below(&state, side - 1)};
    struct system system = bulk_lattice(sites, 0.0, seed);

    system.periodic = seed % 3 ? OPEN : (unsigned)(seed % 7);
    for (int64_t i = 0; i < system.count; i++)
        system.charge[i] = random_below(&state, 2) ? 1 : -1;
    if (seed % 5 < 2)
        add_dipoles(&system, 2.0, seed);
    return system;
}

static void grids(svante_context *context)
{
    sweep_systems(context, on_a_grid, is_thorough(context) ? 60 : 20, 27);
}

int main(void)
{
    ON_BOTH(sweep);
    ON_BOTH(grids);
    return tap_done();
}
