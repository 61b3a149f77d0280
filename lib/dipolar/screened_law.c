#include "dipolar/dipolar.h"
#include "math/chebyshev.h"

/* In 1 / (1 + RATE z), exp(z^2) erfc(z) takes the fewest terms. */
#define RATE 0.33

void tabulate_screened_law(double sharpness, bool wide,
                           struct screened_law *law)
{
    const double lowest = 1 / (1 + RATE * sharpness);
    long double fit[CHEBYSHEV_MAX_NODES];
    struct chebyshev grid;

    *law = (struct screened_law){.sharpness = sharpness,
                                 .rate = RATE * sharpness,
                                 .slope = 2 / (1 - lowest),
                                 .shift = -(1 + lowest) / (1 - lowest)};
    chebyshev_start(&grid, CHEBYSHEV_MAX_NODES);
    for (int k = 0; k < grid.nodes; k++) {
        const long double z =
            sharpness *
            (law->slope / (chebyshev_node(&grid, k) - law->shift) - 1) /
            law->rate;

        fit[k] = expl(z * z) * erfcl(z);
    }
    chebyshev_transform(&grid, fit, 1);
    chebyshev_to_powers(fit, SCREENED_TERMS(wide), 1, 1, 0);
    for (int n = 0; n < SCREENED_TERMS(wide); n++)
        law->term[n] = (double)fit[n];
}
