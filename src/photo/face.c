#include "photo/face.h"

enum { DIRECTIONS = 64, LEVELS = 4, FINALISTS = 3, CROPS = 3 };

typedef float point_row[FLY_FACE_POINTS];

typedef struct slopes {
    _Alignas(64) float values[2 * FLY_FACE_POINTS]; /* along one diagonal, then the other */
} slopes;

typedef struct fitter {
    const fly_face_template *face;
    const fly_kernels *kernels;
    fly_grid levels[LEVELS];
    fly_face_pose usual;
    bool is_detected;
    slopes renderings[DIRECTIONS], observed;
} fitter;

static float correlation(const fitter *job, const slopes *a, const slopes *b)
{
    return job->kernels->reduce(FLY_TERM_ADD, a->values, b->values, FLY_COUNT(a->values));
}

/* Returns their squared length. */
static float find_slopes(const fitter *job, float *shown, const float *weights, slopes *out)
{
    fly_find_slopes((fly_grid){FLY_FACE_COLUMNS, FLY_FACE_ROWS, shown}, weights, out->values,
                    out->values + FLY_FACE_POINTS);
    return correlation(job, out, out);
}

static fitter *make_fitter(const fly_working_image *image, const fly_face_template *face, fly_arena *arena)
{
    fitter *job = fly_arena_reserve(arena, 1, sizeof *job);
    if (!job) {
        return NULL;
    }
    job->face = face;
    job->kernels = fly_kernels_at(0);
    job->levels[0] = image->grey;
    for (int i = 1; i < LEVELS; i++) {
        int width = job->levels[i - 1].width / 2, height = job->levels[i - 1].height / 2;
        job->levels[i] = fly_grid_resample(
            job->levels[i - 1], NULL, (fly_box){0, 0, 2.0f * (float)width, 2.0f * (float)height}, width, height, arena);
    }
    for (int d = 0; d < DIRECTIONS; d++) {
        _Alignas(64) point_row shown;
        fly_face_template_draw(face, fly_face_direction(d, DIRECTIONS * 5 / 4), shown);
        fly_blend unit = fly_blend_of(job->renderings[d].values,
                                      1.0f / sqrtf(find_slopes(job, shown, face->weight, &job->renderings[d])));
        job->kernels->blend(FLY_TERM_NUMBER, job->renderings[d].values, &unit, FLY_COUNT(job->renderings[d].values));
    }
    return arena->failed ? NULL : job;
}

/* Reads the picture at the face's points, and returns how likely the pose is, over the length of its slopes. */
static float sample_at_pose(fitter *job, const fly_face_pose *pose)
{
    _Alignas(64) point_row shown, weight;
    int level = 0;
    while (level + 1 < LEVELS && pose->values[FLY_POSE_SIZE] - 0.693f * (float)level > -1.3f &&
           fly_mini(job->levels[level + 1].width, job->levels[level + 1].height) >= 8) {
        level++;
    }
    fly_pose_sample(pose, job->face, job->levels[level], 1.0f / (float)(1 << level), shown, weight);
    const float squared_length = find_slopes(job, shown, weight, &job->observed);
    const float *v = pose->values, yaw = v[FLY_POSE_YAW] - job->usual.values[FLY_POSE_YAW],
                roll = v[FLY_POSE_ROLL] - job->usual.values[FLY_POSE_ROLL];
    float oddness = 3.0f * v[FLY_POSE_LENGTH] * v[FLY_POSE_LENGTH] + 0.1f * yaw * yaw +
                    0.5f * v[FLY_POSE_PITCH] * v[FLY_POSE_PITCH] + 0.3f * roll * roll;
    if (job->is_detected) { /* a profile shows only half of the points, and none of the others can match */
        const float seen = job->kernels->reduce(FLY_TERM_ADD, weight, weight, FLY_FACE_POINTS) / FLY_FACE_POINTS;
        const float size = v[FLY_POSE_SIZE] - job->usual.values[FLY_POSE_SIZE];
        oddness = 1.0f - (1.0f - oddness - size * size) * powf(0.8f / fly_maxf(seen, 0.35f), 0.12f);
    }
    return fly_maxf(1.0f - oddness, 0.0f) / sqrtf(squared_length + 0.05f * FLY_FACE_POINTS);
}

static const slopes *best_rendering(fitter *job, fly_face_pose *pose)
{
    float scale = sample_at_pose(job, pose);
    int best = 0;
    pose->score = -INFINITY;
    for (int d = 0; d < DIRECTIONS; d++) {
        float score = scale * correlation(job, &job->observed, &job->renderings[d]);
        best = score > pose->score ? d : best;
        pose->score = fly_maxf(score, pose->score);
    }
    return &job->renderings[best];
}

/* One round tries each of the pose's numbers both ways, under the light that fits best. */
static void refine(fitter *job, fly_face_pose *pose, float stride)
{
    const slopes *drawing = best_rendering(job, pose);
    const float pixels = 6.0f * expf(pose->values[FLY_POSE_SIZE]);
    const float steps[FLY_POSE_COUNT] = {pixels, pixels, 0.09f, 0.06f, 0.18f, 0.12f, 0.12f};
    for (int k = 0; k < FLY_POSE_COUNT; k++) {
        const fly_face_pose start = *pose;
        for (int way = -1; way <= 1; way += 2) {
            fly_face_pose trial = start;
            trial.values[k] += (float)way * stride * steps[k];
            trial.score = sample_at_pose(job, &trial);
            trial.score *= correlation(job, &job->observed, drawing);
            *pose = trial.score > pose->score ? trial : *pose;
        }
    }
}

fly_face_pose fly_fit_face(const fly_working_image *image, const fly_face_template *face, fly_face_pose *poses,
                           int count, const fly_face_pose *usual, fly_arena *arena)
{
    fly_face_pose best = {0};
    fitter *job = make_fitter(image, face, arena);
    if (!job || count == 0) {
        return best;
    }
    job->is_detected = usual;
    job->usual = usual ? *usual : best;
    for (int i = 0; i < count; i++) {
        refine(job, &poses[i], 1.0f);
        refine(job, &poses[i], 0.7f);
        poses[i].score *= usual ? 1.0f : fly_pose_prior(image, &poses[i]);
    }
    for (int round = 0; round < FINALISTS; round++) {
        fly_face_pose *pose = poses;
        for (int i = 1; i < count; i++) {
            pose = poses[i].score > pose->score ? &poses[i] : pose;
        }
        for (int step = 0; step < 10; step++) {
            refine(job, pose, 0.8f - 0.07f * (float)step);
        }
        pose->score *= usual ? 1.0f : fly_pose_prior(image, pose);
        best = pose->score > best.score ? *pose : best;
        pose->score = -1.0f;
    }
    return best;
}

fly_face_pose fly_find_face(const fly_working_image *image, const fly_face_template *face, fly_arena *arena)
{
    fly_face_pose poses[FLY_FACE_CANDIDATES + CROPS];
    int count = fly_detect_faces(image, face, poses, arena);
    const float width = (float)image->grey.width, height = (float)image->grey.height;
    for (int crop = 0; crop < CROPS && width < 1.15f * height && height < 1.7f * width; crop++) {
        poses[count++] =
            (fly_face_pose){.values = {0.5f * width, 0.5f * height, logf(width / (100.0f + 22.0f * (float)crop))}};
    }
    return fly_fit_face(image, face, poses, count, NULL, arena);
}
