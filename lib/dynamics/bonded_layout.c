#include "dynamics/bonded_layout.h"

#include <string.h>

static const char *bond_fault(const double *p)
{
    return p[1] < 0.0 ? "r0 is negative" : NULL;
}

static const char *fene_fault(const double *p)
{
    if (p[1] <= 0.0)
        return "R0 is not positive";
    return p[0] < 0.0 || p[2] < 0.0 || p[3] < 0.0
               ? "K, epsilon or sigma is negative"
               : NULL;
}

static const char *angle_fault(const double *p)
{
    return p[1] < 0.0 || p[1] > M_PI * (1 + 1e-6)
               ? "theta0 is outside 0..pi; it is in radians"
               : NULL;
}

static const char *dihedral_fault(const double *p)
{
    if (fabs(p[1]) != 1.0)
        return "d is neither 1 nor -1";
    return p[2] < 0.0 || p[2] != floor(p[2])
               ? "n is not a whole number from 0 on"
               : NULL;
}

const struct list_shape bonded_shapes[BONDED_FORMS] = {
    [SVANTE_HARMONIC_BOND] = {"harmonic_bonds", "harmonic bond", 2, 2, true,
                              bond_fault},
    [SVANTE_FENE_BOND] = {"fene_bonds", "FENE bond", 2, 4, true, fene_fault},
    [SVANTE_HARMONIC_ANGLE] = {"harmonic_angles", "angle", 3, 2, true,
                               angle_fault},
    [SVANTE_HARMONIC_DIHEDRAL] = {"harmonic_dihedrals", "dihedral", 4, 3, true,
                                  dihedral_fault}};

svante_status bonded_index(const struct listed lists[BONDED_FORMS],
                           const struct id_index *ids, struct growing *terms)
{
    for (int form = 0; form < BONDED_FORMS; form++) {
        const struct list_shape *shape = bonded_shapes + form;

        for (int64_t k = 0; k < lists[form].count; k++) {
            struct bonded_term term = {.form = form};

            TRY(ids_find(ids, "a bonded term", lists[form].ids + k * shape->ids,
                         shape->ids, term.atom));
            memcpy(term.parameter,
                   lists[form].parameters + k * shape->parameters,
                   (size_t)shape->parameters * sizeof *term.parameter);
            TRY(growing_append(terms, &term, sizeof term, ids->message));
        }
    }
    return SVANTE_OK;
}

/* Each start serves as the cursor of the list before it. */
static void list_corners(struct bonded_term *terms, int64_t count,
                         int64_t particles, int32_t *start, int32_t *list)
{
    int32_t corner = 0;

    for (int64_t k = 0; k < count; k++)
        for (int n = 0; n < corners_of(terms[k].form); n++)
            start[terms[k].atom[n] + 2]++;
    for (int64_t i = 0; i < particles; i++)
        start[i + 2] += start[i + 1];
    for (int64_t k = 0; k < count; k++) {
        terms[k].first_corner = corner;
        for (int n = 0; n < corners_of(terms[k].form); n++)
            list[start[terms[k].atom[n] + 1]++] = corner++;
    }
}

svante_status bonded_upload(struct backend *backend, struct growing *terms,
                            int64_t particles, struct bonded_layout *layout)
{
    struct bonded_term *term = (struct bonded_term *)terms->data;
    int32_t *start = NULL;
    size_t corners = 0;

    layout->count = (int64_t)(terms->used / sizeof *term);
    if (layout->count == 0)
        return SVANTE_OK;
    for (int64_t k = 0; k < layout->count; k++)
        corners += (size_t)corners_of(term[k].form);
    if (corners > INT32_MAX)
        return FAIL(
            backend->message, SVANTE_ERROR_UNSUPPORTED,
            "the bonded terms name %zu particles in all, but the most is %d",
            corners, INT32_MAX);
    TRY(buffer_reserve(backend, &layout->corner_force,
                       3 * corners * sizeof(double)));
    ALLOCATE(backend->message, start, (size_t)particles + 2 + corners);

    int32_t *list = start + particles + 2;

    list_corners(term, layout->count, particles, start, list);

    svante_status status =
        buffer_upload(backend, &layout->corner_start, start,
                      (size_t)(particles + 1) * sizeof *start);

    if (status == SVANTE_OK)
        status = buffer_upload(backend, &layout->corner_list, list,
                               corners * sizeof *list);
    free(start);
    TRY(status);
    return buffer_upload(backend, &layout->terms, term, terms->used);
}

void bonded_release(struct backend *backend, struct bonded_layout *layout)
{
    buffer_release(backend, &layout->terms);
    buffer_release(backend, &layout->corner_start);
    buffer_release(backend, &layout->corner_list);
    buffer_release(backend, &layout->corner_force);
}
