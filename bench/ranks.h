/* What the benchmarks over MPI ranks share. Every rank runs all of one. */
#ifndef SVANTE_BENCH_RANKS_H
#define SVANTE_BENCH_RANKS_H

#include "common/tool.h"
#include "support/tap.h"

#include <svante-mpi.h>

extern int own_rank, rank_count;

/* As tool_main. The run gets a context of all ranks, with its device open. */
int ranks_main(int argc, char **argv, const struct tool_spec *spec);

/* From a barrier until the last rank is done. For ranks that work apart, it is
 * the time of one run at their mean rate instead. */
double time_on_all(void (*run)(void *user), void *user, bool apart);

double most_of_ranks(double value);

#endif
