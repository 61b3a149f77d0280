/* The periodic images of the system in a data file. */
#include "io/data.h"
#include "particles/cell.h"

void data_unwrap(struct data_file *data, unsigned periodic)
{
    for (int64_t n = 0; n < data->count[DATA_ATOMS]; n++) {
        struct data_atom *atom = data->atoms + n;

        for (int i = 0; i < 3; i++) {
            for (int k = 0; k < 3 && periodic >> i & 1; k++)
                atom->position[k] += atom->image[i] * data->lattice[3 * i + k];
            atom->image[i] = 0;
        }
    }
}

/* How many times vector i lies between two atoms and their nearest image. */
static int64_t cells_apart(const struct data_file *data, int i, int32_t from,
                           int32_t to)
{
    double normal[3], apart[3];

    cross3(data->lattice + 3 * ((i + 1) % 3), data->lattice + 3 * ((i + 2) % 3),
           normal);
    for (int k = 0; k < 3; k++)
        apart[k] = data->atoms[to].position[k] - data->atoms[from].position[k];

    const double cells =
        rint(dot3(normal, apart) / dot3(normal, data->lattice + 3 * i));

    return fabs(cells) < 0x1p52 ? (int64_t)cells : 0;
}

/* A term that crosses a face goes on in the next copy. */
static svante_status repeat_terms(struct data_file *data, enum data_kind kind,
                                  int i, int64_t copies, bool periodic)
{
    const int64_t count = data->count[kind], atoms = data->count[DATA_ATOMS];
    struct data_term *all = NULL;

    ALLOCATE(data->message, all, count * copies);
    for (int64_t k = 0; k < count; k++) {
        const struct data_term *term = data->terms[kind] + k;
        int64_t shift = 0;

        for (int n = 0; n <= (int)kind; n++) {
            if (n > 0 && periodic)
                shift = (shift - cells_apart(data, i, term->atom[n - 1],
                                             term->atom[n])) %
                        copies;
            for (int64_t copy = 0; copy < copies; copy++) {
                all[copy * count + k].type = term->type;
                all[copy * count + k].atom[n] =
                    (int32_t)((copy + shift + copies) % copies * atoms +
                              term->atom[n]);
            }
        }
    }
    free(data->terms[kind]);
    data->terms[kind] = all;
    data->count[kind] *= copies;
    return SVANTE_OK;
}

static svante_status repeat_atoms(struct data_file *data, int i, int64_t copies)
{
    const int64_t count = data->count[DATA_ATOMS],
                  last_id = data->atoms[count - 1].id;
    int64_t last_molecule = 0;
    struct data_atom *all = NULL;

    for (int64_t n = 0; n < count; n++)
        last_molecule = larger(last_molecule, data->atoms[n].molecule);
    if (larger(last_id, last_molecule) > INT64_MAX / copies)
        return FAIL(data->message, SVANTE_ERROR_FORMAT,
                    "%s: the copies' ids would not fit 64 bits", data->name);
    ALLOCATE(data->message, all, count * copies);
    for (int64_t n = 0; n < count * copies; n++) {
        const int64_t copy = n / count;

        all[n] = data->atoms[n % count];
        all[n].id += copy * last_id;
        all[n].molecule += all[n].molecule ? copy * last_molecule : 0;
        for (int k = 0; k < 3; k++)
            all[n].position[k] += (double)copy * data->lattice[3 * i + k];
    }
    free(data->atoms);
    data->atoms = all;
    data->count[DATA_ATOMS] *= copies;
    return SVANTE_OK;
}

svante_status data_replicate(struct data_file *data, const int64_t copies[3],
                             unsigned periodic)
{
    for (int kind = 0; kind < DATA_KINDS; kind++) {
        const double count = (double)data->count[kind] * (double)copies[0] *
                             (double)copies[1] * (double)copies[2];

        if (count > MAX_PARTICLES)
            return FAIL(
                data->message, SVANTE_ERROR_FORMAT,
                "%s: the copies would have %.3g %ss, but the most is %d",
                data->name, count, data_kind_names[kind], MAX_PARTICLES);
    }
    for (int i = 0; i < 3; i++) {
        if (copies[i] > 1 && data->count[DATA_ATOMS] > 0) {
            for (enum data_kind kind = DATA_BONDS; kind < DATA_KINDS; kind++)
                TRY(repeat_terms(data, kind, i, copies[i], periodic >> i & 1));
            TRY(repeat_atoms(data, i, copies[i]));
        }
        for (int k = 0; k < 3; k++)
            data->lattice[3 * i + k] *= (double)copies[i];
    }
    return SVANTE_OK;
}
