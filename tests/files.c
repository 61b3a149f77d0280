/* The readers and writers of files: their digits, and when memory runs out. */
#include "core/atomic_file.h"
#include "core/context.h"
#include "core/number.h"
#include "io/data.h"
#include "io/dcd.h"
#include "io/journal.h"
#include "io/table.h"
#include "support/allocations.h"
#include "support/reference_file.h"

#include <string.h>
#include <unistd.h>

static char scratch[] = "/tmp/svante-files-XXXXXX";

static bool has_printfs_digits(double value)
{
    char text[32];

    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    return strcmp(format_real(value).text, text) == 0;
}

static void digits(void)
{
    uint64_t bits = 1;
    int wrong = 0;

    for (int n = 0; n < 30000; n++) {
        double value = 0.0;

        bits = bits * 6364136223846793005U + 1442695040888963407U;
        memcpy(&value, &bits, sizeof value);
        wrong += isfinite(value) && !has_printfs_digits(value);
        wrong += !has_printfs_digits((n - 15000) / 1000.0);
    }
    for (int power = DBL_MIN_EXP - DBL_MANT_DIG; power < DBL_MAX_EXP; power++)
        wrong += !has_printfs_digits(ldexp(1, power)) +
                 !has_printfs_digits(nextafter(ldexp(1, power), 0));
    for (int power = DBL_MIN_10_EXP; power <= DBL_MAX_10_EXP; power++)
        wrong += !has_printfs_digits(pow(10, power));
    tap_ok(wrong == 0,
           "numbers have the fewest digits of printf that read back");
    tap_ok(strcmp(format_real(-NAN).text, "nan") == 0, "NaN has no sign");
}

static const char *seed(const char *name)
{
    static char path[PATH_MAX];

    (void)snprintf(path, sizeof path, "%s/fuzz/%s", data_folder(), name);
    return path;
}

/* Of every byte that was written. */
static double scratch_figure(void)
{
    FILE *file = fopen(scratch, "r");
    double sum = 0.0;

    /* This allocates too. */
    if (!file)
        file = fopen(scratch, "r");
    for (int byte, place = 1; (byte = getc(file)) != EOF; place++)
        sum += byte * place;
    (void)fclose(file);
    return sum;
}

/* As the utilities do, which gives a GPU a buffer to refuse. */
static double stored(svante_context *context, double figure)
{
    svante_particles *store = NULL;

    SURVIVE(svante_particles_create(context, 1, &store));
    SURVIVE(svante_particles_set(store, SVANTE_CHARGE, &figure, SVANTE_DOUBLE,
                                 SVANTE_HOST, 0, 0));
    svante_particles_destroy(store);
    return figure;
}

static svante_status read_frame(struct message *message,
                                struct xyz_frame *frame)
{
    struct text_reader reader;
    bool flag = false;
    svante_status status = text_open_path(&reader, seed("xyz/frames"), message);

    if (status == SVANTE_OK)
        status = data_recognise(&reader, &flag);
    if (status == SVANTE_OK)
        status = xyz_read(&reader, frame, &flag);
    text_close(&reader);
    return status;
}

static svante_status append_frame(struct journal *journal,
                                  const struct xyz_frame *frame)
{
    const struct xyz_addition none[] = {{0}};
    FILE *stream = NULL;

    TRY(journal_begin(journal, &stream));
    xyz_write(stream, frame, none, none);
    dcd_write_frame(stream, frame->count, frame->copied_positions,
                    frame->lattice, frame->periodic);
    return journal_append(journal);
}

/* The record outgrows any first buffer. */
static double trajectory(svante_context *context)
{
    const int64_t copies[3] = {8, 8, 4};
    struct xyz_frame frame = {0};
    struct journal journal;
    double *position = NULL;

    SURVIVE(read_frame(&context->message, &frame));
    SURVIVE(
        xyz_column_reals(&frame, xyz_position_column(&frame), 3, &position));
    SURVIVE(xyz_replicate(&frame, copies, &position));
    SURVIVE(journal_open(&journal, scratch, NULL, &context->message));
    SURVIVE(append_frame(&journal, &frame));
    journal_close(&journal);
    xyz_free(&frame);
    free(position);
    return stored(context, scratch_figure());
}

static svante_status read_data(struct message *message, struct data_file *data)
{
    const int64_t copies[3] = {1, 1, 2};
    struct text_reader reader;
    svante_status status =
        text_open_path(&reader, seed("data/labels"), message);

    data_free(data);
    if (status == SVANTE_OK)
        status = data_read(&reader, STYLE_UNKNOWN, data);
    text_close(&reader);
    TRY(status);
    data_unwrap(data, SVANTE_PERIODIC_ALL);
    return data_replicate(data, copies, SVANTE_PERIODIC_ALL);
}

static double data_file(svante_context *context)
{
    const struct xyz_addition none[] = {{0}};
    struct data_file data = {0};
    struct xyz_frame frame = {0};
    struct atomic_file file;
    int64_t *ids = NULL;

    SURVIVE(read_data(&context->message, &data));
    SURVIVE(data_term_atoms(&data, DATA_BONDS, true, &ids));
    SURVIVE(data_to_frame(&data, SVANTE_PERIODIC_ALL, false, true, &frame));
    SURVIVE(atomic_open(&file, scratch, &context->message));
    data_write(file.stream, &data, SVANTE_PERIODIC_ALL, "copy");
    xyz_write(file.stream, &frame, none, none);
    SURVIVE(atomic_commit(&file, &context->message));

    const double figure = scratch_figure() + (double)ids[7];

    free(ids);
    xyz_free(&frame);
    data_free(&data);
    return stored(context, figure);
}

static double table(svante_context *context)
{
    struct table_name list[] = {{"T", false},         {"P", false},
                                {"C4H6(1,3)", false}, {"x,T", false},
                                {"CO", false},        {"status", true}};
    const struct table_names known = {list, COUNT_OF(list)};
    struct table read;
    struct atomic_file file;

    SURVIVE(table_read(seed("table/commas"), &known, &read, &context->message));
    SURVIVE(atomic_open(&file, scratch, &context->message));

    struct table_writer writer = {.stream = file.stream};

    for (int64_t k = 0; k < read.rows * read.width; k++)
        table_write_real(&writer, read.values[k]);
    SURVIVE(atomic_commit(&file, &context->message));
    table_free(&read);
    return stored(context, scratch_figure());
}

int main(void)
{
    const int descriptor = mkstemp(scratch);

    if (descriptor < 0)
        return 1;
    close(descriptor);
    digits();
    SWEEP_ALLOCATIONS(trajectory, 0);
    SWEEP_ALLOCATIONS(data_file, 0);
    SWEEP_ALLOCATIONS(table, 0);
    unlink(scratch);
    return tap_done();
}
