/* Rodas5, the stiffly accurate Rosenbrock method of orders 5 and 4 of Di Marzo
 * (diploma thesis, Geneva, 1993), in the form of Hairer and Wanner, Solving
 * ODEs II, section IV.7:
 *
 *   (I / (gamma h) - J) u_i = f(t + n_i h, y + sum a_ij u_j)
 *                             + sum c_ij u_j / h + d_i h df/dt
 *
 * The new state is the eighth stage's argument plus u_8, which is the error
 * estimate. That is 0 for any y' = g(t), however long the step. So a ninth
 * stage takes the defect of an interpolant of order 4, three quarters of the
 * way; see doc/odes.md. */
#ifndef SVANTE_ODE_ROSENBROCK_MATH_H
#define SVANTE_ODE_ROSENBROCK_MATH_H

#include "ode/solve_math.h"

#define ERROR_ORDER 5
#define PREDICTS_ERROR true
#define GIVES_END_RATES false
#define STEPPER_VECTORS 0

#define STAGES 9
#define LAST_STAGE 7
#define GAMMA 0.19

/* A group's loop over the stages is rolled, so it can only keep the increments
 * in registers by going through all of them each time. */
#ifndef STAGES_IN_REGISTERS
#define STAGES_IN_REGISTERS false
#endif

#ifdef MIXED_PRECISION
typedef float increment;
typedef float stage_weight;
#else
typedef real increment;
typedef double stage_weight;
#endif

struct rodas_stage {
    double node, of_drift;
    stage_weight in_argument[STAGES - 2], in_rates[STAGES - 2];
};

HOT const struct rodas_stage *rodas_stage(int stage)
{
    static const struct rodas_stage stages[STAGES] = {
        {0, GAMMA, {0}, {0}},
        {0.38, -0.1823079225333714, {2.0}, {-10.31323885133993}},
        {0.3878509998321521,
         -0.3192318321868762,
         {3.040894194418781, 1.041747909077569},
         {-21.04823117650003, -7.234992135176716}},
        {0.4839718937873841,
         0.3449828624725286,
         {2.576417536461461, 1.622083060776640, -0.9089668560264532},
         {32.22751541853323, -4.943732386540191, 19.44922031041879}},
        {0.4570477008819557,
         -0.3774175643920887,
         {2.760842080225597, 1.446624659844071, -0.3036980084553738,
          0.2877498600325443},
         {-20.69865579590063, -8.816374604402768, 1.260436877740897,
          -0.7495647613787146}},
        {1,
         0,
         {-14.09640773051259, 6.925207756232704, -41.47510893210728,
          2.343771018586405, 24.13215229196062},
         {-46.22004352711257, -17.49534862857472, -289.6389582892057,
          93.60855400400906, 318.3822534212147}},
        {1,
         0,
         {0},
         {34.20013733472935, -14.15535402717690, 57.82335640988400,
          25.83362985412365, 1.408950972071624, -6.551835421242162}},
        {1,
         0,
         {0},
         {42.57076742291101, -13.80770672017997, 93.98938432427124,
          18.77919633714503, -31.58359187223370, -6.685968952921985,
          -5.810979938412932}},
        {0.75,
         0,
         {-3.6623559094551466, 3.904473236394581, -15.79547029294209,
          2.6893539142187515, 10.101633484992492, 0.13717561896353647,
          0.20056150554584845},
         {17.057545488700516, -11.176991734275642, 10.62612541102387,
          7.283174776517419, 14.30500669220235, -0.8562611759795857,
          -0.03808616378857534}}};

    return &stages[stage];
}

HOT real combine_increments(const struct team *team,
                            const increment *increments,
                            const stage_weight *weights, int stage, int i)
{
    increment sum = weights[0] * increments[i];

    (void)team;
    UNROLL
    for (int k = 1;
         k < (STAGES_IN_REGISTERS ? LAST_STAGE : lesser(stage, LAST_STAGE));
         k++)
        sum += weights[k] * VECTOR_AT(team, increments, k)[i];
    return sum;
}

HOT void keep_increment(const struct team *team, increment *increments,
                        int stage, const real *u)
{
    (void)team;
    if (!STAGES_IN_REGISTERS) {
        FOR_OWNED (team, i)
            VECTOR_AT(team, increments, stage)[i] = (increment)u[i];
        return;
    }
    UNROLL
    for (int k = 0; k <= LAST_STAGE; k++) {
        FOR_OWNED (team, i)
            if (k == stage)
                VECTOR_AT(team, increments, k)[i] = (increment)u[i];
    }
}

/* Sets the right-hand side of a stage after the first, in place of the last
 * increment. Two stages only add that to the argument. */
HOT void set_up_stage(struct team *team, const struct attempt *attempt, int s,
                      real inverse, const increment *increments, real *argument,
                      real *u)
{
    const struct rodas_stage *stage = rodas_stage(s);

    FOR_OWNED (team, i)
        argument[i] =
            s == LAST_STAGE - 1 || s == LAST_STAGE
                ? argument[i] + u[i]
                : attempt->y[i] + combine_increments(team, increments,
                                                     stage->in_argument, s, i);
    team_rates(team, attempt->active,
               attempt->time + stage->node * attempt->step, argument, u);
    FOR_OWNED (team, i)
        u[i] += inverse *
                combine_increments(team, increments, stage->in_rates, s, i);
}

HOT void stepper_try(struct team *team, struct stepper *stepper,
                     struct attempt *attempt)
{
    const real h = attempt->step, inverse = real_inverse(h),
               shift = inverse * (1 / GAMMA);
    struct factors factors = factors_in(team, team->algebra, false);

#if STAGES_IN_REGISTERS || defined MIXED_PRECISION
    increment increments[(LAST_STAGE + 1) * OWNED_COUNT] = {};
#else
    VECTORS(team, increments, LAST_STAGE + 1);
#endif
    VECTORS(team, argument, 1);
    VECTORS(team, u, 1);
    VECTORS(team, drift, 1);
    VECTORS(team, weight, 1);

    (void)stepper;
    team_linearize(team, attempt, drift);
    team_factor(team, &factors, attempt->active, shift, splat(0));
    /* The defect is solved twice. That damps its stiff components, in which the
     * interpolant is worse than the step. */
    UNROLL_STAGES
    for (int s = 0; s <= STAGES; s++) {
        if (s > LAST_STAGE && team->shape.closed)
            break;
        if (s > 0 && s < STAGES) {
            set_up_stage(team, attempt, s, inverse, increments, argument, u);
        } else {
            FOR_OWNED (team, i)
                u[i] = s == 0 ? attempt->f[i] : shift * u[i];
        }
        if (team->shape.timed && s < STAGES && rodas_stage(s)->of_drift != 0) {
            FOR_OWNED (team, i)
                u[i] += rodas_stage(s)->of_drift * h * drift[i];
        }
        team_solve(team, &factors, attempt->active, u, u);
        if (s <= LAST_STAGE)
            keep_increment(team, increments, s, u);
        if (s == LAST_STAGE) {
            FOR_OWNED (team, i)
                attempt->y_new[i] = argument[i] + u[i];
        }
    }

    FOR_OWNED (team, i)
        argument[i] = VECTOR_AT(team, increments, LAST_STAGE)[i];

    const real embedded = judge_step(team, attempt, argument, weight);

    attempt->error = choose(
        factors.outrun, splat(HOPELESS_ERROR),
        team->shape.closed ? embedded
                           : embedded + team_norm_squared(team, u, weight));
}

#endif
