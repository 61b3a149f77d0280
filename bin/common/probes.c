#include "common/probes.h"

#include <stdlib.h>

const struct flag probes_flags[] = {
    {"--probes", FLAG_TEXT, offsetof(struct probes, path), "FILE",
     "give the potential and field at these points"},
    {"--probes-output", FLAG_TEXT, offsetof(struct probes, output_path), "FILE",
     "write those as extended XYZ"},
    {0}};

static svante_status read_only_frame(struct text_reader *reader,
                                     struct xyz_frame *frame)
{
    bool found = false;

    TRY(xyz_read(reader, frame, &found));
    TRY(text_next_content(reader));
    if (reader->line)
        return FAIL_HERE(reader,
                         "text follows the %" PRId64 " probes; give one frame",
                         frame->count);
    return SVANTE_OK;
}

svante_status probes_open(struct tool *tool, struct probes *probes)
{
    struct text_reader reader;

    if (!probes->path)
        return probes->output_path
                   ? FAIL_USAGE(tool, "--probes-output needs --probes")
                   : SVANTE_OK;
    TRY(tool_check_stdout(tool, "--probes-output", probes->output_path));

    svante_status status =
        text_open_path(&reader, probes->path, &tool->message);

    if (status == SVANTE_OK)
        status = read_only_frame(&reader, &probes->frame);
    text_close(&reader);
    TRY(status);
    TRY(frame_positions(&probes->frame, &probes->position));

    const size_t bytes = (size_t)(4 * probes->frame.count + 1) * sizeof(double);

    probes->potential = malloc(bytes);
    if (!probes->potential)
        return FAIL_HOST_MEMORY(&tool->message, bytes);
    probes->field = probes->potential + probes->frame.count;
    return probes->output_path
               ? tool_open_output(tool, OUTPUT_EXTRA, probes->output_path,
                                  &probes->output)
               : SVANTE_OK;
}

static svante_status probe(svante_context *context, struct probes *probes,
                           const struct solvers *solvers)
{
    const unsigned outputs = SVANTE_OUTPUT_POTENTIAL | SVANTE_OUTPUT_FIELD;

    if (!probes->store) {
        TRY(svante_particles_create(context, probes->frame.count,
                                    &probes->store));
        TRY(svante_particles_set(probes->store, SVANTE_POSITION,
                                 probes->position, SVANTE_DOUBLE, SVANTE_HOST,
                                 0, 0));
    }
    TRY(svante_particles_clear(probes->store, outputs));
    for (int index = 0; index < solvers->count; index++) {
        const struct step step = {.kind = STEP_PROBE,
                                  .index = index,
                                  .outputs = reported_by(solvers, index)};

        crew_announce(step);
        TRY(svante_coulomb_probe(solvers->solver[index], probes->store,
                                 step.outputs));
    }
    TRY(read_doubles(probes->store, SVANTE_POTENTIAL, probes->potential));
    return read_doubles(probes->store, SVANTE_FIELD, probes->field);
}

svante_status probes_compute(struct tool *tool, struct probes *probes,
                             const struct charges *charges,
                             const struct solvers *solvers)
{
    const struct xyz_addition no_keys[] = {{0}};
    const struct xyz_addition columns[] = {
        {"potential", 1, probes->potential}, {"field", 3, probes->field}, {0}};

    if (!probes->path)
        return SVANTE_OK;
    TRY(charges_check(tool, charges, &probes->frame,
                      probe(tool->context, probes, solvers)));
    if (probes->output)
        xyz_write(probes->output, &probes->frame, no_keys, columns);
    return SVANTE_OK;
}

void probes_json(struct json *json, const struct probes *probes)
{
    if (!probes->path)
        return;
    json_open(json, "probes", '[');
    for (int64_t i = 0; i < probes->frame.count; i++) {
        json_open(json, NULL, '{');
        json_numbers(json, "position", probes->position + 3 * i, 3);
        json_number(json, "potential", probes->potential[i]);
        json_numbers(json, "field", probes->field + 3 * i, 3);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void probes_close(struct probes *probes)
{
    svante_particles_destroy(probes->store);
    free(probes->position);
    free(probes->potential);
    xyz_free(&probes->frame);
}
