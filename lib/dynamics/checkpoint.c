/* Checkpoints; svante-checkpoint(5) has the format. Each function here both
 * writes its records and reads them. */
#include "core/atomic_file.h"
#include "dynamics/dynamics.h"

#include <errno.h>
#include <string.h>

static const struct archive_kind checkpoint_kind = {"SVANTECP", 1};

static bool is_reading(const struct archive *archive)
{
    return !archive->stream;
}

static svante_status archive_cell(struct archive *archive, const char *key,
                                  struct cell *cell)
{
    struct message why;

    ARCHIVE(archive, key, cell->vector);
    ARCHIVE_WITHIN(archive, "periodic", cell->periodic, 0, ALL_PERIODIC);
    return cell_check(cell, &why) ? archive_refuse(archive, key) : SVANTE_OK;
}

/* A property that was never set has an empty record. */
static svante_status archive_property(struct archive *archive,
                                      svante_particles *particles,
                                      svante_property property)
{
    const struct property_info *info = property_infos + property;
    const size_t whole =
        (size_t)(particles->count * info->width) * sizeof(double);
    size_t bytes = particles->values[property].data ? whole : 0;
    void *copy = NULL;
    svante_status status =
        bytes ? store_download(particles, property, &copy) : SVANTE_OK;
    const void *values = copy;

    if (status == SVANTE_OK)
        status = archive_view(archive, info->subject.name, &values, &bytes);
    free(copy);
    if (status != SVANTE_OK || !is_reading(archive) ||
        (bytes == 0 && property != SVANTE_POSITION))
        return status;
    if (bytes != whole)
        return archive_refuse(archive, info->subject.name);
    return svante_particles_set(particles, property, values,
                                store_array(particles, property).type,
                                SVANTE_HOST, 0, 0);
}

static svante_status archive_store(struct archive *archive,
                                   svante_particles *particles)
{
    static const svante_property kept[] = {
        SVANTE_POSITION, SVANTE_ID,      SVANTE_CHARGE,
        SVANTE_DIPOLE,   SVANTE_MASS,    SVANTE_VELOCITY,
        SVANTE_FORCE,    SVANTE_SPECIES, SVANTE_STEP};

    ARCHIVE_WITHIN(archive, "count", particles->count, 0, MAX_PARTICLES);
    TRY(archive_cell(archive, "cell", &particles->cell));
    for (int n = 0; n < COUNT_OF(kept); n++)
        TRY(archive_property(archive, particles, kept[n]));
    return SVANTE_OK;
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
    ARCHIVE(archive, "tolerance", s.tolerance);
    if (!is_reading(archive))
        return SVANTE_OK;
    dynamics->settings = s;
    TRY(svante_dynamics_set_units(dynamics, s.inertia, s.boltzmann));
    TRY(svante_dynamics_set_time_step(dynamics, s.time_step));
    TRY(svante_dynamics_set_thermostat(dynamics, s.thermostat, s.temperature,
                                       s.thermostat_time));
    return svante_dynamics_set_barostat(dynamics, s.pressure, s.compressibility,
                                        s.barostat_time, s.barostat_interval);
}

static svante_status archive_pair_terms(struct archive *archive,
                                        svante_dynamics *dynamics)
{
    const struct pair_term *next = dynamics->pair_terms;

    for (;; next = next ? next->next : NULL) {
        struct pair_term term = next ? *next : (struct pair_term){0};
        bool more = next != NULL;

        ARCHIVE_WITHIN(archive, "pair_term", more, 0, 1);
        if (!more)
            return SVANTE_OK;
        ARCHIVE_WITHIN(archive, "form", term.form, 0, SVANTE_WCA);
        ARCHIVE_WITHIN(archive, "mixing", term.mixing, 0, SVANTE_MIX_GEOMETRIC);
        ARCHIVE(archive, "cutoff", term.cutoff);
        TRY(listed_archive(archive, &species_pair_shape, &term.given));
        if (is_reading(archive))
            TRY(svante_dynamics_add_pairs(
                dynamics, term.form, term.mixing, term.cutoff, term.given.count,
                term.given.ids, term.given.parameters));
    }
}

/* Adding a wall again would round its direction anew. */
static svante_status archive_surroundings(struct archive *archive,
                                          svante_dynamics *dynamics)
{
    struct externals *around = &dynamics->around;
    const void *frozen = dynamics->frozen_species.data;
    size_t bytes = dynamics->frozen_species.used;

    ARCHIVE_WITHIN(archive, "walls", around->walls, 0, MOST_WALLS);
    for (int n = 0; n < around->walls; n++) {
        struct wall *wall = around->wall + n;

        ARCHIVE_WITHIN(archive, "shape", wall->shape, 0, SVANTE_WALL_SPHERE);
        ARCHIVE(archive, "point", wall->point);
        ARCHIVE(archive, "direction", wall->direction);
        ARCHIVE(archive, "radius", wall->radius);
        ARCHIVE(archive, "epsilon", wall->epsilon);
        ARCHIVE(archive, "sigma", wall->sigma);
        TRY(check_wall(dynamics, wall));
    }
    ARCHIVE(archive, "field", around->field);
    TRY(archive_view(archive, "frozen", &frozen, &bytes));
    if (!is_reading(archive))
        return SVANTE_OK;
    TRY(svante_dynamics_set_field(dynamics, around->field));
    return svante_dynamics_set_frozen(
        dynamics, (int64_t)(bytes / sizeof(int64_t)), frozen);
}

static svante_status archive_terms(struct archive *archive,
                                   svante_dynamics *dynamics)
{
    struct listed list = dynamics->constraints;

    TRY(listed_archive(archive, &constraint_shape, &list));
    if (is_reading(archive))
        TRY(svante_dynamics_set_constraints(dynamics, list.count, list.ids,
                                            list.parameters,
                                            dynamics->settings.tolerance));
    for (svante_bonded_form form = 0; form < (int)BONDED_FORMS; form++) {
        list = dynamics->bonded[form];
        TRY(listed_archive(archive, bonded_shapes + form, &list));
        if (is_reading(archive))
            TRY(svante_dynamics_set_bonded(dynamics, form, list.count, list.ids,
                                           list.parameters));
    }
    TRY(archive_pair_terms(archive, dynamics));
    return exclusions_archive(archive, "pair_exclusions",
                              &dynamics->exclusions);
}

/* A plan that was tuned for the other kind of device would be slow here. */
static svante_status archive_solver(struct archive *archive,
                                    svante_dynamics *dynamics)
{
    const bool on_gpu = dynamics->backend->module != NULL;
    bool present = dynamics->solver != NULL, was_on_gpu = on_gpu;

    ARCHIVE_WITHIN(archive, "gpu", was_on_gpu, 0, 1);
    ARCHIVE_WITHIN(archive, "coulomb", present, 0, 1);
    if (!present)
        return SVANTE_OK;
    if (!dynamics->solver)
        TRY(svante_coulomb_create(dynamics->particles, &dynamics->solver));
    TRY(drive_archive(archive, dynamics->solver));
    if (was_on_gpu != on_gpu && !dynamics->solver->plan_loaded)
        dynamics->solver->plan.method = NULL;
    return SVANTE_OK;
}

static svante_status archive_run(struct archive *archive,
                                 svante_dynamics *dynamics)
{
    struct books books = dynamics->bulletin->books;
    bool started = !needs_start(dynamics);
    bool judged =
        dynamics->judged_charges == dynamics->particles->charge_revision;
    int64_t callbacks =
        force_callback_count(dynamics) + !!dynamics->constrainer.constraints;

    ARCHIVE_WITHIN(archive, "step", dynamics->step, 0, LAST_STEP);
    ARCHIVE_WITHIN(archive, "restless_until", dynamics->restless_until, 0,
                   LAST_STEP + REVIEW_INTERVAL);
    ARCHIVE_WITHIN(archive, "origin_step", dynamics->origin_step, 0,
                   dynamics->step);
    ARCHIVE(archive, "origin_time", dynamics->origin_time);
    ARCHIVE_WITHIN(archive, "started", started, 0, 1);
    ARCHIVE_WITHIN(archive, "judged", judged, 0, 1);
    ARCHIVE_WITHIN(archive, "overlapping", dynamics->overlapping, 0, 1);
    ARCHIVE_WITHIN(archive, "callbacks", callbacks, 0, INT32_MAX);
    TRY(archive_cell(archive, "kernel_cell", &dynamics->cell));
    ARCHIVE(archive, "scale", books.scale);
    ARCHIVE(archive, "room_low", dynamics->room.low);
    ARCHIVE(archive, "room_high", dynamics->room.high);
    ARCHIVE(archive, "work", books.work);
    ARCHIVE(archive, "motion", books.motion);
    ARCHIVE(archive, "callers_virial", books.callers_virial);
    if (!is_reading(archive))
        return SVANTE_OK;
    if (!(fabs(log(books.scale)) < 2 * WIDEST_SQUEEZE) ||
        dynamics->cell.periodic != dynamics->particles->cell.periodic)
        return archive_refuse(archive, "scale");
    note_whole_step(dynamics);
    dynamics->started = started;
    dynamics->judged_charges =
        judged ? dynamics->particles->charge_revision : -1;
    dynamics->callbacks_owed = callbacks;
    dynamics->room_mark = dynamics->particles->times_set[SVANTE_POSITION];
    dynamics->shown_cell = dynamics->particles->cell;
    books.step = books.moved = dynamics->step;
    books.per_scale = 1 / books.scale;
    return write_books(dynamics, &books);
}

static svante_status archive_all(struct archive *archive,
                                 svante_dynamics *dynamics,
                                 const void *attachment, size_t bytes)
{
    TRY(archive_view(archive, "attachment", &attachment, &bytes));
    TRY(archive_store(archive, dynamics->particles));
    TRY(archive_settings(archive, dynamics));
    TRY(archive_terms(archive, dynamics));
    TRY(archive_surroundings(archive, dynamics));
    TRY(archive_solver(archive, dynamics));
    return archive_run(archive, dynamics);
}

svante_status svante_dynamics_save(svante_dynamics *dynamics, const char *path,
                                   const void *attachment, int64_t bytes)
{
    struct atomic_file file;
    struct archive archive;

    TRY(require_between_steps(dynamics));
    if (!path)
        return FAIL_NULL(dynamics->message, path);
    if (bytes < 0 || (bytes > 0 && !attachment))
        return FAIL(dynamics->message, SVANTE_ERROR_ARGUMENT,
                    "the attachment is NULL, or its size is negative");
    TRY(require_sound(dynamics));
    TRY(prepare_motion(dynamics));
    TRY(check_run(dynamics));
    TRY(atomic_open(&file, path, dynamics->message));
    archive_start_writing(&archive, checkpoint_kind, file.stream,
                          dynamics->message);

    const svante_status status =
        archive_all(&archive, dynamics, attachment, (size_t)bytes);

    if (status != SVANTE_OK) {
        atomic_discard(&file);
        return status;
    }
    archive_finish_writing(&archive);
    return atomic_commit(&file, dynamics->message);
}

/* The rest of a file that is no checkpoint is not read. */
static svante_status read_stream(FILE *stream, const char *path,
                                 struct growing *data, struct message *message)
{
    char block[1 << 16];

    for (size_t got; (got = fread(block, 1, sizeof block, stream)) > 0;) {
        TRY(growing_append(data, block, got, message));
        if (strncmp(data->data, checkpoint_kind.magic,
                    (size_t)smaller((int64_t)data->used, 8)) != 0)
            break;
    }
    return ferror(stream) ? FAIL(message, SVANTE_ERROR_IO,
                                 "%s: cannot read: %s", path, strerror(errno))
                          : SVANTE_OK;
}

static svante_status open_checkpoint(svante_context *context, const char *path,
                                     struct growing *data,
                                     struct archive *archive)
{
    struct message *message = &context->message;

    if (!path)
        return FAIL_NULL(message, path);

    FILE *stream = fopen(path, "re");

    if (!stream)
        return FAIL(message, SVANTE_ERROR_IO, "%s: cannot open: %s", path,
                    strerror(errno));

    const svante_status status = read_stream(stream, path, data, message);

    (void)fclose(stream);
    TRY(status);
    return archive_start_reading(archive, checkpoint_kind, data->data,
                                 data->used, path, message);
}

svante_status svante_dynamics_load(svante_context *context, const char *path,
                                   svante_particles **particles,
                                   svante_coulomb **solver,
                                   svante_dynamics **dynamics)
{
    struct growing data = {0};
    struct archive archive;
    svante_particles *store = NULL;
    svante_dynamics *made = NULL;

    if (!context)
        return SVANTE_ERROR_ARGUMENT;
    if (!particles || !solver || !dynamics)
        return FAIL_NULL(&context->message, a result);

    svante_status status = open_checkpoint(context, path, &data, &archive);

    if (status == SVANTE_OK)
        status = svante_particles_create(context, 0, &store);
    if (status == SVANTE_OK)
        status = svante_dynamics_create(store, &made);
    if (status == SVANTE_OK)
        status = archive_all(&archive, made, NULL, 0);
    free(data.data);
    if (status != SVANTE_OK) {
        svante_dynamics_destroy(made);
        svante_particles_destroy(store);
        return status;
    }
    if (made->solver)
        made->solver->references++;
    *particles = store;
    *solver = made->solver;
    *dynamics = made;
    return SVANTE_OK;
}

svante_status svante_checkpoint_read_attachment(svante_context *context,
                                                const char *path,
                                                const void **attachment,
                                                int64_t *bytes)
{
    struct growing data = {0}, kept = {0};
    struct archive archive;
    const void *found = NULL;
    size_t size = 0;

    if (!context)
        return SVANTE_ERROR_ARGUMENT;
    if (!attachment || !bytes)
        return FAIL_NULL(&context->message, a result);

    svante_status status = open_checkpoint(context, path, &data, &archive);

    if (status == SVANTE_OK)
        status = archive_view(&archive, "attachment", &found, &size);
    if (status == SVANTE_OK)
        status = growing_append(&kept, found, size, &context->message);
    free(data.data);
    TRY(status);
    free(context->attachment);
    *attachment = context->attachment = kept.data;
    *bytes = (int64_t)size;
    return SVANTE_OK;
}
