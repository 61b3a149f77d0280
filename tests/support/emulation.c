#include "support/emulation.h"

#include <dlfcn.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

bool can_emulate(void)
{
    if (!getenv("SVANTE_TEST_SOURCE"))
        tap_skip("the emulated warp",
                 "SVANTE_TEST_SOURCE does not name the source tree");
    return getenv("SVANTE_TEST_SOURCE") != NULL;
}

static void compile(const char *source, const char *library)
{
    static const char script[] =
        "printf %s \"$1\" | ${CXX:-c++} -std=c++17 -O1 -w -fno-strict-aliasing "
        "-U_FORTIFY_SOURCE "
        "-shared -fPIC "
        "-fno-gnu-unique -I\"$SVANTE_TEST_SOURCE/include\" "
        "-I\"$SVANTE_TEST_SOURCE/lib\" "
        "-include \"$SVANTE_TEST_SOURCE/tests/support/warp.cuh\" -x c++ - -o "
        "\"$2\"";
    char *const arguments[] = {"sh", "-c",           (char *)script,
                               "sh", (char *)source, (char *)library,
                               NULL};
    pid_t child = 0;
    int result = -1;

    if (posix_spawnp(&child, "sh", NULL, NULL, arguments, environ) == 0)
        waitpid(child, &result, 0);
    MUST(result == 0 ? SVANTE_OK : SVANTE_ERROR_IO);
}

struct kernel emulated_kernel(svante_ode_model *model,
                              const struct code_request *request,
                              svante_ode_method method, size_t shared_bytes)
{
    char library[] = "./warp-XXXXXX", *source = NULL;
    struct kernel kernel = {0};
    struct message message;

    MUST(model->kind->compile(model, request, &kernel.code, &message));
    kernel.form =
        form_kernel(&kernel.code, method, request->lanes, shared_bytes);
    MUST(write_kernel_source(model->kind, &kernel.code, &kernel.form, &source,
                             &message));
    MUST(close(mkstemp(library)) == 0 ? SVANTE_OK : SVANTE_ERROR_IO);
    compile(source, library);
    kernel.library = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    unlink(library);
    free(source);
    MUST(kernel.library ? SVANTE_OK : SVANTE_ERROR_IO);
    *(void **)&kernel.run_warp = dlsym(kernel.library, "run_warp");
    return kernel;
}

void run_kernel(const struct kernel *kernel, struct ode_job job, bool reversed)
{
    job.tables = (const int32_t *)kernel->code.tables.data;
    job.workspace =
        must_allocate(WARP * kernel->form.global_reals + 1, sizeof(double));
    kernel->run_warp(&job, reversed);
    free(job.workspace);
}

void free_kernel(struct kernel *kernel)
{
    dlclose(kernel->library);
    free(kernel->code.tables.data);
    free(kernel->code.description);
}
