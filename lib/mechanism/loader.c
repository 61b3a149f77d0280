#include "mechanism/loader.h"

#include "core/text_reader.h"

#include <stdlib.h>
#include <sys/stat.h>

#define ROOM_FOR_TOTAL 48

void word_problem(struct message *message, struct place place,
                  const char *format, ...)
{
    char text[sizeof message->text];
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    message_set(message, "%s:%d: %s", place.file, place.line, text);
}

void log_problem(struct loader *loader)
{
    context_log(loader->context, SVANTE_LOG_WARNING, "%s",
                loader->message->text);
}

svante_status carry_on(struct loader *loader, svante_status status)
{
    if (status != SVANTE_ERROR_FORMAT)
        return status;

    char *listed = loader->listed.text;
    const char *problem = loader->message->text;
    const size_t room = sizeof loader->listed.text - ROOM_FOR_TOTAL;
    const size_t used = strlen(listed);

    log_problem(loader);
    if (loader->listed_count == loader->problem_count++ &&
        (!used || used + strlen(problem) + strlen("; ") < room)) {
        (void)snprintf(listed + used, room - used, "%s%.*s", used ? "; " : "",
                       (int)room, problem);
        loader->listed_count++;
    }
    return SVANTE_OK;
}

svante_status conclude(struct loader *loader, svante_status status)
{
    struct message *message = &loader->context->message;

    status = carry_on(loader, status);
    if (status != SVANTE_OK)
        return FAIL(message, status, "%s", loader->message->text);
    if (loader->problem_count == 1)
        return FAIL(message, SVANTE_ERROR_FORMAT, "%s", loader->listed.text);
    if (loader->problem_count)
        return FAIL(message, SVANTE_ERROR_FORMAT, "%s (%d problems in all)",
                    loader->listed.text, loader->problem_count);
    return SVANTE_OK;
}

svante_status read_real(struct loader *loader, struct place place,
                        const char *what, const char *text, double *value)
{
    struct text_reader at = {.name = place.file,
                             .line_number = place.line,
                             .message = loader->message};

    return text_read_real(&at, what, text, value);
}

static svante_status gather_lines(struct loader *loader,
                                  struct text_reader *reader,
                                  struct growing *lines)
{
    struct stat file;
    const bool is_too_large = fstat(fileno(reader->file), &file) == 0 &&
                              (size_t)file.st_size > MAX_FILE_BYTES;

    reader->keeps_layout = true;
    for (size_t bytes = 0; bytes < MAX_FILE_BYTES && !is_too_large;) {
        TRY(text_next_line(reader));
        if (!reader->line)
            return SVANTE_OK;

        const size_t length = strlen(reader->line);
        char *line = scratch_text(loader, reader->line, length);

        TRY(TAKEN(line));
        TRY(growing_append(lines, &line, sizeof line, loader->message));
        bytes += length + sizeof line;
    }
    return FAIL(loader->message, SVANTE_ERROR_FORMAT,
                "%s: the file is larger than %zu MiB", reader->name,
                MAX_FILE_BYTES >> 20);
}

svante_status source_read(struct loader *loader, const char *path,
                          struct source *source)
{
    struct text_reader reader;
    struct growing lines = {0};
    svante_status status = text_open_path(&reader, path, loader->message);

    if (status == SVANTE_OK)
        status = gather_lines(loader, &reader, &lines);
    if (status == SVANTE_OK) {
        *source =
            (struct source){reader.name, (int)(lines.used / sizeof(char *)),
                            pool_copy(&loader->scratch, lines.data, lines.used,
                                      loader->message)};
        status = TAKEN(source->lines);
    }
    free(lines.data);
    text_close(&reader);
    return status;
}
