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

static void add_stretch(const struct wave_atom *atoms, int vectors,
                        struct wave_block *block)
{
    real factor[SEGMENT][2] = {0};

    for (int v = 0; v < vectors; v++)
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

    for (int32_t b = 0; b < count; b++)
        blocks[b] = (struct wave_block){.segment = segment_at(set, first + b)};
    for (int64_t slot = sources.first; slot < sources.end;) {
        int vectors = 0;

        for (; vectors < STRETCH && slot < sources.end; slot += LANES)
            atoms[vectors++] = load_atoms(set, sources, slot);
        for (int32_t b = 0; b < count; b++)
            if (blocks[b].segment.length > 0)
                add_stretch(atoms, vectors, &blocks[b]);
    }
    for (struct wave_block *block = blocks; block < blocks + count; block++)
        for (int32_t n = 0; n < block->segment.length; n++)
            weigh_wave(set, &block->segment, n, block->factor[n], virial);
}

static void probe_blocks(const struct wave_set *set, struct atom_range targets,
                         const struct wave_block *blocks, int32_t count,
                         double *to)
{
    for (int64_t slot = targets.first; slot < targets.end; slot += LANES) {
        const struct wave_atom atom = load_atoms(set, targets, slot);
        real sum[4] = {0};
        double lanes[4][LANES];

        for (int32_t b = 0; b < count; b++)
            if (blocks[b].segment.length > 0)
                add_from_block(&atom, &blocks[b], sum);
        memcpy(lanes, sum, sizeof sum);
        for (int64_t lane = 0; lane < smaller(LANES, targets.end - slot);
             lane++, to += 4) {
            for (int n = 0; n < 3; n++)
                to[set->axis[n]] += 2 * M_PI * lanes[n][lane];
            to[3] += lanes[3][lane];
        }
    }
}

const struct ewald_kernels OWN_KERNELS(ewald_kernels) = {fill_blocks,
                                                         probe_blocks};
