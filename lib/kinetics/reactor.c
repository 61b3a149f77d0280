/* The reactor's handle: a solver for each of its tasks, on the same arrays. */
#include "kinetics/model_reactor.h"
#include "ode/solver.h"

#include <stdlib.h>
#include <string.h>

#define REACTOR_ARRAYS (SVANTE_REACTOR_HEAT_RELEASE + 1)
#define READ_AND_WRITTEN (COLUMN_IS_READ | COLUMN_IS_WRITTEN)

enum role {
    STEPPER,
    OBSERVER,
    IGNITER, /* made when first needed, with the stepper's arrays */
    ROLES
};

struct svante_reactor {
    svante_mechanism *mechanism;
    struct network network;
    struct reactor_form forms[ROLES];
    svante_ode *solvers[ROLES];
};

static struct message *message_of(const svante_reactor *reactor)
{
    return &reactor->mechanism->context->message;
}

static int cell_column(const svante_reactor *reactor, int column)
{
    return COMMON_COLUMNS + reactor->mechanism->species_count + 1 + column;
}

/* Its use is 0 if the role has none for it. */
static struct array_target target_of(const svante_reactor *reactor,
                                     enum role role, svante_reactor_array array)
{
    const struct reactor_form *form = &reactor->forms[role];
    const int species = reactor->mechanism->species_count;
    const int32_t *order = reactor->network.order;
    const bool dense = form->by_density;
    const unsigned state = role == STEPPER ? READ_AND_WRITTEN : COLUMN_IS_READ;
    const unsigned pressure = form->constant_volume ? state : COLUMN_IS_READ;
    const unsigned source = role == STEPPER ? COLUMN_IS_READ : 0,
                   rate = role == STEPPER ? 0 : COLUMN_IS_WRITTEN;
    const struct array_target targets[REACTOR_ARRAYS] = {
        {"species", COMMON_COLUMNS, species, order, false, true, state},
        {"temperature", COMMON_COLUMNS + species, 1, NULL, false, !dense,
         dense ? COLUMN_IS_WRITTEN : state},
        {"pressure", cell_column(reactor, CELL_PRESSURE), 1, NULL, false,
         !dense, dense ? COLUMN_IS_WRITTEN : pressure},
        {"energy", cell_column(reactor, CELL_ENERGY), 1, NULL, false, dense,
         dense ? state : 0},
        {"species source", cell_column(reactor, CELL_COLUMNS), species, order,
         false, false, source},
        {"energy source", cell_column(reactor, CELL_HEATING), 1, NULL, false,
         false, source},
        {"production", cell_column(reactor, CELL_COLUMNS + species), species,
         order, false, false, rate},
        {"heat release", cell_column(reactor, CELL_COLUMNS + 2 * species), 1,
         NULL, false, false, rate}};

    return targets[array];
}

static svante_status bind_roles(svante_reactor *reactor,
                                svante_reactor_array array,
                                struct given_array given)
{
    for (enum role role = 0; role < IGNITER; role++) {
        const struct array_target target = target_of(reactor, role, array);

        if (target.use)
            TRY(bind_array(reactor->solvers[role], &target, given));
    }
    return SVANTE_OK;
}

static svante_status make_solver(svante_reactor *reactor, enum role role)
{
    svante_ode_model *model = NULL;

    TRY(reactor_model_create(reactor->mechanism->context, &reactor->forms[role],
                             &model));

    const svante_status status =
        svante_ode_create(model, &reactor->solvers[role]);

    svante_ode_model_destroy(model);
    return status;
}

static svante_status fill_reactor(svante_reactor *reactor,
                                  struct reactor_form form)
{
    TRY(network_create(reactor->mechanism, &reactor->network,
                       message_of(reactor)));
    form.network = &reactor->network;
    for (enum role role = 0; role < IGNITER; role++) {
        form.observes = role == OBSERVER;
        reactor->forms[role] = form;
        TRY(make_solver(reactor, role));
    }
    /* This tells the solvers which arrays they need. */
    for (svante_reactor_array array = 0; array < REACTOR_ARRAYS; array++)
        TRY(bind_roles(reactor, array, (struct given_array){0}));
    /* It takes no step, and this method has the least to compile. */
    return svante_ode_set_method(reactor->solvers[OBSERVER], SVANTE_ODE_RK);
}

svante_status svante_reactor_create(svante_mechanism *mechanism,
                                    svante_reactor_constant constant,
                                    svante_reactor_state state,
                                    svante_reactor **reactor)
{
    if (!mechanism)
        return SVANTE_ERROR_ARGUMENT;

    struct message *message = &mechanism->context->message;

    if (!reactor)
        return FAIL_NULL(message, reactor);
    if ((unsigned)constant > SVANTE_CONSTANT_VOLUME)
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "unknown kind of reactor %d", (int)constant);
    if ((unsigned)state > SVANTE_PARTIAL_DENSITIES)
        return FAIL(message, SVANTE_ERROR_ARGUMENT, "unknown kind of state %d",
                    (int)state);

    svante_reactor *made = calloc(1, sizeof *made);

    if (!made)
        return FAIL_HOST_MEMORY(message, sizeof *made);
    made->mechanism = mechanism;
    mechanism->users++;

    const svante_status status = fill_reactor(
        made, (struct reactor_form){
                  .constant_volume = constant == SVANTE_CONSTANT_VOLUME,
                  .by_density = state == SVANTE_PARTIAL_DENSITIES});

    if (status == SVANTE_OK)
        *reactor = made;
    else
        svante_reactor_destroy(made);
    return status;
}

void svante_reactor_destroy(svante_reactor *reactor)
{
    if (!reactor)
        return;
    for (enum role role = 0; role < ROLES; role++)
        svante_ode_destroy(reactor->solvers[role]);
    network_free(&reactor->network);
    svante_mechanism_destroy(reactor->mechanism);
    free(reactor);
}

svante_status svante_reactor_get_solver(svante_reactor *reactor,
                                        svante_ode **ode)
{
    if (!reactor)
        return SVANTE_ERROR_ARGUMENT;
    if (!ode)
        return FAIL_NULL(message_of(reactor), ode);
    *ode = reactor->solvers[STEPPER];
    return SVANTE_OK;
}

/* Sources are part of the code, so that a reactor without them pays nothing. */
static svante_status follow_sources(svante_reactor *reactor, bool wanted)
{
    struct reactor_form *form = &reactor->forms[STEPPER];

    if (form->has_sources == wanted)
        return SVANTE_OK;
    form->has_sources = wanted;

    const svante_status status = take_event(
        reactor->solvers[STEPPER], (struct ode_event){0}, SVANTE_ODE_RISING);

    if (status != SVANTE_OK)
        form->has_sources = !wanted;
    return status;
}

static bool has_bound_sources(const svante_reactor *reactor)
{
    const struct bound_column *columns = reactor->solvers[STEPPER]->columns;
    bool bound = columns[cell_column(reactor, CELL_HEATING)].column.data;

    for (int k = 0; k < reactor->mechanism->species_count; k++)
        bound |=
            columns[cell_column(reactor, CELL_COLUMNS + k)].column.data != NULL;
    return bound;
}

static svante_status bind(svante_reactor *reactor, svante_reactor_array array,
                          struct given_array given)
{
    if (!reactor)
        return SVANTE_ERROR_ARGUMENT;
    if ((unsigned)array >= REACTOR_ARRAYS)
        return FAIL(message_of(reactor), SVANTE_ERROR_ARGUMENT,
                    "unknown reactor array %d", (int)array);

    const bool binds = given.data || given.components;

    if (array == SVANTE_REACTOR_ENERGY && binds &&
        !reactor->forms[STEPPER].by_density)
        return FAIL(message_of(reactor), SVANTE_ERROR_ARGUMENT,
                    "a reactor of mass fractions has no energy array; create "
                    "it with SVANTE_PARTIAL_DENSITIES");
    if (array != SVANTE_REACTOR_SPECIES_SOURCE &&
        array != SVANTE_REACTOR_ENERGY_SOURCE)
        return bind_roles(reactor, array, given);
    /* First, since code for sources also serves without them. */
    if (binds)
        TRY(follow_sources(reactor, true));

    const svante_status status = bind_roles(reactor, array, given);

    (void)follow_sources(reactor, has_bound_sources(reactor));
    return status;
}

svante_status svante_reactor_bind(svante_reactor *reactor,
                                  svante_reactor_array array, void *data,
                                  svante_type type, svante_place place,
                                  int64_t cell_stride, int64_t species_stride)
{
    return bind(reactor, array,
                (struct given_array){data, NULL, type, place, cell_stride,
                                     species_stride});
}

svante_status svante_reactor_bind_components(svante_reactor *reactor,
                                             svante_reactor_array array,
                                             void *const *components,
                                             svante_type type,
                                             svante_place place,
                                             int64_t cell_stride)
{
    return bind(
        reactor, array,
        (struct given_array){NULL, components, type, place, cell_stride, 0});
}

static svante_status check_seconds(const svante_reactor *reactor,
                                   double seconds)
{
    return seconds >= 0 && seconds < INFINITY
               ? SVANTE_OK
               : FAIL(message_of(reactor), SVANTE_ERROR_ARGUMENT,
                      "the time is %g s; it has to be finite and not negative",
                      seconds);
}

svante_status svante_reactor_advance(svante_reactor *reactor, int64_t count,
                                     double seconds, int64_t *failed)
{
    if (!reactor)
        return SVANTE_ERROR_ARGUMENT;

    svante_ode *stepper = reactor->solvers[STEPPER];
    const svante_status status = check_seconds(reactor, seconds);

    return status == SVANTE_OK
               ? svante_ode_integrate(stepper, count, 0.0, seconds, failed)
               : agree_on(stepper, status);
}

/* The event is part of the code, so it has a solver of its own. */
static svante_status ready_igniter(svante_reactor *reactor)
{
    svante_ode **igniter = &reactor->solvers[IGNITER];

    if (*igniter && reactor->forms[IGNITER].has_sources ==
                        reactor->forms[STEPPER].has_sources)
        return SVANTE_OK;
    svante_ode_destroy(*igniter);
    *igniter = NULL;
    reactor->forms[IGNITER] = reactor->forms[STEPPER];
    TRY(make_solver(reactor, IGNITER));

    const svante_status status = take_event(
        *igniter, (struct ode_event){.exists = true}, SVANTE_ODE_RISING);

    if (status != SVANTE_OK) {
        svante_ode_destroy(*igniter);
        *igniter = NULL;
    }
    return status;
}

static svante_status check_ignition(const svante_reactor *reactor, double rise,
                                    double seconds)
{
    if (!(rise > 0 && rise < INFINITY))
        return FAIL(message_of(reactor), SVANTE_ERROR_ARGUMENT,
                    "the rise is %g K; it has to be positive and finite", rise);
    return check_seconds(reactor, seconds);
}

svante_status svante_reactor_ignite(svante_reactor *reactor, int64_t count,
                                    double rise, double seconds,
                                    int64_t *failed)
{
    if (!reactor)
        return SVANTE_ERROR_ARGUMENT;

    svante_ode *stepper = reactor->solvers[STEPPER];
    svante_status status = check_ignition(reactor, rise, seconds);

    if (status == SVANTE_OK)
        status = ready_igniter(reactor);
    if (status != SVANTE_OK)
        return agree_on(stepper, status);

    svante_ode *igniter = reactor->solvers[IGNITER];

    copy_settings(stepper, igniter);
    igniter->columns[cell_column(reactor, CELL_RISE)].column.value = rise;
    status = svante_ode_integrate(igniter, count, 0.0, seconds, failed);
    copy_findings(igniter, stepper);
    return status;
}

svante_status svante_reactor_evaluate(svante_reactor *reactor, int64_t count,
                                      int64_t *failed)
{
    if (!reactor)
        return SVANTE_ERROR_ARGUMENT;

    svante_ode *observer = reactor->solvers[OBSERVER];
    svante_ode *stepper = reactor->solvers[STEPPER];

    observer->columns[COLUMN_SKIP] = stepper->columns[COLUMN_SKIP];
    observer->columns[COLUMN_OUTCOME] = stepper->columns[COLUMN_OUTCOME];
    TRY(svante_ode_set_option(observer, SVANTE_ODE_MAX_BYTES,
                              stepper->options[SVANTE_ODE_MAX_BYTES]));
    const svante_status status =
        svante_ode_integrate(observer, count, 0.0, 0.0, failed);

    observer->choice = stepper->choice;
    copy_findings(observer, stepper);
    return status;
}
