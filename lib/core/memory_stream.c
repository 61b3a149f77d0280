#include "core/memory_stream.h"

static ssize_t append(void *user, const char *data, size_t bytes)
{
    struct memory_stream *memory = user;

    return growing_append(&memory->bytes, data, bytes, memory->message) ==
                   SVANTE_OK
               ? (ssize_t)bytes
               : 0;
}

svante_status memory_stream_open(struct memory_stream *memory,
                                 struct message *message)
{
    *memory = (struct memory_stream){.message = message};
    memory->stream =
        fopencookie(memory, "w", (cookie_io_functions_t){.write = append});
    return memory->stream ? SVANTE_OK : FAIL_HOST_MEMORY(message, sizeof(FILE));
}

svante_status memory_stream_flush(struct memory_stream *memory)
{
    if (fflush(memory->stream) != 0 || ferror(memory->stream))
        return FAIL_HOST_MEMORY(memory->message,
                                2 * memory->bytes.used + BUFSIZ);
    TRY(growing_append(&memory->bytes, "", 1, memory->message));
    memory->bytes.used--;
    return SVANTE_OK;
}

void memory_stream_close(struct memory_stream *memory)
{
    if (memory->stream)
        (void)fclose(memory->stream);
    free(memory->bytes.data);
    *memory = (struct memory_stream){0};
}
