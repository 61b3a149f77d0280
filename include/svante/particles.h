/* The particle store, which solvers read and add to. See
 * svante_particles(3). Units are the caller's. */
#ifndef SVANTE_PARTICLES_H
#define SVANTE_PARTICLES_H

#include <svante/array.h>
#include <svante/context.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct svante_particles svante_particles;

/* A property that was never set reads as 0 unless noted, and takes no
 * memory. */
typedef enum svante_property {
    SVANTE_ID = 0,        /* 1 integer a particle; its index unless set */
    SVANTE_POSITION = 1,  /* 3, inside the cell or not */
    SVANTE_CHARGE = 2,    /* 1 */
    SVANTE_DIPOLE = 3,    /* 3 */
    SVANTE_MASS = 4,      /* 1; 1.0 unless set */
    SVANTE_VELOCITY = 5,  /* 3 */
    SVANTE_FORCE = 6,     /* 3; this and the next five are accumulators */
    SVANTE_TORQUE = 7,    /* 3 */
    SVANTE_POTENTIAL = 8, /* 1 */
    SVANTE_FIELD = 9,     /* 3 */
    SVANTE_ENERGY = 10,   /* 1 for the whole system */
    SVANTE_VIRIAL = 11,   /* 9 for the whole system: -dE/d(strain), by rows */
    SVANTE_SPECIES = 12,  /* 1 integer, which selects pair parameters */
    SVANTE_STEP = 13      /* 3: leapfrog's next displacement */
} svante_property;

/* Bits of a mask of accumulators. */
enum {
    SVANTE_OUTPUT_FORCE = 1,
    SVANTE_OUTPUT_TORQUE = 2,
    SVANTE_OUTPUT_POTENTIAL = 4,
    SVANTE_OUTPUT_FIELD = 8,
    SVANTE_OUTPUT_ENERGY = 16,
    SVANTE_OUTPUT_VIRIAL = 32,
    SVANTE_OUTPUT_ALL = 63
};

/* Bits of a mask of periodic cell vectors. */
enum {
    SVANTE_PERIODIC_NONE = 0,
    SVANTE_PERIODIC_A = 1,
    SVANTE_PERIODIC_B = 2,
    SVANTE_PERIODIC_C = 4,
    SVANTE_PERIODIC_ALL = 7
};

typedef enum svante_read_mode {
    SVANTE_OVERWRITE = 0,
    SVANTE_ADD = 1
} svante_read_mode;

/** Make a store of @count particles with no periodic axis. */
svante_status svante_particles_create(svante_context *context, int64_t count,
                                      svante_particles **particles);

/** Give up @particles, which may be NULL. Its solvers keep it alive. */
void svante_particles_destroy(svante_particles *particles);

/** Change the count. Particles that stay keep their values. */
svante_status svante_particles_set_count(svante_particles *particles,
                                         int64_t count);
svante_status svante_particles_get_count(svante_particles *particles,
                                         int64_t *count);

/**
 * svante_particles_set_cell - set the cell and its periodic axes
 * @vectors: the three cell vectors in turn; those of open axes have no effect
 *           and may be zero. NULL stands for nine zeros.
 * @periodic: a mask of SVANTE_PERIODIC_A, _B and _C; or _NONE or _ALL
 *
 * Return: SVANTE_ERROR_DATA if the periodic vectors are not independent.
 */
svante_status svante_particles_set_cell(svante_particles *particles,
                                        const double *vectors,
                                        unsigned periodic);
svante_status svante_particles_get_cell(svante_particles *particles,
                                        double *vectors, unsigned *periodic);

/**
 * svante_particles_set - copy a property in
 * @data: the first component of the first particle
 * @element_stride: bytes from one particle to the next; 0 for no gaps
 * @component_stride: bytes from x to y; 0 for adjacent
 *
 * A host array may be reused on return, a device array in stream order.
 *
 * Return: SVANTE_ERROR_DATA for a value that is not finite. In a device array
 * that is found at the next wait or host read.
 */
svante_status svante_particles_set(svante_particles *particles,
                                   svante_property property, const void *data,
                                   svante_type type, svante_place place,
                                   int64_t element_stride,
                                   int64_t component_stride);

/** As svante_particles_set, from one pointer a component. */
svante_status svante_particles_set_components(svante_particles *particles,
                                              svante_property property,
                                              const void *const *components,
                                              svante_type type,
                                              svante_place place,
                                              int64_t element_stride);

/**
 * svante_particles_get - copy a property out, or add it to the caller's array
 *
 * The layout is that of svante_particles_set. A read to the host waits for
 * enqueued work; a read to the device only enqueues.
 */
svante_status svante_particles_get(svante_particles *particles,
                                   svante_property property, void *data,
                                   svante_type type, svante_place place,
                                   int64_t element_stride,
                                   int64_t component_stride,
                                   svante_read_mode mode);

/** As svante_particles_get, to one pointer a component. */
svante_status svante_particles_get_components(
    svante_particles *particles, svante_property property,
    void *const *components, svante_type type, svante_place place,
    int64_t element_stride, svante_read_mode mode);

/** Zero the accumulators in the mask @outputs. Nothing else does. */
svante_status svante_particles_clear(svante_particles *particles,
                                     unsigned outputs);

#ifdef __cplusplus
}
#endif

#endif
