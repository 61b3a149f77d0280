#include "common/plot.h"

#include "core/number.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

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

static void write_points(FILE *script, const struct series *series)
{
    for (size_t i = 0; i < (size_t)series->count; i++) {
        const double x = series->x[i * series->stride / sizeof(double)];
        const double y = series->y[i * series->stride / sizeof(double)];

        if (isfinite(x) && isfinite(y) && y > 0.0)
            (void)fprintf(script, "%s %s\n", format_real(x).text,
                          format_real(y).text);
    }
    (void)fputs("e\n", script);
}

static void write_script(FILE *script, const char *path,
                         const struct plot *plot)
{
    (void)fprintf(script, "set terminal %s\nset xlabel '%s'\nset ylabel '%s'\n",
                  terminal_for(path), plot->x_label, plot->y_label);
    (void)fputs(plot->log_x ? "set logscale x\n" : "set xrange [0:*]\n",
                script);
    (void)fputs("set logscale y\nset format x '%g'\nset format y '%.0e'\n"
                "set grid\nset key outside top center horizontal\n"
                "set rmargin 6\nplot",
                script);
    for (int i = 0; i < plot->series_count; i++)
        (void)fprintf(script, "%s '-' with %s pointtype %d title '%s'",
                      i ? "," : "",
                      plot->series[i].joined ? "linespoints" : "points",
                      7 - 2 * i, plot->series[i].title);
    (void)fputc('\n', script);
    for (int i = 0; i < plot->series_count; i++)
        write_points(script, &plot->series[i]);
}

static svante_status run_gnuplot(struct tool *tool, FILE *script, FILE *picture)
{
    char *const arguments[] = {"gnuplot", "--default-settings", NULL};
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int result = 0;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(script), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(picture), STDOUT_FILENO);
    /* It warns about the range of a single point. */
    if (!tool->verbose)
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null",
                                         O_WRONLY, 0);

    const int error =
        posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);

    posix_spawn_file_actions_destroy(&actions);
    if (error)
        return FAIL(&tool->message, SVANTE_ERROR_IO,
                    "--plot needs gnuplot, which does not start: %s",
                    strerror(error));
    if (waitpid(child, &result, 0) != child || result != 0)
        return FAIL(&tool->message, SVANTE_ERROR_IO,
                    "gnuplot could not draw the plot; --verbose shows why");
    return SVANTE_OK;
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
    if (script && fseek(script, 0, SEEK_SET) == 0)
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
