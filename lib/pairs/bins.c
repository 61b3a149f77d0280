/* The bins and the memory of a sort. */
#include "pairs/bins.h"

#define LAYERS_PER_WIDTH 3
#define MOST_BINS_ALONG 16384
#define MOST_BINS_PER_ATOM 8

void bins_of_width(const struct lattice *lattice, double width, int64_t count,
                   int32_t bins[3])
{
    const double most =
        MOST_BINS_PER_ATOM * (double)smaller(count + 512, 1 << 24);

    do {
        for (int i = 0; i < 3; i++)
            bins[i] = (int32_t)fmin(fmax(round(lattice->height[i] / width *
                                               (i == 2 ? LAYERS_PER_WIDTH : 1)),
                                         1),
                                    MOST_BINS_ALONG);
        width *= 2;
    } while ((double)bins[0] * bins[1] * bins[2] > most);
}

struct hull hull_around(const struct lattice *lattice, const double middle[3],
                        double reach, double brink)
{
    /* In mixed precision, atoms have only the top of a word. */
    const uint64_t top = ~(uint64_t)UINT32_MAX;
    struct hull hull = {0};

    for (int64_t i = 0; i < lattice->open; i++) {
        const double share =
            fmin(fmax(0.5 - reach / lattice->length[i], 0.0), 0.4999);

        hull.middle[i] = middle[i] / lattice->length[i];
        hull.span[i] = word_of(share) & top;
        hull.brink[i] = word_of(brink * share) & top;
        hull.origin[i] = (word_of(hull.middle[i]) - hull.span[i] / 2) & top;
    }
    return hull;
}

svante_status sort_reserve(struct backend *backend, const struct bins_ops *ops,
                           struct sort_memory *memory, struct sort_job *job)
{
    struct sorted *to = &job->to;
    const size_t count = (size_t)to->count, atom = atom_bytes(to->wide);

    to->bin_count = to->bins[0] * to->bins[1] * to->bins[2];
    for (int i = 0; i < 3; i++)
        to->used[i] = i < job->lattice.open
                          ? part_of(top_of(job->hull.span[i]), to->bins[i]) + 1
                          : to->bins[i];

    const size_t bin_bytes = (size_t)(to->bin_count + 1) * sizeof(int32_t);

    if (ops->scan_bytes)
        TRY(ops->scan_bytes(backend, to->bin_count + 1, &job->scan_bytes));
    TRY(buffer_reserve(backend, &memory->scan_space, job->scan_bytes));
    TRY(buffer_reserve_zeroed(backend, &memory->atoms,
                              (count + ATOM_OVERREAD) * atom));
    TRY(buffer_reserve(backend, &memory->unsorted, count * atom));
    TRY(buffer_reserve(backend, &memory->keys, count * sizeof *job->keys));
    TRY(buffer_reserve(backend, &memory->order, count * sizeof(int32_t)));
    TRY(buffer_reserve(backend, &memory->place, count * sizeof(int32_t)));
    TRY(buffer_reserve(backend, &memory->start, bin_bytes));
    TRY(buffer_reserve_zeroed(backend, &memory->bin_size, bin_bytes));
    TRY(buffer_reserve(backend, &memory->strays,
                       (size_t)job->strays.capacity * sizeof(int32_t)));
    job->strays.index = memory->strays.data;
    to->atoms = memory->atoms.data;
    to->start = memory->start.data;
    to->order = memory->order.data;
    to->place = memory->place.data;
    job->keys = memory->keys.data;
    job->unsorted = memory->unsorted.data;
    job->bin_size = memory->bin_size.data;
    job->scan_space = memory->scan_space.data;
    return SVANTE_OK;
}

void sort_release(struct backend *backend, struct sort_memory *memory)
{
    struct buffer *const buffers[] = {
        &memory->atoms,    &memory->start,      &memory->order,
        &memory->place,    &memory->keys,       &memory->unsorted,
        &memory->bin_size, &memory->scan_space, &memory->strays};

    for (int i = 0; i < COUNT_OF(buffers); i++)
        buffer_release(backend, buffers[i]);
}
