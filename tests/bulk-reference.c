/* Water in bulk, against values that were computed without Svante. NIST's is
 * not ours to ship: SVANTE_TEST_NIST names a folder that has it. */
#include "support/image_sum.h"
#include "support/reference_file.h"

#include <stdlib.h>

static struct results compute_water(svante_context *context,
                                    const struct system *water, double accuracy)
{
    struct setup setup = setup_new(context, water, accuracy);
    int64_t *pairs = water_pairs(water->count);

    MUST(
        svante_coulomb_set_exclusions(setup.solver, water->count, pairs, NULL));

    const struct results got = compute_results(&setup, SVANTE_OUTPUT_ALL);

    free(pairs);
    setup_free(&setup);
    return got;
}

static void check_water(svante_context *context, int copies, double accuracy)
{
    struct results exact;
    struct system water = replicated_water(copies, &exact);
    struct results got = compute_water(context, &water, accuracy);
    double virial_error = 0.0;

    for (int k = 0; k < 9; k++)
        virial_error = hypot(virial_error, got.virial[k] - exact.virial[k]);
    tap_at_most(rms(got.force, exact.force, water.count, 3) /
                    rms(exact.force, NULL, water.count, 3),
                accuracy, "forces between %d molecules", (int)water.count / 3);
    tap_at_most(accuracy * rms(exact.force, NULL, water.count, 3) /
                    rms(got.force, exact.force, water.count, 3),
                2.5, "and not needlessly right");
    tap_near(got.energy, exact.energy, 10 * accuracy, "their energy");
    tap_at_most(virial_error / fabs(exact.energy), 10 * accuracy,
                "their virial");
    results_free(&got);
    results_free(&exact);
    system_free(&water);
}

static void water(svante_context *context)
{
    check_water(context, 1, 1e-9);
    check_water(context, 2, 6e-4);
    check_water(context, 2, 1.5e-5);
    if (runs_on_gpu(context))
        check_water(context, 7, 1e-5);
}

static void nist_water(svante_context *context)
{
    const char *folder = getenv("SVANTE_TEST_NIST");

    for (int n = 1; n <= 4; n++) {
        struct reference_file file;
        double energy = 0.0, prefactor = 0.0;
        char name[32];

        (void)snprintf(name, sizeof name, "nist-spce-%d", n);
        if (!folder || !*folder) {
            tap_skip(name, "SVANTE_TEST_NIST is not set");
            continue;
        }

        struct system water = open_reference(&file, folder, name);
        struct results got = compute_water(context, &water, 1e-10);

        read_key(&file, "exact_e_coul", 1, &energy);
        read_key(&file, "coulomb_constant", 1, &prefactor);
        tap_near(prefactor * got.energy, energy, 1e-9, name);
        close_reference(&file);
        results_free(&got);
        system_free(&water);
    }
}

int main(void)
{
    ON_BOTH(water);
    ON_BOTH(nist_water);
    return tap_done();
}
