/* Extended XYZ files; svante-xyz(5) describes what is read and written. */
#ifndef SVANTE_IO_XYZ_H
#define SVANTE_IO_XYZ_H

#include "core/growing.h"
#include "core/text_reader.h"

/* A key of the comment line. */
struct xyz_key {
    char *name;
    char *value; /* without quotes; NULL for a bare word */
    char *text;  /* the whole entry as it was written */
};

struct xyz_column {
    const char *name;
    char type; /* S, R, I or L */
    int first, width;
};

/* All zeros is an empty frame, and reading reuses its memory. */
struct xyz_frame {
    const char *file;
    struct message *message;
    int64_t count;
    int64_t rows_read; /* fewer than the count if the frame was replicated */
    const double *copied_positions; /* then those of all the copies */
    int64_t comment_line;
    double lattice[9];
    bool has_lattice;
    unsigned periodic; /* bit i for vector i */

    struct xyz_key *keys;
    struct xyz_column *columns;
    int key_count, column_count, row_width;
    bool declares_columns;

    char *key_text;
    struct growing key_list, column_list;
    struct growing rows;      /* every word, each ending in a zero byte */
    struct growing row_lines; /* int64_t */
};

/* Reads the next frame. At the end of the file *found is false. */
svante_status xyz_read(struct text_reader *reader, struct xyz_frame *frame,
                       bool *found);
void xyz_free(struct xyz_frame *frame);

/* Fills in the keys, the cell and the columns from the comment line. */
svante_status xyz_parse_comment(struct xyz_frame *frame, const char *line);

/* Names match whatever their case. NULL if there is none. */
const struct xyz_key *xyz_find_key(const struct xyz_frame *frame,
                                   const char *name);
const struct xyz_column *xyz_find_column(const struct xyz_frame *frame,
                                         const char *name);

/* Exactly count finite numbers. */
svante_status xyz_key_reals(const struct xyz_frame *frame,
                            const struct xyz_key *key, int count,
                            double *values);

/* A column of this width as finite numbers, in memory that the caller frees.
 * Only the rows that were read are set. */
svante_status xyz_column_reals(const struct xyz_frame *frame,
                               const struct xyz_column *column, int width,
                               double **values);

/* pos, or else positions. */
const struct xyz_column *xyz_position_column(const struct xyz_frame *frame);

/* Repeats the frame along its cell vectors, fastest along the first, and
 * extends its positions to match. The frame refers to those until the next is
 * read. */
svante_status xyz_replicate(struct xyz_frame *frame, const int64_t copies[3],
                            double **position);

int64_t xyz_row_line(const struct xyz_frame *frame, int64_t row);

/* The width of a key that is written as an integer. */
#define WHOLE_NUMBER 0

/* A key or a column to write, in place of any that has its name. */
struct xyz_addition {
    const char *name;
    int width;
    const double *values;
};

/* Both lists end with a NULL name. The stream keeps any error. */
void xyz_write(FILE *stream, const struct xyz_frame *frame,
               const struct xyz_addition *keys,
               const struct xyz_addition *columns);

#define FAIL_IN_FRAME(frame, line, format, ...)                            \
    FAIL((frame)->message, SVANTE_ERROR_FORMAT, "%s:%" PRId64 ": " format, \
         (frame)->file, (int64_t)(line), __VA_ARGS__)

#endif
