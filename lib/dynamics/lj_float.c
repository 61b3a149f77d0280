#define REAL_BITS 32
#include "dynamics/lj_loops.h"
