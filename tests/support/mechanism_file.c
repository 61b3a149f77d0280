#include "support/mechanism_file.h"

#include "support/tap.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

svante_context *context;
svante_mechanism *loaded;
int warning_count;
static char warnings[1 << 16];
static char folder[] = "mechanism-XXXXXX";

void must_hold(bool holds)
{
    MUST(holds ? SVANTE_OK : SVANTE_ERROR_IO);
}

static void note_warning(void *user, svante_log_level level, const char *line)
{
    const size_t used = strlen(warnings);

    (void)user;
    warning_count += level == SVANTE_LOG_WARNING;
    (void)snprintf(warnings + used, sizeof warnings - used, "%s\n", line);
}

FILE *create(const char *path)
{
    FILE *file = fopen(path, "we");

    must_hold(file);
    return file;
}

void write_file(const char *path, const char *text)
{
    FILE *file = create(path);

    must_hold(fputs(text, file) >= 0 && fclose(file) == 0);
}

svante_status load_path(const char *path, const char *thermo, const char *phase)
{
    svante_mechanism_destroy(loaded);
    loaded = NULL;
    *warnings = '\0';
    warning_count = 0;
    return svante_mechanism_load(context, path, thermo, phase, &loaded);
}

svante_status load(const char *text)
{
    write_file("m", text);
    return load_path("m", NULL, NULL);
}

void must_load(svante_status status)
{
    if (status != SVANTE_OK)
        printf("# %s\n", svante_context_message(context));
    MUST(status);
}

void refused(svante_status status, const char *words)
{
    tap_refused(context, status, SVANTE_ERROR_FORMAT, words);
}

void warned(const char *words)
{
    tap_ok(strstr(warnings, words), "warned: %s", words);
}

svante_status load_yaml(const char *phase_keys, const char *reactions)
{
    char text[4096];

    (void)snprintf(
        text, sizeof text,
        "units: {length: cm, quantity: mol, activation-energy: cal/mol}\n"
        "phases: [{name: g, thermo: ideal-gas, kinetics: gas, "
        "%s}]\n" YAML_SPECIES "reactions:\n%s\n",
        phase_keys, reactions);
    return load(text);
}

static const char database[] =
    "THERMO\n" H_ENTRY "O                       O   1               " TAIL
    "\n" CARDS "O2                      O   2               " TAIL "\n" CARDS
    "HO2                     H   1O   2          " TAIL "\n" CARDS
    "AR                      AR  1               " TAIL "\n" CARDS
    "HO2+                    H   1O   2E  -1     " TAIL "\n" CARDS
    "E                       E   1               " TAIL "\n" CARDS
    "1-O2(1,3)               O   2               " TAIL "\n" CARDS
    "UNUSED                  a broken entry\n 1.0\nEND\n";

svante_status load_with_database(const char *text)
{
    write_file("m", text);
    write_file("thermo", database);
    return load_path("m", "thermo", NULL);
}

svante_status load_chemkin(const char *units, const char *reactions)
{
    char text[4096];

    (void)snprintf(
        text, sizeof text,
        "ELEM H O AR E END\nSPEC H O O2 HO2 AR HO2+ E 1-O2(1,3) END\n"
        "REACTIONS %s\n%s\nEND\n",
        units, reactions);
    return load_with_database(text);
}

bool near(double value, double expected)
{
    return value == expected ||
           fabs(value - expected) <= ROUNDING * fabs(expected);
}

bool all_near(const double *values, const double *expected, int count)
{
    for (int k = 0; k < count; k++)
        if (!near(values[k], expected[k]))
            return false;
    return true;
}

void mechanism_files_start(void)
{
    must_hold(mkdtemp(folder) && chdir(folder) == 0 &&
              mkdir("data", 0700) == 0 && unsetenv("CANTERA_DATA") == 0);
    MUST(svante_context_create(&context));
    MUST(svante_context_set_log(context, SVANTE_LOG_WARNING, note_warning,
                                NULL));
}

void mechanism_files_finish(void)
{
    svante_context_destroy(context);
    svante_mechanism_destroy(loaded);
    must_hold(remove("m") == 0 && remove("thermo") == 0 &&
              remove("data") == 0 && chdir("..") == 0 && remove(folder) == 0);
}
