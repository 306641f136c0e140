#include "core/rig/timing.h"

static float key_time(const fly_track *track, int key)
{
    return track->timed && key < track->count ? track->times[key] : (float)key / (float)track->count;
}

int fly_track_find(const fly_track *track, float phase, float *part)
{
    int key = track->count - 1;
    while (key > 0 && key_time(track, key) > phase) {
        key--;
    }
    *part = (phase - key_time(track, key)) / (key_time(track, key + 1) - key_time(track, key));
    return key;
}

static float segment_length(const fly_path *path, int key)
{
    return path->arc[key][FLY_PATH_STATIONS - 1] - path->arc[key][0];
}

static float segment_pace(const fly_track *track, const fly_path *path, int key)
{
    key = (key + track->count) % track->count;
    return segment_length(path, key) / (key_time(track, key + 1) - key_time(track, key));
}

/* Reaches each control point on time. The pace at a point is the harmonic mean of the paces on either side, which
 * keeps speed continuous and never turns the light back (Fritsch and Butland's monotone cubic). */
float fly_timed_share(const fly_track *track, const fly_path *path, float phase)
{
    float t;
    int key = fly_track_find(track, phase, &t);
    float before = segment_pace(track, path, key - 1), own = segment_pace(track, path, key);
    float after = segment_pace(track, path, key + 1);
    float leaving = 2.0f * before / (before + own), arriving = 2.0f * after / (after + own);
    float eased = t * t * (3.0f - 2.0f * t) + t * (1.0f - t) * ((1.0f - t) * leaving - t * arriving);
    return (path->arc[key][0] + eased * segment_length(path, key)) / path->length;
}
