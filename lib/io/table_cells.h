/* The cells of one line of a table, and the numbers in them. */
#ifndef SVANTE_IO_TABLE_CELLS_H
#define SVANTE_IO_TABLE_CELLS_H

#include "core/growing.h"

/* All zeros is empty. */
struct cells {
    int count; /* without the empty ones at the end */
    char **text;
    struct growing line, pointers;
};

/* Takes a copy of the line apart. A blank as separator stands for any number of
 * them. */
svante_status cells_split(struct cells *cells, const char *line, char separator,
                          struct message *message);

/* Makes one cell of count from the first on, with commas between them. */
void cells_join(struct cells *cells, int first, int count);
void cells_free(struct cells *cells);

/* Whether a line is a comment, and not a spreadsheet's #N/A or the like. */
bool is_comment(const char *line);

struct cell_number {
    double value;
    char decimal_mark; /* a point, a comma or 0 */
    bool doubtful;     /* that mark could set off thousands instead */
};

/* As parse_real, but also with a decimal comma or with groups of digits. */
bool parse_cell(const char *text, struct cell_number *number);

#endif
