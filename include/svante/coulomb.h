/* Forces between point charges and point dipoles, to a stated accuracy. See
 * svante_coulomb(3), and svante(7) for the accuracy contract. */
#ifndef SVANTE_COULOMB_H
#define SVANTE_COULOMB_H

#include <svante/particles.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct svante_coulomb svante_coulomb;

/* A method with all its parameters. It belongs to a solver, and lasts until
 * that solver next tunes, computes, loads a plan or changes a setting. */
typedef struct svante_coulomb_plan svante_coulomb_plan;

typedef enum svante_coulomb_method {
    SVANTE_COULOMB_AUTO = 0,
    SVANTE_COULOMB_DIRECT = 1, /* no periodic axis, or dipoles with replicas */
    SVANTE_COULOMB_MMM1D = 2,  /* charges alone, with one periodic axis */
    SVANTE_COULOMB_EWALD = 3,  /* any cell */
    SVANTE_COULOMB_P3M = 4     /* any cell */
} svante_coulomb_method;

/* What a solver sums. Auto is whichever of the two the store was given. */
typedef enum svante_sources {
    SVANTE_SOURCES_AUTO = 0,
    SVANTE_SOURCES_CHARGES = 1,
    SVANTE_SOURCES_DIPOLES = 2,
    SVANTE_SOURCES_BOTH = 3 /* electric dipoles, which meet the charges too */
} svante_sources;

typedef enum svante_coulomb_parameter {
    SVANTE_MMM1D_SWITCH_RADIUS = 0, /* a length, at most the period */
    SVANTE_MMM1D_BESSEL_CUTOFF = 1, /* the last term of the far formula */
    SVANTE_MMM1D_PAIR_ERROR = 2,    /* see svante_mmm1d_estimate */
    SVANTE_COULOMB_CUTOFF = 3,      /* of the pairs, in Ewald and P3M */
    SVANTE_COULOMB_ALPHA = 4,       /* a pair has erfc(alpha r) / r */
    SVANTE_EWALD_WAVE_CUTOFF = 5,   /* the largest |k| */
    SVANTE_P3M_MESH_A = 6,          /* points along each cell vector */
    SVANTE_P3M_MESH_B = 7,
    SVANTE_P3M_MESH_C = 8,
    SVANTE_P3M_ORDER = 9,            /* points that a charge meets along each */
    SVANTE_P3M_SPLITTING = 10,       /* a svante_splitting */
    SVANTE_P3M_WINDOW = 11,          /* a svante_window */
    SVANTE_P3M_DIFFERENTIATION = 12, /* a svante_differentiation */
    SVANTE_DIRECT_REPLICAS = 13 /* dipoles meet the images with n.n <= this^2 */
} svante_coulomb_parameter;

typedef enum svante_splitting {
    SVANTE_SPLITTING_GAUSSIAN = 0,
    SVANTE_SPLITTING_POLYNOMIAL = 1 /* ends at the cutoff, and has no alpha */
} svante_splitting;

typedef enum svante_window {
    SVANTE_WINDOW_BSPLINE = 0,
    SVANTE_WINDOW_KAISER = 1 /* Kaiser-Bessel, convolved with a box */
} svante_window;

typedef enum svante_differentiation {
    SVANTE_DIFFERENTIATION_IK = 0,
    SVANTE_DIFFERENTIATION_ANALYTIC = 1
} svante_differentiation;

typedef enum svante_coulomb_part {
    SVANTE_COULOMB_WHOLE = 0,
    SVANTE_COULOMB_LONG_RANGE = 1
} svante_coulomb_part;

/* Figures of a solver. The first three describe its last compute. */
typedef enum svante_coulomb_figure {
    SVANTE_COULOMB_RMS_FORCE = 0,
    SVANTE_COULOMB_FORCE_SCALE = 1,     /* what relative errors refer to */
    SVANTE_COULOMB_ESTIMATED_ERROR = 2, /* relative */
    SVANTE_COULOMB_TUNINGS = 3,         /* how often it has tuned */
    SVANTE_COULOMB_TUNE_SECONDS = 4     /* the time that all of them took */
} svante_coulomb_figure;

/* What the tuner found for a plan; NaN where it did not look. */
typedef enum svante_plan_figure {
    SVANTE_PLAN_ESTIMATED_ERROR = 0, /* relative */
    SVANTE_PLAN_MEASURED_ERROR = 1,  /* relative */
    SVANTE_PLAN_SECONDS = 2          /* one evaluation of the forces */
} svante_plan_figure;

/** Make a solver for @particles: prefactor 1, accuracy 1e-5, all else auto. */
svante_status svante_coulomb_create(svante_particles *particles,
                                    svante_coulomb **solver);

/** Give up @solver, which may be NULL. A dynamics keeps it alive. */
void svante_coulomb_destroy(svante_coulomb *solver);

/**
 * svante_coulomb_set_sources - sum the charges, the dipoles or both
 *
 * A store that was given both has to be told. Magnetic dipoles beside charges
 * take a second solver, with a prefactor of its own.
 */
svante_status svante_coulomb_set_sources(svante_coulomb *solver,
                                         svante_sources sources);

/** Two charges have the energy @prefactor * q1 * q2 / r, and two dipoles
 * @prefactor * (m1.m2 - 3 (m1.u) (m2.u)) / r^3 along the unit vector u. */
svante_status svante_coulomb_set_prefactor(svante_coulomb *solver,
                                           double prefactor);

/**
 * svante_coulomb_set_accuracy - bound the rms force error
 * @relative: as a fraction of the rms force, from 1e-12 to below 1
 * @absolute: in the caller's force unit
 *
 * One of the two may be 0, for no bound of that kind.
 */
svante_status svante_coulomb_set_accuracy(svante_coulomb *solver,
                                          double relative, double absolute);

svante_status svante_coulomb_set_method(svante_coulomb *solver,
                                        svante_coulomb_method method);
svante_status svante_coulomb_set_precision(svante_coulomb *solver,
                                           svante_precision precision);

/**
 * svante_coulomb_set_part - sum everything, or leave the pairs to the caller
 *
 * The long-range part is the whole, less erfc(alpha r) / r for each pair within
 * the cutoff, times its scale. It has the self and background terms. Alpha and
 * the cutoff then change only through svante_coulomb_tune, a loaded plan, or
 * fixing one of them. Needs three periodic axes, and charges alone.
 */
svante_status svante_coulomb_set_part(svante_coulomb *solver,
                                      svante_coulomb_part part);

/**
 * svante_coulomb_set_exclusions - scale the nearest image of some pairs
 * @ids: 2 * @count particle ids, on the host; they replace any earlier pairs
 * @scales: @count factors, on the host; NULL for zeros, which exclude
 *
 * Neither array is kept.
 */
svante_status svante_coulomb_set_exclusions(svante_coulomb *solver,
                                            int64_t count, const int64_t *ids,
                                            const double *scales);

/** Hold a parameter at @value; the tuner chooses the others around it. */
svante_status svante_coulomb_fix_parameter(svante_coulomb *solver,
                                           svante_coulomb_parameter parameter,
                                           double value);

/** Leave a parameter to the tuner again. */
svante_status svante_coulomb_free_parameter(svante_coulomb *solver,
                                            svante_coulomb_parameter parameter);

/**
 * svante_coulomb_compute - add the Coulomb terms to the store
 * @outputs: a mask of SVANTE_OUTPUT_ bits; only dipoles feel a torque
 *
 * Tunes first if there is no plan, or if the plan no longer meets the accuracy.
 * With positions that were set from the device it otherwise only enqueues.
 *
 * Return: SVANTE_ERROR_DATA for coincident charges; SVANTE_ERROR_ACCURACY if
 * the accuracy is out of reach. On failure nothing is added.
 */
svante_status svante_coulomb_compute(svante_coulomb *solver, unsigned outputs);

/**
 * svante_coulomb_probe - add the potential or field of the sources at points
 * @probes: another store of the same context; only its positions are read
 * @outputs: SVANTE_OUTPUT_POTENTIAL, SVANTE_OUTPUT_FIELD or both
 *
 * Return: SVANTE_ERROR_DATA if a probe lies on a charge.
 */
svante_status svante_coulomb_probe(svante_coulomb *solver,
                                   svante_particles *probes, unsigned outputs);

/**
 * svante_coulomb_compute_batch - many small periodic structures at once
 * @counts: the particles of each structure, which lie in turn in the store
 * @cells: 9 * @structures numbers; the store's own cell is not used
 * @outputs: as for svante_coulomb_compute; the store gets the total energy
 * @energies: @structures results, or NULL
 * @virials: 9 * @structures results, or NULL
 *
 * All four arrays are on the host, and the call waits. Each structure meets the
 * accuracy on its own, by an Ewald sum that is planned without timing.
 */
svante_status svante_coulomb_compute_batch(
    svante_coulomb *solver, int64_t structures, const int64_t *counts,
    const double *cells, unsigned outputs, double *energies, double *virials);

/* This solver's own share in the last compute, which must have asked for it.
 * These three wait for enqueued work. */
svante_status svante_coulomb_get_energy(svante_coulomb *solver, double *energy);
svante_status svante_coulomb_get_virial(svante_coulomb *solver, double *virial);
svante_status svante_coulomb_get_figure(svante_coulomb *solver,
                                        svante_coulomb_figure figure,
                                        double *value);

/** Choose a plan afresh for the particles as they are. */
svante_status svante_coulomb_tune(svante_coulomb *solver);

/** The plan's relative force error on the particles as they are, measured on a
 * sample against a tighter sum. */
svante_status svante_coulomb_measure_error(svante_coulomb *solver,
                                           double *error);

/** The plan in use; SVANTE_ERROR_STATE if there is none. */
svante_status svante_coulomb_get_plan(svante_coulomb *solver,
                                      const svante_coulomb_plan **plan);

/* The plans that the last tuning tried. */
svante_status svante_coulomb_count_candidates(svante_coulomb *solver,
                                              int64_t *count);
svante_status svante_coulomb_get_candidate(svante_coulomb *solver,
                                           int64_t index,
                                           const svante_coulomb_plan **plan);

svante_status svante_coulomb_plan_get_method(const svante_coulomb_plan *plan,
                                             svante_coulomb_method *method);
svante_status svante_coulomb_plan_get_precision(const svante_coulomb_plan *plan,
                                                svante_precision *precision);

/** SVANTE_ERROR_ARGUMENT if the plan's method has no such parameter. */
svante_status
svante_coulomb_plan_get_parameter(const svante_coulomb_plan *plan,
                                  svante_coulomb_parameter parameter,
                                  double *value);
svante_status svante_coulomb_plan_get_figure(const svante_coulomb_plan *plan,
                                             svante_plan_figure figure,
                                             double *value);

/** The plan in use as text (svante-plan(5)), valid until the next such call. */
svante_status svante_coulomb_format_plan(svante_coulomb *solver,
                                         const char **text);

/**
 * svante_coulomb_parse_plan - load a saved plan in place of tuning
 * @origin: what messages call the text, such as its file's name; may be NULL
 *
 * The plan's accuracy becomes the solver's unless one was set.
 */
svante_status svante_coulomb_parse_plan(svante_coulomb *solver,
                                        const char *text, const char *origin);

/**
 * svante_mmm1d_estimate - what a Bessel cutoff leaves out
 * @pair_error: an upper bound on the force error between two unit charges at
 *              any radial distance beyond @switch_radius, for prefactor 1
 */
svante_status svante_mmm1d_estimate(svante_context *context, double period,
                                    double switch_radius, int64_t bessel_cutoff,
                                    double *pair_error);

/** The smallest Bessel cutoff whose bound is at most @pair_error. */
svante_status svante_mmm1d_find_cutoff(svante_context *context, double period,
                                       double switch_radius, double pair_error,
                                       int64_t *bessel_cutoff);

/**
 * svante_p3m_estimate - the rms force errors of P3M among random charges
 * @cell: three periodic vectors in turn
 * @mesh: the points along each
 * @alpha: not used with the polynomial splitting
 *
 * The errors are absolute, for prefactor 1. The sum over the mesh's modes runs
 * on the context's device.
 */
svante_status svante_p3m_estimate(svante_context *context, const double *cell,
                                  int64_t count, double sum_q2,
                                  const int64_t *mesh, int64_t order,
                                  double alpha, double cutoff,
                                  svante_splitting splitting,
                                  svante_window window,
                                  svante_differentiation differentiation,
                                  double *real_error, double *kspace_error);

/** The absolute rms force error of P3M on the solver's particles, measured on a
 * sample, with every parameter fixed and whatever the accuracy. */
svante_status svante_p3m_measure_error(svante_coulomb *solver, double *error);

#ifdef __cplusplus
}
#endif

#endif
