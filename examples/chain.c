/* The Madelung constant of a chain of alternating charges, which is 2 ln 2, and
 * the force on a charge that is then pushed off the axis.
 *
 *     cc chain.c $(pkg-config --cflags --libs svante) */
#include <stdio.h>
#include <stdlib.h>
#include <svante.h>

#define COUNT 100

struct ion {
    double position[3], force[3];
    float charge;
};

static svante_context *context;

static void check(svante_status status)
{
    if (status == SVANTE_OK)
        return;
    (void)fprintf(stderr, "chain: %s\n", svante_context_message(context));
    exit(EXIT_FAILURE);
}

static void compute(svante_particles *particles, svante_coulomb *solver,
                    struct ion *ions)
{
    check(svante_particles_set(particles, SVANTE_POSITION, ions->position,
                               SVANTE_DOUBLE, SVANTE_HOST, sizeof *ions, 0));
    check(svante_particles_clear(particles, SVANTE_OUTPUT_ALL));
    check(svante_coulomb_compute(solver,
                                 SVANTE_OUTPUT_FORCE | SVANTE_OUTPUT_ENERGY));
    check(svante_particles_get(particles, SVANTE_FORCE, ions->force,
                               SVANTE_DOUBLE, SVANTE_HOST, sizeof *ions, 0,
                               SVANTE_OVERWRITE));
}

int main(void)
{
    static struct ion ions[COUNT];
    const double cell[9] = {0, 0, 0, 0, 0, 0, 0, 0, COUNT};
    svante_particles *particles = NULL;
    svante_coulomb *solver = NULL;
    double energy = 0.0;

    for (int i = 0; i < COUNT; i++) {
        ions[i].position[2] = i;
        ions[i].charge = i % 2 ? -1.0F : 1.0F;
    }
    check(svante_context_create(&context));
    check(svante_particles_create(context, COUNT, &particles));
    check(svante_particles_set_cell(particles, cell, SVANTE_PERIODIC_C));
    check(svante_particles_set(particles, SVANTE_CHARGE, &ions->charge,
                               SVANTE_FLOAT, SVANTE_HOST, sizeof *ions, 0));
    check(svante_coulomb_create(particles, &solver));
    check(svante_coulomb_set_accuracy(solver, 1e-10, 0.0));

    compute(particles, solver, ions);
    check(svante_coulomb_get_energy(solver, &energy));
    printf("Madelung constant %.9f\n", -2 * energy / COUNT);

    ions[0].position[0] = 0.1;
    compute(particles, solver, ions);
    printf("restoring force   %.9f\n", ions[0].force[0]);

    svante_coulomb_destroy(solver);
    svante_particles_destroy(particles);
    svante_context_destroy(context);
    return EXIT_SUCCESS;
}
