#include "cli/photo.h"

#include "cli/terminal.h"

#define WEAK_CONFIDENCE 0.6f

void *cli_photo_analyze(void *context)
{
    cli_photo *photo = context;
    const cli_plan *plan = photo->plan;
    fly_picture_codecs_load(); /* its start is no part of the reading */
    gint64 start = g_get_monotonic_time();
    photo->image = fly_photo_read(photo->path, plan->request->photo_mask,
                                  plan->request->photo_box ? plan->photo_box : NULL, &photo->error);
    photo->read_milliseconds = cli_milliseconds_since(start);
    if (photo->image && fly_photo_find_look(photo->image, &photo->look, &photo->error) != FLY_OK) {
        fly_error_prefix(&photo->error, "%s", photo->path);
    }
    photo->analysis_milliseconds = cli_milliseconds_since(start) - photo->read_milliseconds;
    if (photo->error.code == FLY_OK && plan->method == FLY_MATCH_PAPER) {
        photo->look.to_light = fly_illumination_to_light(&photo->look.illumination);
    }
    return NULL;
}

void cli_photo_clear(cli_photo *photo)
{
    g_clear_pointer(&photo->image, fly_photo_destroy);
}

char *cli_photo_doubt(const cli_photo *photo)
{
    static const char *const advice[] = {
        [FLY_OBJECT] = "give --photo-box round a rounded part of one colour, or --photo-mask",
        [FLY_FACE] = "if it shows another face, give --photo-box round that",
        [FLY_SCENE] = "it shows no face and no clear object, so give --photo-box round one, or --photo-mask"};
    const fly_look *look = &photo->look;
    return look->confidence >= WEAK_CONFIDENCE || photo->plan->method == FLY_MATCH_PAPER
               ? NULL
               : g_strdup_printf("the light in %s is uncertain (confidence %.0f%%): %s", photo->path,
                                 100.0 * look->confidence, advice[look->sitter]);
}

static json_t *direction_or_null(fly_vec3 direction)
{
    return fly_length(direction) > 0.0f ? fly_json_vec3(direction) : json_null();
}

json_t *cli_photo_describe(const cli_photo *photo)
{
    const fly_look *look = &photo->look;
    const fly_illumination *illumination = &look->illumination;
    json_t *rim = look->rim > 0.0f ? json_pack("{so so so}", "to_light", fly_json_vec3(look->to_rim), "over_key",
                                               fly_json_float(look->rim), "color", fly_json_vec3(look->rim_color))
                                   : json_null();
    return json_pack("{so ss so so so so so so so so so so s{ss s[oooo] so} s{so so so so} s{sf sf}}", "photo",
                     fly_json_text(photo->path), "method", cli_method_names[photo->plan->method], "to_light",
                     fly_json_vec3(look->to_light), "key_to_fill", fly_json_float(look->key_to_fill), "confidence",
                     fly_json_float(look->confidence), "softness_degrees", fly_json_float(look->softness_degrees),
                     "key_color", fly_json_vec3(look->key_color), "fill_color", fly_json_vec3(look->fill_color), "rim",
                     rim, "to_fill", direction_or_null(look->to_fill), "cast", fly_json_vec3(look->cast), "backdrop",
                     look->has_backdrop ? fly_json_vec3(look->backdrop) : json_null(), "subject", "kind",
                     fly_photo_subject_names[look->sitter], "box", fly_json_float(look->box[0]),
                     fly_json_float(look->box[1]), fly_json_float(look->box[2]), fly_json_float(look->box[3]),
                     "looks_to", direction_or_null(look->face_forward), "illumination", "theta_degrees",
                     fly_json_float(fly_degrees(atan2f(illumination->y, illumination->x))), "beta",
                     fly_json_float(illumination->beta), "entropy", fly_json_float(illumination->entropy), "contrast",
                     fly_json_float(illumination->contrast), "milliseconds", "decode", photo->read_milliseconds,
                     "analyze", photo->analysis_milliseconds);
}

static void print_light(const char *role, fly_vec3 to_light, fly_vec3 color)
{
    cli_say("  %-8s azimuth %4.0f  elevation %3.0f  colour %.2f, %.2f, %.2f", role,
            (double)fly_degrees(atan2f(to_light.x, to_light.z)),
            (double)fly_degrees(asinf(fly_clampf(to_light.y, -1.0f, 1.0f))), (double)color.x, (double)color.y,
            (double)color.z);
}

static void print_look(const char *path, const fly_look *look)
{
    cli_say("%s", path);
    print_light("key", look->to_light, look->key_color);
    print_light("fill", look->to_fill, look->fill_color);
    if (look->rim > 0.0f) {
        print_light("rim", look->to_rim, look->rim_color);
    }
    cli_say("  key to fill %.1f, softness %.0f degrees, confidence %.0f%% (read as %s)", (double)look->key_to_fill,
            (double)look->softness_degrees, 100.0 * look->confidence, fly_photo_subject_names[look->sitter]);
}

static fly_result write_output(const cli_photo *photo, const cli_output *output, fly_error *error)
{
    g_autofree char *path = cli_output_draft(output, 0, 1);
    if (output->kind == FLY_JSON) {
        g_autoptr(json_t) report = cli_photo_describe(photo);
        return fly_json_write(report, path, error);
    }
    fly_picture picture = {0};
    fly_result result = fly_look_explain(&photo->look, photo->image, &picture, error);
    result = result == FLY_OK ? fly_picture_write(&picture, path, output->kind, false, 0, error) : result;
    free(picture.pixels);
    return result;
}

fly_result cli_photo_present(const cli_photo *photo, const cli_outputs *outputs, fly_error *error)
{
    const cli_request *request = photo->plan->request;
    for (const cli_output *output = outputs->items; output < outputs->items + outputs->count; output++) {
        if (write_output(photo, output, error) != FLY_OK) {
            return cli_output_blame(output, error);
        }
    }
    if (cli_wants_summary(request)) {
        print_look(photo->path, &photo->look);
    }
    return FLY_OK;
}
