/* The view of a chain or a domain in a complex: broadside, with the rest beside it rather than in front or behind. */
#include "studio/scene/molecule/depicter.h"
#include "studio/scene/molecule/site_view.h"

enum { VIEWS = 200, SIDE = 24, MOST_SAMPLES = 3000, TURN = 4 /* residues */ };

/* Every few of the drawn atoms that are in focus, or of the others, in radii of the focus from its middle. */
static GArray *sample_atoms(const fly_depicter *state, bool is_selected)
{
    const fly_depiction *out = state->out;
    size_t count = 0, passed = 0;
    for (size_t i = 0; i < out->count; i++) {
        count += state->selected[i] == is_selected && out->styles[i] != FLY_HIDDEN;
    }
    GArray *samples = g_array_new(FALSE, FALSE, sizeof(fly_vec3));
    for (size_t i = 0; i < out->count; i++) {
        if (state->selected[i] == is_selected && out->styles[i] != FLY_HIDDEN &&
            passed++ % (count / MOST_SAMPLES + 1) == 0) {
            const fly_vec3 place = fly_sub(out->atoms[i].position, out->focus.center);
            g_array_append_vals(samples, (fly_vec3[]){fly_scale(place, 1.0f / out->focus.radius)}, 1);
        }
    }
    return samples;
}

/* A coarse picture of the height of the nearest point. */
static void project(const GArray *points, fly_vec3 back, float heights[SIDE * SIDE])
{
    fly_vec3 right, up;
    fly_tangents(back, &right, &up);
    for (int cell = 0; cell < SIDE * SIDE; cell++) {
        heights[cell] = -INFINITY;
    }
    for (guint i = 0; i < points->len; i++) {
        const fly_vec3 point = *FLY_AT(points, fly_vec3, i);
        const float x = 0.5f * SIDE * (fly_dot(point, right) + 1.0f), y = 0.5f * SIDE * (fly_dot(point, up) + 1.0f);
        if (x >= 0.0f && y >= 0.0f && x < SIDE && y < SIDE) {
            float *height = &heights[(int)y * SIDE + (int)x];
            *height = fly_maxf(*height, fly_dot(point, back));
        }
    }
}

/* The area of the focus that shows, less what is hidden. The rest confuses it even from behind. */
static float clear_area(const GArray *focus, const GArray *rest, fly_vec3 back)
{
    float own[SIDE * SIDE], others[SIDE * SIDE], area = 0.0f;
    project(focus, back, own);
    project(rest, back, others);
    for (int cell = 0; cell < SIDE * SIDE; cell++) {
        area += own[cell] == -INFINITY      ? 0.0f
                : others[cell] == -INFINITY ? 1.0f
                : own[cell] > others[cell]  ? 0.5f
                                            : -0.5f;
    }
    return area;
}

/* The directions in which the focus's cartoon runs, each over a turn of helix. */
static GArray *sample_courses(const fly_depicter *state)
{
    const fly_depiction *out = state->out;
    GArray *courses = g_array_new(FALSE, FALSE, sizeof(fly_vec3));
    for (guint m = 0; out->backbone && m + TURN < out->backbone->len; m += 1 + out->backbone->len / MOST_SAMPLES) {
        const int from = FLY_AT(out->backbone, fly_monomer, m)->guide,
                  to = FLY_AT(out->backbone, fly_monomer, m + TURN)->guide;
        const fly_vec3 course = fly_unit(fly_sub(out->atoms[to].position, out->atoms[from].position));
        g_array_append_vals(courses, &course, state->selected[from] && out->styles[from] & FLY_CARTOON_STYLE);
    }
    return courses;
}

/* From 0 to 1. Helices and strands cannot be read end-on. */
static float end_on_share(const GArray *courses, fly_vec3 back)
{
    float share = 0.0f;
    for (guint i = 0; i < courses->len; i++) {
        const float along = fly_dot(*FLY_AT(courses, fly_vec3, i), back);
        share += along * along / (float)courses->len;
    }
    return share;
}

void fly_choose_chain_view(const fly_depicter *state)
{
    fly_depiction *out = state->out;
    g_autoptr(GArray) focus = sample_atoms(state, true), rest = sample_atoms(state, false),
                      courses = sample_courses(state);
    const fly_vec3 given_up = fly_unit_or(state->molecule->model->options->up, fly_splat(0.0f));
    float best = -INFINITY;
    for (int d = 0; d < VIEWS; d++) {
        const fly_vec3 back = fly_spiral_point(d, VIEWS);
        if (fabsf(fly_dot(back, given_up)) < 0.3f) {
            const float score =
                logf(fly_maxf(clear_area(focus, rest, back), 1.0f)) - 1.5f * end_on_share(courses, back);
            out->view_back = score > best ? back : out->view_back;
            best = fly_maxf(score, best);
        }
    }
    out->view_up = fly_unit_or(given_up, fly_up_across_length(focus, out->view_back));
}
