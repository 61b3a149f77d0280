/* Dynamics with forces of one's own: seven Morse atoms are heated until they
 * melt, and then cooled into their best shape, a pentagonal bipyramid.
 *
 *     cc morse.c $(pkg-config --cflags --libs svante) -lm */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <svante.h>

#define COUNT 7
#define STIFFNESS 3.0

static svante_context *context;

static void check(svante_status status)
{
    if (status == SVANTE_OK)
        return;
    (void)fprintf(stderr, "morse: %s\n", svante_context_message(context));
    exit(EXIT_FAILURE);
}

static int morse(void *user, int64_t step, int64_t count, const double *cell,
                 const double *position, double *force, double *energy,
                 double *virial, void *stream)
{
    (void)user, (void)step, (void)cell, (void)stream;
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = 0; j < i; j++) {
            const double *a = position + 3 * i, *b = position + 3 * j;
            const double d[3] = {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
            const double r = sqrt(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]),
                         decay = exp(STIFFNESS * (1 - r));
            const double strength = 2 * STIFFNESS * decay * (decay - 1) / r;

            for (int k = 0; k < 3; k++) {
                force[3 * i + k] += strength * d[k];
                force[3 * j + k] -= strength * d[k];
            }
            if (energy)
                *energy += decay * (decay - 2);
            for (int k = 0; k < 9 && virial; k++)
                virial[k] += strength * d[k / 3] * d[k % 3];
        }
    return 0;
}

int main(void)
{
    double position[COUNT][3], energy = 0.0;
    svante_particles *particles = NULL;
    svante_dynamics *dynamics = NULL;

    for (int i = 0; i < COUNT; i++)
        for (int k = 0; k < 3; k++)
            position[i][k] = i >> k & 1;
    check(svante_context_create(&context));
    check(svante_particles_create(context, COUNT, &particles));
    check(svante_particles_set(particles, SVANTE_POSITION, position,
                               SVANTE_DOUBLE, SVANTE_HOST, 0, 0));
    check(svante_dynamics_create(particles, &dynamics));
    check(
        svante_dynamics_add_force_callback(dynamics, morse, NULL, SVANTE_HOST));
    check(svante_dynamics_set_time_step(dynamics, 0.02));
    check(svante_dynamics_draw_velocities(dynamics, 0.3));
    for (int stage = 30; stage >= 0; stage--) {
        check(svante_dynamics_set_thermostat(
            dynamics, SVANTE_THERMOSTAT_LANGEVIN, 0.01 * stage, 1.0));
        check(svante_dynamics_run(dynamics, 1000, 0));
    }
    check(svante_dynamics_get_figure(dynamics, SVANTE_DYNAMICS_POTENTIAL,
                                     &energy));
    printf("energy %.6f\n", energy);

    svante_dynamics_destroy(dynamics);
    svante_particles_destroy(particles);
    svante_context_destroy(context);
    return EXIT_SUCCESS;
}
