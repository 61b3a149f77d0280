/* One command of svante-estimate-error, from its flags to its report. */
#ifndef SVANTE_BIN_ESTIMATE_STATE_H
#define SVANTE_BIN_ESTIMATE_STATE_H

#include "common/range.h"
#include "estimate/estimate.h"

struct state {
    struct charges charges;
    struct parameters given;
    int method;
    double box[3], tilt[3];
    bool measure;
    const char *scan, *plot;

    const struct estimator *estimator;
    struct subject_system system;
    int scanned; /* a parameter, or -1 */
    struct range range;
    struct point *points;
};

/* scan.c */
svante_status parse_scan(struct tool *tool, struct state *state);
void set_scanned(const struct state *state, double value,
                 struct parameters *parameters);

/* report.c: the plot, and the JSON or the summary. */
svante_status report_points(struct tool *tool, const struct state *state);

#endif
