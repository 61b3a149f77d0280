/* Tables of numbers under a header of names, as spreadsheets and scripts save
 * them. svante-ode(1) describes the format. */
#ifndef SVANTE_IO_TABLE_H
#define SVANTE_IO_TABLE_H

#include "core/message.h"

struct table_name {
    const char *text;
    bool passed_over; /* its column may hold anything, and is not kept */
};

/* The names that a header may hold. */
struct table_names {
    struct table_name *list;
    int count;
};

/* The index of text as it is spelt, else of its only match in another letter
 * case, else -1. */
int table_find_name(const struct table_names *names, const char *text);

struct table_hint {
    char text[320];
};

/* For an unknown text: suggests a name that is like it, or lists them. */
struct table_hint table_hint_for(const struct table_names *names,
                                 const char *text);

/* All zeros is empty. */
struct table {
    int width;
    int64_t rows;
    int *names;     /* of the columns, as indices of the known ones */
    double *values; /* row by row; they may be NaN or infinite */
};

/* "-" is standard input. A table has at least one row and one column. */
svante_status table_read(const char *path, const struct table_names *known,
                         struct table *table, struct message *message);
void table_free(struct table *table);

/* Writes CSV, cell by cell. Start with the stream and zeros. Errors are left in
 * the stream. */
struct table_writer {
    FILE *stream;
    bool within_row;
};

/* In a form that a spreadsheet does not take for a formula. */
void table_write_text(struct table_writer *writer, const char *text);
void table_write_real(struct table_writer *writer, double value);
void table_end_row(struct table_writer *writer);

#endif
