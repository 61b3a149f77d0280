/* The course of a utility that solves a batch: its files, solve and report. */
#ifndef SVANTE_BIN_BATCH_H
#define SVANTE_BIN_BATCH_H

#include "common/history.h"
#include "common/picture.h"
#include "common/results.h"
#include "common/stepping_flags.h"

struct batch {
    struct systems_options systems_options;
    struct stepping_options stepping;
    struct history history;
    struct picture picture;

    struct solver solver; /* not owned */
    struct systems systems;
    struct results results;
    FILE *output; /* of -o */
};

#define BATCH_DEFAULTS                                                     \
    {                                                                      \
        .systems_options = SYSTEMS_DEFAULTS, .stepping = STEPPING_DEFAULTS \
    }

/* The utility's argument is the file of a "model", say. */
svante_status batch_check_files(struct tool *tool, const struct batch *batch,
                                const char *subject);

svante_status batch_open_device(struct tool *tool, struct batch *batch);

/* In global steps of this length; with 0, in one go unless there is a history.
 */
svante_status batch_solve(struct tool *tool, struct batch *batch, double step);

/* Puts the result and the history in place, so that they outlast a plot that
 * cannot be drawn. */
svante_status batch_write(struct tool *tool, struct batch *batch);

/* The summary, which ends with print_systems unless -o has them, or the JSON.
 * Fails if a system has. */
svante_status batch_report(
    struct tool *tool, const struct batch *batch,
    void (*print_systems)(FILE *stream, const struct systems *systems));

void batch_free(struct batch *batch);

#endif
