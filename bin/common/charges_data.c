/* A data file as a frame of charges. */
#include "common/charges.h"

#include "pairs/neighbours.h"

#include <string.h>

/* --prefactor alone leaves the other units as the title has them. */
static svante_status settle_data_units(struct tool *tool,
                                       struct charges *charges)
{
    const struct data_file *data = &charges->data;
    const int titled = choice_index(UNIT_SYSTEMS, data->units);

    if (charges->unit_system >= 0 && *data->units &&
        titled != charges->unit_system)
        tool_warn(tool, "%s:1: the title says units %s; using %s", data->name,
                  data->units, charges->units.name);
    if (charges->unit_system >= 0)
        return SVANTE_OK;
    if (titled < 0 && isnan(charges->prefactor))
        return FAIL_AT(&charges->reader, 1,
                       "%s%s; give --units lj, real or metal, or --prefactor",
                       *data->units
                           ? "there is no support for units "
                           : "the title does not say which units the file has",
                       data->units);
    charges->units = unit_systems[larger(titled, 0)];
    if (!isnan(charges->prefactor))
        charges->units.prefactor = charges->prefactor;
    return SVANTE_OK;
}

svante_status charges_read_data(struct tool *tool, struct charges *charges)
{
    struct data_file *data = &charges->data;
    unsigned periodic = SVANTE_PERIODIC_ALL;
    int64_t copies[3];

    TRY(charges_periodic(tool, charges, &periodic));
    TRY(charges_copies(tool, charges, copies));
    TRY(data_read(&charges->reader, (enum atom_style)charges->atom_style,
                  data));
    TRY(settle_data_units(tool, charges));
    if (!style_has_charge(data->style) && !charges->may_be_neutral &&
        data->count[DATA_ATOMS] > 0)
        return FAIL_AT(&charges->reader, data->atoms->line,
                       "atoms of style %s have no charges",
                       atom_style_names[data->style]);
    data_unwrap(data, periodic);
    TRY(data_replicate(data, copies, periodic));
    ALLOCATE(&tool->message, charges->position, 3 * data->count[DATA_ATOMS]);
    ALLOCATE(&tool->message, charges->charge, data->count[DATA_ATOMS]);
    for (int64_t i = 0; i < data->count[DATA_ATOMS]; i++) {
        memcpy(charges->position + 3 * i, data->atoms[i].position,
               sizeof data->atoms->position);
        charges->charge[i] = data->atoms[i].charge;
    }
    return data_to_frame(data, periodic, charges->units.femtoseconds > 0.0,
                         tool->output != NULL, &charges->frame);
}

svante_status charges_scale_pairs(struct tool *tool,
                                  const struct charges *charges,
                                  svante_coulomb *solver)
{
    const int64_t bonds = charges->data.count[DATA_BONDS];
    struct neighbours found = {0};
    int64_t *atoms = NULL;

    if (bonds == 0 || isnan(charges->special[0]))
        return SVANTE_OK;

    svante_status status =
        data_term_atoms(&charges->data, DATA_BONDS, false, &atoms);

    if (status == SVANTE_OK)
        status = find_bonded_neighbours(bonds, atoms, charges->special, &found,
                                        &tool->message);
    if (status == SVANTE_OK)
        status = tool_check(tool, svante_coulomb_set_exclusions(
                                      solver, found.count,
                                      (const int64_t *)found.ids.data,
                                      (const double *)found.scales.data));
    free(atoms);
    neighbours_free(&found);
    return status;
}

void print_special(FILE *stream, const struct charges *charges)
{
    const double *weight = charges->special;

    if (charges->data.count[DATA_BONDS] == 0)
        return;
    if (isnan(weight[0]))
        print_row(stream, "bonded pairs", "count in full; see --special-coul");
    else
        print_row(stream, "bonded pairs", "1-2, 1-3 and 1-4 weights %g %g %g",
                  weight[0], weight[1], weight[2]);
}
