/* A reactor's linear algebra in double precision: LU factors of a fixed sparse
 * pattern, by columns, with the inverse pivots on the diagonal. The last
 * variables, which are linked to most others, form a dense tail.
 *
 * No rows are exchanged. A pivot that is too small spoils a step, which is then
 * rejected, and a shorter step has a larger diagonal. */
#ifndef SVANTE_KINETICS_SPARSE_MATH_H
#define SVANTE_KINETICS_SPARSE_MATH_H

#include "kinetics/border_math.h"
#include "kinetics/tail_math.h"

#define INDICES(team, name) ((team)->tables + LAYOUT(team).name)
#define MATRIX_ORDER(team) (MOLES_AFTER(LAYOUT(team).species) + 1)
#define HEAD_ORDER(team) (MATRIX_ORDER(team) - LAYOUT(team).tail_order)

HOT real row_product(const struct team *team, int first, int end,
                     const real *vector)
{
    real sum = splat(0);

    for (int e = first; e < end; e++)
        sum += team->jacobian[e] * vector[INDICES(team, columns_at)[e]];
    return sum;
}

HOT void complete_rows(struct team *team, const struct gas *gas, const real *f)
{
    const int32_t *starts = INDICES(team, row_starts_at);

    if (LAYOUT(team).constant_volume)
        return;
    FOR_SPECIES(team, i)
    {
        const int end = starts[component_of(i) + 1] - 2;
        const struct border border = complete_border(
            team, gas, team->jacobian + end,
            row_product(team, starts[component_of(i)], end,
                        team->algebra + LAYOUT(team).amounts_at),
            f[i]);

        team->jacobian[end] = border.by_temperature;
        team->jacobian[end + 1] = border.by_moles;
    }
    team_sync();
}

/* Makes a vector readable to every member, with a last component after T. */
HOT void lay_vector(const struct team *team, const real *vector,
                    real temperature, real last, real *to)
{
    FOR_SPECIES(team, i)
    to[component_of(i)] = vector[i];
    FOR_SHARE (once, 0, 1) {
        to[LAYOUT(team).species] = temperature;
        to[MOLES_AFTER(LAYOUT(team).species)] = last;
    }
}

HOT void reactor_multiply(struct team *team, const real *vector, real *product)
{
    const int32_t *starts = INDICES(team, row_starts_at);
    real *whole = REALS(team, solution_at);

    team_sync();
    lay_vector(team, vector, temperature_in(team, vector),
               sum_over_species(team, vector), whole);
    team_sync();
    FOR_OWNED (team, i)
        product[i] = is_component(team, i)
                         ? row_product(team, starts[component_of(i)],
                                       starts[component_of(i) + 1], whole)
                         : splat(0);
    set_temperature_in(team, product, mix_energy(team, product, -1));
}

HOT void add_to_entry(const struct factors *factors, int at, struct pair shift,
                      real multiple)
{
    struct pair entry = entry_of(factors, at);

    entry.re += multiple * shift.re;
    entry.im += multiple * shift.im;
    set_entry(factors, at, entry);
}

/* The last row says that its unknown is the sum of the species'. */
HOT void fill_sparse(const struct team *team, const struct factors *factors,
                     struct pair shift)
{
    const int species = LAYOUT(team).species;
    const int32_t *places = INDICES(team, places_at),
                  *starts = INDICES(team, row_starts_at);
    const struct pair zero = {splat(0), splat(0)};

    team_sync();
    UNROLL_COPY
    FOR_SHARE (at, 0, team->shape.own_factor_reals)
        set_entry(factors, at, zero);
    team_sync();
    UNROLL_COPY
    FOR_SHARE (e, starts[0], starts[species + 1])
        factors->re[places[e]] = -team->jacobian[e];
    team_sync();
    FOR_SHARE (k, 0, species) {
        add_to_entry(factors, INDICES(team, diagonal_at)[k], shift, splat(1));
        add_to_entry(factors, places[LAYOUT(team).energy_row_at + k], shift,
                     team->jacobian[LAYOUT(team).weights_at + k]);
        factors->re[places[starts[species + 1] + k]] = splat(-1);
    }
    FOR_SHARE (once, 0, 1) {
        add_to_entry(factors, INDICES(team, diagonal_at)[species], shift,
                     splat(1));
        factors->re[team->shape.own_factor_reals - 1] = splat(1);
    }
    team_sync();
}

/* The numbers from a scaled index on. */
HOT struct factors indexed_part(const struct factors *factors, int32_t index)
{
    struct factors part = *factors;

    part.re = AT_INDEX(real, factors->re, (uint32_t)index);
    part.im = AT_INDEX(real, factors->im, (uint32_t)index);
    return part;
}

/* One of four vectors, of the factors' kind of number. */
HOT struct factors work_vector(const struct team *team,
                               const struct factors *factors, int which)
{
    struct factors vector = *factors;

    vector.re = REALS(team, solution_at) + 2 * which * MATRIX_ORDER(team);
    vector.im = vector.re + MATRIX_ORDER(team);
    return vector;
}

HOT struct tail tail_of(const struct team *team, const struct factors *factors)
{
    struct tail tail;

    tail.order = LAYOUT(team).tail_order;
    tail.matrix = indexed_part(factors, INDEX_SCALE * LAYOUT(team).tail_at);
    UNROLL
    for (int k = 0; k < 2 * PIVOTS_AT_ONCE; k++) {
        const struct factors vector = work_vector(team, factors, k);

        (k % 2 ? tail.found : tail.given)[k / 2] =
            indexed_part(&vector, INDEX_SCALE * HEAD_ORDER(team));
    }
    return tail;
}

/* Takes multiples of the entries under a pivot from some columns. */
HOT void reduce_sparse(const struct factors *factors, int first, int count,
                       const int32_t *tops, const int32_t *targets, int width)
{
    struct pair top[COLUMN_BLOCK], own[COLUMN_BLOCK];
    struct factors at[COLUMN_BLOCK];

    UNROLL
    for (int c = 0; c < width; c++)
        top[c] = entry_of(factors, tops[c]);
    NO_UNROLL
    FOR_SHARE (i, 0, count) {
        const struct pair multiplier = entry_of(factors, first + i);

        UNROLL
        for (int c = 0; c < width; c++) {
            at[c] = indexed_part(factors, targets[c * count + i]);
            own[c] = entry_of(&at[c], 0);
        }
        UNROLL
        for (int c = 0; c < width; c++)
            set_entry(
                &at[c], 0,
                pair_reduce(factors->imaginary, own[c], multiplier, top[c]));
    }
}

HOT mask factor_sparse(const struct team *team, const struct factors *factors,
                       struct pair shift)
{
    const bool imaginary = factors->imaginary;
    const int32_t *top_starts = INDICES(team, top_starts_at),
                  *tops = INDICES(team, tops_at);
    const int32_t *targets = INDICES(team, targets_at);
    mask negative = all_if(false);

    fill_sparse(team, factors, shift);
    NO_UNROLL
    for (int k = 0; k < HEAD_ORDER(team); k++) {
        const int pivot = INDICES(team, diagonal_at)[k];
        const int count = INDICES(team, column_starts_at)[k + 1] - pivot - 1;
        const struct pair inverse =
            pair_inverse(imaginary, entry_of(factors, pivot));
        int column = top_starts[k];

        negative = negative ^ less(inverse.re, splat(0));
        NO_UNROLL
        FOR_SHARE (i, pivot + 1, pivot + 1 + count)
            set_entry(factors, i,
                      pair_product(imaginary, entry_of(factors, i), inverse));
        NO_UNROLL
        for (; column + COLUMN_BLOCK <= top_starts[k + 1];
             column += COLUMN_BLOCK, targets += COLUMN_BLOCK * count)
            reduce_sparse(factors, pivot + 1, count, tops + column, targets,
                          COLUMN_BLOCK);
        NO_UNROLL
        for (; column < top_starts[k + 1]; column++, targets += count)
            reduce_sparse(factors, pivot + 1, count, tops + column, targets, 1);
        team_sync();
        FOR_SHARE (once, 0, 1)
            set_entry(factors, pivot, inverse);
    }
    const struct tail tail = tail_of(team, factors);

    return negative ^ invert_tail(&tail);
}

HOT void reactor_factor(const struct team *team, struct factors *factors,
                        real shift_re, real shift_im)
{
    const struct pair shift = {shift_re, shift_im};
    struct factors known = *factors;

    /* Each branch has its kind of number as a constant. */
    if (factors->imaginary) {
        known.imaginary = true;
        factor_sparse(team, &known, shift);
    } else {
        known.imaginary = false;
        factors->outrun = factor_sparse(team, &known, shift);
    }
}

HOT void substitute_sparse(const struct team *team,
                           const struct factors *factors,
                           const struct factors *vector, struct pair known,
                           int first, int end)
{
    const int32_t *rows = INDICES(team, rows_at);

    NO_UNROLL
    FOR_SHARE (e, first, end) {
        const struct factors at = indexed_part(vector, rows[e]);

        set_entry(&at, 0,
                  pair_reduce(factors->imaginary, entry_of(&at, 0),
                              entry_of(factors, e), known));
    }
    team_sync();
}

HOT void solve_sparse(const struct team *team, const struct factors *factors,
                      real *re, real *im)
{
    const bool imaginary = factors->imaginary;
    const int32_t *starts = INDICES(team, column_starts_at),
                  *diagonal = INDICES(team, diagonal_at);
    const struct factors vector = work_vector(team, factors, 0),
                         solution = work_vector(team, factors, 1);
    const struct tail tail = tail_of(team, factors);

    team_sync();
    lay_vector(team, re, mix_energy(team, re, 1), splat(0), vector.re);
    if (imaginary)
        lay_vector(team, im, mix_energy(team, im, 1), splat(0), vector.im);
    team_sync();
    NO_UNROLL
    for (int k = 0; k < HEAD_ORDER(team); k++)
        substitute_sparse(team, factors, &vector, entry_of(&vector, k),
                          diagonal[k] + 1, starts[k + 1]);
    apply_tail(&tail);
    NO_UNROLL
    for (int k = HEAD_ORDER(team);
         k < MATRIX_ORDER(team) && HEAD_ORDER(team) > 0; k++)
        substitute_sparse(team, factors, &vector, entry_of(&solution, k),
                          starts[k], starts[k + 1]);
    NO_UNROLL
    for (int k = HEAD_ORDER(team) - 1; k >= 0; k--) {
        const struct pair known = pair_product(imaginary, entry_of(&vector, k),
                                               entry_of(factors, diagonal[k]));

        FOR_SHARE (once, 0, 1)
            set_entry(&solution, k, known);
        substitute_sparse(team, factors, &vector, known, starts[k],
                          diagonal[k]);
    }
    FOR_OWNED (team, i)
        if (is_component(team, i))
            pair_store(imaginary, re, im, i,
                       entry_of(&solution, component_of(i)));
}

HOT void reactor_solve(struct team *team, const struct factors *factors,
                       real *re, real *im)
{
    struct factors known = *factors;

    if (factors->imaginary) {
        known.imaginary = true;
        solve_sparse(team, &known, re, im);
    } else {
        known.imaginary = false;
        solve_sparse(team, &known, re, im);
    }
}

#endif
