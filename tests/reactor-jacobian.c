/* The Jacobian of each reaction of forms.yaml against differences of its rates,
 * and the sparse algebra against that Jacobian. */
#ifndef VECTOR_BYTES
#define VECTOR_BYTES 16
#endif
#include "ode/team_lanes.h"

#include "ode/pair_math.h"
#include "ode/solver.h"
#include "support/cells.h"
#include "support/reference_file.h"

#include <stdlib.h>

#define VARIABLES 16
#define RELATIVE_STEP 1e-3
#define REACTION_START "\n- equation: "

/* One cell, with the model's functions at hand. */
struct probe {
    struct cells cells;
    struct ode_job job;
    struct lane_queue queue;
    struct team team;
    real atol[VARIABLES], y[VARIABLES];
};

static void open_probe(struct probe *probe, const struct cells *cells)
{
    const svante_ode *ode = cells->ode;
    const struct ode_shape *shape = &ode->code.shape;
    struct ode_column *columns =
        must_allocate(ode->column_count, sizeof *columns);
    const int64_t jacobian_at = ode->code.model_reals,
                  algebra_at = jacobian_at + shape->entries,
                  vectors_at =
                      algebra_at + algebra_reals(shape, SVANTE_ODE_RADAU);
    real *memory = must_allocate(vectors_at + (int64_t)MAX_VECTORS * VARIABLES,
                                 sizeof(real));

    *probe = (struct probe){
        .cells = *cells,
        .job = {.columns = columns},
        .queue = {.kind = ode->model->kind->lanes[VECTOR_BASELINE]},
        .team = {.job = &probe->job,
                 .shape = *shape,
                 .seats = {.queue = &probe->queue},
                 .model = ode->code.description,
                 .tables = (const int32_t *)ode->code.tables.data,
                 .atol = probe->atol,
                 .model_memory = memory,
                 .jacobian = memory + jacobian_at,
                 .algebra = memory + algebra_at,
                 .unused = memory + vectors_at}};
    for (int k = 0; k < ode->column_count; k++)
        set_job_column(&probe->job, columns, k, ode->columns[k].column);
    MODEL(&probe->team, set_up)(&probe->team);
    MUST(any_of(STRUCTURE(&probe->team, take, all_if(true), probe->y))
             ? SVANTE_OK
             : SVANTE_ERROR_ARGUMENT);
}

static void close_probe(struct probe *probe)
{
    free((void *)probe->job.columns);
    free(probe->team.model_memory);
    free_cells(&probe->cells);
}

static void linearize(struct probe *probe, double (*by_column)[VARIABLES])
{
    struct team *team = &probe->team;
    real f[VARIABLES], drift[VARIABLES];

    MODEL(team, linearize)
    (team, all_if(true), splat(0), splat(1), probe->y, f, drift);
    for (int j = 0; j < VARIABLES; j++) {
        real unit[VARIABLES] = {0};

        unit[j] = splat(1);
        STRUCTURE(team, multiply, unit, f);
        for (int i = 0; i < VARIABLES; i++)
            by_column[j][i] = LANE(f[i], 0);
    }
}

/* Of fourth order, times the variable. */
static void differentiate(struct probe *probe, int j, double *column)
{
    static const double weights[] = {1, -8, 0, 8, -1};
    const real own = probe->y[j];
    real f[VARIABLES], centre[VARIABLES];

    memset(column, 0, VARIABLES * sizeof *column);
    MODEL(&probe->team, rates)
    (&probe->team, all_if(true), splat(0), probe->y, centre);
    for (int k = 0; k < COUNT_OF(weights); k++) {
        const double step = RELATIVE_STEP / (j == VARIABLES - 1 ? 10 : 1);

        probe->y[j] = own * (1 + (k - 2) * step);
        MODEL(&probe->team, rates)
        (&probe->team, all_if(true), splat(0), probe->y, f);
        for (int i = 0; i < VARIABLES; i++)
            column[i] += weights[k] * LANE(f[i] - centre[i], 0) / (12 * step);
    }
    probe->y[j] = own;
}

/* Each entry is judged by the largest of its row, in relative changes. */
static double difference_error(struct probe *probe)
{
    double exact[VARIABLES][VARIABLES], found[VARIABLES][VARIABLES], worst = 0;

    linearize(probe, exact);
    for (int j = 0; j < VARIABLES; j++)
        differentiate(probe, j, found[j]);
    for (int i = 0; i < VARIABLES; i++) {
        double largest = 0;

        for (int j = 0; j < VARIABLES; j++)
            largest = fmax(largest, fabs(found[j][i]));
        for (int j = 0; j < VARIABLES; j++)
            worst = worse(
                worst, fabs(exact[j][i] * LANE(probe->y[j], 0) - found[j][i]) /
                           (largest + DBL_MIN));
    }
    return worst;
}

/* The residual of (shift I - J) x = y, relative to the sizes of its terms. */
static double solve_error(struct probe *probe, bool imaginary)
{
    const double shift_re = 1e7, shift_im = imaginary ? 2e7 : 0;
    struct team *team = &probe->team;
    struct factors factors = {.imaginary = imaginary,
                              .re = team->algebra,
                              .im =
                                  team->algebra + team->shape.own_factor_reals};
    double jacobian[VARIABLES][VARIABLES], worst = 0;
    real re[VARIABLES], im[VARIABLES] = {0};

    linearize(probe, jacobian);
    memcpy(re, probe->y, sizeof re);
    STRUCTURE(team, factor, &factors, splat(shift_re), splat(shift_im));
    STRUCTURE(team, solve, &factors, re, im);
    for (int i = 0; i < VARIABLES; i++) {
        double residual_re = shift_re * LANE(re[i], 0) -
                             shift_im * LANE(im[i], 0) - LANE(probe->y[i], 0),
               residual_im =
                   shift_re * LANE(im[i], 0) + shift_im * LANE(re[i], 0),
               size = LANE(probe->y[i], 0);

        for (int j = 0; j < VARIABLES; j++) {
            residual_re -= jacobian[j][i] * LANE(re[j], 0);
            residual_im -= jacobian[j][i] * LANE(im[j], 0);
            size +=
                fabs(jacobian[j][i]) * hypot(LANE(re[j], 0), LANE(im[j], 0));
        }
        worst = worse(worst, hypot(residual_re, residual_im) / size);
    }
    return worst;
}

enum {
    RIGID = 1,
    DENSE = 2,
    FED = 4,
    KINDS = 8
};

/* Some of every species. No temperature is near a joint of the thermodynamics,
 * and no pressure near a level of PLOG. */
static const double conditions[][2] = {
    {1350, 1.5e5}, {2500, 3e4}, {700, 6e5}, {1900, 4e6}};

static void probe_at(struct probe *probe, svante_mechanism *mechanism, int kind,
                     const double *condition)
{
    double values[AT_SPECIES + VARIABLES - 1] = {condition[0], condition[1]};
    const struct rows row = {1, COUNT_OF(values), values};
    const svante_reactor_state state =
        kind & DENSE ? SVANTE_PARTIAL_DENSITIES : SVANTE_MASS_FRACTIONS;

    values[AT_ENERGY] = 2e7;
    for (int k = 0; k < VARIABLES - 1; k++)
        values[AT_SPECIES + k] = (1 + k * 7 % 15) / 120.0;

    struct cells cells = make_cells(mechanism,
                                    kind & RIGID ? SVANTE_CONSTANT_VOLUME
                                                 : SVANTE_CONSTANT_PRESSURE,
                                    state, &row, 0);

    if (kind & FED)
        feed_cells(&cells, state, &row);
    open_probe(probe, &cells);
}

static int count_not_finite(struct probe *probe, double level)
{
    double jacobian[VARIABLES][VARIABLES];
    int count = 0;

    /* Each species in turn is all that there is. */
    for (int left = 0; left < VARIABLES - 1; left++) {
        for (int k = 0; k < VARIABLES - 1; k++)
            probe->y[k] = splat(k == left ? 0.03 : level);
        linearize(probe, jacobian);
        for (int k = 0; k < VARIABLES * VARIABLES; k++)
            count += !isfinite(jacobian[k / VARIABLES][k % VARIABLES]);
    }
    return count;
}

/* A half of the species, which differs with the choice. */
static void undershoot(struct probe *probe, int choice)
{
    for (int k = 0; k < VARIABLES - 1; k++)
        if ((k >> choice / 2 & 1) == choice % 2)
            probe->y[k] *= -1e-3;
}

static void check_reaction(svante_context *context, const char *text,
                           const char *equation)
{
    svante_mechanism *mechanism = mechanism_of_text(context, text);
    const int length = (int)strcspn(equation, "\n");
    double worst = 0, negative = 0;
    int not_finite = 0;

    for (int c = 0; c < 2 * COUNT_OF(conditions); c++) {
        struct probe probe;

        probe_at(&probe, mechanism, c % 2 * RIGID, conditions[c / 2]);
        worst = worse(worst, difference_error(&probe));
        undershoot(&probe, c);
        negative = worse(negative, difference_error(&probe));
        not_finite += count_not_finite(&probe, 0) +
                      count_not_finite(&probe, -1e-14) +
                      count_not_finite(&probe, 1e-310);
        close_probe(&probe);
    }
    tap_at_most(worst > 0 ? worst : NAN, 1e-8, "%.*s", length, equation);
    /* Troe's curve keeps a trace of slope where its only collider is gone. */
    tap_at_most(negative, 1e-5, "with undershoots");
    tap_ok(not_finite == 0, "and it is finite at and under zero");
    svante_mechanism_destroy(mechanism);
}

static void each_reaction(svante_context *context)
{
    static char whole[1 << 15], alone[2 * sizeof whole];
    int count = 0;

    (void)snprintf(whole, sizeof whole, "%s/kinetics/forms.yaml",
                   data_folder());

    FILE *file = fopen(whole, "re");

    MUST(file ? SVANTE_OK : SVANTE_ERROR_IO);
    whole[fread(whole, 1, sizeof whole - 1, file)] = '\0';
    (void)fclose(file);

    const char *first = strstr(whole, REACTION_START);

    for (const char *own = first; own; count++) {
        const char *next = strstr(own + 1, REACTION_START);

        (void)snprintf(alone, sizeof alone, "%.*s%.*s\n", (int)(first - whole),
                       whole, (int)(next ? (size_t)(next - own) : strlen(own)),
                       own);
        check_reaction(context, alone, own + strlen(REACTION_START));
        own = next;
    }
    tap_ok(count == 32, "%d reactions", count);
}

static void whole_mechanism(svante_context *context)
{
    /* Outside the temperatures at which the rounds are safe. */
    static const double frozen[] = {40, 1.5e5};
    svante_mechanism *mechanism = load_mechanism(context, NULL, "forms");
    struct probe probe;

    for (int kind = 0; kind < KINDS; kind++) {
        probe_at(&probe, mechanism, kind, conditions[0]);
        tap_at_most(difference_error(&probe), 1e-8, "constant %s, of %s%s",
                    kind & RIGID ? "volume" : "pressure",
                    kind & DENSE ? "densities" : "fractions",
                    kind & FED ? ", with sources" : "");
        tap_at_most(
            worse(solve_error(&probe, false), solve_error(&probe, true)), 1e-10,
            "its real and complex solves");
        close_probe(&probe);
    }
    probe_at(&probe, mechanism, 0, frozen);
    tap_at_most(difference_error(&probe), 1e-5, "at 40 K");
    close_probe(&probe);
    svante_mechanism_destroy(mechanism);
}

int main(void)
{
    ON_CPU(each_reaction);
    ON_CPU(whole_mechanism);
    return tap_done();
}
