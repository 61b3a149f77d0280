/* The entries of @ lines. As in XPPAUT, a name counts by how it starts, and the
 * last entry wins. */
#include "ode/xpp_scope.h"

struct option_walk {
    size_t next_line;
    const char *cursor;
    struct span name, value;
};

/* Also moves the scope to the entry's line. */
static bool next_option(struct xpp_scope *scope, struct option_walk *walk)
{
    const struct line *lines = (const struct line *)scope->lines.data;
    struct span entry;

    while (!walk->cursor || !xpp_next_entry(&walk->cursor, &entry)) {
        if (walk->next_line == scope->lines.used / sizeof *lines)
            return false;

        const struct line *line = &lines[walk->next_line++];

        walk->cursor = line->statement == STATEMENT_OPTIONS ? line->text : NULL;
        scope->line = line->number;
    }

    const char *equals = memchr(entry.text, '=', entry.length);
    const char *end = entry.text + entry.length;
    const char *value = equals ? equals + 1 : end;

    walk->name = (struct span){entry.text,
                               (size_t)((equals ? equals : end) - entry.text)};
    walk->value = (struct span){value, (size_t)(end - value)};
    return true;
}

static struct formula *time_option(struct xpp_scope *scope, struct span name)
{
    if (xpp_starts_with(name, "total"))
        return &scope->total_time;
    if (xpp_starts_with(name, "t0"))
        return &scope->first_time;
    if (xpp_starts_with(name, "dt") && !xpp_starts_with(name, "dtmin") &&
        !xpp_starts_with(name, "dtmax"))
        return &scope->step;
    return NULL;
}

static svante_status refuse_map(struct xpp_scope *scope)
{
    struct option_walk walk = {0};
    struct span method = {0};
    int64_t line = 0;

    while (next_option(scope, &walk))
        if (xpp_starts_with(walk.name, "meth")) {
            method = walk.value;
            line = scope->line;
        }
    if (!xpp_starts_with(method, "d"))
        return SVANTE_OK;
    scope->line = line;
    return REFUSE(scope,
                  "meth=%.*s: a map is not supported, and XPPAUT takes any "
                  "method that starts with d as discrete",
                  QUOTED(method));
}

svante_status xpp_read_options(struct xpp_scope *scope)
{
    struct option_walk walk = {0};

    TRY(refuse_map(scope));
    while (next_option(scope, &walk)) {
        struct formula *option = time_option(scope, walk.name);
        void *copy = NULL;

        if (!option)
            continue;
        if (!walk.value.length)
            return REFUSE(scope, "the option %.*s needs = and a value",
                          QUOTED(walk.name));
        if (*walk.cursor == ',' && is_digit(walk.cursor[1]))
            return REFUSE(scope,
                          "the value of %.*s has a comma; write a decimal "
                          "point",
                          QUOTED(walk.name));
        if (!xpp_is_word(walk.name, "total") && !xpp_is_word(walk.name, "t0") &&
            !xpp_is_word(walk.name, "dt"))
            xpp_warn(scope, "as in XPPAUT, the option %.*s is read as %.*s",
                     QUOTED(walk.name), option == &scope->total_time ? 5 : 2,
                     walk.name.text);
        TRY(xpp_keep(scope, walk.value.text, walk.value.length, &copy));
        *option = (struct formula){copy, scope->line};
    }
    return SVANTE_OK;
}

/* Options that are also likely names in a model. */
static bool is_xppaut_option(struct xpp_scope *scope, struct span name)
{
    static const char *const names[] = {
        "phi",  "theta", "xp",    "yp",     "zp",   "ds",    "lt",
        "xlo",  "xhi",   "ylo",   "yhi",    "xmin", "xmax",  "ymin",
        "ymax", "zmin",  "zmax",  "tol",    "nmax", "delay", "trans",
        "seed", "bound", "width", "height", "range"};

    for (int i = 0; i < COUNT_OF(names); i++)
        if (xpp_is_word(name, names[i]))
            return true;
    return time_option(scope, name) != NULL;
}

void xpp_warn_of_options(struct xpp_scope *scope)
{
    struct option_walk walk = {0};

    while (next_option(scope, &walk)) {
        const struct symbol *symbol = xpp_find(scope, walk.name, false);

        if (xpp_starts_with(walk.name, "fold"))
            xpp_warn(scope, "fold is ignored: variables are not wrapped into "
                            "a period");
        else if (xpp_starts_with(walk.name, "poimap"))
            xpp_warn(scope, "poimap is ignored: the whole trajectory is "
                            "computed, not a Poincare section");
        else if (symbol && !is_xppaut_option(scope, walk.name))
            xpp_warn(scope,
                     "as in XPPAUT, an @ entry does not set %.40s; use par or "
                     "init",
                     symbol->name);
    }
}
