#include "integrate/records.h"

#include "core/number.h"

#include <string.h>

#define USUAL_LOG_INTERVAL 100
#define USUAL_TRAJECTORY_INTERVAL 1000
#define MOST_STEPS ((int64_t)1 << 53)
#define AKMA_FEMTOSECONDS 48.88821

const char *const log_column_names[LOG_COLUMNS] = {
    "step",      "time",     "temperature", "kinetic", "potential", "total",
    "conserved", "pressure", "volume",      "coulomb", "vdw",       "bonded"};

bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');

    return dot && same_word(dot + 1, extension);
}

svante_status read_log_row(struct tool *tool, const struct records *records,
                           struct log_row *row)
{
    /* The last three add up to one column. */
    static const svante_dynamics_figure figures[] = {
        SVANTE_DYNAMICS_STEP,        SVANTE_DYNAMICS_TIME,
        SVANTE_DYNAMICS_TEMPERATURE, SVANTE_DYNAMICS_KINETIC,
        SVANTE_DYNAMICS_POTENTIAL,   SVANTE_DYNAMICS_TOTAL,
        SVANTE_DYNAMICS_CONSERVED,   SVANTE_DYNAMICS_PRESSURE,
        SVANTE_DYNAMICS_VOLUME,      SVANTE_DYNAMICS_COULOMB,
        SVANTE_DYNAMICS_PAIRS,       SVANTE_DYNAMICS_BONDS,
        SVANTE_DYNAMICS_ANGLES,      SVANTE_DYNAMICS_DIHEDRALS};
    double walls = 0.0;

    *row = (struct log_row){{0}};
    for (int n = 0; n < COUNT_OF(figures); n++) {
        double value = 0.0;

        CALL(tool,
             svante_dynamics_get_figure(records->dynamics, figures[n], &value));
        row->value[smaller(n, LOG_BONDED)] += value;
    }
    CALL(tool, svante_dynamics_get_figure(records->dynamics,
                                          SVANTE_DYNAMICS_WALLS, &walls));
    row->value[LOG_VDW] += walls;
    row->value[LOG_PRESSURE] *= records->model->charges->units.pressure;
    return SVANTE_OK;
}

/* A file of another name may be a copy of the old one, or a new start. */
static svante_status open_journal(struct tool *tool, struct records *records,
                                  int kind, const char *path, bool is_old)
{
    struct journal *journal = records->journals + kind;
    const struct journal_mark *mark = records->marks + kind;
    const svante_status status = journal_open(
        journal, path, mark->bytes > 0 ? mark : NULL, &tool->message);

    if (status != SVANTE_ERROR_DATA || is_old)
        return status;
    journal_close(journal);
    return journal_open(journal, path, NULL, &tool->message);
}

svante_status records_open(struct tool *tool, struct records *records,
                           const struct options *options,
                           const struct record_options *kept, bool takes_steps)
{
    const struct record_options *given = &options->records;
    const struct model *model = records->model;
    const char *const paths[RECORD_KINDS] = {given->log, given->trajectory},
                      *const old_paths[RECORD_KINDS] = {kept ? kept->log : NULL,
                                                        kept ? kept->trajectory
                                                             : NULL};
    const int64_t atoms = model->data->count[DATA_ATOMS];

    records->is_dcd =
        given->trajectory && has_extension(given->trajectory, "dcd");
    if (records->is_dcd && atoms > MOST_DCD_ATOMS)
        return FAIL_USAGE(tool, "a DCD file has room for %d atoms",
                          MOST_DCD_ATOMS);
    if (given->log || options->job.plot)
        records->interval[RECORD_LOG] =
            count_or(given->log_every, USUAL_LOG_INTERVAL);
    if (given->trajectory) {
        const int64_t interval =
            count_or(given->trajectory_every, USUAL_TRAJECTORY_INTERVAL);

        if (records->is_dcd &&
            same_path(given->trajectory, old_paths[RECORD_TRAJECTORY]) &&
            records->dcd.frames > 0 && interval != records->dcd.interval)
            return FAIL_USAGE(
                tool,
                "%s has a frame every %" PRId64
                " steps, which DCD cannot change; name another trajectory",
                given->trajectory, records->dcd.interval);
        records->wraps = given->positions == POSITIONS_WRAPPED;
        if (kept && same_path(given->trajectory, kept->trajectory) &&
            records->wraps != (kept->positions == POSITIONS_WRAPPED))
            return FAIL_USAGE(
                tool,
                "%s has %swrapped positions so far; name another trajectory",
                given->trajectory, records->wraps ? "un" : "");
        records->interval[RECORD_TRAJECTORY] = interval;
        ALLOCATE(&tool->message, records->position, 3 * atoms);
        if (!records->is_dcd)
            TRY(data_to_frame(model->data, model->periodic,
                              !has_reduced_units(model), true,
                              &records->frame));
    }
    for (int kind = 0; kind < RECORD_KINDS; kind++) {
        const bool is_old = same_path(paths[kind], old_paths[kind]);

        if (paths[kind] && (takes_steps || !is_old))
            TRY(open_journal(tool, records, kind, paths[kind], is_old));
    }
    return SVANTE_OK;
}

static bool is_open(const struct records *records, int kind)
{
    return records->journals[kind].name != NULL;
}

static bool is_due(const struct records *records, int kind, int64_t step)
{
    return records->interval[kind] > 0 && step % records->interval[kind] == 0;
}

static svante_status write_log_row(struct records *records,
                                   const struct log_row *row)
{
    struct journal *log = records->journals + RECORD_LOG;
    FILE *stream = NULL;

    if (!is_open(records, RECORD_LOG))
        return SVANTE_OK;
    TRY(journal_begin(log, &stream));
    for (int n = 0; n < LOG_COLUMNS && log->bytes == 0; n++)
        (void)fprintf(stream, "%s%c", log_column_names[n],
                      n + 1 < LOG_COLUMNS ? ',' : '\n');
    (void)fprintf(stream, "%.0f", row->value[LOG_STEP]);
    for (int n = LOG_TIME; n < LOG_COLUMNS; n++)
        (void)fprintf(stream, ",%s", format_real(row->value[n]).text);
    (void)fputc('\n', stream);
    return journal_append(log);
}

static svante_status keep_for_plot(struct tool *tool, struct records *records,
                                   const struct log_row *row)
{
    struct log_row *rows = (struct log_row *)records->plotted.data;

    if (records->plotted.used == MOST_PLOTTED_ROWS * sizeof *rows) {
        for (int n = 1; n < MOST_PLOTTED_ROWS / 2; n++)
            rows[n] = rows[2 * n];
        records->plotted.used /= 2;
        records->thinnings++;
    }
    return records->rows++ % ((int64_t)1 << records->thinnings) == 0
               ? growing_append(&records->plotted, row, sizeof *row,
                                &tool->message)
               : SVANTE_OK;
}

static svante_status rewrite_dcd_header(struct records *records)
{
    struct journal *trajectory = records->journals + RECORD_TRAJECTORY;
    FILE *stream = NULL;

    TRY(journal_begin(trajectory, &stream));
    dcd_write_header(stream, records->dcd);
    return trajectory->bytes == 0 ? journal_append(trajectory)
                                  : journal_rewrite_start(trajectory);
}

static svante_status write_frame(struct tool *tool, struct records *records)
{
    struct journal *trajectory = records->journals + RECORD_TRAJECTORY;
    struct xyz_frame *frame = &records->frame;
    double step = 0.0, time = 0.0;
    const struct xyz_addition keys[] = {{"step", WHOLE_NUMBER, &step},
                                        {"time", 1, &time},
                                        {0}},
                              columns[] = {{"pos", 3, records->position}, {0}};
    FILE *stream = NULL;

    CALL(tool, svante_dynamics_get_figure(records->dynamics,
                                          SVANTE_DYNAMICS_STEP, &step));
    CALL(tool, svante_dynamics_get_figure(records->dynamics,
                                          SVANTE_DYNAMICS_TIME, &time));
    CALL(tool, svante_particles_get_cell(records->particles, frame->lattice,
                                         &frame->periodic));
    CALL(tool,
         read_doubles(records->particles, SVANTE_POSITION, records->position));
    if (records->wraps)
        wrap_positions(records->model->data->count[DATA_ATOMS],
                       records->position, frame->lattice, frame->periodic);
    TRY(journal_begin(trajectory, &stream));
    if (!records->is_dcd) {
        xyz_write(stream, frame, keys, columns);
        return journal_append(trajectory);
    }
    dcd_write_frame(stream, records->dcd.atoms, records->position,
                    frame->lattice, frame->periodic);
    TRY(journal_append(trajectory));
    records->dcd.frames++;
    return rewrite_dcd_header(records);
}

svante_status records_begin(struct tool *tool, struct records *records,
                            int64_t step, double time_step)
{
    const int64_t interval = records->interval[RECORD_TRAJECTORY];
    const double femtoseconds = records->model->charges->units.femtoseconds;
    const bool is_new = records->journals[RECORD_TRAJECTORY].bytes == 0;
    struct log_row row;

    TRY(read_log_row(tool, records, &row));
    if (records->rows == 0)
        TRY(keep_for_plot(tool, records, &row));
    if (records->journals[RECORD_LOG].bytes == 0)
        TRY(write_log_row(records, &row));
    if (!is_open(records, RECORD_TRAJECTORY))
        return SVANTE_OK;
    if (is_new)
        records->dcd = (struct dcd_header){
            .atoms = records->model->data->count[DATA_ATOMS],
            .first_step = divide_up(step, interval) * interval,
            .interval = interval,
            .time_step =
                time_step *
                (femtoseconds > 0.0 ? femtoseconds / AKMA_FEMTOSECONDS : 1.0)};
    if (records->is_dcd)
        TRY(rewrite_dcd_header(records));
    return is_new && is_due(records, RECORD_TRAJECTORY, step)
               ? write_frame(tool, records)
               : SVANTE_OK;
}

svante_status records_add(struct tool *tool, struct records *records,
                          int64_t step)
{
    struct log_row row;

    if (is_due(records, RECORD_LOG, step)) {
        TRY(read_log_row(tool, records, &row));
        TRY(keep_for_plot(tool, records, &row));
        TRY(write_log_row(records, &row));
    }
    return is_due(records, RECORD_TRAJECTORY, step) ? write_frame(tool, records)
                                                    : SVANTE_OK;
}

svante_status records_end(struct tool *tool, struct records *records,
                          int64_t step)
{
    struct log_row row;

    if (!is_open(records, RECORD_LOG) || is_due(records, RECORD_LOG, step))
        return SVANTE_OK;
    TRY(read_log_row(tool, records, &row));
    return write_log_row(records, &row);
}

svante_status records_mark(struct records *records)
{
    for (int kind = 0; kind < RECORD_KINDS; kind++)
        if (is_open(records, kind))
            TRY(journal_mark(records->journals + kind, records->marks + kind));
    return SVANTE_OK;
}

svante_status records_archive(struct archive *archive, struct records *records)
{
    const void *rows = records->plotted.data;
    size_t bytes = records->plotted.used;

    for (int kind = 0; kind < RECORD_KINDS; kind++) {
        ARCHIVE_WITHIN(archive, "file_bytes", records->marks[kind].bytes, 0,
                       INT64_MAX);
        ARCHIVE(archive, "file_checksum", records->marks[kind].checksum);
    }
    ARCHIVE_WITHIN(archive, "dcd_atoms", records->dcd.atoms, 0, MOST_DCD_ATOMS);
    ARCHIVE_WITHIN(archive, "dcd_frames", records->dcd.frames, 0, MOST_STEPS);
    ARCHIVE_WITHIN(archive, "dcd_first_step", records->dcd.first_step, 0,
                   2 * MOST_STEPS);
    ARCHIVE_WITHIN(archive, "dcd_interval", records->dcd.interval, 0,
                   MOST_STEPS);
    ARCHIVE(archive, "dcd_time_step", records->dcd.time_step);
    ARCHIVE_WITHIN(archive, "rows", records->rows, 0, MOST_STEPS);
    ARCHIVE_WITHIN(archive, "thinnings", records->thinnings, 0, 60);
    TRY(archive_view(archive, "plotted", &rows, &bytes));
    if (bytes % sizeof(struct log_row) != 0 ||
        bytes > MOST_PLOTTED_ROWS * sizeof(struct log_row) ||
        (bytes == 0) != (records->rows == 0))
        return archive_refuse(archive, "plotted");
    return archive->stream ? SVANTE_OK
                           : growing_append(&records->plotted, rows, bytes,
                                            archive->message);
}

void records_close(struct records *records)
{
    for (int kind = 0; kind < RECORD_KINDS; kind++)
        journal_close(records->journals + kind);
    xyz_free(&records->frame);
    free(records->position);
    free(records->plotted.data);
}
