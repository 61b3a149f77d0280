/* The system of a data file in the forms that others take it. */
#include "core/elements.h"
#include "core/number.h"
#include "io/data.h"

#include <string.h>

svante_status data_term_atoms(const struct data_file *data, enum data_kind kind,
                              bool by_id, int64_t **atoms)
{
    const int width = (int)kind + 1;

    ALLOCATE(data->message, *atoms, width * data->count[kind]);
    for (int64_t k = 0; k < width * data->count[kind]; k++) {
        const int32_t place = data->terms[kind][k / width].atom[k % width];

        (*atoms)[k] = by_id ? data->atoms[place].id : place;
    }
    return SVANTE_OK;
}

/* X is what ASE calls an atom of no element. */
static const char *species_of(const struct data_type *type, bool real_masses)
{
    const struct element *named = standard_element(type->label),
                         *weighed =
                             real_masses ? element_of_mass(type->mass) : NULL;

    if (named && strcmp(named->name, type->label) == 0)
        return named->name;
    return weighed ? weighed->name : "X";
}

static svante_status add_word(struct xyz_frame *frame, const char *word)
{
    return growing_append(&frame->rows, word, strlen(word) + 1, frame->message);
}

static svante_status add_integer(struct xyz_frame *frame, int64_t value)
{
    char word[24];

    (void)snprintf(word, sizeof word, "%" PRId64, value);
    return add_word(frame, word);
}

static svante_status add_row(const struct data_file *data,
                             const struct data_atom *atom, bool real_masses,
                             struct xyz_frame *frame)
{
    const struct data_type *type = data->types[DATA_ATOMS] + atom->type;

    TRY(add_word(frame, data->labels_are_species
                            ? type->label
                            : species_of(type, real_masses)));
    for (int k = 0; k < 3; k++)
        TRY(add_word(frame, format_real(atom->position[k]).text));
    TRY(add_integer(frame, atom->id));
    TRY(add_integer(frame, atom->type));
    if (style_has_molecule(data->style))
        TRY(add_integer(frame, atom->molecule));
    return style_has_charge(data->style)
               ? add_word(frame, format_real(atom->charge).text)
               : SVANTE_OK;
}

svante_status data_to_frame(const struct data_file *data, unsigned periodic,
                            bool real_masses, bool with_text,
                            struct xyz_frame *frame)
{
    char comment[128];

    (void)snprintf(comment, sizeof comment,
                   "Properties=species:S:1:pos:R:3:id:I:1:type:I:1%s%s",
                   style_has_molecule(data->style) ? ":mol:I:1" : "",
                   style_has_charge(data->style) ? ":charge:R:1" : "");
    frame->file = data->name;
    frame->message = data->message;
    frame->comment_line = 1;
    frame->count = frame->rows_read = data->count[DATA_ATOMS];
    frame->copied_positions = NULL;
    frame->rows.used = frame->row_lines.used = 0;
    TRY(xyz_parse_comment(frame, comment));
    memcpy(frame->lattice, data->lattice, sizeof frame->lattice);
    frame->has_lattice = true;
    frame->periodic = periodic;
    for (int64_t i = 0; i < frame->count; i++) {
        TRY(growing_append(&frame->row_lines, &data->atoms[i].line,
                           sizeof(int64_t), frame->message));
        if (with_text)
            TRY(add_row(data, data->atoms + i, real_masses, frame));
    }
    return SVANTE_OK;
}
