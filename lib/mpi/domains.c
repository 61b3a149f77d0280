#include "mpi/domains.h"

#include "core/cpu.h"

#include <string.h>

#define PARTICLES_PER_THREAD 8192

/* The width that the particles fill is judged in this many parts. */
#define COARSE_PARTS 16

/* Rounding must not keep a neighbour out of a halo. */
#define HALO_MARGIN 1.0001

static int sliver_of(uint64_t word)
{
    return (int)(word >> (64 - SLIVER_BITS));
}

static svante_status find_words(struct domains *domains, const double *position,
                                bool wide, int32_t counts[3][SLIVERS])
{
    const struct owned *owned = domains->owned;
    const struct lattice lattice = domains->lattice;

    TRY(reserve_items(owned->ranks, &domains->words, owned->count,
                      3 * sizeof(uint64_t)));

    uint64_t(*word)[3] = domains->words.data;
    int64_t first_bad = owned->count;

#pragma omp parallel for reduction(min                              \
                                   : first_bad)                     \
    num_threads(threads_for(ranks_host(owned->ranks), owned->count, \
                            PARTICLES_PER_THREAD))
    for (int64_t n = 0; n < owned->count; n++) {
        const double *at = position + 3 * n;

        if (!(isfinite(at[0]) && isfinite(at[1]) && isfinite(at[2])))
            first_bad = smaller(first_bad, n);
        for (int i = 0; i < 3; i++)
            word[n][i] = lattice_word(&lattice, at, i, wide);
    }
    for (int64_t n = 0; n < owned->count; n++)
        for (int i = 0; i < 3; i++)
            counts[i][sliver_of(word[n][i])]++;
    if (first_bad == owned->count)
        return SVANTE_OK;

    const struct fault fault = {
        FAULT_NOT_FINITE, owned->first + first_bad, -1, 0.0, {"position"}};

    return svante_private_core.fault_report(&fault, owned->ranks->message);
}

/* As a share of the axis. */
static double filled_share(const int32_t counts[SLIVERS], int64_t total)
{
    double coarse[COARSE_PARTS] = {0}, sum_sq = 0.0;

    for (int sliver = 0; sliver < SLIVERS; sliver++) {
        const int part = sliver * COARSE_PARTS / SLIVERS;

        coarse[part] += counts[sliver];
    }
    for (int part = 0; part < COARSE_PARTS; part++)
        sum_sq += square(coarse[part]);
    return square((double)total) / sum_sq / COARSE_PARTS;
}

/* The grid with the least area of cuts. Near a tie the earlier axes get more
 * pieces, as the transform's slabs lie along the first. */
static void choose_grid(struct domains *domains, const double width[3])
{
    const int ranks = domains->owned->ranks->size;
    double least = HUGE_VAL;

    for (int a = ranks; a >= 1; a--)
        for (int b = ranks % a ? 0 : ranks / a; b >= 1; b--) {
            const int pieces[3] = {a, b, ranks / a / b};
            double area = 0.0;

            for (int i = 0; i < 3; i++)
                area += pieces[i] > SLIVERS ? HUGE_VAL
                        : pieces[i] > 1     ? pieces[i] / width[i]
                                            : 0.0;
            if (a * b * pieces[2] != ranks || !(area < 0.98 * least))
                continue;
            least = area;
            for (int i = 0; i < 3; i++)
                domains->axis[i].pieces = pieces[i];
        }
}

static void place_cuts(struct domain_axis *axis, const int32_t counts[SLIVERS],
                       int64_t total)
{
    int64_t below = 0;

    axis->cut[0] = 0;
    for (int piece = 1, sliver = 0; piece < axis->pieces; piece++) {
        while (sliver < SLIVERS &&
               (below + counts[sliver] / 2) * axis->pieces < piece * total)
            below += counts[sliver++];
        axis->cut[piece] = sliver;
    }
    axis->cut[axis->pieces] = SLIVERS;
}

svante_status domains_cut(struct domains *domains, const double *position,
                          bool wide)
{
    const struct owned *owned = domains->owned;
    int32_t counts[3][SLIVERS] = {{0}};
    double width[3];

    AGREE(owned->ranks, find_words(domains, position, wide, counts));
    TRY(ranks_reduce(owned->ranks, counts, 3 * SLIVERS, MPI_INT32_T, MPI_SUM));
    for (int i = 0; i < 3; i++) {
        width[i] =
            domains->lattice.height[i] * filled_share(counts[i], owned->total);
        domains->axis[i].pieces = 0;
    }
    choose_grid(domains, width);
    if (domains->axis->pieces == 0)
        return FAIL(owned->ranks->message, SVANTE_ERROR_UNSUPPORTED,
                    "%d ranks make no grid of at most %d domains each way",
                    owned->ranks->size, SLIVERS);
    for (int i = 0; i < 3; i++)
        place_cuts(&domains->axis[i], counts[i], owned->total);
    return SVANTE_OK;
}

void domain_pieces(const struct domains *domains, int rank, int piece[3])
{
    for (int i = 2; i >= 0; i--) {
        piece[i] = rank % domains->axis[i].pieces;
        rank /= domains->axis[i].pieces;
    }
}

bool halos_are_whole(const struct domains *domains)
{
    bool whole = true;

    for (int i = 0; i < 3; i++)
        whole &= domains->axis[i].pieces == 1 ||
                 2 * domains->axis[i].halo >= SLIVERS;
    return whole;
}

/* For a cut up to one period beyond either end. */
static int cut_at(const struct domain_axis *axis, int n)
{
    return n < 0              ? axis->cut[n + axis->pieces] - SLIVERS
           : n > axis->pieces ? axis->cut[n - axis->pieces] + SLIVERS
                              : axis->cut[n];
}

static void find_takers(struct domain_axis *axis)
{
    for (int sliver = 0, own = 0; sliver < SLIVERS; sliver++) {
        while (sliver >= axis->cut[own + 1])
            own++;

        int first = own, end = own + 1;

        while (end - first < axis->pieces &&
               sliver < cut_at(axis, first) + axis->halo)
            first--;
        while (end - first < axis->pieces &&
               sliver >= cut_at(axis, end) - axis->halo)
            end++;
        axis->takers[sliver] = (struct takers){
            (int16_t)own, (int16_t)(first < 0 ? first + axis->pieces : first),
            (int16_t)(end - first)};
    }
}

/* The pieces that take a particle, along each axis. */
struct taking {
    struct takers along[3];
    int pieces[3];
};

HOT int next_piece(int piece, int pieces)
{
    return piece + 1 < pieces ? piece + 1 : 0;
}

HOT void visit_halos(struct taking of, int own, int32_t particle, int64_t *next,
                     int32_t *list)
{
    for (int i = 0, a = of.along[0].first; i < of.along[0].count;
         i++, a = next_piece(a, of.pieces[0]))
        for (int j = 0, b = of.along[1].first; j < of.along[1].count;
             j++, b = next_piece(b, of.pieces[1]))
            for (int k = 0, c = of.along[2].first; k < of.along[2].count;
                 k++, c = next_piece(c, of.pieces[2])) {
                const int rank = (a * of.pieces[1] + b) * of.pieces[2] + c;

                if (rank == own)
                    continue;
                if (list)
                    list[next[rank]] = particle;
                next[rank]++;
            }
}

/* Counts each particle for the ranks that take it, and lists it if there are
 * lists. */
HOT void visit_takers(struct domains *domains, int32_t *own_list,
                      int32_t *halo_list)
{
    const struct domain_axis *axis = domains->axis;
    const uint64_t(*word)[3] = domains->words.data;
    const int64_t count = domains->owned->count;
    int64_t *next_own = domains->route[TO_DOMAIN].tally,
            *next_halo = domains->route[TO_HALO].tally;
    struct taking of = {
        .pieces = {axis[0].pieces, axis[1].pieces, axis[2].pieces}};

    for (int32_t n = 0; n < count; n++) {
        int own = 0, several = 0;

        UNROLL
        for (int i = 0; i < 3; i++) {
            of.along[i] =
                axis[i].takers[of.pieces[i] > 1 ? sliver_of(word[n][i]) : 0];
            own = own * of.pieces[i] + of.along[i].own;
            several |= of.along[i].count - 1;
        }
        if (own_list)
            own_list[next_own[own]] = n;
        next_own[own]++;
        if (several)
            visit_halos(of, own, n, next_halo, halo_list);
    }
}

static svante_status count_takers(struct domains *domains)
{
    for (int leg = 0; leg < LEGS; leg++)
        TRY(route_open(domains->owned->ranks, &domains->route[leg]));
    visit_takers(domains, NULL, NULL);
    return SVANTE_OK;
}

static svante_status list_takers(struct domains *domains)
{
    struct ranks *ranks = domains->owned->ranks;

    if (arrivals(domains) > MAX_PARTICLES)
        return FAIL(ranks->message, SVANTE_ERROR_UNSUPPORTED,
                    "a domain and its halo would have more than %d particles",
                    MAX_PARTICLES);
    for (int leg = 0; leg < LEGS; leg++)
        TRY(reserve_items(ranks, &domains->list[leg],
                          domains->route[leg].out.total, sizeof(int32_t)));
    visit_takers(domains, domains->list[TO_DOMAIN].data,
                 domains->list[TO_HALO].data);
    return SVANTE_OK;
}

svante_status domains_route(struct domains *domains, double reach)
{
    struct ranks *ranks = domains->owned->ranks;

    for (int i = 0; i < 3; i++) {
        domains->axis[i].halo = (int)fmin(
            ceil(HALO_MARGIN * SLIVERS * reach / domains->lattice.height[i]),
            SLIVERS);
        find_takers(&domains->axis[i]);
    }
    TRY(route_settle(ranks, &domains->route[TO_DOMAIN], count_takers(domains)));
    TRY(route_settle(ranks, &domains->route[TO_HALO], SVANTE_OK));
    return ranks_agree(ranks, list_takers(domains));
}

svante_status domains_send(struct domains *domains, item_packer *pack,
                           const void *user, size_t item_bytes,
                           struct buffer *arrived)
{
    struct ranks *ranks = domains->owned->ranks;
    const struct route *route = domains->route;
    svante_status status =
        reserve_items(ranks, arrived, arrivals(domains), item_bytes);

    if (status == SVANTE_OK)
        status = reserve_items(
            ranks, &domains->packed,
            larger(route[TO_DOMAIN].out.total, route[TO_HALO].out.total),
            item_bytes);
    AGREE(ranks, status);
    for (int leg = 0; leg < LEGS; leg++) {
        const struct route_end *out = &route[leg].out;

#pragma omp parallel for schedule(dynamic) num_threads( \
    threads_for(ranks_host(ranks), out->total, PARTICLES_PER_THREAD))
        for (int rank = 0; rank < ranks->size; rank++)
            pack(user, rank,
                 (int32_t *)domains->list[leg].data + out->first[rank],
                 out->count[rank],
                 (char *)domains->packed.data +
                     (size_t)out->first[rank] * item_bytes);
        TRY(route_send(&route[leg], domains->packed.data,
                       (char *)arrived->data +
                           (size_t)(leg * route[TO_DOMAIN].in.total) *
                               item_bytes,
                       item_bytes));
    }
    return SVANTE_OK;
}

void pack_indices(const void *owned, int rank, const int32_t *list, int count,
                  void *items)
{
    (void)rank;
    for (int n = 0; n < count; n++)
        ((int32_t *)items)[n] =
            (int32_t)(((const struct owned *)owned)->first + list[n]);
}

void domains_release(struct domains *domains)
{
    struct ranks *ranks = domains->owned->ranks;

    for (int leg = 0; leg < LEGS; leg++) {
        route_close(&domains->route[leg]);
        release_items(ranks, &domains->list[leg]);
    }
    release_items(ranks, &domains->words);
    release_items(ranks, &domains->packed);
}
