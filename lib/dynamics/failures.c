/* What went wrong in a run, and with which particles. */
#include "dynamics/dynamics.h"

#include <inttypes.h>

struct scene {
    svante_dynamics *dynamics;
    const int64_t *id;
    const double *position, *step;
};

static double distance(const struct scene *scene, int64_t a, int64_t b)
{
    const svante_dynamics *dynamics = scene->dynamics;
    double apart[3];

    separation(&dynamics->job.stage.periods, dynamics->bulletin->books.scale,
               scene->position + 3 * a, scene->position + 3 * b, apart);
    return vector_length(apart);
}

static svante_status blame(const struct scene *scene, int64_t first,
                           int64_t second)
{
    scene->dynamics->message->culprit[0] = first;
    scene->dynamics->message->culprit[1] = second;
    return SVANTE_ERROR_UNSTABLE;
}

static svante_status explain_leap(const struct scene *scene, int64_t i)
{
    const double length = vector_length(scene->step + 3 * i);
    struct message leap = {.text = "has a force that is not finite"},
                   beside = {0};
    int64_t nearest = -1;
    double least = HUGE_VAL;

    for (int64_t j = 0; j < scene->dynamics->particles->count; j++)
        if (j != i && distance(scene, i, j) < least) {
            least = distance(scene, i, j);
            nearest = j;
        }
    if (length > scene->dynamics->job.longest_move && isfinite(length))
        message_set(&leap, "would move by %.3g in one step", length);
    if (nearest >= 0)
        message_set(&beside, "; the nearest, id %" PRId64 ", is %.3g away",
                    scene->id[nearest], least);
    message_set(scene->dynamics->message,
                "the run has blown up: the particle with id %" PRId64
                " %.64s%.96s",
                scene->id[i], leap.text, beside.text);
    return blame(scene, i, nearest);
}

static svante_status fetch(const struct scene *scene, void *to,
                           const void *from, size_t bytes)
{
    struct backend *backend = scene->dynamics->backend;

    return backend->ops->copy(backend, to, from, bytes);
}

static svante_status explain(const struct scene *scene, enum failure kind,
                             int32_t index)
{
    svante_dynamics *dynamics = scene->dynamics;
    const int64_t *id = scene->id;
    struct bonded_term bond;
    struct link link;
    struct trio water;

    switch (kind) {
    case FAILURE_WALL: {
        const svante_status status = explain_escape(
            dynamics, id[index], scene->position + 3 * (int64_t)index);

        (void)blame(scene, index, -1);
        return status;
    }
    case FAILURE_BOND:
        TRY(fetch(scene, &bond, dynamics->bonded_job.term + index,
                  sizeof bond));
        message_set(dynamics->message,
                    "the FENE bond of ids %" PRId64 " and %" PRId64
                    " is %.4g long, which is beyond its limit of %.4g",
                    id[bond.atom[0]], id[bond.atom[1]],
                    distance(scene, bond.atom[0], bond.atom[1]),
                    bond.parameter[1]);
        return blame(scene, bond.atom[0], bond.atom[1]);
    case FAILURE_LINK:
        TRY(fetch(scene, &link, dynamics->job.links.link + index, sizeof link));
        message_set(dynamics->message,
                    "the constraint of ids %" PRId64 " and %" PRId64
                    " to a distance of %.4g cannot be met",
                    id[link.atom[0]], id[link.atom[1]], sqrt(link.length_sq));
        return blame(scene, link.atom[0], link.atom[1]);
    case FAILURE_WATER:
        TRY(fetch(scene, &water, dynamics->job.trio + index, sizeof water));
        message_set(dynamics->message,
                    "the constraints of the rigid molecule of ids %" PRId64
                    ", %" PRId64 " and %" PRId64 " cannot be met",
                    id[water.atom[0]], id[water.atom[1]], id[water.atom[2]]);
        return blame(scene, water.atom[0], water.atom[1]);
    default:
        return explain_leap(scene, index);
    }
}

/* A read through the store would refuse values that are not finite. */
static svante_status fetch_scene(svante_dynamics *dynamics, void **id,
                                 double **vectors)
{
    struct backend *backend = dynamics->backend;
    const int64_t values = 3 * dynamics->particles->count;

    TRY(store_download(dynamics->particles, SVANTE_ID, id));
    ALLOCATE(dynamics->message, *vectors, 2 * values);
    TRY(backend->ops->copy(backend, *vectors, dynamics->job.position,
                           vector_bytes(dynamics)));
    return backend->ops->copy(backend, *vectors + values, dynamics->job.step,
                              vector_bytes(dynamics));
}

/* Only those that would leap have stayed where the forces found them. */
static void take_back_move(const svante_dynamics *dynamics, double *vectors)
{
    const int64_t count = dynamics->particles->count;

    for (int64_t i = 0; i < count; i++) {
        const double *step = vectors + 3 * (count + i);

        for (int k = 0;
             k < 3 && vector_length(step) <= dynamics->job.longest_move; k++)
            vectors[3 * i + k] -= step[k];
    }
}

svante_status explain_failure(svante_dynamics *dynamics,
                              const struct books *books)
{
    const unsigned long long failure = books->failure;
    void *id = NULL;
    double *vectors = NULL;
    svante_status status = fetch_scene(dynamics, &id, &vectors);

    if (status == SVANTE_OK && books->moved > dynamics->step)
        take_back_move(dynamics, vectors);
    if (status == SVANTE_OK)
        status = explain(
            &(struct scene){dynamics, id, vectors,
                            vectors + 3 * dynamics->particles->count},
            (enum failure)(failure >> FAILURE_SHIFT), (int32_t)~failure);
    free(id);
    free(vectors);
    return status;
}
