/* The geometry of a short-range sum. */
#include "pairs/near.h"

/* In cutoffs. A longer cluster would lose digits and gain little. */
#define LONGEST_CLUSTER 1.5

static struct search plan_search(const struct lattice *lattice,
                                 const int32_t bins[3])
{
    const double span = fmin(LONGEST_CLUSTER / lattice->edge[2][2], 0.25);
    const double extent[3] = {0.5, 0.5, 0.5 * span * bins[2]};
    struct search search = {.span = (uint32_t)(span * 0x1p32)};
    float half[3] = {0};

    for (int i = 0; i < 3; i++) {
        for (int k = 0; k < 3; k++) {
            search.edge[k][i] = (float)(lattice->edge[k][i] / bins[i]);
            search.inverse[i][k] = (float)(lattice->inverse[i][k] * bins[i]);
            half[k] += fabsf(search.edge[k][i]) * (float)extent[i];
        }
        search.reach[i] =
            SEARCH_REACH * (float)(bins[i] / lattice->height[i]) + 1e-4F;
    }
    for (int k = 0; k < 3; k++)
        search.column_half[k] =
            0.5001F * (fabsf(search.edge[k][0]) + fabsf(search.edge[k][1]));
    /* Beyond half a period, a difference of words gives the wrong image. */
    for (int i = 0; i < 3; i++) {
        float farthest = reach_in_bins(&search, half, i) + 1;

        for (int k = 0; k < 2 && i == 2; k++)
            farthest += fabsf(search.edge[2][k]) * search.inverse[2][2] *
                        (reach_in_bins(&search, half, k) + 2);
        search.images |= 2 * farthest >= (float)bins[i];
    }
    return search;
}

void near_lay_out(struct near_job *job, bool counts,
                  const struct lattice *lattice)
{
    /* A sum takes at most a term from each image of each source, and one from
     * each batch of its own candidates. */
    double terms = 2.0 * job->sources.count;

    job->search = plan_search(lattice, job->sources.bins);
    for (int i = 0; i < 3; i++) {
        for (int k = 0; k < 3; k++)
            job->edge[k][i] = lattice->edge[k][i];
        if (job->search.images)
            terms *= 2 / lattice->height[i] + 4;
    }
    job->counted =
        counts && job->own && !job->sources.wide && !job->sources.moments;
    job->ordinary = (float)(SAFE_EXCESS / terms);
}
