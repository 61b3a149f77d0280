/* Velocities from a temperature. */
#include "dynamics/dynamics.h"
#include "dynamics/leapfrog_math.h"

/* Constraints act on step vectors. In this part of a time step, a chord is as
 * good as a tangent. */
#define PROBING_STEP 1e-3

struct drawing {
    void *id;
    double *mass, *vectors; /* the mass is 0 if frozen */
};

static void draw(const svante_dynamics *dynamics, const struct drawing *drawing,
                 double thermal_energy)
{
    const int64_t count = dynamics->particles->count, *id = drawing->id;
    const double *mass = drawing->mass;
    double momentum[3] = {0.0, 0.0, 0.0};

    for (int64_t i = 0; i < count; i++) {
        const double spread =
            mass[i] > 0.0 ? PROBING_STEP * sqrt(thermal_energy *
                                                dynamics->job.kick / mass[i])
                          : 0.0;
        double normal[4];

        draw_normal_vector(draw_state(dynamics->job.seed, DRAW_VELOCITY,
                                      dynamics->step, id[i]),
                           normal);
        for (int k = 0; k < 3; k++) {
            drawing->vectors[3 * i + k] = spread * normal[k];
            momentum[k] += mass[i] * spread * normal[k];
        }
    }
    for (int64_t n = 0; n < 3 * count && count - dynamics->frozen > 1; n++)
        if (mass[n / 3] > 0.0)
            drawing->vectors[n] -= momentum[n % 3] / dynamics->total_mass;
}

static svante_status draw_with(svante_dynamics *dynamics,
                               struct drawing *drawing, double thermal_energy)
{
    svante_particles *particles = dynamics->particles;
    struct backend *backend = dynamics->backend;
    double twice_kinetic = 0.0;

    TRY(store_download(particles, SVANTE_ID, &drawing->id));
    ALLOCATE(dynamics->message, drawing->mass, particles->count);
    TRY(backend->ops->copy(backend, drawing->mass, dynamics->job.mass,
                           (size_t)particles->count * sizeof *drawing->mass));
    ALLOCATE(dynamics->message, drawing->vectors, 3 * particles->count);
    draw(dynamics, drawing, thermal_energy);
    dynamics->started = false;
    dynamics->at_last_step = marks_of(particles);
    TRY(project_positions(dynamics));
    TRY(backend->ops->copy(backend, dynamics->job.step, drawing->vectors,
                           vector_bytes(dynamics)));
    TRY(take_parts(dynamics, PART_SETTLE));
    TRY(check_run(dynamics));
    TRY(backend->ops->copy(backend, drawing->vectors, dynamics->job.step,
                           vector_bytes(dynamics)));
    for (int64_t n = 0; n < 3 * particles->count; n++)
        twice_kinetic += dynamics->settings.inertia * drawing->mass[n / 3] *
                         square(drawing->vectors[n]);

    const double factor = sqrt(ratio(
        (double)degrees_of_freedom(dynamics) * thermal_energy, twice_kinetic));

    for (int64_t n = 0; n < 3 * particles->count; n++)
        drawing->vectors[n] *= factor;
    return svante_particles_set(particles, SVANTE_VELOCITY, drawing->vectors,
                                SVANTE_DOUBLE, SVANTE_HOST, 0, 0);
}

svante_status svante_dynamics_draw_velocities(svante_dynamics *dynamics,
                                              double temperature)
{
    struct drawing drawing = {0};

    TRY(require_between_steps(dynamics));
    TRY(require_positive(dynamics, "temperature", temperature, true));
    TRY(require_sound(dynamics));
    TRY(prepare_motion(dynamics));
    if (dynamics->particles->count == 0)
        return SVANTE_OK;
    dynamics->by_phases = false;

    const svante_status status = draw_with(
        dynamics, &drawing, dynamics->settings.boltzmann * temperature);

    free(drawing.id);
    free(drawing.mass);
    free(drawing.vectors);
    return status;
}
