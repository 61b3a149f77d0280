/* The callers' arrays: checking their description, and copying in and out. */
#include "core/array_check.h"
#include "particles/array_cpu.h"
#include "particles/store.h"

#include <inttypes.h>
#include <stdlib.h>

/* An array as the caller describes it: by components, or by data. */
struct description {
    svante_property property;
    const void *const *components;
    const void *data;
    svante_type type;
    svante_place place;
    int64_t element_stride, component_stride;
};

static svante_status check_kinds(const struct description *given,
                                 struct message *message)
{
    if ((unsigned)given->property >= PROPERTIES)
        return FAIL(message, SVANTE_ERROR_ARGUMENT, "unknown property %d",
                    (int)given->property);
    if ((unsigned)given->type > SVANTE_INT64)
        return FAIL(message, SVANTE_ERROR_ARGUMENT, "unknown type %d",
                    (int)given->type);
    if ((unsigned)given->place > SVANTE_DEVICE)
        return FAIL(message, SVANTE_ERROR_ARGUMENT, "unknown place %d",
                    (int)given->place);
    if (property_infos[given->property].integer && !is_integer(given->type))
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "species and ids are SVANTE_INT32 or SVANTE_INT64");
    return SVANTE_OK;
}

static svante_status resolve(svante_particles *particles,
                             const struct description *given,
                             struct array *array)
{
    struct backend *backend = &particles->context->backend;
    const int width = property_infos[given->property].width;
    const char *name = property_infos[given->property].subject.name;
    const int64_t size = type_size(given->type);
    const int64_t across =
        given->component_stride ? given->component_stride : size;
    const bool interleaved = !given->components && across == size;

    *array = (struct array){
        .stride = given->element_stride, .width = width, .type = given->type};
    if (!array->stride)
        array->stride = interleaved ? width * size : size;
    TRY(check_stride(array->stride, given->type,
                     store_elements(particles, given->property),
                     backend->message));
    TRY(check_stride(across, given->type, width, backend->message));
    if (!given->components)
        TRY(check_pointer(backend, given->data, given->type, given->place,
                          name));
    for (int c = 0; c < width; c++) {
        if (given->components)
            TRY(check_pointer(backend, given->components[c], given->type,
                              given->place, name));
        array->component[c] = given->components
                                  ? (char *)given->components[c]
                                  : (char *)given->data + c * across;
    }
    return SVANTE_OK;
}

static svante_status copy_from(svante_particles *particles, svante_place place,
                               const struct array_copy *copy)
{
    struct backend *backend = &particles->context->backend;

    return backend->module && place == SVANTE_HOST
               ? stage_to_device(&particles->staging, copy)
               : particles->staging.ops->copy(backend, copy);
}

svante_status store_add(svante_particles *particles, svante_property property,
                        const double *values)
{
    const struct property_info *info = &property_infos[property];
    const struct array_copy copy = {
        .from = packed_array((void *)values, SVANTE_DOUBLE, info->width),
        .to = store_array(particles, property),
        .count = store_elements(particles, property),
        .add = true,
        .subject = info->subject};

    return copy.count > 0 ? copy_from(particles, SVANTE_HOST, &copy)
                          : SVANTE_OK;
}

static svante_status copy_in(svante_particles *particles,
                             const struct description *given)
{
    if (!particles)
        return SVANTE_ERROR_ARGUMENT;

    struct backend *backend = &particles->context->backend;
    const svante_property property = given->property;

    TRY(check_kinds(given, backend->message));

    struct array_copy copy = {.count = store_elements(particles, property),
                              .subject = property_infos[property].subject};
    const bool is_new = !particles->values[property].data;

    if (copy.count == 0)
        return SVANTE_OK;
    TRY(resolve(particles, given, &copy.from));
    TRY(store_require(particles, property));
    copy.to = store_array(particles, property);

    const svante_status status = copy_from(particles, given->place, &copy);

    const bool is_source =
        property == SVANTE_CHARGE || property == SVANTE_DIPOLE;

    if (status != SVANTE_OK && is_new)
        buffer_release(backend, &particles->values[property]);
    if (status == SVANTE_OK && property == SVANTE_POSITION)
        particles->positions_from_device = given->place == SVANTE_DEVICE;
    if (status == SVANTE_OK && is_source)
        particles->revision++;
    if (status == SVANTE_OK) {
        particles->times_set[property]++;
        particles->id_revision += property == SVANTE_ID;
        particles->charge_revision += property == SVANTE_ID || is_source;
    }
    return status;
}

static svante_status check_reading(const struct description *given,
                                   svante_read_mode mode,
                                   struct message *message)
{
    TRY(check_kinds(given, message));
    if ((unsigned)mode > SVANTE_ADD)
        return FAIL(message, SVANTE_ERROR_ARGUMENT, "unknown read mode %d",
                    (int)mode);
    if (property_infos[given->property].integer && mode == SVANTE_ADD)
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "species and ids cannot be added");
    if (!property_infos[given->property].integer && is_integer(given->type))
        return FAIL(message, SVANTE_ERROR_ARGUMENT,
                    "the %s is read as SVANTE_DOUBLE or SVANTE_FLOAT",
                    property_infos[given->property].subject.name);
    return SVANTE_OK;
}

static svante_status copy_out(svante_particles *particles,
                              const struct description *given,
                              svante_read_mode mode)
{
    if (!particles)
        return SVANTE_ERROR_ARGUMENT;

    struct backend *backend = &particles->context->backend;
    const svante_property property = given->property;

    TRY(check_reading(given, mode, backend->message));

    struct array_copy copy = {.from = store_array(particles, property),
                              .count = store_elements(particles, property),
                              .add = mode == SVANTE_ADD,
                              .subject = property_infos[property].subject};

    if (copy.count == 0)
        return SVANTE_OK;
    TRY(resolve(particles, given, &copy.to));
    if (given->place == SVANTE_DEVICE)
        return particles->staging.ops->copy(backend, &copy);
    if (backend->module && particles->values[property].data)
        return stage_to_host(&particles->staging, &copy);
    TRY(backend_wait(backend));
    return cpu_array_ops.copy(backend, &copy);
}

svante_status svante_particles_set(svante_particles *particles,
                                   svante_property property, const void *data,
                                   svante_type type, svante_place place,
                                   int64_t element_stride,
                                   int64_t component_stride)
{
    return copy_in(particles,
                   &(struct description){property, NULL, data, type, place,
                                         element_stride, component_stride});
}

svante_status svante_particles_set_components(svante_particles *particles,
                                              svante_property property,
                                              const void *const *components,
                                              svante_type type,
                                              svante_place place,
                                              int64_t element_stride)
{
    return copy_in(particles,
                   &(struct description){property, components, NULL, type,
                                         place, element_stride, 0});
}

svante_status svante_particles_get(svante_particles *particles,
                                   svante_property property, void *data,
                                   svante_type type, svante_place place,
                                   int64_t element_stride,
                                   int64_t component_stride,
                                   svante_read_mode mode)
{
    return copy_out(particles,
                    &(struct description){property, NULL, data, type, place,
                                          element_stride, component_stride},
                    mode);
}

svante_status svante_particles_get_components(
    svante_particles *particles, svante_property property,
    void *const *components, svante_type type, svante_place place,
    int64_t element_stride, svante_read_mode mode)
{
    return copy_out(particles,
                    &(struct description){property,
                                          (const void *const *)components, NULL,
                                          type, place, element_stride, 0},
                    mode);
}
