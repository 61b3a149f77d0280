#include "support/system.h"

#include "math/random.h"

#include <stdlib.h>
#include <string.h>

struct system system_new(int64_t count, double period)
{
    return (struct system){.count = count,
                           .position = must_allocate(count, sizeof(double[3])),
                           .charge = must_allocate(count, sizeof(double)),
                           .cell = {[8] = period},
                           .periodic = period > 0.0 ? SVANTE_PERIODIC_C : 0};
}

void system_free(struct system *system)
{
    free(system->position);
    free(system->charge);
    free(system->dipole);
}

struct system random_system(int64_t count, double width, double height,
                            bool wire, uint64_t seed)
{
    struct system system = system_new(count, wire ? height : 0.0);

    for (int64_t i = 0; i < count; i++) {
        for (int a = 0; a < 3; a++)
            system.position[i][a] =
                (a < 2 ? width : height) * random_uniform(&seed);
        system.charge[i] = 2 * random_uniform(&seed) - 1;
    }
    return system;
}

struct system lattice_system(const int64_t sites[3], double jitter, bool wire,
                             uint64_t seed)
{
    const int64_t count = sites[0] * sites[1] * sites[2];
    struct system system =
        system_new(count, wire ? 2.0 * (double)sites[2] : 0.0);
    int64_t positives_left = count / 2;

    for (int64_t i = 0; i < count; i++) {
        const int64_t site[3] = {i / (sites[1] * sites[2]),
                                 i / sites[2] % sites[1], i % sites[2]};
        const bool positive =
            jitter > 0.0 ? random_below(&seed, count - i) < positives_left
                         : (site[0] + site[1] + site[2]) % 2 == 0;

        for (int a = 0; a < 3; a++)
            system.position[i][a] = 2.0 * (double)site[a] + 1 +
                                    jitter * (2 * random_uniform(&seed) - 1);
        system.charge[i] = positive ? 1.0 : -1.0;
        positives_left -= positive;
    }
    return system;
}

void add_dipoles(struct system *system, double size, uint64_t seed)
{
    if (!system->dipole)
        system->dipole = must_allocate(system->count, sizeof(double[3]));
    for (int64_t i = 0; i < system->count; i++)
        for (int a = 0; a < 3; a++)
            system->dipole[i][a] = size * (random_uniform(&seed) - 0.5);
}

void remove_charges(const struct system *system)
{
    memset(system->charge, 0, (size_t)system->count * sizeof *system->charge);
}

static void copy_particles(const struct system *from, const struct system *to,
                           int64_t first)
{
    const size_t count = (size_t)from->count;

    memcpy(to->position + first, from->position, count * sizeof(double[3]));
    memcpy(to->charge + first, from->charge, count * sizeof(double));
    if (from->dipole && to->dipole)
        memcpy(to->dipole + first, from->dipole, count * sizeof(double[3]));
}

struct system joined_system(const struct system *first,
                            const struct system *second)
{
    struct system both = system_new(first->count + second->count, 0.0);

    both.periodic = first->periodic;
    memcpy(both.cell, first->cell, sizeof both.cell);
    if (first->dipole || second->dipole)
        add_dipoles(&both, 0.0, 0);
    copy_particles(first, &both, 0);
    copy_particles(second, &both, first->count);
    return both;
}

struct results results_new(int64_t count)
{
    return (struct results){.count = count,
                            .force = must_allocate(count, sizeof(double[3])),
                            .field = must_allocate(count, sizeof(double[3])),
                            .torque = must_allocate(count, sizeof(double[3])),
                            .potential = must_allocate(count, sizeof(double))};
}

void results_free(struct results *results)
{
    free(results->force);
    free(results->field);
    free(results->torque);
    free(results->potential);
}

static bool same_values(const void *a, const void *b, int64_t count)
{
    for (int64_t k = 0; k < count; k++)
        if (((const double *)a)[k] != ((const double *)b)[k])
            return false;
    return true;
}

bool same_bits(const struct results *a, const struct results *b)
{
    return a->energy == b->energy && same_values(a->virial, b->virial, 9) &&
           same_values(a->force, b->force, 3 * a->count) &&
           same_values(a->field, b->field, 3 * a->count) &&
           same_values(a->torque, b->torque, 3 * a->count) &&
           same_values(a->potential, b->potential, a->count);
}

void write_doubles(svante_particles *particles, svante_property property,
                   const void *from)
{
    MUST(svante_particles_set(particles, property, from, SVANTE_DOUBLE,
                              SVANTE_HOST, 0, 0));
}

void read_doubles(svante_particles *particles, svante_property property,
                  void *to)
{
    MUST(svante_particles_get(particles, property, to, SVANTE_DOUBLE,
                              SVANTE_HOST, 0, 0, SVANTE_OVERWRITE));
}

static bool has_charges(const struct system *system)
{
    for (int64_t i = 0; i < system->count; i++)
        if (system->charge[i] != 0.0)
            return true;
    return false;
}

void store_system(svante_particles *particles, const struct system *system)
{
    MUST(svante_particles_set_count(particles, system->count));
    MUST(svante_particles_set_cell(particles, system->cell, system->periodic));
    write_doubles(particles, SVANTE_POSITION, system->position);
    if (!system->dipole || has_charges(system))
        write_doubles(particles, SVANTE_CHARGE, system->charge);
    if (system->dipole)
        write_doubles(particles, SVANTE_DIPOLE, system->dipole);
}

struct setup setup_new(svante_context *context, const struct system *system,
                       double accuracy)
{
    struct setup setup = {0};

    MUST(svante_particles_create(context, system->count, &setup.particles));
    store_system(setup.particles, system);
    MUST(svante_coulomb_create(setup.particles, &setup.solver));
    MUST(svante_coulomb_set_accuracy(setup.solver, accuracy, 0.0));
    if (system->dipole && has_charges(system))
        MUST(svante_coulomb_set_sources(setup.solver, SVANTE_SOURCES_BOTH));
    return setup;
}

struct setup setup_for(svante_context *context, const struct system *system,
                       svante_coulomb_method method, double accuracy)
{
    const struct setup setup = setup_new(context, system, accuracy);

    MUST(svante_coulomb_set_method(setup.solver, method));
    return setup;
}

void setup_free(struct setup *setup)
{
    svante_coulomb_destroy(setup->solver);
    svante_particles_destroy(setup->particles);
}

struct results read_results(svante_particles *particles)
{
    int64_t count = 0;

    MUST(svante_particles_get_count(particles, &count));

    struct results results = results_new(count);

    read_doubles(particles, SVANTE_FORCE, results.force);
    read_doubles(particles, SVANTE_FIELD, results.field);
    read_doubles(particles, SVANTE_TORQUE, results.torque);
    read_doubles(particles, SVANTE_POTENTIAL, results.potential);
    read_doubles(particles, SVANTE_ENERGY, &results.energy);
    read_doubles(particles, SVANTE_VIRIAL, results.virial);
    return results;
}

struct results compute_results(const struct setup *setup, unsigned outputs)
{
    MUST(svante_particles_clear(setup->particles, SVANTE_OUTPUT_ALL));
    MUST(svante_coulomb_compute(setup->solver, outputs));
    return read_results(setup->particles);
}

void fix_setting(svante_coulomb *solver, struct setting setting)
{
    MUST(
        svante_coulomb_fix_parameter(solver, setting.parameter, setting.value));
}

double solver_figure(svante_coulomb *solver, svante_coulomb_figure figure)
{
    double value = NAN;

    MUST(svante_coulomb_get_figure(solver, figure, &value));
    return value;
}

double plan_parameter(svante_coulomb *solver,
                      svante_coulomb_parameter parameter)
{
    const svante_coulomb_plan *plan = NULL;
    double value = NAN;

    MUST(svante_coulomb_get_plan(solver, &plan));
    (void)svante_coulomb_plan_get_parameter(plan, parameter, &value);
    return value;
}

svante_precision plan_precision(svante_coulomb *solver)
{
    const svante_coulomb_plan *plan = NULL;
    svante_precision precision = SVANTE_PRECISION_AUTO;

    MUST(svante_coulomb_get_plan(solver, &plan));
    MUST(svante_coulomb_plan_get_precision(plan, &precision));
    return precision;
}

svante_coulomb_method plan_method(svante_coulomb *solver)
{
    const svante_coulomb_plan *plan = NULL;
    svante_coulomb_method method = SVANTE_COULOMB_AUTO;

    MUST(svante_coulomb_get_plan(solver, &plan));
    MUST(svante_coulomb_plan_get_method(plan, &method));
    return method;
}

const char *precision_word(svante_coulomb *solver)
{
    return plan_precision(solver) == SVANTE_PRECISION_MIXED ? "mixed"
                                                            : "double";
}

const char *method_word(svante_coulomb_method method)
{
    static const char *const words[] = {"auto", "direct", "mmm1d", "ewald",
                                        "p3m"};

    return words[method];
}
