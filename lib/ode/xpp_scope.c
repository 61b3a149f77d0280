/* The reader's messages, its bound on work, and its memory. */
#include "ode/xpp_scope.h"

#include <stdlib.h>

/* About a second. A fuzzer's build has less. */
#ifndef MAX_WORK
#define MAX_WORK ((int64_t)1 << 25)
#endif
#define WORK_OF_ALLOCATION 16
#define MAX_SENTENCE 400

struct kept {
    struct kept *next;
    max_align_t data[];
};

void xpp_begin(struct xpp_model *model, struct text_reader *reader,
               const struct xpp_warnings *warnings, struct message *message)
{
    struct xpp_scope *scope = model->scope;

    scope->model = model;
    scope->reader = reader;
    scope->warnings = warnings;
    scope->message = message;
    scope->line = scope->work = 0;
    scope->warning_count = 0;
}

static void put_in_place(const struct xpp_scope *scope, const char *sentence,
                         struct message *message)
{
    if (scope->reader) {
        struct text_reader place = {.name = scope->reader->name,
                                    .message = message};

        (void)FAIL_AT(&place, scope->line, "%s", sentence);
    } else {
        message_set(message, "the event: %s", sentence);
    }
}

void xpp_explain(struct xpp_scope *scope, const char *format, ...)
{
    char sentence[MAX_SENTENCE];
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    put_in_place(scope, sentence, scope->message);
}

void xpp_warn(struct xpp_scope *scope, const char *format, ...)
{
    char sentence[MAX_SENTENCE];
    struct message warning;
    va_list arguments;

    if (!scope->warnings || !scope->warnings->say ||
        scope->warning_count > MAX_WARNINGS)
        return;
    for (int i = 0; i < scope->warning_count; i++)
        if (scope->warned[i].format == format &&
            scope->warned[i].line == scope->line)
            return;
    va_start(arguments, format);
    (void)vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    if (scope->warning_count < MAX_WARNINGS) {
        scope->warned[scope->warning_count].format = format;
        scope->warned[scope->warning_count].line = scope->line;
        put_in_place(scope, sentence, &warning);
    } else {
        put_in_place(scope, "further warnings are left out", &warning);
    }
    scope->warning_count++;
    scope->warnings->say(scope->warnings->user, warning.text);
}

svante_status xpp_spend(struct xpp_scope *scope, size_t work)
{
    const struct graph *graph = &scope->model->graph;

    if (graph->status == SVANTE_ERROR_MEMORY)
        return graph_check(graph, scope->message);
    if (graph->status != SVANTE_OK)
        return REFUSE(scope,
                      "the model is too large: it needs more than %d "
                      "operations",
                      MAX_TERMS);
    scope->work += (int64_t)work;
    if (scope->work > MAX_WORK)
        return REFUSE(scope, "the model is too large once its arrays, sums "
                             "and functions are written out");
    return SVANTE_OK;
}

svante_status xpp_keep(struct xpp_scope *scope, const void *data, size_t bytes,
                       void **copy)
{
    TRY(xpp_spend(scope, WORK_OF_ALLOCATION + bytes / 8));

    struct kept *kept = calloc(1, sizeof *kept + bytes + 1);

    if (!kept)
        return FAIL_HOST_MEMORY(scope->message, sizeof *kept + bytes + 1);
    kept->next = scope->kept;
    scope->kept = kept;
    *copy = memcpy(kept->data, data, bytes);
    return SVANTE_OK;
}

void xpp_free_scope(struct xpp_scope *scope)
{
    if (!scope)
        return;
    while (scope->kept) {
        struct kept *next = scope->kept->next;

        free(scope->kept);
        scope->kept = next;
    }
    for (int family = 0; family < FAMILY_COUNT; family++)
        free(scope->families[family].data);
    free(scope->lines.data);
    free(scope->starts.data);
    free(scope->values.data);
    free(scope->expansion.data);
    free(scope);
}
