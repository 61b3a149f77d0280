/* The frames of an XYZ file, which have to come back from their own text. */
#include "core/memory_stream.h"
#include "io/data.h"

#include "fuzz/target.h"

#include <string.h>

const char *const target_name = "xyz";

static struct message message;

static bool all_finite(const double *values, int64_t count)
{
    for (int64_t k = 0; k < count; k++)
        if (!isfinite(values[k]))
            return false;
    return true;
}

static void require_column(const struct xyz_frame *frame,
                           const struct xyz_column *column,
                           const double *expected)
{
    double *values = NULL;

    REQUIRE(column != NULL);
    REQUIRE(xyz_column_reals(frame, column, 3, &values) == SVANTE_OK);
    REQUIRE(same_bytes(values, expected,
                       3 * (size_t)frame->count * sizeof *values));
    free(values);
}

static void require_same(const struct xyz_frame *frame, const double *position,
                         const char *text)
{
    struct text_reader reader;
    struct xyz_frame copy = {0};
    bool found = false;

    REQUIRE(text_open_string(&reader, text, "copy", &message) == SVANTE_OK);
    REQUIRE(xyz_read(&reader, &copy, &found) == SVANTE_OK && found);
    REQUIRE(copy.count == frame->count && copy.periodic == frame->periodic);
    REQUIRE(same_bytes(copy.lattice, frame->lattice, sizeof copy.lattice));
    REQUIRE(strcmp(copy.columns->name, frame->columns->name) == 0);
    require_column(&copy, xyz_position_column(&copy), position);
    require_column(&copy, copy.columns + copy.column_count - 1, position);
    REQUIRE(xyz_read(&reader, &copy, &found) == SVANTE_OK && !found);
    xyz_free(&copy);
    text_close(&reader);
}

static void write_and_read(const struct xyz_frame *frame,
                           const double *position)
{
    const struct xyz_addition keys[] = {{"virial", 9, frame->lattice}, {0}},
                              columns[] = {{"forces", 3, position}, {0}};
    struct memory_stream text;

    REQUIRE(memory_stream_open(&text, &message) == SVANTE_OK);
    xyz_write(text.stream, frame, keys, columns);
    REQUIRE(memory_stream_flush(&text) == SVANTE_OK);
    if (strcmp(frame->columns->name, "forces") != 0)
        require_same(frame, position, text.bytes.data);
    memory_stream_close(&text);
}

static svante_status use_frame(struct xyz_frame *frame)
{
    const int64_t copies[3] = {2, 1, 2};
    const struct xyz_column *column = xyz_position_column(frame);
    double *position = NULL;

    for (int64_t row = 0; row < frame->count; row++)
        REQUIRE(xyz_row_line(frame, row) > frame->comment_line);
    if (!column)
        return SVANTE_OK;
    TRY(xyz_column_reals(frame, column, 3, &position));
    REQUIRE(all_finite(position, 3 * frame->count) &&
            all_finite(frame->lattice, 9));
    write_and_read(frame, position);
    if (is_taken(xyz_replicate(frame, copies, &position), message.text) &&
        all_finite(position, 3 * frame->count) && all_finite(frame->lattice, 9))
        write_and_read(frame, position);
    free(position);
    return SVANTE_OK;
}

static svante_status read_frames(struct text_reader *reader,
                                 struct xyz_frame *frame)
{
    bool is_data = false, found = false;

    /* The utilities too read lines that have been peeked at. */
    TRY(data_recognise(reader, &is_data));
    for (;;) {
        TRY(xyz_read(reader, frame, &found));
        if (!found)
            return SVANTE_OK;
        TRY(use_frame(frame));
    }
}

bool try_input(const char *bytes, size_t size)
{
    struct text_reader reader;
    struct xyz_frame frame = {0};

    REQUIRE(text_open_path(&reader, file_of(0, bytes, size), &message) ==
            SVANTE_OK);

    const svante_status status = read_frames(&reader, &frame);

    xyz_free(&frame);
    text_close(&reader);
    return is_taken(status, message.text);
}
