/* Charges that move along open axes, where a plan has to follow them. */
#include "particles/cell.h"
#include "support/image_sum.h"
#include "support/liquid.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ACCURACY 1e-4

enum {
    A = SVANTE_PERIODIC_A,
    B = SVANTE_PERIODIC_B,
    C = SVANTE_PERIODIC_C
};

static const char *const periodic_words[] = {"none", "a",  "b", "ab",
                                             "c",    "ac", "bc"};

struct geometry {
    unsigned periodic;
    svante_coulomb_method method;
};

static void count_move(void *moves, svante_log_level level, const char *line)
{
    (void)level;
    *(int *)moves += strstr(line, "following the particles") != NULL;
}

/* 64 like charges, in a cell whose vectors are skewed and along no axis. */
static struct system cloud_new(unsigned periodic)
{
    static const double shear[9] = {1, 0.3, 0.1, -0.2, 1, 0.2, 0.3, 0, 1};
    struct system cloud = bulk_lattice((const int64_t[]){4, 4, 4}, 0.3, 5);

    deform_system(&cloud, shear);
    cloud.periodic = periodic;
    for (int64_t i = 0; i < cloud.count; i++)
        cloud.charge[i] = 1.0;
    return cloud;
}

static struct simulation simulation_of(svante_context *context,
                                       const struct system *system,
                                       svante_coulomb_method method)
{
    const struct setup setup = setup_for(context, system, method, ACCURACY);
    struct simulation made = simulation_of_store(setup.particles);

    made.solver = setup.solver;
    MUST(svante_dynamics_set_coulomb(made.dynamics, made.solver));
    MUST(svante_dynamics_set_time_step(made.dynamics, 0.05));
    return made;
}

/* Copies the positions to the system, and gives its exact energy. */
static double compare_forces(const struct simulation *run,
                             const struct system *system, double *error)
{
    read_doubles(run->particles, SVANTE_POSITION, system->position);

    struct results exact = exact_results(system);
    double *force = vectors_of(run, SVANTE_FORCE);
    const double energy = exact.energy;

    *error = rms(force, exact.force, run->count, 3) /
             rms(exact.force, NULL, run->count, 3);
    free(force);
    results_free(&exact);
    return energy;
}

/* The rms distance from the centre along the open axes. */
static double spread_of(const struct system *system)
{
    double unit[3][3], sum_sq = 0.0;
    int periods = 0;

    for (int i = 0; i < 3; i++)
        if (system->periodic >> i & 1)
            memcpy(unit[periods++], system->cell + 3 * i, sizeof *unit);
    if (periods == 2)
        cross3(unit[0], unit[1], unit[2]);
    for (int64_t n = 0; n < system->count * system->count; n++) {
        const double *from = system->position[n / system->count],
                     *to = system->position[n % system->count], *axis = unit[2];
        const double d[3] = {to[0] - from[0], to[1] - from[1], to[2] - from[2]};

        if (periods == 2)
            sum_sq += square(dot3(d, axis)) / dot3(axis, axis);
        else
            sum_sq += dot3(d, d);
        if (periods == 1)
            sum_sq -= square(dot3(d, unit[0])) / dot3(unit[0], unit[0]);
    }
    return sqrt(sum_sq / 2) / (double)system->count;
}

static void check_explosion(svante_context *context, struct geometry geometry)
{
    struct system cloud = cloud_new(geometry.periodic);
    struct simulation run = simulation_of(context, &cloud, geometry.method);
    const double start = figure(&run, SVANTE_DYNAMICS_CONSERVED),
                 size = spread_of(&cloud);
    double error = 0.0;
    const double before = compare_forces(&run, &cloud, &error);
    int moves = 0;

    MUST(svante_context_set_log(context, SVANTE_LOG_INFO, count_move, &moves));
    run_steps(&run, __builtin_popcount(geometry.periodic) == 2 ? 50 : 140);
    MUST(svante_context_set_log(context, SVANTE_LOG_INFO, NULL, NULL));

    const double released = before - compare_forces(&run, &cloud, &error);

    tap_ok(spread_of(&cloud) > 3 * size &&
               (moves > 0 || geometry.method == SVANTE_COULOMB_AUTO),
           "%s, periodic along %s: a cloud grows %.1f times, in %d hulls",
           method_word(geometry.method), periodic_words[geometry.periodic],
           spread_of(&cloud) / size, moves + 1);
    tap_at_most(error, ACCURACY, "its forces are still right");
    tap_near(figure(&run, SVANTE_DYNAMICS_KINETIC), released, 5e-4,
             "it has gained the energy that the exact sum has lost");
    tap_at_most(fabs(figure(&run, SVANTE_DYNAMICS_CONSERVED) - start),
                5e-4 * released, "and the books balance");
    simulation_free(&run);
    system_free(&cloud);
}

static void explosions(svante_context *context)
{
    static const struct geometry geometries[] = {
        {0, SVANTE_COULOMB_P3M},     {A, SVANTE_COULOMB_P3M},
        {B | C, SVANTE_COULOMB_P3M}, {0, SVANTE_COULOMB_EWALD},
        {B, SVANTE_COULOMB_EWALD},   {A | C, SVANTE_COULOMB_EWALD},
        {0, SVANTE_COULOMB_AUTO},    {C, SVANTE_COULOMB_AUTO},
        {A | B, SVANTE_COULOMB_AUTO}};

    for (int n = 0; n < COUNT_OF(geometries); n++)
        check_explosion(context, geometries[n]);
}

/* Speeds up the first so many particles along every axis. */
static void push(const struct simulation *run, int64_t count, double speed)
{
    double *velocity = vectors_of(run, SVANTE_VELOCITY);

    for (int64_t n = 0; n < 3 * count; n++)
        velocity[n] -= speed;
    write_doubles(run->particles, SVANTE_VELOCITY, velocity);
    free(velocity);
}

static void take_phases(const struct simulation *run)
{
    MUST(svante_dynamics_move(run->dynamics));
    MUST(svante_dynamics_compute(run->dynamics, 0));
    MUST(svante_dynamics_kick(run->dynamics));
    MUST(svante_dynamics_constrain(run->dynamics));
}

/* One charge stays a stray; all at once are more than can be summed so. */
static void flights(svante_context *context)
{
    for (int n = 0; n < 4; n++) {
        struct system cloud = cloud_new(0);
        struct simulation run =
            simulation_of(context, &cloud, SVANTE_COULOMB_P3M);
        const bool whole = n % 2, by_phases = n / 2;
        double worst = 0.0, error = 0.0;

        push(&run, whole ? run.count : 1, 300.0);
        run_steps(&run, 0);
        for (int step = 0; step < 3; step++) {
            if (by_phases)
                take_phases(&run);
            else
                run_steps(&run, 1);
            (void)compare_forces(&run, &cloud, &error);
            worst = error <= worst ? worst : error;
        }
        tap_at_most(worst, ACCURACY, "%s leaps out of the hull, by %s",
                    whole ? "a whole cloud" : "a charge",
                    by_phases ? "phases" : "steps");
        simulation_free(&run);
        system_free(&cloud);
    }
}

/* A rough plan's energy jumps as its hull moves, which is no fault of a step.
 */
static void jumps(svante_context *context)
{
    struct system cloud = cloud_new(A | B);
    struct simulation run = simulation_of(context, &cloud, SVANTE_COULOMB_P3M);
    double in_total = 0.0, in_conserved = 0.0;
    int moves = 0;

    MUST(svante_coulomb_set_accuracy(run.solver, 1e-2, 0.0));
    MUST(svante_coulomb_fix_parameter(run.solver, SVANTE_P3M_ORDER, 3));
    MUST(svante_coulomb_fix_parameter(run.solver, SVANTE_P3M_MESH_A, 8));
    MUST(svante_coulomb_fix_parameter(run.solver, SVANTE_P3M_MESH_B, 8));
    MUST(svante_dynamics_set_time_step(run.dynamics, 0.005));
    MUST(svante_context_set_log(context, SVANTE_LOG_INFO, count_move, &moves));
    for (int step = 0; step < 700; step++) {
        const double total = figure(&run, SVANTE_DYNAMICS_TOTAL),
                     conserved = figure(&run, SVANTE_DYNAMICS_CONSERVED);

        moves = 0;
        run_steps(&run, 1);
        in_total += moves * fabs(figure(&run, SVANTE_DYNAMICS_TOTAL) - total);
        in_conserved +=
            moves * fabs(figure(&run, SVANTE_DYNAMICS_CONSERVED) - conserved);
    }
    MUST(svante_context_set_log(context, SVANTE_LOG_INFO, NULL, NULL));
    tap_at_most(in_conserved / in_total, 0.5,
                "the books take up the jumps of the energy");
    simulation_free(&run);
    system_free(&cloud);
}

static void descent(svante_context *context)
{
    struct system cloud = cloud_new(0);
    struct simulation run = simulation_of(context, &cloud, SVANTE_COULOMB_P3M);
    const double size = spread_of(&cloud);

    MUST(svante_dynamics_set_time_step(run.dynamics, 1.0));
    MUST(svante_dynamics_relax(run.dynamics, 20, 0.5));
    read_doubles(run.particles, SVANTE_POSITION, cloud.position);
    tap_near(spread_of(&cloud), size + 20 * 0.5, 0.05,
             "a descent takes every stride, out of the hull");
    simulation_free(&run);
    system_free(&cloud);
}

static struct simulation resumed(svante_context *context,
                                 struct simulation *run)
{
    struct simulation loaded = {.count = run->count};
    char path[] = "./open-XXXXXX";

    MUST(close(mkstemp(path)) == 0 ? SVANTE_OK : SVANTE_ERROR_IO);
    MUST(svante_dynamics_save(run->dynamics, path, NULL, 0));
    simulation_free(run);
    MUST(svante_dynamics_load(context, path, &loaded.particles, &loaded.solver,
                              &loaded.dynamics));
    unlink(path);
    return loaded;
}

/* The pair terms have to follow these too. */
static void check_drift(svante_context *context, struct geometry geometry)
{
    struct liquid liquid = liquid_new(3, geometry.periodic, 2);
    struct simulation run[2];
    double start = 0.0;
    int moves = 0;

    for (int n = 0; n < 2; n++) {
        run[n] = simulation_new(context, &liquid, WHOLE_MODEL);
        MUST(svante_coulomb_set_method(run[n].solver, geometry.method));
    }
    share_plan(run, run + 1);
    for (int n = 0; n < 2; n++) {
        MUST(svante_dynamics_draw_velocities(run[n].dynamics, 1.0));
        push(run + n, run[n].count, 10.0);
        start = figure(run + n, SVANTE_DYNAMICS_CONSERVED);
    }
    MUST(svante_context_set_log(context, SVANTE_LOG_INFO, count_move, &moves));
    run_steps(run, 330);
    MUST(svante_context_set_log(context, SVANTE_LOG_INFO, NULL, NULL));
    for (int leg = 0; leg < 6; leg++) {
        run_steps(run + 1, 55);
        (void)figure(run + 1, SVANTE_DYNAMICS_TOTAL);
        run[1] = resumed(context, run + 1);
    }

    const double end = figure(run, SVANTE_DYNAMICS_CONSERVED);

    tap_ok(moves > 0, "%s, periodic along %s: molecules drift through %d hulls",
           method_word(geometry.method), periodic_words[geometry.periodic],
           moves + 1);
    tap_at_most(fabs(end - start), 0.05,
                "and keep their energy, of which 105 is heat");
    tap_ok(difference(run, run + 1, SVANTE_POSITION) == 0.0 &&
               figure(run + 1, SVANTE_DYNAMICS_CONSERVED) == end,
           "checkpoints on the way change no bit");
    simulation_free(run);
    simulation_free(run + 1);
    liquid_free(&liquid);
}

static void drifts(svante_context *context)
{
    static const struct geometry geometries[] = {{A | B, SVANTE_COULOMB_P3M},
                                                 {B, SVANTE_COULOMB_P3M},
                                                 {0, SVANTE_COULOMB_EWALD}};

    for (int n = 0; n < COUNT_OF(geometries); n++)
        check_drift(context, geometries[n]);
}

static void dipoles(svante_context *context)
{
    struct system cloud = cloud_new(0);
    double error = 0.0;

    add_dipoles(&cloud, 1.0, 3);

    struct simulation run = simulation_of(context, &cloud, SVANTE_COULOMB_AUTO);

    MUST(svante_coulomb_tune(run.solver));
    tap_refused(context, svante_dynamics_run(run.dynamics, 1, 0),
                SVANTE_ERROR_UNSUPPORTED, "does not turn dipoles");
    MUST(svante_coulomb_set_sources(run.solver, SVANTE_SOURCES_CHARGES));
    run_steps(&run, 1);
    free(cloud.dipole);
    cloud.dipole = NULL;
    (void)compare_forces(&run, &cloud, &error);
    tap_at_most(error, ACCURACY, "but their charges alone can be moved");
    simulation_free(&run);
    system_free(&cloud);
}

int main(void)
{
    ON_BOTH(explosions);
    ON_BOTH(flights);
    ON_BOTH(jumps);
    ON_BOTH(descent);
    ON_BOTH(drifts);
    ON_CPU(dipoles);
    return tap_done();
}
