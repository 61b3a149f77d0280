/* A species' composition, and its thermodynamic model as NASA's nine terms. */
#include "core/number.h"
#include "mechanism/species.h"
#include "mechanism/yaml_reader.h"

#define ROOM_TEMPERATURE 298.15

struct fit {
    int count;
    struct thermo_range *ranges;
    double *bounds;
};

static svante_status allocate_fit(struct loader *loader, struct fit *fit,
                                  int count)
{
    fit->count = count;
    fit->ranges = kept_array(loader, count, sizeof *fit->ranges);
    TRY(TAKEN(fit->ranges));
    fit->bounds = scratch_array(loader, count + 1, sizeof *fit->bounds);
    return TAKEN(fit->bounds);
}

/* Fills the last terms of each range. */
static svante_status read_polynomials(const struct value *thermo, int terms,
                                      struct fit *fit)
{
    const struct value bounds = value_member(thermo, "temperature-ranges");
    struct value data = value_member(thermo, "data");
    int first = 0;

    TRY(value_allow_keys(thermo, "model reference-pressure ",
                         "temperature-ranges data "));
    TRY(value_open_list(&data, &first));
    if (data.node->count == first)
        return REFUSE_VALUE(&data, "data is empty");
    if (data.node->count - first > MAX_RANGES)
        return REFUSE_VALUE(&data, "data has more than %d ranges", MAX_RANGES);
    TRY(allocate_fit(thermo->loader, fit, data.node->count - first));
    TRY(value_numbers(&bounds, MEASURE_TEMPERATURE, fit->count + 1,
                      fit->bounds));
    for (int k = 0; k < fit->count; k++) {
        const struct value row = value_item(&data, first + k);

        TRY(value_numbers(&row, MEASURE_NUMBER, terms,
                          fit->ranges[k].a + NASA9_TERMS - terms));
    }
    return SVANTE_OK;
}

/* Shomate's A to G are for t = T / 1000 K, in J/(mol K) and kJ/mol. */
static svante_status read_shomate(const struct value *thermo, struct fit *fit)
{
    TRY(read_polynomials(thermo, NASA7_TERMS, fit));
    for (int k = 0; k < fit->count; k++) {
        const struct thermo_range given = fit->ranges[k];
        const double *c = given.a + NASA9_TERMS - NASA7_TERMS;
        const double terms[NASA9_TERMS] = {
            c[4] * 1e6,  0, c[0],       c[1] * 1e-3,           c[2] * 1e-6,
            c[3] * 1e-9, 0, c[5] * 1e3, c[6] - c[0] * log(1e3)};

        for (int term = 0; term < NASA9_TERMS; term++)
            fit->ranges[k].a[term] = terms[term] * 1e3 / GAS_CONSTANT;
    }
    return SVANTE_OK;
}

static svante_status read_constant_cp(const struct value *thermo,
                                      struct fit *fit)
{
    double t0 = ROOM_TEMPERATURE, h0 = 0, s0 = 0, cp = 0;

    TRY(value_allow_keys(thermo, "model reference-pressure ",
                         "T0 h0 s0 cp0 T-min T-max "));
    TRY(value_optional(thermo, "T0", MEASURE_TEMPERATURE, &t0));
    TRY(value_optional(thermo, "h0", MEASURE_MOLAR_ENERGY, &h0));
    TRY(value_optional(thermo, "s0", MEASURE_MOLAR_ENTROPY, &s0));
    TRY(value_optional(thermo, "cp0", MEASURE_MOLAR_ENTROPY, &cp));
    if (t0 <= 0)
        return REFUSE_VALUE(thermo, "T0 is not positive");
    TRY(allocate_fit(thermo->loader, fit, 1));
    fit->ranges->a[2] = cp / GAS_CONSTANT;
    fit->ranges->a[7] = (h0 - cp * t0) / GAS_CONSTANT;
    fit->ranges->a[8] = (s0 - cp * log(t0)) / GAS_CONSTANT;
    return SVANTE_OK;
}

static svante_status read_thermo(struct value *thermo, struct species *species)
{
    const struct value field = value_member(thermo, "model");
    double pressure = STANDARD_PRESSURE;
    const char *model = NULL;
    struct fit fit;

    TRY(value_open_map(thermo));
    TRY(value_text(&field, &model));
    if (same_word(model, "NASA7"))
        TRY(read_polynomials(thermo, NASA7_TERMS, &fit));
    else if (same_word(model, "NASA9"))
        TRY(read_polynomials(thermo, NASA9_TERMS, &fit));
    else if (same_word(model, "Shomate"))
        TRY(read_shomate(thermo, &fit));
    else if (same_word(model, "constant-cp"))
        TRY(read_constant_cp(thermo, &fit));
    else
        return REFUSE_VALUE(
            &field, "species %s: the thermo model \"%.60s\" is not supported",
            species->name, model);
    TRY(value_optional(thermo, "reference-pressure", MEASURE_PRESSURE,
                       &pressure));
    if (pressure <= 0)
        return REFUSE_VALUE(thermo, "reference-pressure is not positive");
    for (int k = 0; k < fit.count; k++)
        fit.ranges[k].a[8] += log(pressure / STANDARD_PRESSURE);
    return finish_species(thermo->loader, thermo->place, species, fit.ranges,
                          fit.count, fit.bounds, same_word(model, "NASA9"));
}

svante_status cantera_read_species(struct value *entry, struct species *species)
{
    TRY(value_open_map(entry));

    struct value composition = value_member(entry, "composition");
    struct value thermo = value_member(entry, "thermo");

    TRY(value_open_map(&composition));
    for (int k = 0; k < composition.node->count; k++) {
        const struct value item = value_item(&composition, k);
        double atoms = 0;

        TRY(value_measure(&item, MEASURE_NUMBER, 0, &atoms));
        TRY(add_atoms(entry->loader, item.place, species, item.name, atoms));
    }
    if (!thermo.node)
        return REFUSE_VALUE(entry, "species %s has no thermodynamic data",
                            species->name);
    return read_thermo(&thermo, species);
}
