/* The error of P3M's parameters among random charges, summed over the modes of
 * the real mesh. */
#include "core/context.h"
#include "coulomb/design.h"
#include "coulomb/modes.h"
#include "coulomb/plan.h"
#include "particles/cell.h"

#include <inttypes.h>
#include <string.h>

/* An alias of a Gaussian counts until it is this many e-folds below the waves
 * at the mesh's edge. */
#define GAUSSIAN_DEPTH 18.0

/* A polynomial's S has no such end; it counts up to this many mesh periods. */
#define POLYNOMIAL_PERIODS 2.0

/* Aliases of all modes together. Those beyond are taken as a continuum. */
#define MOST_TERMS 2e9

struct question {
    struct lattice lattice; /* in units of the cutoff */
    int32_t points[3];
    struct scheme scheme;
};

static void limit_aliases(const struct question *question,
                          struct modes_job *job)
{
    const double sharpness = question->scheme.splitting.sharpness;
    double period[3], points = 1.0;

    for (int i = 0; i < 3; i++) {
        period[i] =
            2 * M_PI * question->points[i] / question->lattice.length[i];
        points *= question->points[i];
    }

    const double least = least_of(period);
    const double edge = least / 2 * question->lattice.length[0] *
                        question->lattice.length[1] *
                        question->lattice.length[2] / question->lattice.volume;
    const double affordable =
        fmin(fmax(cbrt(MOST_TERMS / points) / 2, 1.0), MAX_ALIAS);
    const double wanted =
        sharpness > 0.0
            ? sqrt(square(edge) + 4 * square(sharpness) * GAUSSIAN_DEPTH)
            : fmin(POLYNOMIAL_PERIODS * least, MAX_SCREENING_INTERVALS);
    const double limit = fmin(wanted, affordable * least);

    job->limit_sq = square(limit);
    for (int i = 0; i < 3; i++)
        job->reach[i] = (int32_t)fmin(ceil(limit / period[i]), MAX_ALIAS);
}

/* The context's scratch has room for sums, one result and the rows. */
static svante_status sum_modes(struct backend *backend, struct buffer *scratch,
                               struct modes_job *job, double *sum)
{
    const void *found = NULL;
    const size_t row_bytes =
        (size_t)alias_row_count(job->shape.points, 3) * sizeof *job->rows;

    TRY(backend_find(backend, &cpu_modes_ops, "svante_cuda_modes", &found));
    TRY(buffer_reserve_zeroed(backend, scratch,
                              SUM_SCRATCH_BYTES + sizeof *sum + row_bytes));

    const struct modes_ops *ops = found;
    double *result = (double *)((char *)scratch->data + SUM_SCRATCH_BYTES);

    job->scratch = scratch->data;
    job->rows = (struct alias_row *)(result + 1);
    TRY(ops->tabulate(backend, job));
    TRY(ops->estimate(backend, job, result));
    return backend->ops->copy(backend, sum, result, sizeof *sum);
}

/* Q of the mesh, as design.h has it. */
static svante_status answer(svante_context *context,
                            const struct question *question, double *integral)
{
    const struct lattice *lattice = &question->lattice;
    const struct splitting *splitting = &question->scheme.splitting;
    struct modes_job job = {.lattice = *lattice,
                            .window = question->scheme.window,
                            .ik = question->scheme.ik,
                            .mirrored = is_orthorhombic(lattice)};
    struct buffer table = {0};
    double sum = 0.0;

    memcpy(job.shape.points, question->points, sizeof question->points);
    limit_aliases(question, &job);

    svante_status status =
        screening_upload(&context->backend, splitting, sqrt(job.limit_sq),
                         &table, &job.screening);

    if (status == SVANTE_OK)
        status = sum_modes(&context->backend, &context->scratch, &job, &sum);
    buffer_release(&context->backend, &table);
    *integral =
        sum / lattice->volume + tail_integral(splitting, sqrt(job.limit_sq));
    return status;
}

static svante_status check_charges(int64_t count, double sum_q2,
                                   struct message *message)
{
    if (count < 1)
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the number of charges, %" PRId64 ", is not positive",
                    count);
    if (!(sum_q2 >= 0.0 && isfinite(sum_q2)))
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the sum of the squared charges is negative or not finite");
    return SVANTE_OK;
}

static svante_status pose(const double *cell,
                          const double value[PUBLIC_PARAMETERS],
                          struct question *question, struct message *message)
{
    const double cutoff = value[SVANTE_COULOMB_CUTOFF];
    const bool gaussian =
        value[SVANTE_P3M_SPLITTING] == SVANTE_SPLITTING_GAUSSIAN;
    struct cell periodic = {.periodic = ALL_PERIODIC};

    for (int i = 0; i < PUBLIC_PARAMETERS; i++)
        if (has_parameter(SVANTE_COULOMB_P3M, i) &&
            (gaussian || i != SVANTE_COULOMB_ALPHA))
            TRY(check_parameter(i, value[i], message));
    TRY(check_p3m_values(value, message));
    memcpy(periodic.vector, cell, sizeof periodic.vector);
    TRY(cell_check(&periodic, message));
    TRY(cell_lattice(&periodic, &question->lattice, message));
    question->lattice = lattice_in_unit(question->lattice, cutoff);
    if (!lattice_in_range(&question->lattice))
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the cutoff is out of all proportion to the cell");
    for (int i = 0; i < 3; i++)
        question->points[i] = (int32_t)value[SVANTE_P3M_MESH_A + i];
    question->scheme = (struct scheme){
        .splitting.sharpness =
            gaussian ? value[SVANTE_COULOMB_ALPHA] * cutoff : 0.0,
        .window.order = (int32_t)value[SVANTE_P3M_ORDER],
        .ik = value[SVANTE_P3M_DIFFERENTIATION] == SVANTE_DIFFERENTIATION_IK};

    const bool kaiser = value[SVANTE_P3M_WINDOW] == SVANTE_WINDOW_KAISER;
    const double sharpness = question->scheme.splitting.sharpness;

    if (gaussian && !(sharpness > SHORTEST_EDGE && sharpness < LONGEST_EDGE))
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "alpha is out of all proportion to the cutoff");
    if (kaiser || !gaussian)
        design_scheme(
            &question->scheme, kaiser,
            1 / effective_spacing(&question->lattice, question->points));
    return SVANTE_OK;
}

svante_status svante_p3m_estimate(svante_context *context, const double *cell,
                                  int64_t count, double sum_q2,
                                  const int64_t *mesh, int64_t order,
                                  double alpha, double cutoff,
                                  svante_splitting splitting,
                                  svante_window window,
                                  svante_differentiation differentiation,
                                  double *real_error, double *kspace_error)
{
    struct question question;
    double integral = 0.0;

    if (!context)
        return SVANTE_ERROR_ARGUMENT;
    if (!cell || !mesh || !real_error || !kspace_error)
        return FAIL(&context->message, SVANTE_ERROR_ARGUMENT,
                    "%s: the cell, the mesh or a result is NULL", __func__);

    const double value[PUBLIC_PARAMETERS] = {
        [SVANTE_COULOMB_CUTOFF] = cutoff,
        [SVANTE_COULOMB_ALPHA] =
            splitting == SVANTE_SPLITTING_GAUSSIAN ? alpha : NAN,
        [SVANTE_P3M_MESH_A] = (double)mesh[0],
        [SVANTE_P3M_MESH_B] = (double)mesh[1],
        [SVANTE_P3M_MESH_C] = (double)mesh[2],
        [SVANTE_P3M_ORDER] = (double)order,
        [SVANTE_P3M_SPLITTING] = splitting,
        [SVANTE_P3M_WINDOW] = window,
        [SVANTE_P3M_DIFFERENTIATION] = differentiation};

    TRY(check_charges(count, sum_q2, &context->message));
    TRY(pose(cell, value, &question, &context->message));
    TRY(context_settle_device(context));
    TRY(answer(context, &question, &integral));

    const double scale =
        sum_q2 / square(cutoff) / sqrt((double)count * question.lattice.volume);

    *real_error =
        scale * sqrt(cutoff_integral(question.scheme.splitting.sharpness));
    *kspace_error = scale * sqrt(fmax(integral, 0.0));
    return SVANTE_OK;
}
