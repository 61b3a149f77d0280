/* Separate contexts on separate threads. */
#include "core/archive.h"
#include "support/liquid.h"
#include "support/ode_problem.h"
#include "support/reference_file.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define THREADS 3
#define SYSTEMS 40
#define ROCK_SALT 1.747564594633182

static const char *device;
static char plan[2048];
static pthread_barrier_t barrier;

static svante_context *open_context(int threads)
{
    svante_context *context = NULL;

    MUST(svante_context_create(&context));
    MUST(svante_context_set_device(context, device));
    MUST(svante_context_set_threads(context, threads));
    return context;
}

/* It also destroys its handles in the wrong order, which they must survive. */
static double tuned_energy(const struct system *system,
                           svante_coulomb_method method, int threads)
{
    svante_context *context = open_context(threads);
    const struct setup setup = setup_for(context, system, method, 1e-7);
    double energy = NAN;

    svante_context_destroy(context);
    svante_particles_destroy(setup.particles);
    MUST(svante_coulomb_compute(setup.solver, SVANTE_OUTPUT_ENERGY));
    MUST(svante_coulomb_get_energy(setup.solver, &energy));
    svante_coulomb_destroy(setup.solver);
    return energy;
}

static struct simulation new_liquid(svante_context *context)
{
    struct liquid liquid = liquid_new(3, BULK, 1);
    const struct simulation run =
        simulation_new(context, &liquid, WHOLE_MODEL | RIGID_CHAINS);

    liquid_free(&liquid);
    return run;
}

static void make_plan(svante_context *context)
{
    struct simulation run = new_liquid(context);
    const char *text = NULL;

    MUST(svante_coulomb_set_method(run.solver, SVANTE_COULOMB_P3M));
    MUST(svante_coulomb_tune(run.solver));
    MUST(svante_coulomb_format_plan(run.solver, &text));
    (void)snprintf(plan, sizeof plan, "%s", text);
    simulation_free(&run);
}

/* Each of these returns a checksum of its results. */
static uint64_t dynamics(svante_context *context)
{
    struct simulation run = new_liquid(context);

    MUST(svante_coulomb_parse_plan(run.solver, plan, NULL));
    MUST(svante_dynamics_set_thermostat(run.dynamics,
                                        SVANTE_THERMOSTAT_LANGEVIN, 1.0, 0.2));
    MUST(svante_dynamics_draw_velocities(run.dynamics, 1.0));
    run_steps(&run, 60);

    double *position = vectors_of(&run, SVANTE_POSITION);
    const uint64_t checksum =
        checksum_of(position, 3 * (size_t)run.count * sizeof *position);

    free(position);
    simulation_free(&run);
    return checksum;
}

static uint64_t odes(svante_context *context)
{
    double state[SYSTEMS][3] = {{0}};
    svante_ode_model *model = NULL;
    svante_ode *ode = NULL;
    int64_t failed = 0;

    for (int n = 0; n < SYSTEMS; n++)
        state[n][0] = 1.0 + n;
    MUST(svante_ode_model_parse(context, ode_problem(ROBERTSON).text, &model));
    MUST(svante_ode_create(model, &ode));
    MUST(svante_ode_set_method(ode, SVANTE_ODE_ROSENBROCK));
    MUST(svante_ode_bind(ode, SVANTE_ODE_STATE, state, SVANTE_DOUBLE,
                         SVANTE_HOST, 0, 0));
    MUST(svante_ode_integrate(ode, SYSTEMS, 0.0, 40.0, &failed));
    svante_ode_destroy(ode);
    svante_ode_model_destroy(model);
    MUST(failed ? SVANTE_ERROR_UNSTABLE : SVANTE_OK);
    return checksum_of(state, sizeof state);
}

static uint64_t chemistry(svante_context *context)
{
    struct {
        double temperature, pressure, fractions[32];
    } cells[SYSTEMS] = {{0}};
    svante_mechanism *mechanism = NULL;
    svante_reactor *reactor = NULL;
    svante_ode *ode = NULL;
    int64_t fuel = 0, oxygen = 0, failed = 0;
    char path[4096];

    (void)snprintf(path, sizeof path, "%s/kinetics/forms.yaml", data_folder());
    MUST(svante_mechanism_load(context, path, NULL, NULL, &mechanism));
    MUST(svante_mechanism_find(mechanism, SVANTE_MECHANISM_SPECIES, "H2",
                               &fuel));
    MUST(svante_mechanism_find(mechanism, SVANTE_MECHANISM_SPECIES, "O2",
                               &oxygen));
    for (int n = 0; n < SYSTEMS; n++) {
        cells[n].temperature = 1000.0 + 5 * n;
        cells[n].pressure = 1e5;
        cells[n].fractions[fuel] = 0.02;
        cells[n].fractions[oxygen] = 0.98;
    }
    MUST(svante_reactor_create(mechanism, SVANTE_CONSTANT_PRESSURE,
                               SVANTE_MASS_FRACTIONS, &reactor));
    MUST(svante_reactor_get_solver(reactor, &ode));
    MUST(svante_ode_set_method(ode, SVANTE_ODE_ROSENBROCK));

    void *const arrays[] = {[SVANTE_REACTOR_SPECIES] = cells->fractions,
                            [SVANTE_REACTOR_TEMPERATURE] = &cells->temperature,
                            [SVANTE_REACTOR_PRESSURE] = &cells->pressure};

    for (int n = 0; n < COUNT_OF(arrays); n++)
        MUST(svante_reactor_bind(reactor, (svante_reactor_array)n, arrays[n],
                                 SVANTE_DOUBLE, SVANTE_HOST, sizeof *cells, 0));
    MUST(svante_reactor_advance(reactor, SYSTEMS, 1e-5, &failed));
    svante_reactor_destroy(reactor);
    svante_mechanism_destroy(mechanism);
    MUST(failed ? SVANTE_ERROR_UNSTABLE : SVANTE_OK);
    return checksum_of(cells, sizeof cells);
}

static const struct {
    const char *name;
    uint64_t (*run)(svante_context *context);
} jobs[] = {{"dynamics", dynamics}, {"ODEs", odes}, {"chemistry", chemistry}};

struct worker {
    pthread_t thread;
    int threads;
    double chain, crystal;
    uint64_t checksums[COUNT_OF(jobs)];
};

/* All start each job together. */
static void *work(void *argument)
{
    struct worker *worker = argument;
    struct system chain = lattice_system((const int64_t[]){1, 1, 200}, 0.0,
                                         true, 0),
                  crystal = bulk_lattice((const int64_t[]){4, 4, 4}, 0.0, 0);

    pthread_barrier_wait(&barrier);
    worker->crystal =
        tuned_energy(&crystal, SVANTE_COULOMB_P3M, worker->threads);
    worker->chain = tuned_energy(&chain, SVANTE_COULOMB_MMM1D, worker->threads);
    system_free(&chain);
    system_free(&crystal);

    svante_context *context = open_context(2);

    for (int n = 0; n < COUNT_OF(jobs); n++) {
        pthread_barrier_wait(&barrier);
        worker->checksums[n] = jobs[n].run(context);
    }
    svante_context_destroy(context);
    return NULL;
}

/* The lone runs come last, so that the others find no kernel compiled. */
static void at_once(svante_context *context)
{
    struct worker workers[THREADS];

    MUST(svante_context_get_device(context, &device));
    MUST(svante_context_set_threads(context, 2));
    make_plan(context);
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        workers[i].threads = 1 + i;
        MUST(pthread_create(&workers[i].thread, NULL, work, workers + i)
                 ? SVANTE_ERROR_MEMORY
                 : SVANTE_OK);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        tap_near(workers[i].crystal, -16 * ROCK_SALT, 1e-6,
                 "a crystal's energy");
        tap_near(workers[i].chain, -100 * M_LN2, 1e-6, "a chain's energy");
    }
    pthread_barrier_destroy(&barrier);
    for (int n = 0; n < COUNT_OF(jobs); n++) {
        const uint64_t alone = jobs[n].run(context);
        int same = 0;

        for (int i = 0; i < THREADS; i++)
            same += workers[i].checksums[n] == alone;
        tap_ok(same == THREADS, "%s: each has the bits of a lone run",
               jobs[n].name);
    }
}

int main(void)
{
    ON_BOTH(at_once);
    return tap_done();
}
