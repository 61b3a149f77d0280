/* Atoms as seen from a cluster's centre, over the type scalar. Subtracting the
 * words first keeps every digit of a float in any size of cell. */
#ifndef SVANTE_PAIRS_RELATIVE_MATH_H
#define SVANTE_PAIRS_RELATIVE_MATH_H

#include "pairs/near.h"

#if REAL_BITS == 32
typedef struct atom32 atom_type;
typedef uint32_t word_type;
typedef int32_t signed_word;
#define PERIOD 0x1p32F
#else
typedef struct atom64 atom_type;
typedef uint64_t word_type;
typedef int64_t signed_word;
#define PERIOD 0x1p64
#endif

/* The cell vectors, for each step of a word. */
struct word_edges {
    scalar xa, ya, yb, za, zb, zc;
};

struct point {
    scalar x, y, z, charge;
} __attribute__((aligned(16)));

SHARED struct word_edges word_edges_of(const double edge[3][3])
{
    const struct word_edges edges = {
        (scalar)(edge[0][0] / PERIOD), (scalar)(edge[1][0] / PERIOD),
        (scalar)(edge[1][1] / PERIOD), (scalar)(edge[2][0] / PERIOD),
        (scalar)(edge[2][1] / PERIOD), (scalar)(edge[2][2] / PERIOD)};

    return edges;
}

HOT uint32_t top_word(word_type word)
{
    return (uint32_t)(word >> (REAL_BITS - 32));
}

/* Without images, the steps to the nearest one. */
HOT scalar steps_between(word_type word, uint32_t centre_top, bool images,
                         int32_t image)
{
    const word_type centre = (word_type)centre_top << (REAL_BITS - 32);
    const signed_word nearest = (signed_word)(word - centre);

    if (!images)
        return (scalar)nearest;
    return (scalar)nearest +
           PERIOD * (scalar)(image + (nearest < 0) - (word < centre));
}

/* A target and a source on top of it must round alike wherever this is inlined,
 * so the compiler is left no choice of what to fuse. */
HOT struct point point_at(const struct word_edges *edges, scalar a, scalar b,
                          scalar c, scalar charge)
{
    const struct point point = {
        lone_product(edges->xa, a),
        multiply_add(edges->yb, b, lone_product(edges->ya, a)),
        multiply_add(edges->zc, c,
                     multiply_add(edges->zb, b, lone_product(edges->za, a))),
        charge};

    return point;
}

HOT struct point relative_point(const struct word_edges *edges, atom_type atom,
                                const uint32_t centre[3], bool images,
                                const int32_t image[3])
{
    return point_at(
        edges, steps_between(atom.word[0], centre[0], images, image[0]),
        steps_between(atom.word[1], centre[1], images, image[1]),
        steps_between(atom.word[2], centre[2], images, image[2]), atom.charge);
}

/* Whether a point is within the cutoff of a box about the centre. */
HOT bool within_reach(struct point point, const float half[3])
{
    const float x = positive_difference(fabsf((float)point.x), half[0]),
                y = positive_difference(fabsf((float)point.y), half[1]),
                z = positive_difference(fabsf((float)point.z), half[2]);

    return x * x + y * y + z * z < SEARCH_REACH;
}

#endif
