/* MMM1D's pair-error bound. */
#include "support/tap.h"

/* 8 pi times the sum of p K1(2 pi p rho) over p > cutoff, which is the force
 * that is left out at z = 0 for period 1; from mpmath at 30 digits. */
static const struct {
    double rho;
    int cutoff;
    double truth;
} cases[] = {
    {1.0, 0, 0.0248698431004},    {1.0, 1, 6.39265889433e-5},
    {1.0, 30, 1.79976373294e-83}, {0.5, 3, 0.000133995569483},
    {0.25, 8, 7.17415165835e-5},  {0.05, 1, 287.245957479},
    {0.05, 60, 8.0581824546e-6},  {0.01, 0, 9800.02403803},
    {0.01, 200, 0.102040373006},
};

static void bound_is_tight(svante_context *context)
{
    static const double periods[] = {1e-3, 1.0, 640.0};

    for (int i = 0; i < COUNT_OF(cases); i++)
        for (int k = 0; k < COUNT_OF(periods); k++) {
            const double period = periods[k], radius = cases[i].rho * period;
            const double truth = cases[i].truth / square(period);
            int64_t enough = -1, too_few = -1;
            double bound = 0.0;

            MUST(svante_mmm1d_estimate(context, period, radius, cases[i].cutoff,
                                       &bound));
            tap_ok(bound >= truth && bound <= 2 * truth,
                   "rho %g, cutoff %d, period %g: %.3f times the truth",
                   cases[i].rho, cases[i].cutoff, period, bound / truth);
            MUST(svante_mmm1d_find_cutoff(context, period, radius, bound,
                                          &enough));
            MUST(svante_mmm1d_find_cutoff(context, period, radius,
                                          nextafter(bound, 0.0), &too_few));
            tap_ok(enough == cases[i].cutoff && too_few == enough + 1,
                   "and the cutoff is the least that reaches it");
        }
}

static void bad_parameters(svante_context *context)
{
    double error = 0.0;
    int64_t cutoff = 0;

    tap_refused(context, svante_mmm1d_estimate(context, 0.0, 1.0, 3, &error),
                SVANTE_ERROR_ARGUMENT, "the period, 0,");
    tap_refused(context, svante_mmm1d_estimate(context, 2.0, 2.5, 3, &error),
                SVANTE_ERROR_ARGUMENT, "at most the period");
    tap_refused(context, svante_mmm1d_estimate(context, 2.0, NAN, 3, &error),
                SVANTE_ERROR_ARGUMENT, "switch radius");
    tap_refused(context, svante_mmm1d_estimate(context, 2.0, 1.0, -1, &error),
                SVANTE_ERROR_ARGUMENT, "negative");
    tap_refused(context, svante_mmm1d_estimate(context, 2.0, 1e-300, 1, &error),
                SVANTE_ERROR_ARGUMENT, "overflows");
    tap_refused(context,
                svante_mmm1d_find_cutoff(context, 2.0, 1.0, 0.0, &cutoff),
                SVANTE_ERROR_ARGUMENT, "not a positive number");
    tap_refused(context,
                svante_mmm1d_find_cutoff(context, 2.0, 1e-12, 1e-9, &cutoff),
                SVANTE_ERROR_ACCURACY, "raise the switch radius");
}

int main(void)
{
    ON_CPU(bound_is_tight);
    ON_CPU(bad_parameters);
    return tap_done();
}
