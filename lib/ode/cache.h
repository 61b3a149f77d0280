/* Compiled kernels on disk. Nothing here is an error: a file that is missing,
 * damaged or of another key is not found, and one that cannot be written is
 * not kept. */
#ifndef SVANTE_ODE_CACHE_H
#define SVANTE_ODE_CACHE_H

#include "ode/device.h"

/* The key is all the text that decides the binary. */
bool cache_find(const char *key, struct binary *binary);

/* The same in a file that is open. */
bool cache_read(FILE *file, const char *key, struct binary *binary);

/* The message says why not. */
bool cache_keep(const char *key, const struct binary *binary,
                struct message *message);

/* FNV-1a, continued from an earlier hash or from 0. */
uint64_t hash_bytes(uint64_t hash, const void *data, size_t bytes);

#endif
