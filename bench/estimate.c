/* Times P3M's error estimate; doc/performance.md has the method. */
#include "timing.h"

#define SIDE 100.0

struct question {
    svante_context *context;
    int64_t points;
    double tilt, alpha_h;
    svante_splitting splitting;
};

static void ask(const void *user)
{
    const struct question *question = user;
    const double cell[9] = {SIDE, 0, 0, question->tilt * SIDE,
                            SIDE, 0, 0, question->tilt * SIDE,
                            SIDE};
    const int64_t mesh[3] = {question->points, question->points,
                             question->points};
    const double alpha = question->alpha_h * (double)question->points / SIDE;
    const bool polynomial = question->splitting == SVANTE_SPLITTING_POLYNOMIAL;
    double real = 0.0, kspace = 0.0;

    MUST(svante_p3m_estimate(question->context, cell, 1000000, 1e6, mesh, 5,
                             alpha, 3 / alpha, question->splitting,
                             polynomial ? SVANTE_WINDOW_KAISER
                                        : SVANTE_WINDOW_BSPLINE,
                             polynomial ? SVANTE_DIFFERENTIATION_ANALYTIC
                                        : SVANTE_DIFFERENTIATION_IK,
                             &real, &kspace));
}

static svante_status run(struct tool *tool, void *state)
{
    static const struct question questions[] = {
        {.points = 64, .alpha_h = 0.4},
        {.points = 128, .alpha_h = 0.4},
        {.points = 256, .alpha_h = 0.4},
        {.points = 256, .alpha_h = 1.0},
        {.points = 256, .alpha_h = 0.4, .tilt = 0.3},
        {.points = 256,
         .alpha_h = 0.6,
         .splitting = SVANTE_SPLITTING_POLYNOMIAL}};

    (void)state;
    TRY(start_benchmark(tool));
    printf("mesh tilt  splitting cutoff/h   time,ms\n");
    for (int i = 0; i < COUNT_OF(questions); i++) {
        struct question question = questions[i];

        question.context = tool->context;
        printf("%4d %4.1f %10s %8.1f %9.3f\n", (int)question.points,
               question.tilt, question.splitting ? "polynomial" : "gaussian",
               3 / question.alpha_h, 1e3 * median_seconds(ask, &question, 0.2));
    }
    return SVANTE_OK;
}

int main(int argc, char **argv)
{
    const struct tool_spec spec = {.name = "estimate",
                                   .manual = BENCHMARK_MANUAL,
                                   .usage = "[FLAG]...",
                                   .purpose = "Time P3M's error estimate.",
                                   .run = run};

    return tool_main(argc, argv, &spec);
}
