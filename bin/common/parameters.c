#include "common/parameters.h"

#include <string.h>

#define VALUE(parameter) offsetof(struct parameters, value[parameter])

const struct flag parameter_flags[] = {
    {"--switch-radius", FLAG_POSITIVE, VALUE(SVANTE_MMM1D_SWITCH_RADIUS), "R",
     "MMM1D: where the far formula takes over"},
    {"--bessel-cutoff", FLAG_REAL, VALUE(SVANTE_MMM1D_BESSEL_CUTOFF), "P",
     "MMM1D: the last Bessel term"},
    {"--pair-error", FLAG_POSITIVE, VALUE(SVANTE_MMM1D_PAIR_ERROR), "E",
     "MMM1D: the force error that the cutoff may leave"},
    {"--r-cut", FLAG_POSITIVE, VALUE(SVANTE_COULOMB_CUTOFF), "R",
     "Ewald, P3M: the cutoff of the pairs"},
    {"--alpha", FLAG_POSITIVE, VALUE(SVANTE_COULOMB_ALPHA), "A",
     "Ewald, P3M: a pair has erfc(A r) / r"},
    {"--k-cut", FLAG_POSITIVE, VALUE(SVANTE_EWALD_WAVE_CUTOFF), "K",
     "Ewald: the largest wave number"},
    {"--mesh", FLAG_TRIPLE, VALUE(SVANTE_P3M_MESH_A), "X Y Z",
     "P3M: the points along each cell vector"},
    {"--cao", FLAG_REAL, VALUE(SVANTE_P3M_ORDER), "P",
     "P3M: the charge assignment order, 1 to 12"},
    {"--splitting", FLAG_REAL_CHOICE, VALUE(SVANTE_P3M_SPLITTING),
     "gaussian|polynomial", "P3M: how pairs and mesh share the force"},
    {"--window", FLAG_REAL_CHOICE, VALUE(SVANTE_P3M_WINDOW), "bspline|kaiser",
     "P3M: what spreads a charge"},
    {"--differentiation", FLAG_REAL_CHOICE, VALUE(SVANTE_P3M_DIFFERENTIATION),
     "ik|analytic", "P3M: how the mesh gives a force"},
    {0}};

const struct flag replica_flags[] = {
    {"--replicas", FLAG_REAL, VALUE(SVANTE_DIRECT_REPLICAS), "R",
     "dipoles: sum only the images with n.n <= R^2"},
    {0}};

static const struct {
    const char *key, *label;
    int width; /* in a table */
    bool is_length;
} forms[PLAN_PARAMETERS] = {
    [SVANTE_MMM1D_SWITCH_RADIUS] = {"switch_radius", "switch radius", 15, true},
    [SVANTE_MMM1D_BESSEL_CUTOFF] = {"bessel_cutoff", "Bessel cutoff", 15,
                                    false},
    [SVANTE_MMM1D_PAIR_ERROR] = {"pair_error", "pair error", 15, false},
    [SVANTE_COULOMB_CUTOFF] = {"r_cut", "cutoff", 9, true},
    [SVANTE_COULOMB_ALPHA] = {"alpha", "alpha", 9, false},
    [SVANTE_EWALD_WAVE_CUTOFF] = {"k_cut", "k cutoff", 9, false},
    [SVANTE_P3M_MESH_A] = {"mesh", "mesh", 12, false},
    [SVANTE_P3M_ORDER] = {"cao", "order", 5, false},
    [SVANTE_P3M_SPLITTING] = {"splitting", "splitting", 10, false},
    [SVANTE_P3M_WINDOW] = {"window", "window", 7, false},
    [SVANTE_P3M_DIFFERENTIATION] = {"differentiation", "derivative", 10, false},
    [SVANTE_DIRECT_REPLICAS] = {"replicas", "replicas", 8, false}};

struct parameters no_parameters(void)
{
    struct parameters none;

    for (int i = 0; i < PLAN_PARAMETERS; i++)
        none.value[i] = NAN;
    return none;
}

static const struct flag *flag_of(int parameter)
{
    const struct flag *flag =
        parameter == SVANTE_DIRECT_REPLICAS ? replica_flags : parameter_flags;

    while (flag[1].name && flag[1].offset <= (size_t)parameter * sizeof(double))
        flag++;
    return flag;
}

const char *parameter_flag(int parameter)
{
    return flag_of(parameter)->name + 2;
}

const char *parameter_label(int parameter)
{
    return forms[parameter].label;
}

unsigned parameter_mask(const struct parameters *parameters)
{
    unsigned mask = 0;

    for (int i = 0; i < PLAN_PARAMETERS; i++)
        mask |= (unsigned)(forms[i].key && !isnan(parameters->value[i])) << i;
    return mask;
}

struct value_text {
    char text[48];
};

static struct value_text text_of(const struct parameters *parameters, int i)
{
    const double *value = parameters->value + i;
    const struct flag *flag = flag_of(i);
    struct value_text made = {"-"};

    if (isnan(*value))
        return made;
    if (flag->kind == FLAG_REAL_CHOICE) {
        const char *word =
            *value > 0 ? strchr(flag->operand, '|') + 1 : flag->operand;

        (void)snprintf(made.text, sizeof made.text, "%.*s",
                       (int)strcspn(word, "|"), word);
    } else if (flag->kind == FLAG_TRIPLE) {
        (void)snprintf(made.text, sizeof made.text, "%gx%gx%g", value[0],
                       value[1], value[2]);
    } else {
        (void)snprintf(made.text, sizeof made.text, "%.6g", *value);
    }
    return made;
}

void json_parameters(struct json *json, const struct parameters *parameters)
{
    for (int i = 0; i < PLAN_PARAMETERS; i++) {
        if (!(parameter_mask(parameters) >> i & 1))
            continue;
        if (flag_of(i)->kind == FLAG_REAL_CHOICE)
            json_text(json, forms[i].key, text_of(parameters, i).text);
        else if (flag_of(i)->kind == FLAG_TRIPLE)
            json_numbers(json, forms[i].key, parameters->value + i, 3);
        else
            json_number(json, forms[i].key, parameters->value[i]);
    }
}

void print_parameters(FILE *stream, const struct parameters *parameters,
                      const char *length_unit)
{
    char row[512] = "";

    for (int i = 0; i < PLAN_PARAMETERS; i++) {
        const size_t used = strlen(row);

        if (parameter_mask(parameters) >> i & 1)
            (void)snprintf(row + used, sizeof row - used, "%s%s %s%s",
                           used ? ", " : "", forms[i].label,
                           text_of(parameters, i).text,
                           forms[i].is_length ? length_unit : "");
    }
    if (*row)
        print_row(stream, "parameters", "%s", row);
}

void print_parameter_cells(FILE *stream, unsigned mask,
                           const struct parameters *parameters)
{
    for (int i = 0; i < PLAN_PARAMETERS; i++)
        if (mask >> i & 1)
            (void)fprintf(stream, " %*s", forms[i].width,
                          parameters ? text_of(parameters, i).text
                                     : forms[i].label);
}
