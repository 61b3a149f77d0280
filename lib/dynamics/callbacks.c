/* The caller's own forces and constraints, with arrays where they want them. */
#include "dynamics/dynamics.h"

#include <inttypes.h>

enum {
    CALL_POSITION,
    CALL_VECTORS,
    CALL_ENERGY,
    CALL_VIRIAL,
    CALL_ARRAYS
};

static svante_status invoke(svante_dynamics *dynamics,
                            const struct callback *callback,
                            double *const array[CALL_ARRAYS])
{
    const double *cell = dynamics->particles->cell.vector[0];
    const int64_t count = dynamics->particles->count;
    void *stream =
        callback->place == SVANTE_DEVICE ? dynamics->backend->stream : NULL;
    const int answer =
        callback->forces
            ? callback->forces(callback->user, dynamics->step, count, cell,
                               array[CALL_POSITION], array[CALL_VECTORS],
                               array[CALL_ENERGY], array[CALL_VIRIAL], stream)
            : callback->constraints(callback->user, dynamics->step, count, cell,
                                    array[CALL_POSITION], array[CALL_VECTORS],
                                    array[CALL_VIRIAL], stream);

    if (answer == 0)
        return SVANTE_OK;
    return give_up(dynamics,
                   FAIL(dynamics->message, SVANTE_ERROR_CANCELLED,
                        "the caller's %s callback returned %d",
                        callback->forces ? "force" : "constraint", answer));
}

static svante_status invoke_on_host(svante_dynamics *dynamics,
                                    const struct callback *callback,
                                    double *const array[CALL_ARRAYS])
{
    struct backend *backend = dynamics->backend;
    const size_t vectors = 3 * (size_t)dynamics->particles->count;
    const size_t size[CALL_ARRAYS] = {vectors, vectors, 1, 9};
    double *copy[CALL_ARRAYS] = {NULL};

    if (dynamics->staged_values < 2 * vectors + 10) {
        dynamics->staged_values = 0;
        free(dynamics->staging);
        ALLOCATE(dynamics->message, dynamics->staging, 2 * vectors + 10);
        dynamics->staged_values = 2 * vectors + 10;
    }
    for (size_t n = 0, used = 0; n < CALL_ARRAYS; used += size[n++])
        if (array[n]) {
            copy[n] = dynamics->staging + used;
            TRY(backend->ops->copy(backend, copy[n], array[n],
                                   size[n] * sizeof(double)));
        }
    TRY(invoke(dynamics, callback, copy));
    for (int n = CALL_VECTORS; n < CALL_ARRAYS; n++)
        if (array[n])
            TRY(backend->ops->copy(backend, array[n], copy[n],
                                   size[n] * sizeof(double)));
    return SVANTE_OK;
}

static svante_status call(svante_dynamics *dynamics,
                          const struct callback *callback, double *vectors,
                          double *energy, double *virial)
{
    double *const array[CALL_ARRAYS] = {dynamics->job.position, vectors, energy,
                                        virial};

    dynamics->published = false;
    return dynamics->backend->module && callback->place == SVANTE_HOST
               ? invoke_on_host(dynamics, callback, array)
               : invoke(dynamics, callback, array);
}

svante_status call_force_callbacks(svante_dynamics *dynamics, double *force,
                                   bool energies)
{
    const struct callback *callbacks =
        (const struct callback *)dynamics->callbacks.data;

    for (int64_t n = 0; n < force_callback_count(dynamics); n++)
        TRY(call(dynamics, callbacks + n, force,
                 energies ? dynamics->books_job.energy : NULL,
                 energies ? dynamics->books_job.virial : NULL));
    return SVANTE_OK;
}

svante_status forget_callers_virial(svante_dynamics *dynamics)
{
    struct books *books = dynamics->memory[DYNAMICS_BOOKS].data;

    dynamics->published = false;
    return dynamics->backend->ops->zero(
        dynamics->backend, books->callers_virial, sizeof books->callers_virial);
}

svante_status call_constraint_callback(svante_dynamics *dynamics, bool virial)
{
    if (virial)
        TRY(forget_callers_virial(dynamics));
    return call(dynamics, &dynamics->constrainer, dynamics->job.step, NULL,
                virial ? dynamics->job.stage.books->callers_virial : NULL);
}
