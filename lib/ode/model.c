/* What all kinds of model share. */
#include "ode/model.h"

#include "core/number.h"

#include <stdlib.h>

#define DEFAULT_END 20.0

svante_status model_create(svante_context *context,
                           const struct model_kind *kind, void *data,
                           int variables, svante_ode_model **model)
{
    const size_t bytes = sizeof **model + (size_t)variables * sizeof(int32_t);
    const svante_status status = context_settle_device(context);
    svante_ode_model *made = status == SVANTE_OK ? malloc(bytes) : NULL;

    if (!made) {
        kind->free_data(data);
        TRY(status);
        return FAIL_HOST_MEMORY(&context->message, bytes);
    }
    *made = (svante_ode_model){.context = context,
                               .users = 1,
                               .kind = kind,
                               .data = data,
                               .count = {[SVANTE_ODE_VARIABLE] = variables},
                               .order = (int32_t *)(made + 1),
                               .end = DEFAULT_END,
                               .watchful_step = INFINITY};
    for (int32_t k = 0; k < variables; k++)
        made->order[k] = k;
    context_retain(context);
    *model = made;
    return SVANTE_OK;
}

void svante_ode_model_destroy(svante_ode_model *model)
{
    if (!model || --model->users > 0)
        return;
    model->kind->free_data(model->data);
    context_release(model->context);
    free(model);
}

static svante_status append_number(struct ode_code *code, int32_t number,
                                   struct message *message)
{
    return growing_append(&code->tables, &number, sizeof number, message);
}

svante_status code_set_pattern(struct ode_code *code,
                               const struct derivative *entries, size_t count,
                               struct message *message)
{
    struct ode_shape *shape = &code->shape;
    size_t start = 0;

    shape->entries = (int32_t)count;
    shape->rows_at = (int32_t)(code->tables.used / sizeof(int32_t));
    shape->columns_at = shape->rows_at + shape->entries;
    shape->row_starts_at = shape->columns_at + shape->entries;
    for (size_t e = 0; e < count; e++) {
        shape->below =
            (int32_t)larger(shape->below, entries[e].row - entries[e].column);
        shape->above =
            (int32_t)larger(shape->above, entries[e].column - entries[e].row);
        TRY(append_number(code, entries[e].row, message));
    }
    for (size_t e = 0; e < count; e++)
        TRY(append_number(code, entries[e].column, message));
    for (int32_t row = 0; row <= shape->variables; row++) {
        while (start < count && entries[start].row < row)
            start++;
        TRY(append_number(code, (int32_t)start, message));
    }
    return SVANTE_OK;
}

void code_free(struct ode_code *code)
{
    free(code->tables.data);
    free(code->description);
    *code = (struct ode_code){0};
}

static svante_status check_quantity(svante_ode_model *model,
                                    svante_ode_quantity quantity)
{
    if (!model)
        return SVANTE_ERROR_ARGUMENT;
    if ((unsigned)quantity >= QUANTITY_KINDS)
        return FAIL(&model->context->message, SVANTE_ERROR_ARGUMENT,
                    "unknown kind of quantity %d", (int)quantity);
    return SVANTE_OK;
}

svante_status svante_ode_model_get_count(svante_ode_model *model,
                                         svante_ode_quantity quantity,
                                         int64_t *count)
{
    TRY(check_quantity(model, quantity));
    if (!count)
        return FAIL_NULL(&model->context->message, count);
    *count = model->count[quantity];
    return SVANTE_OK;
}

svante_status svante_ode_model_describe(svante_ode_model *model,
                                        svante_ode_quantity quantity,
                                        int64_t index, const char **name,
                                        double *value)
{
    TRY(check_quantity(model, quantity));
    if (index < 0 || index >= model->count[quantity])
        return FAIL(&model->context->message, SVANTE_ERROR_ARGUMENT,
                    "there is no index %" PRId64 " among the model's %d", index,
                    model->count[quantity]);

    const struct quantity *list = model->quantities[quantity];

    if (name)
        *name = list ? list[index].name : "";
    if (value)
        *value = list ? list[index].value : 0.0;
    return SVANTE_OK;
}

svante_status svante_ode_model_find(svante_ode_model *model,
                                    svante_ode_quantity quantity,
                                    const char *name, int64_t *index)
{
    TRY(check_quantity(model, quantity));
    if (!name)
        return FAIL_NULL(&model->context->message, name);
    if (!index)
        return FAIL_NULL(&model->context->message, index);

    const struct quantity *list = model->quantities[quantity];

    *index = list ? model->count[quantity] - 1 : -1;
    while (*index >= 0 && !same_word(list[*index].name, name))
        --*index;
    return SVANTE_OK;
}

svante_status svante_ode_model_get_times(svante_ode_model *model, double *start,
                                         double *end)
{
    if (!model)
        return SVANTE_ERROR_ARGUMENT;
    if (start)
        *start = model->start;
    if (end)
        *end = model->end;
    return SVANTE_OK;
}
