/* The context and the particle store when memory runs out. */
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

/* With gaps, in other types, and from one pointer a component. */
static double layouts(svante_context *context)
{
    const float x[] = {1, 0, 2}, y[] = {3, 0, 4}, z[] = {5, 0, 6};
    const int32_t species[] = {7, 8};
    double by_axis[3][2] = {{0}};
    float mass[2] = {0};
    int64_t wide[2] = {0};
    svante_particles *particles = NULL;

    SURVIVE(svante_particles_create(context, 2, &particles));
    SURVIVE(svante_particles_set_components(
        particles, SVANTE_POSITION, (const void *const[]){x, y, z},
        SVANTE_FLOAT, SVANTE_HOST, 2 * sizeof *x));
    SURVIVE(svante_particles_set(particles, SVANTE_SPECIES, species + 1,
                                 SVANTE_INT32, SVANTE_HOST,
                                 -(int64_t)sizeof *species, 0));
    SURVIVE(svante_particles_clear(particles, SVANTE_OUTPUT_ALL));
    SURVIVE(svante_particles_get(particles, SVANTE_POSITION, by_axis,
                                 SVANTE_DOUBLE, SVANTE_HOST, 0, sizeof *by_axis,
                                 SVANTE_ADD));
    SURVIVE(svante_particles_get_components(
        particles, SVANTE_POSITION,
        (void *const[]){by_axis[0], by_axis[1], by_axis[2]}, SVANTE_DOUBLE,
        SVANTE_HOST, 0, SVANTE_ADD));
    SURVIVE(svante_particles_get(particles, SVANTE_MASS, mass, SVANTE_FLOAT,
                                 SVANTE_HOST, 0, 0, SVANTE_ADD));
    SURVIVE(svante_particles_get(particles, SVANTE_SPECIES, wide, SVANTE_INT64,
                                 SVANTE_HOST, 0, 0, SVANTE_OVERWRITE));
    svante_particles_destroy(particles);
    return by_axis[0][0] + by_axis[2][1] + (double)mass[1] + (double)wide[0];
}

int main(void)
{
    SWEEP_ALLOCATIONS(store, 0);
    SWEEP_ALLOCATIONS(layouts, 0);
    return tap_done();
}
