#include "support/tap.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int tests_run, tests_failed;
static char prefix[128];
static svante_context *current;
static bool is_muted;

void tap_mute(void)
{
    is_muted = true;
}

static bool report(bool passed, const char *detail, const char *format,
                   va_list arguments)
{
    tests_failed += !passed;
    if (is_muted && passed)
        return true;
    printf("%s%sok %d - %s", is_muted ? "# " : "", passed ? "" : "not ",
           ++tests_run, prefix);
    vprintf(format, arguments);
    printf("%s\n", detail);
    (void)fflush(stdout);
    return passed;
}

bool tap_ok(bool passed, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    report(passed, "", format, arguments);
    va_end(arguments);
    return passed;
}

bool tap_at_most(double value, double limit, const char *format, ...)
{
    char detail[64];
    va_list arguments;

    (void)snprintf(detail, sizeof detail, " (%.3g, limit %.3g)", value, limit);
    va_start(arguments, format);
    report(value <= limit, detail, format, arguments);
    va_end(arguments);
    return value <= limit;
}

bool tap_near(double value, double expected, double relative, const char *name)
{
    return tap_at_most(fabs(value - expected), relative * fabs(expected),
                       "%s is %.17g", name, expected);
}

void tap_skip(const char *name, const char *reason)
{
    if (!is_muted)
        printf("ok %d - %s%s # SKIP %s\n", ++tests_run, prefix, name, reason);
}

bool tap_refused(svante_context *context, svante_status status,
                 svante_status expected, const char *words)
{
    const char *message = svante_context_message(context);

    if (tap_ok(status == expected && strstr(message, words), "refused: %s",
               words))
        return true;
    printf("# got %s: %s\n", svante_status_string(status), message);
    return false;
}

const char *tap_last_message(void)
{
    return current ? svante_context_message(current) : "";
}

int tap_done(void)
{
    if (!is_muted)
        printf("1..%d\n", tests_run);
    return tests_failed > 0;
}

void must_succeed(svante_status status, const char *call, const char *file,
                  int line)
{
    if (status == SVANTE_OK)
        return;
    printf("Bail out! %s:%d: %s%s: %s: %s\n", file, line, prefix, call,
           svante_status_string(status), tap_last_message());
    exit(EXIT_FAILURE);
}

void *must_allocate(int64_t count, size_t size)
{
    void *memory = calloc((size_t)count + 1, size);

    MUST(memory ? SVANTE_OK : SVANTE_ERROR_MEMORY);
    return memory;
}

bool runs_on_gpu(svante_context *context)
{
    const char *name = NULL;

    MUST(svante_context_get_device(context, &name));
    return strncmp(name, "cuda:", strlen("cuda:")) == 0;
}

void run_test(svante_context *context, svante_status opened, bool gpu,
              const char *label, const char *name, device_test *test)
{
    (void)snprintf(prefix, sizeof prefix, "%s: %s: ", label, name);
    current = context;
    if (opened == SVANTE_OK) {
        tap_ok(runs_on_gpu(current) == gpu, "runs on that back end");
        test(current);
    } else if (opened == SVANTE_ERROR_DEVICE &&
               !getenv("SVANTE_TEST_REQUIRE_GPU")) {
        tap_skip("all", svante_context_message(current));
    } else {
        tap_ok(false, "%s", svante_context_message(current));
    }
    svante_context_destroy(current);
    current = NULL;
    prefix[0] = '\0';
}

void on_device(const char *device, const char *name, device_test *test)
{
    svante_context *context = NULL;

    MUST(svante_context_create(&context));
    run_test(context, svante_context_set_device(context, device),
             strcmp(device, "cuda") == 0, device, name, test);
}

bool has_turn(int number)
{
    return number % 3 == 0 || !getenv("SVANTE_TEST_BRIEF");
}
