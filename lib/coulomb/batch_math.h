/* Planning a structure of a batch, and finishing it. */
#ifndef SVANTE_COULOMB_BATCH_MATH_H
#define SVANTE_COULOMB_BATCH_MATH_H

#include "coulomb/batch.h"

/* The part of the allowed error that truncation may have. */
#define TRUNCATION_SHARE 0.7

/* The cost of a pair's image and of a wave against an atom. */
#define IMAGE_COST 70.0
#define WAVE_COST 26.0
#define MOST_COST 1e8

struct structure_charges {
    double count, sum_abs, rms, largest;
};

/* Just below a multiple of half a height, a cutoff makes the most of the images
 * that it needs. Returns whether any cutoff will do. */
SHARED bool choose_cutoff(struct structure_plan *plan,
                          const struct lattice *lattice,
                          const struct structure_charges *charges,
                          double tolerance)
{
    double least = MOST_COST;

    NO_UNROLL
    for (int n = 0; n < 3 * 8; n++) {
        const int step = n / 3;
        const double halves = step < 4 ? step + 1 : ldexp(3.0, step - 3);
        const double cutoff = 0.4999 * halves * lattice->height[n % 3];
        const double rung = ceil(sure_sharpness_sq(charges->sum_abs, tolerance,
                                                   cutoff, lattice->volume));
        const double limit = 2 * rung / cutoff;
        const struct wave_set waves = wave_set_of(lattice, 1.0, limit);
        double images[3], cost = IMAGE_COST * (charges->count + 1) / 2;

        for (int i = 0; i < 3; i++)
            cost *= images[i] = floor(2 * cutoff / lattice->height[i]) + 1;
        cost += WAVE_COST *
                (limit * square(limit) * lattice->volume / (12 * square(M_PI)) +
                 0.3 * SEGMENT * waves.segments);
        if (!(cost < least))
            continue;
        least = cost;
        plan->cutoff = cutoff;
        plan->rung = (int32_t)rung;
        for (int i = 0; i < 3; i++)
            plan->images[i] = (int32_t)images[i];
    }
    return least < MOST_COST;
}

/* Rounding a position by d puts the force of a pair off by 2 d / r of itself.
 */
SHARED double closest_allowed(const struct batch_job *job,
                              const struct lattice *lattice,
                              const struct structure_charges *charges)
{
    const struct contract *contract = &job->contract;
    const double slip = 2 * DBL_EPSILON * most_of(lattice->length);
    const double relative =
        slip /
        (contract->relative > 0.0 ? contract->relative : LOOSEST_ACCURACY);

    if (contract->absolute == 0.0)
        return relative;
    return fmax(relative, cbrt(slip * fabs(contract->prefactor) *
                               square(charges->largest) / contract->absolute));
}

/* No force is known yet, so the plan is for the least that the contract counts.
 * Returns the alarm to raise, or NO_ALARM. */
SHARED int plan_structure(const struct batch_job *job, int64_t number)
{
    const double *cell = job->cells + 9 * number;
    struct structure_plan plan = ALL_ZERO;
    struct structure_charges charges = {
        (double)(job->first[number + 1] - job->first[number]), 0.0, 0.0, 0.0};
    struct lattice lattice = lattice_of(cell);

    job->plans[number] = plan;
    if (!lattice_in_range(&lattice) ||
        !(lattice.volume > FLAT_CELL * sqrt(dot3(cell, cell)) *
                               sqrt(dot3(cell + 3, cell + 3)) *
                               sqrt(dot3(cell + 6, cell + 6))))
        return ALARM_CELL;
    for (int64_t i = job->first[number]; i < job->first[number + 1]; i++) {
        plan.charge_sum += job->charge[i];
        charges.sum_abs += fabs(job->charge[i]);
        charges.rms += square(job->charge[i]) / charges.count;
        charges.largest = fmax(charges.largest, fabs(job->charge[i]));
    }
    charges.rms = sqrt(charges.rms);
    if (!(charges.rms < HUGE_VAL) ||
        (charges.largest > 0.0 && square(charges.largest) < DBL_MIN))
        return ALARM_OVERFLOW;

    const double field = charges.rms * least_field(&lattice, charges.count);
    const double allowed = allowed_error(
        &job->contract, fabs(job->contract.prefactor) * charges.rms * field);

    if (allowed < BEST_ACCURACY / 2)
        return ALARM_ACCURACY;
    if (!choose_cutoff(&plan, &lattice, &charges,
                       fmax(TRUNCATION_SHARE * allowed * field, DBL_MIN)))
        return ALARM_CELL;
    plan.closest_sq =
        square(closest_allowed(job, &lattice, &charges) / plan.cutoff);
    plan.lattice = lattice_in_unit(lattice, plan.cutoff);
    plan.waves =
        wave_set_of(&plan.lattice, sqrt((double)plan.rung), 2.0 * plan.rung);
    job->plans[number] = plan;
    return NO_ALARM;
}

SHARED void start_particle(const struct batch_job *job,
                           const struct structure_plan *plan, int64_t i)
{
    for (int k = 0; k < 3; k++)
        job->atoms[i].word[k] =
            lattice_word(&plan->lattice, job->position + 3 * i, k, true);
    job->atoms[i].charge = job->charge[i];
    for (int row = 0; row < NEAR_ROWS; row++)
        job->sums[i][row] = job->waves[i][row] = 0.0;
}

/* Particle i meets those that follow it round the structure, up to half way. It
 * meets itself at step 0, for its own images. */
SHARED bool is_step_taken(int32_t i, int32_t step, int32_t count)
{
    return i < count && (2 * step < count || (2 * step == count && i < step));
}

/* The alarm for a pair that is nearer than a plan allows, or NO_ALARM. */
SHARED int judge_closeness(struct atom64 a, struct atom64 b)
{
    if (a.word[0] == b.word[0] && a.word[1] == b.word[1] &&
        a.word[2] == b.word[2])
        return a.charge != 0.0 && b.charge != 0.0 ? ALARM_COINCIDENT : NO_ALARM;
    return a.charge != 0.0 || b.charge != 0.0 ? ALARM_TOO_CLOSE : NO_ALARM;
}

SHARED double background_potential(const struct structure_plan *plan)
{
    return -4 * M_PI * plan->waves.decay * plan->charge_sum /
           plan->lattice.volume;
}

/* Leaves a particle's results in its sums. Returns its energy, which is NaN if
 * they are not finite. */
SHARED double finish_particle(const struct batch_job *job,
                              const struct structure_plan *plan, int64_t i)
{
    const double *waves = job->waves[i];
    const double unit = job->contract.prefactor / plan->cutoff;
    double *sum = job->sums[i], field[3];

    reciprocal_vector(&plan->lattice, waves, field);
    for (int a = 0; a < 3; a++)
        field[a] = unit / plan->cutoff * (sum[a] - field[a]);
    for (int a = 0; a < 3; a++)
        sum[a] = from_frame(plan->lattice.axis, field, a);
    sum[POTENTIAL_ROW] =
        unit * (sum[POTENTIAL_ROW] + waves[3] + background_potential(plan));
    return isfinite(job->charge[i] *
                    (fabs(sum[0]) + fabs(sum[1]) + fabs(sum[2])))
               ? job->charge[i] * sum[POTENTIAL_ROW] / 2
               : NAN;
}

/* Returns whether the results are finite. */
SHARED bool finish_structure(const struct batch_job *job, int64_t number,
                             double energy, const double wave_virial[SYMMETRIC])
{
    const struct structure_plan *plan = &job->plans[number];
    double virial[SYMMETRIC];

    for (int k = 0; k < SYMMETRIC; k++)
        virial[k] =
            plan->virial[k] + wave_virial[k] +
            (k <= ZZ ? plan->charge_sum * background_potential(plan) / 2 : 0.0);
    job->results[number].energy = energy;
    tensor_from_frame(plan->lattice.axis, virial,
                      job->contract.prefactor / plan->cutoff,
                      job->results[number].virial);
    return isfinite(energy);
}

SHARED void deliver_from_batch(const struct batch_job *job,
                               const struct accumulators *to,
                               const struct structure_result *total, int64_t i)
{
    const double unturned[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

    add_field(to, i, unturned, job->sums[i], 1.0, job->charge[i]);
    if (to->potential)
        to->potential[i] += job->sums[i][POTENTIAL_ROW];
    if (i == 0)
        add_system_results(to, total->energy, total->virial);
}

#endif
