/* The CPU's loop over a structure's pairs. Lanes are steps round it. */
#define REAL_BITS 64
#include "math/real.h"

#include "core/parallel.h"
#include "coulomb/batch_kernel.h"
#include "coulomb/batch_math.h"
#include "coulomb/images_math.h"

struct structure {
    const struct batch_job *job;
    const struct structure_plan *plan;
    struct law law;
    int64_t first;
    int32_t count;
    real virial[SYMMETRIC];
};

static void take_steps(struct structure *structure, int32_t i,
                       int32_t first_step)
{
    const struct batch_job *job = structure->job;
    const int64_t own = structure->first + i;
    const struct atom64 atom = job->atoms[own];
    double lanes[4][LANES] = {0}, row[NEAR_ROWS + 1][LANES];
    int64_t other[LANES];
    int taken = 0;

    for (; taken < LANES &&
           is_step_taken(i, first_step + taken, structure->count);
         taken++) {
        other[taken] =
            structure->first + (i + first_step + taken) % structure->count;
        for (int k = 0; k < 3; k++)
            lanes[k][taken] =
                fraction_of(atom.word[k] - job->atoms[other[taken]].word[k]);
        lanes[3][taken] = atom.charge * job->charge[other[taken]] *
                          (other[taken] == own ? 0.5 : 1.0);
    }

    const real fraction[3] = {load_lanes(lanes[0]), load_lanes(lanes[1]),
                              load_lanes(lanes[2])};
    const struct image_sums sums =
        meet_images(structure->plan, &structure->law, fraction,
                    load_lanes(lanes[3]), structure->virial);

    memcpy(row, &sums, sizeof row);
    for (int lane = 0; lane < taken; lane++) {
        const int64_t j = other[lane];

        for (int k = 0; k < NEAR_ROWS; k++) {
            job->sums[own][k] += job->charge[j] * row[k][lane];
            if (j != own)
                job->sums[j][k] +=
                    (k < 3 ? -atom.charge : atom.charge) * row[k][lane];
        }
        if (j != own && row[NEAR_ROWS][lane] < structure->plan->closest_sq)
            raise_to(&job->alarms[judge_closeness(atom, job->atoms[j])],
                     clash_code(smaller(own, j), larger(own, j)));
    }
}

static void sum_pairs(const struct batch_job *job, int64_t number)
{
    struct structure_plan *plan = &job->plans[number];
    struct structure structure = {
        .job = job,
        .plan = plan,
        .first = job->first[number],
        .count = (int32_t)(job->first[number + 1] - job->first[number])};

    round_law(&structure.law, &job->laws[plan->rung - FIRST_RUNG]);
    for (int32_t i = 0; i < structure.count; i++)
        for (int32_t step = 0; is_step_taken(i, step, structure.count);
             step += LANES)
            take_steps(&structure, i, step);
    for (int k = 0; k < SYMMETRIC; k++)
        plan->virial[k] = sum_of(structure.virial[k]);
}

const struct batch_kernels OWN_KERNELS(batch_kernels) = {sum_pairs};
