/* Which distances --constrain holds, and at what lengths. */
#include "dynamics/bonded_math.h"
#include "integrate/model.h"

/* These allow for isotopes, and for mass that was moved to the hydrogens. */
#define HEAVIEST_HYDROGEN 4.1
#define LIGHTEST_OXYGEN 9.5
#define HEAVIEST_OXYGEN 19.0

struct valence {
    int32_t bonds, bond[2]; /* the first two */
    bool in_water;
};

/* The force of FENE rises with the distance, so halving finds its zero. */
static double rest_length(const struct model *model, int64_t bond)
{
    const double *p =
        rows_of(model->data,
                DATA_BONDS)[model->data->terms[DATA_BONDS][bond].type - 1]
            .value;
    double low = 0.0, high = p[1];

    if (model->form[DATA_BONDS] != SVANTE_FENE_BOND)
        return p[1];
    for (int n = 0; n < DBL_MANT_DIG; n++) {
        const double middle = (low + high) / 2;
        double push = 0.0;

        (void)pair_energy(
            &(struct bonded_term){.form = SVANTE_FENE_BOND,
                                  .parameter = {p[0], p[1], p[2], p[3]}},
            square(middle), &push);
        *(push > 0.0 ? &low : &high) = middle;
    }
    return high;
}

static void hold(struct model *model, int32_t a, int32_t b, double length)
{
    model->constrained[2 * model->constraints] = model->data->atoms[a].id;
    model->constrained[2 * model->constraints + 1] = model->data->atoms[b].id;
    model->lengths[model->constraints++] = length;
}

static int32_t partner(const struct model *model, int32_t atom, int32_t bond)
{
    const int32_t *ends = model->data->terms[DATA_BONDS][bond].atom;

    return ends[0] == atom ? ends[1] : ends[0];
}

static bool is_water(const struct model *model, const struct valence *valences,
                     int32_t apex)
{
    bool fits = valences[apex].bonds == 2 &&
                model->mass[apex] > LIGHTEST_OXYGEN &&
                model->mass[apex] < HEAVIEST_OXYGEN;

    for (int n = 0; n < 2 && fits; n++) {
        const int32_t side = partner(model, apex, valences[apex].bond[n]);

        fits =
            valences[side].bonds == 1 && model->mass[side] < HEAVIEST_HYDROGEN;
    }
    return fits;
}

static svante_status hold_waters(struct tool *tool, struct model *model,
                                 struct valence *valences)
{
    const struct data_file *data = model->data;

    for (int64_t k = 0;
         k < data->count[DATA_ANGLES] && model->form[DATA_ANGLES] != NO_FORM;
         k++) {
        const struct data_term *angle = data->terms[DATA_ANGLES] + k;
        struct valence *apex = valences + angle->atom[1];

        model->held[DATA_ANGLES][k] = is_water(model, valences, angle->atom[1]);
        if (!model->held[DATA_ANGLES][k] || apex->in_water)
            continue;

        const double a = rest_length(model, apex->bond[0]),
                     b = rest_length(model, apex->bond[1]),
                     opening =
                         rows_of(data, DATA_ANGLES)[angle->type - 1].value[1] *
                         M_PI / 180;

        hold(model, partner(model, angle->atom[1], apex->bond[0]),
             partner(model, angle->atom[1], apex->bond[1]),
             sqrt(square(a) + square(b) - 2 * a * b * cos(opening)));
        apex->in_water = true;
        model->waters++;
    }
    for (int32_t i = 0; i < data->count[DATA_ATOMS]; i++)
        if (is_water(model, valences, i) && !valences[i].in_water)
            return FAIL(
                &tool->message, SVANTE_ERROR_DATA,
                "%s:%" PRId64
                ": this water has no angle, so its rigid shape is unknown",
                data->name, data->atoms[i].line);
    return SVANTE_OK;
}

static svante_status hold_bonds(struct tool *tool, struct model *model,
                                struct valence *valences)
{
    const struct data_file *data = model->data;
    const int choice = model->options->constrain;

    for (int32_t k = 0; k < data->count[DATA_BONDS]; k++)
        for (int n = 0; n < 2; n++) {
            struct valence *valence =
                valences + data->terms[DATA_BONDS][k].atom[n];

            valence->bond[valence->bonds++ % 2] = k;
        }
    TRY(hold_waters(tool, model, valences));
    for (int64_t k = 0; k < data->count[DATA_BONDS]; k++) {
        const int32_t *atom = data->terms[DATA_BONDS][k].atom;

        model->held[DATA_BONDS][k] =
            choice == CONSTRAIN_ALL_BONDS || valences[atom[0]].in_water ||
            valences[atom[1]].in_water ||
            (choice == CONSTRAIN_H_BONDS &&
             fmin(model->mass[atom[0]], model->mass[atom[1]]) <
                 HEAVIEST_HYDROGEN);
        if (model->held[DATA_BONDS][k])
            hold(model, atom[0], atom[1], rest_length(model, k));
    }
    return SVANTE_OK;
}

svante_status choose_constraints(struct tool *tool, struct model *model)
{
    const struct data_file *data = model->data;
    const int64_t most = data->count[DATA_BONDS] + data->count[DATA_ANGLES];
    struct valence *valences = NULL;

    for (int kind = DATA_BONDS; kind < DATA_KINDS; kind++)
        ALLOCATE(data->message, model->held[kind], data->count[kind]);
    if (model->options->constrain <= CONSTRAIN_NONE)
        return SVANTE_OK;
    if (model->form[DATA_BONDS] == NO_FORM)
        return FAIL_USAGE(tool,
                          "--constrain needs a data file's bonds and their "
                          "coefficients, but %s has none",
                          data->name);
    ALLOCATE(data->message, model->constrained, 2 * most);
    ALLOCATE(data->message, model->lengths, most);
    ALLOCATE(data->message, valences, data->count[DATA_ATOMS]);

    const svante_status status = hold_bonds(tool, model, valences);

    free(valences);
    if (status == SVANTE_OK && model->constraints == 0)
        tool_warn(tool, "%s has nothing that --constrain would hold",
                  data->name);
    return status;
}
