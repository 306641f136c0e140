#include "studio/scene/volume/contours.h"
#include "studio/scene/model/veil.h"

#include "studio/scene/model/color.h"
#include "studio/scene/model/scan.h"
#include "studio/scene/volume/body.h"
#include "studio/scene/volume/filters.h"
#include "studio/scene/volume/levels.h"

#define DUST 0.001     /* of the largest piece's volume */
#define SKIN_DUST 0.02 /* cables and pillows are larger than noise */
#define SKIN_COLOR 0xE0B89A
#define VEIL_COLOR 0xA9BDD1 /* of skin, apart from the warm colours of what is inside */
#define MAP_COLOR 0x6FA3EC
#define WALL_GAP 0.9f /* voxels */
#define VEIL 0.06f
#define MAP_VEIL 0.22f
#define ORBITAL_VEIL 0.55f

typedef struct contour {
    const char *name; /* or NULL */
    float level;
    float sign;     /* 1 if it encloses the higher values, and -1 if the lower */
    uint32_t color; /* or 0 for the usual */
    bool is_skin;
} contour;

typedef struct contourer {
    const fly_volume *volume;
    const fly_field *field;
    const float *range;
    fly_model *model;
    float signed_level; /* NAN unless it has lobes of both signs */
    float water;        /* NAN unless it is a CT */
    contour contours[FLY_MOST_LEVELS];
    int count;
} contourer;

static const struct {
    const char *name;
    float hounsfield;
    uint32_t color;
} tissues[] = {{"skin", -500.0f, SKIN_COLOR}, {"muscle", -20.0f, 0xC8685C}, {"bone", 200.0f, 0xEFE6D2}};

/* Each vertex takes the colour of the voxel round it that lies deepest in the body. */
static void color_vertices(const fly_volume *volume, const fly_field *field, fly_shape *shape)
{
    shape->colors = g_malloc_n(shape->vertex_count, sizeof *shape->colors);
    for (size_t v = 0; v < shape->vertex_count; v++) {
        fly_vec3 p = shape->positions[v];
        const float *deepest = NULL;
        for (int k = 0; k < 8; k++) {
            const float *voxel = fly_field_at(field, CLAMP((int)floorf(p.x) + (k & 1), 0, field->size[0] - 1),
                                              CLAMP((int)floorf(p.y) + (k >> 1 & 1), 0, field->size[1] - 1),
                                              CLAMP((int)floorf(p.z) + (k >> 2), 0, field->size[2] - 1));
            deepest = !deepest || *voxel > *deepest ? voxel : deepest;
        }
        fly_shape_set_color(shape, v, fly_color_from_hex(fly_volume_color(volume, (size_t)(deepest - field->values))));
    }
}

static bool is_map(const fly_volume *volume)
{
    return volume->kind == FLY_CRYSTAL_MAP || volume->kind == FLY_MICROSCOPE_MAP;
}

static float at_deviations(const contourer *state, double count)
{
    double mean = state->volume->mean, deviation = state->volume->deviation, squares = 0;
    const size_t voxels = fly_field_count(state->field);
    if (deviation == 0) {
        for (size_t i = 0; i < voxels; i++) {
            mean += state->field->values[i] / (double)voxels;
            squares += (double)state->field->values[i] * state->field->values[i] / (double)voxels;
        }
        deviation = sqrt(MAX(squares - mean * mean, 0));
    }
    return (float)CLAMP(mean + count * deviation, -1e30, 1e30);
}

/* Red and blue, as orbitals and activation maps are drawn; a difference map's are green and red. */
static contour lobe(const contourer *state, float level)
{
    static const uint32_t colors[2][2] = {{0xE8553F, 0x4A7FE0}, {0x4FBF5F, 0xE8553F}};
    const bool is_negative = level < 0.0f;
    return (contour){is_negative ? "negative" : "positive", level, is_negative ? -1.0f : 1.0f,
                     colors[state->volume->is_difference_map][is_negative], false};
}

static contour skin(const contourer *state)
{
    return (contour){.level = isnan(state->water) ? fly_scan_level(state->field, state->range)
                                                  : state->water + tissues[0].hounsfield,
                     .sign = 1.0f,
                     .is_skin = true};
}

static void list_usual(contourer *state)
{
    const fly_volume *volume = state->volume;
    contour *first = state->contours;
    if (!isnan(state->signed_level)) {
        for (int sign = 1; sign >= -1; sign -= 2) {
            state->contours[state->count] = lobe(state, (float)sign * state->signed_level);
            state->count += (float)sign * state->range[sign > 0] > state->signed_level;
        }
        return;
    }
    state->count = 1;
    *first = (contour){.sign = 1.0f, .color = volume->kind == FLY_ANY_FIELD ? 0 : MAP_COLOR};
    if (volume->kind == FLY_CRYSTAL_MAP) {
        first->level = at_deviations(state, state->model->site ? 1.0 : 1.5);
    } else if (volume->kind == FLY_MICROSCOPE_MAP) { /* a particle fills about a hundredth of its box */
        first->level = fly_minf(fly_field_quantile(state->field, state->range, 0.99), at_deviations(state, 4));
    } else if (volume->kind == FLY_QUANTUM_FIELD) { /* a density's peaks at the nuclei would mislead a histogram */
        first->level = fly_minf(0.02f, 0.5f * state->range[1]);
    } else {
        *first = skin(state);
        first->is_skin = (volume->is_oriented || !isnan(state->water)) && volume->components == FLY_SERIES &&
                         !state->model->options->keeps_all;
    }
    if (!(first->level > state->range[0] && first->level < state->range[1])) {
        first->level = fly_scan_level(state->field, state->range);
    }
}

static fly_result add_given(contourer *state, contour given, fly_error *error)
{
    if (!(given.level >= state->range[0] && given.level < state->range[1])) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "there is no surface at %g: the values run from %g to %g",
                        (double)given.level, (double)state->range[0], (double)state->range[1]);
    }
    if (state->count == FLY_MOST_LEVELS) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "a volume may have up to %d levels", FLY_MOST_LEVELS);
    }
    for (int i = 0; i < state->count; i++) {
        if (state->contours[i].level == given.level) {
            return fly_fail(error, FLY_ERROR_ARGUMENT, "the level %g is given twice", (double)given.level);
        }
    }
    state->contours[state->count++] = given;
    return FLY_OK;
}

static contour at_level(const contourer *state, float level)
{
    return isnan(state->signed_level)
               ? (contour){.level = level, .sign = 1.0f, .color = is_map(state->volume) * MAP_COLOR}
               : lobe(state, level);
}

/* A number, a number of standard deviations, or a tissue. `tissue` is -1 for the first two. */
static fly_result parse(const char *text, double *number, bool *is_in_deviations, int *tissue, fly_error *error)
{
    char *end;
    *number = g_ascii_strtod(text, &end);
    *is_in_deviations = strcmp(end, "sigma") == 0;
    *tissue = (int)FLY_COUNT(tissues) - 1;
    while (*tissue >= 0 && strcmp(text, tissues[*tissue].name) != 0) {
        --*tissue;
    }
    return *tissue >= 0 || (end != text && fabs(*number) < 1e30 && (!*end || *is_in_deviations))
               ? FLY_OK
               : fly_fail(error, FLY_ERROR_ARGUMENT,
                          "a level is a number, one such as 1.5sigma, or skin, muscle or bone; not \"%s\"", text);
}

const char *fly_tissue_name(size_t index)
{
    return tissues[index].name;
}

fly_result fly_level_check(const char *text, fly_error *error)
{
    return parse(text, &(double){0}, &(bool){false}, &(int){0}, error);
}

static fly_result add_named(contourer *state, const char *text, bool is_one_of_several, fly_error *error)
{
    double number;
    bool is_in_deviations;
    int tissue;
    if (parse(text, &number, &is_in_deviations, &tissue, error) != FLY_OK) {
        return FLY_ERROR_ARGUMENT;
    }
    if (tissue < 0) {
        contour given = at_level(state, is_in_deviations ? at_deviations(state, number) : (float)number);
        given.name = is_one_of_several ? text : given.name;
        return add_given(state, given, error);
    }
    if (tissue > 0 && isnan(state->water)) {
        return fly_fail(error, FLY_ERROR_ARGUMENT, "only a CT has a level for %s; these values run from %g to %g", text,
                        (double)state->range[0], (double)state->range[1]);
    }
    contour given =
        tissue == 0 ? skin(state) : (contour){.level = state->water + tissues[tissue].hounsfield, .sign = 1.0f};
    if (tissues[tissue].hounsfield > 0.0f) { /* large voxels blend a thin cortex with what is round it */
        given.level -=
            35.0f * fly_clampf(cbrtf((float)fabs(fly_affine_determinant(&state->volume->to_file))) - 1.0f, 0.0f, 2.0f);
    }
    given.name = text;
    given.color = tissues[tissue].color;
    return add_given(state, given, error);
}

static fly_result list_contours(contourer *state, fly_error *error)
{
    const fly_scene_options *options = state->model->options;
    fly_result result = options->iso_level ? add_given(state, at_level(state, *options->iso_level), error) : FLY_OK;
    for (const char *const *text = options->levels; result == FLY_OK && text && *text; text++) {
        result = add_named(state, *text, options->levels[1], error);
    }
    if (result == FLY_OK && state->count == 0) {
        list_usual(state);
    } else if (result == FLY_OK && state->count == 1 && !isnan(state->signed_level)) {
        const contour other = lobe(state, -state->contours[0].level);
        if (other.sign * state->range[other.sign > 0.0f] > fabsf(other.level)) {
            fly_model_note_omitted(state->model, "the %s lobes (add --iso %g)", other.name, (double)other.level);
        }
    }
    return result;
}

static void negate(const fly_field *field)
{
    for (size_t i = 0; i < fly_field_count(field); i++) {
        field->values[i] = -field->values[i];
    }
}

static fly_result build(const contourer *state, const contour *wanted, fly_shape *shape, fly_error *error)
{
    const fly_model *model = state->model;
    const fly_workers workers = model->options->workers;
    if (model->site && is_map(state->volume)) {
        return fly_site_surface(state->volume, state->field, model->site, wanted->level, wanted->sign, workers, shape,
                                error);
    }
    const float air = isnan(state->water) ? state->range[0] : state->water - 1000.0f;
    fly_result result = wanted->is_skin ? fly_skin_surface(state->volume, state->field, !isnan(state->water), air,
                                                           wanted->level, workers, shape, error)
                                        : FLY_OK;
    if (result == FLY_OK && shape->triangle_count == 0) { /* smoothing leaves nothing of a wisp */
        fly_shape_clear(shape);
        if (wanted->sign < 0.0f) {
            negate(state->field);
        }
        result = fly_isosurface(state->field, wanted->sign * wanted->level, workers, shape, error);
        if (wanted->sign < 0.0f) {
            negate(state->field);
        }
    }
    /* A signed map's small clusters are findings. */
    if (result == FLY_OK && !model->options->keeps_all && isnan(state->signed_level) &&
        state->volume->kind != FLY_QUANTUM_FIELD) {
        const size_t specks = fly_shape_drop_dust(shape, wanted->is_skin ? SKIN_DUST : DUST);
        if (specks > 0) {
            fly_model_note_set_aside(model, "%zu speck%s of dust%s%s", specks, specks > 1 ? "s" : "",
                                     wanted->name ? " at " : "", wanted->name ? wanted->name : "");
        }
    }
    return result;
}

/* A surface that encloses another, or another file's model, is a veil. `rank` counts those outside it. */
static float opacity_of(const contourer *state, const contour *wanted, int *rank)
{
    bool encloses = false;
    for (const contour *other = state->contours; other < state->contours + state->count; other++) {
        encloses |= other->sign == wanted->sign && other->sign * other->level > wanted->sign * wanted->level;
        *rank += other->sign == wanted->sign && other->sign * other->level < wanted->sign * wanted->level;
    }
    const bool has_company = state->model->has_company;
    return has_company && state->volume->kind == FLY_QUANTUM_FIELD && !encloses ? ORBITAL_VEIL
           : has_company && is_map(state->volume)                               ? MAP_VEIL
           : encloses || (has_company && wanted->is_skin)                       ? VEIL
                                                                                : 1.0f;
}

/* Where the grid's walls cap a veil, they cap what is inside it too. The veil is moved out, so that they do not mingle.
 */
static void clear_walls(const fly_field *field, float gap, const fly_shape *shape)
{
    const fly_vec3 last =
        fly_v3((float)field->size[0] - 1.0f, (float)field->size[1] - 1.0f, (float)field->size[2] - 1.0f);
    for (size_t v = 0; v < shape->vertex_count; v++) {
        const fly_vec3 p = shape->positions[v], beyond = fly_sub(p, fly_min3(fly_max3(p, fly_splat(0.0f)), last));
        shape->positions[v] = fly_along(p, beyond, 2.0f * gap);
    }
}

/* Past the middle of an outermost slice nothing is known. Drawn on through half of a thick one, a crown grows a collar.
 */
static void trim_thick_ends(const contourer *state, const fly_shape *shape)
{
    const fly_volume *volume = state->volume;
    float low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        const bool is_thick =
            fly_volume_spacing(volume, axis) > FLY_THICK_SLICES * fly_volume_spacing(volume, (axis + 1) % 3);
        low[axis] = is_thick ? 0.0f : -INFINITY;
        high[axis] = is_thick ? (float)state->field->size[axis] - 1.0f : INFINITY;
    }
    for (size_t v = 0; v < shape->vertex_count; v++) {
        shape->positions[v] = fly_min3(fly_max3(shape->positions[v], fly_load3(low)), fly_load3(high));
    }
}

static fly_result add_contour(const contourer *state, const contour *wanted, fly_error *error)
{
    static const uint32_t nested[] = {MAP_COLOR, 0xF2C063, 0xE8604C, 0x7CC98A, 0xB08FE0};
    fly_model *model = state->model;
    g_auto(fly_shape) shape = {0};
    if (build(state, wanted, &shape, error) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    int rank = 0;
    const float opacity = opacity_of(state, wanted, &rank);
    const bool is_plain = !wanted->color || (is_map(state->volume) && isnan(state->signed_level));
    const uint32_t hex = is_plain && state->count > 1        ? nested[rank % (int)FLY_COUNT(nested)]
                         : wanted->is_skin && opacity < 1.0f ? VEIL_COLOR
                                                             : wanted->color;
    if (opacity < 1.0f && !(model->site && is_map(state->volume))) {
        clear_walls(state->field, WALL_GAP / (float)(rank + 1), &shape);
    } else if (wanted->is_skin && !model->has_company) {
        trim_thick_ends(state, &shape);
    }
    fly_model_material material = fly_default_material();
    material.factors.color = hex ? fly_color_from_hex(hex) : material.factors.color;
    if (state->volume->components == FLY_COLOR_CHANNELS) {
        color_vertices(state->volume, state->field, &shape);
        material.factors.color = fly_splat(1.0f);
    }
    shape.material = fly_model_add_material(model, material);
    fly_shape_set_opacity(&shape, model, opacity);
    fly_volume_add_part(state->volume, wanted->name, NULL, &shape, model);
    FLY_AT(model->nodes, fly_node, model->nodes->len - 1)->scan = model->scan;
    return FLY_OK;
}

/* A CT gets the radiologists' window for bone if that is all that is drawn, and else the one for soft tissue. */
static void keep_scan(const contourer *state)
{
    float lowest = INFINITY;
    for (int i = 0; i < state->count; i++) {
        lowest = fly_minf(lowest, state->contours[i].level);
    }
    fly_scan *scan = state->model->scan = g_new0(fly_scan, 1);
    if (!isnan(state->water)) {
        const bool is_bone = lowest > state->water + 100.0f;
        scan->window[0] = state->water + (is_bone ? -500.0f : -180.0f);
        scan->window[1] = state->water + (is_bone ? 1300.0f : 280.0f);
    }
}

fly_result fly_volume_add_levels(const fly_volume *volume, const fly_field *field, const float range[2],
                                 fly_model *model, fly_error *error)
{
    contourer state = {volume, field, range, model, .signed_level = NAN, .water = NAN};
    if (volume->is_difference_map) {
        state.signed_level = at_deviations(&state, 3);
    } else if (!is_map(volume)) {
        state.signed_level = fly_signed_level(volume, field, range);
    }
    const bool is_scan = volume->kind == FLY_ANY_FIELD && isnan(state.signed_level) && volume->components == FLY_SERIES;
    state.water = is_scan ? fly_ct_water(field, range) : NAN;
    model->tissue_count = !is_scan ? 0 : isnan(state.water) ? 1 : FLY_COUNT(tissues);
    fly_result result = list_contours(&state, error);
    if (!isnan(state.water) && !model->options->keeps_all && fly_remove_table(volume, field, state.water - 1000.0f)) {
        fly_model_note_set_aside(model, "the scanner's table");
    }
    if (model->options->cut && (is_scan || (volume->kind == FLY_MICROSCOPE_MAP && !model->has_company))) {
        keep_scan(&state);
    }
    model->iso_level = model->options->levels || model->options->iso_level || isnan(state.signed_level)
                           ? state.contours[0].level
                           : state.signed_level;
    for (int i = 0; result == FLY_OK && i < state.count; i++) {
        result = add_contour(&state, &state.contours[i], error);
    }
    return result;
}
