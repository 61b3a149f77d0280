#define REAL_BITS 32
#include "coulomb/allpairs_loops.h"
