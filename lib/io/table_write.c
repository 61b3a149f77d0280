/* Writing a table. */
#include "io/table.h"

#include "core/number.h"

#include <string.h>

static void start_cell(struct table_writer *writer)
{
    if (writer->within_row)
        (void)putc_unlocked(',', writer->stream);
    writer->within_row = true;
}

void table_end_row(struct table_writer *writer)
{
    (void)putc_unlocked('\n', writer->stream);
    writer->within_row = false;
}

void table_write_text(struct table_writer *writer, const char *text)
{
    const bool like_formula = *text && strchr("=+-@", *text);

    start_cell(writer);
    if (!like_formula && !strpbrk(text, ",;\" ")) {
        (void)fputs_unlocked(text, writer->stream);
        return;
    }
    (void)fputs(like_formula ? "\"'" : "\"", writer->stream);
    for (; *text; text++)
        (void)fprintf(writer->stream, "%c%s", *text, *text == '"' ? "\"" : "");
    (void)fputc('"', writer->stream);
}

void table_write_real(struct table_writer *writer, double value)
{
    start_cell(writer);
    (void)fputs_unlocked(format_real(value).text, writer->stream);
}
