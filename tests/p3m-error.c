/* P3M's error estimates: against a table that was computed without Svante, and
 * against the errors that the solver really makes. */
#include "core/number.h"
#include "support/bulk_system.h"
#include "support/image_sum.h"
#include "support/reference_file.h"

#include <string.h>

struct scheme {
    int64_t mesh[3], order;
    double alpha, cutoff;
    svante_splitting splitting;
    svante_window window;
    svante_differentiation differentiation;
};

struct estimate {
    svante_status status;
    double real, kspace;
};

static const double cube[9] = {10, 0, 0, 0, 10, 0, 0, 0, 10};
static const double skewed[9] = {10, 0, 0, 3.5, 9, 0, -2.25, 4, 12};

static struct estimate estimate(svante_context *context, const double cell[9],
                                int64_t count, double sum_q2,
                                struct scheme scheme)
{
    struct estimate got = {SVANTE_OK, NAN, NAN};

    got.status = svante_p3m_estimate(
        context, cell, count, sum_q2, scheme.mesh, scheme.order, scheme.alpha,
        scheme.cutoff, scheme.splitting, scheme.window, scheme.differentiation,
        &got.real, &got.kspace);
    return got;
}

static void check_row(svante_context *context, char *line, int64_t number)
{
    double v[13];

    for (int k = 0; k < COUNT_OF(v); k++)
        MUST(parse_real(strsep(&line, ","), &v[k]) ? SVANTE_OK
                                                   : SVANTE_ERROR_FORMAT);

    const double cell[9] = {[0] = v[0], [4] = v[1], [8] = v[2]};
    const struct scheme scheme = {
        .mesh = {(int64_t)v[3], (int64_t)v[4], (int64_t)v[5]},
        .order = (int64_t)v[6],
        .alpha = v[7],
        .cutoff = v[8]};
    const struct estimate got =
        estimate(context, cell, (int64_t)v[9], v[10], scheme);

    tap_at_most(hypot(got.real / v[11] - 1, got.kspace / v[12] - 1), 1e-7,
                "line %d of the table", (int)number);
}

static void table(svante_context *context)
{
    struct message message;
    struct text_reader reader;
    char path[4096];

    (void)snprintf(path, sizeof path, "%s/p3m-error.csv", data_folder());
    MUST(text_open_path(&reader, path, &message));
    MUST(text_next_line(&reader));
    for (MUST(text_next_line(&reader)); reader.line;
         MUST(text_next_line(&reader)))
        check_row(context, reader.line, reader.line_number);
    tap_ok(reader.line_number > 50, "the table was read");
    text_close(&reader);
}

static void symmetries(svante_context *context)
{
    static const double turned[9] = {6, 8, 0, -8, 6, 0, 0, 0, -10};
    static const double sheared[9] = {10, 0, 0, 70, 10, 0, -30, 500, 10};
    static const double nearly[9] = {10, 0, 0, 1e-8, 10, 0, 0, 1e-8, 10};
    struct scheme scheme = {{16, 15, 18}, 4, .alpha = 1.1, .cutoff = 3};

    for (int analytic = 0; analytic < 2; analytic++) {
        scheme.differentiation = (svante_differentiation)analytic;

        const double plain = estimate(context, cube, 100, 100, scheme).kspace;

        tap_near(estimate(context, turned, 100, 100, scheme).kspace, plain,
                 1e-12, "a turned cell has the same error");
        tap_near(estimate(context, sheared, 100, 100, scheme).kspace, plain,
                 1e-12, "so has another basis of its lattice");
        tap_near(estimate(context, nearly, 100, 100, scheme).kspace, plain,
                 1e-7, "all modes agree with one octant");
    }
}

/* For small alpha h the error falls as h to the order, or one less. */
static void fine_meshes(svante_context *context)
{
    for (int64_t order = 2; order <= 12; order += 5)
        for (int analytic = 0; analytic < 2; analytic++) {
            const struct scheme coarse = {{64, 64, 64},
                                          order,
                                          0.25,
                                          4,
                                          .differentiation =
                                              (svante_differentiation)analytic};
            struct scheme fine = coarse;

            fine.mesh[0] = fine.mesh[1] = fine.mesh[2] = 128;
            tap_near(log2(estimate(context, cube, 1, 1, coarse).kspace /
                          estimate(context, cube, 1, 1, fine).kspace),
                     (double)(order - analytic), 0.02,
                     "the error falls with the order");
        }
}

static void fix_scheme(svante_coulomb *solver, struct scheme scheme)
{
    const double values[] = {[SVANTE_COULOMB_CUTOFF] = scheme.cutoff,
                             [SVANTE_COULOMB_ALPHA] = scheme.alpha,
                             [SVANTE_P3M_MESH_A] = (double)scheme.mesh[0],
                             [SVANTE_P3M_MESH_B] = (double)scheme.mesh[1],
                             [SVANTE_P3M_MESH_C] = (double)scheme.mesh[2],
                             [SVANTE_P3M_ORDER] = (double)scheme.order,
                             [SVANTE_P3M_SPLITTING] = scheme.splitting,
                             [SVANTE_P3M_WINDOW] = scheme.window,
                             [SVANTE_P3M_DIFFERENTIATION] =
                                 scheme.differentiation};

    for (int i = SVANTE_COULOMB_CUTOFF; i < COUNT_OF(values); i++)
        if (values[i] > 0.0 || i >= SVANTE_P3M_SPLITTING)
            MUST(svante_coulomb_fix_parameter(
                solver, (svante_coulomb_parameter)i, values[i]));
}

static void check_against_solver(svante_context *context,
                                 const struct system *system,
                                 const struct results *exact,
                                 struct scheme scheme)
{
    const double count = (double)system->count;
    const struct estimate expected = estimate(
        context, system->cell, system->count,
        count * square(rms(system->charge, NULL, system->count, 1)), scheme);
    struct setup setup = setup_new(context, system, 0.1);
    double measured = 0.0;

    fix_scheme(setup.solver, scheme);
    MUST(svante_coulomb_set_precision(setup.solver, SVANTE_PRECISION_DOUBLE));
    MUST(svante_p3m_measure_error(setup.solver, &measured));

    struct results got = compute_results(&setup, SVANTE_OUTPUT_FORCE);
    const double error = rms(got.force, exact->force, system->count, 3);

    tap_at_most(fabs(hypot(expected.real, expected.kspace) / error - 1), 0.2,
                "order %d, splitting %d, window %d, differentiation %d: the "
                "estimate is the true error, %.2e",
                (int)scheme.order, scheme.splitting, scheme.window,
                scheme.differentiation, error);
    tap_near(measured, error, 0.01, "and the measurement is too");
    results_free(&got);
    setup_free(&setup);
}

static void true_errors(svante_context *context)
{
    struct system system = gas_system(900, skewed, 5);
    struct results exact = exact_results(&system);

    for (int64_t order = 1; order <= 12; order++) {
        const struct scheme textbook = {
            {24, 21, 30}, order, .alpha = 1.0, .cutoff = 4.5};
        const struct scheme polynomial = {{20, 21, 27},
                                          order,
                                          0.0,
                                          1.0 + 0.25 * (double)order,
                                          SVANTE_SPLITTING_POLYNOMIAL,
                                          SVANTE_WINDOW_KAISER,
                                          SVANTE_DIFFERENTIATION_ANALYTIC};
        struct scheme other = order % 2 ? textbook : polynomial;

        other.window = (svante_window)(order / 2 % 2);
        other.differentiation =
            (svante_differentiation)(order % 2 && order > 1);
        check_against_solver(context, &system, &exact, textbook);
        check_against_solver(context, &system, &exact, other);
        if (order > 2)
            check_against_solver(context, &system, &exact, polynomial);
    }
    check_against_solver(
        context, &system, &exact,
        (struct scheme){{32, 32, 32}, 7, .alpha = 0.9, .cutoff = 2.8});
    results_free(&exact);
    system_free(&system);
}

/* Most of the force is then lost. A few long waves carry that, so it varies. */
static void tiny_meshes(svante_context *context)
{
    static const int64_t meshes[][3] = {
        {1, 1, 1}, {2, 1, 1}, {1, 3, 2}, {3, 2, 1}};
    struct system system = gas_system(300, cube, 6);

    for (int n = 0; n < COUNT_OF(meshes); n++) {
        const struct scheme scheme = {
            {meshes[n][0], meshes[n][1], meshes[n][2]},
            3 * n + 1,
            .alpha = 1.0,
            .cutoff = 4};
        struct setup setup = setup_new(context, &system, 0.1);
        double measured = 0.0;

        fix_scheme(setup.solver, scheme);
        MUST(svante_p3m_measure_error(setup.solver, &measured));
        tap_near(measured,
                 estimate(context, cube, 300,
                          300 * square(rms(system.charge, NULL, 300, 1)),
                          scheme)
                     .kspace,
                 0.3, "the error on a mesh of a few points");
        setup_free(&setup);
    }
    system_free(&system);
}

static void refusals(svante_context *context)
{
    static const double flat[9] = {1, 0, 0, 0, 1, 0, 1, 1, 0};
    static const struct {
        struct scheme scheme;
        const char *words;
    } cases[] = {{{{8, 0, 8}, 3, .alpha = 1, .cutoff = 3}, "mesh side, 0,"},
                 {{{9000, 9000, 9000}, 3, .alpha = 1, .cutoff = 3}, "points"},
                 {{{8, 8, 8}, 13, .alpha = 1, .cutoff = 3}, "order, 13,"},
                 {{{8, 8, 8}, 3, .alpha = NAN, .cutoff = 3}, "alpha"},
                 {{{8, 8, 8}, 3, .alpha = 1, .cutoff = -3}, "cutoff, -3,"},
                 {{{8, 8, 8},
                   1,
                   1,
                   3,
                   .differentiation = SVANTE_DIFFERENTIATION_ANALYTIC},
                  "needs ik"}};
    const struct scheme good = {{8, 8, 8}, 3, .alpha = 1, .cutoff = 3};

    for (int i = 0; i < COUNT_OF(cases); i++)
        tap_refused(context,
                    estimate(context, cube, 1, 1, cases[i].scheme).status,
                    SVANTE_ERROR_ARGUMENT, cases[i].words);
    tap_refused(context, estimate(context, flat, 1, 1, good).status,
                SVANTE_ERROR_DATA, "singular");
    tap_refused(context, estimate(context, cube, 0, 1, good).status,
                SVANTE_ERROR_ARGUMENT, "number of charges");
}

int main(void)
{
    ON_BOTH(table);
    ON_BOTH(symmetries);
    ON_BOTH(fine_meshes);
    ON_BOTH(true_errors);
    ON_BOTH(tiny_meshes);
    ON_CPU(refusals);
    return tap_done();
}
