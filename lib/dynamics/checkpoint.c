/* Checkpoints as files. records.c has what is in them. */
#include "core/archive.h"
#include "core/atomic_file.h"
#include "dynamics/dynamics.h"

#include <string.h>

static const struct archive_kind checkpoint_kind = {"SVANTECP", 1};

static svante_status archive_attachment(struct archive *archive,
                                        const void **attachment, size_t *bytes)
{
    return archive_view(archive, "attachment", attachment, bytes);
}

static svante_status archive_all(struct archive *archive,
                                 svante_dynamics *dynamics,
                                 const void *attachment, size_t bytes)
{
    TRY(archive_attachment(archive, &attachment, &bytes));
    return archive_dynamics(archive, dynamics);
}

svante_status svante_dynamics_save(svante_dynamics *dynamics, const char *path,
                                   const void *attachment, int64_t bytes)
{
    struct atomic_file file;
    struct archive archive;

    TRY(require_between_steps(dynamics));
    if (!path)
        return FAIL_NULL(dynamics->message, path);
    if (bytes < 0 || (bytes > 0 && !attachment))
        return FAIL(dynamics->message, SVANTE_ERROR_ARGUMENT,
                    "the attachment is NULL, or its size is negative");
    TRY(require_sound(dynamics));
    TRY(prepare_motion(dynamics));
    TRY(check_run(dynamics));
    TRY(atomic_open(&file, path, dynamics->message));
    archive_start_writing(&archive, checkpoint_kind, file.stream,
                          dynamics->message);

    const svante_status status =
        archive_all(&archive, dynamics, attachment, (size_t)bytes);

    if (status != SVANTE_OK) {
        atomic_discard(&file);
        return status;
    }
    archive_finish_writing(&archive);
    return atomic_commit(&file, dynamics->message);
}

static svante_status cannot(struct message *message, const char *deed,
                            const char *path)
{
    const int cause = errno;

    return FAIL(message, status_of_errno(cause), "%s: cannot %s: %s", path,
                deed, strerror(cause));
}

/* The rest of a file that is no checkpoint is not read. */
static svante_status read_stream(FILE *stream, const char *path,
                                 struct growing *data, struct message *message)
{
    char block[1 << 16];

    for (size_t got; (got = fread(block, 1, sizeof block, stream)) > 0;) {
        TRY(growing_append(data, block, got, message));
        if (strncmp(data->data, checkpoint_kind.magic,
                    (size_t)smaller((int64_t)data->used, 8)) != 0)
            break;
    }
    return ferror(stream) ? cannot(message, "read", path) : SVANTE_OK;
}

static svante_status open_checkpoint(svante_context *context, const char *path,
                                     struct growing *data,
                                     struct archive *archive)
{
    struct message *message = &context->message;

    if (!path)
        return FAIL_NULL(message, path);

    FILE *stream = fopen(path, "re");

    if (!stream)
        return cannot(message, "open", path);

    const svante_status status = read_stream(stream, path, data, message);

    (void)fclose(stream);
    TRY(status);
    return archive_start_reading(archive, checkpoint_kind, data->data,
                                 data->used, path, message);
}

/* What a setter refuses, or what could not have been saved, is the file's
 * fault. */
static svante_status read_dynamics(struct archive *archive,
                                   svante_dynamics *dynamics)
{
    const svante_status status = archive_all(archive, dynamics, NULL, 0);

    if (status == SVANTE_OK)
        return archive_finish_reading(archive);
    if (status == SVANTE_ERROR_FORMAT || status == SVANTE_ERROR_MEMORY ||
        status == SVANTE_ERROR_DEVICE)
        return status;

    const struct message cause = *archive->message;

    return FAIL(archive->message, SVANTE_ERROR_FORMAT,
                "%s: the checkpoint is malformed: %.500s", archive->name,
                cause.text);
}

svante_status svante_dynamics_load(svante_context *context, const char *path,
                                   svante_particles **particles,
                                   svante_coulomb **solver,
                                   svante_dynamics **dynamics)
{
    struct growing data = {0};
    struct archive archive;
    svante_particles *store = NULL;
    svante_dynamics *made = NULL;

    if (!context)
        return SVANTE_ERROR_ARGUMENT;
    if (!particles || !solver || !dynamics)
        return FAIL_NULL(&context->message, a result);

    svante_status status = open_checkpoint(context, path, &data, &archive);

    if (status == SVANTE_OK)
        status = svante_particles_create(context, 0, &store);
    if (status == SVANTE_OK)
        status = svante_dynamics_create(store, &made);
    if (status == SVANTE_OK)
        status = read_dynamics(&archive, made);
    free(data.data);
    if (status != SVANTE_OK) {
        svante_dynamics_destroy(made);
        svante_particles_destroy(store);
        return status;
    }
    if (made->solver)
        made->solver->references++;
    *particles = store;
    *solver = made->solver;
    *dynamics = made;
    return SVANTE_OK;
}

svante_status svante_checkpoint_read_attachment(svante_context *context,
                                                const char *path,
                                                const void **attachment,
                                                int64_t *bytes)
{
    struct growing data = {0}, kept = {0};
    struct archive archive;
    const void *found = NULL;
    size_t size = 0;

    if (!context)
        return SVANTE_ERROR_ARGUMENT;
    if (!attachment || !bytes)
        return FAIL_NULL(&context->message, a result);

    svante_status status = open_checkpoint(context, path, &data, &archive);

    if (status == SVANTE_OK)
        status = archive_attachment(&archive, &found, &size);
    if (status == SVANTE_OK)
        status = growing_append(&kept, found, size, &context->message);
    free(data.data);
    TRY(status);
    free(context->attachment);
    *attachment = context->attachment = kept.data;
    *bytes = (int64_t)size;
    return SVANTE_OK;
}
