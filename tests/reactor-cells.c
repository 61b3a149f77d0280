/* A batch of reactors: masks, odd and bad cells, arrays, and refusals. */
#include "math/random.h"
#include "support/cells.h"
#include "support/gpu.h"

#include <stdlib.h>
#include <string.h>

#define SPAN 1e-5
#define UNTOUCHED 77

struct fixture {
    svante_mechanism *mechanism;
    struct rows start;
    struct cells cells, plain; /* the second has advanced undisturbed */
};

static struct fixture set_up(svante_context *context, int64_t count)
{
    struct fixture with = {.mechanism = load_mechanism(context, NULL, "forms")};

    with.start = forms_rows(with.mechanism, "states", count);
    with.cells = make_cells(with.mechanism, SVANTE_CONSTANT_PRESSURE,
                            SVANTE_MASS_FRACTIONS, &with.start, 0);
    with.plain = make_cells(with.mechanism, SVANTE_CONSTANT_PRESSURE,
                            SVANTE_MASS_FRACTIONS, &with.start, 0);
    advance_cells(&with.plain, SPAN);
    return with;
}

static void tear_down(struct fixture *with)
{
    /* The reactors keep it alive. */
    svante_mechanism_destroy(with->mechanism);
    free_cells(&with->cells);
    free_cells(&with->plain);
    free(with->start.values);
}

static int64_t column_of(const struct fixture *with, const char *species)
{
    int64_t index;

    MUST(svante_mechanism_find(with->mechanism, SVANTE_MECHANISM_SPECIES,
                               species, &index));
    return AT_SPECIES + index;
}

static void mask(svante_context *context)
{
    struct fixture with = set_up(context, 1000);
    int32_t skipped[1000];
    uint64_t seed = 3;
    int wrong = 0;

    for (int i = 0; i < COUNT_OF(skipped); i++) {
        skipped[i] = random_uniform(&seed) < 0.6;
        with.cells.status[i] = UNTOUCHED;
        if (skipped[i] && i % 2)
            row_at(&with.start, i)[AT_TEMPERATURE] = NAN;
    }
    restart_cells(&with.cells, &with.start);
    MUST(svante_ode_bind(with.cells.ode, SVANTE_ODE_SKIP, skipped, SVANTE_INT32,
                         SVANTE_HOST, 0, 0));
    tap_ok(advance_cells(&with.cells, SPAN) == 0, "a masked cell cannot fail");
    for (int i = 0; i < COUNT_OF(skipped); i++)
        wrong +=
            !same_rows(&with.cells.rows, i,
                       skipped[i] ? &with.start : &with.plain.rows, i, 1) ||
            with.cells.status[i] != (skipped[i] ? UNTOUCHED : SVANTE_ODE_DONE);
    tap_ok(wrong == 0, "it keeps its bits, and the others get theirs");
    restart_cells(&with.cells, &with.start);
    advance_cells(&with.cells, 0.0);
    tap_ok(same_rows(&with.cells.rows, 0, &with.start, 0, with.start.count),
           "no time changes no bit");
    tear_down(&with);
}

static void bad_cells(svante_context *context)
{
    static const struct {
        int column;
        double value;
    } faults[] = {{AT_TEMPERATURE, NAN},   {AT_TEMPERATURE, 0},
                  {AT_TEMPERATURE, -300},  {AT_TEMPERATURE, 1e30},
                  {AT_PRESSURE, 0},        {AT_PRESSURE, -1e5},
                  {AT_PRESSURE, INFINITY}, {AT_SPECIES + 4, NAN},
                  {AT_SPECIES, -INFINITY}, {AT_SPECIES, -5}};
    struct fixture with = set_up(context, 2 * COUNT_OF(faults));

    for (int k = 0; k < COUNT_OF(faults); k++)
        row_at(&with.start, 2 * k)[faults[k].column] = faults[k].value;
    restart_cells(&with.cells, &with.start);
    tap_ok(advance_cells(&with.cells, SPAN) == COUNT_OF(faults),
           "the bad cells are counted");
    for (int i = 0; i < with.start.count; i += 2)
        tap_ok(
            with.cells.status[i] == SVANTE_ODE_NOT_FINITE &&
                same_rows(&with.cells.rows, i, &with.start, i, 1) &&
                same_rows(&with.cells.rows, i + 1, &with.plain.rows, i + 1, 1),
            "%g in column %d stays, and spoils no neighbour",
            faults[i / 2].value, faults[i / 2].column);
    tear_down(&with);
}

static void overflowing_rates(svante_context *context)
{
    svante_mechanism *mechanism = mechanism_of_text(
        context,
        "phases: [{thermo: ideal-gas, kinetics: gas}]\nspecies:\n"
        "- {name: A, composition: {H: 1}, thermo: &t {model: constant-cp, cp0: "
        "3e4}}\n"
        "- {name: B, composition: {H: 1}, thermo: *t}\n"
        "reactions: [{equation: A => B, rate-constant: [1e200, 0, 0]}]\n");
    double values[2][AT_SPECIES + 2] = {{1000, 1e5, 0, 1, 0},
                                        {1000, 1e120, 0, 1, 0}};
    const struct rows start = {2, COUNT_OF(values[0]), values[0]};
    struct cells cells = make_cells(mechanism, SVANTE_CONSTANT_PRESSURE,
                                    SVANTE_MASS_FRACTIONS, &start, 0);
    int64_t failed = 0;

    bind_rows(cells.reactor, SVANTE_REACTOR_PRODUCTION, &start, AT_SPECIES);
    MUST(svante_reactor_evaluate(cells.reactor, 2, &failed));
    tap_ok(failed == 1 && cells.status[1] == SVANTE_ODE_NOT_FINITE &&
               isnan(values[1][AT_SPECIES]) && isnan(values[1][AT_SPECIES + 1]),
           "rates that overflow fail their cell");
    tap_near(values[0][AT_SPECIES + 1], 1e205 / (8314.46261815324 * 1000),
             1e-12, "and no other");
    free_cells(&cells);
    svante_mechanism_destroy(mechanism);
}

/* What a flow code can hand over: any mixture, with undershoots. */
static void odd_cells(svante_context *context)
{
    struct fixture with = set_up(context, 300);
    uint64_t seed = 11;
    const int64_t vinyl = column_of(&with, "C2H3"),
                  butadiene = column_of(&with, "C4H6(1,3)");

    for (int64_t i = 0; i < with.start.count; i++) {
        double *row = row_at(&with.start, i), sum = 0;

        row[AT_TEMPERATURE] = 30 * pow(130, random_uniform(&seed));
        row[AT_PRESSURE] = 1e2 * pow(1e5, random_uniform(&seed));
        for (int64_t k = AT_SPECIES; k < with.start.width; k++) {
            const double draw = random_uniform(&seed);

            row[k] = k == with.start.width - 1 ? 10
                     : draw < 0.3              ? 0
                     : draw < 0.5              ? -1e-13 * draw
                                               : pow(1e-12, 2 * draw - 1);
            sum += row[k];
        }
        for (int64_t k = AT_SPECIES; k < with.start.width; k++)
            row[k] /= sum;
        /* In the cold, their rate constants pass any physical limit. */
        if (row[AT_TEMPERATURE] < 200)
            row[vinyl] = row[butadiene] = 0;
    }
    restart_cells(&with.cells, &with.start);
    restart_cells(&with.plain, &with.start);
    MUST(svante_ode_set_tolerances(with.plain.ode, 1e-8, 1e-13));
    tap_ok(advance_cells(&with.cells, SPAN) == 0 &&
               advance_cells(&with.plain, SPAN) == 0,
           "from 30 to 3900 K and 1e2 to 1e7 Pa, none fails");
    tap_at_most(worst_row_error(&with.cells.rows, &with.plain.rows), 20,
                "against tight tolerances");
    tap_at_most(worst_drift(with.mechanism, &with.cells.rows, &with.start),
                1e-11, "drift");
    if (runs_on_gpu(context))
        tap_ok(cells_figure(&with.cells, SVANTE_ODE_RETAKEN) > 0,
               "double precision has taken the coldest");
    tear_down(&with);
}

/* By the law of mass action alone, these would run away within the span. */
static void undershoots(svante_context *context)
{
    struct fixture with = set_up(context, 1);
    double *start = with.start.values;
    const int64_t vinyl = column_of(&with, "C2H3");

    memset(start, 0, (size_t)with.start.width * sizeof *start);
    start[AT_TEMPERATURE] = 300;
    start[AT_PRESSURE] = 5e6;
    start[vinyl] = -1e-5;
    start[with.start.width - 1] = 1;
    restart_cells(&with.cells, &with.start);
    tap_ok(advance_cells(&with.cells, 1e-3) == 0,
           "a negative radical is no failure");
    tap_at_most(fabs(with.cells.rows.values[vinyl]), 1e-6, "it recovers");
    tear_down(&with);
}

static void float_components(svante_context *context)
{
    enum {
        COUNT = 23,
        SPECIES = 15
    };
    struct fixture with = set_up(context, COUNT);
    float fields[SPECIES][COUNT];
    void *components[SPECIES];

    for (int k = 0; k < SPECIES; k++) {
        components[k] = fields[k];
        for (int i = 0; i < COUNT; i++)
            fields[k][i] = (float)row_at(&with.start, i)[AT_SPECIES + k];
    }
    MUST(svante_reactor_bind_components(with.cells.reactor,
                                        SVANTE_REACTOR_SPECIES, components,
                                        SVANTE_FLOAT, SVANTE_HOST, 0));
    advance_cells(&with.cells, SPAN);
    for (int k = 0; k < SPECIES * COUNT; k++)
        row_at(&with.cells.rows, k % COUNT)[AT_SPECIES + k / COUNT] =
            fields[k / COUNT][k % COUNT];
    tap_at_most(worst_row_error(&with.cells.rows, &with.plain.rows), 1,
                "an array of floats for each species");
    tear_down(&with);
}

static void device_arrays(svante_context *context)
{
    struct fixture with = set_up(context, 20000);
    const int64_t stride = with.start.width * (int64_t)sizeof(double);
    const size_t bytes = (size_t)(with.start.count * stride);
    static const int columns[] = {[SVANTE_REACTOR_SPECIES] = AT_SPECIES,
                                  [SVANTE_REACTOR_TEMPERATURE] = AT_TEMPERATURE,
                                  [SVANTE_REACTOR_PRESSURE] = AT_PRESSURE};
    svante_reactor *reactor = NULL;

    gpu_start(context);

    double *resident = gpu_allocate(with.start.values, bytes);
    void *stream = gpu_stream_new();

    MUST(svante_context_set_stream(context, stream));
    MUST(svante_reactor_create(with.mechanism, SVANTE_CONSTANT_PRESSURE,
                               SVANTE_MASS_FRACTIONS, &reactor));
    for (int array = 0; array < COUNT_OF(columns); array++)
        MUST(svante_reactor_bind(reactor, (svante_reactor_array)array,
                                 resident + columns[array], SVANTE_DOUBLE,
                                 SVANTE_DEVICE, stride, 0));
    MUST(svante_reactor_advance(reactor, with.start.count, 0.0, NULL));
    gpu_hold(stream);
    MUST(svante_reactor_advance(reactor, with.start.count, SPAN, NULL));
    tap_ok(gpu_release(), "a call on device arrays only enqueues");
    MUST(svante_context_wait(context));
    gpu_copy(with.cells.rows.values, resident, bytes);
    tap_ok(
        same_rows(&with.cells.rows, 0, &with.plain.rows, 0, with.start.count),
        "and gives the bits of host arrays");
    svante_reactor_destroy(reactor);
    MUST(svante_context_set_stream(context, NULL));
    gpu_stream_free(stream);
    gpu_free(resident);
    tear_down(&with);
}

static void refusals(svante_context *context)
{
    struct fixture with = set_up(context, 2);
    svante_reactor *reactor = with.cells.reactor, *unmade = NULL;
    double *values = with.start.values;

    tap_refused(context,
                svante_reactor_create(with.mechanism, 2, SVANTE_MASS_FRACTIONS,
                                      &unmade),
                SVANTE_ERROR_ARGUMENT, "kind of reactor");
    tap_refused(context, svante_reactor_advance(reactor, 2, -1, NULL),
                SVANTE_ERROR_ARGUMENT, "not negative");
    tap_refused(context, svante_reactor_advance(reactor, 2, NAN, NULL),
                SVANTE_ERROR_ARGUMENT, "finite");
    tap_refused(context, svante_reactor_ignite(reactor, 2, 0, 1, NULL),
                SVANTE_ERROR_ARGUMENT, "rise");
    tap_refused(context,
                svante_reactor_bind(reactor, SVANTE_REACTOR_ENERGY, values,
                                    SVANTE_DOUBLE, SVANTE_HOST, 0, 0),
                SVANTE_ERROR_ARGUMENT, "SVANTE_PARTIAL_DENSITIES");
    tap_refused(context,
                svante_reactor_bind(reactor, SVANTE_REACTOR_SPECIES_SOURCE,
                                    values, SVANTE_INT32, SVANTE_HOST, 0, 0),
                SVANTE_ERROR_ARGUMENT, "species source");
    tap_refused(context,
                svante_ode_bind(with.cells.ode, SVANTE_ODE_STATE, values,
                                SVANTE_DOUBLE, SVANTE_HOST, 0, 0),
                SVANTE_ERROR_UNSUPPORTED, "a reactor's solver");
    tap_refused(
        context,
        svante_ode_set_event(with.cells.ode, "T-2000", SVANTE_ODE_RISING),
        SVANTE_ERROR_UNSUPPORTED, "a reactor's solver");
    advance_cells(&with.cells, SPAN);
    tap_ok(same_rows(&with.cells.rows, 0, &with.plain.rows, 0, 2),
           "the reactor works as before");
    MUST(svante_reactor_bind(reactor, SVANTE_REACTOR_PRESSURE, NULL,
                             SVANTE_DOUBLE, SVANTE_HOST, 0, 0));
    tap_refused(context, svante_reactor_advance(reactor, 2, SPAN, NULL),
                SVANTE_ERROR_STATE, "pressure");
    tear_down(&with);
}

int main(void)
{
    ON_BOTH(mask);
    ON_BOTH(bad_cells);
    ON_BOTH(overflowing_rates);
    ON_BOTH(odd_cells);
    ON_BOTH(undershoots);
    ON_BOTH(float_components);
    ON_GPU(device_arrays);
    ON_CPU(refusals);
    return tap_done();
}
