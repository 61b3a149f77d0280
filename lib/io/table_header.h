/* Finding a table's header among the titles and comments above its rows. */
#ifndef SVANTE_IO_TABLE_HEADER_H
#define SVANTE_IO_TABLE_HEADER_H

#include "core/names.h"
#include "core/text_reader.h"
#include "io/table.h"
#include "io/table_cells.h"

/* All zeros is empty. */
struct table_header {
    struct growing line;
    int64_t line_number;
    char separator;
    bool indented;
    struct names known; /* in order */
    struct cells cells; /* each is a known name or is_unnamed */
};

/* Leaves the reader at the line after the header. */
svante_status header_find(struct text_reader *reader,
                          const struct table_names *known,
                          struct table_header *header);
void header_free(struct table_header *header);

/* As table_find_name, which would take long for each cell of a wide table. */
int header_find_name(const struct table_header *header, const char *text);

/* Empty, or what pandas calls a column that was. */
bool is_unnamed(const char *cell);

#endif
