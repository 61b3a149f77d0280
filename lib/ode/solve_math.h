/* Solves with a team's factors. The vector stays with its owners, who pass on
 * each component as it becomes known. */
#ifndef SVANTE_ODE_SOLVE_MATH_H
#define SVANTE_ODE_SOLVE_MATH_H

#include "ode/factor_math.h"

/* How many places further on, among those that a member owns, a distance can
 * end. */
HOT int places_within(int distance)
{
    return (distance + TEAM_LANES - 1) / TEAM_LANES;
}

HOT struct pair pair_from(bool imaginary, struct pair own, int member)
{
    own.re = team_broadcast(own.re, member);
    if (imaginary)
        own.im = team_broadcast(own.im, member);
    return own;
}

/* Exchanges component k, which is in some place, with the one chosen for it. */
HOT void exchange_components(const struct team *team, real *vector, int place,
                             int k, real chosen)
{
    const int end =
        lesser(OWNED(team), place + places_within(team->shape.below) + 1);
    const mask moved = less(splat(k), chosen);
    const real leaving = team_broadcast(vector[place], k % TEAM_LANES);
    real arriving = splat(0);

    UNROLL_PLACES
    for (int p = place; p < end; p++) {
        const mask here = moved & equal(chosen, splat(component_of(p)));

        arriving = choose(here, vector[p], arriving);
        vector[p] = choose(here, leaving, vector[p]);
    }
    arriving = team_sum(arriving);
    if (component_of(place) == k)
        vector[place] = choose(moved, arriving, vector[place]);
}

/* Takes a multiple of column k from a place, if its row is among a count of
 * them from the first. */
HOT void substitute(const struct team *team, const struct factors *factors,
                    real *re, real *im, int place, struct pair known, int k,
                    int first, int count)
{
    const bool imaginary = factors->imaginary;
    const int row = component_of(place);

    if (TEAM_LANES == 1 || (unsigned)(row - first) < (unsigned)count)
        pair_store(imaginary, re, im, place,
                   pair_reduce(
                       imaginary, pair_load(imaginary, re, im, place),
                       entry_of(factors, row + k * matrix_stride(&team->shape)),
                       known));
}

HOT void solve_lower(const struct team *team, const struct factors *factors,
                     real *re, real *im, bool exchanged)
{
    const bool imaginary = factors->imaginary;
    const int n = team->shape.variables, below = team->shape.below;

    UNROLL_PLACES
    for (int place = 0; place < OWNED(team); place++) {
        const int end = lesser(OWNED(team), place + places_within(below) + 1);

        UNROLL_MEMBERS
        for (int member = 0;
             member < lesser(TEAM_LANES, n - 1 - place * TEAM_LANES);
             member++) {
            const int k = place * TEAM_LANES + member;

            if (exchanged && any_of(less(splat(k), factors->exchanges[k]))) {
                exchange_components(team, re, place, k, factors->exchanges[k]);
                if (imaginary)
                    exchange_components(team, im, place, k,
                                        factors->exchanges[k]);
            }

            const struct pair known = pair_from(
                imaginary, pair_load(imaginary, re, im, place), member);

            UNROLL_PLACES
            for (int p = place + (TEAM_LANES == 1); p < end; p++)
                substitute(team, factors, re, im, p, known, k, k + 1,
                           lesser(below, n - 1 - k));
        }
    }
}

HOT void solve_upper(const struct team *team, const struct factors *factors,
                     real *re, real *im)
{
    const struct ode_shape *shape = &team->shape;
    const bool imaginary = factors->imaginary;
    const int reach = shape->below + shape->above;

    UNROLL_PLACES
    for (int place = OWNED(team) - 1; place >= 0; place--) {
        const struct pair inverse = entry_of(
            factors, matrix_reals(shape) +
                         lesser(component_of(place), shape->variables - 1));

        UNROLL_MEMBERS
        for (int member =
                 lesser(TEAM_LANES, shape->variables - place * TEAM_LANES) - 1;
             member >= 0; member--) {
            const int k = place * TEAM_LANES + member, count = lesser(k, reach);
            const struct pair known = pair_from(
                imaginary,
                pair_product(imaginary, pair_load(imaginary, re, im, place),
                             inverse),
                member);

            UNROLL_PLACES
            for (int p = place - lesser(place, places_within(reach));
                 p < place + (TEAM_LANES > 1); p++)
                substitute(team, factors, re, im, p, known, k, k - count,
                           count);
        }
        if (is_component(team, place))
            pair_store(imaginary, re, im, place,
                       pair_product(imaginary,
                                    pair_load(imaginary, re, im, place),
                                    inverse));
    }
}

/* In place. Real factors ignore the second part of the vector. */
HOT void team_solve(struct team *team, const struct factors *factors,
                    mask active, real *re, real *im)
{
    team_count(team, COUNT_LINEAR, active);
    if (STRUCTURED(team)) {
        STRUCTURE(team, solve, factors, re, im);
        return;
    }
    /* A group's loop is bound by its instructions, so the usual case has its
     * own. */
    if (TEAM_LANES > 1 && !factors->exchanged)
        solve_lower(team, factors, re, im, false);
    else
        solve_lower(team, factors, re, im, factors->exchanged);
    solve_upper(team, factors, re, im);
}

#endif
