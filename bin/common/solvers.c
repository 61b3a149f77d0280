#include "common/solvers.h"

#include "core/number.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_ACCURACY 1e-5
#define BEST_ACCURACY 1e-12
#define MOST_REPLICAS 1000

const struct flag dipole_flags[] = {
    {"--dipoles", FLAG_CHOICE, offsetof(struct solvers, dipole_kind),
     "electric|magnetic", "only electric ones meet the charges"},
    {"--magnetic-prefactor", FLAG_REAL,
     offsetof(struct solvers, magnetic_prefactor), "X",
     "mu_0 / 4 pi, in place of that of the units"},
    {0}};

svante_status solvers_open(struct tool *tool, struct solvers *solvers,
                           struct charges *charges)
{
    if (!isnan(solvers->magnetic_prefactor)) {
        if (solvers->dipole_kind == DIPOLES_ELECTRIC)
            return FAIL_USAGE(tool,
                              "--magnetic-prefactor is for --dipoles magnetic");
        solvers->dipole_kind = DIPOLES_MAGNETIC;
    }
    charges->takes_dipoles = true;
    TRY(charges_open(tool, charges));
    return solvers->options.plan
               ? read_plan_file(tool, solvers->options.plan, &solvers->plans)
               : SVANTE_OK;
}

static svante_status parse_replicas(const struct xyz_frame *frame,
                                    const struct xyz_key *key, double *replicas)
{
    TRY(xyz_key_reals(frame, key, 1, replicas));
    if (*replicas < 0 || *replicas > MOST_REPLICAS ||
        *replicas != floor(*replicas))
        return FAIL_IN_FRAME(
            frame, frame->comment_line,
            "n_replicas is %s, not a whole number from 0 to %d",
            format_real(*replicas).text, MOST_REPLICAS);
    return SVANTE_OK;
}

static svante_status read_replicas(struct tool *tool, struct solvers *solvers,
                                   const struct charges *charges,
                                   double *replicas)
{
    const struct xyz_frame *frame = &charges->frame;
    const struct xyz_key *key = xyz_find_key(frame, "n_replicas");

    *replicas = solvers->options.fixed.value[SVANTE_DIRECT_REPLICAS];
    if (!key || !isnan(*replicas))
        return SVANTE_OK;
    if (charges->dipole && solvers->options.method <= SVANTE_COULOMB_DIRECT)
        return parse_replicas(frame, key, replicas);
    if (!solvers->warned)
        tool_warn(tool,
                  "%s:%" PRId64 ": n_replicas is for the direct sum of "
                  "dipoles; summing all images",
                  frame->file, frame->comment_line);
    solvers->warned = true;
    return SVANTE_OK;
}

static svante_status read_sources(struct tool *tool, struct solvers *solvers,
                                  const struct charges *charges,
                                  struct frame_sources *found)
{
    found->sources = !charges->dipole       ? SVANTE_SOURCES_CHARGES
                     : charges->has_charges ? SVANTE_SOURCES_BOTH
                                            : SVANTE_SOURCES_DIPOLES;
    if (found->sources == SVANTE_SOURCES_BOTH &&
        solvers->dipole_kind == DIPOLES_UNSAID)
        return FAIL_IN_FRAME(&charges->frame, charges->frame.comment_line, "%s",
                             "there are both charges and dipoles; give "
                             "--dipoles electric if they interact, or "
                             "--dipoles magnetic");
    return read_replicas(tool, solvers, charges, &found->replicas);
}

bool is_magnetic(const struct solvers *solvers, int index)
{
    return solvers->dipole_kind == DIPOLES_MAGNETIC &&
           solvers->made_for.sources != SVANTE_SOURCES_CHARGES &&
           index == solvers->count - 1;
}

unsigned reported_by(const struct solvers *solvers, int index)
{
    if (is_magnetic(solvers, index))
        return SVANTE_OUTPUT_FIELD;
    return SVANTE_OUTPUT_POTENTIAL |
           (solvers->count == 1 ? SVANTE_OUTPUT_FIELD : 0U);
}

/* The errors of two solvers add. What only one of them can serve goes to that
 * one, and leaves the other to choose. */
static void share_options(bool magnetic, struct solver_options *options)
{
    double *fixed = options->fixed.value;
    const double replicas = fixed[SVANTE_DIRECT_REPLICAS];

    if (options->accuracy == 0.0 && options->abs_accuracy == 0.0 &&
        !options->plan)
        options->accuracy = DEFAULT_ACCURACY;
    options->accuracy =
        fmax(options->accuracy / 2, fmin(options->accuracy, BEST_ACCURACY));
    options->abs_accuracy /= 2;
    if (!magnetic) {
        if (!isnan(replicas) && options->method == SVANTE_COULOMB_DIRECT)
            options->method = SVANTE_COULOMB_AUTO;
        fixed[SVANTE_DIRECT_REPLICAS] = NAN;
        return;
    }
    if (!isnan(replicas) || options->method == SVANTE_COULOMB_MMM1D)
        options->method = SVANTE_COULOMB_AUTO;
    for (int i = 0; i < SVANTE_DIRECT_REPLICAS; i++)
        if (i <= SVANTE_MMM1D_PAIR_ERROR || !isnan(replicas))
            fixed[i] = NAN;
}

static double prefactor_of(const struct solvers *solvers,
                           const struct charges *charges, int index)
{
    if (!is_magnetic(solvers, index))
        return charges->units.prefactor;
    if (!isnan(solvers->magnetic_prefactor))
        return solvers->magnetic_prefactor;
    return isnan(charges->prefactor) ? charges->units.magnetic_prefactor
                                     : charges->prefactor;
}

/* Where a line after the first plan's starts another; NULL if none does. */
static const char *second_plan(const char *text)
{
    static const char head[] = "svante-plan";
    int heads = 0;

    for (; *text; text += strcspn(text, "\r\n")) {
        text += strspn(text, " \t\r\n");
        if (strncmp(text, head, strlen(head)) == 0 && ++heads == 2)
            return text;
    }
    return NULL;
}

/* The other plan turns into blank lines, so that messages count lines right. */
static svante_status load_own_plan(struct tool *tool,
                                   const struct solvers *solvers, int index)
{
    const char *text = solvers->plans.text.data, *name = solvers->plans.name;
    const char *second = second_plan(text);

    if (solvers->count == 1)
        return tool_check(
            tool, svante_coulomb_parse_plan(*solvers->solver, text, name));
    if (!second)
        return FAIL_USAGE(tool,
                          "%.200s: charges and magnetic dipoles need a plan "
                          "each; svante-tune saves both in one file",
                          name);

    char *own = strdup(text);

    if (!own)
        return FAIL_HOST_MEMORY(&tool->message, strlen(text) + 1);
    for (char *c = own; *c; c++)
        if ((c - own >= second - text) != index && !strchr("\r\n", *c))
            *c = ' ';

    const svante_status status =
        svante_coulomb_parse_plan(solvers->solver[index], own, name);

    free(own);
    return tool_check(tool, status);
}

static svante_status make_solver(struct tool *tool, struct solvers *solvers,
                                 const struct charges *charges, int index)
{
    struct solver_options options = solvers->options;
    svante_sources sources = solvers->made_for.sources;
    svante_coulomb **solver = &solvers->solver[index];

    options.fixed.value[SVANTE_DIRECT_REPLICAS] = solvers->made_for.replicas;
    if (solvers->count > 1) {
        sources = index ? SVANTE_SOURCES_DIPOLES : SVANTE_SOURCES_CHARGES;
        share_options(is_magnetic(solvers, index), &options);
    }
    options.plan = NULL;
    CALL(tool, crew_make_solver(charges->particles, index, solver));
    CALL(tool, svante_coulomb_set_sources(*solver, sources));
    TRY(charges_scale_pairs(tool, charges, *solver));
    TRY(configure_solver(tool, &options, prefactor_of(solvers, charges, index),
                         *solver));
    return solvers->options.plan ? load_own_plan(tool, solvers, index)
                                 : SVANTE_OK;
}

static void destroy_solvers(struct solvers *solvers)
{
    for (int index = 0; index < MAX_SOLVERS; index++) {
        svante_coulomb_destroy(solvers->solver[index]);
        solvers->solver[index] = NULL;
    }
}

static bool same_sources(struct frame_sources a, struct frame_sources b)
{
    return a.sources == b.sources && (a.replicas == b.replicas ||
                                      (isnan(a.replicas) && isnan(b.replicas)));
}

svante_status solvers_follow(struct tool *tool, struct solvers *solvers,
                             struct charges *charges)
{
    struct frame_sources found;

    TRY(read_sources(tool, solvers, charges, &found));
    if (!charges->particles) {
        TRY(tool_open_device(tool));
        TRY(charges_store(tool, charges));
    }
    if (same_sources(found, solvers->made_for))
        return SVANTE_OK;
    destroy_solvers(solvers);
    solvers->made_for = found;
    solvers->count = 1 + (found.sources == SVANTE_SOURCES_BOTH &&
                          solvers->dipole_kind == DIPOLES_MAGNETIC);
    for (int index = 0; index < solvers->count; index++)
        TRY(make_solver(tool, solvers, charges, index));
    return SVANTE_OK;
}

const char *dipole_word(const struct solvers *solvers)
{
    if (solvers->made_for.sources == SVANTE_SOURCES_CHARGES)
        return NULL;
    return solvers->dipole_kind == DIPOLES_MAGNETIC ? "magnetic" : "electric";
}

void print_dipoles(FILE *stream, const struct solvers *solvers)
{
    if (dipole_word(solvers))
        print_row(stream, "dipoles", "%s%s", dipole_word(solvers),
                  solvers->made_for.sources == SVANTE_SOURCES_BOTH
                      ? ", beside charges"
                      : "");
}

void solvers_close(struct solvers *solvers)
{
    destroy_solvers(solvers);
    free(solvers->plans.text.data);
}
