/* LAMMPS data files; svante-data(5) describes what is read and written. */
#ifndef SVANTE_IO_DATA_H
#define SVANTE_IO_DATA_H

#include "io/xyz.h"

#define MOST_TYPES 100000
#define MOST_COEFFICIENTS 4

/* A term of kind k has k + 1 atoms. */
enum data_kind {
    DATA_ATOMS,
    DATA_BONDS,
    DATA_ANGLES,
    DATA_DIHEDRALS,
    DATA_KINDS
};

/* The words of ATOM_STYLES, in turn. */
enum atom_style {
    STYLE_FULL,
    STYLE_CHARGE,
    STYLE_MOLECULAR,
    STYLE_ATOMIC,
    STYLE_UNKNOWN = -1
};
#define ATOM_STYLES "full|charge|molecular|atomic"

/* Types count from 1, as in the file. */
struct data_atom {
    int64_t id, molecule, type, line;
    double charge, position[3], velocity[3];
    int32_t image[3];
};

struct data_term {
    int32_t type;
    int32_t atom[4]; /* places among the atoms */
};

/* A row of coefficients. Only pairs have a second type. */
struct data_row {
    int64_t type[2], line;
    int count; /* of the words; -1 if one is no number */
    double value[MOST_COEFFICIENTS];
};

struct data_table {
    char style[40]; /* from the section's comment, or empty */
    int64_t line;   /* of the section; 0 if there is none */
    struct growing rows;
};

struct data_type {
    char label[32]; /* a longer one is cut short here */
    double mass;    /* of an atom's; NaN if not given */
};

/* All zeros is empty. */
struct data_file {
    const char *name;
    struct message *message;
    char units[16]; /* as the title gives them, or empty */
    enum atom_style style;
    double origin[3], lattice[9];
    bool has_velocities;
    bool labels_are_species; /* as when it stands for an XYZ file */

    int64_t count[DATA_KINDS], type_count[DATA_KINDS];
    struct data_type *types[DATA_KINDS]; /* from index 1 */
    struct data_atom *atoms;             /* in order of id */
    struct data_term *terms[DATA_KINDS];
    struct data_table tables[DATA_KINDS]; /* the atoms' is that of the pairs */

    /* The first section with terms of another kind, which were passed over. */
    const char *foreign;
    int64_t foreign_line;
};

/* "atom", "bond" and so on. */
extern const char *const data_kind_names[DATA_KINDS];
extern const char *const atom_style_names[STYLE_ATOMIC + 1];

static inline bool style_has_charge(enum atom_style style)
{
    return style == STYLE_FULL || style == STYLE_CHARGE;
}

static inline bool style_has_molecule(enum atom_style style)
{
    return style == STYLE_FULL || style == STYLE_MOLECULAR;
}

/* Looks ahead, and leaves the reader where it was. */
svante_status data_recognise(struct text_reader *reader, bool *is_data);

/* The style may be unknown. A file that failed can still be freed. */
svante_status data_read(struct text_reader *reader, enum atom_style style,
                        struct data_file *data);
void data_free(struct data_file *data);

/* Gives a kind so many types, with no labels and no masses. */
svante_status data_make_types(struct data_file *data, enum data_kind kind,
                              int64_t count);

/* Moves the atoms by their image flags along the periodic vectors. */
void data_unwrap(struct data_file *data, unsigned periodic);

/* Repeats an unwrapped system, fastest along the first vector. */
svante_status data_replicate(struct data_file *data, const int64_t copies[3],
                             unsigned periodic);

/* The atoms of the terms of a kind, by id or by place, in memory that the
 * caller frees. */
svante_status data_term_atoms(const struct data_file *data, enum data_kind kind,
                              bool by_id, int64_t **atoms);

/* The same system as a frame, whose rows have text only if it is to be written.
 * With real masses, an element is guessed for each type. */
svante_status data_to_frame(const struct data_file *data, unsigned periodic,
                            bool real_masses, bool with_text,
                            struct xyz_frame *frame);

/* Writes the tables as they stand, and the atoms wrapped into the cell. The
 * stream keeps any error. */
void data_write(FILE *stream, const struct data_file *data, unsigned periodic,
                const char *title);

#endif
