/* A reaction of a Chemkin file while its lines are read. */
#ifndef SVANTE_MECHANISM_CHEMKIN_REACTION_H
#define SVANTE_MECHANISM_CHEMKIN_REACTION_H

#include "mechanism/chemkin.h"
#include "mechanism/reaction.h"
#include "mechanism/units.h"

enum keyword {
    KEYWORD_LOW,
    KEYWORD_HIGH,
    KEYWORD_TROE,
    KEYWORD_SRI,
    KEYWORD_REV,
    KEYWORD_TCHEB,
    KEYWORD_PCHEB,
    KEYWORD_PLOG, /* this one and the next may be repeated */
    KEYWORD_CHEB,
    KEYWORDS
};

/* Its numbers are as the file has them. */
struct chemkin_reaction {
    struct loader *loader;
    struct units units;
    struct draft forward, reverse;
    struct growing numbers[KEYWORDS]; /* of double */
    struct growing efficiencies;      /* of struct share */
};

/* Applies keywords such as KCAL/MOLE, and cuts up the text. */
svante_status chemkin_read_units(struct loader *loader, struct place place,
                                 char *text, struct units *units);

/* A line below an equation, with keywords and efficiencies. */
svante_status chemkin_read_auxiliary(struct chemkin_reaction *reaction,
                                     struct chemkin_line line);

#endif
