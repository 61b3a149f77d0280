/* The limits of svante(7) for charges and dipoles. Each is refused by name, and
 * before the memory or the time for it is taken. */
#include "support/any_system.h"
#include "support/scarcity.h"

#include <string.h>

#define SPARE_BYTES ((size_t)128 << 20)

/* The cube has 27,000 particles, and edges of this length. */
#define EDGE 60.0

static struct system cube(unsigned periodic)
{
    const struct kind kind = {periodic, SVANTE_SOURCES_CHARGES, ""};

    return cloud_system(&kind, (const int64_t[]){30, 30, 30}, 1);
}

static void renew_caps(svante_context *context)
{
    MUST(svante_context_set_threads(context, 1));
    cap_resources(SPARE_BYTES);
}

static void single_values(svante_context *context)
{
    static const struct {
        svante_coulomb_parameter parameter;
        double last, beyond;
        const char *words;
    } cases[] = {{SVANTE_P3M_MESH_B, 16384, 16385, "1 to 16384"},
                 {SVANTE_P3M_ORDER, 1, 0, "order, 0,"},
                 {SVANTE_P3M_ORDER, 12, 13, "1 to 12"},
                 {SVANTE_MMM1D_BESSEL_CUTOFF, 1024, 1025, "0 to 1024"},
                 {SVANTE_DIRECT_REPLICAS, 1000, 1001, "0 to 1000"}};
    struct setup setup = setup_new(context, &(struct system){0}, 1e-12);

    renew_caps(context);
    for (int i = 0; i < COUNT_OF(cases); i++) {
        MUST(svante_coulomb_fix_parameter(setup.solver, cases[i].parameter,
                                          cases[i].last));
        tap_refused(context,
                    svante_coulomb_fix_parameter(
                        setup.solver, cases[i].parameter, cases[i].beyond),
                    SVANTE_ERROR_ARGUMENT, cases[i].words);
    }
    tap_refused(context, svante_coulomb_set_accuracy(setup.solver, 9e-13, 0.0),
                SVANTE_ERROR_ACCURACY, "the best is 1e-12");
    setup_free(&setup);
}

static void check_refused(svante_context *context, struct setup setup,
                          svante_status expected, const char *words)
{
    renew_caps(context);
    tap_refused(context,
                svante_coulomb_compute(setup.solver, SVANTE_OUTPUT_FORCE),
                expected, words);
    setup_free(&setup);
}

static void parameters_in_a_cell(svante_context *context)
{
    static const struct {
        svante_coulomb_method method;
        svante_status status;
        const char *words;
        struct setting fixed[3]; /* a value of 0 ends them */
    } cases[] = {{SVANTE_COULOMB_AUTO,
                  SVANTE_ERROR_UNSUPPORTED,
                  "250 images",
                  {{SVANTE_COULOMB_CUTOFF, 251 * EDGE}}},
                 {SVANTE_COULOMB_AUTO,
                  SVANTE_ERROR_UNSUPPORTED,
                  "a million cutoffs",
                  {{SVANTE_COULOMB_CUTOFF, 0.99e-6 * EDGE}}},
                 {SVANTE_COULOMB_P3M,
                  SVANTE_ERROR_ARGUMENT,
                  "more than 2000000000 points",
                  {{SVANTE_P3M_MESH_A, 1260},
                   {SVANTE_P3M_MESH_B, 1260},
                   {SVANTE_P3M_MESH_C, 1260}}},
                 {SVANTE_COULOMB_P3M,
                  SVANTE_ERROR_UNSUPPORTED,
                  "a thousand mesh spacings",
                  {{SVANTE_COULOMB_CUTOFF, EDGE},
                   {SVANTE_P3M_MESH_A, 1001},
                   {SVANTE_P3M_SPLITTING, SVANTE_SPLITTING_POLYNOMIAL}}},
                 {SVANTE_COULOMB_EWALD,
                  SVANTE_ERROR_UNSUPPORTED,
                  "64 million waves",
                  {{SVANTE_EWALD_WAVE_CUTOFF, 2000 / EDGE}}},
                 {SVANTE_COULOMB_MMM1D,
                  SVANTE_ERROR_ARGUMENT,
                  "a thousandth of the period",
                  {{SVANTE_MMM1D_SWITCH_RADIUS, 0.99e-3 * EDGE}}},
                 {SVANTE_COULOMB_MMM1D,
                  SVANTE_ERROR_ARGUMENT,
                  "at most the period",
                  {{SVANTE_MMM1D_SWITCH_RADIUS, 1.01 * EDGE}}}};

    for (int i = 0; i < COUNT_OF(cases); i++) {
        struct system system =
            cube(cases[i].method == SVANTE_COULOMB_MMM1D ? WIRE : BULK);
        const struct setup setup =
            setup_for(context, &system, cases[i].method, 1e-5);
        const struct setting *fixed = cases[i].fixed;

        for (int n = 0; n < 3 && fixed[n].value > 0.0; n++)
            fix_setting(setup.solver, fixed[n]);
        check_refused(context, setup, cases[i].status, cases[i].words);
        system_free(&system);
    }
}

static void lengths(svante_context *context)
{
    static const unsigned periodic[] = {BULK, SLAB, WIRE, OPEN};

    for (int i = 0; i < 2 * COUNT_OF(periodic); i++) {
        const double factor = (i % 2 ? 1.1e50 : 0.9e-50) / EDGE;
        struct system system = cube(periodic[i / 2]);

        strain_system(&system, (const double[]){factor, factor, factor});
        check_refused(context,
                      setup_for(context, &system, SVANTE_COULOMB_P3M, 1e-5),
                      SVANTE_ERROR_DATA, "outside 1e-50 to 1e+50");
        system_free(&system);
    }
}

static void distances(svante_context *context)
{
    static const struct kind cases[] = {{BULK, SVANTE_SOURCES_CHARGES, ""},
                                        {WIRE, SVANTE_SOURCES_CHARGES, ""},
                                        {OPEN, SVANTE_SOURCES_CHARGES, ""},
                                        {OPEN, SVANTE_SOURCES_DIPOLES, ""}};

    for (int i = 0; i < COUNT_OF(cases); i++) {
        struct system system =
            cloud_system(&cases[i], (const int64_t[]){8, 8, 8}, 1);

        memcpy(system.position[9], system.position[4], sizeof(double[3]));
        check_refused(context, setup_new(context, &system, 1e-5),
                      SVANTE_ERROR_DATA, "indices 4 and 9 coincide");
        system_free(&system);
    }
}

static void batches(svante_context *context)
{
    struct system system = cube(BULK);
    struct setup setup = setup_new(context, &system, 1e-5);
    const int64_t counts[] = {system.count - 16385, 16385};
    double cells[2][9];

    memcpy(cells[0], system.cell, sizeof system.cell);
    memcpy(cells[1], system.cell, sizeof system.cell);
    renew_caps(context);
    tap_refused(context,
                svante_coulomb_compute_batch(setup.solver, 2, counts, cells[0],
                                             SVANTE_OUTPUT_FORCE, NULL, NULL),
                SVANTE_ERROR_ARGUMENT, "structure 1 has 16385 particles");
    tap_refused(context,
                svante_coulomb_compute_batch(setup.solver, (int64_t)1 << 31,
                                             counts, cells[0],
                                             SVANTE_OUTPUT_FORCE, NULL, NULL),
                SVANTE_ERROR_ARGUMENT, "outside 0..2147483647");
    setup_free(&setup);
    system_free(&system);
}

/* On the CPU alone, since a GPU's driver needs more address space. The checks
 * are the same. */
int main(void)
{
    ON_CPU(single_values);
    ON_CPU(parameters_in_a_cell);
    ON_CPU(lengths);
    ON_CPU(distances);
    ON_CPU(batches);
    return tap_done();
}
