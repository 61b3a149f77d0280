/* Named records under a version and a checksum; svante-checkpoint(5) has the
 * layout. The same calls write them and read them back, in the same order. */
#ifndef SVANTE_CORE_ARCHIVE_H
#define SVANTE_CORE_ARCHIVE_H

#include "core/message.h"

struct archive_kind {
    char magic[9];
    int64_t version;
};

struct archive {
    FILE *stream; /* NULL when reading; it keeps any error */
    const char *name;
    struct message *message;
    const char *next, *end;
    uint64_t checksum, table[8][256];
};

void archive_start_writing(struct archive *archive, struct archive_kind kind,
                           FILE *stream, struct message *message);
void archive_finish_writing(struct archive *archive);

/* Checks the whole. The data are aligned for doubles, and outlive the archive.
 */
svante_status archive_start_reading(struct archive *archive,
                                    struct archive_kind kind, const void *data,
                                    size_t bytes, const char *name,
                                    struct message *message);

/* Refuses a record that is left over. */
svante_status archive_finish_reading(const struct archive *archive);

static inline bool archive_is_reading(const struct archive *archive)
{
    return !archive->stream;
}

/* Whether a record that may be left out comes next. When writing, that is
 * is_wanted. A format grows by such records, and so keeps its version. */
bool archive_has(const struct archive *archive, const char *key,
                 bool is_wanted);

/* A record of any length. Reading points into the data. */
svante_status archive_view(struct archive *archive, const char *key,
                           const void **data, size_t *bytes);

/* The same for any number of items of one size. */
svante_status archive_items(struct archive *archive, const char *key,
                            const void **data, size_t size, int64_t *count);

/* The same for a length that is known. */
svante_status archive_array(struct archive *archive, const char *key,
                            const void **data, size_t bytes);

/* The same, copied. */
svante_status archive_copy(struct archive *archive, const char *key, void *data,
                           size_t bytes);
#define ARCHIVE(archive, key, field) \
    TRY(archive_copy(archive, key, &(field), sizeof(field)))

/* An integer or an enumerator of any width, from least to most. */
svante_status archive_integer(struct archive *archive, const char *key,
                              int64_t *value, int64_t least, int64_t most);
#define ARCHIVE_WITHIN(archive, key, field, least, most)           \
    do {                                                           \
        int64_t widened = (int64_t)(field);                        \
        TRY(archive_integer(archive, key, &widened, least, most)); \
        (field) = (__typeof__(field))widened;                      \
    } while (0)

svante_status archive_refuse(const struct archive *archive, const char *key);

/* CRC-64 as in xz. */
uint64_t checksum_of(const void *data, size_t bytes);

#endif
