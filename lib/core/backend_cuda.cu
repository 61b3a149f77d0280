// A CUDA device as a back end, and the module's entry point.
#include "core/cuda.cuh"
#include "core/library.cuh"

#include <stdlib.h>
#include <string.h>

namespace
{

// The runtime can only select a device by starting it, which would cost a
// caller who has none selected a context on device 0. The driver can do better.
struct Driver : SharedLibrary {
    Driver() : SharedLibrary("libcuda.so.1") {}

    int (*get_context)(void **) = find<int (*)(void **)>("cuCtxGetCurrent");
    int (*set_context)(void *) = find<int (*)(void *)>("cuCtxSetCurrent");
};

const Driver &driver()
{
    static const Driver found;
    return found;
}

// Loads only on a device for which the module holds code.
__global__ void witness() {}

svante_status count_devices(message *why, int *count)
{
    if (!driver().whole)
        return FAIL(why, SVANTE_ERROR_DEVICE,
                    "no CUDA device: the NVIDIA driver (libcuda.so.1) is not "
                    "installed");

    const cudaError_t error = cudaGetDeviceCount(count);
    int version = 0;

    if (error == cudaSuccess && *count > 0)
        return SVANTE_OK;
    cudaGetLastError();
    cudaDriverGetVersion(&version);
    if (error == cudaErrorInsufficientDriver && version > 0)
        return FAIL(why, SVANTE_ERROR_DEVICE,
                    "the NVIDIA driver supports CUDA %d.%d, but the module was "
                    "built with CUDA %d.%d",
                    version / 1000, version % 1000 / 10, CUDART_VERSION / 1000,
                    CUDART_VERSION % 1000 / 10);
    return FAIL(why, SVANTE_ERROR_DEVICE, "no CUDA device: %s",
                cudaGetErrorString(error ? error : cudaErrorNoDevice));
}

svante_status describe(message *why, int ordinal, device_info *info)
{
    cudaDeviceProp device;
    const cudaError_t error = cudaGetDeviceProperties(&device, ordinal);

    if (error != cudaSuccess)
        return FAIL(why, SVANTE_ERROR_DEVICE, "cuda:%d: %s", ordinal,
                    cudaGetErrorString(cudaGetLastError()));
    snprintf(info->name, sizeof info->name, "cuda:%d", ordinal);
    snprintf(info->model, sizeof info->model, "%s (sm_%d%d)", device.name,
             device.major, device.minor);
    info->memory_bytes = int64_t(device.totalGlobalMem);
    return SVANTE_OK;
}

svante_status check_allocation(backend *on, cudaError_t error, const char *kind,
                               size_t bytes)
{
    if (error != cudaErrorMemoryAllocation)
        return cuda_check(on, error);
    cudaGetLastError();
    return FAIL(on->message, SVANTE_ERROR_MEMORY,
                "out of %s memory on cuda:%d: %zu bytes were needed", kind,
                on->ordinal, bytes);
}

void close_device(backend *on)
{
    const DeviceScope scope(on);
    cuda_state *state = state_of(on);

    for (int slot = 0; state && slot < STAGE_SLOTS; slot++) {
        if (state->stage_done[slot]) {
            cudaEventSynchronize(state->stage_done[slot]);
            cudaEventDestroy(state->stage_done[slot]);
        }
        cudaFreeHost(state->stage[slot]);
    }
    cudaFreeHost(on->fault);
    free(state);
    on->state = nullptr;
    on->fault = nullptr;
}

svante_status allocate(backend *on, size_t bytes, void **data)
{
    const DeviceScope scope(on);
    return check_allocation(on, cudaMalloc(data, bytes), "device", bytes);
}

// cudaFree waits for the work that still uses the memory.
void release(backend *on, void *data)
{
    const DeviceScope scope(on);
    cudaFree(data);
}

svante_status zero(backend *on, void *data, size_t bytes)
{
    const DeviceScope scope(on);
    return cuda_check(on, cudaMemsetAsync(data, 0, bytes, stream_of(on)));
}

// The runtime finishes with pageable host memory before it returns.
svante_status copy(backend *on, void *to, const void *from, size_t bytes)
{
    const DeviceScope scope(on);

    // A replay would read the host's memory long after it has gone.
    if (on->recording)
        return FAIL(on->message, SVANTE_ERROR_DEVICE,
                    "cuda:%d failed: a copy cannot be part of a recording",
                    on->ordinal);
    return cuda_check(
        on, cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_of(on)));
}

svante_status wait(backend *on)
{
    const DeviceScope scope(on);
    return cuda_check(on, cudaStreamSynchronize(stream_of(on)));
}

svante_status set_stream(backend *on, void *stream)
{
    const DeviceScope scope(on);
    cudaEvent_t so_far;

    if (stream == on->stream)
        return SVANTE_OK;
    TRY(cuda_check(on,
                   cudaEventCreateWithFlags(&so_far, cudaEventDisableTiming)));

    cudaError_t error = cudaEventRecord(so_far, stream_of(on));

    if (error == cudaSuccess)
        error = cudaStreamWaitEvent(static_cast<cudaStream_t>(stream), so_far);
    cudaEventDestroy(so_far);
    TRY(cuda_check(on, error));
    on->stream = stream;
    return SVANTE_OK;
}

void locate(backend *on, const void *data, bool *by_device, bool *by_host)
{
    const DeviceScope scope(on);
    cudaPointerAttributes found = {};

    if (cudaPointerGetAttributes(&found, data) != cudaSuccess)
        cudaGetLastError();
    *by_host = found.type != cudaMemoryTypeDevice;
    *by_device =
        found.type != cudaMemoryTypeUnregistered && found.devicePointer == data;
}

svante_status stage_open(backend *on, int slot, void **data)
{
    const DeviceScope scope(on);
    cuda_state *state = state_of(on);

    if (!state->stage_done[slot])
        TRY(cuda_check(on, cudaEventCreateWithFlags(&state->stage_done[slot],
                                                    cudaEventDisableTiming)));
    if (!state->stage[slot])
        TRY(cuda_allocate_pinned(on, STAGE_BYTES, &state->stage[slot]));
    *data = state->stage[slot];
    return cuda_check(on, cudaEventSynchronize(state->stage_done[slot]));
}

svante_status stage_copy(backend *on, int slot, void *to, const void *from,
                         size_t bytes)
{
    const DeviceScope scope(on);

    TRY(copy(on, to, from, bytes));
    return cuda_check(
        on, cudaEventRecord(state_of(on)->stage_done[slot], stream_of(on)));
}

svante_status stage_send(backend *on, int slot, void *to, size_t bytes)
{
    return stage_copy(on, slot, to, state_of(on)->stage[slot], bytes);
}

svante_status stage_fetch(backend *on, int slot, const void *from, size_t bytes)
{
    return stage_copy(on, slot, state_of(on)->stage[slot], from, bytes);
}

const backend_ops cuda_backend_ops = {
    close_device, allocate, release,    zero,       copy,       wait,
    set_stream,   locate,   stage_open, stage_send, stage_fetch};

svante_status check_compatible(backend *on)
{
    cudaFuncAttributes unused;
    const cudaError_t error = cudaFuncGetAttributes(&unused, witness);
    device_info info;

    if (error == cudaSuccess)
        return SVANTE_OK;
    cudaGetLastError();
    TRY(describe(on->message, on->ordinal, &info));
    return FAIL(on->message, SVANTE_ERROR_DEVICE,
                "%s, %s, cannot run the CUDA module, which was built for %s: "
                "%s",
                info.name, info.model, CUDA_ARCHITECTURES,
                cudaGetErrorString(error));
}

svante_status start_device(backend *on)
{
    const DeviceScope scope(on);

    TRY(cuda_check(on, cudaSetDevice(on->ordinal)));
    TRY(check_compatible(on));
    on->state = calloc(1, sizeof(cuda_state));
    if (!on->state)
        return FAIL_HOST_MEMORY(on->message, sizeof(cuda_state));
    TRY(cuda_check(on, cudaDeviceGetAttribute(&state_of(on)->multiprocessors,
                                              cudaDevAttrMultiProcessorCount,
                                              on->ordinal)));
    cudaFuncAttributes compiled;
    int shared_bytes = 0;

    TRY(cuda_check(on, cudaFuncGetAttributes(&compiled, witness)));
    state_of(on)->chains = compiled.ptxVersion >= 90;

    TRY(cuda_check(
        on, cudaDeviceGetAttribute(&shared_bytes,
                                   cudaDevAttrMaxSharedMemoryPerBlockOptin,
                                   on->ordinal)));
    on->shared_bytes = size_t(shared_bytes);
    return cuda_allocate_mapped(on, sizeof(fault),
                                reinterpret_cast<void **>(&on->fault));
}

svante_status open_device(backend *on)
{
    const svante_status status = start_device(on);

    if (status == SVANTE_OK)
        on->ops = &cuda_backend_ops;
    else if (on->state)
        close_device(on);
    return status;
}

} // namespace

DeviceScope::DeviceScope(const backend *on)
{
    driver().get_context(&callers_context);
    cudaSetDevice(on->ordinal);
}

DeviceScope::~DeviceScope()
{
    driver().set_context(callers_context);
}

svante_status cuda_check(backend *on, cudaError_t error)
{
    if (error == cudaSuccess)
        return SVANTE_OK;
    cudaGetLastError();
    return FAIL(on->message,
                error == cudaErrorMemoryAllocation ? SVANTE_ERROR_MEMORY
                                                   : SVANTE_ERROR_DEVICE,
                "cuda:%d failed: %s", on->ordinal, cudaGetErrorString(error));
}

svante_status cuda_allocate_pinned(backend *on, size_t bytes, void **data)
{
    return check_allocation(on, cudaMallocHost(data, bytes), "pinned host",
                            bytes);
}

svante_status cuda_allocate_mapped(backend *on, size_t bytes, void **data)
{
    TRY(check_allocation(on, cudaHostAlloc(data, bytes, cudaHostAllocMapped),
                         "pinned host", bytes));
    memset(*data, 0, bytes);
    return SVANTE_OK;
}

extern "C" const module_entry svante_cuda_entry = {
    MODULE_INTERFACE, count_devices, describe, open_device};
