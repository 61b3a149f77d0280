/* The entries in the books, each the work of one thread. */
#ifndef SVANTE_DYNAMICS_BOOKS_MATH_H
#define SVANTE_DYNAMICS_BOOKS_MATH_H

#include "dynamics/leapfrog_math.h"

SHARED double true_volume(const struct books_job *job,
                          const struct books *books)
{
    return job->volume * books->scale * books->scale * books->scale;
}

SHARED double constraint_virial(const struct books *books, int k)
{
    return tensor_entry(books->motion + MOTION_VIRIAL, k) +
           books->callers_virial[k];
}

SHARED double pressure_entry(const struct books_job *job,
                             const struct books *books, int k)
{
    return (2 * tensor_entry(books->motion + MOTION_TENSOR, k) +
            books->virial[k] + constraint_virial(books, k)) /
           true_volume(job, books);
}

SHARED double mean_pressure(const struct books_job *job,
                            const struct books *books)
{
    return (pressure_entry(job, books, 0) + pressure_entry(job, books, 4) +
            pressure_entry(job, books, 8)) /
           3;
}

/* Bussi, Donadio and Parrinello, J. Chem. Phys. 126, 014101 (2007). */
HOT double draw_rescaling(const struct books_job *job, double kinetic)
{
    uint64_t state =
        draw_state(job->seed, DRAW_RESCALE, job->stage.books->step, 0);
    const double share =
        (1 - job->memory) * job->thermal_energy / (2 * kinetic);
    double normal[2];

    random_normals(&state, normal);

    const double along = sqrt(job->memory) + sqrt(share) * normal[0];

    return copysign(sqrt(square(along) +
                         share * random_chi_squared(&state, job->freedom - 1)),
                    along);
}

/* This can be entered again for the same step; the kick counts the work. */
HOT void tick(const struct books_job *job, const double tally[TALLIES])
{
    struct books *books = job->stage.books;
    const double before = tally[TALLY_SQUARE] / (2 * job->kick);
    double kinetic = before;

    books->step = books->moved;
    if (books->scale > MOST_STRAY || books->per_scale > MOST_STRAY)
        ask_host(&job->stage, NEED_CELL);
    for (int k = 0; k < 3; k++) {
        books->drift[k] = job->removes_drift
                              ? tally[TALLY_MOMENTUM + k] / job->total_mass
                              : 0.0;
        kinetic -=
            books->drift[k] * tally[TALLY_MOMENTUM + k] / (2 * job->kick);
    }
    books->factor = job->rescales && job->freedom > 0 && kinetic > 0.0
                        ? draw_rescaling(job, kinetic)
                        : 1.0;
    books->pending_work = square(books->factor) * kinetic - before +
                          tally[TALLY_HEAT] / (2 * job->kick) +
                          tally[TALLY_FIELD];
}

HOT void total_terms(const struct books_job *job)
{
    struct books *books = job->stage.books;
    const double per_volume =
        job->volume > 0.0 ? 1 / true_volume(job, books) : 0.0;

    books->energy[ENERGY_COULOMB] =
        job->has_coulomb ? books->verdict.energy : 0.0;
    for (int kind = ENERGY_PAIRS; kind < ENERGIES; kind++)
        books->energy[kind] = books->term_sums[SYMMETRIC + kind - ENERGY_PAIRS];
    books->energy[ENERGY_PAIRS] += job->tail_energy * per_volume;
    *job->energy = 0.0;
    for (int kind = 0; kind < ENERGIES; kind++)
        *job->energy += books->energy[kind];
    for (int k = 0; k < 9; k++)
        job->virial[k] = tensor_entry(books->term_sums, k) +
                         (job->has_coulomb ? books->verdict.virial[k] : 0.0) +
                         (k % 4 == 0 ? job->tail_virial * per_volume : 0.0);
    for (int k = 0; k < TERM_SUMS; k++)
        books->term_sums[k] = 0.0;
}

/* Beyond some number of strays the forces are wrong, so this cannot wait for
 * the next verdict. */
HOT void heed_hull(const struct books_job *job)
{
    const struct books *books = job->stage.books;

    if (job->has_coulomb && books->verdict.left_hull && !is_halted(books))
        ask_host(&job->stage, NEED_HULL);
}

/* A new plan shifts the energy by its error, which is no fault of the steps. */
HOT void heed_verdict(const struct books_job *job)
{
    struct books *books = job->stage.books;
    const struct report *verdict = &books->verdict;

    if (!job->has_coulomb || is_halted(books))
        return;
    if (!verdict->accepted ||
        (!books->plan_is_new &&
         (verdict->stood_in ||
          verdict->worst_error > job->warning * verdict->allowed_error))) {
        ask_host(&job->stage, NEED_PLAN);
        return;
    }
    if (books->plan_is_new && isfinite(books->energy_before))
        books->work += verdict->energy - books->energy_before;
    books->plan_is_new = 0;
}

HOT void collect(const struct books_job *job)
{
    struct books *books = job->stage.books;

    books->potential = *job->energy;
    for (int k = 0; k < 9; k++)
        books->virial[k] = job->virial[k];
}

/* Bernetti and Bussi, J. Chem. Phys. 153, 114107 (2020). */
HOT void draw_squeeze(const struct books_job *job)
{
    struct books *books = job->stage.books;
    uint64_t state = draw_state(job->seed, DRAW_BAROSTAT, books->step, 0);
    double normal[2];

    collect(job);
    random_normals(&state, normal);

    const double strain =
        job->yield * (mean_pressure(job, books) - job->pressure) +
        sqrt(2 * job->thermal_energy * job->yield / true_volume(job, books)) *
            normal[0];

    books->squeeze =
        exp(fmax(fmin(strain / 3, job->most_squeeze), -job->most_squeeze));
    books->scale *= books->squeeze;
    books->per_scale = 1 / books->scale;
    books->energy_before = books->potential + books->motion[MOTION_KINETIC];
}

HOT void make_entry(const struct books_job *job, enum entry entry,
                    const double tally[TALLIES])
{
    struct books *books = job->stage.books;

    if (entry == ENTRY_TICK)
        tick(job, tally);
    if (entry == ENTRY_TOTAL || entry == ENTRY_JUDGE)
        total_terms(job);
    if (entry == ENTRY_JUDGE || entry == ENTRY_HULL)
        heed_hull(job);
    if (entry == ENTRY_JUDGE)
        heed_verdict(job);
    if (entry == ENTRY_SQUEEZE && !is_halted(books))
        draw_squeeze(job);
    if (entry == ENTRY_SQUEEZED && !is_halted(books))
        books->work +=
            *job->energy + books->motion[MOTION_KINETIC] - books->energy_before;
    if (entry == ENTRY_PUBLISH)
        collect(job);
}

#endif
