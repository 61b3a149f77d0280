// A reactor as a GPU kernel's model. The generated source has defined its
// layout, and MIXED_PRECISION if it is wanted.
#pragma once

#include "kinetics/layout.h"

constexpr reactor_layout known_layout = REACTOR_LAYOUT;

#define STAGES_IN_REGISTERS (OWNED_COUNT <= 4)
#define LAYOUT(team) known_layout
#define MODEL(team, function) reactor_##function
#define MODEL_TABLES(job) (job).tables
#define STRUCTURED(team) true
#define STRUCTURE(team, function, ...) reactor_##function(team, __VA_ARGS__)

// Only a model that is not structured has these.
#define reactor_load(team, fresh) false
#define reactor_report(team, active, time, y)

#ifdef MIXED_PRECISION
#include "kinetics/balance.cuh"
#define MODEL_DESCRIPTION(name) inverse name
#else
#include "kinetics/cell_math.h"
#define MODEL_DESCRIPTION(name) const char name = 0
#endif
