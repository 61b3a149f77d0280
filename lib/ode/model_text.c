/* Models from text. */
#include "ode/band.h"
#include "ode/model.h"
#include "ode/program.h"
#include "ode/source.h"

#include <stdlib.h>

struct text_model {
    struct xpp_model xpp;
    struct growing derivatives; /* sorted by rows, in the solver's order */
    size_t entries;             /* those by time follow these */
    term_id *terms; /* the rates, the auxiliaries, and the Jacobian's program */
    bool timed;
};

static void free_text_model(void *data)
{
    struct text_model *text = data;

    xpp_free(&text->xpp);
    free(text->derivatives.data);
    free(text->terms);
    free(text);
}

static svante_status compile(svante_ode_model *model,
                             const struct code_request *request,
                             struct ode_code *code, struct message *message)
{
    struct text_model *text = model->data;
    const int n = model->count[SVANTE_ODE_VARIABLE];
    const int auxiliaries = model->count[SVANTE_ODE_AUXILIARY];
    const int slopes = (int)text->entries + (text->timed ? n : 0);
    const struct program_request programs = {
        request->lanes,
        n,
        model->count[SVANTE_ODE_PARAMETER],
        model->order,
        {NULL, text->terms, text->terms + n + auxiliaries, &request->event.term,
         text->terms + n},
        {0, n, request->with_jacobian ? slopes : 0, request->event.exists,
         auxiliaries}};
    struct program_layout *layout = code->description = malloc(sizeof *layout);
    double work[PROGRAMS];

    if (!layout)
        return FAIL_HOST_MEMORY(message, sizeof *layout);
    code->shape = (struct ode_shape){.variables = n,
                                     .parameters = programs.parameters,
                                     .auxiliaries = auxiliaries,
                                     .timed = text->timed,
                                     .has_event = request->event.exists};
    TRY(code_set_pattern(code,
                         (const struct derivative *)text->derivatives.data,
                         request->with_jacobian ? text->entries : 0, message));
    TRY(compile_programs(&text->xpp.graph, &programs, &code->tables, layout,
                         work, message));
    code->model_reals = layout->slots;
    code->rates_work = work[PROGRAM_RATES] + n;
    code->jacobian_work = work[PROGRAM_JACOBIAN] + slopes;
    return SVANTE_OK;
}

static void warn(void *context, const char *line)
{
    context_log(context, SVANTE_LOG_WARNING, "%s", line);
}

static svante_status read_event(svante_ode_model *model, const char *expression,
                                struct ode_event *event)
{
    const struct xpp_warnings warnings = {warn, model->context};
    struct text_model *text = model->data;

    event->exists = true;
    return xpp_read_event(&text->xpp, expression, &warnings,
                          &model->context->message, &event->term);
}

static const struct model_kind text_kind = {
    compile,         write_program_source,
    read_event,      KERNELS_BY_LEVEL(program_lanes, 64),
    free_text_model, NULL};

static int by_row(const void *first, const void *second)
{
    const struct derivative *a = first, *b = second;

    return a->row != b->row ? a->row - b->row : a->column - b->column;
}

/* Renumbers the derivatives, and lists all terms in the solver's order. */
static svante_status arrange(svante_ode_model *model, struct text_model *text)
{
    struct derivative *all = (struct derivative *)text->derivatives.data;
    const size_t count = text->derivatives.used / sizeof *all;
    const int n = model->count[SVANTE_ODE_VARIABLE];
    const int auxiliaries = model->count[SVANTE_ODE_AUXILIARY];
    const size_t bytes =
        (count + (size_t)(2 * n + auxiliaries)) * sizeof(term_id);
    struct message *message = &model->context->message;
    int32_t place[MAX_VARIABLES] = {0};

    TRY(order_for_band(all, count, n, model->order, message));
    text->terms = malloc(bytes);
    if (!text->terms)
        return FAIL_HOST_MEMORY(message, bytes);
    while (text->entries < count && all[text->entries].column < n)
        text->entries++;
    text->timed = text->entries < count;

    term_id *slopes = text->terms + n + auxiliaries,
            *drift = slopes + text->entries;

    for (int k = 0; k < n; k++) {
        place[model->order[k]] = k;
        text->terms[k] =
            model->quantities[SVANTE_ODE_VARIABLE][model->order[k]].formula;
        drift[k] = graph_constant(&text->xpp.graph, 0.0);
    }
    for (int k = 0; k < auxiliaries; k++)
        text->terms[n + k] = model->quantities[SVANTE_ODE_AUXILIARY][k].formula;
    for (size_t e = text->entries; e < count; e++)
        drift[place[all[e].row]] = all[e].term;
    for (size_t e = 0; e < text->entries; e++)
        all[e] = (struct derivative){place[all[e].row], place[all[e].column],
                                     all[e].term};
    if (text->entries > 0)
        qsort(all, text->entries, sizeof *all, by_row);
    for (size_t e = 0; e < text->entries; e++)
        slopes[e] = all[e].term;
    return graph_check(&text->xpp.graph, message);
}

/* A long step can pass over a pulse without ever sampling it. */
static svante_status watch_for_pulses(svante_ode_model *model,
                                      const struct text_model *text)
{
    const struct graph *graph = &text->xpp.graph;
    bool *needed = calloc((size_t)graph->count, sizeof *needed);

    if (!needed)
        return FAIL_HOST_MEMORY(&model->context->message, graph->count);
    for (int k = 0; k < model->count[SVANTE_ODE_VARIABLE]; k++)
        needed[model->quantities[SVANTE_ODE_VARIABLE][k].formula] = true;
    graph_mark_operands(graph, needed);
    for (term_id id = 0; id < graph->count; id++) {
        const struct term *term = &graph->terms[id];

        if (needed[id] && (term->depends & (ON_TIME | ON_STATE)) == ON_TIME &&
            (term->operation == OP_LESS || term->operation == OP_FLOOR ||
             term->operation == OP_MOD))
            model->watchful_step = text->xpp.output_step;
    }
    free(needed);
    return SVANTE_OK;
}

static svante_status analyse(svante_ode_model *model)
{
    struct text_model *text = model->data;
    const int n = model->count[SVANTE_ODE_VARIABLE];
    term_id rates[MAX_VARIABLES];

    for (int kind = 0; kind < QUANTITY_KINDS; kind++) {
        model->count[kind] = text->xpp.count[kind];
        model->quantities[kind] = text->xpp.quantities[kind];
    }
    model->start = text->xpp.start;
    model->end = text->xpp.end;
    for (int k = 0; k < n; k++)
        rates[k] = model->quantities[SVANTE_ODE_VARIABLE][k].formula;
    TRY(watch_for_pulses(model, text));
    TRY(derive_rates(&text->xpp.graph, rates, n, &text->derivatives,
                     &model->context->message));
    return arrange(model, text);
}

static svante_status read_model(svante_context *context,
                                struct text_reader *reader,
                                svante_ode_model **model)
{
    const struct xpp_warnings warnings = {warn, context};
    struct text_model *text = calloc(1, sizeof *text);
    svante_ode_model *made = NULL;

    if (!text)
        return FAIL_HOST_MEMORY(&context->message, sizeof *text);

    svante_status status = xpp_read(reader, &warnings, &text->xpp);

    if (status != SVANTE_OK) {
        free_text_model(text);
        return status;
    }
    TRY(model_create(context, &text_kind, text,
                     text->xpp.count[SVANTE_ODE_VARIABLE], &made));
    status = analyse(made);
    if (status == SVANTE_OK)
        *model = made;
    else
        svante_ode_model_destroy(made);
    return status;
}

/* Takes the status of opening the reader, and closes it. */
static svante_status read_and_close(svante_context *context,
                                    struct text_reader *reader,
                                    svante_status opened,
                                    svante_ode_model **model)
{
    const svante_status status =
        opened == SVANTE_OK ? read_model(context, reader, model) : opened;

    text_close(reader);
    return status;
}

svante_status svante_ode_model_load(svante_context *context, const char *path,
                                    svante_ode_model **model)
{
    struct text_reader reader;

    if (!context)
        return SVANTE_ERROR_ARGUMENT;
    if (!path || !model)
        return FAIL_NULL(&context->message, path or model);
    return read_and_close(context, &reader,
                          text_open_path(&reader, path, &context->message),
                          model);
}

svante_status svante_ode_model_parse(svante_context *context, const char *text,
                                     svante_ode_model **model)
{
    struct text_reader reader;

    if (!context)
        return SVANTE_ERROR_ARGUMENT;
    if (!text || !model)
        return FAIL_NULL(&context->message, text or model);
    return read_and_close(
        context, &reader,
        text_open_string(&reader, text, "model", &context->message), model);
}
