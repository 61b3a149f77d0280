/* The one line that explains a failure. */
#ifndef SVANTE_CORE_MESSAGE_H
#define SVANTE_CORE_MESSAGE_H

#include "core/portable.h"

#include <errno.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <svante/context.h>

struct message {
    char text[1024];
    int64_t culprit[2]; /* particle indices, or -1 */
};

/* As vsnprintf, but with decimal points whatever the caller's locale. These are
 * inline because the CUDA module does not link against the library. */
PRINTF_LIKE(3, 0)
static inline void format_line(char *line, size_t size, const char *format,
                               va_list arguments)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0),
                   callers = uselocale(plain);

    (void)vsnprintf(line, size, format, arguments);
    (void)uselocale(callers);
    if (plain)
        freelocale(plain);
}

PRINTF_LIKE(2, 3)
static inline void message_set(struct message *message, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    format_line(message->text, sizeof message->text, format, arguments);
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

/* For the errno of a call on a file. */
static inline svante_status status_of_errno(int cause)
{
    return cause == ENOMEM ? SVANTE_ERROR_MEMORY : SVANTE_ERROR_IO;
}

#define FAIL_NULL(message, argument) \
    FAIL(message, SVANTE_ERROR_ARGUMENT, "%s: %s is NULL", __func__, #argument)

#endif
