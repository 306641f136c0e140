#include "core/solver/local_lattice.h"

#include "core/shading/rows.h"

#define NO_NODE UINT32_MAX
#define CELLS_ACROSS_A_SPOT 0.4f /* at least, over those across the view */

/* Some lights at one angle from a pole, evenly spread from one bearing round it to another. In degrees. */
typedef struct arc {
    int count;
    float polar, from, to;
} arc;

/* Viewers read light from below as hollows for bumps. From one side the pole is the camera, and bearings run from the
 * picture's right through its top. All round, the pole is up. */
static const arc from_one_side[] = {{1, 0, 0, 0}, {6, 45, -30, 210}, {8, 80, -15, 195}};
static const arc all_round[] = {{1, 0, 0, 0}, {6, 45, 0, 300}, {8, 85, 22, 337}};

static void aim_lights(fly_local_lights *layout, const fly_local_view *views, size_t view_count)
{
    fly_space axes = views[0].surface.space;
    fly_vec3 up = {0};
    bool goes_round = false;
    for (size_t i = 0; i < view_count; i++) {
        goes_round |= fly_dot(views[i].surface.space.back, axes.back) < 0.0f;
        up = fly_add(up, views[i].surface.space.up);
    }
    if (goes_round) {
        axes.back = fly_unit_or(up, axes.up);
        fly_tangents(axes.back, &axes.right, &axes.up);
    }
    fly_vec3 *direction = layout->directions;
    for (const arc *each = goes_round ? all_round : from_one_side; direction < layout->directions + FLY_LOCAL_LIGHTS;
         each++) {
        for (int k = 0; k < each->count; k++) {
            const float polar = fly_radians(each->polar),
                        bearing = fly_radians(
                            fly_towards_value(each->from, each->to, (float)k / (float)fly_maxi(each->count - 1, 1)));
            *direction++ = fly_space_turn_out(
                &axes, fly_v3(sinf(polar) * cosf(bearing), sinf(polar) * sinf(bearing), cosf(polar)));
        }
    }
}

/* In the subject's frame, as the first view measured it. */
static fly_vec3 position_of(const fly_surface *surface, const fly_space *first, size_t sample)
{
    const fly_space *space = &surface->space;
    const fly_vec3 turned =
        fly_space_turn_out(space, fly_rows_get(surface->samples[sample / FLY_BLOCK].position, sample % FLY_BLOCK));
    return fly_scale(fly_along(fly_sub(space->center, first->center), turned, space->radius), 1.0f / first->radius);
}

static float spacing_for(const fly_surface *surface, const fly_kernels *kernels, float cells)
{
    const float depth = surface->view.eye.z + kernels->reduce(FLY_TERM_ADD, fly_surface_fact(surface, FLY_TERM_DEPTH),
                                                              surface->tile_weights, surface->tile_count);
    const float spot = 2.0f * surface->camera.spot.radius / surface->spacing[1] / CELLS_ACROSS_A_SPOT;
    const float across = spot > 0.0f ? fly_clampf(spot, 0.5f * FLY_VIEW_SIZE, FLY_VIEW_SIZE) : FLY_VIEW_SIZE;
    return across / cells * fly_view_pixel_size(&surface->view, depth);
}

/* The axes are those of the first view. A margin of one cell keeps the outermost nodes plain, and so all that lies
 * beyond them. */
static void lay_out(fly_local_lights *layout, const fly_local_view *views, size_t view_count, float spacing)
{
    const fly_space *space = &views[0].surface.space;
    fly_vec3 low = fly_splat(INFINITY), high = fly_splat(-INFINITY);
    for (const fly_local_view *view = views; view < views + view_count; view++) {
        for (size_t i = 0; i < view->surface.tile_count; i++) {
            const fly_vec3 position = fly_space_turn_in(space, position_of(&view->surface, space, i));
            low = fly_min3(low, position), high = fly_max3(high, position);
        }
    }
    const float extents[3] = {high.x - low.x, high.y - low.y, high.z - low.z};
    while ((extents[0] / spacing + 5.0f) * (extents[1] / spacing + 5.0f) * (extents[2] / spacing + 5.0f) >
           FLY_MAX_LATTICE_NODES) {
        spacing *= 1.1f;
    }
    for (int axis = 0; axis < 3; axis++) {
        layout->size[axis] = (int)(extents[axis] / spacing) + 5;
    }
    layout->spacing = spacing;
    layout->origin = fly_space_turn_out(space, fly_sub(low, fly_splat(1.5f * spacing)));
    layout->axes[0] = space->right, layout->axes[1] = space->up, layout->axes[2] = space->back;
    for (size_t k = 0; k < FLY_LOCAL_ANCHORS; k++) {
        layout->anchors[k] =
            position_of(&views[0].surface, space, views[0].surface.tile_count * (2 * k + 1) / FLY_LOCAL_ANCHORS / 2);
    }
}

/* A counting sort. `counts` has a place for each node of the whole lattice. The runs get corners in that. */
static void sort_samples(fly_local_view *view, const fly_local_lights *layout, const fly_space *first, uint32_t *counts,
                         fly_arena *arena, fly_arena *scratch)
{
    const fly_surface *surface = &view->surface;
    const size_t count = surface->block_count * FLY_BLOCK, node_count = fly_lattice_node_count(layout->size);
    fly_lattice_sample *sorted = fly_arena_reserve(arena, count, sizeof *sorted);
    fly_lattice_run *runs = fly_arena_reserve(arena, count < node_count ? count : node_count, sizeof *runs);
    uint32_t *cells = fly_arena_reserve(scratch, count, sizeof *cells);
    if (arena->failed || scratch->failed) {
        return;
    }
    float within[3];
    memset(counts, 0, node_count * sizeof *counts);
    for (size_t i = 0; i < count; i++) {
        counts[cells[i] = fly_lattice_locate(layout, position_of(surface, first, i), within)]++;
    }
    for (uint32_t cell = 0, next = 0; cell < node_count; cell++) {
        if (counts[cell] > 0) {
            runs[view->lattice.run_count++] = (fly_lattice_run){{cell}, next, counts[cell]};
            next += counts[cell];
            counts[cell] = next - counts[cell];
        }
    }
    for (size_t i = 0; i < count; i++) {
        const fly_sample_block *block = &surface->samples[i / FLY_BLOCK];
        const fly_vec3 normal = fly_space_turn_out(&surface->space, fly_rows_get(block->normal, i % FLY_BLOCK));
        fly_lattice_sample *sample = &sorted[counts[cells[i]]++];
        *sample = (fly_lattice_sample){
            .normal = {normal.x, normal.y, normal.z}, .openness = block->openness[i % FLY_BLOCK], .index = (uint32_t)i};
        fly_lattice_locate(layout, position_of(surface, first, i), sample->within);
    }
    view->lattice.samples = sorted;
    view->lattice.runs = runs;
    fly_lattice_job_aim(&view->lattice, layout);
}

/* `numbers` gets each node's place in the list of those that are searched. */
static size_t number_nodes(const fly_local_lights *layout, const fly_local_view *views, size_t view_count,
                           uint32_t *numbers)
{
    const size_t all = fly_lattice_node_count(layout->size);
    memset(numbers, 0xFF, all * sizeof *numbers);
    for (const fly_local_view *view = views; view < views + view_count; view++) {
        for (size_t r = 0; r < view->lattice.run_count; r++) {
            const fly_lattice_run *run = &view->lattice.runs[r];
            for (int c = 0; view->lattice.samples[run->first].index < view->surface.tile_count && c < FLY_CELL_CORNERS;
                 c++) {
                numbers[fly_lattice_corner(layout->size, run->corners[0], c)] = 0;
            }
        }
    }
    uint32_t count = 0;
    for (size_t i = 0; i < all; i++) {
        numbers[i] = numbers[i] == NO_NODE ? NO_NODE : count++;
    }
    return count;
}

static void connect_nodes(fly_local_lattice *lattice, const uint32_t *numbers)
{
    const int *size = lattice->layout.size;
    const size_t all = fly_lattice_node_count(size);
    for (size_t place = 0; place < all; place++) {
        const uint32_t node = numbers[place];
        for (int k = 0; node != NO_NODE && k < 6; k++) {
            const size_t stride = fly_lattice_corner(size, 0, 1 << k / 2),
                         beside = k % 2 ? place + stride : place - stride;
            lattice->places[node] = (uint32_t)place;
            lattice->neighbours[k / 2][node][k % 2] =
                beside < all && numbers[beside] != NO_NODE ? numbers[beside] : node;
        }
    }
}

static bool create(fly_local_lattice *lattice, fly_local_view *views, size_t view_count, fly_arena *arena,
                   fly_arena *scratch)
{
    const fly_local_lights *layout = &lattice->layout;
    uint32_t *numbers = fly_arena_reserve(scratch, fly_lattice_node_count(layout->size), sizeof *numbers);
    for (size_t i = 0; i < view_count; i++) {
        sort_samples(&views[i], layout, &views[0].surface.space, numbers, arena, scratch);
    }
    if (arena->failed || scratch->failed) {
        return false;
    }
    const size_t count = lattice->node_count = number_nodes(layout, views, view_count, numbers);
    lattice->places = fly_arena_reserve(arena, count, sizeof *lattice->places);
    for (int axis = 0; axis < 3; axis++) {
        lattice->neighbours[axis] = fly_arena_reserve(arena, count, sizeof *lattice->neighbours[axis]);
    }
    for (fly_local_view *view = views; view < views + view_count; view++) {
        view->gradient = fly_arena_reserve(arena, count + 1, sizeof *view->gradient);
        for (size_t r = 0; r < view->lattice.run_count; r++) {
            uint32_t *corners = ((fly_lattice_run *)view->lattice.runs)[r].corners;
            for (int c = FLY_CELL_CORNERS - 1; c >= 0; c--) {
                const uint32_t node = numbers[fly_lattice_corner(layout->size, corners[0], c)];
                corners[c] = node == NO_NODE ? (uint32_t)count : node;
            }
        }
    }
    if (!arena->failed) {
        connect_nodes(lattice, numbers);
    }
    return !arena->failed;
}

bool fly_local_lattice_create(fly_local_lattice *lattice, fly_local_view *views, size_t view_count, float cells,
                              fly_arena *arena)
{
    fly_arena scratch = {0};
    lattice->layout.intensity = 1.0f;
    aim_lights(&lattice->layout, views, view_count);
    lay_out(&lattice->layout, views, view_count, spacing_for(&views[0].surface, views[0].response.kernels, cells));
    const bool is_whole = create(lattice, views, view_count, arena, &scratch);
    fly_arena_free(&scratch);
    return is_whole;
}
