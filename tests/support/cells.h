/* A batch of reactors on host arrays, from the tables of tests/data/kinetics.
 * Failures bail out. */
#ifndef SVANTE_TESTS_CELLS_H
#define SVANTE_TESTS_CELLS_H

#include "support/tap.h"

/* The columns of a row. */
enum {
    AT_TEMPERATURE,
    AT_PRESSURE,
    AT_ENERGY, /* or the heat release */
    AT_SPECIES
};

struct rows {
    int64_t count, width;
    double *values;
};

static inline double *row_at(const struct rows *rows, int64_t row)
{
    return rows->values + row * rows->width;
}

/* A NaN wins. */
static inline double worse(double a, double b)
{
    return isnan(a) || a > b ? a : b;
}

/* FOLDER/NAME.yaml; a NULL folder is that of the tests' own mechanism. */
svante_mechanism *load_mechanism(svante_context *context, const char *folder,
                                 const char *name);

svante_mechanism *mechanism_of_text(svante_context *context, const char *text);

/* FOLDER/NAME-PART.csv, cycled up to a count unless that is 0. */
struct rows read_rows(svante_mechanism *mechanism, const char *folder,
                      const char *name, const char *part, int64_t count);
struct rows cycled_rows(const struct rows *rows, int64_t count);

/* The same for the tests' own mechanism, but for one row. That ignites from
 * radicals far under the default atol, so its end is not known to that. */
struct rows forms_rows(svante_mechanism *mechanism, const char *part,
                       int64_t count);

/* Whether some rows have the same bits. */
bool same_rows(const struct rows *a, int64_t a_first, const struct rows *b,
               int64_t b_first, int64_t count);

/* The worst row's rms error of T and the species, in units of 1e-10 + 1e-6 of
 * the exact value. The exact rows are cycled. */
double worst_row_error(const struct rows *rows, const struct rows *exact);

/* The greatest change of an element, relative to all atoms of its row. */
double worst_drift(svante_mechanism *mechanism, const struct rows *rows,
                   const struct rows *start);

struct cells {
    svante_reactor *reactor;
    svante_ode *ode;
    struct rows rows, sources;
    int32_t *status, *accepted, *rejected;
};

/* With a copy of the start, cycled up to a count unless that is 0. */
struct cells make_cells(svante_mechanism *mechanism,
                        svante_reactor_constant constant,
                        svante_reactor_state state, const struct rows *start,
                        int64_t count);

/* One of the columns of rows, or all the species'. */
void bind_rows(svante_reactor *reactor, svante_reactor_array array,
               const struct rows *rows, int column);

/* Binds a copy of the sources, cycled. */
void feed_cells(struct cells *cells, svante_reactor_state state,
                const struct rows *sources);

void restart_cells(const struct cells *cells, const struct rows *start);

/* Returns the number that failed. */
int64_t advance_cells(const struct cells *cells, double seconds);
double mean_steps(const struct cells *cells);
double cells_figure(const struct cells *cells, svante_ode_figure figure);
void free_cells(struct cells *cells);

#endif
