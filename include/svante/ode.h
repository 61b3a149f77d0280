/* Batches of independent systems y' = f(t, y, p). See svante_ode(3) and
 * svante_ode_model(3). */
#ifndef SVANTE_ODE_H
#define SVANTE_ODE_H

#include <svante/array.h>
#include <svante/context.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct svante_ode_model svante_ode_model;
typedef struct svante_ode svante_ode;

typedef enum svante_ode_quantity {
    SVANTE_ODE_VARIABLE = 0,
    SVANTE_ODE_PARAMETER = 1,
    SVANTE_ODE_AUXILIARY = 2 /* a function of the others, for output */
} svante_ode_quantity;

typedef enum svante_ode_method {
    SVANTE_ODE_AUTO = 0,
    SVANTE_ODE_RADAU = 1,
    SVANTE_ODE_ROSENBROCK = 2,
    SVANTE_ODE_EXP4 = 3,
    SVANTE_ODE_EXPRB43 = 4,
    SVANTE_ODE_RKC = 5,
    SVANTE_ODE_RK = 6
} svante_ode_method;

/* How one system ended. Those after SVANTE_ODE_EVENT are failures. */
typedef enum svante_ode_outcome {
    SVANTE_ODE_DONE = 0,
    SVANTE_ODE_EVENT = 1,
    SVANTE_ODE_NOT_FINITE = 2,
    SVANTE_ODE_STEP_TOO_SMALL = 3,
    SVANTE_ODE_TOO_MANY_STEPS = 4
} svante_ode_outcome;

/* The caller's arrays, with their components for each system. The first three
 * have the values of their quantities, so to mistake one for the other does no
 * harm. */
typedef enum svante_ode_array {
    SVANTE_ODE_STATE = 0,       /* in and out: one a variable */
    SVANTE_ODE_PARAMETERS = 1,  /* in: one a parameter */
    SVANTE_ODE_AUXILIARIES = 2, /* out: one an auxiliary */
    SVANTE_ODE_STEP_SIZE = 3,   /* in and out: 1; 0 has it estimated */
    SVANTE_ODE_OUTCOME = 4,     /* out: 1 integer, a svante_ode_outcome */
    SVANTE_ODE_TIME = 5,        /* out: 1, the time of the state */
    SVANTE_ODE_END_TIME = 6,    /* in: 1 */
    SVANTE_ODE_ACCEPTED = 7,    /* out: 1 integer each, counts of steps, */
    SVANTE_ODE_REJECTED = 8,
    SVANTE_ODE_RATE_CALLS = 9,      /* of right-hand sides, */
    SVANTE_ODE_JACOBIAN_CALLS = 10, /* of Jacobians, */
    SVANTE_ODE_LINEAR_CALLS = 11,   /* and of solves or products with them */
    SVANTE_ODE_SKIP = 12 /* in: 1 integer; unless 0, the system is left alone */
} svante_ode_array;

/* 0 restores the default of each. */
typedef enum svante_ode_option {
    SVANTE_ODE_MAX_STEPS = 0, /* tried, for one system in one global step */
    SVANTE_ODE_MIN_STEP = 1,  /* a system that needs less fails */
    SVANTE_ODE_MAX_STEP = 2,
    SVANTE_ODE_FIXED_STEP = 3, /* turns error control off */
    SVANTE_ODE_MAX_BYTES = 4,  /* of GPU memory that the solver may hold */
    SVANTE_ODE_GPU_LANES = 5   /* threads to a system: 1, 2, 4, 8, 16 or 32 */
} svante_ode_option;

typedef enum svante_ode_figure {
    SVANTE_ODE_SETUP_SECONDS = 0, /* choosing, compiling, allocating; so far */
    SVANTE_ODE_CHUNKS = 1,        /* that the last batch was split into */
    SVANTE_ODE_RETAKEN = 2        /* systems that were last taken twice */
} svante_ode_figure;

typedef enum svante_ode_crossing {
    SVANTE_ODE_EITHER_WAY = 0,
    SVANTE_ODE_RISING = 1,
    SVANTE_ODE_FALLING = 2
} svante_ode_crossing;

/**
 * svante_ode_function - the caller's right-hand side, Jacobian or event
 * @system: the index in the batch
 * @result: a rate for each variable; or df_i/dy_j at [i * variables + j], over
 *          zeros; or one number
 *
 * It runs on all of the context's threads at once, for the systems in any
 * order, and must not use the context. A non-zero return counts as a NaN.
 */
typedef int (*svante_ode_function)(void *user, int64_t system, double time,
                                   const double *state,
                                   const double *parameters, double *result);

/* The arrays are those of @time. A non-zero return cancels the call. */
typedef int (*svante_ode_output_callback)(void *user, double time);

/**
 * svante_ode_model_load - read a model in XPPAUT's format; see svante-ode(5)
 * @path: a file, or "-" for standard input
 *
 * Return: SVANTE_ERROR_FORMAT, with the line, for text that is malformed or
 * that describes anything but an ODE.
 */
svante_status svante_ode_model_load(svante_context *context, const char *path,
                                    svante_ode_model **model);

/** As svante_ode_model_load, from a string. */
svante_status svante_ode_model_parse(svante_context *context, const char *text,
                                     svante_ode_model **model);

/**
 * svante_ode_model_create - make a model of the caller's functions
 * @jacobian: NULL for finite differences
 *
 * Return: SVANTE_ERROR_UNSUPPORTED if the context is set to a GPU. One that is
 * still "auto" settles on the CPU.
 */
svante_status svante_ode_model_create(svante_context *context,
                                      int64_t variables, int64_t parameters,
                                      svante_ode_function rates,
                                      svante_ode_function jacobian, void *user,
                                      svante_ode_model **model);

/** Give up @model, which may be NULL. Its solvers keep it alive. */
void svante_ode_model_destroy(svante_ode_model *model);

svante_status svante_ode_model_get_count(svante_ode_model *model,
                                         svante_ode_quantity quantity,
                                         int64_t *count);

/**
 * svante_ode_model_describe - a quantity's name, and its value in the text
 * @name: as first spelt, and valid as long as the model; "" for a model of
 *        functions
 * @value: a variable's start or a parameter's default; 0 for an auxiliary
 *
 * Either output may be NULL.
 */
svante_status svante_ode_model_describe(svante_ode_model *model,
                                        svante_ode_quantity quantity,
                                        int64_t index, const char **name,
                                        double *value);

/** Look @name up in any letter case. @index is -1 if there is none. */
svante_status svante_ode_model_find(svante_ode_model *model,
                                    svante_ode_quantity quantity,
                                    const char *name, int64_t *index);

/** The times that the text sets, or XPPAUT's 0 and 20. Either may be NULL. */
svante_status svante_ode_model_get_times(svante_ode_model *model, double *start,
                                         double *end);

/** Make a solver: SVANTE_ODE_AUTO at rtol 1e-6 and atol 1e-10. */
svante_status svante_ode_create(svante_ode_model *model, svante_ode **ode);

/** Give up @ode, which may be NULL. */
void svante_ode_destroy(svante_ode *ode);

/** Setting SVANTE_ODE_AUTO, even again, has the next batch sampled. */
svante_status svante_ode_set_method(svante_ode *ode, svante_ode_method method);

/** The method in use; SVANTE_ODE_AUTO until that has chosen. */
svante_status svante_ode_get_method(svante_ode *ode, svante_ode_method *method);

/**
 * svante_ode_set_precision - allow float arithmetic, or forbid it
 * @precision: SVANTE_PRECISION_AUTO, the default, lets a reactor on a GPU mix
 *             in float where that suffices; SVANTE_PRECISION_DOUBLE never does
 *
 * Return: SVANTE_ERROR_UNSUPPORTED for SVANTE_PRECISION_MIXED.
 */
svante_status svante_ode_set_precision(svante_ode *ode,
                                       svante_precision precision);

/** A fixed word: "radau", "rosenbrock", ...; "unknown" for any other value. */
const char *svante_ode_method_string(svante_ode_method method);

/** "ok", "event", "not-finite", "step-too-small" or "too-many-steps". */
const char *svante_ode_outcome_string(svante_ode_outcome outcome);

/**
 * svante_ode_set_tolerances - bound the error of a step
 *
 * The rms over the variables of error / (@atol + @rtol |y|) is at most 1.
 *
 * Return: SVANTE_ERROR_ACCURACY if @rtol is positive but under 1e-14.
 */
svante_status svante_ode_set_tolerances(svante_ode *ode, double rtol,
                                        double atol);

/** As svante_ode_set_tolerances, with an @atol for each variable. */
svante_status svante_ode_set_tolerances_by_variable(svante_ode *ode,
                                                    double rtol,
                                                    const double *atol);

svante_status svante_ode_set_option(svante_ode *ode, svante_ode_option option,
                                    double value);

/** The value of a parameter for which no array is bound. */
svante_status svante_ode_set_parameter(svante_ode *ode, int64_t index,
                                       double value);

/**
 * svante_ode_set_event - stop each system where an expression crosses zero
 * @expression: in the terms of a model from text; NULL for no event
 * @crossing: as seen in the direction of integration
 */
svante_status svante_ode_set_event(svante_ode *ode, const char *expression,
                                   svante_ode_crossing crossing);

/** The same for a model of functions. @event gets that model's user pointer. */
svante_status svante_ode_set_event_function(svante_ode *ode,
                                            svante_ode_function event,
                                            svante_ode_crossing crossing);

/**
 * svante_ode_bind - name an array that later calls read or write in place
 * @data: the first component of the first system; NULL unbinds
 * @system_stride: bytes from one system to the next; 0 for no gaps
 * @component_stride: bytes from one component to the next; 0 for adjacent
 *
 * Only SVANTE_ODE_STATE has to be bound.
 */
svante_status svante_ode_bind(svante_ode *ode, svante_ode_array array,
                              void *data, svante_type type, svante_place place,
                              int64_t system_stride, int64_t component_stride);

/**
 * svante_ode_bind_components - as svante_ode_bind, by one pointer a component
 *
 * A NULL pointer leaves that parameter or auxiliary unbound.
 */
svante_status svante_ode_bind_components(svante_ode *ode,
                                         svante_ode_array array,
                                         void *const *components,
                                         svante_type type, svante_place place,
                                         int64_t system_stride);

/**
 * svante_ode_integrate - advance @count systems from @start to @end
 * @end: before or after @start; SVANTE_ODE_END_TIME takes its place if bound
 * @failed: takes the number of systems that failed, which is no error of the
 *          call. With NULL here and only device arrays, the call only enqueues.
 */
svante_status svante_ode_integrate(svante_ode *ode, int64_t count, double start,
                                   double end, int64_t *failed);

/**
 * svante_ode_integrate_steps - the same in global steps, the last one short
 * @step: their positive length
 * @output: called after each; may be NULL
 *
 * A system that has failed, or met its event or its own end time, stays as it
 * is. None goes past @end.
 */
svante_status svante_ode_integrate_steps(svante_ode *ode, int64_t count,
                                         double start, double end, double step,
                                         svante_ode_output_callback output,
                                         void *user, int64_t *failed);

svante_status svante_ode_get_figure(svante_ode *ode, svante_ode_figure figure,
                                    double *value);

#ifdef __cplusplus
}
#endif

#endif
