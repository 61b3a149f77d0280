#include "core/module.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Installed, then in the build tree. Both are relative to the library, so that
 * a tree can be moved. */
static const char *const module_paths[] = {"svante/svante-cuda.so",
                                           "svante-cuda.so"};

static svante_status library_folder(struct message *message,
                                    char folder[PATH_MAX])
{
    Dl_info self;

    if (!dladdr(module_paths, &self) || !realpath(self.dli_fname, folder))
        return FAIL(message, SVANTE_ERROR_DEVICE,
                    "cannot find libsvante's own folder, which holds the CUDA "
                    "module");
    *strrchr(folder, '/') = '\0';
    return SVANTE_OK;
}

static svante_status open_file(struct message *message, void **module)
{
    char folder[PATH_MAX], path[PATH_MAX + 32];

    TRY(library_folder(message, folder));
    for (int i = 0; i < COUNT_OF(module_paths); i++) {
        (void)snprintf(path, sizeof path, "%s/%s", folder, module_paths[i]);
        if (access(path, F_OK) != 0)
            continue;
        /* The CUDA runtime's exit handlers outlive any one context. */
        *module = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
        if (!*module)
            return FAIL(message, SVANTE_ERROR_DEVICE,
                        "the CUDA module does not load: %s", dlerror());
        return SVANTE_OK;
    }
    return FAIL(message, SVANTE_ERROR_DEVICE,
                "there is no CUDA module at %s/%s; build it from the source, "
                "with configure --enable-cuda-module-only",
                folder, module_paths[0]);
}

svante_status module_symbol(void *module, const char *name,
                            struct message *message, const void **symbol)
{
    *symbol = dlsym(module, name);
    if (!*symbol)
        return FAIL(message, SVANTE_ERROR_DEVICE,
                    "the CUDA module lacks %s; install the one built with this "
                    "library",
                    name);
    return SVANTE_OK;
}

static svante_status find_entry(void *module, struct message *message,
                                const struct module_entry **entry)
{
    const void *symbol = NULL;

    TRY(module_symbol(module, "svante_cuda_entry", message, &symbol));

    const struct module_entry *found = symbol;

    if (strcmp(found->interface, MODULE_INTERFACE) != 0)
        return FAIL(message, SVANTE_ERROR_DEVICE,
                    "the CUDA module has interface %s but the library has %s; "
                    "install a matching pair",
                    found->interface, MODULE_INTERFACE);
    *entry = found;
    return SVANTE_OK;
}

svante_status module_load(struct message *message, void **module,
                          const struct module_entry **entry)
{
    void *opened = NULL;

    TRY(open_file(message, &opened));

    const svante_status status = find_entry(opened, message, entry);

    if (status == SVANTE_OK)
        *module = opened;
    else
        module_unload(opened);
    return status;
}

void module_unload(void *module)
{
    if (module)
        dlclose(module);
}
