/* The reference files in bulk, which were computed without Svante. NIST's water
 * is not ours to ship: SVANTE_TEST_NIST names a folder that has it. */
#include "support/image_sum.h"
#include "support/reference_file.h"

#include <stdlib.h>
#include <string.h>

static const char *const names[] = {"bulk-cubic",
                                    "bulk-orthorhombic",
                                    "bulk-triclinic",
                                    "bulk-clustered",
                                    "bulk-non-neutral",
                                    "madelung-nacl",
                                    "madelung-nacl-primitive",
                                    "madelung-cscl",
                                    "madelung-wigner"};

static struct reference {
    struct system system;
    struct results exact;
} references[COUNT_OF(names)];

static void load(const char *name, struct reference *reference)
{
    struct reference_file file;
    const struct system *system = &reference->system;
    struct results *exact = &reference->exact;

    reference->system = open_reference(&file, data_folder(), name);
    *exact = read_exact(&file);
    read_key(&file, "ref_virial", 9, exact->virial);
    close_reference(&file);
    for (int64_t i = 0; i < system->count; i++)
        for (int a = 0; a < 3; a++)
            exact->field[i][a] = exact->force[i][a] / system->charge[i];

    struct results summed = exact_results(system);

    tap_at_most(worst_error(contract_errors(system, &summed, exact)), 2e-13,
                "%s: the tests' Ewald sum agrees with the file", name);
    results_free(&summed);
}

static void check_file(svante_context *context, int i,
                       svante_coulomb_method method, double accuracy)
{
    struct setup setup = setup_new(context, &references[i].system, accuracy);
    char name[96];

    (void)snprintf(name, sizeof name, "%s by method %d", names[i], (int)method);
    MUST(svante_coulomb_set_method(setup.solver, method));
    check_contract(&setup, &references[i].system, &references[i].exact,
                   accuracy, name);
    setup_free(&setup);
}

static void files(svante_context *context)
{
    static const double accuracies[] = {1e-3, 1e-5, 1e-9, 1e-12};

    for (int i = 0; i < COUNT_OF(names); i++)
        for (int k = 0; k < COUNT_OF(accuracies); k++) {
            check_file(context, i, SVANTE_COULOMB_EWALD, accuracies[k]);
            check_file(context, i, SVANTE_COULOMB_P3M, accuracies[k]);
        }
}

static void vector_levels(svante_context *context)
{
    static const char *const levels[] = {"scalar", "baseline", "avx2",
                                         "avx512"};
    const int triclinic = 2;

    for (int i = 0; i < COUNT_OF(levels); i++) {
        if (svante_context_set_vector_level(context, levels[i]) != SVANTE_OK) {
            tap_skip(levels[i], svante_context_message(context));
            continue;
        }
        check_file(context, triclinic, SVANTE_COULOMB_P3M, 1e-5);
        check_file(context, triclinic, SVANTE_COULOMB_P3M, 1e-10);
        check_file(context, triclinic, SVANTE_COULOMB_EWALD, 1e-10);
    }
}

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
    for (int i = 0; i < COUNT_OF(names); i++)
        load(names[i], &references[i]);
    ON_BOTH(files);
    ON_BOTH(water);
    ON_BOTH(nist_water);
    ON_CPU(vector_levels);
    return tap_done();
}
