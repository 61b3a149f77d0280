#include "support/plan_text.h"

#include "core/number.h"

#include <stdio.h>
#include <string.h>

const char *plan_text(svante_coulomb *solver)
{
    const char *text = NULL;

    MUST(svante_coulomb_format_plan(solver, &text));
    return text;
}

struct plan_word word_for(const char *plan, const char *key)
{
    struct plan_word start, value = {""};

    (void)snprintf(start.text, sizeof start.text, "\n%.30s ", key);

    const char *line = strstr(plan, start.text);

    if (line)
        (void)sscanf(line, "%*s %39s", value.text);
    return value;
}

double number_for(const char *plan, const char *key)
{
    const struct plan_word word = word_for(plan, key);
    double number = 0.0;

    return !*word.text || parse_real(word.text, &number) ? number : NAN;
}
