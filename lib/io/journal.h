/* A file that grows by whole records, and can be taken back to a mark. */
#ifndef SVANTE_IO_JOURNAL_H
#define SVANTE_IO_JOURNAL_H

#include "core/memory_stream.h"

/* Where a file ended, and a checksum of the bytes just before. */
struct journal_mark {
    int64_t bytes;
    uint64_t checksum;
};

/* All zeros is a closed one. */
struct journal {
    const char *name;
    struct message *message;
    int descriptor;
    bool is_file; /* and no pipe or device */
    int64_t bytes;
    struct memory_stream record; /* while one is being made */
};

/* "-" is standard output. With a mark, the file is checked against it and cut
 * back to it; if it is gone, or without a mark, it starts empty. */
svante_status journal_open(struct journal *journal, const char *path,
                           const struct journal_mark *mark,
                           struct message *message);
void journal_close(struct journal *journal);

/* What goes to this stream is the next record. */
svante_status journal_begin(struct journal *journal, FILE **stream);
svante_status journal_append(struct journal *journal);

/* Puts the record in place of the file's first bytes, unless it is a pipe. */
svante_status journal_rewrite_start(struct journal *journal);

/* Returns once all that the mark covers is on the disk. */
svante_status journal_mark(struct journal *journal, struct journal_mark *mark);

#endif
