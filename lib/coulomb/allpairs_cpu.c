/* The sum over all pairs on the CPU's threads.
 *
 * Tiles form groups, and a group against a group is a patch. Threads take
 * patches as they become free. Each patch adds to memory of its own, and these
 * are then added in order, so the result does not depend on timing. Taking only
 * a block of patches at a time keeps the memory at O(N + threads). */
#include "core/cpu.h"
#include "coulomb/allpairs_kernel.h"
#include "coulomb/verdict_math.h"

#include <string.h>

enum {
    TILE_SUMS = SUM_ROWS * TILE,
    LARGEST_GROUP = 8, /* its sums then cost little beside its pairs */
    PATCHES_PER_THREAD = 32,
    TILES_PER_THREAD = 2
};

static const struct pair_kernels *const kernels[2][VECTOR_LEVELS] = {
    KERNELS_BY_LEVEL(pair_kernels, 32), KERNELS_BY_LEVEL(pair_kernels, 64)};

/* A run of tiles. */
struct band {
    int64_t first, count;
};

struct block {
    struct band targets, sources;
    int64_t group;         /* tiles */
    int64_t rows, columns; /* groups of targets, and of sources */
    bool diagonal; /* one band against itself, each pair of tiles once */
    bool reacts;   /* the sources have sums too */
};

struct summation {
    struct backend *backend;
    struct allpairs_work *work;
    const struct pair_kernels *kernels;
    struct tile_pair common;
    struct findings findings;
};

void search_clashes(const struct tile_pair *pair, int64_t strip)
{
    const struct pair_input *input = pair->input;
    const int64_t targets_end =
        smaller((pair->target + 1) * TILE, input->target_count);
    const int64_t sources_end =
        smaller((strip + 1) * STRIP, input->source_count);

    for (int64_t i = pair->target * TILE; i < targets_end; i++)
        for (int64_t j = strip * STRIP; j < sources_end; j++) {
            const uint64_t clash = clash_between(input, i, j);

            if (clash > pair->findings->clash)
                pair->findings->clash = clash;
        }
}

static int64_t block_pairs(const struct block *block)
{
    return block->diagonal
               ? block->targets.count * (block->targets.count + 1) / 2
               : block->targets.count * block->sources.count;
}

/* A patch holds sums for a group of targets, and then for one of sources. */
static double *patch_sums(const struct summation *sum,
                          const struct block *block, int64_t row,
                          int64_t column, int64_t tile)
{
    return (double *)sum->work->partial.data +
           ((row * block->columns + column) * 2 * block->group + tile) *
               TILE_SUMS;
}

static struct findings sum_patch(const struct summation *sum,
                                 const struct block *block, int64_t row,
                                 int64_t column)
{
    const int64_t group = block->group;
    const int64_t targets = smaller(group, block->targets.count - row * group);
    const int64_t sources =
        smaller(group, block->sources.count - column * group);
    struct findings findings = {0};
    struct tile_pair pair = sum->common;

    if (block->diagonal && column < row)
        return findings;
    pair.findings = &findings;
    memset(patch_sums(sum, block, row, column, 0), 0,
           (size_t)(2 * group) * TILE_SUMS * sizeof(double));
    for (int64_t i = 0; i < targets; i++)
        for (int64_t j = block->diagonal && column == row ? i : 0; j < sources;
             j++) {
            pair.target = block->targets.first + row * group + i;
            pair.source = block->sources.first + column * group + j;
            pair.on_target = patch_sums(sum, block, row, column, i);
            pair.on_source = patch_sums(sum, block, row, column, group + j);
            sum->kernels->sum_tiles(&pair);
        }
    return findings;
}

static void add_to_tile(const struct summation *sum, int64_t tile,
                        const double *part)
{
    double *total = (double *)sum->work->sums.data + tile * TILE_SUMS;

#pragma omp simd
    for (int k = 0; k < TILE_SUMS; k++)
        total[k] += part[k];
}

/* Gathers the n-th tile of each band, which on the diagonal is the same tile.
 */
static void collect_tiles(const struct summation *sum,
                          const struct block *block, int64_t n)
{
    const int64_t own_group = n / block->group, place = n % block->group;
    const int64_t rows = block->diagonal ? own_group + 1 : block->rows;

    if (n < block->targets.count)
        for (int64_t column = block->diagonal ? own_group : 0;
             column < block->columns; column++)
            add_to_tile(sum, block->targets.first + n,
                        patch_sums(sum, block, own_group, column, place));
    if (n < block->sources.count && block->reacts)
        for (int64_t row = 0; row < rows; row++)
            add_to_tile(
                sum, block->sources.first + n,
                patch_sums(sum, block, row, own_group, block->group + place));
}

static svante_status sum_block(struct summation *sum, struct block block)
{
    block.rows = divide_up(block.targets.count, block.group);
    block.columns = divide_up(block.sources.count, block.group);

    const int64_t patches = block.rows * block.columns;
    const int64_t tiles = larger(block.targets.count, block.sources.count);

    TRY(buffer_reserve(sum->backend, &sum->work->partial,
                       (size_t)(patches * 2 * block.group) * TILE_SUMS *
                           sizeof(double)));
    TRY(buffer_reserve(sum->backend, &sum->work->tallies,
                       (size_t)patches * sizeof(struct findings)));

    struct findings *found = sum->work->tallies.data;

#pragma omp parallel num_threads(threads_for(sum->backend, patches, 1))
    {
#pragma omp for schedule(dynamic)
        for (int64_t patch = 0; patch < patches; patch++)
            found[patch] = sum_patch(sum, &block, patch / block.columns,
                                     patch % block.columns);
#pragma omp for schedule(dynamic) nowait
        for (int64_t n = 0; n < tiles; n++)
            collect_tiles(sum, &block, n);
    }
    for (int64_t patch = 0; patch < patches; patch++) {
        merge_tallies(&sum->findings.tally, &found[patch].tally);
        if (found[patch].clash > sum->findings.clash)
            sum->findings.clash = found[patch].clash;
    }
    return SVANTE_OK;
}

static svante_status sum_blocks(struct summation *sum)
{
    const struct pair_input *input = sum->common.input;
    const bool own = input->targets == TARGET_PARTICLES;
    const int64_t targets = tile_count(input->target_count);
    const int64_t sources = tile_count(input->source_count);
    const int64_t all_pairs =
        own ? targets * (targets + 1) / 2 : targets * sources;
    const int64_t most_groups =
        (int64_t)ceil(sqrt(PATCHES_PER_THREAD * sum->backend->threads));
    const int64_t group = smaller(
        divide_up(smaller(targets, sources), most_groups), LARGEST_GROUP);
    const int64_t band = group * most_groups;
    int64_t done = 0;

    for (int64_t i = 0; i < targets; i += band)
        for (int64_t j = own ? i : 0; j < sources; j += band) {
            const struct block block = {
                .targets = {i, smaller(band, targets - i)},
                .sources = {j, smaller(band, sources - j)},
                .group = group,
                .diagonal = own && i == j,
                .reacts = own};

            TRY(sum_block(sum, block));
            done += block_pairs(&block);
            TRY(backend_progress(sum->backend,
                                 (double)done / (double)all_pairs));
        }
    return SVANTE_OK;
}

static struct audit audit(const struct summation *sum)
{
    const int count = audited_count(sum->common.input, sum->common.tables);
    struct audit of_target[AUDITED_TARGETS], worst = {0};

#pragma omp parallel for schedule(dynamic) \
    num_threads(threads_for(sum->backend, count, 1))
    for (int n = 0; n < count; n++)
        of_target[n] = sum->kernels->audit_target(sum->common.input,
                                                  sum->common.tables, n);
    for (int n = 0; n < count; n++)
        merge_audits(&worst, &of_target[n]);
    return worst;
}

static svante_status total_up(const struct summation *sum,
                              const struct allpairs_job *job,
                              struct totals *totals)
{
    const struct pair_input *input = sum->common.input;
    const int64_t tiles = tile_count(input->target_count);
    double *sums = sum->work->sums.data;

    TRY(buffer_reserve(sum->backend, &sum->work->control,
                       (size_t)tiles * sizeof *totals));

    struct totals *of_tile = sum->work->control.data;

#pragma omp parallel for schedule(static) \
    num_threads(threads_for(sum->backend, tiles, TILES_PER_THREAD))
    for (int64_t tile = 0; tile < tiles; tile++) {
        const int64_t end = smaller((tile + 1) * TILE, input->target_count);
        struct totals own = {0};

        for (int64_t slot = tile * TILE; slot < end; slot++) {
            double of_slot[SUM_ROWS];

            for (int row = 0; row < SUM_ROWS; row++)
                of_slot[row] = sums[sum_index(slot, row)];
            remove_scaled_pairs(job, input, slot, of_slot, &own.tally);
            for (int row = 0; row < SUM_ROWS; row++)
                sums[sum_index(slot, row)] = of_slot[row];
            total_slot(&own, job, input, slot, of_slot);
        }
        of_tile[tile] = own;
    }
    *totals =
        (struct totals){.tally = sum->findings.tally, .audit = audit(sum)};
    for (int64_t tile = 0; tile < tiles; tile++)
        merge_totals(totals, &of_tile[tile]);
    return SVANTE_OK;
}

static svante_status run(struct backend *backend, struct allpairs_work *work,
                         const struct allpairs_job *job,
                         const struct allpairs_pass *pass,
                         const struct allpairs_pass *stand_in,
                         struct report *report)
{
    (void)stand_in;
    TRY(tiling_sort_cpu(backend, &work->tiling, &job->tiling));
    TRY(tiling_fill_cpu(backend, &work->tiling, &job->tiling, pass->wide));

    const struct pair_input input = pair_input_of(work, job, pass->wide);
    const int64_t tiles = tile_count(input.target_count);
    const size_t bytes = (size_t)tiles * TILE_SUMS * sizeof(double);
    struct summation sum = {.backend = backend,
                            .work = work,
                            .kernels =
                                kernels[pass->wide][backend->vector_level],
                            .common = {.input = &input,
                                       .tables = &pass->tables,
                                       .potentials = job->request.potentials}};
    struct totals totals;

    TRY(buffer_reserve(backend, &work->sums, bytes));
    TRY(backend->ops->zero(backend, work->sums.data, bytes));
    TRY(sum_blocks(&sum));
    TRY(total_up(&sum, job, &totals));
    *report = judge(job, &input, pass, &totals, sum.findings.clash);
    if (!is_deliverable(report, job->request.unconditional))
        return SVANTE_OK;

#pragma omp parallel for schedule(static) \
    num_threads(threads_for(backend, tiles, TILES_PER_THREAD))
    for (int64_t slot = 0; slot < input.target_count; slot++)
        deliver_slot(job, &input, work->sums.data, report, slot);
    return SVANTE_OK;
}

const struct allpairs_ops cpu_allpairs_ops = {.run = run};
