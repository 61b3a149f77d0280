/* The parts of a step for one trio of particles; doc/dynamics.md has the
 * scheme. No product is fused with a sum here, on either back end, so that a
 * step has the same bits however its parts are grouped. */
#ifndef SVANTE_DYNAMICS_LEAPFROG_MATH_H
#define SVANTE_DYNAMICS_LEAPFROG_MATH_H

#include "dynamics/constraint_math.h"
#include "math/random.h"

/* Component k of particle n. */
#define FOR_EACH_COMPONENT()    \
    UNROLL                      \
    for (int n = 0; n < 3; n++) \
        UNROLL                  \
    for (int k = 0; k < 3; k++)

/* A missing particle stands in as the first, and is not stored. */
struct members {
    int64_t atom[3];
    bool present[3];
    int32_t index, shape;
};

struct motion {
    double x[3][3], d[3][3], force[3][3], before[3][3], mass[3];
    double arm[3][3]; /* of a water */
};

SHARED uint64_t draw_state(uint64_t seed, enum draw draw, int64_t step,
                           int64_t id)
{
    return random_keyed(random_keyed(random_keyed(seed, draw), (uint64_t)step),
                        (uint64_t)id);
}

SHARED void draw_normal_vector(uint64_t state, double normal[4])
{
    random_normals(&state, normal);
    random_normals(&state, normal + 2);
}

HOT struct members members_of(const struct leapfrog_job *job, int64_t index)
{
    struct trio trio = {{0, 0, 0}, -1};
    struct members members;

    if (job->trio)
        trio = job->trio[index];
    UNROLL
    for (int n = 0; n < 3; n++) {
        const int64_t atom = job->trio ? trio.atom[n] : 3 * index + n;

        members.present[n] = atom >= 0 && atom < job->count;
        members.atom[n] = members.present[n] || n == 0 ? atom : members.atom[0];
    }
    members.index = (int32_t)index;
    members.shape = trio.shape;
    return members;
}

HOT void load_vectors(const double *from, const struct members *members,
                      double to[3][3])
{
    FOR_EACH_COMPONENT ()
        to[n][k] = from[3 * members->atom[n] + k];
}

HOT void store_vectors(double *to, const struct members *members,
                       double from[3][3])
{
    FOR_EACH_COMPONENT ()
        if (members->present[n])
            to[3 * members->atom[n] + k] = from[n][k];
}

HOT void load_masses(const struct leapfrog_job *job,
                     const struct members *members, struct motion *motion)
{
    UNROLL
    for (int n = 0; n < 3; n++)
        motion->mass[n] = job->mass[members->atom[n]];
}

HOT void load_motion(const struct leapfrog_job *job,
                     const struct members *members, struct motion *motion)
{
    load_vectors(job->position, members, motion->x);
    load_vectors(job->step, members, motion->d);
    load_vectors(job->force, members, motion->force);
    FOR_EACH_COMPONENT ()
        if (job->side)
            motion->force[n][k] += job->side[3 * members->atom[n] + k];
    load_masses(job, members, motion);
}

HOT void find_arms(const struct leapfrog_job *job, struct motion *motion)
{
    motion->arm[0][0] = motion->arm[0][1] = motion->arm[0][2] = 0.0;
    UNROLL
    for (int n = 1; n < 3; n++)
        separation(&job->stage.periods, job->stage.books->scale, motion->x[n],
                   motion->x[0], motion->arm[n]);
}

HOT void kick_trio(const struct leapfrog_job *job,
                   const struct members *members, unsigned parts,
                   struct motion *motion)
{
    const struct books *books = job->stage.books;

    if (job->side && parts & PART_MERGE)
        store_vectors(job->force, members, motion->force);
    UNROLL
    for (int n = 0; n < 3; n++) {
        const double response = job->kick / motion->mass[n];

        UNROLL
        for (int k = 0; k < 3; k++) {
            motion->before[n][k] =
                parts & PART_BATH
                    ? books->factor * (motion->d[n][k] - books->drift[k])
                    : motion->d[n][k];
            motion->d[n][k] =
                motion->before[n][k] + response * motion->force[n][k];
            if (motion->mass[n] == 0.0)
                motion->before[n][k] = motion->d[n][k] = 0.0;
        }
    }
}

HOT bool settle_trio(const struct leapfrog_job *job,
                     const struct members *members, struct motion *motion)
{
    if (members->shape < 0)
        return true;

    const double size = dot3(motion->d[0], motion->d[0]) +
                        dot3(motion->d[1], motion->d[1]) +
                        dot3(motion->d[2], motion->d[2]);

    find_arms(job, motion);
    if (settle(job->shapes + members->shape, motion->arm, motion->d))
        return true;
    fail_run(&job->stage, FAILURE_WATER, members->index,
             (int32_t)members->atom[0], size);
    return false;
}

/* Leaves the mean of d before and after the noise, which is the move. */
HOT void stir_trio(const struct leapfrog_job *job,
                   const struct members *members, struct motion *motion)
{
    UNROLL
    for (int n = 0; n < 3; n++) {
        const int64_t i = members->atom[n];
        const double noise = motion->mass[n] > 0.0
                                 ? job->noise * inverse_root(motion->mass[n])
                                 : 0.0;
        double normal[4];

        draw_normal_vector(draw_state(job->seed, DRAW_LANGEVIN,
                                      job->stage.books->step,
                                      job->id ? job->id[i] : i),
                           normal);
        UNROLL
        for (int k = 0; k < 3; k++) {
            motion->before[n][k] = motion->d[n][k];
            motion->d[n][k] +=
                (noise * normal[k] - job->friction * motion->d[n][k]) / 2;
        }
    }
}

/* A particle that would leap stays, so that the host can see where it was. */
HOT void move_trio(const struct leapfrog_job *job,
                   const struct members *members, bool langevin,
                   struct motion *motion, double tally[TALLIES])
{
    UNROLL
    for (int n = 0; n < 3; n++) {
        double *d = motion->d[n];
        const double mass = members->present[n] ? motion->mass[n] : 0.0;
        const double length_sq = dot3(d, d);
        const bool sound = length_sq <= square(job->longest_move),
                   moves = sound && mass > 0.0;

        if (!sound)
            fail_run(&job->stage, FAILURE_LEAP, (int32_t)members->atom[n],
                     (int32_t)members->atom[n], length_sq);
        if (job->charge && moves)
            tally[TALLY_FIELD] +=
                job->charge[members->atom[n]] * dot3(job->field, d);
        UNROLL
        for (int k = 0; k < 3; k++) {
            motion->x[n][k] += moves ? d[k] : 0.0;
            if (langevin)
                d[k] = 2 * d[k] - motion->before[n][k];
            tally[TALLY_MOMENTUM + k] += mass * d[k];
        }
        tally[TALLY_SQUARE] += mass * dot3(d, d);
        if (langevin)
            tally[TALLY_HEAT] += mass * (dot3(d, d) - dot3(motion->before[n],
                                                           motion->before[n]));
    }
}

/* The back end loads the motion, and unless this fails it stores d, and x after
 * a move. */
HOT bool advance_trio(const struct leapfrog_job *job,
                      const struct members *members, unsigned parts,
                      bool langevin, struct motion *motion,
                      double tally[TALLIES])
{
    const bool stirs = langevin && parts & PART_STIR;

    if (parts & PART_KICK)
        kick_trio(job, members, parts, motion);
    else
        load_vectors(job->previous, members, motion->before);
    if (parts & PART_SETTLE && !settle_trio(job, members, motion))
        return false;
    if (parts & PART_KEEP) {
        double velocity[3][3];

        FOR_EACH_COMPONENT ()
            velocity[n][k] = (motion->before[n][k] + motion->d[n][k]) *
                             (0.5 / job->time_step);
        store_vectors(job->velocity, members, velocity);
    }
    if (stirs) {
        stir_trio(job, members, motion);
        if (!settle_trio(job, members, motion))
            return false;
    }
    if (parts & PART_MOVE)
        move_trio(job, members, langevin, motion, tally);
    else if (parts & PART_KICK || stirs)
        store_vectors(job->previous, members, motion->before);
    return true;
}

/* What one thread does for the whole pass. No other reads these in it. */
HOT void note_pass(const struct leapfrog_job *job, unsigned parts,
                   int32_t tally_parts)
{
    struct books *books = job->stage.books;

    if (parts & PART_BATH)
        books->work += books->pending_work;
    if (parts & PART_MOVE) {
        books->moved = books->step + 1;
        books->tally_parts = job->tallies ? tally_parts : 0;
    }
}

HOT void adjust_particle(const struct leapfrog_job *job,
                         enum adjustment adjustment, int64_t i)
{
    double *x = job->position + 3 * i, *d = job->step + 3 * i,
           *v = job->velocity + 3 * i, *force = job->force + 3 * i;
    const double squeeze = job->stage.books->squeeze;
    double response = job->kick / job->mass[i];

    if (job->mass[i] == 0.0 && adjustment != ADJUST_MERGE)
        adjustment = ADJUST_REST;
    if (adjustment == ADJUST_DESCEND)
        response = fmin(response, job->longest_move / sqrt(dot3(force, force)));
    for (int k = 0; k < 3; k++)
        switch (adjustment) {
        case ADJUST_MERGE:
            force[k] += job->side[3 * i + k];
            break;
        case ADJUST_BEGIN:
            d[k] = response * force[k] / 2 - v[k] * job->time_step;
            break;
        case ADJUST_TURN:
            d[k] = -d[k];
            break;
        case ADJUST_SQUEEZE:
            x[k] *= squeeze;
            v[k] /= squeeze;
            d[k] = 0.0;
            break;
        case ADJUST_REST:
            d[k] = 0.0;
            break;
        case ADJUST_DESCEND:
            d[k] = response * force[k];
            break;
        case ADJUST_SHIFT:
            x[k] += d[k];
            break;
        }
}

/* A water's constraint forces are what its kick had beyond the forces. */
HOT void observe_trio(const struct leapfrog_job *job, int64_t index,
                      double sums[MOTION_SUMS])
{
    const struct members members = members_of(job, index);
    struct motion motion;
    double velocity[3][3];

    load_motion(job, &members, &motion);
    load_vectors(job->velocity, &members, velocity);
    find_arms(job, &motion);
    UNROLL
    for (int n = 0; n < 3; n++) {
        const double weight =
            members.present[n] ? motion.mass[n] / job->kick : 0.0;
        const double *arm = motion.arm[n], *d = motion.d[n];
        double mean[3], change[3], held[3];

        UNROLL
        for (int k = 0; k < 3; k++) {
            mean[k] = velocity[n][k] * job->time_step;
            change[k] = d[k] - mean[k];
            held[k] = members.shape < 0
                          ? 0.0
                          : 2 * weight * change[k] - motion.force[n][k];
        }
        if (!(dot3(d, d) <= DBL_MAX))
            fail_run(&job->stage, FAILURE_LEAP, (int32_t)members.atom[n],
                     (int32_t)members.atom[n], HUGE_VAL);
        sums[MOTION_KINETIC] += weight * dot3(mean, mean) / 2;
        add_dyad(sums + MOTION_TENSOR, weight / 2, mean);
        add_dyad(sums + MOTION_TENSOR, weight / 2, change);
        add_outer(sums + MOTION_VIRIAL, arm, held);
    }
}

HOT void observe_link(const struct leapfrog_job *job, int64_t index,
                      double sums[MOTION_SUMS])
{
    const struct pull pull = job->links.pull[index];

    add_dyad(sums + MOTION_VIRIAL, pull.strength / job->kick, pull.along);
}

#endif
