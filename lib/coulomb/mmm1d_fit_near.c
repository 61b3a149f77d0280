/* The near formula's remainder: all images but the two that enclose the target,
 * as polynomials in s = rho^2 and t = (2w)^2, with w the distance along z from
 * the midpoint of those two. */
#include "coulomb/mmm1d_fit.h"
#include "math/special.h"

/* This many pairs of images are summed, and the rest expanded in this many even
 * multipoles, which then converge to below 1e-20. */
#define SUMMED_IMAGES 12
#define MULTIPOLES 11

/* Chebyshev coefficients below this are rounding, not signal. */
#define NOISE (8 * LDBL_EPSILON)

/* By part, then the order in s, then the order in t. */
struct expansion {
    long double part[NEAR_PARTS][NEAR_MAX_ROWS][NEAR_MAX_COLUMNS];
};

struct shape {
    int rows;
    int length[NEAR_MAX_ROWS];
};

/* The far images' potential, as the coefficients of s^i w^2j. */
struct multipoles {
    long double power[MULTIPOLES][MULTIPOLES];
};

static void expand_far_images(struct multipoles *series)
{
    *series = (struct multipoles){0};
    for (int order = 1; order < MULTIPOLES; order++) {
        long double term =
            2 * hurwitz_zeta(2 * order + 1, SUMMED_IMAGES + 1.5L);

        /* r^l P_l(w / r), from w^l down to s^(l/2) */
        for (int i = 0, j = order; j >= 0; i++, j--) {
            series->power[i][j] = term;
            term *=
                -(long double)(2 * j * (2 * j - 1)) / (4 * (i + 1) * (i + 1));
        }
    }
    /* Each pair is taken less its value at the centre; this restores the
     * convention that a charge has no energy with its own images. */
    series->power[0][0] = 4 * M_LN2l - 4;
}

static void remainder_at(const struct multipoles *series, long double s,
                         long double w, long double value[NEAR_PARTS])
{
    long double potential = 0, by_s = 0, by_w_sq = 0, s_power = 1;

    for (int i = 0; i < MULTIPOLES; i++) {
        long double power = s_power;

        for (int j = 0; i + j < MULTIPOLES; j++) {
            potential += series->power[i][j] * power;
            by_s += i * series->power[i][j] * power;
            by_w_sq += j * series->power[i][j] * power;
            power *= w * w;
        }
        s_power *= s;
    }
    value[NEAR_POTENTIAL] = potential;
    value[NEAR_RADIAL] = -2 * by_s / s;
    value[NEAR_AXIAL] = -by_w_sq / (w * w);
    for (int k = SUMMED_IMAGES; k >= 1; k--) {
        const long double m = k + 0.5L;
        const long double behind = 1 / sqrtl(s + (m + w) * (m + w));
        const long double ahead = 1 / sqrtl(s + (m - w) * (m - w));
        const long double cubes =
            behind * behind * behind + ahead * ahead * ahead;
        /* (ahead^3 - behind^3) / 2w, without the subtraction */
        const long double slope =
            2 * m * behind * behind * ahead * ahead *
            (behind + ahead - behind * ahead / (behind + ahead));

        value[NEAR_POTENTIAL] += behind + ahead - 2 / m;
        value[NEAR_RADIAL] += cubes;
        value[NEAR_AXIAL] += cubes / 2 - m * slope;
    }
}

static void expand(double switch_radius, struct expansion *c)
{
    struct chebyshev in_s, in_t;
    struct multipoles series;

    chebyshev_start(&in_s, NEAR_MAX_ROWS);
    chebyshev_start(&in_t, NEAR_MAX_COLUMNS);
    expand_far_images(&series);
    for (int i = 0; i < NEAR_MAX_ROWS; i++)
        for (int j = 0; j < NEAR_MAX_COLUMNS; j++) {
            long double value[NEAR_PARTS];

            remainder_at(&series,
                         square(switch_radius) *
                             (1 + chebyshev_node(&in_s, i)) / 2,
                         sqrtl((1 + chebyshev_node(&in_t, j)) / 8), value);
            for (int part = 0; part < NEAR_PARTS; part++)
                c->part[part][i][j] = value[part];
        }
    for (int part = 0; part < NEAR_PARTS; part++) {
        long double *grid = (long double *)c->part[part];

        for (int i = 0; i < NEAR_MAX_ROWS; i++)
            chebyshev_transform(&in_t, c->part[part][i], 1);
        for (int j = 0; j < NEAR_MAX_COLUMNS; j++)
            chebyshev_transform(&in_s, grid + j, NEAR_MAX_COLUMNS);
        for (int k = 0; k < NEAR_MAX_ROWS * NEAR_MAX_COLUMNS; k++)
            if (fabsl(grid[k]) < NOISE)
                grid[k] = 0;
    }
}

/* From errors in the three polynomials to a bound on a pair's force. */
static double pair_error(double switch_radius, const double error[NEAR_PARTS])
{
    return fmax(hypot(switch_radius * error[NEAR_RADIAL], error[NEAR_AXIAL]),
                error[NEAR_POTENTIAL] / POTENTIAL_ERROR_SHARE);
}

/* No Chebyshev polynomial exceeds 1, so the terms left out bound the error. */
static double shape_error(const struct expansion *c, double switch_radius,
                          const struct shape *shape)
{
    double error[NEAR_PARTS] = {0};

    for (int part = 0; part < NEAR_PARTS; part++)
        for (int i = 0; i < NEAR_MAX_ROWS; i++)
            for (int j = shape->length[i]; j < NEAR_MAX_COLUMNS; j++)
                error[part] += fabs((double)c->part[part][i][j]);
    return pair_error(switch_radius, error);
}

static struct shape triangle(int degree)
{
    struct shape shape = {.rows = degree + 1};

    for (int i = 0; i <= degree; i++)
        shape.length[i] = degree + 1 - i;
    return shape;
}

/* The smallest staircase that holds every term above the threshold. */
static struct shape staircase(const struct expansion *c, double switch_radius,
                              double threshold)
{
    struct shape shape = triangle(0);
    int length = 0;

    for (int i = NEAR_MAX_ROWS - 1; i >= 0; i--) {
        for (int j = length; j < NEAR_MAX_COLUMNS; j++) {
            double size[NEAR_PARTS];

            for (int part = 0; part < NEAR_PARTS; part++)
                size[part] = fabs((double)c->part[part][i][j]);
            if (pair_error(switch_radius, size) > threshold)
                length = j + 1;
        }
        if (length == 0)
            continue;
        shape.length[i] = length;
        shape.rows = (int)larger(shape.rows, i + 1);
    }
    return shape;
}

static struct shape staircase_within(const struct expansion *c,
                                     double switch_radius, double error)
{
    struct shape shape;
    double threshold = error;

    do {
        shape = staircase(c, switch_radius, threshold);
        threshold *= 0.7;
    } while (shape_error(c, switch_radius, &shape) > error);
    return shape;
}

static struct shape choose_shape(const struct expansion *c,
                                 const struct mmm1d_recipe *recipe,
                                 int *unrolled)
{
    const double error = fmax(recipe->error, recipe->near_error);

    for (*unrolled = MIN_UNROLLED_DEGREE;
         !recipe->wide && *unrolled <= MAX_UNROLLED_DEGREE; ++*unrolled) {
        const struct shape shape = triangle(*unrolled);

        if (shape_error(c, recipe->switch_radius, &shape) <= error)
            return shape;
    }
    *unrolled = 0;
    return staircase_within(c, recipe->switch_radius, error);
}

static double *put_term(const struct expansion *c, int i, int j, bool as_zero,
                        double *to)
{
    for (int part = 0; part < NEAR_STRIDE; part++)
        *to++ =
            part < NEAR_PARTS && !as_zero ? (double)c->part[part][i][j] : 0.0;
    return to;
}

static double *put_audit(const struct expansion *c,
                         const struct mmm1d_recipe *recipe,
                         const struct shape *kept, struct mmm1d_tables *tables,
                         double *to)
{
    const struct shape seen =
        staircase_within(c, recipe->switch_radius, recipe->error);

    tables->unseen_error = shape_error(c, recipe->switch_radius, &seen);
    tables->audit_rows = seen.rows;
    for (int i = 0; i < seen.rows; i++) {
        tables->audit_length[i] = seen.length[i];
        for (int j = 0; j < seen.length[i]; j++)
            to = put_term(c, i, j, j < kept->length[i], to);
    }
    return to;
}

static void to_powers(struct expansion *c, double switch_radius,
                      const struct shape *shape)
{
    for (int part = 0; part < NEAR_PARTS; part++) {
        for (int i = 0; i < shape->rows; i++)
            chebyshev_to_powers(c->part[part][i], shape->length[i], 1, 2, -1);
        for (int j = 0, rows = shape->rows; j < shape->length[0]; j++) {
            while (shape->length[rows - 1] <= j)
                rows--;
            chebyshev_to_powers((long double *)c->part[part] + j, rows,
                                NEAR_MAX_COLUMNS, 2.0L / square(switch_radius),
                                -1);
        }
    }
}

int fit_near(const struct mmm1d_recipe *recipe, struct mmm1d_tables *tables,
             double *coefficients, int *audit_at)
{
    struct expansion c;
    double *to = coefficients;

    expand(recipe->switch_radius, &c);

    const struct shape shape =
        choose_shape(&c, recipe, &tables->unrolled_degree);

    tables->near_error = shape_error(&c, recipe->switch_radius, &shape);
    tables->near_rows = shape.rows;
    /* This leaves the terms outside the shape as they are. */
    to_powers(&c, recipe->switch_radius, &shape);
    for (int i = shape.rows - 1; i >= 0; i--) {
        tables->near_length[shape.rows - 1 - i] = shape.length[i];
        for (int j = shape.length[i] - 1; j >= 0; j--)
            to = put_term(&c, i, j, false, to);
    }
    *audit_at = (int)(to - coefficients);
    for (int k = 0; k < *audit_at && tables->unrolled_degree; k++)
        tables->unrolled[k] = (float)coefficients[k];
    if (tables->near_error > recipe->error)
        to = put_audit(&c, recipe, &shape, tables, to);
    return (int)(to - coefficients);
}
