#include "io/dcd.h"

#include "io/upright.h"

#include <string.h>

#define CHARMM_VERSION 24
#define TITLE_WIDTH 80

static void write_length(FILE *stream, size_t bytes)
{
    const int32_t length = (int32_t)bytes;

    (void)fwrite(&length, sizeof length, 1, stream);
}

/* Fortran puts a record's length before and after it. */
static void write_record(FILE *stream, const void *data, size_t bytes)
{
    write_length(stream, bytes);
    (void)fwrite(data, 1, bytes, stream);
    write_length(stream, bytes);
}

static int32_t within_32_bits(int64_t value)
{
    return (int32_t)smaller(value, INT32_MAX);
}

void dcd_write_header(FILE *stream, struct dcd_header header)
{
    /* ASE reads only files that name CP2K in their first line. */
    static const char remark[] =
        "REMARKS Written by Svante, in the layout of CHARMM and CP2K";
    const struct {
        char magic[4];
        int32_t frames, first_step, interval, last_step, unused[5];
        float time_step;
        int32_t has_cell, also_unused[8], version;
    } counts = {.magic = {'C', 'O', 'R', 'D'},
                .frames = within_32_bits(header.frames),
                .first_step = within_32_bits(header.first_step),
                .interval = within_32_bits(header.interval),
                .last_step = within_32_bits(
                    header.first_step +
                    (int64_t)within_32_bits(larger(header.frames - 1, 0)) *
                        within_32_bits(header.interval)),
                .time_step = (float)header.time_step,
                .has_cell = 1,
                .version = CHARMM_VERSION};
    struct {
        int32_t lines;
        char text[2 * TITLE_WIDTH];
    } title = {.lines = 2};
    const int32_t atoms = (int32_t)header.atoms;

    memset(title.text, ' ', sizeof title.text);
    memcpy(title.text, remark, sizeof remark - 1);
    write_record(stream, &counts, sizeof counts);
    write_record(stream, &title, sizeof title);
    write_record(stream, &atoms, sizeof atoms);
}

static double degrees_between(const double a[3], const double b[3])
{
    double normal[3];

    cross3(a, b, normal);
    return dot3(a, b) == 0.0
               ? 90.0
               : atan2(vector_length(normal), dot3(a, b)) * 180 / M_PI;
}

/* A DCD file has only lengths and angles, so the atoms must be turned with the
 * cell. For that, open vectors are put at right angles to all the others. */
static struct upright standard_cell(const double lattice[9], unsigned periodic)
{
    double closed[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

    for (int i = 0; i < 3; i++)
        if (periodic >> i & 1)
            memcpy(closed[i], lattice + 3 * i, sizeof *closed);
    for (int i = 0; i < 3; i++) {
        double *next = closed[(i + 1) % 3], *last = closed[(i + 2) % 3];

        /* A wire may lie along the axis that stands in for the next vector. */
        if (periodic == 1U << i) {
            if (fabs(dot3(closed[i], next)) > 0.9 * vector_length(closed[i]))
                memcpy(next, last, sizeof *closed);
            cross3(closed[i], next, last);
            cross3(last, closed[i], next);
        }
        if (periodic == (ALL_PERIODIC ^ 1U << i))
            cross3(next, last, closed[i]);
    }
    return upright_of((const double *)closed, ALL_PERIODIC);
}

void dcd_write_frame(FILE *stream, int64_t atoms, const double *position,
                     const double lattice[9], unsigned periodic)
{
    const struct upright cell = standard_cell(lattice, periodic);
    const double(*v)[3] = cell.vector;
    const double shape[6] = {
        vector_length(lattice),      degrees_between(v[0], v[1]),
        vector_length(lattice + 3),  degrees_between(v[0], v[2]),
        degrees_between(v[1], v[2]), vector_length(lattice + 6)};

    write_record(stream, shape, sizeof shape);
    for (int k = 0; k < 3; k++) {
        write_length(stream, (size_t)atoms * sizeof(float));
        for (int64_t i = 0; i < atoms; i++) {
            const float value = (float)dot3(cell.axis[k], position + 3 * i);

            (void)fwrite_unlocked(&value, sizeof value, 1, stream);
        }
        write_length(stream, (size_t)atoms * sizeof(float));
    }
}
