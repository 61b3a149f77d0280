/* The list of terms. Coulomb forces go to the store, while a side branch keeps
 * the books and sums the short-range terms. */
#include "dynamics/dynamics.h"

static svante_status sum_pair_term(svante_dynamics *dynamics,
                                   const struct pair_term *term,
                                   enum evaluation kind, double *force,
                                   bool adds)
{
    struct lj_job job = term->job;

    job.near.potentials = kind != EVALUATE_FORCES;
    job.force = force;
    job.adds = adds;
    job.may_ask = kind < EVALUATE_AGAIN;
    TRY(dynamics->pair_ops.bins->sort(dynamics->backend, &term->sort));
    return dynamics->pair_ops.lj->sum(dynamics->backend, &job);
}

static svante_status sum_side(svante_dynamics *dynamics, enum evaluation kind)
{
    struct backend *backend = dynamics->backend;
    struct bonded_job bonded = dynamics->bonded_job;
    struct external_job external = dynamics->external_job;
    double *force =
        dynamics->job.side ? (double *)dynamics->job.side : dynamics->job.force;
    /* A lone pair term sets its members' side forces, and the rest stay 0. */
    const bool adds = !dynamics->job.side || dynamics->side_terms > 1 ||
                      bonded.terms > 0 || external.count > 0;

    if (kind < EVALUATE_AGAIN)
        TRY(make_book_entry(dynamics, ENTRY_TICK));
    if (kind == EVALUATE_ENERGIES ||
        (dynamics->books_job.has_coulomb && !dynamics->job.side))
        force = NULL;
    if (force && adds)
        TRY(backend->ops->zero(backend, force, vector_bytes(dynamics)));
    for (const struct pair_term *term = dynamics->pair_terms; term;
         term = term->next)
        if (term->members > 0)
            TRY(sum_pair_term(dynamics, term, kind, force, adds));
    bonded.force = external.force = force;
    bonded.energies = external.energies = kind != EVALUATE_FORCES;
    if (external.count > 0)
        TRY(dynamics->external_ops->sum(backend, &external));
    return bonded.terms > 0 ? dynamics->bonded_ops->sum(backend, &bonded)
                            : SVANTE_OK;
}

static svante_status sum_coulomb(svante_dynamics *dynamics,
                                 enum evaluation kind)
{
    struct books *books = dynamics->job.stage.books;
    const struct drive drive = {
        .cell = dynamics->cell,
        .per_length =
            dynamics->settings.barostat_interval > 0 ? &books->per_scale : NULL,
        .force = kind == EVALUATE_ENERGIES ? NULL : dynamics->job.force,
        .verdict = &books->verdict,
        .judged = kind != EVALUATE_FORCES};

    dynamics->warm &= kind == EVALUATE_FORCES;
    return drive_sum(dynamics->solver, &drive);
}

static svante_status sum_both_branches(svante_dynamics *dynamics,
                                       enum evaluation kind)
{
    const struct queue_ops *queue = dynamics->queue_ops;
    struct books *books = dynamics->job.stage.books;

    if (queue)
        TRY(queue->fork(dynamics->backend, dynamics->queues[0]));

    svante_status status = sum_side(dynamics, kind);

    if (queue)
        queue->resume(dynamics->backend, dynamics->queues[0]);
    if (status == SVANTE_OK)
        status = sum_coulomb(dynamics, kind);
    if (queue)
        TRY(queue->join(dynamics->backend, dynamics->queues[0]));
    /* The side branch's sums must not be counted again with the next try. */
    if (status == SVANTE_ERROR_MEMORY)
        TRY(dynamics->backend->ops->zero(dynamics->backend, books->term_sums,
                                         sizeof books->term_sums));
    return status;
}

svante_status judge_coulomb(svante_dynamics *dynamics)
{
    dynamics->published = false;
    TRY(sum_coulomb(dynamics, EVALUATE_ENERGIES));
    return catch_up(dynamics);
}

static bool has_hull(const svante_dynamics *dynamics)
{
    return dynamics->books_job.has_coulomb &&
           dynamics->cell.periodic != ALL_PERIODIC &&
           is_bulk(dynamics->solver->plan.method);
}

svante_status sum_built_in(svante_dynamics *dynamics, enum evaluation kind)
{
    dynamics->published = false;
    TRY(dynamics->books_job.has_coulomb ? sum_both_branches(dynamics, kind)
                                        : sum_side(dynamics, kind));
    if (kind != EVALUATE_ENERGIES)
        dynamics->side_pending = dynamics->job.side != NULL;
    if ((kind == EVALUATE_FORCES || kind == EVALUATE_TRIAL) &&
        has_hull(dynamics))
        TRY(make_book_entry(dynamics, ENTRY_HULL));
    if (kind == EVALUATE_FORCES)
        return SVANTE_OK;
    return make_book_entry(dynamics, kind == EVALUATE_AND_JUDGE ? ENTRY_JUDGE
                                                                : ENTRY_TOTAL);
}

svante_status sum_with_care(svante_dynamics *dynamics, enum evaluation kind)
{
    for (;;) {
        TRY(sum_built_in(dynamics, kind));
        TRY(catch_up(dynamics));
        if (!dynamics->bulletin->halted)
            return SVANTE_OK;
        TRY(mend_halt(dynamics, dynamics->step));
    }
}

int64_t review_interval(const svante_dynamics *dynamics, int64_t step)
{
    const int64_t left = dynamics->restless_until - step;

    return left > 0 && left < REVIEW_INTERVAL ? RESTLESS_REVIEW_INTERVAL
                                              : REVIEW_INTERVAL;
}

bool is_judged_step(const svante_dynamics *dynamics)
{
    return !dynamics->started || is_barostat_step(dynamics) ||
           (dynamics->books_job.has_coulomb &&
            (dynamics->step % review_interval(dynamics, dynamics->step) == 0 ||
             dynamics->judged_charges != dynamics->particles->charge_revision));
}

/* Otherwise only a blow-up can halt it. */
static bool may_halt(const svante_dynamics *dynamics)
{
    const int64_t interval = dynamics->settings.barostat_interval;

    return !dynamics->backend->module || is_judged_step(dynamics) ||
           (interval > 0 && (dynamics->step - 1) % interval == 0) ||
           has_hull(dynamics) ||
           (dynamics->pair_terms && dynamics->cell.periodic != ALL_PERIODIC);
}

svante_status take_forces(svante_dynamics *dynamics, bool energies, bool care)
{
    const bool judged = is_judged_step(dynamics);
    const enum evaluation kind = judged ? EVALUATE_AND_JUDGE : EVALUATE_FORCES;

    TRY(care && may_halt(dynamics) ? sum_with_care(dynamics, kind)
                                   : sum_built_in(dynamics, kind));
    dynamics->judged_charges = dynamics->particles->charge_revision;
    if (energies && !judged)
        TRY(sum_built_in(dynamics, EVALUATE_ENERGIES));
    energies |=
        is_barostat_step(dynamics) || (judged && dynamics->callbacks.used == 0);
    dynamics->measured = energies;
    TRY(call_force_callbacks(dynamics, dynamics->job.force, energies));
    dynamics->ticked = true;
    return SVANTE_OK;
}

svante_status merge_forces(svante_dynamics *dynamics)
{
    const bool pending = dynamics->side_pending;

    dynamics->side_pending = false;
    return pending ? adjust_particles(dynamics, ADJUST_MERGE) : SVANTE_OK;
}

/* Between steps, the previous step vectors are free to take unwanted forces. */
svante_status measure_energies(svante_dynamics *dynamics)
{
    if (dynamics->measured)
        return SVANTE_OK;
    TRY(sum_built_in(dynamics, EVALUATE_ENERGIES));
    TRY(call_force_callbacks(dynamics, dynamics->job.previous, true));
    dynamics->measured = true;
    return SVANTE_OK;
}
