/* Words, numbers and fixed columns as Fortran programs write them. */
#ifndef SVANTE_MECHANISM_FORTRAN_H
#define SVANTE_MECHANISM_FORTRAN_H

#include "mechanism/loader.h"

#define CARD_COLUMNS 80

/* Whether the word is the keyword or at least its first four letters. */
bool abbreviates(const char *word, size_t length, const char *keyword);

/* Makes tabs blanks, and closes the gap in an exponent such as 1.0E 03. */
void fortran_tidy(char *text);

/* As read_real, with 1.0+03 too. */
svante_status fortran_real(struct loader *loader, struct place place,
                           const char *what, const char *word, double *value);

struct field {
    char text[CARD_COLUMNS + 1]; /* trimmed */
};

/* Columns count from 0, and those past the line's end are blank. */
struct field field_at(const char *line, size_t column, size_t width);

/* False unless the field is a finite number. */
bool field_real(struct field field, double *value);

/* Numbers side by side in fields of this width, or else in any spacing. */
bool card_reals(const char *line, size_t width, int count, double *values);

/* Cuts "name" or "name /values/" off *cursor, in place. Without slashes the
 * values are NULL; at the end of the text the name is. */
svante_status next_slashed(struct loader *loader, struct place place,
                           char **cursor, char **name, char **values);

#endif
