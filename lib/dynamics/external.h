/* Forces from outside the system, on one particle at a time: the walls and a
 * uniform field. */
#ifndef SVANTE_DYNAMICS_EXTERNAL_H
#define SVANTE_DYNAMICS_EXTERNAL_H

#include "dynamics/bonded.h"

#define MOST_WALLS 16

struct wall {
    svante_wall_shape shape;
    double point[3];
    double direction[3]; /* a unit normal or axis; zeros for a sphere */
    double radius, epsilon, sigma;
};

struct externals {
    int32_t walls;
    struct wall wall[MOST_WALLS];
    double field[3];
};

struct external_job {
    struct stage stage;
    struct externals around;
    int64_t count; /* 0 if there is neither a wall nor a field */
    const double *position;
    const double *mass;   /* 0 if frozen */
    const double *charge; /* NULL without a field */
    double *force;        /* to add to; or NULL */
    bool energies;
};

struct external_ops {
    svante_status (*sum)(struct backend *backend,
                         const struct external_job *job);
};

#ifndef __CUDACC__
extern const struct external_ops cpu_external_ops;
#endif

#endif
