#include "io/journal.h"

#include "core/archive.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CHECKED_BYTES 1024

/* A header there may be rewritten, and so is left out of the checksum. */
#define CHANGING_BYTES 92

static svante_status cannot_write(const struct journal *journal)
{
    return FAIL(journal->message, SVANTE_ERROR_IO, "%s: cannot write: %s",
                journal->name, strerror(errno));
}

static bool read_checksum(const struct journal *journal, int64_t end,
                          uint64_t *checksum)
{
    const int64_t first =
        smaller(larger(end - CHECKED_BYTES, CHANGING_BYTES), end);
    char tail[CHECKED_BYTES];

    if (pread(journal->descriptor, tail, (size_t)(end - first), first) !=
        end - first)
        return false;
    *checksum = checksum_of(tail, (size_t)(end - first));
    return true;
}

svante_status journal_open(struct journal *journal, const char *path,
                           const struct journal_mark *mark,
                           struct message *message)
{
    const bool standard = strcmp(path, "-") == 0;
    struct stat found = {0};
    uint64_t checksum = 0;

    *journal =
        (struct journal){.name = standard ? "standard output" : path,
                         .message = message,
                         .is_file = !standard && (stat(path, &found) != 0 ||
                                                  S_ISREG(found.st_mode))};
    journal->descriptor =
        standard
            ? dup(STDOUT_FILENO)
            : open(path,
                   O_CREAT | O_CLOEXEC | (journal->is_file ? O_RDWR : O_WRONLY),
                   0666);
    if (journal->descriptor < 0)
        return cannot_write(journal);
    if (!journal->is_file)
        return SVANTE_OK;
    if (mark && found.st_size > 0) {
        if (found.st_size < mark->bytes ||
            !read_checksum(journal, mark->bytes, &checksum) ||
            checksum != mark->checksum)
            return FAIL(
                message, SVANTE_ERROR_DATA,
                "%s is no longer what the checkpoint's run wrote there; name "
                "another file, or remove it",
                path);
        journal->bytes = mark->bytes;
    }
    if (ftruncate(journal->descriptor, journal->bytes) != 0 ||
        lseek(journal->descriptor, journal->bytes, SEEK_SET) < 0)
        return cannot_write(journal);
    return SVANTE_OK;
}

void journal_close(struct journal *journal)
{
    memory_stream_close(&journal->record);
    if (journal->name && journal->descriptor >= 0)
        close(journal->descriptor);
    journal->name = NULL;
}

svante_status journal_begin(struct journal *journal, FILE **stream)
{
    memory_stream_close(&journal->record);
    TRY(memory_stream_open(&journal->record, journal->message));
    *stream = journal->record.stream;
    return SVANTE_OK;
}

svante_status journal_append(struct journal *journal)
{
    const struct growing *record = &journal->record.bytes;

    TRY(memory_stream_flush(&journal->record));
    for (size_t done = 0; done < record->used;) {
        const ssize_t written = write(journal->descriptor, record->data + done,
                                      record->used - done);

        if (written < 0 && errno != EINTR) {
            const svante_status status = cannot_write(journal);

            /* Should this fail too, resuming cuts the piece off. */
            (void)!ftruncate(journal->descriptor,
                             journal->is_file ? journal->bytes : -1);
            return status;
        }
        done += written > 0 ? (size_t)written : 0;
    }
    journal->bytes += (int64_t)record->used;
    return SVANTE_OK;
}

svante_status journal_rewrite_start(struct journal *journal)
{
    const struct growing *record = &journal->record.bytes;

    TRY(memory_stream_flush(&journal->record));
    if (journal->is_file && pwrite(journal->descriptor, record->data,
                                   record->used, 0) != (ssize_t)record->used)
        return cannot_write(journal);
    return SVANTE_OK;
}

svante_status journal_mark(struct journal *journal, struct journal_mark *mark)
{
    *mark = (struct journal_mark){0};
    if (!journal->name || !journal->is_file)
        return SVANTE_OK;
    mark->bytes = journal->bytes;
    if (fsync(journal->descriptor) != 0 ||
        !read_checksum(journal, mark->bytes, &mark->checksum))
        return cannot_write(journal);
    return SVANTE_OK;
}
