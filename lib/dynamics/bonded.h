/* Terms among listed particles, in double precision. Each term writes the force
 * on each of its corners, and each particle then adds up its own corners in a
 * fixed order. */
#ifndef SVANTE_DYNAMICS_BONDED_H
#define SVANTE_DYNAMICS_BONDED_H

#include "dynamics/books.h"

#include <svante/dynamics.h>

/* After the public forms comes a pair term's share in a scaled pair: epsilon,
 * sigma, the cutoff, and the energy to take off within it. */
enum {
    BONDED_FORMS = SVANTE_HARMONIC_DIHEDRAL + 1,
    SCALED_PAIR = BONDED_FORMS
};

struct bonded_term {
    int32_t atom[4];
    int32_t form, first_corner;
    double parameter[4];
};

struct bonded_job {
    struct stage stage;
    int64_t terms, particles;
    const struct bonded_term *term;
    const int32_t *corner_start; /* of each particle's list, and the end */
    const int32_t *corner_list;
    double (*corner_force)[3];
    const double *position;
    double *force; /* to add to; or NULL */
    bool energies;
};

struct bonded_ops {
    svante_status (*sum)(struct backend *backend, const struct bonded_job *job);
};

SHARED int corners_of(int form)
{
    return form == SVANTE_HARMONIC_DIHEDRAL ? 4
           : form == SVANTE_HARMONIC_ANGLE  ? 3
                                            : 2;
}

/* The cutoff of WCA, in sigmas. */
#define WCA_REACH 1.122462048309373

/* Lennard-Jones at a squared distance. Times the separation, the strength is
 * the force. */
SHARED double lennard_jones(double epsilon, double sigma, double r_sq,
                            double *strength)
{
    const double second = square(sigma) / r_sq,
                 sixth = second * second * second;

    *strength = 24 * epsilon * sixth * (2 * sixth - 1) / r_sq;
    return 4 * epsilon * sixth * (sixth - 1);
}

#ifndef __CUDACC__
extern const struct bonded_ops cpu_bonded_ops;
#endif

#endif
