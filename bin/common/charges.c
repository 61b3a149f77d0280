#include "common/charges.h"

#include "common/pbc.h"
#include "core/number.h"

#include <stdlib.h>
#include <string.h>

const struct flag charges_flags[] = {
    {"--pbc", FLAG_TEXT, offsetof(struct charges, pbc), "xyz|xy|z|none|...",
     "the periodic cell vectors, in place of the file's"},
    {"--replicate", FLAG_TRIPLE, offsetof(struct charges, replicate),
     "NX NY NZ", "repeat the cell along its vectors"},
    {"--units", FLAG_CHOICE, offsetof(struct charges, unit_system),
     UNIT_SYSTEMS, "LAMMPS's unit systems (lj: prefactor 1)"},
    {"--prefactor", FLAG_REAL, offsetof(struct charges, prefactor), "X",
     "the Coulomb constant, in place of --units"},
    {"--charge-column", FLAG_TEXT, offsetof(struct charges, charge_column),
     "NAME", "the column that holds the charges"},
    {"--atom-style", FLAG_CHOICE, offsetof(struct charges, atom_style),
     ATOM_STYLES, "of a data file that does not show it"},
    {"--special-coul", FLAG_TRIPLE, offsetof(struct charges, special),
     "W12 W13 W14", "scale the charges' pairs that are 1, 2 and 3 bonds apart"},
    {0}};

svante_status charges_periodic(struct tool *tool, const struct charges *charges,
                               unsigned *periodic)
{
    return charges->pbc ? parse_pbc(tool, charges->pbc, periodic) : SVANTE_OK;
}

svante_status charges_settle_units(struct tool *tool, struct charges *charges)
{
    if (charges->unit_system >= 0 && !isnan(charges->prefactor))
        return FAIL_USAGE(tool, "give --units or --prefactor, not both");
    charges->units = unit_systems[larger(charges->unit_system, 0)];
    if (!isnan(charges->prefactor))
        charges->units.prefactor = charges->prefactor;
    return SVANTE_OK;
}

svante_status frame_positions(const struct xyz_frame *frame, double **position)
{
    const struct xyz_column *column = xyz_position_column(frame);
    if (!column)
        return FAIL_IN_FRAME(frame, frame->comment_line,
                             "Properties has no column %s", "pos");
    return xyz_column_reals(frame, column, 3, position);
}

static bool all_zero(const double *values, int64_t count)
{
    for (int64_t i = 0; values && i < count; i++)
        if (values[i] != 0.0)
            return false;
    return true;
}

/* A column of zeros yields to another; otherwise the one in use stays. */
static svante_status consider_column(struct tool *tool, struct charges *charges,
                                     const struct xyz_column *column,
                                     const struct xyz_column **in_use)
{
    const struct xyz_frame *frame = &charges->frame;
    double *values = NULL;

    TRY(xyz_column_reals(frame, column, 1, &values));
    if (!*in_use || all_zero(charges->charge, frame->count)) {
        free(charges->charge);
        charges->charge = values;
        *in_use = column;
        return SVANTE_OK;
    }
    for (int64_t i = 0; i < frame->count && !charges->warned; i++)
        if (values[i] != charges->charge[i] && values[i] != 0.0) {
            tool_warn(
                tool,
                "%s:%" PRId64
                ": columns %s and %s differ; using %s (see --charge-column)",
                frame->file, xyz_row_line(frame, i), (*in_use)->name,
                column->name, (*in_use)->name);
            charges->warned = true;
        }
    free(values);
    return SVANTE_OK;
}

static svante_status read_charges(struct tool *tool, struct charges *charges)
{
    /* A calculator's charges come before those that it was started with. */
    static const char *const names[] = {"charge", "charges", "initial_charges"};
    const struct xyz_frame *frame = &charges->frame;
    const struct xyz_column *in_use = NULL;
    const char *chosen = charges->charge_column;

    for (int i = 0; i < (chosen ? 1 : COUNT_OF(names)); i++) {
        const struct xyz_column *column =
            xyz_find_column(frame, chosen ? chosen : names[i]);

        if (column)
            TRY(consider_column(tool, charges, column, &in_use));
    }
    if (in_use || frame->count == 0)
        return SVANTE_OK;
    if ((charges->may_be_neutral || charges->dipole) && !chosen) {
        ALLOCATE(&tool->message, charges->charge, frame->count);
        return SVANTE_OK;
    }
    if (chosen)
        return FAIL_IN_FRAME(frame, frame->comment_line,
                             "there is no column %.40s", chosen);
    return FAIL_IN_FRAME(frame, frame->comment_line,
                         "there is no column charge, charges or "
                         "initial_charges%s; name one with --charge-column",
                         charges->takes_dipoles ? ", and no column dipole"
                                                : "");
}

static svante_status read_dipoles(struct charges *charges)
{
    const struct xyz_frame *frame = &charges->frame;
    const struct xyz_column *column = xyz_find_column(frame, "dipole");

    if (!column)
        column = xyz_find_column(frame, "dipoles");
    if (!column)
        return SVANTE_OK;
    TRY(xyz_column_reals(frame, column, 3, &charges->dipole));

    /* Leaving them out would silently change the physics. */
    if (!charges->takes_dipoles && !all_zero(charges->dipole, 3 * frame->count))
        return FAIL_IN_FRAME(frame, frame->comment_line,
                             "column %s has point dipoles, which only "
                             "svante-forces and svante-tune sum",
                             column->name);
    return SVANTE_OK;
}

/* A column of zeros counts only if there is nothing else to sum. */
static void settle_sources(struct charges *charges)
{
    const int64_t count = charges->frame.count;

    charges->has_charges = !all_zero(charges->charge, count);
    if (charges->dipole && all_zero(charges->dipole, 3 * count) &&
        (charges->has_charges || !charges->takes_dipoles)) {
        free(charges->dipole);
        charges->dipole = NULL;
    }
}

svante_status charges_copies(struct tool *tool, const struct charges *charges,
                             int64_t copies[3])
{
    for (int i = 0; i < 3; i++) {
        const double given =
            isnan(charges->replicate[i]) ? 1.0 : charges->replicate[i];

        if (!(given >= 1 && given <= MAX_PARTICLES && given == floor(given)))
            return FAIL_USAGE(
                tool, "--replicate: %s is not a whole number from 1 to %d",
                format_real(given).text, MAX_PARTICLES);
        copies[i] = (int64_t)given;
    }
    return SVANTE_OK;
}

static svante_status copy_column(struct tool *tool,
                                 const struct xyz_frame *frame, int width,
                                 double **values)
{
    const size_t bytes = (size_t)(width * frame->count + 1) * sizeof(double);
    const int64_t original = width * frame->rows_read;
    double *all = realloc(*values, bytes);

    if (!all)
        return FAIL_HOST_MEMORY(&tool->message, bytes);
    for (int64_t k = original; k < width * frame->count; k++)
        all[k] = all[k - original];
    *values = all;
    return SVANTE_OK;
}

static svante_status replicate(struct tool *tool, struct charges *charges)
{
    struct xyz_frame *frame = &charges->frame;
    int64_t copies[3];

    TRY(charges_copies(tool, charges, copies));
    TRY(xyz_replicate(frame, copies, &charges->position));
    if (charges->dipole)
        TRY(copy_column(tool, frame, 3, &charges->dipole));
    return copy_column(tool, frame, 1, &charges->charge);
}

svante_status charges_next(struct tool *tool, struct charges *charges,
                           bool *found)
{
    struct xyz_frame *frame = &charges->frame;

    *found = false;
    if (!charges->is_data)
        TRY(xyz_read(&charges->reader, frame, found));
    if (!*found)
        return SVANTE_OK;
    free(charges->position);
    free(charges->charge);
    free(charges->dipole);
    charges->position = charges->charge = charges->dipole = NULL;
    TRY(charges_periodic(tool, charges, &frame->periodic));
    if (frame->periodic && !frame->has_lattice)
        return FAIL_IN_FRAME(
            frame, frame->comment_line,
            "an axis is periodic, but there is no %s to give its period",
            "Lattice");
    TRY(frame_positions(frame, &charges->position));
    TRY(read_dipoles(charges));
    TRY(read_charges(tool, charges));
    settle_sources(charges);
    return isnan(charges->replicate[0]) ? SVANTE_OK : replicate(tool, charges);
}

svante_status charges_start(struct tool *tool, struct charges *charges)
{
    bool found = false;

    TRY(charges_settle_units(tool, charges));
    TRY(data_recognise(&charges->reader, &charges->is_data));
    return charges->is_data ? charges_read_data(tool, charges)
                            : charges_next(tool, charges, &found);
}

svante_status charges_open(struct tool *tool, struct charges *charges)
{
    if (!tool->file)
        return FAIL_USAGE(
            tool,
            "name a file of particles, or - for standard input; see --help");
    TRY(text_open_path(&charges->reader, tool->file, &tool->message));
    return charges_start(tool, charges);
}

static svante_status write_doubles(svante_particles *store,
                                   svante_property property, const double *from)
{
    return svante_particles_set(store, property, from, SVANTE_DOUBLE,
                                SVANTE_HOST, 0, 0);
}

svante_status store_share(svante_context *context,
                          const struct frame_share *share,
                          svante_particles **store)
{
    if (!*store)
        TRY(svante_particles_create(context, 0, store));
    TRY(svante_particles_set_count(*store, share->count));
    TRY(svante_particles_set_cell(*store, share->lattice, share->periodic));
    TRY(write_doubles(*store, SVANTE_POSITION, share->position));
    TRY(write_doubles(*store, SVANTE_CHARGE, share->charge));
    if (share->dipole)
        TRY(write_doubles(*store, SVANTE_DIPOLE, share->dipole));
    return svante_particles_clear(*store, SVANTE_OUTPUT_ALL);
}

svante_status charges_store(struct tool *tool, struct charges *charges)
{
    struct frame_share share = {.count = charges->frame.count,
                                .periodic = charges->frame.periodic,
                                .position = charges->position,
                                .charge = charges->charge,
                                .dipole = charges->dipole};

    memcpy(share.lattice, charges->frame.lattice, sizeof share.lattice);
    TRY(crew_deal(tool, &share));
    return crew_agree(tool, charges_check(tool, charges, NULL,
                                          store_share(tool->context, &share,
                                                      &charges->particles)));
}

svante_status charges_advance(struct tool *tool, struct charges *charges,
                              bool *found)
{
    TRY(charges_next(tool, charges, found));
    return *found ? charges_store(tool, charges) : SVANTE_OK;
}

void charges_close(struct charges *charges)
{
    svante_particles_destroy(charges->particles);
    free(charges->position);
    free(charges->charge);
    free(charges->dipole);
    xyz_free(&charges->frame);
    data_free(&charges->data);
    text_close(&charges->reader);
}

svante_status charges_check(struct tool *tool, const struct charges *charges,
                            const struct xyz_frame *probes,
                            svante_status status)
{
    const struct xyz_frame *frame = &charges->frame;
    const char *noun = !charges->dipole       ? "charge"
                       : charges->has_charges ? "particle"
                                              : "dipole";
    int64_t first = -1, second = -1;

    if (status == SVANTE_OK || status == SVANTE_ERROR_DEVICE ||
        status == SVANTE_ERROR_MEMORY)
        return tool_check(tool, status);
    (void)svante_context_get_culprits(tool->context, &first, &second);
    if (second >= 0 && probes)
        (void)FAIL_IN_FRAME(probes, xyz_row_line(probes, first),
                            "this probe coincides with the %s at %s:%" PRId64,
                            noun, frame->file, xyz_row_line(frame, second));
    else if (second >= 0)
        (void)FAIL_IN_FRAME(frame, xyz_row_line(frame, second),
                            "this %s coincides with the one on line %" PRId64
                            "%s",
                            noun, xyz_row_line(frame, first),
                            frame->periodic ? ", or with its image" : "");
    else
        (void)FAIL_IN_FRAME(
            frame, frame->comment_line, "%.600s%s",
            svante_context_message(tool->context),
            status == SVANTE_ERROR_UNSUPPORTED &&
                    strstr(svante_context_message(tool->context), "periodic ax")
                ? "; --pbc sets the periodic axes"
                : "");
    return status;
}
