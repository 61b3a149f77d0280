/* The reference files of tests/data, which were computed without Svante. */
#include "io/xyz.h"
#include "support/image_sum.h"

#include <stdlib.h>
#include <string.h>

static const char *const names[] = {
    "wire-thin", "wire-wide",        "wire-on-axis",  "wire-non-neutral",
    "open-ball", "open-non-neutral", "madelung-chain"};

static struct reference {
    struct system system;
    struct results exact;
} references[COUNT_OF(names)];

static void read_column(const struct xyz_frame *frame, const char *name,
                        int width, void *to)
{
    double *values = NULL;

    MUST(xyz_column_reals(frame, xyz_find_column(frame, name), width, &values));
    memcpy(to, values, (size_t)(frame->count * width) * sizeof *values);
    free(values);
}

/* The files have no fields or virials, so those come from the image sum, once
 * it has been shown to agree with what they do have. */
static void load(const char *name, struct reference *reference)
{
    const char *folder = getenv("SVANTE_TEST_DATA");
    struct message message;
    struct text_reader reader;
    struct xyz_frame frame = {0};
    char path[4096];
    bool found = false;

    (void)snprintf(path, sizeof path, "%s/%s.xyz",
                   folder ? folder : "tests/data", name);
    MUST(text_open_path(&reader, path, &message));
    MUST(xyz_read(&reader, &frame, &found));

    struct system *system = &reference->system;
    struct results *exact = &reference->exact;

    *system = system_new(frame.count, 0.0);
    system->periodic = frame.periodic;
    memcpy(system->cell, frame.lattice, sizeof frame.lattice);
    read_column(&frame, "pos", 3, system->position);
    read_column(&frame, "charge", 1, system->charge);

    struct results summed = exact_results(system);

    *exact = results_new(frame.count);
    read_column(&frame, "ref_force", 3, exact->force);
    read_column(&frame, "ref_potential", 1, exact->potential);
    MUST(xyz_key_reals(&frame, xyz_find_key(&frame, "ref_energy"), 1,
                       &exact->energy));
    memcpy(exact->field, summed.field,
           (size_t)frame.count * sizeof *summed.field);
    memcpy(exact->virial, summed.virial, sizeof summed.virial);
    tap_at_most(worst_error(contract_errors(system, &summed, exact)), 1e-13,
                "%s: the tests' image sum agrees with the file", name);
    results_free(&summed);
    xyz_free(&frame);
    text_close(&reader);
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
