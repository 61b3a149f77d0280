/* The classic problems' end states are SciPy's, good to a relative 1e-10. */
#include "support/ode_problem.h"

#include "core/text_reader.h"
#include "support/reference_file.h"

#include <limits.h>

static const char robertson[] = "par k=0.04\n"
                                "a' = -k*a + 1e4*b*c\n"
                                "b' = k*a - 1e4*b*c - 3e7*b^2\n"
                                "c' = 3e7*b^2\n"
                                "init a=1\n";

static const char hires[] =
    "y1' = -1.71*y1 + 0.43*y2 + 8.32*y3 + 0.0007\n"
    "y2' = 1.71*y1 - 8.75*y2\n"
    "y3' = -10.03*y3 + 0.43*y4 + 0.035*y5\n"
    "y4' = 8.32*y2 + 1.71*y3 - 1.12*y4\n"
    "y5' = -1.745*y5 + 0.43*y6 + 0.43*y7\n"
    "y6' = -k*y6*y8 + 0.69*y4 + 1.71*y5 - 0.43*y6 + 0.69*y7\n"
    "y7' = k*y6*y8 - 1.81*y7\n"
    "y8' = -k*y6*y8 + 1.81*y7\n"
    "par k=280\n"
    "init y1=1, y8=0.0057\n";

static const char van_der_pol[] = "par mu=1000\n"
                                  "x' = v\n"
                                  "v' = mu*(1 - x^2)*v - x\n"
                                  "init x=2\n";

static const char oregonator[] = "par s=77.27\n"
                                 "y1' = s*(y2 + y1*(1 - 8.375e-6*y1 - y2))\n"
                                 "y2' = (y3 - (1 + y1)*y2)/s\n"
                                 "y3' = 0.161*(y1 - y3)\n"
                                 "init y1=1, y2=2, y3=3\n";

static const char lorenz[] = "par rho=28\n"
                             "x' = 10*(y - x)\n"
                             "y' = x*(rho - z) - y\n"
                             "z' = x*y - 8/3*z\n"
                             "init x=1\n";

/* On the points 1 to n of a line; the next two hold the values at its ends. */
#define BRUSSELATOR(n, next)                                                   \
    "par b=3\n"                                                                \
    "number u0=1, v0=3, u" next "=1, v" next "=3\n"                            \
    "c = 0.02*" next "^2\n"                                                    \
    "u[1.." n "]' = 1 + u[j]^2*v[j] - (b+1)*u[j] + c*(u[j-1]-2*u[j]+u[j+1])\n" \
    "v[1.." n "]' = b*u[j] - u[j]^2*v[j] + c*(v[j-1]-2*v[j]+v[j+1])\n"         \
    "u[1.." n "](0) = 1 + sin(2*pi*[j]/" next ")\n"                            \
    "init v[1.." n "]=3\n"

/* Made so that y_j = cos(t + j), whatever the parameter. */
static const char coupled[] = "par k=20\n"
                              "e[0..49] = y[j]^2 - cos(t+[j])^2\n"
                              "pull = sum(0,49)of(shift(e0,i'))/50\n"
                              "y[0..49]' = -sin(t+[j]) - k*([j]+1)*(y[j] - "
                              "cos(t+[j])) + pull*(1+[j]/10)\n"
                              "y[0..49](0) = cos([j])\n";

/* The same solution. Pairs of variables turn about it fast, with no diagonal.
 */
static const char pivoting[] =
    "par w=1e6\n"
    "e[0..5] = y[j] - cos(t+[j])\n"
    "y[0..2]' = -sin(t+[j]) + w*e[j+3]\n"
    "y[3..5]' = -sin(t+[j]) - w*(1+[j])*e[j-3] - w*e[j] + e[j-1]^2\n"
    "y[0..5](0) = cos([j])\n";

static void read_exact_state(struct ode_problem *problem)
{
    struct message message;
    struct text_reader reader;
    char path[PATH_MAX];

    (void)snprintf(path, sizeof path, "%s/ode-brusselator-%d.txt",
                   data_folder(), problem->variables);
    MUST(text_open_path(&reader, path, &message));
    for (int k = 0; k < problem->variables; k++) {
        MUST(text_next_content(&reader));
        MUST(text_read_real(&reader, "value", reader.line, &problem->exact[k]));
    }
    text_close(&reader);
}

static const struct ode_problem problems[PROBLEMS] = {
    {"Robertson to 40",
     robertson,
     0.04,
     40,
     1e-4,
     STIFF,
     3,
     {7.15827068719e-01, 9.18553476456e-06, 2.84163745746e-01}},
    {"Robertson, k 0.02",
     robertson,
     0.02,
     1e5,
     1e-4,
     STIFF,
     3,
     {5.62485314986e-02, 1.19156881824e-07, 9.43751349345e-01}},
    {"Robertson",
     robertson,
     0.04,
     1e5,
     1e-4,
     STIFF,
     3,
     {1.78659211421e-02, 7.27475146844e-08, 9.82134006110e-01}},
    {"Robertson, k 0.06",
     robertson,
     0.06,
     1e5,
     1e-4,
     STIFF,
     3,
     {8.52006051988e-03, 5.15516160065e-08, 9.91479887929e-01}},
    {"Robertson to 1e11",
     robertson,
     0.04,
     1e11,
     1e-8,
     EXTREMELY_STIFF,
     3,
     {2.08334014970e-08, 8.33336077033e-14, 9.99999979167e-01}},
    {"HIRES",
     hires,
     280,
     321.8122,
     1e-4,
     MILDLY_STIFF,
     8,
     {7.37131257333e-04, 1.44248572632e-04, 5.88872974097e-05,
      1.17565134328e-03, 2.38635619883e-03, 6.23896825274e-03,
      2.84999839519e-03, 2.85000160481e-03}},
    {"van der Pol",
     van_der_pol,
     1000,
     2000,
     1e-4,
     STIFF,
     2,
     {1.70616773217e+00, -8.92809701025e-04}},
    {"Oregonator",
     oregonator,
     77.27,
     360,
     1e-4,
     STIFF,
     3,
     {1.00081487032e+00, 1.22817852155e+03, 1.32055494285e+02}},
    {"Lorenz, rho 0", lorenz, 0, 1, 1, NOT_STIFF, 3, {4.53999297625e-05, 0, 0}},
    {"Lorenz, rho 10.5",
     lorenz,
     10.5,
     1,
     1,
     NOT_STIFF,
     3,
     {2.83229083910e+00, 1.28394561878e+00, 1.11070868519e+01}},
    {"Lorenz, rho 21",
     lorenz,
     21,
     1,
     1,
     NOT_STIFF,
     3,
     {-6.45057914732e+00, -8.89521147867e+00, 1.46491458666e+01}},
    {"Lorenz, rho 28",
     lorenz,
     28,
     1,
     1,
     NOT_STIFF,
     3,
     {-9.40845056706e+00, -9.09619907119e+00, 2.85816276244e+01}},
    {"Brusselator of 50",
     BRUSSELATOR("25", "26"),
     3,
     10,
     1,
     MILDLY_STIFF,
     50,
     {0}},
    {"Brusselator of 200",
     BRUSSELATOR("100", "101"),
     3,
     10,
     1,
     MILDLY_STIFF,
     200,
     {0}},
    {"50 coupled", coupled, 20, 2, 1, MILDLY_STIFF, 50, {0}},
    {"six that need pivots", pivoting, 1e6, 2, 1, EXTREMELY_STIFF, 6, {0}}};

struct ode_problem ode_problem(enum problem_id id)
{
    struct ode_problem problem = problems[id];

    if (id == BRUSSELATOR_50 || id == BRUSSELATOR_200)
        read_exact_state(&problem);
    for (int k = 0; id >= COUPLED_50 && k < problem.variables; k++)
        problem.exact[k] = cos(problem.end + k);
    return problem;
}

double problem_error(const struct ode_problem *problem, const double *state,
                     double rtol)
{
    double worst = 0.0;

    for (int k = 0; k < problem->variables && !isnan(worst); k++) {
        const double error =
            fabs(state[k] - problem->exact[k]) /
            (rtol * (problem->atol_per_rtol + fabs(problem->exact[k])));

        if (!(error <= worst))
            worst = error;
    }
    return worst;
}
