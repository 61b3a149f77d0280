#include "support/references.h"

#include "support/image_sum.h"
#include "support/pair_sum.h"
#include "support/reference_file.h"

#include <string.h>

const char *const reference_names[] = {"wire-thin",
                                       "wire-wide",
                                       "wire-on-axis",
                                       "wire-non-neutral",
                                       "madelung-chain",
                                       "open-ball",
                                       "open-non-neutral",
                                       "slab-thin",
                                       "slab-thick",
                                       "slab-non-neutral",
                                       "madelung-square",
                                       "dipoles-open",
                                       "dipoles-wire",
                                       "dipoles-slab",
                                       "dipoles-bulk",
                                       "dipoles-bulk-replicas",
                                       "bulk-cubic",
                                       "bulk-orthorhombic",
                                       "bulk-triclinic",
                                       "bulk-clustered",
                                       "bulk-non-neutral",
                                       "madelung-nacl",
                                       "madelung-nacl-primitive",
                                       "madelung-cscl",
                                       "madelung-wigner"};
const int reference_count = COUNT_OF(reference_names);

struct reference load_reference(const char *name)
{
    struct reference_file file;
    struct reference made = {.system =
                                 open_reference(&file, data_folder(), name)};
    const struct system *system = &made.system;
    const size_t bytes = (size_t)system->count * sizeof(double);
    double replicas = -1.0;

    if (xyz_find_key(&file.frame, "n_replicas"))
        read_key(&file, "n_replicas", 1, &replicas);
    made.replicas = (int)replicas;
    made.summed = made.replicas < 0 ? exact_results(system)
                                    : replica_results(system, made.replicas);
    made.exact = read_exact(&file);
    if (system->dipole)
        memcpy(made.exact.potential, made.summed.potential, bytes);
    else
        memcpy(made.exact.field, made.summed.field, 3 * bytes);
    if (xyz_find_key(&file.frame, "ref_virial"))
        read_key(&file, "ref_virial", 9, made.exact.virial);
    else
        memcpy(made.exact.virial, made.summed.virial, sizeof made.exact.virial);
    close_reference(&file);
    return made;
}

void reference_free(struct reference *reference)
{
    system_free(&reference->system);
    results_free(&reference->summed);
    results_free(&reference->exact);
}
