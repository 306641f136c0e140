/* The final picture. Once the view rests, this runs the command that an export would, and shows what it wrote. So the
 * two cannot differ, the work stops the moment that the view changes, and the window never waits for it. */
#include "viewer/app.h"

#include <glib/gstdio.h>
#include <signal.h>

enum { REST_MILLISECONDS = 300 };

#define LARGE 3 /* times the viewport's pixels. A larger figure is first drawn at the viewport's size */

/* One run of the command. It frees itself. */
typedef struct render {
    view_app *app; /* NULL once it is not wanted */
    GSubprocess *process;
    char *folder, *picture_path, *rig_path;
    int width, height; /* to show it at */
    bool is_preview;
    int *count;
    GdkPixbuf *picture;
    fly_rig *rig;
} render;

struct view_final {
    view_command wanted; /* with no options while the view is not at rest */
    int width, height;
    guint timer;
    render *running;
    int render_count; /* with those that are still ending */

    view_command shown;
    unsigned opening; /* a file that is opened again may have changed */
    view_placement placement;
    GdkTexture *picture;
    bool is_preview;
    bool is_current; /* it is of `wanted`, and no preview */
    view_lighting lighting;
};

static void start(view_app *app, bool is_preview);

static void destroy_render(render *run)
{
    g_remove(run->picture_path);
    g_remove(run->rig_path);
    g_rmdir(run->folder);
    --*run->count;
    g_clear_object(&run->process);
    g_clear_object(&run->picture);
    fly_rig_destroy(run->rig);
    g_free(run->picture_path);
    g_free(run->rig_path);
    g_free(run->folder);
    g_free(run);
}

static void show_progress(view_app *app)
{
    view_lights_update(app);
    view_window_show_status(app);
    view_update_report(app);
    gtk_widget_queue_draw(app->viewport);
}

static void give_up(view_app *app, const char *cause)
{
    g_autofree char *text = g_strconcat("No final picture: ", cause, NULL);
    app->final->running = NULL;
    g_clear_object(&app->final->picture);
    view_notify(app, text);
    show_progress(app);
}

static void read_results(GTask *task, void *source, void *context, GCancellable *cancellable)
{
    (void)source, (void)cancellable;
    render *run = context;
    run->picture = gdk_pixbuf_new_from_file_at_scale(run->picture_path, run->width, run->height, false, NULL);
    run->rig = fly_rig_read(run->rig_path, NULL, NULL);
    g_task_return_boolean(task, true);
}

static void on_read(GObject *source, GAsyncResult *result, void *context)
{
    (void)source, (void)result;
    render *run = context;
    view_app *app = run->app;
    if (app && (!run->picture || !run->rig)) {
        give_up(app, "it could not be read");
    } else if (app) {
        view_final *final = app->final;
        g_clear_object(&final->picture);
        final->picture = gdk_texture_new_for_pixbuf(run->picture);
        final->shown = final->wanted;
        final->opening = app->ui.opening;
        final->placement = app->ui.design.placement;
        final->is_preview = run->is_preview;
        final->is_current = !run->is_preview;
        final->running = NULL;
        view_lighting_describe(&final->lighting, run->rig, &app->frame.space, 0.0f, app->ui.tail);
        if (run->is_preview) {
            start(app, false);
        }
        show_progress(app);
    }
    destroy_render(run);
}

static void on_ended(GObject *process, GAsyncResult *result, void *context)
{
    render *run = context;
    g_autofree char *complaint = view_command_finish(G_SUBPROCESS(process), result);
    if (run->app && !complaint) {
        g_autoptr(GTask) task = g_task_new(NULL, NULL, on_read, run);
        g_task_set_task_data(task, run, NULL);
        g_task_run_in_thread(task, read_results);
        return;
    }
    if (run->app) {
        give_up(run->app, complaint);
    }
    destroy_render(run);
}

/* Lettering keeps its size in the picture. */
static view_options shrink(const view_app *app, view_options options)
{
    const view_final *final = app->final;
    const double dpi = view_options_number(options, "dpi", 0) * final->width / app->ui.figure_width;
    options = view_options_set(options, "dpi", dpi >= 1 ? view_format("%.1f", dpi) : NULL);
    return view_options_set(options, "resolution", view_format("%d,%d", final->width, final->height));
}

static void start(view_app *app, bool is_preview)
{
    view_final *final = app->final;
    g_autoptr(GError) failure = NULL;
    char *folder = g_dir_make_tmp("firefly-view-XXXXXX", &failure);
    if (!folder) {
        give_up(app, failure->message);
        return;
    }
    render *run = final->running = g_new(render, 1);
    *run = (render){app,
                    NULL,
                    folder,
                    g_build_filename(folder, "final.png", NULL),
                    g_build_filename(folder, "final.json", NULL),
                    final->width,
                    final->height,
                    is_preview,
                    .count = &final->render_count};
    final->render_count++;
    view_command command = final->wanted;
    command.options = is_preview ? shrink(app, command.options) : command.options;
    command = view_command_for(app, command, run->picture_path);
    command.options = view_options_insert(command.options, NULL, "output", run->rig_path);
    if ((run->process = view_command_start(command, &failure))) {
        g_subprocess_communicate_async(run->process, NULL, NULL, on_ended, run);
    } else {
        give_up(app, failure->message);
        destroy_render(run);
    }
}

static gboolean on_rest(void *context)
{
    view_app *app = context;
    view_final *final = app->final;
    final->timer = 0;
    start(app, (double)app->ui.figure_width * app->ui.figure_height > (double)LARGE * final->width * final->height);
    show_progress(app);
    return G_SOURCE_REMOVE;
}

/* The command line removes its own drafts on this signal. */
static void stop(view_final *final)
{
    g_clear_handle_id(&final->timer, g_source_remove);
    if (final->running) {
        final->running->app = NULL;
        g_subprocess_send_signal(final->running->process, SIGTERM);
        final->running = NULL;
    }
    final->is_current = false;
}

static bool commands_agree(view_command a, view_command b, const char *ignored)
{
    return a.verb == b.verb && a.model == b.model &&
           view_options_without(a.options, ignored) == view_options_without(b.options, ignored);
}

bool view_can_be_final(const view_app *app)
{
    const view_ui_state *ui = &app->ui;
    const bool plays = ui->is_playing && (view_light_moves(app) || app->frame.duration > 0);
    return app->model && !ui->is_stage && !ui->is_split && !plays;
}

bool view_expects_final(const view_app *app)
{
    const view_ui_state *ui = &app->ui;
    const bool may_play =
        ui->design.moves || ui->design.source == VIEW_RIG || view_options_get(ui->design.options, "animation");
    return app->wants_final && !ui->is_stage && !ui->is_split && !(ui->is_playing && may_play) && !app->is_dragging &&
           !app->is_spotting && !app->committing;
}

static bool can_rest(const view_app *app)
{
    return app->wants_final && view_can_be_final(app) && !app->is_dragging && !app->is_spotting &&
           (app->frame.is_settled || !(app->ui.design.is_locked || view_holds_key(app)));
}

/* The last picture stays while a draft would show nothing new. */
static bool may_stay(const view_app *app, view_command now)
{
    const view_final *final = app->final;
    const bool has_moved =
        memcmp((const char *)&final->placement, (const char *)&app->ui.design.placement, sizeof final->placement) != 0;
    return commands_agree(final->shown, now, VIEW_OVERLAY_OPTIONS) || (app->frame.is_loading && !has_moved);
}

void view_final_update(view_app *app, bool has_new_frame)
{
    view_final *final = app->final;
    const graphene_rect_t box = view_picture_box(app);
    const int scale = gtk_widget_get_scale_factor(app->viewport);
    const int width = scale * (int)box.size.width, height = scale * (int)box.size.height;
    if (final->picture && final->opening != app->ui.opening) {
        stop(final);
        g_clear_object(&final->picture);
        final->wanted = (view_command){0};
    }
    const bool is_resting = can_rest(app) && !app->frame.is_loading;
    const view_command now = can_rest(app) ? view_command_of(app, NULL) : (view_command){0};
    if (!is_resting || !commands_agree(final->wanted, now, "") || width != final->width || height != final->height) {
        stop(final);
        final->wanted = (view_command){0};
    }
    if (is_resting && !final->wanted.options && app->frame.revision == app->revision) {
        final->wanted = now;
        final->is_current = final->picture && commands_agree(final->shown, now, "") && !final->is_preview &&
                            gdk_texture_get_width(final->picture) == width;
        final->width = width, final->height = height;
        final->timer = final->is_current ? 0 : g_timeout_add(REST_MILLISECONDS, on_rest, app);
    }
    if (has_new_frame && final->picture && !(now.options && may_stay(app, now))) {
        g_clear_object(&final->picture);
    }
    view_window_show_status(app);
}

view_final_state view_final_state_of(const view_app *app)
{
    const view_final *final = app->final;
    return final->is_current ? VIEW_FINAL : final->running ? VIEW_RENDERING : VIEW_DRAFT;
}

GdkTexture *view_final_picture(const view_app *app)
{
    return app->final->picture;
}

const view_lighting *view_shown_lighting(const view_app *app)
{
    return app->final->picture ? &app->final->lighting : &app->frame.lighting;
}

view_final *view_final_create(void)
{
    return g_new0(view_final, 1);
}

void view_final_finish(view_app *app)
{
    view_final *final = app->final;
    app->wants_final = false;
    stop(final);
    while (final->render_count > 0) {
        g_main_context_iteration(NULL, true);
    }
}

void view_final_destroy(view_final *final)
{
    g_clear_object(&final->picture);
    g_free(final);
}
