#include "support/multipole.h"

void move_to_tally(struct felt *felt, struct tally *tally)
{
    tally->potential += felt->potential;
    for (int a = 0; a < 3; a++) {
        tally->field[a] += felt->field[a];
        tally->force[a] += felt->force[a];
    }
    for (int k = 0; k < 9; k++)
        tally->virial[k] += felt->virial[k];
    *felt = (struct felt){0};
}

void add_tally(const struct tally *tally, struct felt *felt)
{
    felt->potential += (double)tally->potential;
    for (int a = 0; a < 3; a++) {
        felt->field[a] += (double)tally->field[a];
        felt->force[a] += (double)tally->force[a];
    }
    for (int k = 0; k < 9; k++)
        felt->virial[k] += (double)tally->virial[k];
}

/* b[l + 1] is -1/r d/dr of b[l] (Smith, CCP5 Newsletter 46, 18 (1998)). */
static void radial_terms(double r_sq, double alpha, double b[4])
{
    const double r = sqrt(r_sq), inverse_sq = 1 / r_sq;
    double gauss =
        alpha > 0.0 ? M_2_SQRTPI * alpha * exp(-square(alpha) * r_sq) : 0.0;

    if (r_sq == 0.0) {
        b[0] = -gauss;
        b[1] = -gauss * 2 * square(alpha) / 3;
        b[2] = b[3] = 0.0;
        return;
    }
    b[0] = (alpha > 0.0 ? erfc(alpha * r) : 1.0) / r;
    for (int l = 1; l < 4; l++) {
        b[l] = ((2 * l - 1) * b[l - 1] + gauss) * inverse_sq;
        gauss *= 2 * square(alpha);
    }
}

void feel_source(const struct multipole *target, const struct multipole *source,
                 const double x[3], double alpha, struct felt *felt)
{
    const double *own = target->dipole, *other = source->dipole;
    const double own_x = inner(own, x), other_x = inner(other, x);
    double b[4];

    radial_terms(inner(x, x), alpha, b);

    const double outward = source->charge * b[1] + other_x * b[2];
    const double push = inner(own, other) * b[2] -
                        own_x * (source->charge * b[2] + other_x * b[3]);

    felt->potential += source->charge * b[0] + other_x * b[1];
    for (int a = 0; a < 3; a++) {
        const double field = outward * x[a] - b[1] * other[a];
        const double force = target->charge * field + push * x[a] +
                             outward * own[a] + own_x * b[2] * other[a];

        felt->field[a] += field;
        felt->force[a] += force;
        for (int c = 0; c < 3; c++)
            felt->virial[3 * a + c] += force * x[c] / 2;
    }
}

void add_strained_part(const struct multipole *target, const struct felt *part,
                       struct felt *felt)
{
    felt->potential += part->potential;
    for (int a = 0; a < 3; a++) {
        felt->field[a] += part->field[a];
        felt->force[a] += part->force[a];
    }
    for (int k = 0; k < 9; k++)
        felt->virial[k] +=
            part->virial[k] - part->field[k / 3] * target->dipole[k % 3];
}

void add_felt(const struct multipole *target, const struct felt *felt,
              double weight, int64_t row, struct results *to)
{
    for (int a = 0; a < 3; a++) {
        const int b = (a + 1) % 3, c = (a + 2) % 3;

        to->force[row][a] += weight * felt->force[a];
        to->field[row][a] += weight * felt->field[a];
        to->torque[row][a] += weight * (target->dipole[b] * felt->field[c] -
                                        target->dipole[c] * felt->field[b]);
    }
    to->potential[row] += weight * felt->potential;
    to->energy += weight * energy_share(target, felt);
    for (int k = 0; k < 9; k++)
        to->virial[k] +=
            weight * (felt->virial[k] + felt->virial[k % 3 * 3 + k / 3]) / 2;
}
