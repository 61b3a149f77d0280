/* Lays signed sums out as the passes that sums_math.h runs. */
#ifndef SVANTE_KINETICS_SUMS_H
#define SVANTE_KINETICS_SUMS_H

#include "kinetics/network.h"

/* Indices of items in memory. The source 0 holds zero, and no target is 0. */
struct addend {
    int32_t target, source;
    bool negative;
};

struct sum_format {
    int lanes;
    int item_bytes;
    bool narrow; /* indices have 16 bits, and a lane loads eight at once */
};

/* Appends to the tables and the plan, and reorders the addends. The pieces take
 * the memory from *end, which moves past them. */
svante_status append_sums(struct growing *addends, struct sum_format format,
                          struct growing *tables, struct growing *plan,
                          struct sum_list *list, int32_t *end,
                          struct message *message);

/* A stream of int32_t, lane by lane, as the words of a narrow one. */
svante_status append_narrow(const struct growing *stream, int lanes,
                            struct growing *tables, int32_t *at,
                            struct message *message);

#endif
