/* The flags of svante-integrate, grouped by what resuming does with them. */
#ifndef SVANTE_BIN_INTEGRATE_OPTIONS_H
#define SVANTE_BIN_INTEGRATE_OPTIONS_H

#include "common/charges.h"
#include "common/solver_options.h"

#define PAIR_STYLES "lj|wca|none"
#define BOND_STYLES "harmonic|fene|none"
#define BEND_STYLES "harmonic|none"

enum {
    PAIR_LJ,
    PAIR_WCA,
    PAIR_NONE
};
enum {
    CONSTRAIN_NONE,
    CONSTRAIN_WATER,
    CONSTRAIN_H_BONDS,
    CONSTRAIN_ALL_BONDS
};
enum {
    DRIFT_KEEP,
    DRIFT_REMOVE
};
enum {
    POSITIONS_UNWRAPPED,
    POSITIONS_WRAPPED
};

/* Throughout, a number that was not given is NaN or negative. */

/* Of this command alone. */
struct job_options {
    int64_t steps, until_step, relax;
    double max_time;
    const char *checkpoint, *resume, *plot, *write_data, *save_plan;
};

/* Fixed for the whole run. */
struct model_options {
    int style[DATA_KINDS], mix, constrain;
    double cutoff, special[3], dielectric, wall_epsilon, wall_sigma;
    bool shift, tail;
    struct growing coefficients[DATA_KINDS], masses, species, walls, frozen;
};

/* These two last until they are given anew. */
struct step_options {
    double time_step, temperature, thermostat_time;
    double pressure, compressibility, barostat_time;
    int thermostat, drift;
    int64_t barostat_every, seed;
    double field[3];
};

struct record_options {
    const char *log, *trajectory;
    int64_t log_every, trajectory_every, checkpoint_every;
    int positions;
};

struct options {
    struct job_options job;
    struct model_options model;
    struct charges charges;
    struct step_options steps;
    struct solver_options solver;
    struct record_options records;
};

enum option_group {
    GROUP_JOB,
    GROUP_MODEL,
    GROUP_CHARGES,
    GROUP_STEPS,
    GROUP_SOLVER,
    GROUP_PARAMETERS,
    GROUP_RECORDS,
    OPTION_GROUPS
};

struct options no_options(void);
void free_options(struct options *options);

/* Sets OPTION_GROUPS groups. */
void group_options(struct options *options, struct flag_group *groups);

/* Refuses flags that make no sense together. */
svante_status check_options(struct tool *tool, const struct options *options);

static inline double real_or(double given, double otherwise)
{
    return isnan(given) ? otherwise : given;
}

static inline int64_t count_or(int64_t given, int64_t otherwise)
{
    return given < 0 ? otherwise : given;
}

static inline bool has_field(const struct step_options *steps)
{
    const double *field = steps->field;

    return fabs(field[0]) + fabs(field[1]) + fabs(field[2]) > 0.0;
}

#endif
