/* svante-estimate-error(1) */
#include "common/plot.h"
#include "estimate/state.h"

#include <stdlib.h>
#include <string.h>

/* Rough enough that the parameters alone decide the error of a measurement. */
#define ANY_ACCURACY 0.1

static const struct flag own_flags[] = {
    {"--method", FLAG_CHOICE, offsetof(struct state, method), "mmm1d|p3m",
     "the method (that of the parameters)"},
    {"--box", FLAG_TRIPLE, offsetof(struct state, box), "X Y Z",
     "the cell, in place of a file"},
    {"--tilt", FLAG_TRIPLE, offsetof(struct state, tilt), "XY XZ YZ",
     "with --box: its shear, as LAMMPS gives it"},
    {"--n", FLAG_COUNT, offsetof(struct state, system.count), "N",
     "with --box: the number of charges"},
    {"--sum-q2", FLAG_REAL, offsetof(struct state, system.sum_q2), "Q",
     "with --box: the sum of their squares"},
    {"--measure", FLAG_SWITCH, offsetof(struct state, measure), "",
     "also measure the error on the file"},
    {"--scan", FLAG_TEXT, offsetof(struct state, scan), "PARAM=FROM:TO:COUNT",
     "vary one of the parameters"},
    {"--plot", FLAG_TEXT, offsetof(struct state, plot), "FILE.svg|png",
     "draw the scan"},
    {0}};

static svante_status choose_estimator(struct tool *tool, struct state *state)
{
    const unsigned given = parameter_mask(&state->given);
    const bool p3m = state->method < 0
                         ? given >> p3m_estimator.first_parameter != 0
                         : state->method == 1;
    const struct estimator *estimator = state->estimator =
        p3m ? &p3m_estimator : &mmm1d_estimator;

    if (state->method < 0 && !given)
        return FAIL_USAGE(tool,
                          "give the parameters of P3M or of MMM1D; see --help");
    for (int i = 0; i < PLAN_PARAMETERS; i++)
        if (given >> i & 1 &&
            (i < estimator->first_parameter || i > estimator->last_parameter))
            return FAIL_USAGE(tool, "%s has no --%s", estimator->name,
                              parameter_flag(i));
    TRY(estimator->complete(tool, &state->given));
    if (state->scanned >= 0 && isnan(state->given.value[state->scanned]))
        return FAIL_USAGE(tool, "--scan: this scheme has no %s",
                          parameter_flag(state->scanned));
    return SVANTE_OK;
}

static svante_status check_usage(struct tool *tool, const struct state *state)
{
    const bool has_box = !isnan(state->box[0]);

    if (has_box == (tool->file != NULL))
        return FAIL_USAGE(tool,
                          "give either a file or --box X Y Z; see --help");
    if (!has_box && (state->system.count >= 0 || !isnan(state->system.sum_q2) ||
                     !isnan(state->tilt[0])))
        return FAIL_USAGE(
            tool, "--n, --sum-q2 and --tilt go with --box; a file has its own");
    if (state->system.sum_q2 < 0.0 || state->box[0] < 0.0 ||
        state->box[1] < 0.0 || state->box[2] < 0.0)
        return FAIL_USAGE(tool, "--box and --sum-q2 cannot be negative");
    if (has_box && (state->measure || !isnan(state->charges.replicate[0])))
        return FAIL_USAGE(tool, "%s needs a file",
                          state->measure ? "--measure" : "--replicate");
    if (state->plot && !state->scan)
        return FAIL_USAGE(tool, "--plot needs --scan");
    return plot_check_name(tool, state->plot);
}

static bool suits_method(const struct state *state)
{
    return __builtin_popcount(state->system.periodic) ==
           __builtin_popcount(state->estimator->periodic);
}

static svante_status describe_box(struct tool *tool, struct state *state)
{
    static const int tilted[3] = {3, 6, 7};
    const struct estimator *estimator = state->estimator;
    struct subject_system *system = &state->system;

    system->periodic = estimator->periodic;
    TRY(charges_settle_units(tool, &state->charges));
    TRY(charges_periodic(tool, &state->charges, &system->periodic));
    if (!suits_method(state))
        return FAIL_USAGE(tool, "the estimate of %s needs %s; give --pbc %s",
                          estimator->name, estimator->periodic_need,
                          estimator->periodic_hint);
    for (int i = 0; i < 3; i++) {
        system->cell[4 * (ptrdiff_t)i] = state->box[i];
        system->cell[tilted[i]] = isnan(state->tilt[i]) ? 0.0 : state->tilt[i];
    }
    return SVANTE_OK;
}

static svante_status describe_file(struct tool *tool, struct state *state)
{
    const struct estimator *estimator = state->estimator;
    const struct xyz_frame *frame = &state->charges.frame;
    struct subject_system *system = &state->system;

    TRY(charges_open(tool, &state->charges));
    for (bool found = true; found;)
        TRY(charges_next(tool, &state->charges, &found));
    *system = (struct subject_system){.periodic = frame->periodic,
                                      .count = frame->count};
    if (!suits_method(state))
        return FAIL_IN_FRAME(
            frame, frame->comment_line,
            "the estimate of %s needs %s, but the cell has %d; give --pbc %s, "
            "or measure the error with svante-tune",
            estimator->name, estimator->periodic_need,
            __builtin_popcount(frame->periodic), estimator->periodic_hint);
    memcpy(system->cell, frame->lattice, sizeof system->cell);
    for (int64_t i = 0; i < frame->count; i++)
        system->sum_q2 += square(state->charges.charge[i]);
    return SVANTE_OK;
}

static svante_status measure(struct tool *tool, struct state *state,
                             struct point *point)
{
    struct solver_options options = {.accuracy = ANY_ACCURACY,
                                     .method = (int)state->estimator->method,
                                     .precision = SVANTE_PRECISION_DOUBLE,
                                     .fixed = point->parameters};
    svante_coulomb *solver = NULL;
    double *pair_error = &options.fixed.value[SVANTE_MMM1D_PAIR_ERROR];

    if (*pair_error == 0.0)
        *pair_error = DBL_MIN;

    svante_status status =
        start_solver(tool, &options, &state->charges, &solver);

    if (status == SVANTE_OK)
        status = charges_check(
            tool, &state->charges, NULL,
            state->estimator->measure(solver, &point->error[MEASURED_ERROR]));
    svante_coulomb_destroy(solver);
    return status;
}

static svante_status estimate_all(struct tool *tool, struct state *state)
{
    const size_t bytes = (size_t)state->range.count * sizeof *state->points;

    state->system.prefactor = state->charges.units.prefactor;
    state->points = calloc(1, bytes);
    if (!state->points)
        return FAIL_HOST_MEMORY(&tool->message, bytes);
    for (int64_t i = 0; i < state->range.count; i++) {
        struct point *point = &state->points[i];

        *point = (struct point){state->given, {NAN, NAN, NAN, NAN}};
        if (state->scanned >= 0)
            set_scanned(state, range_value(&state->range, i),
                        &point->parameters);
        TRY(state->estimator->estimate(tool, &state->system, point));
        if (state->measure)
            TRY(measure(tool, state, point));
    }
    return SVANTE_OK;
}

static svante_status run(struct tool *tool, void *user)
{
    struct state *state = user;

    if (state->scan)
        TRY(parse_scan(tool, state));
    TRY(check_usage(tool, state));
    TRY(choose_estimator(tool, state));
    TRY(tool->file ? describe_file(tool, state) : describe_box(tool, state));
    /* MMM1D's bound needs no device, but one that was named must exist. */
    if (state->estimator != &mmm1d_estimator ||
        strcmp(tool->device, "auto") != 0)
        TRY(tool_open_device(tool));
    TRY(estimate_all(tool, state));
    return report_points(tool, state);
}

static void clean_up(void *user)
{
    struct state *state = user;

    charges_close(&state->charges);
    free(state->points);
}

int main(int argc, char **argv)
{
    struct state state = {.charges = CHARGES_DEFAULTS,
                          .given = no_parameters(),
                          .method = -1,
                          .box = {NAN, NAN, NAN},
                          .tilt = {NAN, NAN, NAN},
                          .system = {.count = -1, .sum_q2 = NAN},
                          .scanned = -1,
                          .range = {.count = 1}};
    const struct tool_spec spec = {
        .name = "svante-estimate-error",
        .usage = "[FLAG]... FILE | --box X Y Z",
        .purpose =
            "Give the force error that the parameters of P3M or MMM1D leave.",
        .takes_file = true,
        .groups = {{parameter_flags, &state.given},
                   {own_flags, &state},
                   {charges_flags, &state.charges}},
        .run = run,
        .clean_up = clean_up,
        .state = &state};

    return tool_main(argc, argv, &spec);
}
