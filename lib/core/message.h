/* The one line that explains a failure. */
#ifndef SVANTE_CORE_MESSAGE_H
#define SVANTE_CORE_MESSAGE_H

#include "core/portable.h"

#include <stdarg.h>
#include <stdio.h>
#include <svante/context.h>

struct message {
    char text[1024];
    int64_t culprit[2]; /* particle indices, or -1 */
};

/* Inline because the CUDA module does not link against the library. */
PRINTF_LIKE(2, 3)
static inline void message_set(struct message *message, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(message->text, sizeof message->text, format, arguments);
    va_end(arguments);
    message->culprit[0] = message->culprit[1] = -1;
    /* Quoted input must not break the line or drive a terminal. */
    for (char *c = message->text; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = '?';
}

/* A macro, so that static analysis sees which status comes back. */
#define FAIL(message, status, ...) (message_set(message, __VA_ARGS__), status)

#define FAIL_HOST_MEMORY(message, bytes) \
    FAIL(message, SVANTE_ERROR_MEMORY,   \
         "out of host memory: %zu bytes were needed", (size_t)(bytes))

#define FAIL_NULL(message, argument) \
    FAIL(message, SVANTE_ERROR_ARGUMENT, "%s: %s is NULL", __func__, #argument)

#endif
