/* The force of the terms left out is largest at z = 0 and the least rho, where
 * it is 8 pi times the sum of p K1(2 pi p rho). K1(x) lies below
 * sqrt(pi / 2x) exp(-x) (1 + 3 / 8x) (DLMF 10.40(ii)); p times that falls with
 * p, so its integral bounds the far end of the sum. */
#include "coulomb/mmm1d_error.h"

#include "core/context.h"
#include "core/number.h"

#include <inttypes.h>
#include <svante/coulomb.h>

#define SUMMED_TERMS 8

/* Keeps the result above a sum that someone else has rounded. */
#define MARGIN 1.001

double bessel_tail(double rho, int64_t cutoff)
{
    const double step = 2 * M_PI * rho;
    double x = 0.0, sum = 0.0;

    for (int k = 1; k <= SUMMED_TERMS; k++) {
        x = step * ((double)cutoff + k);
        sum += exp(-x) * (x + 0.375) / sqrt(x);
    }
    sum += (sqrt(x) * exp(-x) + 0.875 * sqrt(M_PI) * erfc(sqrt(x))) / step;
    return MARGIN * 8 * M_PI * sqrt(M_PI / 2) * sum / step;
}

static int64_t first_cutoff_within(double rho, double unit, double error,
                                   int64_t limit)
{
    int64_t low = 0, high = limit + 1;

    while (low < high) {
        const int64_t middle = (low + high) / 2;

        if (bessel_tail(rho, middle) * unit <= error)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

int64_t bessel_cutoff_for(double rho, double error, int64_t limit)
{
    return first_cutoff_within(rho, 1.0, error, limit);
}

double bessel_reach(int64_t cutoff, double error)
{
    /* Beyond this the first term underflows. */
    double low = 0.0, high = 128.0 / (double)(cutoff + 1);

    for (int halving = 0; halving < 16; halving++) {
        const double middle = (low + high) / 2;

        if (bessel_tail(middle, cutoff) <= error)
            high = middle;
        else
            low = middle;
    }
    return high;
}

svante_status check_switch_radius(double switch_radius, double period,
                                  struct message *message)
{
    if (!(period > 0.0 && isnormal(period * period)))
        return FAIL(
            message, SVANTE_ERROR_ARGUMENT,
            "the period, %s, is not a positive number whose square is finite",
            format_real(period).text);
    if (!(switch_radius > 0.0 && switch_radius <= period))
        return FAIL(
            message, SVANTE_ERROR_ARGUMENT,
            "the switch radius, %s, must be above 0 and at most the period, %s",
            format_real(switch_radius).text, format_real(period).text);
    return SVANTE_OK;
}

svante_status svante_mmm1d_estimate(svante_context *context, double period,
                                    double switch_radius, int64_t bessel_cutoff,
                                    double *pair_error)
{
    if (!context)
        return SVANTE_ERROR_ARGUMENT;
    if (!pair_error)
        return FAIL_NULL(&context->message, pair_error);
    TRY(check_switch_radius(switch_radius, period, &context->message));
    if (bessel_cutoff < 0)
        return FAIL(&context->message, SVANTE_ERROR_ARGUMENT,
                    "the Bessel cutoff, %" PRId64 ", is negative",
                    bessel_cutoff);

    const double error = bessel_tail(switch_radius / period, bessel_cutoff) *
                         (1 / square(period));

    if (!isfinite(error))
        return FAIL(
            &context->message, SVANTE_ERROR_ARGUMENT,
            "the switch radius, %s, is so small that the pair error overflows",
            format_real(switch_radius).text);
    *pair_error = error;
    return SVANTE_OK;
}

svante_status svante_mmm1d_find_cutoff(svante_context *context, double period,
                                       double switch_radius, double pair_error,
                                       int64_t *bessel_cutoff)
{
    if (!context)
        return SVANTE_ERROR_ARGUMENT;
    if (!bessel_cutoff)
        return FAIL_NULL(&context->message, bessel_cutoff);
    TRY(check_switch_radius(switch_radius, period, &context->message));
    if (!(pair_error > 0.0 && isfinite(pair_error)))
        return FAIL(&context->message, SVANTE_ERROR_ARGUMENT,
                    "the pair error, %s, is not a positive number",
                    format_real(pair_error).text);

    const int64_t cutoff = first_cutoff_within(
        switch_radius / period, 1 / square(period), pair_error, INT32_MAX);

    if (cutoff > INT32_MAX)
        return FAIL(&context->message, SVANTE_ERROR_ACCURACY,
                    "that pair error needs more than %d Bessel terms; raise "
                    "the switch radius",
                    INT32_MAX);
    *bessel_cutoff = cutoff;
    return SVANTE_OK;
}
