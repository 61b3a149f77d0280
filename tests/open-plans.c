/* Plans with open axes and with dipoles: saved, measured and held fixed. */
#include "support/any_system.h"
#include "support/image_sum.h"

#include <string.h>

#define ACCURACY 1e-4

static const int64_t sites[3] = {5, 5, 6};

static void check_saved(svante_context *context, const struct kind *kind,
                        svante_coulomb_method method)
{
    struct system system = cloud_system(kind, sites, 1);

    move_outwards(&system, 3, 2, 1e4);

    struct setup tuned = setup_for(context, &system, method, ACCURACY),
                 loaded = setup_new(context, &system, ACCURACY);
    struct results first = compute_results(&tuned, SVANTE_OUTPUT_ALL);
    const char *text = NULL, *again = NULL;
    bool same = true;

    MUST(svante_coulomb_format_plan(tuned.solver, &text));
    MUST(svante_coulomb_parse_plan(loaded.solver, text, NULL));
    for (int run = 0; run < 3; run++) {
        struct results next =
            compute_results(run ? &loaded : &tuned, SVANTE_OUTPUT_ALL);

        same &= same_bits(&first, &next);
        results_free(&next);
    }
    MUST(svante_coulomb_format_plan(loaded.solver, &again));
    tap_ok(same, "%s by %s: a loaded plan repeats the bits", kind->name,
           method_word(method));
    tap_ok(solver_figure(loaded.solver, SVANTE_COULOMB_TUNINGS) == 0,
           "without tuning");
    tap_ok(strcmp(text, again) == 0, "and saves as the same text");
    results_free(&first);
    setup_free(&loaded);
    setup_free(&tuned);
    system_free(&system);
}

static void saved_plans_repeat(svante_context *context)
{
    for (const struct kind *kind = kinds; kind < kinds + kind_count; kind++) {
        if (!takes_kind(context, kind, 1))
            continue;

        check_saved(context, kind, SVANTE_COULOMB_P3M);
        check_saved(context, kind,
                    kind->periodic ? SVANTE_COULOMB_EWALD
                                   : SVANTE_COULOMB_DIRECT);
    }
}

/* Each kind is given the plan of the one before it, and its own from a cloud
 * that was smaller and elsewhere. */
static void foreign_plans(svante_context *context)
{
    struct system none = {0};
    struct setup last = setup_new(context, &none, ACCURACY);
    const char *text = NULL;

    for (const struct kind *kind = kinds; kind < kinds + kind_count; kind++) {
        if (!takes_kind(context, kind, 0))
            continue;

        struct system system = cloud_system(kind, sites, 2);
        struct setup setup =
            setup_for(context, &system, SVANTE_COULOMB_P3M, ACCURACY);

        if (text)
            MUST(svante_coulomb_parse_plan(setup.solver, text, NULL));
        check_exactly(&setup, &system, ACCURACY, kind->name);
        MUST(svante_coulomb_format_plan(setup.solver, &text));
        setup_free(&last);
        last = setup;
        swell(&system, 1.5);
        move_outwards(&system, 0, system.count, 20.0);
        setup = setup_new(context, &system, ACCURACY);
        MUST(svante_coulomb_parse_plan(setup.solver, text, NULL));
        check_exactly(&setup, &system, ACCURACY, "the plan of another cloud");
        setup_free(&setup);
        system_free(&system);
    }
    setup_free(&last);
}

static void check_fixed(svante_context *context, const struct kind *kind,
                        struct setting fixed)
{
    struct system system = cloud_system(kind, sites, 3);
    struct setup setup =
        setup_for(context, &system, SVANTE_COULOMB_P3M, ACCURACY);
    struct results exact = exact_results(&system);
    double measured = 0.0;

    fix_setting(setup.solver, fixed);

    struct results got = compute_results(&setup, SVANTE_OUTPUT_ALL);
    const struct errors errors = contract_errors(&system, &got, &exact);

    check_errors(errors, ACCURACY, kind->name);
    tap_ok(plan_parameter(setup.solver, fixed.parameter) == fixed.value,
           "parameter %d stays %g", (int)fixed.parameter, fixed.value);
    MUST(svante_coulomb_measure_error(setup.solver, &measured));
    tap_near(measured, errors.force, 0.3, "the measured error");
    results_free(&got);
    results_free(&exact);
    setup_free(&setup);
    system_free(&system);
}

static void fixed_parameters(svante_context *context)
{
    static const struct setting fixed[] = {
        {SVANTE_COULOMB_CUTOFF, 4.5},
        {SVANTE_COULOMB_ALPHA, 0.6},
        {SVANTE_P3M_ORDER, 7},
        {SVANTE_P3M_MESH_A, 36},
        {SVANTE_P3M_WINDOW, SVANTE_WINDOW_BSPLINE},
        {SVANTE_P3M_DIFFERENTIATION, SVANTE_DIFFERENTIATION_IK}};

    /* Dipoles have no choice of the last. */
    for (int k = 0; k < kind_count; k++) {
        const int choices =
            COUNT_OF(fixed) - (kinds[k].sources != SVANTE_SOURCES_CHARGES);

        for (int f = 0; f < choices; f++)
            if (f == (k + 4) % choices || is_thorough(context))
                check_fixed(context, &kinds[k], fixed[f]);
    }
}

int main(void)
{
    ON_BOTH(saved_plans_repeat);
    ON_BOTH(foreign_plans);
    ON_BOTH(fixed_parameters);
    return tap_done();
}
