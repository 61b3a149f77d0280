/* Devices, settings, and the caller's locale. */
#include "support/system.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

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

static void decimal_comma_locale(svante_context *context)
{
    struct system system = random_system(10, 1.0, 2.5, true, 1);
    struct setup setup = setup_new(context, &system, 1e-5);
    svante_dynamics *dynamics = NULL;
    const char *text = NULL;

    if (setlocale(LC_ALL, "de_DE.UTF-8")) {
        MUST(svante_coulomb_tune(setup.solver));
        MUST(svante_coulomb_format_plan(setup.solver, &text));
        tap_ok(strstr(text, "period 2.5\n") && !strchr(text, ','),
               "a plan has decimal points");
        tap_ok(svante_coulomb_parse_plan(setup.solver, text, NULL) == SVANTE_OK,
               "and loads");
        MUST(svante_dynamics_create(setup.particles, &dynamics));
        tap_refused(context,
                    svante_dynamics_add_wall(dynamics, SVANTE_WALL_SPHERE,
                                             *system.position, NULL, 0.5, 1, 1),
                    SVANTE_ERROR_ARGUMENT, "radius, 0.5, is less");
        svante_dynamics_destroy(dynamics);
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
    devices();
    ON_CPU(settings);
    ON_CPU(decimal_comma_locale);
    return tap_done();
}
