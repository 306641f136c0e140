/* The light on the level: the practicals' dimmer and filters, the room's bounced light, washes on areas, and the floor
 * lights that cast the characters' shadows. */
#include "core/rig/tones.h"
#include "stage/state.h"

#define GREY_CARD 0.2f     /* a darker wall gets no more light than one of this albedo */
#define AREA_GAIN 1.7f     /* an area's light falls at a slant, and fades towards its edge */
#define AREA_DISTANCE 4.0f /* in its radii: from further away a wash is more even */
#define HOT_SPOT 1.8f      /* the most that a nearer surface may get, over what the light is aimed at */

enum { MOST_RAYS = 24, HEADROOM_STEPS = 5 };

/* What the level should get, where it is of this albedo. */
static float level_light(const fly_stage *stage, fly_class kind, float albedo)
{
    return stage->background_gain * fly_stage_level_for(stage, kind, fly_maxf(albedo, GREY_CARD));
}

/* Bounced light goes round corners, so walls are not asked. */
static fly_vec3 color_round(const fly_stage *stage, fly_vec3 place, float scale)
{
    fly_vec3 sum = fly_splat(0.005f);
    for (size_t i = 0; i < stage->practical_count; i++) {
        const fly_placed_light *lamp = &stage->practicals[i];
        const float distance = fly_distance(lamp->position, place),
                    share = lamp->type == FLY_LIGHT_AMBIENT ? 0.1f
                            : lamp->type == FLY_LIGHT_DIRECTIONAL
                                ? 0.2f
                                : (lamp->type == FLY_LIGHT_SPOT ? 0.5f - 0.5f * lamp->cos_outer : 1.0f) /
                                      (distance * distance + scale * scale);
        sum = fly_along(sum, lamp->power, share);
    }
    return fly_chromaticity(sum);
}

static float ambient_practicals(const fly_stage *stage)
{
    float sum = 0.0f;
    for (size_t i = 0; i < stage->practical_count; i++) {
        sum += stage->practicals[i].type == FLY_LIGHT_AMBIENT ? fly_luminance(stage->practicals[i].power) : 0.0f;
    }
    return stage->level_dimmer * sum;
}

/* Low contrast gives most of the level's light as ambient light, and high contrast leaves it to the spots. */
static void update_ambient(fly_stage *stage)
{
    const float ratio = fly_stage_fill_ratio(stage), given = ambient_practicals(stage);
    const float on_level = fly_minf(0.1f + ratio * ratio, 0.9f) *
                           level_light(stage, FLY_BACKGROUND, stage->options.level_albedo),
                on_cast = fly_minf(0.35f * ratio, on_level) * exp2f(stage->options.exposure);
    const fly_vec3 color =
        fly_stage_color_for(stage, FLY_BACKGROUND, fly_mix(fly_splat(1.0f), stage->room_color, 0.35f));
    const float share = fly_ease(stage, 2.0f);
    fly_layer_colors *ambient = &stage->ambient;
    ambient->on_level = fly_mix(ambient->on_level, fly_scale(color, fly_maxf(on_level - given, 0.0f)), share);
    ambient->on_cast = stage->options.has_layers
                           ? fly_mix(ambient->on_cast, fly_scale(color, fly_maxf(on_cast - 0.5f * given, 0.0f)), share)
                           : ambient->on_level;
}

void fly_stage_update_room(fly_stage *stage)
{
    const float *mood = stage->mood.values, share = fly_ease(stage, 1.6f);
    const fly_camera *camera = &stage->now.camera;
    const fly_actor *focus = stage->focus >= 0 ? &stage->now.actors[stage->focus] : NULL;
    stage->background_gain = fly_towards_value(stage->background_gain, exp2f(mood[FLY_BACKGROUND_EXPOSURE]), share);
    stage->filter_share =
        fly_towards_value(stage->filter_share, isnan(mood[FLY_BACKGROUND_SATURATION]) ? 0.0f : 1.0f, share);
    stage->level_dimmer =
        fly_minf(stage->background_gain * fly_luminance_of_lightness(stage->tints[FLY_BACKGROUND].lightness) /
                     fly_luminance_of_lightness(40.0f),
                 1.0f);
    stage->room_color =
        fly_mix(stage->room_color,
                focus ? color_round(stage, focus->head.center, focus->height)
                      : color_round(stage, camera->target, 0.3f * fly_distance(camera->position, camera->target)),
                fly_ease(stage, 0.5f));
    for (size_t i = 0; i < stage->practical_count; i++) {
        const fly_vec3 own = fly_max3(fly_chromaticity(stage->practicals[i].power), fly_splat(0.1f)),
                       wanted = stage->colors[FLY_BACKGROUND];
        stage->filters[i] = fly_mix(fly_splat(1.0f), fly_v3(wanted.x / own.x, wanted.y / own.y, wanted.z / own.z),
                                    stage->options.has_gels ? stage->filter_share : 0.0f);
    }
    if (stage->options.has_ambient) {
        update_ambient(stage);
    }
}

/* Each ray through the cone reaches as far as a surface would be too bright. While any is blocked, the light is halved.
 * The pattern turns from frame to frame. */
float fly_stage_headroom(const fly_stage *stage, const fly_slot *slot, int ray_count)
{
    const fly_placed_light *light = &slot->placed;
    fly_ray rays[MOST_RAYS] = {0};
    bool blocked[MOST_RAYS];
    fly_vec3 right, up;
    fly_tangents(light->aim, &right, &up);
    size_t count = (size_t)ray_count;
    for (size_t i = 0; i < count; i++) {
        const float cosine = fly_towards_value(1.0f, light->cos_outer, 0.85f * ((float)i + 0.5f) / (float)count),
                    sine = sqrtf(1.0f - cosine * cosine), turn = 2.39996f * (float)i + (float)(stage->frame % 6);
        const float inside = fly_minf((cosine - light->cos_outer) / (light->cos_inner - light->cos_outer), 1.0f);
        rays[i] = (fly_ray){
            light->position,
            fly_along(fly_along(fly_scale(light->aim, cosine), right, sine * cosf(turn)), up, sine * sinf(turn)),
            slot->distance * inside / sqrtf(HOT_SPOT)};
    }
    float headroom = 1.0f;
    for (int step = 0; step < HEADROOM_STEPS; step++) {
        size_t left = 0;
        fly_stage_cast(stage, rays, count, blocked);
        for (size_t i = 0; i < count; i++) {
            rays[left] = rays[i];
            rays[left].reach *= sqrtf(0.5f);
            left += blocked[i];
        }
        if (left == 0) {
            return headroom;
        }
        count = left;
        headroom *= 0.5f;
    }
    return 0.0f;
}

/* The one that gives the place most, walls aside; or NULL. */
static const fly_placed_light *strongest_practical(const fly_stage *stage, fly_vec3 place)
{
    const fly_placed_light *strongest = NULL;
    float most = 0.0f;
    for (const fly_placed_light *lamp = stage->practicals; lamp < stage->practicals + stage->practical_count; lamp++) {
        fly_vec3 to_light;
        const float light =
            lamp->type == FLY_LIGHT_AMBIENT ? 0.0f : fly_luminance(fly_light_on(lamp, place, &to_light));
        strongest = light > most ? lamp : strongest;
        most = fly_maxf(light, most);
    }
    return strongest;
}

/* A wash comes from the side of the area's practical if there is room, or else from above the camera's side, which is
 * known to be open. It is wide and far off, since a near one makes a pool that has no source. */
void fly_stage_site_area_light(const fly_stage *stage, fly_slot *slot)
{
    const fly_sphere bounds = stage->area_states[slot->owner].area.bounds;
    const fly_placed_light *lamp = strongest_practical(stage, bounds.center);
    const fly_vec3 to_camera = fly_to_camera(stage, bounds.center);
    fly_vec3 aside = fly_scale(stage->camera_space.right, slot->id % 2 ? 1.0f : -1.0f);
    if (lamp) {
        fly_light_on(lamp, bounds.center, &aside);
    }
    const fly_vec3 trials[] = {fly_along(aside, to_camera, 0.3f), fly_along(fly_add(aside, to_camera), FLY_UP, 0.2f),
                               fly_along(fly_along(to_camera, aside, 0.35f), FLY_UP, 0.1f), to_camera};
    fly_slot trial = *slot;
    float best = -1.0f;
    trial.anchor = bounds.center;
    for (size_t i = 0; i < FLY_COUNT(trials) && best < 0.75f; i++) {
        trial.direction = fly_unit_or(trials[i], to_camera);
        trial.distance = 0.85f * fly_stage_free_distance(
                                     stage, (fly_ray){bounds.center, trial.direction, AREA_DISTANCE * bounds.radius},
                                     0.02f * bounds.radius);
        const float outer = fly_minf(1.9f * atanf(bounds.radius / trial.distance), 1.3f);
        trial.half_angle = 0.1f * outer;
        trial.placed = (fly_placed_light){
            FLY_LIGHT_SPOT, .position = fly_along(bounds.center, trial.direction, trial.distance),
            .aim = fly_scale(trial.direction, -1.0f), .cos_inner = cosf(trial.half_angle), .cos_outer = cosf(outer)};
        trial.headroom = fly_stage_headroom(stage, &trial, MOST_RAYS) *
                         fly_clampf(trial.distance / bounds.radius - 1.0f, 0.0f, 1.0f);
        if (trial.headroom > best) {
            best = trial.headroom;
            *slot = trial;
        }
    }
}

/* What the practicals and the bounced light leave short of the class's lightness, and always enough to colour it. A
 * dark head stands out better against a lighter wall. */
float fly_stage_area_level(const fly_stage *stage, const fly_slot *slot)
{
    const fly_stage_area *area = &stage->area_states[slot->owner].area;
    const float skin = stage->focus >= 0 ? stage->actor_states[stage->focus].skin_luminance : 1.0f,
                behind_dark_head = 1.0f + fly_stage_fill_ratio(stage) * fly_clampf(1.4f - 7.0f * skin, 0.0f, 1.0f);
    const float wanted =
        behind_dark_head *
        level_light(stage, area->kind, area->albedo > 0.0f ? area->albedo : stage->options.level_albedo);
    float given = fly_luminance(stage->ambient.on_level);
    for (size_t i = 0; i < stage->practical_count; i++) {
        fly_vec3 to_light;
        const float light = fly_luminance(fly_practical_on(stage, i, slot->anchor, &to_light));
        given += 0.5f * fly_level_dimmer(stage, i) * light;
    }
    return AREA_GAIN * slot->headroom * fly_maxf(wanted - given, 0.15f * wanted);
}

/* Enough for a clear shadow, less what the practicals that reach the leader give the floor, as they cast one too. */
float fly_stage_floor_level(const fly_stage *stage, const fly_slot *slot)
{
    const float *mood = stage->mood.values;
    const float wanted =
        fly_maxf(fly_minf(2.1f * level_light(stage, FLY_BACKGROUND, stage->options.level_albedo),
                          1.3f * exp2f(stage->options.exposure)),
                 fly_maxf(mood[FLY_SIDE_LIGHTING] * mood[FLY_SIDE_LIGHTING], 0.5f * mood[FLY_UNDER_LIGHTING]) *
                     exp2f(stage->options.exposure));
    float given = 0.0f;
    for (size_t i = 0; i < stage->practical_count; i++) {
        fly_vec3 to_light;
        const float light = fly_luminance(fly_practical_on(stage, i, slot->anchor, &to_light));
        given = fly_maxf(given, stage->practicals[i].casts_shadows * fly_level_dimmer(stage, i) * light * to_light.y *
                                    stage->actor_states[slot->subject].smoothed_visibility[FLY_MAX_STAGE_LIGHTS + i]);
    }
    return slot->headroom * (slot->subject == stage->focus ? 1.0f : 0.7f) * fly_maxf(wanted - 1.2f * given, 0.0f);
}
