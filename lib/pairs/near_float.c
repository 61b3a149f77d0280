#define REAL_BITS 32
#include "pairs/near_loops.h"
