/* Every call to Embree is in this file. */
#include "studio/render/cpu/tracer.h"

#include "studio/scene/scene.h"

#include <string.h>

/* Embree 3 keeps a query's options in its context. Embree 4 takes them apart, as arguments. */
#if FLY_EMBREE == 3
#include <embree3/rtcore.h>
#define FILTER_FOR_EACH_QUERY RTC_SCENE_FLAG_CONTEXT_FILTER_FUNCTION
typedef struct RTCIntersectContext query_context;

static void intersect_packet(const int *valid, RTCScene bvh, query_context *context, bool is_coherent,
                             RTCFilterFunctionN filter, struct RTCRayHit16 *packet)
{
    rtcInitIntersectContext(context);
    context->flags = is_coherent ? RTC_INTERSECT_CONTEXT_FLAG_COHERENT : RTC_INTERSECT_CONTEXT_FLAG_INCOHERENT;
    context->filter = filter;
    rtcIntersect16(valid, bvh, context, packet);
}

static void occlude_packet(const int *valid, RTCScene bvh, struct RTCRay16 *packet)
{
    query_context context;
    rtcInitIntersectContext(&context);
    rtcOccluded16(valid, bvh, &context, packet);
}
#else
#include <embree4/rtcore.h>
#define FILTER_FOR_EACH_QUERY RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS
typedef struct RTCRayQueryContext query_context;

static void intersect_packet(const int *valid, RTCScene bvh, query_context *context, bool is_coherent,
                             RTCFilterFunctionN filter, struct RTCRayHit16 *packet)
{
    struct RTCIntersectArguments arguments;
    rtcInitRayQueryContext(context);
    rtcInitIntersectArguments(&arguments);
    arguments.flags = (is_coherent ? RTC_RAY_QUERY_FLAG_COHERENT : RTC_RAY_QUERY_FLAG_INCOHERENT) |
                      (filter ? RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER : RTC_RAY_QUERY_FLAG_NONE);
    arguments.context = context;
    arguments.filter = filter;
    rtcIntersect16(valid, bvh, packet, &arguments);
}

static void occlude_packet(const int *valid, RTCScene bvh, struct RTCRay16 *packet)
{
    rtcOccluded16(valid, bvh, packet, NULL);
}
#endif

enum { PACKET = 16, MANY_TRIANGLES = 20000 };

#define TOGETHER 0.08f /* in the scene's radii, and in radians */

struct fly_tracer {
    const fly_scene *scene;
    RTCDevice device;
    RTCScene bvh;
    const fly_tracer *base; /* has the scene's first meshes, and its spheres; or NULL */
    enum RTCBuildQuality quality;
};

/* Rays pass the holes of a cut-out, and light passes all that is mostly see-through. */
static bool stops(fly_opacity opacity, bool for_light)
{
    return for_light ? opacity.alpha * (1.0f - opacity.transmission) >= 0.5f : opacity.alpha > 0.004f;
}

static void filter(const struct RTCFilterFunctionNArguments *call, bool for_light)
{
    /* Each member of a hit is a row of N. */
    const float *floats = (const float *)call->hit;
    const uint32_t *numbers = (const uint32_t *)call->hit;
#define AT(member) (offsetof(struct RTCHit, member) / sizeof(float) * call->N + i)
    for (size_t i = 0; i < call->N; i++) {
        if (call->valid[i]) {
            fly_hit hit = {
                .mesh = numbers[AT(geomID)], .primitive = numbers[AT(primID)], .u = floats[AT(u)], .v = floats[AT(v)]};
            call->valid[i] = stops(fly_scene_opacity(call->geometryUserPtr, &hit), for_light) ? -1 : 0;
        }
    }
}

static void filter_camera_ray(const struct RTCFilterFunctionNArguments *call)
{
    filter(call, false);
}

static void filter_shadow_ray(const struct RTCFilterFunctionNArguments *call)
{
    filter(call, true);
}

static void pass_light(const struct RTCFilterFunctionNArguments *call)
{
    memset(call->valid, 0, call->N * sizeof *call->valid);
}

static void attach(const fly_tracer *tracer, RTCGeometry geometry, size_t id)
{
    rtcSetGeometryBuildQuality(geometry, tracer->quality);
    rtcCommitGeometry(geometry);
    rtcAttachGeometryByID(tracer->bvh, geometry, (unsigned)id);
    rtcReleaseGeometry(geometry);
}

/* Then its rays need no look at each hit. */
static bool has_even_alpha(const fly_part *part)
{
    const fly_model_material *material = part->material;
    const fly_texture *color_map = material->maps[FLY_COLOR_MAP].texture;
    return material->alpha_mode == FLY_OPAQUE ||
           !(part->shape->colors || material->maps[FLY_ALPHA_MAP].texture || (color_map && color_map->has_alpha));
}

static void add_mesh(const fly_tracer *tracer, size_t index)
{
    const fly_mesh *mesh = &tracer->scene->geometry.meshes[index];
    RTCGeometry geometry = rtcNewGeometry(tracer->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, mesh->positions, 0,
                               sizeof(fly_vec3), mesh->vertex_count);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, mesh->indices, 0,
                               3 * sizeof(uint32_t), mesh->triangle_count);
    const fly_part *part = FLY_AT(tracer->scene->parts, fly_part, index);
    const fly_model_material *material = part->material;
    const bool is_even = !material->maps[FLY_TRANSMISSION_MAP].texture && has_even_alpha(part);
    const fly_opacity opacity = is_even && mesh->triangle_count > 0
                                    ? fly_scene_opacity(tracer->scene, &(fly_hit){.mesh = (uint32_t)index})
                                    : (fly_opacity){0};
    const bool is_clear = material->factors.transmission > 0.5f && !material->maps[FLY_TRANSMISSION_MAP].texture;
    rtcSetGeometryUserData(geometry, (void *)tracer->scene);
    if (material->alpha_mode != FLY_OPAQUE && !stops(opacity, false)) {
        rtcSetGeometryIntersectFilterFunction(geometry, filter_camera_ray);
    }
    if (!fly_material_is_opaque(material) && !stops(opacity, true)) {
        rtcSetGeometryOccludedFilterFunction(geometry, is_even || is_clear ? pass_light : filter_shadow_ray);
    }
    if (part->shape->sides == FLY_HULL) {
        rtcSetGeometryOccludedFilterFunction(geometry, pass_light);
    }
    attach(tracer, geometry, index);
}

static fly_tracer *build(fly_tracer plan, fly_error *error)
{
    const fly_scene *scene = plan.scene;
    const fly_geometry *geometry = &scene->geometry;
    fly_tracer *tracer = g_memdup2(&plan, sizeof plan);
    tracer->bvh = tracer->device ? rtcNewScene(tracer->device) : NULL;
    if (tracer->bvh) {
        rtcSetSceneFlags(tracer->bvh,
                         FILTER_FOR_EACH_QUERY |
                             (scene->facts.triangle_count > 20000000 ? RTC_SCENE_FLAG_COMPACT : RTC_SCENE_FLAG_NONE));
        for (size_t m = plan.base ? plan.base->scene->geometry.mesh_count : 0; m < geometry->mesh_count; m++) {
            add_mesh(tracer, m);
        }
        if (geometry->sphere_count > 0 && !plan.base) {
            RTCGeometry spheres = rtcNewGeometry(tracer->device, RTC_GEOMETRY_TYPE_SPHERE_POINT);
            rtcSetSharedGeometryBuffer(spheres, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT4, geometry->spheres, 0,
                                       sizeof(fly_sphere), geometry->sphere_count);
            attach(tracer, spheres, geometry->mesh_count);
        }
        rtcSetSceneBuildQuality(tracer->bvh, tracer->quality);
        rtcCommitScene(tracer->bvh);
    }
    enum RTCError failure = rtcGetDeviceError(tracer->device);
    if (!tracer->bvh || failure != RTC_ERROR_NONE) {
        fly_error_set(error, FLY_ERROR_MEMORY, "Embree cannot prepare the scene (%s)",
                      failure == RTC_ERROR_OUT_OF_MEMORY ? "out of memory" : "internal error");
        fly_tracer_destroy(tracer);
        return NULL;
    }
    return tracer;
}

static fly_tracer *create(const fly_scene *scene, int thread_count, enum RTCBuildQuality quality, fly_error *error)
{
    g_autofree char *settings = g_strdup_printf("threads=%d", MIN(thread_count, (int)g_get_num_processors()));
    return build((fly_tracer){scene, rtcNewDevice(settings), NULL, NULL, quality}, error);
}

/* A better tree takes over twice as long to build. One picture does not repay that for a dense scan, nor does one frame
 * of an animation. Parts that overlap, as in a car, need it most. */
fly_tracer *fly_tracer_create(const fly_scene *scene, int thread_count, fly_error *error)
{
    const size_t most = scene->geometry.mesh_count > 4 || scene->model.molecule ? 2000000 : 100000;
    const bool repays = scene->facts.triangle_count <= most && scene->clip == FLY_NONE;
    return create(scene, thread_count, repays ? RTC_BUILD_QUALITY_MEDIUM : RTC_BUILD_QUALITY_LOW, error);
}

fly_tracer *fly_tracer_create_for_film(const fly_scene *scene, int thread_count, fly_error *error)
{
    return create(scene, thread_count, RTC_BUILD_QUALITY_MEDIUM, error);
}

fly_tracer *fly_tracer_create_over(const fly_tracer *base, const fly_scene *scene, fly_error *error)
{
    rtcRetainDevice(base->device);
    return build((fly_tracer){scene, base->device, NULL, base, RTC_BUILD_QUALITY_LOW}, error);
}

void fly_tracer_destroy(fly_tracer *tracer)
{
    if (tracer) {
        g_clear_pointer(&tracer->bvh, rtcReleaseScene);
        g_clear_pointer(&tracer->device, rtcReleaseDevice);
        g_free(tracer);
    }
}

const fly_scene *fly_tracer_scene(const fly_tracer *tracer)
{
    return tracer->scene;
}

void fly_tracer_bounds(const fly_tracer *tracer, fly_vec3 ends[2])
{
    ends[0] = fly_splat(INFINITY), ends[1] = fly_splat(-INFINITY);
    for (const fly_tracer *layer = tracer; layer; layer = layer->base) {
        struct RTCBounds box;
        rtcGetSceneBounds(layer->bvh, &box);
        ends[0] = fly_min3(ends[0], fly_v3(box.lower_x, box.lower_y, box.lower_z));
        ends[1] = fly_max3(ends[1], fly_v3(box.upper_x, box.upper_y, box.upper_z));
    }
}

/* Embree must never see a NaN. */
static inline bool is_sound(const fly_ray *ray)
{
    return fly_dot(ray->origin, ray->origin) + fly_dot(ray->direction, ray->direction) < 1e30f && ray->reach >= 0.0f;
}

/* Returns how many rays it took. */
static size_t pack(const fly_ray *rays, size_t count, struct RTCRay16 *packet, int *valid)
{
    count = MIN(count, PACKET);
    for (size_t i = 0; i < PACKET; i++) {
        const fly_ray *ray = &rays[i < count ? i : 0];
        valid[i] = i < count && is_sound(ray) ? -1 : 0;
        packet->org_x[i] = ray->origin.x, packet->org_y[i] = ray->origin.y, packet->org_z[i] = ray->origin.z;
        packet->dir_x[i] = ray->direction.x, packet->dir_y[i] = ray->direction.y, packet->dir_z[i] = ray->direction.z;
        packet->tnear[i] = packet->time[i] = 0.0f;
        packet->tfar[i] = ray->reach;
        packet->mask[i] = UINT32_MAX;
        packet->id[i] = packet->flags[i] = 0;
    }
    return count;
}

/* Embree's search for rays that stay together takes a third of the time if they do, and half as much again if not, as
 * after many bends in glass. */
static bool stays_together(const struct RTCRay16 *packet)
{
    const float *const rows[] = {packet->org_x, packet->org_y, packet->org_z,
                                 packet->dir_x, packet->dir_y, packet->dir_z};
    int strays = 0;
    for (size_t k = 0; k < G_N_ELEMENTS(rows); k++) {
        for (size_t i = 0; i < PACKET; i++) {
            strays |= fabsf(rows[k][i] - rows[k][0]) > TOGETHER;
        }
    }
    return !strays;
}

/* Which faces a ray passes through. */
typedef enum culling { CULL_NONE, CULL_ONE_SIDED, CULL_ALL_BACKS } culling;

typedef struct trace_context {
    query_context embree;
    const fly_scene *scene; /* of the layer that is being traced */
    bool is_camera_ray;     /* rather than light, which passes through hulls */
    bool is_coherent;
    culling culling;
} trace_context;

static inline bool is_culled(const trace_context *context, culling rule, uint32_t mesh, fly_vec3 normal,
                             fly_vec3 direction)
{
    if (mesh >= context->scene->geometry.mesh_count) {
        return false;
    }
    const fly_part *part = FLY_AT(context->scene->parts, fly_part, mesh);
    return (part->shape->sides == FLY_HULL && !context->is_camera_ray) ||
           (((rule == CULL_ALL_BACKS && part->material->thickness == 0.0f) || part->shape->sides != FLY_TWO_SIDED) &&
            (fly_dot(normal, direction) > 0.0f) != part->is_mirrored);
}

static void filter_backs(const struct RTCFilterFunctionNArguments *call)
{
    const trace_context *context = (const trace_context *)call->context;
    const float *hit = (const float *)call->hit, *ray = (const float *)call->ray;
#define RAY_AT(member) (offsetof(struct RTCRay, member) / sizeof(float) * call->N + i)
    for (size_t i = 0; i < call->N; i++) {
        if (call->valid[i] && is_culled(context, context->culling, ((const uint32_t *)call->hit)[AT(geomID)],
                                        fly_v3(hit[AT(Ng_x)], hit[AT(Ng_y)], hit[AT(Ng_z)]),
                                        fly_v3(ray[RAY_AT(dir_x)], ray[RAY_AT(dir_y)], ray[RAY_AT(dir_z)]))) {
            call->valid[i] = 0;
        }
    }
}

/* Sets the intersections of the valid rays that hit something. */
static void intersect(const fly_tracer *tracer, trace_context context, const int *valid, struct RTCRayHit16 *packet,
                      const fly_ray *rays, fly_intersection *intersections)
{
    if (tracer->base) {
        intersect(tracer->base, context, valid, packet, rays, intersections);
    }
    context.scene = tracer->scene;
    for (size_t i = 0; i < PACKET; i++) {
        packet->hit.geomID[i] = packet->hit.instID[0][i] = RTC_INVALID_GEOMETRY_ID;
    }
    intersect_packet(valid, tracer->bvh, &context.embree, context.is_coherent,
                     context.culling == CULL_NONE ? NULL : filter_backs, packet);
    for (size_t i = 0; i < PACKET; i++) {
        const uint32_t id = packet->hit.geomID[i];
        if (valid[i] && id != RTC_INVALID_GEOMETRY_ID) { /* Embree may write to the other lanes too */
            intersections[i] = (fly_intersection){
                .hit = {id == tracer->scene->geometry.mesh_count ? FLY_SPHERES : id, packet->hit.primID[i],
                        packet->hit.u[i], packet->hit.v[i],
                        fly_along(rays[i].origin, rays[i].direction, packet->ray.tfar[i]), 0.0f},
                .distance = packet->ray.tfar[i],
                .normal = fly_unit(fly_v3(packet->hit.Ng_x[i], packet->hit.Ng_y[i], packet->hit.Ng_z[i])),
            };
        }
    }
}

/* Few rays meet a back face first, so only those are traced again with a filter: past one-sided faces, and then for a
 * front face in the same place as a two-sided one. Solid glass is spared that, as half of its hits are on backs. */
static void trace_packet(const fly_tracer *tracer, trace_context context, const fly_ray *rays, size_t count,
                         fly_intersection *intersections)
{
    _Alignas(64) int valid[PACKET];
    struct RTCRayHit16 packet;
    count = pack(rays, count, &packet.ray, valid);
    context.is_coherent = context.is_camera_ray && stays_together(&packet.ray);
    for (size_t i = 0; i < count; i++) {
        intersections[i] = (fly_intersection){.distance = INFINITY};
    }
    intersect(tracer, context, valid, &packet, rays, intersections);
    bool has_back = false;
    for (size_t i = 0; i < count; i++) {
        has_back |=
            intersections[i].distance < INFINITY &&
            is_culled(&context, CULL_ALL_BACKS, intersections[i].hit.mesh, intersections[i].normal, rays[i].direction);
    }
    for (context.culling = CULL_ONE_SIDED; has_back && context.culling <= CULL_ALL_BACKS; context.culling++) {
        bool has_any = false;
        for (size_t i = 0; i < count; i++) {
            const float distance = intersections[i].distance, slack = FLY_COINCIDENT * distance + 1e-6f;
            valid[i] = -(distance < INFINITY && is_culled(&context, context.culling, intersections[i].hit.mesh,
                                                          intersections[i].normal, rays[i].direction));
            if (valid[i]) {
                has_any = true;
                packet.ray.tnear[i] = fly_maxf(distance - slack, 0.0f);
                packet.ray.tfar[i] = context.culling == CULL_ONE_SIDED ? rays[i].reach : distance + slack;
                intersections[i] =
                    context.culling == CULL_ONE_SIDED ? (fly_intersection){.distance = INFINITY} : intersections[i];
            }
        }
        if (has_any) {
            intersect(tracer, context, valid, &packet, rays, intersections);
        }
    }
}

static void trace(const fly_tracer *tracer, const fly_ray *rays, size_t count, bool is_camera_ray,
                  fly_intersection *intersections)
{
    const trace_context context = {.scene = tracer->scene, .is_camera_ray = is_camera_ray, .culling = CULL_NONE};
    for (size_t first = 0; first < count; first += PACKET) {
        trace_packet(tracer, context, rays + first, count - first, intersections + first);
    }
}

void fly_tracer_intersect(const fly_tracer *tracer, const fly_ray *rays, size_t count, fly_intersection *intersections)
{
    trace(tracer, rays, count, true, intersections);
}

void fly_tracer_pass_holes(const fly_tracer *tracer, const fly_ray *rays, size_t count, fly_intersection *intersections)
{
    for (size_t first = 0; first < count; first += PACKET) {
        bool has_hole = false;
        for (size_t i = first; i < MIN(first + PACKET, count) && !has_hole; i++) {
            const fly_hit *hit = &intersections[i].hit;
            has_hole = intersections[i].distance < INFINITY && hit->mesh != FLY_SPHERES &&
                       FLY_AT(tracer->scene->parts, fly_part, hit->mesh)->material->alpha_mode != FLY_OPAQUE &&
                       !stops(fly_scene_opacity(tracer->scene, hit), false);
        }
        trace(tracer, rays + first, has_hole ? MIN(count - first, PACKET) : 0, true, intersections + first);
    }
}

void fly_tracer_intersect_indirect(const fly_tracer *tracer, const fly_ray *rays, size_t count,
                                   fly_intersection *intersections)
{
    trace(tracer, rays, count, false, intersections);
}

void fly_tracer_occluded(const fly_tracer *tracer, const fly_ray *rays, size_t count, bool *blocked)
{
    for (size_t first = 0; first < count; first += PACKET) {
        _Alignas(64) int valid[PACKET];
        struct RTCRay16 packet;
        size_t taken = pack(rays + first, count - first, &packet, valid);
        for (const fly_tracer *layer = tracer; layer; layer = layer->base) {
            occlude_packet(valid, layer->bvh, &packet); /* as incoherent: faster even for rays to one light */
        }
        for (size_t i = 0; i < taken; i++) {
            blocked[first + i] = packet.tfar[i] < 0.0f;
        }
    }
}

/* Among many triangles a stream takes a fifth less time than packets. Embree 4 has none. */
void fly_tracer_occluded_scattered(const fly_tracer *tracer, const fly_ray *rays, size_t count, bool *blocked)
{
#if FLY_EMBREE == 3
    if (!tracer->base && tracer->scene->facts.triangle_count > MANY_TRIANGLES) {
        struct RTCRay stream[FLY_SCATTERED_RAYS];
        for (size_t i = 0; i < count; i++) {
            const fly_vec3 from = rays[i].origin, to = rays[i].direction;
            stream[i] = is_sound(&rays[i]) ? (struct RTCRay){from.x, from.y, from.z, 0.0f,          to.x,
                                                             to.y,   to.z,   0.0f,   rays[i].reach, .mask = UINT32_MAX}
                                           : (struct RTCRay){.tnear = 1.0f};
        }
        query_context context;
        rtcInitIntersectContext(&context);
        rtcOccluded1M(tracer->bvh, &context, stream, (unsigned)count, sizeof *stream);
        for (size_t i = 0; i < count; i++) {
            blocked[i] = stream[i].tfar < 0.0f;
        }
        return;
    }
#endif
    fly_tracer_occluded(tracer, rays, count, blocked);
}

static void test(void *tracer, const fly_ray *rays, size_t count, bool *blocked)
{
    fly_tracer_occluded(tracer, rays, count, blocked);
}

fly_rays fly_tracer_rays(fly_tracer *tracer)
{
    return (fly_rays){test, tracer};
}
