/* A reaction's equation, in either format. */
#ifndef SVANTE_MECHANISM_EQUATION_H
#define SVANTE_MECHANISM_EQUATION_H

#include "mechanism/loader.h"

#define MAX_TERMS 64 /* on a side */

/* In place of a species. */
#define NO_COLLIDER (-1)
#define ANY_COLLIDER (-2) /* M */
#define UNDECLARED (-3)

/* By rising species, each once. */
struct side {
    int count;
    struct share list[MAX_TERMS];
};

struct equation {
    const char *text;
    struct place place;
    struct side reactants, products; /* without M or what is in parentheses */
    bool reversible;
    int32_t collider;
    bool in_parentheses; /* as in (+M) */

    /* Names that are no species, and are left out above. */
    int stranger_count;
    const char *strangers[2 * MAX_TERMS];
    bool only_collider_is_strange;
};

/* If spaced, a name is a whole word; else H+2O may be three things. */
svante_status equation_read(struct loader *loader, struct place place,
                            const char *text, bool spaced,
                            struct equation *equation);

/* Records a problem for each stranger. */
svante_status equation_report_strangers(struct loader *loader,
                                        const struct equation *equation);

/* Negative amounts take away. False if the side is full. */
bool side_add(struct side *side, int32_t species, double amount);

double side_amount(const struct side *side, int32_t species);
double side_total(const struct side *side);

#define REFUSE_REACTION(loader, equation, format, ...)            \
    REFUSE(loader, (equation)->place, "reaction %.100s: " format, \
           (equation)->text, __VA_ARGS__)

#endif
