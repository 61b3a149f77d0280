#include "mechanism/units.h"

#include "core/number.h"

#define AVOGADRO 6.02214076e26 /* per kmol */
#define POWER_TOLERANCE 1e-9   /* orders are sums of decimal fractions */

enum base {
    MASS,
    LENGTH,
    TIME,
    KELVIN,
    QUANTITY,
    BASES
};

struct unit {
    double scale, power[BASES];
};

#define ENERGY [MASS] = 1, [LENGTH] = 2, [TIME] = -2
#define FORCE [MASS] = 1, [LENGTH] = 1, [TIME] = -2
#define PRESSURE [MASS] = 1, [LENGTH] = -1, [TIME] = -2

static const struct unit *plain_unit(const char *name)
{
    static const struct {
        const char *name;
        struct unit unit;
    } known[] = {{"1", {1, {0}}},
                 {"g", {1e-3, {[MASS] = 1}}},
                 {"m", {1, {[LENGTH] = 1}}},
                 {"micron", {1e-6, {[LENGTH] = 1}}},
                 {"angstrom", {1e-10, {[LENGTH] = 1}}},
                 {"\xc3\x85", {1e-10, {[LENGTH] = 1}}},
                 {"liter", {1e-3, {[LENGTH] = 3}}},
                 {"L", {1e-3, {[LENGTH] = 3}}},
                 {"l", {1e-3, {[LENGTH] = 3}}},
                 {"cc", {1e-6, {[LENGTH] = 3}}},
                 {"s", {1, {[TIME] = 1}}},
                 {"min", {60, {[TIME] = 1}}},
                 {"hr", {3600, {[TIME] = 1}}},
                 {"K", {1, {[KELVIN] = 1}}},
                 {"mol", {1e-3, {[QUANTITY] = 1}}},
                 {"mole", {1e-3, {[QUANTITY] = 1}}},
                 {"gmol", {1e-3, {[QUANTITY] = 1}}},
                 {"molec", {1 / AVOGADRO, {[QUANTITY] = 1}}},
                 {"J", {1, {ENERGY}}},
                 {"cal", {4.184, {ENERGY}}},
                 {"erg", {1e-7, {ENERGY}}},
                 {"eV", {1.602176634e-19, {ENERGY}}},
                 {"N", {1, {FORCE}}},
                 {"dyn", {1e-5, {FORCE}}},
                 {"Pa", {1, {PRESSURE}}},
                 {"bar", {1e5, {PRESSURE}}},
                 {"atm", {STANDARD_PRESSURE, {PRESSURE}}}};

    for (int k = 0; k < COUNT_OF(known); k++)
        if (same_text(name, known[k].name))
            return &known[k].unit;
    return NULL;
}

/* Multiplies by a power of one factor, such as "cm^3". */
static bool multiply(struct unit *product, char *factor, double sign)
{
    static const char prefixes[] = "YZEPTGMkhdcmunpfazy";
    static const double multiples[] = {
        1e24, 1e21, 1e18, 1e15, 1e12,  1e9,   1e6,   1e3,   1e2,  1e-1,
        1e-2, 1e-3, 1e-6, 1e-9, 1e-12, 1e-15, 1e-18, 1e-21, 1e-24};
    char *caret = strchr(factor, '^');
    double power = 1, multiple = 1;

    if (caret) {
        *caret = '\0';
        if (!parse_real(caret + 1, &power))
            return false;
    }

    const struct unit *unit = plain_unit(factor);
    const char *prefix = *factor ? strchr(prefixes, *factor) : NULL;

    if (!unit && prefix) {
        unit = plain_unit(factor + 1);
        multiple = multiples[prefix - prefixes];
    }
    if (!unit)
        return false;
    product->scale *= pow(multiple * unit->scale, sign * power);
    for (int k = 0; k < BASES; k++)
        product->power[k] += sign * power * unit->power[k];
    return isnormal(product->scale);
}

static svante_status parse_unit(struct loader *loader, struct place place,
                                const char *text, struct unit *unit)
{
    double sign = 1;

    *unit = (struct unit){.scale = 1};
    for (const char *at = text;; at++) {
        char factor[32] = "";
        size_t length = 0;

        for (; *at && !strchr("*/", *at); at++)
            if (*at != ' ' && length < sizeof factor - 1)
                factor[length++] = *at;
        if (length == sizeof factor - 1 || !multiply(unit, factor, sign))
            return REFUSE(loader, place, "the unit \"%.40s\" is unknown", text);
        if (!*at)
            return SVANTE_OK;
        sign = *at == '/' ? -1 : 1;
    }
}

static bool has_powers(const struct unit *unit, const double power[BASES])
{
    for (int k = 0; k < BASES; k++)
        if (!(fabs(unit->power[k] - power[k]) < POWER_TOLERANCE))
            return false;
    return true;
}

svante_status units_read(struct loader *loader, struct place place,
                         const char *text, enum measure measure, double order,
                         double *scale)
{
    const struct {
        const char *name;
        double power[BASES];
    } measures[] = {
        [MEASURE_NUMBER] = {"a pure number", {0}},
        [MEASURE_TEMPERATURE] = {"a temperature", {[KELVIN] = 1}},
        [MEASURE_PRESSURE] = {"a pressure", {PRESSURE}},
        [MEASURE_MOLAR_ENERGY] = {"a molar energy", {ENERGY, [QUANTITY] = -1}},
        [MEASURE_MOLAR_ENTROPY] = {"a molar entropy or heat capacity",
                                   {ENERGY, [KELVIN] = -1, [QUANTITY] = -1}},
        [MEASURE_ACTIVATION] = {"an activation energy", {[KELVIN] = 1}},
        [MEASURE_RATE] = {
            "a rate constant of order ",
            {[LENGTH] = 3 * (order - 1), [TIME] = -1, [QUANTITY] = 1 - order}}};
    struct unit unit;

    TRY(parse_unit(loader, place, text, &unit));
    if (has_powers(&unit, measures[measure].power))
        *scale = unit.scale;
    else if (measure == MEASURE_ACTIVATION &&
             has_powers(&unit, measures[MEASURE_MOLAR_ENERGY].power))
        *scale = unit.scale / GAS_CONSTANT;
    else if (measure == MEASURE_ACTIVATION &&
             has_powers(&unit, (double[BASES]){ENERGY}))
        *scale = unit.scale * AVOGADRO / GAS_CONSTANT;
    else
        return REFUSE(loader, place, "\"%.40s\" is not a unit of %s%s", text,
                      measures[measure].name,
                      measure == MEASURE_RATE ? format_real(order).text : "");
    return SVANTE_OK;
}

svante_status units_set(struct loader *loader, struct place place,
                        struct units *units, const char *dimension,
                        const char *text)
{
    double unused = 0;
    const struct {
        const char *name;
        double *scale, power[BASES];
    } dimensions[] = {{"length", &units->length, {[LENGTH] = 1}},
                      {"time", &units->time, {[TIME] = 1}},
                      {"quantity", &units->quantity, {[QUANTITY] = 1}},
                      {"energy", &units->energy, {ENERGY}},
                      {"pressure", &units->pressure, {PRESSURE}},
                      {"mass", &unused, {[MASS] = 1}}};
    struct unit unit;

    if (same_text(dimension, "activation-energy"))
        return units_read(loader, place, text, MEASURE_ACTIVATION, 0,
                          &units->activation);
    if ((same_text(dimension, "temperature") && same_text(text, "K")) ||
        (same_text(dimension, "current") && same_text(text, "A")))
        return SVANTE_OK;
    for (int k = 0; k < COUNT_OF(dimensions); k++) {
        if (!same_text(dimension, dimensions[k].name))
            continue;
        TRY(parse_unit(loader, place, text, &unit));
        if (!has_powers(&unit, dimensions[k].power))
            return REFUSE(loader, place, "\"%.40s\" is not a unit of %s", text,
                          dimension);
        *dimensions[k].scale = unit.scale;
        return SVANTE_OK;
    }
    return REFUSE(loader, place, "the units \"%.40s: %.40s\" are not supported",
                  dimension, text);
}

double units_scale(const struct units *units, enum measure measure,
                   double order)
{
    const double molar_energy = units->energy / units->quantity;

    switch (measure) {
    case MEASURE_PRESSURE:
        return units->pressure;
    case MEASURE_MOLAR_ENERGY:
    case MEASURE_MOLAR_ENTROPY:
        return molar_energy;
    case MEASURE_ACTIVATION:
        return units->activation > 0 ? units->activation
                                     : molar_energy / GAS_CONSTANT;
    case MEASURE_RATE:
        return pow(pow(units->length, 3) / units->quantity, order - 1) /
               units->time;
    default:
        return 1;
    }
}
