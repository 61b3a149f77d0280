/* Which of a mechanism's many species the picture shows. */
#include "react.h"

#define MOST_COMPARED 64

svante_status begin_history_plot(struct tool *tool, struct react *react)
{
    const struct systems *systems = &react->batch.systems;
    struct picture *picture = &react->batch.picture;

    picture->time_label = "time (s)";
    picture->value_label = "mass fraction";
    picture->right_label = "T (K)";
    TRY(systems_sample(tool, systems, smaller(MOST_COMPARED, systems->count),
                       &react->before));
    /* The choice needs the ends, so the points come from a later solve. */
    return picture_begin(tool, picture, systems, 0.0);
}

static double largest_change(const struct react *react, int column)
{
    const struct systems *after = &react->batch.systems,
                         *before = &react->before;
    double largest = 0.0;

    for (int64_t i = 0; i < before->count; i++) {
        const double end =
            column_value(&after->columns.list[column],
                         spread_index(i, before->count, after->count));

        largest =
            fmax(largest,
                 fabs(end - column_value(&before->columns.list[column], i)));
    }
    return largest;
}

/* The species that changes most, of those not shown yet; 0 if none changes. */
static int next_species(const struct react *react)
{
    const struct picture *picture = &react->batch.picture;
    const int count = count_columns(&react->before.columns, KIND_VARIABLE);
    double largest = 0.0;
    int chosen = 0;

    for (int column = FIRST_SPECIES; column < count; column++) {
        const double change = largest_change(react, column);
        bool shown = false;

        for (int k = 0; k < picture->variables; k++)
            shown |= picture->shown[k] == column;
        if (!shown && change > largest) {
            largest = change;
            chosen = column;
        }
    }
    return chosen;
}

svante_status draw_history_plot(struct tool *tool, struct react *react)
{
    struct batch *batch = &react->batch;
    struct picture *picture = &batch->picture;
    const int room = picture->variables;

    picture->shown[0] = COLUMN_T;
    for (picture->variables = 1; picture->variables < room;
         picture->variables++) {
        const int column = next_species(react);

        if (!column)
            break;
        picture->shown[picture->variables] = column;
    }
    return picture_draw(tool, picture, &batch->solver, &batch->systems);
}
