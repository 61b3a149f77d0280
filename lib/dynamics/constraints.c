#include "dynamics/constraints.h"

#include <inttypes.h>

/* Then the rounds of a molecule fit the bits of a word. */
#define MOST_LINKS_PER_PARTICLE 32

/* Lengths and masses that differ by no more than rounding are equal. */
#define SAME_WITHIN 1e-14

/* A search for an equal shape looks at so many of the latest. */
#define SHAPES_COMPARED 16

static const char *length_fault(const double *length)
{
    return *length > 0.0 ? NULL : "the length is not positive";
}

const struct list_shape constraint_shape = {"constraints", "constraint", 2, 1,
                                            true,          length_fault};

struct sorted_link {
    int32_t group, round; /* the group is a molecule, and then a bundle */
    int32_t atom[2];      /* the lower first */
    double length;
    const int64_t *id;
};

struct particle_notes {
    int32_t parent;
    bool in_water;
    uint64_t rounds;
};

struct sorting {
    struct message *message;
    const double *mass;
    int64_t particles, count;
    struct sorted_link *links;
    struct particle_notes *notes;
    struct growing arrays[CONSTRAINT_BUFFERS];
};

#define APPEND(sorting, array, value)                                      \
    TRY(growing_append(&(sorting)->arrays[array], &(value), sizeof(value), \
                       (sorting)->message))

static int compare_links(const void *a, const void *b)
{
    const struct sorted_link *x = a, *y = b;

    if (x->group != y->group)
        return compare_integers(x->group, y->group);
    if (x->round != y->round)
        return compare_integers(x->round, y->round);
    return compare_integers(x->atom[x->atom[0] == y->atom[0]],
                            y->atom[x->atom[0] == y->atom[0]]);
}

static int32_t root_of(struct particle_notes *notes, int32_t i)
{
    while (notes[i].parent != i)
        i = notes[i].parent = notes[notes[i].parent].parent;
    return i;
}

static svante_status find_molecules(struct sorting *sorting,
                                    const struct listed *list,
                                    const struct id_index *ids)
{
    struct particle_notes *notes = sorting->notes;
    struct sorted_link *links = sorting->links;

    for (int32_t i = 0; i < sorting->particles; i++)
        notes[i].parent = i;
    for (int64_t k = 0; k < list->count; k++) {
        int32_t end[2];

        TRY(ids_find(ids, "a constraint", list->ids + 2 * k, 2, end));
        links[k] = (struct sorted_link){
            .atom = {end[end[1] < end[0]], end[end[0] < end[1]]},
            .length = list->parameters[k],
            .id = list->ids + 2 * k};

        const int32_t a = root_of(notes, end[0]), b = root_of(notes, end[1]);

        notes[a > b ? a : b].parent = a > b ? b : a;
    }
    for (int64_t k = 0; k < list->count; k++)
        links[k].group = root_of(notes, links[k].atom[0]);
    qsort(links, (size_t)list->count, sizeof *links, compare_links);
    for (int64_t k = 1; k < list->count; k++)
        if (compare_links(links + k - 1, links + k) == 0)
            return FAIL(sorting->message, SVANTE_ERROR_DATA,
                        "the pair of ids %" PRId64 " and %" PRId64
                        " is constrained twice",
                        links[k].id[0], links[k].id[1]);
    return SVANTE_OK;
}

static bool nearly_equal(double a, double b)
{
    return fabs(a - b) <= SAME_WITHIN * a;
}

static svante_status add_water(struct sorting *sorting, struct trio trio,
                               double side, double base)
{
    const double apex_mass = sorting->mass[trio.atom[0]],
                 side_mass = sorting->mass[trio.atom[1]];
    const double height = sqrt(square(side) - square(base / 2)),
                 share = side_mass / (apex_mass + 2 * side_mass);
    const struct water_shape shape = {
        2 * share * height, (1 - 2 * share) * height, base / 2, share};
    const struct growing *shapes = &sorting->arrays[CONSTRAINT_SHAPES];
    const int32_t known = (int32_t)(shapes->used / sizeof shape);

    trio.shape = known;
    for (int32_t n = (int32_t)larger(known - SHAPES_COMPARED, 0); n < known;
         n++)
        if (same_bytes((const struct water_shape *)shapes->data + n, &shape,
                       sizeof shape))
            trio.shape = n;
    if (trio.shape == known)
        APPEND(sorting, CONSTRAINT_SHAPES, shape);
    APPEND(sorting, CONSTRAINT_TRIOS, trio);
    for (int n = 0; n < 3; n++)
        sorting->notes[trio.atom[n]].in_water = true;
    return SVANTE_OK;
}

/* Of a triangle's links in their order, the nth lies opposite corner 2 - n. */
static svante_status try_water(struct sorting *sorting,
                               const struct sorted_link link[3])
{
    const int32_t corner[3] = {link[0].atom[0], link[0].atom[1],
                               link[1].atom[1]};

    if (link[1].atom[0] != corner[0] || link[2].atom[0] != corner[1] ||
        link[2].atom[1] != corner[2])
        return SVANTE_OK;
    for (int apex = 0; apex < 3; apex++) {
        const int b = (apex + 1) % 3, c = (apex + 2) % 3;
        const double side = link[2 - b].length, base = link[2 - apex].length;

        if (!(base < side + link[2 - c].length))
            return FAIL(sorting->message, SVANTE_ERROR_DATA,
                        "the constraint of ids %" PRId64 " and %" PRId64
                        " is as long as the other two of its triangle together",
                        link[2 - apex].id[0], link[2 - apex].id[1]);
        if (nearly_equal(side, link[2 - c].length) &&
            nearly_equal(sorting->mass[corner[b]], sorting->mass[corner[c]]))
            return add_water(
                sorting, (struct trio){{corner[apex], corner[b], corner[c]}, 0},
                side, base);
    }
    return SVANTE_OK;
}

static svante_status choose_round(struct sorting *sorting,
                                  struct sorted_link *link)
{
    uint64_t *a = &sorting->notes[link->atom[0]].rounds,
             *b = &sorting->notes[link->atom[1]].rounds;

    if (larger(__builtin_popcountll(*a), __builtin_popcountll(*b)) >=
        MOST_LINKS_PER_PARTICLE)
        return FAIL(sorting->message, SVANTE_ERROR_UNSUPPORTED,
                    "the particle with id %" PRId64 " or %" PRId64
                    " has more than %d constraints",
                    link->id[0], link->id[1], MOST_LINKS_PER_PARTICLE);
    link->round = __builtin_ctzll(~(*a | *b));
    *a |= (uint64_t)1 << link->round;
    *b |= (uint64_t)1 << link->round;
    return SVANTE_OK;
}

/* Takes out the waters, and leaves the other links in their final order. */
static svante_status bundle_links(struct sorting *sorting,
                                  int32_t links_per_bundle)
{
    struct sorted_link *links = sorting->links;
    int64_t kept = 0, bundle_first = 0;

    for (int64_t first = 0, end = 0; first < sorting->count; first = end) {
        while (end < sorting->count && links[end].group == links[first].group)
            end++;
        if (end - first == 3)
            TRY(try_water(sorting, links + first));
        if (sorting->notes[links[first].atom[0]].in_water)
            continue;
        if (kept - bundle_first + end - first > links_per_bundle)
            bundle_first = kept;
        for (int64_t k = first; k < end; k++, kept++) {
            links[kept] = links[k];
            links[kept].group = (int32_t)bundle_first;
            TRY(choose_round(sorting, links + kept));
        }
    }
    sorting->count = kept;
    qsort(links, (size_t)kept, sizeof *links, compare_links);
    return SVANTE_OK;
}

static svante_status list_links(struct sorting *sorting)
{
    const struct sorted_link *links = sorting->links;
    int32_t rounds = 0;

    for (int32_t k = 0;; k++) {
        const bool bundle_starts = k == 0 || k == sorting->count ||
                                   links[k].group != links[k - 1].group;

        if (bundle_starts)
            APPEND(sorting, CONSTRAINT_BUNDLES, rounds);
        if (bundle_starts || links[k].round != links[k - 1].round) {
            APPEND(sorting, CONSTRAINT_ROUNDS, k);
            rounds++;
        }
        if (k == sorting->count)
            return SVANTE_OK;

        const struct link link = {{links[k].atom[0], links[k].atom[1]},
                                  square(links[k].length)};

        APPEND(sorting, CONSTRAINT_LINKS, link);
    }
}

static svante_status list_other_trios(struct sorting *sorting)
{
    for (int32_t i = 0; i < sorting->particles;) {
        struct trio trio = {{-1, -1, -1}, -1};

        for (int n = 0; n < 3 && i < sorting->particles; i++)
            if (!sorting->notes[i].in_water)
                trio.atom[n++] = i;
        if (trio.atom[0] >= 0)
            APPEND(sorting, CONSTRAINT_TRIOS, trio);
    }
    return SVANTE_OK;
}

static svante_status sort_out(struct backend *backend, struct sorting *sorting,
                              const struct listed *list,
                              const struct id_index *ids,
                              int32_t links_per_bundle,
                              struct constraint_layout *layout)
{
    const struct growing *arrays = sorting->arrays;

    ALLOCATE(sorting->message, sorting->links, list->count);
    ALLOCATE(sorting->message, sorting->notes, sorting->particles);
    TRY(find_molecules(sorting, list, ids));
    TRY(bundle_links(sorting, links_per_bundle));
    TRY(list_links(sorting));
    layout->waters =
        (int64_t)(arrays[CONSTRAINT_TRIOS].used / sizeof(struct trio));
    if (layout->waters > 0)
        TRY(list_other_trios(sorting));
    layout->trios =
        (int64_t)(arrays[CONSTRAINT_TRIOS].used / sizeof(struct trio));
    layout->links = (int32_t)sorting->count;
    layout->bundles =
        (int32_t)(arrays[CONSTRAINT_BUNDLES].used / sizeof(int32_t)) - 1;
    for (int n = 0; n < CONSTRAINT_BUFFERS; n++)
        if (arrays[n].used > 0)
            TRY(buffer_upload(backend, layout->memory + n, arrays[n].data,
                              arrays[n].used));
    return buffer_reserve(backend, &layout->pulls,
                          (size_t)layout->links * sizeof(struct pull));
}

svante_status constraints_upload(struct backend *backend,
                                 const struct listed *list,
                                 const struct id_index *ids, const double *mass,
                                 int32_t links_per_bundle,
                                 struct constraint_layout *layout)
{
    struct sorting sorting = {.message = backend->message,
                              .mass = mass,
                              .particles = ids->count,
                              .count = list->count};

    layout->waters = layout->trios = layout->links = layout->bundles = 0;
    if (list->count == 0)
        return SVANTE_OK;

    const svante_status status =
        sort_out(backend, &sorting, list, ids, links_per_bundle, layout);

    free(sorting.links);
    free(sorting.notes);
    for (int n = 0; n < CONSTRAINT_BUFFERS; n++)
        free(sorting.arrays[n].data);
    return status;
}

void constraints_release(struct backend *backend,
                         struct constraint_layout *layout)
{
    for (int n = 0; n < CONSTRAINT_BUFFERS; n++)
        buffer_release(backend, layout->memory + n);
    buffer_release(backend, &layout->pulls);
}
