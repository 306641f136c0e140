#include "core/base/error.h"

#include "core/base/vec.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_NAME = 48 };

void fly_error_set(fly_error *error, fly_result code, const char *format, ...)
{
    if (!error) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->code = code;
    error->column = 0;
}

static void append(fly_error *error, const char *text)
{
    strncat(error->message, text, sizeof error->message - strlen(error->message) - 1);
}

void fly_error_prefix(fly_error *error, const char *format, ...)
{
    if (!error) {
        return;
    }
    fly_error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    append(error, ": ");
    size_t used = strlen(error->message);
    snprintf(error->message + used, sizeof error->message - used, "%.*s", (int)(sizeof cause.message - used - 1),
             cause.message);
}

void fly_error_suggest(fly_error *error, const fly_suggestion *suggestion)
{
    if (error && suggestion->best) {
        append(error, "; did you mean \"");
        append(error, suggestion->best);
        append(error, "\"?");
    }
}

static int folded(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

/* Insertions, deletions, changes and swaps of neighbours count 1; case is free. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length)
{
    int cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            int best = i + j;
            if (i > 0 && j > 0) {
                best = fly_mini(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = fly_mini(best, cost[i - 1][j - 1] + (folded(a[i - 1]) != folded(b[j - 1])));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                best = fly_mini(best, cost[i - 2][j - 2] + 1);
            }
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

void fly_suggest(fly_suggestion *suggestion, const char *candidate)
{
    size_t typed = strlen(suggestion->typed), length = strlen(candidate);
    if (typed > LONGEST_NAME || length > LONGEST_NAME) {
        return;
    }
    int allowed = ((int)typed + 1) / 3;
    int distance = edit_distance(suggestion->typed, (int)typed, candidate, (int)length);
    if (typed >= 3 && strncmp(suggestion->typed, candidate, typed) == 0) {
        distance = fly_mini(distance, allowed); /* an abbreviation */
    }
    if (distance <= allowed && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

int fly_find_name(const char *const *names, const char *name, const char *what, fly_error *error)
{
    fly_suggestion suggestion = {.typed = name};
    for (int i = 0; names[i]; i++) {
        if (strcmp(names[i], name) == 0) {
            return i;
        }
        fly_suggest(&suggestion, names[i]);
    }
    fly_error_set(error, FLY_ERROR_ARGUMENT, "unknown %s \"%s\"", what, name);
    fly_error_suggest(error, &suggestion);
    for (int i = 0; error && !suggestion.best && names[i]; i++) {
        append(error, i == 0 ? "; choose from " : ", ");
        append(error, names[i]);
    }
    return -1;
}
