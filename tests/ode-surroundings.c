/* The kernels' cache in any sort of folder, and the caller's locale. */
#include "ode/cache.h"
#include "ode/source.h"
#include "support/ode_case.h"

#include <glob.h>
#include <limits.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define NOBODY 65534

static const struct binary binary = {"some\0bytes", 10};

static void must_be_zero(int result)
{
    MUST(result == 0 ? SVANTE_OK : SVANTE_ERROR_IO);
}

static void use_folder(const char *path)
{
    must_be_zero(setenv("SVANTE_CACHE", path, 1));
}

static void note_cached(void *user, svante_log_level level, const char *line)
{
    (void)level;
    *(int *)user += strstr(line, "from the cache") != NULL;
}

/* Whether a fresh solver gets the right result, and takes its kernel from the
 * cache. */
static bool solves_from_cache(svante_context *context, double rate,
                              bool expected)
{
    char text[64];
    int cached = 0;

    (void)snprintf(text, sizeof text, "x'=%d*x\ninit x=1", (int)rate);

    struct ode_case batch = case_of_text(context, text, 1);

    MUST(
        svante_context_set_log(context, SVANTE_LOG_INFO, note_cached, &cached));
    case_run(&batch, SVANTE_ODE_RK, 1.0);
    MUST(svante_context_set_log(context, SVANTE_LOG_INFO, NULL, NULL));

    const bool right = fabs(batch.state[0] / exp(rate) - 1) < 1e-5;

    case_free(&batch);
    return right && cached == expected;
}

static void change_files(int (*change)(const char *path))
{
    glob_t found;

    if (glob("*.kernel", 0, NULL, &found) == 0)
        for (size_t k = 0; k < found.gl_pathc; k++)
            must_be_zero(change(found.gl_pathv[k]));
    globfree(&found);
}

static int spoil_last_byte(const char *path)
{
    FILE *file = fopen(path, "r+e");

    if (!file)
        return -1;
    return fseek(file, -1, SEEK_END) | (fputc('\x55', file) == EOF) |
           fclose(file);
}

static int cut_short(const char *path)
{
    return truncate(path, 20);
}

static void cached_kernels(svante_context *context)
{
    tap_ok(solves_from_cache(context, 2, false) &&
               solves_from_cache(context, 2, true),
           "a kernel is compiled once");
    tap_ok(solves_from_cache(context, 3, false),
           "another model's is not taken for it");
    change_files(spoil_last_byte);
    tap_ok(solves_from_cache(context, 2, false) &&
               solves_from_cache(context, 2, true),
           "a damaged file is replaced");
    use_folder("/dev/null/folder");
    tap_ok(solves_from_cache(context, 2, false), "no folder is needed");
    use_folder(".");
}

static bool finds(const char *key, const struct binary *expected)
{
    struct binary found = {0};
    const bool same = cache_find(key, &found) &&
                      found.bytes == expected->bytes &&
                      memcmp(found.data, expected->data, found.bytes) == 0;

    free(found.data);
    return same;
}

static void cache_files(void)
{
    struct binary none = {0};
    struct message why;

    tap_ok(cache_keep("key", &binary, &why) && finds("key", &binary) &&
               !cache_find("kez", &none),
           "the cache finds a binary by its key");
    change_files(spoil_last_byte);
    tap_ok(!cache_find("key", &none), "but not a damaged one");
    change_files(cut_short);
    tap_ok(!cache_find("key", &none), "or a short one");
}

static bool cannot_keep(const char *key, const char *words)
{
    struct message why;

    return !cache_keep(key, &binary, &why) && strstr(why.text, words) &&
           !finds(key, &binary);
}

static size_t count_files(const char *pattern)
{
    glob_t found;
    const size_t count =
        glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;

    globfree(&found);
    return count;
}

static int give_away(const char *path)
{
    return chown(path, NOBODY, NOBODY);
}

/* Root may write anywhere, so it takes the part of another user. */
static void read_only_folder(void)
{
    const uid_t user = geteuid();
    struct message why;

    change_files(unlink);
    must_be_zero(!cache_keep("key", &binary, &why) || chmod(".", 0555));
    if (user == 0 && seteuid(NOBODY) != 0) {
        tap_skip("a read-only folder", "there is no user but root");
        must_be_zero(chmod(".", 0700));
        return;
    }

    const bool is_found = finds("key", &binary),
               is_refused = cannot_keep("new", "Permission denied");

    must_be_zero(seteuid(user) || chmod(".", 0700));
    tap_ok(is_found, "a read-only folder serves what it has");
    tap_ok(is_refused, "and says why it takes no more");
    if (user != 0) {
        tap_skip("another user's file", "only root can make one");
        return;
    }
    change_files(give_away);
    tap_ok(!finds("key", &binary), "another user's file is not used");
}

/* A cap on the size of files stands for a full disk. */
static void full_folder(void)
{
    struct rlimit before;

    change_files(unlink);
    must_be_zero(
        signal(SIGXFSZ, SIG_IGN) == SIG_ERR ||
        getrlimit(RLIMIT_FSIZE, &before) ||
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){20, before.rlim_max}));

    const bool is_refused = cannot_keep("key", "File too large");

    must_be_zero(setrlimit(RLIMIT_FSIZE, &before));
    tap_ok(is_refused && count_files("*") + count_files(".[!.]*") == 0,
           "a full folder is left without a part of a file");
}

/* And removes it, with the folders that were made for it. */
static void keeps_in(const char *inner, const char *name)
{
    char path[64];
    struct message why;

    (void)snprintf(path, sizeof path, "%s/*.kernel", inner);
    tap_ok(cache_keep("key", &binary, &why) && finds("key", &binary) &&
               count_files(path) == 1,
           "%s", name);
    must_be_zero(chdir(inner));
    change_files(unlink);
    (void)snprintf(path, sizeof path, "%s", inner);
    for (char *slash = strrchr(path, '/'); slash; slash = strrchr(path, '/')) {
        *slash = '\0';
        must_be_zero(chdir("..") || rmdir(slash + 1));
    }
}

static void other_folders(void)
{
    char here[PATH_MAX];

    use_folder("a/b");
    keeps_in("./a/b", "missing folders are made");
    use_folder("/dev/null/folder");
    tap_ok(cannot_keep("key", "/dev/null/folder"),
           "one that cannot be is named");
    use_folder("");
    tap_ok(cannot_keep("key", "no cache folder"),
           "the cache can be turned off");
    must_be_zero(!getcwd(here, sizeof here) || unsetenv("SVANTE_CACHE") ||
                 setenv("XDG_CACHE_HOME", here, 1) || setenv("HOME", here, 1));
    keeps_in("./svante", "the default is in XDG_CACHE_HOME");
    must_be_zero(setenv("XDG_CACHE_HOME", "relative", 1));
    keeps_in("./.cache/svante", "or else in HOME");
    must_be_zero(unsetenv("HOME"));
    tap_ok(cannot_keep("key", "no cache folder"), "or else there is none");
}

static char *source_of(svante_ode_model *model)
{
    const struct code_request request = {.lanes = 1, .with_jacobian = true};
    struct ode_code code = {0};
    struct message message;
    char *source = NULL;

    MUST(model->kind->compile(model, &request, &code, &message));

    const struct kernel_form form = form_kernel(&code, SVANTE_ODE_RADAU, 1, 0);

    MUST(write_kernel_source(model->kind, &code, &form, &source, &message));
    free(code.tables.data);
    free(code.description);
    return source;
}

static void note_line(void *user, svante_log_level level, const char *line)
{
    (void)level;
    (void)strncat(user, line, 100);
}

static void decimal_comma_locale(svante_context *context)
{
    static const char text[] = "par k=0.5,a=1/4\nx'=-1.5*k*x\ninit x=2.5";
    struct ode_case plain = case_of_text(context, text, 1);
    char *expected = source_of(plain.model), log[1024] = "";

    case_free(&plain);
    if (!setlocale(LC_ALL, "de_DE.UTF-8")) {
        tap_skip("decimal points", "the locale de_DE.UTF-8 is not installed");
        free(expected);
        return;
    }
    MUST(svante_context_set_log(context, SVANTE_LOG_DEBUG, note_line, log));

    struct ode_case batch = case_of_text(context, text, 1);
    char *source = source_of(batch.model);

    case_run(&batch, SVANTE_ODE_AUTO, 1.0);
    MUST(svante_context_set_log(context, SVANTE_LOG_DEBUG, NULL, NULL));
    tap_near(batch.state[0], 2.5 * exp(-0.75), 1e-5,
             "a model has its decimal points");
    tap_ok(strcmp(source, expected) == 0, "its kernel is the same");

    const char *work = strstr(log, ": work ");

    tap_ok(strstr(log, "worked out as 0.25") && work && strchr(work, '.') &&
               !strchr(work, ','),
           "the log has decimal points");
    tap_refused(context, svante_ode_set_tolerances(batch.ode, 1.5, 0),
                SVANTE_ERROR_ARGUMENT, "rtol is 1.5");
    (void)setlocale(LC_ALL, "C");
    case_free(&batch);
    free(source);
    free(expected);
}

int main(void)
{
    char folder[] = "ode-cache-XXXXXX";

    umask(022);
    must_be_zero(!mkdtemp(folder) || chdir(folder));
    use_folder(".");
    ON_GPU(cached_kernels);
    cache_files();
    read_only_folder();
    full_folder();
    other_folders();
    must_be_zero(chdir("..") || rmdir(folder));
    ON_CPU(decimal_comma_locale);
    return tap_done();
}
