/* The steps, in legs between which the host writes records, looks at the clock
 * and heeds signals. The bits do not depend on where a leg ends. */
#include "integrate/run.h"

#include <signal.h>
#include <unistd.h>

#define LEG_SECONDS 0.25
#define FIRST_LEG 2
#define LEG_GROWTH 64
#define CHECKPOINT_SECONDS 600.0

static volatile sig_atomic_t caught;

static void note_signal(int number)
{
    caught = number;
}

/* A shell starts a background job with SIGINT ignored, and yet it is sent to
 * stop one. What nohup ignores stays so. */
void catch_signals(void)
{
    const struct sigaction action = {.sa_handler = note_signal,
                                     .sa_flags = SA_RESTART};
    struct sigaction before;

    (void)sigaction(SIGINT, &action, NULL);
    (void)sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        (void)sigaction(SIGHUP, &action, NULL);
}

svante_status choose_last_step(struct tool *tool, struct run *run)
{
    const struct job_options *job = &run->options.job;

    run->last_step = count_or(job->until_step, INT64_MAX);
    if (job->steps >= 0)
        run->last_step = smaller(run->last_step, run->step + job->steps);
    if (run->last_step < run->step)
        tool_warn(tool, "%s is at step %" PRId64 ", which is past --until-step",
                  run->resumed, run->step);
    run->last_step = larger(run->last_step, run->step);
    if (run->options.records.checkpoint_every > 0 && !job->checkpoint &&
        !job->resume)
        return FAIL_USAGE(tool, "--checkpoint-every needs --checkpoint");
    return SVANTE_OK;
}

/* --resume FILE --steps N leaves FILE as it is, and so can be repeated. */
static const char *regular_checkpoint(const struct run *run)
{
    const struct job_options *job = &run->options.job;

    return job->checkpoint                          ? job->checkpoint
           : job->until_step >= 0 || job->steps < 0 ? job->resume
                                                    : NULL;
}

static const char *last_checkpoint(struct run *run)
{
    if (regular_checkpoint(run) || !run->stopped_by)
        return regular_checkpoint(run);
    (void)snprintf(run->spare_name, sizeof run->spare_name,
                   "svante-%ld.checkpoint", (long)getpid());
    return run->options.job.resume ? run->options.job.resume : run->spare_name;
}

static int64_t steps_to_multiple(int64_t step, int64_t interval)
{
    return interval > 0 ? interval - step % interval : INT64_MAX;
}

static int64_t steps_to_next_record(const struct run *run)
{
    int64_t steps = run->last_step - run->step;

    if (guesses_compressibility(run))
        steps = smaller(steps, steps_to_multiple(run->step, GUESS_INTERVAL));
    for (int kind = 0; kind < RECORD_KINDS; kind++)
        steps = smaller(
            steps, steps_to_multiple(run->step, run->records.interval[kind]));
    return regular_checkpoint(run)
               ? smaller(steps,
                         steps_to_multiple(
                             run->step, run->options.records.checkpoint_every))
               : steps;
}

/* Time is kept for the last checkpoint. */
static double seconds_left(const struct tool *tool, const struct run *run)
{
    return real_or(run->options.job.max_time, HUGE_VAL) -
           2 * run->save_seconds - (wall_seconds() - tool->started);
}

static void show_progress(struct tool *tool, const struct run *run,
                          double per_step)
{
    const double limit = run->options.job.max_time;
    const double by_steps = (double)(run->step - run->first_step) /
                            (double)(run->last_step - run->first_step);
    char note[96];

    (void)snprintf(note, sizeof note, "  step %" PRId64 ", %.4g %s", run->step,
                   real_or(simulated_per_day(run, per_step), 1 / per_step),
                   has_reduced_units(&run->model) ? "steps/s" : "ns/day");
    tool_show_progress(tool, "running",
                       fmax(by_steps, (wall_seconds() - tool->started) / limit),
                       note);
}

static svante_status mark_and_save(struct tool *tool, struct run *run)
{
    if (!regular_checkpoint(run))
        return SVANTE_OK;
    TRY(records_mark(&run->records));
    return save_checkpoint(tool, run, regular_checkpoint(run));
}

static svante_status run_legs(struct tool *tool, struct run *run)
{
    const int64_t interval = run->options.records.checkpoint_every;
    const double start = wall_seconds();
    double saved_at = start, shown_at = start, leg = FIRST_LEG;

    while (run->step < run->last_step && !run->stopped_by) {
        const int64_t steps = smaller((int64_t)leg, steps_to_next_record(run));
        const double before = wall_seconds();

        TRY(check_run_call(tool, run,
                           svante_dynamics_run(run->dynamics, steps, 0)));

        const double now = wall_seconds(),
                     per_step = (now - before) / (double)steps;

        run->step += steps;
        TRY(records_add(tool, &run->records, run->step));
        TRY(review_compressibility(tool, run));
        run->seconds = wall_seconds() - start;
        if (now - shown_at > LEG_SECONDS / 2) {
            show_progress(tool, run,
                          run->seconds / (double)(run->step - run->first_step));
            shown_at = now;
        }
        if (run->step == run->last_step)
            break;

        const double left = seconds_left(tool, run);

        if (caught || left < per_step)
            run->stopped_by = caught ? "a signal" : "--max-time";
        else if (interval > 0 ? run->step % interval == 0
                              : now - saved_at > CHECKPOINT_SECONDS) {
            TRY(mark_and_save(tool, run));
            saved_at = now;
        }
        leg = fmax(fmin(fmin(LEG_SECONDS, left) / per_step, LEG_GROWTH * leg),
                   1.0);
    }
    return SVANTE_OK;
}

static svante_status run_and_save(struct tool *tool, struct run *run)
{
    const bool takes_steps = run->step < run->last_step;

    TRY(records_begin(tool, &run->records, run->step, run->time_step));
    if (takes_steps)
        TRY(mark_and_save(tool, run));
    TRY(run_legs(tool, run));
    TRY(read_log_row(tool, &run->records, &run->row));
    if (last_checkpoint(run))
        TRY(records_mark(&run->records));
    if (takes_steps && !run->stopped_by)
        TRY(records_end(tool, &run->records, run->step));
    return last_checkpoint(run)
               ? save_checkpoint(tool, run, last_checkpoint(run))
               : SVANTE_OK;
}

svante_status take_steps(struct tool *tool, struct run *run)
{
    TRY(tool_follow_library(tool, false));

    const svante_status status = run_and_save(tool, run);

    /* The paths were tried before, so the usage is not at fault. */
    if (status != SVANTE_OK)
        tool->exit_status = EXIT_COMPUTATION;
    else if (run->stopped_by)
        tool->exit_status = EXIT_STOPPED_EARLY;
    return status;
}
