/* Finding the files, sections and entries that a phase refers to. */
#include "mechanism/yaml_reader.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

svante_status library_add(struct loader *loader, struct library *library,
                          const char *name, const struct source *source)
{
    struct value root = {loader, NULL, "the file", {source->name, 1}, SI_UNITS};

    TRY(tree_read(loader, source, &root.node));
    TRY(value_open_map(&root));
    library->files[library->count++] = (struct library_file){name, root};
    return SVANTE_OK;
}

/* Sets *path if the folder has the file. */
static svante_status look_in(struct loader *loader, const char *folder,
                             size_t length, const char *name, const char **path)
{
    const size_t size = length + strlen(name) + sizeof "/";
    char *joined = pool_take(&loader->scratch, size, loader->message);

    TRY(TAKEN(joined));
    (void)snprintf(joined, size, "%.*s/%s", (int)length, folder, name);
    if (access(joined, F_OK) == 0)
        *path = joined;
    return SVANTE_OK;
}

static svante_status locate(struct loader *loader, struct place place,
                            const char *name, const char **path)
{
    const char *slash = strrchr(place.file, '/');
    const char *folders = getenv("CANTERA_DATA");
    struct stat file;

    *path = NULL;
    if (*name == '/')
        TRY(look_in(loader, "", 0, name + 1, path));
    else if (slash)
        TRY(look_in(loader, place.file, (size_t)(slash - place.file), name,
                    path));
    else
        TRY(look_in(loader, ".", 1, name, path));
    while (!*path && folders && *folders) {
        const size_t length = strcspn(folders, ":");

        if (length)
            TRY(look_in(loader, folders, length, name, path));
        folders += length + (folders[length] == ':');
    }
    if (!*path)
        return REFUSE(loader, place,
                      "the file %.200s is neither beside this one nor in "
                      "CANTERA_DATA",
                      name);
    /* A pipe or a terminal could keep the caller waiting for good. */
    if (stat(*path, &file) == 0 && !S_ISREG(file.st_mode))
        return REFUSE(loader, place, "%.200s is not a regular file", *path);
    return SVANTE_OK;
}

static svante_status open_file(struct library *library, struct place place,
                               const char *name, const struct value **root)
{
    struct loader *loader = library->files->root.loader;
    struct source source;
    const char *path = NULL;
    int k = 0;

    while (k < library->count && !same_text(library->files[k].name, name))
        k++;
    if (k == MAX_FILES)
        return REFUSE(loader, place, "the phase uses more than %d files",
                      MAX_FILES);
    if (k == library->count) {
        TRY(locate(loader, place, name, &path));
        TRY(source_read(loader, path, &source));
        TRY(library_add(loader, library, name, &source));
    }
    *root = &library->files[k].root;
    return SVANTE_OK;
}

svante_status library_section(struct library *library, struct place place,
                              const char *path, struct value *section,
                              int *first)
{
    const struct value *root = &library->files->root;
    struct loader *loader = root->loader;
    const char *slash = strrchr(path, '/');

    if (slash && !value_member(root, path).node) {
        const char *name = scratch_text(loader, path, (size_t)(slash - path));

        TRY(TAKEN(name));
        TRY(open_file(library, place, name, &root));
        path = slash + 1;
    }
    *section = value_member(root, path);
    if (!section->node)
        return REFUSE(loader, place, "%s has no section %.60s",
                      root->place.file, path);
    return value_open_list(section, first);
}

static svante_status index_section(const struct value *section, const char *key)
{
    struct names *index = scratch_array(section->loader, 1, sizeof *index);

    TRY(TAKEN(index));
    index->count = section->node->count;
    index->list =
        scratch_array(section->loader, index->count, sizeof *index->list);
    TRY(TAKEN(index->list));
    for (int k = 0; k < index->count; k++) {
        const struct value entry = value_item(section, k);

        index->list[k] = (struct name){value_word(&entry, key), k};
    }
    names_sort(index);
    section->node->index = index;
    return SVANTE_OK;
}

svante_status library_entry(const struct value *section, const char *key,
                            const char *name, struct value *entry)
{
    if (!section->node->index)
        TRY(index_section(section, key));

    const struct name *found = names_find(section->node->index, name);

    entry->node = NULL;
    if (!found)
        return SVANTE_OK;
    *entry = value_item(section, found->index);

    const struct name *repeat = names_repeat(section->node->index, found);

    if (repeat)
        return carry_on(section->loader,
                        REFUSE(section->loader,
                               value_item(section, repeat->index).place,
                               "%.60s is already defined on line %d", name,
                               entry->place.line));
    return SVANTE_OK;
}
