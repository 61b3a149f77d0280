/* A GPU code that keeps its own arrays, kernels and stream, and takes Coulomb
 * forces at every step with no copy to the host and no wait.
 *
 * Like charges in a neutralising background form a body-centred cubic crystal.
 * Its corners and centres swing against each other, by Kohn's sum rule at the
 * plasma frequency over sqrt(3).
 *
 *     nvcc -arch=native plasma.cu $(pkg-config --cflags --libs svante) */
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <svante.h>

/* The lattice constant, the charges and the masses are 1. */
constexpr int side = 12, count = 2 * side * side * side, steps = 100;
constexpr int block = 128, blocks = (count + block - 1) / block;
constexpr float amplitude = 0.004F, dt = 0.005F;

struct Crystal {
    float4 *position; /* w is the charge */
    float4 *velocity; /* half a step behind */
    float4 *force;
    cudaStream_t stream;
    svante_particles *particles;
    svante_coulomb *solver;
};

static svante_context *context;

static void fail(const char *message)
{
    fprintf(stderr, "plasma: %s\n", message);
    exit(EXIT_FAILURE);
}

static void check(svante_status status)
{
    if (status != SVANTE_OK)
        fail(svante_context_message(context));
}

static void check(cudaError_t error)
{
    if (error != cudaSuccess)
        fail(cudaGetErrorString(error));
}

__host__ __device__ static float3 site(int i)
{
    const int cube = i / 2;
    const float inset = i % 2 ? 0.75F : 0.25F;

    return make_float3(cube % side + inset, cube / side % side + inset,
                       cube / (side * side) + inset);
}

/* Along x, at the start. */
__host__ __device__ static float displacement(int i)
{
    return i % 2 ? amplitude : -amplitude;
}

__global__ static void place(float4 *position, float4 *velocity)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;

    if (i >= count)
        return;
    const float3 r = site(i);
    position[i] = make_float4(r.x + displacement(i), r.y, r.z, 1);
    velocity[i] = make_float4(0, 0, 0, 0);
}

__global__ static void leap(float4 *position, float4 *velocity,
                            const float4 *force, float kick)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;

    if (i >= count)
        return;
    const float4 r = position[i], f = force[i];
    float4 v = velocity[i];
    v = make_float4(v.x + kick * f.x, v.y + kick * f.y, v.z + kick * f.z, 0);
    position[i] =
        make_float4(r.x + dt * v.x, r.y + dt * v.y, r.z + dt * v.z, r.w);
    velocity[i] = v;
}

/* The first step tunes, and in the second CUDA may still load kernels. The
 * others only enqueue. */
static void take_step(const Crystal &c, float kick)
{
    check(svante_particles_set(c.particles, SVANTE_POSITION, c.position,
                               SVANTE_FLOAT, SVANTE_DEVICE, sizeof(float4), 0));
    check(svante_particles_clear(c.particles, SVANTE_OUTPUT_FORCE));
    check(svante_coulomb_compute(c.solver, SVANTE_OUTPUT_FORCE));
    check(svante_particles_get(c.particles, SVANTE_FORCE, c.force, SVANTE_FLOAT,
                               SVANTE_DEVICE, sizeof(float4), 0,
                               SVANTE_OVERWRITE));
    leap<<<blocks, block, 0, c.stream>>>(c.position, c.velocity, c.force, kick);
    check(cudaGetLastError());
}

/* Makes the crystal, and takes the first step from rest. */
static Crystal start()
{
    const double cell[9] = {side, 0, 0, 0, side, 0, 0, 0, side};
    Crystal c;

    check(svante_context_create(&context));
    check(svante_context_set_device(context, "cuda:0"));
    check(cudaStreamCreateWithFlags(&c.stream, cudaStreamNonBlocking));
    check(svante_context_set_stream(context, c.stream));

    check(cudaMalloc(&c.position, count * sizeof(float4)));
    check(cudaMalloc(&c.velocity, count * sizeof(float4)));
    check(cudaMalloc(&c.force, count * sizeof(float4)));
    place<<<blocks, block, 0, c.stream>>>(c.position, c.velocity);
    check(cudaGetLastError());

    check(svante_particles_create(context, count, &c.particles));
    check(svante_particles_set_cell(c.particles, cell, SVANTE_PERIODIC_ALL));
    /* Only once: a sum has to wait to see whether new charges differ. */
    check(svante_particles_set(c.particles, SVANTE_CHARGE, &c.position->w,
                               SVANTE_FLOAT, SVANTE_DEVICE, sizeof(float4), 0));
    check(svante_coulomb_create(c.particles, &c.solver));
    take_step(c, dt / 2);
    return c;
}

/* From how far the crystal has swung, which is less than half a period. */
static double frequency(const Crystal &c)
{
    std::vector<float4> position(count);
    double cosine = 0;

    check(cudaMemcpyAsync(position.data(), c.position, count * sizeof(float4),
                          cudaMemcpyDeviceToHost, c.stream));
    /* Waits for the stream, and reports a fault of any step since the last. */
    check(svante_context_wait(context));
    for (int i = 0; i < count; i++)
        cosine += (position[i].x - site(i).x) / displacement(i);
    return acos(cosine / count) / (steps * dt);
}

/* Svante goes first, since it needs the stream for as long as it lives. */
static void finish(const Crystal &c)
{
    svante_coulomb_destroy(c.solver);
    svante_particles_destroy(c.particles);
    svante_context_destroy(context);
    check(cudaFree(c.position));
    check(cudaFree(c.velocity));
    check(cudaFree(c.force));
    check(cudaStreamDestroy(c.stream));
}

int main()
{
    const Crystal crystal = start();

    for (int step = 1; step < steps; step++)
        take_step(crystal, dt);

    const double density = 2, exact = sqrt(4 * M_PI * density / 3);
    const double found = frequency(crystal);
    printf("frequency %.4f\nsum rule  %.4f\n", found, exact);
    finish(crystal);
    return fabs(found / exact - 1) < 1e-3 ? EXIT_SUCCESS : EXIT_FAILURE;
}
