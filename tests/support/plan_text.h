/* The values in the text of a plan, as Svante writes it. */
#ifndef SVANTE_TESTS_PLAN_TEXT_H
#define SVANTE_TESTS_PLAN_TEXT_H

#include "support/tap.h"

struct plan_word {
    char text[40];
};

const char *plan_text(svante_coulomb *solver);

/* Empty if the plan lacks the key. */
struct plan_word word_for(const char *plan, const char *key);

/* 0 if it lacks the key, and NaN for a word. */
double number_for(const char *plan, const char *key);

#endif
