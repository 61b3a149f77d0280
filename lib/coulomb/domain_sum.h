/* One domain's share in a P3M sum of charges in bulk.
 *
 * The domain and its halo are taken as a small periodic cell of their own, with
 * the spacing of the whole mesh. It is so long that no particle of the domain
 * meets an image that is not a true one, so the usual loops serve. The caller
 * does what involves other domains, between the steps. */
#ifndef SVANTE_COULOMB_DOMAIN_SUM_H
#define SVANTE_COULOMB_DOMAIN_SUM_H

#include "coulomb/bulk_sum.h"

struct domain_order {
    int32_t points[3]; /* of the small cell's mesh */
    int32_t filled[3]; /* spacings from its origin, that hold the domain */
    int32_t owned, count;
    /* On the host. The domain's own atoms come first, then its halo. */
    const void *atoms;
    struct partners partners; /* of the first */
};

struct domain_sum {
    struct bulk_sum *sum;
    struct backend *backend, *host;

    /* The sum as a whole, for its verdict. The caller fills in the control. */
    struct bulk_job whole;
    struct bulk_control control;
    struct bulk_reports reports;
    struct influence slice; /* on the host */
    double slice_self[SELF_TERMS];

    /* On the host: the mesh, and then the field and the potential of each atom
     * that is owned, as rows. Both have the precision of the plan. */
    void *values, *results;
    double totals[DIPOLE_TOTALS];
    struct alarms alarms;

    struct buffer atoms, identity, mirror;
    int32_t identity_count;
    struct partner_memory partners;
};

/* For one whose back ends are set, and the rest zeros. The order's count is
 * that of all domains, and it has no arrays. */
svante_status domain_begin(struct domain_sum *domain,
                           const struct bulk_order *order,
                           const struct lattice *lattice);

/* Readies the influence function for this rank's slice of the waves. */
svante_status domain_weigh(struct domain_sum *domain,
                           const struct mesh_shape *shape, struct span slice);

/* Leaves the charges in values, and starts on the pairs. */
svante_status domain_spread(struct domain_sum *domain,
                            const struct domain_order *order);

/* From values, as mesh_ops.gather does. */
svante_status domain_gather(struct domain_sum *domain, int row);

/* Sets the results, the totals and the alarms. */
svante_status domain_conclude(struct domain_sum *domain);

/* On the totals of all domains, with their alarms in the control. It also sets
 * the control's delivery. */
struct report domain_judge(struct domain_sum *domain, const double *totals);

/* It can begin again afterwards. */
void domain_release(struct domain_sum *domain);

#endif
