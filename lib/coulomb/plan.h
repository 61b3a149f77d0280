/* A plan, and the table through which the solver reaches its method. */
#ifndef SVANTE_COULOMB_PLAN_H
#define SVANTE_COULOMB_PLAN_H

#include "coulomb/evaluation.h"

#include <svante/coulomb.h>

/* A plan's values: the public parameters, then those of the methods' own. */
enum {
    PUBLIC_PARAMETERS = SVANTE_DIRECT_REPLICAS + 1,
    MMM1D_FIT_ERROR = PUBLIC_PARAMETERS, /* in the force between unit charges */
    MMM1D_NEAR_ERROR, /* the same for the near fit; if larger, it is audited */
    P3M_BETA,         /* of a Kaiser window, or 0 */
    P3M_DEGREE,       /* of a polynomial splitting, or 0 */
    P3M_RATIO, /* of cutoff to mesh spacing, for which both were designed */
    BULK_COLUMN_WIDTH,
    BULK_CHARGES_VARY, /* so it has room for any others */
    BULK_SOURCES,      /* a svante_sources, less 1 */
    BULK_OPEN,         /* a bit for each cell vector that is not periodic */
    /* For each open axis of the lattice: the hull's middle, and the length of
     * the cell about it. */
    BULK_MIDDLE,
    BULK_LENGTH = BULK_MIDDLE + 3,
    BULK_STRAYS = BULK_LENGTH + 3, /* that are tolerated beyond the hull */
    /* The rest describe the particles that the calibration was measured on. */
    BULK_CROWDING,        /* the density that they see, over that of the hull */
    BULK_POTENTIAL_SHARE, /* the error of potentials, over that of fields times
                             the cutoff */
    BULK_FORCE_SCALE,     /* over the force between rms charges at the cutoff */
    BULK_FIELD_CALIBRATION, /* with dipoles, apart from that of the forces */
    PLAN_VALUES
};

#define MAX_PROPOSALS 8
#define MAX_REPLICAS 1000

/* The force on a dipole takes the second derivative of a window. */
#define LEAST_DIPOLAR_ORDER 4

/* A method's kind is its public name, unless it shares that with another. Those
 * kinds leave room for more public names. */
enum {
    DIPOLAR_DIRECT = 16,
    ANY_AXES = -1
};

struct parameter_info {
    const char *key;   /* in a saved plan */
    const char *name;  /* in messages */
    unsigned methods;  /* a bit for each kind that has it */
    int length_power;  /* how it follows a stretched cell */
    int least, most;   /* of a count; most is 0 for a positive real number */
    bool zero_in_plan; /* a plan may have 0 for it */
    bool optional;     /* and then its text leaves it out */
    bool any_sign;
    const char *words[3]; /* that stand for its values */
};

extern const struct parameter_info parameter_infos[PLAN_VALUES];

static inline bool has_parameter(int kind, int index)
{
    return parameter_infos[index].methods >> kind & 1;
}

struct svante_coulomb_plan {
    const struct method *method; /* NULL for no plan */
    svante_precision precision;
    double value[PLAN_VALUES];
    /* For which the values hold: the cube root of the volume, MMM1D's period,
     * or 0 for the direct sum of charges. */
    double period;
    double stretch; /* the period now, over that one */
    /* Most particles have a neighbour this close, which gives the contract's
     * floor on the force. 0 where the forces lie well above that floor. */
    double spacing;
    double calibration; /* multiplies the estimates, after a measurement */
    struct charge_sketch charges; /* in bulk, those that were measured */
    double warning; /* the part of the allowed error at which it is outgrown */
    double figure[SVANTE_PLAN_SECONDS + 1];
};

/* What the tuner asks a method to propose. */
struct demand {
    svante_coulomb_plan blank; /* with all but the values filled in */
    double pair_error;         /* in the units of the report's sensitivity */
    double audited_pair_error; /* the same, where errors are measured as they
                                  add up */
    double width;
    bool scouting; /* one plan that serves any system, whatever is fixed */
};

struct proposals {
    int count;
    svante_coulomb_plan plan[MAX_PROPOSALS];
    bool audited; /* they take up the demand's audited_pair_error */
};

struct tuning;

struct method {
    svante_coulomb_method id;
    int kind;
    const char *key, *name;
    int periodic_axes;
    bool for_charges, for_dipoles; /* alone; and with or without charges */
    /* Finds the winner among all methods with this function that fit. */
    svante_status (*search)(struct tuning *tuning);
    /* Lets a plan follow the cell. Returns why it cannot, or NULL. */
    const char *(*adapt)(svante_coulomb *solver, svante_coulomb_plan *plan);
    /* If not NULL, every sum checks that its plan's calibration still applies,
     * and only a loaded plan has to be measured, by this. */
    svante_status (*recalibrate)(svante_coulomb *solver, bool *holds);
    /* This and the next serve allpairs_search. */
    svante_status (*propose)(svante_coulomb *solver,
                             const struct demand *demand,
                             struct proposals *proposals);
    /* Cuts the audited error that a report shows by this factor. May be NULL.
     */
    void (*tighten)(svante_coulomb_plan *plan, const struct report *report,
                    double factor);
    /* Whether values that are each in range also go together. */
    svante_status (*check)(const svante_coulomb_plan *plan,
                           struct message *message);
    /* A NULL plan is the tightest sum. An enqueued one leaves the report alone.
     */
    svante_status (*evaluate)(svante_coulomb *solver,
                              const svante_coulomb_plan *plan,
                              const struct request *request,
                              struct report *report);
    /* After a wait: the report of the last enqueued sum over the particles. */
    void (*fetch_report)(svante_coulomb *solver, struct report *report);
    /* Whether an enqueued sum has asked for a new plan since the last call. */
    bool (*was_outgrown)(svante_coulomb *solver);
    void (*release)(svante_coulomb *solver);
};

extern const struct method direct_method, mmm1d_method, ewald_method,
    p3m_method, dipolar_direct_method;

/* Ends with NULL. */
extern const struct method *const methods[];

/* The first with a public name, or NULL. */
const struct method *method_named(svante_coulomb_method id);

extern const char *const precision_keys[SVANTE_PRECISION_DOUBLE + 1];

/* Whether it runs on the pipeline of bulk_sum.h, and not over all pairs. */
static inline bool is_bulk(const struct method *method)
{
    return method->recalibrate != NULL;
}

static inline svante_sources plan_sources(const svante_coulomb_plan *plan)
{
    return (svante_sources)(1 + plan->value[BULK_SOURCES]);
}

static inline bool has_dipoles(const svante_coulomb_plan *plan)
{
    return plan_sources(plan) != SVANTE_SOURCES_CHARGES;
}

static inline double field_calibration(const svante_coulomb_plan *plan)
{
    return plan->value[BULK_FIELD_CALIBRATION] > 0.0
               ? plan->value[BULK_FIELD_CALIBRATION]
               : plan->calibration;
}

/* For a plan with waves. */
static inline bool is_gaussian(const svante_coulomb_plan *plan)
{
    return plan->method->id == SVANTE_COULOMB_EWALD ||
           plan->value[SVANTE_P3M_SPLITTING] == SVANTE_SPLITTING_GAUSSIAN;
}

svante_coulomb_plan blank_plan(const struct method *method,
                               svante_precision precision);

/* A value as it is in the present cell. */
double plan_value(const svante_coulomb_plan *plan, int index);

svante_status check_parameter(int index, double value, struct message *message);

/* The same for a value of a stored plan. */
svante_status check_saved_value(int index, double value,
                                struct message *message);

/* Whether a stored plan can be run, once each value has passed that. */
svante_status check_saved_plan(const svante_coulomb_plan *plan,
                               struct message *message);

/* Whether P3M's parameters go together. NaN is one that is not yet known. */
svante_status check_p3m_values(const double value[PUBLIC_PARAMETERS],
                               struct message *message);

/* Likewise, whether they suit dipoles. */
svante_status check_dipolar_values(const double value[PUBLIC_PARAMETERS],
                                   struct message *message);

#endif
