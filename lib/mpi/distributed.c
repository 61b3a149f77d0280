/* The course of a call in the distributed mode: the leader's orders. */
#include "mpi/distributed.h"

#include "coulomb/survey_math.h"

#include <stdlib.h>

const bool has_distributed_mode = true;

enum order_kind {
    ORDER_DRAW,
    ORDER_SUM_SAMPLE,
    ORDER_EVALUATE,
    ORDER_READ_SAMPLE,
    ORDER_END
};

struct order {
    enum order_kind kind;
    int sample_size;
    svante_coulomb_plan plan;
    struct request request; /* it has no pointers here */
};

/* What the leader has for an order; the others bring their own. */
struct papers {
    struct sample *sample;
    struct report *report;
    double (*values)[4];
};

/* Collective. The others learn the order from it. */
static svante_status carry_out(struct distributed *on, struct order *order,
                               struct papers papers)
{
    const int leader = on->joint->leader;

    TRY(ranks_broadcast(on->ranks, order, sizeof *order, leader));
    order->plan.method = CORE.p3m;
    if (order->kind == ORDER_SUM_SAMPLE || order->kind == ORDER_READ_SAMPLE)
        TRY(ranks_broadcast(on->ranks, papers.sample, sizeof *papers.sample,
                            leader));
    switch (order->kind) {
    case ORDER_DRAW:
        return draw_jointly(on, order->sample_size, papers.sample);
    case ORDER_SUM_SAMPLE:
        return sum_sample_jointly(on, papers.sample);
    case ORDER_EVALUATE:
        return p3m_evaluate(on, &order->plan, &order->request, papers.report);
    case ORDER_READ_SAMPLE:
        return p3m_read_sample(on, papers.sample, papers.values);
    default:
        return SVANTE_OK;
    }
}

static svante_status order_draw(struct remote *remote, int size,
                                struct sample *sample)
{
    return carry_out((struct distributed *)remote,
                     &(struct order){.kind = ORDER_DRAW, .sample_size = size},
                     (struct papers){.sample = sample});
}

static svante_status order_sum_sample(struct remote *remote,
                                      struct sample *sample)
{
    return carry_out((struct distributed *)remote,
                     &(struct order){.kind = ORDER_SUM_SAMPLE},
                     (struct papers){.sample = sample});
}

static svante_status order_evaluate(struct remote *remote,
                                    const svante_coulomb_plan *plan,
                                    const struct request *request,
                                    struct report *report)
{
    return carry_out((struct distributed *)remote,
                     &(struct order){.kind = ORDER_EVALUATE,
                                     .plan = *plan,
                                     .request = *request},
                     (struct papers){.report = report});
}

static svante_status order_read_sample(struct remote *remote,
                                       const struct sample *sample,
                                       double (*values)[4])
{
    struct distributed *on = (struct distributed *)remote;

    on->sample = *sample;
    return carry_out(on, &(struct order){.kind = ORDER_READ_SAMPLE},
                     (struct papers){.sample = &on->sample, .values = values});
}

/* What a failed order means is for the leader to decide. */
static svante_status obey(struct distributed *on)
{
    struct order order = {.kind = ORDER_DRAW};
    struct report report;

    while (order.kind != ORDER_END)
        if (carry_out(on, &order,
                      (struct papers){&on->sample, &report, on->values}) ==
            SVANTE_ERROR_MPI)
            return SVANTE_ERROR_MPI;
    return SVANTE_OK;
}

static svante_status lead(struct distributed *on,
                          const struct solver_call *call)
{
    const svante_status status = lead_call(on->joint, call, &on->remote);

    if (status != SVANTE_ERROR_MPI)
        TRY(carry_out(on, &(struct order){.kind = ORDER_END},
                      (struct papers){0}));
    return status;
}

static svante_status survey_charges(struct distributed *on, const int64_t *ids)
{
    struct charge_tally own = {0};
    const struct charge_tally *tallies = NULL;

    for (int64_t i = 0; i < on->owned->count; i++) {
        const int64_t id = ids ? ids[i] : on->owned->first + i;

        tally_charge(
            &own, &(struct survey_job){.charge = on->charge + i, .id = &id}, 0);
    }
    COLLECT(on->ranks, own, tallies);
    on->tally = (struct charge_tally){0};
    for (int rank = 0; rank < on->ranks->size; rank++)
        merge_tallies(&on->tally, &tallies[rank]);
    return SVANTE_OK;
}

static svante_status read_own(struct distributed *on, unsigned outputs,
                              const void **ids)
{
    const struct joint *joint = on->joint;

    TRY(CORE.cell_lattice(&joint->cell, &on->domains.lattice,
                          on->ranks->message));
    TRY(owned_reals(on->owned, SVANTE_POSITION, &on->position));
    TRY(owned_reals(on->owned, SVANTE_CHARGE, &on->charge));
    if (joint->news && joint->is_set[SVANTE_ID])
        TRY(owned_read(on->owned, SVANTE_ID, ids));
    return owned_expect(on->owned, outputs);
}

static svante_status take_in(struct distributed *on, unsigned outputs)
{
    struct joint *joint = on->joint;
    const void *ids = NULL;

    AGREE(on->ranks, read_own(on, outputs, &ids));
    if (joint->news & (NEW_IDS | NEW_SOURCES))
        TRY(survey_charges(on, ids));
    if (joint->has_exclusions && joint->news & (NEW_IDS | NEW_EXCLUSIONS))
        TRY(resolve_links(on->owned, ids, &joint->solver->exclusions,
                          &on->link_memory));
    on->links = joint->has_exclusions ? partners_in(&on->link_memory)
                                      : (struct partners){0};
    joint->news = 0;
    on->has_results = false;
    return SVANTE_OK;
}

static svante_status make_distributed(struct joint *joint)
{
    struct ranks *ranks = joint->ranks;

    if (joint->distributed)
        return SVANTE_OK;

    struct distributed *made = calloc(1, sizeof *made);

    if (!made)
        return FAIL_HOST_MEMORY(ranks->message, sizeof *made);
    made->remote = (struct remote){.domains = ranks->size,
                                   .draw_sample = order_draw,
                                   .sum_sample = order_sum_sample,
                                   .evaluate = order_evaluate,
                                   .read_sample = order_read_sample};
    made->joint = joint;
    made->ranks = ranks;
    made->owned = made->domains.owned = &joint->owned;
    made->sum.backend = &ranks->context->backend;
    made->sum.host = ranks_host(ranks);
    joint->distributed = made;
    return SVANTE_OK;
}

svante_status call_distributed(struct joint *joint,
                               const struct solver_call *call)
{
    AGREE(joint->ranks, make_distributed(joint));

    struct distributed *on = joint->distributed;

    TRY(take_in(on, call->kind == CALL_COMPUTE ? call->outputs : 0));
    if (call->kind == CALL_PROBE)
        return probe_jointly(on, call);

    const svante_status status = leads(joint) ? lead(on, call) : obey(on);

    if (status == SVANTE_ERROR_MPI)
        return status;
    TRY(ranks_follow(on->ranks, status, joint->leader));
    return call->kind == CALL_COMPUTE && on->has_results
               ? p3m_deliver(on, call->outputs)
               : SVANTE_OK;
}

void release_distributed(struct joint *joint)
{
    struct distributed *on = joint->distributed;

    if (!on)
        return;
    release_partners(on->ranks, &on->link_memory);
    domains_release(&on->domains);
    release_items(on->ranks, &on->atoms);
    release_domain_links(on->ranks, &on->domain_links);
    CORE.domain_release(&on->sum);
    slabs_release(on->ranks, &on->slabs);
    release_items(on->ranks, &on->returned);
    free(on);
    joint->distributed = NULL;
}
