/* The pair formulas of the direct sum and of MMM1D (Arnold and Holm, J. Chem.
 * Phys. 123, 144103 (2005)), for period 1. doc/wires.md derives these forms.
 *
 * Written over the type real and compiled once for each, so it has no guard. */

/* A separation: rho^2, and z to the two images that enclose the target. */
struct separation {
    real rho_sq, z, other_z;
};

/* A unit charge's field is (x radial, y radial, axial). */
struct pair_terms {
    real radial, axial, potential;
};

HOT struct pair_terms no_terms(void)
{
    const real zero = splat((scalar)0);
    const struct pair_terms terms = {zero, zero, zero};

    return terms;
}

HOT struct pair_terms bare_terms(real rho_sq, real z)
{
    struct pair_terms terms;

    terms.potential = real_rsqrt(z * z + rho_sq);
    terms.radial = terms.potential * terms.potential * terms.potential;
    terms.axial = terms.radial * z;
    return terms;
}

HOT struct pair_terms near_constants(const scalar *term)
{
    const struct pair_terms terms = {splat(term[NEAR_RADIAL]),
                                     splat(term[NEAR_AXIAL]),
                                     splat(term[NEAR_POTENTIAL])};

    return terms;
}

HOT struct pair_terms horner_step(struct pair_terms sum, real x,
                                  struct pair_terms term)
{
    sum.radial = sum.radial * x + term.radial;
    sum.axial = sum.axial * x + term.axial;
    sum.potential = sum.potential * x + term.potential;
    return sum;
}

/* The polynomials in rho^2 and t, of a total degree known when compiling. */
HOT struct pair_terms unrolled_remainder(const scalar *term, int degree,
                                         real rho_sq, real t)
{
    struct pair_terms sum = near_constants(term);

    UNROLL
    for (int row = 1; row <= degree; row++) {
        struct pair_terms in_t = near_constants(term += NEAR_STRIDE);

        UNROLL
        for (int k = 0; k < row; k++)
            in_t = horner_step(in_t, t, near_constants(term += NEAR_STRIDE));
        sum = horner_step(sum, rho_sq, in_t);
    }
    return sum;
}

HOT struct pair_terms looped_remainder(const struct mmm1d_tables *tables,
                                       real rho_sq, real t)
{
    const scalar *term = (const scalar *)tables->near;
    struct pair_terms sum = no_terms();

    NO_UNROLL
    for (int row = 0; row < tables->near_rows; row++) {
        const int length = tables->near_length[row];
        struct pair_terms in_t = near_constants(ALIGNED(term, 16));

        term += NEAR_STRIDE;
        NO_UNROLL
        for (int k = 1; k < length; k++, term += NEAR_STRIDE)
            in_t = horner_step(in_t, t, near_constants(ALIGNED(term, 16)));
        sum = horner_step(sum, rho_sq, in_t);
    }
    return sum;
}

/* Two images exactly. All others are at least a period away, so their sum is
 * smooth, and even about the midpoint of the two. */
HOT struct pair_terms near_terms(const struct mmm1d_tables *tables, int degree,
                                 struct separation d)
{
    const real midway = d.z + d.other_z;
    const struct pair_terms first = bare_terms(d.rho_sq, d.z);
    const struct pair_terms second = bare_terms(d.rho_sq, d.other_z);
    struct pair_terms terms =
        degree ? unrolled_remainder((const scalar *)tables->unrolled, degree,
                                    d.rho_sq, midway * midway)
               : looped_remainder(tables, d.rho_sq, midway * midway);

    terms.radial = terms.radial + second.radial + first.radial;
    terms.axial = terms.axial * midway + second.axial + first.axial;
    terms.potential = terms.potential + second.potential + first.potential;
    return terms;
}

/* The Bessel series times sqrt(rho), with radial still to be divided by rho.
 * Term p is a fitted polynomial times the p-th power of exp(2 pi (i z - rho)).
 */
HOT struct pair_terms bessel_series(const struct mmm1d_tables *tables,
                                    int count, real rho, real variable,
                                    real midway)
{
    const scalar *term = (const scalar *)tables->far + FAR_HEAD;
    const real decay = real_exp2(rho * (scalar)(-2 * M_PI / M_LN2));
    struct pair_terms sum = no_terms();
    real sine, cosine;

    /* Midway is 2z plus or minus 1, which turns both signs. */
    real_sincospi(midway, &sine, &cosine);

    const real first_sine = sine = sine * (decay * (scalar)-1);
    const real first_cosine = cosine = cosine * (decay * (scalar)-1);

    NO_UNROLL
    for (int p = 0; p < count; p++) {
        const int length = tables->far_length[p];
        const scalar to_potential = term[0];
        real k0 = splat(ALIGNED(term, 2 * sizeof(scalar))[2]);
        real k1 = splat(ALIGNED(term, 2 * sizeof(scalar))[3]);

        term += 4;
        NO_UNROLL
        for (int k = 1; k < length; k++, term += 2) {
            k0 = k0 * variable + ALIGNED(term, 2 * sizeof(scalar))[0];
            k1 = k1 * variable + ALIGNED(term, 2 * sizeof(scalar))[1];
        }
        sum.radial = sum.radial + k1 * cosine;
        sum.axial = sum.axial + k0 * sine;
        sum.potential = sum.potential + k0 * cosine * to_potential;

        const real turned = cosine * first_cosine - sine * first_sine;

        sine = sine * first_cosine + cosine * first_sine;
        cosine = turned;
    }
    return sum;
}

/* A line of charge, and the first Bessel terms. */
HOT struct pair_terms far_terms(const struct mmm1d_tables *tables,
                                int bessel_terms, struct separation d)
{
    const real per_rho = real_rsqrt(d.rho_sq);
    real outward = per_rho + per_rho;
    struct pair_terms terms;

    terms.axial = splat((scalar)0);
    terms.potential =
        splat((scalar)(2 * (M_LN2 - EULER_GAMMA))) - real_log(d.rho_sq);
    if (bessel_terms > 0) {
        const scalar *head = (const scalar *)tables->far;
        const real rho = d.rho_sq * per_rho;
        const real per_root = real_rsqrt(rho);
        const real variable =
            per_rho * head[FAR_PER_RHO] +
            (per_root * head[FAR_PER_ROOT_RHO] + head[FAR_CONSTANT]);
        const struct pair_terms series =
            bessel_series(tables, bessel_terms, rho, variable, d.z + d.other_z);

        outward = outward + series.radial * per_root;
        terms.axial = series.axial * per_root;
        terms.potential = terms.potential + series.potential * per_root;
    }
    terms.radial = outward * per_rho;
    return terms;
}
