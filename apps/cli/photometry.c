#include "cli/photometry.h"

#include "cli/terminal.h"

static json_t *describe_fixture(const fly_scene *scene, const fly_fixture_photometry *fixture, const fly_light *light)
{
    const bool is_spot = light->type == FLY_LIGHT_SPOT;
    return json_pack("{ss so so so so so* so*}", "name", fixture->name, "lumens", fly_json_float(fixture->lumens),
                     "watts", fly_json_float(fixture->watts), "candela", fly_json_float(light->candela), "position",
                     fly_json_double3(fly_scene_to_file(scene, light->position)), "aim",
                     is_spot ? fly_json_double3(fly_scene_to_file(scene, light->target)) : NULL, "cone_degrees",
                     is_spot ? fly_json_float(light->outer_degrees) : NULL);
}

static json_t *describe_surface(const fly_surface_photometry *surface)
{
    return json_pack("{ss so so so so so so}", "name", surface->name, "square_metres", fly_json_float(surface->area),
                     "mean_lux", fly_json_float(surface->mean), "least_lux", fly_json_float(surface->least),
                     "greatest_lux", fly_json_float(surface->greatest), "bounced_lux", fly_json_float(surface->bounced),
                     "spread", fly_json_float(surface->spread));
}

json_t *cli_photometry_describe(const fly_scene *scene, const fly_job_result *result)
{
    const fly_photometry *photometry = result->photometry;
    if (!photometry) {
        return NULL;
    }
    json_t *fixtures = json_array(), *surfaces = json_array();
    for (size_t i = 0; i < photometry->fixture_count; i++) {
        json_array_append_new(fixtures, describe_fixture(scene, &photometry->fixtures[i], &result->rig->lights[i]));
    }
    for (size_t i = 0; i < photometry->surface_count; i++) {
        json_array_append_new(surfaces, describe_surface(&photometry->surfaces[i]));
    }
    return json_pack("{so so so so}", "lumens", fly_json_float(photometry->lumens), "watts",
                     fly_json_float(photometry->watts), "fixtures", fixtures, "surfaces", surfaces);
}

static void print_fixture(const fly_scene *scene, const fly_fixture_photometry *fixture, const fly_light *light)
{
    const fly_double3 place = fly_scene_to_file(scene, light->position), aim = fly_scene_to_file(scene, light->target);
    g_autofree char *cone = light->type == FLY_LIGHT_SPOT
                                ? g_strdup_printf(", cone of %.0f degrees towards %.2f, %.2f, %.2f",
                                                  (double)light->outer_degrees, aim.x, aim.y, aim.z)
                                : g_strdup("");
    cli_say("  %-8s %.0f lm, %.1f W at %.2f, %.2f, %.2f%s", fixture->name, (double)fixture->lumens,
            (double)fixture->watts, place.x, place.y, place.z, cone);
}

void cli_photometry_print(const fly_scene *scene, const fly_job_result *result)
{
    const fly_photometry *photometry = result->photometry;
    for (size_t i = 0; i < photometry->fixture_count; i++) {
        print_fixture(scene, &photometry->fixtures[i], &result->rig->lights[i]);
    }
    cli_say("  %-8s %.0f lm, %.1f W", "total", (double)photometry->lumens, (double)photometry->watts);
    for (size_t i = 0; i < photometry->surface_count; i++) {
        const fly_surface_photometry *surface = &photometry->surfaces[i];
        cli_say("  %-8s mean %.1f lx, least %.1f, greatest %.1f, spread %.2f, on %.1f square metres", surface->name,
                (double)surface->mean, (double)surface->least, (double)surface->greatest, (double)surface->spread,
                (double)surface->area);
    }
}
