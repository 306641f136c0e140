#include "core/rig/rig_print.h"

#include "core/base/number.h"
#include "core/rig/emitters.h"
#include "core/rig/local_lights.h"
#include "core/shading/lattice.h"

#include <stdio.h>
#include <string.h>

typedef struct printer {
    char *text;
    size_t size, length;
    bool needs_comma;
    const fly_rig_file_frame *frame;
    int version; /* the least that holds what has been written */
} printer;

/* What a triple of numbers is, which decides how it passes to the model file's frame. */
typedef enum triple_kind { AS_IS, PLACE, DIRECTION } triple_kind;

static void put(printer *out, const char *text)
{
    for (; *text; text++, out->length++) {
        if (out->length + 1 < out->size) {
            out->text[out->length] = *text;
        }
    }
}

/* Here and below, the key is NULL within an array. */
static void put_value(printer *out, const char *key, const char *text)
{
    put(out, out->needs_comma ? "," : "");
    if (key) {
        put(out, "\"");
        put(out, key);
        put(out, "\":");
    }
    put(out, text);
    out->needs_comma = *text != '{' && *text != '[';
}

static void end(printer *out, const char *bracket)
{
    put(out, bracket);
    out->needs_comma = true;
}

static void put_name(printer *out, const char *key, const char *name)
{
    put_value(out, key, "\"");
    put(out, name);
    put(out, "\"");
}

static void put_whole(printer *out, const char *key, long long value)
{
    char text[FLY_NUMBER_SIZE];
    snprintf(text, sizeof text, "%lld", value);
    put_value(out, key, text);
}

static void put_real(printer *out, const char *key, const char *digits)
{
    put_value(out, key, digits);
    put(out, strpbrk(digits, ".e") ? "" : ".0");
}

static void put_float(printer *out, const char *key, float value)
{
    char text[FLY_NUMBER_SIZE];
    fly_number_write(value + 0.0f, text);
    put_real(out, key, text);
}

static void put_triple(printer *out, const char *key, fly_vec3 value, triple_kind kind)
{
    double xyz[3] = {value.x, value.y, value.z};
    if (kind != AS_IS) {
        out->frame->to_file(out->frame->user, value, kind == DIRECTION, xyz);
    }
    put_value(out, key, "[");
    for (int i = 0; i < 3; i++) {
        if (kind == PLACE) {
            char text[FLY_NUMBER_SIZE];
            fly_number_write_double(xyz[i], text);
            put_real(out, NULL, text);
        } else {
            put_float(out, NULL, (float)xyz[i]);
        }
    }
    end(out, "]");
}

static void put_triples(printer *out, const char *key, const fly_vec3 *values, int count, triple_kind kind)
{
    put_value(out, key, "[");
    for (int i = 0; i < count; i++) {
        put_triple(out, NULL, values[i], kind);
    }
    end(out, "]");
}

static void put_track(printer *out, const char *key, const fly_track *track, triple_kind kind)
{
    if (track->count == 0) {
        return;
    }
    put_value(out, key, "{");
    put_triples(out, "values", track->values, track->count, kind);
    if (track->timed) {
        put_value(out, "times", "[");
        for (int i = 0; i < track->count; i++) {
            put_float(out, NULL, track->times[i]);
        }
        end(out, "]");
    }
    end(out, "}");
}

static void put_unless_zero(printer *out, const char *key, float value)
{
    if (value != 0.0f) {
        put_float(out, key, value);
    }
}

/* Its pixels, rather than its file's name: the rig then opens anywhere, and says nothing of this machine. */
static void put_panorama(printer *out, const fly_panorama *panorama)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
    int width;
    const uint8_t *pixels = fly_panorama_pixels(panorama, &width);
    const size_t size = 2 * (size_t)width * (size_t)width;
    put_value(out, "panorama", "{");
    put_whole(out, "width", width);
    put_value(out, "rgbe", "\"");
    for (size_t at = 0; at < size; at += 3) {
        const bool has_second = at + 1 < size, has_third = at + 2 < size;
        const unsigned bits = (unsigned)pixels[at] << 16 | (has_second ? (unsigned)pixels[at + 1] << 8 : 0) |
                              (has_third ? pixels[at + 2] : 0u);
        put(out, (char[]){digits[bits >> 18], digits[bits >> 12 & 63], digits[has_second ? bits >> 6 & 63 : 64],
                          digits[has_third ? bits & 63 : 64], '\0'});
    }
    end(out, "\"}");
}

/* The members that version 4 adds. */
static void put_studio_members(printer *out, const fly_light *light, triple_kind kind)
{
    const size_t start = out->length;
    if (light->type == FLY_LIGHT_AMBIENT && (light->panorama || fly_is_graded_sky(light))) {
        put_name(out, "frame", fly_frame_names[light->frame]);
        if (fly_length(light->position) > 0.0f) {
            put_triple(out, "position", light->position, kind);
        }
        put_unless_zero(out, "roll_degrees", light->roll_degrees);
    }
    if (light->metre > 0.0f) {
        put_float(out, "candela", light->candela);
        put_float(out, "metre", (float)(light->metre * (out->frame ? out->frame->unit : 1)));
    }
    put_unless_zero(out, "aspect", light->aspect);
    put_unless_zero(out, "feather", light->feather);
    put_unless_zero(out, "grade", light->grade);
    if (fly_is_card(light)) {
        put_float(out, "opacity", light->opacity);
    }
    put_unless_zero(out, "above", light->above);
    put_unless_zero(out, "below", light->below);
    if (light->panorama) {
        put_panorama(out, light->panorama);
    }
    out->version = out->length > start ? 4 : out->version;
}

static void put_light(printer *out, const fly_light *light)
{
    const bool is_direction = light->type == FLY_LIGHT_DIRECTIONAL || light->type == FLY_LIGHT_AMBIENT;
    const triple_kind kind = !out->frame || light->frame != FLY_FRAME_WORLD ? AS_IS : is_direction ? DIRECTION : PLACE;
    put_value(out, NULL, "{");
    put_name(out, "role", fly_role_names[light->role]);
    put_name(out, "type", fly_light_type_names[light->type]);
    put_triple(out, "color", light->color, AS_IS);
    put_float(out, "intensity", light->intensity);
    if (light->type != FLY_LIGHT_AMBIENT) {
        put_name(out, "frame", fly_frame_names[light->frame]);
        put_float(out, "size_degrees", light->size_degrees);
        put_value(out, "shadows", light->casts_shadows ? "true" : "false");
        if (light->path.count == 0) {
            put_triple(out, "position", light->position, kind);
        }
        put_track(out, "path", &light->path, kind);
    }
    if (light->type == FLY_LIGHT_SPOT) {
        put_triple(out, "target", light->target, kind);
        put_float(out, "inner_degrees", light->inner_degrees);
        put_float(out, "outer_degrees", light->outer_degrees);
    }
    if (light->type == FLY_LIGHT_AREA) {
        put_name(out, "shape", fly_area_names[light->area]);
        put_float(out, "roll_degrees", light->roll_degrees);
    }
    if (light->bounces) {
        put_value(out, "bounces", "true");
    }
    put_unless_zero(out, "reach", light->reach);
    put_track(out, "colors", &light->colors, AS_IS);
    out->version = light->type == FLY_LIGHT_AREA || light->bounces ? fly_maxi(out->version, 2) : out->version;
    put_studio_members(out, light, kind);
    end(out, "}");
}

static bool is_plain(const fly_local_weights *weights)
{
    bool has_light = false;
    for (int k = 0; k < FLY_LOCAL_LIGHTS; k++) {
        has_light |= weights->lights[k] != 0.0f;
    }
    return !has_light && weights->rig == 1.0f;
}

static void put_local_lights(printer *out, const fly_local_lights *local)
{
    const int *size = local->size;
    put_value(out, "local", "{");
    put_float(out, "intensity", local->intensity);
    put_triples(out, "directions", local->directions, FLY_LOCAL_LIGHTS, AS_IS);
    put_triples(out, "anchors", local->anchors, FLY_LOCAL_ANCHORS, AS_IS);
    put_triple(out, "origin", local->origin, AS_IS);
    put_triples(out, "axes", local->axes, 3, AS_IS);
    put_float(out, "spacing", local->spacing);
    put_value(out, "size", "[");
    for (int k = 0; k < 3; k++) {
        put_whole(out, NULL, size[k]);
    }
    end(out, "]");
    put_value(out, "nodes", "[");
    for (int i = 0; i < (int)fly_lattice_node_count(size); i++) {
        const fly_local_weights *weights = &local->weights[i];
        if (is_plain(weights)) {
            continue;
        }
        put_value(out, NULL, "[");
        put_whole(out, NULL, i % size[0]);
        put_whole(out, NULL, i / size[0] % size[1]);
        put_whole(out, NULL, i / size[0] / size[1]);
        for (int k = -1; k < FLY_LOCAL_LIGHTS; k++) {
            put_whole(out, NULL, llrintf((k < 0 ? weights->rig : weights->lights[k]) * FLY_WEIGHT_STEPS));
        }
        end(out, "]");
    }
    end(out, "]}");
    out->version = 4;
}

size_t fly_rig_print(const fly_rig *rig, const fly_rig_file_frame *frame, char *text, size_t size)
{
    printer out = {text, size, .frame = frame};
    out.version = rig->tone > FLY_TONE_FAITHFUL  ? 4
                  : rig->tone > FLY_TONE_DISPLAY ? 3
                  : rig->tone > FLY_TONE_SRGB    ? 2
                                                 : 1;
    put_value(&out, NULL, "{");
    put_name(&out, "format", FLY_RIG_FILE_FORMAT);
    put_value(&out, "version", "0");
    const size_t version_digit = out.length - 1; /* it is known only at the end */
    put_name(&out, "tone", fly_tone_names[rig->tone]);
    put_float(&out, "duration", rig->duration);
    put_value(&out, "lights", "[");
    for (size_t i = 0; i < rig->light_count; i++) {
        put_light(&out, &rig->lights[i]);
    }
    end(&out, "]");
    if (rig->local) {
        put_local_lights(&out, rig->local);
    }
    end(&out, "}");
    if (version_digit < size) {
        text[version_digit] = (char)('0' + out.version);
    }
    if (size > 0) {
        text[out.length < size ? out.length : size - 1] = '\0';
    }
    return out.length;
}
