/* What a PLY file says it holds. */
#ifndef FLY_FORMATS_PLY_HEADER_H
#define FLY_FORMATS_PLY_HEADER_H

#include "studio/io/scalar.h"
#include "studio/scene/formats/formats.h"

enum { PLY_MOST_ELEMENTS = 32, PLY_MOST_PROPERTIES = 256, PLY_MOST_TEXTURES = 4096 };

/* The properties that are used. All others are read and dropped. */
typedef enum ply_meaning {
    PLY_X,
    PLY_Y,
    PLY_Z,
    PLY_NX,
    PLY_NY,
    PLY_NZ,
    PLY_RED,
    PLY_GREEN,
    PLY_BLUE,
    PLY_U,
    PLY_V,
    PLY_SPLAT_RED,
    PLY_SPLAT_GREEN,
    PLY_SPLAT_BLUE,
    PLY_OPACITY,
    PLY_TEXTURE,
    PLY_FROM,
    PLY_TO,
    PLY_FIELD, /* the one to colour by */
    PLY_CORNERS,
    PLY_CORNER_UVS,
    PLY_UNUSED,
    PLY_MEANINGS
} ply_meaning;

typedef struct ply_property {
    const char *name;
    ply_meaning meaning;
    bool is_list;
    fly_scalar count_type, type;
} ply_property;

typedef struct ply_element {
    const char *name;
    size_t count;
    int property_count;
    ply_property properties[PLY_MOST_PROPERTIES];
    bool has[PLY_MEANINGS];
    fly_scalar color_type;
} ply_element;

typedef struct ply_header {
    bool is_text, is_big_endian;
    uint32_t texture_count;
    const char *textures[PLY_MOST_TEXTURES];
    int element_count;
    ply_element elements[PLY_MOST_ELEMENTS];
    char *body;
} ply_header;

/* Also checks that the file is long enough for the counts. Names point into the source. */
fly_result fly_read_ply_header(fly_source *source, ply_header *header, fly_error *error);

#endif
