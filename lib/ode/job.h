/* What a kernel is told, on either back end, and the memory that it needs. */
#ifndef SVANTE_ODE_JOB_H
#define SVANTE_ODE_JOB_H

#include "core/value.h"

#include <svante/ode.h>

/* One number for each system. */
struct ode_column {
    char *data; /* NULL: reads give the value, and writes are dropped */
    int64_t stride;
    double value;
    svante_type type;
};

enum counter {
    COUNT_ACCEPTED,
    COUNT_REJECTED,
    COUNT_RATES,
    COUNT_JACOBIANS,
    COUNT_LINEAR,
    COUNTERS
};

/* The columns that every model has. Its variables, in the solver's order, its
 * parameters and its auxiliaries follow them. */
enum {
    COLUMN_END,
    COLUMN_STEP,
    COLUMN_OUTCOME,
    COLUMN_TIME,
    COLUMN_SKIP,
    COLUMN_COUNTERS,
    COMMON_COLUMNS = COLUMN_COUNTERS + COUNTERS
};

/* A model's sizes. Generated code takes it as a list of its numbers. */
struct ode_shape {
    int32_t variables, parameters, auxiliaries;
    int32_t timed; /* whether the rates can depend on the time */
    int32_t has_event;
    int32_t entries; /* of the Jacobian that can be other than 0, by rows */
    int32_t below, above; /* their greatest distances from the diagonal */
    int32_t rows_at, columns_at, row_starts_at; /* in the model's tables */

    /* Of a structured model (stepper_math.h), else 0: the reals of a real
     * factorisation, and of the algebra's memory that its Jacobian borrows. */
    int32_t own_factor_reals, borrowed_reals;
    int32_t closed; /* nothing drives it, so no rate is a mere quadrature */
};

/* Zeros at the start. */
struct ode_tally {
    unsigned long long taken, failed, deferred, retaken;
};

enum pass {
    PASS_ONLY,
    PASS_DEFERRING, /* leaves a system that proves stiff as it was, and lists it
                     */
    PASS_RETAKING   /* takes that list */
};

struct ode_job {
    struct ode_column common[COMMON_COLUMNS];
    const struct ode_column *columns; /* the rest */
    const double *atol;
    const int32_t *tables;
    double *workspace;
    struct ode_tally *tally;
    int32_t *deferred;
    int64_t count;

    double start;
    double earliest, latest; /* a system's end is moved into this range */
    double rtol, min_step, max_step, fixed_step;
    double max_steps, max_rate_calls;
    svante_ode_crossing crossing;
    enum pass pass;
    bool resumes; /* goes on from a global step, with its status and counts */
};

SHARED double column_read(const struct ode_column *column, int64_t system)
{
    return column->data
               ? load_real(column->data + system * column->stride, column->type)
               : column->value;
}

SHARED void column_write(const struct ode_column *column, int64_t system,
                         double value)
{
    if (!column->data)
        return;

    void *at = column->data + system * column->stride;

    if (column->type == SVANTE_INT32)
        *(int32_t *)at = value < INT32_MAX ? (int32_t)value : INT32_MAX;
    else if (column->type == SVANTE_INT64)
        *(int64_t *)at = (int64_t)value;
    else
        store_real(at, column->type, value, false);
}

SHARED bool is_skipped(const struct ode_job *job, int64_t system)
{
    return column_read(&job->common[COLUMN_SKIP], system) != 0;
}

SHARED int lesser(int a, int b)
{
    return a < b ? a : b;
}

/* Entry (i, j) of a matrix is at i + j stride. Columns overlap outside the
 * band, which row exchanges widen upwards. */
SHARED int matrix_stride(const struct ode_shape *shape)
{
    return lesser(shape->variables, 2 * shape->below + shape->above);
}

SHARED int matrix_reals(const struct ode_shape *shape)
{
    return (shape->variables - 1) * matrix_stride(shape) + shape->variables;
}

/* A matrix and its inverse pivots for each part, and the exchanges. */
SHARED int factor_reals(const struct ode_shape *shape, int parts)
{
    if (shape->own_factor_reals > 0)
        return parts * shape->own_factor_reals;
    return parts * (matrix_reals(shape) + shape->variables) + shape->variables;
}

#define MAX_KRYLOV 24
#define PHI_FUNCTIONS 4
#define KRYLOV_RESULTS 3

SHARED int krylov_size(const struct ode_shape *shape)
{
    return lesser(shape->variables + shape->timed, MAX_KRYLOV);
}

/* Odd, so that a group's rows lie in different banks of shared memory. */
SHARED int krylov_stride(const struct ode_shape *shape)
{
    return (krylov_size(shape) + PHI_FUNCTIONS) | 1;
}

SHARED bool uses_jacobian(svante_ode_method method)
{
    return method != SVANTE_ODE_RK && method != SVANTE_ODE_RKC;
}

SHARED int method_reals(const struct ode_shape *shape, svante_ode_method method)
{
    if (method == SVANTE_ODE_ROSENBROCK)
        return factor_reals(shape, 1);
    if (method == SVANTE_ODE_RADAU)
        return factor_reals(shape, 1) + factor_reals(shape, 2);
    return uses_jacobian(method)
               ? krylov_size(shape) *
                     (3 * krylov_stride(shape) + KRYLOV_RESULTS)
               : 0;
}

/* What a method's linear algebra needs for one system. */
SHARED int algebra_reals(const struct ode_shape *shape,
                         svante_ode_method method)
{
    return (int)larger(method_reals(shape, method),
                       uses_jacobian(method) ? shape->borrowed_reals : 0);
}

#endif
