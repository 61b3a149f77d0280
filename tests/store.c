/* The particle store, through host arrays. */
#include "math/random.h"
#include "support/system.h"

#include <stdlib.h>
#include <string.h>

/* More than the ring of pinned slots holds. */
#define LARGE_COUNT 1500001

struct atom {
    int32_t id;
    float velocity[3];
    double position[3];
    double charge;
};

static svante_particles *new_store(svante_context *context, int64_t count)
{
    svante_particles *particles = NULL;

    MUST(svante_particles_create(context, count, &particles));
    return particles;
}

static int64_t memory_of(svante_context *context)
{
    int64_t bytes = 0;

    MUST(svante_context_get_memory(context, &bytes));
    return bytes;
}

static bool all_equal(const double *values, const double *expected,
                      int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (values[i] != expected[i])
            return false;
    return true;
}

static void defaults_take_no_memory(svante_context *context)
{
    svante_particles *particles = new_store(context, 3);
    double mass[3], force[9] = {7, 7, 7, 7, 7, 7, 7, 7, 7};
    int32_t id[3];

    read_doubles(particles, SVANTE_MASS, mass);
    read_doubles(particles, SVANTE_FORCE, force);
    MUST(svante_particles_get(particles, SVANTE_ID, id, SVANTE_INT32,
                              SVANTE_HOST, 0, 0, SVANTE_OVERWRITE));
    MUST(svante_particles_clear(particles, SVANTE_OUTPUT_ALL));
    tap_ok(all_equal(mass, (const double[]){1, 1, 1}, 3), "masses are 1");
    tap_ok(all_equal(force, (const double[9]){0}, 9), "forces are 0");
    tap_ok(id[0] == 0 && id[1] == 1 && id[2] == 2, "ids are indices");
    MUST(svante_particles_set_count(particles, INT32_MAX));
    tap_ok(memory_of(context) == 0,
           "nothing is allocated, even for the largest count");
    MUST(svante_particles_set_count(particles, 3));
    write_doubles(particles, SVANTE_MASS, mass);
    tap_ok(memory_of(context) > 0 &&
               memory_of(context) <= 2 * (int64_t)sizeof mass,
           "setting masses allocates only for them");
    svante_particles_destroy(particles);
    tap_ok(memory_of(context) == 0, "and destroying frees that");
}

static void every_property(svante_context *context)
{
    static const int values_of_two[] = {
        [SVANTE_POSITION] = 6, 2, 6, 2, 6, 6, 6, 2, 6, 1, 9};
    svante_particles *particles = new_store(context, 2);
    double values[SVANTE_VIRIAL + 1][10] = {{0}};
    bool kept = true, cleared = true;

    for (svante_property p = SVANTE_POSITION; p <= SVANTE_VIRIAL; p++) {
        for (int k = 0; k < values_of_two[p]; k++)
            values[p][k] = 100 * (int)p + k;
        write_doubles(particles, p, values[p]);
    }
    MUST(svante_particles_clear(particles,
                                SVANTE_OUTPUT_TORQUE | SVANTE_OUTPUT_VIRIAL));
    for (svante_property p = SVANTE_POSITION; p <= SVANTE_VIRIAL; p++) {
        double back[10] = {0};

        read_doubles(particles, p, back);
        if (p == SVANTE_TORQUE || p == SVANTE_VIRIAL)
            cleared &= all_equal(back, (const double[10]){0}, 10);
        else
            kept &= all_equal(back, values[p], 10);
    }
    tap_ok(kept, "each property comes back, with its own width");
    tap_ok(cleared, "clearing zeroes those in the mask");
    svante_particles_destroy(particles);
}

static void array_of_structs(svante_context *context)
{
    const struct atom atoms[2] = {{40, {1, 2, 3}, {0.1, 0.2, 0.3}, -1},
                                  {-5, {4, 5, 6}, {0.4, 0.5, 0.6}, 1}};
    svante_particles *particles = new_store(context, 2);
    struct atom back[2] = {{.charge = 9}, {.charge = 9}};
    double planar[6];
    int64_t id[2];

    MUST(svante_particles_set(particles, SVANTE_ID, &atoms->id, SVANTE_INT32,
                              SVANTE_HOST, sizeof *atoms, 0));
    MUST(svante_particles_set(particles, SVANTE_VELOCITY, atoms->velocity,
                              SVANTE_FLOAT, SVANTE_HOST, sizeof *atoms, 0));
    MUST(svante_particles_set(particles, SVANTE_POSITION, atoms->position,
                              SVANTE_DOUBLE, SVANTE_HOST, sizeof *atoms, 0));
    MUST(svante_particles_get(particles, SVANTE_ID, id, SVANTE_INT64,
                              SVANTE_HOST, 0, 0, SVANTE_OVERWRITE));
    tap_ok(id[0] == 40 && id[1] == -5, "ids widen");
    MUST(svante_particles_get(particles, SVANTE_VELOCITY, planar, SVANTE_DOUBLE,
                              SVANTE_HOST, 0, 2 * sizeof(double),
                              SVANTE_OVERWRITE));
    tap_ok(all_equal(planar, (const double[]){1, 4, 2, 5, 3, 6}, 6),
           "floats come out as a Fortran array");
    MUST(svante_particles_get(particles, SVANTE_POSITION, back[1].position,
                              SVANTE_DOUBLE, SVANTE_HOST,
                              -(int64_t)sizeof *back, 0, SVANTE_OVERWRITE));
    tap_ok(all_equal(back[0].position, atoms[1].position, 3) &&
               all_equal(back[1].position, atoms[0].position, 3),
           "a negative stride reverses");
    tap_ok(back[0].charge == 9 && back[1].id == 0,
           "and the fields between are left alone");
    svante_particles_destroy(particles);
}

static void separate_arrays(svante_context *context)
{
    const double x[2] = {1, 2}, y[2] = {3, 4}, z[2] = {5, 6};
    float sum_x[2] = {10, 10}, sum_y[2] = {20, 20}, sum_z[2] = {30, 30};
    svante_particles *particles = new_store(context, 2);
    double packed[6];

    MUST(svante_particles_set_components(particles, SVANTE_FORCE,
                                         (const void *const[]){x, y, z},
                                         SVANTE_DOUBLE, SVANTE_HOST, 0));
    read_doubles(particles, SVANTE_FORCE, packed);
    tap_ok(all_equal(packed, (const double[]){1, 3, 5, 2, 4, 6}, 6),
           "x, y and z interleave");
    MUST(svante_particles_get_components(
        particles, SVANTE_FORCE, (void *const[]){sum_x, sum_y, sum_z},
        SVANTE_FLOAT, SVANTE_HOST, 0, SVANTE_ADD));
    tap_ok(sum_x[0] == 11 && sum_x[1] == 12 && sum_y[1] == 24 && sum_z[0] == 35,
           "reading adds");
    svante_particles_destroy(particles);
}

static void changing_count(svante_context *context)
{
    svante_particles *particles = new_store(context, 3);
    double mass[1000];

    write_doubles(particles, SVANTE_MASS, (const double[]){5, 6, 7});
    MUST(svante_particles_set_count(particles, 2));
    MUST(svante_particles_set_count(particles, COUNT_OF(mass)));
    read_doubles(particles, SVANTE_MASS, mass);
    tap_ok(all_equal(mass, (const double[]){5, 6, 1, 1}, 4) && mass[999] == 1,
           "particles that stay keep their values, and new ones get defaults");
    MUST(svante_particles_set_count(particles, 0));
    tap_ok(svante_particles_set(particles, SVANTE_MASS, NULL, SVANTE_DOUBLE,
                                SVANTE_HOST, 0, 0) == SVANTE_OK,
           "no particles need no array");
    svante_particles_destroy(particles);
}

static void large_arrays(svante_context *context)
{
    const int64_t values = 3 * (int64_t)LARGE_COUNT;
    svante_particles *particles = new_store(context, LARGE_COUNT);
    double *given = must_allocate(values, sizeof *given),
           *back = must_allocate(values, sizeof *back);
    uint64_t seed = 1;

    for (int64_t i = 0; i < values; i++)
        given[i] = random_uniform(&seed);
    memcpy(back, given, (size_t)values * sizeof *back);
    write_doubles(particles, SVANTE_POSITION, back);
    memset(back, 0, (size_t)values * sizeof *back);
    read_doubles(particles, SVANTE_POSITION, back);
    tap_ok(all_equal(back, given, values),
           "the array may be reused at once, and comes back whole");

    back[0] = -1.0;
    back[3 * 1400000 + 1] = NAN;
    tap_refused(context,
                svante_particles_set(particles, SVANTE_POSITION, back,
                                     SVANTE_DOUBLE, SVANTE_HOST, 0, 0),
                SVANTE_ERROR_DATA, "position at index 1400000 is NaN");
    read_doubles(particles, SVANTE_POSITION, back);
    tap_ok(all_equal(back, given, values), "and the refusal changed nothing");
    free(given);
    free(back);
    svante_particles_destroy(particles);
}

static void bad_arrays(svante_context *context)
{
    svante_particles *particles = new_store(context, 2), *unmade = NULL;
    const float infinite[4] = {0, 0, INFINITY, 0};
    double room[8] = {0};
    int32_t narrow[2] = {8, 8};

    tap_refused(context, svante_particles_create(context, -1, &unmade),
                SVANTE_ERROR_ARGUMENT, "count, -1,");
    tap_refused(context,
                svante_particles_set_count(particles, (int64_t)1 << 31),
                SVANTE_ERROR_ARGUMENT, "outside 0..2147483647");
    tap_refused(context,
                svante_particles_set(particles, SVANTE_CHARGE, infinite,
                                     SVANTE_FLOAT, SVANTE_HOST, 8, 0),
                SVANTE_ERROR_DATA, "charge at index 1");
    tap_refused(context,
                svante_particles_set(particles, SVANTE_CHARGE, NULL,
                                     SVANTE_DOUBLE, SVANTE_HOST, 0, 0),
                SVANTE_ERROR_ARGUMENT, "charge array is NULL");
    tap_refused(context,
                svante_particles_set(particles, SVANTE_POSITION, room,
                                     SVANTE_DOUBLE, SVANTE_HOST, 3, 1),
                SVANTE_ERROR_ARGUMENT, "strides count bytes");
    tap_refused(context,
                svante_particles_set(particles, SVANTE_CHARGE, room,
                                     SVANTE_DOUBLE, SVANTE_HOST, INT64_MIN, 0),
                SVANTE_ERROR_ARGUMENT, "beyond any memory");
    tap_refused(context,
                svante_particles_set(particles, SVANTE_CHARGE, (char *)room + 1,
                                     SVANTE_DOUBLE, SVANTE_HOST, 0, 0),
                SVANTE_ERROR_ARGUMENT, "not aligned");
    tap_refused(context,
                svante_particles_set(particles, SVANTE_CHARGE, room,
                                     SVANTE_DOUBLE, SVANTE_DEVICE, 0, 0),
                SVANTE_ERROR_ARGUMENT, "said to be on the device");
    tap_refused(context,
                svante_particles_set(particles, (svante_property)99, room,
                                     SVANTE_DOUBLE, SVANTE_HOST, 0, 0),
                SVANTE_ERROR_ARGUMENT, "unknown property");
    tap_refused(context,
                svante_particles_set(particles, SVANTE_ID, room, SVANTE_DOUBLE,
                                     SVANTE_HOST, 0, 0),
                SVANTE_ERROR_ARGUMENT, "ids are");
    tap_refused(context, svante_particles_clear(particles, 64),
                SVANTE_ERROR_ARGUMENT, "unknown bits");
    MUST(svante_particles_set(particles, SVANTE_ID,
                              (const int64_t[]){1, INT64_MAX}, SVANTE_INT64,
                              SVANTE_HOST, 0, 0));
    tap_refused(context,
                svante_particles_get(particles, SVANTE_ID, narrow, SVANTE_INT32,
                                     SVANTE_HOST, 0, 0, SVANTE_OVERWRITE),
                SVANTE_ERROR_DATA, "id at index 1 does not fit");
    tap_ok(narrow[0] == 8, "which leaves the caller's array as it was");
    svante_particles_destroy(particles);
}

static void cells(svante_context *context)
{
    const double flat[9] = {1, 0, 0, 0, 1, 0, 2, 3, 0}, wire[9] = {[8] = 4};
    svante_particles *particles = new_store(context, 0);
    unsigned periodic = 0;
    double back[9];

    MUST(svante_particles_set_cell(particles, flat,
                                   SVANTE_PERIODIC_A | SVANTE_PERIODIC_C));
    MUST(svante_particles_set_cell(particles, wire, SVANTE_PERIODIC_C));
    tap_refused(context, svante_particles_set_cell(particles, flat, 7),
                SVANTE_ERROR_DATA, "singular: periodic vector c");
    tap_refused(context,
                svante_particles_set_cell(particles, wire, SVANTE_PERIODIC_B),
                SVANTE_ERROR_DATA, "singular: vector b");
    tap_refused(context,
                svante_particles_set_cell(particles, (const double[9]){NAN}, 0),
                SVANTE_ERROR_DATA, "vector a is NaN");
    tap_refused(context, svante_particles_set_cell(particles, wire, 8),
                SVANTE_ERROR_ARGUMENT, "outside 0..7");
    MUST(svante_particles_get_cell(particles, back, &periodic));
    tap_ok(all_equal(back, wire, 9) && periodic == SVANTE_PERIODIC_C,
           "the last good cell stays");
    svante_particles_destroy(particles);
}

int main(void)
{
    ON_BOTH(defaults_take_no_memory);
    ON_BOTH(every_property);
    ON_BOTH(array_of_structs);
    ON_BOTH(separate_arrays);
    ON_BOTH(changing_count);
    ON_BOTH(large_arrays);
    ON_BOTH(bad_arrays);
    ON_CPU(cells);
    return tap_done();
}
