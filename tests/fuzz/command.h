/* What the targets that stand in for a utility share. */
#ifndef SVANTE_TESTS_FUZZ_COMMAND_H
#define SVANTE_TESTS_FUZZ_COMMAND_H

#include "common/tool.h"
#include "fuzz/target.h"

#include <string.h>

static inline struct tool quiet_tool(void)
{
    return (struct tool){.name = target_name,
                         .device = "cpu",
                         .vector_level = "auto",
                         .quiet = true,
                         .context = target_context(),
                         .bar_percent = -1};
}

/* Cuts a line at its blanks. The values point into it. */
static inline svante_status parse_line(struct tool *tool, char *line,
                                       const struct flag_group *groups,
                                       const char **file)
{
    char *words[256] = {""};
    int count = 1;

    for (char *word; count < COUNT_OF(words) && (word = strsep(&line, " \n"));)
        if (*word)
            words[count++] = word;
    return parse_flags(count, words, groups, file, &tool->message);
}

#endif
