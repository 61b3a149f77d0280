// The steps of examples/plasma.cu, taken while its stream is held back.
#define main example_main
#include "plasma.cu"
#undef main

#include <atomic>
#include <unistd.h>

// Few enough for the driver's own queue, which would block when full.
constexpr int held_steps = 6;

static std::atomic<bool> held;
static std::atomic<int> patience_ms;

static void CUDART_CB block_while_held(void *)
{
    for (int waited = 0; held && waited < patience_ms; waited++)
        usleep(1000);
    held = false;
}

// A call that waits for the stream returns only once the hold has given up.
template <typename Calls>
static void report(const char *name, const Crystal &c, int patience,
                   Calls calls)
{
    check(svante_context_wait(context));
    held = true;
    patience_ms = patience;
    check(cudaLaunchHostFunc(c.stream, block_while_held, nullptr));
    calls();
    printf("%s %s\n", name, held.exchange(false) ? "enqueued" : "waited");
}

int main()
{
    const Crystal crystal = start();
    const auto take = [&](int number) {
        for (int step = 0; step < number; step++)
            take_step(crystal, dt);
    };

    // CUDA may wait as it loads a kernel, and the second step has new ones.
    take(1);
    report("early", crystal, 20000, [&] { take(held_steps); });
    take(steps - 2 - 2 * held_steps);
    report("late", crystal, 20000, [&] { take(held_steps); });
    report("control", crystal, 100,
           [] { check(svante_context_wait(context)); });
    printf("frequency %.4f\n", frequency(crystal));
    finish(crystal);
    return EXIT_SUCCESS;
}
