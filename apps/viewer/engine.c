#include "viewer/engine_state.h"

enum { FRAME_MICROSECONDS = 16000 };

struct view_engine {
    void (*on_event)(void *user, view_event *event);
    void *user;
    GThread *thread;

    GMutex lock; /* for all below */
    GCond changed;
    view_ui_state ui;
    unsigned revision;
    GQueue events;
    guint delivery;
    bool has_started, is_software, is_stopping, is_frame_unread;
    fly_error error;
};

static void free_event(void *item)
{
    view_event *event = item;
    g_free(event->text);
    g_free(event->frame);
    g_bytes_unref(event->pixels);
    view_model_destroy(event->model);
    g_free(event);
}

static gboolean deliver(void *context)
{
    view_engine *engine = context;
    g_mutex_lock(&engine->lock);
    GQueue all = engine->events;
    g_queue_init(&engine->events);
    engine->delivery = 0;
    engine->is_frame_unread = false;
    g_cond_broadcast(&engine->changed);
    g_mutex_unlock(&engine->lock);
    for (const GList *item = all.head; item; item = item->next) {
        engine->on_event(engine->user, item->data);
    }
    g_queue_clear_full(&all, free_event);
    return G_SOURCE_REMOVE;
}

static void post(view_engine *engine, view_event event)
{
    g_mutex_lock(&engine->lock);
    g_queue_push_tail(&engine->events, g_memdup2(&event, sizeof event));
    engine->is_frame_unread |= event.kind == VIEW_FRAME;
    engine->delivery = engine->delivery ? engine->delivery : g_idle_add(deliver, engine);
    g_mutex_unlock(&engine->lock);
}

/* Sleeps until there is a new UI state or, if something is changing, until the next frame is due. False to stop. */
static bool wait_for_work(view_engine_state *state, bool is_busy, gint64 due)
{
    view_engine *engine = state->engine;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&engine->lock);
    while (!engine->is_stopping &&
           (engine->is_frame_unread || (!is_busy && engine->revision == state->frame.revision))) {
        g_cond_wait(&engine->changed, &engine->lock);
    }
    while (!engine->is_stopping && g_cond_wait_until(&engine->changed, &engine->lock, due)) {
    }
    (void)locker;
    state->ui = engine->ui;
    state->frame.revision = engine->revision;
    return !engine->is_stopping;
}

static void work(view_engine_state *state)
{
    gint64 last = g_get_monotonic_time();
    unsigned drawn_revision = 0;
    for (bool is_changing = false, has_idle_work = false;
         wait_for_work(state, is_changing || has_idle_work || state->load, last + FRAME_MICROSECONDS);) {
        const bool is_new_subject = view_apply_subject(state);
        const gint64 now = g_get_monotonic_time();
        if (state->subject) {
            view_apply_framing(state);
            view_update_camera(state);
            view_apply_design(state, is_new_subject);
            view_apply_framing(state); /* again, for a goal that asks for a floor */
            view_update_camera(state);
        }
        if (state->subject && state->ui.pick_requests != state->applied.pick_requests) {
            view_pick(state);
        }
        if (state->subject && (is_changing || is_new_subject || drawn_revision != state->frame.revision)) {
            is_changing = view_draw_frame(state, is_changing ? MIN(1e-6 * (double)(now - last), 0.25) : 0.016);
            drawn_revision = state->frame.revision;
            view_post(state, (view_event){VIEW_FRAME, .frame = g_memdup2(&state->frame, sizeof state->frame),
                                          .pixels = state->frame.pixels});
        }
        has_idle_work = state->subject && !state->frame.is_loading && view_do_idle_work(state);
        state->applied = state->ui;
        last = now;
    }
}

static void *run(void *context)
{
    view_engine *engine = context;
    g_autofree view_engine_state *state = g_new0(view_engine_state, 1);
    fly_error error = {0};
    fly_gl_context *gl_context = fly_gl_context_create(&error);
    state->engine = engine;
    state->post = post;
    state->gl = gl_context ? fly_gl_create(&error) : NULL;
    g_mutex_lock(&engine->lock);
    engine->error = error;
    engine->is_software = state->gl && fly_gl_is_software(state->gl);
    engine->has_started = true;
    g_cond_broadcast(&engine->changed);
    g_mutex_unlock(&engine->lock);
    if (state->gl) {
        state->canvas = fly_gl_canvas_create(state->gl);
        state->small_canvas = fly_gl_canvas_create(state->gl);
        work(state);
    }
    view_cancel_load(state);
    view_reset_idle_work(state);
    view_drop_local_lights(state);
    view_subject_destroy(state->subject);
    fly_goal_destroy(state->goal);
    fly_rig_destroy(state->rig);
    fly_rig_destroy(state->lightkit);
    g_free(state->look);
    fly_gl_canvas_destroy(state->canvas);
    fly_gl_canvas_destroy(state->small_canvas);
    fly_gl_destroy(state->gl);
    fly_gl_context_destroy(gl_context);
    return NULL;
}

view_engine *view_engine_start(void (*on_event)(void *user, view_event *event), void *user, fly_error *error)
{
    view_engine *engine = g_new0(view_engine, 1);
    engine->on_event = on_event, engine->user = user;
    g_mutex_lock(&engine->lock);
    engine->thread = g_thread_new("engine", run, engine);
    while (!engine->has_started) {
        g_cond_wait(&engine->changed, &engine->lock);
    }
    g_mutex_unlock(&engine->lock);
    if ((*error = engine->error).code != FLY_OK) {
        g_clear_pointer(&engine, view_engine_stop);
    }
    return engine;
}

bool view_engine_is_software(const view_engine *engine)
{
    return engine->is_software;
}

unsigned view_engine_submit(view_engine *engine, const view_ui_state *ui)
{
    g_mutex_lock(&engine->lock);
    engine->revision += memcmp((const char *)&engine->ui, (const char *)ui, sizeof *ui) != 0;
    memcpy(&engine->ui, ui, sizeof *ui);
    const unsigned count = engine->revision;
    g_cond_broadcast(&engine->changed);
    g_mutex_unlock(&engine->lock);
    return count;
}

void view_engine_stop(view_engine *engine)
{
    g_mutex_lock(&engine->lock);
    engine->is_stopping = true;
    g_cond_broadcast(&engine->changed);
    g_mutex_unlock(&engine->lock);
    g_thread_join(engine->thread);
    g_clear_handle_id(&engine->delivery, g_source_remove);
    g_queue_clear_full(&engine->events, free_event);
    g_mutex_clear(&engine->lock);
    g_cond_clear(&engine->changed);
    g_free(engine);
}
