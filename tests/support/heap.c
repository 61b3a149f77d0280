#include "support/heap.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

/* The loader allocates before a sanitizer has made its shadow memory. */
#define EARLY __attribute__((no_sanitize("address", "undefined")))
#define CALLER __builtin_return_address(0)
#define NEXT(name) ((__typeof__(name) *)find_next(#name, &next))

enum {
    MOST_CODE_RANGES = 16,
    MOST_BLOCKS = 1 << 16
};

static struct {
    uintptr_t start, end;
} code[MOST_CODE_RANGES];
static int code_count;

static _Thread_local bool is_watching;
static int64_t left;
static bool has_refused;
static const void *held[MOST_BLOCKS];
static int held_count;

static int note_code(struct dl_phdr_info *object, size_t size, void *unused)
{
    const char *name = object->dlpi_name;

    (void)size;
    (void)unused;
    if (*name && !strstr(name, "/libsvante.so") && !strstr(name, "/libyaml") &&
        !strstr(name, "/libc.so"))
        return 0;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];

        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X) ||
            code_count == MOST_CODE_RANGES)
            continue;
        code[code_count].start = object->dlpi_addr + segment->p_vaddr;
        code[code_count].end = code[code_count].start + segment->p_memsz;
        code_count++;
    }
    return 0;
}

void heap_watch(int64_t n)
{
    if (code_count == 0)
        dl_iterate_phdr(note_code, NULL);
    left = n;
    has_refused = false;
    held_count = 0;
    is_watching = true;
}

bool heap_has_refused(void)
{
    return has_refused;
}

int heap_stop_watching(void)
{
    is_watching = false;
    return held_count;
}

EARLY static void *find_next(const char *name, void **next)
{
    if (!*next)
        *next = dlsym(RTLD_NEXT, name);
    return *next;
}

EARLY static bool concerns(const void *caller)
{
    for (int i = 0; is_watching && i < code_count; i++)
        if ((uintptr_t)caller >= code[i].start &&
            (uintptr_t)caller < code[i].end)
            return true;
    return false;
}

EARLY static bool refuses(const void *caller)
{
    if (!concerns(caller) || left-- != 0)
        return false;
    has_refused = true;
    errno = ENOMEM;
    return true;
}

EARLY static void *hold(void *block, const void *caller)
{
    if (block && concerns(caller)) {
        if (held_count == MOST_BLOCKS)
            abort();
        held[held_count++] = block;
    }
    return block;
}

EARLY static void release(const void *block)
{
    for (int i = is_watching ? held_count - 1 : -1; i >= 0; i--)
        if (held[i] == block) {
            held[i] = held[--held_count];
            return;
        }
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
EARLY void *malloc(size_t bytes)
{
    static void *next;

    return refuses(CALLER) ? NULL : hold(NEXT(malloc)(bytes), CALLER);
}

EARLY void *calloc(size_t count, size_t size)
{
    static void *next;

    return refuses(CALLER) ? NULL : hold(NEXT(calloc)(count, size), CALLER);
}

EARLY void *realloc(void *block, size_t bytes)
{
    static void *next;

    if (refuses(CALLER))
        return NULL;
    release(block);
    return hold(NEXT(realloc)(block, bytes), CALLER);
}

EARLY int posix_memalign(void **block, size_t alignment, size_t bytes)
{
    static void *next;
    const int error = refuses(CALLER)
                          ? ENOMEM
                          : NEXT(posix_memalign)(block, alignment, bytes);

    if (!error)
        hold(*block, CALLER);
    return error;
}

EARLY void free(void *block)
{
    static void *next;
    static _Thread_local volatile bool is_looking;

    /* dlsym frees its last message, if it has one, though its header says that
     * it never calls back. */
    if (!block || is_looking)
        return;
    is_looking = true;

    void (*const next_free)(void *) = NEXT(free);

    is_looking = false;
    release(block);
    next_free(block);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
