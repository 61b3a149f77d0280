/* What svante-integrate makes its model from: a data file, an XYZ file, or the
 * attachment of a checkpoint. A first line after #! has flags. */
#include "core/memory_stream.h"
#include "integrate/run.h"
#include "io/upright.h"

#include "fuzz/command.h"

/* Beyond these an input is sound, but slow or without digits to compare. */
#define MOST_COPIES 8
#define MOST_WRITTEN_TYPES 100
#define LARGEST 1e6
#define THINNEST 1e-2

const char *const target_name = "data";

static void require_sound(const struct model *model)
{
    const struct data_file *data = model->data;

    for (int64_t i = 0; i < data->count[DATA_ATOMS]; i++) {
        const struct data_atom *atom = data->atoms + i;

        REQUIRE(atom->id > (i > 0 ? atom[-1].id : 0) && atom->molecule >= 0);
        REQUIRE(atom->type >= 1 && atom->type <= data->type_count[DATA_ATOMS]);
        REQUIRE(isfinite(atom->charge) && model->mass[i] > 0.0);
    }
    for (enum data_kind kind = DATA_BONDS; kind < DATA_KINDS; kind++) {
        REQUIRE(row_count(data, kind) ==
                (model->form[kind] == NO_FORM ? 0 : data->type_count[kind]));
        for (int64_t k = 0; k < data->count[kind]; k++) {
            const struct data_term *term = data->terms[kind] + k;

            REQUIRE(term->type >= 1 && term->type <= data->type_count[kind]);
            for (int n = 0; n <= (int)kind; n++)
                REQUIRE(term->atom[n] >= 0 &&
                        term->atom[n] < data->count[DATA_ATOMS]);
        }
    }
}

static bool is_moderate(const struct model *model)
{
    const struct data_file *data = model->data;
    const struct upright cell = upright_of(data->lattice, model->periodic);
    bool fits = is_upright(&cell, model->periodic) &&
                vector_length(data->origin) < LARGEST;

    for (int i = 0; i < 3; i++)
        fits &= vector_length(data->lattice + 3 * i) < LARGEST &&
                (cell.vector[i][i] > THINNEST || !(model->periodic >> i & 1));
    for (int64_t i = 0; i < data->count[DATA_ATOMS]; i++)
        fits &= vector_length(data->atoms[i].position) < LARGEST &&
                vector_length(data->atoms[i].velocity) < LARGEST;
    for (int kind = 0; kind < DATA_KINDS; kind++)
        fits &= data->type_count[kind] <= MOST_WRITTEN_TYPES;
    return fits;
}

static void require_same_data(const struct data_file *data,
                              struct text_reader *reader)
{
    struct data_file copy;

    REQUIRE(data_read(reader, STYLE_UNKNOWN, &copy) == SVANTE_OK);
    REQUIRE(same_bytes(copy.count, data->count, sizeof copy.count));
    for (int64_t i = 0; i < copy.count[DATA_ATOMS]; i++) {
        const struct data_atom *a = copy.atoms + i, *b = data->atoms + i;

        REQUIRE(a->id == b->id && a->type == b->type &&
                a->molecule == b->molecule && a->charge == b->charge);
    }
    for (int kind = DATA_BONDS; kind < DATA_KINDS; kind++)
        REQUIRE(copy.count[kind] == 0 ||
                same_bytes(copy.terms[kind], data->terms[kind],
                           (size_t)copy.count[kind] * sizeof **copy.terms));
    data_free(&copy);
}

static void write_and_read(struct tool *tool, const struct model *model)
{
    struct memory_stream text;
    struct text_reader reader;

    REQUIRE(memory_stream_open(&text, &tool->message) == SVANTE_OK);
    data_write(text.stream, model->data, model->periodic, "copy");
    REQUIRE(memory_stream_flush(&text) == SVANTE_OK);
    REQUIRE(text_open_string(&reader, text.bytes.data, "copy",
                             &tool->message) == SVANTE_OK);
    require_same_data(model->data, &reader);
    text_close(&reader);
    memory_stream_close(&text);
}

static void write_records(struct tool *tool, struct run *run)
{
    const struct model *model = &run->model;
    const struct xyz_addition none[] = {{0}};
    struct memory_stream text;

    REQUIRE(memory_stream_open(&text, &tool->message) == SVANTE_OK);
    REQUIRE(data_to_frame(model->data, model->periodic,
                          !has_reduced_units(model), true,
                          &run->records.frame) == SVANTE_OK);
    xyz_write(text.stream, &run->records.frame, none, none);
    dcd_write_header(text.stream, run->records.dcd);
    dcd_write_frame(text.stream, model->data->count[DATA_ATOMS],
                    model->charges->position, model->data->lattice,
                    model->periodic);
    memory_stream_close(&text);
}

static svante_status use_input(struct tool *tool, struct run *run)
{
    const double *copies = run->options.charges.replicate;

    if (copies[0] * copies[1] * copies[2] > MOST_COPIES)
        return SVANTE_OK;
    TRY(model_read(tool, &run->options, run->name, &run->text, &run->model));
    require_sound(&run->model);
    write_records(tool, run);
    if (is_moderate(&run->model))
        write_and_read(tool, &run->model);
    return SVANTE_OK;
}

/* The checksum is repaired, or no mutation would get past it. */
static svante_status open_attachment(struct tool *tool, struct run *run,
                                     char *bytes, size_t size)
{
    const size_t checked =
        size / sizeof(uint64_t) * sizeof(uint64_t) - sizeof(uint64_t);
    const uint64_t checksum = checksum_of(bytes, checked);

    memcpy(bytes + checked, &checksum, sizeof checksum);
    run->resumed = "checkpoint";
    return take_attachment(tool, run, bytes, checked + sizeof checksum);
}

static svante_status open_text(struct tool *tool, struct run *run, char *bytes,
                               size_t size)
{
    struct flag_group groups[OPTION_GROUPS + 1] = {{0}};

    tool->file = file_of(0, bytes, size);
    group_options(&run->options, groups);
    bytes[strcspn(bytes, "\n")] = '\0';
    /* The flags of the job would name files to read. */
    if (strncmp(bytes, "#!", 2) == 0)
        TRY(parse_line(tool, bytes + 2, groups + GROUP_MODEL, NULL));
    return open_input(tool, run);
}

bool try_input(const char *bytes, size_t size)
{
    struct tool tool = quiet_tool();
    struct run run = {.options = no_options(), .kept = no_options()};
    char *copy = malloc(size + 1);

    REQUIRE(copy != NULL);
    memcpy(copy, bytes, size + 1);

    svante_status status = strncmp(bytes, "SVANTEIN", 8) == 0
                               ? open_attachment(&tool, &run, copy, size)
                               : open_text(&tool, &run, copy, size);

    if (status == SVANTE_OK)
        status = use_input(&tool, &run);
    run_free(&run);
    free(copy);
    return is_taken(status, tool.message.text);
}
