/* The tests' own sums, against the reference files and their definitions. */
#include "support/bulk_system.h"
#include "support/image_sum.h"
#include "support/pair_sum.h"
#include "support/references.h"

#include <stdlib.h>
#include <string.h>

static void files(void)
{
    for (int i = 0; i < reference_count; i++) {
        struct reference reference = load_reference(reference_names[i]);
        const struct system *system = &reference.system;

        check_errors(
            contract_errors(system, &reference.summed, &reference.exact), 2e-13,
            reference_names[i]);
        reference_free(&reference);
    }
}

/* Charged, and in a skewed cell that lies along no axis. */
static struct system mixture(int64_t count, unsigned periodic)
{
    static const double cell[9] = {3, 1, -0.5, 0.7, 2.5, 1, -1, 0.4, 3.5};
    struct system system = gas_system(count, cell, 1);

    system.periodic = periodic;
    system.charge[0] += 1.0;
    add_dipoles(&system, 1.0, 2);
    return system;
}

static double energy_of(struct system system)
{
    struct results exact = exact_results(&system);
    const double energy = exact.energy;

    results_free(&exact);
    system_free(&system);
    return energy;
}

#define VARIABLES 16

/* The strain, then one particle's position, dipole and charge. */
static struct system varied(unsigned periodic, int variable, double step)
{
    struct system system = mixture(5, periodic);
    double strain[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};

    if (variable < 9) {
        strain[variable] += step / 2;
        strain[variable % 3 * 3 + variable / 3] += step / 2;
        deform_system(&system, strain);
    } else if (variable < 12) {
        system.position[1][variable - 9] += step;
    } else if (variable < 15) {
        system.dipole[1][variable - 12] += step;
    } else {
        system.charge[1] -= step;
    }
    return system;
}

static void derivatives(unsigned periodic)
{
    const double step = 1e-4;
    struct system system = mixture(5, periodic);
    struct results exact = exact_results(&system);
    double expected[VARIABLES], found[VARIABLES];

    memcpy(expected, exact.virial, sizeof exact.virial);
    memcpy(expected + 9, exact.force[1], sizeof *exact.force);
    memcpy(expected + 12, exact.field[1], sizeof *exact.field);
    expected[15] = exact.potential[1];
    for (int v = 0; v < VARIABLES; v++)
        found[v] = (8 * (energy_of(varied(periodic, v, -step)) -
                         energy_of(varied(periodic, v, step))) -
                    energy_of(varied(periodic, v, -2 * step)) +
                    energy_of(varied(periodic, v, 2 * step))) /
                   (12 * step);
    tap_at_most(
        rms(found, expected, 1, VARIABLES) / rms(expected, NULL, 1, VARIABLES),
        1e-9, "axes %u: all results are derivatives of the energy", periodic);
    results_free(&exact);
    system_free(&system);
}

/* A vacuum that the slab's sum narrows, against one that bulk has in full. */
static void distant_layers(void)
{
    struct system slab = mixture(12, SVANTE_PERIODIC_A | SVANTE_PERIODIC_B);
    const struct geometry geometry = geometry_of(&slab);
    const double distance = 100.0;

    for (int64_t i = 0; i < slab.count; i += 2)
        for (int a = 0; a < 3; a++)
            slab.position[i][a] += distance * geometry.vector[2][a];

    struct system rungs = system_new(9, 0.0);

    /* Uncharged particles in the vacuum keep it from being narrowed. */
    for (int64_t i = 0; i < rungs.count; i++)
        for (int a = 0; a < 3; a++)
            rungs.position[i][a] =
                0.1 * (double)(i + 1) * distance * geometry.vector[2][a];

    struct system bridged = joined_system(&slab, &rungs);
    struct results narrowed = exact_results(&slab),
                   whole = exact_results(&bridged);

    check_errors(contract_errors(&slab, &narrowed, &whole), 1e-12,
                 "a slab of two distant layers");
    results_free(&narrowed);
    results_free(&whole);
    system_free(&bridged);
    system_free(&rungs);
    system_free(&slab);
}

int main(void)
{
    files();
    for (unsigned periodic = 0; periodic <= BULK; periodic++)
        derivatives(periodic);
    distant_layers();
    return tap_done();
}
