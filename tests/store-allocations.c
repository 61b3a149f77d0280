/* The particle store when memory runs out. */
#include "support/allocations.h"

static double store(svante_context *context)
{
    const double charge[] = {1, -2, 4};
    const int64_t id[] = {30, 10, 20};
    double kept[5];
    svante_particles *particles = NULL;

    SURVIVE(svante_particles_create(context, 3, &particles));
    SURVIVE(svante_particles_set(particles, SVANTE_ID, id, SVANTE_INT64,
                                 SVANTE_HOST, 0, 0));
    SURVIVE(svante_particles_set(particles, SVANTE_CHARGE, charge,
                                 SVANTE_DOUBLE, SVANTE_HOST, 0, 0));
    SURVIVE(svante_particles_set_count(particles, 5));
    SURVIVE(svante_particles_get(particles, SVANTE_CHARGE, kept, SVANTE_DOUBLE,
                                 SVANTE_HOST, 0, 0, SVANTE_OVERWRITE));
    svante_particles_destroy(particles);
    return kept[0] + kept[1] + kept[2] + kept[3] + kept[4];
}

int main(void)
{
    SWEEP_ALLOCATIONS(store, 0);
    return tap_done();
}
