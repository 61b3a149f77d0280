/* A counting sort on the CPU's threads. */
#include "core/cpu.h"
#include "pairs/bins.h"

#include <stdlib.h>

#define ATOMS_PER_THREAD 2048
#define LONGEST_INSERTION 32

static int compare_keys(const void *a, const void *b)
{
    const struct sort_key *x = a, *y = b;

    return comes_before(*y, *x) - comes_before(*x, *y);
}

static void order_keys(struct sort_key *keys, int32_t count)
{
    if (count > LONGEST_INSERTION) {
        qsort(keys, (size_t)count, sizeof *keys, compare_keys);
        return;
    }
    for (int32_t i = 1; i < count; i++) {
        const struct sort_key key = keys[i];
        int32_t j = i;

        for (; j > 0 && comes_before(key, keys[j - 1]); j--)
            keys[j] = keys[j - 1];
        keys[j] = key;
    }
}

/* Until the end, place holds each atom's order of arrival in its bin. No sum
 * on the CPU is only enqueued, so its hull has no brink to watch. */
static void arrive(const struct sort_job *job, int32_t index, bool alone)
{
    bool finite = true;
    const struct atom64 atom = make_atom(job, index, job->to.wide, &finite);
    int32_t *size = &job->bin_size[bin_of(&job->to, atom)];

    store_atom(job->unsorted, job->to.wide, index, atom);
    job->to.place[index] =
        alone ? (*size)++ : __atomic_fetch_add(size, 1, __ATOMIC_RELAXED);
    if (!finite)
        __atomic_store_n(&job->alarms->bad_position, index + 1,
                         __ATOMIC_RELAXED);
    if (is_stray(&job->lattice, atom)) {
        const int32_t n =
            __atomic_fetch_add(job->strays.count, 1, __ATOMIC_RELAXED);

        if (n < job->strays.capacity)
            job->strays.index[n] = index;
    }
}

static void add_up_bins(const struct sort_job *job)
{
    int32_t before = 0;

    for (int32_t bin = 0; bin <= job->to.bin_count; bin++) {
        job->to.start[bin] = before;
        before += job->bin_size[bin];
        job->bin_size[bin] = 0;
    }
}

static void fill_bin(const struct sort_job *job, int32_t bin)
{
    const struct sorted *to = &job->to;
    const int32_t first = to->start[bin], end = to->start[bin + 1];

    order_keys(job->keys + first, end - first);
    for (int32_t slot = first; slot < end; slot++) {
        const int32_t index = job->keys[slot].index;

        store_atom(to->atoms, to->wide, slot,
                   atom_at(job->unsorted, to->wide, index));
        to->order[slot] = index;
        to->place[index] = slot;
    }
}

static svante_status sort(struct backend *backend, const struct sort_job *job)
{
    const struct sorted *to = &job->to;
    const int threads = threads_for(backend, to->count, ATOMS_PER_THREAD);

#pragma omp parallel num_threads(threads)
    {
#pragma omp for
        for (int32_t index = 0; index < to->count; index++)
            arrive(job, index, threads == 1);
#pragma omp single
        add_up_bins(job);
#pragma omp for
        for (int32_t index = 0; index < to->count; index++) {
            const struct atom64 atom = atom_at(job->unsorted, to->wide, index);

            job->keys[to->start[bin_of(to, atom)] + to->place[index]] =
                (struct sort_key){top_of(atom.word[2]), index};
        }
#pragma omp for schedule(dynamic, 1024)
        for (int32_t bin = 0; bin < to->bin_count; bin++)
            fill_bin(job, bin);
    }
    return SVANTE_OK;
}

static void sift(const struct sorted *from, const struct sorted *to)
{
    int32_t kept = 0;

    for (int32_t bin = 0, slot = 0; bin < from->bin_count; bin++) {
        to->start[bin] = kept;
        for (const int32_t end = from->start[bin + 1]; slot < end; slot++) {
            const int32_t index = from->order[slot];

            if (index >= to->count)
                continue;
            store_atom(to->atoms, to->wide, kept, sorted_atom(from, slot));
            to->order[kept] = index;
            to->place[index] = kept++;
        }
    }
    to->start[from->bin_count] = kept;
}

const struct bins_ops cpu_bins_ops = {.sort = sort, .sift = sift};
