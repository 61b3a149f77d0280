#include "common/pbc.h"

#include "core/number.h"

#include <string.h>

svante_status parse_pbc(struct tool *tool, const char *text, unsigned *periodic)
{
    static const char letters[] = "xyzXYZ";

    *periodic = 0;
    if (same_word(text, "none"))
        return SVANTE_OK;
    if (!*text || text[strspn(text, letters)])
        return FAIL_USAGE(
            tool, "--pbc: \"%.40s\" is neither none nor made of x, y and z",
            text);
    for (; *text; text++)
        *periodic |= 1U << (strchr(letters, *text) - letters) % 3;
    return SVANTE_OK;
}
