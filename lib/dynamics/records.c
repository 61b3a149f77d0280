/* The records of a checkpoint, which svante-checkpoint(5) lists. Each function
 * both writes its records and reads them. Their keys and the meaning of their
 * numbers are kept for good. */
#include "core/archive.h"
#include "dynamics/dynamics.h"

static svante_status archive_property(struct archive *archive, const char *key,
                                      svante_particles *particles,
                                      svante_property property)
{
    const size_t bytes =
        (size_t)(particles->count * property_infos[property].width) *
        sizeof(double);
    void *copy = NULL;

    if (!archive_has(archive, key,
                     bytes > 0 && particles->values[property].data))
        return SVANTE_OK;

    svante_status status = archive_is_reading(archive)
                               ? SVANTE_OK
                               : store_download(particles, property, &copy);
    const void *values = copy;

    if (status == SVANTE_OK)
        status = archive_array(archive, key, &values, bytes);
    free(copy);
    if (status != SVANTE_OK || !archive_is_reading(archive))
        return status;
    return svante_particles_set(particles, property, values,
                                store_array(particles, property).type,
                                SVANTE_HOST, 0, 0);
}

static svante_status archive_store(struct archive *archive,
                                   svante_particles *particles)
{
    static const struct {
        const char *key;
        svante_property property;
    } kept[] = {{"position", SVANTE_POSITION}, {"id", SVANTE_ID},
                {"charge", SVANTE_CHARGE},     {"dipole", SVANTE_DIPOLE},
                {"mass", SVANTE_MASS},         {"velocity", SVANTE_VELOCITY},
                {"force", SVANTE_FORCE},       {"species", SVANTE_SPECIES},
                {"step_vector", SVANTE_STEP}};
    struct cell *cell = &particles->cell;

    ARCHIVE_WITHIN(archive, "count", particles->count, 0, MAX_PARTICLES);
    ARCHIVE(archive, "cell", cell->vector);
    ARCHIVE_WITHIN(archive, "periodic", cell->periodic, 0, ALL_PERIODIC);
    TRY(cell_check(cell, archive->message));
    for (int n = 0; n < COUNT_OF(kept); n++)
        TRY(archive_property(archive, kept[n].key, particles,
                             kept[n].property));
    /* So a count that the file does not fill gets no further. */
    return store_check_positions(particles, "particles");
}

static svante_status archive_settings(struct archive *archive,
                                      svante_dynamics *dynamics)
{
    struct settings s = dynamics->settings;

    ARCHIVE(archive, "inertia", s.inertia);
    ARCHIVE(archive, "boltzmann", s.boltzmann);
    ARCHIVE(archive, "time_step", s.time_step);
    ARCHIVE(archive, "seed", s.seed);
    ARCHIVE_WITHIN(archive, "thermostat", s.thermostat, 0,
                   SVANTE_THERMOSTAT_LANGEVIN);
    ARCHIVE(archive, "temperature", s.temperature);
    ARCHIVE(archive, "thermostat_time", s.thermostat_time);
    ARCHIVE(archive, "pressure", s.pressure);
    ARCHIVE(archive, "compressibility", s.compressibility);
    ARCHIVE(archive, "barostat_time", s.barostat_time);
    ARCHIVE(archive, "barostat_interval", s.barostat_interval);
    ARCHIVE_WITHIN(archive, "removes_drift", s.removes_drift, 0, 1);
    ARCHIVE_WITHIN(archive, "pair_precision", s.precision, 0,
                   SVANTE_PRECISION_DOUBLE);
    if (!archive_is_reading(archive))
        return SVANTE_OK;
    dynamics->settings = s;
    TRY(svante_dynamics_set_units(dynamics, s.inertia, s.boltzmann));
    TRY(svante_dynamics_set_time_step(dynamics, s.time_step));
    TRY(svante_dynamics_set_thermostat(dynamics, s.thermostat, s.temperature,
                                       s.thermostat_time));
    return svante_dynamics_set_barostat(dynamics, s.pressure, s.compressibility,
                                        s.barostat_time, s.barostat_interval);
}

/* One that is read points into the archive, and is unchecked. */
static svante_status archive_list(struct archive *archive,
                                  const struct list_shape *shape,
                                  struct listed *list)
{
    const void *ids = list->ids, *parameters = list->parameters;

    TRY(archive_items(archive, shape->key, &ids,
                      (size_t)shape->ids * sizeof *list->ids, &list->count));
    TRY(archive_array(archive, "parameters", &parameters,
                      (size_t)(list->count * shape->parameters) *
                          sizeof *list->parameters));
    list->ids = ids;
    list->parameters = parameters;
    return SVANTE_OK;
}

static svante_status archive_constraints(struct archive *archive,
                                         svante_dynamics *dynamics)
{
    struct listed list = dynamics->constraints;
    double tolerance = dynamics->settings.tolerance;

    if (!archive_has(archive, constraint_shape.key, list.count > 0))
        return SVANTE_OK;
    TRY(archive_list(archive, &constraint_shape, &list));
    ARCHIVE(archive, "tolerance", tolerance);
    if (!archive_is_reading(archive))
        return SVANTE_OK;
    return svante_dynamics_set_constraints(dynamics, list.count, list.ids,
                                           list.parameters, tolerance);
}

static svante_status archive_bonded(struct archive *archive,
                                    svante_dynamics *dynamics)
{
    for (svante_bonded_form form = 0; form < (int)BONDED_FORMS; form++) {
        struct listed list = dynamics->bonded[form];

        if (!archive_has(archive, bonded_shapes[form].key, list.count > 0))
            continue;
        TRY(archive_list(archive, bonded_shapes + form, &list));
        if (archive_is_reading(archive))
            TRY(svante_dynamics_set_bonded(dynamics, form, list.count, list.ids,
                                           list.parameters));
    }
    return SVANTE_OK;
}

static svante_status archive_pair_terms(struct archive *archive,
                                        svante_dynamics *dynamics)
{
    for (const struct pair_term *next = dynamics->pair_terms;
         archive_has(archive, "pair_term", next);
         next = next ? next->next : NULL) {
        struct pair_term term = next ? *next : (struct pair_term){0};

        ARCHIVE_WITHIN(archive, "pair_term", term.form, 0, SVANTE_WCA);
        ARCHIVE_WITHIN(archive, "mixing", term.mixing, 0, SVANTE_MIX_GEOMETRIC);
        ARCHIVE(archive, "cutoff", term.cutoff);
        TRY(archive_list(archive, &species_pair_shape, &term.given));
        if (archive_is_reading(archive))
            TRY(svante_dynamics_add_pairs(
                dynamics, term.form, term.mixing, term.cutoff, term.given.count,
                term.given.ids, term.given.parameters));
    }
    return exclusions_archive(archive, "pair_exclusions",
                              &dynamics->exclusions);
}

/* Adding a wall again would round its direction anew. */
static svante_status archive_walls(struct archive *archive,
                                   svante_dynamics *dynamics)
{
    struct externals *around = &dynamics->around;

    for (int32_t n = 0;
         n < MOST_WALLS && archive_has(archive, "wall", n < around->walls);
         n++) {
        struct wall *wall = around->wall + n;

        ARCHIVE_WITHIN(archive, "wall", wall->shape, 0, SVANTE_WALL_SPHERE);
        ARCHIVE(archive, "point", wall->point);
        ARCHIVE(archive, "direction", wall->direction);
        ARCHIVE(archive, "radius", wall->radius);
        ARCHIVE(archive, "epsilon", wall->epsilon);
        ARCHIVE(archive, "sigma", wall->sigma);
        TRY(check_wall(dynamics, wall));
        around->walls += archive_is_reading(archive);
    }
    return SVANTE_OK;
}

static svante_status archive_surroundings(struct archive *archive,
                                          svante_dynamics *dynamics)
{
    const void *frozen = dynamics->frozen_species.data;
    int64_t count = (int64_t)(dynamics->frozen_species.used / sizeof(int64_t));

    TRY(archive_walls(archive, dynamics));
    ARCHIVE(archive, "field", dynamics->around.field);
    TRY(archive_items(archive, "frozen", &frozen, sizeof(int64_t), &count));
    if (!archive_is_reading(archive))
        return SVANTE_OK;
    TRY(svante_dynamics_set_field(dynamics, dynamics->around.field));
    return svante_dynamics_set_frozen(dynamics, count, frozen);
}

/* A plan that was tuned for the other kind of device would be slow here. */
static svante_status archive_solver(struct archive *archive,
                                    svante_dynamics *dynamics)
{
    const bool on_gpu = dynamics->backend->module != NULL;
    bool was_on_gpu = on_gpu;

    if (!archive_has(archive, "coulomb_on_gpu", dynamics->solver))
        return SVANTE_OK;
    ARCHIVE_WITHIN(archive, "coulomb_on_gpu", was_on_gpu, 0, 1);
    if (!dynamics->solver)
        TRY(svante_coulomb_create(dynamics->particles, &dynamics->solver));
    TRY(drive_archive(archive, dynamics->solver));
    if (was_on_gpu != on_gpu && !dynamics->solver->plan_loaded)
        dynamics->solver->plan.method = NULL;
    return SVANTE_OK;
}

/* What the kernels are laid out for, which decides the order of their sums. */
static svante_status archive_layout(struct archive *archive,
                                    svante_dynamics *dynamics, double *scale)
{
    struct cell kernels = dynamics->cell;
    struct room *room = &dynamics->room;

    if (archive_is_reading(archive))
        kernels = dynamics->shown_cell = dynamics->particles->cell;
    if (archive_has(archive, "scale", *scale != 1.0)) {
        ARCHIVE(archive, "scale", *scale);
        ARCHIVE(archive, "unscaled_cell", kernels.vector);
    }
    ARCHIVE(archive, "room_low", room->low);
    ARCHIVE(archive, "room_high", room->high);
    ARCHIVE_WITHIN(archive, "overlapping", dynamics->overlapping, 0, 1);
    if (!archive_is_reading(archive))
        return SVANTE_OK;
    if (!(fabs(log(*scale)) < 2 * WIDEST_SQUEEZE))
        return archive_refuse(archive, "scale");
    for (int k = 0; k < 9; k++)
        if (*scale * kernels.vector[k / 3][k % 3] !=
            dynamics->shown_cell.vector[k / 3][k % 3])
            return archive_refuse(archive, "unscaled_cell");
    for (int i = 0; i < 3; i++)
        if (!(room->low[i] <= room->high[i]))
            return archive_refuse(archive, "room_high");
    dynamics->cell = kernels;
    dynamics->room_mark = dynamics->particles->times_set[SVANTE_POSITION];
    return SVANTE_OK;
}

/* As nine numbers. */
static svante_status archive_symmetric(struct archive *archive, const char *key,
                                       double tensor[SYMMETRIC])
{
    double by_rows[9];

    for (int k = 0; k < 9; k++)
        by_rows[k] = tensor_entry(tensor, k);
    ARCHIVE(archive, key, by_rows);
    for (int k = 0; k < SYMMETRIC; k++)
        tensor[k] = by_rows[3 * row_of(k) + column_of(k)];
    return SVANTE_OK;
}

static svante_status archive_books(struct archive *archive,
                                   svante_dynamics *dynamics)
{
    struct books books = dynamics->bulletin->books;

    ARCHIVE(archive, "work", books.work);
    ARCHIVE(archive, "kinetic", books.motion[MOTION_KINETIC]);
    TRY(archive_symmetric(archive, "kinetic_tensor",
                          books.motion + MOTION_TENSOR));
    TRY(archive_symmetric(archive, "constraint_virial",
                          books.motion + MOTION_VIRIAL));
    ARCHIVE(archive, "callers_virial", books.callers_virial);
    TRY(archive_layout(archive, dynamics, &books.scale));
    if (!archive_is_reading(archive))
        return SVANTE_OK;
    books.step = books.moved = dynamics->step;
    books.per_scale = 1 / books.scale;
    return write_books(dynamics, &books);
}

static svante_status archive_run(struct archive *archive,
                                 svante_dynamics *dynamics)
{
    bool started = !needs_start(dynamics);
    bool judged =
        dynamics->judged_charges == dynamics->particles->charge_revision;
    int64_t callbacks =
        force_callback_count(dynamics) + !!dynamics->constrainer.constraints;

    ARCHIVE_WITHIN(archive, "step", dynamics->step, 0, LAST_STEP);
    ARCHIVE_WITHIN(archive, "origin_step", dynamics->origin_step, 0,
                   dynamics->step);
    ARCHIVE(archive, "origin_time", dynamics->origin_time);
    ARCHIVE_WITHIN(archive, "started", started, 0, 1);
    ARCHIVE_WITHIN(archive, "judged", judged, 0, 1);
    ARCHIVE_WITHIN(archive, "restless_until", dynamics->restless_until, 0,
                   LAST_STEP + REVIEW_INTERVAL);
    ARCHIVE_WITHIN(archive, "callbacks", callbacks, 0, INT32_MAX);
    TRY(archive_books(archive, dynamics));
    if (!archive_is_reading(archive))
        return SVANTE_OK;
    /* This refuses whatever could not have been saved. */
    TRY(prepare_motion(dynamics));
    note_whole_step(dynamics);
    dynamics->started = started;
    dynamics->judged_charges =
        judged ? dynamics->particles->charge_revision : -1;
    dynamics->callbacks_owed = callbacks;
    return SVANTE_OK;
}

svante_status archive_dynamics(struct archive *archive,
                               svante_dynamics *dynamics)
{
    TRY(archive_store(archive, dynamics->particles));
    TRY(archive_settings(archive, dynamics));
    TRY(archive_constraints(archive, dynamics));
    TRY(archive_bonded(archive, dynamics));
    TRY(archive_pair_terms(archive, dynamics));
    TRY(archive_surroundings(archive, dynamics));
    TRY(archive_solver(archive, dynamics));
    return archive_run(archive, dynamics);
}
