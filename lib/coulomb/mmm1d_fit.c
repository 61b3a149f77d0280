/* Puts the near and far fits into one block of the back end's memory. */
#include "coulomb/mmm1d_fit.h"

#include <stdlib.h>
#include <string.h>

/* Room for the largest tables of a recipe, in one allocation. */
struct draft {
    double *coefficients;
    int *lengths;
    float *reach_sq;
    char *packed;
};

static bool same_recipe(const struct mmm1d_recipe *a,
                        const struct mmm1d_recipe *b)
{
    return a->switch_radius == b->switch_radius && a->error == b->error &&
           a->near_error == b->near_error &&
           a->bessel_cutoff == b->bessel_cutoff && a->wide == b->wide;
}

static svante_status fit_and_send(struct backend *backend,
                                  struct fitted_tables *fitted,
                                  const struct mmm1d_recipe *recipe,
                                  const struct draft *draft)
{
    struct mmm1d_tables tables = {.switch_radius = recipe->switch_radius,
                                  .switch_sq =
                                      (float)square(recipe->switch_radius)};
    int audit_at = 0;
    const int near = fit_near(recipe, &tables, draft->coefficients, &audit_at);
    const int count =
        near + fit_far(recipe, &tables, draft->coefficients + near,
                       draft->lengths, draft->reach_sq);
    const size_t size = recipe->wide ? sizeof(double) : sizeof(float);
    const size_t lengths_at = (size_t)count * size;
    const size_t reach_at =
        lengths_at + (size_t)recipe->bessel_cutoff * sizeof(int);
    const size_t bytes =
        reach_at + (size_t)recipe->bessel_cutoff * sizeof(float);

    for (int k = 0; k < count; k++)
        if (recipe->wide)
            ((double *)draft->packed)[k] = draft->coefficients[k];
        else
            ((float *)draft->packed)[k] = (float)draft->coefficients[k];
    memcpy(draft->packed + lengths_at, draft->lengths, reach_at - lengths_at);
    memcpy(draft->packed + reach_at, draft->reach_sq, bytes - reach_at);
    fitted->recipe = (struct mmm1d_recipe){0};
    TRY(buffer_reserve(backend, &fitted->memory, bytes));

    char *memory = fitted->memory.data;

    TRY(backend->ops->copy(backend, memory, draft->packed, bytes));
    tables.near = memory;
    tables.audit = memory + (size_t)audit_at * size;
    tables.far = memory + (size_t)near * size;
    tables.far_length = (const int *)(memory + lengths_at);
    tables.far_reach_sq = (const float *)(memory + reach_at);
    fitted->tables = tables;
    fitted->recipe = *recipe;
    return SVANTE_OK;
}

svante_status refit_tables(struct backend *backend,
                           struct fitted_tables *fitted,
                           const struct mmm1d_recipe *recipe)
{
    if (same_recipe(&fitted->recipe, recipe))
        return SVANTE_OK;

    const size_t terms = (size_t)recipe->bessel_cutoff;
    const size_t capacity =
        NEAR_CAPACITY + FAR_HEAD + terms * FAR_TERM_CAPACITY;
    const size_t half =
        capacity * sizeof(double) + terms * (sizeof(int) + sizeof(float));
    struct draft draft = {.coefficients = calloc(2, half)};

    if (!draft.coefficients)
        return FAIL_HOST_MEMORY(backend->message, 2 * half);
    draft.lengths = (int *)(draft.coefficients + capacity);
    draft.reach_sq = (float *)(draft.lengths + terms);
    draft.packed = (char *)draft.coefficients + half;

    const svante_status status = fit_and_send(backend, fitted, recipe, &draft);

    free(draft.coefficients);
    return status;
}
