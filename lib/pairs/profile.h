/* How crowded the particles of a periodic cell are, as they see it themselves.
 */
#ifndef SVANTE_PAIRS_PROFILE_H
#define SVANTE_PAIRS_PROFILE_H

#include "particles/lattice_math.h"

#define PROFILE_SHELLS 64

/* With no radius, the particles count as uniform. */
struct profile {
    double density;
    double radius; /* of the outermost shell; each next has half its square */
    double within[PROFILE_SHELLS]; /* a particle's neighbours, on average */
};

/* From a seeded sample of the pairs. Positions are on the host. */
struct profile measure_profile(const struct lattice *lattice, int64_t count,
                               const double *position);

/* Of the neighbours within a radius; never below that of the whole cell. */
double local_density(const struct profile *profile, double radius);

#endif
