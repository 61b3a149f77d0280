#include "coulomb/influence.h"

/* What depends on the mesh and the scheme, but not on the cell. */
static svante_status prepare_rows(struct backend *backend,
                                  struct influence *influence,
                                  const struct influence_order *order)
{
    /* The mesh cannot represent waves beyond one period of its own, in any cell
     * that the plan may follow. */
    const double farthest = 2 * M_PI * 1.25 * order->ratio;
    struct modes_job *modes = &influence->modes;

    influence->has_rows = influence->has_values = false;
    *modes = (struct modes_job){.shape = order->shape,
                                .slice = order->slice,
                                .window = order->scheme->window,
                                .ik = order->scheme->ik,
                                .reach = {1, 1, 1},
                                .limit_sq = square(farthest),
                                .scratch = influence->scratch};

    const size_t bytes =
        (size_t)wave_count(modes) * value_bytes(order->shape.wide);

    if (influence->values.bytes != bytes) {
        buffer_release(backend, &influence->values);
        buffer_release(backend, &influence->spare_waves);
    }
    TRY(buffer_reserve_zeroed(backend, &influence->values, bytes));
    TRY(buffer_reserve_zeroed(backend, &influence->spare_waves,
                              modes->ik && !is_sliced(modes) ? 2 * bytes : 0));
    TRY(buffer_reserve(backend, &influence->rows,
                       (size_t)alias_row_count(order->shape.points, 3) *
                           sizeof *modes->rows));
    TRY(screening_upload(backend, &order->scheme->splitting, farthest,
                         &influence->screening, &modes->screening));
    modes->rows = influence->rows.data;
    modes->influence = influence->values.data;
    TRY(influence->ops->tabulate(backend, modes));
    influence->has_rows = true;
    return SVANTE_OK;
}

static double round_to_bits(double x, int bits)
{
    int exponent = 0;
    const double fraction = frexp(x, &exponent);

    return ldexp(rint(ldexp(fraction, bits)), exponent - bits);
}

/* In units of a cutoff that stretches with it, a cell that only changes its
 * size stays the same but for rounding. Dropping those bits spares the work. */
static svante_status prepare_values(struct backend *backend,
                                    struct influence *influence,
                                    const struct lattice *lattice, double *self)
{
    struct modes_job *modes = &influence->modes;
    const int bits = modes->shape.wide ? DBL_MANT_DIG - 5 : FLT_MANT_DIG + 2;
    struct lattice shape = {.volume = round_to_bits(lattice->volume, bits),
                            .open = lattice->open};
    const int32_t *points = modes->shape.points;

    for (int k = 0; k < 9; k++)
        shape.inverse[k / 3][k % 3] =
            round_to_bits(lattice->inverse[k / 3][k % 3], bits);
    if (influence->has_values &&
        same_bytes(&modes->lattice, &shape, sizeof shape))
        return SVANTE_OK;
    influence->has_values = false;
    modes->lattice = shape;
    TRY(truncation_upload(
        backend, lattice,
        (const int32_t[3]){points[0] / 2, points[1] / 2, points[2] / 2},
        modes->shape.wide, &influence->truncation, &modes->truncation));

    struct modes_job octant = *modes;

    octant.mirrored = is_orthorhombic(lattice) && !is_sliced(modes);
    TRY(influence->ops->influence(backend, &octant, self));
    influence->has_values = true;
    return SVANTE_OK;
}

svante_status influence_prepare(struct backend *backend,
                                struct influence *influence,
                                const struct influence_order *order,
                                double *self)
{
    if (!influence->has_rows || !same_bytes(&influence->modes.shape,
                                            &order->shape, sizeof order->shape))
        TRY(prepare_rows(backend, influence, order));
    return prepare_values(backend, influence, order->lattice, self);
}

void influence_release(struct backend *backend, struct influence *influence)
{
    struct buffer *const buffers[] = {
        &influence->rows, &influence->screening, &influence->values,
        &influence->truncation, &influence->spare_waves};

    for (int i = 0; i < COUNT_OF(buffers); i++)
        buffer_release(backend, buffers[i]);
    influence->has_rows = false;
}
