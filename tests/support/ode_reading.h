/* A text through the reader of .ode files alone, with what that says of it. */
#ifndef SVANTE_TESTS_ODE_READING_H
#define SVANTE_TESTS_ODE_READING_H

#include "ode/xpp.h"
#include "support/tap.h"

#define TIME 0.75 /* at which formulas are evaluated */

struct reading {
    struct xpp_model model;
    svante_status status;
    struct message message;
    int warning_count;
    char warnings[4096];
};

/* The file, unless the path is NULL. */
struct reading *read_with(const char *text, const char *path);
struct reading *read_text(const char *text);
void forget(struct reading *reading);

/* At the start values and the parameters that the model now holds. */
double evaluate(const struct xpp_model *model, term_id term);
double first_rate(const struct reading *reading);
bool is_close(double value, double expected);

/* Whether each quantity has a name, a finite value and any formula it needs. */
bool is_complete(const struct xpp_model *model);

/* A message starts with the text's name and the line. */
bool says(const char *messages, int line, const char *words);

/* Text as the name of a test: one line, without TAP's #. */
const char *label(const char *text);

/* The first rate, and either no warning or one with these words. */
struct example {
    const char *text;
    double rate;
    int line;
    const char *warning;
};

#define READS(text, rate)   \
    {                       \
        text, rate, 0, NULL \
    }

void check_example(const char *text, const struct example *example);
void check_models(const struct example *examples, int count);

#endif
