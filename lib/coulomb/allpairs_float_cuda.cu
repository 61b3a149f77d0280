#include "coulomb/allpairs_loops.cuh"

template svante_status launch_pairs<float>(backend *, const PairJob &, bool);
