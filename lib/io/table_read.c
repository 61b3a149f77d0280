/* The rows of a table. */
#include "io/table_header.h"

#include <stdlib.h>
#include <string.h>

/* What a column is, if not the index of a name. */
enum {
    PASSED_OVER = -1,
    MUST_BE_EMPTY = -2
};

/* What the file shows about one mark, the point or the comma. */
struct mark_use {
    bool seen, surely_decimal;
    int64_t doubtful_line; /* of the first number like 1,234, or 0 */
    int doubtful_name;
    char doubtful_text[16];
};

struct rows {
    struct text_reader reader;
    const struct table_names *known;
    struct table_header header;
    int *roles;   /* of the header's cells */
    int *columns; /* of the known names, from 1; 0 if there is none */
    bool has_hidden_index;
    struct mark_use point, comma;
    struct cells cells;
    struct growing values;
};

static svante_status assign_roles(struct rows *rows, struct table *table)
{
    const struct cells *cells = &rows->header.cells;

    ALLOCATE(rows->reader.message, rows->roles, cells->count);
    ALLOCATE(rows->reader.message, rows->columns, rows->known->count);
    ALLOCATE(rows->reader.message, table->names, cells->count);
    for (int k = 0; k < cells->count; k++) {
        const int name = header_find_name(&rows->header, cells->text[k]);

        /* Only the first column goes without a name, as an index does. */
        if (name < 0)
            rows->roles[k] =
                k == 0 || *cells->text[k] ? PASSED_OVER : MUST_BE_EMPTY;
        else if (rows->known->list[name].passed_over)
            rows->roles[k] = PASSED_OVER;
        else
            rows->roles[k] = table->names[table->width++] = name;
        if (rows->roles[k] < 0)
            continue;
        if (rows->columns[name])
            return FAIL_AT(&rows->reader, rows->header.line_number,
                           "columns %d and %d are both %.60s",
                           rows->columns[name], k + 1,
                           rows->known->list[name].text);
        rows->columns[name] = k + 1;
    }
    return SVANTE_OK;
}

static void note_mark(struct rows *rows, const struct cell_number *number,
                      int name, const char *text)
{
    struct mark_use *use =
        number->decimal_mark == ',' ? &rows->comma : &rows->point;

    use->seen = true;
    use->surely_decimal |= !number->doubtful;
    if (number->doubtful && !use->doubtful_line) {
        use->doubtful_line = rows->reader.line_number;
        use->doubtful_name = name;
        (void)snprintf(use->doubtful_text, sizeof use->doubtful_text, "%s",
                       text);
    }
}

/* A point is decimal unless the file has decimal commas. A comma has to be
 * shown to be, by another number or by semicolons between the cells. */
static svante_status check_marks(struct rows *rows)
{
    const struct mark_use *point = &rows->point, *comma = &rows->comma;
    const struct mark_use *doubted = NULL;

    if (comma->doubtful_line &&
        (point->surely_decimal ||
         !(comma->surely_decimal || rows->header.separator == ';')))
        doubted = comma;
    else if (point->doubtful_line && comma->seen)
        doubted = point;
    if (!doubted)
        return SVANTE_OK;
    return FAIL_AT(&rows->reader, doubted->doubtful_line,
                   "%.60s \"%s\" is ambiguous: the %s may be decimal or set "
                   "off thousands; write decimal points throughout, and no "
                   "other marks",
                   rows->known->list[doubted->doubtful_name].text,
                   doubted->doubtful_text,
                   doubted == comma ? "comma" : "point");
}

static svante_status read_cell(struct rows *rows, int column, const char *text)
{
    const int role =
        column < rows->header.cells.count ? rows->roles[column] : MUST_BE_EMPTY;
    struct cell_number number;

    if (role == MUST_BE_EMPTY && *text)
        return FAIL_HERE(&rows->reader,
                         "column %d holds \"%.40s\" but has no name%s",
                         column + 1, text,
                         rows->header.separator == ','
                             ? "; decimal commas need semicolons between the "
                               "cells"
                             : "");
    if (role < 0)
        return SVANTE_OK;

    const char *name = rows->known->list[role].text;

    if (!*text)
        return FAIL_HERE(&rows->reader, "%.60s has no value in column %d", name,
                         column + 1);
    if (!parse_cell(text, &number))
        return FAIL_HERE(&rows->reader,
                         "%.60s \"%.40s\" in column %d is not a number", name,
                         text, column + 1);
    if (number.decimal_mark)
        note_mark(rows, &number, role, text);
    return growing_append(&rows->values, &number.value, sizeof number.value,
                          rows->reader.message);
}

/* Between tabs, all that shows of an index's empty name is the indent. */
static bool shows_hidden_index(const struct rows *rows)
{
    const struct table_header *header = &rows->header;
    const char *first = rows->cells.text[0];

    return header->separator == ' ' && header->indented &&
           rows->reader.line == rows->reader.storage &&
           rows->cells.count == header->cells.count + 1 &&
           !first[strspn(first, "0123456789")];
}

static svante_status read_row(struct rows *rows, struct table *table)
{
    const struct table_header *header = &rows->header;
    const struct cells *cells = &rows->cells;
    char *line = rows->reader.line;

    /* Files that were joined repeat their header. */
    if (is_comment(line) || strcmp(line, header->line.data) == 0)
        return SVANTE_OK;
    for (char *end = strchr(line, '\0'); end > line && strchr(",; ", end[-1]);)
        *--end = '\0';
    TRY(cells_split(&rows->cells, line, header->separator,
                    rows->reader.message));
    /* Two quotes are how pandas writes a gap in a single column. */
    if (cells->count == 0 &&
        (header->cells.count > 1 || strcmp(line, "\"\"") != 0))
        return SVANTE_OK;
    if (table->rows == 0)
        rows->has_hidden_index = shows_hidden_index(rows);

    const int skipped = rows->has_hidden_index;
    const int present = cells->count - skipped;

    /* Blanks do not show which cell is the empty one. */
    if (header->separator == ' ' && present > 0 &&
        present < header->cells.count)
        return FAIL_HERE(&rows->reader,
                         "the row has values for %d of the %d columns", present,
                         header->cells.count);
    for (int k = 0; k < larger(present, header->cells.count); k++)
        TRY(read_cell(rows, k, k < present ? cells->text[skipped + k] : ""));
    table->rows++;
    return SVANTE_OK;
}

static svante_status read_table(struct rows *rows, struct table *table)
{
    TRY(header_find(&rows->reader, rows->known, &rows->header));
    TRY(assign_roles(rows, table));
    while (rows->reader.line) {
        TRY(read_row(rows, table));
        TRY(text_next_line(&rows->reader));
    }
    if (table->rows == 0)
        return FAIL_AT(&rows->reader, rows->header.line_number, "%s",
                       "no row follows the header");
    return check_marks(rows);
}

svante_status table_read(const char *path, const struct table_names *known,
                         struct table *table, struct message *message)
{
    struct rows rows = {.known = known};
    svante_status status = text_open_path(&rows.reader, path, message);

    *table = (struct table){0};
    if (status == SVANTE_OK)
        status = read_table(&rows, table);
    table->values = (double *)rows.values.data;
    if (status != SVANTE_OK)
        table_free(table);
    text_close(&rows.reader);
    header_free(&rows.header);
    cells_free(&rows.cells);
    free(rows.roles);
    free(rows.columns);
    return status;
}

void table_free(struct table *table)
{
    free(table->names);
    free(table->values);
    *table = (struct table){0};
}
