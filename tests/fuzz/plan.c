/* A Coulomb plan. However it is made, it comes back from its own text, and the
 * solver either meets the accuracy with it or turns to tuning. */
#include "fuzz/target.h"
#include "support/any_system.h"
#include "support/image_sum.h"
#include "support/pair_sum.h"
#include "support/plan_text.h"

#include <string.h>

const char *const target_name = "plan";

/* Of the cube that the particles lie in. */
#define EDGE 4.0

#define MOST_REPLICAS 2
#define LOOSEST_ACCURACY 0.1

static const char earlier_plan[] =
    "svante-plan 1\nmethod direct\nprecision double\naccuracy 0.25\n"
    "abs_accuracy 3\nperiod 0\nspacing 7\ncalibration 2\nend\n";

struct specimen {
    struct system system;
    struct results exact;
};

/* The same eight particles, in the cell and with the sources of a plan. */
static const struct specimen *specimen_for(const struct kind *kind,
                                           int replicas)
{
    static struct specimen made[BULK + 1][SVANTE_SOURCES_BOTH + 1]
                               [MOST_REPLICAS + 2];
    struct specimen *specimen =
        &made[kind->periodic][kind->sources][replicas + 1];

    if (specimen->system.count == 0) {
        specimen->system = cloud_system(kind, (const int64_t[]){2, 2, 2}, 1);
        specimen->exact = replicas < 0
                              ? exact_results(&specimen->system)
                              : replica_results(&specimen->system, replicas);
    }
    return specimen;
}

static bool says(const char *plan, const char *key, const char *word)
{
    return strcmp(word_for(plan, key).text, word) == 0;
}

static struct kind kind_of(const char *plan)
{
    return (struct kind){says(plan, "method", "direct") ? OPEN
                         : says(plan, "method", "mmm1d")
                             ? WIRE
                             : BULK ^ (unsigned)number_for(plan, "open_axes"),
                         says(plan, "sources", "both") ? SVANTE_SOURCES_BOTH
                         : says(plan, "sources", "dipoles")
                             ? SVANTE_SOURCES_DIPOLES
                             : SVANTE_SOURCES_CHARGES,
                         ""};
}

/* Leaves out the plans that may rightly take long or much memory. */
static bool is_quick(const char *plan)
{
    static const char *const lengths[] = {"length_1", "length_2", "length_3"};
    const double period = number_for(plan, "period");
    const double stretch = kind_of(plan).periodic == BULK ? EDGE / period : 1.0;
    /* A Gaussian ends at 6 / alpha, whatever the cutoff. */
    const double cutoff = stretch * fmin(number_for(plan, "r_cut"),
                                         6 / fabs(number_for(plan, "alpha")));
    double longest = EDGE;

    for (int i = 0; i < 3 && cutoff > 0.0; i++) {
        const double length = number_for(plan, lengths[i]);

        if (length > 0.0 && (length < EDGE || period > 20 * EDGE))
            return false;
        longest = fmax(longest, length);
    }
    return (cutoff < 8 * EDGE || cutoff > 300 * EDGE) &&
           number_for(plan, "k_cut") / stretch * longest < 120 &&
           number_for(plan, "mesh_a") * number_for(plan, "mesh_b") *
                   number_for(plan, "mesh_c") <
               40000 &&
           number_for(plan, "bessel_cutoff") < 64 &&
           number_for(plan, "replicas") <= MOST_REPLICAS;
}

static int stop_tuning(void *user, const char *task, double fraction)
{
    (void)user;
    (void)fraction;
    return strcmp(task, "tuning") == 0;
}

static void check_round_trip(const struct setup *setup)
{
    const char *text = plan_text(setup->solver);
    svante_coulomb *other = NULL;

    MUST(svante_coulomb_create(setup->particles, &other));
    REQUIRE(svante_coulomb_parse_plan(other, text, NULL) == SVANTE_OK);
    REQUIRE(strcmp(plan_text(other), text) == 0);
    svante_coulomb_destroy(other);
}

static void compute(const struct setup *setup)
{
    svante_coulomb *solver = setup->solver;
    const char *plan = plan_text(solver);
    const struct kind kind = kind_of(plan);
    const int replicas = says(plan, "method", "dipolar-direct") && kind.periodic
                             ? (int)number_for(plan, "replicas")
                             : -1;
    const double relative = number_for(plan, "accuracy"),
                 absolute = number_for(plan, "abs_accuracy");
    const struct specimen *specimen = specimen_for(&kind, replicas);

    store_system(setup->particles, &specimen->system);
    MUST(svante_coulomb_set_sources(solver, kind.sources));
    if (replicas >= 0)
        MUST(svante_coulomb_fix_parameter(solver, SVANTE_DIRECT_REPLICAS,
                                          replicas));

    const svante_status status =
        svante_coulomb_compute(solver, SVANTE_OUTPUT_ALL);

    REQUIRE(status == SVANTE_OK || status == SVANTE_ERROR_CANCELLED);
    check_round_trip(setup);
    if (status != SVANTE_OK)
        return;

    struct results got = read_results(setup->particles);

    REQUIRE(
        worst_error(
            contract_errors(&specimen->system, &got, &specimen->exact)) <=
        (relative > 0.0 ? fmin(relative, LOOSEST_ACCURACY) : LOOSEST_ACCURACY));
    REQUIRE(absolute == 0.0 ||
            rms(got.force, specimen->exact.force, got.count, 3) <= absolute);
    results_free(&got);
}

bool try_input(const char *bytes, size_t size)
{
    svante_context *context = target_context();
    struct setup setup = {0};

    (void)size;
    MUST(svante_context_set_progress(context, stop_tuning, NULL));
    MUST(svante_particles_create(context, 0, &setup.particles));
    MUST(svante_coulomb_create(setup.particles, &setup.solver));
    MUST(svante_coulomb_parse_plan(setup.solver, earlier_plan, NULL));

    const svante_status status =
        svante_coulomb_parse_plan(setup.solver, bytes, NULL);
    const bool taken = is_taken(status, svante_context_message(context));

    if (taken)
        check_round_trip(&setup);
    else
        REQUIRE(strcmp(plan_text(setup.solver), earlier_plan) == 0);
    if (taken && is_quick(plan_text(setup.solver)))
        compute(&setup);
    setup_free(&setup);
    return taken;
}
