/* The lines of a data file, and its title, counts and box. */
#include "core/number.h"
#include "io/data_parser.h"

#include <string.h>

/* Lines within which a data file has shown what it is. */
#define MOST_LOOKED_AT 200

struct data_line split_line(char *text)
{
    struct data_line line = {.comment = text + strcspn(text, "#")};

    if (*line.comment)
        *line.comment++ = '\0';
    for (char *word; (word = text_next_word(&text)); line.count++)
        if (line.count < MOST_WORDS)
            line.word[line.count] = word;
    return line;
}

svante_status next_data_line(struct data_parser *parser)
{
    do {
        TRY(text_next_content(parser->reader));
        parser->line = parser->reader->line ? split_line(parser->reader->line)
                                            : (struct data_line){0};
    } while (parser->reader->line && parser->line.count == 0);
    return SVANTE_OK;
}

bool is_phrase(const struct data_line *line, int first, const char *phrase)
{
    char copy[64], *cursor = copy;
    int n = first;

    (void)snprintf(copy, sizeof copy, "%s", phrase);
    for (const char *word; (word = text_next_word(&cursor)); n++)
        if (n >= line->count || n >= MOST_WORDS ||
            !same_word(line->word[n], word))
            return false;
    return n == line->count;
}

svante_status read_whole(struct data_parser *parser, const char *what,
                         const char *word, int64_t least, int64_t most,
                         int64_t *value)
{
    double real = 0.0;

    if (!parse_integer(word, value)) {
        if (!parse_real(word, &real) || !(fabs(real) < 0x1p53) ||
            real != floor(real))
            return FAIL_HERE(parser->reader,
                             "%s \"%.40s\" is not a whole number", what, word);
        *value = (int64_t)real;
    }
    if (*value < least || *value > most)
        return FAIL_HERE(parser->reader,
                         "%s %.40s is outside %" PRId64 "..%" PRId64, what,
                         word, least, most);
    return SVANTE_OK;
}

/* An XYZ file has a count, perhaps under a title, and then keys. */
svante_status data_recognise(struct text_reader *reader, bool *is_data)
{
    bool after_count = false;
    int64_t count = 0;

    *is_data = false;
    for (int n = 0; n < MOST_LOOKED_AT && !*is_data; n++) {
        TRY(text_peek_line(reader));
        if (!reader->line || (after_count && strchr(reader->line, '=')))
            break;

        const struct data_line line = split_line(reader->line);

        after_count |= line.count == 1 && parse_integer(line.word[0], &count);
        *is_data = is_phrase(&line, 2, "xlo xhi") ||
                   is_phrase(&line, 3, "avec") ||
                   is_phrase(&line, 1, "atom types") ||
                   (!after_count && n > 0 && is_phrase(&line, 1, "atoms") &&
                    parse_integer(line.word[0], &count));
    }
    return SVANTE_OK;
}

/* As in "units real" or "units = real". */
static void find_units(const char *title, struct data_file *data)
{
    static const char *const systems[] = {"lj",  "real",     "metal", "si",
                                          "cgs", "electron", "micro", "nano"};

    for (const char *at = title; *at; at++) {
        if (lower_case(*at) != 'u' ||
            strncasecmp(at, "units", strlen("units")) != 0)
            continue;

        const char *word =
            at + strlen("units") + strspn(at + strlen("units"), " =:");
        char found[sizeof data->units];

        (void)snprintf(found, sizeof found, "%.*s", (int)sizeof found - 1,
                       word);
        found[strcspn(found, " ,;.)")] = '\0';
        for (int n = 0; n < COUNT_OF(systems); n++)
            if (same_word(found, systems[n]))
                (void)snprintf(data->units, sizeof data->units, "%s",
                               systems[n]);
    }
}

static svante_status read_count(struct data_parser *parser, bool *known)
{
    static const char *const harmless[] = {"improper types",
                                           "extra bond per atom",
                                           "extra angle per atom",
                                           "extra dihedral per atom",
                                           "extra improper per atom",
                                           "extra special per atom",
                                           "crossterms",
                                           "ellipsoids",
                                           "lines",
                                           "triangles",
                                           "bodies"};
    const struct data_line *line = &parser->line;
    struct data_file *data = parser->data;
    int64_t unused = 0, *count = NULL, most = MAX_PARTICLES;
    char phrase[32];

    for (int kind = 0; kind < DATA_KINDS; kind++) {
        (void)snprintf(phrase, sizeof phrase, "%ss", data_kind_names[kind]);
        if (is_phrase(line, 1, phrase))
            count = data->count + kind;
        (void)snprintf(phrase, sizeof phrase, "%s types",
                       data_kind_names[kind]);
        if (is_phrase(line, 1, phrase)) {
            count = data->type_count + kind;
            most = MOST_TYPES;
        }
    }
    if (is_phrase(line, 1, "impropers"))
        count = &parser->impropers;
    for (int n = 0; n < COUNT_OF(harmless); n++)
        if (is_phrase(line, 1, harmless[n]))
            count = &unused;
    *known = count != NULL;
    return count
               ? read_whole(parser, "the count", line->word[0], 0, most, count)
               : SVANTE_OK;
}

enum box_line {
    BOX_X,
    BOX_TILT = 3,
    BOX_A,
    BOX_ORIGIN = BOX_A + 3,
    BOX_LINES
};

static svante_status read_box_line(struct data_parser *parser, unsigned *seen,
                                   bool *known)
{
    static const char *const phrases[BOX_LINES] = {
        "xlo xhi", "ylo yhi", "zlo zhi", "xy xz yz",
        "avec",    "bvec",    "cvec",    "abc origin"};
    double *lattice = parser->data->lattice, *origin = parser->data->origin,
           value[3];
    int n = 0;

    while (n < BOX_LINES &&
           !is_phrase(&parser->line, n < BOX_TILT ? 2 : 3, phrases[n]))
        n++;
    *known = n < BOX_LINES;
    if (!*known)
        return SVANTE_OK;
    for (int k = 0; k < (n < BOX_TILT ? 2 : 3); k++)
        TRY(text_read_real(parser->reader, phrases[n], parser->line.word[k],
                           value + k));
    *seen |= 1U << n;
    if (n < BOX_TILT) {
        origin[n] = value[0];
        lattice[4 * n] = value[1] - value[0];
        if (!(value[1] > value[0]))
            return FAIL_HERE(parser->reader, "%s: the box has no length",
                             phrases[n]);
    } else if (n == BOX_TILT) {
        lattice[3] = value[0];
        lattice[6] = value[1];
        lattice[7] = value[2];
    } else {
        memcpy(n == BOX_ORIGIN ? origin : lattice + 3 * (n - BOX_A), value,
               sizeof value);
    }
    return SVANTE_OK;
}

/* The title may be missing, or take several lines. */
static svante_status read_header_line(struct data_parser *parser, unsigned *box,
                                      bool *in_title)
{
    bool known = false;
    double unused = 0.0;

    if (*in_title && !parse_real(parser->line.word[0], &unused))
        return SVANTE_OK;
    TRY(read_count(parser, &known));
    if (!known)
        TRY(read_box_line(parser, box, &known));
    if (!known && !*in_title)
        return FAIL_HERE(
            parser->reader,
            "\"%.40s%s%.40s\" is no line of the header, and no section",
            parser->line.word[0], parser->line.count > 1 ? " " : "",
            parser->line.count > 1 ? parser->line.word[1] : "");
    *in_title &= !known || parser->reader->line_number == 1;
    return SVANTE_OK;
}

svante_status read_header(struct data_parser *parser)
{
    struct text_reader *reader = parser->reader;
    struct data_file *data = parser->data;
    unsigned box = 0;

    for (bool in_title = true;;) {
        TRY(text_next_line(reader));
        if (!reader->line)
            return FAIL_HERE(
                reader, "%s",
                "the file ends before any section; is it truncated?");
        if (in_title)
            find_units(reader->line, data);
        parser->line = split_line(reader->line);
        if (!in_title && starts_section(&parser->line))
            break;
        if (parser->line.count > 0)
            TRY(read_header_line(parser, &box, &in_title));
    }
    for (int i = 0; i < 3; i++)
        if (!(box >> (BOX_X + i) & 1) && !(box >> (BOX_A + i) & 1))
            return FAIL_HERE(reader, "the header has no line %clo %chi",
                             'x' + i, 'x' + i);
    for (int kind = 0; kind < DATA_KINDS; kind++) {
        if (data->count[kind] > 0 && data->type_count[kind] == 0)
            return FAIL_HERE(reader,
                             "the header has %ss, but no line \"N %s types\"",
                             data_kind_names[kind], data_kind_names[kind]);
        TRY(data_make_types(data, (enum data_kind)kind,
                            data->type_count[kind]));
    }
    return SVANTE_OK;
}
