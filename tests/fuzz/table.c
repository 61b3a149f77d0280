/* A table, which has to come back from its own text. */
#include "io/table.h"
#include "core/memory_stream.h"

#include "fuzz/target.h"

const char *const target_name = "table";

static struct table_name list[] = {
    {"T", false},    {"P", false},         {"x", false},     {"CO", false},
    {"Co", false},   {"C4H6(1,3)", false}, {"x,T", false},   {"1e5", false},
    {"-a b", false}, {"q\"", false},       {"status", true}, {"system", true}};
static const struct table_names known = {list, COUNT_OF(list)};
static struct message message;

static void write_table(FILE *stream, const struct table *table)
{
    struct table_writer writer = {.stream = stream};

    for (int64_t row = -1; row < table->rows; row++) {
        for (int k = 0; k < table->width; k++)
            if (row < 0)
                table_write_text(&writer, list[table->names[k]].text);
            else
                table_write_real(&writer,
                                 table->values[row * table->width + k]);
        table_write_text(&writer, row < 0 ? "status" : "ok");
        table_end_row(&writer);
    }
}

static void write_and_read(const struct table *table)
{
    struct memory_stream text;
    struct table copy;

    REQUIRE(memory_stream_open(&text, &message) == SVANTE_OK);
    write_table(text.stream, table);
    REQUIRE(memory_stream_flush(&text) == SVANTE_OK);
    REQUIRE(table_read(file_of(1, text.bytes.data, text.bytes.used), &known,
                       &copy, &message) == SVANTE_OK);
    REQUIRE(copy.width == table->width && copy.rows == table->rows);
    for (int k = 0; k < copy.width; k++)
        REQUIRE(copy.names[k] == table->names[k]);
    for (int64_t k = 0; k < copy.rows * copy.width; k++)
        REQUIRE(copy.values[k] == table->values[k] ||
                (isnan(copy.values[k]) && isnan(table->values[k])));
    table_free(&copy);
    memory_stream_close(&text);
}

bool try_input(const char *bytes, size_t size)
{
    struct table table;

    if (!is_taken(table_read(file_of(0, bytes, size), &known, &table, &message),
                  message.text))
        return false;
    REQUIRE(table.rows > 0 && table.width > 0);
    for (int k = 0; k < table.width; k++) {
        REQUIRE(table.names[k] >= 0 && table.names[k] < known.count);
        REQUIRE(!list[table.names[k]].passed_over);
        for (int before = 0; before < k; before++)
            REQUIRE(table.names[before] != table.names[k]);
    }
    write_and_read(&table);
    table_free(&table);
    return true;
}
