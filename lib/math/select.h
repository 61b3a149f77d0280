/* Order statistics without a full sort. */
#ifndef SVANTE_MATH_SELECT_H
#define SVANTE_MATH_SELECT_H

#include <stdint.h>

/* Reorders indices so that keys[stride * indices[rank]] is the rank-th smallest
 * key, with no larger one before it and no smaller one after. */
void select_rank(const double *keys, int stride, int32_t *indices,
                 int64_t count, int64_t rank);

#endif
