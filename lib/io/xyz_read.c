/* A frame's count and rows. */
#include "core/number.h"
#include "io/xyz.h"

#include <stdlib.h>
#include <string.h>

/* Lines of title that may stand above the first count. */
#define MAX_TITLE_LINES 8

void xyz_free(struct xyz_frame *frame)
{
    free(frame->key_text);
    free(frame->key_list.data);
    free(frame->column_list.data);
    free(frame->rows.data);
    free(frame->row_lines.data);
    *frame = (struct xyz_frame){0};
}

static bool is_digits(const char *line)
{
    line += *line == '+' || *line == '-';
    return *line && !line[strspn(line, "0123456789")];
}

/* Stops at the count. A comment line before it means that the count is missing.
 */
static svante_status skip_title(struct text_reader *reader)
{
    for (int skipped = 0; reader->line && !is_digits(reader->line); skipped++) {
        if (skipped == MAX_TITLE_LINES || strstr(reader->line, "Properties="))
            return FAIL_AT(reader, 1, "%s",
                           "this is not an XYZ file, which starts with the "
                           "number of particles");
        TRY(text_next_content(reader));
        if (!reader->line)
            return FAIL_AT(
                reader, 1, "%s",
                "this is not an XYZ file: no line has the number of particles");
    }
    return SVANTE_OK;
}

static svante_status read_count(struct text_reader *reader, int64_t *count)
{
    if (!is_digits(reader->line))
        return FAIL_HERE(
            reader,
            "expected the number of particles, but found \"%.40s\"; has the "
            "frame above more rows than its count?",
            reader->line);
    if (!parse_integer(reader->line, count) || *count < 0 ||
        *count > MAX_PARTICLES)
        return FAIL_HERE(reader,
                         "the number of particles, %.40s, is outside 0..%d",
                         reader->line, MAX_PARTICLES);
    return SVANTE_OK;
}

/* A blank comment is valid, and so is a blank line above the real one. Leaves
 * the reader on the first row if it had to look that far. */
static svante_status read_comment(struct text_reader *reader,
                                  struct xyz_frame *frame, bool *on_row)
{
    TRY(text_next_line(reader));
    if (!reader->line && frame->count > 0)
        return FAIL_HERE(
            reader, "%s",
            "the file ends before the comment line; is it truncated?");
    frame->comment_line = reader->line_number;
    if (reader->line && !*reader->line && frame->count > 0) {
        TRY(text_next_content(reader));
        *on_row = !reader->line || !strchr(reader->line, '=');
        if (!*on_row)
            frame->comment_line = reader->line_number;
    }
    return xyz_parse_comment(frame,
                             reader->line && !*on_row ? reader->line : "");
}

static svante_status read_row(struct text_reader *reader,
                              struct xyz_frame *frame)
{
    char *cursor = reader->line;
    int words = 0;

    for (const char *word; (word = text_next_word(&cursor)); words++) {
        if (*word == '#' && words >= frame->row_width)
            break;
        TRY(growing_append(&frame->rows, word, strlen(word) + 1,
                           reader->message));
    }
    if (words != frame->row_width)
        return FAIL_HERE(reader, "the row has %d values, but %s %d%s", words,
                         frame->declares_columns ? "Properties declares"
                                                 : "plain XYZ has",
                         frame->row_width,
                         frame->declares_columns || words < frame->row_width
                             ? ""
                             : "; name the columns, as in "
                               "Properties=species:S:1:pos:R:3:charge:R:1");
    return growing_append(&frame->row_lines, &reader->line_number,
                          sizeof reader->line_number, reader->message);
}

svante_status xyz_read(struct text_reader *reader, struct xyz_frame *frame,
                       bool *found)
{
    const bool first = reader->line_number == 0;
    bool on_row = false;

    TRY(text_next_content(reader));
    if (first)
        TRY(skip_title(reader));
    *found = reader->line != NULL;
    if (!*found)
        return first ? FAIL(reader->message, SVANTE_ERROR_FORMAT,
                            "%s: the file is empty", reader->name)
                     : SVANTE_OK;
    frame->file = reader->name;
    frame->message = reader->message;
    frame->rows.used = frame->row_lines.used = 0;
    TRY(read_count(reader, &frame->count));
    frame->rows_read = frame->count;
    frame->copied_positions = NULL;
    TRY(read_comment(reader, frame, &on_row));
    for (int64_t row = 0; row < frame->count; row++) {
        if (row > 0 || !on_row)
            TRY(text_next_content(reader));
        if (!reader->line)
            return FAIL_HERE(reader,
                             "the file ends after %" PRId64 " of %" PRId64
                             " particles; is it truncated?",
                             row, frame->count);
        TRY(read_row(reader, frame));
    }
    return SVANTE_OK;
}

int64_t xyz_row_line(const struct xyz_frame *frame, int64_t row)
{
    return ((const int64_t *)frame->row_lines.data)[row % frame->rows_read];
}

const struct xyz_column *xyz_position_column(const struct xyz_frame *frame)
{
    const struct xyz_column *column = xyz_find_column(frame, "pos");

    return column ? column : xyz_find_column(frame, "positions");
}

static svante_status parse_column(const struct xyz_frame *frame,
                                  const struct xyz_column *column,
                                  double *values)
{
    struct text_reader place = {.name = frame->file, .message = frame->message};
    const char *word = frame->rows.data;

    for (int64_t row = 0; row < frame->rows_read; row++) {
        place.line_number = xyz_row_line(frame, row);
        for (int k = 0; k < frame->row_width; k++, word += strlen(word) + 1)
            if (k >= column->first && k < column->first + column->width)
                TRY(text_read_real(&place, column->name, word, values++));
    }
    return SVANTE_OK;
}

svante_status xyz_column_reals(const struct xyz_frame *frame,
                               const struct xyz_column *column, int width,
                               double **values)
{
    if (column->width != width || !strchr("RI", column->type))
        return FAIL_IN_FRAME(frame, frame->comment_line,
                             "column %.40s is %c:%d, but must be R:%d",
                             column->name, column->type, column->width, width);

    const size_t bytes = (size_t)(frame->count * width + 1) * sizeof(double);
    double *parsed = malloc(bytes);

    if (!parsed)
        return FAIL_HOST_MEMORY(frame->message, bytes);

    const svante_status status = parse_column(frame, column, parsed);

    if (status == SVANTE_OK)
        *values = parsed;
    else
        free(parsed);
    return status;
}
