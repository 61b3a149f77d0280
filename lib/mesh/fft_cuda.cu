// The only file that uses cuFFT. That is large, so it is opened when first
// needed.
#include "mesh/fft_cuda.cuh"

#include "core/library.cuh"

#include <cufftXt.h>
#include <stdlib.h>

#define CUFFT_FILE "libcufft.so." NUMBER_TEXT(CUFFT_VER_MAJOR)

enum {
    FORWARD,
    BACKWARD,
    DIRECTIONS
};

struct transforms {
    int created;
    cufftHandle plan[DIRECTIONS];
    buffer work; // shared by both
};

namespace
{

struct Cufft : SharedLibrary {
    Cufft() : SharedLibrary(CUFFT_FILE) {}

    LIBRARY_ENTRY(cufft, Create);
    LIBRARY_ENTRY(cufft, Destroy);
    LIBRARY_ENTRY(cufft, SetAutoAllocation);
    LIBRARY_ENTRY(cufft, MakePlanMany64);
    LIBRARY_ENTRY(cufft, SetWorkArea);
    LIBRARY_ENTRY(cufft, SetStream);
    LIBRARY_ENTRY(cufft, XtExec);
};

const Cufft &cufft()
{
    static const Cufft opened;
    return opened;
}

svante_status check(backend *on, cufftResult result)
{
    if (result == CUFFT_SUCCESS)
        return SVANTE_OK;
    cudaGetLastError();
    if (result == CUFFT_ALLOC_FAILED)
        return FAIL(
            on->message, SVANTE_ERROR_MEMORY,
            "out of device memory on cuda:%d while planning a transform",
            on->ordinal);
    return FAIL(on->message, SVANTE_ERROR_DEVICE,
                "cuda:%d failed: cuFFT gave error %d", on->ordinal,
                int(result));
}

svante_status make_plans(backend *on, const mesh_shape &shape,
                         transforms *plans)
{
    const cufftType types[2][DIRECTIONS] = {{CUFFT_R2C, CUFFT_C2R},
                                            {CUFFT_D2Z, CUFFT_Z2D}};
    long long sides[3];
    int rank = 0;
    size_t most = 0;

    for (int i = 0; i < 3; i++)
        if (shape.points[i] > 1 || i == 2)
            sides[rank++] = shape.points[i];
    for (int way = 0; way < DIRECTIONS; way++) {
        size_t bytes = 0;

        TRY(check(on, cufft().Create(&plans->plan[way])));
        plans->created++;
        TRY(check(on, cufft().SetAutoAllocation(plans->plan[way], 0)));
        TRY(check(on, cufft().MakePlanMany64(
                          plans->plan[way], rank, sides, nullptr, 1, 0, nullptr,
                          1, 0, types[shape.wide][way], 1, &bytes)));
        most = bytes > most ? bytes : most;
    }
    TRY(buffer_reserve(on, &plans->work, most));
    for (int way = 0; way < DIRECTIONS && most > 0; way++)
        TRY(check(on, cufft().SetWorkArea(plans->plan[way], plans->work.data)));
    return SVANTE_OK;
}

svante_status execute(backend *on, transforms *plans, int way, void *from,
                      void *to)
{
    const DeviceScope scope(on);

    TRY(check(on, cufft().SetStream(plans->plan[way], stream_of(on))));
    return check(
        on, cufft().XtExec(plans->plan[way], from, to,
                           way == FORWARD ? CUFFT_FORWARD : CUFFT_INVERSE));
}

} // namespace

svante_status cuda_plan_transforms(backend *on, const mesh_job *job,
                                   transforms **made)
{
    const DeviceScope scope(on);

    if (!cufft().whole)
        return FAIL(on->message, SVANTE_ERROR_DEVICE,
                    "the mesh needs cuFFT, but " CUFFT_FILE
                    " cannot be opened; put its folder in LD_LIBRARY_PATH");

    transforms *plans =
        static_cast<transforms *>(calloc(1, sizeof(transforms)));

    if (!plans)
        return FAIL_HOST_MEMORY(on->message, sizeof(transforms));

    const svante_status status = make_plans(on, job->shape, plans);

    if (status == SVANTE_OK)
        *made = plans;
    else
        cuda_free_transforms(on, plans);
    return status;
}

// Enqueued transforms may still need the plans' tables.
void cuda_free_transforms(backend *on, transforms *plans)
{
    const DeviceScope scope(on);

    cudaStreamSynchronize(stream_of(on));
    for (int way = 0; way < plans->created; way++)
        cufft().Destroy(plans->plan[way]);
    buffer_release(on, &plans->work);
    free(plans);
}

svante_status cuda_forward(backend *on, transforms *plans, const mesh_job *job)
{
    return execute(on, plans, FORWARD, job->values, job->waves);
}

svante_status cuda_backward(backend *on, transforms *plans, const mesh_job *job,
                            void *waves)
{
    return execute(on, plans, BACKWARD, waves, job->values);
}
