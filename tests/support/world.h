/* Tests on several ranks. Rank 0 reports, and a failure on any fails the
 * program. */
#ifndef SVANTE_TESTS_WORLD_H
#define SVANTE_TESTS_WORLD_H

#include "support/tap.h"

#include <svante-mpi.h>

/* Of the test that is running. */
extern struct party {
    MPI_Comm comm;
    int rank, size;
} party;

/* Starts the program again on so many ranks, unless it is one of them. */
void world_start(int ranks);
int world_done(void);

/* Runs a test on the first so many ranks, with their contexts on "cpu", "cuda"
 * or, for "mixed", on a GPU for the odd ones. */
void on_ranks(int count, const char *device, const char *name,
              device_test *test);
#define ON_RANKS(count, device, test) on_ranks(count, device, #test, test)
#define ON_RANKS_OF_BOTH(count, test) \
    (ON_RANKS(count, "cpu", test), ON_RANKS(count, "cuda", test))

/* A barrier that leaves the cores to those who are still at work. */
void party_wait(void);

bool on_all(bool holds);
double most_on_any(double value);

/* That a call failed alike on all ranks. */
bool all_refused(svante_context *context, svante_status status,
                 svante_status expected, const char *words);

#endif
