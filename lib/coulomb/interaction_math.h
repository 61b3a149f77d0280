/* One source against a real's worth of targets, with Newton's third law.
 *
 * Written over the type real and compiled once for each, so it has no guard. */

#include "coulomb/mmm1d_math.h"

/* Each loop gives these as constants. */
struct variant {
    int form;
    int degree; /* of the unrolled near polynomials, or 0 */
    bool careful, potentials;
};

struct target_lanes {
    real row[ROWS];
};

struct source {
    scalar row[ROWS];
};

struct target_sums {
    real row[SUM_ROWS];
};

/* Its field is that of the targets, with the sign turned. */
struct source_sums {
    lane_sum row[SUM_ROWS];
};

struct strip_sums {
    lane_sum virial[VIRIAL_PARTS], field_sq, touching;
};

HOT int used_rows(bool potentials)
{
    return potentials ? SUM_ROWS : SUM_POTENTIAL;
}

HOT real difference(struct variant variant, const struct target_lanes *target,
                    const struct source *source, int axis)
{
    const real high = target->row[ROW_X + axis] - source->row[ROW_X + axis];

    return variant.careful ? high + (target->row[ROW_X_LOW + axis] -
                                     source->row[ROW_X_LOW + axis])
                           : high;
}

/* Both z lie within half a period of 0, so this image and the source itself
 * enclose the target. */
HOT real other_image(struct variant variant, const struct target_lanes *target,
                     const struct source *source, real z)
{
    if (!variant.careful)
        return z - with_sign((scalar)1, z);

    /* Near the cell's two ends, each of these is exact. */
    const real half = with_sign((scalar)0.5, z);

    return ((target->row[ROW_Z] - half) - (half + source->row[ROW_Z])) +
           (target->row[ROW_Z_LOW] - source->row[ROW_Z_LOW]);
}

HOT struct pair_terms terms_if_less(real a, real b, struct pair_terms then,
                                    struct pair_terms otherwise)
{
    then.radial = if_less(a, b, then.radial, otherwise.radial);
    then.axial = if_less(a, b, then.axial, otherwise.axial);
    then.potential = if_less(a, b, then.potential, otherwise.potential);
    return then;
}

HOT struct pair_terms terms_of_form(struct variant variant,
                                    const struct mmm1d_tables *tables,
                                    int bessel_terms, struct separation d)
{
    if (variant.form == FORM_OPEN)
        return bare_terms(d.rho_sq, d.z);
    if (variant.form == FORM_NEAR)
        return near_terms(tables, variant.degree, d);
    if (variant.form == FORM_FAR)
        return far_terms(tables, bessel_terms, d);

    const struct pair_terms far = far_terms(tables, bessel_terms, d);

    return terms_if_less(d.rho_sq, splat((scalar)tables->switch_sq),
                         near_terms(tables, variant.degree, d), far);
}

HOT struct pair_terms skip_touching(struct variant variant, struct separation d,
                                    struct pair_terms terms,
                                    struct strip_sums *strip)
{
    const real zero = splat((scalar)0), one = splat((scalar)1);
    const real limit = splat((scalar)(TOUCHING * TOUCHING));

    real nearest_sq = d.z * d.z + d.rho_sq;

    if (variant.form != FORM_OPEN)
        nearest_sq = real_min(nearest_sq, d.other_z * d.other_z + d.rho_sq);
    strip->touching = add_product(strip->touching,
                                  if_less(nearest_sq, limit, one, zero), one);
    return terms_if_less(nearest_sq, limit, no_terms(), terms);
}

HOT void add_virial(struct strip_sums *strip, real charges, real x, real y,
                    const real field[3])
{
    const real weighted_x = charges * x, weighted_y = charges * y;
    lane_sum *virial = strip->virial;

    virial[VIRIAL_XX] = add_product(virial[VIRIAL_XX], weighted_x, field[0]);
    virial[VIRIAL_XY] = add_product(virial[VIRIAL_XY], weighted_x, field[1]);
    virial[VIRIAL_YY] = add_product(virial[VIRIAL_YY], weighted_y, field[1]);
    virial[VIRIAL_XZ] = add_product(virial[VIRIAL_XZ], weighted_x, field[2]);
    virial[VIRIAL_YZ] = add_product(virial[VIRIAL_YZ], weighted_y, field[2]);
}

HOT void interact(struct variant variant, const struct mmm1d_tables *tables,
                  int bessel_terms, const struct target_lanes *target,
                  const struct source *source, struct target_sums *on_target,
                  struct source_sums *on_source, struct strip_sums *strip)
{
    const real x = difference(variant, target, source, 0);
    const real y = difference(variant, target, source, 1);
    const real z = difference(variant, target, source, 2);
    const struct separation d = {x * x + y * y, z,
                                 other_image(variant, target, source, z)};
    struct pair_terms terms = terms_of_form(variant, tables, bessel_terms, d);

    if (variant.careful && variant.form != FORM_FAR)
        terms = skip_touching(variant, d, terms, strip);

    const real unit[SUM_ROWS] = {x * terms.radial, y * terms.radial,
                                 terms.axial, terms.potential};

    UNROLL
    for (int row = 0; row < used_rows(variant.potentials); row++) {
        on_target->row[row] =
            unit[row] * source->row[ROW_CHARGE] + on_target->row[row];
        on_source->row[row] = add_product(on_source->row[row], unit[row],
                                          target->row[ROW_CHARGE]);
        if (variant.careful && row != SUM_POTENTIAL)
            strip->field_sq =
                add_product(strip->field_sq, unit[row], unit[row]);
    }
    if (variant.potentials)
        add_virial(strip, target->row[ROW_CHARGE] * source->row[ROW_CHARGE], x,
                   y, unit);
}

HOT scalar reaction(const struct source_sums *on_source, int row)
{
    const scalar sum = sum_of(on_source->row[row]);

    return row == SUM_POTENTIAL ? sum : -sum;
}

/* Adds what a loop over this many pairs has summed. A pair so close that two
 * words barely resolve it is noisier than its field alone says. */
HOT void tally_strip(struct tally *tally, const struct strip_sums *strip,
                     const struct encounter *encounter, bool potentials,
                     float reach, int pairs)
{
    const scalar resolution =
        (scalar)(sizeof(scalar) == 4 ? FLT_EPSILON : DBL_EPSILON) * reach;
    scalar noise = sum_of(strip->field_sq) + (scalar)pairs * encounter->noise;

    if (encounter->careful)
        noise += noise * resolution * resolution * (scalar)sqrt(noise);
    tally->noise += encounter->weight * noise;
    if (!potentials)
        return;
    UNROLL
    for (int part = 0; part < VIRIAL_PARTS; part++)
        tally->virial[part] += sum_of(strip->virial[part]) *
                               (scalar)(encounter->same_tile ? 0.5 : 1.0);
}

/* Calls loop(variant, ...) with the constants that an encounter needs. */
#define RUN_VARIANT(loop, encounter, periodic, degree, potentials, ...)     \
    do {                                                                    \
        const struct variant inner = {periodic ? FORM_NEAR : FORM_OPEN,     \
                                      degree, false, potentials};           \
        const struct variant inner_careful = {inner.form, degree, true,     \
                                              potentials};                  \
        const struct variant far = {FORM_FAR, 0, false, potentials};        \
        const struct variant far_careful = {FORM_FAR, 0, true, potentials}; \
        const struct variant both = {FORM_BOTH, degree, true, potentials};  \
                                                                            \
        if (periodic && (encounter).form == FORM_BOTH)                      \
            loop(both, __VA_ARGS__);                                        \
        else if (periodic && (encounter).form == FORM_FAR &&                \
                 (encounter).careful)                                       \
            loop(far_careful, __VA_ARGS__);                                 \
        else if (periodic && (encounter).form == FORM_FAR)                  \
            loop(far, __VA_ARGS__);                                         \
        else if ((encounter).careful)                                       \
            loop(inner_careful, __VA_ARGS__);                               \
        else                                                                \
            loop(inner, __VA_ARGS__);                                       \
    } while (0)
