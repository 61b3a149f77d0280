/* A utility's output files, which appear whole or not at all. */
#include "common/tool_parts.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* Static, so that a signal handler can remove what is unfinished. */
static struct atomic_file outputs[OUTPUT_KINDS];

svante_status tool_open_output(struct tool *tool, enum output_kind kind,
                               const char *path, FILE **stream)
{
    TRY(atomic_open(&outputs[kind], path, &tool->message));
    for (enum output_kind other = 0; other < OUTPUT_KINDS; other++)
        if (other != kind && outputs[other].temporary[0] &&
            same_path(outputs[other].destination, outputs[kind].destination))
            return FAIL_USAGE(tool, "two outputs both name %.200s", path);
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

void protect_outputs(void)
{
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};

    for (int i = 0; i < COUNT_OF(fatal); i++)
        if (signal(fatal[i], remove_unfinished) == SIG_IGN)
            (void)signal(fatal[i], SIG_IGN);
    /* A file size limit then fails the write, like a full disk. */
    (void)signal(SIGXFSZ, SIG_IGN);
}

/* Each opens the wrong way round, so that using it fails as it would have. */
void reserve_standard_files(void)
{
    for (int file = STDIN_FILENO; file <= STDERR_FILENO; file++)
        if (fcntl(file, F_GETFD) < 0)
            (void)open("/dev/null", file == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

static svante_status check_stream(struct tool *tool, FILE *stream,
                                  const char *name)
{
    if (fflush(stream) == 0 && !ferror(stream))
        return SVANTE_OK;
    tool->exit_status = EXIT_COMPUTATION;
    return FAIL(&tool->message, SVANTE_ERROR_IO, "%s: cannot write: %s", name,
                strerror(errno));
}

svante_status tool_check_outputs(struct tool *tool)
{
    for (int kind = 0; kind < OUTPUT_KINDS; kind++)
        if (outputs[kind].stream)
            TRY(check_stream(tool, outputs[kind].stream, outputs[kind].name));
    return SVANTE_OK;
}

svante_status tool_commit_outputs(struct tool *tool)
{
    TRY(tool_check_outputs(tool));
    for (int kind = 0; kind < OUTPUT_KINDS; kind++)
        if (outputs[kind].stream && outputs[kind].stream != stdout &&
            atomic_commit(&outputs[kind], &tool->message) != SVANTE_OK) {
            tool->exit_status = EXIT_COMPUTATION;
            return SVANTE_ERROR_IO;
        }
    return SVANTE_OK;
}

svante_status finish_outputs(struct tool *tool)
{
    TRY(tool_commit_outputs(tool));
    return check_stream(tool, stdout, "standard output");
}

void discard_outputs(void)
{
    for (int kind = 0; kind < OUTPUT_KINDS; kind++)
        atomic_discard(&outputs[kind]);
}
