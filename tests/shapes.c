/* Seeded random systems, chosen to be awkward, against the plain image sum. */
#include "math/random.h"
#include "support/image_sum.h"

#include <stdio.h>
#include <stdlib.h>

#define SWEEP_SYSTEMS 24

static struct system needle(void)
{
    return random_system(400, 1.0, 1e4, true, 1);
}

static struct system line(void)
{
    return random_system(300, 0.0, 50.0, true, 2);
}

static struct system pancake(void)
{
    return random_system(400, 40.0, 1.0, true, 3);
}

static struct system sparse_pancake(void)
{
    return random_system(200, 1e5, 1.0, true, 4);
}

static struct system moved(struct system system, double x, double y, double z)
{
    for (int64_t i = 0; i < system.count; i++) {
        system.position[i][0] += x;
        system.position[i][1] += y;
        system.position[i][2] += z;
    }
    return system;
}

static struct system far_from_origin(void)
{
    return moved(random_system(300, 7.0, 9.7, true, 5), 3e9, -1e8, 7e10);
}

static struct system open_far_from_origin(void)
{
    return moved(random_system(300, 7.0, 9.7, false, 6), -2e10, 1e9, 5e9);
}

static struct system unwrapped(void)
{
    struct system system = random_system(300, 5.0, 6.1, true, 7);

    for (int64_t i = 0; i < system.count; i++)
        system.position[i][2] += 6.1 * (double)(i * i - 40000);
    return system;
}

static struct system close_pair(double gap, bool wire)
{
    struct system system = random_system(300, 10.0, 10.0, wire, 8);

    for (int a = 0; a < 3; a++)
        system.position[7][a] = system.position[200][a] + gap;
    return system;
}

static struct system pair_at_1e_4(void)
{
    return close_pair(1e-4, true);
}

static struct system open_pair_at_1e_10(void)
{
    return close_pair(1e-10, false);
}

static struct system pair_across_the_cell(void)
{
    struct system system = random_system(100, 3.0, 10.3, true, 9);

    for (int a = 0; a < 2; a++)
        system.position[0][a] = system.position[1][a];
    system.position[0][2] = 10.3 / 2 - 1e-7;
    system.position[1][2] = -10.3 / 2 + 1e-7;
    return system;
}

static struct system outlier(void)
{
    struct system system = random_system(300, 5.0, 5.0, false, 10);

    system.position[0][0] = 1e9;
    return system;
}

static struct system like_charges(void)
{
    struct system system = random_system(400, 6.0, 12.0, true, 11);

    for (int64_t i = 0; i < system.count; i++)
        system.charge[i] = 0.1;
    return system;
}

static struct system layers_of_charge(void)
{
    struct system system = random_system(400, 4.0, 12.0, true, 12);

    for (int64_t i = 0; i < system.count; i++)
        system.charge[i] = (int)(system.position[i][2] / 1.5) % 2 ? 1.0 : -1.0;
    return system;
}

static struct system one_large_charge(void)
{
    struct system system = random_system(300, 8.0, 8.0, true, 13);

    for (int64_t i = 0; i < system.count; i += 3)
        system.charge[i] = 0.0;
    system.charge[1] = 1e4;
    return system;
}

static struct system crystal(void)
{
    return lattice_system((const int64_t[]){4, 4, 24}, 0.0, true, 0);
}

static struct system even_chain(void)
{
    return lattice_system((const int64_t[]){1, 1, 300}, 0.0, true, 0);
}

static struct system si_units(void)
{
    struct system system = random_system(200, 3e-9, 2e-9, true, 14);

    for (int64_t i = 0; i < system.count; i++)
        system.charge[i] *= 1.602176634e-19;
    return system;
}

static struct system along(int axis, double x, double y, double z)
{
    struct system system = random_system(250, 6.0, 6.0, false, 15);
    const double vector[3] = {x, y, z};

    for (int a = 0; a < 3; a++)
        system.cell[3 * axis + a] = vector[a];
    system.periodic = 1U << axis;
    return system;
}

static struct system along_x(void)
{
    return along(0, 6.0, 0.0, 0.0);
}

static struct system along_minus_y(void)
{
    return along(1, 0.0, -7.0, 0.0);
}

static struct system tilted(void)
{
    return moved(along(2, 3.1, -4.7, 5.3), 1e4, 2e3, -5e3);
}

static struct system two_charges(void)
{
    return random_system(2, 1.0, 3.0, true, 16);
}

#define SHAPE(name) \
    {               \
#name, name \
    }

static const struct {
    const char *name;
    struct system (*make)(void);
} shapes[] = {SHAPE(needle),
              SHAPE(line),
              SHAPE(pancake),
              SHAPE(sparse_pancake),
              SHAPE(far_from_origin),
              SHAPE(open_far_from_origin),
              SHAPE(unwrapped),
              SHAPE(pair_at_1e_4),
              SHAPE(open_pair_at_1e_10),
              SHAPE(pair_across_the_cell),
              SHAPE(outlier),
              SHAPE(like_charges),
              SHAPE(layers_of_charge),
              SHAPE(one_large_charge),
              SHAPE(crystal),
              SHAPE(even_chain),
              SHAPE(si_units),
              SHAPE(along_x),
              SHAPE(along_minus_y),
              SHAPE(tilted),
              SHAPE(two_charges)};

static void check_at(svante_context *context, const struct system *system,
                     const struct results *exact, double accuracy,
                     const char *name)
{
    struct setup setup = setup_new(context, system, accuracy);

    check_contract(&setup, system, exact, accuracy, name);
    setup_free(&setup);
}

static void awkward_shapes(svante_context *context)
{
    static const double accuracies[] = {1e-2, 1e-5, 1e-9, 1e-12};

    for (int i = 0; i < COUNT_OF(shapes); i++) {
        struct system system = shapes[i].make();
        struct results exact = exact_results(&system);

        for (int k = 0; k < COUNT_OF(accuracies); k++)
            check_at(context, &system, &exact, accuracies[k], shapes[i].name);
        results_free(&exact);
        system_free(&system);
    }
}

static double log_uniform(uint64_t *seed, double low, double high)
{
    return low * pow(high / low, random_uniform(seed));
}

static void sweep(svante_context *context)
{
    uint64_t seed = 2025;

    for (int k = 0; k < SWEEP_SYSTEMS; k++) {
        const int64_t count = (int64_t)log_uniform(&seed, 3, 600);
        const double height = log_uniform(&seed, 1e-2, 1e3);
        const double width = height * log_uniform(&seed, 1e-2, 30);
        const double squeeze = log_uniform(&seed, 1e-3, 1);
        const double accuracy = log_uniform(&seed, 1e-11, 1e-2);
        struct system system =
            random_system(count, width, height, k % 4 != 0, random_bits(&seed));
        char name[96];

        for (int64_t i = 0; i < count; i += 2)
            for (int a = 0; a < 3; a++)
                system.position[i][a] *= squeeze;

        struct results exact = exact_results(&system);

        (void)snprintf(name, sizeof name,
                       "%d charges, %.2g by %.2g, half squeezed to %.2g",
                       (int)count, width, height, squeeze);
        check_at(context, &system, &exact, accuracy, name);
        results_free(&exact);
        system_free(&system);
    }
}

/* Rows of charges on the axis, and just inside, on and just beyond the radius.
 */
static void at_switch_radius(svante_context *context)
{
    static const double radii[] = {0.25, 1.0, 4.0, 8.0};

    for (int r = 0; r < COUNT_OF(radii); r++) {
        const double rows[] = {0.0, radii[r], -nextafter(radii[r], 0.0),
                               radii[r] * (1 + 1e-7)};
        struct system system = random_system(160, 0.0, 8.0, true, 17);

        for (int64_t i = 0; i < system.count; i++)
            system.position[i][i % 8 / 4] = rows[i % 4];

        struct results exact = exact_results(&system);

        for (int digits = 5; digits <= 9; digits += 4) {
            const double accuracy = pow(10.0, -digits);
            struct setup setup = setup_new(context, &system, accuracy);

            MUST(svante_coulomb_fix_parameter(
                setup.solver, SVANTE_MMM1D_SWITCH_RADIUS, radii[r]));
            check_contract(&setup, &system, &exact, accuracy,
                           "pairs at the switch radius");
            setup_free(&setup);
        }
        results_free(&exact);
        system_free(&system);
    }
}

/* Large enough for distant tiles, several bands, and a last tile that is not
 * full. */
static void many_tiles(svante_context *context)
{
    static const int64_t sites[][3] = {
        {7, 9, 133}, {21, 20, 20}, {53, 53, 3}, {19, 21, 23}};

    for (int i = 0; i < COUNT_OF(sites); i++)
        for (int digits = 5; digits <= 9; digits += 4) {
            if (!has_turn(i + digits))
                continue;

            struct system system = lattice_system(sites[i], 0.5, i < 3, 18);
            struct setup setup =
                setup_for(context, &system,
                          i < 3 ? SVANTE_COULOMB_MMM1D : SVANTE_COULOMB_DIRECT,
                          pow(10.0, -digits));
            struct results got = compute_results(&setup, SVANTE_OUTPUT_FORCE);

            tap_at_most(
                sampled_force_error(&system, got.force, 48),
                solver_figure(setup.solver, SVANTE_COULOMB_ESTIMATED_ERROR),
                "lattice %d at 1e-%d is within its estimate", i, digits);
            tap_at_most(
                solver_figure(setup.solver, SVANTE_COULOMB_ESTIMATED_ERROR),
                pow(10.0, -digits), "which is within the request");
            results_free(&got);
            setup_free(&setup);
            system_free(&system);
        }
}

/* Large enough to be audited, and all its pairs in planes. Its ends meet, so no
 * charge feels a force along z. */
static void large_crystal(svante_context *context)
{
    struct system system =
        lattice_system((const int64_t[]){10, 10, 58}, 0.0, true, 0);

    for (int digits = 6; digits <= 12; digits += 3) {
        if (!has_turn(digits / 3))
            continue;

        const double accuracy = 4 * pow(10.0, -digits);
        struct setup setup =
            setup_for(context, &system, SVANTE_COULOMB_MMM1D, accuracy);
        struct results got = compute_results(&setup, SVANTE_OUTPUT_FORCE);
        const double estimate =
            solver_figure(setup.solver, SVANTE_COULOMB_ESTIMATED_ERROR);
        double along_sq = 0.0;

        for (int64_t i = 0; i < system.count; i++)
            along_sq += square(got.force[i][2]) / (double)system.count;
        tap_at_most(sqrt(along_sq) /
                        solver_figure(setup.solver, SVANTE_COULOMB_FORCE_SCALE),
                    estimate, "forces along z are within the estimate");
        tap_at_most(estimate, accuracy, "which is within the request");
        results_free(&got);
        setup_free(&setup);
    }
    system_free(&system);
}

static double strained_energy(int row, int column, double strain)
{
    struct system system = along(1, 1.0, 5.0, -2.0);

    system.count = 12;
    for (int64_t i = 0; i < system.count; i++)
        system.position[i][row] += strain * system.position[i][column];
    system.cell[3 + row] += strain * system.cell[3 + column];

    struct results exact = exact_results(&system);
    const double energy = exact.energy;

    results_free(&exact);
    system_free(&system);
    return energy;
}

static void virial_is_strain_derivative(svante_context *context)
{
    const double step = 1e-5;
    struct system system = along(1, 1.0, 5.0, -2.0);

    system.count = 12;

    struct setup setup = setup_new(context, &system, 1e-10);
    struct results got = compute_results(&setup, SVANTE_OUTPUT_VIRIAL);

    for (int k = 0; k < 9; k++) {
        const double slope = (strained_energy(k / 3, k % 3, step) -
                              strained_energy(k / 3, k % 3, -step)) /
                             (2 * step);

        tap_at_most(fabs(got.virial[k] + slope), 1e-8, "component %d is %.6f",
                    k, -slope);
    }
    results_free(&got);
    setup_free(&setup);
    system_free(&system);
}

int main(void)
{
    ON_BOTH(awkward_shapes);
    ON_BOTH(sweep);
    ON_BOTH(at_switch_radius);
    ON_BOTH(many_tiles);
    ON_BOTH(large_crystal);
    ON_BOTH(virial_is_strain_derivative);
    return tap_done();
}
