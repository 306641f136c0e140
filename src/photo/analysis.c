/* From a photo to its look: finds the subject, chooses how to read it, and checks that there was anything to read. */
#include "photo/analysis.h"

#include "core/base/error.h"
#include "core/base/least_squares.h"
#include "core/visibility/image_metrics.h"
#include "photo/colors.h"
#include "photo/scene.h"

#define LEAST_FACE_SCORE 0.38f
#define LEAST_CROP_SCORE 0.34f /* few poses fill the picture, so few match by chance */
#define CLEAR_FACE_SCORE 0.45f /* to overrule an outline, which is better evidence than a doubtful face */
#define CLEAR_EVIDENCE 1.0f    /* the same for a detector, which takes a skull for a face */
#define SMALL_FACE 0.1f        /* its radius, over the height of the whole subject */
#define FAR_SURER 0.25f /* in confidence: a portrait that is read as an object no longer says where its face looks */

enum { SIDE = FLY_LOOK_SIDE };

const char *const fly_photo_subject_names[] = {"object", "face", "scene", NULL};

static void describe_face(const fly_found_face *found, fly_look *look)
{
    const fly_working_image *image = &found->image;
    const fly_face_pose *pose = &found->pose;
    fly_vec3 axes[3];
    fly_face_pose turned = *pose; /* the template is flatter than a head, so short of a profile it turns too far */
    turned.values[FLY_POSE_YAW] *=
        fly_minf(0.72f + 0.14f * pose->values[FLY_POSE_YAW] * pose->values[FLY_POSE_YAW], 1.0f);
    turned.values[FLY_POSE_PITCH] *= 0.5f; /* a long nose or a heavy brow passes for a nod */
    fly_pose_axes(&turned, axes);
    look->face_up = axes[1], look->face_forward = axes[2];
    float size = expf(pose->values[FLY_POSE_SIZE]) * image->place.height / (float)image->grey.height;
    look->face[0] = image->place.left + image->place.width * pose->values[FLY_POSE_X] / (float)image->grey.width;
    look->face[1] = image->place.top + image->place.height * pose->values[FLY_POSE_Y] / (float)image->grey.height;
    look->face[2] = FLY_FACE_HALF_WIDTH * size;
    look->face[3] = (FLY_FACE_TOP - FLY_FACE_MIDDLE) * size * expf(pose->values[FLY_POSE_LENGTH]);
    look->face[4] = pose->values[FLY_POSE_ROLL];
}

static void mask_face(fly_working_image *image, const fly_look *look, fly_arena *arena)
{
    const float across = (float)image->grey.width / image->place.width,
                down = (float)image->grey.height / image->place.height;
    image->mask =
        fly_mask_oval(image, (look->face[0] - image->place.left) * across, (look->face[1] - image->place.top) * down,
                      look->face[2] * down, look->face[3] * down, arena);
}

static void store_subject(const fly_working_image *image, fly_look *look, fly_arena *arena)
{
    fly_box box = fly_grid_bounds(image->mask);
    float across = image->place.width / (float)image->grey.width,
          down = image->place.height / (float)image->grey.height;
    look->box[0] = image->place.left + box.left * across, look->box[1] = image->place.top + box.top * down;
    look->box[2] = box.width * across, look->box[3] = box.height * down;
    look->aspect = box.width / box.height;
    fly_grid coverage = fly_grid_resample(image->mask, NULL, box, SIDE, SIDE, arena);
    fly_grid grey = fly_grid_resample(image->grey, &image->mask, box, SIDE, SIDE, arena);
    fly_metric_image plate = {0};
    float sums[FLY_METRIC_IMAGE_CELLS] = {0};
    for (int i = 0; i < fly_grid_count(grey); i++) {
        int x = i % SIDE, y = i / SIDE,
            cell = fly_metric_image_cell(look->aspect, ((float)x + 0.5f) / SIDE, ((float)y + 0.5f) / SIDE);
        look->coverage[y][x] = (uint8_t)fly_clampf(255.0f * coverage.values[i] + 0.5f, 0.0f, 255.0f);
        look->brightness[y][x] =
            (uint8_t)fly_clampf(255.0f * grey.values[i] / fly_maxf(coverage.values[i], 1e-3f) + 0.5f, 0.0f, 255.0f);
        plate.weights[cell] += coverage.values[i];
        sums[cell] += grey.values[i];
    }
    fly_metric_image_finish(&plate);
    look->illumination = fly_metric_image_measure(&plate, sums);
}

/* Shading is change that is broad, gradual, and not just a ramp. Returns what is wrong, or NULL. */
static const char *check_shading(const fly_look *look, const fly_light_estimate *estimate)
{
    enum { STEP = 4 };
    fly_least_squares ramp = {.count = 3};
    float level = 0.0f, roughness = 0.0f, unknowns[3];
    for (int y = 0; y + STEP < SIDE; y += 2) {
        for (int x = 0; x + STEP < SIDE; x += 2) {
            if (fly_mini(look->coverage[y][x], look->coverage[y + STEP][x + STEP]) > 240) {
                float value = look->brightness[y][x], change = (float)look->brightness[y + STEP][x + STEP] - value;
                fly_least_squares_add(&ramp, (float[]){1.0f, (float)x / SIDE, (float)y / SIDE}, value, 1.0f);
                level += change == 0.0f;
                roughness += change * change;
            }
        }
    }
    double count = ramp.weight + 1e-9, variance = ramp.squared_sum / count - ramp.sum * ramp.sum / (count * count);
    bool is_read_well = estimate->explained > 0.5f || look->sitter == FLY_FACE;
    return variance < 4.0                          ? "its subject is of one even brightness"
           : !is_read_well && level > 0.85 * count ? "it is made of flat colours, like a drawing"
           : look->sitter == FLY_SCENE && (roughness > 1.8 * variance * count || estimate->explained == 0.0f)
               ? "its light and dark have no one direction"
           : fly_least_squares_solve(&ramp, 0.0f, unknowns) > 0.985f && look->sitter != FLY_OBJECT
               ? "it is a plain gradient"
               : NULL;
}

/* Gives the image a mask, and the look its kind of subject. Returns whether the mask is an outline. */
static bool find_subject(const fly_photo *photo, fly_photo_readers readers, const fly_face_template *face,
                         fly_working_image *image, fly_found_face *found, fly_look *look, fly_arena *arena)
{
    const bool is_marked = image->mask.values != NULL,
               is_detected = readers.find_face && readers.find_face(photo, face, found, arena);
    if (!is_detected) {
        *found = (fly_found_face){*image, .pose = fly_find_face(image, face, arena)};
    }
    describe_face(found, look);
    const float score = found->evidence > CLEAR_EVIDENCE ? 1.0f : found->pose.score,
                width = 2.0f * look->face[2] * (float)image->grey.height / image->place.height;
    const bool is_close_crop = !is_marked && width > 0.7f * (float)image->grey.width &&
                               score > (readers.find_face ? LEAST_FACE_SCORE + 0.03f : LEAST_CROP_SCORE);
    const bool has_outline = is_marked || (!is_close_crop && fly_segment_backdrop(image, arena));
    const bool is_face = is_detected         ? !has_outline || found->evidence > CLEAR_EVIDENCE
                         : readers.find_face ? !has_outline && score > CLEAR_FACE_SCORE
                                             : score > (has_outline ? CLEAR_FACE_SCORE : LEAST_FACE_SCORE);
    if (is_close_crop || is_face) {
        look->sitter = FLY_FACE;
    } else {
        *look = (fly_look){.sitter = has_outline ? FLY_OBJECT : FLY_SCENE};
    }
    if (!has_outline && look->sitter == FLY_FACE) {
        mask_face(image, look, arena);
    } else if (!has_outline) {
        fly_segment_salient(image, arena);
    }
    return has_outline;
}

static fly_result analyze_image(const fly_photo *photo, fly_photo_readers readers, fly_working_image *image,
                                fly_look *look, fly_arena *arena, fly_error *error)
{
    const bool is_marked = image->mask.values != NULL;
    const fly_face_template *face = fly_face_template_create(arena);
    fly_found_face found;
    const bool has_outline = face && find_subject(photo, readers, face, image, &found, look, arena);
    if (!face || arena->failed) {
        return fly_no_memory(error);
    }
    fly_object_key_reader *read_key = has_outline ? readers.read_object_key : NULL;
    fly_light_estimate estimate = look->sitter == FLY_FACE
                                      ? fly_estimate_face_light(&found, face, readers.read_face_key, arena)
                                      : fly_estimate_object_light(image, fly_splat(0.0f), read_key, arena);
    /* The shape round a face shows the light too, and on a figurine or a skull it does so better. */
    if (look->sitter == FLY_FACE && read_key) {
        const fly_light_estimate whole = fly_estimate_object_light(image, fly_splat(0.0f), read_key, arena);
        const float radius = look->face[3] * (float)image->grey.height / image->place.height,
                    weight = whole.confidence > 0.6f ? powf(whole.confidence, 4.0f) : 0.0f;
        const bool is_small = radius < SMALL_FACE * fly_grid_bounds(image->mask).height;
        const float bar = is_small ? fly_minf(estimate.confidence, 0.55f) : estimate.confidence + FAR_SURER;
        if (whole.confidence > fly_maxf(bar, 0.5f)) {
            estimate = whole, *look = (fly_look){.sitter = FLY_OBJECT};
        } else {
            estimate.to_light = fly_unit(fly_along(
                fly_scale(estimate.to_light, powf(estimate.confidence, 4.0f) + 1e-6f), whole.to_light, weight));
        }
    }
    if (estimate.count > 0 && look->sitter == FLY_OBJECT) {
        fly_light_estimate_describe(&estimate, look);
        estimate = look->rim > 0.0f ? fly_estimate_object_light(image, look->to_rim, read_key, arena) : estimate;
    }
    if (estimate.count > 0 && look->sitter == FLY_SCENE) {
        fly_estimate_scene_light(image, &estimate, arena);
    }
    if (estimate.count > 0) {
        store_subject(image, look, arena);
    }
    if (arena->failed) {
        return fly_no_memory(error);
    }
    const char *fault = estimate.count > 0 ? check_shading(look, &estimate)
                        : is_marked        ? "the mask marks next to nothing"
                                           : "nothing in it stands out";
    if (fault) {
        return fly_fail(error, FLY_ERROR_NO_SHADING, "no usable shading: %s", fault);
    }
    look->to_light = estimate.to_light;
    look->softness_degrees = estimate.softness_degrees;
    look->confidence = estimate.confidence;
    fly_light_estimate_describe(&estimate, look);
    fly_find_colors(image, &estimate, look);
    if (!is_marked || photo->mask) { /* what is transparent has no colour */
        fly_find_backdrop(image, look);
    }
    return FLY_OK;
}

fly_result fly_photo_analyze_with(const fly_photo *photo, fly_photo_readers readers, fly_look *look, fly_error *error)
{
    fly_arena arena = {0};
    fly_working_image image;
    *look = (fly_look){0};
    fly_result result = fly_working_image_create(&image, photo, FLY_WORKING_SIDE, &arena, error);
    result = result == FLY_OK ? analyze_image(photo, readers, &image, look, &arena, error) : result;
    fly_arena_free(&arena);
    return result;
}

fly_result fly_photo_analyze(const fly_photo *photo, fly_look *look, fly_error *error)
{
    return fly_photo_analyze_with(photo, (fly_photo_readers){0}, look, error);
}
