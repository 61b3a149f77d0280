/* svante-info(1) */
#include "common/json.h"
#include "common/tool.h"

struct device {
    const char *name, *model;
    int64_t memory_bytes;
    const char *problem; /* NULL if it is usable */
};

struct facts {
    const char *vector_level;
    int threads;
    int64_t devices;
};

/* The text lasts until the context's next failure. */
static const char *problem_with(svante_context *context, const char *name)
{
    return svante_context_check_device(context, name) == SVANTE_OK
               ? NULL
               : svante_context_message(context);
}

static svante_status describe(struct tool *tool, int64_t index,
                              struct device *device)
{
    CALL(tool,
         svante_context_describe_device(tool->context, index, &device->name,
                                        &device->model, &device->memory_bytes));
    device->problem = problem_with(tool->context, device->name);
    return SVANTE_OK;
}

static svante_status print_json(struct tool *tool, FILE *stream,
                                const struct facts *facts)
{
    struct json json = {.stream = stream};
    struct device device;

    json_open(&json, NULL, '{');
    json_text(&json, "version", svante_version());
    json_text(&json, "device", tool->device);
    json_text(&json, "vector_level", facts->vector_level);
    json_number(&json, "threads", facts->threads);
    json_open(&json, "devices", '[');
    for (int64_t i = 0; i < facts->devices; i++) {
        TRY(describe(tool, i, &device));
        json_open(&json, NULL, '{');
        json_text(&json, "name", device.name);
        json_text(&json, "model", device.model);
        json_number(&json, "memory_bytes", (double)device.memory_bytes);
        json_truth(&json, "usable", !device.problem);
        json_text(&json, "problem", device.problem);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_text(&json, "cuda_problem", problem_with(tool->context, "cuda"));
    json_close(&json, '}');
    return SVANTE_OK;
}

static svante_status print_summary(struct tool *tool, FILE *stream,
                                   const struct facts *facts)
{
    struct device device;

    print_row(stream, "version", "%s", svante_version());
    print_row(stream, "device", "%s", tool->device);
    print_row(stream, "vector level", "%s", facts->vector_level);
    print_row(stream, "threads", "%d", facts->threads);
    for (int64_t i = 0; i < facts->devices; i++) {
        TRY(describe(tool, i, &device));
        print_row(stream, device.name, "%s, %.1f GiB", device.model,
                  (double)device.memory_bytes * 0x1p-30);
        if (device.problem)
            print_row(stream, "", "unusable: %s", device.problem);
    }
    if (facts->devices == 1)
        print_row(stream, "cuda", "missing: %s",
                  problem_with(tool->context, "cuda"));
    return SVANTE_OK;
}

static svante_status run(struct tool *tool, void *state)
{
    struct facts facts;
    FILE *stream = NULL;

    (void)state;
    TRY(tool_open_device(tool));
    CALL(tool,
         svante_context_get_vector_level(tool->context, &facts.vector_level));
    CALL(tool, svante_context_get_threads(tool->context, &facts.threads));
    CALL(tool, svante_context_count_devices(tool->context, &facts.devices));
    TRY(tool_open_report(tool, &stream));
    return stream
               ? (tool->json ? print_json : print_summary)(tool, stream, &facts)
               : SVANTE_OK;
}

int main(int argc, char **argv)
{
    const struct tool_spec spec = {
        .name = "svante-info",
        .usage = "[FLAG]...",
        .purpose =
            "Show the version, the devices, and why a back end is missing.",
        .run = run};

    return tool_main(argc, argv, &spec);
}
