#define REAL_BITS 64
#include "coulomb/allpairs_loops.h"
