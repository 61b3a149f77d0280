/* What the near fit leaves out, summed at one target.
 *
 * Its bound has all pairs err the same way, which in a large system is hundreds
 * of times too high. But the error is a smooth field, so a few targets show its
 * size, and each sum can measure it for the particles as they are.
 *
 * Written over the type real and compiled once for each, so it has no guard. */

/* Chebyshev polynomials of consecutive orders. Powers would lose these small
 * differences to rounding. */
struct chebyshev_pair {
    real present, previous, twice_x;
};

HOT struct chebyshev_pair first_order(real x)
{
    const struct chebyshev_pair pair = {splat((scalar)1), x, x + x};

    return pair;
}

HOT struct chebyshev_pair next_order(struct chebyshev_pair pair)
{
    const struct chebyshev_pair next = {pair.twice_x * pair.present -
                                            pair.previous,
                                        pair.present, pair.twice_x};

    return next;
}

HOT struct pair_terms dropped_terms(const struct mmm1d_tables *tables,
                                    real rho_sq, real t)
{
    const scalar *term = (const scalar *)tables->audit;
    struct chebyshev_pair in_rho =
        first_order(rho_sq * (scalar)(2 / tables->switch_sq) - (scalar)1);
    struct pair_terms sum = no_terms();

    for (int row = 0; row < tables->audit_rows; row++) {
        struct chebyshev_pair in_t = first_order(t + t - (scalar)1);
        struct pair_terms of_row = no_terms();

        NO_UNROLL
        for (int k = 0; k < tables->audit_length[row]; k++) {
            of_row = horner_step(near_constants(ALIGNED(term, 16)),
                                 in_t.present, of_row);
            in_t = next_order(in_t);
            term += NEAR_STRIDE;
        }
        sum = horner_step(of_row, in_rho.present, sum);
        in_rho = next_order(in_rho);
    }
    return sum;
}

/* Sources in the target's own plane, as in a crystal, err along z with the sign
 * of whichever particle the sum took first. They count without their signs. */
enum {
    AUDIT_IN_PLANE = SUM_ROWS,
    AUDIT_ROWS
};

struct audit_sums {
    lane_sum row[AUDIT_ROWS];
};

/* Here the lanes are sources, and the one particle is the target. */
HOT void audit_lanes(const struct mmm1d_tables *tables,
                     const struct target_lanes *sources,
                     const struct source *target, struct audit_sums *error)
{
    const struct variant near = {FORM_NEAR, 0, false, true};
    const real x = difference(near, sources, target, 0);
    const real y = difference(near, sources, target, 1);
    const real z = difference(near, sources, target, 2);
    const real rho_sq = x * x + y * y;
    const real midway = z + other_image(near, sources, target, z);
    const struct pair_terms terms = terms_if_less(
        rho_sq, splat((scalar)tables->switch_sq),
        dropped_terms(tables, rho_sq, midway * midway), no_terms());
    const real zero = splat((scalar)0), flat = splat((scalar)FLT_MIN);
    const real along = midway * terms.axial;
    const real charged = along * sources->row[ROW_CHARGE];
    const real unit[AUDIT_ROWS] = {
        x * terms.radial, y * terms.radial, if_less(z * z, flat, zero, along),
        terms.potential,
        if_less(z * z, flat, along * with_sign((scalar)1, charged), zero)};

    UNROLL
    for (int row = 0; row < AUDIT_ROWS; row++)
        error->row[row] =
            add_product(error->row[row], unit[row], sources->row[ROW_CHARGE]);
}

HOT struct audit audit_of(const struct audit_sums *error)
{
    const double along = fabs((double)sum_of(error->row[SUM_Z])) +
                         sum_of(error->row[AUDIT_IN_PLANE]);
    const struct audit audit = {
        sqrt(square(sum_of(error->row[SUM_X])) +
             square(sum_of(error->row[SUM_Y])) + square(along)),
        fabs((double)sum_of(error->row[SUM_POTENTIAL]))};

    return audit;
}

HOT struct source audited_target(const struct pair_input *input, int n)
{
    const int64_t slot = audited_slot(input, n);
    struct source target;

    UNROLL
    for (int row = 0; row < ROWS; row++)
        target.row[row] =
            ((const scalar *)input->target_rows)[row_index(slot, row)];
    return target;
}
