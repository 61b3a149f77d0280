/* Points from a file at which the potential and the field are wanted. */
#ifndef SVANTE_BIN_PROBES_H
#define SVANTE_BIN_PROBES_H

#include "common/solvers.h"

struct probes {
    const char *path, *output_path;

    struct xyz_frame frame;
    double *position, *potential, *field;
    svante_particles *store;
    FILE *output;
};

extern const struct flag probes_flags[];

/* These do nothing without --probes. */
svante_status probes_open(struct tool *tool, struct probes *probes);
svante_status probes_compute(struct tool *tool, struct probes *probes,
                             const struct charges *charges,
                             const struct solvers *solvers);
void probes_json(struct json *json, const struct probes *probes);
void probes_close(struct probes *probes);

#endif
