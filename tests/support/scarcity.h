/* Running out of memory or time on purpose. */
#ifndef SVANTE_TESTS_SCARCITY_H
#define SVANTE_TESTS_SCARCITY_H

#include "support/tap.h"

/* The nth buffer from now on a context's device, counted from 0, is refused;
 * none if n is negative. */
void refuse_buffer(svante_context *context, int64_t n);

/* Whether that has happened since. */
bool was_refused(void);

/* A sanitizer needs unlimited address space, and is slow. */
#ifdef __SANITIZE_ADDRESS__
#define CAN_CAP_MEMORY false
#else
#define CAN_CAP_MEMORY true
#endif

/* Without a sanitizer: leaves the process so much more address space, and ends
 * it unless it calls this again within one to two seconds of processor time. */
void cap_resources(size_t spare_bytes);

#endif
