/* The reference files of tests/data, which were computed without Svante. */
#include "support/image_sum.h"
#include "support/reference_file.h"

#include <stdlib.h>
#include <string.h>

static const char *const names[] = {
    "wire-thin", "wire-wide",        "wire-on-axis",  "wire-non-neutral",
    "open-ball", "open-non-neutral", "madelung-chain"};

static struct reference {
    struct system system;
    struct results exact;
} references[COUNT_OF(names)];

/* The files have no fields or virials, so those come from the image sum, once
 * it has been shown to agree with what they do have. */
static void load(const char *name, struct reference *reference)
{
    struct reference_file file;
    const struct system *system = &reference->system;
    struct results *exact = &reference->exact;

    reference->system = open_reference(&file, data_folder(), name);

    struct results summed = exact_results(system);

    *exact = read_exact(&file);
    memcpy(exact->field, summed.field,
           (size_t)system->count * sizeof *summed.field);
    memcpy(exact->virial, summed.virial, sizeof summed.virial);
    tap_at_most(worst_error(contract_errors(system, &summed, exact)), 1e-13,
                "%s: the tests' image sum agrees with the file", name);
    results_free(&summed);
    close_reference(&file);
}

static void check_all_files(svante_context *context, double accuracy,
                            svante_precision expected)
{
    bool as_expected = true;

    for (int i = 0; i < COUNT_OF(names); i++) {
        struct setup setup =
            setup_new(context, &references[i].system, accuracy);

        check_contract(&setup, &references[i].system, &references[i].exact,
                       accuracy, names[i]);
        as_expected &= plan_precision(setup.solver) == expected;
        setup_free(&setup);
    }
    tap_ok(as_expected, "precision follows the accuracy %g", accuracy);
}

static void files(svante_context *context)
{
    check_all_files(context, 1e-3, SVANTE_PRECISION_MIXED);
    check_all_files(context, 1e-5, SVANTE_PRECISION_MIXED);
    check_all_files(context, 1e-9, SVANTE_PRECISION_DOUBLE);
    check_all_files(context, 1e-12, SVANTE_PRECISION_DOUBLE);
}

static void vector_levels(svante_context *context)
{
    static const char *const levels[] = {"scalar", "baseline", "avx2",
                                         "avx512"};

    for (int i = 0; i < COUNT_OF(levels); i++) {
        const char *chosen = NULL;

        if (svante_context_set_vector_level(context, levels[i]) != SVANTE_OK) {
            tap_skip(levels[i], svante_context_message(context));
            continue;
        }
        MUST(svante_context_get_vector_level(context, &chosen));
        tap_ok(strcmp(chosen, levels[i]) == 0, "uses %s", levels[i]);
        check_all_files(context, 1e-5, SVANTE_PRECISION_MIXED);
        check_all_files(context, 1e-12, SVANTE_PRECISION_DOUBLE);
    }
}

static void madelung_constant(svante_context *context)
{
    const struct system *chain = &references[COUNT_OF(names) - 1].system;
    struct setup setup = setup_new(context, chain, 1e-12);
    struct results got = compute_results(&setup, SVANTE_OUTPUT_ENERGY);

    tap_near(-got.energy, 2 * M_LN2, 1e-12, "the chain's Madelung constant");
    results_free(&got);
    setup_free(&setup);
}

int main(void)
{
    for (int i = 0; i < COUNT_OF(names); i++)
        load(names[i], &references[i]);
    ON_BOTH(files);
    ON_BOTH(madelung_constant);
    ON_CPU(vector_levels);
    return tap_done();
}
