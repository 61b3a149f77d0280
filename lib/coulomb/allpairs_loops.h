/* Defines pair_kernels_<REAL_BITS>_<VECTOR_LEVEL>; see allpairs_kernel.h. */
#include "coulomb/allpairs_kernel.h"
#include "math/real.h"

#include "coulomb/interaction_math.h"

#include "coulomb/audit_math.h"

enum {
    VECTORS = TILE / LANES
};

struct tile_sums {
    struct target_sums vector[VECTORS];
};

HOT struct target_lanes load_vector(const scalar *tile, int v)
{
    struct target_lanes lanes;

    UNROLL
    for (int row = 0; row < ROWS; row++)
        lanes.row[row] = load_lanes(&tile[row * TILE + v * LANES]);
    return lanes;
}

HOT_LOOP void sum_strip(struct variant variant, const struct tile_pair *pair,
                        const struct encounter *encounter, int64_t strip,
                        struct tile_sums *restrict on_targets,
                        struct strip_sums *result)
{
    const scalar *targets = (const scalar *)pair->input->target_rows +
                            row_index(pair->target * TILE, 0);
    const scalar *sources =
        (const scalar *)pair->input->source_rows + row_index(strip * STRIP, 0);
    double *on_sources = pair->on_source + strip % STRIPS_PER_TILE * STRIP;
    const struct mmm1d_tables *tables = pair->tables;
    struct strip_sums sums = {0};

    for (int j = 0; j < STRIP; j++) {
        struct source source;
        struct source_sums on_source = {0};

        UNROLL
        for (int row = 0; row < ROWS; row++)
            source.row[row] = sources[row * TILE + j];
        for (int v = 0; v < VECTORS; v++) {
            const struct target_lanes target = load_vector(targets, v);

            interact(variant, tables, encounter->bessel_terms, &target, &source,
                     &on_targets->vector[v], &on_source, &sums);
        }
        UNROLL
        for (int row = 0; row < used_rows(variant.potentials); row++)
            if (encounter->mutual)
                on_sources[row * TILE + j] += reaction(&on_source, row);
    }
    *result = sums;
}

HOT void sum_tile(bool periodic, int degree, bool potentials,
                  const struct tile_pair *pair, struct tile_sums *on_targets)
{
    const struct pair_input *input = pair->input;
    const struct box targets = tile_box(input->target_boxes, pair->target);
    const int64_t end = smaller((pair->source + 1) * STRIPS_PER_TILE,
                                divide_up(input->source_count, STRIP));

    for (int64_t strip = pair->source * STRIPS_PER_TILE; strip < end; strip++) {
        const struct encounter encounter =
            plan_encounter(input, pair->tables, &targets, pair->target, strip);
        struct strip_sums sums;

        RUN_VARIANT(sum_strip, encounter, periodic, degree, potentials, pair,
                    &encounter, strip, on_targets, &sums);
        tally_strip(&pair->findings->tally, &sums, &encounter, potentials,
                    input->layout->reach, TILE * STRIP);
        if (may_clash(input, &encounter, (int)sum_of(sums.touching), STRIP))
            search_clashes(pair, strip);
    }
}

HOT void sum_tile_of_degree(bool potentials, const struct tile_pair *pair,
                            struct tile_sums *on_targets)
{
    const int degree = REAL_BITS == 32 ? pair->tables->unrolled_degree : 0;

    if (!pair->input->periodic)
        sum_tile(false, 0, potentials, pair, on_targets);
#define IF_DEGREE(d) \
    else if (degree == (d)) sum_tile(true, d, potentials, pair, on_targets);
    FOR_EACH_UNROLLED_DEGREE(IF_DEGREE)
    else sum_tile(true, 0, potentials, pair, on_targets);
}

static void sum_tiles(const struct tile_pair *pair)
{
    const unsigned mode = flush_subnormals();
    struct tile_sums on_targets = {0};

    if (pair->potentials)
        sum_tile_of_degree(true, pair, &on_targets);
    else
        sum_tile_of_degree(false, pair, &on_targets);
    for (int v = 0; v < VECTORS; v++)
        for (int row = 0; row < SUM_ROWS; row++) {
            scalar lane[LANES];

            memcpy(lane, &on_targets.vector[v].row[row], sizeof lane);
#pragma omp simd
            for (int i = 0; i < LANES; i++)
                pair->on_target[row * TILE + v * LANES + i] += lane[i];
        }
    restore_subnormals(mode);
}

static struct audit audit_target(const struct pair_input *input,
                                 const struct mmm1d_tables *tables, int n)
{
    const struct source target = audited_target(input, n);
    struct audit_sums sums = {0};

    for (int64_t slot = 0; slot < input->source_count; slot += TILE)
        for (int v = 0; v < VECTORS; v++) {
            const struct target_lanes sources = load_vector(
                (const scalar *)input->source_rows + row_index(slot, 0), v);

            audit_lanes(tables, &sources, &target, &sums);
        }
    return audit_of(&sums);
}

const struct pair_kernels OWN_KERNELS(pair_kernels) = {sum_tiles, audit_target};
