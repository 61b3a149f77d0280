/* The Test Anything Protocol, with each test run on each back end. */
#ifndef SVANTE_TESTS_TAP_H
#define SVANTE_TESTS_TAP_H

#include "core/portable.h"

#include <svante.h>

PRINTF_LIKE(2, 3)
bool tap_ok(bool passed, const char *format, ...);

/* A NaN fails both. */
PRINTF_LIKE(3, 4)
bool tap_at_most(double value, double limit, const char *format, ...);
bool tap_near(double value, double expected, double relative, const char *name);

void tap_skip(const char *name, const char *reason);

/* That a call failed with this status, and with these words in its message. */
bool tap_refused(svante_context *context, svante_status status,
                 svante_status expected, const char *words);

/* Of the context that the running test was given. */
const char *tap_last_message(void);

/* Prints the plan and returns the exit status. */
int tap_done(void);

/* Bails out unless the call succeeds. */
void must_succeed(svante_status status, const char *call, const char *file,
                  int line);
#define MUST(call) must_succeed(call, #call, __FILE__, __LINE__)

/* Zeros, or bails out. */
void *must_allocate(int64_t count, size_t size);

typedef void device_test(svante_context *context);

/* Runs a test in a new context, having asserted that this is on the device. A
 * missing GPU is a skip, or a failure if SVANTE_TEST_REQUIRE_GPU is set. */
void on_device(const char *device, const char *name, device_test *test);
#define ON_CPU(test) on_device("cpu", #test, test)
#define ON_GPU(test) on_device("cuda", #test, test)
#define ON_BOTH(test) (ON_CPU(test), ON_GPU(test))

/* The same in a context whose device was set with this status. It destroys
 * that. */
void run_test(svante_context *context, svante_status opened, bool gpu,
              const char *label, const char *name, device_test *test);

/* For all but one of several processes. Its failures show as comments, and in
 * its exit status. */
void tap_mute(void);

bool runs_on_gpu(svante_context *context);

/* Whether to run a case of a long table: all of them, or every third if
 * SVANTE_TEST_BRIEF is set. */
bool has_turn(int number);

#endif
