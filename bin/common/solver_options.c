#include "common/solver_options.h"

#include "core/text_reader.h"

#include <stdlib.h>

/* No plan comes near this size. */
#define MAX_PLAN_BYTES ((size_t)1 << 20)

const struct flag solver_flags[] = {
    {"--accuracy", FLAG_POSITIVE, offsetof(struct solver_options, accuracy),
     "X", "the relative rms force error (1e-5)"},
    {"--abs-accuracy", FLAG_POSITIVE,
     offsetof(struct solver_options, abs_accuracy), "X",
     "the rms force error in the input's units"},
    {"--method", FLAG_CHOICE, offsetof(struct solver_options, method),
     "auto|direct|mmm1d|ewald|p3m", "the method (auto)"},
    {"--precision", FLAG_CHOICE, offsetof(struct solver_options, precision),
     "auto|mixed|double", "the arithmetic (auto)"},
    {"--plan", FLAG_TEXT, offsetof(struct solver_options, plan), "FILE",
     "use a saved plan in place of tuning"},
    {0}};

const struct flag repeat_flags[] = {
    {"--repeat", FLAG_COUNT, offsetof(struct solver_options, repeat), "N",
     "time N more evaluations of the forces"},
    {0}};

svante_status read_plan_file(struct tool *tool, const char *path,
                             struct plan_file *file)
{
    struct text_reader reader;
    svante_status status = text_open_path(&reader, path, &tool->message);

    if (status == SVANTE_OK) {
        file->name = reader.name;
        status = text_read_rest(&reader, MAX_PLAN_BYTES, "a plan", &file->text);
    }
    text_close(&reader);
    return status;
}

static svante_status load_plan(struct tool *tool, const char *path,
                               svante_coulomb *solver)
{
    struct plan_file file = {0};
    svante_status status = read_plan_file(tool, path, &file);

    if (status == SVANTE_OK)
        status = tool_check(
            tool, svante_coulomb_parse_plan(solver, file.text.data, file.name));
    free(file.text.data);
    return status;
}

static svante_status configure(const struct solver_options *options,
                               double prefactor, svante_coulomb *solver)
{
    TRY(svante_coulomb_set_prefactor(solver, prefactor));
    TRY(svante_coulomb_set_method(solver,
                                  (svante_coulomb_method)options->method));
    TRY(svante_coulomb_set_precision(solver,
                                     (svante_precision)options->precision));
    if (options->accuracy > 0.0 || options->abs_accuracy > 0.0)
        TRY(svante_coulomb_set_accuracy(solver, options->accuracy,
                                        options->abs_accuracy));
    for (int i = 0; i < PLAN_PARAMETERS; i++)
        if (!isnan(options->fixed.value[i]))
            TRY(svante_coulomb_fix_parameter(
                solver, (svante_coulomb_parameter)i, options->fixed.value[i]));
    return SVANTE_OK;
}

svante_status configure_solver(struct tool *tool,
                               const struct solver_options *options,
                               double prefactor, svante_coulomb *solver)
{
    const svante_status status = configure(options, prefactor, solver);

    /* An accuracy that no input could have is bad usage. */
    if (status != SVANTE_OK)
        tool->exit_status = EXIT_USAGE;
    CALL(tool, status);
    return options->plan ? load_plan(tool, options->plan, solver) : SVANTE_OK;
}
