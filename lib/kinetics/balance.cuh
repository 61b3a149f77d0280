// Float's rounding lets the elements drift by some 1e-7 of what reacts. At a
// cell's end, the least relative change of the species puts them right.
#pragma once

#include "kinetics/cell_math.h"

// An element that the others fix to within this share needs no change.
#define DEPENDENT_SHARE 1e-13

// Returns whether the change was within the tolerances. If not, float has
// probably spoilt more than the elements.
HOT mask reactor_settle(team *group, mask ended, real lapse, real *y)
{
    constexpr int elements = known_layout.elements;
    const real per_mass = known_layout.by_density
                              ? real_inverse(group->model_memory[SLOT_DENSITY])
                              : 1;
    real lack[OWNED_COUNT], size[OWNED_COUNT], change[OWNED_COUNT] = {},
                                               weight[OWNED_COUNT];
    // Orthogonal under the sizes, so each leaves the earlier elements alone.
    real directions[elements][OWNED_COUNT], inverse_norms[elements];

    read_masses(group, ended, lack);
    FOR_OWNED (group, i) {
        const bool species = is_species(group, i);

        lack[i] = species ? lack[i] * per_mass *
                                    variable_word(group, i, WORD_INVERSE_MASS) -
                                y[i] + lapse * source_of(group, i)
                          : 0;
        size[i] = species ? real_abs(y[i]) : 0;
    }
    NO_UNROLL
    for (int e = 0; e < elements; e++) {
        real direction[OWNED_COUNT], missing = 0, whole = 0, norm = 0;

        FOR_OWNED (group, i) {
            direction[i] = variable_word(
                group, i, WORD_RANGES + known_layout.ranges * RANGE_WORDS + e);
            missing += direction[i] * (lack[i] - change[i]);
            whole += size[i] * direction[i] * direction[i];
        }
        NO_UNROLL
        for (int earlier = 0; earlier < e; earlier++) {
            real along = 0;

            FOR_OWNED (group, i)
                along += size[i] * direction[i] * directions[earlier][i];
            along = team_sum(along) * inverse_norms[earlier];
            FOR_OWNED (group, i)
                direction[i] -= along * directions[earlier][i];
        }
        FOR_OWNED (group, i)
            norm += size[i] * direction[i] * direction[i];
        norm = team_sum(norm);
        inverse_norms[e] = norm > DEPENDENT_SHARE * team_sum(whole) + 1e-200
                               ? real_inverse(norm)
                               : 0;
        missing = team_sum(missing) * inverse_norms[e];
        FOR_OWNED (group, i) {
            change[i] += missing * size[i] * direction[i];
            directions[e][i] = direction[i];
        }
    }
    FOR_OWNED (group, i)
        y[i] += ended ? change[i] : 0;
    team_weigh(group, y, y, weight);
    return team_norm_squared(group, change, weight) <= 1;
}
