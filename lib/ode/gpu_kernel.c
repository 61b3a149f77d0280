/* From a model and a method to a kernel that is ready to launch. */
#include "ode/cache.h"
#include "ode/gpu.h"

#include <stdlib.h>
#include <string.h>

static svante_status make_key(struct gpu_solver *gpu, const char *source,
                              char **key)
{
    struct backend *backend = &gpu->model->context->backend;
    char target[160];
    uint64_t headers = 0;

    TRY(gpu->ops->describe_target(backend, target, sizeof target));
    for (int k = 0; k < kernel_headers.count; k++)
        headers = hash_bytes(headers, kernel_headers.texts[k],
                             strlen(kernel_headers.texts[k]));
    if (asprintf(key, "%s, headers %016" PRIx64 "\n%s", target, headers,
                 source) >= 0)
        return SVANTE_OK;
    *key = NULL;
    return FAIL_HOST_MEMORY(backend->message, strlen(source));
}

static svante_status find_binary(struct gpu_solver *gpu,
                                 const struct kernel_form *form,
                                 const char *source, const char *key,
                                 struct binary *binary)
{
    svante_context *context = gpu->model->context;
    const bool cached = cache_find(key, binary);
    struct message why;

    if (!cached)
        TRY(gpu->ops->compile(&context->backend, source, &kernel_headers,
                              binary));
    context_log(context, SVANTE_LOG_INFO, "%s, GPU lanes %d: %s",
                svante_ode_method_string(form->method), form->lanes,
                cached ? "from the cache" : "compiled");
    if (!cached && !cache_keep(key, binary, &why))
        context_log(context, SVANTE_LOG_INFO, "the kernel is not cached: %s",
                    why.text);
    return SVANTE_OK;
}

static svante_status build(struct gpu_solver *gpu, const struct ode_code *code,
                           struct gpu_kernel *kernel)
{
    struct backend *backend = &gpu->model->context->backend;
    const struct kernel_form *form = &kernel->form;
    struct binary binary = {0};
    char *source = NULL, *key = NULL;
    svante_status status = write_kernel_source(gpu->model->kind, code, form,
                                               &source, backend->message);

    kernel->loaded.block_threads = form->block_threads;
    kernel->loaded.shared_bytes =
        (size_t)(form->shared_reals * (form->block_threads / form->lanes)) *
        sizeof(double);
    if (status == SVANTE_OK)
        status = make_key(gpu, source, &key);
    if (status == SVANTE_OK)
        status = find_binary(gpu, form, source, key, &binary);
    if (status == SVANTE_OK)
        status = buffer_upload(backend, &kernel->tables, code->tables.data,
                               code->tables.used);
    /* Other streams will read the tables. */
    if (status == SVANTE_OK)
        status = backend->ops->wait(backend);
    if (status == SVANTE_OK)
        status = gpu->ops->load(backend, &binary, &kernel->loaded);
    free(binary.data);
    free(key);
    free(source);
    return status;
}

static int lanes_for(const struct gpu_solver *gpu, svante_ode_method method,
                     bool mixed)
{
    if (gpu->model->kind->gpu_lanes)
        return gpu->model->kind->gpu_lanes(gpu->model, mixed, gpu->lanes);
    return gpu->lanes ? gpu->lanes : suitable_lanes(gpu->code, method);
}

svante_status gpu_plan_kernel(struct gpu_solver *gpu, int index)
{
    struct backend *backend = &gpu->model->context->backend;
    struct gpu_kernel *kernel = &gpu->kernels[index];

    if (kernel->code.description)
        return SVANTE_OK;

    const bool mixed = index == MIXED_KERNEL;
    const svante_ode_method method =
        mixed ? SVANTE_ODE_ROSENBROCK : (svante_ode_method)index;
    const struct code_request request = {gpu->event,
                                         lanes_for(gpu, method, mixed),
                                         uses_jacobian(method), mixed};
    const svante_status status = gpu->model->kind->compile(
        gpu->model, &request, &kernel->code, backend->message);

    if (status == SVANTE_OK)
        kernel->form = form_kernel(&kernel->code, method, request.lanes,
                                   backend->shared_bytes);
    else
        code_free(&kernel->code);
    return status;
}

svante_status gpu_build_kernel(struct gpu_solver *gpu, int index)
{
    struct gpu_kernel *kernel = &gpu->kernels[index];

    TRY(gpu_plan_kernel(gpu, index));
    return kernel->loaded.function ? SVANTE_OK
                                   : build(gpu, &kernel->code, kernel);
}

void gpu_drop_kernels(struct gpu_solver *gpu)
{
    struct backend *backend = &gpu->model->context->backend;

    for (int index = 0; index < KERNELS && gpu->ops; index++) {
        gpu->ops->unload(backend, &gpu->kernels[index].loaded);
        buffer_release(backend, &gpu->kernels[index].tables);
        code_free(&gpu->kernels[index].code);
    }
}
