#define REAL_BITS 64
#include "mesh/mesh_loops.h"
