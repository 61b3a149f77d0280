// A library that is opened at run time. A struct that derives from it lists the
// functions by LIBRARY_ENTRY.
#pragma once

#include <dlfcn.h>
#include <stdio.h>

#define TEXT_OF(x) #x
#define NUMBER_TEXT(x) TEXT_OF(x)

#define LIBRARY_ENTRY(prefix, name) \
    decltype(&prefix##name) name = find<decltype(&prefix##name)>(#prefix #name)

struct SharedLibrary {
    void *library;
    bool whole;

    // The toolkit that built the module need not be on the library path.
    explicit SharedLibrary(const char *file)
        : library(dlopen(file, RTLD_NOW | RTLD_LOCAL))
    {
        char path[sizeof CUDA_LIBRARY_DIR + 64];

        snprintf(path, sizeof path, "%s/%s", CUDA_LIBRARY_DIR, file);
        if (!library)
            library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
        whole = library != nullptr;
    }

    template <class Function> Function find(const char *name)
    {
        void *found = library ? dlsym(library, name) : nullptr;

        whole = whole && found;
        return reinterpret_cast<Function>(found);
    }
};
