/* The state of a dynamics, and the steps that its files share. */
#ifndef SVANTE_DYNAMICS_DYNAMICS_H
#define SVANTE_DYNAMICS_DYNAMICS_H

#include "core/queue.h"
#include "coulomb/drive.h"
#include "dynamics/constraints.h"
#include "dynamics/external.h"
#include "dynamics/pair_term.h"

/* The Coulomb forces are judged at every multiple of this step. */
#define REVIEW_INTERVAL 100

/* For that long after a hull has moved: the forces of a cloud that expands fall
 * quickly, and their error does not. */
#define RESTLESS_REVIEW_INTERVAL 5

/* Figures hold a step in a double. */
#define LAST_STEP ((int64_t)1 << 53)

#define ENERGY_OUTPUTS (SVANTE_OUTPUT_ENERGY | SVANTE_OUTPUT_VIRIAL)

struct settings {
    double inertia, boltzmann, time_step;
    int64_t seed;
    svante_thermostat thermostat;
    double temperature, thermostat_time;
    double pressure, compressibility, barostat_time;
    int64_t barostat_interval;
    bool removes_drift;
    svante_precision precision;
    double tolerance;
};

struct callback {
    svante_force_callback forces;
    svante_constraint_callback constraints;
    void *user;
    svante_place place;
};

enum phase {
    PHASE_BETWEEN,
    PHASE_MOVED, /* or started */
    PHASE_KICKED
};

/* How often the caller had changed the store, when that was last looked at. */
struct store_marks {
    int64_t id_revision, times_set[PROPERTIES];
};

/* A recording holds while these stay the same. */
struct conditions {
    int64_t layouts, releases;
    int64_t own_sums, exclusion_revision, charge_revision;
    svante_coulomb_plan plan;
    struct contract contract;
    int64_t part;
};

enum {
    RECORDINGS = 2
};

enum dynamics_buffer {
    DYNAMICS_BOOKS,
    DYNAMICS_TALLIES,
    DYNAMICS_SCRATCH,
    DYNAMICS_PREVIOUS,
    DYNAMICS_SIDE,
    DYNAMICS_MOVING_MASS,
    DYNAMICS_BUFFERS
};

struct svante_dynamics {
    svante_particles *particles;
    struct backend *backend;
    struct message *message;
    const struct leapfrog_ops *ops;
    const struct bonded_ops *bonded_ops;
    const struct external_ops *external_ops;
    struct pair_ops pair_ops;
    const struct queue_ops *queue_ops; /* NULL on the CPU */
    struct queue *queues[RECORDINGS];

    /* What the caller asked for. */
    struct settings settings;
    svante_coulomb *solver;
    struct pair_term *pair_terms; /* a list, in the order of their adding */
    struct exclusions exclusions;
    struct listed bonded[BONDED_FORMS], constraints;
    struct externals around;
    struct growing frozen_species; /* of int64_t, in order */
    struct growing callbacks;      /* of struct callback */
    struct callback constrainer;
    int64_t callers_constraints;
    int64_t callbacks_owed; /* that a checkpoint was written with */

    /* Where the run stands. */
    int64_t step, origin_step; /* since which the time step has held */
    double origin_time;
    enum phase phase;
    bool started;     /* the step vectors follow from the velocities */
    bool stale;       /* a setting has changed that they depend on */
    bool fresh;       /* they were made for this very step */
    bool broken;      /* by a failure, until there are new positions */
    bool by_phases;   /* the caller has taken the last step */
    bool interrupted; /* a run has met a lack of memory after a move */
    bool ticked;
    bool side_pending;       /* the store lacks the side branch's forces */
    bool measured;           /* the store has this step's energy and virial */
    bool published;          /* the bulletin is up to date */
    bool overlapping;        /* so the pair terms are in double precision */
    int64_t judged_charges;  /* the revision of the last verdict */
    int64_t restless_until;  /* a step; or 0 */
    int64_t kicked_revision; /* of the ids */
    struct store_marks at_last_step;
    struct cell cell;       /* that of the kernels, before the books' scale */
    struct cell shown_cell; /* what the store was last given */
    struct room room;
    int64_t room_mark; /* how often the positions had been set for it */

    /* What that comes to for the kernels. */
    bool resolved, laid_out, wide;
    int64_t layouts, releases;
    struct store_marks at_resolving;
    int64_t frozen;    /* particles */
    double total_mass; /* of the others */
    int side_terms;    /* the passes that sum forces beside Coulomb's */
    struct bonded_layout bonded_layout;
    struct constraint_layout constraint_layout;
    struct leapfrog_job job;
    struct books_job books_job;
    struct bonded_job bonded_job;
    struct external_job external_job;
    struct buffer memory[DYNAMICS_BUFFERS];
    struct bulletin *bulletin, host_bulletin;
    double *staging; /* for callbacks on the host */
    size_t staged_values;

    struct conditions conditions;
    bool recorded[RECORDINGS]; /* under those */
    bool warm; /* the solver's last sum was an ordinary step's, under those */
};

static inline int64_t force_callback_count(const svante_dynamics *dynamics)
{
    return (int64_t)(dynamics->callbacks.used / sizeof(struct callback));
}

static inline bool has_callbacks(const svante_dynamics *dynamics)
{
    return dynamics->callbacks.used > 0 || dynamics->constrainer.constraints;
}

static inline bool is_barostat_step(const svante_dynamics *dynamics)
{
    const int64_t interval = dynamics->settings.barostat_interval;

    return interval > 0 && dynamics->step % interval == 0;
}

static inline size_t vector_bytes(const svante_dynamics *dynamics)
{
    return 3 * (size_t)dynamics->particles->count * sizeof(double);
}

static inline svante_status make_book_entry(svante_dynamics *dynamics,
                                            enum entry entry)
{
    dynamics->published = false;
    return dynamics->ops->enter(dynamics->backend, &dynamics->books_job, entry);
}

/* dynamics.c */

/* Refuses to change anything in the middle of a step. */
svante_status require_between_steps(svante_dynamics *dynamics);
svante_status require_positive(svante_dynamics *dynamics, const char *name,
                               double value, bool or_zero);
void note_new_terms(svante_dynamics *dynamics);
int64_t degrees_of_freedom(const svante_dynamics *dynamics);
double dynamics_time(const svante_dynamics *dynamics);

/* resolve.c */

struct store_marks marks_of(const svante_particles *particles);

/* Looks up what the terms name, and counts the frozen particles. */
svante_status resolve_terms(svante_dynamics *dynamics);

/* jobs.c */

/* That the barostat can divide lengths by before the jobs are laid out anew. */
double most_shrinking(const svante_dynamics *dynamics);
svante_status lay_out_jobs(svante_dynamics *dynamics);

/* prepare.c */

/* Brings the jobs up to date; the second, the Coulomb plan too. */
svante_status prepare_motion(svante_dynamics *dynamics);
svante_status prepare_forces(svante_dynamics *dynamics);

/* records.c */

/* Writes one that is prepared, or reads into a new one with an empty store. */
svante_status archive_dynamics(struct archive *archive,
                               svante_dynamics *dynamics);

/* surroundings.c */

svante_status check_wall(svante_dynamics *dynamics, const struct wall *wall);
svante_status check_walls_in_cell(svante_dynamics *dynamics);

/* How many components of the momentum the walls and the field can change. */
int directions_pushed(const struct externals *around);
svante_status explain_escape(svante_dynamics *dynamics, int64_t id,
                             const double position[3]);

/* frozen.c */

bool is_frozen(const svante_dynamics *dynamics, int64_t species);

/* Gives the kernels these masses, in which the frozen particles have 0. */
svante_status hold_frozen(svante_dynamics *dynamics, const struct id_index *ids,
                          const double *mass);

/* halts.c */

/* Waits, and brings the bulletin and the store's cell up to date. */
svante_status catch_up(svante_dynamics *dynamics);
svante_status write_books(svante_dynamics *dynamics, const struct books *books);

/* Makes the true cell that of the kernels. */
svante_status fold_scale(svante_dynamics *dynamics);

/* After catching up with a halt: mends its cause and goes back to its step, if
 * that is no earlier than this one. Otherwise the run has failed. */
svante_status mend_halt(svante_dynamics *dynamics, int64_t earliest);

/* For a step that cannot be finished. Puts its number before the message, and
 * passes the status on. */
svante_status give_up(svante_dynamics *dynamics, svante_status status);

/* Catches up where no step can be taken again. */
svante_status check_run(svante_dynamics *dynamics);

/* failures.c */

svante_status explain_failure(svante_dynamics *dynamics,
                              const struct books *books);

/* forces.c */

enum evaluation {
    EVALUATE_FORCES,
    EVALUATE_AND_JUDGE, /* with the energies */
    EVALUATE_TRIAL,     /* the same, but whatever the verdict */
    EVALUATE_AGAIN,     /* likewise, within a step that has been kicked */
    EVALUATE_ENERGIES   /* alone, so that reading them changes no step */
};

svante_status sum_built_in(svante_dynamics *dynamics, enum evaluation kind);

/* Brings a verdict on the Coulomb sum to the bulletin, and sets no force. */
svante_status judge_coulomb(svante_dynamics *dynamics);

/* Sums, waits, and mends and sums again for as long as that halts. */
svante_status sum_with_care(svante_dynamics *dynamics, enum evaluation kind);

/* That holds at a step. */
int64_t review_interval(const svante_dynamics *dynamics, int64_t step);
bool is_judged_step(const svante_dynamics *dynamics);

/* All the terms, for the present step. With care, no halt of it goes unseen. */
svante_status take_forces(svante_dynamics *dynamics, bool energies, bool care);
svante_status merge_forces(svante_dynamics *dynamics);
svante_status measure_energies(svante_dynamics *dynamics);

/* callbacks.c */

svante_status call_force_callbacks(svante_dynamics *dynamics, double *force,
                                   bool energies);
svante_status forget_callers_virial(svante_dynamics *dynamics);
svante_status call_constraint_callback(svante_dynamics *dynamics, bool virial);

/* steps.c */

svante_status adjust_particles(svante_dynamics *dynamics,
                               enum adjustment adjustment);

/* Any run of the parts of a step, with the constraints where they belong. */
svante_status take_parts(svante_dynamics *dynamics, unsigned parts);

/* By the step vectors, as the constraints leave them. */
svante_status shift_particles(svante_dynamics *dynamics);
svante_status project_positions(svante_dynamics *dynamics);

/* Those before this step's kick, from the velocities and the forces. */
svante_status make_step_vectors(svante_dynamics *dynamics);
svante_status rescale_cell(svante_dynamics *dynamics);

/* The forces of a step and its kick; unless it is the last, the next move too.
 */
svante_status take_step(svante_dynamics *dynamics, bool last, bool energies);

/* By the caller, since the last step. */
bool was_set(const svante_dynamics *dynamics, svante_property property);
svante_status require_sound(svante_dynamics *dynamics);
void note_whole_step(svante_dynamics *dynamics);

/* Makes step vectors anew if the caller has changed what they follow from. */
bool needs_start(const svante_dynamics *dynamics);
svante_status ensure_start(svante_dynamics *dynamics, bool energies);

#endif
