/* Where the particles lie along the open axes of a lattice, which is what a
 * plan's hull has to hold. Those that would stretch it by more than they are
 * worth are left out, as strays. */
#ifndef SVANTE_COULOMB_EXTENT_H
#define SVANTE_COULOMB_EXTENT_H

#include "core/message.h"
#include "particles/lattice_math.h"

struct extent {
    double middle[3], width[3]; /* along the frame's axes */
    double spacing;             /* a typical one, among most of the sources */
    double strays;
};

/* Positions are on the host: those of the sources, and then of any probes.
 * replicas is as for tabulate_green. */
svante_status find_extent(const struct lattice *lattice, int replicas,
                          int64_t sources, int64_t count,
                          const double *position, struct extent *extent,
                          struct message *message);

/* The side d of the cube that each of so many particles has, if they share the
 * periodic cell and the widths, each made larger by d. It errs upwards. */
double spacing_within(const struct lattice *lattice, const double width[3],
                      double count);

/* The lattice whose open axes are as long as the particles are thick. */
struct lattice filled_lattice(const struct lattice *lattice,
                              const struct extent *extent);

/* How many strays may come to those of an extent before the hull follows them,
 * and how many can be summed at all. */
double strays_tolerated(const struct lattice *lattice, int replicas,
                        const struct extent *extent);
double stray_capacity(const struct lattice *lattice, int replicas,
                      double tolerated);

#endif
