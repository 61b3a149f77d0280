/* The loops of leapfrog.h on the CPU's threads. */
#include "dynamics/books_math.h"

#include <string.h>

#define TRIOS_PER_THREAD 512
#define PARTICLES_PER_THREAD 8192
#define LINKS_PER_THREAD 256

struct pass {
    const struct leapfrog_job *job;
    unsigned parts;
};

/* The copy of the job shows the compiler that no result can change it. */
static void advance_range(const void *user, int64_t first, int64_t end,
                          double *tally)
{
    const struct pass *pass = user;
    const struct leapfrog_job job = *pass->job;
    double own[TALLIES] = {0};

    for (int64_t index = first; index < end; index++) {
        const struct members members = members_of(&job, index);
        struct motion motion;

        load_motion(&job, &members, &motion);
        if (!advance_trio(&job, &members, pass->parts, job.friction > 0.0,
                          &motion, own))
            continue;
        store_vectors(job.step, &members, motion.d);
        if (pass->parts & PART_MOVE)
            store_vectors(job.position, &members, motion.x);
    }
    memcpy(tally, own, sizeof own);
}

static svante_status advance(struct backend *backend,
                             const struct leapfrog_job *job, unsigned parts)
{
    double tally[TALLIES];

    if (is_halted(job->stage.books))
        return SVANTE_OK;
    parallel_sum(backend, advance_range, &(struct pass){job, parts}, job->trios,
                 TRIOS_PER_THREAD, TALLIES, tally);
    if (job->tallies && parts & PART_MOVE)
        memcpy(job->tallies, tally, sizeof tally);
    note_pass(job, parts, 1);
    return SVANTE_OK;
}

static svante_status adjust(struct backend *backend,
                            const struct leapfrog_job *job,
                            enum adjustment adjustment)
{
    if (is_halted(job->stage.books))
        return SVANTE_OK;

#pragma omp parallel for num_threads( \
    threads_for(backend, job->count, PARTICLES_PER_THREAD))
    for (int64_t i = 0; i < job->count; i++)
        adjust_particle(job, adjustment, i);
    return SVANTE_OK;
}

static void shake_bundle(const struct leapfrog_job *job, int32_t bundle)
{
    const struct links *links = &job->links;
    const int32_t first = links->round_start[links->bundle_start[bundle]],
                  end = links->round_start[links->bundle_start[bundle + 1]];
    bool changed = true;

    for (int32_t index = first; index < end; index++)
        begin_link(job, index);
    for (int sweep = 1; changed; sweep++) {
        changed = false;
        for (int32_t index = first; index < end; index++)
            changed |= shake_link(job, index, sweep == MOST_SWEEPS);
    }
}

static svante_status shake(struct backend *backend,
                           const struct leapfrog_job *job)
{
    if (is_halted(job->stage.books))
        return SVANTE_OK;

#pragma omp parallel for schedule(dynamic, 8) \
    num_threads(threads_for(backend, job->links.count, LINKS_PER_THREAD))
    for (int32_t bundle = 0; bundle < job->links.bundles; bundle++)
        shake_bundle(job, bundle);
    return SVANTE_OK;
}

/* The links follow the trios. */
static void observe_range(const void *user, int64_t first, int64_t end,
                          double *sums)
{
    const struct leapfrog_job *job = user;

    for (int64_t index = first; index < end; index++)
        if (index < job->trios)
            observe_trio(job, index, sums);
        else
            observe_link(job, index - job->trios, sums);
}

static svante_status observe(struct backend *backend,
                             const struct leapfrog_job *job)
{
    if (!is_halted(job->stage.books))
        parallel_sum(backend, observe_range, job, job->trios + job->links.count,
                     TRIOS_PER_THREAD, MOTION_SUMS, job->stage.books->motion);
    return SVANTE_OK;
}

static svante_status enter(struct backend *backend, const struct books_job *job,
                           enum entry entry)
{
    const double none[TALLIES] = {0};

    (void)backend;
    make_entry(job, entry,
               job->stage.books->tally_parts ? job->tallies[0] : none);
    if (entry == ENTRY_PUBLISH)
        job->stage.bulletin->books = *job->stage.books;
    return SVANTE_OK;
}

const struct leapfrog_ops cpu_leapfrog_ops = {.links_per_bundle = 16,
                                              .advance = advance,
                                              .adjust = adjust,
                                              .shake = shake,
                                              .observe = observe,
                                              .enter = enter};
