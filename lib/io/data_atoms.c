/* The atoms of a data file: their style, their rows, and what refers to them.
 */
#include "core/number.h"
#include "io/data_parser.h"

#include <string.h>

#define MOST_IMAGES 1000000000

const char *const atom_style_names[STYLE_ATOMIC + 1] = {"full", "charge",
                                                        "molecular", "atomic"};

static int columns_of(enum atom_style style)
{
    return 5 + style_has_charge(style) + style_has_molecule(style);
}

/* Bond and angle have the columns of molecular. */
static svante_status style_in_comment(struct data_parser *parser,
                                      enum atom_style *style)
{
    static const char *const others[] = {
        "amoeba", "body",     "bpm/sphere", "dielectric", "dipole",
        "dpd",    "edpd",     "electron",   "ellipsoid",  "hybrid",
        "line",   "mdpd",     "meso",       "oxdna",      "peri",
        "rheo",   "smd",      "sph",        "sphere",     "spin",
        "tdpd",   "template", "tri",        "wavepacket"};
    char *word = text_next_word(&parser->line.comment);

    *style = STYLE_UNKNOWN;
    if (!word)
        return SVANTE_OK;
    word[strcspn(word, ":,")] = '\0';
    if (strlen(word) > 3 && same_word(word + strlen(word) - 3, "/kk"))
        word[strlen(word) - 3] = '\0';
    for (int n = 0; n < COUNT_OF(atom_style_names); n++)
        if (same_word(word, atom_style_names[n]))
            *style = (enum atom_style)n;
    if (same_word(word, "bond") || same_word(word, "angle"))
        *style = STYLE_MOLECULAR;
    for (int n = 0; n < COUNT_OF(others); n++)
        if (same_word(word, others[n]))
            return FAIL_HERE(
                parser->reader,
                "the atom style %s is not implemented; there are full, "
                "charge, molecular and atomic",
                others[n]);
    return SVANTE_OK;
}

static bool could_be_type(const struct data_file *data, const char *word)
{
    double value = 0.0;

    return !parse_real(word, &value) ||
           (value >= 1 && value <= (double)data->type_count[DATA_ATOMS] &&
            value == floor(value));
}

/* Six columns have a type and a charge, or a molecule and a type. */
static svante_status infer_style(struct data_parser *parser)
{
    struct data_file *data = parser->data;
    struct text_reader *reader = parser->reader;

    text_rewind_peeking(reader);
    for (int64_t rows = 0;
         rows < data->count[DATA_ATOMS] && data->style == STYLE_UNKNOWN;) {
        TRY(text_peek_line(reader));
        if (!reader->line)
            break;

        const struct data_line line = split_line(reader->line);
        const int columns = line.count > 7 ? line.count - 3 : line.count;

        rows += line.count > 0;
        if (line.count > 0 && columns != 6)
            data->style = columns < 6 ? STYLE_ATOMIC : STYLE_FULL;
        else if (columns == 6 && (data->count[DATA_BONDS] > 0 ||
                                  !could_be_type(data, line.word[1])))
            data->style = STYLE_MOLECULAR;
        else if (columns == 6 && !could_be_type(data, line.word[2]))
            data->style = STYLE_CHARGE;
    }
    if (data->style == STYLE_UNKNOWN &&
        (!reader->line || data->count[DATA_ATOMS] == 0))
        data->style = STYLE_CHARGE;
    if (data->style == STYLE_UNKNOWN)
        return FAIL_HERE(
            reader, "%s",
            "these atoms could be of style charge or molecular; say "
            "which with --atom-style");
    return SVANTE_OK;
}

svante_status settle_atom_style(struct data_parser *parser)
{
    struct data_file *data = parser->data;
    enum atom_style named = STYLE_UNKNOWN;

    TRY(style_in_comment(parser, &named));
    if (named != STYLE_UNKNOWN && data->style != STYLE_UNKNOWN &&
        named != data->style)
        return FAIL_HERE(
            parser->reader, "the atoms have style %s, but --atom-style says %s",
            atom_style_names[named], atom_style_names[data->style]);
    if (named != STYLE_UNKNOWN)
        data->style = named;
    return infer_style(parser);
}

svante_status read_atom(struct data_parser *parser)
{
    const enum atom_style style = parser->data->style;
    const int columns = columns_of(style), count = parser->line.count;
    struct data_atom atom = {.line = parser->reader->line_number};
    char *const *word = parser->line.word;

    if (count != columns && count != columns + 3)
        return FAIL_HERE(
            parser->reader,
            "an atom of style %s has %d values, or %d with its image, but "
            "this row has %d",
            atom_style_names[style], columns, columns + 3, count);
    TRY(read_whole(parser, "atom id", *word++, 1, INT64_MAX, &atom.id));
    if (style_has_molecule(style))
        TRY(read_whole(parser, "molecule", *word++, 0, INT64_MAX,
                       &atom.molecule));
    TRY(read_type(parser, DATA_ATOMS, *word++, &atom.type));
    if (style_has_charge(style))
        TRY(text_read_real(parser->reader, "charge", *word++, &atom.charge));
    for (int k = 0; k < 3; k++)
        TRY(text_read_real(parser->reader, "position", *word++,
                           atom.position + k));
    for (int k = 0; k < count - columns; k++) {
        int64_t image = 0;

        TRY(read_whole(parser, "image flag", *word++, -MOST_IMAGES, MOST_IMAGES,
                       &image));
        atom.image[k] = (int32_t)image;
    }
    return growing_append(&parser->atoms, &atom, sizeof atom,
                          parser->data->message);
}

static int compare_atoms(const void *a, const void *b)
{
    return compare_integers(((const struct data_atom *)a)->id,
                            ((const struct data_atom *)b)->id);
}

static svante_status find_atom(struct data_parser *parser,
                               const struct pending_row *row, int n,
                               int32_t *place)
{
    const struct data_atom *atoms =
                               (const struct data_atom *)parser->atoms.data,
                           key = {.id = row->id[n]};
    const int64_t count = parser->data->count[DATA_ATOMS];
    const struct data_atom *found = NULL;

    if (atoms)
        found = key.id <= count && atoms[key.id - 1].id == key.id
                    ? atoms + key.id - 1
                    : bsearch(&key, atoms, (size_t)count, sizeof key,
                              compare_atoms);
    if (!found)
        return FAIL_AT(parser->reader, row->line, "no atom has id %" PRId64,
                       key.id);
    for (int other = 0; other < n; other++)
        if (row->id[other] == key.id)
            return FAIL_AT(parser->reader, row->line,
                           "the row has atom %" PRId64 " twice", key.id);
    *place = (int32_t)(found - atoms);
    return SVANTE_OK;
}

/* With as many rows as atoms, one that is there twice leaves another out. */
static svante_status link_velocities(struct data_parser *parser)
{
    const struct pending_row *rows =
        (const struct pending_row *)parser->pending[DATA_ATOMS].data;
    struct data_atom *atoms = (struct data_atom *)parser->atoms.data;
    const int64_t count = parser->data->count[DATA_ATOMS];

    if (!rows || !atoms)
        return SVANTE_OK;
    parser->data->has_velocities = true;
    for (int64_t i = 0; i < count; i++)
        atoms[i].velocity[0] = NAN;
    for (int64_t k = 0; k < count; k++) {
        int32_t place = 0;

        TRY(find_atom(parser, rows + k, 0, &place));
        if (!isnan(atoms[place].velocity[0]))
            return FAIL_AT(parser->reader, rows[k].line,
                           "atom %" PRId64 " has its velocity twice",
                           rows[k].id[0]);
        memcpy(atoms[place].velocity, rows[k].velocity, sizeof rows->velocity);
    }
    return SVANTE_OK;
}

svante_status link_atoms(struct data_parser *parser)
{
    struct data_file *data = parser->data;
    struct data_atom *atoms = (struct data_atom *)parser->atoms.data;

    if (atoms)
        qsort(atoms, (size_t)data->count[DATA_ATOMS], sizeof *atoms,
              compare_atoms);
    for (int64_t i = 1; atoms && i < data->count[DATA_ATOMS]; i++)
        if (atoms[i].id == atoms[i - 1].id)
            return FAIL_AT(
                parser->reader, larger(atoms[i].line, atoms[i - 1].line),
                "the atom on line %" PRId64 " has id %" PRId64 " too",
                smaller(atoms[i].line, atoms[i - 1].line), atoms[i].id);
    TRY(link_velocities(parser));
    for (int kind = DATA_BONDS; kind < DATA_KINDS; kind++) {
        const struct pending_row *rows =
            (const struct pending_row *)parser->pending[kind].data;

        ALLOCATE(data->message, data->terms[kind], data->count[kind]);
        for (int64_t k = 0; k < data->count[kind]; k++) {
            data->terms[kind][k].type = (int32_t)rows[k].type;
            for (int n = 0; n <= kind; n++)
                TRY(find_atom(parser, rows + k, n,
                              data->terms[kind][k].atom + n));
        }
    }
    return SVANTE_OK;
}
