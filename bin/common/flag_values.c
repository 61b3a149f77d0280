/* The values of flags, compared, copied, and turned back into words. */
#include "common/flags.h"
#include "core/number.h"

#include <inttypes.h>
#include <string.h>

static size_t value_bytes(const struct flag *flag)
{
    switch (flag->kind) {
    case FLAG_SWITCH:
        return sizeof(bool);
    case FLAG_TEXT:
        return sizeof(const char *);
    case FLAG_CHOICE:
        return sizeof(int);
    case FLAG_TRIPLE:
        return 3 * sizeof(double);
    default:
        return sizeof(double);
    }
}

static const void *value_in(const struct flag *flag, const void *values)
{
    return (const char *)values + flag->offset;
}

/* Of a flag that takes text; NULL after the last. */
static const char *text_at(const struct flag *flag, const void *values,
                           int index)
{
    if (flag->kind == FLAG_TEXTS)
        return flag_text(value_in(flag, values), index);
    return index == 0 ? *(const char *const *)value_in(flag, values) : NULL;
}

static bool takes_text(const struct flag *flag)
{
    return flag->kind == FLAG_TEXT || flag->kind == FLAG_TEXTS;
}

bool same_flag_value(const struct flag *flag, const void *values,
                     const void *others)
{
    int index = 0;

    if (!takes_text(flag))
        return memcmp(value_in(flag, values), value_in(flag, others),
                      value_bytes(flag)) == 0;
    for (; text_at(flag, values, index) && text_at(flag, others, index);
         index++)
        if (strcmp(text_at(flag, values, index),
                   text_at(flag, others, index)) != 0)
            return false;
    return text_at(flag, values, index) == text_at(flag, others, index);
}

svante_status copy_flag_value(const struct flag *flag, const void *from,
                              void *to, struct message *message)
{
    void *value = (char *)to + flag->offset;

    if (flag->kind == FLAG_TEXTS) {
        const struct growing *texts = value_in(flag, from);

        return growing_append(value, texts->data, texts->used, message);
    }
    memcpy(value, value_in(flag, from), value_bytes(flag));
    return SVANTE_OK;
}

/* The operand is attached, since it may look like a flag. */
static svante_status add_use(const struct flag *flag, const char *operand,
                             size_t length, struct growing *words,
                             struct message *message)
{
    TRY(growing_append(words, flag->name, strlen(flag->name), message));
    TRY(growing_append(words, "=", operand != NULL, message));
    TRY(growing_append(words, operand, length, message));
    return growing_append(words, "", 1, message);
}

svante_status spell_flag(const struct flag *flag, const void *values,
                         struct growing *words, struct message *message)
{
    const void *value = value_in(flag, values);
    const char *text = flag->operand;
    struct real_text number;

    switch (flag->kind) {
    case FLAG_SWITCH:
        return add_use(flag, NULL, 0, words, message);
    case FLAG_TEXT:
    case FLAG_TEXTS:
        for (int n = 0; (text = text_at(flag, values, n)); n++)
            TRY(add_use(flag, text, strlen(text), words, message));
        return SVANTE_OK;
    case FLAG_CHOICE:
    case FLAG_REAL_CHOICE:
        for (int n = flag->kind == FLAG_CHOICE ? *(const int *)value
                                               : (int)*(const double *)value;
             n > 0; n--)
            text += strcspn(text, "|") + 1;
        return add_use(flag, text, strcspn(text, "|"), words, message);
    case FLAG_COUNT:
    case FLAG_LONG_COUNT:
        number = format_real((double)*(const int64_t *)value);
        return add_use(flag, number.text, strlen(number.text), words, message);
    default:
        number = format_real(*(const double *)value);
        TRY(add_use(flag, number.text, strlen(number.text), words, message));
        for (int k = 1; k < 3 && flag->kind == FLAG_TRIPLE; k++) {
            number = format_real(((const double *)value)[k]);
            TRY(growing_append(words, number.text, strlen(number.text) + 1,
                               message));
        }
        return SVANTE_OK;
    }
}
