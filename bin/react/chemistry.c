/* A mechanism's columns, and the reactor that works on them. */
#include "react.h"

#include "common/crew.h"

#include <stdlib.h>
#include <string.h>

/* The time is not t, which in a table has to be the temperature. */
#define WORDS(done_word)                                        \
    {                                                           \
        .time = "time", .done = (done_word), .event = "ok",     \
        .events = "ignited", .variable = "there is no species", \
        .input = "there is no species"                          \
    }

static const struct vocabulary plain_words = WORDS("ok"),
                               ignition_words = WORDS("no-ignition");

static svante_status is_species(struct tool *tool, svante_mechanism *mechanism,
                                const char *name, bool *found)
{
    const char *spelt = "";
    int64_t index = -1;

    CALL(tool, svante_mechanism_find(mechanism, SVANTE_MECHANISM_SPECIES, name,
                                     &index));
    if (index >= 0)
        CALL(tool,
             svante_mechanism_describe(mechanism, SVANTE_MECHANISM_SPECIES,
                                       index, &spelt, NULL));
    *found = strcmp(name, spelt) == 0;
    return SVANTE_OK;
}

/* A species called T or P takes underscores until no other has its name. */
static svante_status add_species(struct tool *tool, svante_mechanism *mechanism,
                                 int64_t index, struct columns *columns)
{
    const char *name = NULL;
    char longer[64] = "";

    CALL(tool, svante_mechanism_describe(mechanism, SVANTE_MECHANISM_SPECIES,
                                         index, &name, NULL));

    bool taken = strcmp(name, "T") == 0 || strcmp(name, "P") == 0;

    longer[0] = name[0];
    for (int length = 1; taken && length < COUNT_OF(longer) - 1; length++) {
        longer[length] = '_';
        name = longer;
        TRY(is_species(tool, mechanism, name, &taken));
    }
    return columns_add(tool, columns, KIND_VARIABLE, name, 0.0);
}

static svante_status make_columns(struct tool *tool, struct react *react)
{
    struct columns *columns = &react->batch.systems.columns;
    int64_t species = 0;

    CALL(tool, svante_mechanism_get_count(react->mechanism,
                                          SVANTE_MECHANISM_SPECIES, &species));
    TRY(columns_begin(tool, react->ignition ? &ignition_words : &plain_words,
                      2 * (FIRST_SPECIES + species), columns));
    TRY(columns_add(tool, columns, KIND_VARIABLE, "T", 0.0));
    TRY(columns_add(tool, columns, KIND_VARIABLE, "P", 0.0));
    for (int64_t k = 0; k < species; k++)
        TRY(add_species(tool, react->mechanism, k, columns));
    TRY(columns_add_own(tool, columns));
    TRY(columns_add(tool, columns, KIND_AUXILIARY, "delay", NAN));
    if (!react->rates)
        return SVANTE_OK;
    for (int64_t k = 0; k < species; k++)
        TRY(columns_add(tool, columns, KIND_RATE,
                        columns->list[FIRST_SPECIES + k].name, NAN));
    return columns_add(tool, columns, KIND_RATE, "heat_release", NAN);
}

static svante_status bind_arrays(struct tool *tool, svante_reactor *reactor,
                                 svante_reactor_array array,
                                 const struct column *first, int count)
{
    void **arrays = NULL;

    TRY(column_arrays(tool, first, count, &arrays));

    const svante_status status = svante_reactor_bind_components(
        reactor, array, arrays, SVANTE_DOUBLE, SVANTE_HOST, sizeof(double));

    free(arrays);
    return tool_check(tool, status);
}

static svante_status bind_reactor(struct tool *tool, void *user,
                                  const struct columns *columns)
{
    const struct react *react = user;
    const struct column *list = columns->list;
    const struct column *rates = first_column(columns, KIND_RATE);
    const int species = count_species(columns);
    svante_reactor *reactor = react->reactor;

    TRY(bind_arrays(tool, reactor, SVANTE_REACTOR_TEMPERATURE, list + COLUMN_T,
                    1));
    TRY(bind_arrays(tool, reactor, SVANTE_REACTOR_PRESSURE, list + COLUMN_P,
                    1));
    TRY(bind_arrays(tool, reactor, SVANTE_REACTOR_SPECIES, list + FIRST_SPECIES,
                    species));
    if (!react->rates)
        return SVANTE_OK;
    TRY(bind_arrays(tool, reactor, SVANTE_REACTOR_PRODUCTION, rates, species));
    return bind_arrays(tool, reactor, SVANTE_REACTOR_HEAT_RELEASE,
                       rates + species, 1);
}

static svante_status evaluate(void *user, const struct systems *systems,
                              int64_t *failed)
{
    const struct react *react = user;

    return svante_reactor_evaluate(react->reactor, systems->count, failed);
}

static svante_status ignite(void *user, const struct systems *systems,
                            int64_t *failed)
{
    const struct react *react = user;
    const struct step step = {
        .kind = STEP_IGNITE, .end = farthest_end(systems), .rise = react->rise};

    crew_announce(step);
    return svante_reactor_ignite(react->reactor, systems->count, step.rise,
                                 step.end, failed);
}

/* The solver's variables are the columns' without the pressure. */
static svante_status set_stepping(struct tool *tool, struct batch *batch)
{
    const struct columns *columns = &batch->systems.columns;
    const int count = 1 + count_species(columns);
    const size_t bytes = (size_t)count * sizeof(struct table_name);
    const struct table_names variables = {malloc(bytes), count};

    if (!variables.list)
        return FAIL_HOST_MEMORY(&tool->message, bytes);
    for (int k = 0; k < count; k++)
        variables.list[k] = columns->names.list[k + (k >= COLUMN_P)];

    const svante_status status = stepping_apply(
        tool, &batch->stepping, columns->words, &variables, batch->solver.ode);

    free(variables.list);
    return status;
}

svante_status load_mechanism(struct tool *tool, struct react *react)
{
    tool->delays_warnings = true;
    return tool_check_delayed(
        tool, svante_mechanism_load(tool->context, tool->file, react->thermo,
                                    react->phase, &react->mechanism));
}

static svante_status make_reactor(struct tool *tool, struct react *react)
{
    struct solver *solver = &react->batch.solver;

    TRY(load_mechanism(tool, react));
    CALL(tool, svante_reactor_create(react->mechanism,
                                     (svante_reactor_constant)react->constant,
                                     SVANTE_MASS_FRACTIONS, &react->reactor));
    CALL(tool, svante_reactor_get_solver(react->reactor, &solver->ode));
    CALL(tool, crew_balance(solver->ode));
    solver->bind = bind_reactor;
    solver->call = react->rates ? evaluate : react->ignition ? ignite : NULL;
    solver->user = react;
    TRY(make_columns(tool, react));
    CALL(tool, svante_ode_set_precision(
                   solver->ode, react->precision ? SVANTE_PRECISION_DOUBLE
                                                 : SVANTE_PRECISION_AUTO));
    return set_stepping(tool, &react->batch);
}

svante_status make_chemistry(struct tool *tool, struct react *react)
{
    crew_announce((struct step){.kind = STEP_MAKE_CHEMISTRY});
    if (same_path(tool->file, "-") || same_path(react->thermo, "-"))
        TRY(crew_share_input(tool));
    return crew_agree(tool, make_reactor(tool, react));
}

void choose_rates_result(struct systems *systems)
{
    const int *first = systems->columns.first;
    int *place = systems->result_columns;

    *place++ = COLUMN_T;
    *place++ = COLUMN_P;
    for (int k = first[KIND_RATE]; k < first[KINDS]; k++)
        *place++ = k;
    *place++ = first[KIND_OUTCOME];
    systems->result_width = (int)(place - systems->result_columns);
}
