/* A command line, with the flags of svante-integrate and those that make a
 * batch. The former have to come back from their own words. */
#include "common/range.h"
#include "common/systems.h"
#include "integrate/model.h"

#include "fuzz/command.h"

const char *const target_name = "flags";

static void spell_and_parse(struct tool *tool, const struct flag_group *given)
{
    struct options none = no_options(), again = no_options();
    struct flag_group unset[OPTION_GROUPS], parsed[OPTION_GROUPS + 1] = {{0}};
    struct growing text = {0};
    char *words[1024] = {""};
    int count = 1;

    group_options(&none, unset);
    group_options(&again, parsed);
    for (int n = GROUP_MODEL; n < OPTION_GROUPS; n++)
        for (const struct flag *flag = given[n].table; flag->name; flag++)
            if (!same_flag_value(flag, given[n].values, unset[n].values))
                REQUIRE(spell_flag(flag, given[n].values, &text,
                                   &tool->message) == SVANTE_OK);
    for (size_t at = 0; at < text.used; at += strlen(text.data + at) + 1)
        words[count++] = text.data + at;
    REQUIRE(parse_flags(count, words, parsed, NULL, &tool->message) ==
            SVANTE_OK);
    for (int n = GROUP_MODEL; n < OPTION_GROUPS; n++)
        for (const struct flag *flag = given[n].table; flag->name; flag++)
            REQUIRE(same_flag_value(flag, given[n].values, parsed[n].values));
    free_options(&again);
    free(text.data);
}

static void require_within_ends(const char *text)
{
    struct range range;

    if (!parse_range(split_assignment(text).rest, INT32_MAX, &range))
        return;
    for (int64_t index = 0; index < range.count; index += 1 + range.count / 7)
        REQUIRE(range_value(&range, index) >= fmin(range.from, range.to) &&
                range_value(&range, index) <= fmax(range.from, range.to));
}

static svante_status read_batch(struct tool *tool,
                                const struct systems_options *options,
                                struct systems *systems)
{
    static const struct vocabulary words = {.time = "t",
                                            .input = "there is no"};
    static const char *const names[] = {"x", "CO", "Co", "a=b", "rate"};

    TRY(columns_begin(tool, &words, COUNT_OF(names), &systems->columns));
    for (int k = 0; k < COUNT_OF(names); k++)
        TRY(columns_add(tool, &systems->columns,
                        k ? KIND_PARAMETER : KIND_VARIABLE, names[k], 0.0));
    TRY(columns_add_own(tool, &systems->columns));
    TRY(systems_read_flags(tool, options, systems));
    for (int k = 0; k < systems->columns.count; k++)
        REQUIRE(isfinite(systems->columns.list[k].value));
    for (int k = 0; flag_text(&options->sweeps, k); k++)
        require_within_ends(flag_text(&options->sweeps, k));
    return SVANTE_OK;
}

/* The flags of the model have their meaning only beside a file. */
static svante_status read_model(struct tool *tool, struct options *options,
                                struct model *model)
{
    char file[] =
        "units real\n3 atoms\n2 bonds\n1 angles\n2 atom types\n"
        "1 bond types\n1 angle types\n0 9 xlo xhi\n0 9 ylo yhi\n0 9 zlo zhi\n"
        "Atom Type Labels\n1 O\n2 H\nMasses\nO 16\nH 1\n"
        "Pair Coeffs\nO 0.2 3\nH 0 0\nBond Coeffs\n1 450 1\nAngle Coeffs\n1 55 "
        "109\n"
        "Atoms\n1 1 O -2 1 1 1\n2 1 H 1 2 1 1\n3 1 H 1 1 2 1\n"
        "Bonds\n1 1 1 2\n2 1 1 3\nAngles\n1 1 2 1 3\n";
    struct growing text = {file, sizeof file, sizeof file};
    int64_t copies[3];

    TRY(charges_copies(tool, &options->charges, copies));
    if (larger(copies[0], larger(copies[1], copies[2])) > 3)
        return SVANTE_OK;
    TRY(model_read(tool, options, "water", &text, model));
    REQUIRE(model->data->count[DATA_ATOMS] ==
            3 * copies[0] * copies[1] * copies[2]);
    REQUIRE(model->periodic <= ALL_PERIODIC && *model->mass > 0.0);
    return SVANTE_OK;
}

bool try_input(const char *bytes, size_t size)
{
    struct tool tool = quiet_tool();
    struct options options = no_options();
    struct systems_options batch = SYSTEMS_DEFAULTS;
    struct systems systems = {0};
    struct model model = {0};
    struct flag_group groups[OPTION_GROUPS + 2] = {
        [OPTION_GROUPS] = {systems_flags, &batch}};
    char *line = strndup(bytes, size);

    REQUIRE(line != NULL);
    group_options(&options, groups);
    options.job.steps = 0;

    svante_status status = parse_line(&tool, line, groups, &tool.file);

    if (status == SVANTE_OK) {
        spell_and_parse(&tool, groups);
        status = check_options(&tool, &options);
    }
    if (status == SVANTE_OK)
        status = read_batch(&tool, &batch, &systems);
    if (status == SVANTE_OK)
        status = read_model(&tool, &options, &model);
    model_free(&model);
    systems_free(&systems);
    systems_options_free(&batch);
    free_options(&options);
    free(line);
    return is_taken(status, tool.message.text);
}
