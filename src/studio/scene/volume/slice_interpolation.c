/* Plain interpolation turns a slanting edge, such as the scalp, into a comb. So each new value is taken along the
 * direction in which the two slices agree best (after Goshtasby, Turner and Ackerman 1992), where that is clear. */
#include "studio/scene/volume/slice_interpolation.h"

#include "studio/scene/volume/filters.h"

enum { SHIFTS = 41 };

#define FLATTEST 2.2f  /* the most that an edge moves from one slice to the next, in gaps */
#define DOUBTFUL 0.62f /* the best direction's error over the straight one's, above which it is not followed */
#define CERTAIN 0.35f
#define WINDOW 1.6f /* the deviation of the window in which slices are compared, in gaps */

static float row_at(const fly_field *rows, int y, float x)
{
    const float held = fly_clampf(x, 0.0f, (float)rows->size[0] - 1.001f);
    const float *at = fly_field_at(rows, (int)held, y, 0);
    return at[0] + (held - floorf(held)) * (at[1] - at[0]);
}

static float slope_of(int shift)
{
    return FLATTEST * (2.0f * (float)shift / (SHIFTS - 1) - 1.0f);
}

/* Fills one row, `share` of the way from slice `y` to the next. */
static void fill_row(const fly_field *rows, int y, float share, float gap, float *row)
{
    const int width = rows->size[0];
    g_auto(fly_field) errors = {{width, SHIFTS, 1}, g_new(float, (size_t)width *SHIFTS)};
    g_auto(fly_field) blends = {{width, SHIFTS, 1}, g_new(float, (size_t)width *SHIFTS)};
    for (int s = 0; s < SHIFTS; s++) {
        for (int x = 0; x < width; x++) {
            const float shift = gap * slope_of(s), before = row_at(rows, y, (float)x - share * shift),
                        after = row_at(rows, y + 1, (float)x + (1.0f - share) * shift);
            *fly_field_at(&errors, x, s, 0) = fabsf(after - before);
            *fly_field_at(&blends, x, s, 0) = before + share * (after - before);
        }
    }
    g_auto(fly_field) costs =
        fly_field_resample(&errors, errors.size, (const float[]){WINDOW * gap, 0.0f, 0.0f}, NULL, (fly_workers){0});
    for (int x = 0; x < width; x++) {
        float least = INFINITY, sum = 0.0f, total = 0.0f;
        for (int s = 0; s < SHIFTS; s++) { /* straight across is likelier */
            least = fly_minf(least, *fly_field_at(&costs, x, s, 0) *= 1.0f + 0.3f * fabsf(slope_of(s)));
        }
        for (int s = 0; s < SHIFTS; s++) {
            const float weight = expf(-8.0f * (*fly_field_at(&costs, x, s, 0) - least) / (least + 1e-20f));
            sum += weight * *fly_field_at(&blends, x, s, 0);
            total += weight;
        }
        /* Among folds, some direction always matches by chance, and would draw structures that are not there. */
        const float straight = *fly_field_at(&costs, x, SHIFTS / 2, 0);
        const float trust = fly_clampf((DOUBTFUL - least / (straight + 1e-20f)) / (DOUBTFUL - CERTAIN), 0.0f, 1.0f);
        const float plain = fly_field_sample(rows, fly_v3((float)x, (float)y + share, 0.0f));
        row[x] = plain + trust * (sum / total - plain);
    }
}

fly_field fly_interpolate_slices(const fly_field *rows, float gap, int steps)
{
    fly_field made = {{rows->size[0], (rows->size[1] - 1) * steps + 1, 1}, NULL};
    made.values = g_new(float, fly_field_count(&made));
    for (int y = 0; y < made.size[1]; y++) {
        if (y % steps == 0) {
            memcpy(fly_field_at(&made, 0, y, 0), fly_field_at(rows, 0, y / steps, 0),
                   (size_t)made.size[0] * sizeof(float));
        } else {
            fill_row(rows, y / steps, (float)(y % steps) / (float)steps, gap, fly_field_at(&made, 0, y, 0));
        }
    }
    return made;
}
