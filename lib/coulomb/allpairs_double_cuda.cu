#include "coulomb/allpairs_loops.cuh"

template svante_status launch_pairs<double>(backend *, const PairJob &, bool);
