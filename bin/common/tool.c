#include "common/tool.h"

#include "common/crew.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

#include <unistd.h>

#define BAR_WIDTH 30
#define BAR_DELAY_SECONDS 0.5

/* Static, so that a signal handler can remove what is unfinished. */
static struct atomic_file outputs[OUTPUT_KINDS];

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

static void erase_bar(struct tool *tool)
{
    if (tool->bar_percent >= 0)
        (void)fputs("\r\033[K", stderr);
    tool->bar_percent = -1;
}

static bool has_bar(const struct tool *tool)
{
    return !tool->quiet && isatty(STDERR_FILENO);
}

void tool_show_progress(struct tool *tool, const char *task, double fraction,
                        const char *note)
{
    static const char full[BAR_WIDTH + 1] = "##############################";
    const int percent = (int)(100 * fraction);

    if (percent >= 100)
        erase_bar(tool);
    else if ((percent != tool->bar_percent || *note) &&
             wall_seconds() - tool->started > BAR_DELAY_SECONDS &&
             has_bar(tool)) {
        (void)fprintf(stderr, "\r%-9s [%-*.*s] %2d%%%s\033[K", task, BAR_WIDTH,
                      percent * BAR_WIDTH / 100, full, percent, note);
        tool->bar_percent = percent;
    }
}

static int draw_bar(void *tool, const char *task, double fraction)
{
    tool_show_progress(tool, task, fraction, "");
    return 0;
}

svante_status tool_follow_library(struct tool *tool, bool follows)
{
    return tool_check(
        tool,
        svante_context_set_progress(
            tool->context, follows && has_bar(tool) ? draw_bar : NULL, tool));
}

static void say(struct tool *tool, const char *kind, const char *line)
{
    erase_bar(tool);
    (void)fprintf(stderr, "%s: %s%s\n", tool->name, kind, line);
}

static void show_log(void *user, svante_log_level level, const char *line)
{
    say(user, level == SVANTE_LOG_WARNING ? "warning: " : "", line);
}

void tool_warn(struct tool *tool, const char *format, ...)
{
    char line[sizeof tool->message.text];
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (!tool->quiet)
        say(tool, "warning: ", line);
}

void print_row(FILE *stream, const char *label, const char *format, ...)
{
    va_list arguments;

    (void)fprintf(stream, "%-17s", label);
    va_start(arguments, format);
    (void)vfprintf(stream, format, arguments);
    va_end(arguments);
    (void)fputc('\n', stream);
}

void print_cell(FILE *stream, int digits, double value)
{
    if (isnan(value))
        (void)fprintf(stream, " %9s", "-");
    else
        (void)fprintf(stream, " %9.*g", digits, value);
}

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

svante_status tool_open_output(struct tool *tool, enum output_kind kind,
                               const char *path, FILE **stream)
{
    TRY(atomic_open(&outputs[kind], path, &tool->message));
    *stream = outputs[kind].stream;
    return SVANTE_OK;
}

bool same_path(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

svante_status tool_check_stdout(struct tool *tool, const char *flag,
                                const char *path)
{
    if (tool->json && same_path(path, "-"))
        return FAIL_USAGE(
            tool, "--json and %s - both want standard output; name a file",
            flag);
    return SVANTE_OK;
}

svante_status tool_open_report(struct tool *tool, FILE **stream)
{
    *stream = tool->json ? stdout : tool_summary_stream(tool);
    return tool->output
               ? tool_open_output(tool, OUTPUT_MAIN, tool->output, stream)
               : SVANTE_OK;
}

FILE *tool_summary_stream(struct tool *tool)
{
    erase_bar(tool);
    if (tool->quiet || tool->json)
        return NULL;
    for (int kind = 0; kind < OUTPUT_KINDS; kind++)
        if (outputs[kind].stream == stdout) {
            (void)fflush(stdout);
            return stderr;
        }
    return stdout;
}

static void remove_unfinished(int signal_number)
{
    for (int kind = 0; kind < OUTPUT_KINDS; kind++)
        if (outputs[kind].temporary[0])
            unlink(outputs[kind].temporary);
    (void)signal(signal_number, SIG_DFL);
    (void)raise(signal_number);
}

static void handle_signals(void)
{
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};

    for (int i = 0; i < COUNT_OF(fatal); i++)
        if (signal(fatal[i], remove_unfinished) == SIG_IGN)
            (void)signal(fatal[i], SIG_IGN);
    /* A file size limit then fails the write, like a full disk. */
    (void)signal(SIGXFSZ, SIG_IGN);
}

static svante_status set_up_context(struct tool *tool)
{
    CALL(tool, svante_context_set_threads(tool->context, (int)tool->threads));
    CALL(tool,
         svante_context_set_vector_level(tool->context, tool->vector_level));
    if (!tool->quiet)
        CALL(tool, svante_context_set_log(tool->context,
                                          tool->verbose ? SVANTE_LOG_DEBUG
                                                        : SVANTE_LOG_WARNING,
                                          show_log, tool));
    return tool_follow_library(tool, true);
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

svante_status tool_commit_outputs(struct tool *tool)
{
    for (int kind = 0; kind < OUTPUT_KINDS; kind++)
        if (outputs[kind].stream && outputs[kind].stream != stdout &&
            atomic_commit(&outputs[kind], &tool->message) != SVANTE_OK) {
            tool->exit_status = EXIT_COMPUTATION;
            return SVANTE_ERROR_IO;
        }
    return SVANTE_OK;
}

static svante_status finish_output(struct tool *tool)
{
    TRY(tool_commit_outputs(tool));
    if (fflush(stdout) == 0 && !ferror(stdout))
        return SVANTE_OK;
    tool->exit_status = EXIT_COMPUTATION;
    return FAIL(&tool->message, SVANTE_ERROR_IO,
                "standard output: cannot write: %s", strerror(errno));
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
    return finish_output(tool);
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
    const bool leads = crew_start();
    char name[64];
    struct tool tool = {.name = name,
                        .device = "auto",
                        .vector_level = "auto",
                        .started = wall_seconds(),
                        .bar_percent = -1};

    (void)snprintf(name, sizeof name, "%s%s", spec->name, crew_suffix);
    handle_signals();

    const svante_status status = parse_and_run(&tool, argc, argv, spec, leads);

    erase_bar(&tool);
    if (status != SVANTE_OK && leads)
        say(&tool, "", tool.message.text);
    for (int kind = 0; kind < OUTPUT_KINDS; kind++)
        atomic_discard(&outputs[kind]);
    if (spec->clean_up)
        spec->clean_up(spec->state);
    svante_context_destroy(tool.context);
    return crew_finish(tool.exit_status ? tool.exit_status
                                        : exit_status_of(status));
}
