/* What a mechanism holds. */
#include "react.h"

#include <inttypes.h>

struct listing {
    FILE *summary; /* or NULL */
    struct table_writer table;
    struct json json;
};

static void list_one(struct listing *listing, const char *name,
                     double molar_mass)
{
    if (listing->table.stream) {
        table_write_text(&listing->table, name);
        table_write_real(&listing->table, molar_mass);
        table_end_row(&listing->table);
    } else if (listing->summary) {
        (void)fprintf(listing->summary, "%-16s %.10g\n", name, molar_mass);
    }
    if (!listing->json.stream)
        return;
    json_open(&listing->json, NULL, '{');
    json_text(&listing->json, "name", name);
    json_number(&listing->json, "molar_mass", molar_mass);
    json_close(&listing->json, '}');
}

static svante_status list_all(struct tool *tool, svante_mechanism *mechanism,
                              int64_t count, struct listing *listing)
{
    for (int64_t k = 0; k < count; k++) {
        const char *name = NULL;
        double molar_mass = 0.0;

        CALL(tool,
             svante_mechanism_describe(mechanism, SVANTE_MECHANISM_SPECIES, k,
                                       &name, &molar_mass));
        list_one(listing, name, molar_mass);
    }
    return SVANTE_OK;
}

static svante_status write_table(struct tool *tool, svante_mechanism *mechanism,
                                 int64_t count)
{
    struct listing listing = {0};

    TRY(tool_open_output(tool, OUTPUT_MAIN, tool->output,
                         &listing.table.stream));
    table_write_text(&listing.table, "species");
    table_write_text(&listing.table, "molar_mass");
    table_end_row(&listing.table);
    TRY(list_all(tool, mechanism, count, &listing));
    return tool_commit_outputs(tool);
}

svante_status list_species(struct tool *tool, svante_mechanism *mechanism)
{
    int64_t species = 0, elements = 0, reactions = 0;

    CALL(tool, svante_mechanism_get_count(mechanism, SVANTE_MECHANISM_SPECIES,
                                          &species));
    CALL(tool, svante_mechanism_get_count(mechanism, SVANTE_MECHANISM_ELEMENT,
                                          &elements));
    CALL(tool, svante_mechanism_get_count(mechanism, SVANTE_MECHANISM_REACTION,
                                          &reactions));
    if (tool->output)
        TRY(write_table(tool, mechanism, species));

    struct listing listing = {.summary = tool_summary_stream(tool)};

    if (tool->json) {
        listing.json.stream = stdout;
        json_open(&listing.json, NULL, '{');
        json_number(&listing.json, "elements", (double)elements);
        json_number(&listing.json, "reactions", (double)reactions);
        json_open(&listing.json, "species", '[');
        TRY(list_all(tool, mechanism, species, &listing));
        json_close(&listing.json, ']');
        json_close(&listing.json, '}');
    }
    if (!listing.summary)
        return SVANTE_OK;
    print_row(listing.summary, "elements", "%" PRId64, elements);
    print_row(listing.summary, "species", "%" PRId64, species);
    print_row(listing.summary, "reactions", "%" PRId64, reactions);
    if (tool->output)
        return SVANTE_OK;
    (void)fputc('\n', listing.summary);
    print_row(listing.summary, "name", "molar mass (kg/kmol)");
    return list_all(tool, mechanism, species, &listing);
}
