// Branches as streams, and recordings as graphs.
#include "core/cuda.cuh"
#include "core/queue.h"

#include <stdlib.h>

struct queue {
    cudaStream_t side, recorder;
    cudaEvent_t forked, joined;
    cudaGraphExec_t recording;
    void *main_stream, *callers_stream;
    void *mapped;
};

namespace
{

void destroy(backend *on, queue *own)
{
    const DeviceScope scope(on);

    if (own->recording)
        cudaGraphExecDestroy(own->recording);
    for (cudaStream_t stream : {own->side, own->recorder})
        if (stream)
            cudaStreamDestroy(stream);
    for (cudaEvent_t event : {own->forked, own->joined})
        if (event)
            cudaEventDestroy(event);
    cudaFreeHost(own->mapped);
    free(own);
}

// The side branch has the longer chain of steps, so it goes first.
svante_status fill(backend *on, queue *own)
{
    int lowest = 0, highest = 0;

    TRY(cuda_check(on, cudaDeviceGetStreamPriorityRange(&lowest, &highest)));
    TRY(cuda_check(on, cudaStreamCreateWithPriority(
                           &own->side, cudaStreamNonBlocking, highest)));
    TRY(cuda_check(
        on, cudaStreamCreateWithFlags(&own->recorder, cudaStreamNonBlocking)));
    for (cudaEvent_t *event : {&own->forked, &own->joined})
        TRY(cuda_check(
            on, cudaEventCreateWithFlags(event, cudaEventDisableTiming)));
    return SVANTE_OK;
}

svante_status create(backend *on, queue **made)
{
    const DeviceScope scope(on);
    queue *own = static_cast<queue *>(calloc(1, sizeof(queue)));

    if (!own)
        return FAIL_HOST_MEMORY(on->message, sizeof(queue));

    const svante_status status = fill(on, own);

    if (status == SVANTE_OK)
        *made = own;
    else
        destroy(on, own);
    return status;
}

svante_status follow(backend *on, cudaStream_t later, cudaStream_t earlier,
                     cudaEvent_t event)
{
    const DeviceScope scope(on);

    TRY(cuda_check(on, cudaEventRecord(event, earlier)));
    return cuda_check(on, cudaStreamWaitEvent(later, event));
}

svante_status fork_branch(backend *on, queue *own)
{
    TRY(follow(on, own->side, stream_of(on), own->forked));
    own->main_stream = on->stream;
    on->stream = own->side;
    return SVANTE_OK;
}

void resume(backend *on, queue *own)
{
    on->stream = own->main_stream;
}

svante_status join(backend *on, queue *own)
{
    return follow(on, stream_of(on), own->side, own->joined);
}

// The caller's stream may be the default one, which cannot be captured.
svante_status start_recording(backend *on, queue *own)
{
    const DeviceScope scope(on);

    if (own->recording)
        cudaGraphExecDestroy(own->recording);
    own->recording = nullptr;
    TRY(cuda_check(on, cudaStreamBeginCapture(own->recorder,
                                              cudaStreamCaptureModeRelaxed)));
    own->callers_stream = on->stream;
    on->stream = own->recorder;
    on->recording = true;
    return SVANTE_OK;
}

svante_status stop_recording(backend *on, queue *own, svante_status status)
{
    const DeviceScope scope(on);
    cudaGraph_t graph = nullptr;
    cudaError_t error = cudaStreamEndCapture(own->recorder, &graph);

    on->stream = own->callers_stream;
    on->recording = false;
    if (status == SVANTE_OK && error == cudaSuccess)
        error = cudaGraphInstantiateWithFlags(
            &own->recording, graph, cudaGraphInstantiateFlagUseNodePriority);
    if (graph)
        cudaGraphDestroy(graph);
    if (status == SVANTE_OK)
        return cuda_check(on, error);
    cudaGetLastError();
    return status;
}

svante_status replay(backend *on, queue *own)
{
    const DeviceScope scope(on);

    return cuda_check(on, cudaGraphLaunch(own->recording, stream_of(on)));
}

svante_status map(backend *on, queue *own, size_t bytes, void **data)
{
    const DeviceScope scope(on);

    if (!own->mapped)
        TRY(cuda_allocate_mapped(on, bytes, &own->mapped));
    *data = own->mapped;
    return SVANTE_OK;
}

} // namespace

extern "C" const queue_ops svante_cuda_queue = {
    create,          destroy,        fork_branch, resume, join,
    start_recording, stop_recording, replay,      map};
