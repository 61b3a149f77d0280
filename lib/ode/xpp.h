/* Models in XPPAUT's .ode format; svante-ode(5) describes it. */
#ifndef SVANTE_ODE_XPP_H
#define SVANTE_ODE_XPP_H

#include "core/text_reader.h"
#include "ode/graph.h"

#include <svante/ode.h>

#define MAX_VARIABLES 1000
#define QUANTITY_KINDS (SVANTE_ODE_AUXILIARY + 1)

struct quantity {
    const char *name;
    double value;    /* a variable's start, or a parameter's default */
    term_id formula; /* a variable's rate, or an auxiliary */
};

/* All zeros is an empty one. */
struct xpp_model {
    struct graph graph;
    struct quantity *quantities[QUANTITY_KINDS]; /* in the order of the text */
    int count[QUANTITY_KINDS];
    double start, end;
    double output_step; /* the option dt, positive */
    struct xpp_scope *scope;
};

/* Takes a line that names its place. */
struct xpp_warnings {
    void (*say)(void *user, const char *line);
    void *user;
};

/* A model that failed to read can still be freed. */
svante_status xpp_read(struct text_reader *reader,
                       const struct xpp_warnings *warnings,
                       struct xpp_model *model);
void xpp_free(struct xpp_model *model);

/* Adds to the graph a formula in the model's names, auxiliaries among them. An
 * outermost a > b or a >= b is taken as a - b, and a < b or a <= b as b - a. */
svante_status xpp_read_event(struct xpp_model *model, const char *text,
                             const struct xpp_warnings *warnings,
                             struct message *message, term_id *term);

#endif
