/* Devices, settings, lifetimes, and contexts on separate threads. */
#include "support/system.h"

#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#define THREADS 3

static void devices(void)
{
    svante_context *context = NULL;
    const char *name = NULL, *model = NULL;
    int64_t count = 0, bytes = 0;

    MUST(svante_context_create(&context));
    MUST(svante_context_count_devices(context, &count));
    MUST(svante_context_describe_device(context, 0, &name, &model, &bytes));
    tap_ok(strcmp(name, "cpu") == 0 && *model && bytes > 0,
           "the CPU is listed first");

    const bool automatic_gpu = runs_on_gpu(context);

    tap_ok(!*svante_context_message(context),
           "choosing automatically is never a failure");
    if (svante_context_check_device(context, "cuda") == SVANTE_OK) {
        MUST(svante_context_describe_device(context, 1, &name, &model, &bytes));
        tap_ok(automatic_gpu && strcmp(name, "cuda:0") == 0 &&
                   strstr(model, "sm_"),
               "a GPU is listed, and auto takes it");
    } else {
        tap_ok(!automatic_gpu, "without a GPU, auto takes the CPU");
        tap_refused(context, svante_context_set_device(context, "cuda"),
                    SVANTE_ERROR_DEVICE, "CUDA");
    }
    tap_ok(svante_context_set_device(context, "cuda:999") ==
               SVANTE_ERROR_DEVICE,
           "a missing GPU is an error");
    tap_ok(runs_on_gpu(context) == automatic_gpu,
           "that leaves the device as it was");
    tap_refused(context, svante_context_set_device(context, "cuda:-1"),
                SVANTE_ERROR_ARGUMENT, "unknown device");
    tap_refused(context, svante_context_set_device(context, "gpu\n"),
                SVANTE_ERROR_ARGUMENT, "unknown device \"gpu?\"");
    tap_refused(
        context,
        svante_context_describe_device(context, count, NULL, NULL, NULL),
        SVANTE_ERROR_ARGUMENT, "device index");
    svante_context_destroy(context);
}

static void settings(svante_context *context)
{
    svante_particles *particles = NULL;
    int threads = 0;

    MUST(svante_context_set_threads(context, 5));
    tap_refused(context, svante_context_set_threads(context, -1),
                SVANTE_ERROR_ARGUMENT, "threads");
    MUST(svante_context_get_threads(context, &threads));
    tap_ok(threads == 5, "the threads are as last set");
    tap_refused(context, svante_context_set_vector_level(context, "mmx"),
                SVANTE_ERROR_ARGUMENT, "unknown vector level");
    tap_refused(context, svante_context_set_stream(context, &threads),
                SVANTE_ERROR_ARGUMENT, "device is the CPU");
    MUST(svante_particles_create(context, 1, &particles));
    tap_refused(context, svante_context_set_device(context, "cpu"),
                SVANTE_ERROR_STATE, "has handles");
    svante_particles_destroy(particles);
    tap_ok(strcmp(svante_status_string(SVANTE_ERROR_MEMORY), "out of memory") ==
                   0 &&
               strcmp(svante_status_string((svante_status)99),
                      "unknown status") == 0,
           "every status has a phrase");
}

struct worker {
    const char *device;
    int threads;
    double energy;
};

/* It also destroys its handles in the wrong order, which they must survive. */
static void *chain_energy(void *argument)
{
    struct worker *worker = argument;
    struct system chain =
        lattice_system((const int64_t[]){1, 1, 1000}, 0.0, true, 0);
    svante_context *context = NULL;

    MUST(svante_context_create(&context));
    MUST(svante_context_set_device(context, worker->device));
    MUST(svante_context_set_threads(context, worker->threads));

    const struct setup setup = setup_new(context, &chain, 1e-10);

    svante_context_destroy(context);
    svante_particles_destroy(setup.particles);
    MUST(svante_coulomb_compute(setup.solver, SVANTE_OUTPUT_ENERGY));
    MUST(svante_coulomb_get_energy(setup.solver, &worker->energy));
    svante_coulomb_destroy(setup.solver);
    system_free(&chain);
    return NULL;
}

static void separate_threads(svante_context *context)
{
    struct worker workers[THREADS];
    pthread_t threads[THREADS];

    for (int i = 0; i < THREADS; i++) {
        workers[i] = (struct worker){.threads = 1 + 3 * i};
        MUST(svante_context_get_device(context, &workers[i].device));
        MUST(pthread_create(&threads[i], NULL, chain_energy, &workers[i])
                 ? SVANTE_ERROR_MEMORY
                 : SVANTE_OK);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        tap_near(workers[i].energy, -500 * M_LN2, 1e-9, "a chain's energy");
    }
}

static void out_of_memory(svante_context *context)
{
#ifdef __SANITIZE_ADDRESS__
    (void)context;
    tap_skip("a status with the size",
             "the sanitizer needs unlimited address space");
#else
    const double unread[3] = {0};
    svante_particles *particles = NULL;
    struct rlimit before, capped;

    MUST(svante_particles_create(context, INT32_MAX, &particles));
    getrlimit(RLIMIT_AS, &before);
    capped = (struct rlimit){(rlim_t)1 << 32, before.rlim_max};
    setrlimit(RLIMIT_AS, &capped);

    const svante_status status = svante_particles_set(
        particles, SVANTE_POSITION, unread, SVANTE_DOUBLE, SVANTE_HOST, 0, 0);

    setrlimit(RLIMIT_AS, &before);
    tap_refused(context, status, SVANTE_ERROR_MEMORY,
                "51539607528 bytes were needed");
    MUST(svante_particles_set_count(particles, 1));
    write_doubles(particles, SVANTE_POSITION, unread);
    svante_particles_destroy(particles);
#endif
}

static void decimal_comma_locale(svante_context *context)
{
    struct system system = random_system(10, 1.0, 2.5, true, 1);
    struct setup setup = setup_new(context, &system, 1e-5);
    const char *text = NULL;

    if (setlocale(LC_ALL, "de_DE.UTF-8")) {
        MUST(svante_coulomb_tune(setup.solver));
        MUST(svante_coulomb_format_plan(setup.solver, &text));
        tap_ok(strstr(text, "period 2.5\n") && !strchr(text, ','),
               "a plan has decimal points");
        tap_ok(svante_coulomb_parse_plan(setup.solver, text, NULL) == SVANTE_OK,
               "and loads");
        tap_ok(*localeconv()->decimal_point == ',', "the locale is left alone");
        (void)setlocale(LC_ALL, "C");
    } else {
        tap_skip("plans", "the locale de_DE.UTF-8 is not installed");
    }
    setup_free(&setup);
    system_free(&system);
}

int main(void)
{
    ON_CPU(out_of_memory);
    devices();
    ON_CPU(settings);
    ON_CPU(decimal_comma_locale);
    ON_BOTH(separate_threads);
    return tap_done();
}
