#include "fuzz/mechanism.h"

#include "mechanism/mechanism.h"
#include "ode/solver.h"

#include <unistd.h>

#define MOST_SPECIES 32
#define KELVIN 1200.0
#define SHARED_BYTES 232448

/* The reader of YAML looks for other files by this. It has to find none but
 * that of tests/fuzz/yaml.c. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int access(const char *path, int mode)
{
    (void)mode;
    return strcmp(path, "/proc/self/fd/99") == 0 ? 0 : -1;
}

static void check_shares(const svante_mechanism *mechanism,
                         struct shares shares)
{
    for (int k = 0; k < shares.count; k++) {
        REQUIRE(shares.list[k].species > (k ? shares.list[k - 1].species : -1));
        REQUIRE(shares.list[k].species < mechanism->species_count);
        REQUIRE(isfinite(shares.list[k].amount));
    }
}

static void check_mechanism(svante_mechanism *mechanism)
{
    for (int k = 0; k < mechanism->species_count; k++) {
        const struct species *species = &mechanism->species[k];
        int64_t index = -1;

        REQUIRE(svante_mechanism_find(mechanism, SVANTE_MECHANISM_SPECIES,
                                      species->name, &index) == SVANTE_OK);
        REQUIRE(index == k);
        REQUIRE(species->molar_mass > 0 && isfinite(species->molar_mass));
        REQUIRE(isinf(species->ranges[species->range_count - 1].highest));
    }
    for (int k = 0; k < mechanism->reaction_count; k++) {
        const struct reaction *reaction = &mechanism->reactions[k];

        check_shares(mechanism, reaction->reactants);
        check_shares(mechanism, reaction->products);
        check_shares(mechanism, reaction->orders);
        check_shares(mechanism, reaction->efficiencies);
        REQUIRE(isfinite(reaction->rate.factor) &&
                isfinite(reaction->low.factor));
    }
}

/* Of mixed precision, which has the most that is generated. */
static void check_source(svante_ode_model *model)
{
    const struct code_request request = {
        .lanes = model->kind->gpu_lanes(model, true, 0),
        .with_jacobian = true,
        .mixed = true};
    struct ode_code code = {0};
    struct message message;
    char *source = NULL;

    if (request.lanes == 0)
        return;
    REQUIRE(model->kind->compile(model, &request, &code, &message) ==
            SVANTE_OK);

    const struct kernel_form form =
        form_kernel(&code, SVANTE_ODE_ROSENBROCK, request.lanes, SHARED_BYTES);

    REQUIRE(write_kernel_source(model->kind, &code, &form, &source, &message) ==
            SVANTE_OK);
    REQUIRE(strstr(source, "#define PLANNED_slope_sums") != NULL);
    free(source);
    free(code.tables.data);
    free(code.description);
}

static void bind(svante_reactor *reactor, svante_reactor_array array,
                 double *data)
{
    REQUIRE(svante_reactor_bind(reactor, array, data, SVANTE_DOUBLE,
                                SVANTE_HOST, 0, 0) == SVANTE_OK);
}

static void react(svante_mechanism *mechanism, size_t variant)
{
    double fractions[MOST_SPECIES], production[MOST_SPECIES];
    double temperature = KELVIN, pressure = STANDARD_PRESSURE;
    svante_reactor *reactor = NULL;
    svante_ode *ode = NULL;
    int64_t failed = -1;

    for (int k = 0; k < mechanism->species_count; k++)
        fractions[k] = 1.0 / mechanism->species_count;
    REQUIRE(
        svante_reactor_create(mechanism, (svante_reactor_constant)(variant % 2),
                              SVANTE_MASS_FRACTIONS, &reactor) == SVANTE_OK);
    REQUIRE(svante_reactor_get_solver(reactor, &ode) == SVANTE_OK);
    REQUIRE(svante_ode_set_option(ode, SVANTE_ODE_MAX_STEPS, 2) == SVANTE_OK);
    bind(reactor, SVANTE_REACTOR_SPECIES, fractions);
    bind(reactor, SVANTE_REACTOR_TEMPERATURE, &temperature);
    bind(reactor, SVANTE_REACTOR_PRESSURE, &pressure);
    bind(reactor, SVANTE_REACTOR_PRODUCTION, production);
    REQUIRE(svante_reactor_evaluate(reactor, 1, &failed) == SVANTE_OK);
    REQUIRE(temperature == KELVIN);
    for (int k = 0; k < mechanism->species_count; k++)
        REQUIRE(failed ? isnan(production[k]) : isfinite(production[k]));
    REQUIRE(svante_reactor_advance(reactor, 1, 1e-9, &failed) == SVANTE_OK);
    REQUIRE(temperature > 0 && isfinite(temperature));
    for (int k = 0; k < mechanism->species_count; k++)
        REQUIRE(isfinite(fractions[k]));
    if (variant / 2 % 4 == 0)
        check_source(ode->model);
    svante_reactor_destroy(reactor);
}

bool try_mechanism(const char *path, const char *thermo, size_t variant)
{
    svante_context *context = target_context();
    svante_mechanism *mechanism = NULL;
    const svante_status status =
        svante_mechanism_load(context, path, thermo, NULL, &mechanism);

    if (!is_taken(status, svante_context_message(context)))
        return false;
    check_mechanism(mechanism);
    if (mechanism->species_count <= MOST_SPECIES)
        react(mechanism, variant);
    svante_mechanism_destroy(mechanism);
    return true;
}
