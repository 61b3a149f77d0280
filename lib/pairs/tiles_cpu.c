#include "core/cpu.h"
#include "pairs/tiles_math.h"

#include <string.h>

#define PARTICLES_PER_THREAD 256

/* The survey adds up in these parts whatever the number of threads. */
#define SURVEY_PARTS 64

#define DIGIT_BITS 8
#define DIGITS (1 << DIGIT_BITS)

static void survey(const struct backend *backend, const struct tiling_job *job,
                   struct layout *layout)
{
    const int64_t count = job->sources.count + job->probes.count;
    struct survey parts[SURVEY_PARTS];

#pragma omp parallel for schedule(static) \
    num_threads(threads_for(backend, count, PARTICLES_PER_THREAD))
    for (int part = 0; part < SURVEY_PARTS; part++) {
        struct survey own = empty_survey();

        for (int64_t i = count * part / SURVEY_PARTS;
             i < count * (part + 1) / SURVEY_PARTS; i++)
            survey_particle(&own, job, i);
        parts[part] = own;
    }
    for (int part = 1; part < SURVEY_PARTS; part++)
        merge_surveys(&parts[0], &parts[part]);
    make_layout(layout, &parts[0], job);
}

/* One stable pass of a radix sort. */
static void sort_by_digit(const uint64_t *from, uint64_t *to, int64_t count,
                          int shift)
{
    int64_t next[DIGITS + 1] = {0};

    for (int64_t i = 0; i < count; i++)
        next[(from[i] >> shift) % DIGITS + 1]++;
    for (int digit = 1; digit < DIGITS; digit++)
        next[digit] += next[digit - 1];
    for (int64_t i = 0; i < count; i++)
        to[next[(from[i] >> shift) % DIGITS]++] = from[i];
}

static svante_status sort_cloud(struct backend *backend, struct tiling *tiling,
                                const struct frame *frame,
                                const struct cloud *cloud, struct tiles *tiles)
{
    const struct layout *layout = tiling->layout.data;
    const int64_t count = cloud->count;

    TRY(tiles_reserve(backend, tiles, count, false));
    TRY(buffer_reserve(backend, &tiling->sorting,
                       2 * (size_t)count * sizeof(uint64_t)));

    /* The key above the index. */
    uint64_t *entries = tiling->sorting.data, *spare = entries + count;
    int32_t *order = tiles->order.data;

#pragma omp parallel for schedule(static) \
    num_threads(threads_for(backend, count, PARTICLES_PER_THREAD))
    for (int64_t i = 0; i < count; i++)
        entries[i] = (uint64_t)sort_key(layout, frame, cloud->position + 3 * i)
                         << 32 |
                     (uint64_t)i;
    for (int bit = 0; bit < layout->key_bits; bit += DIGIT_BITS) {
        uint64_t *const sorted = spare;

        sort_by_digit(entries, sorted, count, 32 + bit);
        spare = entries;
        entries = sorted;
    }
    for (int64_t i = 0; i < count; i++)
        order[i] = (int32_t)(entries[i] & UINT32_MAX);
    return SVANTE_OK;
}

svante_status tiling_sort_cpu(struct backend *backend, struct tiling *tiling,
                              const struct tiling_job *job)
{
    TRY(buffer_reserve(backend, &tiling->layout, sizeof(struct layout)));
    survey(backend, job, tiling->layout.data);
    TRY(sort_cloud(backend, tiling, &job->frame, &job->sources,
                   &tiling->sources));
    return sort_cloud(backend, tiling, &job->frame, &job->probes,
                      &tiling->probes);
}

static svante_status fill_cloud(struct backend *backend,
                                const struct layout *layout,
                                const struct frame *frame,
                                const struct cloud *cloud, struct tiles *tiles,
                                bool wide)
{
    const int64_t strips = tile_count(cloud->count) * STRIPS_PER_TILE;

    TRY(tiles_reserve(backend, tiles, cloud->count, wide));

#pragma omp parallel for schedule(static) \
    num_threads(threads_for(backend, cloud->count, PARTICLES_PER_THREAD))
    for (int64_t strip = 0; strip < strips; strip++) {
        struct box box = {{0}, {0}, 0};

        for (int i = 0; i < STRIP; i++) {
            const struct box own =
                fill_slot(tiles->rows.data, wide, strip * STRIP + i, layout,
                          frame, cloud, tiles->order.data);

            if (i == 0)
                box = own;
            else
                merge_boxes(&box, &own);
        }
        box.charge_sq /= STRIP;
        ((struct box *)tiles->boxes.data)[strip] = box;
    }
    return SVANTE_OK;
}

svante_status tiling_fill_cpu(struct backend *backend, struct tiling *tiling,
                              const struct tiling_job *job, bool wide)
{
    TRY(fill_cloud(backend, tiling->layout.data, &job->frame, &job->sources,
                   &tiling->sources, wide));
    return fill_cloud(backend, tiling->layout.data, &job->frame, &job->probes,
                      &tiling->probes, wide);
}
