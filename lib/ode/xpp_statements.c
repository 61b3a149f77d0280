/* From statements to symbols and start values. Formulas stay text until all
 * names are known. */
#include "ode/xpp_scope.h"

static svante_status add_start(struct xpp_scope *scope, struct span name,
                               const char *value, bool of_range)
{
    const struct start start = {name, {value, scope->line}, of_range};

    return growing_append(&scope->starts, &start, sizeof start, scope->message);
}

static svante_status define_function(struct xpp_scope *scope, struct span name,
                                     const char *formula)
{
    struct span arguments[MAX_ARGUMENTS];
    const char *at = name.text + name.length;
    struct symbol *function = NULL;
    void *copy = NULL;
    int count = 0;

    do {
        const struct span argument = xpp_name_at(at + 1);

        at = argument.text + argument.length;
        if (!argument.length || (*at != ',' && strncmp(at, ")=", 2) != 0))
            return REFUSE(scope,
                          "%.*s( must be followed by 0) or by the names of "
                          "arguments, and then =",
                          QUOTED(name));
        if (count == MAX_ARGUMENTS)
            return REFUSE(scope, "%.*s has more than %d arguments",
                          QUOTED(name), MAX_ARGUMENTS);
        for (int i = 0; i < count; i++)
            if (xpp_same_name(arguments[i], argument))
                return REFUSE(scope, "%.*s has the argument %.*s twice",
                              QUOTED(name), QUOTED(argument));
        arguments[count++] = argument;
    } while (*at == ',');
    TRY(xpp_define(scope, SYMBOL_FUNCTION, name, formula, &function));
    TRY(xpp_keep(scope, arguments, (size_t)count * sizeof *arguments, &copy));
    function->arguments = copy;
    function->argument_count = count;
    return SVANTE_OK;
}

/* The /dt= of dx/dt=. */
static bool ends_derivative(struct xpp_scope *scope, const char *text)
{
    if (*text != '/')
        return false;

    const struct span by = xpp_name_at(text + 1);

    if (!xpp_starts_with(by, "d") || by.text[by.length] != '=')
        return false;
    if (!xpp_is_word(by, "dt"))
        xpp_warn(scope, "as in XPPAUT, /%.*s is read as /dt", QUOTED(by));
    return true;
}

static svante_status read_definition(struct xpp_scope *scope, const char *text,
                                     bool of_range)
{
    const struct span left = {text, strcspn(text, "=")};
    const struct span name = xpp_name_at(text + (*text == '!'));
    const char *mark = name.text + name.length;
    struct symbol *symbol = NULL;

    if (!text[left.length] || !name.length || (*text == '!' && *mark != '='))
        return REFUSE(scope,
                      "\"%.40s\" is no definition and has no known keyword; a "
                      "comment starts with #",
                      text);

    const char *formula = text + left.length + 1;

    if (*mark == '=')
        return xpp_define(scope, *text == '!' ? SYMBOL_DERIVED : SYMBOL_FIXED,
                          name, formula, &symbol);
    if (strncmp(mark, "'=", 2) == 0)
        return xpp_define(scope, SYMBOL_VARIABLE, name, formula, &symbol);
    if (xpp_starts_with(name, "d") && ends_derivative(scope, mark))
        return xpp_define(scope, SYMBOL_VARIABLE,
                          (struct span){name.text + 1, name.length - 1},
                          formula, &symbol);
    if (strncmp(mark, "(0)=", 4) == 0)
        return add_start(scope, name, formula, of_range);
    if (*mark == '(')
        return define_function(scope, name, formula);
    if (strncmp(mark, "''", 2) == 0)
        return REFUSE(scope,
                      "%.*s is a higher derivative; write equations of first "
                      "order",
                      QUOTED(left));
    return REFUSE(scope,
                  "\"%.*s\" is none of x', dx/dt, x(0), f(x), a name in ASCII "
                  "or a known keyword",
                  QUOTED(left));
}

/* name=value, or a name alone for zero. */
static svante_status read_entry(struct xpp_scope *scope,
                                enum statement statement, const char *text)
{
    struct span name = {text, strcspn(text, "=")};
    const char *value = text[name.length] ? text + name.length + 1 : "0";
    struct symbol *symbol = NULL;

    if (statement == STATEMENT_AUXILIARY && !text[name.length])
        return REFUSE(scope, "aux needs a name, = and a formula");
    if (statement == STATEMENT_AUXILIARY)
        return xpp_define(scope, SYMBOL_AUXILIARY, name, value, &symbol);
    if (xpp_number_length(text))
        return REFUSE(scope,
                      "\"%.40s\" stands where a name belongs; write "
                      "name=value, with a decimal point",
                      text);
    if (!*value) {
        xpp_warn(scope, "as in XPPAUT, %.40s is read as %.40s0", text, text);
        value = "0";
    }
    if (statement != STATEMENT_STARTS)
        return xpp_define(scope,
                          statement == STATEMENT_NUMBERS ? SYMBOL_NUMBER
                                                         : SYMBOL_PARAMETER,
                          name, value, &symbol);
    if (name.length > 3 && strncmp(text + name.length - 3, "(0)", 3) == 0)
        name.length -= 3;
    return add_start(scope, name, value, false);
}

static svante_status read_member(struct xpp_scope *scope,
                                 enum statement statement, struct span text,
                                 const int *j, bool of_range)
{
    void *expanded = NULL;

    TRY(xpp_expand(scope, text, j));
    TRY(xpp_keep(scope, scope->expansion.data, scope->expansion.used,
                 &expanded));
    if (statement == STATEMENT_DEFINITION)
        return read_definition(scope, expanded, of_range);
    return read_entry(scope, statement, expanded);
}

static int step_of(struct range range)
{
    return range.last < range.first ? -1 : 1;
}

/* A definition or an entry. Without a range of its own it takes that of its
 * block, or else, if it has a j, that of an earlier entry in its list. */
static svante_status read_piece(struct xpp_scope *scope,
                                enum statement statement, struct span text,
                                const int *block_j, struct range *range)
{
    struct range own = {0};

    TRY(xpp_find_range(scope, text, &own));
    if (own.given && block_j)
        return REFUSE(scope, "a range cannot stand inside a %% block");
    if (own.given && range->given)
        xpp_warn(scope, "each range of this list is read, though XPPAUT takes "
                        "only one to a line");
    if (own.given)
        *range = own;
    else if (!range->given || !memchr(text.text, '[', text.length))
        return read_member(scope, statement, text, block_j, false);
    for (int j = range->first; j != range->last + step_of(*range);
         j += step_of(*range))
        TRY(read_member(scope, statement, text, &j, true));
    return SVANTE_OK;
}

/* A title or a rule without its #, which XPPAUT skips too. What could be the
 * rest of a formula is not taken for one. */
static bool is_prose(const char *text)
{
    if (!text[strspn(text, "-=*_~ ")])
        return true;
    return *text != '-' && strchr(text, ' ') && !strpbrk(text, "=+*/^([");
}

static svante_status read_line(struct xpp_scope *scope, const struct line *line,
                               const int *block_j)
{
    const char *cursor = line->text;
    struct span piece = span_of(line->text);
    struct range range = {0};

    scope->line = line->number;
    TRY(xpp_spend(scope, piece.length + 1));
    if (line->statement == STATEMENT_DEFINITION && is_prose(line->text)) {
        xpp_warn(scope,
                 "as in XPPAUT, \"%.40s\" is skipped; a comment starts with #",
                 line->text);
        return SVANTE_OK;
    }
    switch (line->statement) {
    case STATEMENT_DEFINITION:
    case STATEMENT_AUXILIARY:
        return read_piece(scope, line->statement, piece, block_j, &range);
    case STATEMENT_PARAMETERS:
    case STATEMENT_NUMBERS:
    case STATEMENT_STARTS:
        while (xpp_next_entry(&cursor, &piece))
            TRY(read_piece(scope, line->statement, piece, block_j, &range));
        return SVANTE_OK;
    default:
        return SVANTE_OK;
    }
}

/* Moves *line from the start of the block to its last statement. */
static svante_status read_block(struct xpp_scope *scope,
                                const struct line **line,
                                const struct line *end_of_text)
{
    const struct line *start = *line, *end = start + 1;
    struct range range = {0};

    scope->line = start->number;
    TRY(xpp_find_range(scope, span_of(start->text), &range));
    if (!range.given)
        return REFUSE(scope, "a block starts with a range, as in %%[1..10]");
    while (end < end_of_text && end->statement != STATEMENT_BLOCK_END &&
           end->statement != STATEMENT_BLOCK_START)
        end++;
    if (end == end_of_text)
        xpp_warn(scope,
                 "this block has no closing %%, and takes all that follows");
    else if (end->statement == STATEMENT_BLOCK_START)
        return REFUSE(scope, "this block has no closing %% before the next");
    if (end == start + 1)
        return SVANTE_OK;
    for (int j = range.first; j != range.last + step_of(range);
         j += step_of(range))
        for (const struct line *inner = start + 1; inner < end; inner++)
            TRY(read_line(scope, inner, &j));
    *line = end - 1;
    return SVANTE_OK;
}

svante_status xpp_read_statements(struct xpp_scope *scope)
{
    const struct line *line = (const struct line *)scope->lines.data;

    if (!line)
        return SVANTE_OK;

    const struct line *end = line + scope->lines.used / sizeof *line;

    for (; line < end; line++)
        TRY(line->statement == STATEMENT_BLOCK_START
                ? read_block(scope, &line, end)
                : read_line(scope, line, NULL));
    return SVANTE_OK;
}
