#include "common/history.h"

#include <errno.h>
#include <string.h>

/* After the number of the system, if they have arrays. */
static const enum column_kind kinds[] = {KIND_TIME, KIND_VARIABLE,
                                         KIND_AUXILIARY, KIND_OUTCOME};

svante_status history_open(struct tool *tool, struct history *history,
                           const struct columns *columns)
{
    struct table_writer *writer = &history->writer;

    TRY(tool_open_output(tool, OUTPUT_EXTRA, history->path, &writer->stream));
    table_write_text(writer, first_column(columns, KIND_NUMBER)->name);
    for (int i = 0; i < COUNT_OF(kinds); i++)
        for (int k = 0; k < count_columns(columns, kinds[i]); k++)
            if (first_column(columns, kinds[i])->data)
                table_write_text(writer,
                                 first_column(columns, kinds[i])[k].name);
    table_end_row(writer);
    return SVANTE_OK;
}

svante_status history_append(struct tool *tool, struct history *history,
                             const struct systems *systems)
{
    const struct columns *columns = &systems->columns;
    struct table_writer *writer = &history->writer;

    for (int64_t system = 0; system < systems->count; system++) {
        table_write_real(writer, (double)(system + 1));
        for (int i = 0; i < COUNT_OF(kinds); i++)
            for (int k = 0; k < count_columns(columns, kinds[i]); k++)
                if (first_column(columns, kinds[i])->data)
                    column_write(writer, columns,
                                 first_column(columns, kinds[i]) + k, system);
        table_end_row(writer);
    }
    if (!ferror(writer->stream))
        return SVANTE_OK;
    tool->exit_status = EXIT_COMPUTATION;
    return FAIL(&tool->message, SVANTE_ERROR_IO, "%s: cannot write: %s",
                history->path, strerror(errno));
}
