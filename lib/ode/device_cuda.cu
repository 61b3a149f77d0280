// Compiles, loads and launches generated kernels. NVRTC is large, so it is
// opened when first needed, which is never if the cache has the kernel.
#include "core/cuda.cuh"
#include "core/library.cuh"
#include "ode/device.h"

#include <cuda.h>
#include <nvrtc.h>
#include <stdlib.h>

namespace
{

// NVRTC's file has kept one name through CUDA 11.
#if CUDART_VERSION < 12000
#define NVRTC_FILE "libnvrtc.so.11.2"
#else
#define NVRTC_FILE "libnvrtc.so." NUMBER_TEXT(__CUDACC_VER_MAJOR__)
#endif

#define LANGUAGE_FLAG "--std=c++17"
#define DEVICE_FLAG "--device-as-default-execution-space"

struct Nvrtc : SharedLibrary {
    Nvrtc() : SharedLibrary(NVRTC_FILE) {}

    LIBRARY_ENTRY(nvrtc, CreateProgram);
    LIBRARY_ENTRY(nvrtc, DestroyProgram);
    LIBRARY_ENTRY(nvrtc, CompileProgram);
    LIBRARY_ENTRY(nvrtc, GetProgramLogSize);
    LIBRARY_ENTRY(nvrtc, GetProgramLog);
    LIBRARY_ENTRY(nvrtc, GetCUBINSize);
    LIBRARY_ENTRY(nvrtc, GetCUBIN);
    LIBRARY_ENTRY(nvrtc, GetErrorString);
};

// The runtime loads a binary by itself only from CUDA 12.8 on.
struct Driver : SharedLibrary {
    Driver() : SharedLibrary("libcuda.so.1") {}

    LIBRARY_ENTRY(cu, ModuleLoadData);
    LIBRARY_ENTRY(cu, ModuleUnload);
    LIBRARY_ENTRY(cu, ModuleGetFunction);
    LIBRARY_ENTRY(cu, FuncSetAttribute);
    LIBRARY_ENTRY(cu, OccupancyMaxActiveBlocksPerMultiprocessor);
    LIBRARY_ENTRY(cu, LaunchKernel);
    LIBRARY_ENTRY(cu, GetErrorString);
};

const Nvrtc &nvrtc()
{
    static const Nvrtc opened;
    return opened;
}

const Driver &driver()
{
    static const Driver opened;
    return opened;
}

svante_status check(backend *on, CUresult result)
{
    const char *why = "an unknown error";

    if (result == CUDA_SUCCESS)
        return SVANTE_OK;
    driver().GetErrorString(result, &why);
    return FAIL(on->message,
                result == CUDA_ERROR_OUT_OF_MEMORY ? SVANTE_ERROR_MEMORY
                                                   : SVANTE_ERROR_DEVICE,
                "cuda:%d failed on a model's kernel: %s", on->ordinal, why);
}

svante_status find_architecture(backend *on, int *architecture)
{
    int major = 0, minor = 0;

    TRY(cuda_check(on, cudaDeviceGetAttribute(&major,
                                              cudaDevAttrComputeCapabilityMajor,
                                              on->ordinal)));
    TRY(cuda_check(on, cudaDeviceGetAttribute(&minor,
                                              cudaDevAttrComputeCapabilityMinor,
                                              on->ordinal)));
    *architecture = 10 * major + minor;
    return SVANTE_OK;
}

svante_status describe_target(backend *on, char *text, size_t size)
{
    int architecture = 0;

    TRY(find_architecture(on, &architecture));
    snprintf(text, size, "sm_%d, CUDA %d, " LANGUAGE_FLAG " " DEVICE_FLAG,
             architecture, CUDART_VERSION);
    return SVANTE_OK;
}

svante_status report_failure(backend *on, nvrtcProgram program,
                             nvrtcResult result)
{
    size_t bytes = 0;

    if (program)
        nvrtc().GetProgramLogSize(program, &bytes);

    char *log = static_cast<char *>(calloc(1, bytes + 1));

    if (log && bytes > 0)
        nvrtc().GetProgramLog(program, log);
    message_set(on->message,
                "NVRTC cannot compile the model for cuda:%d: %s: %.800s",
                on->ordinal, nvrtc().GetErrorString(result), log ? log : "");
    free(log);
    return result == NVRTC_ERROR_OUT_OF_MEMORY ? SVANTE_ERROR_MEMORY
                                               : SVANTE_ERROR_DEVICE;
}

// A cubin, since the driver may be too old for this toolkit's PTX.
svante_status compile(backend *on, const char *source,
                      const embedded_files *headers, binary *made)
{
    char target[32];
    const char *const flags[] = {target, LANGUAGE_FLAG, DEVICE_FLAG};
    nvrtcProgram program = nullptr;
    int architecture = 0;
    size_t bytes = 0;
    char *cubin = nullptr;

    if (!nvrtc().whole)
        return FAIL(on->message, SVANTE_ERROR_DEVICE,
                    "a model on the GPU needs NVRTC, and " NVRTC_FILE
                    " does not load; install it, or use the CPU");
    TRY(find_architecture(on, &architecture));
    snprintf(target, sizeof target, "--gpu-architecture=sm_%d", architecture);

    nvrtcResult result =
        nvrtc().CreateProgram(&program, source, "model.cu", headers->count,
                              headers->texts, headers->names);

    if (result == NVRTC_SUCCESS)
        result = nvrtc().CompileProgram(program, COUNT_OF(flags), flags);
    if (result == NVRTC_SUCCESS)
        result = nvrtc().GetCUBINSize(program, &bytes);
    if (result == NVRTC_SUCCESS) {
        cubin = static_cast<char *>(malloc(bytes));
        result = cubin ? nvrtc().GetCUBIN(program, cubin)
                       : NVRTC_ERROR_OUT_OF_MEMORY;
    }

    const svante_status status = result == NVRTC_SUCCESS
                                     ? SVANTE_OK
                                     : report_failure(on, program, result);

    if (program)
        nvrtc().DestroyProgram(&program);
    if (status == SVANTE_OK)
        *made = {cubin, bytes};
    else
        free(cubin);
    return status;
}

void unload(backend *on, loaded_kernel *kernel)
{
    const DeviceScope scope(on);

    if (kernel->module) {
        cudaStreamSynchronize(stream_of(on));
        driver().ModuleUnload(static_cast<CUmodule>(kernel->module));
    }
    kernel->module = kernel->function = nullptr;
}

svante_status load(backend *on, const binary *cubin, loaded_kernel *kernel)
{
    const DeviceScope scope(on);
    CUmodule module = nullptr;
    CUfunction function = nullptr;
    int blocks = 0;

    if (!driver().whole)
        return FAIL(on->message, SVANTE_ERROR_DEVICE,
                    "the NVIDIA driver lacks the functions that load a kernel");
    TRY(check(on, driver().ModuleLoadData(&module, cubin->data)));
    kernel->module = module;

    CUresult result =
        driver().ModuleGetFunction(&function, module, "integrate");

    if (result == CUDA_SUCCESS)
        result = driver().FuncSetAttribute(
            function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
            int(kernel->shared_bytes));
    if (result == CUDA_SUCCESS)
        result = driver().OccupancyMaxActiveBlocksPerMultiprocessor(
            &blocks, function, kernel->block_threads, kernel->shared_bytes);
    if (result != CUDA_SUCCESS) {
        unload(on, kernel);
        return check(on, result);
    }
    kernel->function = function;
    kernel->resident_blocks = larger(1, blocks) * state_of(on)->multiprocessors;
    return SVANTE_OK;
}

svante_status launch_kernel(backend *on, const loaded_kernel *kernel,
                            int64_t blocks, const ode_job *job)
{
    const DeviceScope scope(on);
    void *arguments[] = {const_cast<ode_job *>(job)};

    return check(
        on, driver().LaunchKernel(static_cast<CUfunction>(kernel->function),
                                  unsigned(blocks), 1, 1,
                                  unsigned(kernel->block_threads), 1, 1,
                                  unsigned(kernel->shared_bytes), stream_of(on),
                                  arguments, nullptr));
}

svante_status open_stream(backend *on, void **stream)
{
    const DeviceScope scope(on);
    cudaStream_t made = nullptr;

    TRY(cuda_check(on,
                   cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking)));
    *stream = made;
    return SVANTE_OK;
}

void close_stream(backend *on, void *stream)
{
    const DeviceScope scope(on);
    cudaStreamDestroy(static_cast<cudaStream_t>(stream));
}

svante_status allocate_pinned(backend *on, size_t bytes, void **data)
{
    const DeviceScope scope(on);
    return cuda_allocate_pinned(on, bytes, data);
}

void release_pinned(backend *on, void *data)
{
    const DeviceScope scope(on);
    cudaFreeHost(data);
}

} // namespace

extern "C" const ode_device_ops svante_cuda_ode = {
    describe_target, compile,         load,
    unload,          launch_kernel,   open_stream,
    close_stream,    allocate_pinned, release_pinned};
