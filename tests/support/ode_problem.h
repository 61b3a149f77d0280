/* ODE problems whose end states are known from elsewhere. */
#ifndef SVANTE_TESTS_ODE_PROBLEM_H
#define SVANTE_TESTS_ODE_PROBLEM_H

#define MOST_VARIABLES 200

enum problem_id {
    ROBERTSON_EARLY,
    ROBERTSON_SLOW,
    ROBERTSON,
    ROBERTSON_FAST,
    ROBERTSON_LATE,
    HIRES,
    VAN_DER_POL,
    OREGONATOR,
    LORENZ_0,
    LORENZ_10,
    LORENZ_21,
    LORENZ_28,
    CLASSIC_PROBLEMS,
    BRUSSELATOR_50 = CLASSIC_PROBLEMS, /* reaction and diffusion: a band */
    BRUSSELATOR_200,
    COUPLED_50, /* each variable drives each other, and time all */
    PIVOTING,   /* its matrix needs rows exchanged */
    PROBLEMS
};

/* By the steps that stability alone would ask of an explicit method. */
enum stiffness {
    NOT_STIFF,
    MILDLY_STIFF,   /* thousands */
    STIFF,          /* millions or more */
    EXTREMELY_STIFF /* even with a thousand Chebyshev stages to a step */
};

struct ode_problem {
    const char *name, *text;
    double parameter; /* the first, if it has any */
    double end;
    double atol_per_rtol;
    enum stiffness stiffness;
    int variables;
    double exact[MOST_VARIABLES];
};

struct ode_problem ode_problem(enum problem_id id);

/* The largest error of a variable, in units of its tolerance. NaN stays NaN. */
double problem_error(const struct ode_problem *problem, const double *state,
                     double rtol);

#endif
