#include "studio/io/tokenizer.h"

#include <glib.h>
#include <string.h>

char *fly_next_line(fly_lines *lines)
{
    char *line = lines->rest, *end = strchr(line, '\n');
    if (!*line) {
        return NULL;
    }
    lines->rest = end ? end + 1 : line + strlen(line);
    lines->number++;
    if (end) {
        *end = '\0';
    }
    return line;
}

char *fly_next_word(char **cursor)
{
    char *word = *cursor;
    while (g_ascii_isspace(*word)) {
        word++;
    }
    char *end = word;
    while (*end && !g_ascii_isspace(*end)) {
        end++;
    }
    *cursor = *end ? end + 1 : end;
    *end = '\0';
    return *word ? word : NULL;
}

/* Up to 15 digits with no exponent are an exact integer over an exact power of ten, so one division rounds as strtod
 * would (Clinger 1990). Anything else is left to that. */
static double read_number(char *text, char **end)
{
    static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    char *at = text;
    while (*at == ' ') {
        at++;
    }
    const bool is_negative = *at == '-';
    const char *point = NULL;
    guint64 whole = 0;
    size_t digits = 0;
    for (at += is_negative; (*at >= '0' && *at <= '9') || (*at == '.' && !point); at++) {
        if (*at == '.') {
            point = at;
        } else {
            whole = 10 * whole + (guint64)(*at - '0');
            digits++;
        }
    }
    if (digits == 0 || digits >= G_N_ELEMENTS(powers) || (*at && !g_ascii_isspace(*at))) {
        return g_ascii_strtod(text, end);
    }
    *end = at;
    const double size = (double)(gint64)whole / powers[point ? at - point - 1 : 0];
    return is_negative ? -size : size;
}

bool fly_next_number(char **cursor, double *value)
{
    char *end;
    double number = read_number(*cursor, &end);
    if (end == *cursor || (*end && !g_ascii_isspace(*end))) {
        return false;
    }
    *value = number;
    *cursor = end;
    return true;
}

int fly_next_numbers(char **cursor, double *values, int most)
{
    int count = 0;
    while (count < most && fly_next_number(cursor, &values[count])) {
        count++;
    }
    return count;
}
