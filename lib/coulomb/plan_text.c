/* Plans as text; svante-plan(5) has the format. */
#include "core/number.h"
#include "core/text_reader.h"
#include "coulomb/solver.h"

#include <string.h>

#define MAGIC "svante-plan"
#define FORMAT_VERSION 1

/* A new method, word or optional key needs no new version. */
#define PERHAPS_LATER "; is the plan from a later Svante?"

struct saved_plan {
    svante_coulomb_plan plan;
    double relative, absolute;
};

/* A line of the text that holds a number. */
struct field {
    const char *key;
    double *value;
    int parameter; /* its index among the plan's values, or -1 */
    int64_t line;  /* where it was read; 0 until then */
};

enum {
    COMMON_FIELDS = 5,
    FIELDS = COMMON_FIELDS + PLAN_VALUES
};

static void list_fields(struct saved_plan *saved, struct field fields[FIELDS])
{
    const struct field common[COMMON_FIELDS] = {
        {"accuracy", &saved->relative, -1, 0},
        {"abs_accuracy", &saved->absolute, -1, 0},
        {"period", &saved->plan.period, -1, 0},
        {"spacing", &saved->plan.spacing, -1, 0},
        {"calibration", &saved->plan.calibration, -1, 0}};

    memcpy(fields, common, sizeof common);
    for (int i = 0; i < PLAN_VALUES; i++)
        fields[COMMON_FIELDS + i] =
            (struct field){parameter_infos[i].key, &saved->plan.value[i], i, 0};
}

static bool applies(const struct field *field, const struct method *method)
{
    return field->parameter < 0 ||
           has_parameter(method->kind, field->parameter);
}

static bool is_optional(const struct field *field)
{
    return field->parameter >= 0 && parameter_infos[field->parameter].optional;
}

/* The words that stand for a field's values, or NULL. */
static const char *const *words_of(const struct field *field)
{
    return field->parameter >= 0 && parameter_infos[field->parameter].words[0]
               ? parameter_infos[field->parameter].words
               : NULL;
}

static void append(svante_coulomb *solver, const char *key, const char *value)
{
    const size_t used = strlen(solver->plan_text);

    (void)snprintf(solver->plan_text + used, sizeof solver->plan_text - used,
                   "%s%s%s\n", key, *value ? " " : "", value);
}

svante_status svante_coulomb_format_plan(svante_coulomb *solver,
                                         const char **text)
{
    const svante_coulomb_plan *plan = NULL;
    struct field fields[FIELDS];

    TRY(svante_coulomb_get_plan(solver, &plan));
    if (!text)
        return FAIL_NULL(&solver->context->message, text);

    struct saved_plan saved = {*plan, solver->contract.relative,
                               solver->contract.absolute};

    /* A loaded plan need not stretch, so it has to hold as it stands. */
    for (int i = 0; i < PLAN_VALUES && is_bulk(plan->method); i++)
        saved.plan.value[i] = plan_value(plan, i);
    if (is_bulk(plan->method))
        saved.plan.period *= plan->stretch;
    list_fields(&saved, fields);
    solver->plan_text[0] = '\0';
    append(solver, MAGIC, format_real(FORMAT_VERSION).text);
    append(solver, "method", plan->method->key);
    append(solver, "precision", precision_keys[plan->precision]);
    for (int i = 0; i < FIELDS; i++)
        if (applies(&fields[i], plan->method) &&
            !(is_optional(&fields[i]) && *fields[i].value == 0.0))
            append(solver, fields[i].key,
                   words_of(&fields[i])
                       ? words_of(&fields[i])[(int)*fields[i].value]
                       : format_real(*fields[i].value).text);
    append(solver, "end", "");
    *text = solver->plan_text;
    return SVANTE_OK;
}

struct entry {
    const char *key, *value;
};

static svante_status next_entry(struct text_reader *reader, struct entry *entry)
{
    TRY(text_next_content(reader));
    if (!reader->line)
        return FAIL_HERE(
            reader, "the plan stops before its line \"%s\"; is it truncated?",
            "end");

    char *cursor = reader->line;

    cursor[strcspn(cursor, "#")] = '\0';
    entry->key = text_next_word(&cursor);
    entry->value = text_next_word(&cursor);
    if (!entry->key)
        entry->key = "";
    if (!entry->value || text_next_word(&cursor))
        entry->value = "";
    return SVANTE_OK;
}

static svante_status read_version(struct text_reader *reader)
{
    struct entry entry = {"", ""};
    int64_t version = 0;

    if (next_entry(reader, &entry) != SVANTE_OK ||
        !same_word(entry.key, MAGIC) || !parse_integer(entry.value, &version) ||
        version < 1)
        return FAIL_HERE(reader,
                         "this is not a plan, which starts with \"%s %d\"",
                         MAGIC, FORMAT_VERSION);
    if (version > FORMAT_VERSION)
        return FAIL_HERE(
            reader,
            "the plan has format version %" PRId64
            ", but this library reads up to %d; upgrade it or tune again",
            version, FORMAT_VERSION);
    return SVANTE_OK;
}

static svante_status read_choice(struct text_reader *reader, struct entry entry,
                                 svante_coulomb_plan *plan)
{
    const bool is_method = same_word(entry.key, "method");

    if (is_method ? plan->method != NULL
                  : plan->precision != SVANTE_PRECISION_AUTO)
        return FAIL_HERE(reader, "%s is given twice", entry.key);
    for (int i = 0; is_method && methods[i]; i++)
        if (same_word(entry.value, methods[i]->key)) {
            plan->method = methods[i];
            return SVANTE_OK;
        }
    for (svante_precision p = SVANTE_PRECISION_MIXED;
         !is_method && p <= SVANTE_PRECISION_DOUBLE; p++)
        if (same_word(entry.value, precision_keys[p])) {
            plan->precision = p;
            return SVANTE_OK;
        }
    return FAIL_HERE(reader, "unknown %s \"%.40s\"" PERHAPS_LATER, entry.key,
                     entry.value);
}

static svante_status read_word(struct text_reader *reader, const char *word,
                               const struct field *field)
{
    for (int n = 0; n <= parameter_infos[field->parameter].most; n++)
        if (same_word(word, words_of(field)[n])) {
            *field->value = n;
            return SVANTE_OK;
        }
    return FAIL_HERE(reader, "unknown %s \"%.40s\"" PERHAPS_LATER, field->key,
                     word);
}

static svante_status read_field(struct text_reader *reader, struct entry entry,
                                struct field fields[FIELDS])
{
    struct field *field = fields;
    struct message why;

    while (field < fields + FIELDS && !same_word(entry.key, field->key))
        field++;
    if (field == fields + FIELDS)
        return FAIL_HERE(reader, "unknown key \"%.40s\"" PERHAPS_LATER,
                         entry.key);
    if (field->line)
        return FAIL_HERE(reader, "%s is given twice", field->key);
    if (!*entry.value)
        return FAIL_HERE(reader, "%s takes one value", field->key);
    field->line = reader->line_number;
    if (words_of(field))
        return read_word(reader, entry.value, field);
    TRY(text_read_real(reader, field->key, entry.value, field->value));
    if (*field->value < 0.0 &&
        !(field->parameter >= 0 && parameter_infos[field->parameter].any_sign))
        return FAIL_HERE(reader, "%s is negative", field->key);
    if (field->parameter >= 0 &&
        check_saved_value(field->parameter, *field->value, &why))
        return FAIL_HERE(reader, "%.400s", why.text);
    return SVANTE_OK;
}

static svante_status check_whole(struct text_reader *reader,
                                 const struct saved_plan *saved,
                                 const struct field fields[FIELDS])
{
    const svante_coulomb_plan *plan = &saved->plan;
    struct message why;

    if (!plan->method || plan->precision == SVANTE_PRECISION_AUTO)
        return FAIL_HERE(reader, "the plan has no %s",
                         plan->method ? "precision" : "method");
    for (const struct field *field = fields; field < fields + FIELDS; field++) {
        if (applies(field, plan->method) && !field->line && !is_optional(field))
            return FAIL_HERE(reader, "the plan has no %s", field->key);
        if (!applies(field, plan->method) && field->line)
            return FAIL_AT(reader, field->line, "%s has no %s",
                           plan->method->name, field->key);
    }
    if (check_accuracy(saved->relative, saved->absolute, &why) ||
        check_saved_plan(plan, &why))
        return FAIL_HERE(reader, "%.400s", why.text);
    TRY(text_next_content(reader));
    return reader->line
               ? FAIL_HERE(reader, "text follows the line \"%s\"", "end")
               : SVANTE_OK;
}

static svante_status read_plan(struct text_reader *reader,
                               struct saved_plan *saved)
{
    struct field fields[FIELDS];
    struct entry entry;

    list_fields(saved, fields);
    TRY(read_version(reader));
    for (;;) {
        TRY(next_entry(reader, &entry));
        if (same_word(entry.key, "end"))
            return check_whole(reader, saved, fields);
        if (same_word(entry.key, "method") || same_word(entry.key, "precision"))
            TRY(read_choice(reader, entry, &saved->plan));
        else
            TRY(read_field(reader, entry, fields));
    }
}

svante_status svante_coulomb_parse_plan(svante_coulomb *solver,
                                        const char *text, const char *origin)
{
    struct saved_plan saved = {.plan = blank_plan(NULL, SVANTE_PRECISION_AUTO)};
    struct text_reader reader;

    if (!solver)
        return SVANTE_ERROR_ARGUMENT;
    if (!text)
        return FAIL_NULL(&solver->context->message, text);

    svante_status status = text_open_string(
        &reader, text, origin ? origin : "plan", &solver->context->message);

    if (status == SVANTE_OK)
        status = read_plan(&reader, &saved);
    text_close(&reader);
    TRY(status);
    if (!solver->accuracy_given) {
        solver->contract.relative = saved.relative;
        solver->contract.absolute = saved.absolute;
    }
    solver_adopt_plan(solver, &saved.plan);
    solver->plan_loaded = true;
    solver->measured_revision = -1;
    solver->candidates.count = 0;
    return SVANTE_OK;
}
