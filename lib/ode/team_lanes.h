/* The team of a CPU thread: each lane of a vector has a system of its own. See
 * team_math.h. */
#ifndef SVANTE_ODE_TEAM_LANES_H
#define SVANTE_ODE_TEAM_LANES_H

#define REAL_BITS 64
#include "math/real.h"

#include "ode/lanes_kernel.h"

#define TEAM_LANES 1
#define UNROLL_OWNED
#define UNROLL_SHARE
#define UNROLL_PLACES
#define UNROLL_COPY
#define UNROLL_STAGES UNROLL
#define UNROLL_MEMBERS
#define KRYLOV_VECTORS(team) MAX_KRYLOV
#define OWNED(team) ((team)->shape.variables)
#define FOR_SHARE(i, first, end) for (int(i) = (first); (i) < (end); (i)++)
#define FOR_LANES_IN(lane, where)                 \
    for (int(lane) = 0; (lane) < LANES; (lane)++) \
        if (lane_bits(where) >> (lane)&1)

/* They last until the next step begins. */
#define VECTORS(team, name, count)     \
    real *const name = (team)->unused; \
    (team)->unused += (ptrdiff_t)(count)*OWNED(team)

typedef real_bits mask;

#if VECTOR_BYTES
#define MASK_OF(comparison) ((mask)(comparison))
#define LANE(vector, lane) (vector)[lane]
#else
#define MASK_OF(comparison) (-(mask)(comparison))
#define LANE(vector, lane) (&(vector))[lane]
#endif

HOT mask less(real a, real b)
{
    return MASK_OF(a < b);
}

HOT mask at_most(real a, real b)
{
    return MASK_OF(a <= b);
}

HOT mask equal(real a, real b)
{
    return MASK_OF(a == b);
}

HOT mask all_if(bool truth)
{
    return equal(splat(truth), splat(1));
}

HOT mask opposite(mask where)
{
    return ~where;
}

HOT unsigned lane_bits(mask where)
{
#if VECTOR_BYTES == 64
    return _mm512_movepi64_mask((__m512i)where);
#elif VECTOR_BYTES == 32
    return (unsigned)_mm256_movemask_pd((__m256d)where);
#else
    unsigned bits = 0;

    for (int lane = 0; lane < LANES; lane++)
        bits |= (unsigned)(LANE(where, lane) & 1) << lane;
    return bits;
#endif
}

HOT bool any_of(mask where)
{
    return lane_bits(where) != 0;
}

HOT real choose(mask where, real then, real otherwise)
{
#if VECTOR_BYTES == 64
    return _mm512_mask_blend_pd(_mm512_movepi64_mask((__m512i)where), otherwise,
                                then);
#elif VECTOR_BYTES == 32
    return _mm256_blendv_pd(otherwise, then, real_of(where));
#else
    return real_of((where & bits_of(then)) | (~where & bits_of(otherwise)));
#endif
}

HOT real real_abs(real value)
{
    return real_of(bits_of(value) & ~SIGN_BIT);
}

HOT real real_inverse(real value)
{
    return 1 / value;
}

HOT real real_sqrt(real value)
{
    double lane[LANES];

    memcpy(lane, &value, sizeof value);
#pragma omp simd
    for (int i = 0; i < LANES; i++)
        lane[i] = sqrt(lane[i]);
    return load_lanes(lane);
}

/* To four digits, for a base from 1e-30 to 1e30. */
HOT real rough_power(real base, double exponent)
{
    return real_exp2(real_log(base) * (exponent * M_LOG2E));
}

HOT int component_of(int owned)
{
    return owned;
}

HOT mask is_leader(void)
{
    return all_if(true);
}

HOT real team_sum(real share)
{
    return share;
}

HOT real team_broadcast(real own, int member)
{
    (void)member;
    return own;
}

HOT real team_place_of_largest(real size, real place)
{
    (void)size;
    return place;
}

HOT void team_sync(void) {}

HOT bool team_has_work(mask busy)
{
    return any_of(busy);
}

struct seats {
    int64_t system[LANES];
    struct lane_queue *queue;
};

/* Those of the empty seats that got a system. */
HOT mask seats_fill(struct seats *seats, const struct ode_job *job, mask empty)
{
    mask filled = all_if(false);

    FOR_LANES_IN (lane, empty) {
        do
            seats->system[lane] = lane_queue_take(seats->queue, job);
        while (seats->system[lane] >= 0 &&
               is_skipped(job, seats->system[lane]));
        if (seats->system[lane] >= 0)
            LANE(filled, lane) = UINT64_MAX;
    }
    return filled;
}

HOT real seats_read(const struct seats *seats, mask where,
                    const struct ode_column *column, real otherwise)
{
    FOR_LANES_IN (lane, where)
        LANE(otherwise, lane) = column_read(column, seats->system[lane]);
    return otherwise;
}

HOT void seats_write(const struct seats *seats, mask where,
                     const struct ode_column *column, real value)
{
    FOR_LANES_IN (lane, where)
        column_write(column, seats->system[lane], LANE(value, lane));
}

/* Counts systems, and enters them in a list unless that is NULL. */
HOT void seats_record(const struct seats *seats, mask where,
                      unsigned long long *count, int32_t *list)
{
    FOR_LANES_IN (lane, where) {
        const unsigned long long place =
            __atomic_fetch_add(count, 1, __ATOMIC_RELAXED);

        if (list)
            list[place] = (int32_t)seats->system[lane];
    }
}

#include "ode/team_math.h"

struct factors;

/* A kind of model. On the GPU the same functions are compiled in. */
struct lane_model {
    void (*set_up)(struct team *team);
    /* Takes the parameters, and returns where they are finite. */
    mask (*load)(struct team *team, mask fresh);
    void (*rates)(struct team *team, mask active, real time, const real *y,
                  real *f);
    /* Sets team->jacobian, and the rates' derivative by time. */
    void (*linearize)(struct team *team, mask active, real time, real step,
                      const real *y, real *f, real *drift);
    real (*event)(struct team *team, mask active, real time, const real *y);
    void (*report)(struct team *team, mask active, real time, const real *y);

    /* A structured model has these, and neither load nor report. Its linearize
     * sets f too. */
    mask (*take)(struct team *team, mask fresh, real *y);
    void (*give)(struct team *team, mask ended, mask sound, real lapse,
                 const real *y);
    void (*factor)(const struct team *team, struct factors *factors,
                   real shift_re, real shift_im);
    void (*solve)(struct team *team, const struct factors *factors, real *re,
                  real *im);
    void (*multiply)(struct team *team, const real *vector, real *product);
};

#define MODEL(team, function) ((team)->seats.queue->kind->function)
#define STRUCTURED(team) ((team)->shape.own_factor_reals > 0)
#define STRUCTURE(team, function, ...) MODEL(team, function)(team, __VA_ARGS__)

#endif
