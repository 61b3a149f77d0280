#define REAL_BITS 32
#include "dipolar/dipolar_loops.h"
