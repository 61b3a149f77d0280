/* The functions of this subject that libsvante-mpi calls (core/private.h). */
#ifndef SVANTE_COULOMB_PRIVATE_H
#define SVANTE_COULOMB_PRIVATE_H

#include "coulomb/domain_sum.h"
#include "coulomb/measure.h"
#include "pairs/nearest.h"

/* clang-format off */
#define PRIVATE_COULOMB(X) \
    X(cell_lattice) X(store_require) X(store_add) X(store_check_positions) \
    X(store_check_outputs) X(nearest_distances) X(uniform_profile) \
    X(profile_count) X(profile_finish) X(exclusions_set) X(exclusions_release) \
    X(check_probes) X(plan_mesh) X(bulk_cutoff) X(choose_sample) \
    X(set_sample_scales) X(sum_exactly) X(domain_begin) X(domain_weigh) \
    X(domain_spread) X(domain_gather) X(domain_conclude) X(domain_judge) \
    X(domain_release)
/* clang-format on */

#define POINTER_TO(function) __typeof__(function) *(function);

struct private_coulomb {
    const struct method *const *methods;
    const struct method *p3m;
    const struct property_info *properties;
    const struct parameter_info *parameters;
    PRIVATE_COULOMB(POINTER_TO)
};

extern const struct private_coulomb svante_private_coulomb;

#endif
