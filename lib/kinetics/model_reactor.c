#include "kinetics/model_reactor.h"

#include "kinetics/source.h"
#include "kinetics/tables.h"

#include <stdlib.h>

#define WARP 32

/* An inverse has to fit the registers. */
#define MOST_INVERSE_FLOATS 128
#define MOST_MIXED_ELEMENTS 8

/* The kernel is unrolled over these, and has 16 bits for an index of them. */
#define MOST_MIXED_REALS 4096

DECLARE_KERNELS_OF(lane_model, reactor_lanes, 64);

struct description {
    struct reactor_layout layout; /* first, for the CPU's kernels */
    bool mixed;
};

static int inverse_floats(int variables, int lanes)
{
    return variables * (int)divide_up(variables, lanes);
}

static svante_status compile(svante_ode_model *model,
                             const struct code_request *request,
                             struct ode_code *code, struct message *message)
{
    const struct reactor_form *form = model->data;
    struct description *description = code->description =
        malloc(sizeof *description);
    struct code_request own = *request;

    if (!description)
        return FAIL_HOST_MEMORY(message, sizeof *description);
    *description =
        (struct description){{.constant_volume = form->constant_volume,
                              .by_density = form->by_density,
                              .has_sources = form->has_sources,
                              .observes = form->observes},
                             request->mixed};
    code->shape =
        (struct ode_shape){.variables = model->count[SVANTE_ODE_VARIABLE],
                           .parameters = model->count[SVANTE_ODE_PARAMETER],
                           .auxiliaries = model->count[SVANTE_ODE_AUXILIARY],
                           .has_event = request->event.exists,
                           .closed = !form->has_sources};
    if (request->mixed &&
        inverse_floats(code->shape.variables, request->lanes) <=
            MOST_INVERSE_FLOATS / 2)
        code->least_warps = 12;
    own.with_jacobian &= !form->observes;
    return tabulate(form->network, &own, &description->layout, code, message);
}

static svante_status write_source(FILE *source, const struct ode_code *code,
                                  int lanes, struct message *message)
{
    const struct description *description = code->description;

    (void)lanes;
    (void)message;
    write_reactor_source(source, &description->layout,
                         (const int32_t *)code->tables.data,
                         description->mixed);
    return SVANTE_OK;
}

static bool fits_narrow_sums(const svante_ode_model *model, int lanes)
{
    struct reactor_form *form = model->data;
    int8_t *known = &form->narrow_by_lanes[lanes];

    if (*known == 0) {
        const struct code_request request = {
            .lanes = lanes, .with_jacobian = true, .mixed = true};
        struct reactor_layout layout = {.has_sources = true};
        struct ode_code code = {0};
        struct message unused;

        if (tabulate(form->network, &request, &layout, &code, &unused) ==
            SVANTE_OK)
            *known =
                larger(code.model_reals,
                       larger(code.shape.entries, code.shape.borrowed_reals)) <
                        MOST_MIXED_REALS
                    ? 1
                    : -1;
        code_free(&code);
    }
    return *known > 0;
}

static int gpu_lanes(const svante_ode_model *model, bool mixed, int wish)
{
    const struct reactor_form *form = model->data;
    const int n = model->count[SVANTE_ODE_VARIABLE];
    const int suited = n <= 4 ? 4 : n <= 24 ? 8 : n <= 32 ? 16 : WARP;
    /* A lone thread would unroll its stages, and compile ten times as long. */
    const int lanes = wish ? (int)larger(wish, 2) : suited;

    if (!mixed)
        return lanes;
    return inverse_floats(n, lanes) <= MOST_INVERSE_FLOATS &&
                   form->network->mechanism->element_count <=
                       MOST_MIXED_ELEMENTS &&
                   fits_narrow_sums(model, lanes)
               ? lanes
               : 0;
}

static void keep_form(void *form)
{
    (void)form;
}

static const struct model_kind reactor_kind = {
    compile,   write_source, NULL, KERNELS_BY_LEVEL(reactor_lanes, 64),
    keep_form, gpu_lanes};

svante_status reactor_model_create(svante_context *context,
                                   struct reactor_form *form,
                                   svante_ode_model **model)
{
    const int species = form->network->mechanism->species_count;

    TRY(model_create(context, &reactor_kind, form, species + 1, model));
    for (int k = 0; k < species; k++)
        (*model)->order[k] = 1 + form->network->order[k];
    (*model)->order[species] = 0;
    (*model)->count[SVANTE_ODE_PARAMETER] = CELL_COLUMNS + species;
    (*model)->count[SVANTE_ODE_AUXILIARY] = species + 1;
    return SVANTE_OK;
}
