/* The comment line: its keys, and the cell and columns that they declare. */
#include "core/names.h"
#include "core/number.h"
#include "io/xyz.h"

#include <stdlib.h>
#include <string.h>
#include <svante/particles.h>

#define PLAIN_COLUMNS "species:S:1:pos:R:3"
#define SEPARATORS " ,[]"
#define MAX_NESTING 200
#define MAX_COLUMNS 1000

#define FAIL_IN_COMMENT(frame, ...) \
    FAIL_IN_FRAME(frame, (frame)->comment_line, __VA_ARGS__)

/* Cuts the line into copies, in memory that is reserved and does not move. */
struct scanner {
    const char *at;
    char *copies;
    char closers[MAX_NESTING];
    int depth; /* of quotes and brackets still open */
    bool too_deep;
};

static char *copy_text(struct scanner *scanner, const char *from, size_t length)
{
    char *copy = memcpy(scanner->copies, from, length);

    copy[length] = '\0';
    scanner->copies += length + 1;
    return copy;
}

/* Whether c opens or closes a quote or a bracket. Keeps track of those. */
static bool delimits(struct scanner *scanner, char c, bool at_start)
{
    static const char openers[] = "\"'{[", closers[] = "\"'}]";
    const char *opener = strchr(openers, c);
    const int closer =
        scanner->depth ? scanner->closers[scanner->depth - 1] : 0;

    if (c == closer) {
        scanner->depth--;
        return true;
    }
    /* An apostrophe within a word is only that. */
    if (!opener || closer == '"' || closer == '\'' || (c == '\'' && !at_start))
        return false;
    scanner->too_deep |= scanner->depth == MAX_NESTING;
    if (scanner->too_deep)
        return false;
    scanner->closers[scanner->depth++] = closers[opener - openers];
    return true;
}

/* Up to one of the stops outside quotes. Quotes and escapes are taken off. */
static char *scan_word(struct scanner *scanner, const char *stops)
{
    const char *start = scanner->at;
    char *word = scanner->copies, *end = word;

    for (; *scanner->at && (scanner->depth || !strchr(stops, *scanner->at));
         scanner->at++) {
        if (*scanner->at == '\\' && scanner->at[1])
            *end++ = *++scanner->at;
        else if (!delimits(scanner, *scanner->at, scanner->at == start))
            *end++ = *scanner->at;
    }
    *end = '\0';
    scanner->copies = end + 1;
    return word;
}

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " ");
}

/* In "a= b=1" the first key has an empty value, and in "a= b" it has b. */
static bool starts_entry(const char *text)
{
    return text[strcspn(text, " =\"'{[")] == '=';
}

static struct xyz_key scan_key(struct scanner *scanner)
{
    const char *start = scanner->at;
    struct xyz_key key = {.name = scan_word(scanner, " =")};

    if (*skip_spaces(scanner->at) == '=') {
        scanner->at = skip_spaces(scanner->at) + 1;
        if (!starts_entry(skip_spaces(scanner->at)))
            scanner->at = skip_spaces(scanner->at);
        key.value = scan_word(scanner, " ");
    }
    key.text = copy_text(scanner, start, (size_t)(scanner->at - start));
    scanner->at = skip_spaces(scanner->at);
    return key;
}

static svante_status reserve_copies(struct xyz_frame *frame, size_t line_length)
{
    /* Each character is copied twice, and each entry ends three strings. */
    const size_t bytes = 5 * line_length + sizeof PLAIN_COLUMNS + 8;
    char *memory = realloc(frame->key_text, bytes);

    if (!memory)
        return FAIL_HOST_MEMORY(frame->message, bytes);
    frame->key_text = memory;
    return SVANTE_OK;
}

static svante_status scan_keys(struct xyz_frame *frame, struct scanner *scanner)
{
    frame->key_list.used = 0;
    frame->key_count = 0;
    while (*scanner->at) {
        const struct xyz_key key = scan_key(scanner);

        if (scanner->too_deep)
            return FAIL_IN_COMMENT(
                frame, "brackets are nested more than %d deep", MAX_NESTING);
        if (scanner->depth && key.value)
            return FAIL_IN_COMMENT(
                frame, "the value of %.40s has no closing %c", key.name,
                scanner->closers[scanner->depth - 1]);
        if (scanner->depth && strchr(key.text, '='))
            return FAIL_IN_COMMENT(
                frame, "the text from %.20s on has no closing %c", key.text,
                scanner->closers[scanner->depth - 1]);
        TRY(growing_append(&frame->key_list, &key, sizeof key, frame->message));
        frame->keys = (struct xyz_key *)frame->key_list.data;
        frame->key_count++;
    }
    return SVANTE_OK;
}

const struct xyz_key *xyz_find_key(const struct xyz_frame *frame,
                                   const char *name)
{
    for (int i = 0; i < frame->key_count; i++)
        if (frame->keys[i].value && same_word(frame->keys[i].name, name))
            return &frame->keys[i];
    return NULL;
}

const struct xyz_column *xyz_find_column(const struct xyz_frame *frame,
                                         const char *name)
{
    for (int i = 0; i < frame->column_count; i++)
        if (same_word(frame->columns[i].name, name))
            return &frame->columns[i];
    return NULL;
}

static svante_status find_single_key(const struct xyz_frame *frame,
                                     const char *name,
                                     const struct xyz_key **found)
{
    *found = xyz_find_key(frame, name);
    for (const struct xyz_key *key = *found;
         key && key < frame->keys + frame->key_count; key++)
        if (key->value && same_word(key->name, name) &&
            strcmp(key->value, (*found)->value) != 0)
            return FAIL_IN_COMMENT(
                frame, "%s is given twice, with different values", name);
    return SVANTE_OK;
}

/* Copies the next item of a list. False at its end. */
static bool next_item(const char **cursor, char *item, size_t size)
{
    const char *start = *cursor + strspn(*cursor, SEPARATORS);
    const size_t length = strcspn(start, SEPARATORS);

    (void)snprintf(item, size, "%.*s", (int)length, start);
    *cursor = start + length;
    return length > 0;
}

svante_status xyz_key_reals(const struct xyz_frame *frame,
                            const struct xyz_key *key, int count,
                            double *values)
{
    struct text_reader place = {.name = frame->file,
                                .message = frame->message,
                                .line_number = frame->comment_line};
    const char *cursor = key->value;
    char item[512];
    int found = 0;

    for (; next_item(&cursor, item, sizeof item); found++)
        if (found < count)
            TRY(text_read_real(&place, key->name, item, &values[found]));
    if (found != count)
        return FAIL_IN_COMMENT(frame, "%.40s has %d numbers, but needs %d%s",
                               key->name, found, count,
                               found > count && strchr(key->value, ',')
                                   ? "; write decimal points"
                                   : "");
    return SVANTE_OK;
}

/* 1, 0, or -1 if the word is no truth value. */
static int truth_of(const char *word)
{
    static const char *const words[] = {"F", "T", "false",   "true",
                                        "0", "1", ".false.", ".true."};

    for (int i = 0; i < COUNT_OF(words); i++)
        if (same_word(word, words[i]))
            return i % 2;
    return -1;
}

static svante_status parse_periodic(struct xyz_frame *frame,
                                    const struct xyz_key *key)
{
    const char *cursor = key->value;
    char item[16];
    int found = 0;

    frame->periodic = 0;
    for (; found < 3 && next_item(&cursor, item, sizeof item); found++) {
        if (truth_of(item) < 0)
            return FAIL_IN_COMMENT(frame, "pbc has \"%s\" where T or F belongs",
                                   item);
        frame->periodic |= (unsigned)(truth_of(item) == 1) << found;
    }
    /* ASE takes one value for all axes. Unquoted, it may be the first of three.
     */
    const bool cut_short = key + 1 < frame->keys + frame->key_count &&
                           !key[1].value && truth_of(key[1].name) >= 0;

    if (found == 1 && !cut_short)
        frame->periodic *= SVANTE_PERIODIC_ALL;
    else if (found != 3 || next_item(&cursor, item, sizeof item))
        return FAIL_IN_COMMENT(frame,
                               "pbc needs three values in quotes, as in %s",
                               "pbc=\"F F T\"");
    return SVANTE_OK;
}

static svante_status parse_cell(struct xyz_frame *frame)
{
    const struct xyz_key *lattice = NULL, *pbc = NULL;

    TRY(find_single_key(frame, "Lattice", &lattice));
    TRY(find_single_key(frame, "pbc", &pbc));
    memset(frame->lattice, 0, sizeof frame->lattice);
    frame->has_lattice = lattice != NULL;
    frame->periodic = lattice ? SVANTE_PERIODIC_ALL : 0;
    if (lattice)
        TRY(xyz_key_reals(frame, lattice, 9, frame->lattice));
    return pbc ? parse_periodic(frame, pbc) : SVANTE_OK;
}

static svante_status add_column(struct xyz_frame *frame, char **cursor)
{
    struct xyz_column column = {.name = strsep(cursor, ":"),
                                .first = frame->row_width};
    const char *type = strsep(cursor, ":"), *width_text = strsep(cursor, ":");
    int64_t width = 0;

    if (!*column.name || !width_text || strlen(type) != 1 ||
        !strchr("SRILsril", *type) || !parse_integer(width_text, &width) ||
        width < 1)
        return FAIL_IN_COMMENT(
            frame,
            "Properties goes wrong at \"%.40s\": a column is name:type:width, "
            "with type S, R, I or L",
            column.name);
    if (width > (int64_t)MAX_LINE_BYTES / 2 - frame->row_width ||
        frame->column_count == MAX_COLUMNS)
        return FAIL_IN_COMMENT(frame,
                               "Properties declares more than %d columns, or "
                               "more values than fit a line",
                               MAX_COLUMNS);
    column.type = (char)(*type & ~('a' - 'A'));
    column.width = (int)width;
    TRY(growing_append(&frame->column_list, &column, sizeof column,
                       frame->message));
    frame->columns = (struct xyz_column *)frame->column_list.data;
    frame->column_count++;
    frame->row_width += column.width;
    return SVANTE_OK;
}

static svante_status refuse_repeated_column(const struct xyz_frame *frame)
{
    struct name list[MAX_COLUMNS];
    struct names names = {frame->column_count, list};

    for (int i = 0; i < names.count; i++)
        list[i] = (struct name){frame->columns[i].name, i};
    names_sort(&names);
    for (int i = 0; i < names.count; i++)
        if (names_repeat(&names, list + i))
            return FAIL_IN_COMMENT(frame, "Properties has column %.40s twice",
                                   list[i].text);
    return SVANTE_OK;
}

static svante_status parse_columns(struct xyz_frame *frame,
                                   struct scanner *scanner)
{
    const struct xyz_key *key = NULL;

    TRY(find_single_key(frame, "Properties", &key));

    char *cursor =
        key ? key->value
            : copy_text(scanner, PLAIN_COLUMNS, strlen(PLAIN_COLUMNS));

    frame->declares_columns = key != NULL;
    frame->column_list.used = 0;
    frame->column_count = frame->row_width = 0;
    while (cursor)
        TRY(add_column(frame, &cursor));
    return refuse_repeated_column(frame);
}

svante_status xyz_parse_comment(struct xyz_frame *frame, const char *line)
{
    TRY(reserve_copies(frame, strlen(line)));

    struct scanner scanner = {.at = line, .copies = frame->key_text};

    TRY(scan_keys(frame, &scanner));
    TRY(parse_cell(frame));
    return parse_columns(frame, &scanner);
}
