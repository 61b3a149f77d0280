/* Cantera's YAML format. */
#ifndef SVANTE_MECHANISM_YAML_READER_H
#define SVANTE_MECHANISM_YAML_READER_H

#include "mechanism/yaml_value.h"

#define MAX_FILES 64

/* Reads the phase of this name, or for NULL the first ideal gas. */
svante_status cantera_read(struct loader *loader, const struct source *source,
                           const char *name);

/* The file that was named comes first. */
struct library {
    int count;
    struct library_file {
        const char *name;
        struct value root;
    } files[MAX_FILES];
};

svante_status library_add(struct loader *loader, struct library *library,
                          const char *name, const struct source *source);

/* Opens "section" or "file/section" as value_open_list does. */
svante_status library_section(struct library *library, struct place place,
                              const char *path, struct value *section,
                              int *first);

/* The entry of a section that has this name under the key. Its node is NULL if
 * there is none. */
svante_status library_entry(const struct value *section, const char *key,
                            const char *name, struct value *entry);

svante_status cantera_read_species(struct value *entry,
                                   struct species *species);

/* Whether what names an undeclared species is passed over. */
struct leniency {
    bool reactions, third_bodies;
};

svante_status cantera_read_reaction(struct value *entry,
                                    struct leniency leniency);

#endif
