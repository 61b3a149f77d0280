#include "mesh/window.h"

#include "math/chebyshev.h"

#define NODES 32

/* A steepness is found on a grid, and raised for what lies between. */
#define SAMPLES_PER_POINT 8
#define BETWEEN_SAMPLES 1.1

static long double bessel_i0_of_root(long double x_sq)
{
    long double term = 1, sum = 1;

    for (int k = 1; term > LDBL_EPSILON * sum; k++) {
        term *= x_sq / (4.0L * k * k);
        sum += term;
    }
    return sum;
}

/* The B-spline on [0, width], by de Boor's recurrence. */
static long double b_spline(int width, long double x)
{
    long double value[MAX_ORDER + 1] = {0};

    value[(int)x] = 1;
    for (int order = 2; order <= width; order++)
        for (int n = 0; n < width; n++)
            value[n] = ((x - n) * value[n] + (order - (x - n)) * value[n + 1]) /
                       (order - 1);
    return value[0];
}

/* The window before its last box, on [0, order - 1]. */
static long double core(struct window window, long double x)
{
    const int width = window.order - 1;

    if (window.beta == 0.0)
        return b_spline(width, x);
    return bessel_i0_of_root(4.0L * window.beta * window.beta * x *
                             (width - x) / (width * width));
}

/* Each piece of the core is fitted and then integrated: what one point gains,
 * the next loses, so the weights sum to one whatever the fit's error. */
void tabulate_window(struct window window, struct window_table *table)
{
    const int terms = WINDOW_TERMS(window.order);
    long double weight[MAX_WINDOW_TERMS][MAX_ORDER] = {{window.order == 1}};
    long double total = window.order == 1;
    struct chebyshev grid;

    chebyshev_start(&grid, NODES);
    for (int piece = 0; piece < window.order - 1; piece++) {
        long double fit[NODES], at_top = 0, at_bottom = 0;

        for (int k = 0; k < NODES; k++)
            fit[k] = core(window, piece + (1 - chebyshev_node(&grid, k)) / 2);
        chebyshev_transform(&grid, fit, 1);
        chebyshev_to_powers(fit, terms - 1, 1, 2, 0);
        for (int n = 1; n < terms; n++) {
            const long double integral = fit[n - 1] / n;

            weight[n][piece] -= integral;
            weight[n][piece + 1] += integral;
            at_top += ldexpl(integral, -n);
            at_bottom += ldexpl(n % 2 ? -integral : integral, -n);
        }
        weight[0][piece] += at_top;
        weight[0][piece + 1] -= at_bottom;
        total += at_top - at_bottom;
    }
    for (int n = 0; n < MAX_WINDOW_TERMS; n++)
        for (int point = 0; point < MAX_ORDER; point++)
            table->coefficient[n][point] = (double)(weight[n][point] / total);
}

void window_at(const struct window_table *table, int point, double offset,
               double derivative[3])
{
    derivative[0] = derivative[1] = derivative[2] = 0.0;
    for (int n = MAX_WINDOW_TERMS - 1; n >= 0; n--) {
        derivative[2] = derivative[2] * offset + 2 * derivative[1];
        derivative[1] = derivative[1] * offset + derivative[0];
        derivative[0] = derivative[0] * offset + table->coefficient[n][point];
    }
}

double window_steepness(const struct window_table *table, int order)
{
    const int count = order * SAMPLES_PER_POINT / 2 + 1;
    double at[MAX_ORDER * SAMPLES_PER_POINT / 2 + 1][3], most_sq = 0.0;

    /* From the window's end to its peak. */
    for (int n = 0; n < count; n++)
        window_at(table, n / SAMPLES_PER_POINT,
                  0.5 - (double)(n % SAMPLES_PER_POINT) / SAMPLES_PER_POINT,
                  at[n]);
    for (int a = 0; a < count; a++)
        for (int b = 0; b <= a; b++)
            for (int c = 0; c <= b; c++)
                most_sq =
                    fmax(most_sq, square(at[a][1] * at[b][0] * at[c][0]) +
                                      square(at[a][0] * at[b][1] * at[c][0]) +
                                      square(at[a][0] * at[b][0] * at[c][1]));
    return BETWEEN_SAMPLES * sqrt(most_sq) / pow(at[count - 1][0], 3);
}
