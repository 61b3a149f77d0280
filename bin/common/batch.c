#include "common/batch.h"

#include <string.h>

/* Global steps of a history for which none were asked for. */
#define HISTORY_STEPS 200

svante_status batch_check_files(struct tool *tool, const struct batch *batch,
                                const char *subject)
{
    if (!tool->file)
        return FAIL_USAGE(tool, "name a %s file; --help lists the flags",
                          subject);
    if (same_path(tool->file, "-") &&
        same_path(batch->systems_options.states, "-"))
        return FAIL_USAGE(
            tool, "the %s and --states both want standard input; name a file",
            subject);
    if (same_path(tool->output, batch->history.path))
        return FAIL_USAGE(tool, "-o and --history both name %.200s",
                          tool->output);
    TRY(tool_check_stdout(tool, "-o", tool->output));
    TRY(tool_check_stdout(tool, "--history", batch->history.path));
    return plot_check_name(tool, batch->picture.path);
}

svante_status batch_open_device(struct tool *tool, struct batch *batch)
{
    const double started = wall_seconds();

    TRY(tool_open_device(tool));
    batch->results.device_seconds = wall_seconds() - started;
    return SVANTE_OK;
}

static svante_status watch(struct tool *tool, void *user,
                           const struct systems *systems)
{
    struct batch *batch = user;

    if (picture_follows_solve(&batch->picture))
        picture_look(&batch->picture, systems);
    return batch->history.path ? history_append(tool, &batch->history, systems)
                               : SVANTE_OK;
}

svante_status batch_solve(struct tool *tool, struct batch *batch, double step)
{
    const struct systems *systems = &batch->systems;
    struct solve solve = {.step = step, .user = batch};

    if (tool->output)
        TRY(tool_open_output(tool, OUTPUT_MAIN, tool->output, &batch->output));
    if (batch->history.path && step == 0)
        solve.step = even_step(systems, HISTORY_STEPS);
    if (batch->history.path)
        TRY(history_open(tool, &batch->history, &systems->columns));
    if (batch->history.path || picture_follows_solve(&batch->picture))
        solve.watch = watch;
    TRY(solve_systems(tool, &batch->solver, systems, &solve));
    return results_collect(tool, batch->solver.ode, systems, &solve,
                           &batch->results);
}

svante_status batch_write(struct tool *tool, struct batch *batch)
{
    if (batch->output)
        results_write(batch->output, &batch->systems);
    return tool_commit_outputs(tool);
}

svante_status batch_report(struct tool *tool, const struct batch *batch,
                           void (*print_systems)(FILE *stream,
                                                 const struct systems *systems))
{
    TRY(tool_commit_outputs(tool));

    FILE *summary = tool_summary_stream(tool);
    struct json json = {.stream = stdout};

    if (summary)
        results_print(summary, tool, &batch->results);
    if (summary && !tool->output && batch->systems.count > 0)
        print_systems(summary, &batch->systems);
    if (tool->json) {
        json_open(&json, NULL, '{');
        results_json(&json, tool, &batch->results);
        json_close(&json, '}');
    }
    return results_verdict(tool, &batch->results);
}

void batch_free(struct batch *batch)
{
    picture_free(&batch->picture);
    systems_free(&batch->systems);
    systems_options_free(&batch->systems_options);
    stepping_options_free(&batch->stepping);
}
