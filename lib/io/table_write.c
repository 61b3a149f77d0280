/* Writing a table. Millions of numbers would spend most of a run in printf and
 * strtod, so their digits come from one product in long double, and those two
 * decide only where its rounding could matter. */
#include "io/table.h"

#include "core/number.h"

#include <stdlib.h>
#include <string.h>

#define MOST_DIGITS DBL_DECIMAL_DIG
#define DIGITS_LIMIT INT64_C(100000000000000000) /* 10^MOST_DIGITS */
#define LEAST_PLAIN_EXPONENT (-4)                /* as in %g */

/* digits 10^(exponent + 1 - MOST_DIGITS), rounded to precision digits. */
struct decimal {
    int64_t digits;
    int exponent, precision;
};

static void start_cell(struct table_writer *writer)
{
    if (writer->within_row)
        (void)putc_unlocked(',', writer->stream);
    writer->within_row = true;
}

void table_end_row(struct table_writer *writer)
{
    (void)putc_unlocked('\n', writer->stream);
    writer->within_row = false;
}

void table_write_text(struct table_writer *writer, const char *text)
{
    const bool like_formula = *text && strchr("=+-@", *text);

    start_cell(writer);
    if (!like_formula && !strpbrk(text, ",;\" ")) {
        (void)fputs_unlocked(text, writer->stream);
        return;
    }
    (void)fputs(like_formula ? "\"'" : "\"", writer->stream);
    for (; *text; text++)
        (void)fprintf(writer->stream, "%c%s", *text, *text == '"' ? "\"" : "");
    (void)fputc('"', writer->stream);
}

/* The factor that gives a number of this exponent MOST_DIGITS whole digits. */
static long double scale_for(struct table_writer *writer, int exponent)
{
    long double *scale = &writer->scales[exponent + DBL_MAX_10_EXP];

    if (*scale == 0) {
        char text[16];

        (void)snprintf(text, sizeof text, "1e%d", MOST_DIGITS - 1 - exponent);
        *scale = strtold(text, NULL);
    }
    return *scale;
}

/* The fewest digits from DBL_DIG on that read back as size, which is positive
 * and normal. False if that is too close to call. */
static bool find_decimal(struct table_writer *writer, double size,
                         struct decimal *decimal)
{
    int binary_exponent = 0;
    const double mantissa = frexp(size, &binary_exponent);
    int exponent = (int)floor((binary_exponent - 1) * (M_LN2 / M_LN10));
    long double scaled = size * scale_for(writer, exponent);

    if (scaled >= DIGITS_LIMIT)
        scaled = size * scale_for(writer, ++exponent);
    if (!(scaled < DIGITS_LIMIT))
        return false;

    const int64_t whole = (int64_t)scaled;
    const double fraction = (double)(scaled - (long double)whole);
    const double doubt = (double)(2 * LDBL_EPSILON * scaled);
    const double half_gap = (double)scaled * (DBL_EPSILON / 4) / mantissa;

    for (int unit = 100, precision = DBL_DIG; unit > 0;
         unit /= 10, precision++) {
        const double rest = (double)(whole % unit) + fraction;
        const bool up = 2 * rest > unit;
        const double distance = up ? unit - rest : rest;
        /* Below a power of two, doubles lie twice as close. */
        const double reach = !up && mantissa == 0.5 ? half_gap / 2 : half_gap;

        if (fabs(rest - unit / 2.0) < doubt || fabs(distance - reach) < doubt)
            return false;
        if (distance < reach) {
            const int64_t digits = whole - whole % unit + (up ? unit : 0);
            const bool carried = digits == DIGITS_LIMIT;

            *decimal = (struct decimal){carried ? digits / 10 : digits,
                                        exponent + carried, precision};
            return true;
        }
    }
    return false;
}

/* As %g lays it out. Returns the end of the text. */
static char *spell_decimal(struct decimal decimal, char *to)
{
    const int exponent = decimal.exponent, size = abs(exponent);
    const bool plain =
        exponent >= LEAST_PLAIN_EXPONENT && exponent < decimal.precision;
    const int before_point = plain ? exponent + 1 : 1;
    char digits[MOST_DIGITS];
    int count = MOST_DIGITS;

    for (int k = MOST_DIGITS - 1; k >= 0; k--, decimal.digits /= 10)
        digits[k] = (char)('0' + decimal.digits % 10);
    while (count > 1 && count > before_point && digits[count - 1] == '0')
        count--;
    if (before_point <= 0)
        to = mempcpy(to, "0.000", (size_t)(2 - before_point));
    for (int k = 0; k < count; k++) {
        if (k > 0 && k == before_point)
            *to++ = '.';
        *to++ = digits[k];
    }
    if (plain)
        return to;
    to = mempcpy(to, exponent < 0 ? "e-" : "e+", 2);
    if (size >= 100)
        *to++ = (char)('0' + size / 100);
    *to++ = (char)('0' + size / 10 % 10);
    *to++ = (char)('0' + size % 10);
    return to;
}

void table_write_real(struct table_writer *writer, double value)
{
    struct real_text number = {"-"};
    struct decimal decimal = {0, 0, DBL_DIG};

    if (value == 0 ||
        (isnormal(value) && find_decimal(writer, fabs(value), &decimal)))
        *spell_decimal(decimal, number.text + (signbit(value) != 0)) = '\0';
    else
        number = format_real(isnan(value) ? NAN : value);
    start_cell(writer);
    (void)fputs_unlocked(number.text, writer->stream);
}
