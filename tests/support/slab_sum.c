/* A slab as bulk with a vacuum between its copies. Across a gap of some periods
 * only the potential's mean over the plane survives. That is known in closed
 * form, and is exchanged for the slab's own, -2 pi |z| / A. */
#include "support/bulk_system.h"
#include "support/ewald_sum.h"

#include <stdlib.h>
#include <string.h>

/* In periods. What is left falls by exp(-2 pi) with each. */
#define GAP 6.5
#define ROUGH_GAP 3.0

struct level {
    double z;
    int64_t index;
};

struct stack {
    struct system bulk;
    double normal[3], area, height;
    double *z;    /* in the bulk */
    double *left; /* the vacuum that was cut out below each particle */
};

static int compare_levels(const void *a, const void *b)
{
    const double u = ((const struct level *)a)->z,
                 v = ((const struct level *)b)->z;

    return (u > v) - (u < v);
}

static double rise(const struct geometry *geometry, const double to[3],
                   const double from[3])
{
    long double sum = 0;

    for (int a = 0; a < 3; a++)
        sum += ((long double)to[a] - from[a]) * geometry->reciprocal[2][a];
    return (double)sum;
}

/* Narrows every wider vacuum to the gap, so that outliers cost nothing. Layers
 * that far apart may also slide past each other. */
static void close_gaps(const struct system *system,
                       const struct geometry *geometry,
                       const struct level *levels, double gap,
                       struct stack *stack)
{
    const double *base = system->position[levels->index];
    double base_z = 0.0, top = 0.0, left = 0.0;

    for (int64_t k = 0; k < system->count; k++) {
        const int64_t i = levels[k].index;
        const double *position = system->position[i];
        const double step = base_z + rise(geometry, position, base) - top;
        double d[3], fraction[3];

        if (step > 2 * gap) {
            base = position;
            base_z = top + gap;
            left += step - gap;
        }
        fold(geometry, position, base, d, fraction);
        for (int a = 0; a < 3; a++)
            stack->bulk.position[i][a] = d[a] + base_z * stack->normal[a];
        stack->z[i] = base_z + rise(geometry, position, base);
        stack->left[i] = left;
        top = fmax(top, stack->z[i]);
    }
}

static double spread_of(const double *values, int64_t count)
{
    double low = HUGE_VAL, high = -HUGE_VAL;

    for (int64_t i = 0; i < count; i++) {
        low = fmin(low, values[i]);
        high = fmax(high, values[i]);
    }
    return high - low;
}

/* Without a gap to close, the positions stay exactly as they are. */
static void stack_up(const struct system *system,
                     const struct geometry *geometry, double gap,
                     struct stack *stack)
{
    for (int64_t i = 0; i < system->count; i++)
        stack->z[i] = rise(geometry, system->position[i], system->position[0]);
    if (spread_of(stack->z, system->count) > 2 * gap) {
        struct level *levels = must_allocate(system->count, sizeof *levels);

        for (int64_t i = 0; i < system->count; i++)
            levels[i] = (struct level){stack->z[i], i};
        qsort(levels, (size_t)system->count, sizeof *levels, compare_levels);
        close_gaps(system, geometry, levels, gap, stack);
        free(levels);
    }
    stack->height = spread_of(stack->z, system->count) + gap;
}

/* In bulk the mean over the plane is 2 pi (z^2 / H - |z| + H / 6) / A. */
static void feel_planes(const struct stack *stack, int64_t i, struct felt *felt)
{
    const struct multipole target = multipole_of(&stack->bulk, i);
    const double *normal = stack->normal, height = stack->height;
    const double unit = -2 * M_PI / stack->area, curve = 2 / height;
    long double potential = 0, field = 0, net = 0;

    for (int64_t j = 0; j < stack->bulk.count; j++) {
        const struct multipole source = multipole_of(&stack->bulk, j);
        const double z = stack->z[i] - stack->z[j],
                     upward = inner(source.dipole, normal);

        potential += source.charge * (z * z / height + height / 6 +
                                      fabs(stack->left[i] - stack->left[j])) -
                     upward * curve * z;
        field += curve * (upward - source.charge * z);
        net += source.charge;
    }

    struct felt part = {.potential = unit * (double)potential};

    for (int a = 0; a < 3; a++) {
        part.field[a] = unit * (double)field * normal[a];
        part.force[a] = target.charge * part.field[a] -
                        unit * curve * (double)net *
                            inner(target.dipole, normal) * normal[a];
    }
    /* The energy is a height over an area. */
    for (int e = 0; e < 9; e++)
        part.virial[e] = energy_share(&target, &part) *
                         ((e % 4 == 0) - 2 * normal[e / 3] * normal[e % 3]);
    add_strained_part(&target, &part, felt);
}

void feel_slab(const struct system *system, const struct targets *targets)
{
    const struct geometry geometry = geometry_of(system);
    const double(*vector)[3] = geometry.vector;
    const double period =
        sqrt(fmax(inner(vector[0], vector[0]), inner(vector[1], vector[1])));
    const double gap = (targets->rough ? ROUGH_GAP : GAP) * period;
    const size_t bytes = (size_t)system->count * sizeof *system->position;
    struct stack stack = {.bulk = *system,
                          .area = geometry.volume,
                          .z = must_allocate(system->count, sizeof(double)),
                          .left = must_allocate(system->count, sizeof(double))};

    stack.bulk.periodic = BULK;
    stack.bulk.position =
        memcpy(must_allocate(system->count, sizeof(double[3])),
               system->position, bytes);
    memcpy(stack.normal, vector[2], sizeof stack.normal);
    stack_up(system, &geometry, gap, &stack);
    for (int e = 0; e < 9; e++)
        stack.bulk.cell[e] = vector[e / 3][e % 3] * (e < 6 ? 1 : stack.height);
    feel_bulk(&stack.bulk, sqrt(stack.area) / stack.height, targets);
#pragma omp parallel for
    for (int64_t t = 0; t < targets->count; t++)
        feel_planes(&stack, targets->index[t], &targets->felt[t]);
    free(stack.bulk.position);
    free(stack.z);
    free(stack.left);
}
