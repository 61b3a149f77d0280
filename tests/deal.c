/* The rule by which systems are dealt to ranks, with no clock and no MPI. */
#include "mpi/deal.h"
#include "math/random.h"
#include "support/tap.h"

#include <string.h>

#define RANKS 7
#define COUNT 5000

/* Ranks 2 and 5 have most of the load, and the last is of another kind. All
 * have worked for so long that their speeds count in full. */
static void make_standings(uint64_t seed, struct standing standings[RANKS])
{
    for (int rank = 0; rank < RANKS; rank++)
        standings[rank] = (struct standing){
            .kind = rank == RANKS - 1,
            .load = random_uniform(&seed) + (rank % 3 == 2 ? 20 : 0),
            .work = 1e9 * (0.5 + random_uniform(&seed)),
            .seconds = 1e9,
            .threads = 1};
}

static void level_loads(void)
{
    double spread = 0.0, outlook_error = 0.0, to_other_kind = 0.0,
           needless = 0.0;

    for (uint64_t seed = 0; seed < 50; seed++) {
        struct standing standings[RANKS];
        double shares[RANKS], seconds[RANKS] = {0};

        make_standings(seed, standings);
        for (int own = 0; own < RANKS - 1; own++) {
            level_shares(standings, RANKS, own, shares);
            for (int rank = 0; rank < RANKS; rank++)
                seconds[rank] += shares[rank] * standings[own].load * 1e9 /
                                 standings[rank].work;
            needless += own % 3 == 2 ? 0.0 : 1 - shares[own];
        }
        for (int rank = 1; rank < RANKS - 1; rank++)
            spread = fmax(spread, fabs(seconds[rank] / seconds[0] - 1));
        outlook_error = fmax(
            outlook_error,
            fabs(outlook_of(standings, RANKS, 0).seconds / seconds[0] - 1));
        to_other_kind += seconds[RANKS - 1];
    }
    tap_at_most(spread, 1e-9, "ranks of unlike speeds end together");
    tap_at_most(outlook_error, 1e-9, "at the time foreseen");
    tap_ok(to_other_kind == 0.0, "a rank of another kind gets nothing");
    tap_ok(needless == 0.0, "and one that is short of work keeps its own");
}

/* The true costs have a narrow peak, as across a flame. Returns how far the
 * worst rank is from its share of them. */
static double deal_flame(bool is_known, double part)
{
    static const double shares[RANKS] = {0.1, 0.0, 0.3, 0.2, 0.15, 0.25, 0.0};
    static int32_t systems[COUNT], dealt[COUNT];
    static float truth[COUNT], believed[COUNT];
    static bool seen[COUNT];
    int64_t counts[RANKS] = {0}, n = 0, missing = COUNT;
    double total = 0.0, worst = 0.0;

    for (int32_t i = 0; i < COUNT; i++) {
        systems[i] = i;
        truth[i] = (float)(1 + 50 * exp(-square((i - 1700) / 300.0)));
        believed[i] = is_known ? truth[i] : 1;
        total += truth[i];
    }
    deal_systems(systems, COUNT, believed, shares, part, RANKS, 2, dealt,
                 counts);
    for (int rank = 0; rank < RANKS; rank++) {
        double cost = 0.0;

        for (const int64_t end = n + counts[rank]; n < end; n++)
            cost += truth[dealt[n]];
        worst = fmax(worst, shares[rank] > 0.0
                                ? fabs(cost / total / part - shares[rank])
                                : (double)counts[rank]);
    }
    memset(seen, 0, sizeof seen);
    for (n = 0; n < COUNT; n++) {
        missing -= !seen[dealt[n]];
        seen[dealt[n]] = true;
    }
    return missing == 0 ? worst : HUGE_VAL;
}

int main(void)
{
    level_loads();
    tap_at_most(deal_flame(true, 1.0), 0.02,
                "each rank gets its share of a flame's cost");
    tap_at_most(deal_flame(false, 1.0), 0.02,
                "also if the costs are not known");
    tap_at_most(deal_flame(false, 0.25), 0.02, "and of a part of it");
    return tap_done();
}
