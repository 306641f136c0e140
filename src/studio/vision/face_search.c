#include "studio/vision/face_search.h"

#include "studio/vision/dlib/hog.h"

#define LEAST_HIT (-0.55f) /* far below dlib's own bar, since the template has a say too */
#define SURE_HIT 0.3f
#define LEAST_EVIDENCE 0.25f
#define HIT_MILLIMETRES 150.0f /* the side of the detector's square */
#define MARGIN 0.12f           /* round the picture, for a face that fills it */

enum { MOST_HITS = 4 };

/* In a copy of the grey picture with this many pixels along its longer side. Hits are in the working image's pixels. */
static size_t detect(const fly_working_image *image, float side, float margin, fly_hog_hit hits[MOST_HITS],
                     fly_arena *arena)
{
    const fly_grid grey = image->grey;
    const float scale = side / (float)fly_maxi(grey.width, grey.height);
    margin *= (float)fly_mini(grey.width, grey.height);
    const int width = (int)(scale * ((float)grey.width + 2.0f * margin)),
              height = (int)(scale * ((float)grey.height + 2.0f * margin));
    uint8_t *pixels = fly_arena_reserve(arena, (size_t)width, (size_t)height);
    if (!pixels || fly_mini(width, height) < FLY_HOG_WINDOW) {
        return 0;
    }
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            const float value =
                fly_grid_between(grey, ((float)x + 0.5f) / scale - margin, ((float)y + 0.5f) / scale - margin);
            pixels[y * width + x] = (uint8_t)(255.0f * value);
        }
    }
    const size_t count = fly_hog_detect(pixels, width, height, LEAST_HIT, hits, MOST_HITS);
    for (fly_hog_hit *hit = hits; hit < hits + count; hit++) {
        hit->x = hit->x / scale - margin, hit->y = hit->y / scale - margin, hit->side /= scale;
    }
    return count;
}

/* The photo about a hit, within where the user said to look. */
static bool take_close_up(const fly_photo *photo, const fly_working_image *image, fly_hog_hit *hit,
                          fly_working_image *close_up, fly_arena *arena)
{
    const fly_box whole = image->place;
    const float across = whole.width / (float)image->grey.width, down = whole.height / (float)image->grey.height;
    const float left = fly_maxf(hit->x - hit->side, 0.0f), top = fly_maxf(hit->y - hit->side, 0.0f);
    fly_photo part = *photo;
    part.box[0] = whole.left + left * across, part.box[1] = whole.top + top * down;
    part.box[2] = (fly_minf(hit->x + hit->side, (float)image->grey.width) - left) * across;
    part.box[3] = (fly_minf(hit->y + hit->side, (float)image->grey.height) - top) * down;
    if (fly_working_image_create(close_up, &part, FLY_WORKING_SIDE, arena, NULL) != FLY_OK) {
        return false;
    }
    const float zoom = across * (float)close_up->grey.width / close_up->place.width;
    hit->x = (hit->x - left) * zoom, hit->y = (hit->y - top) * zoom, hit->side *= zoom;
    return true;
}

/* Each filter answers to a range of poses, so the fit starts from several. */
static fly_face_pose pose_hit(const fly_working_image *close_up, const fly_face_template *face, fly_hog_hit hit,
                              fly_arena *arena)
{
    enum { TURNS = 3, PLACES = 5 };
    const float look = (float)((hit.filter == FLY_HOG_LOOKS_RIGHT) - (hit.filter == FLY_HOG_LOOKS_LEFT)),
                lean = (float)((hit.filter == FLY_HOG_LEANS_LEFT) - (hit.filter == FLY_HOG_LEANS_RIGHT));
    const fly_face_pose usual = {
        .values = {hit.x, hit.y,
                   logf(hit.side / HIT_MILLIMETRES), [FLY_POSE_YAW] = 0.65f * look, [FLY_POSE_ROLL] = 0.35f * lean}};
    fly_face_pose poses[TURNS * PLACES];
    for (int i = 0; i < TURNS * PLACES; i++) {
        static const float places[PLACES][2] = {{0, 0}, {-0.08f, 0}, {0.08f, 0}, {0, -0.08f}, {0, 0.08f}};
        const int turn = i / PLACES - 1;
        poses[i] = usual;
        float *values = poses[i].values;
        values[FLY_POSE_YAW] += 0.4f * (float)turn;
        values[FLY_POSE_X] += hit.side * (places[i % PLACES][0] + 0.12f * sinf(values[FLY_POSE_YAW]));
        values[FLY_POSE_Y] += hit.side * places[i % PLACES][1];
    }
    return fly_fit_face(close_up, face, poses, TURNS * PLACES, &usual, arena);
}

/* Small faces are looked for only if there is no clear large one. Of several, size and evidence choose. */
bool fly_search_for_face(const fly_photo *photo, const fly_face_template *face, fly_found_face *found, fly_arena *arena)
{
    enum { FINEST = 1024 };
    static const float sides[] = {448.0f, 1024.0f};
    fly_working_image image;
    float best = 0.0f;
    bool is_done = false;
    for (size_t pass = 0; pass < FLY_COUNT(sides) && !is_done; pass++) {
        if (fly_working_image_create(&image, photo, pass ? FINEST : 512, arena, NULL) != FLY_OK) {
            break;
        }
        fly_hog_hit hits[MOST_HITS];
        const float longer = (float)fly_maxi(image.grey.width, image.grey.height);
        const size_t count = detect(&image, fly_minf(sides[pass], 2.0f * longer), pass ? 0.0f : MARGIN, hits, arena);
        is_done = 2.0f * longer <= sides[pass];
        for (size_t i = 0; i < count; i++) {
            fly_found_face trial;
            const float share = hits[i].side / longer;
            if ((image.mask.values && fly_grid_at(image.mask, (int)hits[i].x, (int)hits[i].y) < 0.5f) ||
                !take_close_up(photo, &image, &hits[i], &trial.image, arena)) {
                continue;
            }
            trial.pose = pose_hit(&trial.image, face, hits[i], arena);
            /* Both know profiles less well, and score them lower. */
            const float evidence = fly_minf(hits[i].score, 0.8f) + 5.0f * (trial.pose.score - 0.3f) +
                                   (fabsf(trial.pose.values[FLY_POSE_YAW]) > 0.8f ? 0.25f : 0.0f);
            if (evidence > LEAST_EVIDENCE && evidence * sqrtf(share) > best) {
                best = evidence * sqrtf(share);
                is_done |= hits[i].score > SURE_HIT;
                trial.evidence = evidence;
                *found = trial;
            }
        }
    }
    return best > 0.0f;
}
