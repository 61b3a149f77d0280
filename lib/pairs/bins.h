/* The sort of a periodic cell, which serves both the pairs and the mesh:
 * columns along vector c, each cut into thin layers and ordered along c. A
 * range of layers is then a range of atoms.
 *
 * Along open axes the atoms lie in a hull, which takes less than the first half
 * of the cell. A particle beyond it is a stray. It is listed, and an uncharged
 * atom in the empty half stands for it. */
#ifndef SVANTE_PAIRS_BINS_H
#define SVANTE_PAIRS_BINS_H

#include "core/backend.h"
#include "particles/lattice_math.h"

/* Coordinates are words (lattice_math.h), cut to 32 bits in mixed precision. */
struct atom32 {
    uint32_t word[3];
    float charge;
} __attribute__((aligned(16)));

struct atom64 {
    uint64_t word[3];
    double charge;
} __attribute__((aligned(16)));

/* A search loads whole groups of atoms, and so reads beyond the last. */
#define ATOM_OVERREAD 16

/* The dipole of an atom in the lattice's frame, and then its charge. */
enum {
    CHARGE_ROW = 3,
    MOMENT_ROWS
};

struct sorted {
    int32_t count;
    int32_t wide;
    int32_t bins[3];
    int32_t used[3]; /* the bins that the hull reaches into */
    int32_t bin_count;
    void *atoms;
    /* [slot][MOMENT_ROWS], or NULL for charges alone. With them, an atom's
     * charge is only a measure of its size. */
    void *moments;
    int32_t *start; /* of each bin's atoms, and the end of the last */
    int32_t *order; /* the caller's index of each slot */
    int32_t *place; /* the slot of each of the caller's indices */
};

/* What kernels found amiss. All zeros is nothing. */
struct alarms {
    unsigned long long clash; /* see clash_code */
    double excess;            /* the sizes of terms that might overflow a sum */
    int32_t bad_position;     /* 1 + an index */
    int32_t strays;           /* sources or targets, whichever are more */
    int32_t at_brink;         /* of the hull, or beyond */
};

struct hull {
    double middle[3];            /* as fractions of the cell vectors */
    uint64_t origin[3], span[3]; /* as words; any axis may have an origin */
    uint64_t brink[3]; /* the part at each end that is watched, or zeros */
};

/* In the order of their arrival. Those beyond the capacity are only counted. */
struct stray_list {
    int32_t *count; /* 0 beforehand */
    int32_t *index;
    int32_t capacity;
};

struct sort_job {
    struct sorted to;
    struct lattice lattice;
    struct hull hull;
    struct stray_list strays;
    const void *atoms; /* ready-made, in place of the next five; or NULL */
    const double *position;
    const double *charge;     /* NULL for none */
    const double *per_charge; /* a factor for them, in the back end's memory */
    const double *per_length; /* likewise for the positions; NULL for 1 */
    const int32_t *members;   /* which positions to take; NULL for all */
    struct alarms *alarms;
    struct sort_key *keys;
    void *unsorted;
    int32_t *bin_size; /* zeros, before and after */
    void *scan_space;
    size_t scan_bytes;
};

/* Atoms of a bin are ranked by this, so that no race decides their order. */
struct sort_key {
    uint32_t height;
    int32_t index;
} __attribute__((aligned(8)));

struct bins_ops {
    svante_status (*scan_bytes)(struct backend *backend, int32_t length,
                                size_t *bytes);
    svante_status (*sort)(struct backend *backend, const struct sort_job *job);
    /* Quicker than that for the first atoms of an earlier sort with the same
     * bins. May be NULL. */
    void (*sift)(const struct sorted *from, const struct sorted *to);
};

SHARED size_t atom_bytes(bool wide)
{
    return wide ? sizeof(struct atom64) : sizeof(struct atom32);
}

SHARED struct atom64 atom_at(const void *atoms, bool wide, int64_t slot)
{
    if (wide)
        return ((const struct atom64 *)atoms)[slot];

    const struct atom32 atom = ((const struct atom32 *)atoms)[slot];
    const struct atom64 widened = {{(uint64_t)atom.word[0] << 32,
                                    (uint64_t)atom.word[1] << 32,
                                    (uint64_t)atom.word[2] << 32},
                                   atom.charge};

    return widened;
}

SHARED struct atom64 sorted_atom(const struct sorted *sorted, int64_t slot)
{
    return atom_at(sorted->atoms, sorted->wide, slot);
}

SHARED uint32_t top_of(uint64_t word)
{
    return (uint32_t)(word >> 32);
}

SHARED void store_atom(void *atoms, bool wide, int64_t slot, struct atom64 atom)
{
    const struct atom32 cut = {
        {top_of(atom.word[0]), top_of(atom.word[1]), top_of(atom.word[2])},
        (float)atom.charge};

    if (wide)
        ((struct atom64 *)atoms)[slot] = atom;
    else
        ((struct atom32 *)atoms)[slot] = cut;
}

/* Which of so many equal parts of a period holds a coordinate. */
SHARED int32_t part_of(uint32_t top, int32_t parts)
{
    return (int32_t)((uint64_t)top * (uint32_t)parts >> 32);
}

SHARED int32_t column_start(const struct sorted *sorted, int32_t a, int32_t b)
{
    return (a * sorted->bins[1] + b) * sorted->bins[2];
}

SHARED int32_t bin_of(const struct sorted *sorted, struct atom64 atom)
{
    return column_start(sorted, part_of(top_of(atom.word[0]), sorted->bins[0]),
                        part_of(top_of(atom.word[1]), sorted->bins[1])) +
           part_of(top_of(atom.word[2]), sorted->bins[2]);
}

SHARED bool is_stray(const struct lattice *lattice, struct atom64 atom)
{
    return lattice->open && atom.word[0] >> 63;
}

SHARED bool is_at_brink(const struct sort_job *job, struct atom64 atom)
{
    bool inside = true;

    UNROLL
    for (int i = 0; i < 3; i++)
        if (i < job->lattice.open)
            inside &= atom.word[i] - job->hull.brink[i] <=
                      job->hull.span[i] - 2 * job->hull.brink[i];
    return job->hull.brink[0] && !inside;
}

SHARED bool is_in_hull(const struct sort_job *job, const double position[3],
                       struct atom64 atom)
{
    bool within = true;

    UNROLL
    for (int i = 0; i < 3; i++)
        if (i < job->lattice.open) {
            within &= atom.word[i] <= job->hull.span[i] &&
                      fabs(dot3(job->lattice.to_fraction[i], position) -
                           job->hull.middle[i]) < 0.5;
        }
    return within;
}

/* Irrational steps keep these apart from each other. */
SHARED struct atom64 stand_in_for(int64_t index)
{
    const struct atom64 atom = {{3ULL << 62,
                                 (uint64_t)index * 0xC13FA9A9U << 32,
                                 (uint64_t)index * 0x91E10DA5U << 32},
                                0.0};

    return atom;
}

/* Rounding to 32 bits comes first, since it can change the bin. */
SHARED struct atom64 make_atom(const struct sort_job *job, int64_t index,
                               bool wide, bool *finite)
{
    if (job->atoms)
        return atom_at(job->atoms, wide, index);

    const double *given =
        job->position + 3 * (job->members ? job->members[index] : index);
    const double factor = job->per_length ? *job->per_length : 1.0;
    const double position[3] = {factor * given[0], factor * given[1],
                                factor * given[2]};
    struct atom64 atom;

    UNROLL
    for (int i = 0; i < 3; i++) {
        atom.word[i] = lattice_word(&job->lattice, position, i, wide);
        if (!wide)
            atom.word[i] = (atom.word[i] + (1ULL << 31)) >> 32 << 32;
        atom.word[i] -= job->hull.origin[i];
    }
    atom.charge = job->charge ? job->charge[index] * *job->per_charge : 0.0;
    *finite =
        isfinite(position[0]) && isfinite(position[1]) && isfinite(position[2]);
    return !job->lattice.open || is_in_hull(job, position, atom)
               ? atom
               : stand_in_for(index);
}

SHARED bool comes_before(struct sort_key a, struct sort_key b)
{
    return ((uint64_t)a.height << 32 | (uint32_t)a.index) <
           ((uint64_t)b.height << 32 | (uint32_t)b.index);
}

#ifndef __CUDACC__
extern const struct bins_ops cpu_bins_ops;

struct sort_memory {
    struct buffer atoms, start, order, place;
    struct buffer keys, unsorted, bin_size, scan_space, strays;
};

/* Columns of about this width, or wider if they would far outnumber the atoms.
 */
void bins_of_width(const struct lattice *lattice, double width, int64_t count,
                   int32_t bins[3]);

/* The widest hull about a middle whose atoms have no image within a reach of
 * half the cell from each other. brink is a share of its width. */
struct hull hull_around(const struct lattice *lattice, const double middle[3],
                        double reach, double brink);

/* Gives memory to a job whose count, precision, bins and hull are set. */
svante_status sort_reserve(struct backend *backend, const struct bins_ops *ops,
                           struct sort_memory *memory, struct sort_job *job);
void sort_release(struct backend *backend, struct sort_memory *memory);
#endif

#endif
