/* The value of --pbc. */
#ifndef SVANTE_BIN_PBC_H
#define SVANTE_BIN_PBC_H

#include "common/tool.h"

svante_status parse_pbc(struct tool *tool, const char *text,
                        unsigned *periodic);

#endif
