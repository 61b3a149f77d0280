/* The CUDA text of a kernel: numbers, a model's code, and the names of headers.
 * No text of the user's is in it. */
#ifndef SVANTE_ODE_SOURCE_H
#define SVANTE_ODE_SOURCE_H

#include "ode/model.h"

/* A group's memory, in the order of its claim to shared memory. */
enum region {
    REGION_EXCHANGE,
    REGION_MODEL,
    REGION_ALGEBRA,
    REGION_JACOBIAN,
    REGIONS
};

/* How a kernel's threads and memory are arranged. */
struct kernel_form {
    svante_ode_method method;
    int lanes, block_threads;
    int64_t shared_reals, global_reals; /* for each system in work */
    struct {
        bool shared;
        int64_t at, reals;
    } regions[REGIONS];
};

/* The lanes to a system that suit a model, whose code may be for any. */
int suitable_lanes(const struct ode_code *code, svante_ode_method method);

struct kernel_form form_kernel(const struct ode_code *code,
                               svante_ode_method method, int lanes,
                               size_t shared_bytes);

/* The caller frees the source. */
svante_status write_kernel_source(const struct model_kind *kind,
                                  const struct ode_code *code,
                                  const struct kernel_form *form, char **source,
                                  struct message *message);

/* The part for a model from text. */
svante_status write_program_source(FILE *source, const struct ode_code *code,
                                   int lanes, struct message *message);

/* As a list in braces; the memory holds only int32_t. */
void write_numbers(FILE *source, const void *numbers, size_t bytes);

#endif
