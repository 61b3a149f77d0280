/* Awkward slabs, wires and open systems, by Ewald and on the mesh. */
#include "support/any_system.h"
#include "support/image_sum.h"

#include <stdio.h>

static const int64_t small[3] = {4, 5, 6};

/* Frees the system. */
static void check(svante_context *context, const struct kind *kind,
                  struct system system, const char *shape)
{
    /* The methods take turns at the tighter request. */
    static int turn;
    const int tight = turn++ % 2;
    struct results exact = exact_results(&system);
    char name[128];

    (void)snprintf(name, sizeof name, "%s: %s", kind->name, shape);
    check_method(context, &system, &exact, SVANTE_COULOMB_P3M,
                 tight ? 1e-8 : 1e-4, name);
    check_method(context, &system, &exact, SVANTE_COULOMB_EWALD,
                 tight ? 1e-4 : 1e-8, name);
    results_free(&exact);
    system_free(&system);
}

static struct system squeezed(const struct kind *kind, const int64_t sites[3],
                              const double factor[3])
{
    struct system system = cloud_system(kind, sites, 1);

    for (int64_t i = 0; i < system.count; i++)
        for (int a = 0; a < 3; a++)
            system.position[i][a] *= factor[a];
    return system;
}

static void degenerate(svante_context *context)
{
    for (const struct kind *kind = kinds; kind < kinds + kind_count; kind++) {
        if (!takes_kind(context, kind, 1) || kind->periodic == BULK ||
            kind->sources == SVANTE_SOURCES_BOTH)
            continue;
        check(context, kind,
              squeezed(kind, (const int64_t[]){8, 7, 1},
                       (const double[]){1, 1, 0}),
              "all at one z");
        check(context, kind,
              squeezed(kind, (const int64_t[]){1, 1, 40},
                       (const double[]){0, 0, 1}),
              "on a line along z");
        check(context, kind, cloud_system(kind, (const int64_t[]){2, 1, 1}, 2),
              "two particles");
    }
}

static void lopsided(svante_context *context)
{
    static const double shear[9] = {1, 0.9, 0.2, -0.4, 1, 0.3, 0.5, -0.6, 1};

    for (const struct kind *kind = kinds; kind < kinds + kind_count; kind++) {
        if (!takes_kind(context, kind, 0) || kind->periodic == BULK ||
            kind->sources == SVANTE_SOURCES_DIPOLES)
            continue;

        struct system like = cloud_system(kind, small, 3),
                      plates = cloud_system(kind, small, 4),
                      far = cloud_system(kind, small, 5),
                      si = cloud_system(kind, small, 6);

        for (int64_t i = 0; i < like.count; i++) {
            like.charge[i] = 0.5;
            plates.charge[i] = i < plates.count / 2 ? 1 : -1;
            si.charge[i] *= 1.602e-19;
            for (int a = 0; a < 3 && si.dipole; a++)
                si.dipole[i][a] *= 1.602e-29;
        }
        move_outwards(&plates, 0, plates.count / 2, 100.0);
        deform_system(&far, shear);
        move_outwards(&far, 0, far.count, 1e9);
        strain_system(&si, (const double[]){1e-10, 1e-10, 1e-10});
        check(context, kind, like, "all of one sign");
        check(context, kind, plates, "two distant halves of opposite sign");
        check(context, kind, far, "sheared, and far from the origin");
        check(context, kind, si, "SI units");
    }
}

/* Whole planes tie in each coordinate, and forces or energies vanish by
 * symmetry. */
static void crystals(svante_context *context)
{
    static const int64_t sites[][3] = {{2, 2, 2}, {1, 1, 12}, {6, 6, 2}};

    for (const struct kind *kind = kinds; kind < kinds + kind_count; kind++)
        for (int k = 0; k < COUNT_OF(sites); k++) {
            if (k != (kind - kinds) % 3 && !is_thorough(context))
                continue;

            struct system system = bulk_lattice(sites[k], 0.0, 0);

            system.periodic = kind->periodic;
            if (kind->sources != SVANTE_SOURCES_CHARGES)
                add_dipoles(&system, 0.0, 0);
            for (int64_t i = 0; i < system.count && system.dipole; i++)
                system.dipole[i][2] = 1.0;
            if (kind->sources == SVANTE_SOURCES_DIPOLES)
                remove_charges(&system);
            check(context, kind, system, "a crystal");
        }
}

/* In a square lattice of unit charges, each has the potential 4 zeta(1/2)
 * beta(1/2) / L by the slab's convention. Elsewhere that is 0. */
static void lone_charge(svante_context *context)
{
    static const struct {
        unsigned periodic;
        double potential;
    } cases[] = {{OPEN, 0.0}, {WIRE, 0.0}, {SLAB, -3.900264920001956 / 2}};

    for (int k = 0; k < 2 * COUNT_OF(cases); k++) {
        const svante_coulomb_method method =
            k % 2 ? SVANTE_COULOMB_P3M : SVANTE_COULOMB_EWALD;
        struct system one = bulk_lattice((const int64_t[]){1, 1, 1}, 0.5, 7);

        one.periodic = cases[k / 2].periodic;
        one.charge[0] = 1.0;

        struct setup setup = setup_for(context, &one, method, 1e-7);
        struct results got = compute_results(&setup, SVANTE_OUTPUT_ALL);

        tap_at_most(fabs(got.potential[0] - cases[k / 2].potential) +
                        rms(got.force, NULL, 1, 3),
                    1e-6, "axes %u, by %s", one.periodic, method_word(method));
        results_free(&got);
        setup_free(&setup);
        system_free(&one);
    }
}

static void nothing_to_sum(svante_context *context)
{
    for (const struct kind *kind = kinds; kind < kinds + kind_count; kind++) {
        struct system system = cloud_system(kind, small, 8);
        struct setup setup =
            setup_for(context, &system, SVANTE_COULOMB_P3M, 1e-4);
        struct results zeros = results_new(system.count);

        remove_charges(&system);
        write_doubles(setup.particles, SVANTE_CHARGE, system.charge);
        if (system.dipole)
            write_doubles(setup.particles, SVANTE_DIPOLE, zeros.force);
        MUST(svante_coulomb_set_sources(setup.solver, kind->sources));

        struct results got = compute_results(&setup, SVANTE_OUTPUT_ALL);

        MUST(svante_particles_set_count(setup.particles, 0));

        struct results none = compute_results(&setup, SVANTE_OUTPUT_ALL);

        tap_ok(same_bits(&got, &zeros) && same_bits(&none, &zeros),
               "%s: zeros without sources, and without particles", kind->name);
        results_free(&none);
        results_free(&got);
        results_free(&zeros);
        setup_free(&setup);
        system_free(&system);
    }
}

/* The memory that a mesh holds after it was checked on the system. */
static double checked_memory(svante_context *context,
                             const struct system *system, const char *name)
{
    struct setup setup = setup_for(context, system, SVANTE_COULOMB_P3M, 1e-5);
    int64_t bytes = 0;

    /* The tuner's choice would blur the comparison. */
    MUST(
        svante_coulomb_fix_parameter(setup.solver, SVANTE_COULOMB_CUTOFF, 6.0));
    MUST(svante_coulomb_fix_parameter(setup.solver, SVANTE_P3M_ORDER, 8));
    check_exactly(&setup, system, 1e-5, name);
    MUST(svante_context_get_memory(context, &bytes));
    setup_free(&setup);
    return (double)bytes;
}

static void outliers(svante_context *context)
{
    for (const struct kind *kind = kinds; kind < kinds + kind_count; kind++) {
        if (!takes_kind(context, kind, 1) || kind->periodic == BULK ||
            kind->sources == SVANTE_SOURCES_DIPOLES)
            continue;

        struct system system = cloud_system(kind, small, 9);
        const double plain = checked_memory(context, &system, kind->name);
        double most = 0.0;

        /* They gather: one, then two neighbours on the other side, then one. */
        for (int64_t k = 0; k < 3; k++) {
            move_outwards(&system, 10 * k, 1 + k % 2,
                          pow(-1e3, (double)k) * 1e4);
            most = fmax(most, checked_memory(context, &system, "outliers"));
        }
        tap_at_most(most / plain, 4.0,
                    "%s: outliers at up to 1e9 sizes take little memory",
                    kind->name);
        system_free(&system);
    }
}

int main(void)
{
    ON_BOTH(degenerate);
    ON_BOTH(lopsided);
    ON_BOTH(crystals);
    ON_BOTH(lone_charge);
    ON_BOTH(nothing_to_sum);
    ON_BOTH(outliers);
    return tap_done();
}
