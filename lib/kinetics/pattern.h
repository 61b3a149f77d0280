/* Where a reactor's Jacobian and its factors have entries. */
#ifndef SVANTE_KINETICS_PATTERN_H
#define SVANTE_KINETICS_PATTERN_H

#include "kinetics/network.h"

/* The first is kept free, since a sum's target of 0 means none. */
#define FIRST_ENTRY 1

/* Sets the order that leaves the factors least fill, by Markowitz's rule. */
svante_status order_species(struct network *network, struct message *message);

/* Appends the tables of the Jacobian's rows; and those of the sparse factors,
 * whose size it gives, unless that is NULL. */
svante_status append_pattern(const struct network *network,
                             struct growing *tables, int lanes,
                             struct reactor_layout *layout,
                             int32_t *factor_reals, struct message *message);

/* The place of a value in a rising part of a list, or else of a neighbour. */
int32_t place_among(const int32_t *list, int32_t first, int32_t end,
                    int64_t value);

#endif
