#include "ode/source.h"

#include <stdlib.h>

#define WARP 32
#define THREAD_BLOCK 64

/* A multiprocessor needs several warps to hide their latency. */
#define LEAST_WARPS 5

int suitable_lanes(const struct ode_code *code, svante_ode_method method)
{
    const int n = code->shape.variables;

    if (n <= (uses_jacobian(method) ? 10 : 16) && code->rates_work < 5000)
        return 1;
    return n <= 16 ? 8 : n <= 32 ? 16 : WARP;
}

struct kernel_form form_kernel(const struct ode_code *code,
                               svante_ode_method method, int lanes,
                               size_t shared_bytes)
{
    struct kernel_form form = {method, lanes, lanes > 1 ? WARP : THREAD_BLOCK,
                               0, 0};

    if (lanes == 1)
        return form;

    const int64_t room =
        (int64_t)(shared_bytes / sizeof(double)) / LEAST_WARPS / (WARP / lanes);
    const int64_t algebra = algebra_reals(&code->shape, method);
    const int64_t rest = 2 * (int64_t)code->shape.variables +
                         code->model_reals + code->shape.entries;

    if (rest + algebra <= room)
        form.shared_reals = rest + algebra;
    else if (rest <= room)
        form.shared_reals = rest;
    form.global_reals = rest + algebra - form.shared_reals;
    /* Odd, so that a warp's groups start in different banks. */
    if (form.shared_reals > 0)
        form.shared_reals |= 1;
    return form;
}

void write_numbers(FILE *source, const void *numbers, size_t bytes)
{
    (void)fputc('{', source);
    for (size_t k = 0; k < bytes / sizeof(int32_t); k++)
        (void)fprintf(source, "%s%" PRId32, k ? "," : "",
                      ((const int32_t *)numbers)[k]);
    (void)fputc('}', source);
}

static void write_head(FILE *source, const struct ode_code *code,
                       const struct kernel_form *form)
{
    const struct {
        const char *name;
        int64_t value;
    } sizes[] = {{"VARIABLES", code->shape.variables},
                 {"TEAM_LANES", form->lanes},
                 {"BLOCK_THREADS", form->block_threads},
                 {"MODEL_REALS", code->model_reals},
                 {"JACOBIAN_REALS", code->shape.entries},
                 {"ALGEBRA_REALS", algebra_reals(&code->shape, form->method)},
                 {"SHARED_REALS", form->shared_reals},
                 {"GLOBAL_REALS", form->global_reals}};

    for (int k = 0; k < COUNT_OF(sizes); k++)
        (void)fprintf(source, "#define %s %" PRId64 "\n", sizes[k].name,
                      sizes[k].value);
    (void)fputs("#define SHAPE ", source);
    write_numbers(source, &code->shape, sizeof code->shape);
    (void)fprintf(source, "\n#include \"ode/team_%s.cuh\"\n",
                  form->lanes > 1 ? "group" : "thread");
}

svante_status write_kernel_source(const struct model_kind *kind,
                                  const struct ode_code *code,
                                  const struct kernel_form *form, char **source,
                                  struct message *message)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *stream = open_memstream(&text, &bytes);

    if (!stream)
        return FAIL_HOST_MEMORY(message, BUFSIZ);
    write_head(stream, code, form);

    svante_status status =
        kind->write_source(stream, code, form->lanes, message);

    (void)fprintf(stream,
                  "#include \"ode/%s_math.h\"\n#include \"ode/kernel.cuh\"\n",
                  svante_ode_method_string(form->method));

    const bool broken = ferror(stream);

    if ((fclose(stream) != 0 || broken || !text) && status == SVANTE_OK)
        status = FAIL_HOST_MEMORY(message, 2 * bytes);
    if (status == SVANTE_OK)
        *source = text;
    else
        free(text);
    return status;
}
