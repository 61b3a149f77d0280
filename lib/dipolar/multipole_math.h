/* What a charge with a dipole does to another, through any potential that
 * depends on their distance alone.
 *
 * Written over the type real and compiled once for each, so it has no guard. */

struct multipole {
    real dipole[3], charge;
};

/* The potential between unit charges, and then each time -1/r d/dr of it. */
struct radial {
    real of_order[4];
};

/* The force on the target's dipole is pull + along times that dipole. */
struct effect {
    real field[3], potential;
    real pull[3], along;
};

/* As constants, these leave out what a sum does not need. */
struct wanted_terms {
    bool charges, potentials;
};

HOT real real_dot(const real a[3], const real b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

HOT struct radial bare_radial(real inverse)
{
    const real inverse_sq = inverse * inverse, cube = inverse * inverse_sq;
    const real fifth = cube * (inverse_sq * (scalar)3);
    const struct radial radial = {
        {inverse, cube, fifth, fifth * (inverse_sq * (scalar)5)}};

    return radial;
}

/* d leads from the source to the target, whose dipole is own. */
HOT void add_effect(struct effect *sum, struct wanted_terms wanted,
                    const struct radial *radial, const real d[3],
                    const real own[3], const struct multipole *source)
{
    const real *b = radial->of_order;
    const real own_along = real_dot(own, d),
               other_along = real_dot(source->dipole, d);
    real outward = other_along * b[2], steeper = other_along * b[3];

    if (wanted.charges) {
        outward = source->charge * b[1] + outward;
        steeper = source->charge * b[2] + steeper;
    }

    const real turn = own_along * b[2];
    const real push =
        real_dot(own, source->dipole) * b[2] - own_along * steeper;

    /* Neighbours share a factor, which spares a GPU's register ports. */
    UNROLL
    for (int a = 0; a < 3; a++) {
        sum->field[a] = sum->field[a] - source->dipole[a] * b[1];
        sum->pull[a] = source->dipole[a] * turn + sum->pull[a];
        sum->field[a] = d[a] * outward + sum->field[a];
        sum->pull[a] = d[a] * push + sum->pull[a];
    }
    sum->along = sum->along + outward;
    if (wanted.potentials)
        sum->potential = other_along * b[1] + sum->potential;
    if (wanted.potentials && wanted.charges)
        sum->potential = source->charge * b[0] + sum->potential;
}

HOT real pull_of(const struct effect *effect, const real own[3], int a)
{
    return effect->along * own[a] + effect->pull[a];
}
