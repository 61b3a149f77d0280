/* The window that spreads a charge, as its transform U and the sums of that
 * over the aliases. x is a wave number in cycles for each mesh spacing.
 *
 * Both windows have a unit box as a factor, so their weights sum to one. The
 * B-spline's other factors are boxes too. The other window has a Kaiser-Bessel
 * function there, which leaks far less. */
#ifndef SVANTE_MESH_WINDOW_MATH_H
#define SVANTE_MESH_WINDOW_MATH_H

#include "core/portable.h"

#define MAX_ORDER 12

struct window {
    int32_t order; /* the mesh points that a charge meets along an axis */
    double beta;   /* Kaiser's shape; 0 for the B-spline */
};

/* Sums of U(x + m)^2 over m != 0, times 1, m and m^2. The last two diverge at
 * order 1, and then are 0. */
struct leak {
    double power, first, second;
};

SHARED double whole_power(double x, int n)
{
    double power = 1.0;

    for (; n > 0; n /= 2) {
        power *= n % 2 ? x : 1.0;
        x *= x;
    }
    return power;
}

/* Kaiser's part, without the factor beta / sinh(beta). */
SHARED double kaiser_transform(struct window window, double x)
{
    const double root_sq =
        square(window.beta) - square(M_PI * x * (window.order - 1));
    const double root = sqrt(fabs(root_sq));

    return root == 0.0 ? 1.0 : (root_sq > 0.0 ? sinh(root) : sin(root)) / root;
}

/* What the aliases of one wave number share. */
struct alias_family {
    struct window window;
    double x, sine, scale;
};

SHARED struct alias_family alias_family_of(struct window window, double x)
{
    const struct alias_family family = {
        window, x, sin(M_PI * x) / M_PI,
        window.beta > 0.0 ? window.beta / sinh(window.beta) : 1.0};

    return family;
}

/* U(x + m) */
SHARED double alias_transform(const struct alias_family *family, int m)
{
    const double y = family->x + m;
    const double box = y == 0.0 ? 1.0 : (m % 2 ? -1 : 1) * family->sine / y;

    if (family->window.beta == 0.0)
        return whole_power(box, family->window.order);
    return box * family->scale * kaiser_transform(family->window, y);
}

/* The sum of (y / (y + n))^decay over n > 0, by Euler and Maclaurin. */
SHARED double power_tail(double y, int decay)
{
    const double middle = y + 0.5;

    return whole_power(y / middle, decay) *
           (middle / (decay - 1) - decay / (24 * middle));
}

/* Adds one alias, and if it is the last on its side, all that lie beyond. */
SHARED void add_leak(struct leak *leak, const struct alias_family *family,
                     int m, bool last)
{
    const int decay = family->window.beta > 0.0 ? 4 : 2 * family->window.order;
    const double x = family->x, y = x + m;
    double moment[3] = {square(alias_transform(family, m)), 0.0, 0.0};

    for (int n = 1; n < 3 && decay > 2; n++)
        moment[n] = moment[n - 1] * y;
    for (int n = 0; n < 3 && n + 1 < decay && last; n++)
        moment[n] *= 1 + power_tail(fabs(y), decay - n);
    leak->power += moment[0];
    if (decay > 2) {
        leak->first += moment[1] - x * moment[0];
        leak->second += moment[2] - 2 * x * moment[1] + x * x * moment[0];
    }
}

SHARED struct leak leak_of(const struct alias_family *family, int reach)
{
    struct leak leak = {0.0, 0.0, 0.0};

    for (int m = reach; m > 0; m--) {
        add_leak(&leak, family, m, m == reach);
        add_leak(&leak, family, -m, m == reach);
    }
    return leak;
}

#endif
