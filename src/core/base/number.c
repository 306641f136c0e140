#include "core/base/number.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 128 };

static const char digits[] = "0123456789";

/* strtof would follow the locale, and takes a twentieth of the WebAssembly package. */
size_t fly_number_read_double(const char *text, double *value)
{
    size_t whole = strspn(text, digits);
    size_t has_point = text[whole] == '.';
    size_t fraction = has_point ? strspn(text + whole + 1, digits) : 0;
    size_t length = whole + has_point + fraction;
    if (whole + fraction == 0) {
        return 0;
    }
    double mantissa = 0, scale = 1;
    long exponent = 0;
    for (size_t i = 0; i < length; i++) {
        mantissa = text[i] == '.' ? mantissa : 10 * mantissa + (text[i] - '0');
    }
    if (text[length] == 'e' || text[length] == 'E') {
        const char *given = text + length + 1;
        size_t sign = *given == '+' || *given == '-', count = strspn(given + sign, digits);
        for (size_t i = 0; i < count && exponent < MOST_DIGITS; i++) {
            exponent = 10 * exponent + (given[sign + i] - '0');
        }
        exponent = *given == '-' ? -exponent : exponent;
        length += count ? 1 + sign + count : 0;
    }
    exponent -= (long)fraction;
    for (long i = 0; i < labs(exponent) && i < 300; i++) {
        scale *= 10;
    }
    *value = exponent < 0 ? mantissa / scale : mantissa * scale;
    return length < MOST_DIGITS ? length : 0;
}

size_t fly_number_read(const char *text, float *value)
{
    double wide = 0;
    const size_t length = fly_number_read_double(text, &wide);
    if (length > 0) {
        *value = (float)wide;
    }
    return length;
}

static void write_digits(double value, int precision, char text[FLY_NUMBER_SIZE])
{
    const char *local_point = localeconv()->decimal_point;
    snprintf(text, FLY_NUMBER_SIZE, "%.*g", precision, value);
    char *point = strstr(text, local_point);
    if (point) {
        const char *rest = point + strlen(local_point);
        *point = '.';
        memmove(point + 1, rest, strlen(rest) + 1);
    }
}

void fly_number_write(float value, char text[FLY_NUMBER_SIZE])
{
    float again = NAN;
    for (int precision = 6; precision <= 9 && again != fabsf(value); precision++) {
        write_digits(value, precision, text);
        fly_number_read(text + (*text == '-'), &again);
    }
}

void fly_number_write_double(double value, char text[FLY_NUMBER_SIZE])
{
    write_digits(value, 17, text);
}
