/* What the caller reads of a step. */
#include "dynamics/books_math.h"
#include "dynamics/dynamics.h"

/* Brings the bulletin to a whole step. One that the caller has taken by phases
 * may have forces of the caller's own, and is not started anew. */
static svante_status read_books(svante_dynamics *dynamics, bool energies)
{
    TRY(require_between_steps(dynamics));
    if (!dynamics->by_phases)
        return svante_dynamics_run(dynamics, 0, energies ? ENERGY_OUTPUTS : 0);
    TRY(require_sound(dynamics));
    TRY(prepare_forces(dynamics));
    if (energies)
        TRY(measure_energies(dynamics));
    dynamics->published = false;
    return check_run(dynamics);
}

static double figure_in_books(const svante_dynamics *dynamics,
                              svante_dynamics_figure figure)
{
    const struct books *books = &dynamics->bulletin->books;
    const double *tensor = books->motion + MOTION_TENSOR;
    const double total = books->potential + books->motion[MOTION_KINETIC];
    const double freedom = (double)degrees_of_freedom(dynamics);
    double built_in = 0.0;

    for (int kind = 0; kind < ENERGIES; kind++)
        built_in += books->energy[kind];
    switch (figure) {
    case SVANTE_DYNAMICS_KINETIC:
        return books->motion[MOTION_KINETIC];
    case SVANTE_DYNAMICS_TEMPERATURE:
        return freedom > 0.0 ? 2 * (tensor[XX] + tensor[YY] + tensor[ZZ]) /
                                   (freedom * dynamics->settings.boltzmann)
                             : 0.0;
    case SVANTE_DYNAMICS_POTENTIAL:
        return books->potential;
    case SVANTE_DYNAMICS_TOTAL:
        return total;
    case SVANTE_DYNAMICS_CONSERVED:
        return total - books->work;
    case SVANTE_DYNAMICS_PRESSURE:
        return mean_pressure(&dynamics->books_job, books);
    case SVANTE_DYNAMICS_CALLERS:
        return books->potential - built_in;
    case SVANTE_DYNAMICS_WALLS:
        return books->energy[ENERGY_WALLS];
    default:
        return books->energy[figure - SVANTE_DYNAMICS_COULOMB];
    }
}

svante_status svante_dynamics_get_figure(svante_dynamics *dynamics,
                                         svante_dynamics_figure figure,
                                         double *value)
{
    struct lattice lattice = {.volume = NAN};

    if (!dynamics)
        return SVANTE_ERROR_ARGUMENT;
    if (!value)
        return FAIL_NULL(dynamics->message, value);
    if ((unsigned)figure > SVANTE_DYNAMICS_WALLS)
        return FAIL(dynamics->message, SVANTE_ERROR_ARGUMENT,
                    "unknown figure %d", (int)figure);
    if (figure >= SVANTE_DYNAMICS_KINETIC) {
        TRY(read_books(dynamics, figure >= SVANTE_DYNAMICS_POTENTIAL));
        *value = figure_in_books(dynamics, figure);
        return SVANTE_OK;
    }
    if (figure == SVANTE_DYNAMICS_DEGREES_OF_FREEDOM &&
        (dynamics->frozen_species.used > 0 || dynamics->frozen > 0))
        TRY(resolve_terms(dynamics));
    if (figure == SVANTE_DYNAMICS_VOLUME &&
        dynamics->particles->cell.periodic == ALL_PERIODIC)
        TRY(cell_lattice(&dynamics->particles->cell, &lattice,
                         dynamics->message));

    const double plain[] = {[SVANTE_DYNAMICS_STEP] = (double)dynamics->step,
                            [SVANTE_DYNAMICS_TIME] = dynamics_time(dynamics),
                            [SVANTE_DYNAMICS_VOLUME] = lattice.volume,
                            [SVANTE_DYNAMICS_DEGREES_OF_FREEDOM] =
                                (double)degrees_of_freedom(dynamics)};

    *value = plain[figure];
    return SVANTE_OK;
}

svante_status svante_dynamics_get_tensor(svante_dynamics *dynamics,
                                         svante_dynamics_tensor tensor,
                                         double *values)
{
    if (!dynamics)
        return SVANTE_ERROR_ARGUMENT;
    if (!values)
        return FAIL_NULL(dynamics->message, values);
    if ((unsigned)tensor > SVANTE_CONSTRAINT_VIRIAL)
        return FAIL(dynamics->message, SVANTE_ERROR_ARGUMENT,
                    "unknown tensor %d", (int)tensor);
    TRY(read_books(dynamics, tensor == SVANTE_PRESSURE_TENSOR ||
                                 tensor == SVANTE_FORCE_VIRIAL));

    const struct books *books = &dynamics->bulletin->books;

    for (int k = 0; k < 9; k++) {
        const double entries[] = {
            [SVANTE_PRESSURE_TENSOR] =
                pressure_entry(&dynamics->books_job, books, k),
            [SVANTE_KINETIC_TENSOR] =
                tensor_entry(books->motion + MOTION_TENSOR, k),
            [SVANTE_FORCE_VIRIAL] = books->virial[k],
            [SVANTE_CONSTRAINT_VIRIAL] = constraint_virial(books, k)};

        values[k] = entries[tensor];
    }
    return SVANTE_OK;
}
