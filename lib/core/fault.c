#include "core/fault.h"

#include <inttypes.h>

static svante_status word(const struct fault *fault, struct message *message)
{
    switch (fault->kind) {
    case FAULT_NOT_FINITE:
        return FAIL(message, SVANTE_ERROR_DATA,
                    "the %s at index %" PRId64 " is NaN or infinite",
                    fault->subject.name, fault->first);
    case FAULT_OUT_OF_RANGE:
        return FAIL(message, SVANTE_ERROR_DATA,
                    "the %s at index %" PRId64
                    " does not fit the type that it is read as",
                    fault->subject.name, fault->first);
    case FAULT_COINCIDENT:
        return FAIL(message, SVANTE_ERROR_DATA,
                    "the charges at indices %" PRId64 " and %" PRId64
                    " coincide",
                    fault->first, fault->second);
    case FAULT_PROBE_ON_CHARGE:
        return FAIL(message, SVANTE_ERROR_DATA,
                    "the probe at index %" PRId64
                    " coincides with the charge at index %" PRId64,
                    fault->first, fault->second);
    case FAULT_ACCURACY:
        return FAIL(message, SVANTE_ERROR_ACCURACY,
                    "the accuracy is out of reach for these particles: the "
                    "best is a relative error of %.1e",
                    fault->value);
    case FAULT_OUTGROWN:
        return FAIL(message, SVANTE_ERROR_ACCURACY,
                    "an enqueued compute missed the accuracy, because the "
                    "particles are no longer like those that its plan was "
                    "tuned on; the next compute tunes again");
    case FAULT_STOPPED:
        return FAIL(message, SVANTE_ERROR_UNSTABLE,
                    "step %.0f failed at the particle with index %" PRId64
                    "; the next call on the dynamics says why",
                    fault->value, fault->first);
    default:
        return FAIL(message, SVANTE_ERROR_DATA,
                    "the result overflows double precision; choose units in "
                    "which lengths and charges are nearer to 1");
    }
}

svante_status fault_report(const struct fault *fault, struct message *message)
{
    if (fault->kind == FAULT_NONE)
        return SVANTE_OK;

    const svante_status status = word(fault, message);

    message->culprit[0] = fault->first;
    message->culprit[1] = fault->second;
    return status;
}
