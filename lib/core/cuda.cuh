// What every .cu file needs: the device's state, error checks and launches.
#pragma once

#include "core/module.h"

#include <cuda_runtime.h>

constexpr int WARP = 32;
constexpr unsigned ALL_LANES = 0xffffffffu;

struct cuda_state {
    int multiprocessors;
    bool chains; // see launch_chained
    void *stage[STAGE_SLOTS];
    cudaEvent_t stage_done[STAGE_SLOTS];
};

// Makes a back end's device current, and puts the caller's back afterwards.
class DeviceScope
{
  public:
    explicit DeviceScope(const backend *on);
    DeviceScope(const DeviceScope &) = delete;
    ~DeviceScope();

  private:
    void *callers_context = nullptr;
};

svante_status cuda_check(backend *on, cudaError_t error);

svante_status cuda_allocate_pinned(backend *on, size_t bytes, void **data);

// Zeroed host memory that kernels can write.
svante_status cuda_allocate_mapped(backend *on, size_t bytes, void **data);

inline cudaStream_t stream_of(const backend *on)
{
    return static_cast<cudaStream_t>(on->stream);
}

inline cuda_state *state_of(const backend *on)
{
    return static_cast<cuda_state *>(on->state);
}

template <class T> T *data_of(const buffer &memory)
{
    return static_cast<T *>(memory.data);
}

struct Grid {
    dim3 blocks, threads;
    size_t shared_bytes = 0;
};

template <class... Parameters, class... Arguments>
svante_status launch_on(backend *on, void (*kernel)(Parameters...), Grid grid,
                        const Arguments &...arguments)
{
    kernel<<<grid.blocks, grid.threads, grid.shared_bytes, stream_of(on)>>>(
        arguments...);
    return cuda_check(on, cudaGetLastError());
}

template <class... Parameters, class... Arguments>
svante_status launch(backend *on, void (*kernel)(Parameters...), int64_t blocks,
                     int threads, const Arguments &...arguments)
{
    return launch_on(on, kernel, {unsigned(blocks), unsigned(threads)},
                     arguments...);
}

// A chained kernel is set up while the one before it still runs, which takes a
// microsecond off each link. It must begin with follow_chain.
template <class... Parameters, class... Arguments>
svante_status launch_chained(backend *on, void (*kernel)(Parameters...),
                             Grid grid, const Arguments &...arguments)
{
    cudaLaunchAttribute early = {};
    const cudaLaunchConfig_t config = {
        grid.blocks,   grid.threads, grid.shared_bytes,
        stream_of(on), &early,       state_of(on)->chains};

    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    return cuda_check(on, cudaLaunchKernelEx(&config, kernel, arguments...));
}

// Waits for the results of the kernel before, and lets the next be set up.
__device__ inline void follow_chain()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

__device__ inline int64_t thread_index()
{
    return int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
}

// Keeps the first fault for the host's next wait.
__device__ inline void record_fault(fault *first, const fault &found)
{
    if (atomicCAS(&first->kind, FAULT_NONE, found.kind) == FAULT_NONE)
        *first = found;
}
