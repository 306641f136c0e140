/* The studio as rays see it, against closed forms and against its own emitters. */
#include "core/rig/emitters.h"
#include "core/rig/surround.h"
#include "core/shading/rows.h"
#include "fixtures.h"

#define fly_figure fly_figure_curve /* stage.h has a type of that name */
#include "core/shading/surround_kernels.h"

#include <stdlib.h>

enum { DIRECTIONS = 40000 };

static const fly_space plain = {.radius = 1, .right = {1, 0, 0}, .up = {0, 1, 0}, .back = {0, 0, 1}};
static const fly_space tilted = {{3, 4, 5}, 2, {0, 0, -1}, {-0.6f, 0.8f, 0}, {0.8f, 0.6f, 0}};
static const fly_light box = {
    .type = FLY_LIGHT_AREA, .position = {0, 0, 4}, .color = {1, 1, 1}, .intensity = 1, .size_degrees = 30};
static const fly_light sky = {.type = FLY_LIGHT_AMBIENT, .color = {1, 1, 1}, .intensity = 1};

static float seen(const fly_surround *surround, fly_vec3 origin, fly_vec3 direction, float blur)
{
    fly_wide3 from = {fly_real(origin.x), fly_real(origin.y), fly_real(origin.z)},
              to = {fly_real(direction.x), fly_real(direction.y), fly_real(direction.z)};
    return fly_surround_along(surround, from, to, fly_real(blur)).y[0];
}

static fly_surround surround_of(fly_light *lights, size_t count, const fly_space *space)
{
    fly_surround surround;
    const fly_rig rig = {.duration = 1, .light_count = count, .lights = lights};
    assert_int_equal(fly_rig_check(&rig, NULL), FLY_OK);
    fly_surround_of(&surround, &rig, space, 0);
    fly_surround_to_world(&surround, space);
    return surround;
}

/* What a white surface at the centre shows, by summing rays. With no normal, the mean radiance. */
static float integrated(const fly_surround *surround, fly_vec3 center, const fly_vec3 *normal, float blur)
{
    double sum = 0;
    for (int first = 0; first < DIRECTIONS; first += FLY_BLOCK) {
        fly_ray_block rays;
        fly_color_block radiance;
        for (int i = 0; i < FLY_BLOCK; i++) {
            fly_rows_set(rays.origin, (size_t)i, center);
            fly_rows_set(rays.direction, (size_t)i, fly_spiral_point(first + i, DIRECTIONS));
            rays.blur[i] = blur;
        }
        look_around(surround, &rays, 1, &radiance);
        for (int i = 0; i < FLY_BLOCK; i++) {
            sum +=
                radiance.rgb[1][i] * (normal ? 4 * fly_maxf(fly_dot(*normal, fly_rows_get(rays.direction, i)), 0) : 1);
        }
    }
    return (float)(sum / DIRECTIONS);
}

static float emitted(fly_light *lights, size_t count, const fly_space *space, fly_vec3 normal)
{
    float sum = 0;
    for (size_t i = 0; i < count; i++) {
        fly_placed_light emitters[FLY_MAX_EMITTERS];
        for (size_t k = fly_rig_emitters(&(fly_rig){.light_count = count, .lights = lights}, i, space, 0, emitters);
             k-- > 0;) {
            fly_vec3 to_light, arriving = fly_light_on(&emitters[k], space->center, &to_light);
            const fly_wide3 facing = {fly_real(normal.x), fly_real(normal.y), fly_real(normal.z)};
            assert_true(emitters[k].is_in_surround);
            sum += arriving.y * (emitters[k].type == FLY_LIGHT_AMBIENT ? fly_sky_facing(&emitters[k].shape, facing)[0]
                                                                       : fly_maxf(fly_dot(to_light, normal), 0));
        }
    }
    return sum;
}

static void a_box_is_seen_at_its_true_angles(void **state)
{
    (void)state;
    fly_light light = box;
    light.aspect = 0.5f;
    const fly_surround surround = surround_of(&light, 1, &plain);
    const float tall = fly_radians(30), wide = atanf(0.5f * tanf(tall)), inside = surround.panels[0].radiance.y;
    for (int side = -1; side < 2; side += 2) {
        assert_near(seen(&surround, plain.center, fly_direction(0, (float)side * 0.99f * tall), 0), inside, 0.01);
        assert_near(seen(&surround, plain.center, fly_direction(0, (float)side * 1.01f * tall), 0), 0, 0.01);
        assert_near(seen(&surround, plain.center, fly_direction((float)side * 0.99f * wide, 0), 0), inside, 0.01);
        assert_near(seen(&surround, plain.center, fly_direction((float)side * 1.01f * wide, 0), 0), 0, 0.01);
    }
    assert_near(seen(&surround, plain.center, fly_v3(0, 0, -1), 0), 0, 1e-6);
    assert_near(seen(&surround, fly_v3(1.1f, 0, 0), plain.back, 0), inside, 0.01);
    assert_near(seen(&surround, fly_v3(1.2f, 0, 0), plain.back, 0), 0, 0.01);
}

static void a_box_has_its_intensity_and_blur_keeps_its_energy(void **state)
{
    (void)state;
    uint64_t random = 5;
    for (int round = 0; round < 8; round++) {
        fly_light light = box;
        light.size_degrees = 15 + 35 * fly_random_unit(&random);
        light.aspect = 0.2f + 0.8f * fly_random_unit(&random);
        light.feather = 0.4f * fly_random_unit(&random);
        light.grade = 2 * fly_random_unit(&random) - 1;
        light.roll_degrees = 360 * fly_random_unit(&random);
        const fly_surround surround = surround_of(&light, 1, &tilted);
        assert_near(integrated(&surround, tilted.center, &tilted.back, 0), 1, 0.03);
        assert_near(integrated(&surround, tilted.center, NULL, 0.1f) / integrated(&surround, tilted.center, NULL, 0), 1,
                    0.1);
        const fly_vec3 aslant = fly_unit(fly_along(tilted.back, surround.panels[0].across, 0.6f));
        assert_near(emitted(&light, 1, &tilted, aslant), integrated(&surround, tilted.center, &aslant, 0), 0.07);
    }
}

static void assert_emitters_agree(fly_light *lights, size_t count, float tolerance)
{
    const fly_surround surround = surround_of(lights, count, &tilted);
    for (int i = 0; i < 12; i++) {
        const fly_vec3 normal = fly_spiral_point(i, 12);
        assert_near(emitted(lights, count, &tilted, normal), integrated(&surround, tilted.center, &normal, 0),
                    tolerance);
    }
}

static void matte_surfaces_get_a_graded_sky_less_its_cards(void **state)
{
    (void)state;
    fly_light lights[2] = {sky, box};
    lights[0].above = 1.5f, lights[0].below = -0.7f, lights[0].frame = FLY_FRAME_SUBJECT;
    lights[1].area = FLY_CARD, lights[1].intensity = 0, lights[1].opacity = 1, lights[1].size_degrees = 45;
    lights[1].aspect = 0.5f;
    assert_emitters_agree(lights, 2, 0.06f);
    const fly_surround surround = surround_of(lights, 2, &tilted);
    assert_near(seen(&surround, tilted.center, tilted.back, 0), 0, 0.01);
    assert_near(seen(&surround, tilted.center, fly_v3(0, -1, 0), 0), 0.3, 0.01);
}

/* Dim and brighter towards the top, with a lamp round +Z. */
static fly_panorama *make_panorama(int width)
{
    uint8_t *pixels = malloc(2 * (size_t)width * (size_t)width), *at = pixels;
    for (int i = 0; i < width * width / 2; i++, at += 4) {
        const int row = i / width;
        const fly_vec3 direction =
            fly_panorama_direction(((float)(i % width) + 0.5f) / (float)width, (2 * (float)row + 1) / (float)width);
        at[0] = at[1] = at[2] = (uint8_t)(128 + 100 * direction.y);
        at[3] = direction.z > 0.97f ? 134 : 128;
    }
    fly_panorama *panorama = fly_panorama_create(pixels, width, NULL);
    free(pixels);
    return panorama;
}

static void a_panorama_turns_and_its_lamp_casts_a_shadow(void **state)
{
    (void)state;
    fly_rig *rig = fly_rig_create(1);
    fly_light *light = rig->lights;
    *light = sky;
    light->panorama = make_panorama(128);
    light->roll_degrees = 90;
    fly_rig_hold_panorama(rig);
    fly_panorama_release(light->panorama);
    const fly_surround surround = surround_of(light, 1, &tilted);
    assert_true(seen(&surround, tilted.center, tilted.right, 0) > 20 * seen(&surround, tilted.center, tilted.back, 0));
    assert_near(integrated(&surround, tilted.center, NULL, 0), 1, 0.01);
    assert_near(integrated(&surround, tilted.center, NULL, 0.3f), 1, 0.03);
    fly_placed_light emitters[FLY_MAX_EMITTERS];
    assert_int_equal(fly_rig_emitters(rig, 0, &tilted, 0, emitters), 2);
    assert_true(emitters[0].casts_shadows && fly_dot(emitters[0].position, tilted.right) > 0.99f);
    assert_near(fly_degrees(atanf(emitters[0].spread)), fly_degrees(acosf(0.97f)), 1.5);
    assert_emitters_agree(light, 1, 0.06f);
    fly_rig_destroy(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_box_is_seen_at_its_true_angles),
        cmocka_unit_test(a_box_has_its_intensity_and_blur_keeps_its_energy),
        cmocka_unit_test(matte_surfaces_get_a_graded_sky_less_its_cards),
        cmocka_unit_test(a_panorama_turns_and_its_lamp_casts_a_shadow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
