/* The limits on particles, dynamics and threads, under caps on the memory and
 * the processor time; and FFTW when the memory ends. */
#include "support/liquid.h"
#include "support/scarcity.h"

#include <malloc.h>
#include <stdio.h>

#define SPARE_BYTES ((size_t)256 << 20)
#define BYTES_PER_TRY ((size_t)128 << 10)
#define MOST_TRIES 400

/* omp.h belongs to one compiler, and the linter is another. */
int omp_get_max_threads(void);
void omp_set_num_threads(int threads);

static void threads(svante_context *context)
{
    const int usual = omp_get_max_threads();
    svante_context *other = NULL;
    int count = 0;

    cap_resources(SPARE_BYTES);
    tap_refused(context, svante_context_set_threads(context, 1025),
                SVANTE_ERROR_ARGUMENT, "threads, 1025, is outside 0..1024");
    tap_ok(svante_context_set_threads(context, 1024) == SVANTE_OK,
           "1024 threads are taken");
    omp_set_num_threads(5000);
    MUST(svante_context_create(&other));
    omp_set_num_threads(usual);
    MUST(svante_context_get_threads(other, &count));
    tap_ok(count == 1024, "OpenMP's default is held to them");
    svante_context_destroy(other);
}

static void particles(svante_context *context)
{
    const double unread[3] = {0};
    svante_particles *store = NULL;

    cap_resources(SPARE_BYTES);
    tap_refused(context,
                svante_particles_create(context, INT32_MAX + 1LL, &store),
                SVANTE_ERROR_ARGUMENT, "2147483648, is outside 0..2147483647");
    MUST(svante_particles_create(context, INT32_MAX, &store));
    tap_refused(context, svante_particles_set_count(store, INT64_MAX),
                SVANTE_ERROR_ARGUMENT, "is outside 0..2147483647");
    if (CAN_CAP_MEMORY) {
        tap_refused(context,
                    svante_particles_set(store, SVANTE_POSITION, unread,
                                         SVANTE_DOUBLE, SVANTE_HOST, 0, 0),
                    SVANTE_ERROR_MEMORY, "51539607528 bytes were needed");
        MUST(svante_particles_set_count(store, 1));
        write_doubles(store, SVANTE_POSITION, unread);
        tap_refused(context, svante_particles_set_count(store, INT32_MAX),
                    SVANTE_ERROR_MEMORY, "bytes were needed");
    }
    svante_particles_destroy(store);
}

static struct simulation small_gas(svante_context *context)
{
    struct system gas = bulk_lattice((const int64_t[]){4, 4, 4}, 0.1, 1);
    svante_particles *store = NULL;

    MUST(svante_context_set_threads(context, 1));
    MUST(svante_particles_create(context, gas.count, &store));
    store_system(store, &gas);
    system_free(&gas);
    cap_resources(SPARE_BYTES);
    return simulation_of_store(store);
}

static void counts(svante_context *context)
{
    const int64_t id[1] = {0}, beyond = INT32_MAX + 1LL;
    const double one[3] = {1};
    struct simulation gas = small_gas(context);
    svante_dynamics *dynamics = gas.dynamics;

    run_steps(&gas, 1);
    tap_refused(context, svante_dynamics_run(dynamics, 1LL << 53, 0),
                SVANTE_ERROR_ARGUMENT, "leads beyond 2^53");
    tap_refused(context,
                svante_dynamics_set_bonded(dynamics, SVANTE_HARMONIC_BOND,
                                           beyond, id, one),
                SVANTE_ERROR_ARGUMENT,
                "harmonic bonds, 2147483648, is outside");
    tap_refused(context,
                svante_dynamics_set_constraints(dynamics, beyond, id, one, 0),
                SVANTE_ERROR_ARGUMENT, "constraints, 2147483648, is outside");
    tap_refused(context,
                svante_dynamics_set_constraints(dynamics, 0, id, one, 9e-15),
                SVANTE_ERROR_ARGUMENT, "outside 1e-14..0.1");
    tap_refused(
        context,
        svante_dynamics_scale_neighbours(dynamics, beyond, id, one, NULL),
        SVANTE_ERROR_ARGUMENT, "bonds, 2147483648, is outside");
    tap_refused(context,
                svante_dynamics_set_exclusions(dynamics, INT64_MAX, id, NULL),
                SVANTE_ERROR_ARGUMENT, "beyond 2^40");
    tap_refused(context, svante_dynamics_set_frozen(dynamics, beyond, id),
                SVANTE_ERROR_ARGUMENT, "species, 2147483648, is outside");
    for (int n = 0; n < 16; n++)
        MUST(svante_dynamics_add_wall(dynamics, SVANTE_WALL_PLANE, one, one, 0,
                                      1, 1));
    tap_refused(context,
                svante_dynamics_add_wall(dynamics, SVANTE_WALL_PLANE, one, one,
                                         0, 1, 1),
                SVANTE_ERROR_ARGUMENT, "no more than 16 walls");
    simulation_free(&gas);
}

static void terms(svante_context *context)
{
    static int64_t ids[2049][2];
    static double parameters[2049][3];
    struct simulation gas = small_gas(context);
    svante_dynamics *dynamics = gas.dynamics;

    for (int k = 0; k < COUNT_OF(ids); k++) {
        ids[k][1] = 1 + k;
        parameters[k][0] = parameters[k][1] = parameters[k][2] = 1.0;
    }
    tap_refused(context,
                svante_dynamics_add_pairs(dynamics, SVANTE_WCA, 0, 0, 2048,
                                          *ids, *parameters),
                SVANTE_ERROR_UNSUPPORTED, "2049 species, but the most is 2048");
    MUST(svante_dynamics_set_constraints(dynamics, 33, *ids, *parameters, 0));
    tap_refused(context, svante_dynamics_run(dynamics, 1, 0),
                SVANTE_ERROR_UNSUPPORTED, "more than 32 constraints");
    MUST(svante_dynamics_set_constraints(dynamics, 0, NULL, NULL, 0));
    MUST(svante_dynamics_add_pairs(dynamics, SVANTE_LENNARD_JONES, 0, 251 * 8.0,
                                   1, (const int64_t[]){0, 0},
                                   (const double[]){1, 1, 0}));
    tap_refused(context, svante_dynamics_run(dynamics, 1, 0),
                SVANTE_ERROR_UNSUPPORTED, "more than 250 images");
    simulation_free(&gas);
}

/* A prime side takes FFTW the most memory. */
static void plan_long_mesh(svante_context *context, const struct system *gas,
                           char *plan, size_t size)
{
    static const double mesh[3] = {4, 4, 4093};
    struct setup setup = setup_for(context, gas, SVANTE_COULOMB_P3M, 0.1);
    const char *text = NULL;

    for (int i = 0; i < 3; i++)
        MUST(svante_coulomb_fix_parameter(
            setup.solver, (svante_coulomb_parameter)(SVANTE_P3M_MESH_A + i),
            mesh[i]));
    MUST(svante_coulomb_tune(setup.solver));
    MUST(svante_coulomb_format_plan(setup.solver, &text));
    (void)snprintf(plan, size, "%s", text);
    setup_free(&setup);
}

/* Each try has a little more room. */
static void transforms(svante_context *context)
{
    static char plan[2048];
    struct system gas =
        gas_system(20, (const double[9]){1, 0, 0, 0, 1, 0, 0, 0, 100}, 1);
    svante_status status = SVANTE_ERROR_MEMORY;
    int tries = 0;

    /* So that large blocks go back to the system when they are freed. */
    mallopt(M_MMAP_THRESHOLD, 16 << 10);
    MUST(svante_context_set_threads(context, 1));
    plan_long_mesh(context, &gas, plan, sizeof plan);
    for (; status == SVANTE_ERROR_MEMORY && tries < MOST_TRIES; tries++) {
        struct setup setup = setup_for(context, &gas, SVANTE_COULOMB_P3M, 0.1);

        MUST(svante_coulomb_parse_plan(setup.solver, plan, NULL));
        cap_resources((size_t)tries * BYTES_PER_TRY);
        status = svante_coulomb_compute(setup.solver, SVANTE_OUTPUT_FORCE);
        cap_resources(SPARE_BYTES);
        setup_free(&setup);
    }
    tap_ok(status == SVANTE_OK && tries > 1,
           "P3M reports a lack of memory %d times, and then has enough",
           tries - 1);
    system_free(&gas);
}

int main(void)
{
    if (CAN_CAP_MEMORY)
        ON_CPU(transforms);
    else
        tap_skip("transforms", "the sanitizer needs unlimited address space");
    ON_CPU(threads);
    ON_CPU(particles);
    ON_CPU(counts);
    ON_CPU(terms);
    return tap_done();
}
