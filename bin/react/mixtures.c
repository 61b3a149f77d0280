/* From what the table and the flags give to states that the reactor takes. */
#include "react.h"

#include <inttypes.h>
#include <stdlib.h>

#define SUM_TOLERANCE 1e-6
#define MOST_WARNINGS 5

/* Beyond this, a sum is hardly the result of rounding or of species left out.
 */
#define LARGEST_LIKELY_SUM 1.1

struct mixtures {
    struct tool *tool;
    const struct systems *systems;
    const struct column *species;
    int count;
    double *weights; /* of the amounts given: molar masses, or NULL for 1 */
    int64_t doubtful_rows;
};

static svante_status check_given(struct tool *tool, const struct react *react)
{
    static const char *const meanings[] = {
        [COLUMN_T] = "the temperature in K", [COLUMN_P] = "the pressure in Pa"};
    const struct columns *columns = &react->batch.systems.columns;

    for (int k = 0; k < FIRST_SPECIES; k++)
        if (!columns->list[k].given)
            return FAIL_USAGE(tool,
                              "%s, %s, is missing; give it in a column of "
                              "--states, or by --set or --sweep",
                              columns->list[k].name, meanings[k]);
    for (int k = 0; k < count_species(columns); k++)
        if (columns->list[FIRST_SPECIES + k].given)
            return SVANTE_OK;
    return FAIL_USAGE(tool,
                      "no species is given; name some in columns of --states, "
                      "or as in --set %.60s=1",
                      columns->list[FIRST_SPECIES].name);
}

/* Counts a row that is in doubt, and says whether it gets a line of its own. */
static bool deserves_warning(struct mixtures *mixtures, int64_t row)
{
    return row < mixtures->systems->distinct &&
           ++mixtures->doubtful_rows <= MOST_WARNINGS;
}

static void warn_of(struct mixtures *mixtures, int64_t row, double sum,
                    const struct column *least)
{
    struct tool *tool = mixtures->tool;
    const bool is_off = !mixtures->weights && fabs(sum - 1) > SUM_TOLERANCE;
    const bool is_negative = column_value(least, row) < -SUM_TOLERANCE * sum;

    if (!(sum <= 0 || is_off || is_negative) ||
        !deserves_warning(mixtures, row))
        return;
    if (sum <= 0)
        tool_warn(tool,
                  "row %" PRId64
                  ": the masses sum to %.9g, which is no mixture",
                  row + 1, sum);
    else if (is_off)
        tool_warn(tool,
                  "row %" PRId64
                  ": the mass fractions sum to %.9g, and are scaled to 1%s",
                  row + 1, sum,
                  sum > LARGEST_LIKELY_SUM
                      ? "; if they are moles or mole fractions, add --moles"
                      : "");
    else
        tool_warn(tool, "row %" PRId64 ": %.60s is negative", row + 1,
                  least->name);
}

/* A row that is no mixture becomes NaN, for which the reactor fails it. */
static void scale_row(struct mixtures *mixtures, int64_t row)
{
    const struct column *species = mixtures->species, *least = species;
    double sum = 0.0;

    for (int k = 0; k < mixtures->count; k++) {
        if (mixtures->weights)
            column_store(&species[k], row,
                         column_value(&species[k], row) * mixtures->weights[k]);
        sum += column_value(&species[k], row);
        if (column_value(&species[k], row) < column_value(least, row))
            least = &species[k];
    }
    if (!isfinite(sum))
        return;
    warn_of(mixtures, row, sum, least);
    if (mixtures->weights || fabs(sum - 1) > SUM_TOLERANCE)
        for (int k = 0; k < mixtures->count; k++)
            column_store(&species[k], row,
                         sum > 0 ? column_value(&species[k], row) / sum : NAN);
}

static svante_status take_molar_masses(struct mixtures *mixtures,
                                       svante_mechanism *mechanism)
{
    const size_t bytes = (size_t)mixtures->count * sizeof(double);

    mixtures->weights = malloc(bytes);
    if (!mixtures->weights)
        return FAIL_HOST_MEMORY(&mixtures->tool->message, bytes);
    for (int k = 0; k < mixtures->count; k++)
        CALL(mixtures->tool,
             svante_mechanism_describe(mechanism, SVANTE_MECHANISM_SPECIES, k,
                                       NULL, &mixtures->weights[k]));
    return SVANTE_OK;
}

svante_status prepare_mixtures(struct tool *tool, const struct react *react)
{
    const struct systems *systems = &react->batch.systems;
    struct mixtures mixtures = {.tool = tool,
                                .systems = systems,
                                .species =
                                    systems->columns.list + FIRST_SPECIES,
                                .count = count_species(&systems->columns)};

    TRY(check_given(tool, react));

    const svante_status status =
        react->moles ? take_molar_masses(&mixtures, react->mechanism)
                     : SVANTE_OK;

    for (int64_t row = 0; status == SVANTE_OK && row < systems->count; row++)
        scale_row(&mixtures, row);
    if (mixtures.doubtful_rows > MOST_WARNINGS)
        tool_warn(tool, "in all, the mixtures of %" PRId64 " rows are in doubt",
                  mixtures.doubtful_rows);
    free(mixtures.weights);
    return status;
}
