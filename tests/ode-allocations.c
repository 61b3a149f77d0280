/* Models, mechanisms and their solvers when memory runs out. */
#include "ode/source.h"
#include "support/allocations.h"
#include "support/mechanism_file.h"

#include <string.h>

#define COUNT 3
#define SPECIES 5

#define ENTRY(name, atoms)                               \
    name "                     " atoms "          " TAIL \
         "\n3.0 0.0 0.0 0.0 0.0\n0.0 0.0 3.0 0.0 0.0\n0.0 0.0 0.0 0.0\n"

static void bind_doubles(svante_ode *ode, svante_ode_array array, double *data)
{
    SURVIVE(
        svante_ode_bind(ode, array, data, SVANTE_DOUBLE, SVANTE_HOST, 0, 0));
}

static int go_on(void *user, const char *task, double fraction)
{
    (void)user, (void)task, (void)fraction;
    return 0;
}

static int decay(void *user, int64_t system, double time, const double *y,
                 const double *p, double *rate)
{
    (void)user, (void)time, (void)p;
    *rate = -(double)(system + 1) * *y;
    return 0;
}

static int half_is_gone(void *user, int64_t system, double time,
                        const double *y, const double *p, double *value)
{
    (void)user, (void)system, (void)time, (void)p;
    *value = *y - 0.5;
    return 0;
}

static double solve_functions(svante_context *own)
{
    double y[COUNT] = {1, 1, 1}, times[COUNT];
    svante_ode_model *model = NULL;
    svante_ode *ode = NULL;

    SURVIVE(svante_ode_model_create(own, 1, 0, decay, NULL, NULL, &model));
    SURVIVE(svante_ode_create(model, &ode));
    svante_ode_model_destroy(model);
    bind_doubles(ode, SVANTE_ODE_STATE, y);
    bind_doubles(ode, SVANTE_ODE_TIME, times);
    SURVIVE(
        svante_ode_set_event_function(ode, half_is_gone, SVANTE_ODE_FALLING));
    SURVIVE(svante_ode_integrate(ode, COUNT, 0.0, 1.0, NULL));
    svante_ode_destroy(ode);
    return times[0] + times[1] + times[2];
}

/* A GPU's sweep refuses only buffers, so the CPU's has to write a kernel. */
static double source_length(svante_ode_model *model)
{
    const struct code_request request = {.lanes = 1, .with_jacobian = true};
    struct message *message = &model->context->message;
    struct ode_code code = {0};
    char *source = NULL;
    svante_status status = SVANTE_OK;

    do {
        free(code.tables.data);
        free(code.description);
        code = (struct ode_code){0};
        status = model->kind->compile(model, &request, &code, message);
    } while (met_refusal(status, "compile", __FILE__, __LINE__));

    const struct kernel_form form = form_kernel(&code, SVANTE_ODE_RADAU, 1, 0);

    SURVIVE(write_kernel_source(model->kind, &code, &form, &source, message));

    const size_t length = strlen(source);

    free(source);
    free(code.tables.data);
    free(code.description);
    return (double)length;
}

/* The event and the derivatives are large enough to make the graph grow. */
static double models(svante_context *own)
{
    static const char text[] = "par "
                               "k=1,n=2\nf(u)=k*\\\nu\nx[1..2]'=-f(x[j])*sum(1,"
                               "n)of(i')+sum(1,50)of(sin(x1+i'))/99\n"
                               "aux total=x1+x2\ninit x[1..2]=1\n@ total=1\n";
    double state[COUNT][2] = {{1, 2}, {3, 4}, {5, 6}}, totals[COUNT];
    svante_ode_model *model = NULL, *loaded_model = NULL;
    svante_ode *ode = NULL;

    SURVIVE(svante_ode_model_load(own, "model", &loaded_model));
    svante_ode_model_destroy(loaded_model);
    SURVIVE(svante_ode_model_parse(own, text, &model));
    SURVIVE(svante_ode_create(model, &ode));

    const double length = source_length(model);

    svante_ode_model_destroy(model);
    bind_doubles(ode, SVANTE_ODE_STATE, state[0]);
    bind_doubles(ode, SVANTE_ODE_AUXILIARIES, totals);
    SURVIVE(svante_ode_set_event(ode, "total<sum(1,100*n)of(x1/(1000+i'))",
                                 SVANTE_ODE_EITHER_WAY));
    SURVIVE(svante_ode_integrate_steps(ode, COUNT, 0.0, 0.02, 0.01, NULL, NULL,
                                       NULL));
    SURVIVE(svante_context_set_progress(own, go_on, NULL));
    SURVIVE(svante_ode_set_method(ode, SVANTE_ODE_RADAU));
    SURVIVE(svante_ode_integrate(ode, COUNT, 0.02, 0.04, NULL));
    svante_ode_destroy(ode);
    return length + totals[0] + totals[1] + totals[2] +
           (runs_on_gpu(own) ? 0 : solve_functions(own));
}

static void bind_cells(svante_reactor *reactor, svante_reactor_array array,
                       double *data)
{
    SURVIVE(svante_reactor_bind(reactor, array, data, SVANTE_DOUBLE,
                                SVANTE_HOST, 0, 0));
}

/* Takes over the mechanism. */
static double react(svante_mechanism *mechanism, bool in_every_way)
{
    double fractions[SPECIES] = {0.1, 0.1, 0.4, 0, 0.4}, production[SPECIES];
    double temperature = 1000, pressure = 1e5, heating = 1e6;
    svante_reactor *reactor = NULL;
    svante_ode *ode = NULL;

    SURVIVE(svante_reactor_create(mechanism, SVANTE_CONSTANT_VOLUME,
                                  SVANTE_MASS_FRACTIONS, &reactor));
    svante_mechanism_destroy(mechanism);
    SURVIVE(svante_reactor_get_solver(reactor, &ode));
    SURVIVE(svante_ode_set_precision(ode, SVANTE_PRECISION_DOUBLE));
    bind_cells(reactor, SVANTE_REACTOR_SPECIES, fractions);
    bind_cells(reactor, SVANTE_REACTOR_TEMPERATURE, &temperature);
    bind_cells(reactor, SVANTE_REACTOR_PRESSURE, &pressure);
    bind_cells(reactor, SVANTE_REACTOR_PRODUCTION, production);
    if (in_every_way) {
        bind_cells(reactor, SVANTE_REACTOR_ENERGY_SOURCE, &heating);
        SURVIVE(svante_reactor_ignite(reactor, 1, 1.0, 1e-5, NULL));
        SURVIVE(svante_reactor_advance(reactor, 1, 1e-6, NULL));
    }
    SURVIVE(svante_reactor_evaluate(reactor, 1, NULL));
    svante_reactor_destroy(reactor);
    return temperature * production[HO2];
}

static double yaml(svante_context *own)
{
    svante_mechanism *mechanism = NULL;

    SURVIVE(svante_mechanism_load(own, "m", NULL, NULL, &mechanism));
    return react(mechanism, false);
}

static double chemkin(svante_context *own)
{
    svante_mechanism *mechanism = NULL;

    SURVIVE(svante_mechanism_load(own, "m", "thermo", NULL, &mechanism));
    return react(mechanism, true);
}

int main(void)
{
    mechanism_files_start();
    write_file("model", "x'=1");
    SWEEP_ALLOCATIONS(models, 0);

    write_file("model", "species:\n- {name: H, composition: {H: 1}, thermo: &t "
                        "{model: constant-cp, cp0: 3e4}}\n"
                        "- {name: O, composition: {O: 1}, thermo: *t}\n"
                        "- {name: O2, composition: {O: 2}, thermo: *t}\n"
                        "- {name: HO2, composition: {H: 1, O: 2}, thermo: *t}\n"
                        "- {name: AR, composition: {Ar: 1}, thermo: *t}\n");
    write_file("m",
               "phases: [{thermo: ideal-gas, kinetics: gas, species: "
               "[{model/species: all}]}]\n"
               "reactions:\n" WITH_M UNIT_RATE ", efficiencies: {AR: 2}}\n");
    SWEEP_ALLOCATIONS(yaml, 0);

    write_file("thermo",
               ENTRY("H  ", "H   1     ") ENTRY("O  ", "O   1     ")
                   ENTRY("O2 ", "O   2     ") ENTRY("HO2", "H   1O   2")
                       ENTRY("AR ", "AR  1     "));
    write_file(
        "m", "SPEC H O O2 HO2 AR END\nREAC\nH+O2(+M)=>HO2(+M) 1E9 0 "
             "0\nLOW/1E12 0 0/ AR/2/\n"
             "2O=>O2 1 0 0\nPLOG/1 1 0 0/\nHO2=>H+O2 1 0 0\nCHEB/1 1 1/\nEND");
    SWEEP_ALLOCATIONS(chemkin, 0);

    must_hold(remove("model") == 0);
    mechanism_files_finish();
    return tap_done();
}
