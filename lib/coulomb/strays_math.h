/* The steps of strays.h for one particle. */
#ifndef SVANTE_COULOMB_STRAYS_MATH_H
#define SVANTE_COULOMB_STRAYS_MATH_H

#include "coulomb/green_math.h"
#include "coulomb/strays.h"
#include "mesh/mesh.h"

#ifndef __CUDACC__
#include "core/parallel.h"
#endif

struct body {
    int32_t index, source; /* the second is -1 for a probe */
    uint64_t word[3];      /* along the periodic axes */
    double position[3];
    struct multipole moments;
};

/* Strays that are summed: none if a list has overflowed. */
HOT int32_t strays_in(const struct strays_job *job,
                      const int32_t counts[STRAY_LISTS], int list)
{
    return counts[STRAY_SOURCES] > job->capacity ||
                   counts[STRAY_TARGETS] > job->capacity
               ? 0
               : counts[job->near.own ? STRAY_SOURCES : list];
}

HOT struct body body_at(const struct strays_job *job, const double *position,
                        int32_t index, int32_t source)
{
    struct body body = {index, source, {0, 0, 0}, {0.0}, {{0.0}, 0.0}};

    UNROLL
    for (int a = 0; a < 3; a++)
        body.position[a] = position[3 * (int64_t)index + a];
    UNROLL
    for (int i = 0; i < 3; i++)
        if (i >= job->lattice.open)
            body.word[i] = lattice_word(&job->lattice, body.position, i, true);
    if (source >= 0)
        body.moments = given_multipole(&job->given, &job->lattice, source);
    return body;
}

HOT struct body source_body(const struct strays_job *job, int32_t index)
{
    return body_at(job, job->source_position, index, index);
}

HOT struct body target_body(const struct strays_job *job, int32_t index)
{
    const struct near_job *near = &job->near;

    return body_at(job, job->target_position, index,
                   near->own             ? index
                   : near->target_source ? near->target_source[index]
                                         : -1);
}

HOT bool has_moments(const struct multipole *moments)
{
    return moments->charge != 0.0 || moments->dipole[0] != 0.0 ||
           moments->dipole[1] != 0.0 || moments->dipole[2] != 0.0;
}

HOT void raise_stray_clash(const struct strays_job *job,
                           const struct body *target, int32_t source)
{
    const unsigned long long code =
        target->source < 0 ? clash_code(target->index, source)
                           : clash_code(smaller(target->source, source),
                                        larger(target->source, source));

#ifdef __CUDACC__
    atomicMax(&job->near.alarms->clash, code);
#else
    raise_to(&job->near.alarms->clash, code);
#endif
}

HOT void meet_body(const struct strays_job *job, const struct body *target,
                   int32_t index, struct green_sums *sums)
{
    const struct body source = source_body(job, index);
    struct green_pair pair = {{0.0}, 1.0, target->moments, source.moments};
    double fraction[3], apart[3];

    if (!has_moments(&source.moments))
        return;
    UNROLL
    for (int i = 0; i < 3; i++) {
        fraction[i] = fraction_between(target->word[i], source.word[i]);
        apart[i] = target->position[i] - source.position[i];
    }
    if (job->replicated || job->lattice.open > 1)
        lattice_vector(&job->lattice, fraction, pair.d);
    else
        nearest_image(&job->lattice, fraction, pair.d);
    UNROLL
    for (int i = 0; i < 3; i++)
        if (i < job->lattice.open)
            pair.d[i] =
                dot3(job->lattice.axis[i], apart) * job->given.per_length;
    if (target->source >= 0)
        pair.scale =
            target->source == index
                ? 0.0
                : 1 - removed_part(&job->near.partners, target->source, index);
    if (pair.scale != 0.0 && dot3(pair.d, pair.d) == 0.0) {
        if (target->source < 0 || has_moments(&target->moments))
            raise_stray_clash(job, target, index);
        pair.scale = 0.0;
    }
    add_green(job->green, &job->lattice, &pair, job->near.potentials, sums);
}

/* The place of the nth stray to arrive, which no race decides. */
HOT int32_t stray_rank(const struct strays_job *job, int32_t count, int32_t n)
{
    const int32_t *index = job->list[STRAY_SOURCES];
    int32_t rank = 0;

    for (int32_t other = 0; other < count; other++)
        rank += index[other] < index[n];
    return rank;
}

HOT int32_t nth_stray_target(const struct strays_job *job, int32_t n)
{
    return job->list[job->near.own ? STRAY_SOURCES : STRAY_TARGETS][n];
}

/* Every so manyth source of a part, from an offset on. */
HOT void sum_stray_part(const struct strays_job *job, int32_t n, int32_t part,
                        int offset, int stride, struct green_sums *sums)
{
    const struct body target = target_body(job, nth_stray_target(job, n));
    const int64_t count = job->near.sources.count;

    for (int64_t j = count * part / job->parts + offset;
         j < count * (part + 1) / job->parts; j += stride)
        meet_body(job, &target, (int32_t)j, sums);
}

/* Of a sum over the particles, the virial goes by their ranks. */
HOT struct green_sums *partial_sums(const struct strays_job *job,
                                    int32_t targets, int32_t n)
{
    return (struct green_sums *)job->partial +
           (int64_t)(job->near.own ? stray_rank(job, targets, n) : n) *
               job->parts;
}

HOT void merge_green_sums(struct green_sums *into,
                          const struct green_sums *other)
{
    UNROLL
    for (int row = 0; row < DIPOLE_ROWS; row++)
        into->row[row] += other->row[row];
    UNROLL
    for (int k = 0; k < SYMMETRIC; k++)
        into->virial[k] += other->virial[k];
}

HOT void finish_stray(const struct strays_job *job, int32_t rank,
                      struct green_sums *sums)
{
    const struct sorted *targets = &job->near.targets;
    const int32_t slot =
        targets->place[job->near.own ? job->ranked[rank]
                                     : nth_stray_target(job, rank)];

    for (int32_t part = 0; part < job->parts; part++)
        merge_green_sums(sums, (const struct green_sums *)job->partial +
                                   (int64_t)rank * job->parts + part);

    const double pull[MESH_ROWS] = {sums->row[PULL_ROW],
                                    sums->row[PULL_ROW + 1],
                                    sums->row[PULL_ROW + 2], 0.0};

    store_rows(job->far, targets->wide, slot, sums->row);
    if (job->given.dipole)
        store_rows(job->far_pull, targets->wide, slot, pull);
}

HOT void meet_strays(const struct strays_job *job, int32_t sources,
                     int32_t index, struct green_sums *sums)
{
    const struct near_job *near = &job->near;
    const int32_t slot = near->targets.place[index];

    if (is_stray(&job->lattice, sorted_atom(&near->targets, slot)))
        return;

    const struct body target = target_body(job, index);

    for (int32_t n = 0; n < sources; n++) {
        meet_body(job, &target, job->ranked[n], sums);
        /* The wave 0 will be given the charge of all, but is the hull's. */
        if (job->given.charge)
            sums->row[POTENTIAL_ROW] += job->spread *
                                        job->given.charge[job->ranked[n]] *
                                        *job->given.per_charge;
    }
    UNROLL
    for (int row = 0; row < DIPOLE_ROWS; row++)
        if (row == POTENTIAL_ROW ? near->potentials != 0
                                 : row < PULL_ROW || job->given.dipole)
            add_to_near_sum(near, row, slot, sums->row[row]);
}

/* The items of the second pass: the stray targets, and then all targets. */
HOT int64_t stray_items(const struct strays_job *job)
{
    const int32_t *counted = job->control->counted;

    return (int64_t)strays_in(job, counted, STRAY_TARGETS) +
           (strays_in(job, counted, STRAY_SOURCES) ? job->near.targets.count
                                                   : 0);
}

HOT void add_stray_item(const struct strays_job *job, int64_t item,
                        double virial[SYMMETRIC])
{
    const int32_t *counted = job->control->counted;
    const int32_t targets = strays_in(job, counted, STRAY_TARGETS);
    struct green_sums sums = ALL_ZERO;

    if (item < targets)
        finish_stray(job, (int32_t)item, &sums);
    else
        meet_strays(job, strays_in(job, counted, STRAY_SOURCES),
                    (int32_t)(item - targets), &sums);
    UNROLL
    for (int k = 0; k < SYMMETRIC; k++)
        virial[k] += sums.virial[k];
}

/* By one thread of the first pass. */
HOT void count_strays(const struct strays_job *job)
{
    struct stray_control *control = job->control;

    for (int list = 0; list < STRAY_LISTS; list++)
        control->counted[list] = control->arrived[list];
    job->near.alarms->strays = (int32_t)larger(control->counted[STRAY_SOURCES],
                                               control->counted[STRAY_TARGETS]);
    if (job->verdict)
        job->verdict->left_hull = job->near.alarms->strays > job->tolerated;
}

/* By one thread of the second. */
HOT void publish_strays(const struct strays_job *job,
                        const double virial[SYMMETRIC])
{
    for (int list = 0; list < STRAY_LISTS; list++)
        job->control->arrived[list] = 0;
    for (int k = 0; k < SYMMETRIC; k++)
        job->control->virial[k] = virial[k];
}

#endif
