/* The style and the coefficients of the short-range pairs. */
#include "dynamics/mixing.h"
#include "integrate/model.h"

#include <string.h>

#define USUAL_CUTOFF 2.5 /* sigmas */
#define MOST_CROSSED_TYPES 2048

/* LAMMPS's styles whose physics is ours, and those that --pair may stand for,
 * since only their Coulomb term is cut short. */
#define SAME_STYLES "lj/cut|lj/cut/coul/long|lj/cut/coul/msm|lj|wca"
#define NEAR_STYLES "lj/cut/coul/cut|lj/cut/coul/dsf|lj/cut/coul/wolf"
#define EMPTY_STYLES "none|zero|coul/long|coul/msm"

static svante_status check_style(struct tool *tool, struct model *model)
{
    const struct model_options *options = model->options;
    struct data_table *table = model->data->tables + DATA_ATOMS;
    const bool replaced =
        options->coefficients[DATA_ATOMS].used || options->species.used;

    if (model->has_charges && strcmp(table->style, "lj/cut") == 0)
        tool_warn(tool,
                  "%s:%" PRId64 ": the style is lj/cut, but the charges count "
                  "too; --prefactor 0 leaves them out",
                  model->data->name, table->line);
    if (!*table->style || choice_index(SAME_STYLES, table->style) >= 0 ||
        (options->style[DATA_ATOMS] >= 0 &&
         choice_index(NEAR_STYLES, table->style) >= 0))
        return SVANTE_OK;
    table->rows.used = 0;
    if (choice_index(EMPTY_STYLES, table->style) >= 0 && !replaced &&
        options->style[DATA_ATOMS] < 0)
        model->form[DATA_ATOMS] = NO_FORM;
    else if (!replaced)
        return FAIL_AT(
            &model->charges->reader, table->line,
            "the pair style %s is not implemented; %s", table->style,
            choice_index(NEAR_STYLES, table->style) >= 0
                ? "--pair lj takes its coefficients, with the whole Coulomb sum"
                : "--pair-coeff would replace it with Lennard-Jones");
    return SVANTE_OK;
}

/* After the file's rows, so that they win. */
static svante_status append_flags(struct tool *tool, struct model *model)
{
    const struct coefficient_flag flag = {
        "--pair-coeff",
        model->options->coefficients + DATA_ATOMS,
        DATA_ATOMS,
        2,
        2,
        3};
    struct growing *rows = &model->data->tables[DATA_ATOMS].rows;
    struct data_row row;

    for (int n = 0; flag_text(&model->options->species, n); n++) {
        TRY(read_species_flag(tool, model, n, &row));
        row = (struct data_row){.type = {row.type[0], row.type[0]},
                                .count = 2,
                                .value = {row.value[1], row.value[2]}};
        TRY(growing_append(rows, &row, sizeof row, &tool->message));
    }
    for (int n = 0; flag_text(flag.texts, n); n++) {
        TRY(read_coefficient_flag(tool, model->data, flag, n, &row));
        TRY(growing_append(rows, &row, sizeof row, &tool->message));
    }
    if (rows->used > 0 || !has_reduced_units(model) ||
        model->options->style[DATA_ATOMS] < 0)
        return SVANTE_OK;
    tool_warn(tool, "%s has no pair coefficients; using epsilon 1 and sigma 1",
              model->data->name);
    row = (struct data_row){
        .type = {EVERY_TYPE, EVERY_TYPE}, .count = 2, .value = {1.0, 1.0}};
    return growing_append(rows, &row, sizeof row, &tool->message);
}

/* Each type with itself; if any row is between two, then with all the later. */
struct grid {
    int64_t types, size;
    bool crossed;
    struct data_row *rows;
};

static struct data_row *cell_of(const struct grid *grid, int64_t a, int64_t b)
{
    const int64_t low = smaller(a, b) - 1, high = larger(a, b) - 1;

    return grid->rows +
           (grid->crossed ? low * (2 * grid->types - low - 1) / 2 + high : low);
}

static void enter_row(const struct grid *grid, const struct data_row *row)
{
    const int64_t *type = row->type;

    for (int64_t a = type[0] ? type[0] : 1;
         a <= (type[0] ? type[0] : grid->types); a++) {
        const int64_t only = grid->crossed ? type[1] : a;

        for (int64_t b = only ? only : 1; b <= (only ? only : grid->types); b++)
            *cell_of(grid, a, b) = *row;
    }
}

static svante_status check_rows(struct tool *tool, struct model *model,
                                const struct grid *grid)
{
    const struct data_file *data = model->data;
    const int most =
        choice_index(NEAR_STYLES, data->tables[DATA_ATOMS].style) >= 0 ? 4 : 3;

    for (const struct data_row *row = grid->rows; row < grid->rows + grid->size;
         row++) {
        const bool negative =
            row->value[0] < 0.0 || row->value[1] < 0.0 || row->value[2] < 0.0;

        if (row->line && (row->count < 2 || row->count > most || negative))
            return FAIL_AT(
                &model->charges->reader, row->line, "%s",
                "Lennard-Jones has epsilon, sigma and perhaps a cutoff, none "
                "negative; no other pair style is implemented");
        if (negative)
            return FAIL_USAGE(tool, "epsilon, sigma or a cutoff is negative");
        model->largest_epsilon = fmax(model->largest_epsilon, row->value[0]);
        if (row->value[0] > 0.0)
            model->largest_sigma = fmax(model->largest_sigma, row->value[1]);
    }
    for (int64_t i = 0; i < data->count[DATA_ATOMS]; i++) {
        const int64_t type = data->atoms[i].type;

        if (cell_of(grid, type, type)->count == 0)
            return FAIL_USAGE(tool,
                              "%s: type %s has no Lennard-Jones parameters; "
                              "give --species or --pair-coeff, or --pair none",
                              data->name,
                              name_type(data, DATA_ATOMS, type).text);
    }
    return SVANTE_OK;
}

static struct coefficients coefficients_of(const struct model *model,
                                           const struct data_row *row)
{
    return (struct coefficients){row->value[0], row->value[1],
                                 row->count > 2 ? row->value[2]
                                                : model->cutoff};
}

/* LAMMPS reads either each type with itself, or all the pairs. */
static void complete_rows(const struct model *model, const struct grid *grid)
{
    for (int64_t a = 1; a <= grid->types; a++)
        for (int64_t b = a; b <= (grid->crossed ? grid->types : a); b++) {
            struct data_row *row = cell_of(grid, a, b);
            const struct data_row *first = cell_of(grid, a, a),
                                  *second = cell_of(grid, b, b);

            if (row->count == 0) {
                const struct coefficients mixed = mix_coefficients(
                    model->mixing, coefficients_of(model, first),
                    coefficients_of(model, second));

                *row = (struct data_row){
                    .count = first->count > 2 || second->count > 2 ? 3 : 2,
                    .value = {mixed.epsilon, mixed.sigma, mixed.cutoff}};
            }
            row->count = (int)smaller(row->count, 3);
            row->type[0] = a;
            row->type[1] = b;
        }
}

static svante_status tabulate(struct tool *tool, struct model *model)
{
    struct data_file *data = model->data;
    struct growing *kept = &data->tables[DATA_ATOMS].rows;
    const struct data_row *given = rows_of(data, DATA_ATOMS);
    const int64_t count = row_count(data, DATA_ATOMS);
    struct grid grid = {.types = data->type_count[DATA_ATOMS]};

    for (int64_t k = 0; k < count; k++)
        grid.crossed |= given[k].type[0] != given[k].type[1];
    if (grid.crossed && grid.types > MOST_CROSSED_TYPES)
        return FAIL_USAGE(
            tool, "%s: coefficients between two types are for up to %d types",
            data->name, MOST_CROSSED_TYPES);
    grid.size = grid.crossed ? grid.types * (grid.types + 1) / 2 : grid.types;
    ALLOCATE(data->message, grid.rows, grid.size);
    for (int64_t k = 0; k < count; k++)
        enter_row(&grid, given + k);
    free(kept->data);
    *kept =
        (struct growing){(char *)grid.rows, (size_t)grid.size * sizeof *given,
                         (size_t)grid.size * sizeof *given};
    TRY(check_rows(tool, model, &grid));
    model->cutoff =
        real_or(model->options->cutoff, USUAL_CUTOFF * model->largest_sigma);
    complete_rows(model, &grid);
    return SVANTE_OK;
}

svante_status settle_pairs(struct tool *tool, struct model *model)
{
    const struct model_options *options = model->options;
    struct data_table *table = model->data->tables + DATA_ATOMS;
    const int style = options->style[DATA_ATOMS];

    model->mixing = (svante_mixing)count_or(options->mix, SVANTE_MIX_GEOMETRIC);
    model->form[DATA_ATOMS] =
        style == PAIR_NONE ? NO_FORM
        : style == PAIR_WCA || (style < 0 && strcmp(table->style, "wca") == 0)
            ? SVANTE_WCA
        : options->tail  ? SVANTE_LENNARD_JONES_TAIL
        : options->shift ? SVANTE_LENNARD_JONES_SHIFTED
                         : SVANTE_LENNARD_JONES;
    if (model->form[DATA_ATOMS] != NO_FORM)
        TRY(check_style(tool, model));
    if (model->form[DATA_ATOMS] == NO_FORM) {
        table->rows.used = 0;
        return SVANTE_OK;
    }
    TRY(append_flags(tool, model));
    TRY(tabulate(tool, model));
    (void)snprintf(table->style, sizeof table->style, "lj/cut%s",
                   model->has_charges ? "/coul/long" : "");
    return SVANTE_OK;
}
