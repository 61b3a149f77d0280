/* The life of a dynamics, and its settings. */
#include "dynamics/dynamics.h"

#include "core/number.h"

#include <inttypes.h>

static svante_status open_back_end(svante_dynamics *dynamics)
{
    struct backend *backend = dynamics->backend;
    void *bulletin = &dynamics->host_bulletin;

    FIND_TABLE(backend, dynamics->ops, &cpu_leapfrog_ops,
               "svante_cuda_leapfrog");
    FIND_TABLE(backend, dynamics->bonded_ops, &cpu_bonded_ops,
               "svante_cuda_bonded");
    FIND_TABLE(backend, dynamics->external_ops, &cpu_external_ops,
               "svante_cuda_external");
    FIND_TABLE(backend, dynamics->pair_ops.lj, &cpu_lj_ops, "svante_cuda_lj");
    FIND_TABLE(backend, dynamics->pair_ops.bins, &cpu_bins_ops,
               "svante_cuda_bins");
    FIND_TABLE(backend, dynamics->queue_ops, NULL, "svante_cuda_queue");
    for (int n = 0; n < RECORDINGS && dynamics->queue_ops; n++)
        TRY(dynamics->queue_ops->create(backend, dynamics->queues + n));
    if (dynamics->queue_ops)
        TRY(dynamics->queue_ops->map(backend, dynamics->queues[0],
                                     sizeof *dynamics->bulletin, &bulletin));
    dynamics->bulletin = bulletin;
    TRY(buffer_reserve_zeroed(backend, dynamics->memory + DYNAMICS_SCRATCH,
                              backend->module ? SUM_SCRATCH_BYTES : 0));
    TRY(buffer_reserve(backend, dynamics->memory + DYNAMICS_TALLIES,
                       sizeof(double[TALLIES]) *
                           (backend->module ? MOST_TALLY_PARTS : 1)));
    TRY(buffer_reserve(backend, dynamics->memory + DYNAMICS_BOOKS,
                       sizeof(struct books)));
    return write_books(dynamics,
                       &(struct books){.scale = 1.0, .per_scale = 1.0});
}

svante_status svante_dynamics_create(svante_particles *particles,
                                     svante_dynamics **dynamics)
{
    svante_dynamics *made = NULL;

    if (!particles)
        return SVANTE_ERROR_ARGUMENT;
    if (!dynamics)
        return FAIL_NULL(&particles->context->message, dynamics);
    made = calloc(1, sizeof *made);
    if (!made)
        return FAIL_HOST_MEMORY(&particles->context->message, sizeof *made);
    made->particles = particles;
    made->backend = &particles->context->backend;
    made->message = &particles->context->message;
    made->settings = (struct settings){.inertia = 1.0, .boltzmann = 1.0};
    made->judged_charges = -1;
    store_retain(particles);

    const svante_status status = open_back_end(made);

    if (status == SVANTE_OK)
        *dynamics = made;
    else
        svante_dynamics_destroy(made);
    return status;
}

void svante_dynamics_destroy(svante_dynamics *dynamics)
{
    if (!dynamics)
        return;

    struct backend *backend = dynamics->backend;

    for (int n = 0; n < DYNAMICS_BUFFERS; n++)
        buffer_release(backend, dynamics->memory + n);
    for (int n = 0; n < RECORDINGS; n++)
        if (dynamics->queues[n])
            dynamics->queue_ops->destroy(backend, dynamics->queues[n]);
    for (struct pair_term *term = dynamics->pair_terms, *next; term;
         term = next) {
        next = term->next;
        pair_term_destroy(backend, term);
    }
    for (int form = 0; form < BONDED_FORMS; form++)
        listed_free(dynamics->bonded + form);
    listed_free(&dynamics->constraints);
    exclusions_release(backend, &dynamics->exclusions);
    bonded_release(backend, &dynamics->bonded_layout);
    constraints_release(backend, &dynamics->constraint_layout);
    free(dynamics->frozen_species.data);
    free(dynamics->callbacks.data);
    free(dynamics->staging);
    svante_coulomb_destroy(dynamics->solver);
    svante_particles_destroy(dynamics->particles);
    free(dynamics);
}

svante_status require_between_steps(svante_dynamics *dynamics)
{
    if (!dynamics)
        return SVANTE_ERROR_ARGUMENT;
    if (dynamics->interrupted)
        return FAIL(dynamics->message, SVANTE_ERROR_STATE,
                    "step %" PRId64
                    " was interrupted; a run of no steps finishes it",
                    dynamics->step);
    if (dynamics->phase != PHASE_BETWEEN)
        return FAIL(
            dynamics->message, SVANTE_ERROR_STATE,
            "step %" PRId64 " is half done: it still needs %s", dynamics->step,
            dynamics->phase == PHASE_MOVED ? "its kick and its constraints"
                                           : "its constraints");
    return SVANTE_OK;
}

void note_new_terms(svante_dynamics *dynamics)
{
    dynamics->resolved = dynamics->measured = false;
    dynamics->stale = true;
}

/* The components of the momentum that stay, and so are no part of the heat. */
static int momenta_kept(const svante_dynamics *dynamics)
{
    if (dynamics->settings.thermostat == SVANTE_THERMOSTAT_LANGEVIN)
        return 0;
    if (dynamics->settings.removes_drift)
        return 3;
    return dynamics->callbacks.used > 0 || dynamics->frozen > 0
               ? 0
               : 3 - directions_pushed(&dynamics->around);
}

int64_t degrees_of_freedom(const svante_dynamics *dynamics)
{
    return larger(3 * (dynamics->particles->count - dynamics->frozen) -
                      dynamics->constraints.count -
                      dynamics->callers_constraints - momenta_kept(dynamics),
                  0);
}

double dynamics_time(const svante_dynamics *dynamics)
{
    return dynamics->origin_time +
           (double)(dynamics->step - dynamics->origin_step) *
               dynamics->settings.time_step;
}

svante_status require_positive(svante_dynamics *dynamics, const char *name,
                               double value, bool or_zero)
{
    if (isfinite(value) && (value > 0.0 || (or_zero && value == 0.0)))
        return SVANTE_OK;
    return FAIL(dynamics->message, SVANTE_ERROR_ARGUMENT,
                "the %s, %s, is not %s", name, format_real(value).text,
                or_zero ? "a number from 0 on" : "a positive number");
}

/* Every change of a setting starts with this. */
static svante_status open_settings(svante_dynamics *dynamics)
{
    TRY(require_between_steps(dynamics));
    dynamics->laid_out = false;
    return SVANTE_OK;
}

svante_status svante_dynamics_set_units(svante_dynamics *dynamics,
                                        double inertia, double boltzmann)
{
    TRY(open_settings(dynamics));
    TRY(require_positive(dynamics, "inertia", inertia, false));
    TRY(require_positive(dynamics, "Boltzmann constant", boltzmann, false));
    dynamics->stale |= inertia != dynamics->settings.inertia;
    dynamics->settings.inertia = inertia;
    dynamics->settings.boltzmann = boltzmann;
    return SVANTE_OK;
}

svante_status svante_dynamics_set_time_step(svante_dynamics *dynamics,
                                            double time_step)
{
    TRY(open_settings(dynamics));
    TRY(require_positive(dynamics, "time step", time_step, false));
    if (time_step == dynamics->settings.time_step)
        return SVANTE_OK;
    dynamics->origin_time = dynamics_time(dynamics);
    dynamics->origin_step = dynamics->step;
    dynamics->settings.time_step = time_step;
    dynamics->stale = true;
    return SVANTE_OK;
}

svante_status svante_dynamics_set_seed(svante_dynamics *dynamics, int64_t seed)
{
    TRY(open_settings(dynamics));
    dynamics->settings.seed = seed;
    return SVANTE_OK;
}

svante_status svante_dynamics_set_thermostat(svante_dynamics *dynamics,
                                             svante_thermostat thermostat,
                                             double temperature, double time)
{
    TRY(open_settings(dynamics));
    if ((unsigned)thermostat > SVANTE_THERMOSTAT_LANGEVIN)
        return FAIL(dynamics->message, SVANTE_ERROR_ARGUMENT,
                    "unknown thermostat %d", (int)thermostat);
    if (thermostat != SVANTE_THERMOSTAT_NONE) {
        TRY(require_positive(dynamics, "temperature", temperature, true));
        TRY(require_positive(dynamics, "thermostat's time", time, false));
    }
    dynamics->settings.thermostat = thermostat;
    dynamics->settings.temperature = thermostat ? temperature : 0.0;
    dynamics->settings.thermostat_time = thermostat ? time : 0.0;
    return SVANTE_OK;
}

svante_status svante_dynamics_set_barostat(svante_dynamics *dynamics,
                                           double pressure,
                                           double compressibility, double time,
                                           int64_t interval)
{
    TRY(open_settings(dynamics));
    TRY(require_positive(dynamics, "barostat's interval", (double)interval,
                         true));
    if (interval > 0) {
        if (!isfinite(pressure))
            return FAIL(dynamics->message, SVANTE_ERROR_ARGUMENT,
                        "the pressure is NaN or infinite");
        TRY(require_positive(dynamics, "compressibility", compressibility,
                             false));
        TRY(require_positive(dynamics, "barostat's time", time, false));
    }
    dynamics->settings.pressure = interval ? pressure : 0.0;
    dynamics->settings.compressibility = interval ? compressibility : 0.0;
    dynamics->settings.barostat_time = interval ? time : 0.0;
    dynamics->settings.barostat_interval = interval;
    return SVANTE_OK;
}

svante_status svante_dynamics_set_drift_removal(svante_dynamics *dynamics,
                                                int enabled)
{
    TRY(open_settings(dynamics));
    dynamics->settings.removes_drift = enabled != 0;
    return SVANTE_OK;
}

svante_status svante_dynamics_set_precision(svante_dynamics *dynamics,
                                            svante_precision precision)
{
    TRY(open_settings(dynamics));
    if ((unsigned)precision > SVANTE_PRECISION_DOUBLE)
        return FAIL(dynamics->message, SVANTE_ERROR_ARGUMENT,
                    "unknown precision %d", (int)precision);
    dynamics->settings.precision = precision;
    return SVANTE_OK;
}
