/* The table of --history. */
#ifndef SVANTE_BIN_HISTORY_H
#define SVANTE_BIN_HISTORY_H

#include "common/systems.h"

struct history {
    const char *path; /* NULL for none */
    struct table_writer writer;
};

/* Opens the file and writes its header. */
svante_status history_open(struct tool *tool, struct history *history,
                           const struct columns *columns);

/* A row for each system, as it is now. */
svante_status history_append(struct tool *tool, struct history *history,
                             const struct systems *systems);

#endif
