#define REAL_BITS 64
#include "pairs/near_loops.h"
