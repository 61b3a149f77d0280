/* Reactors against Cantera's results for forms.yaml: methods, forms of state,
 * sources and long spans. */
#include "support/cells.h"
#include "support/ode_case.h"

#include <stdio.h>
#include <stdlib.h>

#define SPAN 1e-4
#define FORMS_SPECIES 15

static const char *const constant_names[] = {"pressure", "volume"};

static void methods(svante_context *context)
{
    /* The explicit ones are held back by stiffness, and RKC by its order. */
    static const double limits[] = {
        [SVANTE_ODE_RADAU] = 20, [SVANTE_ODE_ROSENBROCK] = 20,
        [SVANTE_ODE_EXP4] = 100, [SVANTE_ODE_EXPRB43] = 100,
        [SVANTE_ODE_RKC] = 1000, [SVANTE_ODE_RK] = 20};
    svante_mechanism *mechanism = load_mechanism(context, NULL, "forms");
    const struct rows start = forms_rows(mechanism, "states", 8),
                      end = forms_rows(mechanism, "dt1e-4", 8);
    struct cells cells = make_cells(mechanism, SVANTE_CONSTANT_PRESSURE,
                                    SVANTE_MASS_FRACTIONS, &start, 0);

    FOR_EACH_METHOD (method) {
        const char *name = svante_ode_method_string(method);

        restart_cells(&cells, &start);
        MUST(svante_ode_set_method(cells.ode, method));
        tap_ok(advance_cells(&cells, SPAN) == 0, "%s: none fails", name);
        tap_at_most(worst_row_error(&cells.rows, &end), limits[method],
                    "%s: error", name);
        tap_at_most(worst_drift(mechanism, &cells.rows, &start), 1e-11,
                    "%s: drift", name);
    }
    free_cells(&cells);
    free(start.values);
    free(end.values);
    svante_mechanism_destroy(mechanism);
}

static double worst_in_column(const struct rows *rows, const struct rows *exact,
                              int column)
{
    double worst = 0;

    for (int64_t i = 0; i < rows->count; i++)
        worst =
            worse(worst,
                  fabs(row_at(rows, i)[column] / row_at(exact, i)[column] - 1));
    return worst;
}

static void check_form(svante_mechanism *mechanism,
                       svante_reactor_constant constant,
                       svante_reactor_state state, bool fed)
{
    const bool dense = state == SVANTE_PARTIAL_DENSITIES;
    const char *form = dense ? "densities-" : "",
               *rigid = constant == SVANTE_CONSTANT_VOLUME ? "constvol-" : "";
    char first[64], last[64];

    (void)snprintf(first, sizeof first, "%s%sstates", form, dense ? rigid : "");
    (void)snprintf(last, sizeof last, "%s%s%sdt1e-4", form, rigid,
                   fed ? "fed-" : "");

    const struct rows start = forms_rows(mechanism, first, 0),
                      end = forms_rows(mechanism, last, 0),
                      sources = forms_rows(
                          mechanism, dense ? "densities-sources" : "sources",
                          0);
    struct cells cells = make_cells(mechanism, constant, state, &start, 0);

    if (fed)
        feed_cells(&cells, state, &sources);
    for (int64_t i = 0; i < start.count && dense; i++)
        row_at(&cells.rows, i)[AT_TEMPERATURE] =
            row_at(&cells.rows, i)[AT_PRESSURE] = NAN;
    tap_ok(advance_cells(&cells, SPAN) == 0, "%s: none fails", last);
    tap_at_most(worst_row_error(&cells.rows, &end), 20, "its error");
    tap_at_most(worst_in_column(&cells.rows, &end, AT_PRESSURE), 2e-5,
                "its pressure");
    if (dense)
        tap_at_most(worst_in_column(&cells.rows, &end, AT_ENERGY), 2e-6,
                    "its energy");
    if (dense && *rigid && !fed)
        tap_ok(worst_in_column(&cells.rows, &start, AT_ENERGY) == 0,
               "which has not changed");
    free_cells(&cells);
    free(start.values);
    free(end.values);
    free(sources.values);
}

static void forms(svante_context *context)
{
    svante_mechanism *mechanism = load_mechanism(context, NULL, "forms");

    for (int k = 0; k < 8; k++)
        check_form(mechanism, (svante_reactor_constant)(k & 1),
                   (svante_reactor_state)(k >> 1 & 1), k >> 2);
    svante_mechanism_destroy(mechanism);
}

static void energies(svante_context *context)
{
    static const char *const tables[] = {"densities-states",
                                         "densities-constvol-states"};
    svante_mechanism *mechanism = load_mechanism(context, NULL, "forms");
    double each[FORMS_SPECIES];

    for (svante_reactor_constant constant = 0;
         constant <= SVANTE_CONSTANT_VOLUME; constant++) {
        const struct rows states =
            read_rows(mechanism, NULL, "forms", tables[constant], 0);
        double worst = 0;

        for (int64_t i = 0; i < states.count; i++) {
            const double *row = row_at(&states, i);
            double energy = 0, scale = 0;

            MUST(svante_mechanism_get_energies(mechanism, constant,
                                               row[AT_TEMPERATURE], each));
            for (int k = 0; k < FORMS_SPECIES; k++) {
                energy += row[AT_SPECIES + k] * each[k];
                scale += row[AT_SPECIES + k] * fabs(each[k]);
            }
            worst = worse(worst, fabs(energy - row[AT_ENERGY]) / scale);
        }
        tap_at_most(worst, 1e-12, "constant %s: the energies of %d states",
                    constant_names[constant], (int)states.count);
        free(states.values);
    }
    tap_refused(context,
                svante_mechanism_get_energies(mechanism, SVANTE_CONSTANT_VOLUME,
                                              0, each),
                SVANTE_ERROR_DATA, "temperature, 0 K");
    tap_refused(context, svante_mechanism_get_energies(mechanism, 2, 300, each),
                SVANTE_ERROR_ARGUMENT, "kind of reactor 2");
    svante_mechanism_destroy(mechanism);
}

/* A step of Rodas5 has the Jacobian in every stage, so this holds the GPU's to
 * the CPU's, which reactor-jacobian.c holds to differences. */
static void gpu_jacobian(svante_context *context)
{
    svante_context *host = NULL;

    MUST(svante_context_create(&host));
    MUST(svante_context_set_device(host, "cpu"));
    for (svante_reactor_constant constant = 0;
         constant <= SVANTE_CONSTANT_VOLUME; constant++) {
        struct cells cells[2];
        double steps[2];

        for (int k = 0; k < 2; k++) {
            svante_mechanism *mechanism =
                load_mechanism(k ? context : host, NULL, "forms");
            const struct rows start = forms_rows(mechanism, "states", 0);

            cells[k] = make_cells(mechanism, constant, SVANTE_MASS_FRACTIONS,
                                  &start, 0);
            advance_cells(&cells[k], SPAN);
            steps[k] = mean_steps(&cells[k]);
            tap_ok(cells_figure(&cells[k], SVANTE_ODE_RETAKEN) == 0,
                   "none is retaken");
            restart_cells(&cells[k], &start);
            MUST(svante_ode_set_option(cells[k].ode, SVANTE_ODE_FIXED_STEP,
                                       1e-8));
            advance_cells(&cells[k], 1e-8);
            free(start.values);
            svante_mechanism_destroy(mechanism);
        }
        tap_at_most(worst_row_error(&cells[1].rows, &cells[0].rows), 1e-5,
                    "constant %s: one step is the CPU's",
                    constant_names[constant]);
        tap_near(steps[1], steps[0], 0.02, "mixed precision takes as many");
        free_cells(&cells[0]);
        free_cells(&cells[1]);
    }
    svante_context_destroy(host);
}

/* No first step, however long, may pass over an ignition. */
static void long_spans(svante_context *context)
{
    svante_mechanism *mechanism = load_mechanism(context, NULL, "forms");
    const struct rows start =
        read_rows(mechanism, NULL, "forms", "ignition-states", 0);
    struct cells cells = make_cells(mechanism, SVANTE_CONSTANT_PRESSURE,
                                    SVANTE_MASS_FRACTIONS, &start, 0),
                 exact = make_cells(mechanism, SVANTE_CONSTANT_PRESSURE,
                                    SVANTE_MASS_FRACTIONS, &start, 0);

    MUST(svante_ode_set_method(exact.ode, SVANTE_ODE_RADAU));
    MUST(svante_ode_set_tolerances(exact.ode, 1e-8, 1e-13));
    for (int decade = -1; decade <= 3; decade += 2) {
        const double span = pow(10, decade);
        double least_rise = INFINITY;

        restart_cells(&cells, &start);
        restart_cells(&exact, &start);
        tap_ok(advance_cells(&cells, span) + advance_cells(&exact, span) == 0,
               "%g s: none fails", span);
        for (int64_t i = 0; i < start.count; i++)
            least_rise =
                fmin(least_rise, row_at(&cells.rows, i)[AT_TEMPERATURE] -
                                     row_at(&start, i)[AT_TEMPERATURE]);
        tap_ok(least_rise > 400, "all have burnt");
        tap_at_most(worst_row_error(&cells.rows, &exact.rows), 20,
                    "against Radau at tight tolerances");
        /* A solve's rounding grows with the step. */
        tap_at_most(worst_drift(mechanism, &cells.rows, &start), 1e-9 * span,
                    "drift");
    }
    free_cells(&cells);
    free_cells(&exact);
    free(start.values);
    svante_mechanism_destroy(mechanism);
}

int main(void)
{
    ON_BOTH(methods);
    ON_BOTH(forms);
    ON_CPU(energies);
    ON_GPU(gpu_jacobian);
    ON_BOTH(long_spans);
    return tap_done();
}
