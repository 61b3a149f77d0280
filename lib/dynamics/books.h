/* What the kernels of a run keep among themselves, in the back end's memory.
 *
 * The host enqueues steps without looking. A kernel that needs it, or that
 * meets a failure, halts the run: from that step on nothing moves, and at its
 * next wait the host mends what it can and takes those steps again. */
#ifndef SVANTE_DYNAMICS_BOOKS_H
#define SVANTE_DYNAMICS_BOOKS_H

#include "core/backend.h"
#include "coulomb/evaluation.h"

#ifdef __CUDACC__
#include "core/cuda.cuh"
#else
#include "core/parallel.h"
#endif

/* What the host can mend. Each is found along with the forces of a step. */
enum need {
    NEED_PLAN, /* the Coulomb plan is outgrown */
    NEED_HULL, /* too many particles have left that plan's hull */
    NEED_CELL, /* the scale has strayed from 1 */
    NEED_ROOM, /* a particle has left its pair term's box along an open axis */
    NEED_DOUBLE, /* a pair's force is beyond mixed precision */
    NEEDS
};

/* A later kind takes precedence, since it comes earlier in the chain of events.
 */
enum failure {
    FAILURE_NONE,
    FAILURE_WALL,  /* the index is that of a particle */
    FAILURE_BOND,  /* of a bonded term */
    FAILURE_LINK,  /* of a constraint */
    FAILURE_WATER, /* of a trio */
    FAILURE_LEAP   /* of a particle */
};

/* A failure is a word: its kind, its size, and the complement of its index. */
#define FAILURE_SHIFT 60

enum energy {
    ENERGY_COULOMB,
    ENERGY_PAIRS,
    ENERGY_BONDS,
    ENERGY_ANGLES,
    ENERGY_DIHEDRALS,
    ENERGY_WALLS,
    ENERGIES
};

/* Sums over a term: the virial, then the energies from ENERGY_PAIRS on. */
enum {
    PAIR_SUMS = SYMMETRIC + 1,
    TERM_SUMS = SYMMETRIC + ENERGIES - ENERGY_PAIRS
};

/* Sums over the particles at the end of a step. */
enum {
    MOTION_TENSOR = 0,
    MOTION_VIRIAL = SYMMETRIC, /* of the constraints */
    MOTION_KINETIC = 2 * SYMMETRIC,
    MOTION_SUMS
};

/* Sums over the particles as they move, for the next step's bath. */
enum {
    TALLY_MOMENTUM = 0, /* m d */
    TALLY_SQUARE = 3,   /* m d^2 */
    TALLY_HEAT,         /* what Langevin has added to that */
    TALLY_FIELD,        /* the field's work in the move */
    TALLIES
};

#define MOST_TALLY_PARTS 4096

struct books {
    int64_t step;            /* whose forces were begun last */
    int64_t moved;           /* that the positions belong to */
    unsigned long long halt; /* the complement of its step, or 0 */
    unsigned long long failure;
    int32_t needs[NEEDS];

    /* Kernels have a fixed cell; the true one is this many times as long. */
    double scale, per_scale;
    double squeeze; /* the barostat's last factor */

    double factor, drift[3]; /* the bath turns d into factor (d - drift) */
    double pending_work;     /* the energy that this will add */
    double work;             /* of the baths, the field and new plans */
    double energy_before;    /* a change whose work is yet to be counted */
    int32_t plan_is_new;
    int32_t tally_parts;

    struct report verdict;
    double term_sums[TERM_SUMS]; /* zeros between evaluations */
    double energy[ENERGIES];
    double motion[MOTION_SUMS];
    double callers_virial[9];    /* of the caller's constraints */
    double potential, virial[9]; /* the store's, when last collected */
};

/* In host memory, written by the back end. */
struct bulletin {
    struct books books;
    volatile int32_t halted;
};

/* The periodic vectors, shortest first, and their duals; zeros where open. */
struct periods {
    double vector[3][3], dual[3][3];
    double safe_sq; /* a shorter separation is its own nearest image */
};

/* What every kernel of a run is given. */
struct stage {
    struct books *books;
    struct bulletin *bulletin;
    struct fault *first_fault; /* NULL on the CPU */
    void *scratch;             /* for a GPU's sums */
    struct periods periods;
};

SHARED bool is_halted(const struct books *books)
{
    return books->halt >= ~(unsigned long long)books->step;
}

HOT void keep_largest(unsigned long long *largest, unsigned long long value)
{
#ifdef __CUDACC__
    atomicMax(largest, value);
#else
    raise_to(largest, value);
#endif
}

HOT void halt_at(const struct stage *stage, int64_t step)
{
    keep_largest(&stage->books->halt, ~(unsigned long long)step);
    stage->bulletin->halted = 1;
}

HOT void ask_host(const struct stage *stage, enum need need)
{
    stage->books->needs[need] = 1;
    halt_at(stage, stage->books->step);
}

/* Of one kind, the failure of the greatest size is kept. Only a wall or a bond
 * fails before the step's kernels have begun to move anything. */
HOT void fail_run(const struct stage *stage, enum failure kind, int32_t index,
                  int32_t particle, double size)
{
    const int64_t step = stage->books->step;
    const unsigned long long rank =
        size < 1e100 ? (unsigned long long)(1e5 * log(1 + size)) : 1 << 27;

    keep_largest(&stage->books->failure,
                 (unsigned long long)kind << FAILURE_SHIFT | rank << 32 |
                     (uint32_t)~index);
    halt_at(stage, step + (kind > FAILURE_BOND));
#ifdef __CUDACC__
    struct fault fault = make_fault(FAULT_STOPPED, particle, -1);

    fault.value = (double)step;
    record_fault(stage->first_fault, fault);
#else
    (void)particle;
#endif
}

/* The nearest image of a - b, if that is within half the cell's least height.
 */
SHARED void separation(const struct periods *periods, double scale,
                       const double a[3], const double b[3], double apart[3])
{
    UNROLL
    for (int k = 0; k < 3; k++)
        apart[k] = a[k] - b[k];
    if (dot3(apart, apart) < periods->safe_sq)
        return;
    UNROLL
    for (int i = 0; i < 3; i++) {
        const double shift =
            scale * rint(dot3(periods->dual[i], apart) / scale);

        UNROLL
        for (int k = 0; k < 3; k++)
            apart[k] -= shift * periods->vector[i][k];
    }
}

#endif
