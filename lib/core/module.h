/* The private interface between the library and its CUDA module. The module
 * exports its tables under the symbol version SVANTE_PRIVATE, which is outside
 * the compatibility promise. */
#ifndef SVANTE_CORE_MODULE_H
#define SVANTE_CORE_MODULE_H

#include "core/backend.h"

/* Raise the number with any change to a struct that both sides read. */
#define MODULE_INTERFACE PACKAGE_VERSION "/7"

struct device_info {
    char name[24];
    char model[320];
    int64_t memory_bytes;
};

struct module_entry {
    const char *interface; /* stays first in every version */
    svante_status (*count)(struct message *message, int *count);
    svante_status (*describe)(struct message *message, int ordinal,
                              struct device_info *info);
    /* Opens backend->ordinal, after checking that it can run the kernels. */
    svante_status (*open)(struct backend *backend);
};

#ifndef __CUDACC__
/* Opens the module that lies beside the library. */
svante_status module_load(struct message *message, void **module,
                          const struct module_entry **entry);
void module_unload(void *module);
svante_status module_symbol(void *module, const char *name,
                            struct message *message, const void **symbol);
#endif

#endif
