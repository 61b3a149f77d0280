/* The batch call, each structure against an Ewald sum of its own. */
#include "support/batch.h"
#include "support/bulk_system.h"
#include "support/image_sum.h"
#include "support/reference_file.h"

#include <string.h>

enum {
    VARIED = 72,
    CRYSTALS = 12
};

static const char *const files[] = {"madelung-nacl", "madelung-nacl-primitive",
                                    "madelung-cscl", "madelung-wigner",
                                    "bulk-non-neutral"};

static struct system systems[VARIED + CRYSTALS + COUNT_OF(files)];
static struct results exact[COUNT_OF(systems)];

/* Errors add up in step in a crystal, while its forces nearly vanish. */
static struct system shaken_crystal(int n)
{
    struct system system = bulk_lattice(
        (const int64_t[3]){2 + 2 * (n % 3), 4, 2 + 2 * (n % 2)}, 0.0, 0);

    for (int64_t i = 0; i < system.count; i++)
        for (int a = 0; a < 3; a++)
            system.position[i][a] +=
                system.charge[i] > 0 ? 0.002 * (n + 2 * a) : 0.0;
    strain_system(&system, (const double[3]){1 + 0.02 * n, 1.0, 1 - 0.01 * n});
    return system;
}

/* The sizes pass each that the GPU treats differently. */
static void make_systems(void)
{
    for (int n = 0; n < COUNT_OF(systems); n++) {
        struct reference_file file;

        if (n < VARIED) {
            systems[n] =
                varied_system(n < 42 ? n + 1 : 3 * n - 66, 1000 + (uint64_t)n);
        } else if (n < VARIED + CRYSTALS) {
            systems[n] = shaken_crystal(n - VARIED);
        } else {
            systems[n] = open_reference(&file, data_folder(),
                                        files[n - VARIED - CRYSTALS]);
            close_reference(&file);
        }
        exact[n] = exact_results(&systems[n]);
    }
}

static void check_accuracy(svante_context *context, double accuracy)
{
    struct batch batch = batch_of(systems, COUNT_OF(systems));
    struct setup setup = setup_new(context, &batch.all, accuracy);
    double worst = 0.0, energy = 0.0;
    int worst_structure = 0;

    MUST(compute_batch(&batch, &setup, SVANTE_OUTPUT_ALL));

    struct results got = read_results(setup.particles);

    for (int n = 0; n < batch.count; n++) {
        const struct results part = batch_part(&batch, &got, n);
        const double error =
            worst_error(contract_errors(&systems[n], &part, &exact[n]));

        energy += part.energy;
        if (!(error <= worst) && !isnan(worst)) {
            worst = error;
            worst_structure = n;
        }
    }
    tap_at_most(worst, accuracy, "the worst structure, number %d",
                worst_structure);
    tap_near(got.energy, energy, 1e-14, "the store's energy is the total");
    results_free(&got);
    setup_free(&setup);
    batch_free(&batch);
}

static void accuracies(svante_context *context)
{
    check_accuracy(context, 1e-2);
    check_accuracy(context, 1e-5);
    check_accuracy(context, 1e-7);
    check_accuracy(context, 1e-10);
}

static void independence(svante_context *context)
{
    struct system three[3] = {systems[50], system_new(0, 0.0), systems[60]};

    memcpy(three[1].cell, systems[0].cell, sizeof three[1].cell);

    struct batch batch = batch_of(three, 3), alone = batch_of(three + 2, 1);
    struct setup setup = setup_new(context, &batch.all, 1e-5);

    MUST(svante_coulomb_set_prefactor(setup.solver, -2.0));
    MUST(compute_batch(&batch, &setup, 0));
    store_system(setup.particles, &alone.all);
    MUST(compute_batch(&alone, &setup, 0));
    tap_ok(batch.energies[2] == alone.energies[0] &&
               rms(batch.virials + 18, alone.virials, 1, 9) == 0.0,
           "a structure's bits do not depend on the others");
    tap_near(alone.energies[0], -2 * exact[60].energy, 1e-4,
             "the energy with a prefactor");
    tap_ok(batch.energies[1] == 0.0, "an empty structure has no energy");
    setup_free(&setup);
    batch_free(&batch);
    batch_free(&alone);
    system_free(&three[1]);
}

static void refusals(svante_context *context)
{
    struct batch batch = batch_of(systems + 9, 3);
    struct setup setup = setup_new(context, &batch.all, 1e-5);
    const double held = batch.cells[17];

    batch.counts[0]++;
    tap_refused(context, compute_batch(&batch, &setup, 0),
                SVANTE_ERROR_ARGUMENT,
                "have 34 particles, but the store has 33");
    batch.counts[0]--;
    batch.cells[17] = 0.0;
    tap_refused(context, compute_batch(&batch, &setup, SVANTE_OUTPUT_ALL),
                SVANTE_ERROR_DATA, "structure 1: the cell is singular");
    batch.cells[17] = NAN;
    tap_refused(context, compute_batch(&batch, &setup, SVANTE_OUTPUT_ALL),
                SVANTE_ERROR_DATA, "structure 1: cell vector c is NaN");
    batch.cells[17] = held;
    memcpy(batch.all.position[30], batch.all.position[22],
           sizeof batch.all.position[22]);
    store_system(setup.particles, &batch.all);
    tap_refused(context, compute_batch(&batch, &setup, SVANTE_OUTPUT_ALL),
                SVANTE_ERROR_DATA,
                "structure 2: the charges at indices 22 and 30 coincide");
    batch.all.position[30][0] *= 1 + 1e-13;
    store_system(setup.particles, &batch.all);
    tap_refused(context, compute_batch(&batch, &setup, SVANTE_OUTPUT_ALL),
                SVANTE_ERROR_ACCURACY, "too close for double precision");
    MUST(svante_coulomb_set_accuracy(setup.solver, 0.0, 1e-30));
    tap_refused(context, compute_batch(&batch, &setup, SVANTE_OUTPUT_ALL),
                SVANTE_ERROR_ACCURACY, "structure 0: the absolute accuracy");
    MUST(svante_coulomb_set_method(setup.solver, SVANTE_COULOMB_P3M));
    tap_refused(context, compute_batch(&batch, &setup, SVANTE_OUTPUT_ALL),
                SVANTE_ERROR_UNSUPPORTED, "no other method");

    struct results got = read_results(setup.particles);

    tap_ok(rms(got.force, NULL, got.count, 3) == 0.0 &&
               batch.energies[0] == 0.0,
           "a refused batch leaves no result");
    results_free(&got);
    setup_free(&setup);
    batch_free(&batch);
}

int main(void)
{
    make_systems();
    ON_BOTH(accuracies);
    ON_BOTH(independence);
    ON_BOTH(refusals);
    return tap_done();
}
