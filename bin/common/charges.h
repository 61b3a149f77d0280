/* A file of charges, a frame at a time, with the flags that say how to read it.
 */
#ifndef SVANTE_BIN_CHARGES_H
#define SVANTE_BIN_CHARGES_H

#include "common/tool.h"
#include "io/xyz.h"

struct units {
    double prefactor;
    const char *length, *energy, *force; /* each with a space before it */
};

struct charges {
    const char *pbc, *charge_column;
    int unit_system;
    double prefactor;
    double replicate[3]; /* NaN unless given */

    struct units units;
    struct text_reader reader;
    struct xyz_frame frame;
    double *position, *charge;
    bool warned;
    svante_particles *particles;
};

#define CHARGES_DEFAULTS                                                    \
    {                                                                       \
        .unit_system = -1, .prefactor = NAN, .replicate = { NAN, NAN, NAN } \
    }

extern const struct flag charges_flags[];

/* The mask of --pbc, or *periodic as it is without that flag. */
svante_status charges_periodic(struct tool *tool, const struct charges *charges,
                               unsigned *periodic);

svante_status charges_settle_units(struct tool *tool, struct charges *charges);

/* Opens the tool's file and reads its first frame. */
svante_status charges_open(struct tool *tool, struct charges *charges);
svante_status charges_next(struct tool *tool, struct charges *charges,
                           bool *found);

/* Copies the frame into the store, which the first call makes. */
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
