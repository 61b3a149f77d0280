/* Writes a frame as it was read, with keys and columns added. */
#include "core/number.h"
#include "io/xyz.h"

#include <string.h>

static const struct xyz_addition *
find_added(const struct xyz_addition *additions, const char *name)
{
    for (; additions->name; additions++)
        if (strcmp(additions->name, name) == 0)
            return additions;
    return NULL;
}

/* Readers that guess a key's type from its text must see a real. */
static void write_reals(FILE *stream, const double *values, int count)
{
    for (int k = 0; k < count; k++) {
        const struct real_text number = format_real(values[k]);

        (void)fprintf(stream, "%s%s%s", k ? " " : "", number.text,
                      strpbrk(number.text, ".e") ? "" : ".0");
    }
}

/* A name that was read within quotes must not end the key. */
static void write_name(FILE *stream, const char *name)
{
    for (; *name; name++)
        (void)fprintf(stream, "%s%c", strchr(" \"'{[\\", *name) ? "\\" : "",
                      *name);
}

/* Readers of plain XYZ need the positions where they were. */
static void write_properties(FILE *stream, const struct xyz_frame *frame,
                             const struct xyz_addition *columns)
{
    const struct xyz_column *position = xyz_position_column(frame);
    const char *separator = " Properties=";

    for (const struct xyz_column *column = frame->columns;
         column < frame->columns + frame->column_count; column++)
        if (!find_added(columns, column->name) || column == position) {
            const bool is_computed =
                find_added(columns, column->name) ||
                (frame->copied_positions && column == position);

            (void)fputs(separator, stream);
            write_name(stream, column->name);
            (void)fprintf(stream, ":%c:%d", is_computed ? 'R' : column->type,
                          column->width);
            separator = ":";
        }
    for (; columns->name; columns++)
        if (!position || strcmp(position->name, columns->name) != 0)
            (void)fprintf(stream, ":%s:R:%d", columns->name, columns->width);
}

/* Without quotes, an empty value would take in whatever now comes next. */
static void write_key(FILE *stream, const struct xyz_key *key)
{
    const bool is_open =
        key->value && !*key->value && strchr(key->text, '\0')[-1] == '=';

    (void)fprintf(stream, " %s%s", key->text, is_open ? "\"\"" : "");
}

/* The input's other keys come last, where free text cannot swallow ours. */
static void write_comment(FILE *stream, const struct xyz_frame *frame,
                          const struct xyz_addition *keys,
                          const struct xyz_addition *columns)
{
    (void)fputs("Lattice=\"", stream);
    write_reals(stream, frame->lattice, 9);
    (void)fputc('"', stream);
    write_properties(stream, frame, columns);
    for (const struct xyz_addition *key = keys; key->name; key++) {
        const char *quote = key->width > 1 ? "\"" : "";

        (void)fprintf(stream, " %s=%s", key->name, quote);
        if (key->width == WHOLE_NUMBER)
            (void)fprintf(stream, "%.0f", *key->values);
        write_reals(stream, key->values, key->width);
        (void)fputs(quote, stream);
    }
    (void)fprintf(stream, " pbc=\"%c %c %c\"", "FT"[frame->periodic & 1],
                  "FT"[frame->periodic >> 1 & 1],
                  "FT"[frame->periodic >> 2 & 1]);
    for (int i = 0; i < frame->key_count; i++) {
        const char *name = frame->keys[i].name;

        if (!find_added(keys, name) && !same_word(name, "Lattice") &&
            !same_word(name, "Properties") && !same_word(name, "pbc"))
            write_key(stream, frame->keys + i);
    }
    (void)fputc('\n', stream);
}

/* Other readers do not all know Fortran's exponents. */
static void write_word(FILE *stream, const struct xyz_column *column,
                       const char *word)
{
    double value = 0.0;

    if (column->type == 'R' && strpbrk(word + 1, "dDqQ+-") &&
        !strpbrk(word, "eE") && parse_real(word, &value) && isfinite(value))
        write_reals(stream, &value, 1);
    else
        (void)fputs(word, stream);
}

void xyz_write(FILE *stream, const struct xyz_frame *frame,
               const struct xyz_addition *keys,
               const struct xyz_addition *columns)
{
    const struct xyz_column *position = xyz_position_column(frame);
    const struct xyz_addition *moved =
        position ? find_added(columns, position->name) : NULL;
    const char *word = NULL;

    (void)fprintf(stream, "%" PRId64 "\n", frame->count);
    write_comment(stream, frame, keys, columns);
    for (int64_t row = 0; row < frame->count; row++) {
        const char *separator = "";

        if (row % frame->rows_read == 0)
            word = frame->rows.data;
        for (int n = 0; n < frame->column_count; n++) {
            const struct xyz_column *column = frame->columns + n;
            const bool is_position = position && column == position,
                       kept = is_position || !find_added(columns, column->name);

            for (int k = 0; k < column->width; k++, word += strlen(word) + 1)
                if (kept) {
                    (void)fputs(separator, stream);
                    if (is_position && (moved || row >= frame->rows_read))
                        write_reals(
                            stream,
                            (moved ? moved->values : frame->copied_positions) +
                                3 * row + k,
                            1);
                    else
                        write_word(stream, column, word);
                    separator = " ";
                }
        }
        for (const struct xyz_addition *added = columns; added->name; added++) {
            if (added == moved)
                continue;
            (void)fputc(' ', stream);
            write_reals(stream, added->values + row * added->width,
                        added->width);
        }
        (void)fputc('\n', stream);
    }
}
