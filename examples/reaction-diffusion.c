/* A travelling front of Nagumo's equation, u_t = u_xx + u (1 - u) (u - a), by
 * Strang splitting: this program diffuses, and Svante reacts in every cell. The
 * exact front is 1 / (1 + exp((x - c t) / sqrt 2)) with c = (1 - 2 a) / sqrt 2.
 *
 *     cc reaction-diffusion.c $(pkg-config --cflags --libs svante) -lm */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <svante.h>

#define CELLS 700
#define LEFT_EDGE (-30.0)
#define WIDTH 0.1 /* of a cell */
#define THRESHOLD 0.25
#define STEP 0.1
#define STEPS 200

/* Each is WIDTH^2 / 6 long, at which the scheme's leading error vanishes. */
#define DIFFUSIONS_PER_HALF_STEP 30

static const char reaction[] = "par a\n"
                               "u' = u * (1 - u) * (u - a)\n";

struct cell {
    double u;
    double step_size; /* carried from one call to the next; 0 at first */
};

static svante_context *context;

static void fail(const char *why)
{
    (void)fprintf(stderr, "reaction-diffusion: %s\n", why);
    exit(EXIT_FAILURE);
}

static void check(svante_status status)
{
    if (status != SVANTE_OK)
        fail(svante_context_message(context));
}

static double exact_speed(void)
{
    return (1 - 2 * THRESHOLD) / sqrt(2.0);
}

static double exact_front(int cell, double time)
{
    const double x = LEFT_EDGE + (cell + 0.5) * WIDTH;

    return 1 / (1 + exp((x - exact_speed() * time) / sqrt(2.0)));
}

/* Explicit, with no flux through the ends. */
static void diffuse_half_step(struct cell *cells)
{
    const double ratio = STEP / 2 / DIFFUSIONS_PER_HALF_STEP / (WIDTH * WIDTH);

    for (int pass = 0; pass < DIFFUSIONS_PER_HALF_STEP; pass++) {
        double left = cells[0].u;

        for (int i = 0; i < CELLS; i++) {
            const double own = cells[i].u;
            const double right = i + 1 < CELLS ? cells[i + 1].u : own;

            cells[i].u += ratio * (left - 2 * own + right);
            left = own;
        }
    }
}

/* As u falls from 1 to 0, its integral is the distance from the left edge. */
static double front_position(const struct cell *cells)
{
    double position = LEFT_EDGE;

    for (int i = 0; i < CELLS; i++)
        position += cells[i].u * WIDTH;
    return position;
}

static svante_ode *make_solver(struct cell *cells)
{
    svante_ode_model *model = NULL;
    svante_ode *ode = NULL;
    int64_t threshold = 0;

    check(svante_ode_model_parse(context, reaction, &model));
    check(svante_ode_model_find(model, SVANTE_ODE_PARAMETER, "a", &threshold));
    check(svante_ode_create(model, &ode));
    svante_ode_model_destroy(model);
    check(svante_ode_set_parameter(ode, threshold, THRESHOLD));
    check(svante_ode_set_tolerances(ode, 1e-8, 1e-12));
    check(svante_ode_bind(ode, SVANTE_ODE_STATE, &cells->u, SVANTE_DOUBLE,
                          SVANTE_HOST, sizeof *cells, 0));
    check(svante_ode_bind(ode, SVANTE_ODE_STEP_SIZE, &cells->step_size,
                          SVANTE_DOUBLE, SVANTE_HOST, sizeof *cells, 0));
    return ode;
}

int main(void)
{
    static struct cell cells[CELLS];
    const double end = STEPS * STEP;
    double error = 0.0;

    for (int i = 0; i < CELLS; i++)
        cells[i].u = exact_front(i, 0.0);
    check(svante_context_create(&context));

    svante_ode *ode = make_solver(cells);
    const double first_position = front_position(cells);

    for (int step = 0; step < STEPS; step++) {
        int64_t failed = 0;

        diffuse_half_step(cells);
        check(svante_ode_integrate(ode, CELLS, step * STEP, (step + 1) * STEP,
                                   &failed));
        if (failed > 0)
            fail("the reaction failed in some cells");
        diffuse_half_step(cells);
    }
    for (int i = 0; i < CELLS; i++)
        error = fmax(error, fabs(cells[i].u - exact_front(i, end)));
    printf("front speed   %.6f\n",
           (front_position(cells) - first_position) / end);
    printf("exact speed   %.6f\n", exact_speed());
    printf("largest error %.1e\n", error);

    svante_ode_destroy(ode);
    svante_context_destroy(context);
    return EXIT_SUCCESS;
}
