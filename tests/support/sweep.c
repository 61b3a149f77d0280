#include "support/sweep.h"

#include "math/random.h"
#include "support/image_sum.h"

#include <stdio.h>
#include <stdlib.h>

static void check_seed(svante_context *context, system_maker *make,
                       uint64_t seed, long most)
{
    static const svante_coulomb_method methods[] = {
        SVANTE_COULOMB_P3M, SVANTE_COULOMB_P3M, SVANTE_COULOMB_AUTO,
        SVANTE_COULOMB_EWALD};
    uint64_t state = ~seed;
    const double size = sqrt(random_uniform(&state)),
                 digits = 2 + 8 * square(random_uniform(&state));
    struct system system = make((int64_t)pow((double)most, size), seed);
    struct results exact = exact_results(&system);
    char name[96];

    (void)snprintf(name, sizeof name, "seed %ld, axes %u, %d particles",
                   (long)seed, system.periodic, (int)system.count);
    check_method(context, &system, &exact, methods[seed % 4], pow(10, -digits),
                 name);
    results_free(&exact);
    system_free(&system);
}

void sweep_systems(svante_context *context, system_maker *make, long count,
                   long most)
{
    char *text = getenv("SVANTE_TEST_SWEEP");
    long first = 0;

    if (text) {
        first = strtol(text, &text, 10);
        count = strtol(text, &text, 10);
        most = strtol(text, &text, 10);
    }
    for (long seed = first; seed < first + count; seed++)
        check_seed(context, make, (uint64_t)seed, most);
}
