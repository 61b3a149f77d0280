/* A file holds the binary's length and hash, the key, and the binary. */
#include "ode/cache.h"

#include "core/atomic_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

uint64_t hash_bytes(uint64_t hash, const void *data, size_t bytes)
{
    hash ^= 0xcbf29ce484222325U;
    for (size_t k = 0; k < bytes; k++)
        hash = (hash ^ ((const unsigned char *)data)[k]) * 0x100000001b3U;
    return hash;
}

/* False if there is no folder to use. */
static bool path_for(const char *key, char path[PATH_MAX])
{
    const char *folder = secure_getenv("SVANTE_CACHE"), *rest = "";

    if (!folder) {
        folder = secure_getenv("XDG_CACHE_HOME");
        rest = "/svante";
    }
    if (*rest && (!folder || *folder != '/')) {
        folder = secure_getenv("HOME");
        rest = "/.cache/svante";
    }
    return folder && *folder &&
           snprintf(path, PATH_MAX, "%s%s/%016" PRIx64 ".kernel", folder, rest,
                    hash_bytes(0, key, strlen(key))) < PATH_MAX;
}

bool cache_read(FILE *file, const char *key, struct binary *binary)
{
    const size_t key_bytes = strlen(key);
    uint64_t head[2] = {0};
    struct stat status;

    /* The file is code, so it has to be the user's own or root's. */
    if (fstat(fileno(file), &status) != 0 ||
        (status.st_uid != geteuid() && status.st_uid != 0) ||
        fread(head, sizeof head, 1, file) != 1 ||
        head[0] > (uint64_t)status.st_size ||
        sizeof head + key_bytes + head[0] != (uint64_t)status.st_size)
        return false;

    char *data = malloc(key_bytes + head[0]);

    if (!data || fread(data, key_bytes + head[0], 1, file) != 1 ||
        memcmp(data, key, key_bytes) != 0 ||
        hash_bytes(0, data + key_bytes, head[0]) != head[1]) {
        free(data);
        return false;
    }
    *binary =
        (struct binary){memmove(data, data + key_bytes, head[0]), head[0]};
    return true;
}

bool cache_find(const char *key, struct binary *binary)
{
    char path[PATH_MAX];
    FILE *file = path_for(key, path) ? fopen(path, "re") : NULL;

    if (!file)
        return false;

    const bool found = cache_read(file, key, binary);

    (void)fclose(file);
    return found;
}

bool cache_keep(const char *key, const struct binary *binary,
                struct message *message)
{
    const uint64_t head[2] = {binary->bytes,
                              hash_bytes(0, binary->data, binary->bytes)};
    struct atomic_file file = {0};
    char path[PATH_MAX];

    message_set(message, "there is no cache folder");
    if (!path_for(key, path))
        return false;
    for (char *slash = strchr(path + 1, '/'); slash;
         slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(path, S_IRWXU);
        *slash = '/';
    }
    if (atomic_open(&file, path, message) != SVANTE_OK)
        return false;
    (void)fwrite(head, sizeof head, 1, file.stream);
    (void)fputs(key, file.stream);
    (void)fwrite(binary->data, binary->bytes, 1, file.stream);
    return atomic_commit(&file, message) == SVANTE_OK;
}
