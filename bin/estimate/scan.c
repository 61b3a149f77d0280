/* The parameter that --scan varies. */
#include "core/number.h"
#include "estimate/state.h"

#include <string.h>

#define MAX_SCAN_POINTS 100000

/* A mesh keeps the proportions that it was given. */
void set_scanned(const struct state *state, double value,
                 struct parameters *parameters)
{
    const int scanned = state->scanned;
    const double *given = state->given.value + scanned;
    const bool whole =
        scanned == SVANTE_MMM1D_BESSEL_CUTOFF || scanned >= SVANTE_P3M_MESH_A;

    for (int i = scanned == SVANTE_P3M_MESH_A ? 2 : 0; i >= 0; i--) {
        const double scaled =
            i && given[0] > 0 ? fmax(value * given[i] / given[0], 1.0) : value;

        parameters->value[scanned + i] = whole ? round(scaled) : scaled;
    }
}

svante_status parse_scan(struct tool *tool, struct state *state)
{
    struct assignment parts = split_assignment(state->scan);
    char *name = parts.name;

    if (!*name || !parse_range(parts.rest, MAX_SCAN_POINTS, &state->range))
        return FAIL_USAGE(tool,
                          "--scan: \"%.60s\" is not PARAM=FROM:TO:COUNT with a "
                          "count from 1 to %d",
                          state->scan, MAX_SCAN_POINTS);
    for (char *c = name; (c = strchr(c, '_'));)
        *c = '-';
    for (int i = SVANTE_P3M_ORDER; i >= 0; i--)
        if (same_word(name, parameter_flag(i)))
            state->scanned = i;
    if (state->scanned < 0)
        return FAIL_USAGE(
            tool,
            "--scan: \"%.40s\" is not one of switch-radius, bessel-cutoff, "
            "pair-error, r-cut, alpha, mesh and cao",
            name);
    if (isnan(state->given.value[state->scanned]))
        set_scanned(state, state->range.from, &state->given);
    return SVANTE_OK;
}
