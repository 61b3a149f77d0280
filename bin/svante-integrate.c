/* svante-integrate(1) */
#include "integrate/run.h"

static svante_status integrate(struct tool *tool, void *user)
{
    struct run *run = user;

    TRY(open_input(tool, run));
    if (run->options.job.relax == 0)
        catch_signals();
    TRY(check_options(tool, &run->options));
    TRY(model_read(tool, &run->options, run->name, &run->text, &run->model));
    TRY(check_paths(tool, run));
    TRY(assemble_run(tool, run));
    TRY(choose_last_step(tool, run));
    TRY(start_run(tool, run));
    TRY(records_open(tool, &run->records, &run->options,
                     run->resumed ? &run->kept.records : NULL,
                     run->step < run->last_step));
    TRY(take_steps(tool, run));
    TRY(write_results(tool, run));
    if (run->options.job.plot) {
        TRY(draw_log(tool, run));
        TRY(tool_commit_outputs(tool));
    }
    report_run(tool, run);
    return SVANTE_OK;
}

static void clean_up(void *run)
{
    run_free(run);
}

int main(int argc, char **argv)
{
    struct run run = {.options = no_options(), .kept = no_options()};
    struct tool_spec spec = {.name = "svante-integrate",
                             .usage = "[FLAG]... [FILE]",
                             .purpose = "Run leapfrog dynamics on a LAMMPS "
                                        "data file or an extended XYZ file.",
                             .takes_file = true,
                             .run = integrate,
                             .clean_up = clean_up,
                             .state = &run};

    group_options(&run.options, spec.groups);
    return tool_main(argc, argv, &spec);
}
