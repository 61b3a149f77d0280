#include "mpi/deal.h"

#include <string.h>

/* A rank's speed is taken as the usual one, until it has worked for much longer
 * than this. */
#define DOUBTFUL_SECONDS 0.02

/* Ranks that would end this near together keep their own systems. */
#define LEVEL_ENOUGH 1.02

/* Neighbours in the list move together, which is quicker to copy. */
#define LONGEST_RUN 128
#define RUNS_PER_RANK 64

/* The systems that a thread may have under way at once. */
#define SEATS 8

/* Times the mean cost. */
#define DEAR 1.5
#define FEW_SYSTEMS 1024

#define GOLDEN_SECTION 0.6180339887498949

struct peers {
    const struct standing *standings;
    uint64_t kind;
    double usual_speed; /* of a thread */
    double load, dearest, speed;
    bool has_worked;
};

/* 0 for a rank of another kind. */
static double speed_of(const struct peers *peers, int rank)
{
    const struct standing *of = &peers->standings[rank];

    return of->kind == peers->kind
               ? (of->work +
                  DOUBTFUL_SECONDS * of->threads * peers->usual_speed) /
                     (of->seconds + DOUBTFUL_SECONDS)
               : 0.0;
}

static struct peers peers_of(const struct standing *standings, int ranks,
                             int own)
{
    struct peers peers = {.standings = standings, .kind = standings[own].kind};
    double work = 0.0, seconds = 0.0;

    for (const struct standing *of = standings; of < standings + ranks; of++)
        if (of->kind == peers.kind) {
            peers.load += of->load;
            peers.dearest = fmax(peers.dearest, of->dearest);
            work += of->work;
            seconds += of->seconds * of->threads;
        }
    peers.has_worked = work > 0.0 && seconds > 0.0;
    peers.usual_speed = peers.has_worked ? work / seconds : 1.0;
    for (int rank = 0; rank < ranks; rank++)
        peers.speed += speed_of(&peers, rank);
    return peers;
}

struct outlook outlook_of(const struct standing *standings, int ranks, int own)
{
    const struct peers peers = peers_of(standings, ranks, own);

    return peers.has_worked
               ? (struct outlook){peers.load / peers.speed,
                                  SEATS * peers.dearest / peers.usual_speed}
               : (struct outlook){0.0, 0.0};
}

void spread_shares(const struct standing *standings, int ranks, int own,
                   double *shares)
{
    const struct peers peers = peers_of(standings, ranks, own);

    for (int rank = 0; rank < ranks; rank++)
        shares[rank] = speed_of(&peers, rank) / peers.speed;
}

static double fair_load(const struct peers *peers, int rank)
{
    return peers->load * speed_of(peers, rank) / peers->speed;
}

static double surplus_of(const struct peers *peers, int rank)
{
    return peers->standings[rank].kind == peers->kind
               ? peers->standings[rank].load - fair_load(peers, rank)
               : 0.0;
}

/* The surpluses in a row lie beside the deficits in a row, and each goes to
 * those that it overlaps. */
void level_shares(const struct standing *standings, int ranks, int own,
                  double *shares)
{
    const struct peers peers = peers_of(standings, ranks, own);
    const double surplus = surplus_of(&peers, own), load = standings[own].load;
    double start = 0.0, filled = 0.0;
    bool is_level = true;

    memset(shares, 0, (size_t)ranks * sizeof *shares);
    shares[own] = 1.0;
    for (int rank = 0; rank < ranks; rank++) {
        start += rank < own ? fmax(surplus_of(&peers, rank), 0.0) : 0.0;
        is_level &= surplus_of(&peers, rank) <=
                    (LEVEL_ENOUGH - 1) * fair_load(&peers, rank);
    }
    for (int rank = 0; rank < ranks && surplus > 0.0 && !is_level; rank++) {
        const double deficit = fmax(-surplus_of(&peers, rank), 0.0);
        const double overlap =
            fmin(start + surplus, filled + deficit) - fmax(start, filled);

        if (overlap > 0.0) {
            shares[rank] = overlap / load;
            shares[own] -= overlap / load;
        }
        filled += deficit;
    }
}

/* Steps of this length visit every run once, and never gather in one place. */
static int64_t golden_stride(int64_t runs)
{
    for (int64_t stride = (int64_t)(GOLDEN_SECTION * (double)runs) + 1;;
         stride++) {
        int64_t a = runs, b = stride;

        while (b > 0) {
            const int64_t rest = a % b;

            a = b;
            b = rest;
        }
        if (a == 1)
            return stride;
    }
}

static double cost_of(const int32_t *systems, int64_t count, const float *costs)
{
    double cost = 0.0;

    for (int64_t n = 0; n < count; n++)
        cost += costs[systems[n]];
    return cost;
}

/* A dear system that started last would keep all ranks waiting. */
static void put_dear_first(int32_t *systems, int64_t count, const float *costs)
{
    const double dear =
        DEAR * cost_of(systems, count, costs) / (double)larger(count, 1);

    for (int64_t n = 0, front = 0; n < count; n++) {
        const int32_t system = systems[n];

        if (costs[system] > dear) {
            systems[n] = systems[front];
            systems[front++] = system;
        }
    }
}

void deal_systems(const int32_t *systems, int64_t count, const float *costs,
                  const double *shares, double part, int ranks, int own,
                  int32_t *dealt, int64_t *counts)
{
    const int64_t length = larger(
        1, smaller((int64_t)(part * (double)count) / ranks / RUNS_PER_RANK,
                   LONGEST_RUN));
    const int64_t runs = divide_up(count, length),
                  stride = runs > 1 ? golden_stride(runs) : 1;
    const double total = part * cost_of(systems, count, costs);
    /* Where in a run it is judged. Owners of a single system then differ. */
    const double point = fmod(0.5 + GOLDEN_SECTION * own, 1.0);
    double done = 0.0, limit = shares[0] * total;
    int rank = 0, last = ranks - 1;
    int32_t *next = dealt;

    while (last > 0 && !(shares[last] > 0.0))
        last--;
    for (int64_t n = 0, run = 0; n < runs; n++, run = (run + stride) % runs) {
        const int32_t *first = systems + run * length;
        const int64_t size = smaller(length, count - run * length);
        const double cost = cost_of(first, size, costs);

        while (rank < last && done + point * fmin(cost, total) >= limit)
            limit += shares[++rank] * total;
        memcpy(next, first, (size_t)size * sizeof *next);
        next += size;
        counts[rank] += part >= 1.0 || done < total ? size : 0;
        done += cost;
    }
    /* Among many it matters little, and would scatter the copies. */
    for (rank = 0; rank < ranks; dealt += counts[rank++])
        if (counts[rank] <= FEW_SYSTEMS)
            put_dear_first(dealt, counts[rank], costs);
}
