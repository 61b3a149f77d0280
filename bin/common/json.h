/* Writes JSON as it goes. A key is NULL for the outermost object and within a
 * list. */
#ifndef SVANTE_BIN_JSON_H
#define SVANTE_BIN_JSON_H

#include "core/portable.h"

#include <stdio.h>

struct json {
    FILE *stream;
    int depth;
    bool after_value;
};

/* The brackets are { and } or [ and ]. */
void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);

/* A NULL text, or a number that is not finite, is null. */
void json_text(struct json *json, const char *key, const char *text);
void json_number(struct json *json, const char *key, double value);
void json_numbers(struct json *json, const char *key, const double *values,
                  int count);
void json_truth(struct json *json, const char *key, bool value);

#endif
