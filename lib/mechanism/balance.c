/* Whether an equation conserves each element. */
#include "mechanism/reaction.h"

#include "core/number.h"

#define BALANCE_TOLERANCE 1e-4 /* of both sides' sum, as in Cantera */

/* NaN if a species has been refused, which makes no second problem. */
static double count_atoms(const struct loader *loader, const struct side *side,
                          int element, double *size)
{
    double total = 0;

    for (int k = 0; k < side->count; k++) {
        const struct species *species =
            species_at(loader, side->list[k].species);
        const double atoms = side->list[k].amount * species->atoms[element];

        if (species->molar_mass == 0)
            return NAN;
        total += atoms;
        *size += fabs(atoms);
    }
    return total;
}

svante_status check_balance(struct loader *loader,
                            const struct equation *equation)
{
    for (int k = 0; k < loader->element_count; k++) {
        double size = 0;
        const double left = count_atoms(loader, &equation->reactants, k, &size);
        const double right = count_atoms(loader, &equation->products, k, &size);

        if (fabs(left - right) > BALANCE_TOLERANCE * size || isinf(size))
            return REFUSE_REACTION(
                loader, equation,
                "it is unbalanced, with %s %s on the left and %s on the right",
                format_real(left).text, loader->elements[k].name,
                format_real(right).text);
    }
    return SVANTE_OK;
}
