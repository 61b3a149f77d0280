/* A checkpoint, whose checksum is repaired. One that loads has to save and load
 * again unchanged, before and after some steps. */
#include "core/archive.h"
#include "dynamics/dynamics.h"
#include "fuzz/target.h"
#include "math/random.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define MOST_BYTES (1 << 18)
#define MOST_CALLBACKS 3
#define RECORD_HEAD_BYTES 32

/* Of a cheap step, in a cell like those of the seeds. */
#define SHORTEST 3.0
#define LONGEST 60.0
#define MOST_WAVES 40000

const char *const target_name = "checkpoint";

struct loaded {
    svante_particles *particles;
    svante_coulomb *solver;
    svante_dynamics *dynamics;
};

static int no_force(void *user, int64_t step, int64_t count, const double *cell,
                    const double *position, double *force, double *energy,
                    double *virial, void *stream)
{
    (void)user, (void)step, (void)count, (void)cell, (void)position,
        (void)force, (void)energy, (void)virial, (void)stream;
    return 0;
}

static int cancel_tuning(void *user, const char *task, double fraction)
{
    (void)user, (void)fraction;
    return strcmp(task, "running") != 0;
}

static bool succeeds(svante_status status)
{
    return is_taken(status, svante_context_message(target_context()));
}

static bool load(const char *path, struct loaded *run)
{
    const svante_status status = svante_dynamics_load(
        target_context(), path, &run->particles, &run->solver, &run->dynamics);

    REQUIRE(status == SVANTE_OK || status == SVANTE_ERROR_FORMAT);
    if (!succeeds(status))
        return false;
    for (int n = 0; n < MOST_CALLBACKS && run->dynamics->callbacks_owed; n++)
        REQUIRE(succeeds(svante_dynamics_add_force_callback(
            run->dynamics, no_force, NULL, SVANTE_HOST)));
    return true;
}

static void unload(const struct loaded *run)
{
    svante_dynamics_destroy(run->dynamics);
    svante_coulomb_destroy(run->solver);
    svante_particles_destroy(run->particles);
}

/* Through a pipe, which spares the wait for a disk. */
static size_t save(const struct loaded *run, char bytes[MOST_BYTES])
{
    static int ends[2];
    static char path[32];

    if (!*path) {
        REQUIRE(pipe(ends) == 0 &&
                fcntl(ends[0], F_SETPIPE_SZ, MOST_BYTES) >= MOST_BYTES);
        (void)snprintf(path, sizeof path, "/proc/self/fd/%d", ends[1]);
    }
    REQUIRE(succeeds(svante_dynamics_save(run->dynamics, path, NULL, 0)));
    return (size_t)read(ends[0], bytes, MOST_BYTES);
}

static void require_round_trip(const struct loaded *run)
{
    static char first[MOST_BYTES], second[MOST_BYTES];
    const size_t size = save(run, first);
    struct loaded again = {0};

    REQUIRE(load(file_of(1, first, size), &again));
    REQUIRE(save(&again, second) == size && same_bytes(first, second, size));
    unload(&again);
}

static bool is_moderate(double length)
{
    return length == 0.0 || (length > SHORTEST && length < LONGEST);
}

static bool is_cheap(const svante_coulomb_plan *plan)
{
    const double *value = plan->value;
    const double longest = fmax(plan->period, most_of(value + BULK_LENGTH));

    return plan->method && is_moderate(plan->period) && is_moderate(longest) &&
           value[SVANTE_COULOMB_CUTOFF] <= 2 * plan->period &&
           value[SVANTE_DIRECT_REPLICAS] == 0.0 &&
           pow(value[SVANTE_EWALD_WAVE_CUTOFF] * longest / M_PI, 3) +
                   value[SVANTE_P3M_MESH_A] * value[SVANTE_P3M_MESH_B] *
                       value[SVANTE_P3M_MESH_C] <
               MOST_WAVES;
}

static bool has_cheap_steps(const struct loaded *run)
{
    const struct periods *periods = &run->dynamics->job.stage.periods;

    for (const struct pair_term *term = run->dynamics->pair_terms; term;
         term = term->next)
        if (term->members > 0 &&
            term->largest.cutoff > 2 * least_of(term->sort.lattice.height))
            return false;
    for (int i = 0; i < 3 && run->solver; i++)
        if (!is_moderate(vector_length(periods->vector[i])))
            return false;
    return !run->solver || is_cheap(&run->solver->plan);
}

static const char *repaired_file(const char *bytes, size_t size)
{
    static char copy[MOST_BYTES];
    const size_t used = (size_t)smaller((int64_t)size, MOST_BYTES / 8);

    memcpy(copy, bytes, used);
    if (used >= sizeof(uint64_t)) {
        const uint64_t checksum = checksum_of(copy, used - sizeof checksum);

        memcpy(copy + used - sizeof checksum, &checksum, sizeof checksum);
    }
    return file_of(0, copy, used);
}

bool try_input(const char *bytes, size_t size)
{
    const char *path = repaired_file(bytes, size);
    const void *attachment = NULL;
    int64_t attached = 0;
    struct loaded run = {0};
    const bool has_attachment = succeeds(svante_checkpoint_read_attachment(
        target_context(), path, &attachment, &attached));

    REQUIRE(!has_attachment ||
            memmem(bytes, size, attachment, (size_t)attached));
    REQUIRE(succeeds(
        svante_context_set_progress(target_context(), cancel_tuning, NULL)));
    if (!load(path, &run))
        return false;
    REQUIRE(has_attachment);
    if (run.dynamics->callbacks_owed == 0) {
        require_round_trip(&run);
        if (has_cheap_steps(&run) &&
            succeeds(svante_dynamics_run(run.dynamics, 2, 0)))
            require_round_trip(&run);
    }
    unload(&run);
    return true;
}

/* Only a fuzzer has the first, and calls the second. */
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size,
                                              size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most,
                               unsigned seed);

/* The place of a word in the data of some record, or 0. */
static size_t pick_number(const uint8_t *data, size_t size, uint64_t *state)
{
    size_t picked = 0;
    uint64_t bytes = 0;

    for (size_t at = 16 + RECORD_HEAD_BYTES, seen = 1; at < size;
         at += (bytes + 7) / 8 * 8 + RECORD_HEAD_BYTES) {
        memcpy(&bytes, data + at - sizeof bytes, sizeof bytes);
        if (bytes > size - at)
            break;
        if (bytes >= 8 && random_bits(state) % seen++ == 0)
            picked = at + 8 * (random_bits(state) % (bytes / 8));
    }
    return picked;
}

/* Blind changes mostly spoil a key, so most of these change one number. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most,
                               unsigned seed)
{
    static const double reals[] = {0,      1,     -1,    0.9,     1.1,    3,
                                   1e-3,   1e3,   1e-30, 1e30,    1e-160, 1e160,
                                   1e-320, 1e308, NAN,   INFINITY};
    static const int64_t integers[] = {
        0,         1,        2, 3, 4, 7, 99, -1, INT32_MAX, LAST_STEP - 1,
        INT64_MAX, INT64_MIN};
    uint64_t state = seed;
    const size_t at = pick_number(data, size, &state);
    const int64_t way = random_below(&state, 4);
    double real = 0.0;

    if (at == 0 || way == 0)
        return LLVMFuzzerMutate(data, size, most);
    memcpy(&real, data + at, sizeof real);
    real =
        (way == 1 ? real : 1.0) * reals[random_below(&state, COUNT_OF(reals))];
    if (way == 3)
        memcpy(&real, integers + random_below(&state, COUNT_OF(integers)),
               sizeof real);
    memcpy(data + at, &real, sizeof real);
    return size;
}
