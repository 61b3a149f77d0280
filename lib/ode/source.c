#include "ode/source.h"

#include "core/memory_stream.h"

#define WARP 32
#define BANK_REALS 16
#define THREAD_BLOCK 64
#define MAX_THREAD_WORK 1500

/* A multiprocessor needs several warps to hide their latency. */
#define LEAST_WARPS 5

static bool is_exponential(svante_ode_method method)
{
    return method == SVANTE_ODE_EXP4 || method == SVANTE_ODE_EXPRB43;
}

/* A thread is much the fastest while a system about fits its registers. Past
 * these sizes a group is as fast, and compiles in a fraction of the time. */
static bool suits_a_thread(const struct ode_code *code,
                           svante_ode_method method)
{
    const int n = code->shape.variables;

    if (code->rates_work > MAX_THREAD_WORK)
        return false;
    if (!uses_jacobian(method))
        return n <= 24;
    return is_exponential(method)
               ? n <= 5
               : n <= 12 && matrix_reals(&code->shape) <= 100;
}

int suitable_lanes(const struct ode_code *code, svante_ode_method method)
{
    const int n = code->shape.variables;
    const bool dense =
        uses_jacobian(method) && matrix_stride(&code->shape) == n;

    if (suits_a_thread(code, method))
        return 1;
    if (n > 32 || code->rates_work > MAX_THREAD_WORK)
        return WARP;
    return n > 24 || (dense && n > 8) ? 16 : 8;
}

/* The compiler takes all the registers that it may. The smallest systems do
 * better with fewer, and more warps. */
static int least_blocks(const struct ode_code *code,
                        const struct kernel_form *form)
{
    if (code->least_warps > 0)
        return code->least_warps * WARP / form->block_threads;
    return form->lanes == 1 && code->shape.variables <= 3 &&
                   form->method != SVANTE_ODE_RADAU
               ? 6
               : 1;
}

struct kernel_form form_kernel(const struct ode_code *code,
                               svante_ode_method method, int lanes,
                               size_t shared_bytes)
{
    const int64_t room =
        (int64_t)(shared_bytes / sizeof(double)) / LEAST_WARPS / (WARP / lanes);
    struct kernel_form form = {.method = method,
                               .lanes = lanes,
                               .block_threads =
                                   lanes > 1 ? WARP : THREAD_BLOCK};

    form.regions[REGION_EXCHANGE].reals =
        is_exponential(method) ? code->shape.variables : 0;
    form.regions[REGION_MODEL].reals = code->model_reals;
    form.regions[REGION_ALGEBRA].reals = algebra_reals(&code->shape, method);
    form.regions[REGION_JACOBIAN].reals = code->shape.entries;
    for (int r = 0; r < REGIONS && lanes > 1; r++) {
        const bool fits = form.shared_reals + form.regions[r].reals <= room;
        int64_t *used = fits ? &form.shared_reals : &form.global_reals;

        form.regions[r].shared = fits;
        form.regions[r].at = *used;
        *used += form.regions[r].reals + form.regions[r].reals % 2;
    }
    /* A warp's groups start in different banks. A structured model's lanes read
     * side by side, and in aligned pairs. */
    if (code->shape.own_factor_reals > 0) {
        form.shared_reals +=
            (BANK_REALS + lanes - form.shared_reals % BANK_REALS) % BANK_REALS;
    } else if (form.shared_reals > 0) {
        form.shared_reals |= 1;
    }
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
    static const char *const regions[REGIONS] = {"EXCHANGE", "MODEL", "ALGEBRA",
                                                 "JACOBIAN"};
    const struct {
        const char *name;
        int64_t value;
    } sizes[] = {{"VARIABLES", code->shape.variables},
                 {"LEAST_BLOCKS", least_blocks(code, form)},
                 {"TEAM_LANES", form->lanes},
                 {"BLOCK_THREADS", form->block_threads},
                 {"SHARED_REALS", form->shared_reals},
                 {"GLOBAL_REALS", form->global_reals}};

    for (int k = 0; k < COUNT_OF(sizes); k++)
        (void)fprintf(source, "#define %s %" PRId64 "\n", sizes[k].name,
                      sizes[k].value);
    for (int r = 0; r < REGIONS; r++)
        (void)fprintf(source,
                      "#define %s_REALS %" PRId64
                      "\n#define %s_PLACE (%s + %" PRId64 ")\n",
                      regions[r], form->regions[r].reals, regions[r],
                      form->regions[r].shared ? "shared" : "global",
                      form->regions[r].at);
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
    struct memory_stream text;

    TRY(memory_stream_open(&text, message));
    write_head(text.stream, code, form);

    svante_status status =
        kind->write_source(text.stream, code, form->lanes, message);

    (void)fprintf(text.stream,
                  "#include \"ode/%s_math.h\"\n#include \"ode/kernel.cuh\"\n",
                  svante_ode_method_string(form->method));
    if (status == SVANTE_OK)
        status = memory_stream_flush(&text);
    if (status == SVANTE_OK) {
        *source = text.bytes.data;
        text.bytes.data = NULL;
    }
    memory_stream_close(&text);
    return status;
}
