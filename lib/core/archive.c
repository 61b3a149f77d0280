#include "core/archive.h"

#include <inttypes.h>
#include <string.h>

#define WORD sizeof(uint64_t)
#define POLYNOMIAL 0xc96c5795d7870f42U

#define KEY_BYTES 24

struct record_head {
    char key[KEY_BYTES];
    uint64_t bytes;
};

static uint64_t divide_byte(uint64_t remainder)
{
    for (int bit = 0; bit < 8; bit++)
        remainder = remainder >> 1 ^ (remainder & 1 ? POLYNOMIAL : 0);
    return remainder;
}

uint64_t checksum_of(const void *data, size_t bytes)
{
    uint64_t remainder = UINT64_MAX;

    for (size_t n = 0; n < bytes; n++)
        remainder = divide_byte(remainder ^ ((const unsigned char *)data)[n]);
    return ~remainder;
}

/* The tables take eight bytes at a time. */
static void start(struct archive *archive, FILE *stream, const char *name,
                  struct message *message)
{
    archive->stream = stream;
    archive->name = name;
    archive->message = message;
    archive->checksum = UINT64_MAX;
    for (size_t n = 0; n < WORD; n++)
        for (unsigned byte = 0; byte < 256; byte++)
            archive->table[n][byte] =
                divide_byte(n ? archive->table[n - 1][byte] : byte);
}

static void digest(struct archive *archive, const void *data, size_t words)
{
    const unsigned char *byte = data;
    uint64_t remainder = archive->checksum;

    for (; words > 0; words--, byte += WORD) {
        const uint64_t before = remainder;

        remainder = 0;
        UNROLL
        for (size_t n = 0; n < WORD; n++)
            remainder ^=
                archive
                    ->table[WORD - 1 - n][(before >> 8 * n ^ byte[n]) & 0xff];
    }
    archive->checksum = remainder;
}

static void put(struct archive *archive, const void *data, size_t bytes)
{
    const size_t whole = bytes / WORD;
    char last[WORD] = {0};

    if (bytes == 0)
        return;
    digest(archive, data, whole);
    (void)fwrite(data, WORD, whole, archive->stream);
    if (bytes % WORD == 0)
        return;
    memcpy(last, (const char *)data + whole * WORD, bytes % WORD);
    digest(archive, last, 1);
    (void)fwrite(last, WORD, 1, archive->stream);
}

void archive_start_writing(struct archive *archive, struct archive_kind kind,
                           FILE *stream, struct message *message)
{
    start(archive, stream, "", message);
    put(archive, kind.magic, WORD);
    put(archive, &kind.version, WORD);
}

void archive_finish_writing(struct archive *archive)
{
    const uint64_t checksum = ~archive->checksum;

    put(archive, &checksum, WORD);
}

svante_status archive_start_reading(struct archive *archive,
                                    struct archive_kind kind, const void *data,
                                    size_t bytes, const char *name,
                                    struct message *message)
{
    const uint64_t *word = data;
    const size_t words = bytes / WORD;

    start(archive, NULL, name, message);
    if (words < 1 || memcmp(data, kind.magic, WORD) != 0)
        return FAIL(message, SVANTE_ERROR_FORMAT,
                    "%s: this is not a checkpoint of this program", name);
    if (words > 1 && word[1] > 0 && __builtin_bswap64(word[1]) <= INT16_MAX)
        return FAIL(message, SVANTE_ERROR_FORMAT,
                    "%s: the checkpoint is from a machine with the other byte "
                    "order",
                    name);
    if (words > 1 && word[1] > (uint64_t)kind.version && word[1] <= INT16_MAX)
        return FAIL(message, SVANTE_ERROR_FORMAT,
                    "%s: the checkpoint has format version %" PRIu64
                    ", but this library reads up to %" PRId64 "; upgrade it",
                    name, word[1], kind.version);
    digest(archive, data, words - 1);
    if (words < 3 || bytes % WORD || word[1] - 1 >= (uint64_t)kind.version ||
        word[words - 1] != ~archive->checksum)
        return FAIL(message, SVANTE_ERROR_FORMAT,
                    "%s: the checksum does not match: the checkpoint is "
                    "truncated or damaged",
                    name);
    archive->next = (const char *)(word + 2);
    archive->end = (const char *)(word + words - 1);
    return SVANTE_OK;
}

svante_status archive_refuse(const struct archive *archive, const char *key)
{
    return FAIL(archive->message, SVANTE_ERROR_FORMAT,
                "%s: the checkpoint's record \"%s\" is missing or malformed",
                archive->name, key);
}

static size_t bytes_left(const struct archive *archive)
{
    return (size_t)(archive->end - archive->next);
}

/* The checksum has shown that it was written so. */
static svante_status refuse_next(const struct archive *archive)
{
    return FAIL(archive->message, SVANTE_ERROR_FORMAT,
                "%s: the checkpoint has a record \"%.*s\" that this library "
                "does not know there; it may be from a later version",
                archive->name,
                (int)smaller((int64_t)bytes_left(archive), KEY_BYTES),
                archive->next);
}

svante_status archive_finish_reading(const struct archive *archive)
{
    return bytes_left(archive) > 0 ? refuse_next(archive) : SVANTE_OK;
}

bool archive_has(const struct archive *archive, const char *key, bool is_wanted)
{
    return archive_is_reading(archive)
               ? bytes_left(archive) >= sizeof(struct record_head) &&
                     strncmp(archive->next, key, KEY_BYTES) == 0
               : is_wanted;
}

svante_status archive_view(struct archive *archive, const char *key,
                           const void **data, size_t *bytes)
{
    struct record_head head = {.bytes = 0};

    if (!archive_is_reading(archive)) {
        (void)snprintf(head.key, sizeof head.key, "%s", key);
        head.bytes = *bytes;
        put(archive, &head, sizeof head);
        put(archive, *data, *bytes);
        return SVANTE_OK;
    }
    if (bytes_left(archive) < sizeof head)
        return archive_refuse(archive, key);
    if (!archive_has(archive, key, false))
        return refuse_next(archive);
    memcpy(&head, archive->next, sizeof head);
    if (head.bytes > bytes_left(archive) - sizeof head)
        return archive_refuse(archive, key);
    *data = archive->next + sizeof head;
    *bytes = head.bytes;
    archive->next += sizeof head + (head.bytes + WORD - 1) / WORD * WORD;
    return SVANTE_OK;
}

svante_status archive_items(struct archive *archive, const char *key,
                            const void **data, size_t size, int64_t *count)
{
    size_t bytes = (size_t)*count * size;

    TRY(archive_view(archive, key, data, &bytes));
    *count = (int64_t)(bytes / size);
    return bytes % size == 0 ? SVANTE_OK : archive_refuse(archive, key);
}

svante_status archive_array(struct archive *archive, const char *key,
                            const void **data, size_t bytes)
{
    size_t found = bytes;

    TRY(archive_view(archive, key, data, &found));
    return found == bytes ? SVANTE_OK : archive_refuse(archive, key);
}

svante_status archive_copy(struct archive *archive, const char *key, void *data,
                           size_t bytes)
{
    const void *stored = data;

    TRY(archive_array(archive, key, &stored, bytes));
    if (archive_is_reading(archive))
        memcpy(data, stored, bytes);
    return SVANTE_OK;
}

svante_status archive_integer(struct archive *archive, const char *key,
                              int64_t *value, int64_t least, int64_t most)
{
    ARCHIVE(archive, key, *value);
    if (*value >= least && *value <= most)
        return SVANTE_OK;
    return FAIL(archive->message, SVANTE_ERROR_FORMAT,
                "%s: the checkpoint's record \"%s\" has %" PRId64
                ", but this library takes only %" PRId64 "..%" PRId64,
                archive->name, key, *value, least, most);
}
