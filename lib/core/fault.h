/* An error in the data, in a form that a kernel can record. */
#ifndef SVANTE_CORE_FAULT_H
#define SVANTE_CORE_FAULT_H

#include "core/message.h"

enum fault_kind {
    FAULT_NONE = 0,
    FAULT_NOT_FINITE,      /* subject of particle first */
    FAULT_OUT_OF_RANGE,    /* the same, for the type that it is read as */
    FAULT_COINCIDENT,      /* charges first and second */
    FAULT_PROBE_ON_CHARGE, /* probe first, charge second */
    FAULT_OVERFLOW,
    FAULT_OUTGROWN, /* an enqueued sum missed its accuracy */
    FAULT_ACCURACY, /* value is the best within reach */
    FAULT_STOPPED   /* the dynamics, at step value */
};

/* A struct, so that it can be assigned and passed to a kernel. */
struct subject {
    char name[24];
};

struct fault {
    int kind;
    int64_t first, second;
    double value;
    struct subject subject;
};

SHARED struct fault make_fault(int kind, int64_t first, int64_t second)
{
    const struct fault fault = {kind, first, second, 0.0, {""}};

    return fault;
}

/* Two particles that coincide, as one number that is never 0. The largest code
 * is the pair of lowest indices. */
SHARED unsigned long long clash_code(int64_t first, int64_t second)
{
    return ~((unsigned long long)first << 32 | (unsigned long long)second);
}

SHARED struct fault clash_fault(unsigned long long code, int kind)
{
    return make_fault(kind, (int64_t)(~code >> 32),
                      (int64_t)(~code & UINT32_MAX));
}

/* Words the fault and returns its status; SVANTE_OK for FAULT_NONE. */
svante_status fault_report(const struct fault *fault, struct message *message);

#endif
