#include "support/ode_reading.h"

#include "support/graph_value.h"

#include <stdlib.h>
#include <string.h>

#define ROUNDING 1e-14

static void note_warning(void *user, const char *line)
{
    struct reading *reading = user;
    const size_t used = strlen(reading->warnings);

    reading->warning_count++;
    (void)snprintf(reading->warnings + used, sizeof reading->warnings - used,
                   "%s\n", line);
}

struct reading *read_with(const char *text, const char *path)
{
    struct reading *reading = must_allocate(1, sizeof *reading);
    const struct xpp_warnings warnings = {note_warning, reading};
    struct text_reader reader;

    MUST(path ? text_open_path(&reader, path, &reading->message)
              : text_open_string(&reader, text, "m", &reading->message));
    reading->status = xpp_read(&reader, &warnings, &reading->model);
    text_close(&reader);
    return reading;
}

struct reading *read_text(const char *text)
{
    return read_with(text, NULL);
}

void forget(struct reading *reading)
{
    xpp_free(&reading->model);
    free(reading);
}

double evaluate(const struct xpp_model *model, term_id term)
{
    double *inputs[2];

    for (int kind = 0; kind < 2; kind++) {
        inputs[kind] = must_allocate(model->count[kind] + 1, sizeof(double));
        for (int i = 0; i < model->count[kind]; i++)
            inputs[kind][i] = model->quantities[kind][i].value;
    }
    const double value =
        graph_value(&model->graph, term, TIME, inputs[SVANTE_ODE_VARIABLE],
                    inputs[SVANTE_ODE_PARAMETER]);
    free(inputs[0]);
    free(inputs[1]);
    return value;
}

double first_rate(const struct reading *reading)
{
    const struct xpp_model *model = &reading->model;

    if (reading->status != SVANTE_OK)
        return not_a_number();
    return evaluate(model, model->quantities[SVANTE_ODE_VARIABLE][0].formula);
}

bool is_close(double value, double expected)
{
    return fabs(value - expected) <= ROUNDING * fmax(1.0, fabs(expected));
}

bool says(const char *messages, int line, const char *words)
{
    char place[32];

    (void)snprintf(place, sizeof place, "m:%d: ", line);

    const char *message = strstr(messages, place);

    return message && strstr(message, words);
}

const char *label(const char *text)
{
    static char copy[72];

    (void)snprintf(copy, sizeof copy, "%s", text);
    for (char *c = copy; *c; c++)
        if (*c < ' ' || *c > '~' || *c == '#')
            *c = *c == '\n' ? ';' : '?';
    return copy;
}

void check_example(const char *text, const struct example *example)
{
    struct reading *reading = read_text(text);
    const bool warned_right =
        example->warning
            ? says(reading->warnings, example->line, example->warning)
            : reading->warning_count == 0;

    if (!tap_ok(is_close(first_rate(reading), example->rate) && warned_right,
                "reads %s", label(example->text)))
        printf("# %.17g %s %s\n", first_rate(reading), reading->message.text,
               label(reading->warnings));
    forget(reading);
}

void check_models(const struct example *examples, int count)
{
    for (int i = 0; i < count; i++)
        check_example(examples[i].text, &examples[i]);
}

bool is_complete(const struct xpp_model *model)
{
    for (int kind = 0; kind < QUANTITY_KINDS; kind++)
        for (int i = 0; i < model->count[kind]; i++) {
            const struct quantity *quantity = &model->quantities[kind][i];

            if (!quantity->name || !isfinite(quantity->value) ||
                (kind != SVANTE_ODE_PARAMETER &&
                 (quantity->formula < 0 ||
                  quantity->formula >= model->graph.count)))
                return false;
        }
    return model->count[SVANTE_ODE_VARIABLE] > 0 && model->output_step > 0;
}
