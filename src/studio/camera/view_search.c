/* Scores coarse pictures from all round. The measures of a view follow Secord, Lu, Finkelstein, Singh and Nealen,
 * "Perceptual Models of Viewpoint Preference"; docs/methods.md has the score. */
#include "core/surface/mesh.h"
#include "studio/camera/auto_camera.h"
#include "studio/camera/parts.h"
#include "studio/scene/model/covariance.h"
#include "studio/scene/upright.h"

#include <string.h>

enum { SIDE = 32, BLOCK = 4, MOST_POINTS = 8192, AZIMUTHS = 20, MOLECULE_VIEWS = 56, MOST_VIEWS = 72 };
enum { FEWEST_SCANNED = 500 /* triangles */ };

typedef struct candidate {
    fly_view_axes view_axes;
    float preference; /* for its direction, whatever it shows */
    float area, detail, solidity, fineness;
    float facing, bulge;         /* from -1 to 1: for backs or fronts of faces; for a hollow or a convex surface */
    float parts[FLY_MOST_PARTS]; /* the area of each */
} candidate;

typedef struct view_search {
    const fly_tracer *tracer;
    const fly_scene *scene;
    GArray *points; /* a sample of a molecule's, if it has no up; otherwise NULL */
    fly_part_map parts;
    float depth; /* from 0 for a flat subject to 1 */
    candidate views[MOST_VIEWS];
    int count;
} view_search;

static GArray *sample_points(const fly_geometry *geometry)
{
    GArray *points = g_array_new(FALSE, FALSE, sizeof(fly_vec3));
    size_t total = geometry->sphere_count, next = 0;
    for (size_t m = 0; m < geometry->mesh_count; m++) {
        total += geometry->meshes[m].is_scenery ? 0 : geometry->meshes[m].vertex_count;
    }
    const size_t step = (total / MOST_POINTS) | 1;
    for (size_t m = 0; m < geometry->mesh_count; m++) {
        const size_t count = geometry->meshes[m].is_scenery ? 0 : geometry->meshes[m].vertex_count;
        for (; next < count; next += step) {
            g_array_append_vals(points, (fly_vec3[]){fly_mesh_vertex(&geometry->meshes[m], next)}, 1);
        }
        next -= count;
    }
    for (; next < geometry->sphere_count; next += step) {
        g_array_append_vals(points, &geometry->spheres[next].center, 1);
    }
    return points;
}

/* Returns the standard deviation along each. */
static fly_vec3 find_axes(const GArray *points, fly_vec3 flattened, fly_vec3 axes[3])
{
    fly_covariance covariance = {0};
    float deviations[3];
    for (guint i = 0; i < points->len; i++) {
        const fly_vec3 point = *FLY_AT(points, fly_vec3, i);
        fly_covariance_add(&covariance, fly_along(point, flattened, -fly_dot(point, flattened)));
    }
    fly_covariance_axes(&covariance, axes, deviations);
    return fly_load3(deviations);
}

/* An axis has no sign of its own; this gives it one that does not depend on rounding. */
static fly_vec3 signed_like(fly_vec3 axis, fly_vec3 like)
{
    return fly_scale(axis, copysignf(1.0f, fly_dot(axis, like)));
}

fly_view_axes fly_view_axes_from_points(fly_vec3 back, const GArray *points)
{
    fly_vec3 axes[3], right, up;
    find_axes(points, back, axes);
    fly_tangents(back, &right, &up);
    return (fly_view_axes){back, fly_unit_or(fly_cross(back, signed_like(axes[0], fly_v3(0.9f, 0.3f, 0.2f))), up)};
}

/* Half the width of the subject's box along a direction. */
static float half_extent(const view_search *search, fly_vec3 along)
{
    return fly_dot(fly_scene_half_size(search->scene), fly_max3(along, fly_scale(along, -1.0f)));
}

/* Rays go in square blocks, which Embree traces together. */
static int ray_number(int x, int y)
{
    return (y / BLOCK * (SIDE / BLOCK) + x / BLOCK) * BLOCK * BLOCK + y % BLOCK * BLOCK + x % BLOCK;
}

/* Gives the width and height of a pixel. The grid is a little askew, so that no straight edge runs along it. */
static void trace_view(const view_search *search, fly_view_axes view_axes, fly_intersection *intersections,
                       float pixel[2])
{
    const fly_vec3 right = fly_unit(fly_cross(view_axes.up, view_axes.back)), up = fly_cross(view_axes.back, right);
    pixel[0] = 2.0f * fly_minf(half_extent(search, right), 1.0f) / SIDE;
    pixel[1] = 2.0f * fly_minf(half_extent(search, up), 1.0f) / SIDE;
    fly_ray rays[SIDE * SIDE];
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            const float across = (float)x + ((float)y + 0.5f) / SIDE - 0.5f * SIDE;
            const float upwards = (float)y + 1.0f - ((float)x + 0.5f) / SIDE - 0.5f * SIDE;
            const fly_vec3 place = fly_along(fly_scale(right, across * pixel[0]), up, upwards * pixel[1]);
            rays[ray_number(x, y)] =
                (fly_ray){fly_along(place, view_axes.back, 1.1f), fly_scale(view_axes.back, -1.0f), 2.2f};
        }
    }
    fly_tracer_intersect(search->tracer, rays, FLY_COUNT(rays), intersections);
    for (fly_intersection *intersection = intersections; intersection < intersections + FLY_COUNT(rays);
         intersection++) {
        const bool is_seen =
            intersection->distance < INFINITY && !fly_scene_mesh_is_backdrop(search->scene, intersection->hit.mesh);
        intersection->distance = is_seen ? intersection->distance : INFINITY;
    }
}

static const fly_intersection *intersection_at(const fly_intersection *intersections, int x, int y)
{
    static const fly_intersection nothing = {.distance = INFINITY};
    return x < 0 || y < 0 || x >= SIDE || y >= SIDE ? &nothing : &intersections[ray_number(x, y)];
}

/* From 0 to 1: how much of an edge lies between two neighbouring pixels. */
static float edge_between(const fly_intersection *a, const fly_intersection *b, float spacing)
{
    if (a->distance == INFINITY || b->distance == INFINITY) {
        return a->distance < INFINITY || b->distance < INFINITY ? 1.0f : 0.0f;
    }
    const float step = fabsf(fly_dot(fly_sub(a->hit.position, b->hit.position), a->normal)) / spacing;
    return fly_minf(fly_maxf(fly_distance(a->normal, b->normal), 0.5f * step), 1.0f);
}

/* Modellers and scanners spend their triangles where there is most to see, such as on a face or a dial. */
static float fineness_at(const fly_scene *scene, const fly_hit *hit)
{
    if (hit->mesh == FLY_SPHERES || scene->model.molecule) {
        return 0.0f;
    }
    const fly_mesh *mesh = &scene->geometry.meshes[hit->mesh];
    const uint32_t *corners = mesh->indices + 3 * (size_t)hit->primitive;
    const fly_vec3 first = fly_mesh_vertex(mesh, corners[0]);
    const fly_vec3 normal =
        fly_cross(fly_sub(fly_mesh_vertex(mesh, corners[1]), first), fly_sub(fly_mesh_vertex(mesh, corners[2]), first));
    return -0.25f * logf(fly_dot(normal, normal) + 1e-14f);
}

/* Also turns the normals towards the camera. Those of a convex surface lean away from its middle. */
static void measure_side(const fly_scene *scene, fly_intersection *intersections, candidate *view)
{
    const fly_vec3 back = view->view_axes.back;
    fly_vec3 places = {0}, normals = {0};
    float count = 1e-6f, squares = 0.0f, products = 0.0f;
    for (fly_intersection *at = intersections; at < intersections + (size_t)SIDE * SIDE; at++) {
        if (at->distance < INFINITY) {
            const bool is_mirrored =
                at->hit.mesh != FLY_SPHERES && FLY_AT(scene->parts, fly_part, at->hit.mesh)->is_mirrored;
            view->facing += (fly_dot(at->normal, back) > 0.0f) != is_mirrored ? 1.0f : -1.0f;
            at->normal = signed_like(at->normal, back);
            const fly_vec3 place = fly_along(at->hit.position, back, -fly_dot(at->hit.position, back));
            places = fly_add(places, place), normals = fly_add(normals, at->normal);
            squares += fly_dot(place, place), products += fly_dot(place, at->normal);
            count++;
        }
    }
    const float spread = sqrtf(fly_maxf(squares - fly_dot(places, places) / count, 1e-12f) * count);
    view->facing /= count;
    view->bulge = fly_clampf(4.0f * (products - fly_dot(places, normals) / count) / spread, -1.0f, 1.0f);
}

static void measure(void *context, int number, int worker)
{
    (void)worker;
    view_search *search = context;
    candidate *view = &search->views[number];
    fly_intersection intersections[SIDE * SIDE];
    float pixel[2];
    fly_covariance normals = {0};
    trace_view(search, view->view_axes, intersections, pixel);
    measure_side(search->scene, intersections, view);
    for (int y = 0; y <= SIDE; y++) {
        for (int x = 0; x <= SIDE; x++) {
            const fly_intersection *intersection = intersection_at(intersections, x, y);
            view->detail += pixel[1] * edge_between(intersection, intersection_at(intersections, x - 1, y), pixel[0]) +
                            pixel[0] * edge_between(intersection, intersection_at(intersections, x, y - 1), pixel[1]);
            if (intersection->distance < INFINITY) {
                const int part =
                    fly_part_at(&search->parts, &intersection->hit, fly_scale(view->view_axes.back, -1.0f));
                view->parts[MAX(part, 0)] += part >= 0 ? pixel[0] * pixel[1] : 0.0f;
                view->area += pixel[0] * pixel[1];
                view->fineness += fineness_at(search->scene, &intersection->hit);
                fly_covariance_add(&normals, intersection->normal);
            }
        }
    }
    fly_vec3 axes[3];
    float deviations[3];
    fly_covariance_axes(&normals, axes, deviations);
    view->fineness /= (float)MAX(normals.count, 1);
    view->solidity = (deviations[0] + 0.2f) * (deviations[1] + 0.2f);
}

/* How likely each side is to be the front, as a logarithm: by the format's habit, and by the shape. */
static void weigh_fronts(const fly_scene *scene, float weights[4])
{
    const bool is_volume = !isnan(scene->model.value_range[0]);
    const bool is_turned =
        fly_dot(fly_scene_direction_from_file(scene, scene->model.up), fly_v3(0.0f, 1.0f, 0.0f)) < 0.9f;
    const float otherwise = is_volume ? 0.01f : is_turned ? 0.6f : scene->model.is_up_unstated ? 0.3f : 0.2f;
    float probabilities[FLY_ORIENTATIONS] = {0};
    if (scene->has_front_chances) {
        memcpy(probabilities + FLY_UPRIGHT, scene->front_chances, sizeof scene->front_chances);
    } else if (!is_volume && !scene->model.molecule) {
        fly_estimate_orientation(scene, probabilities);
    }
    for (int k = 0; k < 4; k++) {
        weights[k] = logf((probabilities[FLY_UPRIGHT + k] + 0.08f) * (k == 0 ? 1.0f : otherwise));
    }
}

/* People draw things from the front, a little turned and a little above. A flat thing is best seen squarely. */
static void add_upright_view(view_search *search, const float fronts[4], float azimuth, float elevation)
{
    const fly_vec3 level = fly_direction(fly_radians(azimuth), 0.0f);
    const float raised = (elevation - 12.0f) / 60.0f;
    float preference = -INFINITY;
    for (int k = 0; k < 4; k++) {
        const fly_vec3 front = fly_side_direction(fly_orientation_front(FLY_UPRIGHT + k));
        const float turn = atan2f(fly_cross(front, level).y, fly_dot(front, level));
        const float aside =
            cosf(fabsf(turn) - search->depth * fly_radians(25.0f)) + (turn > 0.0f ? 0.1f * search->depth : 0.0f);
        preference = fly_maxf(preference, 0.5f * fronts[k] + aside);
    }
    const fly_vec3 back = fly_direction(fly_radians(azimuth), fly_radians(elevation));
    search->views[search->count++] =
        (candidate){{back, elevation < 90.0f ? fly_v3(0.0f, 1.0f, 0.0f) : fly_scale(level, -1.0f)},
                    .preference = preference - search->depth * raised * raised};
}

static void list_upright_views(view_search *search)
{
    search->depth = fly_clampf(fly_scene_thinness(search->scene) / 0.1f - 1.0f, 0.0f, 1.0f);
    float fronts[4];
    weigh_fronts(search->scene, fronts);
    for (int a = 0; a < AZIMUTHS; a++) {
        const float azimuth =
            90.0f * floorf((float)a / 5.0f) + (const float[]){0.0f, 22.0f, 37.0f, 53.0f, 68.0f}[a % 5];
        for (int e = 0; e < 3; e++) {
            add_upright_view(search, fronts, azimuth, (const float[]){10.0f, 25.0f, 42.0f}[e]);
        }
        for (int e = 0; a % 5 == 0 && search->depth < 1.0f && e < 2; e++) {
            add_upright_view(search, fronts, azimuth, 90.0f * (float)e);
        }
    }
}

/* The broadest side comes first, and keeps its place unless another is clearly better. A long molecule is not seen
 * end-on. */
static void list_free_views(view_search *search)
{
    fly_vec3 axes[3];
    const fly_vec3 spread = find_axes(search->points, fly_splat(0.0f), axes);
    const fly_vec3 broadest = signed_like(axes[2], fly_v3(0.2f, 0.3f, 0.9f));
    for (int d = -2; d < MOLECULE_VIEWS; d++) {
        const fly_vec3 p = d < 0 ? fly_v3(0.0f, d == -2 ? 1.0f : -1.0f, 0.0f) : fly_spiral_point(d, MOLECULE_VIEWS);
        const fly_vec3 back = fly_along(fly_along(fly_scale(broadest, p.y), axes[0], p.x), axes[1], p.z);
        fly_vec3 right, up;
        fly_tangents(back, &right, &up);
        const float end_on = p.x * p.x * (1.0f - spread.y / fly_maxf(spread.x, 1e-9f));
        search->views[search->count++] = (candidate){{back, up}, .preference = d == -2 ? 0.08f : -end_on};
    }
}

/* From 0 to 1. Each part counts by the root of its size, and by the root of the share of it that shows. */
static float parts_shown(const candidate *view, const float most[FLY_MOST_PARTS])
{
    float shown = 1e-9f, all = 1e-9f;
    for (int p = 0; p < FLY_MOST_PARTS; p++) {
        shown += sqrtf(view->parts[p]);
        all += sqrtf(most[p]);
    }
    return shown / all;
}

/* Whether it shows only fronts of faces from one side and only backs from another, as a scan of a relief does. */
static bool is_open_scan(const view_search *search)
{
    float least = 0.0f, greatest = 0.0f;
    for (const candidate *view = search->views; view < search->views + search->count; view++) {
        if (view->view_axes.back.y < 0.2f && view->area > 0.05f) {
            least = fly_minf(least, view->facing);
            greatest = fly_maxf(greatest, view->facing);
        }
    }
    return search->scene->model.is_up_unstated && search->scene->facts.triangle_count >= FEWEST_SCANNED &&
           least < -0.85f && greatest > 0.85f;
}

static const candidate *best_of(const view_search *search)
{
    float most[FLY_MOST_PARTS] = {0}, best = -INFINITY;
    for (int v = 0; v < search->count; v++) {
        for (int p = 0; p < FLY_MOST_PARTS; p++) {
            most[p] = fly_maxf(most[p], search->views[v].parts[p]);
        }
    }
    const bool has_sides = is_open_scan(search);
    const candidate *chosen = search->views;
    for (const candidate *view = search->views; view < search->views + search->count; view++) {
        const float shape = 0.25f * logf(view->area + 1e-12f) + 0.45f * logf(view->detail + 1e-12f) +
                            0.4f * search->depth * logf(view->solidity) + 0.3f * view->fineness;
        const float foreshortening =
            search->points ? 0.0f : 0.3f * logf(half_extent(search, view->view_axes.back) + 0.2f);
        /* Scanners wind faces either way, so a bulge outweighs the winding, but not that and the format's front. */
        const float side = has_sides ? 0.6f * view->facing + 0.85f * view->bulge : 0.0f;
        const float score = view->preference + side + shape + logf(parts_shown(view, most)) - foreshortening;
        chosen = score > best ? view : chosen;
        best = fly_maxf(score, best);
    }
    return chosen;
}

fly_view_axes fly_search_view(const fly_tracer *tracer)
{
    const fly_scene *scene = fly_tracer_scene(tracer);
    const bool has_up = !scene->model.molecule || fly_length(scene->options.up) > 0.0f;
    g_autoptr(GArray) points = has_up ? NULL : sample_points(&scene->geometry);
    g_autofree view_search *search = g_new0(view_search, 1);
    search->tracer = tracer, search->scene = scene, search->points = points;
    fly_part_map_init(&search->parts, scene);
    (has_up ? list_upright_views : list_free_views)(search);
    fly_workers_run(scene->options.workers, measure, search, search->count);
    fly_part_map_clear(&search->parts);
    const fly_view_axes best = best_of(search)->view_axes;
    return has_up ? best : fly_view_axes_from_points(best.back, points);
}
