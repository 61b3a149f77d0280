#include "integrate/options.h"

#include "common/plot.h"

#define JOB(field) offsetof(struct job_options, field)
#define MODEL(field) offsetof(struct model_options, field)
#define STEPS(field) offsetof(struct step_options, field)
#define RECORDS(field) offsetof(struct record_options, field)

static const struct flag job_flags[] = {
    {"--steps", FLAG_LONG_COUNT, JOB(steps), "N",
     "take N steps; 0 gives the input's forces"},
    {"--until-step", FLAG_LONG_COUNT, JOB(until_step), "N",
     "run to step N, from --checkpoint if that exists"},
    {"--max-time", FLAG_POSITIVE, JOB(max_time), "SECONDS",
     "stop by then with a checkpoint, and status 75"},
    {"--checkpoint", FLAG_TEXT, JOB(checkpoint), "FILE",
     "keep a checkpoint there"},
    {"--resume", FLAG_TEXT, JOB(resume), "FILE", "go on from a checkpoint"},
    {"--relax", FLAG_COUNT, JOB(relax), "N",
     "first take up to N steps of steepest descent"},
    {"--write-data", FLAG_TEXT, JOB(write_data), "FILE",
     "write the last step as a data file"},
    {"--save-plan", FLAG_TEXT, JOB(save_plan), "FILE",
     "write the Coulomb plan there"},
    {"--plot", FLAG_TEXT, JOB(plot), "FILE.svg|png", "draw the log"},
    {0}};

static const struct flag model_flags[] = {
    {"--pair", FLAG_CHOICE, MODEL(style[DATA_ATOMS]), PAIR_STYLES,
     "the short-range term (lj)"},
    {"--cutoff", FLAG_POSITIVE, MODEL(cutoff), "R",
     "of Lennard-Jones (2.5 times the largest sigma)"},
    {"--shift", FLAG_SWITCH, MODEL(shift), "",
     "shift its energy to zero at the cutoff"},
    {"--tail", FLAG_SWITCH, MODEL(tail), "",
     "add a uniform fluid beyond the cutoff"},
    {"--mix", FLAG_CHOICE, MODEL(mix), "arithmetic|geometric",
     "the mean of two sigmas (geometric)"},
    {"--special-lj", FLAG_TRIPLE, MODEL(special), "W12 W13 W14",
     "scale pairs that are 1, 2 and 3 bonds apart (0 0 0)"},
    {"--dielectric", FLAG_POSITIVE, MODEL(dielectric), "X",
     "divide the Coulomb constant by X"},
    {"--constrain", FLAG_CHOICE, MODEL(constrain),
     "none|water|h-bonds|all-bonds", "what is rigid (none)"},
    {"--bond-style", FLAG_CHOICE, MODEL(style[DATA_BONDS]), BOND_STYLES,
     "if the file does not name it"},
    {"--angle-style", FLAG_CHOICE, MODEL(style[DATA_ANGLES]), BEND_STYLES,
     "likewise"},
    {"--dihedral-style", FLAG_CHOICE, MODEL(style[DATA_DIHEDRALS]), BEND_STYLES,
     "likewise"},
    {"--species", FLAG_TEXTS, MODEL(species),
     "NAME=MASS,EPSILON,SIGMA[,CHARGE]", "the parameters of a species or type"},
    {"--mass", FLAG_TEXTS, MODEL(masses), "TYPE=MASS",
     "this and the next four replace the file's; * is all"},
    {"--pair-coeff", FLAG_TEXTS, MODEL(coefficients[DATA_ATOMS]),
     "TYPE[,TYPE]=EPSILON,SIGMA[,CUTOFF]", "of a type, or between two"},
    {"--bond-coeff", FLAG_TEXTS, MODEL(coefficients[DATA_BONDS]),
     "TYPE=K,R0[,EPSILON,SIGMA]", "the last two are FENE's"},
    {"--angle-coeff", FLAG_TEXTS, MODEL(coefficients[DATA_ANGLES]),
     "TYPE=K,DEGREES", "K (theta - theta0)^2"},
    {"--dihedral-coeff", FLAG_TEXTS, MODEL(coefficients[DATA_DIHEDRALS]),
     "TYPE=K,D,N", "K (1 + D cos(N phi))"},
    {"--wall", FLAG_TEXTS, MODEL(walls),
     "zlo=Z|zhi=Z|plane=...|cylinder=R|sphere=R",
     "a WCA wall that holds the particles in; x and y too"},
    {"--wall-epsilon", FLAG_POSITIVE, MODEL(wall_epsilon), "X",
     "of all walls (the pairs' largest)"},
    {"--wall-sigma", FLAG_POSITIVE, MODEL(wall_sigma), "X", "likewise"},
    {"--freeze", FLAG_TEXTS, MODEL(frozen), "TYPE[,TYPE]...",
     "these never move, and ignore walls"},
    {0}};

static const struct flag step_flags[] = {
    {"--dt", FLAG_POSITIVE, STEPS(time_step), "X",
     "the time step (0.005 in lj units, else 1 fs)"},
    {"--thermostat", FLAG_CHOICE, STEPS(thermostat), "none|rescale|langevin",
     "the heat bath (none)"},
    {"--temperature", FLAG_REAL, STEPS(temperature), "T",
     "of the bath, or else of new velocities"},
    {"--thermostat-time", FLAG_POSITIVE, STEPS(thermostat_time), "X",
     "its relaxation time (100 steps; Langevin 500)"},
    {"--pressure", FLAG_REAL, STEPS(pressure), "P",
     "hold this pressure; needs a thermostat"},
    {"--compressibility", FLAG_POSITIVE, STEPS(compressibility), "X",
     "a guess at it (that of hard spheres)"},
    {"--barostat-time", FLAG_POSITIVE, STEPS(barostat_time), "X",
     "the volume's relaxation time (500 steps)"},
    {"--barostat-every", FLAG_COUNT, STEPS(barostat_every), "N",
     "steps between two changes of the cell (25)"},
    {"--field", FLAG_TRIPLE, STEPS(field), "EX EY EZ",
     "a uniform electric field (V/Å, unless in lj units)"},
    {"--drift", FLAG_CHOICE, STEPS(drift), "keep|remove",
     "of the centre of mass (see the manual for the default)"},
    {"--seed", FLAG_LONG_COUNT, STEPS(seed), "S", "of all random numbers (0)"},
    {0}};

static const struct flag record_flags[] = {
    {"--log", FLAG_TEXT, RECORDS(log), "FILE.csv",
     "write energies, temperature and pressure"},
    {"--log-every", FLAG_LONG_COUNT, RECORDS(log_every), "N",
     "steps between two rows (100)"},
    {"--trajectory", FLAG_TEXT, RECORDS(trajectory), "FILE.xyz|dcd",
     "write the positions"},
    {"--trajectory-every", FLAG_LONG_COUNT, RECORDS(trajectory_every), "N",
     "steps between two frames (1000)"},
    {"--trajectory-positions", FLAG_CHOICE, RECORDS(positions),
     "unwrapped|wrapped", "as they moved, or within the cell (unwrapped)"},
    {"--checkpoint-every", FLAG_LONG_COUNT, RECORDS(checkpoint_every), "N",
     "steps between two checkpoints (ten minutes' worth)"},
    {0}};

struct options no_options(void)
{
    return (struct options){
        .job = {.steps = -1, .until_step = -1, .max_time = NAN},
        .model = {.style = {-1, -1, -1, -1},
                  .mix = -1,
                  .constrain = -1,
                  .cutoff = NAN,
                  .special = {NAN, NAN, NAN},
                  .dielectric = NAN,
                  .wall_epsilon = NAN,
                  .wall_sigma = NAN},
        .charges = CHARGES_DEFAULTS,
        .steps =
            {NAN, NAN, NAN, NAN, NAN, NAN, -1, -1, -1, -1, {NAN, NAN, NAN}},
        .solver = SOLVER_DEFAULTS,
        .records = {.log_every = -1,
                    .trajectory_every = -1,
                    .checkpoint_every = -1,
                    .positions = -1}};
}

void free_options(struct options *options)
{
    for (int kind = 0; kind < DATA_KINDS; kind++)
        free(options->model.coefficients[kind].data);
    free(options->model.masses.data);
    free(options->model.species.data);
    free(options->model.walls.data);
    free(options->model.frozen.data);
    charges_close(&options->charges);
}

void group_options(struct options *options, struct flag_group *groups)
{
    groups[GROUP_JOB] = (struct flag_group){job_flags, &options->job};
    groups[GROUP_MODEL] = (struct flag_group){model_flags, &options->model};
    groups[GROUP_CHARGES] =
        (struct flag_group){charges_flags, &options->charges};
    groups[GROUP_STEPS] = (struct flag_group){step_flags, &options->steps};
    groups[GROUP_SOLVER] = (struct flag_group){solver_flags, &options->solver};
    groups[GROUP_PARAMETERS] =
        (struct flag_group){parameter_flags, &options->solver.fixed};
    groups[GROUP_RECORDS] =
        (struct flag_group){record_flags, &options->records};
}

static svante_status check_baths(struct tool *tool,
                                 const struct step_options *steps)
{
    const bool has_thermostat = steps->thermostat > SVANTE_THERMOSTAT_NONE;

    if (steps->temperature < 0.0)
        return FAIL_USAGE(tool, "--temperature: %g is negative",
                          steps->temperature);
    if (has_thermostat && isnan(steps->temperature))
        return FAIL_USAGE(tool, "a thermostat needs --temperature");
    if (!isnan(steps->pressure) && steps->barostat_every != 0 &&
        !has_thermostat)
        return FAIL_USAGE(tool,
                          "--pressure needs --thermostat rescale or langevin");
    if (steps->thermostat == SVANTE_THERMOSTAT_LANGEVIN &&
        steps->drift == DRIFT_REMOVE)
        return FAIL_USAGE(tool, "--drift remove does not go with Langevin's "
                                "thermostat, whose friction stops a drift");
    return SVANTE_OK;
}

svante_status check_options(struct tool *tool, const struct options *options)
{
    const struct job_options *job = &options->job;
    const struct model_options *model = &options->model;
    const struct record_options *records = &options->records;

    if (job->steps < 0 && job->until_step < 0 && isnan(job->max_time))
        return FAIL_USAGE(
            tool,
            "say how long to run, with --steps, --until-step or --max-time");
    if (model->shift && model->tail)
        return FAIL_USAGE(tool, "give --shift or --tail, not both");
    if (model->tail && model->style[DATA_ATOMS] > PAIR_LJ)
        return FAIL_USAGE(tool, "--tail is for --pair lj");
    if (records->log_every == 0 || records->trajectory_every == 0 ||
        records->checkpoint_every == 0)
        return FAIL_USAGE(tool, "--%s-every must be at least 1",
                          records->log_every == 0          ? "log"
                          : records->trajectory_every == 0 ? "trajectory"
                                                           : "checkpoint");
    if (model->frozen.used > 0 && !isnan(options->steps.pressure) &&
        options->steps.barostat_every != 0)
        return FAIL_USAGE(tool, "--pressure would move the atoms of --freeze");
    TRY(check_baths(tool, &options->steps));
    return plot_check_name(tool, job->plot);
}
