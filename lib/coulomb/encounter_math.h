/* What their boxes say about all pairs between a tile and a strip, and the
 * search among those pairs for charges that coincide. */
#ifndef SVANTE_COULOMB_ENCOUNTER_MATH_H
#define SVANTE_COULOMB_ENCOUNTER_MATH_H

#include "coulomb/allpairs.h"

/* Within this part of the largest coordinate, separations take both words. */
#define CAREFUL_RANGE 0.0625F

enum form {
    FORM_OPEN,
    FORM_NEAR,
    FORM_FAR,
    FORM_BOTH
};

struct encounter {
    int form;
    int bessel_terms;
    bool careful;
    bool same_tile; /* then both orders of each pair come up */
    bool mutual;    /* the strip's particles take the reaction */
    float weight;   /* from a pair's squared field to its part in the noise */
    float noise; /* a pair's squared field, as far as the loop will not see */
};

/* Squared distances between two boxes: across z, and along it. */
struct distances {
    float least_across, most_across, least_along, most_along;
};

HOT float at_least(float x, float bound)
{
    return x > bound ? x : bound;
}

HOT float at_most(float x, float bound)
{
    return x < bound ? x : bound;
}

HOT struct distances box_distances(const struct box *a, const struct box *b,
                                   bool periodic)
{
    float least[3], most[3];

    UNROLL
    for (int k = 0; k < 3; k++) {
        least[k] = at_least(
            at_least(a->low[k] - b->high[k], b->low[k] - a->high[k]), 0);
        most[k] = at_least(a->high[k] - b->low[k], b->high[k] - a->low[k]);
    }
    if (periodic) {
        least[2] = at_most(least[2], at_least(1 - most[2], 0));
        most[2] = at_most(most[2], 0.5F);
    }

    const struct distances distances = {least[0] * least[0] +
                                            least[1] * least[1],
                                        most[0] * most[0] + most[1] * most[1],
                                        least[2] * least[2], most[2] * most[2]};

    return distances;
}

/* The terms that cancel within MMM1D's formulas, squared, for the pairs that
 * are near enough to have them. */
HOT float cancellation_sq(const struct distances *d, int form, float switch_sq)
{
    const float closest_sq =
        form == FORM_NEAR ? 0.25F : at_least(d->least_across, switch_sq);

    return at_most(4 / d->most_across, 1) / (closest_sq * closest_sq);
}

/* A typical squared field between distant boxes, with the error that it takes
 * from coordinates of one word. */
HOT float distant_noise(const struct distances *d, bool periodic, float reach)
{
    const float typical_sq = 0.9F * (d->least_across + d->least_along) +
                             0.1F * (d->most_across + d->most_along);
    const float per_sq = 1 / typical_sq;

    return per_sq * at_least(per_sq, periodic ? 4.0F : 0.0F) *
           (1 + 0.1F * reach * reach * per_sq);
}

HOT struct encounter plan_encounter(const struct pair_input *input,
                                    const struct mmm1d_tables *tables,
                                    const struct box *targets, int64_t tile,
                                    int64_t strip)
{
    const struct box *sources = &input->source_boxes[strip];
    const struct distances d = box_distances(targets, sources, input->periodic);
    const float reach = input->layout->reach;
    const float range = CAREFUL_RANGE * reach + (float)(2 * TOUCHING);
    const float switch_sq = tables->switch_sq;
    const bool own = input->targets == TARGET_PARTICLES;
    struct encounter encounter;

    encounter.form = !input->periodic              ? FORM_OPEN
                     : d.most_across <= switch_sq  ? FORM_NEAR
                     : d.least_across >= switch_sq ? FORM_FAR
                                                   : FORM_BOTH;
    encounter.bessel_terms = 0;
    if (encounter.form >= FORM_FAR)
        while (encounter.bessel_terms < tables->bessel_cutoff &&
               d.least_across < tables->far_reach_sq[encounter.bessel_terms])
            encounter.bessel_terms++;
    encounter.careful = encounter.form == FORM_BOTH ||
                        !(d.least_across + d.least_along > range * range);
    encounter.same_tile = own && strip / STRIPS_PER_TILE == tile;
    encounter.mutual = own && !encounter.same_tile;
    encounter.weight = sources->charge_sq * (own ? targets->charge_sq : 1) *
                       (encounter.mutual ? 2.0F : 1.0F);
    encounter.noise =
        encounter.careful ? 0 : distant_noise(&d, input->periodic, reach);
    if (encounter.form == FORM_NEAR || encounter.bessel_terms > 0)
        encounter.noise += cancellation_sq(&d, encounter.form, switch_sq);
    return encounter;
}

SHARED struct fault unpack_clash(uint64_t clash, int targets)
{
    return clash_fault(clash, targets == TARGET_PROBES ? FAULT_PROBE_ON_CHARGE
                                                       : FAULT_COINCIDENT);
}

/* The pair loops skip pairs that touch. That is right unless both are charged,
 * or one is a probe; the margin here covers their rounding. */
SHARED uint64_t clash_between(const struct pair_input *input, int64_t target,
                              int64_t source)
{
    const bool own = input->targets == TARGET_PARTICLES;
    const bool wide = input->wide;
    double distance_sq = 0.0;

    if (target >= input->target_count || (own && target == source) ||
        row_value(input->source_rows, wide, source, ROW_CHARGE) == 0.0 ||
        (own && row_value(input->target_rows, wide, target, ROW_CHARGE) == 0.0))
        return 0;
    for (int a = 0; a < 3; a++) {
        double d = row_value(input->target_rows, wide, target, ROW_X + a) -
                   row_value(input->source_rows, wide, source, ROW_X + a);

        if (a == 2 && input->periodic)
            d -= rint(d);
        distance_sq += square(
            d + (row_value(input->target_rows, wide, target, ROW_X_LOW + a) -
                 row_value(input->source_rows, wide, source, ROW_X_LOW + a)));
    }
    if (!(distance_sq < square(1.01 * TOUCHING)))
        return 0;

    const int64_t i = input->target_order[target],
                  j = input->source_order[source];

    return own ? clash_code(smaller(i, j), larger(i, j)) : clash_code(i, j);
}

/* Whether the touching pairs that a loop counted need that search, given how
 * many of its pairs within one tile are a particle and itself. */
SHARED bool may_clash(const struct pair_input *input,
                      const struct encounter *encounter, int touching,
                      int selves)
{
    return input->targets != TARGET_SAMPLE &&
           touching > (encounter->same_tile ? selves : 0);
}

#endif
