#include "support/world.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct party party;

void world_start(int ranks)
{
    const char *launcher = getenv("SVANTE_TEST_MPIRUN");
    char count[16], self[4096] = "";
    int provided = 0;

    if (!getenv("SVANTE_TEST_IS_RANK")) {
        (void)snprintf(count, sizeof count, "%d", ranks);
        if (launcher && readlink("/proc/self/exe", self, sizeof self - 1) > 0 &&
            setenv("SVANTE_TEST_IS_RANK", "1", 1) == 0)
            execl(launcher, launcher, count, self, (char *)NULL);
        puts("Bail out! SVANTE_TEST_MPIRUN has to name tests/support/mpirun");
        exit(EXIT_FAILURE);
    }
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &party.rank);
    if (party.rank > 0)
        tap_mute();
}

int world_done(void)
{
    const int status = tap_done();

    (void)fflush(stdout);
    MPI_Finalize();
    return status;
}

static void wait_on(MPI_Comm comm)
{
    MPI_Request request;
    int done = 0;

    MPI_Ibarrier(comm, &request);
    for (long nap = 20000;
         MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;
         nap += nap < 5000000 ? nap / 4 : 0)
        nanosleep(&(struct timespec){.tv_nsec = nap}, NULL);
}

void party_wait(void)
{
    wait_on(party.comm);
}

void on_ranks(int count, const char *device, const char *name,
              device_test *test)
{
    const bool gpu = strcmp(device, "mixed") == 0 ? party.rank % 2 == 1
                                                  : strcmp(device, "cuda") == 0;
    svante_context *context = NULL;
    char label[32];

    (void)snprintf(label, sizeof label, "%d x %s", count, device);
    MPI_Comm_split(MPI_COMM_WORLD, party.rank < count ? 0 : MPI_UNDEFINED,
                   party.rank, &party.comm);
    if (party.rank < count) {
        party.size = count;
        MUST(svante_mpi_context_create(party.comm, &context));
        run_test(context,
                 svante_mpi_agree(context, svante_context_set_device(
                                               context, gpu ? "cuda" : "cpu")),
                 gpu, label, name, test);
        MPI_Comm_free(&party.comm);
    }
    wait_on(MPI_COMM_WORLD);
}

double most_on_any(double value)
{
    const double own = isnan(value) ? HUGE_VAL : value;

    MPI_Allreduce(&own, &value, 1, MPI_DOUBLE, MPI_MAX, party.comm);
    return value;
}

bool on_all(bool holds)
{
    return most_on_any(!holds) == 0.0;
}

bool all_refused(svante_context *context, svante_status status,
                 svante_status expected, const char *words)
{
    const char *message = svante_context_message(context);
    const bool holds = status == expected && strstr(message, words);

    if (!holds)
        printf("# rank %d got %s: %s\n", party.rank,
               svante_status_string(status), message);
    return tap_ok(on_all(holds), "refused on all: %s", words);
}
