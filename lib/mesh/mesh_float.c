#define REAL_BITS 32
#include "mesh/mesh_loops.h"
