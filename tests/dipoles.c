/* What only dipoles have: their meaning as charges, replicas, and the choice of
 * sources. */
#include "support/any_system.h"
#include "support/image_sum.h"
#include "support/pair_sum.h"

#include <stdio.h>
#include <string.h>

/* Between the two charges of a dipole. The model errs by about its square. */
#define ARM 4e-3

static const int64_t sites[3] = {3, 4, 4};

static struct system cloud(unsigned periodic, svante_sources sources)
{
    return cloud_system(&(struct kind){periodic, sources, ""}, sites, 1);
}

/* Odd particles have only dipoles, and the others only charges. A dipole's
 * positive end keeps its index, and the negative ones follow all those. */
static struct system as_charges(const struct system *mixture)
{
    struct system ends = system_new(mixture->count / 2, 0.0), start = *mixture;

    start.dipole = NULL;

    const struct system model = joined_system(&start, &ends);

    for (int64_t i = 1; i < mixture->count; i += 2) {
        const int64_t other = mixture->count + i / 2;
        const double *dipole = mixture->dipole[i];
        const double charge = sqrt(inner(dipole, dipole)) / ARM;

        model.charge[i] = charge;
        model.charge[other] = -charge;
        for (int a = 0; a < 3; a++) {
            const double half = dipole[a] / charge / 2;

            model.position[other][a] = model.position[i][a] - half;
            model.position[i][a] += half;
        }
    }
    system_free(&ends);
    return model;
}

/* Leaves the force and the torque of each rigid pair at its dipole's index. */
static struct results rigid_pair_results(const struct system *mixture)
{
    struct system model = as_charges(mixture);
    struct results made = exact_results(&model);

    for (int64_t i = 1; i < mixture->count; i += 2) {
        const int64_t other = mixture->count + i / 2;
        double *force = made.force[i], arm[3], couple[3];

        add_pair(&model, i, other, -1.0, 0.0, &made);
        for (int a = 0; a < 3; a++) {
            arm[a] = (model.position[i][a] - model.position[other][a]) / 2;
            couple[a] = force[a] - made.force[other][a];
            force[a] += made.force[other][a];
        }
        for (int a = 0; a < 3; a++)
            made.torque[i][a] = arm[(a + 1) % 3] * couple[(a + 2) % 3] -
                                arm[(a + 2) % 3] * couple[(a + 1) % 3];
    }
    system_free(&model);
    return made;
}

static void close_pairs(svante_context *context)
{
    static const unsigned cells[] = {OPEN, WIRE, SLAB, BULK};

    for (int k = 0; k < COUNT_OF(cells); k++) {
        struct system mixture = cloud(cells[k], SVANTE_SOURCES_BOTH);
        const int64_t n = mixture.count;

        for (int64_t i = 0; i < n; i += 2) {
            memset(mixture.dipole[i], 0, sizeof *mixture.dipole);
            mixture.charge[i + 1] = 0.0;
        }

        struct setup setup =
            setup_for(context, &mixture, SVANTE_COULOMB_P3M, 1e-6);
        struct results got = compute_results(&setup, SVANTE_OUTPUT_ALL),
                       model = rigid_pair_results(&mixture);

        tap_at_most(rms(got.force, model.force, n, 3) /
                        rms(model.force, NULL, n, 3),
                    2 * ARM * ARM, "axes %u: the forces", cells[k]);
        tap_at_most(rms(got.torque, model.torque, n, 3) /
                        rms(model.torque, NULL, n, 3),
                    2 * ARM * ARM, "the torques");
        tap_at_most(fabs(got.energy - model.energy) / (double)n, ARM * ARM,
                    "the energy of a particle");
        results_free(&model);
        results_free(&got);
        setup_free(&setup);
        system_free(&mixture);
    }
}

/* A chain of unit dipoles, head to tail at distance 1, and a square lattice of
 * them at right angles to it: -2 zeta(3) and 2 zeta(3/2) beta(3/2) each. In a
 * conductor, a cubic lattice has -2 pi / 3. */
static void lattice_constants(svante_context *context)
{
    static const struct {
        unsigned periodic;
        double energy;
    } cases[] = {{WIRE, -2 * 1.2020569031595943},
                 {SLAB, 9.033621683100950 / 2},
                 {BULK, -2 * M_PI / 3}};

    for (int k = 0; k < 2 * COUNT_OF(cases); k++) {
        struct system one = gas_system(
            1, (const double[9]){[0] = 1.0, [4] = 1.0, [8] = 1.0}, 2);

        one.periodic = cases[k / 2].periodic;
        remove_charges(&one);
        add_dipoles(&one, 0.0, 0);
        one.dipole[0][2] = 1.0;

        struct setup setup =
            setup_for(context, &one,
                      k % 2 ? SVANTE_COULOMB_P3M : SVANTE_COULOMB_EWALD, 1e-9);
        struct results got = compute_results(&setup, SVANTE_OUTPUT_ENERGY);

        tap_near(got.energy, cases[k / 2].energy, 1e-8, "a lattice's energy");
        results_free(&got);
        setup_free(&setup);
        system_free(&one);
    }
}

static void replicas(svante_context *context)
{
    static const double shear[9] = {1, 0.7, 0.1, 0, 1, -0.2, 0.1, 0, 1};
    static const int counts[] = {0, 1, 3};

    for (unsigned periodic = 0; periodic <= BULK; periodic++) {
        const double accuracy = periodic % 2 ? 1e-4 : 1e-10;
        struct system system =
            cloud(periodic, periodic % 4 == 2 ? SVANTE_SOURCES_BOTH
                                              : SVANTE_SOURCES_DIPOLES);

        if (periodic % 3 != 2)
            deform_system(&system, shear);
        /* Whole periods away, which folding undoes. */
        for (int a = 0; a < 3 && periodic & 1; a++)
            system.position[5][a] += 7 * system.cell[a];

        struct setup setup = setup_new(context, &system, accuracy);

        for (int k = 0; k < COUNT_OF(counts); k++) {
            struct results exact = replica_results(&system, counts[k]);
            char name[64];

            (void)snprintf(name, sizeof name, "axes %u, %d replicas", periodic,
                           counts[k]);
            MUST(svante_coulomb_fix_parameter(
                setup.solver, SVANTE_DIRECT_REPLICAS, counts[k]));
            check_contract(&setup, &system, &exact, accuracy, name);
            results_free(&exact);
        }
        MUST(svante_coulomb_free_parameter(setup.solver,
                                           SVANTE_DIRECT_REPLICAS));
        check_exactly(&setup, &system, accuracy, "all images again");
        setup_free(&setup);
        system_free(&system);
    }
}

static void most_replicas(svante_context *context)
{
    struct system wire = cloud(WIRE, SVANTE_SOURCES_DIPOLES);
    struct setup setup = setup_new(context, &wire, 1e-6),
                 loaded = setup_new(context, &wire, 1e-6);
    struct results exact = replica_results(&wire, 1000);
    const char *text = NULL;

    MUST(svante_coulomb_fix_parameter(setup.solver, SVANTE_DIRECT_REPLICAS,
                                      1000));
    check_contract(&setup, &wire, &exact, 1e-6, "a thousand replicas");
    MUST(svante_coulomb_fix_parameter(setup.solver, SVANTE_DIRECT_REPLICAS, 1));
    MUST(svante_coulomb_tune(setup.solver));
    MUST(svante_coulomb_format_plan(setup.solver, &text));
    MUST(svante_coulomb_fix_parameter(loaded.solver, SVANTE_DIRECT_REPLICAS,
                                      1000));
    MUST(svante_coulomb_parse_plan(loaded.solver, text, NULL));
    check_contract(&loaded, &wire, &exact, 1e-6, "whatever a loaded plan has");
    results_free(&exact);
    setup_free(&loaded);
    setup_free(&setup);
    system_free(&wire);
}

/* One store with both, as magnetic dipoles beside charges are. */
static void choice_of_sources(svante_context *context)
{
    struct system both = cloud(SLAB, SVANTE_SOURCES_BOTH),
                  charges = cloud(SLAB, SVANTE_SOURCES_CHARGES),
                  dipoles = cloud(SLAB, SVANTE_SOURCES_DIPOLES);
    struct setup setup = setup_new(context, &both, 1e-5);

    MUST(svante_coulomb_set_sources(setup.solver, SVANTE_SOURCES_AUTO));
    tap_refused(context,
                svante_coulomb_compute(setup.solver, SVANTE_OUTPUT_FORCE),
                SVANTE_ERROR_STATE, "svante_coulomb_set_sources");
    tap_refused(context,
                svante_coulomb_set_sources(setup.solver, (svante_sources)4),
                SVANTE_ERROR_ARGUMENT, "4");
    MUST(svante_coulomb_set_sources(setup.solver, SVANTE_SOURCES_CHARGES));
    check_exactly(&setup, &charges, 1e-5, "the charges alone");
    MUST(svante_coulomb_set_sources(setup.solver, SVANTE_SOURCES_DIPOLES));
    check_exactly(&setup, &dipoles, 1e-5, "the dipoles alone");
    MUST(svante_coulomb_set_sources(setup.solver, SVANTE_SOURCES_BOTH));
    check_exactly(&setup, &both, 1e-5, "both");
    setup_free(&setup);
    system_free(&dipoles);
    system_free(&charges);
    system_free(&both);
}

/* Each output alone takes its own path through the kernels. */
static void single_outputs(svante_context *context)
{
    for (int k = 0; k < 2; k++) {
        struct system system = cloud(k ? BULK : OPEN, SVANTE_SOURCES_BOTH);
        struct setup setup =
            setup_for(context, &system,
                      k ? SVANTE_COULOMB_P3M : SVANTE_COULOMB_DIRECT, 1e-5);

        MUST(svante_coulomb_set_prefactor(setup.solver, -0.5));
        for (unsigned bit = 1; bit < SVANTE_OUTPUT_ALL; bit *= 2)
            MUST(svante_coulomb_compute(setup.solver, bit));
        MUST(svante_coulomb_set_prefactor(setup.solver, 1.5));
        MUST(svante_coulomb_compute(setup.solver, SVANTE_OUTPUT_ALL));

        struct results got = read_results(setup.particles),
                       exact = exact_results(&system);

        check_errors(contract_errors(&system, &got, &exact), 2e-5,
                     "outputs add, each with its prefactor");
        results_free(&exact);
        results_free(&got);
        setup_free(&setup);
        system_free(&system);
    }
}

static void refusals(svante_context *context)
{
    static const double bad_counts[] = {-1, 0.5, 1001};
    struct system wire = cloud(WIRE, SVANTE_SOURCES_DIPOLES);
    struct setup setup = setup_for(context, &wire, SVANTE_COULOMB_MMM1D, 1e-4);
    svante_coulomb *solver = setup.solver;

    tap_refused(context, svante_coulomb_tune(solver), SVANTE_ERROR_UNSUPPORTED,
                "dipoles");
    MUST(svante_coulomb_set_method(solver, SVANTE_COULOMB_DIRECT));
    tap_refused(context, svante_coulomb_tune(solver), SVANTE_ERROR_UNSUPPORTED,
                "replicas");
    for (int k = 0; k < COUNT_OF(bad_counts); k++)
        tap_refused(context,
                    svante_coulomb_fix_parameter(solver, SVANTE_DIRECT_REPLICAS,
                                                 bad_counts[k]),
                    SVANTE_ERROR_ARGUMENT, "from 0 to 1000");
    MUST(svante_coulomb_fix_parameter(solver, SVANTE_DIRECT_REPLICAS, 2));
    MUST(svante_coulomb_set_method(solver, SVANTE_COULOMB_P3M));
    tap_refused(context, svante_coulomb_tune(solver), SVANTE_ERROR_UNSUPPORTED,
                "replicas is fixed, but P3M has none");
    MUST(svante_coulomb_free_parameter(solver, SVANTE_DIRECT_REPLICAS));
    MUST(svante_coulomb_fix_parameter(solver, SVANTE_P3M_ORDER, 3));
    tap_refused(context, svante_coulomb_tune(solver), SVANTE_ERROR_ARGUMENT,
                "of 4 or more");
    MUST(svante_coulomb_free_parameter(solver, SVANTE_P3M_ORDER));
    MUST(svante_coulomb_set_method(solver, SVANTE_COULOMB_AUTO));
    tap_refused(context,
                svante_coulomb_compute_batch(solver, 1, &wire.count, wire.cell,
                                             SVANTE_OUTPUT_FORCE, NULL, NULL),
                SVANTE_ERROR_UNSUPPORTED, "dipoles");

    const double kept = wire.dipole[7][1];

    wire.dipole[7][1] = NAN;
    tap_refused(context,
                svante_particles_set(setup.particles, SVANTE_DIPOLE,
                                     wire.dipole, SVANTE_DOUBLE, SVANTE_HOST, 0,
                                     0),
                SVANTE_ERROR_DATA, "index 7");
    wire.dipole[7][1] = wire.dipole[8][1] = 1e200;
    write_doubles(setup.particles, SVANTE_DIPOLE, wire.dipole);
    tap_refused(context, svante_coulomb_compute(solver, SVANTE_OUTPUT_FORCE),
                SVANTE_ERROR_DATA, "overflow");
    wire.dipole[7][1] = wire.dipole[8][1] = kept;
    write_doubles(setup.particles, SVANTE_DIPOLE, wire.dipole);
    check_exactly(&setup, &wire, 1e-4, "the solver still works");
    setup_free(&setup);
    system_free(&wire);
}

static void no_replicas_of_charges(svante_context *context)
{
    struct system system = cloud(BULK, SVANTE_SOURCES_CHARGES);
    struct setup setup = setup_new(context, &system, 1e-4);

    MUST(svante_coulomb_fix_parameter(setup.solver, SVANTE_DIRECT_REPLICAS, 1));
    tap_refused(context, svante_coulomb_tune(setup.solver),
                SVANTE_ERROR_UNSUPPORTED, "only a sum with dipoles");
    setup_free(&setup);
    system_free(&system);
}

static void estimate_of_rounding(svante_context *context)
{
    struct system system =
        cloud_system(&(struct kind){OPEN, SVANTE_SOURCES_DIPOLES, ""},
                     (const int64_t[]){8, 8, 8}, 2);
    struct setup setup =
        setup_for(context, &system, SVANTE_COULOMB_DIRECT, 1e-5);
    struct results got = compute_results(&setup, SVANTE_OUTPUT_FORCE),
                   exact = exact_results(&system);
    const double error = contract_errors(&system, &got, &exact).force,
                 estimate = solver_figure(setup.solver,
                                          SVANTE_COULOMB_ESTIMATED_ERROR);

    tap_ok(plan_precision(setup.solver) == SVANTE_PRECISION_MIXED,
           "the direct sum takes mixed precision");
    tap_at_most(error, estimate, "its estimate is above the truth");
    tap_at_most(estimate, 3 * error, "but not far");
    results_free(&got);
    results_free(&exact);
    setup_free(&setup);
    system_free(&system);
}

int main(void)
{
    ON_BOTH(close_pairs);
    ON_BOTH(lattice_constants);
    ON_BOTH(replicas);
    ON_BOTH(most_replicas);
    ON_BOTH(choice_of_sources);
    ON_BOTH(single_outputs);
    ON_BOTH(estimate_of_rounding);
    ON_BOTH(refusals);
    ON_BOTH(no_replicas_of_charges);
    return tap_done();
}
