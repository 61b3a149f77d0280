/* The explicit pair of orders 5 and 4 of Tsitouras (Comput. Math. Appl. 62,
 * 770, 2011). Its last stage is the next step's first. */
#ifndef SVANTE_ODE_RK_MATH_H
#define SVANTE_ODE_RK_MATH_H

#include "ode/stepper_math.h"

#define ERROR_ORDER 5
#define PREDICTS_ERROR false
#define GIVES_END_RATES true
#define STEPPER_VECTORS 0

#define STAGES 7

HOT void stepper_try(struct team *team, struct stepper *stepper,
                     struct attempt *attempt)
{
    static const double node[STAGES] = {
        0, 0.161, 0.327, 0.9, 0.9800255409045097, 1, 1};
    static const double of_stage[STAGES][STAGES - 1] = {
        {0},
        {0.161},
        {-0.008480655492356989, 0.335480655492357},
        {2.8971530571054935, -6.359448489975075, 4.3622954328695815},
        {5.325864828439257, -11.748883564062828, 7.4955393428898365,
         -0.09249506636175525},
        {5.86145544294642, -12.92096931784711, 8.159367898576159,
         -0.071584973281401, -0.028269050394068383},
        {0.09646076681806523, 0.01, 0.4798896504144996, 1.379008574103742,
         -3.290069515436081, 2.324710524099774}};
    static const double of_error[STAGES] = {
        -0.00178001105222577714, -0.0008164344596567469, 0.007880878010261995,
        -0.1447110071732629,     0.5823571654525552,     -0.45808210592918697,
        0.015151515151515152};
    const real h = attempt->step;

    VECTORS(team, slopes, STAGES);
    VECTORS(team, error, 1);
    VECTORS(team, weight, 1);

    (void)stepper;
    FOR_OWNED (team, i)
        slopes[i] = attempt->f[i];
    UNROLL
    for (int stage = 1; stage < STAGES; stage++) {
        FOR_OWNED (team, i)
            attempt->y_new[i] =
                attempt->y[i] +
                h * team_combine(team, slopes, of_stage[stage], stage, i);
        team_rates(team, attempt->active, attempt->time + node[stage] * h,
                   attempt->y_new, VECTOR_AT(team, slopes, stage));
    }
    FOR_OWNED (team, i) {
        attempt->f_new[i] = VECTOR_AT(team, slopes, STAGES - 1)[i];
        error[i] = h * team_combine(team, slopes, of_error, STAGES, i);
    }
    attempt->error = judge_step(team, attempt, error, weight);
}

#endif
