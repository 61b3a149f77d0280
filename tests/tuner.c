/* The tuner, what the caller fixes, and saved plans. */
#include "support/image_sum.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PERIOD 8.0

static struct system wire;
static struct results exact;

static double figure_of(const svante_coulomb_plan *plan,
                        svante_plan_figure figure)
{
    double value = NAN;

    MUST(svante_coulomb_plan_get_figure(plan, figure, &value));
    return value;
}

static double true_error(const struct setup *setup)
{
    struct results got = compute_results(setup, SVANTE_OUTPUT_ALL);
    const double error = contract_errors(&wire, &got, &exact).force;

    results_free(&got);
    return error;
}

static void candidates(svante_context *context)
{
    struct setup setup = setup_new(context, &wire, 1e-3);
    const svante_coulomb_plan *chosen = NULL, *plan = NULL;
    double fastest = HUGE_VAL, measured = 0.0;
    int64_t count = 0;

    const double error = true_error(&setup);

    MUST(svante_coulomb_get_plan(setup.solver, &chosen));
    MUST(svante_coulomb_count_candidates(setup.solver, &count));
    for (int64_t i = 0; i < count; i++) {
        MUST(svante_coulomb_get_candidate(setup.solver, i, &plan));
        fastest = fmin(fastest, figure_of(plan, SVANTE_PLAN_SECONDS));
    }
    tap_ok(count >= 3, "several switch radii were tried");
    tap_ok(fastest > 0.0 && figure_of(chosen, SVANTE_PLAN_SECONDS) == fastest,
           "the fastest won");
    tap_near(figure_of(chosen, SVANTE_PLAN_MEASURED_ERROR), error, 0.3,
             "its measured error");
    tap_at_most(error, figure_of(chosen, SVANTE_PLAN_ESTIMATED_ERROR),
                "its estimate is above the truth");
    MUST(svante_coulomb_measure_error(setup.solver, &measured));
    tap_near(measured, error, 0.3, "the error measured on request");
    MUST(svante_coulomb_set_accuracy(setup.solver, 1e-10, 0.0));
    tap_at_most(true_error(&setup), 1e-10, "a new accuracy gets a new plan");
    setup_free(&setup);
}

static void fixed_parameters(svante_context *context)
{
    static const double fixed[][3] = {
        {3.3, NAN, NAN}, {NAN, 3, NAN},  {NAN, NAN, 1e-9}, {5.0, 9, NAN},
        {NAN, 4, 1e-7},  {6.0, 8, 1e-8}, {4.0, 3, NAN}};

    for (int i = 0; i < COUNT_OF(fixed); i++) {
        struct setup setup = setup_new(context, &wire, 1e-5);
        bool kept = true;

        for (svante_coulomb_parameter p = 0; p <= SVANTE_MMM1D_PAIR_ERROR; p++)
            if (!isnan(fixed[i][p]))
                MUST(
                    svante_coulomb_fix_parameter(setup.solver, p, fixed[i][p]));
        check_contract(&setup, &wire, &exact, 1e-5, "with fixed parameters");
        for (svante_coulomb_parameter p = 0; p <= SVANTE_MMM1D_PAIR_ERROR; p++)
            kept &= isnan(fixed[i][p]) ||
                    plan_parameter(setup.solver, p) == fixed[i][p];
        tap_ok(kept, "radius %g, cutoff %g and pair error %g are kept",
               fixed[i][0], fixed[i][1], fixed[i][2]);
        setup_free(&setup);
    }
}

/* The figure after these words in the context's message. */
static double quoted_figure(svante_context *context, const char *words)
{
    const char *found = strstr(svante_context_message(context), words);

    return found ? strtod(found + strlen(words), NULL) : NAN;
}

static void check_best_on_offer(svante_context *context,
                                const struct setup *setup, const char *words)
{
    tap_refused(context, svante_coulomb_tune(setup->solver),
                SVANTE_ERROR_ACCURACY, words);

    const double best = quoted_figure(context, "relative error of ");

    MUST(svante_coulomb_set_accuracy(setup->solver, best, 0.0));
    tap_at_most(true_error(setup), best, "the best on offer is then delivered");
}

static void out_of_reach(svante_context *context)
{
    struct setup setup = setup_new(context, &wire, 1e-9);
    svante_coulomb *solver = setup.solver;

    MUST(svante_coulomb_set_precision(solver, SVANTE_PRECISION_MIXED));
    check_best_on_offer(context, &setup, "in mixed precision");
    MUST(svante_coulomb_set_precision(solver, SVANTE_PRECISION_AUTO));
    MUST(svante_coulomb_set_accuracy(solver, 1e-8, 0.0));
    MUST(svante_coulomb_fix_parameter(solver, SVANTE_MMM1D_SWITCH_RADIUS, 2.0));
    MUST(svante_coulomb_fix_parameter(solver, SVANTE_MMM1D_BESSEL_CUTOFF, 2));
    check_best_on_offer(context, &setup, "with the fixed parameters");
    MUST(svante_coulomb_fix_parameter(solver, SVANTE_MMM1D_PAIR_ERROR, 1e-9));
    tap_refused(context, svante_coulomb_tune(solver), SVANTE_ERROR_ARGUMENT,
                "needs a larger switch radius");
    MUST(svante_coulomb_fix_parameter(solver, SVANTE_MMM1D_SWITCH_RADIUS,
                                      1.01 * PERIOD));
    tap_refused(context, svante_coulomb_tune(solver), SVANTE_ERROR_ARGUMENT,
                "at most the period, 8");
    tap_refused(
        context,
        svante_coulomb_fix_parameter(solver, SVANTE_MMM1D_BESSEL_CUTOFF, 2.5),
        SVANTE_ERROR_ARGUMENT, "whole number");
    for (svante_coulomb_parameter p = 0; p <= SVANTE_MMM1D_PAIR_ERROR; p++)
        MUST(svante_coulomb_free_parameter(solver, p));
    MUST(svante_coulomb_set_accuracy(solver, 1e-8, 0.0));
    tap_at_most(true_error(&setup), 1e-8, "freed parameters are tuned again");
    MUST(svante_coulomb_set_accuracy(solver, 0.0, 1e-30));
    tap_refused(context, svante_coulomb_tune(solver), SVANTE_ERROR_ACCURACY,
                "or an absolute one of");
    setup_free(&setup);
}

static void count_candidates(void *user, svante_log_level level,
                             const char *line)
{
    *(int *)user += level == SVANTE_LOG_DEBUG && strstr(line, "candidate");
}

static void one_choice_is_tried_once(svante_context *context)
{
    struct setup setup = setup_new(context, &wire, 1e-9);
    int tried = 0;

    MUST(svante_context_set_log(context, SVANTE_LOG_DEBUG, count_candidates,
                                &tried));
    MUST(svante_coulomb_fix_parameter(setup.solver, SVANTE_MMM1D_SWITCH_RADIUS,
                                      PERIOD / 2));
    MUST(svante_coulomb_fix_parameter(setup.solver, SVANTE_MMM1D_BESSEL_CUTOFF,
                                      1));
    tap_refused(context, svante_coulomb_tune(setup.solver),
                SVANTE_ERROR_ACCURACY, "with the fixed parameters");
    tap_ok(tried == 1, "the only plan is tried once");
    setup_free(&setup);
}

static void absolute_accuracy(svante_context *context)
{
    struct setup setup = setup_new(context, &wire, 1e-2);
    const double prefactor = 332.0, accuracy = 1e-6;
    double error_sq = 0.0;

    MUST(svante_coulomb_set_prefactor(setup.solver, prefactor));
    MUST(svante_coulomb_set_accuracy(setup.solver, 0.0, accuracy));

    struct results got = compute_results(&setup, SVANTE_OUTPUT_FORCE);

    for (int64_t i = 0; i < wire.count; i++)
        for (int a = 0; a < 3; a++)
            error_sq += square(got.force[i][a] - prefactor * exact.force[i][a]);
    tap_at_most(sqrt(error_sq / (double)wire.count), accuracy,
                "the error in the caller's unit");
    results_free(&got);
    setup_free(&setup);
}

static void saved_plans_repeat(svante_context *context)
{
    struct system large = random_system(3000, 9.0, PERIOD, true, 2);

    for (int digits = 4; digits <= 8; digits += 4) {
        struct setup tuned = setup_for(context, &large, SVANTE_COULOMB_MMM1D,
                                       pow(10.0, -digits));
        struct setup loaded = {.particles = tuned.particles};
        struct results first = compute_results(&tuned, SVANTE_OUTPUT_ALL);
        const char *text = NULL, *again = NULL;
        bool same = true;

        MUST(svante_coulomb_format_plan(tuned.solver, &text));
        MUST(svante_coulomb_create(tuned.particles, &loaded.solver));
        MUST(svante_coulomb_parse_plan(loaded.solver, text, NULL));
        for (int run = 0; run < 3; run++) {
            struct results next = compute_results(&loaded, SVANTE_OUTPUT_ALL);

            same &= same_bits(&first, &next);
            results_free(&next);
        }
        MUST(svante_coulomb_format_plan(loaded.solver, &again));
        tap_ok(same, "a loaded plan repeats the results at 1e-%d bit for bit",
               digits);
        tap_ok(solver_figure(loaded.solver, SVANTE_COULOMB_TUNINGS) == 0,
               "without tuning");
        tap_ok(strcmp(text, again) == 0, "and saves as the same text");
        results_free(&first);
        svante_coulomb_destroy(loaded.solver);
        setup_free(&tuned);
    }
    system_free(&large);
}

#define PLAN_HEAD                                             \
    "svante-plan 1\nmethod mmm1d\nprecision mixed\naccuracy " \
    "0.001\nabs_accuracy 0\nperiod 8\nspacing 0\n"
#define PLAN_BODY \
    "bessel_cutoff 3\npair_error 1e-6\nfit_error 1e-6\nnear_error 1e-6\n"
#define ROUGH_PLAN \
    PLAN_HEAD "calibration 1\nswitch_radius 6\n" PLAN_BODY "end\n"

static void count_warnings(void *user, svante_log_level level, const char *line)
{
    *(int *)user +=
        level == SVANTE_LOG_WARNING && strstr(line, "loaded plan was replaced");
}

static void plans_that_fall_short(svante_context *context)
{
    static const char *const plans[] = {
        ROUGH_PLAN,
        "svante-plan 1\nmethod direct\nprecision double\naccuracy "
        "1e-9\nabs_accuracy 0\nperiod 0\nspacing 0\ncalibration 1\nend",
        PLAN_HEAD "calibration 1e-9\nswitch_radius 6\n" PLAN_BODY "end\n"};
    int warnings = 0;

    MUST(svante_context_set_log(context, SVANTE_LOG_WARNING, count_warnings,
                                &warnings));
    for (int i = 0; i < COUNT_OF(plans); i++) {
        struct setup setup = setup_new(context, &wire, 1e-9);

        MUST(svante_coulomb_parse_plan(setup.solver, plans[i], NULL));
        tap_at_most(true_error(&setup), 1e-9,
                    "plan %d does not spoil the result", i);
        tap_ok(warnings == i + 1, "and its replacement is logged");
        setup_free(&setup);
    }
}

static void bad_plans(svante_context *context)
{
    static const char *const cases[][2] = {
        {"", "p.plan:1: this is not a plan"},
        {"svante-plan 2\n", "format version 2"},
        {PLAN_HEAD "calibration 1\nswitch_radius 6",
         "p.plan:9: the plan stops"},
        {PLAN_HEAD "calibration 1\n" PLAN_BODY "end", "has no switch_radius"},
        {PLAN_HEAD "calibration 1\nswitch_radius 9\n" PLAN_BODY "end",
         "at most the period"},
        {PLAN_HEAD "switch_radius nan\n",
         "p.plan:8: switch_radius \"nan\" is not finite"},
        {PLAN_HEAD "bessel_cutoff 1e9\n", "whole number from 0 to 1024"},
        {PLAN_HEAD "period 8\n", "period is given twice"},
        {PLAN_HEAD "mesh 64\n", "unknown key \"mesh\""},
        {"svante-plan 1\nmethod magic\n", "unknown method \"magic\""},
        {ROUGH_PLAN "end\n", "text follows"}};
    struct setup setup = setup_new(context, &wire, 1e-3);

    MUST(svante_coulomb_parse_plan(
        setup.solver, "\xef\xbb\xbf# mine\r\n\r\n" ROUGH_PLAN, NULL));
    for (int i = 0; i < COUNT_OF(cases); i++)
        tap_refused(
            context,
            svante_coulomb_parse_plan(setup.solver, cases[i][0], "p.plan"),
            SVANTE_ERROR_FORMAT, cases[i][1]);
    tap_at_most(true_error(&setup), 1e-3, "the last good plan still works");
    tap_ok(plan_parameter(setup.solver, SVANTE_MMM1D_SWITCH_RADIUS) == 6.0,
           "and is the one in use");
    setup_free(&setup);
}

struct watcher {
    double last, stop_at;
    bool went_back;
};

static int watch(void *user, const char *task, double fraction)
{
    struct watcher *watcher = user;

    if (strcmp(task, "tuning") != 0)
        return 0;
    watcher->went_back |= fraction < watcher->last - 1e-12;
    watcher->last = fraction;
    return fraction >= watcher->stop_at;
}

static void progress_can_cancel(svante_context *context)
{
    struct setup setup = setup_new(context, &wire, 1e-5);
    struct watcher watcher = {.stop_at = 0.3};
    const svante_coulomb_plan *plan = NULL;

    MUST(svante_context_set_progress(context, watch, &watcher));
    tap_refused(context,
                svante_coulomb_compute(setup.solver, SVANTE_OUTPUT_FORCE),
                SVANTE_ERROR_CANCELLED, "tuning was cancelled");
    tap_refused(context, svante_coulomb_get_plan(setup.solver, &plan),
                SVANTE_ERROR_STATE, "there is no plan");
    watcher = (struct watcher){.stop_at = 2.0};
    tap_at_most(true_error(&setup), 1e-5, "the next call succeeds");
    tap_ok(watcher.last == 1.0 && !watcher.went_back,
           "and its progress rises to 1");
    setup_free(&setup);
}

int main(void)
{
    wire = lattice_system((const int64_t[]){11, 11, 4}, 0.5, true, 1);
    exact = exact_results(&wire);
    ON_BOTH(candidates);
    ON_BOTH(fixed_parameters);
    ON_BOTH(out_of_reach);
    ON_CPU(one_choice_is_tried_once);
    ON_BOTH(absolute_accuracy);
    ON_BOTH(saved_plans_repeat);
    ON_BOTH(plans_that_fall_short);
    ON_BOTH(progress_can_cancel);
    ON_CPU(bad_plans);
    return tap_done();
}
