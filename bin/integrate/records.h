/* The log, the trajectory and the points of the plot, as a run adds to them. */
#ifndef SVANTE_BIN_INTEGRATE_RECORDS_H
#define SVANTE_BIN_INTEGRATE_RECORDS_H

#include "core/archive.h"
#include "integrate/model.h"
#include "io/dcd.h"
#include "io/journal.h"

enum log_column {
    LOG_STEP,
    LOG_TIME,
    LOG_TEMPERATURE,
    LOG_KINETIC,
    LOG_POTENTIAL,
    LOG_TOTAL,
    LOG_CONSERVED,
    LOG_PRESSURE,
    LOG_VOLUME,
    LOG_COULOMB,
    LOG_VDW,
    LOG_BONDED,
    LOG_COLUMNS
};

extern const char *const log_column_names[LOG_COLUMNS];

struct log_row {
    double value[LOG_COLUMNS];
};

enum {
    RECORD_LOG,
    RECORD_TRAJECTORY,
    RECORD_KINDS
};

/* Every other one is dropped when there are so many. */
#define MOST_PLOTTED_ROWS 2048

/* All zeros is before a first run. */
struct records {
    const struct model *model;
    svante_particles *particles;
    svante_dynamics *dynamics;
    struct journal journals[RECORD_KINDS];
    int64_t interval[RECORD_KINDS]; /* 0 if there is no such record */
    bool is_dcd, wraps;
    struct xyz_frame frame;
    double *position;

    /* A checkpoint has the rest. */
    struct journal_mark marks[RECORD_KINDS];
    struct dcd_header dcd;
    struct growing plotted;  /* of struct log_row */
    int64_t rows, thinnings; /* all that there were, and how often halved */
};

bool has_extension(const char *path, const char *extension);

/* In the units of the model. */
svante_status read_log_row(struct tool *tool, const struct records *records,
                           struct log_row *row);

/* Continues a file that a checkpoint has a mark for; kept has its flags, and is
 * NULL for a new run. With no steps to take, such a file is left alone. */
svante_status records_open(struct tool *tool, struct records *records,
                           const struct options *options,
                           const struct record_options *kept, bool takes_steps);

/* What is due at a step, or at the start of a file. */
svante_status records_begin(struct tool *tool, struct records *records,
                            int64_t step, double time_step);
svante_status records_add(struct tool *tool, struct records *records,
                          int64_t step);

/* The log's row for a last step between its intervals. It comes after the
 * marks, so that resuming takes it away. */
svante_status records_end(struct tool *tool, struct records *records,
                          int64_t step);

svante_status records_mark(struct records *records);
svante_status records_archive(struct archive *archive, struct records *records);
void records_close(struct records *records);

/* wrap.c: into the cell that the vectors span from the origin. */
void wrap_positions(int64_t count, double *position, const double lattice[9],
                    unsigned periodic);

#endif
