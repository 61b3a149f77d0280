/* A GPU's kernel as it is generated, compiled for the warp of warp.cuh.
 * Failures bail out. */
#ifndef SVANTE_TESTS_EMULATION_H
#define SVANTE_TESTS_EMULATION_H

#include "ode/source.h"
#include "support/tap.h"

#define WARP 32

/* An H100's, and too little for any matrix. */
#define AMPLE_SHARED 232448
#define SCANT_SHARED 8000

struct kernel {
    struct ode_code code;
    struct kernel_form form;
    void *library;
    void (*run_warp)(const struct ode_job *job, bool reversed);
};

/* Otherwise, this is a visible skip. */
bool can_emulate(void);

struct kernel emulated_kernel(svante_ode_model *model,
                              const struct code_request *request,
                              svante_ode_method method, size_t shared_bytes);

/* Gives the job its tables and its workspace. */
void run_kernel(const struct kernel *kernel, struct ode_job job, bool reversed);
void free_kernel(struct kernel *kernel);

#endif
