/* The CPU's spreading and gathering. Vectors run along a row of the mesh. */
#include "math/real.h"
#include "mesh/mesh_kernel.h"

enum {
    ROW_VECTORS = (MAX_ORDER + LANES - 1) / LANES,
    USUAL_KERNEL = REAL_BITS == 32 && VECTOR_BYTES >= 32
};

/* The weights beyond the order are zero. */
struct weight_table {
    real coefficient[MAX_WINDOW_TERMS][ROW_VECTORS];
};

union weights {
    real vector[ROW_VECTORS];
    scalar point[ROW_VECTORS * LANES];
};

struct stencil {
    union weights weight[3], slope[3], curve[3];
    scalar charge, dipole[3];
    int32_t corner; /* in the tile's copy */
};

static void round_table(struct weight_table *table,
                        const struct window_table *exact)
{
    for (int n = 0; n < MAX_WINDOW_TERMS; n++) {
        union weights row = {0};

        for (int point = 0; point < MAX_ORDER; point++)
            row.point[point] = (scalar)exact->coefficient[n][point];
        memcpy(table->coefficient[n], &row, sizeof row);
    }
}

HOT void make_stencil(struct stencil *stencil, const struct tile_task *task,
                      const struct tile *tile, const struct weight_table *table,
                      int32_t slot, int order, bool dipoles)
{
    const struct mesh_job *job = task->job;
    const struct atom64 atom =
        atom_at(task->sorted->atoms, REAL_BITS == 64, slot);
    const int32_t stride[3] = {job->tiles.plane, job->tiles.row, 1};
    scalar offset[3];

    stencil->charge = (scalar)atom.charge;
    if (dipoles) {
        double moment[MOMENT_ROWS];

        mesh_moments(job, task->sorted, REAL_BITS == 64, slot, moment);
        stencil->charge = (scalar)moment[CHARGE_ROW];
        for (int i = 0; i < 3; i++)
            stencil->dipole[i] = (scalar)moment[i];
    }
    stencil->corner = 0;
    UNROLL
    for (int i = 0; i < 3; i++) {
        const int32_t points = job->shape.points[i];
        const uint32_t top = top_of(atom.word[i]);

        offset[i] = REAL_BITS == 64 ? (scalar)cell_offset(atom.word[i], points)
                                    : rough_cell_offset(top, points);
        stencil->corner +=
            (part_of(top, points) - tile->points[i].first) * stride[i];
    }
    for (int v = 0; v * LANES < order; v++) {
        real weight[3] = {0}, slope[3] = {0}, half_curve[3] = {0};

        UNROLL_ON_CPU
        for (int n = WINDOW_TERMS(order) - 1; n >= 0; n--)
            UNROLL
        for (int i = 0; i < 3; i++) {
            half_curve[i] = half_curve[i] * offset[i] + slope[i];
            slope[i] = slope[i] * offset[i] + weight[i];
            weight[i] = weight[i] * offset[i] + table->coefficient[n][v];
        }
        UNROLL
        for (int i = 0; i < 3; i++) {
            stencil->weight[i].vector[v] = weight[i];
            stencil->slope[i].vector[v] = slope[i];
            if (dipoles)
                stencil->curve[i].vector[v] = 2 * half_curve[i];
        }
    }
}

/* The inner loop steps from plane to plane: a vector may be longer than a row,
 * and would then have to wait for the store to the row before. */
HOT void spread_atom(const struct mesh_job *job, const struct stencil *stencil,
                     scalar *copy, int order, bool dipoles)
{
    const ptrdiff_t plane = job->tiles.plane, row = job->tiles.row;

    for (int v = 0; v * LANES < order; v++)
        for (int b = 0; b < order; b++) {
            const real across =
                stencil->weight[2].vector[v] * stencil->weight[1].point[b];
            real line = stencil->weight[2].vector[v] *
                        (stencil->charge * stencil->weight[1].point[b]);
            scalar *at = copy + stencil->corner + b * row + v * LANES;

            if (dipoles)
                line += stencil->weight[2].vector[v] *
                            (stencil->dipole[1] * stencil->slope[1].point[b]) +
                        stencil->slope[2].vector[v] *
                            (stencil->dipole[2] * stencil->weight[1].point[b]);
            UNROLL_ON_CPU
            for (int a = 0; a < order; a++, at += plane) {
                real sum = load_lanes(at) + line * stencil->weight[0].point[a];

                if (dipoles)
                    sum += across * stencil->dipole[0] *
                           stencil->slope[0].point[a];

                memcpy(at, &sum, sizeof sum);
            }
        }
}

HOT void gather_atom(const struct tile_task *task,
                     const struct stencil *stencil, const scalar *copy,
                     int32_t slot, int order, bool dipoles)
{
    const ptrdiff_t plane = task->job->tiles.plane, row = task->job->tiles.row;
    scalar *to = (scalar *)task->to + MESH_ROWS * (int64_t)slot;
    real sum[MESH_ROWS] = {0}, second[SYMMETRIC] = {0};

    for (int v = 0; v * LANES < order; v++) {
        real value = splat(0), along_a = value, along_b = value,
             twice_a = value, twice_b = value, along_both = value;

        for (int b = 0; b < order; b++) {
            const scalar *at = copy + stencil->corner + b * row + v * LANES;
            real line = splat(0), line_along_a = line, line_twice_a = line;

            UNROLL_ON_CPU
            for (int a = 0; a < order; a++, at += plane) {
                line += load_lanes(at) * stencil->weight[0].point[a];
                line_along_a += load_lanes(at) * stencil->slope[0].point[a];
                if (dipoles)
                    line_twice_a += load_lanes(at) * stencil->curve[0].point[a];
            }
            value += line * stencil->weight[1].point[b];
            along_a += line_along_a * stencil->weight[1].point[b];
            along_b += line * stencil->slope[1].point[b];
            twice_a += line_twice_a * stencil->weight[1].point[b];
            twice_b += line * stencil->curve[1].point[b];
            along_both += line_along_a * stencil->slope[1].point[b];
        }
        sum[0] += along_a * stencil->weight[2].vector[v];
        sum[1] += along_b * stencil->weight[2].vector[v];
        sum[2] += value * stencil->slope[2].vector[v];
        sum[MESH_VALUE] += value * stencil->weight[2].vector[v];
        second[XX] += twice_a * stencil->weight[2].vector[v];
        second[YY] += twice_b * stencil->weight[2].vector[v];
        second[ZZ] += value * stencil->curve[2].vector[v];
        second[XY] += along_both * stencil->weight[2].vector[v];
        second[XZ] += along_a * stencil->slope[2].vector[v];
        second[YZ] += along_b * stencil->slope[2].vector[v];
    }
    if (dipoles)
        UNROLL
    for (int i = 0; i < 3; i++)
        ((scalar *)task->job->pull)[MESH_ROWS * (int64_t)slot + i] =
            sum_of(second[tensor_index(i, 0)] * stencil->dipole[0] +
                   second[tensor_index(i, 1)] * stencil->dipole[1] +
                   second[tensor_index(i, 2)] * stencil->dipole[2]);
    if (task->row != MESH_ALL_ROWS)
        to[task->row] = sum_of(sum[MESH_VALUE]);
    else
        UNROLL
    for (int k = 0; k < MESH_ROWS; k++)
        to[k] = sum_of(sum[k]);
}

HOT void visit_atoms(const struct tile_task *task, const struct tile *tile,
                     scalar *copy, bool gathering, int order, bool dipoles)
{
    struct weight_table table;
    struct stencil stencil = {0};

    round_table(&table, task->window);
    for (int32_t n = 0; n < tile->bins[0].length * tile->bins[1].length; n++) {
        const struct span atoms = tile_column(tile, task->sorted, n);

        for (int32_t slot = atoms.first; slot < atoms.first + atoms.length;
             slot++) {
            make_stencil(&stencil, task, tile, &table, slot, order, dipoles);
            if (gathering)
                gather_atom(task, &stencil, copy, slot, order, dipoles);
            else
                spread_atom(task->job, &stencil, copy, order, dipoles);
        }
    }
}

HOT void visit_tile(const struct tile_task *task, const struct tile *tile,
                    scalar *copy, bool gathering)
{
    const unsigned mode = flush_subnormals();

    /* The usual orders as constants. */
    if (task->sorted->moments && USUAL_KERNEL && task->job->order == 8)
        visit_atoms(task, tile, copy, gathering, 8, true);
    else if (task->sorted->moments)
        visit_atoms(task, tile, copy, gathering, task->job->order, true);
    else if (USUAL_KERNEL && task->job->order == 5)
        visit_atoms(task, tile, copy, gathering, 5, false);
    else if (USUAL_KERNEL && task->job->order == 6)
        visit_atoms(task, tile, copy, gathering, 6, false);
    else if (USUAL_KERNEL && task->job->order == 7)
        visit_atoms(task, tile, copy, gathering, 7, false);
    else if (USUAL_KERNEL && task->job->order == 8)
        visit_atoms(task, tile, copy, gathering, 8, false);
    else
        visit_atoms(task, tile, copy, gathering, task->job->order, false);
    restore_subnormals(mode);
}

static scalar *copy_of(const struct mesh_job *job, int32_t number)
{
    return (scalar *)job->copies + (int64_t)number * job->tiles.values;
}

static void spread_tile(const struct tile_task *task, int32_t number)
{
    const struct tile tile = tile_at(task->job, number);
    scalar *copy = copy_of(task->job, number);

    memset(copy, 0, (size_t)task->job->tiles.values * sizeof *copy);
    visit_tile(task, &tile, copy, false);
}

/* Adds a row of a copy to one of the mesh, or else sets it from there. */
HOT void exchange_row(scalar *restrict mesh_row, int32_t points,
                      scalar *restrict copy_row, struct span met, bool adding)
{
    for (int32_t n = 0, point = met.first; n < met.length; point = 0) {
        const int32_t length = (int32_t)smaller(met.length - n, points - point);

#pragma omp simd
        for (int32_t k = 0; k < length; k++)
            if (adding)
                mesh_row[point + k] += copy_row[n + k];
            else
                copy_row[n + k] = mesh_row[point + k];
        n += length;
    }
}

/* The same for a plane of a tile. */
HOT void exchange_plane(const struct mesh_job *job, const struct tile *tile,
                        scalar *mesh_plane, scalar *copy_plane, bool adding)
{
    const int32_t *points = job->shape.points;

    for (int32_t n = 0, b = tile->points[1].first; n < tile->points[1].length;
         n++, b = b + 1 < points[1] ? b + 1 : 0)
        exchange_row(mesh_plane + b * job->shape.row, points[2],
                     copy_plane + (ptrdiff_t)n * job->tiles.row,
                     tile->points[2], adding);
}

static void add_copies(const struct mesh_job *job, int32_t plane)
{
    const struct mesh_tiles *tiles = &job->tiles;
    const int64_t *cover = tiles->cover[0] + (ptrdiff_t)plane * tiles->depth[0];
    scalar *mesh_plane = (scalar *)job->values + plane * job->shape.plane;

    memset(mesh_plane, 0, (size_t)job->shape.plane * sizeof *mesh_plane);
    for (int32_t n = 0; n < tiles->count[1] * tiles->count[2]; n++) {
        const struct tile tile = tile_at(job, n);

        for (int32_t k = 0; k < tiles->depth[0] && cover[k] >= 0; k++)
            exchange_plane(job, &tile, mesh_plane, copy_of(job, n) + cover[k],
                           true);
    }
}

static void gather_tile(const struct tile_task *task, int32_t number)
{
    const struct mesh_job *job = task->job;
    const struct tile tile = tile_at(job, number);
    scalar *copy = copy_of(job, number);

    for (int32_t n = 0; n < tile.points[0].length; n++)
        exchange_plane(job, &tile,
                       (scalar *)job->values + (tile.points[0].first + n) %
                                                   job->shape.points[0] *
                                                   job->shape.plane,
                       copy + (ptrdiff_t)n * job->tiles.plane, false);
    visit_tile(task, &tile, copy, true);
}

const struct mesh_kernels OWN_KERNELS(mesh_kernels) = {spread_tile, add_copies,
                                                       gather_tile};
