/* What a particle with a charge and a dipole feels of the others. */
#ifndef SVANTE_TESTS_MULTIPOLE_H
#define SVANTE_TESTS_MULTIPOLE_H

#include "support/system.h"

struct multipole {
    double charge, dipole[3];
};

/* The virial is this particle's share, at fixed dipoles and not yet symmetric.
 */
struct felt {
    double potential, field[3], force[3], virial[9];
};

/* Wide sums, since thousands of terms would lose a digit in double. They are
 * slow, so they take the terms a few at a time. */
struct tally {
    long double potential, field[3], force[3], virial[9];
};

#define TALLY_EVERY 8

void move_to_tally(struct felt *felt, struct tally *tally);
void add_tally(const struct tally *tally, struct felt *felt);

/* The particles that a sum is wanted on. A rough sum has about eight digits. */
struct targets {
    int64_t count;
    int64_t *index;
    struct felt *felt;
    bool rough;
};

static inline double inner(const double u[3], const double v[3])
{
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2];
}

static inline struct multipole multipole_of(const struct system *system,
                                            int64_t i)
{
    struct multipole made = {.charge = system->charge[i]};

    for (int a = 0; a < 3 && system->dipole; a++)
        made.dipole[a] = system->dipole[i][a];
    return made;
}

static inline bool is_source(const struct multipole *particle)
{
    return particle->charge != 0.0 ||
           inner(particle->dipole, particle->dipole) != 0.0;
}

static inline double energy_share(const struct multipole *target,
                                  const struct felt *felt)
{
    return (target->charge * felt->potential -
            inner(target->dipole, felt->field)) /
           2;
}

/* Adds erfc(alpha r) / r from a source at x behind the target. At no distance
 * there is only the screening. */
void feel_source(const struct multipole *target, const struct multipole *source,
                 const double x[3], double alpha, struct felt *felt);

/* For a part whose virial was found with the dipole strained like a pair of
 * charges. */
void add_strained_part(const struct multipole *target, const struct felt *part,
                       struct felt *felt);

/* Adds weight times what a particle feels to a row and to the totals. */
void add_felt(const struct multipole *target, const struct felt *felt,
              double weight, int64_t row, struct results *to);

#endif
