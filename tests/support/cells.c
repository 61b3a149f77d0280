#include "support/cells.h"

#include "io/table.h"
#include "support/reference_file.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct path {
    char text[PATH_MAX];
};

static struct path path_of(const char *folder, const char *name,
                           const char *part, const char *suffix)
{
    struct path path;

    (void)snprintf(path.text, sizeof path.text, "%s%s/%s%s%s.%s",
                   folder ? folder : data_folder(), folder ? "" : "/kinetics",
                   name, *part ? "-" : "", part, suffix);
    return path;
}

svante_mechanism *load_mechanism(svante_context *context, const char *folder,
                                 const char *name)
{
    svante_mechanism *mechanism = NULL;

    MUST(svante_mechanism_load(context, path_of(folder, name, "", "yaml").text,
                               NULL, NULL, &mechanism));
    return mechanism;
}

svante_mechanism *mechanism_of_text(svante_context *context, const char *text)
{
    char path[] = "./mechanism-XXXXXX";
    const int file = mkstemp(path);
    svante_mechanism *mechanism = NULL;

    MUST(file >= 0 && dprintf(file, "%s", text) >= 0 && close(file) == 0
             ? SVANTE_OK
             : SVANTE_ERROR_IO);

    const svante_status status =
        svante_mechanism_load(context, path, NULL, NULL, &mechanism);

    unlink(path);
    MUST(status);
    return mechanism;
}

static int64_t count_of(svante_mechanism *mechanism, svante_mechanism_item item)
{
    int64_t count = 0;

    MUST(svante_mechanism_get_count(mechanism, item, &count));
    return count;
}

struct rows read_rows(svante_mechanism *mechanism, const char *folder,
                      const char *name, const char *part, int64_t count)
{
    const int width =
        AT_SPECIES + (int)count_of(mechanism, SVANTE_MECHANISM_SPECIES);
    const struct table_names names = {
        must_allocate(width + 1, sizeof *names.list), width + 1};
    struct table table = {0};
    struct message message;

    names.list[AT_TEMPERATURE].text = "T";
    names.list[AT_PRESSURE].text = "P";
    names.list[AT_ENERGY].text = "energy";
    names.list[width].text = "heat_release";
    for (int k = AT_SPECIES; k < width; k++)
        MUST(svante_mechanism_describe(mechanism, SVANTE_MECHANISM_SPECIES,
                                       k - AT_SPECIES, &names.list[k].text,
                                       NULL));
    MUST(table_read(path_of(folder, name, part, "csv").text, &names, &table,
                    &message));

    struct rows rows = {count ? count : table.rows, width, NULL};

    rows.values = must_allocate(rows.count * width, sizeof(double));
    for (int64_t row = 0; row < rows.count; row++)
        for (int k = 0; k < table.width; k++)
            row_at(&rows,
                   row)[table.names[k] < width ? table.names[k] : AT_ENERGY] =
                table.values[row % table.rows * table.width + k];
    table_free(&table);
    free(names.list);
    return rows;
}

static void cycle(const struct rows *from, const struct rows *to)
{
    for (int64_t row = 0; row < to->count; row++)
        memcpy(row_at(to, row), row_at(from, row % from->count),
               (size_t)to->width * sizeof(double));
}

struct rows cycled_rows(const struct rows *rows, int64_t count)
{
    const struct rows cycled = {
        count, rows->width, must_allocate(count * rows->width, sizeof(double))};

    cycle(rows, &cycled);
    return cycled;
}

struct rows forms_rows(svante_mechanism *mechanism, const char *part,
                       int64_t count)
{
    const struct rows all = read_rows(mechanism, NULL, "forms", part, 0);
    const struct rows rest = {all.count - 1, all.width, row_at(&all, 1)};
    const struct rows cycled = cycled_rows(&rest, count ? count : rest.count);

    free(all.values);
    return cycled;
}

bool same_rows(const struct rows *a, int64_t a_first, const struct rows *b,
               int64_t b_first, int64_t count)
{
    return memcmp((const char *)row_at(a, a_first), row_at(b, b_first),
                  (size_t)(count * a->width) * sizeof(double)) == 0;
}

double worst_row_error(const struct rows *rows, const struct rows *exact)
{
    double worst = 0;

    for (int64_t row = 0; row < rows->count; row++) {
        const double *got = row_at(rows, row),
                     *wanted = row_at(exact, row % exact->count);
        double sum = 0;

        for (int k = 0; k < rows->width; k++)
            if (k == AT_TEMPERATURE || k >= AT_SPECIES)
                sum += square((got[k] - wanted[k]) /
                              (1e-10 + 1e-6 * fabs(wanted[k])));
        worst =
            worse(worst, sqrt(sum / (double)(rows->width - AT_SPECIES + 1)));
    }
    return worst;
}

double worst_drift(svante_mechanism *mechanism, const struct rows *rows,
                   const struct rows *start)
{
    const int64_t species = rows->width - AT_SPECIES;
    double *per_mass = must_allocate(2 * species, sizeof(double)),
           *masses = per_mass + species, worst = 0;

    for (int64_t e = 0; e < count_of(mechanism, SVANTE_MECHANISM_ELEMENT);
         e++) {
        for (int64_t k = 0; k < species; k++) {
            MUST(svante_mechanism_get_atoms(mechanism, k, e, &per_mass[k]));
            MUST(svante_mechanism_describe(mechanism, SVANTE_MECHANISM_SPECIES,
                                           k, NULL, &masses[k]));
            per_mass[k] /= masses[k];
        }
        for (int64_t row = 0; row < rows->count; row++) {
            const double *now = row_at(rows, row) + AT_SPECIES,
                         *before =
                             row_at(start, row % start->count) + AT_SPECIES;
            double change = 0, moles = 0;

            for (int64_t k = 0; k < species; k++) {
                change += per_mass[k] * (now[k] - before[k]);
                moles += before[k] / masses[k];
            }
            worst = worse(worst, fabs(change) / moles);
        }
    }
    free(per_mass);
    return worst;
}

void bind_rows(svante_reactor *reactor, svante_reactor_array array,
               const struct rows *rows, int column)
{
    MUST(svante_reactor_bind(reactor, array, rows->values + column,
                             SVANTE_DOUBLE, SVANTE_HOST,
                             rows->width * (int64_t)sizeof(double), 0));
}

static int32_t *bind_counts(const struct cells *cells, svante_ode_array array)
{
    int32_t *counts = must_allocate(cells->rows.count, sizeof *counts);

    MUST(svante_ode_bind(cells->ode, array, counts, SVANTE_INT32, SVANTE_HOST,
                         0, 0));
    return counts;
}

struct cells make_cells(svante_mechanism *mechanism,
                        svante_reactor_constant constant,
                        svante_reactor_state state, const struct rows *start,
                        int64_t count)
{
    struct cells cells = {.rows =
                              cycled_rows(start, count ? count : start->count)};

    MUST(svante_reactor_create(mechanism, constant, state, &cells.reactor));
    MUST(svante_reactor_get_solver(cells.reactor, &cells.ode));
    bind_rows(cells.reactor, SVANTE_REACTOR_TEMPERATURE, &cells.rows,
              AT_TEMPERATURE);
    bind_rows(cells.reactor, SVANTE_REACTOR_PRESSURE, &cells.rows, AT_PRESSURE);
    bind_rows(cells.reactor, SVANTE_REACTOR_SPECIES, &cells.rows, AT_SPECIES);
    if (state == SVANTE_PARTIAL_DENSITIES)
        bind_rows(cells.reactor, SVANTE_REACTOR_ENERGY, &cells.rows, AT_ENERGY);
    cells.status = bind_counts(&cells, SVANTE_ODE_OUTCOME);
    cells.accepted = bind_counts(&cells, SVANTE_ODE_ACCEPTED);
    cells.rejected = bind_counts(&cells, SVANTE_ODE_REJECTED);
    return cells;
}

void feed_cells(struct cells *cells, svante_reactor_state state,
                const struct rows *sources)
{
    cells->sources = cycled_rows(sources, cells->rows.count);
    bind_rows(cells->reactor, SVANTE_REACTOR_SPECIES_SOURCE, &cells->sources,
              AT_SPECIES);
    bind_rows(cells->reactor, SVANTE_REACTOR_ENERGY_SOURCE, &cells->sources,
              state == SVANTE_MASS_FRACTIONS ? AT_TEMPERATURE : AT_ENERGY);
}

void restart_cells(const struct cells *cells, const struct rows *start)
{
    cycle(start, &cells->rows);
}

int64_t advance_cells(const struct cells *cells, double seconds)
{
    int64_t failed = 0;

    MUST(svante_reactor_advance(cells->reactor, cells->rows.count, seconds,
                                &failed));
    return failed;
}

double mean_steps(const struct cells *cells)
{
    double steps = 0;

    for (int64_t i = 0; i < cells->rows.count; i++)
        steps += cells->accepted[i] + cells->rejected[i];
    return steps / (double)cells->rows.count;
}

double cells_figure(const struct cells *cells, svante_ode_figure figure)
{
    double value = 0;

    MUST(svante_ode_get_figure(cells->ode, figure, &value));
    return value;
}

void free_cells(struct cells *cells)
{
    svante_reactor_destroy(cells->reactor);
    free(cells->rows.values);
    free(cells->sources.values);
    free(cells->status);
    free(cells->accepted);
    free(cells->rejected);
}
