/* The store's life, count, cell and memory. */
#include "particles/store.h"

#include "particles/array_cpu.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const struct property_info property_infos[PROPERTIES] = {
    [SVANTE_ID] = {{"id"}, 1, .per_particle = true, .step = 1, .integer = true},
    [SVANTE_POSITION] = {{"position"}, 3, .per_particle = true},
    [SVANTE_CHARGE] = {{"charge"}, 1, .per_particle = true},
    [SVANTE_DIPOLE] = {{"dipole"}, 3, .per_particle = true},
    [SVANTE_MASS] = {{"mass"}, 1, .per_particle = true, .start = 1},
    [SVANTE_VELOCITY] = {{"velocity"}, 3, .per_particle = true},
    [SVANTE_FORCE] = {{"force"}, 3, SVANTE_OUTPUT_FORCE, .per_particle = true},
    [SVANTE_TORQUE] = {{"torque"},
                       3,
                       SVANTE_OUTPUT_TORQUE,
                       .per_particle = true},
    [SVANTE_POTENTIAL] = {{"potential"},
                          1,
                          SVANTE_OUTPUT_POTENTIAL,
                          .per_particle = true},
    [SVANTE_FIELD] = {{"field"}, 3, SVANTE_OUTPUT_FIELD, .per_particle = true},
    [SVANTE_ENERGY] = {{"energy"}, 1, .output = SVANTE_OUTPUT_ENERGY},
    [SVANTE_VIRIAL] = {{"virial"}, 9, .output = SVANTE_OUTPUT_VIRIAL},
    [SVANTE_SPECIES] = {{"species"}, 1, .per_particle = true, .integer = true},
    [SVANTE_STEP] = {{"step vector"}, 3, .per_particle = true}};

static size_t property_bytes(svante_property property, int64_t elements)
{
    return (size_t)(elements * property_infos[property].width) * sizeof(double);
}

static struct array property_array(svante_property property, void *data)
{
    const struct property_info *info = &property_infos[property];
    struct array array = packed_array(
        data, info->integer ? SVANTE_INT64 : SVANTE_DOUBLE, info->width);

    array.start = info->start;
    array.step = info->step;
    return array;
}

struct array store_array(const svante_particles *particles,
                         svante_property property)
{
    return property_array(property, particles->values[property].data);
}

int64_t store_elements(const svante_particles *particles,
                       svante_property property)
{
    return property_infos[property].per_particle ? particles->count : 1;
}

static svante_status fill_defaults(svante_particles *particles,
                                   svante_property property, void *data,
                                   int64_t first, int64_t end)
{
    const struct array_copy fill = {.from = property_array(property, NULL),
                                    .to = property_array(property, data),
                                    .first = first,
                                    .count = end - first};

    return particles->staging.ops->copy(&particles->context->backend, &fill);
}

svante_status store_require(svante_particles *particles,
                            svante_property property)
{
    struct backend *backend = &particles->context->backend;
    struct buffer *values = &particles->values[property];
    const int64_t elements = store_elements(particles, property);

    if (values->data || elements == 0)
        return SVANTE_OK;
    TRY(buffer_reserve(backend, values, property_bytes(property, elements)));

    const svante_status status =
        fill_defaults(particles, property, values->data, 0, elements);

    if (status != SVANTE_OK)
        buffer_release(backend, values);
    return status;
}

svante_status store_download(svante_particles *particles,
                             svante_property property, void **values)
{
    const size_t bytes =
        property_bytes(property, store_elements(particles, property) + 1);

    *values = malloc(bytes);
    if (!*values)
        return FAIL_HOST_MEMORY(&particles->context->message, bytes);
    return svante_particles_get(particles, property, *values,
                                store_array(particles, property).type,
                                SVANTE_HOST, 0, 0, SVANTE_OVERWRITE);
}

static svante_status check_count(svante_context *context, int64_t count)
{
    if (count < 0 || count > MAX_PARTICLES)
        return FAIL(&context->message, SVANTE_ERROR_ARGUMENT,
                    "the particle count, %" PRId64 ", is outside 0..%d", count,
                    MAX_PARTICLES);
    return SVANTE_OK;
}

svante_status svante_particles_create(svante_context *context, int64_t count,
                                      svante_particles **particles)
{
    const void *ops = NULL;

    if (!context)
        return SVANTE_ERROR_ARGUMENT;
    if (!particles)
        return FAIL_NULL(&context->message, particles);
    TRY(check_count(context, count));
    TRY(context_settle_device(context));
    TRY(backend_find(&context->backend, &cpu_array_ops, "svante_cuda_array",
                     &ops));

    svante_particles *made = malloc(sizeof *made);

    if (!made)
        return FAIL_HOST_MEMORY(&context->message, sizeof *made);
    *made = (svante_particles){
        .context = context,
        .references = 1,
        .count = count,
        .staging = {.backend = &context->backend, .ops = ops}};
    context_retain(context);
    *particles = made;
    return SVANTE_OK;
}

void store_retain(svante_particles *particles)
{
    particles->references++;
}

void svante_particles_destroy(svante_particles *particles)
{
    if (!particles || --particles->references > 0)
        return;

    svante_context *context = particles->context;

    for (int property = 0; property < PROPERTIES; property++)
        buffer_release(&context->backend, &particles->values[property]);
    buffer_release(&context->backend, &particles->staging.packed);
    free(particles);
    context_release(context);
}

/* Prepares the particles beyond the present count, unseen until that changes.
 */
static svante_status extend(svante_particles *particles,
                            svante_property property, int64_t count)
{
    struct backend *backend = &particles->context->backend;
    struct buffer *values = &particles->values[property];

    if (property_bytes(property, count) > values->bytes) {
        struct buffer grown = {0};

        TRY(buffer_reserve(backend, &grown,
                           property_bytes(property, count + count / 8)));

        const svante_status status =
            backend->ops->copy(backend, grown.data, values->data,
                               property_bytes(property, particles->count));

        if (status != SVANTE_OK) {
            buffer_release(backend, &grown);
            return status;
        }
        buffer_release(backend, values);
        *values = grown;
    }
    return fill_defaults(particles, property, values->data, particles->count,
                         count);
}

svante_status svante_particles_set_count(svante_particles *particles,
                                         int64_t count)
{
    if (!particles)
        return SVANTE_ERROR_ARGUMENT;
    TRY(check_count(particles->context, count));
    for (svante_property property = 0; property < PROPERTIES; property++)
        if (count > particles->count && particles->values[property].data &&
            property_infos[property].per_particle)
            TRY(extend(particles, property, count));
    if (count != particles->count) {
        particles->revision++;
        particles->id_revision++;
        particles->charge_revision++;
    }
    particles->count = count;
    return SVANTE_OK;
}

svante_status svante_particles_get_count(svante_particles *particles,
                                         int64_t *count)
{
    if (!particles)
        return SVANTE_ERROR_ARGUMENT;
    if (!count)
        return FAIL_NULL(&particles->context->message, count);
    *count = particles->count;
    return SVANTE_OK;
}

svante_status svante_particles_set_cell(svante_particles *particles,
                                        const double *vectors,
                                        unsigned periodic)
{
    struct cell cell = {.periodic = periodic};

    if (!particles)
        return SVANTE_ERROR_ARGUMENT;
    if (periodic > SVANTE_PERIODIC_ALL)
        return FAIL(&particles->context->message, SVANTE_ERROR_ARGUMENT,
                    "the mask of periodic axes, %u, is outside 0..7", periodic);
    if (vectors)
        memcpy(cell.vector, vectors, sizeof cell.vector);
    TRY(cell_check(&cell, &particles->context->message));
    particles->revision += !same_cell(&cell, &particles->cell);
    particles->cell = cell;
    return SVANTE_OK;
}

svante_status svante_particles_get_cell(svante_particles *particles,
                                        double *vectors, unsigned *periodic)
{
    if (!particles)
        return SVANTE_ERROR_ARGUMENT;
    if (vectors)
        memcpy(vectors, particles->cell.vector, sizeof particles->cell.vector);
    if (periodic)
        *periodic = particles->cell.periodic;
    return SVANTE_OK;
}

svante_status store_check_positions(const svante_particles *particles,
                                    const char *whose)
{
    if (particles->count > 0 && !particles->values[SVANTE_POSITION].data)
        return FAIL(&particles->context->message, SVANTE_ERROR_STATE,
                    "the %s' positions have not been set", whose);
    return SVANTE_OK;
}

svante_status store_check_outputs(svante_particles *particles, unsigned outputs)
{
    if (outputs & ~(unsigned)SVANTE_OUTPUT_ALL)
        return FAIL(&particles->context->message, SVANTE_ERROR_ARGUMENT,
                    "the mask of outputs, %#x, has unknown bits", outputs);
    return SVANTE_OK;
}

svante_status svante_particles_clear(svante_particles *particles,
                                     unsigned outputs)
{
    if (!particles)
        return SVANTE_ERROR_ARGUMENT;

    struct backend *backend = &particles->context->backend;

    TRY(store_check_outputs(particles, outputs));
    for (svante_property property = 0; property < PROPERTIES; property++)
        if (outputs & property_infos[property].output &&
            particles->values[property].data)
            TRY(backend->ops->zero(
                backend, particles->values[property].data,
                property_bytes(property, store_elements(particles, property))));
    return SVANTE_OK;
}
