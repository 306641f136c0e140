/* Label maps: volumes whose values number regions, and measure nothing. */
#ifndef FLY_VOLUME_LABELS_H
#define FLY_VOLUME_LABELS_H

#include "studio/scene/volume/volume.h"

typedef struct fly_region {
    fly_label_entry label;
    size_t voxel_count;
    int low[3], high[3];
} fly_region;

/* One layer of a volume, by region. */
typedef struct fly_label_map {
    int size[3];
    uint16_t *numbers; /* of each voxel's region */
    GArray *regions;   /* of fly_region, one for each value */
    guint background;  /* a region's number, or past the last if the regions fill the grid */
} fly_label_map;

void fly_label_map_clear(fly_label_map *map);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(fly_label_map, fly_label_map_clear)

/* Leaves `regions` NULL if the layer does not hold labels. A colour's value is 0xRRGGBB. */
fly_result fly_label_map_read(const fly_volume *volume, size_t layer, fly_label_map *map, fly_error *error);

/* A side of a voxel that another region, or the grid's wall, lies against. */
typedef struct fly_voxel_face {
    uint32_t voxel;
    uint8_t axis;
    bool is_upper;
} fly_voxel_face;

/* A smooth, closed surface in voxel numbers, from a region's faces in the order of their voxels. `corners` is scratch
 * space: 2 (size[0] + 1) (size[1] + 1) numbers, with any values. */
void fly_label_surface(const int size[3], const GArray *faces, uint32_t *corners, fly_shape *shape);

/* If most labels are named for organs, and the file has not chosen their colours, gives them an atlas's. */
void fly_color_anatomy(fly_label_entry *const *labels, size_t count);

/* Gives each label a colour of its own. One from the file is kept, unless an earlier label has it too. */
void fly_label_colors(fly_label_entry *const *labels, size_t count);

/* Adds a named node for each label, and adds its voxels in each slice to `areas`. Adds nothing for other volumes. */
fly_result fly_volume_add_labels(const fly_volume *volume, size_t *areas, fly_model *model, fly_error *error);

#endif
