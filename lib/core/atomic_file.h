/* A file that appears whole or not at all. */
#ifndef SVANTE_CORE_ATOMIC_FILE_H
#define SVANTE_CORE_ATOMIC_FILE_H

#include "core/message.h"

#include <limits.h>

/* All zeros is a closed file. */
struct atomic_file {
    FILE *stream;
    const char *name;
    char destination[PATH_MAX];
    char temporary[PATH_MAX + 32]; /* "" when writing straight through */
};

/* "-" is standard output. That, a pipe and a device cannot be replaced, and are
 * written straight through. */
svante_status atomic_open(struct atomic_file *file, const char *path,
                          struct message *message);

/* Closes the file and puts it in place, unless a write has failed. */
svante_status atomic_commit(struct atomic_file *file, struct message *message);

/* Closes the file and leaves the destination as it was. */
void atomic_discard(struct atomic_file *file);

#endif
