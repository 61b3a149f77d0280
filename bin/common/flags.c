#include "common/flags.h"

#include "core/number.h"

#include <string.h>

#define HELP_COLUMN 28

struct parser {
    char **next, **end;
    const char *attached; /* what followed an equals sign */
    struct message *message;
};

int choice_index(const char *choices, const char *word)
{
    for (int index = 0; *choices; index++) {
        const size_t length = strcspn(choices, "|");

        if (strlen(word) == length && strncasecmp(choices, word, length) == 0)
            return index;
        choices += length + (choices[length] != '\0');
    }
    return -1;
}

const char *flag_text(const struct growing *texts, int index)
{
    return (size_t)index < texts->used / sizeof(const char *)
               ? ((const char **)texts->data)[index]
               : NULL;
}

struct assignment split_assignment(const char *text)
{
    const char *sign = strrchr(text, '=');
    struct assignment parts = {.rest = sign ? sign + 1 : text};

    (void)snprintf(parts.name, sizeof parts.name, "%.*s",
                   sign ? (int)(sign - text) : 0, text);
    return parts;
}

static svante_status take_operand(struct parser *parser,
                                  const struct flag *flag, const char **text)
{
    *text = parser->attached;
    parser->attached = NULL;
    if (!*text && parser->next < parser->end &&
        strncmp(*parser->next, "--", 2) != 0)
        *text = *parser->next++;
    if (!*text)
        return FAIL(parser->message, SVANTE_ERROR_ARGUMENT, "%s needs %s",
                    flag->name, flag->operand);
    return SVANTE_OK;
}

static svante_status refuse(struct parser *parser, const struct flag *flag,
                            const char *text, const char *wanted,
                            const char *more)
{
    return FAIL(parser->message, SVANTE_ERROR_ARGUMENT,
                "%s: \"%.60s\" is not %s%s", flag->name, text, wanted, more);
}

static svante_status take_real(struct parser *parser, const struct flag *flag,
                               double *value)
{
    const char *text = NULL;

    TRY(take_operand(parser, flag, &text));
    if (!parse_real(text, value) || !isfinite(*value))
        return refuse(parser, flag, text, "a finite number", "");
    if (flag->kind == FLAG_POSITIVE && *value <= 0.0)
        return refuse(parser, flag, text, "a positive number", "");
    return SVANTE_OK;
}

static svante_status take_value(struct parser *parser, const struct flag *flag,
                                void *value)
{
    const char *text = NULL;
    const double most = flag->kind == FLAG_COUNT ? INT32_MAX : 0x1p53 - 1;
    double count = 0.0;

    switch (flag->kind) {
    case FLAG_SWITCH:
        *(bool *)value = true;
        return parser->attached ? FAIL(parser->message, SVANTE_ERROR_ARGUMENT,
                                       "%s takes no value", flag->name)
                                : SVANTE_OK;
    case FLAG_TEXT:
        return take_operand(parser, flag, value);
    case FLAG_TEXTS:
        TRY(take_operand(parser, flag, &text));
        return growing_append(value, &text, sizeof text, parser->message);
    case FLAG_CHOICE:
    case FLAG_REAL_CHOICE:
        TRY(take_operand(parser, flag, &text));
        if (flag->kind == FLAG_CHOICE)
            *(int *)value = choice_index(flag->operand, text);
        else
            *(double *)value = choice_index(flag->operand, text);
        return choice_index(flag->operand, text) < 0
                   ? refuse(parser, flag, text, "one of ", flag->operand)
                   : SVANTE_OK;
    case FLAG_COUNT:
    case FLAG_LONG_COUNT:
        TRY(take_operand(parser, flag, &text));
        if (!parse_real(text, &count) || !(count >= 0 && count <= most) ||
            count != floor(count))
            return refuse(parser, flag, text, "a whole number from 0 to ",
                          format_real(most).text);
        *(int64_t *)value = (int64_t)count;
        return SVANTE_OK;
    default:
        for (int k = 0; k < (flag->kind == FLAG_TRIPLE ? 3 : 1); k++)
            TRY(take_real(parser, flag, (double *)value + k));
        return SVANTE_OK;
    }
}

static svante_status take_flag(struct parser *parser, const char *word,
                               const struct flag_group *groups)
{
    const size_t length = strcspn(word, "=");

    parser->attached = word[length] ? word + length + 1 : NULL;
    for (; groups->table; groups++)
        for (const struct flag *flag = groups->table; flag->name; flag++)
            if (strlen(flag->name) == length &&
                strncmp(flag->name, word, length) == 0)
                return take_value(parser, flag,
                                  (char *)groups->values + flag->offset);
    return FAIL(parser->message, SVANTE_ERROR_ARGUMENT,
                "unknown flag %.60s; --help lists them", word);
}

svante_status parse_flags(int argc, char **argv,
                          const struct flag_group *groups, const char **file,
                          struct message *message)
{
    struct parser parser = {argv + 1, argv + argc, NULL, message};
    bool flags_ended = false;

    while (parser.next < parser.end) {
        const char *word = *parser.next++;

        if (!flags_ended && strcmp(word, "--") == 0)
            flags_ended = true;
        else if (!flags_ended && word[0] == '-' && word[1])
            TRY(take_flag(&parser, word, groups));
        else if (!file || *file)
            return FAIL(message, SVANTE_ERROR_ARGUMENT,
                        "unexpected argument \"%.200s\"%s", word,
                        file ? "; give one file" : "");
        else
            *file = word;
    }
    return SVANTE_OK;
}

void print_flags(FILE *stream, const struct flag_group *groups)
{
    for (; groups->table; groups++) {
        (void)fputc('\n', stream);
        for (const struct flag *flag = groups->table; flag->name; flag++) {
            const int width =
                fprintf(stream, "  %s %s", flag->name, flag->operand);
            const bool fits = width < HELP_COLUMN;

            (void)fprintf(stream, "%s%*s%s\n", fits ? "" : "\n",
                          fits ? HELP_COLUMN - width : HELP_COLUMN, "",
                          flag->help);
        }
    }
}
