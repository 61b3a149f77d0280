/* What svante-integrate attaches to a checkpoint: its input, its flags, and how
 * far its records had got. svante-checkpoint(5) lists the records. */
#include "integrate/run.h"

#include "core/memory_stream.h"

#include <string.h>
#include <unistd.h>

static const struct archive_kind attachment_kind = {"SVANTEIN", 1};

/* Each text ends in a zero byte. The lines of the input end in \n alone. */
struct passage {
    const void *text;
    size_t bytes;
};

enum {
    PASSAGE_NAME,
    PASSAGE_INPUT,
    PASSAGE_FLAGS,
    PASSAGE_DEVICE,
    PASSAGE_VECTOR_LEVEL,
    PASSAGES
};

static svante_status archive_attachment(struct archive *archive,
                                        struct run *run,
                                        struct passage passages[PASSAGES])
{
    static const char *const keys[PASSAGES] = {"name", "input", "flags",
                                               "device", "vector_level"};

    for (int n = 0; n < PASSAGES; n++) {
        struct passage *passage = passages + n;

        TRY(archive_view(archive, keys[n], &passage->text, &passage->bytes));
        if (passage->bytes == 0 ||
            ((const char *)passage->text)[passage->bytes - 1] != '\0' ||
            (n == PASSAGE_INPUT &&
             strcspn(passage->text, "\r") != passage->bytes - 1))
            return archive_refuse(archive, keys[n]);
    }
    ARCHIVE(archive, "input_checksum", run->checksum);
    ARCHIVE(archive, "guessed_volume", run->guessed_volume);
    return records_archive(archive, &run->records);
}

static struct passage passage_of(const char *text)
{
    return (struct passage){text, strlen(text) + 1};
}

/* The first word stands for the program's name. */
static svante_status spell_options(struct tool *tool, struct options *options,
                                   struct growing *words)
{
    struct options none = no_options();
    struct flag_group given[OPTION_GROUPS], unset[OPTION_GROUPS];

    group_options(options, given);
    group_options(&none, unset);
    TRY(growing_append(words, "", 1, &tool->message));
    for (int group = GROUP_MODEL; group < OPTION_GROUPS; group++)
        for (const struct flag *flag = given[group].table; flag->name; flag++)
            if (!same_flag_value(flag, given[group].values,
                                 unset[group].values))
                TRY(spell_flag(flag, given[group].values, words,
                               &tool->message));
    return SVANTE_OK;
}

static svante_status write_attachment(struct tool *tool, struct run *run,
                                      const struct growing *words,
                                      struct memory_stream *memory)
{
    const char *level = NULL;
    struct archive archive;

    CALL(tool, svante_context_get_vector_level(tool->context, &level));

    struct passage passages[PASSAGES] = {passage_of(run->name),
                                         {run->text.data, run->text.used},
                                         {words->data, words->used},
                                         passage_of(tool->device),
                                         passage_of(level)};

    TRY(memory_stream_open(memory, &tool->message));
    archive_start_writing(&archive, attachment_kind, memory->stream,
                          &tool->message);
    TRY(archive_attachment(&archive, run, passages));
    archive_finish_writing(&archive);
    return memory_stream_flush(memory);
}

svante_status save_checkpoint(struct tool *tool, struct run *run,
                              const char *path)
{
    const double start = wall_seconds();
    struct growing words = {0};
    struct memory_stream attachment = {0};
    svante_status status = spell_options(tool, &run->options, &words);

    if (status == SVANTE_OK)
        status = write_attachment(tool, run, &words, &attachment);
    if (status == SVANTE_OK)
        status = tool_check(
            tool,
            svante_dynamics_save(run->dynamics, path, attachment.bytes.data,
                                 (int64_t)attachment.bytes.used));
    memory_stream_close(&attachment);
    free(words.data);
    run->save_seconds = wall_seconds() - start;
    run->saved_to = status == SVANTE_OK ? path : run->saved_to;
    return status;
}

static svante_status parse_kept_flags(struct tool *tool, struct run *run,
                                      struct passage passage)
{
    struct flag_group groups[OPTION_GROUPS + 1] = {{0}};
    const char *end = (const char *)passage.text + passage.bytes;
    struct growing words = {0};
    svante_status status = SVANTE_OK;

    group_options(&run->kept, groups);
    for (const char *word = passage.text; word < end && status == SVANTE_OK;
         word += strlen(word) + 1)
        status = growing_append(&words, &word, sizeof word, &tool->message);
    if (status == SVANTE_OK)
        status = parse_flags((int)(words.used / sizeof(char *)),
                             (char **)words.data, groups, NULL, &tool->message);
    free(words.data);
    return status;
}

static svante_status inherit_flags(struct tool *tool, struct run *run)
{
    struct options none = no_options();
    struct flag_group given[OPTION_GROUPS], kept[OPTION_GROUPS],
        unset[OPTION_GROUPS];

    group_options(&run->options, given);
    group_options(&run->kept, kept);
    group_options(&none, unset);
    for (int group = GROUP_MODEL; group < OPTION_GROUPS; group++)
        for (const struct flag *flag = given[group].table; flag->name; flag++) {
            if (same_flag_value(flag, given[group].values, unset[group].values))
                TRY(copy_flag_value(flag, kept[group].values,
                                    given[group].values, &tool->message));
            if (same_flag_value(flag, given[group].values, kept[group].values))
                continue;
            if (group < GROUP_STEPS)
                return FAIL_USAGE(
                    tool,
                    "%s is not as in the run that wrote %s, whose model cannot "
                    "change; --write-data gives a file to start another from",
                    flag->name, run->resumed);
            run->changed[group] = true;
        }
    return SVANTE_OK;
}

/* The device and the vector level decide the bits. */
static void inherit_device(struct tool *tool, const struct run *run,
                           const char *device, const char *level)
{
    if (strcmp(device, "cpu") != 0)
        return;
    if (strcmp(tool->device, "auto") == 0)
        tool->device = device;
    if (strcmp(tool->device, "cpu") == 0 &&
        strcmp(tool->vector_level, "auto") == 0 &&
        svante_context_set_vector_level(tool->context, level) != SVANTE_OK)
        tool_warn(tool,
                  "%s was written with %.20s, which this processor lacks, so "
                  "the last digits will differ",
                  run->resumed, level);
}

static svante_status read_input(struct tool *tool, struct run *run)
{
    struct text_reader reader;
    svante_status status = text_open_path(&reader, tool->file, &tool->message);

    run->name = reader.name;
    if (status == SVANTE_OK)
        status = text_read_rest(&reader, SIZE_MAX, "an input", &run->text);
    text_close(&reader);
    run->checksum = checksum_of(run->text.data, run->text.used);
    return status;
}

svante_status take_attachment(struct tool *tool, struct run *run,
                              const void *data, size_t bytes)
{
    const uint64_t checksum = run->checksum;
    struct passage passages[PASSAGES] = {{0}};
    struct archive archive;

    if (bytes < 8 || memcmp(data, attachment_kind.magic, 8) != 0)
        return FAIL_USAGE(tool, "%s is another program's checkpoint",
                          run->resumed);
    TRY(archive_start_reading(&archive, attachment_kind, data, bytes,
                              run->resumed, &tool->message));
    TRY(archive_attachment(&archive, run, passages));
    TRY(archive_finish_reading(&archive));
    if (run->name && checksum != run->checksum)
        return FAIL_USAGE(tool,
                          "%s is not the input of the run in %s; name another "
                          "checkpoint, or no input",
                          run->name, run->resumed);
    run->name = passages[PASSAGE_NAME].text;
    run->text.used = 0;
    TRY(growing_append(&run->text, passages[PASSAGE_INPUT].text,
                       passages[PASSAGE_INPUT].bytes, &tool->message));
    TRY(parse_kept_flags(tool, run, passages[PASSAGE_FLAGS]));
    inherit_device(tool, run, passages[PASSAGE_DEVICE].text,
                   passages[PASSAGE_VECTOR_LEVEL].text);
    return inherit_flags(tool, run);
}

static svante_status read_checkpoint(struct tool *tool, struct run *run)
{
    const void *data = NULL;
    int64_t bytes = 0;

    CALL(tool, svante_checkpoint_read_attachment(tool->context, run->resumed,
                                                 &data, &bytes));
    return take_attachment(tool, run, data, (size_t)bytes);
}

static bool exists(const char *path)
{
    return path && access(path, F_OK) == 0;
}

/* A job that is queued again finds its own checkpoint, whatever it first began
 * from. */
svante_status open_input(struct tool *tool, struct run *run)
{
    const struct job_options *job = &run->options.job;

    if (job->until_step >= 0 && exists(job->checkpoint))
        run->resumed = job->checkpoint;
    else if (job->resume && (!tool->file || exists(job->resume)))
        run->resumed = job->resume;
    else if (job->resume && job->until_step < 0)
        tool_warn(tool, "%s does not exist; starting from %s", job->resume,
                  tool->file);
    if (!tool->file && !run->resumed)
        return FAIL_USAGE(
            tool,
            "name a data file or an XYZ file, or give --resume; see --help");
    if (tool->file && (!run->resumed || exists(tool->file)))
        TRY(read_input(tool, run));
    return run->resumed ? read_checkpoint(tool, run) : SVANTE_OK;
}
