/* Adding elements and species to a mechanism. */
#ifndef SVANTE_MECHANISM_SPECIES_H
#define SVANTE_MECHANISM_SPECIES_H

#include "mechanism/loader.h"

#define NASA7_TERMS 7
#define NASA9_TERMS 9
#define MAX_RANGES 99 /* all that the two columns of a card can count */

/* A NULL mass asks for the standard one. */
svante_status add_element(struct loader *loader, struct place place,
                          const char *symbol, const double *mass);

/* The species has no atoms and no thermodynamic data yet. */
svante_status add_species(struct loader *loader, struct place place,
                          const char *name);
struct place species_place(const struct loader *loader, int index);

/* To be called after the last add_species and before find_species. */
svante_status index_species(struct loader *loader);

/* As svante_mechanism_find. */
int find_species(const struct loader *loader, const char *name);

svante_status add_atoms(struct loader *loader, struct place place,
                        struct species *species, const char *symbol,
                        double atoms);

/* Checks and completes a species, given the count + 1 temperatures that bound
 * its ranges. One that has not come through here has no molar mass. */
svante_status finish_species(struct loader *loader, struct place place,
                             struct species *species,
                             struct thermo_range *ranges, int count,
                             const double *bounds, bool joints_go_up);

#endif
