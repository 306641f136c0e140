/* Reads JSON in place, without allocating. A value is a pointer to its first character, and NULL is a missing value,
 * which every call accepts. The text is checked once, so that the other calls can trust it. */
#ifndef FLY_JSON_VIEW_H
#define FLY_JSON_VIEW_H

#include "firefly/base.h"

/* The outermost value, or NULL and the line and column of the first mistake. */
const char *fly_json_view_open(const char *text, fly_error *error);

/* Walk an array's elements, or an object's keys. NULL past the last, and for any other kind of value. */
const char *fly_json_view_first(const char *value, char opening_bracket);
const char *fly_json_view_next(const char *element_or_key);

/* The value that an object has for a key. */
const char *fly_json_view_member(const char *object, const char *key);

/* Each is false for another kind of value. A string is cut to fit, and its escapes are left as they are written. */
bool fly_json_view_number(const char *value, double *number);
bool fly_json_view_string(const char *value, char *text, size_t size);

/* Whether the array holds exactly `count` numbers. */
bool fly_json_view_numbers(const char *array, double *numbers, int count);

/* Whether it is an object with none but these keys, each at most once. They are at most 64, and NULL ends them. */
bool fly_json_view_check_keys(const char *object, const char *const *keys, fly_error *error);

#endif
