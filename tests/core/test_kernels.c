#include "core/shading/rows.h"
#include "core/solver/solver.h"
#include "fixtures.h"

#include "core/shading/lab.h"
#include <stdlib.h>

static fly_rig *solve_with(const fly_kernels *kernels, const fixture *model, const fly_goal *goal, fly_tone tone,
                           float *energy)
{
    fly_solver_options options = fly_default_solver_options();
    options.iterations = 10;
    options.tone = tone;
    fly_solver *solver = fly_solver_create_for(&(fly_problem){.geometry = &model->geometry,
                                                              .camera = &model->camera,
                                                              .goal = goal,
                                                              .options = &options,
                                                              .kernels = kernels},
                                               NULL);
    while (fly_solver_step(solver)) {
    }
    fly_rig *rig = fly_solver_rig(solver, NULL);
    fly_solver_score(solver, rig, NULL, energy, NULL);
    fly_solver_destroy(solver);
    return rig;
}

/* Between them, these solves use every kernel and every operation. */
static void every_width_gives_the_bits_that_scalar_does(void **state)
{
    (void)state;
    size_t count = 0;
    while (fly_kernels_at(count)) {
        print_message("kernels: %s\n", fly_kernels_at(count++)->name);
    }
    assert_string_equal(fly_kernels_at(count - 1)->name, "scalar");
    fixture *models[] = {make_lumps(), make_cluster(1)};
    fly_goal *goals[] = {
        goal_named("reveal", FLY_MOVING), goal_named("reveal", FLY_STILL), goal_named("detail", FLY_MOVING),
        goal_of("max_I(max_P(sqrt(brightness)^1.3 / exp(-depth))) - min_I(avg_P(log(clamp(brightness, 0.1, 1))))", NULL,
                FLY_MOVING)};
    for (size_t round = 0; round < FLY_COUNT(models) * FLY_COUNT(goals); round++) {
        const fixture *model = models[round % 2];
        fly_tone tone = (fly_tone)(round % FLY_TONE_COUNT);
        float expected, energy;
        fly_rig *scalar = solve_with(fly_kernels_at(count - 1), model, goals[round / 2], tone, &expected);
        for (size_t k = 0; k + 1 < count; k++) {
            fly_rig *rig = solve_with(fly_kernels_at(k), model, goals[round / 2], tone, &energy);
            assert_same_rig(rig, scalar);
            assert_true(energy == expected);
            fly_rig_destroy(rig);
        }
        fly_rig_destroy(scalar);
    }
    for (size_t i = 0; i < FLY_COUNT(goals); i++) {
        fly_goal_destroy(goals[i]);
    }
    free(models[0]);
    free(models[1]);
}

static fly_vec3 toned(fly_tone tone, fly_vec3 color)
{
    fly_color_block block = {0};
    fly_rows_set(block.rgb, 5, color);
    fly_tone_map(tone, &block, 1);
    return fly_rows_get(block.rgb, 5);
}

static double encoded(double linear)
{
    return linear < 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

static void the_figure_curve_is_a_power_and_keeps_hue(void **state)
{
    (void)state;
    for (int i = 0; i <= 20; i++) {
        assert_near(encoded(toned(FLY_TONE_FIGURE, fly_splat((float)i / 20)).y), pow(i / 20.0, 1 / 1.4), 1e-4);
    }
    fly_vec3 color = toned(FLY_TONE_FIGURE, fly_v3(0.4f, 0.2f, 0.1f));
    assert_near(color.x / color.y, 2, 1e-3);
    assert_near(color.y / color.z, 2, 1e-3);
}

static void the_neutral_curve_is_khronos(void **state)
{
    (void)state;
    assert_near(toned(FLY_TONE_NEUTRAL, fly_v3(0.5f, 0.3f, 0.2f)).x, 0.46, 1e-6);
    assert_near(toned(FLY_TONE_NEUTRAL, fly_splat(0.04f)).x, 6.25 * 0.04 * 0.04, 1e-6);
    fly_vec3 bright = toned(FLY_TONE_NEUTRAL, fly_v3(2.04f, 1.04f, 0.54f));
    double peak = 1 - 0.24 * 0.24 / (2 + 0.24 - 0.76), faded = 1 - 1 / (0.15 * (2 - peak) + 1);
    assert_near(bright.x, peak, 1e-5);
    assert_near(bright.y, peak * (0.5 + 0.5 * faded), 1e-5);
}

/* three.js's are from its shaders, and Blender's from pictures that 5.2 saved, which are encoded. */
static void agx_and_aces_are_those_of_their_tools(void **state)
{
    (void)state;
    static const struct {
        fly_tone tone;
        fly_vec3 given, shown;
    } samples[] = {
        {FLY_TONE_AGX_THREE, {0.18f, 0.18f, 0.18f}, {0.2145f, 0.2145f, 0.2145f}},
        {FLY_TONE_AGX_THREE, {2.0f, 0.1f, 0.4f}, {0.8671f, 0.3023f, 0.4003f}},
        {FLY_TONE_ACES, {0.5f, 0.2f, 0.1f}, {0.574f, 0.2551f, 0.1187f}},
        {FLY_TONE_AGX, {0.1804f, 0.1804f, 0.1804f}, {0.4618f, 0.4618f, 0.4618f}},
        {FLY_TONE_AGX, {0.51f, 0.158f, 0.079f}, {0.6931f, 0.4334f, 0.318f}},
        {FLY_TONE_ACES_1, {0.1804f, 0.1804f, 0.1804f}, {0.3565f, 0.3565f, 0.3565f}},
        {FLY_TONE_ACES_1, {0.51f, 0.158f, 0.079f}, {0.6202f, 0.3374f, 0.2119f}},
        {FLY_TONE_ACES_2, {0.1804f, 0.1804f, 0.1804f}, {0.3496f, 0.3496f, 0.3496f}},
        {FLY_TONE_ACES_2, {0.51f, 0.158f, 0.079f}, {0.5871f, 0.3312f, 0.2279f}},
    };
    for (size_t i = 0; i < FLY_COUNT(samples); i++) {
        const bool is_fit = samples[i].tone != FLY_TONE_AGX_THREE && samples[i].tone != FLY_TONE_ACES;
        const fly_vec3 linear = toned(samples[i].tone, samples[i].given),
                       coded = fly_v3((float)encoded(linear.x), (float)encoded(linear.y), (float)encoded(linear.z));
        assert_near(fly_distance(is_fit ? coded : linear, samples[i].shown), 0, is_fit ? 0.03 : 1e-3);
    }
}

static void the_solver_scores_the_luminance_that_is_shown(void **state)
{
    (void)state;
    uint64_t random = 3;
    for (int round = 0; round < 300; round++) {
        fly_tone tone = (fly_tone)(round % FLY_TONE_COUNT);
        fly_vec3 color =
            fly_v3(2 * fly_random_unit(&random), fly_random_unit(&random), 1.5f * fly_random_unit(&random));
        fly_color_block block = {0};
        float brightness[FLY_BLOCK];
        fly_rows_set(block.rgb, 0, color);
        fly_kernels_at(0)->brightness(tone, &block, 1, brightness);
        assert_near(brightness[0], encoded(fly_luminance(toned(tone, color))), tone == FLY_TONE_FAITHFUL ? 0.03 : 1e-3);
        fly_rows_set(block.rgb, 0, fly_splat(color.x));
        fly_kernels_at(0)->brightness(tone, &block, 1, brightness);
        assert_near(brightness[0], encoded(toned(tone, fly_splat(color.x)).y), 1e-3);
    }
}

static float shaded_from(fly_material material, fly_placed_light light, fly_vec3 to_eye)
{
    fly_sample_block samples;
    fly_color_block colors;
    for (size_t i = 0; i < FLY_BLOCK; i++) {
        fly_sample_store(&samples, &colors, i, &(fly_point){.normal = {0, 0, 1}, .material = material}, to_eye);
    }
    light.power = fly_splat(1);
    fly_shade(&(fly_shading){&samples, 1, false, &light, NULL, &colors, .after = &colors});
    return colors.rgb[0][0];
}

static float shaded(fly_material material, fly_placed_light light)
{
    return shaded_from(material, light, fly_v3(0, 0, 1));
}

/* Appendix B of the glTF 2.0 specification, for a normal along Z, times pi and the light's cosine. */
static double gltf_reflectance(fly_material material, fly_vec3 l, fly_vec3 v)
{
    const fly_vec3 h = fly_unit(fly_add(l, v));
    const double a2 = pow(material.roughness, 4), color = material.color.x, edge = pow(1 - fly_dot(v, h), 5);
    const double d = a2 / pow(h.z * h.z * (a2 - 1) + 1, 2);
    const double lobe = d * 0.5 / (l.z * sqrt(a2 + (1 - a2) * v.z * v.z) + v.z * sqrt(a2 + (1 - a2) * l.z * l.z));
    const double fresnel = 0.04 + 0.96 * edge;
    return l.z * (material.metallic > 0 ? lobe * (color + (1 - color) * edge) : (1 - fresnel) * color + fresnel * lobe);
}

static void the_material_model_is_gltfs_from_any_side(void **state)
{
    (void)state;
    uint64_t random = 5;
    for (int round = 0; round < 400; round++) {
        const fly_material material = {fly_splat(0.05f + 0.9f * fly_random_unit(&random)),
                                       .metallic = (float)(round % 2),
                                       .roughness = 0.3f + 0.7f * fly_random_unit(&random), .specular = 1};
        fly_vec3 ways[2];
        for (int k = 0; k < 2; k++) {
            const float angle = 2 * FLY_PI * fly_random_unit(&random);
            ways[k] = fly_unit(fly_v3(cosf(angle), sinf(angle), 0.1f * expf(4 * fly_random_unit(&random))));
        }
        const double expected = gltf_reflectance(material, ways[0], ways[1]);
        assert_near(shaded_from(material, (fly_placed_light){.position = ways[0]}, ways[1]), expected, 0.01 * expected);
    }
}

/* KHR_materials_specular, ior, sheen and clearcoat, as their specifications layer them. Sheen dims the base by its
 * albedo, which is integrated here. */
static double layered_reflectance(fly_material material, fly_vec3 l, fly_vec3 v)
{
    const double power = pow(material.sheen_roughness, -2), grazing = pow(1 - fly_dot(v, fly_unit(fly_add(l, v))), 5);
    double sheen = 0, albedo = 0;
    for (int i = -1; i < 2000; i++) {
        const fly_vec3 point = fly_spiral_point(fly_maxi(i, 0), 4000),
                       way = i < 0 ? l : fly_v3(point.x, point.z, point.y);
        const double cosine = fly_unit(fly_add(way, v)).z;
        const double lobe = (2 + power) * pow(1 - cosine * cosine, power / 2) / (8 * (way.z + v.z - way.z * v.z));
        *(i < 0 ? &sheen : &albedo) += material.sheen.x * lobe * way.z / (i < 0 ? 1 : 1000);
    }
    const double head_on = fmin(pow((material.ior - 1) / (material.ior + 1), 2) * (1 + material.specular_offset.x), 1);
    const double fresnel = material.specular * (head_on + (1 - head_on) * grazing);
    const double coat = material.clearcoat * (0.04 + 0.96 * pow(1 - v.z, 5));
    fly_material mirror = {fly_splat(1), .metallic = 1, .roughness = material.roughness};
    const double base = l.z * (1 - fresnel) * material.color.x + fresnel * gltf_reflectance(mirror, l, v);
    mirror.roughness = material.clearcoat_roughness;
    return (1 - coat) * (sheen + (1 - albedo) * base) + coat * gltf_reflectance(mirror, l, v);
}

static void the_layers_are_those_of_gltfs_extensions(void **state)
{
    (void)state;
    uint64_t random = 6;
    for (int round = 0; round < 60; round++) {
        float u[12];
        for (size_t k = 0; k < FLY_COUNT(u); k++) {
            u[k] = fly_random_unit(&random);
        }
        const fly_material material = {fly_splat(0.1f * u[0]),
                                       .roughness = 0.3f + 0.7f * u[1],
                                       .specular = u[2],
                                       .specular_offset = fly_splat(3 * u[3] - 1),
                                       .ior = 1 + u[4],
                                       .clearcoat = (float)(round % 2),
                                       .clearcoat_roughness = 0.3f + 0.5f * u[5],
                                       .sheen = fly_splat(round % 3 ? u[6] : 0),
                                       .sheen_roughness = 0.3f + 0.7f * u[7]};
        const fly_vec3 l = fly_direction(2.6f * u[8] - 1.3f, u[9]), v = fly_direction(2.6f * u[10] - 1.3f, -u[11]);
        const double expected = layered_reflectance(material, l, v);
        assert_near(shaded_from(material, (fly_placed_light){.position = l}, v), expected, 0.03 * expected);
    }
}

static void the_faithful_curve_shows_a_lit_colour_as_given(void **state)
{
    (void)state;
    uint64_t random = 9;
    for (int round = 0; round < 300; round++) {
        const fly_vec3 shade = fly_v3(fly_random_unit(&random), fly_random_unit(&random), fly_random_unit(&random));
        const fly_material given = {fly_mul(shade, shade), .roughness = 1};
        const fly_vec3 shown = toned(FLY_TONE_FAITHFUL, fly_tone_material(FLY_TONE_FAITHFUL, given).color);
        assert_true(fly_color_difference(fly_lab_from_linear(shown), fly_lab_from_linear(given.color)) < 4);
    }
}

static void lights_have_their_stated_units(void **state)
{
    (void)state;
    assert_near(shaded(fly_clay(), (fly_placed_light){.position = {0, 0.6f, 0.8f}}), 0.8, 1e-5);
    assert_near(shaded(fly_clay(), (fly_placed_light){.type = FLY_LIGHT_POINT, .position = {0, 0, 2}}), 0.25, 1e-4);
    assert_near(shaded(fly_clay(), (fly_placed_light){.type = FLY_LIGHT_AMBIENT}), 1, 1e-5);
    fly_placed_light spot = {
        .type = FLY_LIGHT_SPOT, .position = {0, 0, 1}, .aim = {0, 0.6f, -0.8f}, .cos_inner = 0.9f, .cos_outer = 0.7f};
    assert_near(shaded(fly_clay(), spot), 0.25, 1e-3);
}

static void metal_reflects_its_colour(void **state)
{
    (void)state;
    fly_material metal = {.color = {0.8f, 0.6f, 0.2f}, .metallic = 1, .roughness = 0.5f, .specular = 1};
    assert_near(shaded(metal, (fly_placed_light){.type = FLY_LIGHT_AMBIENT}), 0.8, 1e-4);
    /* Head-on, GGX gives F / (4 a^2), with a the roughness squared. */
    assert_near(shaded(metal, (fly_placed_light){.position = {0, 0, 1}}), 0.8 / (4 * 0.0625), 2e-3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_width_gives_the_bits_that_scalar_does),
        cmocka_unit_test(the_figure_curve_is_a_power_and_keeps_hue),
        cmocka_unit_test(the_neutral_curve_is_khronos),
        cmocka_unit_test(agx_and_aces_are_those_of_their_tools),
        cmocka_unit_test(the_solver_scores_the_luminance_that_is_shown),
        cmocka_unit_test(the_material_model_is_gltfs_from_any_side),
        cmocka_unit_test(the_layers_are_those_of_gltfs_extensions),
        cmocka_unit_test(the_faithful_curve_shows_a_lit_colour_as_given),
        cmocka_unit_test(lights_have_their_stated_units),
        cmocka_unit_test(metal_reflects_its_colour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
