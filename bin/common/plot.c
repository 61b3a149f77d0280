#include "common/plot.h"

#include "core/number.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define LOG_RATIO 1e4
#define LONGEST_LABEL 60
#define POINT_TYPES 4

static const char *terminal_for(const char *path)
{
    const char *ending = strrchr(path, '.');

    if (ending && same_word(ending, ".svg"))
        return "svg size 720,480 background 'white'";
    return ending && same_word(ending, ".png") ? "pngcairo size 720,480" : NULL;
}

svante_status plot_check_name(struct tool *tool, const char *path)
{
    if (path && !terminal_for(path))
        return FAIL_USAGE(
            tool, "--plot: the name \"%.200s\" must end in .svg or .png", path);
    return SVANTE_OK;
}

static double coordinate(const struct series *series, const double *axis,
                         int64_t point)
{
    return axis[(size_t)point * series->stride / sizeof(double)];
}

struct extent {
    double least, most;
};

static void extend(struct extent *extent, double value, bool starts_curve)
{
    if (value == 0 && starts_curve)
        return;
    extent->least = fmin(extent->least, value);
    extent->most = fmax(extent->most, value);
}

static bool spans_decades(const struct extent *extent)
{
    return extent->least > 0 && extent->most >= LOG_RATIO * extent->least;
}

bool plot_choose_scales(struct plot *plot)
{
    struct extent across = {INFINITY, -INFINITY}, up = across;
    bool has_points = false;

    for (int k = 0; k < plot->series_count; k++)
        for (int64_t i = 0; i < plot->series[k].count; i++) {
            const struct series *series = &plot->series[k];
            const double x = coordinate(series, series->x, i),
                         y = coordinate(series, series->y, i);
            const bool first =
                plot->curve_points > 0 && i % plot->curve_points == 0;

            if (!isfinite(x) || !isfinite(y))
                continue;
            extend(&across, x, false);
            extend(&up, y, first);
            has_points = true;
        }
    plot->log_x = spans_decades(&across);
    plot->linear_y = plot->right_label || !spans_decades(&up);
    return has_points;
}

static void write_points(FILE *script, const struct plot *plot,
                         const struct series *series)
{
    for (int64_t i = 0; i < series->count; i++) {
        const double x = coordinate(series, series->x, i),
                     y = coordinate(series, series->y, i);
        const bool shown =
            isfinite(x) && isfinite(y) && (plot->linear_y || y > 0.0);

        /* An empty line lifts the pen. */
        if (plot->curve_points > 0 && (!shown || i % plot->curve_points == 0))
            (void)fputc('\n', script);
        if (shown)
            (void)fprintf(script, "%s %s\n", format_real(x).text,
                          format_real(y).text);
    }
    (void)fputs("e\n", script);
}

/* Leaves out whatever could end the string, or start a command or a macro. */
static void write_label(FILE *script, const char *before, const char *text)
{
    (void)fprintf(script, "%s '", before);
    for (int k = 0; text[k] && k < LONGEST_LABEL; k++) {
        const bool harmless =
            text[k] >= ' ' && text[k] <= '~' && !strchr("'\"`\\@", text[k]);

        (void)fputc(harmless ? text[k] : '?', script);
    }
    (void)fputs("' noenhanced", script);
}

static void write_script(FILE *script, const char *path,
                         const struct plot *plot)
{
    (void)fprintf(script, "set terminal %s", terminal_for(path));
    write_label(script, "\nset xlabel", plot->x_label);
    write_label(script, "\nset ylabel", plot->y_label);
    if (plot->right_label)
        write_label(script, "\nset y2tics\nset ytics nomirror\nset y2label",
                    plot->right_label);
    (void)fputs(plot->log_x          ? "\nset logscale x\n"
                : plot->curve_points ? "\nset autoscale xfix\n"
                : plot->x_fits       ? "\n"
                                     : "\nset xrange [0:*]\n",
                script);
    if (!plot->linear_y)
        (void)fputs("set logscale y\nset format y '%.0e'\n", script);
    (void)fputs("set format x '%g'\n"
                "set grid\nset key outside top center horizontal\n",
                script);
    (void)fputs(plot->right_label ? "plot" : "set rmargin 6\nplot", script);
    for (int i = 0; i < plot->series_count; i++) {
        (void)fprintf(script, "%s '-' %swith ", i ? "," : "",
                      i == 0 && plot->right_label ? "axes x1y2 " : "");
        if (plot->curve_points > 0)
            (void)fputs("lines linewidth 1.5", script);
        else
            (void)fprintf(script, "%s pointtype %d",
                          plot->series[i].joined ? "linespoints" : "points",
                          7 - 2 * (i % POINT_TYPES));
        write_label(script, " title", plot->series[i].title);
    }
    (void)fputc('\n', script);
    for (int i = 0; i < plot->series_count; i++)
        write_points(script, plot, &plot->series[i]);
}

/* Returns 0 or an errno. */
static int start_gnuplot(const struct tool *tool, int script, int picture,
                         pid_t *child)
{
    char *const arguments[] = {"gnuplot", "--default-settings", NULL};
    posix_spawn_file_actions_t actions;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, script, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, picture, STDOUT_FILENO);
    /* It warns about the range of a single point. */
    if (!tool->verbose)
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null",
                                         O_WRONLY, 0);

    const int error =
        posix_spawnp(child, arguments[0], &actions, NULL, arguments, environ);

    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static void copy_all(int from, FILE *to)
{
    char block[BUFSIZ];

    for (ssize_t bytes; (bytes = read(from, block, sizeof block)) > 0;)
        (void)fwrite(block, 1, (size_t)bytes, to);
}

/* The picture passes through a pipe, since gnuplot ignores a full disk. */
static svante_status run_gnuplot(struct tool *tool, FILE *script, FILE *picture)
{
    int ends[2], result = 0;
    pid_t child = 0;
    int error = pipe2(ends, O_CLOEXEC) == 0 ? 0 : errno;

    if (!error) {
        error = start_gnuplot(tool, fileno(script), ends[1], &child);
        close(ends[1]);
        copy_all(ends[0], picture);
        close(ends[0]);
    }
    if (error)
        return FAIL(&tool->message, SVANTE_ERROR_IO,
                    "--plot needs gnuplot, which does not start: %s",
                    strerror(error));
    if (waitpid(child, &result, 0) != child || result != 0)
        return FAIL(&tool->message, SVANTE_ERROR_IO,
                    "gnuplot could not draw the plot; --verbose shows why");
    return tool_check_outputs(tool);
}

svante_status plot_draw(struct tool *tool, const char *path,
                        const struct plot *plot)
{
    FILE *picture = NULL;

    TRY(tool_open_output(tool, OUTPUT_PLOT, path, &picture));

    FILE *script = tmpfile();
    svante_status status = SVANTE_OK;

    if (script)
        write_script(script, path, plot);
    if (script && !ferror(script) && fseek(script, 0, SEEK_SET) == 0)
        status = run_gnuplot(tool, script, picture);
    else
        status = FAIL(&tool->message, SVANTE_ERROR_IO,
                      "cannot write gnuplot's script: %s", strerror(errno));
    if (script)
        (void)fclose(script);
    if (status != SVANTE_OK)
        tool->exit_status = EXIT_COMPUTATION;
    return status;
}
