/* The flags that say which systems there are. */
#include "common/systems.h"

#include "core/number.h"

#include <stdlib.h>

#define OPTION(member) offsetof(struct systems_options, member)

const struct flag systems_flags[] = {
    {"--states", FLAG_TEXT, OPTION(states), "FILE.csv",
     "a table with a row for each system"},
    {"--sweep", FLAG_TEXTS, OPTION(sweeps), "NAME=FROM:TO:COUNT",
     "evenly spaced values; several make a grid"},
    {"--set", FLAG_TEXTS, OPTION(settings), "NAME=VALUE",
     "one value for all systems; may be repeated"},
    {"--count", FLAG_COUNT, OPTION(count), "N",
     "cycle through the systems until there are N"},
    {"--counters", FLAG_SWITCH, OPTION(counters), "",
     "add the counts of steps and calls to the result"},
    {0}};

static svante_status read_setting(struct tool *tool, const char *text,
                                  struct columns *columns)
{
    const struct assignment parts = split_assignment(text);
    double value = 0.0;
    int index = 0;

    if (!*parts.name || !parse_real(parts.rest, &value) || !isfinite(value))
        return FAIL_USAGE(
            tool, "--set: \"%.60s\" is not NAME=VALUE with a finite number",
            text);
    TRY(columns_find(tool, columns, "--set", parts.name, &index));
    columns->list[index].value = value;
    columns->list[index].given = true;
    return SVANTE_OK;
}

static svante_status read_sweep(struct tool *tool, const char *text,
                                struct columns *columns, struct sweep *sweep)
{
    const struct assignment parts = split_assignment(text);

    if (!*parts.name || !parse_range(parts.rest, INT32_MAX, &sweep->range))
        return FAIL_USAGE(tool,
                          "--sweep: \"%.60s\" is not NAME=FROM:TO:COUNT with "
                          "finite ends and a count from 1 to %d",
                          text, INT32_MAX);
    TRY(columns_find(tool, columns, "--sweep", parts.name, &sweep->column));

    struct column *column = &columns->list[sweep->column];

    if (column->given)
        return FAIL_USAGE(tool, "--sweep: another flag gives %.60s as well",
                          column->name);
    column->given = true;
    column->value = sweep->range.from;
    return SVANTE_OK;
}

svante_status systems_read_flags(struct tool *tool,
                                 const struct systems_options *options,
                                 struct systems *systems)
{
    const size_t count = options->sweeps.used / sizeof(const char *);
    int64_t period = 1;

    for (int k = 0; flag_text(&options->settings, k); k++)
        TRY(read_setting(tool, flag_text(&options->settings, k),
                         &systems->columns));
    systems->sweeps = calloc(count + 1, sizeof *systems->sweeps);
    if (!systems->sweeps)
        return FAIL_HOST_MEMORY(&tool->message,
                                count * sizeof *systems->sweeps);
    systems->sweep_count = (int)count;
    for (int k = 0; k < systems->sweep_count; k++)
        TRY(read_sweep(tool, flag_text(&options->sweeps, k), &systems->columns,
                       &systems->sweeps[k]));
    for (int k = systems->sweep_count - 1; k >= 0; k--) {
        systems->sweeps[k].period = period;
        period *= systems->sweeps[k].range.count;
        if (period > INT32_MAX)
            return FAIL_USAGE(tool, "the sweeps make more than %d systems",
                              INT32_MAX);
    }
    return SVANTE_OK;
}

void systems_options_free(struct systems_options *options)
{
    free(options->settings.data);
    free(options->sweeps.data);
}
