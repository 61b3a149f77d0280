/* How crowded the particles are, as they see it themselves. Along the open axes
 * of a lattice they fill one length, and there is nothing beyond. */
#ifndef SVANTE_PAIRS_PROFILE_H
#define SVANTE_PAIRS_PROFILE_H

#include "particles/lattice_math.h"

#define PROFILE_SHELLS 64
#define PROFILE_CENTRES 64
#define PROFILE_NEIGHBOURS 50000

/* With no radius, the particles count as uniform. */
struct profile {
    double density;
    double thickness[3]; /* infinite along a periodic axis */
    double radius; /* of the outermost shell; each next has half its square */
    double within[PROFILE_SHELLS]; /* a particle's neighbours, on average */
};

struct profile uniform_profile(const struct lattice *lattice, double count);

/* From a seeded sample of the pairs. Positions are on the host. */
struct profile measure_profile(const struct lattice *lattice, int64_t count,
                               const double *position);

/* Its two steps. The first adds to a uniform profile the pairs of the centres
 * with so many of the particles, and such counts may be summed. */
void profile_count(struct profile *profile, const struct lattice *lattice,
                   const double *centres, int64_t count, const double *position,
                   int64_t neighbours, uint64_t *state);
void profile_finish(struct profile *profile, int64_t count, int64_t neighbours);

/* Of the neighbours within a radius; never below that of uniform particles. */
double local_density(const struct profile *profile, double radius);

#endif
