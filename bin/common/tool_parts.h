/* What tool_main needs of the files beside it. */
#ifndef SVANTE_BIN_TOOL_PARTS_H
#define SVANTE_BIN_TOOL_PARTS_H

#include "common/tool.h"

/* tool_terminal.c */
void erase_bar(struct tool *tool);
void say_line(struct tool *tool, const char *kind, const char *line);
svante_status listen_to_library(struct tool *tool);

/* tool_outputs.c: keeps a file from taking the place of a closed standard one,
 * and so from getting its text. */
void reserve_standard_files(void);

/* Lets a fatal signal remove what is unfinished. */
void protect_outputs(void);
svante_status finish_outputs(struct tool *tool);
void discard_outputs(void);

#endif
