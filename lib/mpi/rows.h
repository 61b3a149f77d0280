/* Systems as rows of doubles, which any rank can integrate. */
#ifndef SVANTE_MPI_ROWS_H
#define SVANTE_MPI_ROWS_H

#include "mpi/route.h"
#include "ode/solver.h"

/* A system's cost is measured in calls of its right-hand side. */
#define COST_COLUMN (COLUMN_COUNTERS + COUNT_RATES)

/* All zeros but for the first is empty. */
struct rows {
    struct ranks *ranks;
    int column_count, width;
    int name_slot;             /* of the index among all ranks, or -1 */
    int *slot;                 /* of each column; -1 if it is one constant */
    struct bound_column *own;  /* this rank's arrays, on the host */
    struct bound_column *run;  /* for a batch of rows */
    struct stretch *stretches; /* of device memory, that own has copies of */
    int stretch_count;
    struct buffer tables, mirror;
};

/* Collective. A column travels if any rank has an array for it, or if their
 * constants differ. */
svante_status rows_lay_out(struct rows *rows, const struct ode_batch *batch,
                           bool named);

void rows_pack(const struct rows *rows, const int32_t *systems, int64_t count,
               int64_t first_name, double *to);

/* Points the columns of run at packed rows. */
void rows_aim(const struct rows *rows, double *packed);

/* Into the caller's arrays. */
svante_status rows_unpack(const struct rows *rows, const int32_t *systems,
                          int64_t count, const double *from);

void rows_release(struct rows *rows);

#endif
