/* Probes, scaled pairs and the virial, with open axes and with dipoles. */
#include "support/any_system.h"
#include "support/image_sum.h"
#include "support/pair_sum.h"

#include <stdio.h>
#include <string.h>

#define PAIRS 60

/* With a net charge, in a cell that lies along no axis. */
static struct system sheared_cloud(const struct kind *kind,
                                   const int64_t sites[3])
{
    static const double shear[9] = {1, 0.3, 0.2, -0.1, 1, 0.3, 0.2, -0.2, 1};
    struct system system = cloud_system(kind, sites, 1);

    deform_system(&system, shear);
    system.charge[0] *= 3.5;
    return system;
}

static svante_coulomb_method method_for(const struct kind *kind)
{
    return (kind - kinds) % 3 == 1 ? SVANTE_COULOMB_EWALD : SVANTE_COULOMB_P3M;
}

static void probe_around(svante_context *context, const struct setup *setup,
                         const struct system *system, const char *kind_name)
{
    static const struct {
        int64_t count;
        double width, distance;
        const char *name;
    } groups[] = {{40, 8.0, 0.0, "inside"},
                  {200, 40.0, -15.0, "in and around"},
                  {20, 8.0, 1e3, "far outside"}};

    for (int k = 0; k < COUNT_OF(groups); k++) {
        struct system points = random_system(groups[k].count, groups[k].width,
                                             groups[k].width, false, 2);
        char name[96];

        points.periodic = system->periodic;
        memcpy(points.cell, system->cell, sizeof points.cell);
        /* One stays inside: far from a slab, dipoles have no field at all. */
        move_outwards(&points, system->dipole != NULL,
                      points.count - (system->dipole != NULL),
                      groups[k].distance);
        (void)snprintf(name, sizeof name, "%s %s", groups[k].name, kind_name);
        check_probes(context, setup, system, &points, 1e-5, name);
        system_free(&points);
    }
}

static void probes(svante_context *context)
{
    for (const struct kind *kind = kinds; kind < kinds + kind_count; kind++) {
        if (!takes_kind(context, kind, 0))
            continue;

        struct system system = sheared_cloud(kind, (const int64_t[]){4, 4, 5});
        struct setup setup =
            setup_for(context, &system, method_for(kind), 1e-5);
        svante_particles *point = NULL;

        if ((kind - kinds) % 4 < 2)
            probe_around(context, &setup, &system, kind->name);
        check_exactly(&setup, &system, 1e-5, kind->name);
        move_outwards(&system, 5, 1, 1e4);
        store_system(setup.particles, &system);
        probe_around(context, &setup, &system, kind->name);
        MUST(svante_particles_create(context, 1, &point));
        for (int64_t i = 4; i <= 5; i++) {
            write_doubles(point, SVANTE_POSITION, system.position[i]);
            tap_refused(
                context,
                svante_coulomb_probe(setup.solver, point, SVANTE_OUTPUT_FIELD),
                SVANTE_ERROR_DATA, i == 4 ? "at index 4" : "at index 5");
        }
        check_exactly(&setup, &system, 1e-5, "after the probes");
        svante_particles_destroy(point);
        setup_free(&setup);
        system_free(&system);
    }
}

/* The pairs lie at any distance. One joins an outlier to the cloud, and one
 * joins two outliers. */
static void scaled_pairs(svante_context *context)
{
    int64_t ids[PAIRS][2];
    double scale[PAIRS];

    for (int k = 0; k < PAIRS; k++) {
        ids[k][0] = k / 2;
        ids[k][1] = 30 + k * 7 % 47;
        scale[k] = k % 3 * 0.4;
    }
    for (const struct kind *kind = kinds; kind < kinds + kind_count; kind++) {
        if (!takes_kind(context, kind, 1))
            continue;

        const double accuracy = (kind - kinds) % 4 < 2 ? 1e-8 : 1e-4;
        struct system system = sheared_cloud(kind, (const int64_t[]){4, 4, 5});

        move_outwards(&system, 0, 1, 500.0);
        move_outwards(&system, 30, 1, 500.0);

        struct results exact = exact_results(&system);

        for (int k = 0; k < PAIRS; k++)
            add_pair(&system, ids[k][0], ids[k][1], scale[k] - 1, 0.0, &exact);
        for (int automatic = 0; automatic < 2; automatic++) {
            struct setup setup = setup_for(
                context, &system,
                automatic ? SVANTE_COULOMB_AUTO : method_for(kind), accuracy);

            MUST(svante_coulomb_set_exclusions(setup.solver, PAIRS, ids[0],
                                               scale));
            check_contract(&setup, &system, &exact, accuracy, kind->name);
            setup_free(&setup);
        }
        results_free(&exact);
        system_free(&system);
    }
}

static const double strain[9] = {0.9, 0.4,  -0.7, 0.4, -0.5,
                                 0.2, -0.7, 0.2,  0.6};

static double strained_energy(const struct setup *setup,
                              const struct kind *kind, double amount)
{
    struct system system = sheared_cloud(kind, (const int64_t[]){2, 3, 2});
    double matrix[9], energy = 0.0;

    for (int k = 0; k < 9; k++)
        matrix[k] = (k % 4 == 0) + amount * strain[k];
    deform_system(&system, matrix);
    store_system(setup->particles, &system);
    MUST(svante_coulomb_compute(setup->solver,
                                SVANTE_OUTPUT_ENERGY | SVANTE_OUTPUT_VIRIAL));
    MUST(svante_coulomb_get_energy(setup->solver, &energy));
    system_free(&system);
    return energy;
}

static void virial_is_strain_derivative(svante_context *context)
{
    const double step = 1e-4;

    for (const struct kind *kind = kinds; kind < kinds + kind_count; kind++) {
        if (!takes_kind(context, kind, 0))
            continue;

        struct system system = sheared_cloud(kind, (const int64_t[]){2, 3, 2});
        struct setup setup =
            setup_for(context, &system, method_for(kind), 1e-10);
        const double above = strained_energy(&setup, kind, step),
                     below = strained_energy(&setup, kind, -step);
        double virial[9], sum = (above - below) / (2 * step);

        strained_energy(&setup, kind, 0.0);
        MUST(svante_coulomb_get_virial(setup.solver, virial));
        for (int k = 0; k < 9; k++)
            sum += virial[k] * strain[k];
        tap_at_most(fabs(sum) / rms(virial, NULL, 1, 9), 1e-5, "%s",
                    kind->name);
        setup_free(&setup);
        system_free(&system);
    }
}

/* The second pair is two outliers, which the mesh does not see. */
static void coincident(svante_context *context)
{
    for (const struct kind *kind = kinds; kind < kinds + kind_count; kind++)
        for (int far = 0; far < 2; far++) {
            struct system system =
                cloud_system(kind, (const int64_t[]){4, 4, 5}, 3);
            struct setup setup =
                setup_for(context, &system, method_for(kind), 1e-3);

            move_outwards(&system, 17, 1, far * 1e4);
            memcpy(system.position[61], system.position[17],
                   sizeof *system.position);
            store_system(setup.particles, &system);
            tap_refused(context,
                        svante_coulomb_compute(setup.solver, SVANTE_OUTPUT_ALL),
                        SVANTE_ERROR_DATA, "indices 17 and 61 coincide");
            setup_free(&setup);
            system_free(&system);
        }
}

static void long_range_needs_bulk(svante_context *context)
{
    for (const struct kind *kind = kinds; kind < kinds + kind_count; kind++) {
        struct system system =
            cloud_system(kind, (const int64_t[]){2, 2, 2}, 4);
        struct setup setup = setup_new(context, &system, 1e-3);

        MUST(svante_coulomb_set_part(setup.solver, SVANTE_COULOMB_LONG_RANGE));
        tap_refused(context,
                    svante_coulomb_compute(setup.solver, SVANTE_OUTPUT_FORCE),
                    SVANTE_ERROR_UNSUPPORTED, "long-range");
        setup_free(&setup);
        system_free(&system);
    }
}

int main(void)
{
    ON_BOTH(probes);
    ON_BOTH(scaled_pairs);
    ON_BOTH(virial_is_strain_derivative);
    ON_BOTH(coincident);
    ON_BOTH(long_range_needs_bulk);
    return tap_done();
}
