/* Units of measure, spelt as in Cantera's files. */
#ifndef SVANTE_MECHANISM_UNITS_H
#define SVANTE_MECHANISM_UNITS_H

#include "mechanism/loader.h"

/* What a bare number is worth, in SI with kmol. */
struct units {
    double length, time, quantity, energy, pressure;
    double activation; /* in kelvin; 0 stands for energy over quantity */
};

#define SI_UNITS ((struct units){1, 1, 1, 1, 1, 0})

enum measure {
    MEASURE_NUMBER,
    MEASURE_TEMPERATURE,
    MEASURE_PRESSURE,
    MEASURE_MOLAR_ENERGY,
    MEASURE_MOLAR_ENTROPY,
    MEASURE_ACTIVATION, /* becomes a temperature */
    MEASURE_RATE        /* the only one that has an order */
};

/* Sets the default of a dimension, such as "length" to "cm". */
svante_status units_set(struct loader *loader, struct place place,
                        struct units *units, const char *dimension,
                        const char *text);

double units_scale(const struct units *units, enum measure measure,
                   double order);

/* The scale of a unit such as "cm^3/mol/s", which must suit the measure. */
svante_status units_read(struct loader *loader, struct place place,
                         const char *text, enum measure measure, double order,
                         double *scale);

#endif
