#include "core/base/json_view.h"

#include "core/base/error.h"
#include "core/base/number.h"

#include <string.h>

enum { MAX_DEPTH = 32 };

static const char *skip_blanks(const char *at)
{
    return at + strspn(at, " \t\r\n");
}

/* Each of these moves the cursor past what it reads, or returns false with the cursor at the mistake. */

static bool skip_token(const char **at, const char *token)
{
    *at = skip_blanks(*at);
    const bool is_there = strncmp(*at, token, strlen(token)) == 0;
    *at += is_there ? strlen(token) : 0;
    return is_there;
}

static bool skip_string(const char **at)
{
    if (!skip_token(at, "\"")) {
        return false;
    }
    while (**at != '"' && (unsigned char)**at >= ' ') {
        *at += **at == '\\' && (unsigned char)(*at)[1] >= ' ' ? 2 : 1;
    }
    return **at == '"' && skip_token(at, "\"");
}

static bool skip_value(const char **at, int depth)
{
    *at = skip_blanks(*at);
    const bool is_object = **at == '{';
    if (**at == '"') {
        return skip_string(at);
    }
    if (!is_object && **at != '[') {
        double number;
        const size_t sign = **at == '-', length = fly_number_read_double(*at + sign, &number);
        *at += length > 0 ? sign + length : 0;
        return length > 0 || skip_token(at, "true") || skip_token(at, "false") || skip_token(at, "null");
    }
    if (depth == MAX_DEPTH) {
        return false;
    }
    const char *closing = is_object ? "}" : "]";
    ++*at;
    if (skip_token(at, closing)) {
        return true;
    }
    do {
        if ((is_object && !(skip_string(at) && skip_token(at, ":"))) || !skip_value(at, depth + 1)) {
            return false;
        }
    } while (skip_token(at, ","));
    return skip_token(at, closing);
}

const char *fly_json_view_open(const char *text, fly_error *error)
{
    const char *end = text;
    if (skip_value(&end, 0) && !*(end = skip_blanks(end))) {
        return skip_blanks(text);
    }
    size_t line = 1, column = 1;
    for (const char *at = text; at < end; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + 1;
    }
    fly_error_set(error, FLY_ERROR_FILE, "line %zu, column %zu: %s", line, column,
                  *end ? "this is not valid JSON" : "the text ends too soon");
    return NULL;
}

const char *fly_json_view_first(const char *value, char opening_bracket)
{
    const char *first = value && *value == opening_bracket ? skip_blanks(value + 1) : NULL;
    return first && *first != ']' && *first != '}' ? first : NULL;
}

const char *fly_json_view_next(const char *element_or_key)
{
    const char *at = element_or_key;
    if (!at || !skip_value(&at, 0) || (skip_token(&at, ":") && !skip_value(&at, 0))) {
        return NULL;
    }
    return skip_token(&at, ",") ? skip_blanks(at) : NULL;
}

const char *fly_json_view_member(const char *object, const char *key)
{
    const size_t length = strlen(key);
    for (const char *at = fly_json_view_first(object, '{'); at; at = fly_json_view_next(at)) {
        if (strncmp(at + 1, key, length) == 0 && at[length + 1] == '"') {
            return skip_string(&at) && skip_token(&at, ":") ? skip_blanks(at) : NULL;
        }
    }
    return NULL;
}

bool fly_json_view_number(const char *value, double *number)
{
    if (!value || fly_number_read_double(value + (*value == '-'), number) == 0) {
        return false;
    }
    *number = *value == '-' ? -*number : *number;
    return true;
}

bool fly_json_view_string(const char *value, char *text, size_t size)
{
    const char *end = value;
    if (!value || !skip_string(&end)) {
        return false;
    }
    const size_t whole = (size_t)(end - value) - 2, length = whole < size ? whole : size - 1;
    memcpy(text, value + 1, length);
    text[length] = '\0';
    return true;
}

bool fly_json_view_numbers(const char *array, double *numbers, int count)
{
    const char *element = fly_json_view_first(array, '[');
    for (int i = 0; i < count; i++, element = fly_json_view_next(element)) {
        if (!fly_json_view_number(element, &numbers[i])) {
            return false;
        }
    }
    return !element;
}

bool fly_json_view_check_keys(const char *object, const char *const *keys, fly_error *error)
{
    if (*object != '{') {
        fly_error_set(error, FLY_ERROR_FILE, "expected an object, in braces");
        return false;
    }
    uint64_t seen = 0;
    for (const char *key = fly_json_view_first(object, '{'); key; key = fly_json_view_next(key)) {
        char name[64] = "";
        fly_json_view_string(key, name, sizeof name);
        const int index = fly_find_name(keys, name, "key", error);
        if (index < 0) {
            return false;
        }
        if (seen >> index & 1) {
            fly_error_set(error, FLY_ERROR_FILE, "\"%s\" is given twice", name);
            return false;
        }
        seen |= (uint64_t)1 << index;
    }
    return true;
}
