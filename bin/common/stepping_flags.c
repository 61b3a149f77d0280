#include "common/stepping_flags.h"

#include "core/number.h"

#include <stdlib.h>

#define DEFAULT_ATOL 1e-10
#define OPTION(member) offsetof(struct stepping_options, member)

const struct flag stepping_flags[] = {
    {"--method", FLAG_CHOICE, OPTION(method),
     "auto|radau|rosenbrock|exp4|exprb43|rkc|rk", "how to step (auto)"},
    {"--rtol", FLAG_REAL, OPTION(rtol), "X", "relative tolerance (1e-6)"},
    {"--atol", FLAG_TEXTS, OPTION(atols), "[NAME=]X",
     "absolute tolerance, of all variables or one (1e-10)"},
    {"--max-steps", FLAG_COUNT, OPTION(max_steps), "N",
     "give a system up after N steps in a global step"},
    {"--min-step", FLAG_POSITIVE, OPTION(min_step), "DT",
     "give up a system that needs shorter steps"},
    {"--max-step", FLAG_POSITIVE, OPTION(max_step), "DT", "the longest step"},
    {"--fixed-step", FLAG_POSITIVE, OPTION(fixed_step), "DT",
     "steps of this length, without error control"},
    {"--max-memory", FLAG_POSITIVE, OPTION(max_memory), "BYTES",
     "the most GPU memory to hold"},
    {"--gpu-lanes", FLAG_COUNT, OPTION(gpu_lanes), "N",
     "GPU threads to a system: 1, 2, 4, 8, 16 or 32"},
    {0}};

/* A tolerance by name holds wherever a plain one stands among the flags. */
static svante_status read_atols(struct tool *tool, const struct growing *texts,
                                const struct vocabulary *words,
                                const struct table_names *variables,
                                double *atol)
{
    const int count = variables->count;
    double common = DEFAULT_ATOL;

    for (int k = 0; k < count; k++)
        atol[k] = NAN;
    for (int k = 0; flag_text(texts, k); k++) {
        const struct assignment parts = split_assignment(flag_text(texts, k));
        double value = 0.0;
        int index = 0;

        if (!parse_real(parts.rest, &value) || !isfinite(value) || value < 0)
            return FAIL_USAGE(tool,
                              "--atol: \"%.60s\" is not X or NAME=X with a "
                              "finite X of 0 or more",
                              flag_text(texts, k));
        if (*parts.name)
            TRY(find_flag_name(tool, variables, "--atol", words->variable,
                               parts.name, &index));
        *(*parts.name ? &atol[index] : &common) = value;
    }
    for (int k = 0; k < count; k++)
        if (isnan(atol[k]))
            atol[k] = common;
    return SVANTE_OK;
}

static svante_status set_tolerances(struct tool *tool,
                                    const struct stepping_options *options,
                                    const struct vocabulary *words,
                                    const struct table_names *variables,
                                    svante_ode *ode)
{
    const size_t bytes = (size_t)variables->count * sizeof(double);
    double *atol = malloc(bytes);

    if (!atol)
        return FAIL_HOST_MEMORY(&tool->message, bytes);

    svante_status status =
        read_atols(tool, &options->atols, words, variables, atol);

    if (status == SVANTE_OK)
        status = tool_check(tool, svante_ode_set_tolerances_by_variable(
                                      ode, options->rtol, atol));
    free(atol);
    /* No computation has failed: the request is one that none could meet. */
    return status == SVANTE_ERROR_ACCURACY ? SVANTE_ERROR_ARGUMENT : status;
}

svante_status stepping_apply(struct tool *tool,
                             const struct stepping_options *options,
                             const struct vocabulary *words,
                             const struct table_names *variables,
                             svante_ode *ode)
{
    const double values[] = {
        [SVANTE_ODE_MAX_STEPS] = (double)options->max_steps,
        [SVANTE_ODE_MIN_STEP] = options->min_step,
        [SVANTE_ODE_MAX_STEP] = options->max_step,
        [SVANTE_ODE_FIXED_STEP] = options->fixed_step,
        [SVANTE_ODE_MAX_BYTES] = options->max_memory,
        [SVANTE_ODE_GPU_LANES] = (double)options->gpu_lanes};

    CALL(tool, svante_ode_set_method(ode, (svante_ode_method)options->method));
    for (int k = 0; k < COUNT_OF(values); k++)
        CALL(tool, svante_ode_set_option(ode, (svante_ode_option)k, values[k]));
    return set_tolerances(tool, options, words, variables, ode);
}

void stepping_options_free(struct stepping_options *options)
{
    free(options->atols.data);
}
