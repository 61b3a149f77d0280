/* Trajectories in CHARMM's DCD format, with a cell in each frame. */
#ifndef SVANTE_IO_DCD_H
#define SVANTE_IO_DCD_H

#include "core/portable.h"

#include <stdio.h>

/* A record's length has 32 bits. */
#define MOST_DCD_ATOMS (INT32_MAX / 4)

struct dcd_header {
    int64_t atoms, frames, first_step, interval;
    double time_step; /* in units of 48.88821 fs, where those apply */
};

/* Its length is fixed, so it can be written again as frames are added. The
 * stream keeps any error. */
void dcd_write_header(FILE *stream, struct dcd_header header);
void dcd_write_frame(FILE *stream, int64_t atoms, const double *position,
                     const double lattice[9], unsigned periodic);

#endif
