// A tile as a block of GPU threads sees it, and the weights of one atom.
#pragma once

#include "core/reduce.cuh"
#include "mesh/mesh.h"

static_assert(MAX_TILE_COLUMNS == WARP, "a lane looks up a column");

// In shared memory. It numbers the atoms, which lie in a run for each column.
struct SharedTile {
    tile extent;
    int run_first[WARP], to_slot[WARP], atoms;

    // Ready after the next __syncthreads.
    __device__ void load(const mesh_job &job, const sorted &sort)
    {
        if (threadIdx.x >= WARP)
            return;

        const tile own = tile_at(&job, int(blockIdx.x));
        const int column = int(threadIdx.x);
        const span run = column < own.bins[0].length * own.bins[1].length
                             ? tile_column(&own, &sort, column)
                             : span{0, 0};
        const int end = running_sum(run.length);

        run_first[column] = end - run.length;
        to_slot[column] = run.first - (end - run.length);
        if (column == WARP - 1) {
            atoms = end;
            extent = own;
        }
    }

    __device__ int slot_of(int number) const
    {
        int run = 0;

        UNROLL
        for (int step = WARP / 2; step > 0; step /= 2)
            if (run_first[run + step] <= number)
                run += step;
        return number + to_slot[run];
    }
};

// With ORDER 0 the order is known only at run time. Mirror points share a
// polynomial, at z and -z, so half the table serves.
template <class T, int ORDER, bool DIPOLES> struct Weights {
    static constexpr int POINTS = ORDER ? ORDER : MAX_ORDER;
    static constexpr int TERMS = WINDOW_TERMS(POINTS), HALF = (POINTS + 1) / 2;
    static constexpr int UNROLLED = ORDER ? ORDER : 1;

    T value[HALF][TERMS + 1], slope[HALF][TERMS + 1];
    T curve[DIPOLES ? HALF : 1][TERMS + 1];
    T peak; // the largest weight

    Weights(const window_table &table, int order)
        : value{}, slope{}, curve{}, peak(0)
    {
        for (int point = 0; point < HALF; point++)
            for (int n = 0; n < TERMS; n++) {
                value[point][n] = T(table.coefficient[n][point]);
                if (n > 0)
                    slope[point][n - 1] = T(n * table.coefficient[n][point]);
                if (DIPOLES && n > 1)
                    curve[point][n - 2] =
                        T(n * (n - 1) * table.coefficient[n][point]);
            }
        for (int n = TERMS - 1; n >= 0; n--)
            peak = peak * T(order % 2 ? 0 : 0.5) +
                   T(table.coefficient[n][order / 2]);
    }
};

// term[FIRST] + term[FIRST + 2] z^2 + ...
template <int FIRST, int END, class T>
HOT T alternate_terms(const T *term, T z_sq)
{
    if constexpr (FIRST + 2 < END)
        return fma(alternate_terms<FIRST + 2, END>(term, z_sq), z_sq,
                   term[FIRST]);
    else
        return term[FIRST];
}

template <class T, int ORDER, bool DIPOLES> struct Stencil {
    using Table = Weights<T, ORDER, DIPOLES>;

    T weight[3][Table::POINTS];
    T slope[3][Table::POINTS]; // compiled away where unused
    T curve[3][DIPOLES ? Table::POINTS : 1];
    T charge, dipole[3];
    int corner = 0; // in the tile's copy

    __device__ Stencil(const mesh_job &job, const Table &table,
                       const tile &extent, const sorted &sort, int slot)
    {
        const atom64 atom = atom_at(sort.atoms, sizeof(T) == 8, slot);
        const int stride[3] = {job.tiles.plane, job.tiles.row, 1};

        charge = T(atom.charge);
        if constexpr (DIPOLES) {
            double moment[MOMENT_ROWS];

            mesh_moments(&job, &sort, sizeof(T) == 8, slot, moment);
            charge = T(moment[CHARGE_ROW]);
            UNROLL
            for (int i = 0; i < 3; i++)
                dipole[i] = T(moment[i]);
        }
        UNROLL
        for (int i = 0; i < 3; i++) {
            const int points = job.shape.points[i];
            const uint32_t top = top_of(atom.word[i]);

            corner +=
                (part_of(top, points) - extent.points[i].first) * stride[i];
            weigh(table, i, ORDER ? ORDER : job.order,
                  sizeof(T) == 8 ? T(cell_offset(atom.word[i], points))
                                 : T(rough_cell_offset(top, points)));
        }
    }

    __device__ void weigh(const Table &table, int i, int order, T z)
    {
        constexpr int TERMS = Table::TERMS;

#pragma unroll Table::UNROLLED
        for (int point = 0; point < (order + 1) / 2; point++) {
            T even = alternate_terms<0, TERMS>(table.value[point], z * z);
            T odd = alternate_terms<1, TERMS>(table.value[point], z * z);

            weight[i][point] = fma(z, odd, even);
            weight[i][order - 1 - point] = fma(-z, odd, even);
            even = alternate_terms<0, TERMS - 1>(table.slope[point], z * z);
            odd = alternate_terms<1, TERMS - 1>(table.slope[point], z * z);
            slope[i][point] = fma(z, odd, even);
            slope[i][order - 1 - point] = fma(z, odd, -even);
            if constexpr (DIPOLES) {
                even = alternate_terms<0, TERMS - 2>(table.curve[point], z * z);
                odd = alternate_terms<1, TERMS - 2>(table.curve[point], z * z);
                curve[i][point] = fma(z, odd, even);
                curve[i][order - 1 - point] = fma(-z, odd, even);
            }
        }
    }
};
