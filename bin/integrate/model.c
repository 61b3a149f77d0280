#include "integrate/model.h"

#include "core/number.h"

#include <string.h>

/* LAMMPS's value. */
#define EV_IN_KCAL_PER_MOL 23.060549

struct type_name name_type(const struct data_file *data, enum data_kind kind,
                           int64_t type)
{
    struct type_name name;

    if (*data->types[kind][type].label)
        (void)snprintf(name.text, sizeof name.text, "%s",
                       data->types[kind][type].label);
    else
        (void)snprintf(name.text, sizeof name.text, "%" PRId64, type);
    return name;
}

svante_status find_type(struct tool *tool, const struct data_file *data,
                        enum data_kind kind, const char *flag, const char *word,
                        int64_t *type)
{
    for (*type = 1; *type <= data->type_count[kind]; ++*type)
        if (*word && strcmp(data->types[kind][*type].label, word) == 0)
            return SVANTE_OK;
    *type = EVERY_TYPE;
    if (strcmp(word, "*") == 0 || (parse_integer(word, type) && *type >= 1 &&
                                   *type <= data->type_count[kind]))
        return SVANTE_OK;
    return FAIL_USAGE(tool, "%s: %s has no %s type \"%.40s\"", flag, data->name,
                      data_kind_names[kind], word);
}

int parse_numbers(const char *text, int most, double *numbers)
{
    char copy[256], *cursor = copy;
    int count = 0;

    if ((size_t)snprintf(copy, sizeof copy, "%s", text) >= sizeof copy)
        return -1;
    for (char *word; (word = strsep(&cursor, ",")); count++)
        if (count == most || !parse_real(word, numbers + count) ||
            !isfinite(numbers[count]))
            return -1;
    return count;
}

svante_status read_coefficient_flag(struct tool *tool,
                                    const struct data_file *data,
                                    struct coefficient_flag flag, int index,
                                    struct data_row *row)
{
    const char *text = flag_text(flag.texts, index);

    *row = (struct data_row){0};
    if (!text)
        return SVANTE_OK;

    struct assignment parts = split_assignment(text);
    char *comma = flag.types > 1 ? strchr(parts.name, ',') : NULL;

    row->count = parse_numbers(parts.rest, flag.most, row->value);
    if (!*parts.name || row->count < flag.least)
        return FAIL_USAGE(tool,
                          "%s: \"%.80s\" is not a type, = and %d%s numbers "
                          "between commas; see --help",
                          flag.name, text, flag.least,
                          flag.most > flag.least ? " or more" : "");
    if (comma)
        *comma = '\0';
    for (int n = 0; n < 2; n++)
        TRY(find_type(tool, data, flag.kind, flag.name,
                      n && comma ? comma + 1 : parts.name, row->type + n));
    return SVANTE_OK;
}

double momentum_unit(const struct model *model)
{
    return has_reduced_units(model)
               ? 1.0
               : model->charges->units.femtoseconds / ASE_FEMTOSECONDS;
}

double field_unit(const struct model *model)
{
    return strcmp(model->charges->units.name, "real") == 0 ? EV_IN_KCAL_PER_MOL
                                                           : 1.0;
}

/* Looking for a further frame leaves the last one as it is. */
static svante_status skip_to_last_frame(struct tool *tool,
                                        struct charges *charges,
                                        struct growing *text)
{
    int64_t end_of_last = charges->reader.line_number, skipped = 0;
    char *start = text->data;

    for (bool found = true; found;) {
        TRY(charges_next(tool, charges, &found));
        skipped = found ? end_of_last : skipped;
        end_of_last = charges->reader.line_number;
    }
    for (int64_t line = 0; line < skipped; line++) {
        start = strchrnul(start, '\n');
        start += *start != '\0';
    }
    text->used -= (size_t)(start - text->data);
    memmove(text->data, start, text->used);
    return SVANTE_OK;
}

/* The weights that go with FENE differ from model to model. */
static svante_status settle_special(struct tool *tool, struct model *model)
{
    const double *lj = model->options->special,
                 *coulomb = model->charges->special;
    const bool lacks_lj = isnan(lj[0]) && model->form[DATA_ATOMS] != NO_FORM,
               lacks_coulomb = isnan(coulomb[0]) && model->has_charges;

    if (model->form[DATA_BONDS] == SVANTE_FENE_BOND &&
        (lacks_lj || lacks_coulomb))
        return FAIL_USAGE(
            tool,
            "%s has FENE bonds, and a data file does not say how bonded pairs "
            "count; give %s%s%s, as in the usual model",
            model->data->name, lacks_lj ? "--special-lj 0 1 1" : "",
            lacks_lj && lacks_coulomb ? " and " : "",
            lacks_coulomb ? "--special-coul 1 1 1" : "");
    for (int k = 0; k < 3; k++) {
        model->special_lj[k] = real_or(lj[k], 0.0);
        model->special_coulomb[k] = real_or(coulomb[k], 0.0);
    }
    return SVANTE_OK;
}

svante_status model_read(struct tool *tool, struct options *options,
                         const char *name, struct growing *text,
                         struct model *model)
{
    struct charges *charges = &options->charges;
    struct data_file *data = &charges->data;

    *model = (struct model){
        .options = &options->model, .charges = charges, .data = data};
    charges->may_be_neutral = true;
    TRY(text_open_string(&charges->reader, text->data, name, &tool->message));
    TRY(charges_start(tool, charges));
    if (!charges->is_data) {
        TRY(skip_to_last_frame(tool, charges, text));
        TRY(take_xyz_frame(tool, model));
    }
    if (data->count[DATA_ATOMS] == 0)
        return FAIL(&tool->message, SVANTE_ERROR_DATA,
                    "%s: there are no atoms to move", name);
    if (data->foreign)
        return FAIL_AT(&charges->reader, data->foreign_line,
                       "the terms of the section %s are not implemented",
                       data->foreign);
    model->periodic = charges->frame.periodic;
    model->prefactor =
        charges->units.prefactor / real_or(options->model.dielectric, 1.0);
    TRY(settle_species(tool, model));
    for (enum data_kind kind = DATA_BONDS; kind < DATA_KINDS; kind++)
        TRY(settle_bonded(tool, model, kind));
    TRY(settle_pairs(tool, model));
    TRY(settle_special(tool, model));
    TRY(settle_walls(tool, model));
    return choose_constraints(tool, model);
}

void model_free(struct model *model)
{
    free(model->mass);
    for (int kind = 0; kind < DATA_KINDS; kind++)
        free(model->held[kind]);
    free(model->constrained);
    free(model->lengths);
    free(model->walls);
    free(model->frozen_types);
}
