/* The system that a file and the flags describe together. */
#ifndef SVANTE_BIN_INTEGRATE_MODEL_H
#define SVANTE_BIN_INTEGRATE_MODEL_H

#include "integrate/options.h"
#include "particles/cell.h"

#define NO_FORM (-1)
#define EVERY_TYPE 0

/* A number of ASE's is in this unit of time. */
#define ASE_FEMTOSECONDS 10.180505710759414

/* As svante_dynamics_add_wall takes it. */
struct model_wall {
    const char *text; /* of its flag */
    svante_wall_shape shape;
    double point[3], direction[3], radius;
};

struct model {
    const struct model_options *options;
    struct charges *charges;
    /* Of an XYZ file too. Once settled, a table of bonded terms has a row for
     * each type in turn, and that of the pairs has all the pairs or none. */
    struct data_file *data;
    unsigned periodic;
    double *mass; /* of each atom */
    bool has_charges, charges_replaced;
    double prefactor;

    int form[DATA_KINDS]; /* a svante_pair_form, then svante_bonded_forms */
    svante_mixing mixing;
    double cutoff, largest_epsilon, largest_sigma;
    double special_lj[3], special_coulomb[3];

    bool *held[DATA_KINDS]; /* the terms that constraints replace */
    int64_t constraints, waters;
    int64_t *constrained; /* ids */
    double *lengths;

    struct model_wall *walls;
    int wall_count;
    double wall_epsilon, wall_sigma;
    int64_t *frozen_types, frozen_type_count, frozen_atoms;
};

static inline struct data_row *rows_of(const struct data_file *data,
                                       enum data_kind kind)
{
    return (struct data_row *)data->tables[kind].rows.data;
}

static inline int64_t row_count(const struct data_file *data,
                                enum data_kind kind)
{
    return (int64_t)(data->tables[kind].rows.used / sizeof(struct data_row));
}

static inline bool has_reduced_units(const struct model *model)
{
    return model->charges->units.femtoseconds == 0.0;
}

/* model.c */

/* Reads the text of a file, of which only the last frame is left. */
svante_status model_read(struct tool *tool, struct options *options,
                         const char *name, struct growing *text,
                         struct model *model);
void model_free(struct model *model);

/* What a momentum over a mass is multiplied by to give a velocity. */
double momentum_unit(const struct model *model);

/* What a field is multiplied by to give the force on a unit charge. */
double field_unit(const struct model *model);

/* Up to so many finite numbers between commas. Their count, or else -1. */
int parse_numbers(const char *text, int most, double *numbers);

/* By label or number, or EVERY_TYPE for a star. */
svante_status find_type(struct tool *tool, const struct data_file *data,
                        enum data_kind kind, const char *flag, const char *word,
                        int64_t *type);

/* The index-th use of a flag of the form TYPE[,TYPE]=X,Y,... with least to most
 * numbers; the count is 0 after the last. */
struct coefficient_flag {
    const char *name;
    const struct growing *texts;
    enum data_kind kind;
    int types, least, most;
};
svante_status read_coefficient_flag(struct tool *tool,
                                    const struct data_file *data,
                                    struct coefficient_flag flag, int index,
                                    struct data_row *row);

/* Its label, or else its number. */
struct type_name {
    char text[48];
};
struct type_name name_type(const struct data_file *data, enum data_kind kind,
                           int64_t type);

/* The steps of model_read, in turn; each has a file of its own. */
svante_status take_xyz_frame(struct tool *tool, struct model *model);
svante_status settle_species(struct tool *tool, struct model *model);
svante_status settle_pairs(struct tool *tool, struct model *model);
svante_status settle_bonded(struct tool *tool, struct model *model,
                            enum data_kind kind);
svante_status choose_constraints(struct tool *tool, struct model *model);
svante_status settle_walls(struct tool *tool, struct model *model);

/* species.c: the index-th --species, as mass, epsilon, sigma and charge. */
svante_status read_species_flag(struct tool *tool, const struct model *model,
                                int index, struct data_row *row);

#endif
