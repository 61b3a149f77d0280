/* What a fuzz target defines, and what it may use. */
#ifndef SVANTE_TESTS_FUZZ_TARGET_H
#define SVANTE_TESTS_FUZZ_TARGET_H

#include "core/portable.h"

#include <svante.h>

/* The folder of its inputs in tests/data/fuzz. */
extern const char *const target_name;

/* Hands the bytes to a parser, and REQUIREs what has to hold of the result.
 * A NUL follows them. Returns whether the parser took them. */
bool try_input(const char *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* How many inputs the parser has taken so far. */
int64_t inputs_taken(void);

/* Aborts, which is what libFuzzer takes for a finding. */
_Noreturn void violate(const char *condition, const char *file, int line);
#define REQUIRE(condition) \
    ((condition) ? (void)0 : violate(#condition, __FILE__, __LINE__))

/* That a reader succeeded, or else blamed its input in one line. Returns
 * whether it succeeded. */
bool is_taken(svante_status status, const char *message);

/* The path of a file in memory that holds the bytes until the slot, 0 or 1, is
 * used again. */
const char *file_of(int slot, const char *bytes, size_t size);

/* One context on one thread of the CPU, for all inputs. */
svante_context *target_context(void);

#endif
