/* A flame runs from a spark through hydrogen and air, in the model of constant
 * density. As a compressible flow code would, this program holds partial
 * densities and internal energy, and hands its diffusion to Svante as sources.
 *
 *     cc flame.c $(pkg-config --cflags --libs svante) -o flame
 *     ./flame hydrogen.yaml */
#include <stdio.h>
#include <stdlib.h>
#include <svante.h>

#define MOST_SPECIES 60
#define ENERGY MOST_SPECIES /* its place among the conserved quantities */
#define CELLS 120
#define WIDTH 8e-6       /* m, of a cell */
#define DIFFUSIVITY 1e-4 /* m^2/s, of all species and of energy */
#define STEP 1e-7        /* s */
#define STEPS 800
#define SPARK_CELLS 10
#define SPARK_ENERGY 1.5e6 /* J/m^3 */
#define COLD 400.0         /* K, under which nothing reacts */

#define PRESSURE 101325.0
#define TEMPERATURE 298.15
#define GAS_CONSTANT 8314.46261815324

struct cell {
    double conserved[ENERGY + 1]; /* kg/m^3, and J/m^3 */
    double source[ENERGY + 1];
    double temperature;
    double step_size; /* carried from one call to the next; 0 at first */
    int32_t is_cold;
};

static struct cell cells[CELLS];
static svante_context *context;

static void fail(const char *why)
{
    (void)fprintf(stderr, "flame: %s\n", why);
    exit(EXIT_FAILURE);
}

static void check(svante_status status)
{
    if (status != SVANTE_OK)
        fail(svante_context_message(context));
}

/* Returns the species' place in the mechanism's order. */
static int64_t fill_with(svante_mechanism *mechanism, const char *name,
                         double mole_fraction)
{
    const double moles = mole_fraction * PRESSURE / GAS_CONSTANT / TEMPERATURE;
    double molar_mass = 0.0;
    int64_t k = -1;

    check(svante_mechanism_find(mechanism, SVANTE_MECHANISM_SPECIES, name, &k));
    if (k < 0)
        fail("the mechanism needs H2, O2 and N2");
    check(svante_mechanism_describe(mechanism, SVANTE_MECHANISM_SPECIES, k,
                                    NULL, &molar_mass));
    for (int i = 0; i < CELLS; i++)
        cells[i].conserved[k] = moles * molar_mass;
    return k;
}

static void bind(svante_reactor *reactor, svante_reactor_array array,
                 double *first)
{
    check(svante_reactor_bind(reactor, array, first, SVANTE_DOUBLE, SVANTE_HOST,
                              sizeof *cells, 0));
}

static svante_reactor *make_reactor(svante_mechanism *mechanism)
{
    svante_reactor *reactor = NULL;
    svante_ode *solver = NULL;
    int64_t species = 0;

    check(svante_mechanism_get_count(mechanism, SVANTE_MECHANISM_SPECIES,
                                     &species));
    if (species > MOST_SPECIES)
        fail("the mechanism has too many species for a cell");
    check(svante_reactor_create(mechanism, SVANTE_CONSTANT_VOLUME,
                                SVANTE_PARTIAL_DENSITIES, &reactor));
    bind(reactor, SVANTE_REACTOR_SPECIES, cells->conserved);
    bind(reactor, SVANTE_REACTOR_ENERGY, &cells->conserved[ENERGY]);
    bind(reactor, SVANTE_REACTOR_SPECIES_SOURCE, cells->source);
    bind(reactor, SVANTE_REACTOR_ENERGY_SOURCE, &cells->source[ENERGY]);
    bind(reactor, SVANTE_REACTOR_TEMPERATURE, &cells->temperature);
    check(svante_reactor_get_solver(reactor, &solver));
    check(svante_ode_bind(solver, SVANTE_ODE_STEP_SIZE, &cells->step_size,
                          SVANTE_DOUBLE, SVANTE_HOST, sizeof *cells, 0));
    check(svante_ode_bind(solver, SVANTE_ODE_SKIP, &cells->is_cold,
                          SVANTE_INT32, SVANTE_HOST, sizeof *cells, 0));
    return reactor;
}

/* Nothing flows through the ends. A cell wakes when a neighbour is warm. */
static void find_sources(void)
{
    for (int i = 0; i < CELLS; i++) {
        const struct cell *left = &cells[i > 0 ? i - 1 : i];
        const struct cell *right = &cells[i < CELLS - 1 ? i + 1 : i];
        struct cell *own = &cells[i];

        for (int k = 0; k <= ENERGY; k++)
            own->source[k] = DIFFUSIVITY / (WIDTH * WIDTH) *
                             (left->conserved[k] - 2 * own->conserved[k] +
                              right->conserved[k]);
        if (left->temperature > COLD || right->temperature > COLD)
            own->is_cold = 0;
    }
}

static void advance(svante_reactor *reactor, int steps)
{
    for (int step = 0; step < steps; step++) {
        int64_t failed = 0;

        find_sources();
        check(svante_reactor_advance(reactor, CELLS, STEP, &failed));
        if (failed > 0)
            fail("the chemistry failed in some cells");
        /* Svante has left the cold cells alone, sources and all. */
        for (int i = 0; i < CELLS; i++)
            for (int k = 0; cells[i].is_cold && k <= ENERGY; k++)
                cells[i].conserved[k] += STEP * cells[i].source[k];
    }
}

/* Per area of the flame. */
static double total(int64_t quantity)
{
    double sum = 0.0;

    for (int i = 0; i < CELLS; i++)
        sum += cells[i].conserved[quantity] * WIDTH;
    return sum;
}

int main(int argc, char **argv)
{
    svante_mechanism *mechanism = NULL;

    if (argc != 2)
        fail("name a mechanism, such as hydrogen.yaml");
    check(svante_context_create(&context));
    check(svante_mechanism_load(context, argv[1], NULL, NULL, &mechanism));

    svante_reactor *reactor = make_reactor(mechanism);
    const int64_t fuel = fill_with(mechanism, "H2", 0.20);
    const double fresh_fuel = cells->conserved[fuel];

    fill_with(mechanism, "O2", 0.17);
    fill_with(mechanism, "N2", 0.63);
    /* Elements have no enthalpy at 298.15 K, which leaves -P as the energy. */
    for (int i = 0; i < CELLS; i++) {
        cells[i].is_cold = i >= SPARK_CELLS;
        cells[i].conserved[ENERGY] =
            (cells[i].is_cold ? 0.0 : SPARK_ENERGY) - PRESSURE;
    }

    const double first_energy = total(ENERGY);

    advance(reactor, STEPS / 2);

    const double fuel_at_half_time = total(fuel);

    advance(reactor, STEPS / 2);
    printf("flame speed  %.5f m/s\n",
           (fuel_at_half_time - total(fuel)) / fresh_fuel / (STEP * STEPS / 2));
    printf("burnt gas    %.2f K\n", cells->temperature);
    printf("energy drift %.1e\n", total(ENERGY) / first_energy - 1);

    svante_reactor_destroy(reactor);
    svante_mechanism_destroy(mechanism);
    svante_context_destroy(context);
    return EXIT_SUCCESS;
}
