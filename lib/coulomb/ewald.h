/* The reciprocal half of a plain Ewald sum, always in double precision. Lengths
 * are in units of the cutoff.
 *
 * Half of the waves within a sphere are taken in segments: runs along one axis,
 * on which each wave follows from the last two. A segment is found from its
 * number alone, so there is no list to build. */
#ifndef SVANTE_COULOMB_EWALD_H
#define SVANTE_COULOMB_EWALD_H

#include "coulomb/splitting.h"
#include "coulomb/truncation.h"
#include "mesh/mesh.h"

#define SEGMENT 16
#define MAX_SEGMENTS 4e6

struct wave_set {
    double step[3][3]; /* reciprocal vectors; segments run along the last */
    int32_t axis[3];   /* the cell vector of each */
    int32_t reach;     /* along the second, each way */
    int32_t parts;     /* segments to a row */
    double segments;
    double limit_sq, decay, volume;
    struct truncation truncation;
};

struct segment {
    int32_t first[3];
    int32_t length; /* may be 0 */
};

/* A segment with its structure factors, and later their weighted values. */
struct wave_block {
    struct segment segment;
    double factor[SEGMENT][2];
} __attribute__((aligned(16)));

struct ewald_job {
    struct wave_set waves;
    struct sorted sources, targets;
    int32_t source_parts;      /* that are summed apart, */
    struct wave_block *blocks; /* into [part][segment] */
    void *to;   /* as mesh_ops.gather sets it, for a spacing of one period */
    void *pull; /* likewise, as mesh_job.pull */
    double *virial;
    void *scratch;
};

struct ewald_ops {
    int32_t (*source_parts)(const struct backend *backend,
                            const struct ewald_job *job);
    svante_status (*sum)(struct backend *backend, const struct ewald_job *job);
};

SHARED struct wave_set wave_set_of(const struct lattice *lattice,
                                   double sharpness, double limit)
{
    const double *length = lattice->length;
    const int longest =
        length[2] >= most_of(length) ? 2 : length[1] > length[0];
    struct wave_set set = ALL_ZERO;
    double reach[3];

    for (int n = 0; n < 3; n++) {
        set.axis[n] = (longest + 1 + n) % 3;
        for (int k = 0; k < 3; k++)
            set.step[n][k] = 2 * M_PI * lattice->inverse[set.axis[n]][k];
        reach[n] = floor(limit * length[set.axis[n]] / (2 * M_PI));
    }

    const double parts =
        floor(2 * limit / sqrt(dot3(set.step[2], set.step[2])) / SEGMENT) + 1;

    set.segments = (reach[0] + 1) * (2 * reach[1] + 1) * parts;
    set.reach = (int32_t)fmin(reach[1], MAX_SEGMENTS);
    set.parts = (int32_t)fmin(parts, MAX_SEGMENTS);
    set.limit_sq = square(limit);
    set.decay = 1 / square(2 * sharpness);
    set.volume = lattice->volume;
    return set;
}

/* The waves that a sum visits, if this share of each segment stays empty. */
SHARED double waves_visited(const struct lattice *lattice, double limit,
                            double empty_share)
{
    return limit * square(limit) * lattice->volume / (12 * square(M_PI)) +
           empty_share * SEGMENT * wave_set_of(lattice, 1.0, limit).segments;
}

SHARED void wave_vector(const struct wave_set *set, const int32_t number[3],
                        int32_t further, double k[3])
{
    for (int a = 0; a < 3; a++)
        k[a] = number[0] * set->step[0][a] + number[1] * set->step[1][a] +
               (number[2] + further) * set->step[2][a];
}

SHARED struct segment segment_at(const struct wave_set *set, int32_t number)
{
    const int32_t row = number / set->parts, width = 2 * set->reach + 1;
    struct segment segment = {{row / width, row % width - set->reach, 0}, 0};
    double start[3];

    wave_vector(set, segment.first, 0, start);

    const double step_sq = dot3(set->step[2], set->step[2]);
    const double middle = -dot3(start, set->step[2]) / step_sq;
    const double half_sq =
        (set->limit_sq - dot3(start, start)) / step_sq + square(middle);

    if (half_sq < 0.0 || (segment.first[0] == 0 && segment.first[1] < 0))
        return segment;
    segment.first[2] = number % set->parts * SEGMENT +
                       (segment.first[0] == 0 && segment.first[1] == 0
                            ? 1
                            : (int32_t)ceil(middle - sqrt(half_sq)));
    segment.length =
        (int32_t)fmax(fmin(floor(middle + sqrt(half_sq)) - segment.first[2] + 1,
                           (double)SEGMENT),
                      0.0);
    return segment;
}

/* Turns an atom's dipole into its phases for a step along each axis of the set.
 */
SHARED void wave_moments(const struct wave_set *set, const void *moments,
                         bool wide, int64_t slot, double phase[MOMENT_ROWS])
{
    double row[MOMENT_ROWS];

    load_rows(moments, wide, slot, row);
    UNROLL
    for (int n = 0; n < 3; n++)
        phase[n] = dot3(set->step[n], row);
    phase[CHARGE_ROW] = row[CHARGE_ROW];
}

/* Turns a structure factor into a wave of potential, and adds its virial. The
 * wave stands for its opposite too. */
SHARED void weigh_wave(const struct wave_set *set,
                       const struct segment *segment, int32_t n,
                       double factor[2], double virial[SYMMETRIC])
{
    int32_t number[3];
    double k[3];

    wave_vector(set, segment->first, n, k);
    UNROLL
    for (int i = 0; i < 3; i++)
        number[i] = set->axis[0] == i   ? segment->first[0]
                    : set->axis[1] == i ? segment->first[1]
                                        : segment->first[2] + n;

    const struct truncation_factor cut =
        truncation_at(&set->truncation, number, k);
    const double k_sq = dot3(k, k), inverse = 1 / k_sq;
    const double weight =
        8 * M_PI / set->volume * exp(-set->decay * k_sq) * inverse;
    const double energy = weight * (square(factor[0]) + square(factor[1])) / 2;

    add_dyad(virial,
             2 * energy * (cut.slope - cut.value * (inverse + set->decay)), k);
    for (int a = XX; a <= ZZ; a++)
        virial[a] += energy * cut.value;
    factor[0] *= weight * cut.value;
    factor[1] *= weight * cut.value;
}

/* Times exp(-sharpness^2), the most that both halves of the sum can put a field
 * off by, even if all charges err the same way. The waves end at twice the
 * sharpness squared. */
SHARED double ewald_bound(double charge_abs, double cutoff, double volume)
{
    return charge_abs * (20 / square(cutoff) + 8 * cutoff / volume);
}

SHARED double sure_sharpness_sq(double charge_abs, double tolerance,
                                double cutoff, double volume)
{
    return fmin(
        fmax(log(ewald_bound(charge_abs, cutoff, volume) / tolerance), 8.0),
        square(MAX_SHARPNESS));
}

#ifndef __CUDACC__
extern const struct ewald_ops cpu_ewald_ops;
#endif

#endif
