/* Phi functions of h J applied to a vector, by Arnoldi's projection in the norm
 * of the tolerances (Hochbruck, Lubich and Selhofer, SIAM J. Sci. Comput. 19,
 * 1552, 1998). The time counts as one more variable, the "tail" of a vector. */
#ifndef SVANTE_ODE_KRYLOV_MATH_H
#define SVANTE_ODE_KRYLOV_MATH_H

#include "ode/phi_math.h"

/* The share of a step's tolerance that a projection may use. */
#define KRYLOV_TOLERANCE 0.02

struct krylov {
    struct phi_table phi;
    real *coefficients; /* of each result in the basis */
    real *basis, *tails;
    const real *drift, *weight;
    real time_weight; /* 0 where the tails are */
};

HOT void krylov_place(const struct team *team, struct krylov *krylov)
{
    const int stride = krylov_stride(&team->shape);
    const int reals = krylov_size(&team->shape) * stride;

    krylov->phi.stride = stride;
    krylov->phi.hessenberg = team->algebra;
    krylov->phi.table = team->algebra + reals;
    krylov->phi.spare = team->algebra + 2 * reals;
    krylov->coefficients = team->algebra + 3 * reals;
}

HOT real krylov_dot(const struct team *team, const struct krylov *krylov, int a,
                    int b)
{
    return team_dot(team, VECTOR_AT(team, krylov->basis, a),
                    VECTOR_AT(team, krylov->basis, b), krylov->weight) +
           krylov->tails[a] * krylov->tails[b];
}

/* Makes basis vector k a unit, or 0 if it is under a floor. Returns its size.
 */
HOT real normalize(const struct team *team, const struct krylov *krylov, int k,
                   real floor_size)
{
    const real size = real_sqrt(krylov_dot(team, krylov, k, k));
    const mask spent = at_most(size, floor_size);
    const real scale = choose(spent, splat(0), 1 / size);

    FOR_OWNED (team, i)
        VECTOR_AT(team, krylov->basis, k)[i] *= scale;
    krylov->tails[k] *= scale;
    return choose(spent, splat(0), size);
}

/* Sets column k of the Hessenberg matrix and basis vector k + 1. Returns the
 * entry under that column. */
HOT real extend_basis(struct team *team, const struct krylov *krylov,
                      mask active, int k)
{
    real *next = VECTOR_AT(team, krylov->basis, k + 1);
    real *column = krylov->phi.hessenberg + k;
    const int stride = krylov->phi.stride;
    const real time = choose(less(splat(0), krylov->time_weight),
                             krylov->tails[k] / krylov->time_weight, splat(0));

    team_multiply(team, active, VECTOR_AT(team, krylov->basis, k), next);
    if (team->shape.timed) {
        FOR_OWNED (team, i)
            next[i] += time * krylov->drift[i];
    }
    krylov->tails[k + 1] = splat(0);

    const real whole = real_sqrt(krylov_dot(team, krylov, k + 1, k + 1));

    /* Stiffness cancels most digits, so once is not enough. */
    NO_UNROLL
    for (int turn = 0; turn < 2; turn++)
        for (int j = 0; j <= k; j++) {
            const real along = krylov_dot(team, krylov, j, k + 1);

            FOR_OWNED (team, i)
                next[i] -= along * VECTOR_AT(team, krylov->basis, j)[i];
            krylov->tails[k + 1] -= along * krylov->tails[j];
            FOR_SHARE (once, 0, 1)
                column[j * stride] = turn ? column[j * stride] + along : along;
        }

    const real rest = normalize(team, krylov, k + 1, 1e-24 * whole);

    if (k + 1 < krylov_size(&team->shape)) {
        FOR_SHARE (once, 0, 1)
            column[(k + 1) * stride] = rest;
    }
    return rest;
}

/* With one part, the results are phi_1, phi_3 and phi_4 of h J. With more, they
 * are phi_1 at each multiple of h J / parts. */
HOT void find_coefficients(const struct krylov *krylov, int size, int parts,
                           mask active, real h)
{
    const struct phi_table *phi = &krylov->phi;

    phi_compute(phi, size, active, h * (1.0 / parts));
    NO_UNROLL
    for (int r = 0; r < KRYLOV_RESULTS; r++) {
        real *result = krylov->coefficients + r;

        FOR_SHARE (i, 0, size) {
            const real *row = phi->table + i * phi->stride;
            real sum = row[parts == 1 && r > 0 ? r + 1 : 0];

            /* (r + 1) phi_1((r + 1) z) = phi_1(z) + r exp(z) phi_1(r z) */
            if (parts > 1 && r > 0 && r < parts) {
                real earlier = result[i * KRYLOV_RESULTS - 1];

                for (int j = 0; j < size; j++)
                    earlier +=
                        row[PHI_FUNCTIONS + j] * result[j * KRYLOV_RESULTS - 1];
                sum = (sum + (double)r * earlier) * (1.0 / (r + 1));
            }
            result[i * KRYLOV_RESULTS] = sum;
        }
        team_sync();
    }
}

HOT void set_results(const struct team *team, const struct krylov *krylov,
                     int size, mask where, real length, real *results)
{
    NO_UNROLL
    for (int r = 0; r < KRYLOV_RESULTS; r++) {
        real *result = VECTOR_AT(team, results, r);

        FOR_OWNED (team, i) {
            real sum = splat(0);

            for (int j = 0; j < size; j++)
                sum += krylov->coefficients[j * KRYLOV_RESULTS + r] *
                       VECTOR_AT(team, krylov->basis, j)[i];
            result[i] = choose(where, length * sum, result[i]);
        }
    }
}

/* Applies the functions to the first basis vector and its tail. Where the space
 * is too small, the attempt stalls. */
HOT void krylov_apply(struct team *team, const struct krylov *krylov,
                      struct attempt *attempt, int parts, real *results)
{
    const int most = krylov_size(&team->shape);
    const bool complete = most == team->shape.variables + team->shape.timed;
    const real length = normalize(team, krylov, 0, splat(0));
    mask going = but(attempt->active, attempt->stalled);

    NO_UNROLL
    for (int size = 1; size <= most && any_of(going); size++) {
        const real rest = extend_basis(team, krylov, going, size - 1);

        /* The functions cost more than several more vectors do. */
        if (size < most && (size + 2 >= most || (size != 4 && size % 8 != 0)))
            continue;
        find_coefficients(krylov, size, parts, going, attempt->step);

        const real last =
            krylov->coefficients[(size - 1) * KRYLOV_RESULTS + parts - 1];
        const real residual =
            real_abs(attempt->step * attempt->step * length * rest * last);
        const mask done = but(going, less(splat(KRYLOV_TOLERANCE), residual) &
                                         all_if(size < most || !complete));

        set_results(team, krylov, size, done, length, results);
        if (size == most && !complete)
            attempt->growth = choose(going, splat(1.1), attempt->growth);
        going = but(going, done);
    }
    attempt->stalled = attempt->stalled | going;
}

#endif
