/* In place of the distributed mode, in a build without FFTW-MPI. */
#include "mpi/joint.h"

const bool has_distributed_mode = false;

svante_status call_distributed(struct joint *joint,
                               const struct solver_call *call)
{
    (void)call;
    return FAIL(joint->ranks->message, SVANTE_ERROR_UNSUPPORTED,
                "there is no distributed mode, since this libsvante-mpi was "
                "built without FFTW-MPI");
}

void release_distributed(struct joint *joint)
{
    (void)joint;
}
