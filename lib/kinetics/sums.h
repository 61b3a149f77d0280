/* Lays signed sums out as the lists that sums_math.h runs. */
#ifndef SVANTE_KINETICS_SUMS_H
#define SVANTE_KINETICS_SUMS_H

#include "kinetics/network.h"

/* Indices of items in memory. The source 0 holds zero. */
struct addend {
    int32_t target, source;
    bool negative;
};

struct sum_format {
    int lanes;
    int item_bytes;
    bool narrow; /* 16 bits with an offset in bytes, not 32 with an index */
};

#define NARROW_BYTES 32768

/* Reorders the addends. */
svante_status append_sums(struct growing *addends, struct sum_format format,
                          struct growing *tables, struct sum_list *list,
                          struct message *message);

#endif
