#include "core/text_reader.h"

#include "core/number.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define MAX_CHARACTER_BYTES 4

static svante_status start(struct text_reader *reader, FILE *file,
                           const char *name, struct message *message)
{
    *reader =
        (struct text_reader){.file = file, .name = name, .message = message};
    if (!file) {
        const int cause = errno;

        return FAIL(message, status_of_errno(cause), "%s: cannot open: %s",
                    name, strerror(cause));
    }
    reader->storage = malloc(MAX_LINE_BYTES + MAX_CHARACTER_BYTES + 1);
    if (!reader->storage)
        return FAIL_HOST_MEMORY(message, MAX_LINE_BYTES);
    return SVANTE_OK;
}

svante_status text_open_path(struct text_reader *reader, const char *path,
                             struct message *message)
{
    if (strcmp(path, "-") == 0)
        return start(reader, stdin, "standard input", message);
    return start(reader, fopen(path, "re"), path, message);
}

svante_status text_open_string(struct text_reader *reader, const char *text,
                               const char *name, struct message *message)
{
    /* Not every fmemopen takes an empty buffer. */
    if (!*text)
        text = "\n";
    return start(reader, fmemopen((char *)text, strlen(text), "r"), name,
                 message);
}

void text_close(struct text_reader *reader)
{
    if (reader->file && reader->file != stdin)
        (void)fclose(reader->file);
    free(reader->storage);
    free(reader->ahead.data);
    reader->ahead = (struct growing){0};
    reader->file = NULL;
    reader->storage = reader->line = NULL;
}

static int next_unit(struct text_reader *reader)
{
    const int first = getc_unlocked(reader->file);

    if (reader->encoding == TEXT_BYTES || first == EOF)
        return first;

    const int second = getc_unlocked(reader->file);

    if (second == EOF)
        return EOF;
    return reader->encoding == TEXT_UTF16_LITTLE ? second << 8 | first
                                                 : first << 8 | second;
}

/* Appends a UTF-16 character as UTF-8, and returns the new end. */
static char *append_wide(struct text_reader *reader, int unit, char *end)
{
    static const int lead[] = {0x00, 0xc0, 0xe0, 0xf0};

    if (unit >= 0xd800 && unit < 0xdc00)
        unit = 0x10000 + ((unit & 0x3ff) << 10) + (next_unit(reader) & 0x3ff);

    const int trailing = (unit >= 0x80) + (unit >= 0x800) + (unit >= 0x10000);

    *end++ = (char)(lead[trailing] | unit >> 6 * trailing);
    for (int i = trailing - 1; i >= 0; i--)
        *end++ = (char)(0x80 | (unit >> 6 * i & 0x3f));
    return end;
}

static bool starts_utf16(struct text_reader *reader, const char *end)
{
    if (reader->line_number > 1 || reader->encoding != TEXT_BYTES ||
        end != reader->storage + 2)
        return false;
    if (memcmp(reader->storage, "\xff\xfe", 2) == 0)
        reader->encoding = TEXT_UTF16_LITTLE;
    else if (memcmp(reader->storage, "\xfe\xff", 2) == 0)
        reader->encoding = TEXT_UTF16_BIG;
    return reader->encoding != TEXT_BYTES;
}

/* Rewrites a look-alike at the end of the text as ASCII, and returns the new
 * end. Looking backwards leaves nothing for a second reading to rewrite. */
static char *replace_look_alike(const char *start, char *end, bool keeps_layout)
{
    static const struct {
        const char *found, *meant;
    } look_alikes[] = {
        {"\t", " "},          {"\xe2\x80\x9c", "\""}, {"\xe2\x80\x9d", "\""},
        {"\f", " "},          {"\x1a", ""},           {"\xef\xbb\xbf", ""},
        {"\xe2\x80\x8b", ""}, {"\xc2\xa0", " "},      {"\xe2\x80\xaf", " "},
        {"\xe2\x88\x92", "-"}};
    const int first = keeps_layout ? 3 : 0; /* past the tab and the quotes */

    for (int i = first; i < COUNT_OF(look_alikes); i++) {
        const size_t length = strlen(look_alikes[i].found);

        if ((size_t)(end - start) >= length &&
            memcmp(end - length, look_alikes[i].found, length) == 0)
            return mempcpy(end - length, look_alikes[i].meant,
                           strlen(look_alikes[i].meant));
    }
    return end;
}

/* Rewrites look-alikes and trims the line, in place. */
static char *tidy(char *line, bool keeps_layout)
{
    char *to = line;

    for (const char *from = line; *from; from++) {
        *to++ = *from;
        if (*from < ' ' || *from > '~')
            to = replace_look_alike(line, to, keeps_layout);
    }
    while (to > line && to[-1] == ' ')
        to--;
    *to = '\0';
    return keeps_layout ? line : line + strspn(line, " ");
}

static svante_status read_line(struct text_reader *reader)
{
    char *end = reader->storage;
    int unit = next_unit(reader);

    if (unit == '\n' && reader->after_return)
        unit = next_unit(reader);
    reader->line = NULL;
    reader->line_number += unit != EOF;
    for (; unit != EOF && unit != '\n' && unit != '\r';
         unit = next_unit(reader)) {
        if (unit == 0)
            return FAIL_HERE(reader, "%s",
                             "this is not text: it holds a zero byte (is the "
                             "file compressed or binary?)");
        if (end >= reader->storage + MAX_LINE_BYTES)
            return FAIL_HERE(reader, "the line is longer than %zu MiB",
                             MAX_LINE_BYTES >> 20);
        if (reader->encoding == TEXT_BYTES)
            *end++ = (char)unit;
        else
            end = append_wide(reader, unit, end);
        if (starts_utf16(reader, end))
            end = reader->storage;
    }
    if (ferror(reader->file))
        return FAIL(reader->message, SVANTE_ERROR_IO, "%s: cannot read: %s",
                    reader->name, strerror(errno));
    reader->after_return = unit == '\r';
    *end = '\0';
    if (unit != EOF || end > reader->storage)
        reader->line = tidy(reader->storage, reader->keeps_layout);
    return SVANTE_OK;
}

static void recall_line(struct text_reader *reader, size_t *at)
{
    const size_t bytes = strlen(reader->ahead.data + *at) + 1;

    reader->line = memcpy(reader->storage, reader->ahead.data + *at, bytes);
    *at += bytes;
}

svante_status text_next_line(struct text_reader *reader)
{
    if (reader->ahead_lines == 0)
        return read_line(reader);

    recall_line(reader, &reader->ahead_at);
    reader->line_number++;
    if (--reader->ahead_lines == 0)
        reader->ahead_at = reader->peeked_at = reader->ahead.used = 0;
    return SVANTE_OK;
}

svante_status text_peek_line(struct text_reader *reader)
{
    const int64_t present = reader->line_number;

    if (reader->peeked_at < reader->ahead.used) {
        recall_line(reader, &reader->peeked_at);
        return SVANTE_OK;
    }
    reader->line_number += reader->ahead_lines;

    const svante_status status = read_line(reader);

    reader->line_number = present;
    if (status != SVANTE_OK || !reader->line)
        return status;
    TRY(growing_append(&reader->ahead, reader->line, strlen(reader->line) + 1,
                       reader->message));
    reader->ahead_lines++;
    reader->peeked_at = reader->ahead.used;
    return SVANTE_OK;
}

svante_status text_read_rest(struct text_reader *reader, size_t most,
                             const char *what, struct growing *text)
{
    for (;;) {
        TRY(text_next_line(reader));
        if (!reader->line)
            return growing_append(text, "", 1, reader->message);
        if (text->used > most)
            return FAIL_HERE(reader, "this is too long to be %s", what);
        TRY(growing_append(text, reader->line, strlen(reader->line),
                           reader->message));
        TRY(growing_append(text, "\n", 1, reader->message));
    }
}

svante_status text_next_content(struct text_reader *reader)
{
    do
        TRY(text_next_line(reader));
    while (reader->line && (!*reader->line || *reader->line == '#'));
    return SVANTE_OK;
}

char *text_next_word(char **cursor)
{
    char *word = *cursor + strspn(*cursor, " ");
    char *end = word + strcspn(word, " ");

    *cursor = *end ? end + 1 : end;
    *end = '\0';
    return *word ? word : NULL;
}

svante_status text_read_real(struct text_reader *reader, const char *what,
                             const char *word, double *value)
{
    if (!parse_real(word, value))
        return FAIL_HERE(reader, "%.40s \"%.40s\" is not a number%s", what,
                         word,
                         strchr(word, ',') ? "; write a decimal point" : "");
    if (!isfinite(*value))
        return FAIL_HERE(reader, "%.40s \"%.40s\" is not finite", what, word);
    return SVANTE_OK;
}
