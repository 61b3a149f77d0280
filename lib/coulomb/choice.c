#include "coulomb/choice.h"

#include "coulomb/measure.h"

/* On the CPU, and on a GPU. */
static const double few_pairs[2] = {2e7, 2e9};

static const char *const axes_phrase[] = {
    "no periodic axis", "one periodic axis", "two periodic axes",
    "three periodic axes"};

svante_sources solver_sources(const svante_coulomb *solver)
{
    const int64_t *times_set = solver->particles->times_set;

    if (solver->sources != SVANTE_SOURCES_AUTO)
        return solver->sources;
    if (!times_set[SVANTE_DIPOLE])
        return SVANTE_SOURCES_CHARGES;
    return times_set[SVANTE_CHARGE] ? SVANTE_SOURCES_AUTO
                                    : SVANTE_SOURCES_DIPOLES;
}

int solver_replicas(const svante_coulomb *solver)
{
    return is_fixed(solver, SVANTE_DIRECT_REPLICAS)
               ? (int)solver->fixed[SVANTE_DIRECT_REPLICAS]
               : -1;
}

/* The first fixed parameter that a method lacks, or -1. */
static int foreign_parameter(const svante_coulomb *solver,
                             const struct method *method)
{
    for (int i = 0; i < PUBLIC_PARAMETERS; i++)
        if (is_fixed(solver, i) && !has_parameter(method->kind, i))
            return i;
    return -1;
}

static bool takes_sources(const svante_coulomb *solver,
                          const struct method *method)
{
    return solver_sources(solver) == SVANTE_SOURCES_CHARGES
               ? method->for_charges
               : method->for_dipoles;
}

/* Replicas make any cell a finite one. */
static bool takes_cell(const svante_coulomb *solver,
                       const struct method *method)
{
    return method->periodic_axes == ANY_AXES ||
           method->periodic_axes ==
               cell_periodic_axes(&solver->particles->cell) ||
           (method->kind == DIPOLAR_DIRECT && solver_replicas(solver) >= 0);
}

static bool is_eligible(const svante_coulomb *solver,
                        const struct method *method)
{
    return takes_sources(solver, method) && takes_cell(solver, method) &&
           (!solver->remote || method == &p3m_method) &&
           (solver->method == SVANTE_COULOMB_AUTO ||
            solver->method == method->id);
}

bool method_fits(const svante_coulomb *solver, const struct method *method)
{
    return is_eligible(solver, method) && foreign_parameter(solver, method) < 0;
}

const struct method *first_fitting(const svante_coulomb *solver, bool bulk)
{
    for (int i = 0; methods[i]; i++)
        if (is_bulk(methods[i]) == bulk && method_fits(solver, methods[i]))
            return methods[i];
    return NULL;
}

static svante_status explain_no_method(svante_coulomb *solver)
{
    struct message *message = &solver->context->message;
    const struct method *eligible = NULL, *asked = NULL;

    for (int i = 0; methods[i]; i++)
        if (is_eligible(solver, methods[i]))
            eligible = methods[i];
        else if (solver->method == methods[i]->id &&
                 takes_sources(solver, methods[i]))
            asked = methods[i];
    if (solver_sources(solver) == SVANTE_SOURCES_CHARGES &&
        solver_replicas(solver) >= 0)
        return FAIL(message, SVANTE_ERROR_UNSUPPORTED,
                    "a number of replicas is fixed, but only a sum with "
                    "dipoles has one");
    if (eligible)
        return FAIL(message, SVANTE_ERROR_UNSUPPORTED,
                    "a %s is fixed, but %s has none",
                    parameter_infos[foreign_parameter(solver, eligible)].name,
                    eligible->name);
    if (!asked)
        return FAIL(message, SVANTE_ERROR_UNSUPPORTED,
                    "%s is for charges alone, but there are dipoles",
                    method_named(solver->method)->name);
    return FAIL(message, SVANTE_ERROR_UNSUPPORTED,
                "%s is for a cell with %s, but this one has %s%s", asked->name,
                axes_phrase[asked->periodic_axes],
                axes_phrase[cell_periodic_axes(&solver->particles->cell)],
                asked->kind == DIPOLAR_DIRECT
                    ? "; give a number of replicas, or choose another method"
                    : "");
}

svante_status solver_method(svante_coulomb *solver,
                            const struct method **method)
{
    const svante_particles *particles = solver->particles;
    struct message *message = &solver->context->message;

    if (!solver->remote)
        TRY(store_check_positions(particles, "particles"));
    if (solver_sources(solver) == SVANTE_SOURCES_AUTO)
        return FAIL(message, SVANTE_ERROR_STATE,
                    "the particles have both charges and dipoles; say which to "
                    "sum with svante_coulomb_set_sources");
    if (solver->part != SVANTE_COULOMB_WHOLE &&
        (particles->cell.periodic != ALL_PERIODIC ||
         solver_sources(solver) != SVANTE_SOURCES_CHARGES))
        return FAIL(message, SVANTE_ERROR_UNSUPPORTED,
                    "the long-range part can be had alone only for charges in "
                    "a cell with three periodic axes");
    *method = first_fitting(solver, false);
    if (!*method)
        *method = first_fitting(solver, true);
    return *method ? SVANTE_OK : explain_no_method(solver);
}

bool has_few_pairs(const svante_coulomb *solver, int64_t targets)
{
    return targets <= MAX_SAMPLE ||
           (double)targets * (double)solver->particles->count <=
               few_pairs[solver->context->backend.module != NULL];
}

/* A far stray would cost the frame of a sum over all pairs its digits. */
const struct method *exact_method(const svante_coulomb *solver, int64_t targets,
                                  bool strays)
{
    const int axes = cell_periodic_axes(&solver->particles->cell);

    if (solver_sources(solver) != SVANTE_SOURCES_CHARGES || axes > 1 ||
        (first_fitting(solver, true) &&
         (strays || !has_few_pairs(solver, targets))))
        return &ewald_method;
    return axes ? &mmm1d_method : &direct_method;
}
