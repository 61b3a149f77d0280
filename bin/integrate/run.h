/* One command of svante-integrate, from its flags to its report. */
#ifndef SVANTE_BIN_INTEGRATE_RUN_H
#define SVANTE_BIN_INTEGRATE_RUN_H

#include "common/plan_summary.h"
#include "integrate/records.h"

struct run {
    struct options options;
    struct model model;
    struct growing text; /* of the input, which a checkpoint carries */
    const char *name;    /* of the input */
    uint64_t checksum;   /* of all its text */
    const char *resumed; /* the checkpoint that the run came from, or NULL */
    struct options kept; /* the flags in that */
    bool changed[OPTION_GROUPS]; /* since then */

    svante_particles *particles;
    svante_coulomb *solver; /* NULL without charges */
    svante_dynamics *dynamics;
    double time_step;
    double guessed_volume; /* that the compressibility was guessed for */
    struct records records;

    int64_t step, first_step, last_step;
    double seconds, save_seconds;
    const char *stopped_by; /* NULL unless it stopped early */
    const char *saved_to;
    char spare_name[64]; /* of a checkpoint that no flag names */
    struct log_row row;  /* of the last step */
    struct plan_summary plan;
};

/* assemble.c: makes the library's objects, or loads them. */
svante_status assemble_run(struct tool *tool, struct run *run);
void run_free(struct run *run);

/* Relaxes, draws velocities, and tunes. */
svante_status start_run(struct tool *tool, struct run *run);

/* As tool_check, with the input's lines or a hint where those help. */
svante_status check_run_call(struct tool *tool, const struct run *run,
                             svante_status status);

/* baths.c */
svante_status set_baths(struct tool *tool, struct run *run);

/* A guess is renewed, at a multiple of this step, if the volume has moved far.
 */
#define GUESS_INTERVAL 500
bool guesses_compressibility(const struct run *run);
svante_status review_compressibility(struct tool *tool, struct run *run);

/* resume.c: reads the input, or the checkpoint and the flags in it. */
svante_status open_input(struct tool *tool, struct run *run);

/* The part of that which reads the attachment. The run points into the data. */
svante_status take_attachment(struct tool *tool, struct run *run,
                              const void *data, size_t bytes);
svante_status save_checkpoint(struct tool *tool, struct run *run,
                              const char *path);

/* legs.c */
void catch_signals(void);
svante_status choose_last_step(struct tool *tool, struct run *run);
svante_status take_steps(struct tool *tool, struct run *run);

/* results.c: the files that are written at the end. */
svante_status check_paths(struct tool *tool, const struct run *run);
svante_status write_results(struct tool *tool, struct run *run);

/* report.c */
svante_status draw_log(struct tool *tool, const struct run *run);
void report_run(struct tool *tool, const struct run *run);

/* Nanoseconds a day; NaN in reduced units. */
static inline double simulated_per_day(const struct run *run,
                                       double seconds_per_step)
{
    return has_reduced_units(&run->model)
               ? NAN
               : 0.0864 * run->time_step *
                     run->model.charges->units.femtoseconds / seconds_per_step;
}

#endif
