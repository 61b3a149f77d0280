/* A model in XPPAUT's format, on to its kernels' source and a few steps. An
 * event may follow "#event ". After "#cache\n" stands a kernel's file instead.
 */
#include "ode/cache.h"
#include "ode/program_layout.h"
#include "ode/solver.h"

#include "fuzz/parts.h"
#include "fuzz/target.h"

#define MOST_VARIABLES 24
#define MOST_AUXILIARIES 24
#define SHARED_BYTES 49152

const char *const target_name = "ode";

/* The right head is XORed with the input's, so sixteen '0's leave it right. */
static bool try_cache(const char *bytes, size_t size)
{
    static const char key[] = "key\n", intact[] = "0000000000000000key\n";
    uint64_t head[2];
    struct binary found = {0};

    if (size < strlen(intact))
        return false;

    const char *data = bytes + strlen(intact);
    char *text = malloc(size);

    REQUIRE(text != NULL);
    head[0] = size - strlen(intact);
    head[1] = hash_bytes(0, data, head[0]);
    memcpy(text, bytes, size);
    memcpy(text, head, sizeof head);
    for (size_t k = 0; k < sizeof head; k++)
        text[k] = (char)(text[k] ^ '0' ^ bytes[k]);

    FILE *file = fopen(file_of(0, text, size), "re");
    const bool is_found = file && cache_read(file, key, &found);

    REQUIRE(file && fclose(file) == 0);
    REQUIRE(is_found == (strncmp(bytes, intact, strlen(intact)) == 0));
    REQUIRE(!is_found || (found.bytes == head[0] &&
                          memcmp(found.data, data, found.bytes) == 0));
    free(found.data);
    free(text);
    return is_found;
}

/* Then blots the names out, with a character that no source has. */
static void check_names(svante_ode_model *model)
{
    for (svante_ode_quantity kind = 0; kind < QUANTITY_KINDS; kind++)
        for (int k = model->count[kind] - 1; k >= 0; k--) {
            const char *name = NULL;
            double value = NAN;
            int64_t index = k;

            REQUIRE(svante_ode_model_describe(model, kind, k, &name, &value) ==
                    SVANTE_OK);
            REQUIRE(*name && isfinite(value) && !strpbrk(name, " \",;"));
            REQUIRE(k >= MOST_VARIABLES ||
                    svante_ode_model_find(model, kind, name, &index) ==
                        SVANTE_OK);
            REQUIRE(index == k);
            memset((char *)name, '@', strlen(name));
        }
    REQUIRE(isfinite(model->start) && isfinite(model->end));
}

static void check_programs(const struct ode_code *code, int lanes)
{
    const struct program_layout *layout = code->description;
    const int32_t *tables = (const int32_t *)code->tables.data;

    for (int program = 0; program < PROGRAMS; program++) {
        const struct instruction *list =
            (const struct instruction *)(tables + layout->code_at[program]);

        for (int k = 0; k < layout->rounds[program] * lanes; k++) {
            REQUIRE(operation_of(list[k]) == operation_of(list[k - k % lanes]));
            REQUIRE(result_of(list[k]) < layout->slots);
            for (int o = 0; o < 3; o++)
                REQUIRE(list[k].operand[o] >= 0 &&
                        list[k].operand[o] < layout->slots);
        }
    }
}

static void check_source(svante_ode *ode, int lanes)
{
    const struct code_request request = {ode->gpu.event, lanes, true, false};
    const struct model_kind *kind = ode->model->kind;
    struct ode_code code = {0};
    struct message message;
    char *source = NULL;

    REQUIRE(kind->compile(ode->model, &request, &code, &message) == SVANTE_OK);
    check_programs(&code, lanes);

    const struct kernel_form form =
        form_kernel(&code, SVANTE_ODE_ROSENBROCK, lanes, SHARED_BYTES);

    REQUIRE(write_kernel_source(kind, &code, &form, &source, &message) ==
            SVANTE_OK);
    REQUIRE(strstr(source, "kernel.cuh") && !strchr(source, '@'));
    free(source);
    free(code.tables.data);
    free(code.description);
}

static void take_steps(svante_ode *ode, svante_ode_method method)
{
    const svante_ode_model *model = ode->model;
    double state[MOST_VARIABLES], auxiliaries[MOST_AUXILIARIES], time = NAN;
    int32_t outcome = -1;
    int64_t failed = -1;

    for (int k = 0; k < model->count[SVANTE_ODE_VARIABLE]; k++)
        state[k] = model->quantities[SVANTE_ODE_VARIABLE][k].value;
    REQUIRE(svante_ode_set_method(ode, method) == SVANTE_OK);
    REQUIRE(svante_ode_set_option(ode, SVANTE_ODE_MAX_STEPS, 3) == SVANTE_OK);
    REQUIRE(svante_ode_bind(ode, SVANTE_ODE_STATE, state, SVANTE_DOUBLE,
                            SVANTE_HOST, 0, 0) == SVANTE_OK);
    REQUIRE(svante_ode_bind(ode, SVANTE_ODE_AUXILIARIES, auxiliaries,
                            SVANTE_DOUBLE, SVANTE_HOST, 0, 0) == SVANTE_OK);
    REQUIRE(svante_ode_bind(ode, SVANTE_ODE_TIME, &time, SVANTE_DOUBLE,
                            SVANTE_HOST, 0, 0) == SVANTE_OK);
    REQUIRE(svante_ode_bind(ode, SVANTE_ODE_OUTCOME, &outcome, SVANTE_INT32,
                            SVANTE_HOST, 0, 0) == SVANTE_OK);
    REQUIRE(svante_ode_integrate(ode, 1, 0.0, 0.01, &failed) == SVANTE_OK);
    REQUIRE(outcome >= 0 && outcome <= SVANTE_ODE_TOO_MANY_STEPS);
    REQUIRE(failed == (outcome > SVANTE_ODE_EVENT));
    REQUIRE(outcome == SVANTE_ODE_DONE ? time == 0.01
                                       : time >= 0 && time <= 0.01);
    for (int k = 0; k < model->count[SVANTE_ODE_VARIABLE]; k++)
        REQUIRE(isfinite(state[k]));
}

/* The solver has to work after an event that was refused, too. */
static bool try_model(svante_ode_model *model, const char *event,
                      size_t variant)
{
    svante_ode *ode = NULL;

    REQUIRE(svante_ode_create(model, &ode) == SVANTE_OK);

    const svante_status status =
        svante_ode_set_event(ode, event, SVANTE_ODE_EITHER_WAY);
    const bool has_event =
        is_taken(status, svante_context_message(model->context));

    check_names(model);
    check_source(ode, variant % 2 ? 1 : 8);
    if (model->count[SVANTE_ODE_VARIABLE] <= MOST_VARIABLES &&
        model->count[SVANTE_ODE_AUXILIARY] <= MOST_AUXILIARIES)
        take_steps(ode, (svante_ode_method)(1 + variant / 2 % (METHODS - 1)));
    svante_ode_destroy(ode);
    return has_event;
}

bool try_input(const char *bytes, size_t size)
{
    const struct parts cache = split_at("#cache\n", bytes, size),
                       parts = split_at("#event ", bytes, size);
    svante_context *context = target_context();
    svante_ode_model *model = NULL;

    if (cache.second)
        return try_cache(cache.second, cache.second_size);

    const svante_status status = svante_ode_model_load(
        context, file_of(0, bytes, parts.first_size), &model);
    const bool taken = is_taken(status, svante_context_message(context)) &&
                       try_model(model, parts.second, size);

    svante_ode_model_destroy(model);
    return taken;
}
