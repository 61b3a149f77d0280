/* The sections of a data file. */
#include "core/number.h"
#include "io/data_parser.h"

#include <string.h>

const char *const data_kind_names[DATA_KINDS] = {"atom", "bond", "angle",
                                                 "dihedral"};

enum role {
    ROLE_ATOMS,
    ROLE_VELOCITIES,
    ROLE_TERMS,
    ROLE_MASSES,
    ROLE_LABELS,
    ROLE_COEFFICIENTS,
    ROLE_PAIRS,
    ROLE_HARMLESS, /* without the section that it serves */
    ROLE_FOREIGN
};

static const struct section {
    const char *name;
    enum role role;
    enum data_kind kind;
} sections[] = {{"Atoms", ROLE_ATOMS, DATA_ATOMS},
                {"Bonds", ROLE_TERMS, DATA_BONDS},
                {"Angles", ROLE_TERMS, DATA_ANGLES},
                {"Dihedrals", ROLE_TERMS, DATA_DIHEDRALS},
                {"Velocities", ROLE_VELOCITIES, DATA_ATOMS},
                {"Masses", ROLE_MASSES, DATA_ATOMS},
                {"Atom Type Labels", ROLE_LABELS, DATA_ATOMS},
                {"Bond Type Labels", ROLE_LABELS, DATA_BONDS},
                {"Angle Type Labels", ROLE_LABELS, DATA_ANGLES},
                {"Dihedral Type Labels", ROLE_LABELS, DATA_DIHEDRALS},
                {"Pair Coeffs", ROLE_COEFFICIENTS, DATA_ATOMS},
                {"PairIJ Coeffs", ROLE_PAIRS, DATA_ATOMS},
                {"Bond Coeffs", ROLE_COEFFICIENTS, DATA_BONDS},
                {"Angle Coeffs", ROLE_COEFFICIENTS, DATA_ANGLES},
                {"Dihedral Coeffs", ROLE_COEFFICIENTS, DATA_DIHEDRALS},
                {"Improper Coeffs", .role = ROLE_HARMLESS},
                {"Improper Type Labels", .role = ROLE_HARMLESS},
                {"AngleAngle Coeffs", .role = ROLE_HARMLESS},
                {"Impropers", .role = ROLE_FOREIGN},
                {"CMAP", .role = ROLE_FOREIGN},
                {"BondBond Coeffs", .role = ROLE_FOREIGN},
                {"BondAngle Coeffs", .role = ROLE_FOREIGN},
                {"MiddleBondTorsion Coeffs", .role = ROLE_FOREIGN},
                {"EndBondTorsion Coeffs", .role = ROLE_FOREIGN},
                {"AngleTorsion Coeffs", .role = ROLE_FOREIGN},
                {"AngleAngleTorsion Coeffs", .role = ROLE_FOREIGN},
                {"BondBond13 Coeffs", .role = ROLE_FOREIGN},
                {"UreyBradley Coeffs", .role = ROLE_FOREIGN},
                {"Ellipsoids", .role = ROLE_FOREIGN},
                {"Lines", .role = ROLE_FOREIGN},
                {"Triangles", .role = ROLE_FOREIGN},
                {"Bodies", .role = ROLE_FOREIGN}};

static bool starts_with_letter(const struct data_line *line)
{
    return line->count > 0 && lower_case(*line->word[0]) >= 'a' &&
           lower_case(*line->word[0]) <= 'z';
}

static const struct section *section_of(const struct data_line *line)
{
    for (int n = 0; n < COUNT_OF(sections) && starts_with_letter(line); n++)
        if (is_phrase(line, 0, sections[n].name))
            return sections + n;
    return NULL;
}

bool starts_section(const struct data_line *line)
{
    return section_of(line) != NULL;
}

svante_status data_make_types(struct data_file *data, enum data_kind kind,
                              int64_t count)
{
    ALLOCATE(data->message, data->types[kind], count + 1);
    data->type_count[kind] = count;
    for (int64_t type = 1; type <= count; type++)
        data->types[kind][type].mass = NAN;
    return SVANTE_OK;
}

svante_status read_type(struct data_parser *parser, enum data_kind kind,
                        const char *word, int64_t *type)
{
    const struct data_file *data = parser->data;
    char what[32];

    if (parse_integer(word, type) && *type >= 1 &&
        *type <= data->type_count[kind])
        return SVANTE_OK;

    const struct name *label = names_find_exact(parser->by_label + kind, word);

    if (label) {
        *type = label->index;
        return SVANTE_OK;
    }
    (void)snprintf(what, sizeof what, "%s type", data_kind_names[kind]);
    return read_whole(parser, what, word, 1, data->type_count[kind], type);
}

static svante_status require_words(struct data_parser *parser,
                                   const struct section *section, int count)
{
    if (parser->line.count == count)
        return SVANTE_OK;
    return FAIL_HERE(parser->reader,
                     "a row of %s has %d values, but this one has %d",
                     section->name, count, parser->line.count);
}

static svante_status read_pending(struct data_parser *parser,
                                  const struct section *section)
{
    struct pending_row row = {.line = parser->reader->line_number};
    char *const *word = parser->line.word;
    const int atoms = (int)section->kind + 1;

    if (section->role == ROLE_VELOCITIES) {
        TRY(require_words(parser, section, 4));
        TRY(read_whole(parser, "atom id", word[0], 1, INT64_MAX, row.id));
        for (int k = 0; k < 3; k++)
            TRY(text_read_real(parser->reader, "velocity", word[1 + k],
                               row.velocity + k));
    } else {
        TRY(require_words(parser, section, 2 + atoms));
        TRY(read_type(parser, section->kind, word[1], &row.type));
        for (int n = 0; n < atoms; n++)
            TRY(read_whole(parser, "atom id", word[2 + n], 1, INT64_MAX,
                           row.id + n));
    }
    return growing_append(parser->pending + section->kind, &row, sizeof row,
                          parser->data->message);
}

static svante_status keep_label(struct data_parser *parser, enum data_kind kind,
                                int64_t type, const char *label)
{
    char *copy = strdup(label);

    if (!copy)
        return FAIL_HOST_MEMORY(parser->data->message, strlen(label) + 1);

    const struct name name = {copy, (int)type};
    const svante_status status = growing_append(
        parser->labels + kind, &name, sizeof name, parser->data->message);

    if (status != SVANTE_OK)
        free(copy);
    return status;
}

static struct names labels_so_far(const struct data_parser *parser,
                                  enum data_kind kind)
{
    return (struct names){
        (int)(parser->labels[kind].used / sizeof(struct name)),
        (struct name *)parser->labels[kind].data};
}

static svante_status order_labels(struct data_parser *parser,
                                  enum data_kind kind, int64_t line)
{
    struct names *names = parser->by_label + kind;

    *names = labels_so_far(parser, kind);
    names_sort(names);
    for (int n = 0; n < names->count; n++) {
        const struct name *name = names->list + n,
                          *repeat = names_repeat(names, name);

        if (repeat)
            return FAIL_AT(parser->reader, line,
                           "%s types %d and %d both have the label %.40s",
                           data_kind_names[kind], name->index, repeat->index,
                           name->text);
    }
    return SVANTE_OK;
}

static svante_status read_type_row(struct data_parser *parser,
                                   const struct section *section)
{
    int64_t number = 0;

    TRY(require_words(parser, section, 2));
    TRY(read_type(parser, section->kind, parser->line.word[0], &number));

    struct data_type *type = parser->data->types[section->kind] + number;

    if (section->role == ROLE_LABELS) {
        (void)snprintf(type->label, sizeof type->label, "%s",
                       parser->line.word[1]);
        return keep_label(parser, section->kind, number, parser->line.word[1]);
    }
    if (!isnan(type->mass))
        return FAIL_HERE(parser->reader, "type %" PRId64 " has its mass twice",
                         number);
    TRY(text_read_real(parser->reader, "mass", parser->line.word[1],
                       &type->mass));
    if (type->mass <= 0.0)
        return FAIL_HERE(parser->reader, "the mass %.40s is not positive",
                         parser->line.word[1]);
    return SVANTE_OK;
}

/* What the words mean is for the user of the table to say. */
static svante_status read_coefficients(struct data_parser *parser,
                                       const struct section *section)
{
    const int types = section->role == ROLE_PAIRS ? 2 : 1;
    const struct data_line *line = &parser->line;
    struct data_row row = {.line = parser->reader->line_number,
                           .count = line->count - types};

    if (row.count < 0)
        return require_words(parser, section, types);
    for (int n = 0; n < 2; n++)
        TRY(read_type(parser, section->kind, line->word[n % types],
                      row.type + n));
    for (int k = 0; k < MOST_COEFFICIENTS && k < row.count; k++)
        if (!parse_real(line->word[types + k], row.value + k) ||
            !isfinite(row.value[k]))
            row.count = -1;
    return growing_append(&parser->data->tables[section->kind].rows, &row,
                          sizeof row, parser->data->message);
}

static svante_status read_row(struct data_parser *parser,
                              const struct section *section)
{
    switch (section->role) {
    case ROLE_ATOMS:
        return read_atom(parser);
    case ROLE_VELOCITIES:
    case ROLE_TERMS:
        return read_pending(parser, section);
    case ROLE_MASSES:
    case ROLE_LABELS:
        return read_type_row(parser, section);
    case ROLE_COEFFICIENTS:
    case ROLE_PAIRS:
        return read_coefficients(parser, section);
    default:
        return SVANTE_OK;
    }
}

/* -1 if any number will do. */
static int64_t expected_rows(const struct data_file *data,
                             const struct section *section)
{
    const int64_t types = data->type_count[section->kind];

    if (section->role <= ROLE_TERMS)
        return data->count[section->kind];
    if (section->role == ROLE_PAIRS)
        return types * (types + 1) / 2;
    return section->role < ROLE_PAIRS ? types : -1;
}

static svante_status read_section(struct data_parser *parser,
                                  const struct section *section)
{
    struct data_file *data = parser->data;
    struct text_reader *reader = parser->reader;
    const int64_t expected = expected_rows(data, section),
                  first = reader->line_number;
    int64_t rows = 0;

    if (section->role == ROLE_ATOMS)
        TRY(settle_atom_style(parser));
    if (section->role == ROLE_COEFFICIENTS || section->role == ROLE_PAIRS) {
        struct data_table *table = data->tables + section->kind;
        const char *style = text_next_word(&parser->line.comment);

        (void)snprintf(table->style, sizeof table->style, "%s",
                       style ? style : "");
        table->line = first;
    }
    for (;; rows++) {
        TRY(next_data_line(parser));
        if (parser->line.count == 0 || starts_section(&parser->line) ||
            (starts_with_letter(&parser->line) && rows == expected))
            break;
        if (rows == expected)
            return FAIL_HERE(reader,
                             "%s has more than the %" PRId64
                             " rows that the header gives it",
                             section->name, expected);
        TRY(read_row(parser, section));
    }
    if (rows < expected)
        return FAIL_HERE(reader,
                         "%s ends after %" PRId64 " of its %" PRId64 " rows%s",
                         section->name, rows, expected,
                         parser->line.count ? "" : "; is the file truncated?");
    if (section->role == ROLE_FOREIGN && rows > 0 && !data->foreign) {
        data->foreign = section->name;
        data->foreign_line = first;
    }
    return section->role == ROLE_LABELS
               ? order_labels(parser, section->kind, first)
               : SVANTE_OK;
}

static svante_status read_sections(struct data_parser *parser)
{
    const struct data_file *data = parser->data;
    bool seen[COUNT_OF(sections)] = {false};

    TRY(read_header(parser));
    while (parser->line.count > 0) {
        const struct section *section = section_of(&parser->line);

        if (!section)
            return FAIL_HERE(
                parser->reader, "the section \"%.40s%s%.40s\" is unknown",
                parser->line.word[0], parser->line.count > 1 ? " " : "",
                parser->line.count > 1 ? parser->line.word[1] : "");
        if (seen[section - sections])
            return FAIL_HERE(parser->reader, "there are two sections %s",
                             section->name);
        seen[section - sections] = true;
        TRY(read_section(parser, section));
    }
    /* The sections start with one for each kind. */
    for (int kind = 0; kind <= DATA_KINDS; kind++)
        if (kind < DATA_KINDS ? data->count[kind] > 0 && !seen[kind]
                              : parser->impropers > 0 && !data->foreign)
            return FAIL_HERE(
                parser->reader,
                "the header has %ss, but there is no section %s; is the file "
                "truncated?",
                kind < DATA_KINDS ? data_kind_names[kind] : "improper",
                kind < DATA_KINDS ? sections[kind].name : "Impropers");
    return link_atoms(parser);
}

svante_status data_read(struct text_reader *reader, enum atom_style style,
                        struct data_file *data)
{
    struct data_parser parser = {.reader = reader, .data = data};

    *data = (struct data_file){
        .name = reader->name, .message = reader->message, .style = style};

    const svante_status status = read_sections(&parser);

    data->atoms = (struct data_atom *)parser.atoms.data;
    for (enum data_kind kind = 0; kind < DATA_KINDS; kind++) {
        const struct names labels = labels_so_far(&parser, kind);

        for (int n = 0; n < labels.count; n++)
            free((char *)labels.list[n].text);
        free(labels.list);
        free(parser.pending[kind].data);
    }
    return status;
}

void data_free(struct data_file *data)
{
    free(data->atoms);
    for (int kind = 0; kind < DATA_KINDS; kind++) {
        free(data->types[kind]);
        free(data->terms[kind]);
        free(data->tables[kind].rows.data);
    }
    *data = (struct data_file){0};
}
