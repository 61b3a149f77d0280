/* The atoms' masses and charges, and which are frozen. A flag's values come
 * before the file's. */
#include "integrate/model.h"

#include <string.h>

svante_status read_species_flag(struct tool *tool, const struct model *model,
                                int index, struct data_row *row)
{
    const struct coefficient_flag flag = {
        "--species", &model->options->species, DATA_ATOMS, 1, 3, 4};

    return read_coefficient_flag(tool, model->data, flag, index, row);
}

static svante_status apply(struct tool *tool, struct model *model,
                           const struct data_row *row)
{
    struct data_file *data = model->data;
    const int64_t chosen = row->type[0];

    if (row->value[0] <= 0.0)
        return FAIL_USAGE(tool, "the mass %g is not positive", row->value[0]);
    for (int64_t type = 1; type <= data->type_count[DATA_ATOMS]; type++)
        if (chosen == EVERY_TYPE || chosen == type)
            data->types[DATA_ATOMS][type].mass = row->value[0];
    for (int64_t i = 0; i < data->count[DATA_ATOMS]; i++)
        if (chosen == EVERY_TYPE || chosen == data->atoms[i].type) {
            model->mass[i] = row->value[0];
            data->atoms[i].charge =
                row->count == 4 ? row->value[3] : data->atoms[i].charge;
        }
    if (row->count == 4) {
        model->charges_replaced = true;
        data->style =
            style_has_molecule(data->style) ? STYLE_FULL : STYLE_CHARGE;
    }
    return SVANTE_OK;
}

static svante_status apply_flags(struct tool *tool, struct model *model)
{
    const struct coefficient_flag masses = {
        "--mass", &model->options->masses, DATA_ATOMS, 1, 1, 1};
    struct data_row row;

    for (int n = 0; flag_text(&model->options->species, n); n++) {
        TRY(read_species_flag(tool, model, n, &row));
        TRY(apply(tool, model, &row));
    }
    for (int n = 0; flag_text(masses.texts, n); n++) {
        TRY(read_coefficient_flag(tool, model->data, masses, n, &row));
        TRY(apply(tool, model, &row));
    }
    return SVANTE_OK;
}

/* Sets the entries of the types that one --freeze names. */
static svante_status mark_frozen(struct tool *tool, struct model *model,
                                 const char *text)
{
    const struct data_file *data = model->data;

    for (size_t length = 0;; text += length + 1) {
        char word[sizeof(struct type_name) + 1];
        int64_t chosen = 0;

        length = strcspn(text, ",");
        (void)snprintf(word, sizeof word, "%.*s", (int)length, text);
        TRY(find_type(tool, data, DATA_ATOMS, "--freeze", word, &chosen));
        for (int64_t type = 1; type <= data->type_count[DATA_ATOMS]; type++)
            if (chosen == EVERY_TYPE || chosen == type)
                model->frozen_types[type] = type;
        if (!text[length])
            return SVANTE_OK;
    }
}

/* The types are marked each in its own place, and then moved together. */
static svante_status choose_frozen(struct tool *tool, struct model *model)
{
    struct data_file *data = model->data;

    ALLOCATE(data->message, model->frozen_types,
             data->type_count[DATA_ATOMS] + 1);
    for (int n = 0; flag_text(&model->options->frozen, n); n++)
        TRY(mark_frozen(tool, model, flag_text(&model->options->frozen, n)));
    for (int64_t i = 0; i < data->count[DATA_ATOMS]; i++)
        if (model->frozen_types[data->atoms[i].type]) {
            memset(data->atoms[i].velocity, 0, sizeof data->atoms->velocity);
            model->frozen_atoms++;
        }
    for (int64_t type = 1; type <= data->type_count[DATA_ATOMS]; type++)
        if (model->frozen_types[type])
            model->frozen_types[model->frozen_type_count++] = type;
    return SVANTE_OK;
}

svante_status settle_species(struct tool *tool, struct model *model)
{
    const struct data_file *data = model->data;
    struct data_type *types = data->types[DATA_ATOMS];
    bool warned = false;

    if (!model->mass) {
        ALLOCATE(data->message, model->mass, data->count[DATA_ATOMS]);
        for (int64_t i = 0; i < data->count[DATA_ATOMS]; i++)
            model->mass[i] = types[data->atoms[i].type].mass;
    }
    TRY(apply_flags(tool, model));
    for (int64_t i = 0; i < data->count[DATA_ATOMS]; i++) {
        const struct data_atom *atom = data->atoms + i;

        model->has_charges |= atom->charge != 0.0 && model->prefactor != 0.0;
        if (!isnan(model->mass[i]))
            continue;

        const struct type_name name = name_type(data, DATA_ATOMS, atom->type);

        if (!has_reduced_units(model))
            return FAIL_AT(&model->charges->reader, atom->line,
                           "type %s has no mass; give --mass %s=MASS",
                           name.text, name.text);
        if (!warned)
            tool_warn(tool, "%s: type %s has no mass; using 1 (see --mass)",
                      data->name, name.text);
        warned = true;
        model->mass[i] = 1.0;
    }
    /* A data file needs one even for a type that no atom has. */
    for (int64_t type = 1; type <= data->type_count[DATA_ATOMS]; type++)
        types[type].mass = real_or(types[type].mass, 1.0);
    return choose_frozen(tool, model);
}
