#include "mechanism/fortran.h"

#include "core/number.h"

#define SHORTEST_KEYWORD 4

bool abbreviates(const char *word, size_t length, const char *keyword)
{
    for (size_t k = 0; k < length; k++)
        if (lower_case(word[k]) != lower_case(keyword[k]))
            return false;
    return length >= SHORTEST_KEYWORD || !keyword[length];
}

static bool is_sign(char c)
{
    return c == '+' || c == '-';
}

static bool marks_exponent(char c)
{
    return lower_case(c) == 'e' || lower_case(c) == 'd';
}

/* Of a sign, digits and a point; 0 without a digit. */
static size_t mantissa_length(const char *text)
{
    const size_t sign = is_sign(*text), whole = strspn(text + sign, DIGITS);
    const size_t point = text[sign + whole] == '.';
    const size_t fraction = strspn(text + sign + whole + point, DIGITS);

    return whole + fraction ? sign + whole + point + fraction : 0;
}

static bool lacks_exponent(const char *word, const char *end)
{
    const size_t mantissa = mantissa_length(word);

    return mantissa && word + mantissa + 1 == end && marks_exponent(end[-1]) &&
           memchr(word, '.', mantissa);
}

void fortran_tidy(char *text)
{
    char *to = text;
    const char *word = text;

    for (const char *from = text; *from; from++) {
        const bool blank = strchr(BLANKS, *from);

        if (blank && lacks_exponent(word, to) &&
            strspn(from + 1 + is_sign(from[1]), DIGITS))
            continue;
        *to++ = (char)(blank ? ' ' : *from);
        if (blank || *from == '/')
            word = to;
    }
    *to = '\0';
}

/* Puts the E into 1.0+03. */
static const char *respelt(const char *word, struct field *copy)
{
    const size_t mantissa = mantissa_length(word);

    if (!memchr(word, '.', mantissa) || !is_sign(word[mantissa]) ||
        snprintf(copy->text, sizeof copy->text, "%.*sE%s", (int)mantissa, word,
                 word + mantissa) >= (int)sizeof copy->text)
        return word;
    return copy->text;
}

static bool parse_finite(const char *word, double *value)
{
    struct field copy;

    return parse_real(respelt(word, &copy), value) && isfinite(*value);
}

svante_status fortran_real(struct loader *loader, struct place place,
                           const char *what, const char *word, double *value)
{
    if (parse_finite(word, value))
        return SVANTE_OK;
    return read_real(loader, place, what, word, value);
}

struct field field_at(const char *line, size_t column, size_t width)
{
    const char *start = line + strnlen(line, column);
    const char *end = start + strnlen(start, width);
    struct field field = {""};

    while (start < end && strchr(BLANKS, *start))
        start++;
    while (end > start && strchr(BLANKS, end[-1]))
        end--;
    (void)snprintf(field.text, sizeof field.text, "%.*s", (int)(end - start),
                   start);
    return field;
}

bool field_real(struct field field, double *value)
{
    fortran_tidy(field.text);
    return parse_finite(field.text, value);
}

/* A blank field is zero, unless the line has ended before it. */
static bool fixed_reals(const char *line, size_t width, int count,
                        double *values)
{
    const size_t length = strlen(line), end = width * (size_t)count;

    if (length < end || (length < CARD_COLUMNS && strspn(line + end, DIGITS)))
        return false;
    for (int k = 0; k < count; k++) {
        const struct field field = field_at(line, width * (size_t)k, width);

        values[k] = 0;
        if (*field.text ? !field_real(field, &values[k])
                        : length < CARD_COLUMNS)
            return false;
    }
    return true;
}

/* Neither the number of the card nor a number that the line's end has cut
 * short may pass for a value. */
static bool loose_reals(const char *line, int count, double *values)
{
    for (int k = 0; k < count; k++) {
        line += strspn(line, BLANKS);

        size_t length = mantissa_length(line), digits = 0;

        if (length && marks_exponent(line[length])) {
            length++;
            length += is_sign(line[length]) || line[length] == ' ';
            digits = strspn(line + length, DIGITS);
            length += digits;
        }
        if (!field_real(field_at(line, 0, length), &values[k]) ||
            line[length] == '.' || line[length] == ',')
            return false;
        if (values[k] != 0 && digits < 2 &&
            (!line[length] || !memchr(line, '.', length)))
            return false;
        line += length;
    }
    return true;
}

bool card_reals(const char *line, size_t width, int count, double *values)
{
    return fixed_reals(line, width, count, values) ||
           loose_reals(line, count, values);
}

/* The slash in UNITS /KCAL/MOLE/ ends nothing. */
static char *closing_slash(const char *name, char *values)
{
    char *slash = strchr(values, '/');

    if (slash && abbreviates(name, strlen(name), "UNITS") &&
        abbreviates(slash + 1, strlen("MOL"), "MOL") && strchr(slash + 1, '/'))
        return strchr(slash + 1, '/');
    return slash;
}

svante_status next_slashed(struct loader *loader, struct place place,
                           char **cursor, char **name, char **values)
{
    char *start = *cursor + strspn(*cursor, BLANKS ",");
    char *end = start + strcspn(start, BLANKS "/");
    char *next = end + strspn(end, BLANKS);
    const bool has_values = *next == '/';

    *name = *start ? start : NULL;
    *values = NULL;
    *cursor = next;
    if (has_values && end == start)
        return REFUSE(loader, place, "a name is missing before \"%.40s\"",
                      start);
    *end = '\0';
    if (!has_values)
        return SVANTE_OK;
    *values = next + 1;
    end = closing_slash(start, *values);
    if (!end)
        return REFUSE(loader, place, "the values of %.40s have no closing /",
                      start);
    *end = '\0';
    *cursor = end + 1;
    return SVANTE_OK;
}
