// Copies between arrays on the device.
#include "core/cuda.cuh"
#include "particles/array_math.h"

namespace
{

constexpr int THREADS = 256;

__global__ void copy_values(const __grid_constant__ array_copy copy,
                            fault *first_fault)
{
    const int64_t index = copy.first + thread_index();

    if (thread_index() >= copy.count)
        return;
    for (int c = 0; c < copy.to.width; c++) {
        fault found = make_fault(
            value_fault(&copy.from, index, c, copy.to.type), index, -1);

        if (found.kind != FAULT_NONE) {
            found.subject = copy.subject;
            record_fault(first_fault, found);
        }
        copy_value(&copy, index, c);
    }
}

svante_status copy_on_device(backend *on, const array_copy *copy)
{
    const DeviceScope scope(on);

    return launch(on, copy_values, divide_up(copy->count, THREADS), THREADS,
                  *copy, on->fault);
}

} // namespace

extern "C" const array_ops svante_cuda_array = {copy_on_device};
