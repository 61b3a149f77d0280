#include "support/allocations.h"

#include "core/context.h"
#include "support/heap.h"
#include "support/scarcity.h"

#include <stdio.h>
#include <string.h>

enum scarce {
    HEAP,
    DEVICE_BUFFERS
};

static struct {
    const char *device;
    scarce_job *job;
    double tolerance;
    enum scarce scarce;
    svante_context *context;
    int64_t turn;
    bool was_reported;
    int64_t reports, poor_messages;
} sweep;

static bool has_refused(void)
{
    return sweep.scarce == HEAP ? heap_has_refused() : was_refused();
}

bool met_refusal(svante_status status, const char *call, const char *file,
                 int line)
{
    if (status == SVANTE_OK)
        return false;

    const char *message = sweep.context ? svante_context_message(sweep.context)
                                        : "no memory for a context";

    if (status != SVANTE_ERROR_MEMORY || !has_refused() || sweep.was_reported) {
        heap_stop_watching();
        printf("# turn %lld: %s\n", (long long)sweep.turn, message);
        must_succeed(status, call, file, line);
    }
    sweep.was_reported = true;
    sweep.reports++;
    sweep.poor_messages += !strstr(message, "memory");
    return true;
}

static double take_turn(int64_t turn, int *leaked)
{
    sweep.turn = turn;
    sweep.was_reported = false;
    sweep.context = NULL;
    if (sweep.scarce == HEAP)
        heap_watch(turn);
    SURVIVE(svante_context_create(&sweep.context));
    SURVIVE(svante_context_set_threads(sweep.context, 1));
    SURVIVE(svante_context_set_device(sweep.context, sweep.device));
    if (sweep.scarce == DEVICE_BUFFERS)
        refuse_buffer(sweep.context, turn);

    const double figure = sweep.job(sweep.context);
    const int64_t bytes = sweep.context->backend.bytes_in_use -
                          (int64_t)sweep.context->scratch.bytes;

    svante_context_destroy(sweep.context);
    *leaked = sweep.scarce == HEAP ? heap_stop_watching() : bytes != 0;
    return figure;
}

static void take_turns(enum scarce scarce)
{
    int leaked = 0, leaks = 0, misses = 0, turn = 0;

    sweep.scarce = scarce;
    sweep.reports = sweep.poor_messages = 0;

    /* This also fills the caches that the C library keeps for good. */
    const double expected = take_turn(-1, &leaked);

    for (bool is_last = false; !is_last; turn++) {
        if (!has_turn(turn))
            continue;

        const double figure = take_turn(turn, &leaked);
        const bool missed =
            !(fabs(figure - expected) <= sweep.tolerance * fabs(expected));

        if (leaked || missed)
            printf("# turn %d: %d blocks leaked; %.17g for %.17g\n", turn,
                   leaked, figure, expected);
        leaks += leaked > 0;
        misses += missed;
        is_last = !has_refused();
    }
    tap_ok(sweep.reports > 0 && sweep.poor_messages == 0,
           "refusals among %d %s are reported by their cause", turn - 1,
           scarce == HEAP ? "allocations" : "buffers");
    tap_ok(leaks == 0, "nothing leaks");
    tap_ok(misses == 0, "the handles go on to the right result");
}

static void sweep_on_device(svante_context *context)
{
    MUST(svante_context_get_device(context, &sweep.device));
    take_turns(runs_on_gpu(context) ? DEVICE_BUFFERS : HEAP);
}

void sweep_allocations(const char *name, scarce_job *job, double tolerance)
{
    sweep.job = job;
    sweep.tolerance = tolerance;
    on_device("cpu", name, sweep_on_device);
    on_device("cuda", name, sweep_on_device);
}
