/* From lines of text to statements: comments, continuation and keywords. */
#include "ode/xpp_scope.h"

#include <stdlib.h>

#define OPERATORS "=+-*/^<>&|!,([" /* blanks beside them separate nothing */

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " ");
}

void xpp_squeeze(char *text)
{
    char *to = text;

    for (const char *from = text; *from; from++)
        if (*from != ' ' ||
            (to > text && from[1] && !is_one_of(to[-1], OPERATORS) &&
             !is_one_of(from[1], OPERATORS ")]'; ")))
            *to++ = *from;
    while (to > text && to[-1] == ';')
        to--;
    *to = '\0';
}

bool xpp_next_entry(const char **cursor, struct span *entry)
{
    const char *start = *cursor + strspn(*cursor, " ,;"), *end = start;

    for (int depth = 0; *end && (depth > 0 || !is_one_of(*end, " ,;")); end++)
        depth += is_one_of(*end, "([") - is_one_of(*end, ")]");
    *entry = (struct span){start, (size_t)(end - start)};
    *cursor = end;
    return end > start;
}

static bool opens_block(const char *line)
{
    return *line == '%' && *skip_blanks(line + 1) == '[';
}

/* A line that starts with % is a comment too, but may end a block. */
static const char *comment_in(const char *line)
{
    if (*line == '"' || (*line == '%' && !opens_block(line)))
        return line + (*line == '%');
    return line + strcspn(line, "#");
}

static svante_status refuse_include(struct xpp_scope *scope, const char *line)
{
    static const char directive[] = "#include ";

    if (strncmp(line, directive, strlen(directive)) == 0 &&
        !strchr(skip_blanks(line + strlen(directive)), ' '))
        return REFUSE(scope, "#include is not supported; put the text of that "
                             "file in its place");
    return SVANTE_OK;
}

/* In XPPAUT any backslash in a comment makes the next line part of it. That is
 * followed only where the backslash ends a line that is all comment. */
enum backslash {
    BACKSLASH_NONE,
    BACKSLASH_STRAY,
    BACKSLASH_CONTINUES
};

static enum backslash backslash_in(const char *comment, bool whole_line)
{
    const char *last = strrchr(comment, '\\');

    if (!last)
        return BACKSLASH_NONE;
    return whole_line && !last[1] ? BACKSLASH_CONTINUES : BACKSLASH_STRAY;
}

/* Appends a line without its comment, and tells whether more is to come. */
static svante_status append_line(struct xpp_scope *scope, struct growing *text,
                                 enum backslash *backslash, bool *continues)
{
    const struct text_reader *reader = scope->reader;
    const char *line = reader->line, *comment = comment_in(line);
    const char *end = comment;

    if (*backslash == BACKSLASH_CONTINUES) {
        if (comment > line)
            xpp_warn(scope, "as in XPPAUT, this line is part of the comment "
                            "above, which ends in \\");
        comment = end = line;
    } else if (*backslash == BACKSLASH_STRAY && comment > line) {
        xpp_warn(scope, "this line is read, though XPPAUT would skip it "
                        "because of the \\ in the comment above");
    }
    *backslash = backslash_in(comment, comment == line);
    while (end > line && end[-1] == ' ')
        end--;
    *continues = end > line && end[-1] == '\\';
    if (*continues)
        *backslash = BACKSLASH_NONE;
    if (end > line && *line == '@' && strchr(comment, '='))
        xpp_warn(scope, "the text after # is a comment here, though XPPAUT "
                        "would take options from it");
    /* The reader trims an indentation, which may separate two entries. */
    if (text->used && line > reader->storage)
        TRY(growing_append(text, " ", 1, scope->message));
    TRY(xpp_spend(scope, (size_t)(end - line)));
    return growing_append(text, line, (size_t)(end - line) - *continues,
                          scope->message);
}

/* The text is left unused at the end of the file. */
static svante_status join_lines(struct xpp_scope *scope, struct growing *text,
                                enum backslash *backslash)
{
    struct text_reader *reader = scope->reader;
    bool continues = false;

    text->used = 0;
    do {
        TRY(text_next_line(reader));
        if (!reader->line && continues)
            return REFUSE(scope, "the text ends after a \\ that continues "
                                 "this line");
        if (!reader->line)
            return SVANTE_OK;
        if (!text->used)
            scope->line = reader->line_number;
        TRY(refuse_include(scope, reader->line));
        TRY(append_line(scope, text, backslash, &continues));
    } while (continues || !text->used);
    return growing_append(text, "", 1, scope->message);
}

/* Keywords are not reserved: "p = 1" and "b (x) = x" define p and b. */
static bool is_keyword(struct span word)
{
    const char *after = word.text + word.length, *next = skip_blanks(after);

    if (!word.length || (next == after && !is_one_of(*after, "{;") && *after))
        return false;
    return !is_one_of(*next, "='/([") || !strchr(next, '=');
}

static svante_status classify_keyword(struct xpp_scope *scope, struct span word,
                                      enum statement *statement)
{
    static const struct {
        const char *start, *usual;
        enum statement statement;
    } keywords[] = {
        {"p", "par", STATEMENT_PARAMETERS},  {"n", "num", STATEMENT_NUMBERS},
        {"i", "init", STATEMENT_STARTS},     {"au", "aux", STATEMENT_AUXILIARY},
        {"bn", "bndry", STATEMENT_BOUNDARY}, {"b", "bdry", STATEMENT_BOUNDARY},
        {"se", "set", STATEMENT_IGNORED},    {"on", "only", STATEMENT_IGNORED},
        {"end", "end", STATEMENT_IGNORED},   {"d", "done", STATEMENT_DONE}};
    const bool alone = !word.text[word.length];

    TRY(xpp_refuse_keyword(scope, word));
    for (int i = 0; i < COUNT_OF(keywords); i++) {
        const char *usual = keywords[i].usual;
        const bool whole = xpp_starts_with(word, usual);

        if (!xpp_starts_with(word, keywords[i].start) ||
            (keywords[i].statement == STATEMENT_DONE && !alone && !whole))
            continue;
        if (!whole && (word.length > strlen(usual) ||
                       !xpp_same_name(word, (struct span){usual, word.length})))
            xpp_warn(scope, "as in XPPAUT, %.*s is read as the keyword %s",
                     QUOTED(word), usual);
        *statement = keywords[i].statement;
        break;
    }
    return SVANTE_OK;
}

/* Sets *skipped to the length of the keyword. */
static svante_status classify(struct xpp_scope *scope, const char *text,
                              enum statement *statement, size_t *skipped)
{
    const struct span word = xpp_name_at(text);

    *statement = STATEMENT_DEFINITION;
    if (*text == '@')
        *statement = STATEMENT_OPTIONS;
    else if (*text == '%')
        *statement =
            opens_block(text) ? STATEMENT_BLOCK_START : STATEMENT_BLOCK_END;
    else if (is_keyword(word))
        TRY(classify_keyword(scope, word, statement));
    *skipped = *statement == STATEMENT_DEFINITION ? 0
               : word.length                      ? word.length
                                                  : 1;
    return SVANTE_OK;
}

/* XPPAUT needs a blank after the @, and takes none beside an =. */
static void check_option_blanks(struct xpp_scope *scope, const char *text)
{
    static const char *const options[] = {"total", "dt", "t0"};

    for (const char *at = text; *at;) {
        const struct span name = xpp_name_at(at);

        at += name.length ? name.length : 1;
        for (int i = 0; i < COUNT_OF(options); i++)
            if (xpp_is_word(name, options[i]) && *skip_blanks(at) == '=' &&
                (name.text == text + 1 || *at == ' ' || at[1] == ' '))
                xpp_warn(scope,
                         "%s is read, though XPPAUT needs the blanks as in "
                         "\"@ %s=1\"",
                         options[i], options[i]);
    }
}

static void check_index_blanks(struct xpp_scope *scope, const char *text)
{
    for (text = strchr(text, '['); text; text = strchr(text + 1, '[')) {
        const size_t length = strcspn(text + 1, "[]");

        if (memchr(text + 1, ' ', length) && memchr(text + 1, 'j', length))
            xpp_warn(scope, "an index is read without its blanks, though "
                            "XPPAUT may misread it with them");
    }
}

static svante_status keep_statement(struct xpp_scope *scope,
                                    enum statement statement, char *text)
{
    void *copy = NULL;

    check_index_blanks(scope, text);
    xpp_squeeze(text);
    if (statement == STATEMENT_DEFINITION)
        TRY(xpp_refuse_left_side(scope, text));
    if (statement != STATEMENT_OPTIONS)
        TRY(xpp_refuse_calls(scope, text + strcspn(text, "=")));
    TRY(xpp_keep(scope, text, strlen(text), &copy));
    return growing_append(&scope->lines,
                          &(struct line){statement, scope->line, copy},
                          sizeof(struct line), scope->message);
}

static svante_status read_until_done(struct xpp_scope *scope,
                                     struct growing *text)
{
    enum backslash backslash = BACKSLASH_NONE;
    bool seen_boundary = false;

    for (;;) {
        enum statement statement = STATEMENT_DONE;
        size_t skipped = 0;

        TRY(join_lines(scope, text, &backslash));
        if (text->used)
            TRY(classify(scope, text->data, &statement, &skipped));
        if (statement == STATEMENT_DONE)
            return SVANTE_OK;
        if (statement == STATEMENT_OPTIONS)
            check_option_blanks(scope, text->data);
        if (statement == STATEMENT_BOUNDARY && !seen_boundary)
            xpp_warn(scope, "boundary conditions are ignored: the model runs "
                            "from its start values");
        seen_boundary |= statement == STATEMENT_BOUNDARY;
        if (statement != STATEMENT_BOUNDARY && statement != STATEMENT_IGNORED)
            TRY(keep_statement(scope, statement, text->data + skipped));
    }
}

svante_status xpp_read_lines(struct xpp_scope *scope)
{
    struct growing text = {0};
    const svante_status status = read_until_done(scope, &text);

    free(text.data);
    return status;
}
