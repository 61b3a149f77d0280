#include "common/range.h"

#include "core/number.h"

#include <stdio.h>
#include <string.h>

bool parse_range(const char *text, int64_t most, struct range *range)
{
    char copy[256], *cursor = copy;
    double count = 0.0;

    if (snprintf(copy, sizeof copy, "%s", text) >= (int)sizeof copy)
        return false;

    const char *from = strsep(&cursor, ":"), *to = strsep(&cursor, ":");

    if (!cursor || !parse_real(from, &range->from) ||
        !parse_real(to, &range->to) || !parse_real(cursor, &count) ||
        !(count >= 1 && count <= (double)most) || count != floor(count))
        return false;
    range->count = (int64_t)count;
    return isfinite((range->to - range->from) * count);
}
