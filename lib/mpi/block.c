#include "mpi/block.h"

/* In spacings. Rounding must not carry an atom out of its block. */
#define SLACK 1e-3

static int32_t spacing_at(int sliver, int32_t points, double slack)
{
    return (int32_t)floor((double)sliver * points / SLIVERS + slack);
}

static struct block_axis block_along(const struct domain_axis *axis, int piece,
                                     int32_t whole, int32_t order)
{
    const int low = axis->cut[piece], high = axis->cut[piece + 1];
    const int32_t first = spacing_at(low, whole, -SLACK);
    const int32_t filled = spacing_at(high, whole, SLACK) + 1 - first;
    const int32_t below = first - spacing_at(low - axis->halo, whole, -SLACK);
    const int32_t met = filled + order - 1;
    const int32_t points = (int32_t)larger(
        below + spacing_at(high + axis->halo, whole, SLACK) + 1 - first, met);

    if (axis->pieces == 1)
        return (struct block_axis){whole, 0, whole, 0, whole, whole};
    /* Otherwise the small cell is the whole one, about another origin. */
    return (struct block_axis){whole,
                               (first + whole) % whole,
                               (int32_t)smaller(points, whole),
                               points < whole ? below : 0,
                               (int32_t)smaller(filled, whole),
                               (int32_t)smaller(met, whole)};
}

void block_of(const struct blocks *blocks, int rank, struct block_axis axis[3])
{
    int piece[3];

    domain_pieces(blocks->domains, rank, piece);
    for (int i = 0; i < 3; i++)
        axis[i] = block_along(&blocks->domains->axis[i], piece[i],
                              blocks->points[i], blocks->order);
}

/* word * times / over, round the period. */
static inline uint64_t scale_word(uint64_t word, uint64_t times, uint64_t over)
{
    return word / over * times + word % over * times / over;
}

static uint64_t word_of_point(int32_t point, int32_t points)
{
    return scale_word(UINT64_MAX,
                      (uint64_t)((point % points + points) % points),
                      (uint64_t)points);
}

/* From the words of the whole cell to those of a small one. */
struct zoom {
    uint64_t low, origin; /* the halo's start in the first; and from there */
    uint64_t whole, points;
    double factor; /* for words that have lost their last 11 bits */
};

static struct zoom zoom_of(const struct block_axis *axis)
{
    return (struct zoom){word_of_point(axis->first - axis->below, axis->whole),
                         word_of_point(axis->below, axis->points),
                         (uint64_t)axis->whole, (uint64_t)axis->points,
                         (double)axis->whole / axis->points};
}

HOT uint64_t zoom_in(const struct zoom *zoom, uint64_t word, bool wide)
{
    const uint64_t from_low = word - zoom->low;

    if (wide)
        return scale_word(from_low, zoom->whole, zoom->points) - zoom->origin;
    return ((uint64_t)(int64_t)((double)(int64_t)(from_low >> 11) *
                                zoom->factor)
            << 11) -
           zoom->origin + (1ULL << 31);
}

HOT void pack_as(const struct atom_source *source, const struct zoom zoom[3],
                 const int32_t *list, int count, void *items, bool wide)
{
    const uint64_t(*word)[3] = source->blocks.domains->words.data;

    for (int n = 0; n < count; n++) {
        struct atom64 atom = {.charge =
                                  source->charge[list[n]] * source->per_charge};

        UNROLL
        for (int i = 0; i < 3; i++)
            atom.word[i] = zoom_in(&zoom[i], word[list[n]][i], wide);
        store_atom(items, wide, n, atom);
    }
}

void pack_atoms(const void *source, int rank, const int32_t *list, int count,
                void *items)
{
    const struct atom_source from = *(const struct atom_source *)source;
    struct block_axis axis[3];

    if (count == 0)
        return;
    block_of(&from.blocks, rank, axis);

    const struct zoom zoom[3] = {zoom_of(axis), zoom_of(axis + 1),
                                 zoom_of(axis + 2)};

    if (from.wide)
        pack_as(&from, zoom, list, count, items, true);
    else
        pack_as(&from, zoom, list, count, items, false);
}
