/* The text of a template's entry. */
#include "core/base/number.h"
#include "core/energy/template.h"

#include <math.h>
#include <string.h>

/* All of the text. */
static bool read_number(const char *text, float *value)
{
    const size_t sign = *text == '-' || *text == '+', length = fly_number_read(text + sign, value);
    *value = *text == '-' ? -*value : *value;
    return length > 0 && !text[sign + length];
}

/* LOW..HIGH or LOW..START..HIGH */
static bool read_range(char *text, bool is_ratio, fly_entry *entry)
{
    float numbers[3] = {0};
    int count = 0;
    for (char *next = text; next; text = next) {
        if ((next = strstr(text, ".."))) {
            *next = '\0';
            next += 2;
        }
        if (count == 3 || !read_number(text, &numbers[count++])) {
            return false;
        }
    }
    const float low = numbers[0], high = numbers[count - 1];
    const float middle = is_ratio && low > 0.0f ? sqrtf(low * high) : 0.5f * (low + high);
    *entry = fly_free(low, count == 3 ? numbers[1] : middle, high);
    return true;
}

/* [-|GAIN*]LIGHT.PARAMETER[+OFFSET|-OFFSET] */
static bool read_tie(char *text, fly_entry *entry, const char **name)
{
    char *star = strchr(text, '*'), *source = star ? star + 1 : text + (*text == '-');
    char *dot = strchr(source, '.'), *offset = dot ? strpbrk(dot, "+-") : NULL;
    *entry = fly_tied(0, source > text ? -1.0f : 1.0f, 0.0f);
    *name = source;
    if (star) {
        *star = '\0';
    }
    if (!dot || (star && !read_number(text, &entry->gain)) || (offset && !read_number(offset, &entry->value))) {
        return false;
    }
    if (offset) {
        *offset = '\0';
    }
    return true;
}

bool fly_entry_read(char *text, bool is_ratio, fly_entry *entry, const char **source)
{
    *entry = fly_fixed(0.0f);
    *source = NULL;
    return strstr(text, "..") ? read_range(text, is_ratio, entry)
                              : read_number(text, &entry->value) || read_tie(text, entry, source);
}
