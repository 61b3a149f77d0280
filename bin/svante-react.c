/* svante-react(1) */
#include "react/react.h"

#include <inttypes.h>

#define DEFAULT_RISE 400.0
#define DEFAULT_WAIT 10.0

#define OPTION(member) offsetof(struct react, member)

static const struct flag mechanism_flags[] = {
    {"--thermo", FLAG_TEXT, OPTION(thermo), "FILE",
     "thermodynamic data for a Chemkin mechanism"},
    {"--phase", FLAG_TEXT, OPTION(phase), "NAME",
     "the phase of a YAML file (the first ideal gas)"},
    {0}};

static const struct flag course_flags[] = {
    {"--moles", FLAG_SWITCH, OPTION(moles), "",
     "species are given in moles, not as mass fractions"},
    {"--dt", FLAG_POSITIVE, OPTION(dt), "SECONDS",
     "a global step; or the longest wait to ignite (10)"},
    {"--steps", FLAG_COUNT, OPTION(steps), "N", "global steps to take (1)"},
    {"--constant", FLAG_CHOICE, OPTION(constant), "pressure|volume",
     "what the reactor holds (pressure)"},
    {"--rates", FLAG_SWITCH, OPTION(rates), "",
     "give production rates and heat release instead"},
    {"--ignition", FLAG_SWITCH, OPTION(ignition), "",
     "give ignition delays instead"},
    {"--rise", FLAG_POSITIVE, OPTION(rise), "KELVIN",
     "the warming that counts as ignition (400)"},
    {"--precision", FLAG_CHOICE, OPTION(precision), "auto|double",
     "whether a GPU may mix in float (auto)"},
    {"--history", FLAG_TEXT, OPTION(batch.history.path), "FILE.csv",
     "write the states at every global step"},
    {"--plot", FLAG_TEXT, OPTION(batch.picture.path), "FILE.svg|png",
     "draw time courses, ends along a sweep, or delays"},
    {0}};

static bool has_states(const struct react *react)
{
    const struct systems_options *options = &react->batch.systems_options;

    return options->states || options->settings.used || options->sweeps.used;
}

/* A flag that would have no effect is more likely a mistake. */
static svante_status check_task(struct tool *tool, const struct react *react)
{
    const struct batch *batch = &react->batch;
    const struct {
        const char *name;
        bool given, suits_rates, suits_ignition;
    } flags[] = {{"--rates", react->rates, true, false},
                 {"--ignition", react->ignition, false, true},
                 {"--dt", react->dt > 0, false, true},
                 {"--steps", react->steps >= 0, false, false},
                 {"--history", batch->history.path, false, false},
                 {"--plot", batch->picture.path, false, true},
                 {"--counters", batch->systems_options.counters, false, true},
                 {"--count", batch->systems_options.count >= 0, true, true},
                 {"--moles", react->moles, true, true}};

    for (int k = 0; k < COUNT_OF(flags); k++) {
        if (!flags[k].given)
            continue;
        if (!has_states(react))
            return FAIL_USAGE(tool,
                              "%s needs states; give --states, or --set for T, "
                              "P and some species",
                              flags[k].name);
        if ((react->rates && !flags[k].suits_rates) ||
            (react->ignition && !flags[k].suits_ignition))
            return FAIL_USAGE(tool, "%s does not go with %s", flags[k].name,
                              react->ignition && !flags[k].suits_ignition
                                  ? "--ignition"
                                  : "--rates");
    }
    return SVANTE_OK;
}

static svante_status check_flags(struct tool *tool, const struct react *react)
{
    TRY(batch_check_files(tool, &react->batch, "mechanism"));
    if (same_path(react->thermo, "-") &&
        (same_path(tool->file, "-") ||
         same_path(react->batch.systems_options.states, "-")))
        return FAIL_USAGE(
            tool,
            "--thermo is not alone in wanting standard input; name a file");
    TRY(check_task(tool, react));
    if (react->rise > 0 && !react->ignition)
        return FAIL_USAGE(tool, "--rise needs --ignition");
    if (react->steps >= 0 && react->dt == 0)
        return FAIL_USAGE(tool, "--steps needs --dt");
    if (!isfinite(react->dt * (double)react->steps))
        return FAIL_USAGE(tool, "--dt times --steps is not finite");
    return SVANTE_OK;
}

static svante_status make_solver(struct tool *tool, struct react *react)
{
    TRY(batch_open_device(tool, &react->batch));

    const double opened = wall_seconds();

    TRY(make_chemistry(tool, react));
    react->batch.results.setup_seconds = wall_seconds() - opened;
    return SVANTE_OK;
}

static svante_status make_systems(struct tool *tool, struct react *react)
{
    struct systems *systems = &react->batch.systems;
    struct column *ends = first_column(&systems->columns, KIND_END_TIME);

    ends->given = react->dt > 0;
    ends->value =
        ends->given ? react->dt * (double)(react->steps < 0 ? 1 : react->steps)
                    : DEFAULT_WAIT;
    TRY(systems_make(tool, &react->batch.systems_options, react->ignition,
                     systems));
    if (!ends->given && !react->rates && !react->ignition)
        return FAIL_USAGE(
            tool, "give the time by --dt, or ask for --rates or --ignition");
    for (int64_t i = 0; i < systems->distinct; i++)
        if (column_value(ends, i) < 0)
            return FAIL_USAGE(tool, "row %" PRId64 ": %s is negative", i + 1,
                              ends->name);
    return prepare_mixtures(tool, react);
}

static svante_status find_delays(struct tool *tool, struct react *react)
{
    struct batch *batch = &react->batch;

    if (react->rise == 0)
        react->rise = DEFAULT_RISE;
    TRY(systems_sample(tool, &batch->systems, batch->systems.count,
                       &react->before));
    TRY(batch_solve(tool, batch, 0.0));
    take_delays(tool, react);
    TRY(batch_write(tool, batch));
    if (batch->picture.path)
        TRY(plot_delays(tool, react));
    return batch_report(tool, batch, print_delays);
}

static svante_status run(struct tool *tool, void *user)
{
    struct react *react = user;
    struct batch *batch = &react->batch;

    TRY(check_flags(tool, react));
    if (!has_states(react)) {
        TRY(load_mechanism(tool, react));
        return list_species(tool, react->mechanism);
    }
    TRY(make_solver(tool, react));
    TRY(make_systems(tool, react));
    if (react->ignition)
        return find_delays(tool, react);
    if (react->rates)
        choose_rates_result(&batch->systems);
    if (batch->picture.path)
        TRY(begin_history_plot(tool, react));
    TRY(batch_solve(tool, batch, react->steps < 0 ? 0.0 : react->dt));
    TRY(batch_write(tool, batch));
    if (batch->picture.path)
        TRY(draw_history_plot(tool, react));
    return batch_report(tool, batch, results_print_states);
}

static void clean_up(void *user)
{
    struct react *react = user;

    svante_reactor_destroy(react->reactor);
    svante_mechanism_destroy(react->mechanism);
    systems_free(&react->before);
    batch_free(&react->batch);
}

int main(int argc, char **argv)
{
    struct react react = {.batch = BATCH_DEFAULTS, .steps = -1};
    const struct tool_spec spec = {
        .name = "svante-react",
        .usage = "[FLAG]... MECHANISM",
        .purpose =
            "Let a batch of gas mixtures react, by a mechanism in Cantera's "
            "YAML or in\nChemkin. Without states, list its species.",
        .takes_file = true,
        .groups = {{mechanism_flags, &react},
                   {systems_flags, &react.batch.systems_options},
                   {course_flags, &react},
                   {stepping_flags, &react.batch.stepping}},
        .run = run,
        .clean_up = clean_up,
        .state = &react};

    return tool_main(argc, argv, &spec);
}
