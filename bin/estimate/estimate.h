/* What svante-estimate-error asks of a method. */
#ifndef SVANTE_BIN_ESTIMATE_H
#define SVANTE_BIN_ESTIMATE_H

#include "common/solver_calls.h"

/* A file's charges, or those that the flags describe. */
struct subject_system {
    double cell[9];
    unsigned periodic;
    int64_t count; /* negative if unknown */
    double sum_q2; /* NaN if unknown */
    double prefactor;
};

enum error_kind {
    REAL_ERROR,
    KSPACE_ERROR,
    TOTAL_ERROR,
    MEASURED_ERROR,
    ERROR_KINDS
};

struct point {
    struct parameters parameters;
    double error[ERROR_KINDS]; /* absolute; NaN if unknown */
};

struct estimator {
    const char *key, *name;
    svante_coulomb_method method;
    int first_parameter, last_parameter;
    unsigned periodic; /* of a box, unless --pbc is given */
    const char *periodic_need, *periodic_hint;
    /* Checks that the parameters suffice, and fills in the defaults. */
    svante_status (*complete)(struct tool *tool, struct parameters *given);
    /* May turn the point's parameters into those that it used. */
    svante_status (*estimate)(struct tool *tool,
                              const struct subject_system *system,
                              struct point *point);
    /* The solver has those parameters fixed. */
    svante_status (*measure)(svante_coulomb *solver, double *error);
};

extern const struct estimator mmm1d_estimator, p3m_estimator;

static inline double wire_period(const struct subject_system *system)
{
    const double *vector =
        system->cell + 3 * (ptrdiff_t)__builtin_ctz(system->periodic);

    return hypot(hypot(vector[0], vector[1]), vector[2]);
}

#endif
