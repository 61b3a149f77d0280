/* The plans of tests/data/stored, which every version has to take as they are.
 */
#include "support/contract.h"
#include "support/pair_sum.h"
#include "support/plan_text.h"
#include "support/reference_file.h"

#include <locale.h>
#include <string.h>

#define MOST_BYTES 2048

static const struct sample {
    const char *plan, *system;
    svante_sources sources;
    svante_coulomb_part part;
} samples[] = {
    {.plan = "1-direct", .system = "open-non-neutral"},
    {.plan = "1-mmm1d-mixed", .system = "wire-non-neutral"},
    {.plan = "1-mmm1d-double", .system = "wire-on-axis"},
    {.plan = "1-ewald-bulk", .system = "bulk-non-neutral"},
    {.plan = "1-ewald-slab", .system = "slab-non-neutral"},
    {.plan = "1-p3m-gaussian-bspline-ik", .system = "bulk-non-neutral"},
    {.plan = "1-p3m-gaussian-kaiser", .system = "bulk-orthorhombic"},
    {.plan = "1-p3m-polynomial-bspline", .system = "bulk-non-neutral"},
    {.plan = "1-p3m-polynomial-kaiser", .system = "bulk-triclinic"},
    {.plan = "1-p3m-varying", .system = "bulk-non-neutral"},
    {.plan = "1-p3m-long-range",
     .system = "bulk-non-neutral",
     .part = SVANTE_COULOMB_LONG_RANGE},
    {.plan = "1-p3m-slab", .system = "slab-non-neutral"},
    {.plan = "1-p3m-wire", .system = "wire-non-neutral"},
    {.plan = "1-p3m-open", .system = "open-non-neutral"},
    {.plan = "1-dipoles-direct", .system = "dipoles-open"},
    {.plan = "1-dipoles-replicas", .system = "dipoles-bulk-replicas"},
    {.plan = "1-dipoles-ewald",
     .system = "dipoles-wire",
     .sources = SVANTE_SOURCES_BOTH},
    {.plan = "1-dipoles-p3m", .system = "dipoles-bulk"}};

static void read_sample(const struct sample *sample, char text[MOST_BYTES])
{
    char path[4096];

    (void)snprintf(path, sizeof path, "%s/stored/plan-%s.txt", data_folder(),
                   sample->plan);

    FILE *file = fopen(path, "r");

    MUST(file ? SVANTE_OK : SVANTE_ERROR_IO);
    text[fread(text, 1, MOST_BYTES - 1, file)] = '\0';
    (void)fclose(file);
}

/* The first key of a stored plan whose value the solver's text lacks, or an
 * empty word. Later versions may add keys. */
static struct plan_word first_changed(svante_coulomb *solver,
                                      const char *stored, bool has_run)
{
    static const char measured[] =
        "calibration field_calibration crowding potential_share force_scale";
    const char *text = plan_text(solver);
    struct plan_word key = {""};

    for (const char *line = strchr(stored, '\n');
         line && sscanf(line, "%39s", key.text) == 1;
         line = strchr(line + 1, '\n')) {
        const double before = number_for(stored, key.text);
        const bool same = strcmp(word_for(stored, key.text).text,
                                 word_for(text, key.text).text) == 0;
        /* A plan stretches by the rounding of the cell's volume. */
        const bool near =
            fabs(number_for(text, key.text) - before) <= 1e-14 * fabs(before);

        if (!same && !(has_run && (near || strstr(measured, key.text))))
            return key;
    }
    return (struct plan_word){""};
}

static void check_kept(svante_coulomb *solver, const struct sample *sample,
                       const char *text, bool has_run)
{
    const struct plan_word changed = first_changed(solver, text, has_run);

    tap_ok(!*changed.text, "%s %s with all its values%s%s", sample->plan,
           has_run ? "has run" : "loads", *changed.text ? " but " : "",
           changed.text);
}

static void check_forces(const struct setup *setup, const struct sample *sample,
                         const struct system *system,
                         const struct results *exact, const char *text)
{
    struct results got = compute_results(setup, SVANTE_OUTPUT_ALL);
    const double relative = number_for(text, "accuracy");

    if (sample->part == SVANTE_COULOMB_LONG_RANGE)
        add_screened_pairs(system, number_for(text, "alpha"),
                           number_for(text, "r_cut"), &got);
    tap_at_most(rms(got.force, exact->force, got.count, 3),
                relative > 0.0
                    ? relative * rms(exact->force, NULL, got.count, 3)
                    : number_for(text, "abs_accuracy"),
                "it gives the forces of %s", sample->system);
    tap_ok(solver_figure(setup->solver, SVANTE_COULOMB_TUNINGS) == 0,
           "without tuning");
    results_free(&got);
}

static void check_sample(svante_context *context, const struct sample *sample)
{
    struct reference_file file;
    struct system system = open_reference(&file, data_folder(), sample->system);
    struct results exact = read_exact(&file);
    struct setup setup = {0};
    char text[MOST_BYTES];

    read_sample(sample, text);
    MUST(svante_particles_create(context, 0, &setup.particles));
    store_system(setup.particles, &system);
    MUST(svante_coulomb_create(setup.particles, &setup.solver));
    MUST(svante_coulomb_set_sources(setup.solver, sample->sources));
    MUST(svante_coulomb_set_part(setup.solver, sample->part));
    if (number_for(text, "replicas") > 0.0)
        MUST(svante_coulomb_fix_parameter(setup.solver, SVANTE_DIRECT_REPLICAS,
                                          number_for(text, "replicas")));
    MUST(svante_coulomb_parse_plan(setup.solver, text, sample->plan));
    check_kept(setup.solver, sample, text, false);
    check_forces(&setup, sample, &system, &exact, text);
    check_kept(setup.solver, sample, text, true);
    setup_free(&setup);
    results_free(&exact);
    system_free(&system);
    close_reference(&file);
}

static void stored_plans(svante_context *context)
{
    for (int i = 0; i < COUNT_OF(samples); i++)
        check_sample(context, &samples[i]);
}

static void with_decimal_commas(svante_context *context)
{
    if (!setlocale(LC_ALL, "de_DE.UTF-8")) {
        tap_skip("plans", "the locale de_DE.UTF-8 is not installed");
        return;
    }
    for (int i = 0; i < COUNT_OF(samples); i++) {
        struct setup setup = {0};
        char text[MOST_BYTES];

        read_sample(&samples[i], text);
        MUST(svante_particles_create(context, 0, &setup.particles));
        MUST(svante_coulomb_create(setup.particles, &setup.solver));
        MUST(svante_coulomb_parse_plan(setup.solver, text, samples[i].plan));
        check_kept(setup.solver, &samples[i], text, false);
        setup_free(&setup);
    }
    (void)setlocale(LC_ALL, "C");
}

int main(void)
{
    ON_BOTH(stored_plans);
    ON_CPU(with_decimal_commas);
    return tap_done();
}
