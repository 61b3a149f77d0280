/* Sums of charges and dipoles when memory runs out. */
#include "coulomb/solver.h"
#include "support/allocations.h"
#include "support/any_system.h"

#include <stdio.h>

#define COUNT 8
#define ACCURACY 1e-3

static const struct job {
    struct kind kind;
    svante_coulomb_method method;
    bool is_tuned; /* in every turn; the others load a plan */
} jobs[] = {
    {{OPEN, SVANTE_SOURCES_CHARGES, "the direct sum"},
     SVANTE_COULOMB_DIRECT,
     true},
    {{WIRE, SVANTE_SOURCES_CHARGES, "MMM1D"}, SVANTE_COULOMB_MMM1D, true},
    {{BULK, SVANTE_SOURCES_CHARGES, "Ewald in bulk"},
     SVANTE_COULOMB_EWALD,
     true},
    {{OPEN, SVANTE_SOURCES_DIPOLES, "direct dipoles"},
     SVANTE_COULOMB_DIRECT,
     true},
    {{WIRE, SVANTE_SOURCES_BOTH, "Ewald in a mixed wire"},
     SVANTE_COULOMB_EWALD,
     false},
    {{BULK, SVANTE_SOURCES_CHARGES, "P3M in bulk"}, SVANTE_COULOMB_P3M, false},
    {{OPEN, SVANTE_SOURCES_CHARGES, "open P3M"}, SVANTE_COULOMB_P3M, false},
    {{SLAB, SVANTE_SOURCES_DIPOLES, "P3M in a slab of dipoles"},
     SVANTE_COULOMB_P3M,
     false}};

/* What the sweep in progress works on. */
static const struct job *job;
static struct system cloud;
static char plan[2048];

static void give(svante_particles *particles, svante_property property,
                 const void *values)
{
    SURVIVE(svante_particles_set(particles, property, values, SVANTE_DOUBLE,
                                 SVANTE_HOST, 0, 0));
}

static struct setup start(svante_context *context)
{
    struct setup setup = {0};

    SURVIVE(svante_particles_create(context, COUNT, &setup.particles));
    SURVIVE(
        svante_particles_set_cell(setup.particles, cloud.cell, cloud.periodic));
    give(setup.particles, SVANTE_POSITION, cloud.position);
    give(setup.particles, SVANTE_CHARGE, cloud.charge);
    if (cloud.dipole)
        give(setup.particles, SVANTE_DIPOLE, cloud.dipole);
    SURVIVE(svante_coulomb_create(setup.particles, &setup.solver));
    SURVIVE(svante_coulomb_set_sources(setup.solver, job->kind.sources));
    SURVIVE(svante_coulomb_set_method(setup.solver, job->method));
    SURVIVE(svante_coulomb_set_accuracy(setup.solver, ACCURACY, 0.0));
    /* So that each turn tunes alike, and soon. */
    setup.solver->untimed = true;
    return setup;
}

/* A failed call that had added to them would double it. */
static double size_of(svante_particles *particles, svante_property vectors)
{
    double values[3 * COUNT] = {0}, size = 0.0;

    SURVIVE(svante_particles_get(particles, vectors, values, SVANTE_DOUBLE,
                                 SVANTE_HOST, 0, 0, SVANTE_OVERWRITE));
    for (int k = 0; k < 3 * COUNT; k++)
        size = hypot(size, values[k]);
    return size;
}

static double probe(svante_context *context, svante_coulomb *solver)
{
    static const double points[2][3] = {{2, 2, 2}, {0.1, 4.5, 2}};
    svante_particles *probes = NULL;

    SURVIVE(svante_particles_create(context, 2, &probes));
    give(probes, SVANTE_POSITION, points);
    SURVIVE(svante_coulomb_probe(solver, probes, SVANTE_OUTPUT_FIELD));

    const double size = size_of(probes, SVANTE_FIELD);

    svante_particles_destroy(probes);
    return size;
}

static void exclude_a_pair(svante_coulomb *solver)
{
    SURVIVE(svante_coulomb_set_exclusions(solver, 1, (const int64_t[]){2, 5},
                                          NULL));
}

static double sum(svante_context *context)
{
    struct setup setup = start(context);
    const char *text = NULL;
    double error = 0.0;

    exclude_a_pair(setup.solver);
    if (!job->is_tuned)
        SURVIVE(svante_coulomb_parse_plan(setup.solver, plan, NULL));
    SURVIVE(svante_coulomb_compute(setup.solver, SVANTE_OUTPUT_ALL));
    SURVIVE(svante_coulomb_format_plan(setup.solver, &text));
    if (job->is_tuned)
        SURVIVE(svante_coulomb_measure_error(setup.solver, &error));

    const double figure =
        size_of(setup.particles, SVANTE_FORCE) * probe(context, setup.solver) *
        (1 + solver_figure(setup.solver, SVANTE_COULOMB_TUNINGS));

    setup_free(&setup);
    return figure;
}

static double probe_without_plan(svante_context *context)
{
    struct setup setup = start(context);
    const double figure = probe(context, setup.solver);

    setup_free(&setup);
    return figure;
}

static double batch(svante_context *context)
{
    static const int64_t counts[] = {3, COUNT - 3};
    static const double cells[] = {4, 0, 0, 0, 4, 0, 0, 0, 4,
                                   5, 0, 0, 1, 4, 0, 0, 1, 6};
    struct setup setup = start(context);
    double energies[2];

    SURVIVE(svante_coulomb_compute_batch(setup.solver, 2, counts, cells,
                                         SVANTE_OUTPUT_ALL, energies, NULL));

    const double figure = energies[1] * size_of(setup.particles, SVANTE_FORCE);

    setup_free(&setup);
    return figure;
}

static double errors_of_p3m(svante_context *context)
{
    static const struct setting fixed[] = {
        {SVANTE_P3M_MESH_A, 4},
        {SVANTE_P3M_MESH_B, 4},
        {SVANTE_P3M_MESH_C, 4},
        {SVANTE_P3M_ORDER, 3},
        {SVANTE_COULOMB_CUTOFF, 3},
        {SVANTE_P3M_SPLITTING, SVANTE_SPLITTING_POLYNOMIAL},
        {SVANTE_P3M_WINDOW, SVANTE_WINDOW_BSPLINE},
        {SVANTE_P3M_DIFFERENTIATION, SVANTE_DIFFERENTIATION_IK}};
    struct setup setup = start(context);
    double real = 0.0, kspace = 0.0, measured = 0.0;

    for (int i = 0; i < COUNT_OF(fixed); i++)
        fix_setting(setup.solver, fixed[i]);
    SURVIVE(svante_p3m_estimate(
        context, cloud.cell, COUNT, COUNT, (const int64_t[]){4, 4, 4}, 3, 0.0,
        3.0, SVANTE_SPLITTING_POLYNOMIAL, SVANTE_WINDOW_BSPLINE,
        SVANTE_DIFFERENTIATION_IK, &real, &kspace));
    SURVIVE(svante_p3m_measure_error(setup.solver, &measured));
    setup_free(&setup);
    return kspace * measured;
}

/* With room, so that it holds on any device. */
static void tune_once(void)
{
    svante_context *context = NULL;
    const char *text = NULL;

    MUST(svante_context_create(&context));
    MUST(svante_context_set_device(context, "cpu"));

    struct setup setup = start(context);

    exclude_a_pair(setup.solver);
    MUST(svante_coulomb_set_accuracy(setup.solver, ACCURACY / 2, 0.0));
    MUST(svante_coulomb_tune(setup.solver));
    MUST(svante_coulomb_format_plan(setup.solver, &text));
    (void)snprintf(plan, sizeof plan, "%s", text);
    setup_free(&setup);
    svante_context_destroy(context);
}

int main(void)
{
    for (job = jobs; job < jobs + COUNT_OF(jobs); job++) {
        const bool plain = job->kind.periodic == BULK;

        cloud = cloud_system(&job->kind, (const int64_t[]){2, 2, 2}, 1);
        if (!job->is_tuned)
            tune_once();
        sweep_allocations(job->kind.name, sum, 0);
        if (job->method == SVANTE_COULOMB_EWALD)
            SWEEP_ALLOCATIONS(probe_without_plan, 0);
        if (plain && job->method == SVANTE_COULOMB_EWALD)
            SWEEP_ALLOCATIONS(batch, 0);
        if (plain && job->method == SVANTE_COULOMB_P3M)
            SWEEP_ALLOCATIONS(errors_of_p3m, 0);
        system_free(&cloud);
    }
    return tap_done();
}
