/* An XYZ frame as a data file would have it, with a type for each species. */
#include "core/elements.h"
#include "core/names.h"
#include "integrate/model.h"

#include <string.h>

#define MOST_SPECIES 10000

/* Files keep eight digits or so of each column. */
#define SAME_VELOCITY 1e-5

static svante_status number_species(const struct xyz_frame *frame,
                                    struct data_file *data, struct names *known)
{
    const struct xyz_column *column = xyz_find_column(frame, "species");
    struct data_type *types = data->types[DATA_ATOMS];
    const char *word = frame->rows.data;

    column = column ? column : xyz_find_column(frame, "Z");
    for (int64_t i = 0; i < frame->rows_read; i++) {
        const char *name = "X";

        for (int k = 0; k < frame->row_width; k++, word += strlen(word) + 1)
            name = column && k == column->first ? word : name;

        const struct name *found = names_find_exact(known, name);
        const int type = found ? found->index : known->count + 1;

        data->atoms[i].type = type;
        if (found)
            continue;
        if (type > MOST_SPECIES || strlen(name) >= sizeof types->label)
            return FAIL_IN_FRAME(
                frame, xyz_row_line(frame, i),
                "there may be %d species, with names of up to %zu bytes",
                MOST_SPECIES, sizeof types->label - 1);
        memcpy(types[type].label, name, strlen(name));
        names_insert(known, (struct name){name, type});
    }
    data->type_count[DATA_ATOMS] = known->count;
    return SVANTE_OK;
}

static svante_status read_species(const struct xyz_frame *frame,
                                  struct data_file *data)
{
    const int64_t most = smaller(frame->rows_read, MOST_SPECIES);
    struct names known = {0};

    TRY(data_make_types(data, DATA_ATOMS, most));
    ALLOCATE(data->message, known.list, most);

    const svante_status status = number_species(frame, data, &known);

    free(known.list);
    return status;
}

/* NULL if there is no such column. */
static svante_status read_column(const struct xyz_frame *frame,
                                 const char *name, const char *other_name,
                                 int width, double **values)
{
    const struct xyz_column *column = xyz_find_column(frame, name);

    column = column ? column : xyz_find_column(frame, other_name);
    return column ? xyz_column_reals(frame, column, width, values) : SVANTE_OK;
}

static svante_status read_masses(struct model *model)
{
    const struct xyz_frame *frame = &model->charges->frame;
    struct data_type *types = model->data->types[DATA_ATOMS];

    for (int64_t type = 1; type <= model->data->type_count[DATA_ATOMS];
         type++) {
        const struct element *element = standard_element(types[type].label);

        types[type].mass = has_reduced_units(model) ? 1.0
                           : element                ? element->mass
                                                    : NAN;
    }
    TRY(read_column(frame, "masses", "mass", 1, &model->mass));
    for (int64_t i = 0; i < frame->count && model->mass; i++) {
        model->mass[i] = model->mass[i % frame->rows_read];
        if (model->mass[i] <= 0.0)
            return FAIL_IN_FRAME(frame, xyz_row_line(frame, i),
                                 "the mass %g is not positive", model->mass[i]);
        types[model->data->atoms[i].type].mass = model->mass[i];
    }
    return SVANTE_OK;
}

/* A momentum goes with the mass that its writer knew, and not with a flag's. */
static svante_status set_velocities(struct model *model, const double *velocity,
                                    const double *momentum)
{
    const struct xyz_frame *frame = &model->charges->frame;
    struct data_file *data = model->data;

    data->has_velocities = velocity || momentum;
    for (int64_t n = 0; n < 3 * frame->count && data->has_velocities; n++) {
        struct data_atom *atom = data->atoms + n / 3;
        const int64_t at = n % (3 * frame->rows_read);
        const double mass = model->mass
                                ? model->mass[n / 3]
                                : data->types[DATA_ATOMS][atom->type].mass;
        const double implied =
            momentum ? momentum[at] / mass * momentum_unit(model) : NAN;
        const double speed =
            velocity ? vector_length(velocity + at / 3 * 3) : 0.0;

        if (velocity &&
            fabs(implied - velocity[at]) > SAME_VELOCITY * speed + 1e-8)
            return FAIL_IN_FRAME(frame, atom->line, "%s",
                                 "the velocity and the momentum disagree; "
                                 "check --units, or drop the stale column");
        if (!velocity && isnan(implied))
            return FAIL_IN_FRAME(frame, atom->line, "%s",
                                 "there is a momentum, but no column masses, "
                                 "and the species is no element");
        atom->velocity[n % 3] = velocity ? velocity[at] : implied;
    }
    return SVANTE_OK;
}

static svante_status read_velocities(struct model *model)
{
    const struct xyz_frame *frame = &model->charges->frame;
    double *velocity = NULL, *momentum = NULL;
    svante_status status =
        read_column(frame, "velocities", "velo", 3, &velocity);

    if (status == SVANTE_OK)
        status = read_column(frame, "momenta", "momentum", 3, &momentum);
    if (status == SVANTE_OK)
        status = set_velocities(model, velocity, momentum);
    free(velocity);
    free(momentum);
    return status;
}

svante_status take_xyz_frame(struct tool *tool, struct model *model)
{
    const struct charges *charges = model->charges;
    const struct xyz_frame *frame = &charges->frame;
    const struct xyz_key *units = xyz_find_key(frame, "units");
    struct data_file *data = model->data;

    *data = (struct data_file){.name = frame->file,
                               .message = frame->message,
                               .style = STYLE_CHARGE,
                               .labels_are_species = true,
                               .count = {frame->count}};
    if (units && units->value &&
        choice_index(charges->units.name, units->value) < 0)
        tool_warn(tool,
                  "%s:%" PRId64
                  ": the file says units %.20s; using %s (see --units)",
                  frame->file, frame->comment_line, units->value,
                  charges->units.name);
    memcpy(data->lattice, frame->lattice, sizeof data->lattice);
    ALLOCATE(data->message, data->atoms, frame->count);
    TRY(read_species(frame, data));
    for (int64_t i = 0; i < frame->count; i++) {
        struct data_atom *atom = data->atoms + i;

        atom->id = i + 1;
        atom->type = data->atoms[i % frame->rows_read].type;
        atom->line = xyz_row_line(frame, i);
        atom->charge = charges->charge[i];
        memcpy(atom->position, charges->position + 3 * i,
               sizeof atom->position);
    }
    TRY(read_masses(model));
    return read_velocities(model);
}
