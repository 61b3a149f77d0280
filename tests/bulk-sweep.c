/* Seeded random systems in bulk: not one may be above its request.
 *
 * SVANTE_TEST_SWEEP="FIRST COUNT MOST" takes other seeds, and systems of up to
 * MOST particles. */
#include "math/random.h"
#include "support/bulk_system.h"
#include "support/image_sum.h"

#include <stdio.h>
#include <stdlib.h>

static struct {
    long first, count, most;
} range = {0, 200, 700};

struct request {
    int64_t count;
    double accuracy;
    svante_coulomb_method method;
};

static struct request request_for(uint64_t seed)
{
    static const svante_coulomb_method methods[] = {
        SVANTE_COULOMB_P3M, SVANTE_COULOMB_P3M, SVANTE_COULOMB_AUTO,
        SVANTE_COULOMB_EWALD};
    uint64_t state = ~seed;
    const double size = sqrt(random_uniform(&state)),
                 digits = 2 + 8 * square(random_uniform(&state));

    return (struct request){(int64_t)pow((double)range.most, size),
                            pow(10, -digits), methods[seed % 4]};
}

static void sweep(svante_context *context)
{
    for (long seed = range.first; seed < range.first + range.count; seed++) {
        const struct request request = request_for((uint64_t)seed);
        struct system system = varied_system(request.count, (uint64_t)seed);
        struct results exact = exact_results(&system);
        struct setup setup = setup_new(context, &system, request.accuracy);
        char name[64];

        (void)snprintf(name, sizeof name, "seed %ld, %d charges", seed,
                       (int)system.count);
        MUST(svante_coulomb_set_method(setup.solver, request.method));
        check_contract(&setup, &system, &exact, request.accuracy, name);
        setup_free(&setup);
        results_free(&exact);
        system_free(&system);
    }
}

int main(void)
{
    char *text = getenv("SVANTE_TEST_SWEEP");

    if (text) {
        range.first = strtol(text, &text, 10);
        range.count = strtol(text, &text, 10);
        range.most = strtol(text, &text, 10);
    }
    ON_BOTH(sweep);
    return tap_done();
}
