/* Balanced batches. Each rank also runs the whole batch alone, for its bits. */
#include "support/cells.h"
#include "support/gpu.h"
#include "support/ode_case.h"
#include "support/scarcity.h"
#include "support/world.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT 210

static const char oscillator[] =
    "par mu=1,drive=0\nx'=y\ny'=mu*(1-x^2)*y-x+drive\ninit x=2\n";

/* Rank 0 has none unless alone, and the last has half or more. */
static int64_t first_of(int rank)
{
    return rank >= party.size ? COUNT
           : rank <= 1        ? 0
                              : COUNT / 2 * (rank - 1) / (party.size - 2);
}

static int64_t own_first(void)
{
    return first_of(party.rank);
}

static int64_t own_count(void)
{
    return first_of(party.rank + 1) - own_first();
}

struct twins {
    struct ode_case own, whole;
};

static struct twins make_twins(svante_context *context, double stiffest)
{
    const struct twins twins = {case_of_text(context, oscillator, own_count()),
                                case_of_text(context, oscillator, COUNT)};

    MUST(svante_mpi_ode_balance(twins.own.ode));
    for (int64_t i = 0; i < COUNT; i++)
        twins.whole.parameter[i] =
            i == 150 ? NAN : pow(stiffest, (double)i / COUNT);
    memcpy(twins.own.parameter, twins.whole.parameter + own_first(),
           (size_t)own_count() * sizeof(double));
    return twins;
}

static bool are_alike(const struct twins *twins)
{
    return on_all(
        case_same(&twins->own, 0, &twins->whole, own_first(), own_count()));
}

static void free_twins(struct twins *twins)
{
    case_free(&twins->own);
    case_free(&twins->whole);
}

static void methods(svante_context *context)
{
    static const svante_ode_method tried[] = {SVANTE_ODE_AUTO, SVANTE_ODE_RADAU,
                                              SVANTE_ODE_RK};
    struct twins twins = make_twins(context, 30.0);

    for (int n = 0; n < COUNT_OF(tried); n++) {
        const int64_t failed = case_run(&twins.own, tried[n], 5.0);
        svante_ode_method own = SVANTE_ODE_AUTO, whole = SVANTE_ODE_AUTO;

        case_run(&twins.whole, tried[n], 5.0);
        MUST(svante_ode_get_method(twins.own.ode, &own));
        MUST(svante_ode_get_method(twins.whole.ode, &whole));
        tap_ok(are_alike(&twins), "%s has the bits of one rank",
               svante_ode_method_string(tried[n]));
        tap_ok(on_all(own == whole && failed == 1),
               "and all know its method and its failure");
    }
    free_twins(&twins);
}

static int count_call(void *calls, double time)
{
    (void)time;
    ++*(int *)calls;
    return 0;
}

static void set_up_steps(const struct ode_case *batch, int64_t first,
                         int32_t *mask, float *ends)
{
    for (int64_t i = 0; i < batch->count; i++) {
        mask[i] = (first + i) % 7 == 0;
        ends[i] = 1.0F + (float)((first + i) % 5);
    }
    MUST(svante_ode_bind(batch->ode, SVANTE_ODE_SKIP, mask, SVANTE_INT32,
                         SVANTE_HOST, 0, 0));
    MUST(svante_ode_bind(batch->ode, SVANTE_ODE_END_TIME, ends, SVANTE_FLOAT,
                         SVANTE_HOST, 0, 0));
    MUST(svante_ode_set_event(batch->ode, "x", SVANTE_ODE_FALLING));
}

static void global_steps(svante_context *context)
{
    struct twins twins = make_twins(context, 10.0);
    int32_t mask[2][COUNT];
    float ends[2][COUNT];
    int64_t failed[2];
    int calls = 0;

    set_up_steps(&twins.own, own_first(), mask[0], ends[0]);
    set_up_steps(&twins.whole, 0, mask[1], ends[1]);
    MUST(svante_ode_integrate_steps(twins.own.ode, own_count(), 0.0, 4.0, 0.5,
                                    count_call, &calls, failed));
    MUST(svante_ode_integrate_steps(twins.whole.ode, COUNT, 0.0, 4.0, 0.5, NULL,
                                    NULL, failed + 1));
    tap_ok(are_alike(&twins),
           "global steps with masks, ends and events have those bits");
    tap_ok(on_all(calls == 8 && failed[0] == failed[1]),
           "and every rank sees each");
    free_twins(&twins);
}

/* A constant on one rank may be another on the next. */
static void constants(svante_context *context)
{
    struct ode_case own = case_of_text(context, oscillator,
                                       40 * (int64_t)party.rank),
                    alone = case_of_text(context, oscillator, own.count);

    MUST(svante_mpi_ode_balance(own.ode));
    MUST(svante_ode_set_parameter(own.ode, 1, 0.1 * party.rank));
    MUST(svante_ode_set_parameter(alone.ode, 1, 0.1 * party.rank));
    case_run(&own, SVANTE_ODE_RK, 3.0);
    case_run(&alone, SVANTE_ODE_RK, 3.0);
    tap_ok(on_all(case_same(&own, 0, &alone, 0, own.count)),
           "systems take their owner's parameters along");
    case_free(&own);
    case_free(&alone);
}

struct wheels {
    int hot_rank; /* only its systems turn quickly */
    int64_t calls;
};

static double speed_of(const struct wheels *wheels, int64_t system)
{
    return system / COUNT == wheels->hot_rank ? 60.0 + (double)(system % 9)
                                              : 0.01;
}

static int turn(void *user, int64_t system, double time, const double *state,
                const double *parameters, double *rates)
{
    struct wheels *wheels = user;

    (void)time, (void)parameters;
    __atomic_fetch_add(&wheels->calls, 1, __ATOMIC_RELAXED);
    rates[0] = -speed_of(wheels, system) * state[1];
    rates[1] = speed_of(wheels, system) * state[0];
    return 0;
}

/* How evenly the work is shared goes by the clock; tests/deal.c has the rule.
 * In the last call the costs are wrong, so that rounds run into their
 * deadlines. */
static void shares_of_work(svante_context *context)
{
    svante_ode_model *model = NULL;
    struct wheels wheels;

    MUST(svante_ode_model_create(context, 2, 0, turn, NULL, &wheels, &model));

    struct ode_case batch = case_of_model(model, COUNT);

    MUST(svante_mpi_ode_balance(batch.ode));
    MUST(svante_ode_set_method(batch.ode, SVANTE_ODE_RK));
    for (int call = 0; call < 3; call++) {
        double counted = 0.0, error = 0.0, totals[2];

        wheels = (struct wheels){call < 2 ? party.size - 1 : 0, 0};
        for (int64_t i = 0; i < 2 * COUNT; i++)
            batch.state[i] = i % 2 == 0;
        MUST(svante_ode_integrate(batch.ode, COUNT, 0.0, 0.25, NULL));
        for (int64_t i = 0; i < COUNT; i++) {
            counted += (double)batch.rate_calls[i];
            error = worse(
                error,
                fabs(batch.state[2 * i] -
                     cos(0.25 * speed_of(&wheels, party.rank * COUNT + i))));
        }
        MPI_Allreduce((double[]){counted, (double)wheels.calls}, totals, 2,
                      MPI_DOUBLE, MPI_SUM, party.comm);
        tap_ok(totals[0] == totals[1], "call %d integrates each system once",
               call + 1);
        tap_at_most(most_on_any(error), 1e-4,
                    "functions are told the index among all ranks");
        if (call < 2)
            tap_ok(most_on_any((double)wheels.calls) < most_on_any(counted),
                   "the others take over some of the hot rank's work");
    }
    case_free(&batch);
}

static void chemistry(svante_context *context)
{
    svante_mechanism *mechanism = load_mechanism(context, NULL, "forms");
    struct rows start = forms_rows(mechanism, "states", COUNT),
                exact = forms_rows(mechanism, "dt1e-4", 0);
    const struct rows part = {own_count(), start.width,
                              row_at(&start, own_first())};
    struct cells whole = make_cells(mechanism, SVANTE_CONSTANT_PRESSURE,
                                    SVANTE_MASS_FRACTIONS, &start, 0),
                 own = make_cells(mechanism, SVANTE_CONSTANT_PRESSURE,
                                  SVANTE_MASS_FRACTIONS, &part, 0);

    MUST(svante_mpi_ode_balance(own.ode));
    for (int call = 0; call < 2; call++) {
        advance_cells(&whole, 1e-4);
        advance_cells(&own, 1e-4);
        tap_ok(on_all(same_rows(&own.rows, 0, &whole.rows, own_first(),
                                own_count())),
               "cells have the bits of one rank, %s",
               call ? "by their last costs" : "by a sample's costs");
        if (call == 0)
            tap_at_most(worst_row_error(&whole.rows, &exact), 10.0,
                        "which are Cantera's");
    }
    restart_cells(&whole, &start);
    restart_cells(&own, &part);
    MUST(svante_reactor_ignite(whole.reactor, COUNT, 50.0, 1e-4, NULL));
    MUST(svante_reactor_ignite(own.reactor, own_count(), 50.0, 1e-4, NULL));
    tap_ok(
        on_all(same_rows(&own.rows, 0, &whole.rows, own_first(), own_count()) &&
               memcmp(own.status, whole.status + own_first(),
                      (size_t)own_count() * sizeof(int32_t)) == 0),
        "and so has their ignition");
    all_refused(context,
                svante_reactor_advance(own.reactor, own_count(),
                                       party.rank ? 1.0 : -1.0, NULL),
                SVANTE_ERROR_ARGUMENT, "the time is -1 s");
    free_cells(&whole);
    free_cells(&own);
    free(start.values);
    free(exact.values);
    svante_mechanism_destroy(mechanism);
}

static void device_arrays(svante_context *context)
{
    struct twins twins = make_twins(context, 30.0);
    const size_t bytes = (size_t)own_count() * sizeof(double);

    gpu_start(context);

    void *state = gpu_allocate(twins.own.state, 2 * bytes + 8),
         *time = gpu_allocate(NULL, bytes + 8);

    MUST(svante_ode_bind(twins.own.ode, SVANTE_ODE_STATE, state, SVANTE_DOUBLE,
                         SVANTE_DEVICE, 0, 0));
    MUST(svante_ode_bind(twins.own.ode, SVANTE_ODE_TIME, time, SVANTE_DOUBLE,
                         SVANTE_DEVICE, 0, 0));
    case_run(&twins.own, SVANTE_ODE_RK, 5.0);
    case_run(&twins.whole, SVANTE_ODE_RK, 5.0);
    gpu_copy(twins.own.state, state, 2 * bytes + 8);
    gpu_copy(twins.own.time, time, bytes + 8);
    tap_ok(are_alike(&twins),
           "device arrays beside host arrays have those bits");
    gpu_free(state);
    gpu_free(time);
    free_twins(&twins);
}

static int cancel_on_last(void *user, double time)
{
    (void)user, (void)time;
    return party.rank == party.size - 1;
}

static int cancel_late(void *user, const char *task, double fraction)
{
    (void)user, (void)task;
    return party.rank == 0 && fraction > 0.5;
}

static void faults(svante_context *context)
{
    struct twins twins = make_twins(context, 3.0);
    svante_ode *ode = twins.own.ode;
    const bool last = party.rank == party.size - 1;
    const int64_t count = own_count();

    all_refused(context,
                svante_ode_integrate(ode, last ? -1 : count, 0.0, 1.0, NULL),
                SVANTE_ERROR_ARGUMENT, "rank 2: the number of systems");
    all_refused(context,
                svante_ode_integrate_steps(ode, count, 0.0, 1.0, !last, NULL,
                                           NULL, NULL),
                SVANTE_ERROR_ARGUMENT, "rank 2: the global step is 0");
    all_refused(context,
                svante_ode_integrate(ode, count, 0.0, 1.0 + last, NULL),
                SVANTE_ERROR_ARGUMENT, "ranks 0 and 2 have different times");
    MUST(svante_ode_set_tolerances(ode, last ? 1e-3 : 1e-6, 1e-10));
    all_refused(context, svante_ode_integrate(ode, count, 0.0, 1.0, NULL),
                SVANTE_ERROR_ARGUMENT, "different methods, tolerances");
    MUST(svante_ode_set_tolerances(ode, 1e-6, 1e-10));
    MUST(svante_context_set_progress(context, cancel_late, NULL));
    all_refused(context, svante_ode_integrate(ode, count, 0.0, 1.0, NULL),
                SVANTE_ERROR_CANCELLED, "rank 0: solving was cancelled");
    MUST(svante_context_set_progress(context, NULL, NULL));
    tap_ok(are_alike(&twins), "the arrays are as they were");
    all_refused(context,
                svante_ode_integrate_steps(ode, count, 0.0, 1.0, 0.25,
                                           cancel_on_last, NULL, NULL),
                SVANTE_ERROR_CANCELLED,
                "rank 2: the output callback cancelled the call at time 0.25");
    free_twins(&twins);
}

static void no_memory(svante_context *context)
{
    bool alike = true, done = false;
    int64_t n = 0;

    for (; !done; n++) {
        struct twins twins = make_twins(context, 3.0);

        refuse_buffer(context, party.rank == 1 ? n : -1);

        const svante_status status =
            svante_ode_integrate(twins.own.ode, own_count(), 0.0, 1.0, NULL);

        done = on_all(!was_refused());
        refuse_buffer(context, -1);
        if (!done) {
            alike &= are_alike(&twins) && status == SVANTE_ERROR_MEMORY;
            case_run(&twins.own, SVANTE_ODE_AUTO, 1.0);
        }
        case_run(&twins.whole, SVANTE_ODE_AUTO, 1.0);
        alike &= are_alike(&twins);
        free_twins(&twins);
    }
    tap_ok(on_all(alike) && n > 5,
           "each of %d buffers that one rank is refused fails all, and changes "
           "nothing",
           (int)n - 1);
}

int main(void)
{
    static const int counts[] = {1, 2, 3, 7};

    world_start(7);
    for (int n = 0; n < COUNT_OF(counts); n++) {
        ON_RANKS_OF_BOTH(counts[n], methods);
        ON_RANKS_OF_BOTH(counts[n], chemistry);
    }
    ON_RANKS_OF_BOTH(3, global_steps);
    ON_RANKS_OF_BOTH(3, constants);
    ON_RANKS(4, "mixed", chemistry);
    ON_RANKS(3, "cuda", device_arrays);
    ON_RANKS(7, "cpu", shares_of_work);
    ON_RANKS(3, "cpu", faults);
    ON_RANKS(3, "cpu", no_memory);
    return world_done();
}
