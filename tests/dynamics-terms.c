/* The built-in terms against plain sums, in every kind of cell. */
#include "particles/cell.h"
#include "support/image_sum.h"
#include "support/liquid.h"

#include <stdlib.h>
#include <string.h>

#define DISPLACEMENT 1e-6L

/* A pair term, as the plain sum takes it. */
struct law {
    svante_pair_form form;
    svante_mixing mixing;
    double cutoff;
    const double (*of_species)[2];
    const double *crossed; /* between species 0 and 1, with a cutoff; or NULL */
};

static const struct law usual_law = {SVANTE_LENNARD_JONES_SHIFTED,
                                     SVANTE_MIX_ARITHMETIC, LIQUID_CUTOFF,
                                     species_parameters, NULL};

static void add_central(struct results *to, int64_t i, const double d[3],
                        double strength, double energy)
{
    for (int k = 0; k < 3; k++)
        to->force[i][k] += strength * d[k];
    for (int k = 0; k < 9; k++)
        to->virial[k] += strength * d[k / 3] * d[k % 3] / 2;
    to->energy += energy / 2;
}

static void mix(const struct law *law, int64_t a, int64_t b, double p[3])
{
    const double *first = law->of_species[a], *second = law->of_species[b];

    p[0] = sqrt(first[0] * second[0]);
    p[1] = law->mixing == SVANTE_MIX_GEOMETRIC ? sqrt(first[1] * second[1])
                                               : (first[1] + second[1]) / 2;
    p[2] = law->cutoff;
    if (law->crossed && a + b == 1)
        memcpy(p, law->crossed, 3 * sizeof *p);
    if (law->form == SVANTE_WCA)
        p[2] = pow(2, 1.0 / 6) * p[1];
}

static void add_lennard_jones(const struct liquid *liquid,
                              const struct law *law, int64_t i, int64_t j,
                              struct results *to)
{
    const struct system *system = &liquid->system;
    const int bonds = bonds_between(liquid, i, j),
              reach = system->count < 30 ? 2 : 1, side = 2 * reach + 1;
    double p[3];

    mix(law, liquid->species[i], liquid->species[j], p);
    if (p[0] == 0.0)
        return;

    const double edge = pow(p[1] / p[2], 6),
                 shift = law->form == SVANTE_WCA ||
                                 law->form == SVANTE_LENNARD_JONES_SHIFTED
                             ? edge * edge - edge
                             : 0.0;

    for (int image = 0; image < side * side * side; image++) {
        const int n[3] = {image % side - reach, image / side % side - reach,
                          image / side / side - reach};
        const unsigned axes = (n[0] != 0) + 2U * (n[1] != 0) + 4U * (n[2] != 0);
        const double weight =
            4 * p[0] *
            (axes == 0 && bonds > 0 && bonds < 4 ? pair_scales[bonds - 1]
                                                 : 1.0);
        double d[3];

        for (int k = 0; k < 3; k++)
            d[k] = system->position[i][k] - system->position[j][k] +
                   n[0] * system->cell[k] + n[1] * system->cell[3 + k] +
                   n[2] * system->cell[6 + k];

        const double r_sq = dot3(d, d), second = square(p[1]) / r_sq,
                     sixth = second * second * second;

        if (!(axes & ~system->periodic) && r_sq > 0.0 && r_sq < square(p[2]))
            add_central(to, i, d, weight * (12 * sixth - 6) * sixth / r_sq,
                        weight * (sixth * sixth - sixth - shift));
    }
}

/* Allen and Tildesley, Computer Simulation of Liquids, section 2.8. */
static void add_tail(const struct liquid *liquid, const struct law *law,
                     int64_t i, int64_t j, struct results *to)
{
    const double *cell = liquid->system.cell,
                 volume = cell[0] * cell[4] * cell[8];
    double p[3];

    mix(law, liquid->species[i], liquid->species[j], p);

    const double unit = M_PI * p[0] * pow(p[1], 3) / volume, x = p[1] / p[2];

    to->energy += unit * (8.0 / 9 * pow(x, 9) - 8.0 / 3 * pow(x, 3));
    for (int k = 0; k < 9; k += 4)
        to->virial[k] += unit * (32.0 / 9 * pow(x, 9) - 16.0 / 3 * pow(x, 3));
}

static void add_pair_term(const struct liquid *liquid, const struct law *law,
                          struct results *to)
{
    for (int64_t i = 0; i < to->count; i++)
        for (int64_t j = 0; j < to->count; j++) {
            add_lennard_jones(liquid, law, i, j, to);
            if (law->form == SVANTE_LENNARD_JONES_TAIL)
                add_tail(liquid, law, i, j, to);
        }
}

static void scale_charges(const struct liquid *liquid, struct results *to)
{
    const struct system *system = &liquid->system;

    for (int64_t i = 0; i < to->count; i++)
        for (int64_t j = larger(i - 3, 0); j < smaller(i + 4, to->count); j++) {
            const int bonds = bonds_between(liquid, i, j);
            const double *a = system->position[i], *b = system->position[j],
                         d[3] = {a[0] - b[0], a[1] - b[1], a[2] - b[2]};

            if (bonds == 0)
                continue;

            const double energy = (coulomb_scales[bonds - 1] - 1) *
                                  system->charge[i] * system->charge[j] /
                                  vector_length(d);

            add_central(to, i, d, energy / dot3(d, d), energy);
        }
}

/* Of the legs from beads a and b to the next. */
static long double product(long double (*x)[3], int a, int b)
{
    long double sum = 0;

    for (int k = 0; k < 3; k++)
        sum += (x[a + 1][k] - x[a][k]) * (x[b + 1][k] - x[b][k]);
    return sum;
}

/* By cosines, where the library goes by tangents. energy is by form. */
static long double chain_energy(long double (*x)[3], long double energy[4])
{
    const double(*p)[4] = bonded_parameters;

    energy[0] = energy[1] = energy[2] = energy[3] = 0;
    for (int n = 0; n + 1 < BEADS; n++) {
        const long double r_sq = product(x, n, n),
                          sixth = powl(p[1][3] * p[1][3] / r_sq, 3);

        if (n == 0 || n == BEADS - 2)
            energy[1] +=
                -p[1][0] * square(p[1][1]) / 2 *
                    logl(1 - r_sq / square(p[1][1])) +
                (sixth > 0.5L ? p[1][2] * (4 * sixth * (sixth - 1) + 1) : 0);
        else
            energy[0] += p[0][0] * powl(sqrtl(r_sq) - p[0][1], 2);
        if (n + 2 < BEADS)
            energy[2] +=
                p[2][0] * powl(acosl(-product(x, n, n + 1) /
                                     sqrtl(r_sq * product(x, n + 1, n + 1))) -
                                   p[2][1],
                               2);
        if (n + 3 < BEADS) {
            const long double axis_sq = product(x, n + 1, n + 1),
                              near = product(x, n, n + 1),
                              far = product(x, n + 1, n + 2);
            const long double cosine =
                (near * far - product(x, n, n + 2) * axis_sq) /
                sqrtl((r_sq * axis_sq - near * near) *
                      (axis_sq * product(x, n + 2, n + 2) - far * far));

            energy[3] +=
                p[3][0] * (1 + p[3][1] * cosl(p[3][2] * acosl(cosine)));
        }
    }
    return energy[0] + energy[1] + energy[2] + energy[3];
}

static void add_chain(const struct liquid *liquid, int64_t first,
                      double by_form[4], struct results *to)
{
    long double x[BEADS][3], energy[4];

    for (int n = 0; n < 3 * BEADS; n++)
        x[n / 3][n % 3] = liquid->system.position[first + n / 3][n % 3];
    for (int n = 0; n < 3 * BEADS; n++) {
        long double *moved = &x[n / 3][n % 3], slope = 0;
        const long double held = *moved;

        for (int sign = -1; sign <= 1; sign += 2) {
            *moved = held + sign * DISPLACEMENT;
            slope += sign * chain_energy(x, energy) / (2 * DISPLACEMENT);
        }
        *moved = held;
        to->force[first + n / 3][n % 3] -= (double)slope;
        for (int k = 0; k < 3; k++)
            to->virial[3 * k + n % 3] -=
                (double)((x[n / 3][k] - x[0][k]) * slope);
    }
    to->energy += (double)chain_energy(x, energy);
    for (int form = 0; form < 4; form++)
        by_form[form] += (double)energy[form];
}

/* Frees the exact results. */
static void compare(const struct simulation *simulation, struct results *exact,
                    double limit, const char *name)
{
    const double energy = figure(simulation, SVANTE_DYNAMICS_POTENTIAL),
                 force_scale = rms(exact->force, NULL, exact->count, 3);
    const double scale = force_scale * (double)exact->count;
    double *force = vectors_of(simulation, SVANTE_FORCE), virial[9];

    MUST(svante_dynamics_get_tensor(simulation->dynamics, SVANTE_FORCE_VIRIAL,
                                    virial));
    tap_at_most(rms(force, exact->force, exact->count, 3) / force_scale, limit,
                "%s: forces", name);
    tap_at_most(
        (fabs(energy - exact->energy) + rms(virial, exact->virial, 9, 1)) /
            scale,
        limit, "%s: energy and virial", name);
    free(force);
    results_free(exact);
}

static void add_law(const struct simulation *simulation, const struct law *law)
{
    int64_t species[SPECIES + 1][2] = {[SPECIES] = {1, 0}};
    double parameters[SPECIES + 1][3] = {{0}};

    for (int n = 0; n < SPECIES; n++) {
        species[n][0] = species[n][1] = n;
        memcpy(parameters[n], law->of_species[n], sizeof *law->of_species);
    }
    if (law->crossed)
        memcpy(parameters[SPECIES], law->crossed, sizeof *parameters);
    MUST(svante_dynamics_add_pairs(
        simulation->dynamics, law->form, law->mixing, law->cutoff,
        SPECIES + (law->crossed != NULL), species[0], parameters[0]));
}

static void pair_terms(svante_context *context)
{
    static const double crossed[3] = {2.0, 1.4, 3.1},
                        one_kind[SPECIES][2] = {[2] = {0.5, 1.8}},
                        fat[SPECIES][2] = {{1.0, 2.9}, {2.0, 3.4}, {0.5, 3.0}};
    static const struct {
        const char *name;
        int64_t side;
        unsigned periodic;
        struct law laws[2];
    } cases[] = {
        {"cut",
         5,
         BULK,
         {{SVANTE_LENNARD_JONES, SVANTE_MIX_GEOMETRIC, 5.0, species_parameters,
           NULL}}},
        {"tail, and a pair of its own",
         4,
         BULK,
         {{SVANTE_LENNARD_JONES_TAIL, SVANTE_MIX_ARITHMETIC, 4.5,
           species_parameters, crossed}}},
        {"one species",
         5,
         BULK,
         {{SVANTE_LENNARD_JONES_SHIFTED, SVANTE_MIX_ARITHMETIC, 6.0, one_kind,
           NULL}}},
        {"two terms",
         4,
         BULK,
         {{SVANTE_WCA, SVANTE_MIX_ARITHMETIC, 0.0, fat, NULL},
          {SVANTE_LENNARD_JONES, SVANTE_MIX_GEOMETRIC, 7.0, one_kind, NULL}}},
        {"a cutoff beyond the cell",
         2,
         BULK,
         {{SVANTE_LENNARD_JONES, SVANTE_MIX_ARITHMETIC, 11.0,
           species_parameters, NULL}}},
        {"slab",
         4,
         3,
         {{SVANTE_LENNARD_JONES, SVANTE_MIX_ARITHMETIC, 5.0, species_parameters,
           crossed}}},
        {"wire", 4, 2, {{SVANTE_WCA, SVANTE_MIX_GEOMETRIC, 0.0, fat, NULL}}},
        {"open",
         4,
         0,
         {{SVANTE_LENNARD_JONES_SHIFTED, SVANTE_MIX_GEOMETRIC, 5.0,
           species_parameters, NULL}}}};

    for (int n = 0; n < 2 * COUNT_OF(cases); n++) {
        struct liquid liquid =
            liquid_new(cases[n / 2].side, cases[n / 2].periodic, (uint64_t)n);
        struct simulation simulation =
            simulation_new(context, &liquid, n % 2 ? IN_DOUBLE : 0);
        struct results exact = results_new(simulation.count);

        for (const struct law *law = cases[n / 2].laws;
             law < cases[n / 2].laws + 2 && law->of_species; law++) {
            add_law(&simulation, law);
            add_pair_term(&liquid, law, &exact);
        }
        compare(&simulation, &exact, n % 2 ? 1e-12 : 1e-5, cases[n / 2].name);
        simulation_free(&simulation);
        liquid_free(&liquid);
    }
}

/* Coulomb forces come from P3M or Ewald, MMM1D and the direct sum in turn. */
static void all_terms(svante_context *context)
{
    static const unsigned periodic[] = {BULK, SVANTE_PERIODIC_C, 0};

    for (int n = 0; n < 2 * COUNT_OF(periodic); n++) {
        struct liquid liquid = liquid_new(3, periodic[n / 2], 40 + (uint64_t)n);
        struct simulation simulation = simulation_new(
            context, &liquid,
            WITH_PAIRS | WITH_BONDED | WITH_COULOMB | (n % 2 ? IN_DOUBLE : 0));
        struct results exact = exact_results(&liquid.system);
        const double limit = n % 2 ? 1e-9 : 1e-4;
        double by_form[4] = {0};

        scale_charges(&liquid, &exact);

        const double coulomb = exact.energy;

        add_pair_term(&liquid, &usual_law, &exact);
        tap_near(figure(&simulation, SVANTE_DYNAMICS_PAIRS),
                 exact.energy - coulomb, limit, "the pairs' energy");
        tap_near(figure(&simulation, SVANTE_DYNAMICS_COULOMB), coulomb,
                 30 * limit, "the Coulomb energy");
        for (int64_t chain = 0; chain < liquid.chains; chain++)
            add_chain(&liquid, BEADS * chain, by_form, &exact);
        tap_near(figure(&simulation, SVANTE_DYNAMICS_BONDS),
                 by_form[0] + by_form[1], 1e-12, "the bonds' energy");
        tap_near(figure(&simulation, SVANTE_DYNAMICS_ANGLES), by_form[2], 1e-10,
                 "the angles' energy");
        tap_near(figure(&simulation, SVANTE_DYNAMICS_DIHEDRALS), by_form[3],
                 1e-10, "the dihedrals' energy");
        compare(&simulation, &exact, limit, "all terms");
        simulation_free(&simulation);
        liquid_free(&liquid);
    }
}

/* Forces far beyond the range of the integer sums. */
static void overlaps(svante_context *context)
{
    struct liquid liquid = liquid_new(4, BULK, 7);
    const int64_t last = liquid.system.count - 1;

    memcpy(liquid.system.position[last], liquid.system.position[last - 1],
           sizeof *liquid.system.position);
    liquid.system.position[last][1] += 0.01;

    struct simulation simulation = simulation_new(context, &liquid, WITH_PAIRS);
    struct results exact = results_new(simulation.count);

    add_pair_term(&liquid, &usual_law, &exact);
    compare(&simulation, &exact, 2e-3, "two particles 0.01 apart");
    simulation_free(&simulation);
    liquid_free(&liquid);
}

/* The box of the pairs has to grow with them. */
static void escaping_particles(svante_context *context)
{
    struct liquid liquid = liquid_new(3, 0, 9);
    struct simulation simulation = simulation_new(
        context, &liquid, WITH_PAIRS | WITH_BONDED | RIGID_WATERS);
    struct results exact = results_new(simulation.count);
    double by_form[4] = {0};

    MUST(svante_dynamics_draw_velocities(simulation.dynamics, 4.0));
    run_steps(&simulation, 4000);
    read_doubles(simulation.particles, SVANTE_POSITION, liquid.system.position);
    tap_ok(rms(liquid.system.position, NULL, simulation.count, 3) > 20,
           "a hot droplet flies apart");
    add_pair_term(&liquid, &usual_law, &exact);
    for (int64_t chain = 0; chain < liquid.chains; chain++)
        add_chain(&liquid, BEADS * chain, by_form, &exact);
    compare(&simulation, &exact, 1e-5, "and then");
    simulation_free(&simulation);
    liquid_free(&liquid);
}

int main(void)
{
    ON_BOTH(pair_terms);
    ON_BOTH(all_terms);
    ON_BOTH(overlaps);
    ON_BOTH(escaping_particles);
    return tap_done();
}
