#define REAL_BITS 64
#include "dynamics/lj_loops.h"
