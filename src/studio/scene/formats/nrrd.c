/* NRRD: what its axes, its space and 3D Slicer's segments mean. */
#include "studio/io/nrrd_file.h"
#include "studio/io/tokenizer.h"
#include "studio/scene/formats/formats.h"
#include "studio/scene/model/color.h"
#include "studio/scene/model/units.h"
#include "studio/scene/volume/volume.h"

#include <string.h>

typedef struct space {
    const char *names;
    bool is_oriented, is_posterior, is_left_handed;
} space;

/* Left, front, up is a left-handed frame, which would show the body mirrored. */
static const space spaces[] = {
    {"ras|rast|right-anterior-superior|right-anterior-superior-time", true, false, false},
    {"las|last|left-anterior-superior|left-anterior-superior-time", true, false, true},
    {"lps|lpst|left-posterior-superior|left-posterior-superior-time", true, true, false},
    {"scanner-xyz|scanner-xyz-time", true, true, false},
    {"3d-right-handed|3d-right-handed-time", false, true, false},
    {"3d-left-handed|3d-left-handed-time", false, true, true},
};

static space find_space(const fly_nrrd *nrrd)
{
    g_autofree char *name = g_strdelimit(g_strdup(fly_nrrd_field(nrrd, "space")), " _", '-');
    for (size_t i = 0; i < FLY_COUNT(spaces); i++) {
        if (fly_nrrd_is_one_of(name, spaces[i].names)) {
            return spaces[i];
        }
    }
    return (space){0};
}

/* Each axis has its unit, in quotes. The first that is a length is taken. */
static double find_metres(const fly_nrrd *nrrd)
{
    g_autofree char *both = g_strconcat(fly_nrrd_field(nrrd, "spaceunits"), " ", fly_nrrd_field(nrrd, "units"), NULL);
    g_auto(GStrv) words = g_strsplit_set(both, "\" ", 64);
    for (char **word = words; *word; word++) {
        const fly_length_unit *unit = fly_unit_named(*word);
        if (unit) {
            return unit->metres;
        }
    }
    return 0;
}

/* A field of 3D Slicer's, such as Segment0_Name; or NULL. */
static const char *segment_field(GHashTable *fields, guint segment, const char *name)
{
    g_autofree char *key = g_strdup_printf("Segment%u_%s", segment, name);
    return g_hash_table_lookup(fields, key);
}

/* Older files give no layers or values: each segment has a layer to itself. */
static void read_segments(const fly_nrrd *nrrd, const fly_model *model, GArray *table)
{
    GHashTable *fields = nrrd->pairs;
    for (guint s = 0; s < g_hash_table_size(fields); s++) {
        const char *name = segment_field(fields, s, "Name"), *id = segment_field(fields, s, "ID");
        const char *value = segment_field(fields, s, "LabelValue"), *layer = segment_field(fields, s, "Layer");
        g_autofree char *color = g_strdup(segment_field(fields, s, "Color"));
        char *cursor = color;
        double rgb[3] = {0};
        fly_label_entry entry = {.value = value ? g_ascii_strtod(value, NULL) : NAN,
                                 .layer = layer   ? g_ascii_strtoull(layer, NULL, 10)
                                          : value ? 0
                                                  : s,
                                 .name = fly_model_intern(model, name ? name : id),
                                 .has_color = color && fly_next_numbers(&cursor, rgb, 3) == 3};
        entry.color = fly_color_decode(rgb, 1);
        if (entry.name || value || color) {
            g_array_append_val(table, entry);
        }
    }
}

static bool is_kind(const fly_nrrd *nrrd, int axis, const char *kinds)
{
    g_autofree char *text = g_strdup(fly_nrrd_field(nrrd, "kinds"));
    char *cursor = text, *kind = NULL;
    for (int i = 0; i <= axis; i++) {
        kind = fly_next_word(&cursor);
    }
    return fly_nrrd_is_one_of(kind && *kind != '?' ? kind : "none", kinds);
}

static bool is_color(const fly_nrrd *nrrd, int axis)
{
    return (nrrd->sizes[axis] == 3 || nrrd->sizes[axis] == 4) &&
           (is_kind(nrrd, axis, "rgb-color|rgba-color|rgbcolor|rgbacolor|rgb|rgba|3-color|4-color") ||
            (is_kind(nrrd, axis, "vector|none") && axis == 0 && nrrd->type == FLY_U8));
}

/* How many numbers a vector of the space has; under 3 if there is no space. */
static int count_coordinates(const fly_nrrd *nrrd)
{
    const char *vector = strchr(fly_nrrd_field(nrrd, "spacedirections"), '(');
    int count = vector ? 1 : 0;
    for (; vector && *vector && *vector != ')'; vector++) {
        count += *vector == ',';
    }
    return count;
}

/* The three spatial axes are together, with any others before or after them. Returns the first. */
static int place_axes(const fly_nrrd *nrrd, fly_volume *volume)
{
    enum { AXES = 4, MOST_COORDINATES = 8 };
    const int width = MIN(count_coordinates(nrrd), MOST_COORDINATES);
    double spacings[AXES], minima[AXES], origin[3], directions[AXES * MOST_COORDINATES];
    fly_nrrd_numbers(nrrd, "spacings", 1, spacings, AXES);
    fly_nrrd_numbers(nrrd, "axismins", 1, minima, AXES);
    fly_nrrd_numbers(nrrd, "spaceorigin", 3, origin, 3);
    fly_nrrd_numbers(nrrd, "spacedirections", MAX(width, 1), directions, AXES * MOST_COORDINATES);
    const int first = nrrd->axis_count > 3 && (width >= 3                 ? isnan(directions[0])
                                               : is_kind(nrrd, 0, "none") ? nrrd->sizes[0] <= 4
                                                                          : !is_kind(nrrd, 0, "domain|space|time"));
    for (int i = 0; i < 3; i++) {
        const int axis = first + i, direction = axis * width;
        volume->size[i] = nrrd->sizes[axis];
        volume->to_file.m[i][i] = isfinite(spacings[axis]) ? spacings[axis] : 1;
        volume->to_file.m[i][3] = isfinite(origin[i]) ? origin[i] : isfinite(minima[axis]) ? minima[axis] : 0;
        for (int row = 0; width >= 3 && isfinite(directions[direction]) && row < 3; row++) {
            volume->to_file.m[row][i] = directions[direction + row];
        }
    }
    return first;
}

static fly_result read_volume(fly_nrrd *nrrd, const fly_source *source, fly_model *model, fly_volume *volume,
                              fly_error *error)
{
    if (nrrd->axis_count < 3) {
        return fly_bad_file(error, "this is not a volume of numbers: it has %d axes", nrrd->axis_count);
    }
    const int first = place_axes(nrrd, volume);
    volume->components = nrrd->axis_count == 4 && is_color(nrrd, first ? 0 : 3) ? FLY_COLOR_CHANNELS : FLY_SERIES;
    if (fly_volume_check(volume, error) != FLY_OK ||
        fly_nrrd_read_voxels(nrrd, source, model->files, error) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    volume->bytes = nrrd->voxels;
    volume->type = nrrd->type;
    volume->is_big_endian = nrrd->is_big_endian;
    volume->stride = fly_scalar_size(volume->type) * (first ? (size_t)nrrd->sizes[0] : 1);
    volume->component_count = (size_t)nrrd->value_count / fly_volume_count(volume);
    volume->component_stride = fly_scalar_size(volume->type) * (first ? 1 : fly_volume_count(volume));
    return FLY_OK;
}

fly_result fly_read_nrrd(fly_source *source, fly_model *model, fly_error *error)
{
    g_auto(fly_nrrd) nrrd = {0};
    fly_volume volume = {.slope = 1, .to_file = FLY_IDENTITY};
    if (fly_nrrd_read_header(&nrrd, source, error) != FLY_OK ||
        read_volume(&nrrd, source, model, &volume, error) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    fly_source_clear(source);
    g_autoptr(GArray) table = g_array_new(FALSE, FALSE, sizeof(fly_label_entry));
    read_segments(&nrrd, model, table);
    volume.label_table = table->len > 0 ? table : NULL;
    volume.is_label_map = table->len > 0 || g_regex_match_simple("\\.seg\\.n(rrd|hdr)(\\.gz)?$", source->path,
                                                                 G_REGEX_CASELESS | G_REGEX_RAW, 0);
    volume.components = volume.is_label_map && nrrd.axis_count == 4 ? FLY_LAYERS : volume.components;
    const space named = find_space(&nrrd);
    volume.is_oriented = named.is_oriented;
    model->metres = find_metres(&nrrd);
    model->up = fly_v3(0.0f, 0.0f, 1.0f);
    model->front = fly_v3(0.0f, named.is_posterior ? -1.0f : 1.0f, 0.0f);
    model->is_left_handed = named.is_left_handed;
    return fly_volume_add_surfaces(&volume, model, error);
}
