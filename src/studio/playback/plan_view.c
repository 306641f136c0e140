/* The level from above, cut at head height, with a grid in the file's coordinates and all that the stage file places.
 */
#include "core/surface/point.h"
#include "firefly/studio/svg.h"
#include "studio/io/png.h"
#include "studio/playback/plan_labels.h"
#include "studio/playback/play.h"
#include "studio/render/cpu/tracer.h"
#include "studio/scene/model/color.h"

#define CUT_HEIGHT 0.85f     /* of a character, above the floor */
#define STEP_HEIGHT 0.12f    /* what is higher is in the way */
#define PALEST_INK 0.17f     /* in luminance: a contrast of over 4.5 with white */
#define LEAST_CHROMA 0.2f    /* of a displayed colour that has a clear hue */
#define LEAST_HUE_STEP 25.0f /* degrees */

enum { LEFT = 76, TOP = 44, RIGHT = 30, BOTTOM = 56, LEAST_SIDE = 64 };
enum { INK = 0x333333, WHITE = 0xFFFFFF, LAMP_RIM = 0x5A4A00, LAMP_GLOW = 0xFFDD33 };

typedef struct plan_view {
    const fly_play *play;
    fly_vec3 corner;            /* top left, in the world, at the height of the cut */
    float pixel, floor, height; /* in the world; `height` is a character's */
    int columns, rows;
    GString *svg;
    fly_plan_labels *labels;
} plan_view;

static fly_vec3 place_at(const plan_view *plan, float x, float y)
{
    return fly_add(plan->corner, fly_v3(x * plan->pixel, 0.0f, y * plan->pixel));
}

/* x and y in the picture. */
static fly_vec3 pixel_of(const plan_view *plan, fly_vec3 place)
{
    return fly_v3(LEFT + (place.x - plan->corner.x) / plan->pixel, TOP + (place.z - plan->corner.z) / plan->pixel,
                  0.0f);
}

/* The floor is where the first character starts, or else the file's 0 if that is in the level's lower half. */
static plan_view frame_level(const fly_play *play, int width, int height)
{
    const fly_stage_file *file = &play->file;
    const fly_character *first = file->characters->len > 0 ? FLY_AT(file->characters, fly_character, 0) : NULL;
    fly_vec3 ends[2];
    fly_tracer_bounds(play->level_tracer, ends);
    const float zero = fly_scene_from_file(play->level, (fly_double3){0, 0, 0}).y;
    const fly_vec3 size = fly_max3(fly_sub(ends[1], ends[0]), fly_splat(1e-6f));
    plan_view plan = {play, .svg = g_string_new(NULL)};
    plan.height = (first ? first->height : FLY_USUAL_HEIGHT / file->unit) / (float)play->level->facts.unit;
    plan.floor = first ? fly_scene_from_file(play->level, FLY_AT(first->waypoints, fly_waypoint, 0)->position).y
                 : zero > ends[0].y && zero <= ends[0].y + fly_maxf(0.5f * size.y, plan.height) ? zero
                                                                                                : ends[0].y;
    plan.columns = MAX(width - LEFT - RIGHT, LEAST_SIDE), plan.rows = MAX(height - TOP - BOTTOM, LEAST_SIDE);
    plan.pixel = 1.04f * fly_maxf(size.x / (float)plan.columns, size.z / (float)plan.rows);
    plan.corner = fly_mix(ends[0], ends[1], 0.5f);
    plan.corner = place_at(&plan, -0.5f * (float)plan.columns, -0.5f * (float)plan.rows);
    plan.corner.y = plan.floor + CUT_HEIGHT * plan.height;
    return plan;
}

/* The floor is pale, so that marks stand out, and what stands on it is darker. */
static fly_vec3 color_of(const plan_view *plan, fly_intersection found)
{
    if (found.distance == INFINITY) {
        return fly_splat(1.0f);
    }
    found.hit.footprint = plan->pixel;
    const fly_vec3 color = fly_geometry_painted(&plan->play->level->geometry, &found.hit, FLY_UP).material.color;
    const bool is_in_the_way = found.hit.position.y - plan->floor > STEP_HEIGHT * plan->height;
    return is_in_the_way ? fly_scale(fly_mix(color, fly_splat(0.3f), 0.5f), 0.3f + 0.4f * fabsf(found.normal.y))
                         : fly_mix(color, fly_splat(0.8f), 0.7f);
}

/* Rays go down for the colour, and across each pixel for the walls, which may have no thickness. */
static void draw_row(const plan_view *plan, int row, uint8_t *pixels)
{
    const size_t count = (size_t)plan->columns;
    g_autofree fly_ray *rays = g_new(fly_ray, 3 * count);
    g_autofree fly_intersection *found = g_new(fly_intersection, count);
    g_autofree bool *is_cut = g_new(bool, 2 * count);
    for (size_t i = 0; i < count; i++) {
        const float x = (float)i + 0.5f, y = (float)row + 0.5f;
        rays[i] = (fly_ray){place_at(plan, x, y), {0.0f, -1.0f, 0.0f}, INFINITY};
        rays[count + i] = (fly_ray){place_at(plan, x - 1.0f, y), {1.0f, 0.0f, 0.0f}, 2.0f * plan->pixel};
        rays[2 * count + i] = (fly_ray){place_at(plan, x, y - 1.0f), {0.0f, 0.0f, 1.0f}, 2.0f * plan->pixel};
    }
    fly_tracer_intersect(plan->play->level_tracer, rays, count, found);
    fly_tracer_occluded(plan->play->level_tracer, rays + count, 2 * count, is_cut);
    for (size_t i = 0; i < count; i++) {
        const bool is_wall = is_cut[i] || is_cut[count + i];
        if (is_wall) {
            const fly_vec3 at = {(float)(LEFT + i), (float)(TOP + row), 0.0f};
            fly_plan_labels_avoid(plan->labels, at, at, 0.0f);
        }
        const fly_vec3 color = is_wall ? fly_splat(0.01f) : color_of(plan, found[i]);
        const float channels[] = {color.x, color.y, color.z};
        for (size_t c = 0; c < 3; c++) {
            pixels[3 * i + c] = (uint8_t)lrintf(UINT8_MAX * fly_srgb_from_linear(fly_clampf(channels[c], 0.0f, 1.0f)));
        }
    }
}

static bool add_level(const plan_view *plan)
{
    const fly_picture_format format = {.width = plan->columns, .height = plan->rows};
    g_autofree uint8_t *pixels = g_try_malloc(fly_picture_size(format));
    for (int row = 0; pixels && row < plan->rows; row++) {
        draw_row(plan, row, pixels + (size_t)3 * (size_t)row * (size_t)plan->columns);
    }
    size_t size = 0;
    g_autofree guchar *png = pixels ? fly_png_encode(&(fly_picture){format, pixels}, false, 0, &size) : NULL;
    g_autofree char *text = png ? g_base64_encode(png, size) : NULL;
    if (text) {
        g_string_append_printf(plan->svg,
                               "<image x='%d' y='%d' width='%d' height='%d' xlink:href='data:image/png;base64,%s'/>\n",
                               LEFT, TOP, plan->columns, plan->rows, text);
    }
    return text != NULL;
}

G_GNUC_PRINTF(5, 6)
static void add_text(const plan_view *plan, float x, float y, const char *anchor, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments), *element = fly_svg_text(x, y, anchor, text);
    va_end(arguments);
    g_string_append(plan->svg, element);
}

/* Which of the file's axes runs along a direction of the world. */
static int file_axis(const plan_view *plan, fly_vec3 direction)
{
    const fly_vec3 along = fly_scene_direction_to_file(plan->play->level, direction);
    return fabsf(along.x) > 0.7f ? 0 : fabsf(along.y) > 0.7f ? 1 : 2;
}

static double file_coordinate(const plan_view *plan, fly_vec3 place, int axis)
{
    const fly_double3 in_file = fly_scene_to_file(plan->play->level, place);
    return axis == 0 ? in_file.x : axis == 1 ? in_file.y : in_file.z;
}

static void add_grid(const plan_view *plan, bool is_across)
{
    const int axis = file_axis(plan, fly_v3(is_across, 0.0f, !is_across)),
              length = is_across ? plan->columns : plan->rows;
    const fly_vec3 far_corner = place_at(plan, (float)plan->columns, (float)plan->rows);
    const double start = file_coordinate(plan, plan->corner, axis), end = file_coordinate(plan, far_corner, axis),
                 step = fly_svg_tick_step(1000 * plan->pixel * plan->play->level->facts.unit, 20),
                 first = ceil(fmin(start, end) / step);
    for (int i = 0; i < length && (first + i) * step <= fmax(start, end); i++) {
        const double value = (first + i) * step;
        const float at = (float)((value - start) / (end - start) * length) + (is_across ? LEFT : TOP);
        g_string_append_printf(plan->svg, "<path d='M%.1f %.1f%c%d' stroke='#1c5a96' stroke-opacity='0.3'/>\n",
                               is_across ? at : LEFT, is_across ? TOP : at, is_across ? 'v' : 'h',
                               is_across ? plan->rows : plan->columns);
        add_text(plan, is_across ? at : LEFT - 6, is_across ? (float)(TOP + plan->rows + 18) : at + 5,
                 is_across ? "middle" : "end", "%.10g", value);
    }
    add_text(plan, is_across ? LEFT + 0.5f * (float)plan->columns : 14,
             is_across ? (float)(TOP + plan->rows + 42) : TOP - 8, "middle", "%c", 'x' + axis);
}

static void add_dot(const plan_view *plan, fly_vec3 at, float radius, uint32_t color, uint32_t rim)
{
    g_string_append_printf(plan->svg, "<circle cx='%.1f' cy='%.1f' r='%.1f' fill='#%06x' stroke='#%06x'/>\n", at.x,
                           at.y, radius, color, rim);
    fly_plan_labels_avoid(plan->labels, at, at, radius);
}

static void add_line(const plan_view *plan, fly_vec3 from, fly_vec3 to, uint32_t color)
{
    g_string_append_printf(plan->svg, "<path d='M%.1f %.1fL%.1f %.1f' stroke='#%06x' stroke-width='2'/>\n", from.x,
                           from.y, to.x, to.y, color);
    fly_plan_labels_avoid(plan->labels, from, to, 1.0f);
}

static void add_practicals(const plan_view *plan)
{
    for (guint i = 0; i < plan->play->practicals->len; i++) {
        const fly_placed_light *lamp = FLY_AT(plan->play->practicals, fly_placed_light, i);
        if (fly_lamp_is_near(lamp)) {
            const fly_vec3 at = pixel_of(plan, lamp->position);
            add_line(plan, at,
                     fly_along(at, fly_v3(lamp->aim.x, lamp->aim.z, 0.0f), lamp->type == FLY_LIGHT_SPOT ? 36.0f : 0.0f),
                     LAMP_RIM);
            add_dot(plan, at, 7.0f, LAMP_GLOW, LAMP_RIM);
            fly_plan_labels_add(plan->labels, at, INK, g_strdup("lamp"));
        }
    }
}

/* The colour of a figure's clothes, dark enough to read on white; or 0 if they are too grey to tell it by. */
static uint32_t own_ink(const fly_character *character)
{
    const fly_vec3 shown = fly_displayed_color(
        fly_scale(character->clothes, PALEST_INK / fly_maxf(fly_luminance(character->clothes), PALEST_INK)));
    const float chroma = fly_largest(shown) + fly_largest(fly_scale(shown, -1.0f));
    return character->model || chroma < LEAST_CHROMA
               ? 0
               : (uint32_t)(lrintf(UINT8_MAX * shown.x) << 16 | lrintf(UINT8_MAX * shown.y) << 8 |
                            lrintf(UINT8_MAX * shown.z));
}

static float hue_degrees(uint32_t ink)
{
    const fly_vec3 shown = fly_displayed_color(fly_color_from_hex(ink));
    return fly_degrees(atan2f(sqrtf(3.0f) * (shown.y - shown.z), 2.0f * shown.x - shown.y - shown.z));
}

static bool is_distinct(uint32_t ink, const uint32_t *inks, guint count)
{
    for (guint i = 0; i < count; i++) {
        if (inks[i] && fabsf(remainderf(hue_degrees(ink) - hue_degrees(inks[i]), 360.0f)) < LEAST_HUE_STEP) {
            return false;
        }
    }
    return true;
}

/* Characters' own colours come first, and the rest take spare ones that are unlike those, while there are any. */
static uint32_t *choose_inks(const GArray *characters)
{
    static const uint32_t spares[] = {0xC22F2F, 0x1663C7, 0x13803C, 0x8A35B8, 0x007F85, 0xC2307F};
    const guint count = characters->len;
    uint32_t *inks = g_new0(uint32_t, count);
    for (guint i = 0; i < count; i++) {
        const uint32_t own = own_ink(FLY_AT(characters, fly_character, i));
        inks[i] = is_distinct(own, inks, i) ? own : 0;
    }
    for (guint i = 0; i < count; i++) {
        for (size_t k = 0; !inks[i] && k < FLY_COUNT(spares); k++) {
            inks[i] = is_distinct(spares[k], inks, count) ? spares[k] : 0;
        }
        inks[i] = inks[i] ? inks[i] : spares[i % FLY_COUNT(spares)];
    }
    return inks;
}

/* A waypoint that stays where the last one was has no mark. */
static void add_character(const plan_view *plan, const fly_character *character, uint32_t ink)
{
    fly_vec3 last = {0};
    for (guint i = 0; i < character->waypoints->len; i++) {
        const fly_waypoint *point = FLY_AT(character->waypoints, fly_waypoint, i);
        const fly_vec3 at = pixel_of(plan, fly_scene_from_file(plan->play->level, point->position));
        if (i == 0 || fly_distance(at, last) > 0.0f) {
            add_line(plan, i == 0 ? at : last, at, ink);
            add_dot(plan, at, i == 0 ? 6.0f : 4.0f, ink, WHITE);
            fly_plan_labels_add(
                plan->labels, at, ink,
                g_strdup_printf("%s%s%.3g s", i == 0 ? character->name : "", i == 0 ? ", " : "", point->time));
        }
        last = at;
    }
}

/* Each key, with its angle of view in a picture of 16 by 9. */
static void add_cameras(const plan_view *plan)
{
    const fly_stage_file *file = &plan->play->file;
    for (guint i = 0; i < file->cameras->len; i++) {
        const float time = FLY_AT(file->cameras, fly_camera_key, i)->time;
        guint shot;
        const fly_camera camera = fly_camera_at(file, plan->play->level, time, &shot);
        const fly_vec3 at = pixel_of(plan, camera.position),
                       ahead =
                           fly_scale(fly_unit_or(fly_sub(pixel_of(plan, camera.target), at), fly_splat(0.0f)), 24.0f);
        const float spread = fly_minf(16.0f / 9.0f * fly_camera_half_height(&camera), 2.0f);
        for (int side = -1; side <= 1; side += 2) {
            add_line(plan, at, fly_along(fly_add(at, ahead), fly_v3(-ahead.y, ahead.x, 0.0f), (float)side * spread),
                     INK);
        }
        add_dot(plan, at, 4.0f, INK, WHITE);
        fly_plan_labels_add(plan->labels, at, INK, g_strdup_printf("camera, %.3g s", time));
    }
}

char *fly_play_plan_view(const fly_play *play, int width, int height, fly_error *error)
{
    plan_view plan = frame_level(play, width, height);
    g_string_printf(plan.svg,
                    "<svg xmlns='http://www.w3.org/2000/svg' xmlns:xlink='http://www.w3.org/1999/xlink' width='%d' "
                    "height='%d' font-family='sans-serif' font-size='13' fill='#333'>\n"
                    "<rect width='100%%' height='100%%' fill='white'/>\n",
                    LEFT + plan.columns + RIGHT, TOP + plan.rows + BOTTOM);
    g_autoptr(fly_plan_labels) labels = fly_plan_labels_create(LEFT + plan.columns + RIGHT, TOP + plan.rows + BOTTOM);
    plan.labels = labels;
    if (!add_level(&plan)) {
        g_string_free(plan.svg, TRUE);
        fly_no_memory(error);
        return NULL;
    }
    const int up = file_axis(&plan, FLY_UP);
    const double step = fly_svg_tick_step(plan.height * play->level->facts.unit, 400),
                 floor = file_coordinate(&plan, fly_v3(0.0f, plan.floor, 0.0f), up);
    add_text(&plan, LEFT, TOP - 16, "start",
             "From above, with the floor at %c = %.8g. Walls have black outlines, and lower obstacles are dark.",
             'x' + up, round(floor / step) * step + 0.0);
    add_grid(&plan, true);
    add_grid(&plan, false);
    add_practicals(&plan);
    add_cameras(&plan);
    g_autofree uint32_t *inks = choose_inks(play->file.characters);
    for (guint i = 0; i < play->file.characters->len; i++) {
        add_character(&plan, FLY_AT(play->file.characters, fly_character, i), inks[i]);
    }
    fly_plan_labels_draw(labels, plan.svg);
    return g_string_free(g_string_append(plan.svg, "</svg>\n"), FALSE);
}
