/* Checkpoints: resuming, damage, and the samples that every version has to
 * open. Given a folder, this writes new samples there instead. */
#include "core/archive.h"
#include "support/liquid.h"
#include "support/reference_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FIGURES 17 /* that the samples have */
#define LATER_STEPS 20

static char path[] = "/tmp/svante-checkpoint-XXXXXX";

static struct simulation load(svante_context *context, const char *from)
{
    struct simulation loaded = {0};

    MUST(svante_dynamics_load(context, from, &loaded.particles, &loaded.solver,
                              &loaded.dynamics));
    MUST(svante_particles_get_count(loaded.particles, &loaded.count));
    return loaded;
}

/* Each is saved at many steps, some of them around a verdict or a new cell. */
static void resuming(svante_context *context)
{
    static const unsigned periodic[] = {BULK, BULK, SVANTE_PERIODIC_C, 0};

    for (int n = 0; n < COUNT_OF(periodic); n++) {
        struct liquid liquid = liquid_new(3, periodic[n], (uint64_t)n);
        struct simulation kept = simulation_new(
            context, &liquid, WHOLE_MODEL | (n % 2 ? RIGID_CHAINS : 0));

        MUST(svante_dynamics_set_seed(kept.dynamics, 77));
        MUST(svante_dynamics_set_thermostat(kept.dynamics,
                                            n % 2 ? SVANTE_THERMOSTAT_LANGEVIN
                                                  : SVANTE_THERMOSTAT_RESCALE,
                                            1.5, 0.1));
        MUST(svante_dynamics_set_barostat(kept.dynamics, n ? 0.0 : 0.5, 20.0,
                                          2.0, periodic[n] == BULK ? 5 : 0));
        MUST(svante_dynamics_draw_velocities(kept.dynamics, 1.0));
        run_steps(&kept, 0);
        MUST(svante_dynamics_save(kept.dynamics, path, NULL, 0));
        run_steps(&kept, 231);

        struct simulation resumed = load(context, path);

        for (int leg = 1; leg <= 21; leg++) {
            run_steps(&resumed, leg);
            MUST(svante_dynamics_save(resumed.dynamics, path, NULL, 0));
            simulation_free(&resumed);
            resumed = load(context, path);
        }
        tap_ok(difference(&kept, &resumed, SVANTE_POSITION) == 0.0 &&
                   difference(&kept, &resumed, SVANTE_VELOCITY) == 0.0 &&
                   difference(&kept, &resumed, SVANTE_FORCE) == 0.0 &&
                   figure(&kept, SVANTE_DYNAMICS_CONSERVED) ==
                       figure(&resumed, SVANTE_DYNAMICS_CONSERVED),
               "periodic %u: 22 checkpoints change no bit", periodic[n]);
        simulation_free(&resumed);
        simulation_free(&kept);
        liquid_free(&liquid);
    }
}

/* Their plans have the oddest numbers, and have to pass the reader's checks. */
static void degenerate_systems(svante_context *context)
{
    static const unsigned periodic[] = {BULK, SVANTE_PERIODIC_C, 0};
    static const struct {
        int64_t count;
        double charge;
    } cases[] = {{0, 0.0}, {2, 1.0}, {3, 0.0}};

    for (int n = 0; n < 2 * COUNT_OF(periodic) * COUNT_OF(cases); n++) {
        struct system gas = gas_system(
            cases[n % 3].count, (const double[]){4, 0, 0, 0, 4, 0, 0, 0, 4}, 1);

        gas.periodic = periodic[n / 3 % 3];
        for (int64_t i = 0; i < gas.count; i++)
            gas.charge[i] = cases[n % 3].charge;

        const struct setup setup =
            setup_for(context, &gas,
                      n / 9 ? SVANTE_COULOMB_P3M : SVANTE_COULOMB_AUTO, 1e-2);
        struct simulation run = simulation_of_store(setup.particles);

        run.solver = setup.solver;
        MUST(svante_dynamics_set_coulomb(run.dynamics, run.solver));
        run_steps(&run, 2);
        MUST(svante_dynamics_save(run.dynamics, path, NULL, 0));
        simulation_free(&run);
        run = load(context, path);
        run_steps(&run, 1);
        tap_ok(figure(&run, SVANTE_DYNAMICS_STEP) == 3.0,
               "%d charges of %g, periodic %u, go on", (int)gas.count,
               cases[n % 3].charge, gas.periodic);
        simulation_free(&run);
        system_free(&gas);
    }
}

static void other_device(svante_context *context)
{
    struct liquid liquid = liquid_new(3, BULK, 5);
    svante_context *contexts[2] = {context};

    MUST(svante_context_create(contexts + 1));
    MUST(svante_context_set_device(contexts[1], "cpu"));
    for (int n = 0; n < 2; n++) {
        struct simulation kept = simulation_new(
            contexts[n], &liquid, WHOLE_MODEL | RIGID_CHAINS | IN_DOUBLE);

        MUST(svante_dynamics_set_thermostat(kept.dynamics,
                                            n ? SVANTE_THERMOSTAT_LANGEVIN
                                              : SVANTE_THERMOSTAT_RESCALE,
                                            1.0, 0.1));
        MUST(svante_dynamics_set_barostat(kept.dynamics, 0.1, 5.0, 2.0, 5));
        run_steps(&kept, 33);
        MUST(svante_dynamics_save(kept.dynamics, path, NULL, 0));

        struct simulation moved = load(contexts[1 - n], path);

        run_steps(&kept, 50);
        run_steps(&moved, 50);
        tap_at_most(difference(&kept, &moved, SVANTE_POSITION), 1e-8,
                    "a run that goes on on the %s keeps its course",
                    n ? "GPU" : "CPU");
        simulation_free(&moved);
        simulation_free(&kept);
    }
    svante_context_destroy(contexts[1]);
    liquid_free(&liquid);
}

static void overwrite(long place, int byte)
{
    FILE *file = fopen(path, "r+");

    MUST(file && fseek(file, place, SEEK_SET) == 0 &&
                 fputc(byte, file) == byte && fclose(file) == 0
             ? SVANTE_OK
             : SVANTE_ERROR_IO);
}

static svante_status try_load(svante_context *context)
{
    struct simulation loaded = {0};
    const svante_status status = svante_dynamics_load(
        context, path, &loaded.particles, &loaded.solver, &loaded.dynamics);

    simulation_free(&loaded);
    return status;
}

static int no_force(void *user, int64_t step, int64_t count, const double *cell,
                    const double *position, double *force, double *energy,
                    double *virial, void *stream)
{
    (void)user, (void)step, (void)count, (void)cell, (void)position,
        (void)force, (void)energy, (void)virial, (void)stream;
    return 0;
}

static void damaged_checkpoints(svante_context *context)
{
    struct liquid liquid = liquid_new(2, BULK, 6);
    struct simulation kept = simulation_new(context, &liquid, WITH_PAIRS);
    const void *attachment = NULL;
    int64_t bytes = 0;

    MUST(svante_dynamics_add_force_callback(kept.dynamics, no_force, NULL,
                                            SVANTE_HOST));
    MUST(svante_dynamics_save(kept.dynamics, path, "mine", 5));
    MUST(svante_checkpoint_read_attachment(context, path, &attachment, &bytes));
    tap_ok(bytes == 5 && strcmp(attachment, "mine") == 0,
           "an attachment comes back");

    struct simulation loaded = load(context, path);

    tap_refused(context, svante_dynamics_run(loaded.dynamics, 1, 0),
                SVANTE_ERROR_STATE, "1 must still be given again");
    tap_refused(context,
                svante_dynamics_save(kept.dynamics, "/no/such/folder", NULL, 0),
                SVANTE_ERROR_IO, "/no/such/folder");
    overwrite(8, 9);
    tap_refused(context, try_load(context), SVANTE_ERROR_FORMAT,
                "format version 9");
    overwrite(8, 0);
    tap_refused(context, try_load(context), SVANTE_ERROR_FORMAT, "damaged");
    overwrite(15, 1);
    tap_refused(context, try_load(context), SVANTE_ERROR_FORMAT,
                "other byte order");
    overwrite(15, 0);
    overwrite(8, 1);
    tap_ok(try_load(context) == SVANTE_OK, "the version is 1");
    overwrite(16, '?');
    tap_refused(context, try_load(context), SVANTE_ERROR_FORMAT,
                "truncated or damaged");
    MUST(truncate(path, 100) == 0 ? SVANTE_OK : SVANTE_ERROR_IO);
    tap_refused(context, try_load(context), SVANTE_ERROR_FORMAT,
                "truncated or damaged");
    overwrite(0, '?');
    tap_refused(context, try_load(context), SVANTE_ERROR_FORMAT,
                "not a checkpoint");
    simulation_free(&loaded);
    simulation_free(&kept);
    liquid_free(&liquid);
}

/* The layout as svante-checkpoint(5) has it, read without the library. */
struct record {
    char key[24];
    uint64_t bytes;
    int64_t data[];
};

struct image {
    size_t words;
    uint64_t word[4096];
};

static void read_image(struct image *image, const char *from)
{
    FILE *file = fopen(from, "rb");

    MUST(file ? SVANTE_OK : SVANTE_ERROR_IO);
    image->words =
        fread(image->word, sizeof *image->word, COUNT_OF(image->word), file);
    MUST(feof(file) && fclose(file) == 0 ? SVANTE_OK : SVANTE_ERROR_IO);
}

/* With a checksum that matches. */
static void write_image(struct image *image)
{
    FILE *file = fopen(path, "wb");

    image->word[image->words - 1] =
        checksum_of(image->word, (image->words - 1) * sizeof *image->word);
    MUST(file &&
                 fwrite(image->word, sizeof *image->word, image->words, file) ==
                     image->words &&
                 fclose(file) == 0
             ? SVANTE_OK
             : SVANTE_ERROR_IO);
}

/* The first after NULL, and NULL after the last. */
static struct record *next_record(struct image *image, struct record *record)
{
    uint64_t *next = record ? (uint64_t *)record->data + (record->bytes + 7) / 8
                            : image->word + 2;

    return next < image->word + image->words - 1 ? (struct record *)next : NULL;
}

static struct record *find_record(struct image *image, struct record *after,
                                  const char *key)
{
    do
        after = next_record(image, after);
    while (after && strcmp(after->key, key) != 0);
    return after;
}

static const char *sample_path(const char *folder, const char *name)
{
    static char made[4096];

    (void)snprintf(made, sizeof made, "%s%s/checkpoint-1-%s",
                   folder ? folder : data_folder(), folder ? "" : "/stored",
                   name);
    return made;
}

static void foreign_records(svante_context *context)
{
    static const int64_t nan_bits = 0x7ff8000000000000;
    const struct {
        const char *key, *new_key;
        int64_t first; /* word of the data, unless the key is changed */
        const char *words;
    } cases[] = {
        {"fene_bonds", "morse_bonds", 0,
         "record \"morse_bonds\" that this library does not know"},
        {"thermostat", NULL, 3,
         "\"thermostat\" has 3, but this library takes only 0..2"},
        {"plan", NULL, 'f' | 'm' << 8 | 'm' << 16, "the method \"fmm\""},
        {"count", NULL, INT32_MAX, "\"position\" is missing or malformed"},
        {"position", NULL, nan_bits, "is malformed: the position"},
        {"mass", NULL, 0, "is malformed: the mass at index 0"},
        {"constraints", NULL, 1, "id 1, but no particle"},
        {"pair_exclusions", NULL, INT64_MAX, "\"pair_exclusions\" is missing"},
        {"prefactor", NULL, nan_bits, "prefactor"},
        {"unscaled_cell", NULL, 0, "\"unscaled_cell\" is missing"}};
    static struct image image;

    for (int n = 0; n < COUNT_OF(cases); n++) {
        read_image(&image, sample_path(NULL, "bulk"));

        struct record *record = find_record(&image, NULL, cases[n].key);

        if (cases[n].new_key)
            (void)snprintf(record->key, sizeof record->key, "%s",
                           cases[n].new_key);
        else
            record->data[0] = cases[n].first;
        write_image(&image);
        tap_refused(context, try_load(context), SVANTE_ERROR_FORMAT,
                    cases[n].words);
    }
    read_image(&image, sample_path(NULL, "bulk"));
    memcpy(image.word + image.words - 1, &(struct record){.key = "later"},
           sizeof(struct record));
    image.words += sizeof(struct record) / sizeof *image.word;
    write_image(&image);
    tap_refused(context, try_load(context), SVANTE_ERROR_FORMAT,
                "record \"later\" that this library does not know");
}

static void add_pair_term(const struct simulation *run, svante_pair_form form)
{
    MUST(svante_dynamics_add_pairs(
        run->dynamics, form, SVANTE_MIX_GEOMETRIC, 3.0, 2,
        (const int64_t[]){0, 0, 1, 1},
        (const double[]){0.2, 0.8, 0.0, 0.1, 0.9, 2.5}));
}

static void add_wall(const struct simulation *run, svante_wall_shape shape,
                     double height, double radius)
{
    MUST(svante_dynamics_add_wall(
        run->dynamics, shape, (const double[]){2.7, 2.3, height},
        (const double[]){0.0, 0.0, -height}, radius, 0.7, 3.0));
}

static void furnish_bulk(const struct simulation *run)
{
    add_pair_term(run, SVANTE_LENNARD_JONES_TAIL);
    MUST(svante_coulomb_set_method(run->solver, SVANTE_COULOMB_P3M));
    MUST(svante_coulomb_set_prefactor(run->solver, 1.3));
    MUST(svante_coulomb_fix_parameter(run->solver, SVANTE_COULOMB_CUTOFF, 4.5));
    MUST(svante_dynamics_set_units(run->dynamics, 1.2, 0.9));
    MUST(svante_dynamics_set_thermostat(run->dynamics,
                                        SVANTE_THERMOSTAT_RESCALE, 1.1, 0.3));
    MUST(svante_dynamics_set_barostat(run->dynamics, 0.05, 2.0, 1.5, 5));
    MUST(svante_dynamics_set_drift_removal(run->dynamics, 1));
}

static void furnish_slab(const struct simulation *run)
{
    add_pair_term(run, SVANTE_LENNARD_JONES);
    add_wall(run, SVANTE_WALL_PLANE, -4.0, 0.0);
    add_wall(run, SVANTE_WALL_PLANE, 8.6, 0.0);
    MUST(svante_coulomb_set_method(run->solver, SVANTE_COULOMB_EWALD));
    MUST(svante_dynamics_set_field(run->dynamics,
                                   (const double[]){0.1, 0.0, 0.3}));
    MUST(svante_dynamics_set_frozen(run->dynamics, 1, (const int64_t[]){0}));
    MUST(svante_dynamics_set_thermostat(run->dynamics,
                                        SVANTE_THERMOSTAT_LANGEVIN, 0.7, 0.5));
}

static void furnish_wire(const struct simulation *run)
{
    add_pair_term(run, SVANTE_WCA);
    add_wall(run, SVANTE_WALL_CYLINDER, 1.0, 7.5);
    MUST(svante_coulomb_set_method(run->solver, SVANTE_COULOMB_MMM1D));
    share_plan(run, run);
}

static void furnish_open(const struct simulation *run)
{
    double *position = vectors_of(run, SVANTE_POSITION);

    add_wall(run, SVANTE_WALL_SPHERE, 2.3, 8.0);
    write_doubles(run->particles, SVANTE_DIPOLE, position);
    MUST(svante_coulomb_set_sources(run->solver, SVANTE_SOURCES_CHARGES));
    MUST(svante_coulomb_set_method(run->solver, SVANTE_COULOMB_DIRECT));
    MUST(svante_coulomb_set_accuracy(run->solver, 0.0, 1e-10));
    free(position);
}

static void furnish_uncharged(const struct simulation *run)
{
    MUST(svante_dynamics_add_force_callback(run->dynamics, no_force, NULL,
                                            SVANTE_HOST));
}

static const struct {
    const char *name;
    unsigned periodic, terms;
    void (*furnish)(const struct simulation *run);
} samples[] = {
    {"bulk", BULK, WHOLE_MODEL | RIGID_CHAINS, furnish_bulk},
    {"slab", SVANTE_PERIODIC_A | SVANTE_PERIODIC_B, WHOLE_MODEL, furnish_slab},
    {"wire", SVANTE_PERIODIC_C, WHOLE_MODEL, furnish_wire},
    {"open", SVANTE_PERIODIC_NONE, WHOLE_MODEL, furnish_open},
    {"uncharged", BULK, WITH_PAIRS | WITH_BONDED, furnish_uncharged}};

static struct simulation load_sample(svante_context *context, const char *from)
{
    const struct simulation loaded = load(context, from);

    if (!loaded.solver)
        furnish_uncharged(&loaded);
    return loaded;
}

/* Of the present step, and of a later one. */
static void follow(const struct simulation *run, double figures[2][FIGURES])
{
    for (int leg = 0; leg < 2; leg++) {
        run_steps(run, leg * LATER_STEPS);
        for (int k = 0; k < FIGURES; k++)
            figures[leg][k] = figure(run, (svante_dynamics_figure)k);
    }
}

/* A sample's attachment has the figures of the run that wrote it. */
static void write_sample(svante_context *context, const char *folder, int n)
{
    struct liquid liquid = liquid_new(2, samples[n].periodic, (uint64_t)n);
    struct simulation run =
        simulation_new(context, &liquid, samples[n].terms | IN_DOUBLE);
    double figures[2][FIGURES];

    samples[n].furnish(&run);
    MUST(svante_dynamics_set_seed(run.dynamics, 1889 + n));
    MUST(svante_dynamics_draw_velocities(run.dynamics, 1.0));
    run_steps(&run, 7);
    MUST(svante_dynamics_set_time_step(run.dynamics, 0.003));
    run_steps(&run, 6);
    MUST(svante_dynamics_save(run.dynamics, path, NULL, 0));
    follow(&run, figures);
    simulation_free(&run);
    run = load_sample(context, path);
    MUST(svante_dynamics_save(run.dynamics,
                              sample_path(folder, samples[n].name), figures,
                              sizeof figures));
    simulation_free(&run);
    liquid_free(&liquid);
}

static bool has_stored_arrays(const struct simulation *run, struct image *image)
{
    static const struct {
        const char *key;
        svante_property property;
        svante_type type;
    } arrays[] = {{"position", SVANTE_POSITION, SVANTE_DOUBLE},
                  {"id", SVANTE_ID, SVANTE_INT64},
                  {"charge", SVANTE_CHARGE, SVANTE_DOUBLE},
                  {"dipole", SVANTE_DIPOLE, SVANTE_DOUBLE},
                  {"mass", SVANTE_MASS, SVANTE_DOUBLE},
                  {"velocity", SVANTE_VELOCITY, SVANTE_DOUBLE},
                  {"force", SVANTE_FORCE, SVANTE_DOUBLE},
                  {"species", SVANTE_SPECIES, SVANTE_INT64},
                  {"step_vector", SVANTE_STEP, SVANTE_DOUBLE}};
    double *values = must_allocate(3 * run->count, sizeof *values);
    bool same = true;

    for (int n = 0; n < COUNT_OF(arrays); n++) {
        const struct record *stored = find_record(image, NULL, arrays[n].key);

        MUST(svante_particles_get(run->particles, arrays[n].property, values,
                                  arrays[n].type, SVANTE_HOST, 0, 0,
                                  SVANTE_OVERWRITE));
        same &= stored ? same_bytes(values, stored->data, stored->bytes)
                       : arrays[n].property == SVANTE_DIPOLE;
    }
    free(values);
    return same;
}

/* The key of the first record that has not come back, or "". The samples are
 * from a CPU, so a GPU keeps no plan that was tuned. */
static const char *first_lost(struct image *stored, struct image *again,
                              bool on_gpu)
{
    struct record *twin = NULL;

    for (struct record *record = find_record(stored, NULL, "count"); record;
         record = next_record(stored, record)) {
        if (on_gpu && strcmp(record->key, "coulomb_on_gpu") == 0)
            continue;
        if (on_gpu && strcmp(record->key, "plan") == 0)
            record = find_record(stored, record, "step");
        twin = find_record(again, twin, record->key);
        if (!twin || twin->bytes != record->bytes ||
            !same_bytes(twin->data, record->data, record->bytes))
            return record->key;
    }
    return "";
}

static double figures_apart(const double *found, const double *expected)
{
    double worst = 0.0;

    for (int k = 0; k < FIGURES; k++)
        if (isnan(found[k]) != isnan(expected[k]))
            return NAN;
        else
            worst = fmax(worst, fabs(found[k] - expected[k]) /
                                    (1 + fabs(expected[k])));
    return worst;
}

static void stored_samples(svante_context *context)
{
    static struct image stored, again;

    for (int n = 0; n < COUNT_OF(samples); n++) {
        const char *name = samples[n].name, *from = sample_path(NULL, name);
        struct simulation run = load_sample(context, from);
        double figures[2][FIGURES];
        const void *attachment = NULL;
        int64_t bytes = 0;

        read_image(&stored, from);
        tap_ok(has_stored_arrays(&run, &stored),
               "%s: the store has the arrays of the file", name);
        MUST(svante_dynamics_save(run.dynamics, path, NULL, 0));
        read_image(&again, path);

        const char *lost = first_lost(&stored, &again, runs_on_gpu(context));

        tap_ok(!*lost, "%s: saved again, it has every record %s", name, lost);
        MUST(svante_checkpoint_read_attachment(context, from, &attachment,
                                               &bytes));
        follow(&run, figures);
        for (int leg = 0; leg < 2; leg++)
            tap_at_most(figures_apart(figures[leg], (const double *)attachment +
                                                        leg * FIGURES),
                        1e-7,
                        "%s: after %d steps, the figures are as they were",
                        name, leg * LATER_STEPS);
        simulation_free(&run);
    }
}

static void write_samples(const char *folder)
{
    svante_context *context = NULL;

    MUST(svante_context_create(&context));
    MUST(svante_context_set_device(context, "cpu"));
    for (int n = 0; n < COUNT_OF(samples); n++)
        write_sample(context, folder, n);
    svante_context_destroy(context);
}

static void run_tests(void)
{
    ON_BOTH(resuming);
    ON_CPU(degenerate_systems);
    ON_GPU(other_device);
    if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__) {
        tap_skip("damage and samples", "they have the other byte order");
        return;
    }
    ON_CPU(damaged_checkpoints);
    ON_CPU(foreign_records);
    ON_BOTH(stored_samples);
}

int main(int argc, char **argv)
{
    const int descriptor = mkstemp(path);

    MUST(descriptor >= 0 && close(descriptor) == 0 ? SVANTE_OK
                                                   : SVANTE_ERROR_IO);
    if (argc > 1)
        write_samples(argv[1]);
    else
        run_tests();
    (void)unlink(path);
    return tap_done();
}
