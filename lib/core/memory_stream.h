/* A stream into memory. Unlike glibc's open_memstream, it keeps an error if it
 * cannot grow, and so never loses bytes in silence. */
#ifndef SVANTE_CORE_MEMORY_STREAM_H
#define SVANTE_CORE_MEMORY_STREAM_H

#include "core/growing.h"

/* All zeros is a closed one. It must not move while it is open. */
struct memory_stream {
    FILE *stream;
    struct growing bytes;
    struct message *message;
};

svante_status memory_stream_open(struct memory_stream *memory,
                                 struct message *message);

/* After this, bytes has all that was written, and a zero that does not count.
 */
svante_status memory_stream_flush(struct memory_stream *memory);

/* Frees the bytes too. */
void memory_stream_close(struct memory_stream *memory);

#endif
