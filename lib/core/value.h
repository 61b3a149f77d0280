/* One number in a caller's array, of any type. */
#ifndef SVANTE_CORE_VALUE_H
#define SVANTE_CORE_VALUE_H

#include "core/portable.h"

#include <svante/array.h>

SHARED int type_size(svante_type type)
{
    return type == SVANTE_FLOAT || type == SVANTE_INT32 ? 4 : 8;
}

SHARED bool is_integer(svante_type type)
{
    return type == SVANTE_INT32 || type == SVANTE_INT64;
}

SHARED int64_t load_integer(const void *at, svante_type type)
{
    return type == SVANTE_INT32 ? *(const int32_t *)at : *(const int64_t *)at;
}

SHARED double load_real(const void *at, svante_type type)
{
    if (is_integer(type))
        return (double)load_integer(at, type);
    return type == SVANTE_FLOAT ? *(const float *)at : *(const double *)at;
}

SHARED void store_real(void *at, svante_type type, double value, bool add)
{
    if (add)
        value += load_real(at, type);
    if (type == SVANTE_FLOAT)
        *(float *)at = (float)value;
    else
        *(double *)at = value;
}

#endif
