/* Particles sorted into compact tiles, so that a pair of tiles can choose one
 * formula from its bounding boxes.
 *
 * Tiles hold scaled numbers: charges are at most 1, and coordinates are centred
 * and in units of the period or, in an open system, of its size. Each
 * coordinate has a second word, which pairs of nearby tiles add in. */
#ifndef SVANTE_PAIRS_TILES_MATH_H
#define SVANTE_PAIRS_TILES_MATH_H

#include "core/backend.h"
#include "pairs/frame.h"

enum {
    STRIP = 32,
    TILE = 128,
    STRIPS_PER_TILE = TILE / STRIP,
    MAX_KEY_BITS = 30
};

/* A tile is these rows of TILE floats or doubles. Its empty slots repeat the
 * last particle, without its charge. */
enum {
    ROW_X,
    ROW_Y,
    ROW_Z,
    ROW_CHARGE,
    ROW_X_LOW,
    ROW_Y_LOW,
    ROW_Z_LOW,
    ROWS
};

struct box {
    float low[3], high[3];
    float charge_sq; /* the mean over its slots */
};

/* Particles in the back end's memory and the caller's units. */
struct cloud {
    int64_t count;
    const double *position;
    const double *charge; /* NULL for none */
};

struct survey {
    double low[3], high[3];
    double charge_max, charge_abs, charge_sq;
    double charge_rounding;           /* the net charge that floats lose */
    int64_t bad_position, bad_charge; /* the first not finite, or INT64_MAX */
};

struct layout {
    struct survey survey;
    double centre[3];
    double scale; /* from the frame's unit of length to that of the tiles */
    double length_unit, charge_unit;
    double width, diagonal; /* of the scaled box: across z, and in all */
    float reach;            /* the largest scaled coordinate */
    int key_bits;
    unsigned char axis_of_bit[MAX_KEY_BITS]; /* from the highest bit down */
};

/* What to tile: charges, and perhaps points that only feel them. */
struct tiling_job {
    struct frame frame;
    struct cloud sources, probes;
    double column_width; /* a wider wire gets tiles that are long in z */
};

/* One cloud's tiles, with a box for each strip of a tile. */
struct tiles {
    struct buffer order; /* int32_t: the particle in each slot */
    struct buffer rows, boxes;
};

SHARED int64_t tile_count(int64_t particles)
{
    return divide_up(particles, TILE);
}

SHARED int64_t row_index(int64_t slot, int row)
{
    return (slot / TILE * ROWS + row) * TILE + slot % TILE;
}

SHARED double row_value(const void *rows, bool wide, int64_t slot, int row)
{
    return wide ? ((const double *)rows)[row_index(slot, row)]
                : ((const float *)rows)[row_index(slot, row)];
}

SHARED struct survey empty_survey(void)
{
    const struct survey empty = {{HUGE_VAL, HUGE_VAL, HUGE_VAL},
                                 {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL},
                                 0.0,
                                 0.0,
                                 0.0,
                                 0.0,
                                 INT64_MAX,
                                 INT64_MAX};

    return empty;
}

SHARED void merge_surveys(struct survey *into, const struct survey *other)
{
    for (int a = 0; a < 3; a++) {
        into->low[a] =
            other->low[a] < into->low[a] ? other->low[a] : into->low[a];
        into->high[a] =
            other->high[a] > into->high[a] ? other->high[a] : into->high[a];
    }
    if (other->charge_max > into->charge_max)
        into->charge_max = other->charge_max;
    into->charge_abs += other->charge_abs;
    into->charge_sq += other->charge_sq;
    into->charge_rounding += other->charge_rounding;
    into->bad_position = smaller(into->bad_position, other->bad_position);
    into->bad_charge = smaller(into->bad_charge, other->bad_charge);
}

/* Indices run over the sources and then the probes. */
SHARED void survey_particle(struct survey *into, const struct tiling_job *job,
                            int64_t index)
{
    const bool is_source = index < job->sources.count;
    const struct cloud *cloud = is_source ? &job->sources : &job->probes;
    const int64_t i = is_source ? index : index - job->sources.count;
    const double charge = cloud->charge ? cloud->charge[i] : 0.0;
    struct survey own = empty_survey();

    for (int a = 0; a < 3; a++) {
        own.low[a] = own.high[a] =
            frame_coordinate(&job->frame, cloud->position + 3 * i, a).high;
        if (!(fabs(cloud->position[3 * i + a]) <= DBL_MAX))
            own.bad_position = i;
    }
    if (!(fabs(charge) <= DBL_MAX))
        own.bad_charge = i;
    own.charge_max = own.charge_abs = fabs(charge);
    own.charge_sq = charge * charge;
    own.charge_rounding = charge - (float)charge;
    merge_surveys(into, &own);
}

/* Scaling by a power of two loses nothing. */
SHARED double power_of_two_above(double size)
{
    int exponent = 0;

    if (size <= DBL_MAX)
        (void)frexp(size, &exponent);
    return ldexp(1.0, exponent);
}

/* A sort by fewer bits is quicker; these leave few particles to a key. */
SHARED int key_bits_for(const struct tiling_job *job)
{
    const int64_t count = larger(job->sources.count, job->probes.count);

    return count <= 1 << 12 ? 16 : count <= 1 << 20 ? 24 : MAX_KEY_BITS;
}

/* Each bit of a key halves the longest side that is left. */
SHARED void assign_key_bits(struct layout *layout, float x, float y, float z)
{
    for (int bit = 0; bit < layout->key_bits; bit++) {
        const int axis = z >= x && z >= y ? 2 : y >= x;

        layout->axis_of_bit[bit] = (unsigned char)axis;
        x *= axis == 0 ? 0.5F : 1.0F;
        y *= axis == 1 ? 0.5F : 1.0F;
        z *= axis == 2 ? 0.5F : 1.0F;
    }
}

SHARED void make_layout(struct layout *layout, const struct survey *survey,
                        const struct tiling_job *job)
{
    const bool periodic = job->frame.period > 0.0;
    double side[3], longest = 0.0, reach = 0.0;

    for (int a = 0; a < 3; a++) {
        const double centre =
            periodic && a == 2 ? 0.0 : survey->low[a] / 2 + survey->high[a] / 2;

        layout->centre[a] = centre;
        side[a] = survey->high[a] - survey->low[a];
        longest = fmax(longest, side[a]);
        reach = fmax(reach,
                     fmax(survey->high[a] - centre, centre - survey->low[a]));
    }

    const double length_unit =
        periodic ? job->frame.period : power_of_two_above(longest);
    const double scale = periodic ? 1.0 : 1.0 / length_unit;
    const double width_sq = square(side[0] * scale) + square(side[1] * scale);
    const bool columns = periodic && width_sq > square(job->column_width);

    layout->survey = *survey;
    layout->scale = scale;
    layout->length_unit = length_unit;
    layout->charge_unit = power_of_two_above(survey->charge_max);
    layout->width = sqrt(width_sq);
    layout->diagonal = sqrt(width_sq + square(side[2] * scale));
    layout->reach = (float)(reach * scale);
    layout->key_bits = key_bits_for(job);
    assign_key_bits(layout, (float)(side[0] * scale), (float)(side[1] * scale),
                    (float)(side[2] * scale * (columns ? 0.125 : 1.0)));
}

SHARED uint32_t box_fraction(const struct layout *layout,
                             const struct frame *frame,
                             const double position[3], int a)
{
    const double low = layout->survey.low[a], high = layout->survey.high[a];
    const double fraction =
        (frame_coordinate(frame, position, a).high - low) / (high - low);

    return fraction > 0.0 && fraction <= 1.0 ? (uint32_t)(fraction * UINT32_MAX)
                                             : 0;
}

/* A place on a curve that fills the box. The second half of each part is run
 * through in mirror image, which shortens the jumps between parts. */
SHARED uint32_t sort_key(const struct layout *layout, const struct frame *frame,
                         const double position[3])
{
    uint32_t x = box_fraction(layout, frame, position, 0);
    uint32_t y = box_fraction(layout, frame, position, 1);
    uint32_t z = box_fraction(layout, frame, position, 2);
    uint32_t key = 0;

    for (int bit = 0; bit < layout->key_bits; bit++) {
        const int axis = layout->axis_of_bit[bit];
        const uint32_t upper = (axis == 0 ? x : axis == 1 ? y : z) >> 31;
        const uint32_t mirror = 0U - upper;

        key = key << 1 | upper;
        x = axis == 0 ? x << 1 : x ^ mirror;
        y = axis == 1 ? y << 1 : y ^ mirror;
        z = axis == 2 ? z << 1 : z ^ mirror;
    }
    return key;
}

SHARED void set_row(void *rows, bool wide, int64_t slot, int row, double value)
{
    if (wide)
        ((double *)rows)[row_index(slot, row)] = value;
    else
        ((float *)rows)[row_index(slot, row)] = (float)value;
}

/* Fills one slot of a tile, and returns the box of that slot. */
SHARED struct box fill_slot(void *rows, bool wide, int64_t slot,
                            const struct layout *layout,
                            const struct frame *frame,
                            const struct cloud *cloud, const int32_t *order)
{
    const int64_t i = order[smaller(slot, cloud->count - 1)];
    const double charge = cloud->charge && slot < cloud->count
                              ? cloud->charge[i] / layout->charge_unit
                              : 0.0;
    struct box box;

    for (int a = 0; a < 3; a++) {
        const struct double_double u =
            dd_add(frame_coordinate(frame, cloud->position + 3 * i, a),
                   -layout->centre[a], 0.0);
        const double high = u.high * layout->scale;
        const float rounded = (float)high;
        const double kept = wide ? high : rounded;

        set_row(rows, wide, slot, ROW_X + a, kept);
        set_row(rows, wide, slot, ROW_X_LOW + a,
                (high - kept) + u.low * layout->scale);
        box.low[a] = rounded - FLT_EPSILON * fabsf(rounded);
        box.high[a] = rounded + FLT_EPSILON * fabsf(rounded);
    }
    set_row(rows, wide, slot, ROW_CHARGE, charge);
    box.charge_sq = (float)(charge * charge);
    return box;
}

/* Leaves charge_sq as a sum, for the caller to divide. */
SHARED void merge_boxes(struct box *into, const struct box *other)
{
    for (int a = 0; a < 3; a++) {
        into->low[a] =
            other->low[a] < into->low[a] ? other->low[a] : into->low[a];
        into->high[a] =
            other->high[a] > into->high[a] ? other->high[a] : into->high[a];
    }
    into->charge_sq += other->charge_sq;
}

SHARED struct box tile_box(const struct box *boxes, int64_t tile)
{
    struct box box = boxes[tile * STRIPS_PER_TILE];

    for (int strip = 1; strip < STRIPS_PER_TILE; strip++)
        merge_boxes(&box, &boxes[tile * STRIPS_PER_TILE + strip]);
    box.charge_sq /= STRIPS_PER_TILE;
    return box;
}

static inline svante_status tiles_reserve(struct backend *backend,
                                          struct tiles *tiles, int64_t count,
                                          bool wide)
{
    const size_t slots = (size_t)tile_count(count) * TILE;

    TRY(buffer_reserve(backend, &tiles->order, slots * sizeof(int32_t)));
    TRY(buffer_reserve(backend, &tiles->boxes,
                       slots / STRIP * sizeof(struct box)));
    return buffer_reserve(backend, &tiles->rows,
                          slots * ROWS *
                              (wide ? sizeof(double) : sizeof(float)));
}

/* The memory for tiling a job. All zeros to begin with. */
struct tiling {
    struct tiles sources, probes;
    struct buffer layout, sorting, reduction;
};

static inline void tiling_release(struct backend *backend,
                                  struct tiling *tiling)
{
    struct buffer *const buffers[] = {
        &tiling->sources.order, &tiling->sources.rows, &tiling->sources.boxes,
        &tiling->probes.order,  &tiling->probes.rows,  &tiling->probes.boxes,
        &tiling->layout,        &tiling->sorting,      &tiling->reduction};

    for (int i = 0; i < COUNT_OF(buffers); i++)
        buffer_release(backend, buffers[i]);
}

/* Each back end surveys and sorts once, and may then fill the tiles in either
 * precision. The GPU leaves the tiles alone if *skip is set on the device. */
#ifdef __CUDACC__
svante_status tiling_sort_cuda(backend *on, tiling *work,
                               const tiling_job *job);
svante_status tiling_fill_cuda(backend *on, tiling *work, const tiling_job *job,
                               bool wide, const int *skip);
#else
svante_status tiling_sort_cpu(struct backend *backend, struct tiling *tiling,
                              const struct tiling_job *job);
svante_status tiling_fill_cpu(struct backend *backend, struct tiling *tiling,
                              const struct tiling_job *job, bool wide);
#endif

#endif
