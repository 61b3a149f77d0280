/* The loops that move the particles, and that keep the books. */
#ifndef SVANTE_DYNAMICS_LEAPFROG_H
#define SVANTE_DYNAMICS_LEAPFROG_H

#include "dynamics/books.h"

/* Parts of a step, in their order. One pass over the particles can take any run
 * of them, from the kick of one step to the move of the next. */
enum {
    PART_BATH = 1,  /* with the kick: rescale, and remove the drift */
    PART_MERGE = 2, /* with the kick: leave the whole force in the store */
    PART_KICK = 4,
    PART_SETTLE = 8,
    PART_KEEP = 16, /* the velocities */
    PART_STIR = 32, /* Langevin's friction and noise */
    PART_MOVE = 64
};

/* Rarer changes, a particle at a time. */
enum adjustment {
    ADJUST_MERGE,   /* F += the side forces */
    ADJUST_BEGIN,   /* d = the way back to the last positions */
    ADJUST_TURN,    /* d = -d */
    ADJUST_REST,    /* d = 0 */
    ADJUST_SQUEEZE, /* the barostat's factor on x and v, and d = 0 */
    ADJUST_DESCEND, /* d along the force */
    ADJUST_SHIFT    /* x += d */
};

enum entry {
    ENTRY_TICK,     /* begin a step, and draw the bath's factor */
    ENTRY_TOTAL,    /* add up the terms */
    ENTRY_JUDGE,    /* the same, and heed the Coulomb verdict */
    ENTRY_HULL,     /* heed only what that says of the hull */
    ENTRY_SQUEEZE,  /* draw the barostat's factor */
    ENTRY_SQUEEZED, /* count its work */
    ENTRY_PUBLISH   /* copy the books to the bulletin */
};

/* Random numbers for separate ends. */
enum draw {
    DRAW_VELOCITY,
    DRAW_LANGEVIN,
    DRAW_RESCALE,
    DRAW_BAROSTAT
};

/* The cell of the kernels is renewed when the scale strays this far. One change
 * may take it further, and the pair terms leave room for both. */
#define MOST_STRAY 1.015

/* The limit to one change of the scale's logarithm lies between these. */
#define TIGHTEST_SQUEEZE 0.005
#define WIDEST_SQUEEZE 0.2

/* A rigid water with its centre of mass at the origin and its apex on y. */
struct water_shape {
    double apex, base, half_width; /* the apex's y; the others' -y and |x| */
    double side_share;             /* of the mass, for each of those two */
};

/* What a thread moves: a water, apex first, or up to three other particles. */
struct trio {
    int32_t atom[3]; /* -1 for none */
    int32_t shape;   /* -1 unless a water */
} __attribute__((aligned(16)));

/* A distance that SHAKE holds. */
struct link {
    int32_t atom[2];
    double length_sq;
};

struct pull {
    double along[3]; /* the link's vector at the reference positions */
    double strength; /* m d has changed by this times that vector */
};

/* A bundle shares no particle with another. It is in rounds, in each of which
 * no two links do. */
struct links {
    int32_t count, bundles;
    const struct link *link;
    const int32_t *bundle_start; /* of each one's rounds, and the end */
    const int32_t *round_start;  /* of each one's links, and the end */
    struct pull *pull;
    double tolerance;
};

struct leapfrog_job {
    struct stage stage;
    int64_t count, trios;
    const struct trio *trio; /* NULL for the particles three by three */
    const struct water_shape *shapes;
    struct links links;

    double *position, *step, *velocity, *force;
    double *previous;           /* the step vectors before a kick or a stir */
    const double *side;         /* forces that are yet to be added; or NULL */
    const double *mass;         /* 0 if frozen */
    const double *charge;       /* NULL without a field */
    const int64_t *id;          /* NULL for the indices */
    double (*tallies)[TALLIES]; /* NULL if no bath or field needs them */

    double time_step;
    double kick;         /* d changes by this times F / m */
    double longest_move; /* any more is a blow-up; or a limit to a descent */
    double friction;     /* Langevin takes this part of d; 0 without it */
    double noise;        /* and adds this, rms, for unit mass */
    double field[3];
    uint64_t seed;
};

struct books_job {
    struct stage stage;
    double (*tallies)[TALLIES];
    double *energy, *virial; /* the store's */
    double kick, total_mass, volume;
    int64_t freedom;
    uint64_t seed;
    bool removes_drift, rescales, has_coulomb;
    double thermal_energy;  /* kT */
    double memory;          /* of the kinetic energy, over a step */
    double pressure, yield; /* yield: of ln V to a pressure, in one change */
    double most_squeeze;
    double tail_energy, tail_virial; /* times the volume */
    double warning;                  /* see struct svante_coulomb_plan */
};

struct leapfrog_ops {
    int32_t links_per_bundle; /* it may have more, to hold a molecule */
    svante_status (*advance)(struct backend *backend,
                             const struct leapfrog_job *job, unsigned parts);
    svante_status (*adjust)(struct backend *backend,
                            const struct leapfrog_job *job,
                            enum adjustment adjustment);
    svante_status (*shake)(struct backend *backend,
                           const struct leapfrog_job *job);
    /* Sets the books' motion, after a kick whose velocities were kept. */
    svante_status (*observe)(struct backend *backend,
                             const struct leapfrog_job *job);
    svante_status (*enter)(struct backend *backend, const struct books_job *job,
                           enum entry entry);
};

#ifndef __CUDACC__
extern const struct leapfrog_ops cpu_leapfrog_ops;
#endif

#endif
