/* The elements, by symbol or by mass. */
#ifndef SVANTE_CORE_ELEMENTS_H
#define SVANTE_CORE_ELEMENTS_H

struct element {
    const char *name;
    double mass; /* kg/kmol */
};

/* In any letter case. NULL for one that has no standard weight. */
const struct element *standard_element(const char *symbol);

/* The chemical element whose weight this is, as commonly rounded; or NULL. */
const struct element *element_of_mass(double mass);

/* In any letter case, or -1. */
int find_element(const struct element *elements, int count, const char *symbol);

#endif
