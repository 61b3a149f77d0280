#include "io/table_cells.h"

#include "core/number.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define GROUP_MARKS ",.' "
#define GROUP_DIGITS 3
#define LONGEST_RESPELT 400

static char *skip_blanks(char *text)
{
    return text + strspn(text, " ");
}

/* The quote that closes the one at start, if the cell ends with it. */
static char *closing_quote(char *start, char separator)
{
    char *end = strchr(start + 1, *start);

    while (end && end[1] == *start)
        end = strchr(end + 2, *start);
    if (!end || end[1] == separator)
        return end;

    const char next = *skip_blanks(end + 1);

    return !next || next == separator ? end : NULL;
}

/* Drops the quotes and halves those within. Returns the new end. */
static char *unquote(char *start, const char *closing)
{
    const char quote = *start;
    char *to = start;

    for (const char *from = start + 1; from < closing; from++) {
        *to++ = *from;
        from += *from == quote;
    }
    return to;
}

/* Cuts the next cell off *cursor, which is NULL after the last. */
static char *next_cell(char **cursor, char separator)
{
    char *start = skip_blanks(*cursor);

    /* Spreadsheets keep a cell as text by ="this" or by 'this. */
    start += start[0] == '=' && start[1] == '"';

    char *closing = *start == '"' || *start == '\''
                        ? closing_quote(start, separator)
                        : NULL;
    char *after = strchrnul(closing ? closing : start, separator);
    char *end = closing ? unquote(start, closing) : after;

    *cursor = *after ? after + 1 : NULL;
    while (end > start && end[-1] == ' ')
        end--;
    *end = '\0';
    return skip_blanks(start + (*start == '\''));
}

svante_status cells_split(struct cells *cells, const char *line, char separator,
                          struct message *message)
{
    cells->line.used = cells->pointers.used = 0;
    cells->count = 0;
    TRY(growing_append(&cells->line, line, strlen(line) + 1, message));

    char *cursor = cells->line.data;
    char *remark = strstr(cursor, " # ");

    if (remark)
        *remark = '\0';
    for (int seen = 1; cursor; seen++) {
        const char *cell = next_cell(&cursor, separator);

        TRY(growing_append(&cells->pointers, &cell, sizeof cell, message));
        if (*cell)
            cells->count = seen;
    }
    cells->text = (char **)cells->pointers.data;
    return SVANTE_OK;
}

void cells_join(struct cells *cells, int first, int count)
{
    char **text = cells->text + first;

    if (count < 2)
        return;
    /* The cells lie in order in the line, so each moves towards its start. */
    for (int k = 1; k < count; k++) {
        char *end = strchr(*text, '\0');

        *end = ',';
        memmove(end + 1, text[k], strlen(text[k]) + 1);
    }
    memmove(text + 1, text + count,
            (size_t)(cells->count - first - count) * sizeof *text);
    cells->count -= count - 1;
}

void cells_free(struct cells *cells)
{
    free(cells->line.data);
    free(cells->pointers.data);
    *cells = (struct cells){0};
}

bool is_comment(const char *line)
{
    if (*line != '#')
        return false;

    const size_t capitals = strspn(line + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    const char after = line[1 + capitals];

    return !(capitals > 0 && (after == '!' || after == '?')) &&
           strncmp(line, "#N/A", 4) != 0 && strncmp(line, "#NV", 3) != 0;
}

/* How many groups of three digits follow the first digits, all after the same
 * mark. */
static int count_groups(const char *digits, const char **rest)
{
    const size_t leading = strspn(digits, DIGITS);
    const char mark = digits[leading];
    int groups = 0;

    *rest = digits + leading;
    if (leading == 0 || leading > GROUP_DIGITS || *digits == '0' || !mark ||
        !strchr(GROUP_MARKS, mark))
        return 0;
    for (; **rest == mark && strspn(*rest + 1, DIGITS) == GROUP_DIGITS;
         groups++)
        *rest += 1 + GROUP_DIGITS;
    return groups;
}

bool parse_cell(const char *text, struct cell_number *number)
{
    const char *digits = text + (*text == '+' || *text == '-'), *rest = NULL;
    const int groups = count_groups(digits, &rest);
    const char first_mark = digits[strspn(digits, DIGITS)];
    const bool lone_mark =
        groups == 1 && strchr(",.", first_mark) && *rest != ',' && *rest != '.';
    const bool grouped = groups > 0 && !lone_mark;
    char plain[LONGEST_RESPELT], *to = plain;

    *number = (struct cell_number){.doubtful = lone_mark && !*rest};
    if (strlen(text) >= sizeof plain || (grouped && *rest == first_mark))
        return false;
    for (const char *from = text; *from; from++) {
        if (grouped && from < rest && *from == first_mark)
            continue;
        *to++ = *from;
        if (*from == ',' || *from == '.') {
            number->decimal_mark = *from;
            to[-1] = '.';
        }
    }
    *to = '\0';
    return parse_real(plain, &number->value);
}
