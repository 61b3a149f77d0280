/* The formulas of modes.h, for one mode (Hockney and Eastwood, 1988; Deserno
 * and Holm, J. Chem. Phys. 109, 7678 (1998); Ballenegger, Cerda and Holm, J.
 * Chem. Theory Comput. 8, 936 (2012)). */
#ifndef SVANTE_COULOMB_MODES_MATH_H
#define SVANTE_COULOMB_MODES_MATH_H

#include "coulomb/modes.h"

/* Aliases each way that are summed before the rest is taken as a power law. */
#define SPLINE_ALIASES 32
#define KAISER_ALIASES 64

/* In the corners of the spectrum a window may pass less than the mesh's
 * rounding, in machine epsilons, and making up for it would only amplify that.
 */
#define MESH_NOISE 16.0

SHARED void tabulate_row(const struct modes_job *job, int64_t number)
{
    struct alias_row *row = job->rows + number;
    int i = 0;

    while (number >= alias_row_count(job->shape.points, i + 1))
        i++;

    const struct alias_family family = alias_family_of(
        job->window, (double)(number - alias_row_count(job->shape.points, i)) /
                         job->shape.points[i]);
    const struct leak leak = leak_of(
        &family, job->window.beta > 0.0 ? KAISER_ALIASES : SPLINE_ALIASES);
    const double power = square(alias_transform(&family, 0)) + leak.power;
    double before[ECHOES] = {0.0, 0.0}, echo[ECHOES] = {0.0, 0.0};

    for (int m = -MAX_ALIAS; m < MAX_ALIAS; m++) {
        const double transform = alias_transform(&family, m);

        row->weight[MAX_ALIAS + m] = square(transform) / power;
        for (int n = ECHOES - 1; n >= 0; n--) {
            echo[n] += transform * before[n];
            before[n] = n ? before[n - 1] : transform;
        }
    }
    for (int n = 0; n < ECHOES; n++)
        row->echo[n] = echo[n] / power;
    row->power = power;
    row->lost = leak.power / power;
    row->mean = leak.first / power;
    row->variance = leak.second / power - square(row->mean);
}

struct mode {
    int32_t number[3]; /* signed; a Nyquist mode's is positive */
    const struct alias_row *row[3];
    double k[3], k_sq;
    double copies; /* the modes that it stands for */
};

/* Modes along axis i that a loop visits. */
SHARED int32_t modes_along(const struct modes_job *job, int i)
{
    if (i == 1 && is_sliced(job))
        return job->slice.length;
    return job->mirrored || i == 2 ? job->shape.points[i] / 2 + 1
                                   : job->shape.points[i];
}

SHARED int64_t mode_count(const struct modes_job *job)
{
    return (int64_t)modes_along(job, 0) * modes_along(job, 1) *
           modes_along(job, 2);
}

/* Also gives its place among the waves. */
SHARED struct mode mode_at(const struct modes_job *job, int64_t count,
                           int64_t *place)
{
    const int64_t stride[3] = {job->shape.wave_plane, job->shape.wave_row, 1};
    uint32_t rest = (uint32_t)count;
    struct mode mode;
    double phase[3];

    *place = 0;
    mode.copies = 1.0;
    UNROLL
    for (int i = 2; i >= 0; i--) {
        const int32_t points = job->shape.points[i];
        const int32_t here = (int32_t)(rest % (uint32_t)modes_along(job, i));
        const int32_t index = here + (i == 1 ? job->slice.first : 0);
        const int32_t size = 2 * index > points ? points - index : index;

        rest /= (uint32_t)modes_along(job, i);
        *place += here * stride[i];
        mode.number[i] = 2 * index > points ? -size : size;
        mode.row[i] = job->rows + alias_row_count(job->shape.points, i) + size;
        if ((job->mirrored || i == 2) && index > 0 && 2 * index < points)
            mode.copies *= 2;
        phase[i] = 2 * M_PI * mode.number[i];
    }
    reciprocal_vector(&job->lattice, phase, mode.k);
    mode.k_sq = dot3(mode.k, mode.k);
    return mode;
}

/* From one alias to the next along axis i, as a factor for reciprocal_vector.
 */
SHARED double alias_step(const struct modes_job *job, const struct mode *mode,
                         int i)
{
    return 2 * M_PI * (mode->number[i] < 0 ? -1 : 1) * job->shape.points[i];
}

/* The ik derivative, and the part of k that it drops on a Nyquist plane. */
SHARED void ik_derivative(const struct modes_job *job, const struct mode *mode,
                          double derivative[3], double dropped[3])
{
    double kept_phase[3], dropped_phase[3];

    UNROLL
    for (int i = 0; i < 3; i++) {
        const bool nyquist = 2 * mode->number[i] == job->shape.points[i];

        kept_phase[i] = nyquist ? 0.0 : 2 * M_PI * mode->number[i];
        dropped_phase[i] = nyquist ? 2 * M_PI * mode->number[i] : 0.0;
    }
    reciprocal_vector(&job->lattice, kept_phase, derivative);
    reciprocal_vector(&job->lattice, dropped_phase, dropped);
}

/* The weighted mean of the aliases' squares, less that of the mode. */
SHARED double excess_square(const struct modes_job *job,
                            const struct mode *mode)
{
    double steps[3], shift[3], spread = 0.0;

    UNROLL
    for (int i = 0; i < 3; i++) {
        const double step = alias_step(job, mode, i);

        steps[i] = step * mode->row[i]->mean;
        spread += mode->row[i]->variance * square(step) *
                  dot3(job->lattice.inverse[i], job->lattice.inverse[i]);
    }
    reciprocal_vector(&job->lattice, steps, shift);
    return 2 * dot3(mode->k, shift) + dot3(shift, shift) + spread;
}

/* What the mesh should give for one alias, over 4 pi: its S, or with ik its
 * force along the derivative times the length of that. */
SHARED double alias_aim(const struct modes_job *job, const double k[3],
                        double k_sq, const double derivative[3],
                        double *force_sq)
{
    double unused = 0.0;
    const double screening = screening_at(&job->screening, k_sq, &unused);
    const double potential = screening / k_sq;

    *force_sq = screening * potential;
    return job->ik ? potential * dot3(k, derivative) : screening;
}

/* Sums over the aliases, without the mode itself. */
struct alias_sums {
    double aim; /* weighted */
    double force_sq;
};

SHARED struct alias_sums sum_aliases(const struct modes_job *job,
                                     const struct mode *mode,
                                     const double derivative[3])
{
    const double(*inverse)[3] = job->lattice.inverse;
    struct alias_sums sums = {0.0, 0.0};

    /* The matrix is triangular, so each loop settles one component. */
    for (int c = -job->reach[2]; c < job->reach[2]; c++) {
        const double along_c = c * alias_step(job, mode, 2);
        const double z = mode->k[2] + along_c * inverse[2][2];

        for (int b = -job->reach[1]; b < job->reach[1] && z * z < job->limit_sq;
             b++) {
            const double along_b = b * alias_step(job, mode, 1);
            const double y =
                mode->k[1] + along_b * inverse[1][1] + along_c * inverse[2][1];

            for (int a = -job->reach[0];
                 a < job->reach[0] && y * y + z * z < job->limit_sq; a++) {
                const double k[3] = {
                    mode->k[0] + a * alias_step(job, mode, 0) * inverse[0][0] +
                        along_b * inverse[1][0] + along_c * inverse[2][0],
                    y, z};
                double force_sq = 0.0;

                if ((a | b | c) == 0 || !(dot3(k, k) < job->limit_sq))
                    continue;
                sums.aim +=
                    alias_aim(job, k, dot3(k, k), derivative, &force_sq) *
                    mode->row[0]->weight[MAX_ALIAS + a] *
                    mode->row[1]->weight[MAX_ALIAS + b] *
                    mode->row[2]->weight[MAX_ALIAS + c];
                sums.force_sq += force_sq;
            }
        }
    }
    return sums;
}

/* The weight of all but the mode itself, without taking it from 1. */
SHARED double lost_weight(const struct mode *mode)
{
    return mode->row[0]->lost +
           (1 - mode->row[0]->lost) *
               (mode->row[1]->lost +
                (1 - mode->row[1]->lost) * mode->row[2]->lost);
}

/* A mode's term of S. The textbook has a difference of nearly equal numbers
 * here; this is the same, rearranged so that nothing cancels. */
SHARED double mode_error(const struct modes_job *job, int64_t count)
{
    int64_t unused = 0;
    const struct mode mode = mode_at(job, count, &unused);
    double derivative[3], dropped[3], force_sq = 0.0;

    ik_derivative(job, &mode, derivative, dropped);

    const struct alias_sums aliases = sum_aliases(job, &mode, derivative);
    const double derivative_sq = dot3(derivative, derivative);
    double error = aliases.force_sq;

    if (mode.k_sq > 0.0 && mode.k_sq < job->limit_sq) {
        const double aim =
            alias_aim(job, mode.k, mode.k_sq, derivative, &force_sq);
        const double miss = aim * lost_weight(&mode) - aliases.aim;

        if (!job->ik) {
            const double excess = excess_square(job, &mode);

            error += (force_sq * excess + miss * (2 * aim - miss)) /
                     (mode.k_sq + excess);
        } else if (derivative_sq > 0.0) {
            error += force_sq / mode.k_sq *
                         (dot3(dropped, dropped) -
                          square(dot3(dropped, derivative)) / derivative_sq) +
                     miss * (2 * aim - miss) / derivative_sq;
        } else {
            error += force_sq;
        }
    }
    return mode.copies * square(4 * M_PI) * error;
}

SHARED double alias_power(const struct mode *mode)
{
    return mode->row[0]->power * mode->row[1]->power * mode->row[2]->power;
}

/* The optimal influence function for a mean aim of 1. */
SHARED double influence_scale(const struct modes_job *job,
                              const struct mode *mode,
                              const double derivative[3])
{
    const double size_sq = job->ik ? dot3(derivative, derivative)
                                   : mode->k_sq + excess_square(job, mode);
    const double power = alias_power(mode),
                 noise = square(MESH_NOISE *
                                (job->shape.wide ? DBL_EPSILON : FLT_EPSILON));

    return size_sq > 0.0 && mode->k_sq > 0.0
               ? 4 * M_PI * power /
                     (job->lattice.volume * square(power + noise) * size_sq)
               : 0.0;
}

/* Stores a mode's influence, and adds to the harmonics of the self potential.
 */
SHARED void set_influence(const struct modes_job *job, int64_t count,
                          double self[SELF_TERMS])
{
    int64_t place = 0;
    const struct mode mode = mode_at(job, count, &place);
    double derivative[3], dropped[3], unused = 0.0, influence = 0.0;

    ik_derivative(job, &mode, derivative, dropped);
    if (mode.k_sq > 0.0)
        influence = influence_scale(job, &mode, derivative) *
                    truncation_at(&job->truncation, mode.number, mode.k).value *
                    (alias_aim(job, mode.k, mode.k_sq, derivative, &unused) *
                         (1 - lost_weight(&mode)) +
                     sum_aliases(job, &mode, derivative).aim);
    for (int mirror = 0; mirror < (job->mirrored ? 4 : 1); mirror++) {
        const int32_t *points = job->shape.points;
        const int32_t a = mirror & 1 && mode.number[0]
                              ? points[0] - 2 * mode.number[0]
                              : 0,
                      b = mirror & 2 && mode.number[1]
                              ? points[1] - 2 * mode.number[1]
                              : 0;

        set_value(job->influence, job->shape.wide,
                  place + a * job->shape.wave_plane + b * job->shape.wave_row,
                  influence);
    }
    UNROLL
    for (int k = 0; k < SELF_TERMS; k++)
        self[k] += 2 * mode.copies * influence * alias_power(&mode) *
                   mode.row[k / ECHOES]->echo[k % ECHOES];
}

/* Minus the derivative of a mode's energy by a strain of the periodic axes. */
SHARED void add_mode_virial(const struct modes_job *job, int64_t count,
                            const void *waves, double virial[SYMMETRIC])
{
    const bool wide = job->shape.wide;
    int64_t place = 0;
    const struct mode mode = mode_at(job, count, &place);
    const double influence = value_at(job->influence, wide, place);
    const double weight = mode.copies / 2 *
                          (square(value_at(waves, wide, 2 * place)) +
                           square(value_at(waves, wide, 2 * place + 1)));
    double derivative[3], dropped[3], slope = 0.0;

    if (influence == 0.0)
        return;

    const struct truncation_factor factor =
        truncation_at(&job->truncation, mode.number, mode.k);

    ik_derivative(job, &mode, derivative, dropped);
    screening_at(&job->screening, mode.k_sq, &slope);
    add_dyad(virial,
             2 * weight *
                 (slope * (1 - lost_weight(&mode)) * factor.value *
                      influence_scale(job, &mode, derivative) +
                  influence * (factor.slope / factor.value - 1 / mode.k_sq)),
             mode.k);
    for (int a = XX; a <= ZZ; a++)
        virial[a] += weight * influence;
}

/* The gradient for each mesh spacing along an axis. */
SHARED void differentiate_mode(const struct modes_job *job, int64_t count,
                               const void *waves, int axis, void *to)
{
    const bool wide = job->shape.wide;
    int64_t place = 0;
    const struct mode mode = mode_at(job, count, &place);
    const int32_t number = axis == 0   ? mode.number[0]
                           : axis == 1 ? mode.number[1]
                                       : mode.number[2];
    const int32_t points = job->shape.points[axis];
    const double factor =
        2 * number == points ? 0.0 : 2 * M_PI * number / points;

    set_value(to, wide, 2 * place,
              -factor * value_at(waves, wide, 2 * place + 1));
    set_value(to, wide, 2 * place + 1,
              factor * value_at(waves, wide, 2 * place));
}

#endif
