#include "ode/choice.h"

#include "math/random.h"
#include "ode/solver.h"

#include <stdlib.h>
#include <string.h>

#define SAMPLE 16
#define SMALL_SAMPLE 4

/* Work counts additions. A sampled system gets this much, or these steps. */
#define MOST_WORK 1e7
#define LEAST_STEPS 40

/* A typical dimension of a Krylov space. */
#define USUAL_KRYLOV 10

/* Auto chooses again when the span has changed by this factor, or after it had
 * to retake this share of a batch. */
#define SPAN_FACTOR 8
#define RETAKEN_SHARE 0.125

/* An explicit method of auto's choice gives a system up at this many times the
 * steps of the sample's worst, and some. */
#define PATIENCE 10
#define SPARE_STEPS 200

/* Float's digits and range suit these. A system that needs more steps is
 * probably held back by them. */
#define LEAST_MIXED_RTOL 5e-7
#define LEAST_MIXED_ATOL 1e-22
#define MOST_MIXED_STEPS 2000

struct sample {
    struct ode_batch batch;
    int64_t names[SAMPLE];
    double *given, *working; /* SAMPLE values for each column */
};

struct step_cost {
    double rate_calls, linear_calls; /* in a usual step */
    double per_step, per_rate_call, per_linear_call;
    /* It has to be this much cheaper, for the larger error that it leaves. */
    double handicap;
};

static struct step_cost cost_of(const struct ode_code *code,
                                svante_ode_method method)
{
    const struct ode_shape *shape = &code->shape;
    const double n = shape->variables, solve = matrix_reals(shape) + 4 * n;
    const double factor = solve * (1 + fmin(shape->below, n / 3));
    const double control = 60 + 20 * n,
                 jacobian = code->jacobian_work + control;
    const double m = lesser(krylov_size(shape), USUAL_KRYLOV);

    switch (method) {
    case SVANTE_ODE_RK:
        return (struct step_cost){6, 0, control, code->rates_work + 6 * n,
                                  0, 1};
    case SVANTE_ODE_RKC:
        return (struct step_cost){4, 0, control, code->rates_work + 8 * n + 50,
                                  0, 4};
    case SVANTE_ODE_ROSENBROCK:
        return (struct step_cost){
            9, 10, jacobian + factor, code->rates_work + 9 * n, solve, 1};
    case SVANTE_ODE_RADAU:
        return (struct step_cost){
            7,           5, jacobian + 5 * factor, code->rates_work + 12 * n,
            2.2 * solve, 1};
    default:
        return (struct step_cost){3,
                                  3 * m,
                                  jacobian + 60 * m * m * (m + 4),
                                  code->rates_work + 20 * n,
                                  2 * shape->entries + 8 * m * n,
                                  1};
    }
}

static double usual_step_work(const struct step_cost *cost)
{
    return cost->per_step + cost->rate_calls * cost->per_rate_call +
           cost->linear_calls * cost->per_linear_call;
}

/* One from each of equal parts, and the two ends, where a sweep has its
 * extremes. */
static void pick_systems(struct sample *sample, int64_t count)
{
    const int64_t size = sample->batch.job.count;
    uint64_t seed = 1;

    for (int64_t s = 0; s < size; s++) {
        const int64_t first = s * count / size;

        sample->names[s] =
            first + random_below(&seed, (s + 1) * count / size - first);
    }
    sample->names[0] = 0;
    sample->names[size - 1] = count - 1;
}

/* The systems of other ranks stay zeros. */
static svante_status read_sample(struct backend *backend,
                                 const struct ode_batch *batch, int64_t first,
                                 struct sample *sample)
{
    for (int k = 0; k < batch->column_count; k++) {
        const struct bound_column *bound = &batch->columns[k];
        const bool read = bound->column.data && (bound->use & COLUMN_IS_READ);

        for (int s = 0; s < sample->batch.job.count; s++) {
            const int64_t system = sample->names[s] - first;

            if (system < 0 || system >= batch->job.count)
                continue;

            double *value = &sample->given[k * SAMPLE + s];
            const char *at =
                read ? bound->column.data + system * bound->column.stride
                     : NULL;
            union {
                double wide;
                float narrow;
            } fetched = {0};

            if (read && bound->on_device) {
                TRY(backend->ops->copy(backend, &fetched, at,
                                       (size_t)type_size(bound->column.type)));
                at = (const char *)&fetched;
            }
            *value =
                read ? load_real(at, bound->column.type) : bound->column.value;
        }
        sample->batch.columns[k] = (struct bound_column){
            .column = {(char *)&sample->working[k * SAMPLE], sizeof(double),
                       0.0, SVANTE_DOUBLE}};
    }
    return SVANTE_OK;
}

/* A method on the sample. What was cut short counts as extended to its end. */
struct trial {
    bool broke[SAMPLE];
    double total, most_work, most_steps;
};

static void judge_trial(const struct sample *sample,
                        const struct step_cost *cost,
                        const struct trial *reference, struct trial *trial)
{
    const struct ode_job *job = &sample->batch.job;

    *trial = (struct trial){0};
    for (int s = 0; s < job->count; s++) {
        const double *of = &sample->working[s],
                     *count = of + COLUMN_COUNTERS * SAMPLE;
        const double tried =
            count[COUNT_ACCEPTED * SAMPLE] + count[COUNT_REJECTED * SAMPLE];
        const double end =
            fmax(job->earliest, fmin(job->latest, of[COLUMN_END * SAMPLE]));
        const bool cut =
            of[COLUMN_OUTCOME * SAMPLE] == SVANTE_ODE_TOO_MANY_STEPS;
        const double share =
            cut ? fmax((of[COLUMN_TIME * SAMPLE] - job->start) /
                           (end - job->start),
                       1e-100)
                : 1;

        trial->broke[s] =
            !cut && of[COLUMN_OUTCOME * SAMPLE] > SVANTE_ODE_EVENT;
        if (reference ? reference->broke[s] : trial->broke[s])
            continue;

        const double work =
            trial->broke[s]
                ? INFINITY
                : cost->handicap *
                      (tried * cost->per_step +
                       count[COUNT_RATES * SAMPLE] * cost->per_rate_call +
                       count[COUNT_LINEAR * SAMPLE] * cost->per_linear_call) /
                      share;

        trial->total += work;
        trial->most_work = fmax(trial->most_work, work);
        trial->most_steps = fmax(trial->most_steps, tried / share);
    }
}

static svante_status compare_methods(svante_ode_model *model,
                                     const struct ode_code *code,
                                     struct sample *sample,
                                     struct arena *workspace,
                                     struct method_choice *choice)
{
    /* The first suits everything, and bounds what the others may spend. */
    static const svante_ode_method methods[] = {
        SVANTE_ODE_ROSENBROCK, SVANTE_ODE_RK,      SVANTE_ODE_RADAU,
        SVANTE_ODE_RKC,        SVANTE_ODE_EXPRB43, SVANTE_ODE_EXP4};
    const struct step_cost first = cost_of(code, methods[0]);
    const double allowance =
        fmax(MOST_WORK, LEAST_STEPS * usual_step_work(&first));
    struct trial reference = {0}, best = {0}, trial;

    for (int m = 0; m < COUNT_OF(methods); m++) {
        const struct step_cost cost = cost_of(code, methods[m]);
        const double budget =
            m ? fmin(allowance, 1.5 * best.most_work / cost.handicap)
              : allowance;
        struct batch_result unused = {0};

        if (budget < usual_step_work(&cost))
            continue;
        memcpy(sample->working, sample->given,
               (size_t)sample->batch.column_count * SAMPLE * sizeof(double));
        sample->batch.method = methods[m];
        sample->batch.job.max_rate_calls =
            budget / usual_step_work(&cost) * cost.rate_calls;
        TRY(run_on_cpu(&model->context->backend, model, code, &sample->batch,
                       sample->names, workspace, &unused));
        judge_trial(sample, &cost, m ? &reference : NULL, &trial);
        context_log(model->context, SVANTE_LOG_DEBUG,
                    "%s: work %.3g on a sample of %d",
                    svante_ode_method_string(methods[m]), trial.total,
                    (int)sample->batch.job.count);
        if (m == 0)
            reference = trial;
        if (m == 0 || (trial.total < best.total &&
                       trial.most_steps <= fmax(sample->batch.job.max_steps,
                                                best.most_steps))) {
            best = trial;
            choice->method = methods[m];
            choice->steps = trial.most_steps;
        }
    }
    return SVANTE_OK;
}

static svante_status merge(svante_ode *ode, svante_status status, void *data,
                           size_t bytes)
{
    return ode->balancer ? ode->balancer->merge(ode, status, data, bytes)
                         : status;
}

/* Among ranks, the one with the first system chooses for all. */
static svante_status choose_on(svante_ode *ode, const struct ode_batch *batch,
                               struct sample *sample,
                               struct method_choice *choice)
{
    const bool chooses = ode->first == 0 && batch->job.count > 0;

    pick_systems(sample, ode->total);
    TRY(merge(
        ode, read_sample(&ode->context->backend, batch, ode->first, sample),
        sample->given, (size_t)batch->column_count * SAMPLE * sizeof(double)));
    if (!chooses)
        memset(choice, 0, sizeof *choice);
    return merge(ode,
                 chooses ? compare_methods(ode->model, &ode->code, sample,
                                           &ode->workspace, choice)
                         : SVANTE_OK,
                 choice, sizeof *choice);
}

static svante_status choose_method(svante_ode *ode,
                                   const struct ode_batch *batch,
                                   struct method_choice *choice)
{
    const struct step_cost cost = cost_of(&ode->code, SVANTE_ODE_ROSENBROCK);
    const bool dear = LEAST_STEPS * usual_step_work(&cost) > MOST_WORK / 4;
    const size_t columns = (size_t)batch->column_count;
    const size_t bytes =
        columns * (2 * SAMPLE * sizeof(double) + sizeof(struct bound_column));
    struct sample sample = {
        .batch = {.job = batch->job, .column_count = batch->column_count},
        .given = calloc(1, bytes)};

    if (!sample.given)
        return agree_on(ode, FAIL_HOST_MEMORY(&ode->context->message, bytes));
    sample.working = sample.given + columns * SAMPLE;
    sample.batch.columns =
        (struct bound_column *)(sample.working + columns * SAMPLE);
    sample.batch.job.count = smaller(ode->total, dear ? SMALL_SAMPLE : SAMPLE);

    const svante_status status = choose_on(ode, batch, &sample, choice);

    free(sample.given);
    return status;
}

static bool allows_mixing(const svante_ode *ode)
{
    for (int k = 0; k < ode->code.shape.variables; k++)
        if (ode->atol[k] < LEAST_MIXED_ATOL)
            return false;
    return ode->gpu.ops && ode->rtol >= LEAST_MIXED_RTOL &&
           !ode->gpu.event.exists && ode->precision == SVANTE_PRECISION_AUTO &&
           ode->options[SVANTE_ODE_FIXED_STEP] == 0 &&
           ode->model->kind->gpu_lanes(ode->model, true, ode->gpu.lanes) > 0;
}

/* Chemistry is stiff, and the same from one call to the next. */
static void settle_for_reactor(svante_ode *ode, struct ode_batch *batch)
{
    if (batch->method == SVANTE_ODE_AUTO)
        batch->method = ode->choice.method = SVANTE_ODE_ROSENBROCK;
    batch->mixed = batch->method == SVANTE_ODE_ROSENBROCK && allows_mixing(ode);
    if (batch->mixed)
        batch->deferring_steps = MOST_MIXED_STEPS;
}

/* Global steps of no length only check the systems and find their auxiliaries.
 * That says nothing of the methods, and is not worth compiling a kernel. */
static void settle_for_standstill(const svante_ode *ode,
                                  struct ode_batch *batch)
{
    batch->method = ode->choice.method;
    if (batch->method != SVANTE_ODE_AUTO)
        return;
    batch->method = SVANTE_ODE_RK;
    batch->stays_on_host = !ode->balancer;
    for (int k = 0; k < batch->column_count; k++)
        if (batch->columns[k].column.data && batch->columns[k].on_device)
            batch->stays_on_host = false;
}

static svante_status settle_by_sample(svante_ode *ode, double span, double step,
                                      struct ode_batch *batch)
{
    struct method_choice choice = {SVANTE_ODE_ROSENBROCK, span, 0};
    struct ode_batch whole = *batch;

    if (ode->choice.method == SVANTE_ODE_AUTO ||
        !(span <= SPAN_FACTOR * ode->choice.span) ||
        !(ode->choice.span <= SPAN_FACTOR * span)) {
        if (step > 0)
            whole.job.max_step = fmin(whole.job.max_step, step);
        whole.job.max_steps *= step > 0 ? fmax(1, span / step) : 1;
        /* Without error control, nothing would show that a method is unstable.
         */
        if (batch->job.fixed_step == 0)
            TRY(choose_method(ode, &whole, &choice));
        ode->choice = choice;
    }
    batch->method = ode->choice.method;
    if (!uses_jacobian(batch->method))
        batch->deferring_steps =
            SPARE_STEPS + PATIENCE * ode->choice.steps *
                              (step > 0 ? fmin(1, step / span) : 1);
    return SVANTE_OK;
}

svante_status settle_method(svante_ode *ode, double span, double step,
                            struct ode_batch *batch)
{
    if (is_reactor(ode))
        settle_for_reactor(ode, batch);
    else if (batch->method == SVANTE_ODE_AUTO && span == 0 && step > 0)
        settle_for_standstill(ode, batch);
    else if (batch->method == SVANTE_ODE_AUTO)
        return settle_by_sample(ode, span, step, batch);
    return SVANTE_OK;
}

void review_choice(svante_ode *ode, int64_t retaken)
{
    /* No span matches this. */
    if ((double)retaken > RETAKEN_SHARE * (double)ode->total)
        ode->choice.span = NAN;
}
