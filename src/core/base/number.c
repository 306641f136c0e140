#include "core/base/number.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char digits[] = "0123456789";

size_t fly_number_read(const char *text, float *value)
{
    size_t whole = strspn(text, digits);
    size_t has_point = text[whole] == '.';
    size_t fraction = has_point ? strspn(text + whole + 1, digits) : 0;
    size_t length = whole + has_point + fraction;
    if (whole + fraction == 0) {
        return 0;
    }
    if (text[length] == 'e' || text[length] == 'E') {
        size_t sign = text[length + 1] == '+' || text[length + 1] == '-';
        size_t exponent = strspn(text + length + 1 + sign, digits);
        length += exponent ? 1 + sign + exponent : 0;
    }
    char local[128];
    int needed = snprintf(local, sizeof local, "%.*s%s%.*s", (int)whole, text, localeconv()->decimal_point,
                          (int)(length - whole - has_point), text + whole + has_point);
    *value = strtof(local, NULL);
    return (size_t)needed < sizeof local ? length : 0;
}

void fly_number_write(float value, char text[FLY_NUMBER_SIZE])
{
    for (int precision = 6; precision <= 9; precision++) {
        snprintf(text, FLY_NUMBER_SIZE, "%.*g", precision, (double)value);
        if (strtof(text, NULL) == value) {
            break;
        }
    }
    const char *local_point = localeconv()->decimal_point;
    char *point = strstr(text, local_point);
    if (point) {
        const char *rest = point + strlen(local_point);
        *point = '.';
        memmove(point + 1, rest, strlen(rest) + 1);
    }
}
