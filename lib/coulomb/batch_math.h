/* Planning a structure of a batch, and finishing it. */
#ifndef SVANTE_COULOMB_BATCH_MATH_H
#define SVANTE_COULOMB_BATCH_MATH_H

#include "coulomb/batch.h"
#include "particles/basis_math.h"

/* sure_sharpness_sq has every charge err the most, and the same way. Even in
 * crystals, which come nearest to that, forces err 30 times less. The virial
 * errs like that bound at this arm, in cutoffs. */
#define BOUND_SLACK 8.0
#define VIRIAL_ARM 1.25

/* Potentials count as at least this part of an rms charge's across the cell. */
#define LEAST_POTENTIAL 1e-4

/* The cost of a pair's image and of a wave against an atom. */
#define IMAGE_COST 100.0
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

        double images[3], cost = IMAGE_COST * (charges->count + 1) / 2;

        for (int i = 0; i < 3; i++)
            cost *= images[i] = floor(2 * cutoff / lattice->height[i]) + 1;
        cost += WAVE_COST * waves_visited(lattice, limit, 0.3);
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
    struct lattice lattice = lattice_of(cell, true);

    const double tighter = job->again ? job->plans[number].tighter : HUGE_VAL;

    job->plans[number] = plan;
    if (tighter == 0.0)
        return NO_ALARM;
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
    if (!choose_cutoff(
            &plan, &lattice, &charges,
            fmax(fmin(BOUND_SLACK * allowed * field, tighter), DBL_MIN)))
        return ALARM_CELL;
    plan.closest_sq =
        square(closest_allowed(job, &lattice, &charges) / plan.cutoff);
    plan.tolerance = ewald_bound(charges.sum_abs, plan.cutoff, lattice.volume) *
                     exp(-(double)plan.rung);
    plan.least_energy = plan.tolerance * VIRIAL_ARM * plan.cutoff *
                        charges.sum_abs / (2 * SECONDARY_ALLOWANCE * allowed);
    plan.energy_floor =
        LEAST_POTENTIAL * charges.rms * charges.sum_abs / cbrt(lattice.volume);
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

/* Sums over a structure's waves and particles. */
enum {
    STRUCTURE_ENERGY = SYMMETRIC, /* after the waves' virial */
    STRUCTURE_ENERGY_ABS,
    STRUCTURE_SIZE, /* of the results, to see that they are finite */
    STRUCTURE_TOTALS
};

/* Leaves a particle's results in its sums. */
SHARED void finish_particle(const struct batch_job *job,
                            const struct structure_plan *plan, int64_t i,
                            double totals[STRUCTURE_TOTALS])
{
    const double unit = job->contract.prefactor / plan->cutoff;
    const double potential = job->sums[i][POTENTIAL_ROW] + job->waves[i][3] +
                             background_potential(plan);
    double *sum = job->sums[i], field[3];

    reciprocal_vector(&plan->lattice, job->waves[i], field);
    for (int a = 0; a < 3; a++)
        field[a] = unit / plan->cutoff * (sum[a] - field[a]);
    for (int a = 0; a < 3; a++) {
        sum[a] = from_frame(plan->lattice.axis, field, a);
        totals[STRUCTURE_SIZE] += fabs(job->charge[i] * sum[a]);
    }
    sum[POTENTIAL_ROW] = unit * potential;
    totals[STRUCTURE_ENERGY] += job->charge[i] * potential / 2;
    totals[STRUCTURE_ENERGY_ABS] += fabs(job->charge[i] * potential) / 2;
}

/* Potentials can cancel by chance, and then need a tighter sum. Returns the
 * alarm to raise. */
SHARED int finish_structure(const struct batch_job *job, int64_t number,
                            const double totals[STRUCTURE_TOTALS])
{
    struct structure_plan *plan = &job->plans[number];
    struct structure_result *result = &job->results[number];
    const double unit = job->contract.prefactor / plan->cutoff;
    /* The sum itself may be off by this much. */
    const double doubt =
        SECONDARY_ALLOWANCE * job->contract.relative * plan->least_energy;
    const double scale =
        fmax(totals[STRUCTURE_ENERGY_ABS] / plan->cutoff - doubt,
             plan->energy_floor);
    double virial[SYMMETRIC];

    for (int k = 0; k < SYMMETRIC; k++)
        virial[k] = plan->virial[k] + totals[k];
    set_trace(virial, 0, totals[STRUCTURE_ENERGY]);
    result->energy = unit * totals[STRUCTURE_ENERGY];
    tensor_from_frame(plan->lattice.axis, virial, unit, result->virial);
    if (!isfinite(result->energy + totals[STRUCTURE_SIZE]))
        return ALARM_OVERFLOW;
    if (scale >= plan->least_energy)
        return NO_ALARM;
    plan->tighter = plan->tolerance * scale / plan->least_energy / 4;
    return ALARM_AGAIN;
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
