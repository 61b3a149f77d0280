/* Evenly spaced values, given as FROM:TO:COUNT. Both ends are among them. */
#ifndef SVANTE_BIN_RANGE_H
#define SVANTE_BIN_RANGE_H

#include "core/portable.h"

struct range {
    double from, to;
    int64_t count;
};

/* False unless the ends are finite and the count is from 1 to most. */
bool parse_range(const char *text, int64_t most, struct range *range);

static inline double range_value(const struct range *range, int64_t index)
{
    if (index == 0 || index == range->count - 1)
        return index == 0 ? range->from : range->to;

    /* The extra bits keep a round value round, as 0.04 between 0.02 and 0.06.
     */
    const long double span = (long double)range->to - range->from;

    return (double)(range->from + span * index / (range->count - 1));
}

#endif
