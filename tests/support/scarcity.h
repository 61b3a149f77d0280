/* Running out of memory on purpose, in the buffers of a context's device. */
#ifndef SVANTE_TESTS_SCARCITY_H
#define SVANTE_TESTS_SCARCITY_H

#include "support/tap.h"

/* Its nth buffer from now, counted from 0, is refused; none if n is negative.
 */
void refuse_buffer(svante_context *context, int64_t n);

/* Whether that has happened since. */
bool was_refused(void);

#endif
