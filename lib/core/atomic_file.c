#include "core/atomic_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAME_ATTEMPTS 100

static svante_status cannot_write(struct atomic_file *file,
                                  struct message *message)
{
    const int cause = errno ? errno : EIO;

    atomic_discard(file);
    return FAIL(message, status_of_errno(cause), "%s: cannot write: %s",
                file->name, strerror(cause));
}

/* In the destination's folder, since a rename cannot cross file systems. */
static void open_temporary(struct atomic_file *file)
{
    const char *slash = strrchr(file->destination, '/');
    const int folder_length = slash ? (int)(slash + 1 - file->destination) : 0;

    errno = EEXIST;
    for (int i = 0; i < NAME_ATTEMPTS && !file->stream && errno == EEXIST;
         i++) {
        (void)snprintf(file->temporary, sizeof file->temporary,
                       "%.*s.svante-%d-%d", folder_length, file->destination,
                       (int)getpid(), i);
        file->stream = fopen(file->temporary, "wxe");
    }
    if (!file->stream)
        file->temporary[0] = '\0';
}

svante_status atomic_open(struct atomic_file *file, const char *path,
                          struct message *message)
{
    struct stat old;
    const bool exists = stat(path, &old) == 0;

    *file = (struct atomic_file){.name = path};
    if (strcmp(path, "-") == 0) {
        file->name = "standard output";
        file->stream = stdout;
    } else if (exists && !S_ISREG(old.st_mode)) {
        file->stream = fopen(path, "we");
    } else if (exists) {
        /* Replace what a link points to, and keep its permissions. */
        if (access(path, W_OK) == 0 && realpath(path, file->destination))
            open_temporary(file);
        if (file->stream)
            (void)fchmod(fileno(file->stream), old.st_mode & 0777);
    } else if (errno == ENOENT && *path) {
        (void)snprintf(file->destination, sizeof file->destination, "%s", path);
        open_temporary(file);
    }
    return file->stream ? SVANTE_OK : cannot_write(file, message);
}

svante_status atomic_commit(struct atomic_file *file, struct message *message)
{
    FILE *stream = file->stream;
    const bool replacing = file->temporary[0] != '\0';

    if (fflush(stream) != 0 || ferror(stream) ||
        (replacing && fsync(fileno(stream)) != 0))
        return cannot_write(file, message);
    file->stream = NULL;
    if ((stream != stdout && fclose(stream) != 0) ||
        (replacing && rename(file->temporary, file->destination) != 0))
        return cannot_write(file, message);
    file->temporary[0] = '\0';
    return SVANTE_OK;
}

void atomic_discard(struct atomic_file *file)
{
    if (file->stream && file->stream != stdout)
        (void)fclose(file->stream);
    if (file->temporary[0])
        unlink(file->temporary);
    file->stream = NULL;
    file->temporary[0] = '\0';
}
