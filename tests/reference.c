/* The reference files of tests/data by every method that serves them. */
#include "support/any_system.h"
#include "support/contract.h"
#include "support/references.h"

#include <stdlib.h>
#include <string.h>

static struct reference *references;

static int index_of(const char *name)
{
    int i = 0;

    while (strcmp(reference_names[i], name) != 0)
        i++;
    return i;
}

/* Returns the precision that the solver took. */
static svante_precision check_file(svante_context *context, int i,
                                   svante_coulomb_method method,
                                   double accuracy)
{
    const struct reference *file = &references[i];
    struct setup setup = setup_for(context, &file->system, method, accuracy);
    const svante_coulomb_plan *plan = NULL;
    svante_precision precision = SVANTE_PRECISION_AUTO;

    if (file->replicas >= 0)
        MUST(svante_coulomb_fix_parameter(setup.solver, SVANTE_DIRECT_REPLICAS,
                                          file->replicas));
    check_contract(&setup, &file->system, &file->exact, accuracy,
                   reference_names[i]);
    if (svante_coulomb_get_plan(setup.solver, &plan) == SVANTE_OK) {
        precision = plan_precision(setup.solver);
        if (method != SVANTE_COULOMB_AUTO &&
            plan_method(setup.solver) != method)
            tap_ok(false, "%s was asked for", method_word(method));
    }
    setup_free(&setup);
    return precision;
}

/* The method that sums all of a file's pairs; auto if there is none. */
static svante_coulomb_method pair_method(const struct reference *file)
{
    const int axes = __builtin_popcount(file->system.periodic);

    if (axes == 0 || file->replicas >= 0)
        return SVANTE_COULOMB_DIRECT;
    return axes == 1 && !file->system.dipole ? SVANTE_COULOMB_MMM1D
                                             : SVANTE_COULOMB_AUTO;
}

static void check_all_pairs(svante_context *context, double accuracy,
                            svante_precision expected)
{
    bool as_expected = true;

    for (int i = 0; i < reference_count; i++) {
        const svante_coulomb_method method = pair_method(&references[i]);

        if (method != SVANTE_COULOMB_AUTO)
            as_expected &= check_file(context, i, method, accuracy) == expected;
    }
    tap_ok(as_expected, "precision follows the accuracy %g", accuracy);
}

static void all_pairs(svante_context *context)
{
    check_all_pairs(context, 1e-3, SVANTE_PRECISION_MIXED);
    check_all_pairs(context, 1e-5, SVANTE_PRECISION_MIXED);
    check_all_pairs(context, 1e-9, SVANTE_PRECISION_DOUBLE);
    check_all_pairs(context, 1e-12, SVANTE_PRECISION_DOUBLE);
}

static void waves(svante_context *context)
{
    static const double accuracies[] = {1e-3, 1e-6, 1e-9, 1e-12};

    for (int i = 0; i < reference_count; i++)
        for (int k = 0; k < COUNT_OF(accuracies) && references[i].replicas < 0;
             k++) {
            /* The methods take turns at the two tightest. */
            const bool both = k < 2 || is_thorough(context);

            if (!has_turn(i + k))
                continue;
            if (both || (i + k) % 2)
                check_file(context, i, SVANTE_COULOMB_EWALD, accuracies[k]);
            if (both || (i + k) % 2 == 0)
                check_file(context, i, SVANTE_COULOMB_P3M, accuracies[k]);
        }
}

static void automatic(svante_context *context)
{
    for (int i = 0; i < reference_count; i++) {
        if (has_turn(i))
            check_file(context, i, SVANTE_COULOMB_AUTO, 1e-3);
        if (has_turn(i + 1))
            check_file(context, i, SVANTE_COULOMB_AUTO, 1e-6);
    }
}

static void vector_levels(svante_context *context)
{
    static const char *const levels[] = {"scalar", "baseline", "avx2",
                                         "avx512"};
    static const char *const names[] = {"bulk-triclinic", "slab-non-neutral",
                                        "dipoles-bulk"};

    for (int i = 0; i < COUNT_OF(levels); i++) {
        const char *chosen = NULL;

        if (svante_context_set_vector_level(context, levels[i]) != SVANTE_OK) {
            tap_skip(levels[i], svante_context_message(context));
            continue;
        }
        MUST(svante_context_get_vector_level(context, &chosen));
        tap_ok(strcmp(chosen, levels[i]) == 0, "uses %s", levels[i]);
        check_all_pairs(context, 1e-5, SVANTE_PRECISION_MIXED);
        check_all_pairs(context, 1e-12, SVANTE_PRECISION_DOUBLE);
        for (int k = 0; k < COUNT_OF(names); k++) {
            const int file = index_of(names[k]);

            check_file(context, file, SVANTE_COULOMB_P3M, 1e-4);
            check_file(context, file, SVANTE_COULOMB_P3M, 1e-10);
            check_file(context, file, SVANTE_COULOMB_EWALD, 1e-10);
        }
    }
}

static void madelung_constant(svante_context *context)
{
    const struct system *chain = &references[index_of("madelung-chain")].system;
    struct setup setup = setup_new(context, chain, 1e-12);
    struct results got = compute_results(&setup, SVANTE_OUTPUT_ENERGY);

    tap_near(-got.energy, 2 * M_LN2, 1e-12, "the chain's Madelung constant");
    results_free(&got);
    setup_free(&setup);
}

int main(void)
{
    references = must_allocate(reference_count, sizeof *references);
    for (int i = 0; i < reference_count; i++)
        references[i] = load_reference(reference_names[i]);
    ON_BOTH(all_pairs);
    ON_BOTH(waves);
    ON_BOTH(automatic);
    ON_BOTH(madelung_constant);
    ON_CPU(vector_levels);
    for (int i = 0; i < reference_count; i++)
        reference_free(&references[i]);
    free(references);
    return tap_done();
}
