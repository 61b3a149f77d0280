/* The style and the coefficients of the bonds, the angles or the dihedrals. */
#include "integrate/model.h"

#include "core/number.h"

#include <string.h>

/* Those of a kind are in the order of its flag's words. */
static const struct style {
    enum data_kind kind;
    const char *name;
    svante_bonded_form form;
    int coefficients;
} styles[] = {{DATA_BONDS, "harmonic", SVANTE_HARMONIC_BOND, 2},
              {DATA_BONDS, "fene", SVANTE_FENE_BOND, 4},
              {DATA_ANGLES, "harmonic", SVANTE_HARMONIC_ANGLE, 2},
              {DATA_DIHEDRALS, "harmonic", SVANTE_HARMONIC_DIHEDRAL, 3}};

static const char *const flag_names[DATA_KINDS] = {
    NULL, "--bond-coeff", "--angle-coeff", "--dihedral-coeff"};

static const char *choices_of(enum data_kind kind)
{
    return kind == DATA_BONDS ? BOND_STYLES : BEND_STYLES;
}

/* NULL for none, and for an unknown one. */
static const struct style *style_at(enum data_kind kind, int choice)
{
    for (int n = 0; n < COUNT_OF(styles); n++)
        if (styles[n].kind == kind && choice-- == 0)
            return styles + n;
    return NULL;
}

static struct coefficient_flag flag_of(const struct model *model,
                                       enum data_kind kind, int least, int most)
{
    return (struct coefficient_flag){flag_names[kind],
                                     model->options->coefficients + kind,
                                     kind,
                                     1,
                                     least,
                                     most};
}

static svante_status guess_style(struct tool *tool, struct model *model,
                                 enum data_kind kind,
                                 const struct style **style)
{
    const struct data_file *data = model->data;
    const char *name = data_kind_names[kind];
    struct data_row row;

    TRY(read_coefficient_flag(
        tool, data, flag_of(model, kind, 1, MOST_COEFFICIENTS), 0, &row));
    if (row.count == 0 && row_count(data, kind) == 0)
        return FAIL_USAGE(tool,
                          "%s has %ss, but no coefficients for them; give %s, "
                          "or --%s-style none",
                          data->name, name, flag_names[kind], name);
    row = row.count ? row : rows_of(data, kind)[0];
    for (int choice = 0; (*style = style_at(kind, choice)); choice++)
        if ((*style)->coefficients == row.count) {
            if (row.line)
                tool_warn(tool,
                          "%s:%" PRId64
                          ": no %s style is named; taking %s (see --%s-style)",
                          data->name, data->tables[kind].line, name,
                          (*style)->name, name);
            return SVANTE_OK;
        }
    return FAIL_AT(
        &model->charges->reader, row.line,
        "these coefficients fit none of the %s styles that are implemented: %s",
        name, choices_of(kind));
}

/* Rows of another style than the flag's are dropped, if flags replace them. */
static svante_status choose_style(struct tool *tool, struct model *model,
                                  enum data_kind kind,
                                  const struct style **style)
{
    struct data_table *table = model->data->tables + kind;
    const int asked = model->options->style[kind],
              named = choice_index(choices_of(kind), table->style);
    const char *name = data_kind_names[kind];

    if (asked < 0 && !*table->style)
        return guess_style(tool, model, kind, style);
    *style = style_at(kind, asked < 0 ? named : asked);
    if (!*table->style || (asked < 0 ? named >= 0 : asked == named))
        return SVANTE_OK;
    if (asked >= 0 && (!*style || model->options->coefficients[kind].used)) {
        table->rows.used = 0;
        return SVANTE_OK;
    }
    if (named < 0)
        return FAIL_AT(&model->charges->reader, table->line,
                       "the %s style %s is not implemented; --%s-style %s and "
                       "%s would replace it",
                       name, table->style, name, choices_of(kind),
                       flag_names[kind]);
    return FAIL_AT(&model->charges->reader, table->line,
                   "the %s style is %s, but --%s-style says %s", name,
                   table->style, name, (*style)->name);
}

/* by_type counts from 1. */
static svante_status gather_rows(struct tool *tool, struct model *model,
                                 const struct style *style,
                                 struct data_row *by_type)
{
    const struct data_file *data = model->data;
    const enum data_kind kind = style->kind;
    const struct coefficient_flag flag =
        flag_of(model, kind, style->coefficients, style->coefficients);
    struct data_row row;

    for (int64_t k = 0; k < row_count(data, kind); k++)
        by_type[rows_of(data, kind)[k].type[0]] = rows_of(data, kind)[k];
    for (int n = 0; flag_text(flag.texts, n); n++) {
        TRY(read_coefficient_flag(tool, data, flag, n, &row));
        for (int64_t type = 1; type <= data->type_count[kind]; type++)
            if (row.type[0] == EVERY_TYPE || row.type[0] == type)
                by_type[type] = row;
    }
    for (int64_t k = 0; k < data->count[kind]; k++) {
        const int64_t type = data->terms[kind][k].type;

        if (by_type[type].count == style->coefficients)
            continue;
        if (by_type[type].line)
            return FAIL_AT(&model->charges->reader, by_type[type].line,
                           "the %s style %s has %d numbers for each type",
                           data_kind_names[kind], style->name,
                           style->coefficients);
        return FAIL_USAGE(tool, "%s: %s type %s has no coefficients; give %s",
                          data->name, data_kind_names[kind],
                          name_type(data, kind, type).text, flag.name);
    }
    return SVANTE_OK;
}

/* LAMMPS wants sound coefficients even for a type that is not used. */
static svante_status keep_rows(struct data_file *data,
                               const struct style *style,
                               const struct data_row *by_type)
{
    struct data_table *table = data->tables + style->kind;

    table->rows.used = 0;
    (void)snprintf(table->style, sizeof table->style, "%s", style->name);
    for (int64_t type = 1; type <= data->type_count[style->kind]; type++) {
        struct data_row row = by_type[by_type[type].count == style->coefficients
                                          ? type
                                          : data->terms[style->kind]->type];

        row.type[0] = row.type[1] = type;
        TRY(growing_append(&table->rows, &row, sizeof row, data->message));
    }
    return SVANTE_OK;
}

svante_status settle_bonded(struct tool *tool, struct model *model,
                            enum data_kind kind)
{
    struct data_file *data = model->data;
    const struct style *style = NULL;
    struct data_row *by_type = NULL;

    if (data->count[kind] > 0)
        TRY(choose_style(tool, model, kind, &style));
    model->form[kind] = style ? (int)style->form : NO_FORM;
    if (!style) {
        data->tables[kind].rows.used = 0;
        return SVANTE_OK;
    }
    ALLOCATE(data->message, by_type, data->type_count[kind] + 1);

    svante_status status = gather_rows(tool, model, style, by_type);

    if (status == SVANTE_OK)
        status = keep_rows(data, style, by_type);
    free(by_type);
    return status;
}
