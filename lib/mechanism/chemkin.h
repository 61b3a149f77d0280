/* Chemkin's format. */
#ifndef SVANTE_MECHANISM_CHEMKIN_H
#define SVANTE_MECHANISM_CHEMKIN_H

#include "mechanism/loader.h"

/* The thermo file may be NULL. Both sources' lines are cut up in place. */
svante_status chemkin_read(struct loader *loader, const struct source *source,
                           const struct source *thermo);

/* Whether the line starts with the keyword of a section. */
bool chemkin_opens_section(const char *line);

/* Neither blank nor with a comment, except that a heading may be empty. */
struct chemkin_line {
    char *text;
    struct place place;
    bool is_heading; /* the text is then what follows the keyword */
};

struct chemkin_lines {
    int count;
    const struct chemkin_line *list;
};

/* The lines of all sections of one kind. Species must have been indexed. */
svante_status chemkin_read_thermo(struct loader *loader,
                                  struct chemkin_lines lines);
svante_status chemkin_read_reactions(struct loader *loader,
                                     struct chemkin_lines lines);

/* An entry has at least two lines. */
bool chemkin_has_nine_terms(struct chemkin_lines lines);

/* The lines of one species, from its name on. Usual are the lowest, common and
 * highest temperature for fields that are blank. */
svante_status chemkin_read_entry(struct loader *loader,
                                 struct chemkin_lines lines,
                                 const double usual[3],
                                 struct species *species);

#endif
