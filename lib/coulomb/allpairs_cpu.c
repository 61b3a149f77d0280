/* The sum over all pairs on the CPU's threads.
 *
 * The tiles are taken a band against a band. Within such a block each slice of
 * the work adds to memory of its own, which fits the cache, and the slices are
 * then added in order. So memory is O(N + threads), and the result depends on
 * the number of threads but not on their timing. */
#include "core/cpu.h"
#include "coulomb/allpairs_kernel.h"
#include "coulomb/verdict_math.h"

#include <string.h>

enum {
    BAND = 64,
    TILE_SUMS = SUM_ROWS * TILE,
    PAIRS_PER_THREAD = 2,
    TILES_PER_THREAD = 2
};

static const struct pair_kernels *const kernels[VECTOR_LEVELS][2] = {
    [VECTOR_SCALAR] = {&pair_kernels_32_scalar, &pair_kernels_64_scalar},
    [VECTOR_BASELINE] = {&pair_kernels_32_baseline, &pair_kernels_64_baseline},
#ifdef __x86_64__
    [VECTOR_AVX2] = {&pair_kernels_32_avx2, &pair_kernels_64_avx2},
    [VECTOR_AVX512] = {&pair_kernels_32_avx512, &pair_kernels_64_avx512},
#endif
};

struct band {
    int64_t first, count;
};

struct block {
    struct band targets, sources;
    bool diagonal; /* one band against itself, each pair of tiles once */
    bool reacts;   /* the sources have sums apart from the targets' */
    int slices;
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

/* The tiles for which a slice holds sums: the targets, then any sources. */
static int64_t slice_tiles(const struct block *block)
{
    return block->targets.count + (block->reacts ? block->sources.count : 0);
}

static double *slice_sums(const struct summation *sum,
                          const struct block *block, int slice, int64_t tile)
{
    return (double *)sum->work->partial.data +
           (slice * slice_tiles(block) + tile) * TILE_SUMS;
}

static struct findings sum_slice(const struct summation *sum,
                                 const struct block *block, int slice)
{

    struct findings findings = {0};
    struct tile_pair pair = sum->common;
    int64_t turn = 0;

    pair.findings = &findings;
    memset(slice_sums(sum, block, slice, 0), 0,
           (size_t)slice_tiles(block) * TILE_SUMS * sizeof(double));
    for (int64_t i = 0; i < block->targets.count; i++)
        for (int64_t j = block->diagonal ? i : 0; j < block->sources.count;
             j++, turn++) {
            /* The skew keeps a slice from drawing the same columns each row. */
            if ((turn + turn / block->slices) % block->slices != slice)
                continue;
            pair.target = block->targets.first + i;
            pair.source = block->sources.first + j;
            pair.on_target = slice_sums(sum, block, slice, i);
            pair.on_source = slice_sums(sum, block, slice,
                                        block->reacts ? block->targets.count + j
                                        : block->diagonal ? j
                                                          : 0);
            sum->kernels->sum_tiles(&pair);
        }
    return findings;
}

static void collect_tile(const struct summation *sum, const struct block *block,
                         int64_t held)
{
    const int64_t tile =
        held < block->targets.count
            ? block->targets.first + held
            : block->sources.first + held - block->targets.count;
    double *total = (double *)sum->work->sums.data + tile * TILE_SUMS;

    for (int slice = 0; slice < block->slices; slice++) {
        const double *part = slice_sums(sum, block, slice, held);

#pragma omp simd
        for (int k = 0; k < TILE_SUMS; k++)
            total[k] += part[k];
    }
}

static svante_status sum_block(struct summation *sum, struct block block)
{
    block.slices =
        threads_for(sum->backend, block_pairs(&block), PAIRS_PER_THREAD);
    TRY(buffer_reserve(sum->backend, &sum->work->partial,
                       (size_t)(block.slices * slice_tiles(&block)) *
                           TILE_SUMS * sizeof(double)));
    TRY(buffer_reserve(sum->backend, &sum->work->tallies,
                       (size_t)block.slices * sizeof(struct findings)));

    struct findings *found = sum->work->tallies.data;

#pragma omp parallel num_threads(block.slices)
    {
#pragma omp for schedule(static)
        for (int slice = 0; slice < block.slices; slice++)
            found[slice] = sum_slice(sum, &block, slice);
#pragma omp for schedule(static) nowait
        for (int64_t held = 0; held < slice_tiles(&block); held++)
            collect_tile(sum, &block, held);
    }
    for (int slice = 0; slice < block.slices; slice++) {
        merge_tallies(&sum->findings.tally, &found[slice].tally);
        if (found[slice].clash > sum->findings.clash)
            sum->findings.clash = found[slice].clash;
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
    int64_t done = 0;

    for (int64_t i = 0; i < targets; i += BAND)
        for (int64_t j = own ? i : 0; j < sources; j += BAND) {
            const struct block block = {
                .targets = {i, smaller(BAND, targets - i)},
                .sources = {j, smaller(BAND, sources - j)},
                .diagonal = own && i == j,
                .reacts = own && i != j};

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

#pragma omp parallel for schedule(static) \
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
    const double *sums = sum->work->sums.data;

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
                                kernels[backend->vector_level][pass->wide],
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
