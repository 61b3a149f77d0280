/* What all utilities share: common flags, the context, output and errors. */
#ifndef SVANTE_BIN_TOOL_H
#define SVANTE_BIN_TOOL_H

#include "common/flags.h"
#include "core/atomic_file.h"
#include "core/clock.h"

#include <svante.h>

enum {
    EXIT_COMPUTATION = 1,
    EXIT_USAGE = 2,
    EXIT_STOPPED_EARLY = 75
};

/* A utility has at most one file of each kind open. */
enum output_kind {
    OUTPUT_MAIN,
    OUTPUT_EXTRA,
    OUTPUT_PLOT,
    OUTPUT_KINDS
};

struct tool {
    const char *name;
    const char *file; /* the argument */
    const char *device, *vector_level, *output;
    int64_t threads;
    bool json, quiet, verbose, help, version;

    svante_context *context;
    struct message message;
    int exit_status; /* if the status alone would give the wrong one */
    double started;
    int bar_percent; /* on the screen, or -1 */
    bool delays_warnings;
    struct message delayed; /* the last of those, or empty */
};

struct tool_spec {
    const char *name, *usage, *purpose;
    const char *manual; /* where more is said, if not in its man page */
    bool takes_file;
    struct flag_group groups[8]; /* besides the common flags */
    svante_status (*run)(struct tool *tool, void *state);
    void (*clean_up)(void *state);
    void *state;
};

/* Parses, runs, puts the output files in place, and returns the exit status. */
int tool_main(int argc, char **argv, const struct tool_spec *spec);

/* Opens the device of --device, which can take a while, and puts its name
 * there. */
svante_status tool_open_device(struct tool *tool);

/* Passes on a library call's status, with the context's message. */
svante_status tool_check(struct tool *tool, svante_status status);
#define CALL(tool, call) TRY(tool_check(tool, call))

/* The same for a call that also logs the problem that it fails with, once
 * delays_warnings is set. A warning that only repeats the error is dropped. */
svante_status tool_check_delayed(struct tool *tool, svante_status status);

#define FAIL_USAGE(tool, ...) \
    FAIL(&(tool)->message, SVANTE_ERROR_ARGUMENT, __VA_ARGS__)

/* The file appears only if the whole run succeeds. */
svante_status tool_open_output(struct tool *tool, enum output_kind kind,
                               const char *path, FILE **stream);

/* Fails if a write to one of those has, so that a long run can end early. */
svante_status tool_check_outputs(struct tool *tool);

/* Puts them in place now, so that no summary announces one that fails. */
svante_status tool_commit_outputs(struct tool *tool);

/* False if either is NULL. */
bool same_path(const char *a, const char *b);

/* Refuses --json beside other data on standard output. */
svante_status tool_check_stdout(struct tool *tool, const char *flag,
                                const char *path);

/* For a utility whose -o is its report: that file, or standard output. */
svante_status tool_open_report(struct tool *tool, FILE **stream);

/* Where a summary goes: nowhere if quiet, and aside if data takes standard
 * output. */
FILE *tool_summary_stream(struct tool *tool);

/* Draws the bar, on a terminal, with a note after it. */
void tool_show_progress(struct tool *tool, const char *task, double fraction,
                        const char *note);

/* Whether the library's long calls draw it too. They do at first. */
svante_status tool_follow_library(struct tool *tool, bool follows);

PRINTF_LIKE(2, 3)
void tool_warn(struct tool *tool, const char *format, ...);

PRINTF_LIKE(3, 4)
void print_row(FILE *stream, const char *label, const char *format, ...);

/* One number of a table; NaN is a dash. */
void print_cell(FILE *stream, int digits, double value);

#endif
