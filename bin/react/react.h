/* What the parts of svante-react share. */
#ifndef SVANTE_BIN_REACT_H
#define SVANTE_BIN_REACT_H

#include "common/batch.h"

#include <svante/kinetics.h>

/* The variables, which are the first columns. */
enum {
    COLUMN_T,
    COLUMN_P,
    FIRST_SPECIES
};

struct react {
    struct batch batch;
    const char *thermo, *phase;
    int constant, precision; /* among the words of their flags */
    bool moles, rates, ignition;
    double dt, rise; /* 0 unless given */
    int64_t steps;   /* -1 unless given */

    svante_mechanism *mechanism;
    svante_reactor *reactor;
    struct systems before; /* all or some, as they were before the solve */
};

static inline int count_species(const struct columns *columns)
{
    return count_columns(columns, KIND_VARIABLE) - FIRST_SPECIES;
}

/* The mechanism's species, as the summary, the JSON or the table of -o. */
svante_status list_species(struct tool *tool, svante_mechanism *mechanism);

svante_status load_mechanism(struct tool *tool, struct react *react);

/* Loads that, and gives the batch its columns, and a reactor as its solver. */
svante_status make_chemistry(struct tool *tool, struct react *react);

/* Puts T, P and the rates in the result, in place of the states. */
void choose_rates_result(struct systems *systems);

/* Checks that the states are whole, and scales each mixture to mass fractions
 * that sum to one. */
svante_status prepare_mixtures(struct tool *tool, const struct react *react);

/* Sets the delays after a solve, and puts the starts back beside them. */
void take_delays(struct tool *tool, struct react *react);
void print_delays(FILE *stream, const struct systems *systems);
svante_status plot_delays(struct tool *tool, const struct react *react);

/* The plot of T and the species that change most, around the solve. */
svante_status begin_history_plot(struct tool *tool, struct react *react);
svante_status draw_history_plot(struct tool *tool, struct react *react);

#endif
