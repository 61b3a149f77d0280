#include "support/liquid.h"

#include "math/random.h"
#include "particles/cell.h"
#include "support/image_sum.h"

#include <stdlib.h>
#include <string.h>

#define SPACING 4.6
#define JITTER 0.2

const double species_parameters[SPECIES][2] = {
    {0.6, 0.9}, {0.3, 1.0}, {1.0, 1.1}, {0.0, 0.0}};
const double bonded_parameters[4][4] = {
    {60.0, 1.02}, {30.0, 1.5, 1.0, 1.0}, {8.0, 1.9}, {0.7, -1.0, 3.0}};
const double pair_scales[3] = {0.0, 0.0, 0.5},
             coulomb_scales[3] = {0.0, 0.0, 0.8};

static int64_t first_water(const struct liquid *liquid)
{
    return BEADS * liquid->chains;
}

static int64_t first_ion(const struct liquid *liquid)
{
    return first_water(liquid) + 3 * liquid->waters;
}

static void draw_axes(uint64_t *state, double axis[3][3])
{
    for (int k = 0; k < 6; k++)
        axis[k / 3][k % 3] = random_uniform(state) - 0.5;
    cross3(axis[0], axis[1], axis[2]);
    cross3(axis[2], axis[0], axis[1]);
    for (int n = 0; n < 3; n++) {
        const double length = vector_length(axis[n]);

        for (int k = 0; k < 3; k++)
            axis[n][k] /= length;
    }
}

/* A chain is a helix. */
static void describe_atom(const struct liquid *liquid, int64_t i,
                          double place[3])
{
    const int64_t bead = i % BEADS, corner = (i - first_water(liquid)) % 3;
    const double sign = i % 2 ? 1.0 : -1.0;

    place[0] = place[1] = place[2] = 0.0;
    liquid->id[i] = 7 * (liquid->system.count - i) + 3;
    liquid->species[i] = i % 3;
    liquid->mass[i] = 1.0 + 0.5 * (double)(i % 3);
    liquid->system.charge[i] = sign;
    if (i < first_water(liquid)) {
        place[0] = 0.8 * ((double)bead - (BEADS - 1) / 2.0);
        place[1] = 0.3 / sin(1.2) * cos(2.4 * (double)bead);
        place[2] = 0.3 / sin(1.2) * sin(2.4 * (double)bead);
        liquid->system.charge[i] = 0.4 * sign;
    } else if (i < first_ion(liquid)) {
        place[0] = corner == 0
                       ? 0.0
                       : sqrt(square(WATER_SIDE) - square(WATER_BASE / 2));
        place[1] =
            corner == 0 ? 0.0 : (corner == 1 ? WATER_BASE : -WATER_BASE) / 2;
        liquid->species[i] = corner == 0 ? 2 : SPECIES - 1;
        liquid->mass[i] = corner == 0 ? 3.0 : 0.7;
        liquid->system.charge[i] = corner == 0 ? -0.4 : 0.2;
    }
}

struct liquid liquid_new(int64_t side, unsigned periodic, uint64_t seed)
{
    static const double shape[9] = {1, 0, 0, 0.2, 1, 0, 0, 0, 1};
    const int64_t sites = side * side * side;
    struct liquid liquid = {.chains = (sites + 2) / 3,
                            .waters = (sites + 1) / 3};
    int64_t next[3] = {0, first_water(&liquid), first_ion(&liquid)};
    const int64_t count = next[2] + sites / 3, atoms[3] = {BEADS, 3, 1};

    liquid.system = system_new(count, 0.0);
    liquid.system.periodic = periodic;
    liquid.id = must_allocate(count, sizeof *liquid.id);
    liquid.species = must_allocate(count, sizeof *liquid.species);
    liquid.mass = must_allocate(count, sizeof *liquid.mass);
    for (int k = 0; k < 9; k++)
        liquid.system.cell[k] = SPACING * (double)side * shape[k];
    for (int64_t site = 0; site < sites; site++) {
        const int64_t at[3] = {site % side, site / side % side,
                               site / side / side};
        double centre[3], axis[3][3], place[3];

        draw_axes(&seed, axis);
        for (int k = 0; k < 3; k++)
            centre[k] =
                SPACING * ((double)at[k] +
                           shape[3 + k] * (double)(k == 0 ? at[1] : 0)) +
                JITTER * (2 * random_uniform(&seed) - 1);
        for (int64_t n = 0; n < atoms[site % 3]; n++) {
            const int64_t i = next[site % 3]++;

            describe_atom(&liquid, i, place);
            for (int k = 0; k < 3; k++)
                liquid.system.position[i][k] = centre[k] + dot3(axis[k], place);
        }
    }
    return liquid;
}

void liquid_free(struct liquid *liquid)
{
    system_free(&liquid->system);
    free(liquid->id);
    free(liquid->species);
    free(liquid->mass);
}

int bonds_between(const struct liquid *liquid, int64_t i, int64_t j)
{
    const int64_t low = smaller(i, j), high = larger(i, j),
                  water = low - first_water(liquid);

    if (high < first_water(liquid))
        return low / BEADS == high / BEADS ? (int)(high - low) : 0;
    if (water < 0 || high >= first_ion(liquid) || low == high ||
        water % 3 + high - low > 2)
        return 0;
    return water % 3 == 0 ? 1 : 2;
}

struct simulation simulation_of_store(svante_particles *particles)
{
    struct simulation made = {.particles = particles};

    MUST(svante_particles_get_count(particles, &made.count));
    MUST(svante_dynamics_create(particles, &made.dynamics));
    MUST(svante_dynamics_set_time_step(made.dynamics, 0.004));
    return made;
}

static svante_particles *store_liquid(svante_context *context,
                                      const struct liquid *liquid)
{
    const struct system *system = &liquid->system;
    double *position = must_allocate(3 * system->count, sizeof *position);
    svante_particles *particles = NULL;

    MUST(svante_particles_create(context, system->count, &particles));
    store_system(particles, system);
    memcpy(position, system->position,
           (size_t)system->count * sizeof *system->position);
    for (int64_t i = 0; i < system->count; i++)
        for (int k = 0; k < 3 && system->periodic >> i % 4 & 1; k++)
            position[3 * i + k] += system->cell[3 * (i % 4) + k];
    write_doubles(particles, SVANTE_POSITION, position);
    write_doubles(particles, SVANTE_MASS, liquid->mass);
    MUST(svante_particles_set(particles, SVANTE_ID, liquid->id, SVANTE_INT64,
                              SVANTE_HOST, 0, 0));
    MUST(svante_particles_set(particles, SVANTE_SPECIES, liquid->species,
                              SVANTE_INT64, SVANTE_HOST, 0, 0));
    free(position);
    return particles;
}

static void set_chain_terms(svante_dynamics *dynamics,
                            const struct liquid *liquid, int64_t *ids,
                            double *values)
{
    static const int corners[4] = {2, 2, 3, 4}, parameters[4] = {2, 4, 2, 3};

    for (int form = 0; form < 4; form++) {
        int64_t count = 0;

        for (int64_t i = 0; i < first_water(liquid); i++) {
            const bool at_end = i % BEADS == 0 || i % BEADS == BEADS - 2;

            if (i % BEADS + corners[form] > BEADS ||
                (corners[form] == 2 && at_end != (form == SVANTE_FENE_BOND)))
                continue;
            memcpy(ids + count * corners[form], liquid->id + i,
                   (size_t)corners[form] * sizeof *ids);
            memcpy(values + count++ * parameters[form], bonded_parameters[form],
                   (size_t)parameters[form] * sizeof *values);
        }
        MUST(svante_dynamics_set_bonded(dynamics, (svante_bonded_form)form,
                                        count, ids, values));
    }
}

/* The bonds, or else what the terms make rigid. */
static int64_t list_pairs(const struct liquid *liquid, bool bonds,
                          unsigned terms, int64_t *ids, double *lengths)
{
    int64_t count = 0;

    for (int64_t i = 0; i < first_ion(liquid); i++)
        for (int64_t j = i + 1; j <= i + 2; j++) {
            const int apart = bonds_between(liquid, i, j);
            const bool in_chain = i < first_water(liquid);

            if (bonds      ? apart != 1
                : in_chain ? apart != 1 || !(terms & RIGID_CHAINS)
                           : apart == 0 || !(terms & RIGID_WATERS))
                continue;
            ids[2 * count] = liquid->id[i];
            ids[2 * count + 1] = liquid->id[j];
            lengths[count++] = in_chain     ? 1.0
                               : apart == 1 ? WATER_SIDE
                                            : WATER_BASE;
        }
    return count;
}

struct simulation simulation_new(svante_context *context,
                                 const struct liquid *liquid, unsigned terms)
{
    struct simulation made = simulation_of_store(store_liquid(context, liquid));
    int64_t *ids = must_allocate(4 * made.count + 2 * SPECIES, sizeof *ids);
    double *values =
        must_allocate(4 * made.count + 3 * SPECIES, sizeof *values);

    for (int n = 0; n < SPECIES; n++) {
        ids[2 * n] = ids[2 * n + 1] = n;
        memcpy(values + 3 * n, species_parameters[n],
               sizeof *species_parameters);
    }
    if (terms & WITH_PAIRS)
        MUST(svante_dynamics_add_pairs(
            made.dynamics, SVANTE_LENNARD_JONES_SHIFTED, SVANTE_MIX_ARITHMETIC,
            LIQUID_CUTOFF, SPECIES, ids, values));
    if (terms & IN_DOUBLE)
        MUST(svante_dynamics_set_precision(made.dynamics,
                                           SVANTE_PRECISION_DOUBLE));
    if (terms & WITH_COULOMB) {
        MUST(svante_coulomb_create(made.particles, &made.solver));
        MUST(svante_coulomb_set_accuracy(
            made.solver, terms & IN_DOUBLE ? 1e-10 : 1e-4, 0.0));
        MUST(svante_dynamics_set_coulomb(made.dynamics, made.solver));
    }
    if (terms & WITH_BONDED)
        set_chain_terms(made.dynamics, liquid, ids, values);
    MUST(svante_dynamics_scale_neighbours(
        made.dynamics, list_pairs(liquid, true, terms, ids, values), ids,
        pair_scales, made.solver ? coulomb_scales : NULL));
    MUST(svante_dynamics_set_constraints(
        made.dynamics, list_pairs(liquid, false, terms, ids, values), ids,
        values, terms & IN_DOUBLE ? 1e-13 : 0.0));
    free(ids);
    free(values);
    return made;
}

void simulation_free(struct simulation *simulation)
{
    svante_dynamics_destroy(simulation->dynamics);
    svante_coulomb_destroy(simulation->solver);
    svante_particles_destroy(simulation->particles);
}

void share_plan(const struct simulation *from, const struct simulation *to)
{
    const char *text = NULL;

    if (!from->solver)
        return;
    MUST(svante_coulomb_tune(from->solver));
    MUST(svante_coulomb_format_plan(from->solver, &text));
    MUST(svante_coulomb_parse_plan(to->solver, text, NULL));
    MUST(svante_coulomb_parse_plan(from->solver, text, NULL));
}

void run_steps(const struct simulation *simulation, int64_t steps)
{
    MUST(svante_dynamics_run(simulation->dynamics, steps, 0));
}

double figure(const struct simulation *simulation, svante_dynamics_figure which)
{
    double value = NAN;

    MUST(svante_dynamics_get_figure(simulation->dynamics, which, &value));
    return value;
}

double *vectors_of(const struct simulation *simulation,
                   svante_property property)
{
    double *values = must_allocate(3 * simulation->count, sizeof *values);

    read_doubles(simulation->particles, property, values);
    return values;
}

double difference(const struct simulation *a, const struct simulation *b,
                  svante_property property)
{
    double *first = vectors_of(a, property), *second = vectors_of(b, property);
    const double apart = rms(first, second, a->count, 3);

    free(first);
    free(second);
    return apart;
}
