/* A file of charges and dipoles, a frame at a time, with the flags that say how
 * to read it. */
#ifndef SVANTE_BIN_CHARGES_H
#define SVANTE_BIN_CHARGES_H

#include "common/crew.h"
#include "common/units.h"
#include "io/data.h"

struct charges {
    const char *pbc, *charge_column;
    int unit_system, atom_style;
    double prefactor;
    double replicate[3], special[3]; /* NaN unless given */
    bool may_be_neutral;             /* the file need have no charges */
    bool takes_dipoles;

    struct units units;
    struct text_reader reader;
    bool is_data;
    struct data_file data; /* its one frame has text only for -o */
    struct xyz_frame frame;
    double *position, *charge;
    double *dipole;   /* NULL if the frame has none to sum */
    bool has_charges; /* an XYZ frame has one that is not 0 */
    bool warned;
    svante_particles *particles;
};

#define CHARGES_DEFAULTS                                                  \
    {                                                                     \
        .unit_system = -1, .atom_style = STYLE_UNKNOWN, .prefactor = NAN, \
        .replicate = {NAN, NAN, NAN}, .special = {                        \
            NAN,                                                          \
            NAN,                                                          \
            NAN                                                           \
        }                                                                 \
    }

extern const struct flag charges_flags[];

/* The mask of --pbc, or *periodic as it is without that flag. */
svante_status charges_periodic(struct tool *tool, const struct charges *charges,
                               unsigned *periodic);

/* --replicate, or ones without it. */
svante_status charges_copies(struct tool *tool, const struct charges *charges,
                             int64_t copies[3]);

svante_status charges_settle_units(struct tool *tool, struct charges *charges);

/* Opens the tool's file and reads its first frame. */
svante_status charges_open(struct tool *tool, struct charges *charges);

/* The same once the reader is open. */
svante_status charges_start(struct tool *tool, struct charges *charges);
svante_status charges_next(struct tool *tool, struct charges *charges,
                           bool *found);

/* charges_data.c: reads a data file, and gives its scaled pairs to a solver. */
svante_status charges_read_data(struct tool *tool, struct charges *charges);
svante_status charges_scale_pairs(struct tool *tool,
                                  const struct charges *charges,
                                  svante_coulomb *solver);

/* A row of a summary, if the file has bonds. */
void print_special(FILE *stream, const struct charges *charges);

/* Each copies particles into a store, which the first call makes: some, or the
 * frame. */
svante_status store_share(svante_context *context,
                          const struct frame_share *share,
                          svante_particles **store);
svante_status charges_store(struct tool *tool, struct charges *charges);

/* Reads the next frame and stores it. */
svante_status charges_advance(struct tool *tool, struct charges *charges,
                              bool *found);

void charges_close(struct charges *charges);

/* As tool_check, but with the failure's place in the file. The first culprit is
 * a row of probes, if that is not NULL. */
svante_status charges_check(struct tool *tool, const struct charges *charges,
                            const struct xyz_frame *probes,
                            svante_status status);

static inline svante_status read_doubles(svante_particles *store,
                                         svante_property property, double *to)
{
    return svante_particles_get(store, property, to, SVANTE_DOUBLE, SVANTE_HOST,
                                0, 0, SVANTE_OVERWRITE);
}

/* The positions of any frame, in memory that the caller frees. */
svante_status frame_positions(const struct xyz_frame *frame, double **position);

#endif
