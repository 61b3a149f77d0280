// Spreading and gathering on the GPU: a block a tile, and a thread an atom.
#include "mesh/fft_cuda.cuh"
#include "mesh/tile_cuda.cuh"

#include <cuda_pipeline.h>

#include <type_traits>

namespace
{

// With only a few tiles to a multiprocessor, each atom has a thread of its own.
constexpr int TILE_THREADS = 256, MOST_THREADS = 512, FEW_TILES = 8;
constexpr int ADDING_THREADS = 256;

// Shared memory adds integers in hardware and in any order. A round's atoms set
// the scale, so that no count can overflow.
constexpr int ATOMS_PER_ROUND = 2048;

template <class T>
using Count = std::conditional_t<sizeof(T) == 4, int, unsigned long long>;

// round(a b) for |a b| < 2^22, without the slow conversion instruction: adding
// 1.5 * 2^23 leaves the integer in the low bits of the float.
HOT int rounded_product(float a, float b)
{
    constexpr float shift = 3 << 22;

    return __float_as_int(fmaf(a, b, shift)) - __float_as_int(shift);
}

HOT unsigned long long rounded_product(double a, double b)
{
    return static_cast<unsigned long long>(__double2ll_rn(a * b));
}

HOT void add_count(int *count, int value)
{
    atomicAdd(count, value);
}

// Shared memory has no such instruction for 64 bits, so this carries by hand.
HOT void add_count(unsigned long long *count, unsigned long long value)
{
    unsigned *half = reinterpret_cast<unsigned *>(count);
    const unsigned low = unsigned(value), before = atomicAdd(half, low);

    atomicAdd(half + 1, unsigned(value >> 32) + (before + low < before));
}

// The largest share that one of so many atoms may have.
template <class T> HOT T largest_share(int atoms)
{
    return T(0.999) * (sizeof(T) == 4 ? T(0x1p31) / T(max(atoms, 512))
                                      : T(0x1p63) / T(max(atoms, 1)));
}

template <class T, int ORDER, bool DIPOLES>
HOT void spread_atom(const mesh_job &job,
                     const Stencil<T, ORDER, DIPOLES> &stencil,
                     T counts_per_charge, Count<T> *counts)
{
    using Table = Weights<T, ORDER, DIPOLES>;
    const int order = ORDER ? ORDER : job.order;

#pragma unroll Table::UNROLLED
    for (int a = 0; a < order; a++)
#pragma unroll Table::UNROLLED
        for (int b = 0; b < order; b++) {
            T share = stencil.charge * counts_per_charge *
                      stencil.weight[0][a] * stencil.weight[1][b],
              tilt = 0;
            Count<T> *line = counts + stencil.corner + a * job.tiles.plane +
                             b * job.tiles.row;

            if constexpr (DIPOLES) {
                const T plane = counts_per_charge * stencil.weight[0][a];

                share += counts_per_charge * stencil.dipole[0] *
                             stencil.slope[0][a] * stencil.weight[1][b] +
                         plane * stencil.dipole[1] * stencil.slope[1][b];
                tilt = plane * stencil.dipole[2] * stencil.weight[1][b];
            }
            UNROLL
            for (int c = 0; c < Table::POINTS; c++)
                if (c < order)
                    add_count(
                        line + c,
                        DIPOLES
                            ? rounded_product(share * stencil.weight[2][c] +
                                                  tilt * stencil.slope[2][c],
                                              T(1))
                            : rounded_product(share, stencil.weight[2][c]));
        }
}

template <class T, int ORDER, bool DIPOLES>
__global__ void __launch_bounds__(MOST_THREADS)
    spread_tiles(const __grid_constant__ mesh_job job,
                 const __grid_constant__ Weights<T, ORDER, DIPOLES> table,
                 const __grid_constant__ sorted sources)
{
    constexpr int GROUP = 16 / sizeof(T);
    struct alignas(16) Counts {
        std::make_signed_t<Count<T>> count[GROUP];
    };
    struct alignas(16) Values {
        T value[GROUP];
    };
    extern __shared__ __align__(16) char memory[];
    __shared__ SharedTile own;
    Counts *groups = reinterpret_cast<Counts *>(memory);
    const int group_count = job.tiles.values / GROUP;
    Values *copy =
        static_cast<Values *>(job.copies) + int64_t(blockIdx.x) * group_count;
    int first = 0;

    follow_chain();
    own.load(job, sources);
    do {
        for (int n = threadIdx.x; n < group_count; n += blockDim.x)
            groups[n] = {};
        __syncthreads();

        const int atoms = min(own.atoms - first, ATOMS_PER_ROUND);
        const T counts_per_charge =
            largest_share<T>(atoms) / (table.peak * table.peak * table.peak *
                                       T(DIPOLES ? job.strongest : 1));
        const T charge_per_count = 1 / counts_per_charge;

        for (int n = threadIdx.x; n < atoms; n += blockDim.x)
            spread_atom(
                job,
                Stencil<T, ORDER, DIPOLES>(job, table, own.extent, sources,
                                           own.slot_of(first + n)),
                counts_per_charge, reinterpret_cast<Count<T> *>(memory));
        __syncthreads();
        for (int n = threadIdx.x; n < group_count; n += blockDim.x) {
            const Counts counts = groups[n];
            Values values = first ? copy[n] : Values{};

            UNROLL
            for (int k = 0; k < GROUP; k++)
                values.value[k] += T(counts.count[k]) * charge_per_count;
            copy[n] = values;
        }
        first += atoms;
    } while (first < own.atoms);
}

// A thread keeps its place in the planes, and takes a few of them.
constexpr int PLANES_PER_THREAD = 4;

template <class T>
__global__ void __launch_bounds__(ADDING_THREADS)
    add_copies(const __grid_constant__ mesh_job job)
{
    follow_chain();

    const mesh_tiles &tiles = job.tiles;
    const T *copies = static_cast<const T *>(job.copies);
    const unsigned place = blockIdx.x * ADDING_THREADS + threadIdx.x;
    const unsigned b = place / unsigned(job.shape.points[2]),
                   c = place - b * unsigned(job.shape.points[2]);
    const int first = int(blockIdx.y) * PLANES_PER_THREAD;
    T sum[PLANES_PER_THREAD] = {};

    if (place >= job.shape.plane)
        return;
    // Two copies along each axis at a time keep many loads in flight.
    const auto two = [&](int axis, unsigned point, int n) {
        return __ldg(reinterpret_cast<const longlong2 *>(
            tiles.cover[axis] + (point * tiles.depth[axis] + n)));
    };

    NO_UNROLL
    for (int j = 0; j < tiles.depth[1]; j += 2)
        NO_UNROLL
    for (int k = 0; k < tiles.depth[2]; k += 2) {
        const longlong2 of_b = two(1, b, j), of_c = two(2, c, k);
        const T *from[4] = {copies + of_b.x + of_c.x, copies + of_b.x + of_c.y,
                            copies + of_b.y + of_c.x, copies + of_b.y + of_c.y};
        const bool used[4] = {(of_b.x | of_c.x) >= 0, (of_b.x | of_c.y) >= 0,
                              (of_b.y | of_c.x) >= 0, (of_b.y | of_c.y) >= 0};

        NO_UNROLL
        for (int i = 0; i < tiles.depth[0] && used[0]; i += 2)
            UNROLL
        for (int n = 0; n < PLANES_PER_THREAD; n++) {
            const longlong2 of_a =
                two(0, min(first + n, job.shape.points[0] - 1), i);

            UNROLL
            for (int m = 0; m < 4; m++)
                sum[n] += (used[m] && of_a.x >= 0 ? from[m][of_a.x] : 0) +
                          (used[m] && of_a.y >= 0 ? from[m][of_a.y] : 0);
        }
    }
    UNROLL
    for (int n = 0; n < PLANES_PER_THREAD; n++)
        if (first + n < job.shape.points[0])
            static_cast<T *>(
                job.values)[(first + n) * job.shape.plane + place] = sum[n];
}

// A thread keeps its place in the planes and marches along a, so that loads
// coalesce and the index arithmetic stays out of the inner loop.
template <class T>
HOT void fetch_tile(const mesh_job &job, const tile &extent, T *copy)
{
    const int *points = job.shape.points;
    const int height = extent.points[2].length;

    for (int line = threadIdx.x; line < extent.points[1].length * height;
         line += blockDim.x) {
        const int b = line / height, c = line - b * height;
        const T *from =
            static_cast<const T *>(job.values) +
            (extent.points[1].first + b) % points[1] * job.shape.row +
            (extent.points[2].first + c) % points[2];
        T *to = copy + b * job.tiles.row + c;

#pragma unroll 4
        for (int n = 0, a = extent.points[0].first; n < extent.points[0].length;
             n++, a = a + 1 < points[0] ? a + 1 : 0)
            __pipeline_memcpy_async(to + n * job.tiles.plane,
                                    from + a * job.shape.plane, sizeof(T));
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
}

template <class T> struct alignas(16) Gathered {
    T row[MESH_ROWS];
};

// Contracting one axis at a time costs two multiply-adds a mesh point, and the
// second derivatives one more.
template <class T, int ORDER, bool DIPOLES>
HOT Gathered<T> gather_atom(const mesh_job &job,
                            const Stencil<T, ORDER, DIPOLES> &stencil,
                            const T *copy, T second[SYMMETRIC])
{
    using Table = Weights<T, ORDER, DIPOLES>;
    const int order = ORDER ? ORDER : job.order;
    Gathered<T> sum = {};

#pragma unroll Table::UNROLLED
    for (int a = 0; a < order; a++) {
        T plane = 0, plane_along_b = 0, plane_along_c = 0;
        T plane_twice_b = 0, plane_twice_c = 0, plane_along_both = 0;

#pragma unroll Table::UNROLLED
        for (int b = 0; b < order; b++) {
            const T *values =
                copy + stencil.corner + a * job.tiles.plane + b * job.tiles.row;
            T line = 0, line_along_c = 0, line_twice_c = 0;

            UNROLL
            for (int c = 0; c < Table::POINTS; c++)
                if (c < order) {
                    line += values[c] * stencil.weight[2][c];
                    line_along_c += values[c] * stencil.slope[2][c];
                    if constexpr (DIPOLES)
                        line_twice_c += values[c] * stencil.curve[2][c];
                }
            plane += line * stencil.weight[1][b];
            plane_along_b += line * stencil.slope[1][b];
            plane_along_c += line_along_c * stencil.weight[1][b];
            if constexpr (DIPOLES) {
                plane_twice_b += line * stencil.curve[1][b];
                plane_twice_c += line_twice_c * stencil.weight[1][b];
                plane_along_both += line_along_c * stencil.slope[1][b];
            }
        }
        sum.row[0] += plane * stencil.slope[0][a];
        sum.row[1] += plane_along_b * stencil.weight[0][a];
        sum.row[2] += plane_along_c * stencil.weight[0][a];
        sum.row[MESH_VALUE] += plane * stencil.weight[0][a];
        if constexpr (DIPOLES) {
            second[XX] += plane * stencil.curve[0][a];
            second[YY] += plane_twice_b * stencil.weight[0][a];
            second[ZZ] += plane_twice_c * stencil.weight[0][a];
            second[XY] += plane_along_b * stencil.slope[0][a];
            second[XZ] += plane_along_c * stencil.slope[0][a];
            second[YZ] += plane_along_both * stencil.weight[0][a];
        }
    }
    return sum;
}

template <class T, int ORDER, bool DIPOLES>
__global__ void __launch_bounds__(MOST_THREADS)
    gather_tiles(const __grid_constant__ mesh_job job,
                 const __grid_constant__ Weights<T, ORDER, DIPOLES> table,
                 const __grid_constant__ sorted targets, int row, void *results)
{
    extern __shared__ __align__(16) char memory[];
    __shared__ SharedTile own;
    T *copy = reinterpret_cast<T *>(memory);
    Gathered<T> *to = static_cast<Gathered<T> *>(results);

    follow_chain();
    own.load(job, targets);
    __syncthreads();
    if (own.atoms == 0)
        return;
    fetch_tile(job, own.extent, copy);
    __syncthreads();
    for (int n = threadIdx.x; n < own.atoms; n += blockDim.x) {
        const int slot = own.slot_of(n);
        const Stencil<T, ORDER, DIPOLES> stencil(job, table, own.extent,
                                                 targets, slot);
        T second[SYMMETRIC] = {};
        const Gathered<T> sum = gather_atom(job, stencil, copy, second);

        if constexpr (DIPOLES) {
            Gathered<T> pull = {};

            UNROLL
            for (int k = 0; k < 9; k++)
                pull.row[k / 3] +=
                    second[tensor_index(k / 3, k % 3)] * stencil.dipole[k % 3];
            static_cast<Gathered<T> *>(job.pull)[slot] = pull;
        }

        if (row == MESH_ALL_ROWS)
            to[slot] = sum;
        else
            to[slot].row[row] = sum.row[MESH_VALUE];
    }
}

// The same limit from every host thread, since they share the kernel.
template <class Kernel> svante_status allow_tiles(backend *on, Kernel kernel)
{
    return cuda_check(
        on, cudaFuncSetAttribute(kernel,
                                 cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 int(on->shared_bytes - TILE_HEADER_BYTES)));
}

Grid tile_grid(const backend *on, const mesh_job &job, int atoms)
{
    const int tiles = tile_total(&job.tiles);
    const int64_t in_fullest = int64_t(1.1 * atoms * job.tiles.largest_share);
    const int64_t threads =
        tiles < FEW_TILES * state_of(on)->multiprocessors
            ? smaller(
                  larger(WARP * divide_up(in_fullest, WARP), TILE_THREADS / 2),
                  MOST_THREADS)
            : TILE_THREADS;

    return {unsigned(tiles), unsigned(threads),
            size_t(job.tiles.values) * value_bytes(job.shape.wide)};
}

// Calls use(table), with the orders that matter most as constants.
template <bool DIPOLES, int ORDER = 8, class Use>
svante_status with_weights(const mesh_job &job, const window_table &table,
                           Use use)
{
    if (job.shape.wide)
        return use(Weights<double, 0, DIPOLES>(table, job.order));
    if (job.order == ORDER)
        return use(Weights<float, ORDER, DIPOLES>(table, job.order));
    if constexpr (ORDER > (DIPOLES ? 5 : 3))
        return with_weights<DIPOLES, ORDER - 1>(job, table, use);
    else
        return use(Weights<float, 0, DIPOLES>(table, job.order));
}

template <class T, int ORDER, bool DIPOLES>
svante_status spread_with(backend *on, const mesh_job &job,
                          const Weights<T, ORDER, DIPOLES> &table,
                          const sorted &sources)
{
    const dim3 grid(
        unsigned(divide_up(job.shape.plane, ADDING_THREADS)),
        unsigned(divide_up(job.shape.points[0], PLANES_PER_THREAD)));

    TRY(allow_tiles(on, spread_tiles<T, ORDER, DIPOLES>));
    TRY(launch_chained(on, spread_tiles<T, ORDER, DIPOLES>,
                       tile_grid(on, job, sources.count), job, table, sources));
    return launch_chained(on, add_copies<T>, {grid, ADDING_THREADS}, job);
}

template <class T, int ORDER, bool DIPOLES>
svante_status gather_with(backend *on, const mesh_job &job,
                          const Weights<T, ORDER, DIPOLES> &table,
                          const sorted &targets, int row, void *to)
{
    TRY(allow_tiles(on, gather_tiles<T, ORDER, DIPOLES>));
    return launch_chained(on, gather_tiles<T, ORDER, DIPOLES>,
                          tile_grid(on, job, targets.count), job, table,
                          targets, row, to);
}

svante_status spread(backend *on, const mesh_job *job,
                     const window_table *window, const sorted *sources)
{
    const DeviceScope scope(on);

    const auto use = [&](const auto &table) {
        return spread_with(on, *job, table, *sources);
    };

    return sources->moments ? with_weights<true>(*job, *window, use)
                            : with_weights<false>(*job, *window, use);
}

svante_status gather(backend *on, const mesh_job *job,
                     const window_table *window, const sorted *targets, int row,
                     void *to)
{
    const DeviceScope scope(on);

    const auto use = [&](const auto &table) {
        return gather_with(on, *job, table, *targets, row, to);
    };

    return targets->moments ? with_weights<true>(*job, *window, use)
                            : with_weights<false>(*job, *window, use);
}

static_assert(sizeof(SharedTile) <= TILE_HEADER_BYTES, "");

} // namespace

extern "C" const mesh_ops svante_cuda_mesh = {false,
                                              spread,
                                              gather,
                                              cuda_plan_transforms,
                                              cuda_free_transforms,
                                              cuda_forward,
                                              cuda_backward};
