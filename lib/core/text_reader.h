/* Lines of text as people save them: any line ending, a byte order mark, UTF-8
 * or UTF-16, tabs, no-break spaces and typographic minus signs or quotes. */
#ifndef SVANTE_CORE_TEXT_READER_H
#define SVANTE_CORE_TEXT_READER_H

#include "core/growing.h"

#include <inttypes.h>

#define MAX_LINE_BYTES ((size_t)1 << 20)

struct text_reader {
    FILE *file;
    const char *name; /* for messages; not owned */
    struct message *message;
    char *line; /* trimmed, blanks made spaces; NULL at the end */
    int64_t line_number;
    bool keeps_layout; /* set it to keep indentation, tabs and quotes */

    char *storage;
    enum {
        TEXT_BYTES,
        TEXT_UTF16_LITTLE,
        TEXT_UTF16_BIG
    } encoding;
    bool after_return;
    struct growing ahead; /* lines that were peeked at, from ahead_at on */
    size_t ahead_at, peeked_at;
    int64_t ahead_lines;
};

/* "-" is standard input. A reader that failed to open can still be closed. */
svante_status text_open_path(struct text_reader *reader, const char *path,
                             struct message *message);
svante_status text_open_string(struct text_reader *reader, const char *text,
                               const char *name, struct message *message);
void text_close(struct text_reader *reader);

svante_status text_next_line(struct text_reader *reader);

/* Sets line to one further ahead with each call. They are all still to be read.
 */
svante_status text_peek_line(struct text_reader *reader);

/* Makes the next peek show the next line again. */
static inline void text_rewind_peeking(struct text_reader *reader)
{
    reader->peeked_at = reader->ahead_at;
}

/* Appends the remaining lines, and a zero byte. More than so many bytes are too
 * long for what the file is meant to be. */
svante_status text_read_rest(struct text_reader *reader, size_t most,
                             const char *what, struct growing *text);

/* Skips blank lines and those that start with #. */
svante_status text_next_content(struct text_reader *reader);

/* Cuts the next word off *cursor, in place. NULL when none is left. */
char *text_next_word(char **cursor);

/* A finite number, or an error at the current line that names what it is. */
svante_status text_read_real(struct text_reader *reader, const char *what,
                             const char *word, double *value);

#define FAIL_AT(reader, line, format, ...)                                  \
    FAIL((reader)->message, SVANTE_ERROR_FORMAT, "%s:%" PRId64 ": " format, \
         (reader)->name, (int64_t)(line), __VA_ARGS__)
#define FAIL_HERE(reader, ...) \
    FAIL_AT(reader, (reader)->line_number, __VA_ARGS__)

#endif
