/* Systems and their reference values, from extended XYZ files. Failures bail
 * out. */
#ifndef SVANTE_TESTS_REFERENCE_FILE_H
#define SVANTE_TESTS_REFERENCE_FILE_H

#include "io/xyz.h"
#include "support/system.h"

struct reference_file {
    char path[4096];
    struct message message;
    struct text_reader reader;
    struct xyz_frame frame;
};

/* The source's tests/data, or wherever SVANTE_TEST_DATA says that is. */
const char *data_folder(void);

/* Reads FOLDER/NAME.xyz, and returns its particles and cell. */
struct system open_reference(struct reference_file *file, const char *folder,
                             const char *name);
void close_reference(struct reference_file *file);

void read_column(const struct reference_file *file, const char *name, int width,
                 void *to);
void read_key(const struct reference_file *file, const char *name, int count,
              double *to);

/* The forces and the energy, with the potentials of charges or the fields and
 * torques of dipoles. */
struct results read_exact(const struct reference_file *file);

/* Water whose atoms come as O, H, H: the ids of the count pairs within its
 * molecules, in memory that the caller frees. */
int64_t *water_pairs(int64_t count);

/* SPC/E water, copies times each way, with the exact forces, energy and virial
 * between molecules for a prefactor of 1. */
struct system replicated_water(int copies, struct results *exact);

#endif
