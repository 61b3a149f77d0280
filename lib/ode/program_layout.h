/* A model from text as programs: lists of instructions on numbered slots. */
#ifndef SVANTE_ODE_PROGRAM_LAYOUT_H
#define SVANTE_ODE_PROGRAM_LAYOUT_H

#include "ode/operations_math.h"

enum program {
    PROGRAM_LOAD, /* what depends on the parameters alone, kept for the rest */
    PROGRAM_RATES,
    PROGRAM_JACOBIAN, /* its entries, then the derivatives by time */
    PROGRAM_EVENT,
    PROGRAM_REPORT,
    PROGRAMS
};

/* The parameters follow the variables, and then come the constants, what is
 * kept, and what is temporary. */
#define TIME_SLOT 0
#define FIRST_VARIABLE_SLOT 1

#define OPERATION_BITS 8

/* Instructions come in rounds, with one for each lane of the team. Those of a
 * round have the same operation, and none needs another's result. */
struct __attribute__((aligned(16))) instruction {
    int32_t code; /* the result's slot, or 0 to idle, above the operation */
    int32_t operand[3];
};

/* Generated code takes it as a list of its numbers. Places are in the model's
 * tables, where the instructions come last. */
struct program_layout {
    int32_t slots, first_temporary;
    int32_t first_constant, constants, constants_at;
    int32_t operations; /* a bit for each that occurs */
    int32_t outputs_at[PROGRAMS], outputs[PROGRAMS];
    int32_t code_at[PROGRAMS], rounds[PROGRAMS];
};

SHARED int operation_of(struct instruction instruction)
{
    return instruction.code & ((1 << OPERATION_BITS) - 1);
}

SHARED int result_of(struct instruction instruction)
{
    return instruction.code >> OPERATION_BITS;
}

SHARED uint64_t constant_bits(const struct program_layout *layout,
                              const int32_t *tables, int k)
{
    const int32_t *halves = tables + layout->constants_at + 2 * k;

    return (uint64_t)(uint32_t)halves[1] << 32 | (uint32_t)halves[0];
}

#endif
