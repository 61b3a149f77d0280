#define REAL_BITS 64
#include "dipolar/dipolar_loops.h"
