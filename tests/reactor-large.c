/* Large mechanisms with a solution in closed form. Isomers stand in a ring, and
 * jump round it by several distances: alone, with a catalyst, or with any third
 * body. At constant volume those rates are constant, so each Fourier mode of
 * the ring decays on its own. The temperature follows from the energy. */
#include "mechanism/constants.h"
#include "ode/solver.h"
#include "support/cells.h"

#include <complex.h>
#include <stdio.h>
#include <stdlib.h>

#define SPAN 1e-3
#define PRESSURE 1e5
#define CAPACITY 3.5
#define CATALYST_SHARE 0.25

enum partner {
    ALONE,
    CATALYST,
    THIRD_BODY
};

/* The last is stiff, and goes half way round. */
static const struct jump {
    int distance;
    enum partner partner;
    double constant;
} jumps[] = {{1, ALONE, 3e3},
             {2, THIRD_BODY, 1e5},
             {7, CATALYST, 3e5},
             {31, ALONE, 1e3},
             {0, ALONE, 1e6}};

static int distance_of(const struct jump *jump, int isomers)
{
    return jump->distance ? jump->distance : isomers / 2;
}

/* Over the gas constant. */
static double enthalpy_of(int isomer)
{
    return -40.0 * (isomer * 37 % 101);
}

static svante_mechanism *make_ring(svante_context *context, int isomers)
{
    static const char *const partners[] = {"", " + X", " + M"};
    char *text = NULL;
    size_t bytes = 0;
    FILE *file = open_memstream(&text, &bytes);

    MUST(file ? SVANTE_OK : SVANTE_ERROR_MEMORY);
    (void)fputs("phases: [{name: ring, thermo: ideal-gas, kinetics: gas}]\n"
                "species:\n",
                file);
    for (int k = 0; k <= isomers; k++) {
        (void)fprintf(file, k < isomers ? "- name: A%d\n" : "- name: X\n", k);
        (void)fprintf(file,
                      "  composition: {N: 2}\n  thermo: {model: NASA7, "
                      "temperature-ranges: [200, 6000], data: [[%g, 0, 0, 0, "
                      "0, %g, 0]]}\n",
                      CAPACITY, enthalpy_of(k));
    }
    (void)fputs("reactions:\n", file);
    for (int k = 0; k < isomers; k++)
        for (const struct jump *jump = jumps; jump < jumps + COUNT_OF(jumps);
             jump++)
            (void)fprintf(
                file,
                "- equation: A%d%s => A%d%s\n  rate-constant: [%g, 0, 0]\n", k,
                partners[jump->partner],
                (k + distance_of(jump, isomers)) % isomers,
                partners[jump->partner], jump->constant);
    MUST(fclose(file) == 0 ? SVANTE_OK : SVANTE_ERROR_MEMORY);

    svante_mechanism *mechanism = mechanism_of_text(context, text);

    free(text);
    return mechanism;
}

/* From a start in which the first is the only isomer. */
static void solve_ring(int isomers, double *row)
{
    const double total = PRESSURE / (GAS_CONSTANT * row[AT_TEMPERATURE]);
    const double partners[] = {1, CATALYST_SHARE * total, total};
    const double complex turn = 2 * M_PI * I / isomers;
    double *shares = row + AT_SPECIES;

    shares[0] = 0;
    for (int mode = 0; mode < isomers; mode++) {
        double complex rate = 0;

        for (int j = 0; j < COUNT_OF(jumps); j++)
            rate += jumps[j].constant * partners[jumps[j].partner] *
                    (cexp(turn *
                          (mode * distance_of(&jumps[j], isomers) % isomers)) -
                     1);
        for (int k = 0; k < isomers; k++)
            shares[k] += (1 - CATALYST_SHARE) / isomers *
                         creal(cexp(SPAN * rate - turn * (mode * k % isomers)));
    }
    for (int k = 0; k < isomers; k++)
        row[AT_TEMPERATURE] -= shares[k] * enthalpy_of(k) / (CAPACITY - 1);
}

static void check_ring(svante_context *context, int isomers, int64_t count,
                       int lanes)
{
    svante_mechanism *mechanism = make_ring(context, isomers);
    struct rows start = {3, AT_SPECIES + isomers + 1, NULL};

    start.values = must_allocate(start.count * start.width, sizeof(double));
    for (int i = 0; i < start.count; i++) {
        double *row = row_at(&start, i);

        row[AT_TEMPERATURE] = 600 + 400 * i;
        row[AT_PRESSURE] = PRESSURE;
        row[AT_SPECIES] = 1 - CATALYST_SHARE;
        row[AT_SPECIES + isomers] = CATALYST_SHARE;
    }

    const struct rows exact = cycled_rows(&start, start.count);
    struct cells cells = make_cells(mechanism, SVANTE_CONSTANT_VOLUME,
                                    SVANTE_MASS_FRACTIONS, &start, count);

    for (int i = 0; i < exact.count; i++)
        solve_ring(isomers, row_at(&exact, i));
    MUST(svante_ode_set_option(cells.ode, SVANTE_ODE_GPU_LANES, lanes));
    tap_ok(advance_cells(&cells, SPAN) == 0, "%d species, %d cells: none fails",
           isomers + 1, (int)count);
    tap_at_most(worst_row_error(&cells.rows, &exact), 5, "their error");
    tap_at_most(worst_drift(mechanism, &cells.rows, &start), 1e-10,
                "their drift");
    free_cells(&cells);
    free(start.values);
    free(exact.values);
    svante_mechanism_destroy(mechanism);
}

/* Mixed precision ends at 63 species. */
static void rings(svante_context *context)
{
    const bool gpu = runs_on_gpu(context);

    check_ring(context, 60, gpu ? 5000 : 3, 0);
    check_ring(context, 64, gpu ? 5000 : 3, 0);
    check_ring(context, 200, gpu ? 2000 : 3, 0);
    check_ring(context, 1000, 3, 0);
}

static void chosen_lanes(svante_context *context)
{
    check_ring(context, 8, 100, 1);
    check_ring(context, 28, 100, 16);
}

/* Its kernel is compiled only once a cell needs it, after the memory is set. */
static void room_to_retake(svante_context *context)
{
    svante_mechanism *mechanism = make_ring(context, 60);
    double row[AT_SPECIES + 61] = {
        [AT_TEMPERATURE] = 600, [AT_PRESSURE] = PRESSURE, [AT_SPECIES] = 1};
    struct cells cells =
        make_cells(mechanism, SVANTE_CONSTANT_VOLUME, SVANTE_MASS_FRACTIONS,
                   &(struct rows){1, COUNT_OF(row), row}, 20);
    const struct gpu_solver *gpu = &cells.ode->gpu;

    advance_cells(&cells, 0.0);
    tap_ok((int64_t)gpu->slots[0].memory.bytes >=
               cells.rows.count *
                   gpu->kernels[RETAKING_METHOD].form.global_reals *
                   (int64_t)sizeof(double),
           "the second pass can take all cells at once");
    free_cells(&cells);
    svante_mechanism_destroy(mechanism);
}

int main(void)
{
    ON_BOTH(rings);
    ON_GPU(chosen_lanes);
    ON_GPU(room_to_retake);
    return tap_done();
}
