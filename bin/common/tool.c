#include "common/tool.h"

#include "common/crew.h"
#include "common/tool_parts.h"

static const struct flag common_flags[] = {
    {"--device", FLAG_TEXT, offsetof(struct tool, device), "auto|cpu|cuda[:N]",
     "where to run (auto)"},
    {"--threads", FLAG_COUNT, offsetof(struct tool, threads), "N",
     "CPU threads (all)"},
    {"--vector-level", FLAG_TEXT, offsetof(struct tool, vector_level),
     "auto|avx512|avx2|baseline|scalar", "CPU kernels (auto)"},
    {"--json", FLAG_SWITCH, offsetof(struct tool, json), "",
     "print one JSON object"},
    {"-o", FLAG_TEXT, offsetof(struct tool, output), "FILE",
     "write the result there; - is standard output"},
    {"--quiet", FLAG_SWITCH, offsetof(struct tool, quiet), "",
     "no summary, warnings or progress"},
    {"--verbose", FLAG_SWITCH, offsetof(struct tool, verbose), "",
     "show the library's log"},
    {"--help", FLAG_SWITCH, offsetof(struct tool, help), "", "show this"},
    {"--version", FLAG_SWITCH, offsetof(struct tool, version), "",
     "show the version"},
    {0}};

svante_status tool_check(struct tool *tool, svante_status status)
{
    if (status != SVANTE_OK)
        message_set(&tool->message, "%s",
                    svante_context_message(tool->context));
    return status;
}

svante_status tool_open_device(struct tool *tool)
{
    crew_announce((struct step){.kind = STEP_OPEN_DEVICE});
    TRY(crew_agree(tool, tool_check(tool, svante_context_set_device(
                                              tool->context, tool->device))));
    return tool_check(tool,
                      svante_context_get_device(tool->context, &tool->device));
}

static svante_status set_up_context(struct tool *tool)
{
    CALL(tool, svante_context_set_threads(tool->context, (int)tool->threads));
    CALL(tool,
         svante_context_set_vector_level(tool->context, tool->vector_level));
    return listen_to_library(tool);
}

static svante_status make_context(struct tool *tool)
{
    const svante_status status = crew_create_context(&tool->context);

    if (status == SVANTE_ERROR_STATE)
        return FAIL(&tool->message, status,
                    "libsvante and libsvante-mpi are of different versions");
    if (status != SVANTE_OK)
        return FAIL(&tool->message, status, "%s", svante_status_string(status));
    return crew_agree(tool, set_up_context(tool));
}

static svante_status parse_and_run(struct tool *tool, int argc, char **argv,
                                   const struct tool_spec *spec, bool leads)
{
    struct flag_group groups[COUNT_OF(spec->groups) + 2] = {{0}};
    int count = 0;

    for (; count < COUNT_OF(spec->groups) && spec->groups[count].table; count++)
        groups[count] = spec->groups[count];
    groups[count] = (struct flag_group){common_flags, tool};
    TRY(parse_flags(argc, argv, groups, spec->takes_file ? &tool->file : NULL,
                    &tool->message));
    tool->quiet |= !leads;
    if (!tool->help && !tool->version) {
        TRY(make_context(tool));

        const svante_status status =
            (leads ? spec->run : crew_assist)(tool, spec->state);

        crew_dismiss();
        TRY(status);
    } else if (leads && tool->help) {
        printf("Usage: %s %s\n%s\n", tool->name, spec->usage, spec->purpose);
        print_flags(stdout, groups);
        printf("\nSee %s%s.\n", spec->manual ? spec->manual : tool->name,
               spec->manual ? "" : "(1)");
    } else if (leads) {
        printf("%s %s\n", tool->name, svante_version());
    }
    return finish_outputs(tool);
}

static int exit_status_of(svante_status status)
{
    switch (status) {
    case SVANTE_OK:
        return 0;
    case SVANTE_ERROR_ARGUMENT:
    case SVANTE_ERROR_DATA:
    case SVANTE_ERROR_UNSUPPORTED:
    case SVANTE_ERROR_IO:
    case SVANTE_ERROR_FORMAT:
        return EXIT_USAGE;
    default:
        return EXIT_COMPUTATION;
    }
}

int tool_main(int argc, char **argv, const struct tool_spec *spec)
{
    reserve_standard_files();

    const bool leads = crew_start();
    char name[64];
    struct tool tool = {.name = name,
                        .device = "auto",
                        .vector_level = "auto",
                        .started = wall_seconds(),
                        .bar_percent = -1};

    (void)snprintf(name, sizeof name, "%s%s", spec->name, crew_suffix);
    protect_outputs();

    const svante_status status = parse_and_run(&tool, argc, argv, spec, leads);

    erase_bar(&tool);
    if (status != SVANTE_OK && leads)
        say_line(&tool, "", tool.message.text);
    discard_outputs();
    if (spec->clean_up)
        spec->clean_up(spec->state);
    svante_context_destroy(tool.context);
    return crew_finish(tool.exit_status ? tool.exit_status
                                        : exit_status_of(status));
}
