/* Numbers as text, whatever the locale. */
#ifndef SVANTE_CORE_NUMBER_H
#define SVANTE_CORE_NUMBER_H

#include "core/portable.h"

/* The whole of text as a decimal number, Fortran's 1.0D+00 included. NaN and
 * infinity are numbers here, so that callers can refuse them by name. */
bool parse_real(const char *text, double *value);
bool parse_integer(const char *text, int64_t *value);

struct real_text {
    char text[32];
};

/* The fewest of 15, 16 or 17 digits that read back as value. */
struct real_text format_real(double value);

static inline char lower_case(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* Compares ASCII letters without regard to case. */
bool same_word(const char *a, const char *b);

#endif
