/* Numbers as text. Millions of them would spend most of a run in printf and
 * strtod, so their digits come from a product in long double, and those two
 * decide only where its rounding could matter. */
#include "core/number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define MOST_DIGITS DBL_DECIMAL_DIG
#define DIGITS_LIMIT INT64_C(100000000000000000) /* 10^MOST_DIGITS */
#define LEAST_PLAIN_EXPONENT (-4)                /* as in %g */

/* digits 10^(exponent + 1 - MOST_DIGITS), rounded to precision digits. */
struct decimal {
    int64_t digits;
    int exponent, precision;
};

/* The factor that gives a number of this exponent MOST_DIGITS whole digits. It
 * is rounded twice at most, since the small powers are exact. */
static long double scale_for(int exponent)
{
    static const long double small[] = {
        1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,  1e7L,  1e8L,  1e9L,
        1e10L, 1e11L, 1e12L, 1e13L, 1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L,
        1e20L, 1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
    static const long double large[] = {
        1e-308L, 1e-280L, 1e-252L, 1e-224L, 1e-196L, 1e-168L, 1e-140L, 1e-112L,
        1e-84L,  1e-56L,  1e-28L,  1e0L,    1e28L,   1e56L,   1e84L,   1e112L,
        1e140L,  1e168L,  1e196L,  1e224L,  1e252L,  1e280L,  1e308L};
    const int above_least = MOST_DIGITS - 1 - exponent + DBL_MAX_10_EXP;

    return large[above_least / COUNT_OF(small)] *
           small[above_least % COUNT_OF(small)];
}

/* The fewest digits from DBL_DIG on that read back as size, which is positive
 * and normal. False if that is too close to call. */
static bool find_decimal(double size, struct decimal *decimal)
{
    int binary_exponent = 0;
    const double mantissa = frexp(size, &binary_exponent);
    int exponent = (int)floor((binary_exponent - 1) * (M_LN2 / M_LN10));
    long double scaled = size * scale_for(exponent);

    if (scaled >= DIGITS_LIMIT)
        scaled = size * scale_for(++exponent);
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

/* Replaces the locale's decimal separator, which may be several bytes. */
static void restore_point(char *text)
{
    char *separator = text + strspn(text, "-" DIGITS);

    if (!*separator || *separator == 'e')
        return;

    const char *fraction = separator + strcspn(separator, DIGITS);

    *separator = '.';
    memmove(separator + 1, fraction, strlen(fraction) + 1);
}

static struct real_text print_real(double value)
{
    struct real_text result;
    double back = 0.0;

    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        (void)snprintf(result.text, sizeof result.text, "%.*g", digits, value);
        if (!isfinite(value))
            break;
        restore_point(result.text);
        if (parse_real(result.text, &back) && back == value)
            break;
    }
    return result;
}

struct real_text format_real(double value)
{
    struct real_text number = {"-"};
    struct decimal decimal = {0, 0, DBL_DIG};

    if (value != 0 && !(isnormal(value) && find_decimal(fabs(value), &decimal)))
        return print_real(isnan(value) ? NAN : value);
    *spell_decimal(decimal, number.text + (signbit(value) != 0)) = '\0';
    return number;
}
