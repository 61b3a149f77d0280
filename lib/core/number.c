#include "core/number.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define MAX_NUMBER_LENGTH 400 /* DBL_MAX in fixed notation fits */

bool same_word(const char *a, const char *b)
{
    while (*a && lower_case(*a) == lower_case(*b)) {
        a++;
        b++;
    }
    return lower_case(*a) == lower_case(*b);
}

/* Copies text with its exponent spelt as C spells it. Fortran writes D or Q for
 * E, and drops the letter from 1.0-100. */
static bool respell(const char *text, char *copy, size_t size)
{
    const size_t sign = *text == '+' || *text == '-';
    const size_t mantissa = sign + strspn(text + sign, DIGITS ".");
    const char *exponent = text + mantissa;

    if (mantissa == sign)
        return snprintf(copy, size, "%s", text) < (int)size;
    if (!*exponent)
        exponent = "0";
    else if (strchr("eEdDqQ", *exponent))
        exponent++;
    else if (!strchr("+-", *exponent) || strlen(exponent) != 4 ||
             !memchr(text, '.', mantissa))
        return false;
    return snprintf(copy, size, "%.*se%s", (int)mantissa, text, exponent) <
           (int)size;
}

bool parse_real(const char *text, double *value)
{
    char copy[MAX_NUMBER_LENGTH], *end = NULL;

    if (strpbrk(text, " \t\n\v\f\r") || !respell(text, copy, sizeof copy))
        return false;

    const locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);

    if (!c_locale)
        return false;

    const double parsed = strtod_l(copy, &end, c_locale);

    freelocale(c_locale);
    if (end == copy || *end)
        return false;
    *value = parsed;
    return true;
}

bool parse_integer(const char *text, int64_t *value)
{
    const char *digits = text + (*text == '+' || *text == '-');

    if (!*digits || digits[strspn(digits, DIGITS)])
        return false;
    errno = 0;

    const long long parsed = strtoll(text, NULL, 10);

    if (errno)
        return false;
    *value = parsed;
    return true;
}
