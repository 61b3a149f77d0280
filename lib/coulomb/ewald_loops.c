/* The CPU's loops over waves. Lanes are atoms. */
#define REAL_BITS 64
#include "math/real.h"

#include "coulomb/ewald_kernel.h"
#include "coulomb/ewald_math.h"

/* Vectors of atoms that meet each segment in turn. */
#define STRETCH 64

/* Lanes beyond the end have no charge. */
static struct wave_atom load_atoms(const struct wave_set *set,
                                   struct atom_range range, int64_t first)
{
    double lanes[4][LANES] = {0};
    struct wave_atom atom;

    for (int64_t lane = 0; lane < smaller(LANES, range.end - first); lane++) {
        const struct atom64 one =
            atom_at(range.atoms, range.wide, first + lane);

        for (int n = 0; n < 3; n++)
            lanes[n][lane] = fraction_of(one.word[set->axis[n]]);
        lanes[3][lane] = one.charge;
    }
    for (int n = 0; n < 3; n++)
        atom.fraction[n] = load_lanes(lanes[n]);
    atom.charge = load_lanes(lanes[3]);
    finish_wave_atom(&atom);
    return atom;
}

struct lane_moments {
    real row[MOMENT_ROWS];
};

static struct lane_moments load_moments(const struct wave_set *set,
                                        struct atom_range range, int64_t first)
{
    double lanes[MOMENT_ROWS][LANES] = {0}, one[MOMENT_ROWS];
    struct lane_moments moments;

    for (int64_t lane = 0; lane < smaller(LANES, range.end - first); lane++) {
        wave_moments(set, range.moments, range.wide, first + lane, one);
        for (int n = 0; n < MOMENT_ROWS; n++)
            lanes[n][lane] = one[n];
    }
    memcpy(&moments, lanes, sizeof moments);
    return moments;
}

static void add_stretch(const struct wave_atom *atoms,
                        const struct lane_moments *moments, int vectors,
                        struct wave_block *block)
{
    real factor[SEGMENT][2] = {0};

    for (int v = 0; v < vectors && moments; v++)
        add_moments_to_factors(&atoms[v], moments[v].row, &block->segment,
                               factor);
    for (int v = 0; v < vectors && !moments; v++)
        add_to_factors(&atoms[v], &block->segment, factor);
    for (int n = 0; n < block->segment.length; n++)
        for (int k = 0; k < 2; k++)
            block->factor[n][k] += sum_of(factor[n][k]);
}

static void fill_blocks(const struct wave_set *set, struct atom_range sources,
                        int32_t first, int32_t count, struct wave_block *blocks,
                        double *virial)
{
    struct wave_atom atoms[STRETCH];
    struct lane_moments moments[STRETCH];

    for (int32_t b = 0; b < count; b++)
        blocks[b] = (struct wave_block){.segment = segment_at(set, first + b)};
    for (int64_t slot = sources.first; slot < sources.end;) {
        int vectors = 0;

        for (; vectors < STRETCH && slot < sources.end; slot += LANES) {
            if (sources.moments)
                moments[vectors] = load_moments(set, sources, slot);
            atoms[vectors++] = load_atoms(set, sources, slot);
        }
        for (int32_t b = 0; b < count; b++)
            if (blocks[b].segment.length > 0)
                add_stretch(atoms, sources.moments ? moments : NULL, vectors,
                            &blocks[b]);
    }
    for (struct wave_block *block = blocks; block < blocks + count; block++)
        for (int32_t n = 0; n < block->segment.length; n++)
            weigh_wave(set, &block->segment, n, block->factor[n], virial);
}

static void add_lanes(const struct wave_set *set, const real sum[4],
                      int64_t count, double *to)
{
    double lanes[4][LANES];

    memcpy(lanes, sum, sizeof lanes);
    for (int64_t lane = 0; lane < smaller(LANES, count); lane++, to += 4) {
        for (int n = 0; n < 3; n++)
            to[set->axis[n]] += 2 * M_PI * lanes[n][lane];
        to[3] += lanes[3][lane];
    }
}

static void probe_blocks(const struct wave_set *set, struct atom_range targets,
                         const struct wave_block *blocks, int32_t count,
                         double *to, double *pull)
{
    for (int64_t slot = targets.first; slot < targets.end; slot += LANES) {
        const struct wave_atom atom = load_atoms(set, targets, slot);
        const int64_t place = 4 * (slot - targets.first);
        real sum[4] = {0}, pulled[4] = {0};

        if (targets.moments) {
            const struct lane_moments moments =
                load_moments(set, targets, slot);

            for (int32_t b = 0; b < count; b++)
                if (blocks[b].segment.length > 0)
                    add_from_block(&atom, moments.row, &blocks[b], sum, pulled);
            add_lanes(set, pulled, targets.end - slot, pull + place);
        } else {
            for (int32_t b = 0; b < count; b++)
                if (blocks[b].segment.length > 0)
                    add_from_block(&atom, NULL, &blocks[b], sum, NULL);
        }
        add_lanes(set, sum, targets.end - slot, to + place);
    }
}

const struct ewald_kernels OWN_KERNELS(ewald_kernels) = {fill_blocks,
                                                         probe_blocks};
