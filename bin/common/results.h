/* What a utility says about a batch that it has solved. */
#ifndef SVANTE_BIN_RESULTS_H
#define SVANTE_BIN_RESULTS_H

#include "common/json.h"
#include "common/solve.h"

struct results {
    const struct systems *systems;
    svante_ode_method method;
    int64_t failed, events;
    double chunks, retaken;
    double seconds, setup_seconds, device_seconds;
};

/* Takes the solver's figures before another solve changes them, and adds its
 * setup to the seconds that are there. */
svante_status results_collect(struct tool *tool, svante_ode *ode,
                              const struct systems *systems,
                              const struct solve *solve,
                              struct results *results);

/* A row for each system. */
void results_write(FILE *stream, const struct systems *systems);

/* The keys of an object that the caller opens and closes. */
void results_json(struct json *json, const struct tool *tool,
                  const struct results *results);

void results_print(FILE *stream, const struct tool *tool,
                   const struct results *results);

/* The first values of the first systems. */
void results_print_states(FILE *stream, const struct systems *systems);

/* Fails if any system has, with a message about the first. */
svante_status results_verdict(struct tool *tool, const struct results *results);

#endif
