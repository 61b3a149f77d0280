#include "support/image_sum.h"

#include "support/ewald_sum.h"
#include "support/wire_sum.h"

#include <stdlib.h>

/* The most pairs that a sample sums to all digits. */
#define THOROUGH_PAIRS 20000000

static void feel_open(const struct system *system,
                      const struct targets *targets)
{
    const struct geometry geometry = geometry_of(system);

#pragma omp parallel for schedule(dynamic)
    for (int64_t t = 0; t < targets->count; t++)
        feel_neighbours(system, &geometry, targets->index[t], 0.0, HUGE_VAL,
                        &targets->felt[t]);
}

/* So many particles from the first onwards. */
static struct targets targets_new(int64_t first, int64_t count)
{
    struct targets made = {.count = count,
                           .index = must_allocate(count, sizeof *made.index),
                           .felt = must_allocate(count, sizeof *made.felt)};

    for (int64_t t = 0; t < count; t++)
        made.index[t] = first + t;
    return made;
}

/* Frees the targets. The totals mean something only if those are all the
 * particles. */
static struct results results_on(const struct system *system,
                                 struct targets targets)
{
    const int periodic_axes = __builtin_popcount(system->periodic);
    struct results exact = results_new(targets.count);

    if (periodic_axes == 0 || targets.count == 0)
        feel_open(system, &targets);
    else if (periodic_axes == 1)
        feel_wire(system, &targets);
    else if (periodic_axes == 2)
        feel_slab(system, &targets);
    else
        feel_bulk(system, 1.0, &targets);
    for (int64_t t = 0; t < targets.count; t++) {
        const struct multipole target = multipole_of(system, targets.index[t]);

        add_felt(&target, &targets.felt[t], 1.0, t, &exact);
    }
    free(targets.index);
    free(targets.felt);
    return exact;
}

struct results exact_results(const struct system *system)
{
    return results_on(system, targets_new(0, system->count));
}

struct results exact_at_probes(const struct system *system,
                               const struct system *points)
{
    struct system both = joined_system(system, points);

    for (int64_t i = system->count; i < both.count; i++)
        both.charge[i] = 0.0;

    const struct results exact =
        results_on(&both, targets_new(system->count, points->count));

    system_free(&both);
    return exact;
}

double sampled_force_error(const struct system *system, double (*force)[3],
                           int64_t samples)
{
    struct targets targets = targets_new(0, samples);
    double(*got)[3] = must_allocate(samples, sizeof *got);

    targets.rough = samples * system->count > THOROUGH_PAIRS;
    for (int64_t t = 0; t < samples; t++) {
        targets.index[t] = (t * system->count / samples + t) % system->count;
        for (int a = 0; a < 3; a++)
            got[t][a] = force[targets.index[t]][a];
    }

    struct results exact = results_on(system, targets);
    const double error =
        rms(got, exact.force, samples, 3) / rms(exact.force, NULL, samples, 3);

    results_free(&exact);
    free(got);
    return error;
}

void check_exactly(const struct setup *setup, const struct system *system,
                   double accuracy, const char *name)
{
    struct results exact = exact_results(system);

    check_contract(setup, system, &exact, accuracy, name);
    results_free(&exact);
}

void check_probes(svante_context *context, const struct setup *setup,
                  const struct system *system, const struct system *points,
                  double accuracy, const char *name)
{
    const int64_t count = points->count;
    svante_particles *probes = NULL;

    MUST(svante_particles_create(context, count, &probes));
    write_doubles(probes, SVANTE_POSITION, points->position);

    const svante_status status = svante_coulomb_probe(
        setup->solver, probes, SVANTE_OUTPUT_POTENTIAL | SVANTE_OUTPUT_FIELD);
    const char *failure = status == SVANTE_OK ? "" : tap_last_message();
    struct results got = read_results(probes),
                   exact = exact_at_probes(system, points);

    tap_at_most(rms(got.field, exact.field, count, 3) /
                    rms(exact.field, NULL, count, 3),
                10 * accuracy, "field %s%s", name, failure);
    tap_at_most(rms(got.potential, exact.potential, count, 1) /
                    rms(exact.potential, NULL, count, 1),
                10 * accuracy, "potential %s", name);
    results_free(&exact);
    results_free(&got);
    svante_particles_destroy(probes);
}
