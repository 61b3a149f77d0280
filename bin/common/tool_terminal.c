/* What a utility shows to a person: progress, warnings and aligned rows. */
#include "common/tool_parts.h"

#include <string.h>
#include <unistd.h>

#define BAR_WIDTH 30
#define BAR_DELAY_SECONDS 0.5

void erase_bar(struct tool *tool)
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

void say_line(struct tool *tool, const char *kind, const char *line)
{
    erase_bar(tool);
    (void)fprintf(stderr, "%s: %s%s\n", tool->name, kind, line);
}

static void show_delayed(struct tool *tool)
{
    if (*tool->delayed.text)
        say_line(tool, "warning: ", tool->delayed.text);
    *tool->delayed.text = '\0';
}

static void show_log(void *user, svante_log_level level, const char *line)
{
    struct tool *tool = user;

    show_delayed(tool);
    if (level == SVANTE_LOG_WARNING && tool->delays_warnings)
        message_set(&tool->delayed, "%s", line);
    else
        say_line(tool, level == SVANTE_LOG_WARNING ? "warning: " : "", line);
}

svante_status tool_check_delayed(struct tool *tool, svante_status status)
{
    const char *error = tool->message.text;

    /* The error may have been cut shorter. */
    if (tool_check(tool, status) != SVANTE_OK &&
        strncmp(tool->delayed.text, error, strlen(error)) == 0)
        *tool->delayed.text = '\0';
    show_delayed(tool);
    tool->delays_warnings = false;
    return status;
}

svante_status listen_to_library(struct tool *tool)
{
    if (!tool->quiet)
        CALL(tool, svante_context_set_log(tool->context,
                                          tool->verbose ? SVANTE_LOG_DEBUG
                                                        : SVANTE_LOG_WARNING,
                                          show_log, tool));
    return tool_follow_library(tool, true);
}

void tool_warn(struct tool *tool, const char *format, ...)
{
    struct message harmless;
    char line[sizeof harmless.text];
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    message_set(&harmless, "%s", line);
    if (!tool->quiet)
        say_line(tool, "warning: ", harmless.text);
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
