/* The job's calls as a client makes them. The command line's tests cover what they draw and export. */
#include "firefly/error.h"
#include "firefly/studio/contents.h"
#include "firefly/studio/job.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

static void count_note(void *count, const char *message)
{
    (void)message;
    ++*(int *)count;
}

static fly_job_options small_options(void)
{
    fly_job_options options = fly_default_job_options();
    options.format = (fly_picture_format){.width = 32, .height = 24};
    options.frame_count = 3;
    options.thread_count = 1;
    return options;
}

static void one_job_writes_each_kind_of_file(void **state)
{
    (void)state;
    int note_count = 0;
    fly_job_options options = small_options();
    options.motion = FLY_MOVING;
    options.note = count_note;
    options.user = &note_count;
    fly_job *job = fly_job_load(NULL, &options, NULL);
    const char *const paths[] = {"job-test.png", "job-test.gif", "job-test.json", "job-test.pml"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        assert_int_equal(fly_job_write(job, paths[i], NULL), FLY_OK);
        assert_int_equal(remove(paths[i]), 0);
    }
    assert_ptr_equal(fly_job_describe(job)->host, fly_host_find("pymol", NULL));
    assert_int_equal(note_count, 1);
    fly_job_destroy(job);
}

static fly_result refuse_frame(void *user, const fly_picture *picture, int frame, fly_error *error)
{
    (void)user;
    return fly_fail(error, FLY_ERROR_FILE, "frame %d is %d wide", frame, picture->format.width);
}

static void mistakes_are_errors(void **state)
{
    (void)state;
    fly_error error;
    fly_job_options options = small_options();
    assert_null(fly_job_load("absent.ply", &options, &error));
    assert_non_null(strstr(error.message, "absent.ply"));
    options.goal = "dramatc";
    assert_null(fly_job_load(NULL, &options, &error));
    assert_non_null(strstr(error.message, "dramatic"));
    options = small_options();
    options.format.width = 0;
    assert_null(fly_job_load(NULL, &options, NULL));

    options = small_options();
    fly_job *job = fly_job_load(NULL, &options, NULL);
    const fly_frame_sink sink = {0, 1, refuse_frame, NULL};
    assert_int_equal(fly_job_write(job, "job-test.txt", NULL), FLY_ERROR_ARGUMENT);
    assert_int_equal(fly_job_set_goals(job, NULL, 0, NULL), FLY_ERROR_ARGUMENT);
    assert_int_equal(fly_job_render(job, &sink, NULL), FLY_ERROR_ARGUMENT); /* not solved */
    assert_int_equal(fly_job_solve(job, NULL, false, NULL), FLY_OK);
    assert_int_equal(fly_job_export(job, FLY_GLB, (const char *[]){"job-test.glb"}, 1, NULL), FLY_ERROR_ARGUMENT);
    assert_int_equal(fly_job_render(job, &sink, &error), FLY_ERROR_FILE);
    assert_string_equal(error.message, "frame 0 is 32 wide");
    fly_job_destroy(job);
}

static fly_result copy_frame(void *pixels, const fly_picture *picture, int frame, fly_error *error)
{
    (void)frame, (void)error;
    memcpy(pixels, picture->pixels, fly_picture_size(picture->format));
    return FLY_OK;
}

static void draw(fly_job *job, void *pixels)
{
    assert_int_equal(fly_job_solve(job, NULL, false, NULL), FLY_OK);
    assert_int_equal(fly_job_render(job, &(fly_frame_sink){0, 1, copy_frame, pixels}, NULL), FLY_OK);
}

static void other_options_draw_what_a_new_job_draws(void **state)
{
    (void)state;
    unsigned char changed[32 * 24 * 3] = {0}, fresh[sizeof changed] = {0};
    fly_job_options options = small_options();
    fly_job *job = fly_job_load(NULL, &options, NULL);
    draw(job, changed);
    options.background = &(fly_vec3){1.0f, 1.0f, 1.0f};
    options.view = &(fly_view_options){.camera_index = FLY_CAMERA_AUTOMATIC, .names = (const char *[]){"top", NULL}};
    assert_int_equal(fly_job_set_options(job, &options, NULL), FLY_OK);
    fly_job *other = fly_job_load(NULL, &options, NULL);
    options.environment = "absent.hdr";
    options.background = NULL;
    assert_int_equal(fly_job_set_options(job, &options, NULL), FLY_ERROR_FILE);
    draw(job, changed);
    draw(other, fresh);
    assert_int_equal(changed[0], 255);
    assert_memory_equal(changed, fresh, sizeof fresh);
    fly_job_destroy(job);
    fly_job_destroy(other);
}

static bool lists(const char *const *names, const char *name)
{
    while (*names && strcmp(*names, name) != 0) {
        names++;
    }
    return *names;
}

static void contents_list_only_what_applies(void **state)
{
    (void)state;
    static const char objects[] = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\no near\nf 1 2 3\no far\nf 1 2 4\n",
                      water[] = "3\n\nO 0 0 0\nH 0.96 0 0\nH -0.24 0.93 0\n";
    fly_write_file("job-test.obj", objects, strlen(objects), NULL);
    fly_write_file("job-test.xyz", water, strlen(water), NULL);
    const fly_scene_options options = {.hide = (const char *[]){"far", NULL},
                                       .colors = (const char *[]){"near=#ff0000", NULL}};
    fly_scene *scenes[] = {fly_scene_load("job-test.obj", &options, NULL), fly_scene_load("job-test.xyz", NULL, NULL)};
    fly_contents *mesh = fly_contents_create(scenes[0]), *molecule = fly_contents_create(scenes[1]);
    fly_scene_destroy(scenes[0]);
    fly_scene_destroy(scenes[1]);
    assert_int_equal(mesh->part_count, 2);
    assert_string_equal(mesh->parts[1].name, "far");
    assert_true(mesh->parts[0].is_drawn && !mesh->parts[1].is_drawn);
    assert_true(mesh->parts[0].has_color && mesh->parts[0].color.x == 1.0f && mesh->parts[0].color.y == 0.0f);
    assert_true(!mesh->representations[0] && !mesh->levels[0] && lists(mesh->mesh_colors, "height"));
    assert_true(lists(molecule->representations, "sticks") && !lists(molecule->representations, "cartoon"));
    assert_true(lists(molecule->atom_colors, "element") && !lists(molecule->atom_colors, "b-factor"));
    assert_string_equal(molecule->parts[molecule->part_count - 1].name, "hydrogen");
    fly_contents_destroy(mesh);
    fly_contents_destroy(molecule);
    assert_int_equal(remove("job-test.obj") | remove("job-test.xyz"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_job_writes_each_kind_of_file), cmocka_unit_test(mistakes_are_errors),
        cmocka_unit_test(other_options_draw_what_a_new_job_draws), cmocka_unit_test(contents_list_only_what_applies)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
