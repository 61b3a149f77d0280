#include "io/table_header.h"

#include <stdlib.h>
#include <string.h>

/* A blank comes first, so that a single column may have decimal commas. */
#define SEPARATORS " ;,|"

/* How a line reads with one separator. */
struct reading {
    char separator;
    int wanted, passed_over, numbers, others;
};

struct search {
    struct text_reader *reader;
    const struct table_names *known;
    struct table_header *header; /* the likeliest so far */
    int likelihood;
    char separators[sizeof SEPARATORS];
    struct cells cells;
    struct growing with_commas; /* a const char * for each such name */
};

bool is_unnamed(const char *cell)
{
    static const char pandas[] = "Unnamed: ";

    return !*cell || strncmp(cell, pandas, sizeof pandas - 1) == 0;
}

int header_find_name(const struct table_header *header, const char *text)
{
    const struct name *name = names_find(&header->known, text);

    return name ? name->index : -1;
}

static bool is_header(const struct reading *reading)
{
    return reading->wanted > 0 && reading->numbers + reading->others == 0;
}

static bool is_row(const struct reading *reading)
{
    return reading->numbers > 0 &&
           reading->wanted + reading->passed_over + reading->others == 0;
}

/* Decides which line an error is about, if none is a header. */
static int likelihood_of(const struct reading *reading)
{
    if (is_header(reading) || is_row(reading))
        return INT32_MAX;
    return 4 * (reading->wanted + reading->passed_over) +
           2 * (reading->numbers == 0 && reading->others > 0) +
           (reading->separator != ' ' && reading->others > 1);
}

/* How many cells from the first on spell name between its commas, or 0. */
static int count_pieces(const struct cells *cells, int first, const char *name)
{
    for (int k = first; k < cells->count; k++) {
        const size_t length = strcspn(name, ",");

        if (strncasecmp(cells->text[k], name, length) != 0 ||
            cells->text[k][length])
            return 0;
        if (!name[length])
            return k + 1 - first;
        name += length + 1;
    }
    return 0;
}

/* The cells from the first on that are one name, such as C4H6(1,3) without
 * quotes. Cells that are all names by themselves stay apart. */
static int longest_name(const struct search *search, const struct cells *cells,
                        int first)
{
    const char *const *names = (const char *const *)search->with_commas.data;
    int longest = 0;

    for (size_t k = 0; k < search->with_commas.used / sizeof *names; k++)
        longest = (int)larger(longest, count_pieces(cells, first, names[k]));
    for (int k = first; k < first + longest; k++)
        if (header_find_name(search->header, cells->text[k]) < 0)
            return longest;
    return 1;
}

static svante_status split_names(const struct search *search, const char *line,
                                 char separator, struct cells *cells)
{
    TRY(cells_split(cells, line, separator, search->reader->message));
    for (int k = 0; separator == ',' && k < cells->count; k++)
        cells_join(cells, k, longest_name(search, cells, k));
    return SVANTE_OK;
}

static svante_status read_with(struct search *search, const char *line,
                               struct reading *reading)
{
    struct cells *cells = &search->cells;

    TRY(split_names(search, line, reading->separator, cells));
    for (int k = 0; k < cells->count; k++) {
        struct cell_number number;
        const int name = header_find_name(search->header, cells->text[k]);

        if (name >= 0 && search->known->list[name].passed_over)
            reading->passed_over++;
        else if (name >= 0)
            reading->wanted++;
        else if (parse_cell(cells->text[k], &number))
            reading->numbers++;
        else
            reading->others += !is_unnamed(cells->text[k]);
    }
    return SVANTE_OK;
}

static svante_status read_best(struct search *search, const char *line,
                               struct reading *best)
{
    for (const char *separator = search->separators; *separator; separator++) {
        struct reading reading = {.separator = *separator};

        TRY(read_with(search, line, &reading));
        if (!best->separator || likelihood_of(&reading) > likelihood_of(best))
            *best = reading;
    }
    return SVANTE_OK;
}

static svante_status keep(struct search *search, const char *line,
                          const struct reading *reading)
{
    struct table_header *header = search->header;
    const struct text_reader *reader = search->reader;

    search->likelihood = likelihood_of(reading);
    header->line_number = reader->line_number;
    header->separator = reading->separator;
    header->indented = reader->line > reader->storage;
    header->line.used = 0;
    TRY(growing_append(&header->line, line, strlen(line) + 1, reader->message));
    return split_names(search, line, reading->separator, &header->cells);
}

/* Excel's sep=; which ends at the = if it names a tab. */
static bool take_declaration(struct search *search, const char *line)
{
    line += *line == '"';
    if (strncasecmp(line, "sep=", 4) != 0 ||
        (line[4] && line[5 + strspn(line + 5, "\",;")]))
        return false;
    (void)snprintf(search->separators, sizeof search->separators, "%.1s",
                   line[4] ? line + 4 : " ");
    return true;
}

/* NumPy writes the header as a comment, so one that reads as a header stands
 * until a line that is no comment has a name. */
static svante_status consider_line(struct search *search, bool *ended)
{
    const char *line = search->reader->line;
    const bool commented = is_comment(line);
    struct reading reading = {0};

    if (take_declaration(search, line))
        return SVANTE_OK;
    line += commented ? strspn(line, "# ") : 0;
    TRY(read_best(search, line, &reading));
    if (commented)
        return reading.wanted > reading.others + reading.numbers ||
                       (reading.wanted > 0 && search->likelihood == 0)
                   ? keep(search, line, &reading)
                   : SVANTE_OK;

    const bool follows_comment = search->likelihood == INT32_MAX;

    *ended = is_header(&reading) || is_row(&reading) ||
             (follows_comment && reading.numbers > 0 && reading.wanted == 0);
    if (*ended && !is_header(&reading))
        return SVANTE_OK;
    if (likelihood_of(&reading) > 0 &&
        (follows_comment || likelihood_of(&reading) >= search->likelihood))
        TRY(keep(search, line, &reading));
    return *ended ? text_next_line(search->reader) : SVANTE_OK;
}

static svante_status check_header(const struct search *search)
{
    const struct table_header *header = search->header;
    const struct table_names *known = search->known;
    struct text_reader *reader = search->reader;

    if (!header->line_number)
        return FAIL_AT(reader, larger(1, reader->line_number), "%s; %s",
                       reader->line ? "numbers come before any header"
                                    : "there is no header",
                       table_hint_for(known, "").text);
    for (int k = 0; k < header->cells.count; k++) {
        const char *cell = header->cells.text[k];

        if (!is_unnamed(cell) && header_find_name(header, cell) < 0)
            return FAIL_AT(reader, header->line_number,
                           "column %d, \"%.60s\", is unknown; %s", k + 1, cell,
                           table_hint_for(known, cell).text);
    }
    if (search->likelihood < INT32_MAX)
        return FAIL_AT(reader, header->line_number,
                       "no column gives the systems a value; %s",
                       table_hint_for(known, "").text);
    return SVANTE_OK;
}

static svante_status order_names(struct search *search)
{
    struct names *known = &search->header->known;

    ALLOCATE(search->reader->message, known->list, search->known->count);
    for (int k = 0; k < search->known->count; k++) {
        const char *name = search->known->list[k].text;

        known->list[known->count++] = (struct name){name, k};
        if (strchr(name, ','))
            TRY(growing_append(&search->with_commas, &name, sizeof name,
                               search->reader->message));
    }
    names_sort(known);
    return SVANTE_OK;
}

static svante_status run_search(struct search *search)
{
    TRY(order_names(search));
    for (bool ended = false; !ended;) {
        TRY(text_next_line(search->reader));
        if (!search->reader->line)
            break;
        TRY(consider_line(search, &ended));
    }
    return check_header(search);
}

svante_status header_find(struct text_reader *reader,
                          const struct table_names *known,
                          struct table_header *header)
{
    struct search search = {.reader = reader,
                            .known = known,
                            .header = header,
                            .separators = SEPARATORS};
    const svante_status status = run_search(&search);

    cells_free(&search.cells);
    free(search.with_commas.data);
    return status;
}

void header_free(struct table_header *header)
{
    free(header->line.data);
    free(header->known.list);
    cells_free(&header->cells);
    *header = (struct table_header){0};
}
