/* NIfTI-1 and NIfTI-2. */
#include "studio/io/nifti_header.h"
#include "studio/io/tokenizer.h"
#include "studio/scene/formats/formats.h"
#include "studio/scene/model/color.h"
#include "studio/scene/volume/volume.h"

#include <string.h>

enum { INTENT_LABEL = 1002, INTENT_NEURONAME = 1003, INTENT_VECTOR = 1007, INTENT_RGB = 2003, INTENT_RGBA = 2004 };

/* Colours are packed in each voxel, or else lie along the fifth axis. */
static fly_result describe_voxels(const fly_nifti_header *header, fly_volume *volume, fly_error *error)
{
    if (header->unusual_type) {
        return fly_bad_file(error, "voxels of type %s have no single value", header->unusual_type);
    }
    const bool is_packed = header->is_packed_color;
    double volumes = 1;
    for (int axis = 3; axis < FLY_NIFTI_AXES; axis++) {
        volumes *= header->sides[axis];
    }
    int intent = header->intent;
    bool has_planes =
        !is_packed && (volumes == 3 || volumes == 4) && volumes == header->sides[4] &&
        (intent == INTENT_RGB || intent == INTENT_RGBA || (intent == INTENT_VECTOR && header->type == FLY_U8));
    bool is_scaled = !is_packed && header->slope != 0;
    volume->type = header->type;
    volume->slope = is_scaled ? header->slope : 1;
    volume->intercept = is_scaled ? header->intercept : 0;
    volume->stride = header->voxel_size;
    volume->components = is_packed || has_planes ? FLY_COLOR_CHANNELS : FLY_SERIES;
    volume->component_count = is_packed ? volume->stride : (size_t)MIN(volumes, 1e15);
    volume->component_stride = is_packed ? 1 : volume->stride * fly_volume_count(volume);
    return FLY_OK;
}

typedef struct table_reader {
    GArray *table;
    const fly_model *model;
} table_reader;

static void start_label(G_GNUC_UNUSED GMarkupParseContext *context, const char *element, const char **names,
                        const char **values, void *user, G_GNUC_UNUSED GError **error)
{
    static const char *const wanted[] = {"Red", "Green", "Blue", "Key", "Index"};
    double numbers[] = {NAN, NAN, NAN, 0, 0};
    for (size_t i = 0; names[i]; i++) {
        for (size_t k = 0; k < FLY_COUNT(wanted); k++) {
            numbers[k] = strcmp(names[i], wanted[k]) == 0 ? g_ascii_strtod(values[i], NULL) : numbers[k];
        }
    }
    fly_label_entry entry = {.value = numbers[3] != 0 ? numbers[3] : numbers[4],
                             .has_color = isfinite(numbers[0] + numbers[1] + numbers[2]),
                             .color = fly_color_decode(numbers, 1)};
    if (strcmp(element, "Label") == 0) {
        g_array_append_val(((table_reader *)user)->table, entry);
    }
}

static void name_label(GMarkupParseContext *context, const char *text, gsize length, void *user,
                       G_GNUC_UNUSED GError **error)
{
    const table_reader *reader = user;
    g_autofree char *name = g_strstrip(g_strndup(text, length));
    if (*name && g_strcmp0(g_markup_parse_context_get_element(context), "Label") == 0) {
        FLY_AT(reader->table, fly_label_entry, reader->table->len - 1)->name = fly_model_intern(reader->model, name);
    }
}

/* Between the header and the voxels, Connectome Workbench and TotalSegmentator put an extension with a table in XML.
 * MRIcron puts bare lines of a value, a tab and a name. */
static void read_label_table(const char *bytes, size_t size, const fly_model *model, GArray *table)
{
    g_autofree char *text = g_malloc0(size + 1);
    for (size_t i = 0; i < size; i++) {
        text[i] = (char)(bytes[i] ? bytes[i] : '\n');
    }
    const char *xml = strstr(text, "<LabelTable"), *end = xml ? strstr(xml, "</LabelTable>") : NULL;
    if (end) {
        static const GMarkupParser parser = {.start_element = start_label, .text = name_label};
        table_reader reader = {table, model};
        g_autoptr(GMarkupParseContext) context =
            g_markup_parse_context_new(&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, &reader, NULL);
        g_markup_parse_context_parse(context, xml, end - xml, NULL); /* labels past a fault go by their numbers */
    }
    bool has_extensions = size > 0 && bytes[0] != 0;
    fly_lines lines = {.rest = text};
    for (char *line; !has_extensions && (line = fly_next_line(&lines));) {
        fly_label_entry entry = {0};
        if (fly_next_number(&line, &entry.value) && *line == '\t') {
            entry.name = fly_model_intern(model, g_strstrip(line));
            g_array_append_val(table, entry);
        }
    }
}

fly_result fly_read_nifti(fly_source *source, fly_model *model, fly_error *error)
{
    fly_nifti_header header;
    if (!fly_nifti_header_read(source->bytes, source->size, &header)) {
        return fly_bad_file(error, "the NIfTI header is cut short or corrupt");
    }
    fly_volume volume = {
        .size = {header.sides[0], header.sides[1], header.sides[2]},
        .is_big_endian = header.is_big_endian,
        .is_oriented = true,
    };
    if (fly_volume_check(&volume, error) != FLY_OK || describe_voxels(&header, &volume, error) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    size_t last_component = volume.components == FLY_SERIES ? 0 : volume.component_count - 1;
    double needed =
        header.voxel_offset + (double)((fly_volume_count(&volume) - 1) * volume.stride +
                                       last_component * volume.component_stride + fly_scalar_size(volume.type));
    if (needed > (double)source->size) {
        return fly_bad_file(error, "the file is cut short: its header promises %.0f bytes, but it has %zu", needed,
                            source->size);
    }
    size_t offset = (size_t)header.voxel_offset;
    volume.bytes = source->bytes + offset;
    if (volume.components == FLY_COLOR_CHANNELS && header.sides[3] > 1) {
        fly_model_note_omitted(model, "all but the first of %.0f volumes", header.sides[3]);
    }
    g_autoptr(GArray) table = g_array_new(FALSE, FALSE, sizeof(fly_label_entry));
    read_label_table(source->bytes + header.size, offset - MIN(header.size, offset), model, table);
    volume.label_table = table->len > 0 ? table : NULL;
    volume.is_label_map = header.intent == INTENT_LABEL || header.intent == INTENT_NEURONAME;
    /* The affine holds every sign, so a mirrored order of voxels comes out unmirrored. Its axes are right, front, up.
     */
    memcpy(volume.to_file.m, header.to_file, sizeof header.to_file);
    model->is_orientation_assumed = !header.is_oriented;
    model->metres = header.metres;
    model->up = fly_v3(0.0f, 0.0f, 1.0f);
    model->front = fly_v3(0.0f, 1.0f, 0.0f);
    return fly_volume_add_surfaces(&volume, model, error);
}
