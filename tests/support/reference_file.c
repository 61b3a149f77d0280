#include "support/reference_file.h"

#include "support/bulk_system.h"

#include <stdlib.h>
#include <string.h>

const char *data_folder(void)
{
    const char *folder = getenv("SVANTE_TEST_DATA");

    return folder ? folder : DATA_FOLDER;
}

void read_column(const struct reference_file *file, const char *name, int width,
                 void *to)
{
    const struct xyz_frame *frame = &file->frame;
    double *values = NULL;

    MUST(xyz_column_reals(frame, xyz_find_column(frame, name), width, &values));
    memcpy(to, values, (size_t)(frame->count * width) * sizeof *values);
    free(values);
}

void read_key(const struct reference_file *file, const char *name, int count,
              double *to)
{
    MUST(xyz_key_reals(&file->frame, xyz_find_key(&file->frame, name), count,
                       to));
}

struct results read_exact(const struct reference_file *file)
{
    struct results exact = results_new(file->frame.count);

    read_column(file, "ref_force", 3, exact.force);
    if (xyz_find_column(&file->frame, "dipole")) {
        read_column(file, "ref_field", 3, exact.field);
        read_column(file, "ref_torque", 3, exact.torque);
    } else {
        read_column(file, "ref_potential", 1, exact.potential);
    }
    read_key(file, "ref_energy", 1, &exact.energy);
    return exact;
}

struct system open_reference(struct reference_file *file, const char *folder,
                             const char *name)
{
    bool found = false;

    file->frame = (struct xyz_frame){0};
    (void)snprintf(file->path, sizeof file->path, "%s/%s.xyz", folder, name);
    if (text_open_path(&file->reader, file->path, &file->message) !=
        SVANTE_OK) {
        printf("Bail out! %s\n", file->message.text);
        exit(EXIT_FAILURE);
    }
    MUST(xyz_read(&file->reader, &file->frame, &found));

    struct system system = system_new(file->frame.count, 0.0);

    system.periodic = file->frame.periodic;
    memcpy(system.cell, file->frame.lattice, sizeof system.cell);
    read_column(file, "pos", 3, system.position);
    read_column(file, "charge", 1, system.charge);
    if (xyz_find_column(&file->frame, "dipole")) {
        add_dipoles(&system, 0.0, 0);
        read_column(file, "dipole", 3, system.dipole);
    }
    return system;
}

void close_reference(struct reference_file *file)
{
    xyz_free(&file->frame);
    text_close(&file->reader);
}

int64_t *water_pairs(int64_t count)
{
    int64_t *ids = must_allocate(2 * count, sizeof *ids);

    for (int64_t i = 0; i < count; i++) {
        ids[2 * i] = i;
        ids[2 * i + 1] = i % 3 < 2 ? i + 1 : i - 2;
    }
    return ids;
}

/* A molecule that straddles a face is made whole, so that its copies are. */
static void join_molecules(const struct system *water)
{
    for (int64_t i = 0; i < water->count; i++)
        for (int a = 0; a < 3; a++)
            water->position[i][a] -=
                water->cell[0] *
                rint((water->position[i][a] - water->position[i - i % 3][a]) /
                     water->cell[0]);
}

struct system replicated_water(int copies, struct results *exact)
{
    struct reference_file file;
    struct system one = open_reference(&file, data_folder(), "spce-1000.ref");
    const int cells = copies * copies * copies;

    double prefactor = 0.0;

    *exact = results_new(cells * one.count);
    read_key(&file, "coulomb_constant", 1, &prefactor);
    read_key(&file, "exact_e_coul", 1, &exact->energy);
    read_key(&file, "exact_virial_coul", 9, exact->virial);
    read_column(&file, "exact_force_coul", 3, exact->force);
    close_reference(&file);
    join_molecules(&one);

    const struct system all =
        supercell(&one, (const int64_t[3]){copies, copies, copies});

    exact->energy *= cells / prefactor;
    for (int k = 0; k < 9; k++)
        exact->virial[k] *= cells / prefactor;
    for (int64_t i = all.count - 1; i >= 0; i--)
        for (int a = 0; a < 3; a++)
            exact->force[i][a] = exact->force[i % one.count][a] / prefactor;
    system_free(&one);
    return all;
}
