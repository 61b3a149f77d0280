/* From the settings and the resolved terms to the jobs of a step's kernels. */
#include "dynamics/dynamics.h"

#include <string.h>

/* In standard deviations. */
#define WHOLE_NOISE 6

static double *values_of(const svante_dynamics *dynamics,
                         svante_property property)
{
    return dynamics->particles->values[property].data;
}

/* To pass through another particle or a wall, or across half the cell, is to
 * blow up. */
static double longest_move(const svante_dynamics *dynamics,
                           const struct stage *stage)
{
    double sigma = 0.0;

    for (const struct pair_term *term = dynamics->pair_terms; term;
         term = term->next)
        sigma = fmax(sigma, term->members > 1 ? term->largest.sigma : 0.0);
    for (int n = 0; n < dynamics->around.walls; n++)
        sigma = fmax(sigma, dynamics->around.wall[n].sigma);
    if (sigma > 0.0)
        return sigma;
    return dynamics->solver || dynamics->bonded_layout.count > 0
               ? fmin(sqrt(stage->periods.safe_sq), LONGEST_EDGE)
               : LONGEST_EDGE;
}

static bool has_field(const svante_dynamics *dynamics)
{
    return vector_length(dynamics->around.field) > 0.0;
}

static double barostat_yield(const struct settings *settings)
{
    return settings->compressibility * (double)settings->barostat_interval *
           settings->time_step / settings->barostat_time;
}

/* It tames a cell that is far from its size, and leaves the noise whole. */
static double most_squeeze(const svante_dynamics *dynamics)
{
    const struct settings *settings = &dynamics->settings;
    const double(*vector)[3] = dynamics->cell.vector;
    double normal[3];

    cross3(vector[0], vector[1], normal);

    const double noise =
        sqrt(2 * settings->boltzmann * settings->temperature *
             barostat_yield(settings) / fabs(dot3(normal, vector[2]))) /
        3;

    return fmin(fmax(WHOLE_NOISE * noise, TIGHTEST_SQUEEZE), WIDEST_SQUEEZE);
}

double most_shrinking(const svante_dynamics *dynamics)
{
    return dynamics->settings.barostat_interval > 0
               ? 1.001 * MOST_STRAY * exp(most_squeeze(dynamics))
               : 1.0;
}

static void lay_out_leapfrog(svante_dynamics *dynamics,
                             const struct stage *stage)
{
    const struct settings *settings = &dynamics->settings;
    const struct constraint_layout *layout = &dynamics->constraint_layout;
    const struct buffer *held = layout->memory;
    const int64_t count = dynamics->particles->count;
    struct leapfrog_job *job = &dynamics->job;

    *job = (struct leapfrog_job){
        .stage = *stage,
        .count = count,
        .trios = layout->waters ? layout->trios : divide_up(count, 3),
        .trio = layout->waters ? held[CONSTRAINT_TRIOS].data : NULL,
        .shapes = held[CONSTRAINT_SHAPES].data,
        .links = {layout->links, layout->bundles, held[CONSTRAINT_LINKS].data,
                  held[CONSTRAINT_BUNDLES].data, held[CONSTRAINT_ROUNDS].data,
                  layout->pulls.data, settings->tolerance},
        .position = values_of(dynamics, SVANTE_POSITION),
        .step = values_of(dynamics, SVANTE_STEP),
        .velocity = values_of(dynamics, SVANTE_VELOCITY),
        .force = values_of(dynamics, SVANTE_FORCE),
        .previous = dynamics->memory[DYNAMICS_PREVIOUS].data,
        .mass = dynamics->frozen > 0
                    ? dynamics->memory[DYNAMICS_MOVING_MASS].data
                    : values_of(dynamics, SVANTE_MASS),
        .charge =
            has_field(dynamics) ? values_of(dynamics, SVANTE_CHARGE) : NULL,
        .id = dynamics->particles->values[SVANTE_ID].data,
        .time_step = settings->time_step,
        .kick = square(settings->time_step) / settings->inertia,
        .longest_move = longest_move(dynamics, stage),
        .seed = (uint64_t)settings->seed};
    memcpy(job->field, dynamics->around.field, sizeof job->field);
    if (settings->thermostat || settings->removes_drift || job->charge)
        job->tallies = dynamics->memory[DYNAMICS_TALLIES].data;
    if (settings->thermostat == SVANTE_THERMOSTAT_LANGEVIN) {
        job->friction =
            -expm1(-settings->time_step / settings->thermostat_time);
        job->noise =
            sqrt(job->friction * (2 - job->friction) * settings->boltzmann *
                 settings->temperature * job->kick);
    }
}

static svante_status lay_out_books(svante_dynamics *dynamics,
                                   const struct stage *stage)
{
    const struct settings *settings = &dynamics->settings;
    struct books_job *job = &dynamics->books_job;
    struct lattice lattice = {.volume = NAN};

    if (dynamics->cell.periodic == ALL_PERIODIC)
        TRY(cell_lattice(&dynamics->cell, &lattice, dynamics->message));
    *job = (struct books_job){
        .stage = *stage,
        .tallies = dynamics->memory[DYNAMICS_TALLIES].data,
        .energy = values_of(dynamics, SVANTE_ENERGY),
        .virial = values_of(dynamics, SVANTE_VIRIAL),
        .kick = dynamics->job.kick,
        .total_mass = dynamics->total_mass,
        .volume = lattice.volume,
        .freedom = degrees_of_freedom(dynamics),
        .seed = (uint64_t)settings->seed,
        .removes_drift = settings->removes_drift &&
                         dynamics->total_mass > 0.0 &&
                         settings->thermostat != SVANTE_THERMOSTAT_LANGEVIN,
        .rescales = settings->thermostat == SVANTE_THERMOSTAT_RESCALE,
        .has_coulomb = dynamics->solver && dynamics->particles->count > 0,
        .thermal_energy = settings->boltzmann * settings->temperature,
        .pressure = settings->pressure};
    if (job->rescales)
        job->memory = exp(-settings->time_step / settings->thermostat_time);
    if (settings->barostat_interval > 0) {
        job->yield = barostat_yield(settings);
        job->most_squeeze = most_squeeze(dynamics);
    }
    for (const struct pair_term *term = dynamics->pair_terms; term;
         term = term->next) {
        job->tail_energy += term->tail_energy;
        job->tail_virial += term->tail_virial;
    }
    return SVANTE_OK;
}

/* Beside the Coulomb forces, the other terms have an array of their own. */
static svante_status lay_out_terms(svante_dynamics *dynamics,
                                   const struct stage *stage)
{
    const struct bonded_layout *bonded = &dynamics->bonded_layout;
    const struct pair_setting setting = {
        *stage,          &dynamics->cell,
        &dynamics->room, dynamics->job.position,
        dynamics->wide,  most_shrinking(dynamics)};
    struct buffer *side = dynamics->memory + DYNAMICS_SIDE;
    const bool is_pushed = dynamics->around.walls > 0 || has_field(dynamics);

    dynamics->external_job =
        (struct external_job){.stage = *stage,
                              .around = dynamics->around,
                              .count = is_pushed ? dynamics->job.count : 0,
                              .position = dynamics->job.position,
                              .mass = dynamics->job.mass,
                              .charge = dynamics->job.charge};
    dynamics->side_terms = (bonded->count > 0) + is_pushed;
    for (struct pair_term *term = dynamics->pair_terms; term; term = term->next)
        if (term->members > 0) {
            TRY(pair_term_lay_out(dynamics->backend, &dynamics->pair_ops, term,
                                  &setting));
            dynamics->side_terms++;
        }
    dynamics->bonded_job =
        (struct bonded_job){.stage = *stage,
                            .terms = bonded->count,
                            .particles = dynamics->job.count,
                            .term = bonded->terms.data,
                            .corner_start = bonded->corner_start.data,
                            .corner_list = bonded->corner_list.data,
                            .corner_force = bonded->corner_force.data,
                            .position = dynamics->job.position};
    if (!dynamics->books_job.has_coulomb || dynamics->side_terms == 0)
        return SVANTE_OK;
    TRY(buffer_reserve(dynamics->backend, side, vector_bytes(dynamics)));
    dynamics->job.side = side->data;
    return dynamics->backend->ops->zero(dynamics->backend, side->data,
                                        vector_bytes(dynamics));
}

svante_status lay_out_jobs(svante_dynamics *dynamics)
{
    static const svante_property used[] = {SVANTE_STEP,   SVANTE_VELOCITY,
                                           SVANTE_FORCE,  SVANTE_MASS,
                                           SVANTE_ENERGY, SVANTE_VIRIAL};
    struct backend *backend = dynamics->backend;
    struct stage stage = {.books = dynamics->memory[DYNAMICS_BOOKS].data,
                          .bulletin = dynamics->bulletin,
                          .first_fault = backend->fault,
                          .scratch = dynamics->memory[DYNAMICS_SCRATCH].data};

    dynamics->laid_out = false;
    for (int n = 0; n < COUNT_OF(used); n++)
        TRY(store_require(dynamics->particles, used[n]));
    if (has_field(dynamics))
        TRY(store_require(dynamics->particles, SVANTE_CHARGE));
    TRY(buffer_reserve_zeroed(backend, dynamics->memory + DYNAMICS_PREVIOUS,
                              vector_bytes(dynamics)));
    TRY(find_periods(&dynamics->cell, most_shrinking(dynamics), &stage.periods,
                     dynamics->message));
    lay_out_leapfrog(dynamics, &stage);
    TRY(lay_out_books(dynamics, &stage));
    TRY(lay_out_terms(dynamics, &stage));
    dynamics->laid_out = true;
    dynamics->layouts++;
    dynamics->releases = backend->releases;
    return SVANTE_OK;
}
