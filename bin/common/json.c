#include "common/json.h"

#include "core/number.h"

static void start_value(struct json *json, const char *key)
{
    if (json->depth > 0)
        (void)fprintf(json->stream, "%s\n%*s", json->after_value ? "," : "",
                      2 * json->depth, "");
    if (key)
        (void)fprintf(json->stream, "\"%s\": ", key);
    json->after_value = true;
}

void json_open(struct json *json, const char *key, char bracket)
{
    start_value(json, key);
    (void)fputc(bracket, json->stream);
    json->depth++;
    json->after_value = false;
}

void json_close(struct json *json, char bracket)
{
    json->depth--;
    if (json->after_value)
        (void)fprintf(json->stream, "\n%*s", 2 * json->depth, "");
    (void)fprintf(json->stream, "%c%s", bracket, json->depth ? "" : "\n");
    json->after_value = true;
}

void json_text(struct json *json, const char *key, const char *text)
{
    start_value(json, key);
    (void)fputs(text ? "\"" : "null", json->stream);
    for (const char *c = text; c && *c; c++)
        if ((unsigned char)*c < ' ')
            (void)fprintf(json->stream, "\\u%04x", (unsigned)*c);
        else
            (void)fprintf(json->stream, "%s%c",
                          *c == '"' || *c == '\\' ? "\\" : "", *c);
    (void)fputs(text ? "\"" : "", json->stream);
}

static void write_number(struct json *json, double value)
{
    (void)fputs(isfinite(value) ? format_real(value).text : "null",
                json->stream);
}

void json_number(struct json *json, const char *key, double value)
{
    start_value(json, key);
    write_number(json, value);
}

void json_numbers(struct json *json, const char *key, const double *values,
                  int count)
{
    start_value(json, key);
    (void)fputc('[', json->stream);
    for (int k = 0; k < count; k++) {
        (void)fputs(k ? ", " : "", json->stream);
        write_number(json, values[k]);
    }
    (void)fputc(']', json->stream);
}

void json_truth(struct json *json, const char *key, bool value)
{
    start_value(json, key);
    (void)fputs(value ? "true" : "false", json->stream);
}
