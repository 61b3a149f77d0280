/* The error of a splitting and a window in a cell of many mesh spacings, and
 * the polynomial and the shape that make it least.
 *
 * An error integral Q is what a scheme contributes to the error: the rms error
 * of the field among random charges is sqrt(Q sum(q^2) / (V cutoff)). A ratio
 * is the cutoff over the mesh spacing. */
#ifndef SVANTE_COULOMB_DESIGN_H
#define SVANTE_COULOMB_DESIGN_H

#include "coulomb/splitting.h"
#include "mesh/window_math.h"
#include "particles/lattice_math.h"

/* A finer mesh gets the polynomial for this ratio. */
#define MAX_DESIGN_RATIO 20.0

#define LEAK_CELLS 36
#define SPECTRUM_POINTS 208

struct scheme {
    struct splitting splitting;
    struct window window;
    bool ik, dipoles;
};

/* What a window gets wrong, integrated along an axis; as logarithms. */
struct leak_curve {
    double lost[LEAK_CELLS + 1], excess[LEAK_CELLS + 1];
    bool dipoles;
    double bend[LEAK_CELLS + 1]; /* in its second derivative, for those */
};

/* A scheme's error on any mesh. */
struct error_model {
    struct leak_curve curve;
    double x[SPECTRUM_POINTS], weight[SPECTRUM_POINTS];
};

/* Chooses the degree and the series, unless the splitting is a Gaussian; and
 * with kaiser, beta. Returns Q of the mesh. */
double design_scheme(struct scheme *scheme, bool kaiser, double ratio);

/* The series again, for the degree and the window that a design chose. Saved
 * plans lack it, so a change to the fit must leave those accurate enough. */
void restore_series(struct scheme *scheme, double ratio);

void model_scheme(const struct scheme *scheme, struct error_model *model);
double mesh_integral(const struct error_model *model, double ratio);

/* Q of all waves beyond x, were they left out. */
double tail_integral(const struct splitting *splitting, double x);

/* Q of a Gaussian's cutoff (Kolafa and Perram, Mol. Simul. 9, 351 (1992)). */
static inline double cutoff_integral(double sharpness)
{
    return sharpness > 0.0 ? 4 * exp(-2 * square(sharpness)) : 0.0;
}

/* A dipole errs at that cutoff as a charge this many times its size would. */
static inline double gaussian_dipole_weight(double sharpness)
{
    return 2 * square(sharpness) / sqrt(3.0);
}

/* The one spacing that errs about as much as the three of a mesh. */
double effective_spacing(const struct lattice *lattice,
                         const int32_t points[3]);

#endif
