/* Dynamics over MPI ranks: a crystal of ions melts at constant energy. Each
 * rank owns a slab of the box, and hands on the ions that leave it. Svante
 * gives the Coulomb forces of all ranks and the leapfrog phases of each; the
 * repulsion is the program's own, with ghosts that Svante never sees.
 *
 *     cc electrolyte-mpi.c $(pkg-config --cflags --libs svante-mpi) -lm
 *     mpirun -n 4 ./a.out [STEPS] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <svante-mpi.h>

#define SITES 8 /* along each edge */
#define IONS (SITES * SITES * SITES)
#define SPACING 1.6
#define BOX (SITES * SPACING)
#define REACH 1.122462048309373 /* of the repulsion */
#define BJERRUM_LENGTH 2.0
#define TIME_STEP 0.002

struct ion {
    int64_t id;
    double charge, position[3], velocity[3], step[3], force[3];
};

static int rank, ranks;
static svante_context *context;
static svante_particles *store;
static svante_coulomb *solver;
static svante_dynamics *dynamics;

/* The ghosts follow the ions that the rank owns. */
static struct ion ions[IONS];
static int owned, ghosts;
static long arrivals;

/* All ranks leave together, whichever has failed. */
static void check(svante_status status)
{
    if (svante_mpi_agree(context, status) == SVANTE_OK)
        return;
    if (rank == 0)
        (void)fprintf(stderr, "electrolyte: %s\n",
                      svante_context_message(context));
    MPI_Finalize();
    exit(EXIT_FAILURE);
}

static void put(svante_property property, const void *first, svante_type type)
{
    check(svante_particles_set(store, property, first, type, SVANTE_HOST,
                               sizeof *ions, 0));
}

static void get(svante_property property, double *first)
{
    check(svante_particles_get(store, property, first, SVANTE_DOUBLE,
                               SVANTE_HOST, sizeof *ions, 0, SVANTE_OVERWRITE));
}

static double nearest(double d)
{
    return d - BOX * rint(d / BOX);
}

static int is_owner(int slab, const struct ion *ion)
{
    const double fraction = ion->position[0] / BOX;

    return slab == (int)((fraction - floor(fraction)) * ranks) % ranks;
}

static int needs_ghost(int slab, const struct ion *ion)
{
    return slab != rank &&
           fabs(nearest(ion->position[0] - (slab + 0.5) * BOX / ranks)) <
               0.5 * BOX / ranks + REACH;
}

/* Sends each rank the ions that it wants, and returns how many have come. */
static int exchange(int (*wants)(int slab, const struct ion *ion),
                    struct ion *to, int room)
{
    static struct ion out[IONS];
    MPI_Status status;
    int count = 0, bytes = 0;

    for (int shift = 0; shift < ranks; shift++) {
        const int next = (rank + shift) % ranks,
                  last = (rank + ranks - shift) % ranks;
        int sent = 0;

        for (int i = 0; i < owned; i++)
            if (wants(next, &ions[i]))
                out[sent++] = ions[i];
        MPI_Sendrecv(out, sent * (int)sizeof *out, MPI_BYTE, next, 0,
                     to + count, (room - count) * (int)sizeof *to, MPI_BYTE,
                     last, 0, MPI_COMM_WORLD, &status);
        MPI_Get_count(&status, MPI_BYTE, &bytes);
        count += bytes / (int)sizeof *to;
        arrivals +=
            wants == is_owner && shift > 0 ? bytes / (int)sizeof *to : 0;
    }
    return count;
}

static void store_ions(void)
{
    check(svante_particles_set_count(store, owned));
    put(SVANTE_ID, &ions->id, SVANTE_INT64);
    put(SVANTE_CHARGE, &ions->charge, SVANTE_DOUBLE);
    put(SVANTE_POSITION, ions->position, SVANTE_DOUBLE);
}

/* Between a move and its kick, an ion is its position and its step vector. */
static void migrate(void)
{
    static struct ion arrived[IONS];

    get(SVANTE_POSITION, ions->position);
    get(SVANTE_STEP, ions->step);
    owned = exchange(is_owner, arrived, IONS);
    for (int i = 0; i < owned; i++)
        ions[i] = arrived[i];
    store_ions();
    put(SVANTE_STEP, ions->step, SVANTE_DOUBLE);
}

/* Sets the WCA forces, and returns this rank's half of each pair's energy. */
static double repel(void)
{
    double energy = 0.0;

    for (int i = 0; i < owned; i++) {
        double *force = ions[i].force;

        force[0] = force[1] = force[2] = 0.0;
        for (int j = 0; j < owned + ghosts; j++) {
            double d[3] = {0.0, 0.0, 0.0}, r_sq = 0.0;

            for (int a = 0; a < 3 && r_sq < REACH * REACH; a++) {
                d[a] = nearest(ions[i].position[a] - ions[j].position[a]);
                r_sq += d[a] * d[a];
            }
            if (i == j || !(r_sq < REACH * REACH))
                continue;

            const double sixth = 1 / (r_sq * r_sq * r_sq);

            for (int a = 0; a < 3; a++)
                force[a] += 24 * sixth * (2 * sixth - 1) / r_sq * d[a];
            energy += 2 * sixth * (sixth - 1) + 0.5;
        }
    }
    return energy;
}

/* Returns this rank's part of the repulsion's energy. */
static double find_forces(void)
{
    ghosts = exchange(needs_ghost, ions + owned, IONS - owned);

    const double energy = repel();

    put(SVANTE_FORCE, ions->force, SVANTE_DOUBLE);
    check(svante_coulomb_compute(solver,
                                 SVANTE_OUTPUT_FORCE | SVANTE_OUTPUT_ENERGY));
    return energy;
}

static void report(long step, double repulsion)
{
    double own[3] = {0.0, repulsion, (double)arrivals}, all[3], coulomb = 0.0;

    check(svante_dynamics_get_figure(dynamics, SVANTE_DYNAMICS_KINETIC, own));
    check(svante_coulomb_get_energy(solver, &coulomb));
    MPI_Reduce(own, all, 3, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%6ld %10.6f %10.6f %10.6f %10.6f %9.0f\n", step, all[0] / IONS,
               all[1] / IONS, coulomb / IONS,
               (all[0] + all[1] + coulomb) / IONS, all[2]);
}

/* Rock salt, with velocities that do not depend on the ranks. */
static void make_crystal(void)
{
    for (int id = 0; id < IONS; id++) {
        const int site[3] = {id % SITES, id / SITES % SITES,
                             id / SITES / SITES};
        struct ion *ion = &ions[owned];

        ion->id = id;
        ion->charge = (site[0] + site[1] + site[2]) % 2 ? 1.0 : -1.0;
        for (int a = 0; a < 3; a++) {
            ion->position[a] = (site[a] + 0.5) * SPACING;
            ion->velocity[a] = 1.5 * sin(pow(3 * id + a, 2));
        }
        owned += is_owner(rank, ion);
    }
    store_ions();
    put(SVANTE_VELOCITY, ions->velocity, SVANTE_DOUBLE);
}

static void set_up(void)
{
    const double cell[9] = {BOX, 0, 0, 0, BOX, 0, 0, 0, BOX};

    check(svante_particles_create(context, 0, &store));
    check(svante_particles_set_cell(store, cell, SVANTE_PERIODIC_ALL));
    check(svante_mpi_coulomb_create(store, SVANTE_MPI_AUTO, &solver));
    check(svante_coulomb_set_method(solver, SVANTE_COULOMB_P3M));
    check(svante_coulomb_set_prefactor(solver, BJERRUM_LENGTH));
    check(svante_coulomb_set_accuracy(solver, 1e-4, 0.0));
    check(svante_dynamics_create(store, &dynamics));
    check(svante_dynamics_set_time_step(dynamics, TIME_STEP));
    make_crystal();
}

int main(int argc, char **argv)
{
    const long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 2000;
    int threading = 0;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (svante_mpi_context_create(MPI_COMM_WORLD, &context) != SVANTE_OK) {
        MPI_Finalize();
        return EXIT_FAILURE;
    }
    set_up();
    if (rank == 0)
        printf(
            "  step    kinetic  repulsion    coulomb      total  migrated\n");
    for (long step = 0; step <= steps; step++) {
        if (step > 0) {
            check(svante_dynamics_move(dynamics));
            migrate();
        }

        const double repulsion = find_forces();

        if (step == 0)
            check(svante_dynamics_start(dynamics));
        check(svante_dynamics_kick(dynamics));
        check(svante_dynamics_constrain(dynamics));
        if (step % 100 == 0)
            report(step, repulsion);
    }
    svante_dynamics_destroy(dynamics);
    svante_coulomb_destroy(solver);
    svante_particles_destroy(store);
    svante_context_destroy(context);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
