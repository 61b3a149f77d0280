/* One evaluation of a plan by all ranks. */
#include "mpi/distributed.h"

#include "core/clock.h"
#include "coulomb/survey_math.h"

enum stage {
    STAGE_SENDING,
    STAGE_PAIRS, /* with sorting and spreading */
    STAGE_WAVES,
    STAGE_CONCLUDING, /* with gathering */
    STAGES
};

struct evaluation {
    struct distributed *on;
    struct domain_sum *sum;
    struct atom_source source;
    struct domain_order share;
    double seconds[STAGES], clock;
};

/* What a rank has to say at the end. */
struct account {
    double totals[ALL_TOTALS], wave_virial[SYMMETRIC];
    struct alarms alarms;
    bool counted;
};

static void end_stage(struct evaluation *run, enum stage stage)
{
    const double now = wall_seconds();

    run->seconds[stage] += now - run->clock;
    run->clock = now;
}

static svante_status begin(struct evaluation *run,
                           const svante_coulomb_plan *plan,
                           const struct request *request)
{
    struct distributed *on = run->on;
    struct bulk_control *control = &run->sum->control;
    const struct bulk_order order = {.plan = *plan,
                                     .request = *request,
                                     .contract = on->joint->solver->contract,
                                     .count = on->owned->total};

    *control = (struct bulk_control){0};
    publish_survey(&on->tally, &(struct survey_job){.count = order.count,
                                                    .measured = plan->charges,
                                                    .control = control});
    on->remote.sketch = control->sketch;
    run->source = (struct atom_source){
        .blocks = {&on->domains,
                   .order = (int32_t)plan->value[SVANTE_P3M_ORDER]},
        .charge = on->charge,
        .per_charge = control->per_charge,
        .wide = plan->precision == SVANTE_PRECISION_DOUBLE};
    CORE.plan_mesh(plan, run->source.blocks.points);
    run->sum->host = ranks_host(on->ranks);
    return CORE.domain_begin(run->sum, &order, &on->domains.lattice);
}

/* A halo has to hold the partners too, however far away they are. */
static svante_status send_atoms(struct evaluation *run, double cutoff)
{
    struct distributed *on = run->on;
    double reach =
        run->sum->whole.long_range && !on->links.first ? 0.0 : cutoff;

    TRY(domains_cut(&on->domains, on->position, run->source.wide));
    for (bool reached = false; !reached;) {
        TRY(domains_route(&on->domains, reach));
        TRY(domains_send(&on->domains, pack_atoms, &run->source,
                         atom_bytes(run->source.wide), &on->atoms));
        reached = !on->links.first;
        if (!reached)
            TRY(send_links(&on->domains, &run->source, on->atoms.data, reach,
                           on->links, &on->domain_links, &reached));
        reach *= 2;
    }

    struct block_axis axis[3];

    block_of(&run->source.blocks, on->ranks->rank, axis);
    run->share = (struct domain_order){
        {axis[0].points, axis[1].points, axis[2].points},
        {axis[0].filled, axis[1].filled, axis[2].filled},
        (int32_t)on->domains.route[TO_DOMAIN].in.total,
        (int32_t)arrivals(&on->domains),
        on->atoms.data,
        on->links.first ? partners_in(&on->domain_links.partners) : on->links};
    return SVANTE_OK;
}

static bool has_slice(const struct evaluation *run)
{
    return run->on->slabs.transform.slice.length > 0;
}

static bool is_ik(const struct evaluation *run)
{
    return run->sum->sum->tables.scheme.ik;
}

static svante_status prepare_waves(struct evaluation *run)
{
    struct distributed *on = run->on;
    const struct transform *transform = &on->slabs.transform;
    const struct echoes {
        double self[SELF_TERMS];
    } *echoes = NULL;
    struct echoes own = {{0}};

    TRY(slabs_prepare(on->ranks, &on->slabs, &run->source.blocks,
                      run->source.wide, is_ik(run)));
    AGREE(on->ranks,
          has_slice(run)
              ? CORE.domain_weigh(run->sum, &transform->shape, transform->slice)
              : SVANTE_OK);
    if (has_slice(run))
        memcpy(own.self, run->sum->slice_self, sizeof own.self);
    COLLECT(on->ranks, own, echoes);
    for (int rank = 0; rank < on->ranks->size; rank++)
        for (int k = 0; k < SELF_TERMS; k++)
            run->sum->control.self[k] += echoes[rank].self[k];
    return SVANTE_OK;
}

static svante_status start_share(struct evaluation *run)
{
    struct distributed *on = run->on;

    TRY(reserve_items(on->ranks, &on->returned, on->owned->count,
                      MESH_ROWS * value_bytes(run->source.wide)));
    return run->share.owned > 0 ? CORE.domain_spread(run->sum, &run->share)
                                : SVANTE_OK;
}

static struct block_values block_values_of(const struct evaluation *run)
{
    const struct mesh_shape *shape = &run->sum->sum->mesh.job.shape;

    return (struct block_values){run->share.owned > 0 ? run->sum->values : NULL,
                                 shape->row, shape->plane};
}

static svante_status gather_from(struct evaluation *run, void *waves, int row)
{
    struct distributed *on = run->on;

    transform_backward(&on->slabs.transform, waves);
    TRY(slabs_give(&on->slabs, block_values_of(run)));
    end_stage(run, STAGE_WAVES);
    AGREE(on->ranks,
          run->share.owned > 0 ? CORE.domain_gather(run->sum, row) : SVANTE_OK);
    end_stage(run, STAGE_CONCLUDING);
    return SVANTE_OK;
}

/* The host's loops over the modes cannot fail. */
static svante_status sum_waves(struct evaluation *run, double *virial)
{
    struct slabs *slabs = &run->on->slabs;
    const struct influence *slice = &run->sum->slice;
    void *waves = slabs->transform.waves.data,
         *spare = slabs->transform.spare_waves.data;

    TRY(slabs_take(slabs, block_values_of(run)));
    transform_forward(&slabs->transform);
    if (has_slice(run))
        (void)slice->ops->convolve(run->sum->host, &slice->modes, waves,
                                   virial);
    for (int axis = 0; axis < 3 && is_ik(run); axis++) {
        if (has_slice(run))
            (void)slice->ops->differentiate(run->sum->host, &slice->modes,
                                            waves, axis, spare);
        TRY(gather_from(run, spare, axis));
    }
    return gather_from(run, waves, is_ik(run) ? MESH_VALUE : MESH_ALL_ROWS);
}

/* Puts a clash in terms of the indices among all ranks. */
static svante_status name_clash(struct distributed *on,
                                unsigned long long *clash)
{
    TRY(domains_send(&on->domains, pack_indices, on->owned, sizeof(int32_t),
                     &on->domain_links.indices));
    if (*clash) {
        const int32_t *index = on->domain_links.indices.data;
        const struct fault fault = clash_fault(*clash, FAULT_COINCIDENT);
        const int64_t a = index[fault.first], b = index[fault.second];

        *clash = clash_code(smaller(a, b), larger(a, b));
    }
    return ranks_reduce(on->ranks, clash, 1, MPI_UNSIGNED_LONG_LONG, MPI_MAX);
}

static svante_status judge(struct evaluation *run, struct account own,
                           struct report *report)
{
    struct distributed *on = run->on;
    struct bulk_control *control = &run->sum->control;
    const struct account *accounts = NULL;
    double totals[DIPOLE_TOTALS] = {0};
    bool clashed = false;

    if (run->share.owned > 0) {
        memcpy(own.totals, run->sum->totals, sizeof own.totals);
        own.alarms = run->sum->alarms;
        own.counted = run->sum->whole.near.counted;
    }
    COLLECT(on->ranks, own, accounts);
    for (const struct account *each = accounts;
         each < accounts + on->ranks->size; each++) {
        for (int k = 0; k < ALL_TOTALS; k++)
            totals[k] += each->totals[k];
        for (int k = 0; k < SYMMETRIC; k++)
            control->wave_virial[k] += each->wave_virial[k];
        control->alarms.excess += each->alarms.excess;
        run->sum->whole.near.counted |= each->counted;
        clashed |= each->alarms.clash != 0;
    }
    control->alarms.clash = own.alarms.clash;
    if (clashed)
        TRY(name_clash(on, &control->alarms.clash));
    *report = CORE.domain_judge(run->sum, totals);
    return SVANTE_OK;
}

static svante_status take_steps(struct evaluation *run,
                                const svante_coulomb_plan *plan,
                                const struct request *request,
                                struct report *report)
{
    struct ranks *ranks = run->on->ranks;
    struct account own = {0};

    AGREE(ranks, begin(run, plan, request));
    TRY(send_atoms(run, CORE.bulk_cutoff(plan)));
    end_stage(run, STAGE_SENDING);
    TRY(prepare_waves(run));
    end_stage(run, STAGE_WAVES);
    AGREE(ranks, start_share(run));
    end_stage(run, STAGE_PAIRS);
    TRY(sum_waves(run, request->potentials ? own.wave_virial : NULL));
    AGREE(ranks,
          run->share.owned > 0 ? CORE.domain_conclude(run->sum) : SVANTE_OK);
    TRY(judge(run, own, report));
    end_stage(run, STAGE_CONCLUDING);
    return SVANTE_OK;
}

svante_status p3m_evaluate(struct distributed *on,
                           const svante_coulomb_plan *plan,
                           const struct request *request, struct report *report)
{
    struct evaluation run = {
        .on = on, .sum = &on->sum, .clock = wall_seconds()};
    const svante_status status = take_steps(&run, plan, request, report);
    const struct domain_axis *axis = on->domains.axis;

    on->has_results = status == SVANTE_OK;
    /* Its sums may be half done. */
    if (status != SVANTE_OK)
        CORE.domain_release(&on->sum);
    TRY(status);
    svante_private_core.log(
        on->ranks->context, SVANTE_LOG_DEBUG,
        "domain %d of %dx%dx%d: %d charges and %d in the halo; ms: %.2f to "
        "send, %.2f to spread and for pairs, %.2f for waves, %.2f to conclude",
        on->ranks->rank, axis[0].pieces, axis[1].pieces, axis[2].pieces,
        run.share.owned, run.share.count - run.share.owned,
        1e3 * run.seconds[STAGE_SENDING], 1e3 * run.seconds[STAGE_PAIRS],
        1e3 * run.seconds[STAGE_WAVES], 1e3 * run.seconds[STAGE_CONCLUDING]);
    return SVANTE_OK;
}
