/* From the lines of a Chemkin reaction to one or two reactions. */
#include "mechanism/chemkin_reaction.h"

#include "mechanism/fortran.h"

#include <stdlib.h>

struct numbers {
    int count;
    const double *list;
};

static struct numbers numbers_of(const struct chemkin_reaction *reaction,
                                 enum keyword keyword)
{
    const struct growing *numbers = &reaction->numbers[keyword];

    return (struct numbers){(int)(numbers->used / sizeof(double)),
                            (const double *)numbers->data};
}

static bool has(const struct chemkin_reaction *reaction, enum keyword keyword)
{
    return reaction->numbers[keyword].used;
}

static struct arrhenius converted(const struct units *units,
                                  const double given[3], double order)
{
    return (struct arrhenius){
        given[0] * units_scale(units, MEASURE_RATE, order), given[1],
        given[2] * units_scale(units, MEASURE_ACTIVATION, 0)};
}

/* Cuts A, b and E off the end, and leaves the equation. */
static svante_status cut_parameters(struct loader *loader,
                                    struct chemkin_line line, double given[3])
{
    static const char *const names[] = {"A", "the exponent", "the energy"};
    const char *words[COUNT_OF(names)];
    char *end = line.text + strlen(line.text);

    for (int k = COUNT_OF(words) - 1; k >= 0; k--) {
        while (end > line.text && end[-1] != ' ')
            end--;
        words[k] = end;
        if (!strspn(end + strspn(end, "+-."), DIGITS "nNiI") ||
            strchr(end, '='))
            return REFUSE(loader, line.place,
                          "three numbers must follow the equation");
        while (end > line.text && strchr(" ,", end[-1]))
            *--end = '\0';
    }
    for (int k = 0; k < COUNT_OF(words); k++)
        TRY(fortran_real(loader, line.place, names[k], words[k], &given[k]));
    return SVANTE_OK;
}

static const char *conflict_in(const struct chemkin_reaction *reaction)
{
    const int limits = has(reaction, KEYWORD_LOW) + has(reaction, KEYWORD_HIGH);
    const int forms =
        limits + has(reaction, KEYWORD_PLOG) + has(reaction, KEYWORD_CHEB);
    const int shapes = has(reaction, KEYWORD_TROE) + has(reaction, KEYWORD_SRI);
    const struct numbers reverse = numbers_of(reaction, KEYWORD_REV);

    if (forms > 1)
        return "LOW, HIGH, PLOG and CHEB exclude each other";
    if (shapes > limits)
        return "it may have one of TROE and SRI, and only with LOW or HIGH";
    if (!has(reaction, KEYWORD_CHEB) &&
        (has(reaction, KEYWORD_TCHEB) || has(reaction, KEYWORD_PCHEB)))
        return "TCHEB and PCHEB need CHEB";
    if (!reverse.count)
        return reaction->reverse.has_orders
                   ? "RORD without REV is not supported"
               : reaction->forward.has_orders &&
                       reaction->forward.equation.reversible
                   ? "FORD on a reversible reaction without REV is not "
                     "supported"
                   : NULL;
    if (reverse.list[0] != 0 && !reaction->forward.equation.reversible)
        return "REV needs a reversible reaction";
    if (reverse.list[0] != 0 && forms)
        return "REV with a rate that depends on pressure is not supported";
    return NULL;
}

static void set_two_limits(struct chemkin_reaction *reaction,
                           const double given[3])
{
    struct draft *draft = &reaction->forward;
    struct reaction *result = &draft->reaction;
    const struct numbers low = numbers_of(reaction, KEYWORD_LOW);
    const struct numbers high = numbers_of(reaction, KEYWORD_HIGH);
    const bool is_sri = has(reaction, KEYWORD_SRI);
    const struct numbers shape =
        numbers_of(reaction, is_sri ? KEYWORD_SRI : KEYWORD_TROE);

    result->form = low.count ? RATE_FALLOFF : RATE_ACTIVATED;
    result->low = converted(&reaction->units, low.count ? low.list : given,
                            draft_order(draft, true));
    result->rate = converted(&reaction->units, high.count ? high.list : given,
                             draft_order(draft, false));
    if (!shape.count)
        return;
    result->broadening = is_sri ? BROADENING_SRI : BROADENING_TROE;
    result->shape[3] = is_sri;
    memcpy(result->shape, shape.list, (size_t)shape.count * sizeof(double));
}

static svante_status set_plog(struct chemkin_reaction *reaction)
{
    struct draft *draft = &reaction->forward;
    const struct numbers numbers = numbers_of(reaction, KEYWORD_PLOG);
    const int count = numbers.count / 4;

    draft->reaction.form = RATE_PLOG;
    draft->reaction.pressure_count = count;
    draft->pressures =
        scratch_array(reaction->loader, count, sizeof *draft->pressures);
    TRY(TAKEN(draft->pressures));
    for (int k = 0; k < count; k++)
        draft->pressures[k] = (struct pressure_rate){
            numbers.list[4 * k] * STANDARD_PRESSURE,
            converted(&reaction->units, numbers.list + 4 * k + 1,
                      draft_order(draft, false))};
    return SVANTE_OK;
}

static svante_status set_chebyshev(struct chemkin_reaction *reaction)
{
    static const double usual_kelvins[] = {300, 2500};
    static const double usual_atmospheres[] = {0.001, 100};
    struct draft *draft = &reaction->forward;
    struct chebyshev_rate *rate = &draft->reaction.chebyshev;
    const struct numbers terms = numbers_of(reaction, KEYWORD_CHEB);
    const struct numbers kelvins = numbers_of(reaction, KEYWORD_TCHEB);
    const struct numbers atmospheres = numbers_of(reaction, KEYWORD_PCHEB);

    draft->reaction.form = RATE_CHEBYSHEV;
    TRY(draft_size_chebyshev(reaction->loader, draft, terms.list[0],
                             terms.count > 1 ? terms.list[1] : 0));

    const int count = rate->temperature_terms * rate->pressure_terms;

    if (terms.count - 2 != count)
        return REFUSE_REACTION(reaction->loader, &draft->equation,
                               "CHEB announces %d coefficients, but has %d",
                               count, terms.count - 2);
    memcpy(draft->chebyshev_terms, terms.list + 2,
           (size_t)count * sizeof(double));
    draft->chebyshev_terms[0] += log10(
        units_scale(&reaction->units, MEASURE_RATE, draft_order(draft, false)));
    for (int k = 0; k < 2; k++) {
        rate->temperature[k] =
            (kelvins.count ? kelvins.list : usual_kelvins)[k];
        rate->pressure[k] =
            (atmospheres.count ? atmospheres.list : usual_atmospheres)[k] *
            STANDARD_PRESSURE;
    }
    return SVANTE_OK;
}

static svante_status add_direction(struct chemkin_reaction *reaction,
                                   struct draft *draft)
{
    const struct growing *efficiencies = &reaction->efficiencies;

    draft->efficiency_count = (int)(efficiencies->used / sizeof(struct share));
    draft->efficiencies = (struct share *)efficiencies->data;
    draft->duplicate = reaction->forward.duplicate;
    if (has(reaction, KEYWORD_REV))
        draft->equation.reversible = false;
    return add_reaction(reaction->loader, draft);
}

static svante_status finish(struct chemkin_reaction *reaction,
                            const double given[3])
{
    struct draft *forward = &reaction->forward, *reverse = &reaction->reverse;
    const struct numbers backward = numbers_of(reaction, KEYWORD_REV);
    const char *conflict = conflict_in(reaction);
    const int problems = reaction->loader->problem_count;

    if (conflict)
        return REFUSE_REACTION(reaction->loader, &forward->equation, "%s",
                               conflict);
    if (has(reaction, KEYWORD_PLOG))
        TRY(set_plog(reaction));
    else if (has(reaction, KEYWORD_CHEB))
        TRY(set_chebyshev(reaction));
    else if (has(reaction, KEYWORD_LOW) || has(reaction, KEYWORD_HIGH))
        set_two_limits(reaction, given);
    else
        forward->reaction.rate =
            converted(&reaction->units, given, draft_order(forward, false));
    TRY(add_direction(reaction, forward));
    if (!backward.count || backward.list[0] == 0 ||
        reaction->loader->problem_count > problems)
        return SVANTE_OK;
    reverse->reaction.rate =
        converted(&reaction->units, backward.list, draft_order(reverse, false));
    return add_direction(reaction, reverse);
}

static svante_status read_reaction(struct chemkin_reaction *reaction,
                                   struct chemkin_lines lines)
{
    struct loader *loader = reaction->loader;
    const struct chemkin_line first = *lines.list;
    const struct equation *equation = &reaction->forward.equation;
    const int problems = loader->problem_count;
    double given[3];

    if (!strchr(first.text, '='))
        return REFUSE(loader, first.place,
                      "an equation must come before \"%.40s\"", first.text);
    TRY(cut_parameters(loader, first, given));
    TRY(draft_start(loader, first.place, first.text, false,
                    &reaction->forward));
    TRY(equation_report_strangers(loader, equation));
    reaction->reverse = reaction->forward;
    reaction->reverse.equation.products = equation->reactants;
    reaction->reverse.orders = reaction->reverse.equation.reactants =
        equation->products;
    for (int k = 0; k < KEYWORDS; k++)
        reaction->numbers[k].used = 0;
    reaction->efficiencies.used = 0;
    for (int k = 1; k < lines.count; k++)
        TRY(carry_on(loader, chemkin_read_auxiliary(reaction, lines.list[k])));
    if (loader->problem_count == problems)
        return finish(reaction, given);
    return equation->stranger_count ? SVANTE_OK
                                    : check_balance(loader, equation);
}

static svante_status read_all(struct chemkin_reaction *reaction,
                              struct chemkin_lines lines)
{
    struct loader *loader = reaction->loader;
    struct units units = SI_UNITS;

    for (int k = 0; k < lines.count; k++)
        fortran_tidy(lines.list[k].text);
    for (int k = 0, end = 1; k < lines.count; k = end++) {
        const struct chemkin_line *line = &lines.list[k];

        if (line->is_heading) {
            char usual[] = "CAL/MOLE MOLES";

            TRY(units_set(loader, line->place, &units, "length", "cm"));
            TRY(chemkin_read_units(loader, line->place, usual, &units));
            TRY(carry_on(loader, chemkin_read_units(loader, line->place,
                                                    line->text, &units)));
            continue;
        }
        while (end < lines.count && !lines.list[end].is_heading &&
               !strchr(lines.list[end].text, '='))
            end++;
        reaction->units = units;
        TRY(carry_on(loader, read_reaction(reaction, (struct chemkin_lines){
                                                         end - k, line})));
    }
    return SVANTE_OK;
}

svante_status chemkin_read_reactions(struct loader *loader,
                                     struct chemkin_lines lines)
{
    struct chemkin_reaction reaction = {.loader = loader};
    const svante_status status = read_all(&reaction, lines);

    for (int k = 0; k < KEYWORDS; k++)
        free(reaction.numbers[k].data);
    free(reaction.efficiencies.data);
    return status;
}
