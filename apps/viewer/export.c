/* The export dialog. It runs the command line that it shows, so the two cannot differ. */
#include "cli/effects.h"
#include "cli/options.h"
#include "cli/parse.h"
#include "viewer/app.h"

typedef struct dialog {
    view_app *app;
    GtkWidget *window, *name, *kind, *sides[2], *command, *start;
} dialog;

static const char *const kinds[] = {
    "Picture (png)",     "Film (mp4)",         "Loop (gif)", "Rig (json)", "Model with its lights (glb)",
    "Environment (hdr)", "PyMOL script (pml)", NULL};

static void add(GPtrArray *words, const char *format, ...) G_GNUC_PRINTF(2, 3);
static void add(GPtrArray *words, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(words, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

/* Those of the viewer's own command line that say how to read the model, or the photo. */
static void add_given_options(const view_app *app, GPtrArray *words)
{
    static const char *const kept[] = {
        "up",       "within",   "hide",     "color", "representation",     "variant",
        "assembly", "molecule", "keep-all", "iso",   "texture-base-color", "texture-normal",
        NULL};
    static const char *const always[] = {"clay", "tone", "background-color", NULL}, *const for_photo[] = {
                                                                                        "method", "photo-mask", NULL};
    const cli_request *request = app->plan->request;
    const view_design *design = &app->ui.design;
    for (const cli_option *option = cli_options; option < cli_options + cli_option_count; option++) {
        const void *field = (const char *)request + option->offset;
        if (!option->name || !(g_strv_contains(always, option->name) ||
                               (app->ui.has_options && g_strv_contains(kept, option->name) &&
                                (*design->focus || strcmp(option->name, "within") != 0)) ||
                               (design->source == VIEW_PHOTO && g_strcmp0(request->match, design->file) == 0 &&
                                g_strv_contains(for_photo, option->name)))) {
            continue;
        }
        for (char **item = option->value == CLI_LIST ? *(char **const *)field : NULL; item && *item; item++) {
            add(words, "--%s=%s", option->name, *item);
        }
        if (option->value == CLI_FLAG && *(const bool *)field) {
            add(words, "--%s", option->name);
        } else if (option->value == CLI_TEXT && *(const char *const *)field) {
            add(words, "--%s=%s", option->name, *(const char *const *)field);
        } else if (option->value == CLI_NUMBER && ((const cli_numbers *)field)->is_given) {
            add(words, "--%s=%.9g", option->name, ((const cli_numbers *)field)->values.x);
        }
    }
}

/* Locked lights are pinned where they now stand. */
static void add_pins(const view_app *app, GPtrArray *words)
{
    const view_frame *frame = &app->frame;
    for (const view_light *light = frame->lights; light < frame->lights + frame->light_count; light++) {
        if (light->role < FLY_AMBIENT && (light == frame->lights || light[-1].role != light->role)) {
            const fly_pin pin = app->ui.design.is_locked ? view_angles_of(view_handle_of(app, light))
                                                         : app->ui.design.pins[light->role];
            if (pin.pinned) {
                add(words, "--pin=%s=%.0f,%.0f", light->name, (double)pin.azimuth, (double)pin.elevation);
            }
        }
    }
}

static void add_goal(const view_app *app, GPtrArray *words)
{
    const view_design *design = &app->ui.design;
    static const char *const options[] = {
        [VIEW_CATALOGUE] = "goal", [VIEW_FORMULA] = "energy", [VIEW_PHOTO] = "match", [VIEW_RIG] = "rig"};
    add(words, "--%s=%s", options[design->source],
        design->source == VIEW_CATALOGUE ? design->name
        : design->source == VIEW_FORMULA ? design->energy[design->moves]
                                         : design->file);
    if (design->source == VIEW_PHOTO && design->box[2] > 0) {
        add(words, "--photo-box=%g,%g,%g,%g", design->box[0], design->box[1], design->box[2], design->box[3]);
    }
    g_autoptr(GString) settings = g_string_new(NULL);
    fly_goal_destroy(view_design_goal(design, NULL, FLY_MATCH_FIT, settings, NULL));
    g_auto(GStrv) assignments = g_strsplit(settings->str, " ", -1);
    for (char **assignment = assignments; *assignment; assignment++) {
        add(words, "--set=%s", *assignment);
    }
    add_pins(app, words);
}

static void add_view(const view_app *app, GPtrArray *words)
{
    static const char *const names[] = {"position", "focal-point", "view-up"};
    const view_frame *frame = &app->frame;
    const fly_double3 *camera = frame->file_camera;
    const double distance =
        hypot(hypot(camera[0].x - camera[1].x, camera[0].y - camera[1].y), camera[0].z - camera[1].z);
    for (int i = 0; i < 3; i++) {
        const int decimals = i < 2 ? (int)CLAMP(5 - log10(distance), 0, 40) : 4;
        add(words, "--camera-%s=%.*f,%.*f,%.*f", names[i], decimals, camera[i].x, decimals, camera[i].y, decimals,
            camera[i].z);
    }
    add(words, "--camera-view-angle=%.5g", (double)frame->camera.fov_y_degrees);
    if (frame->camera.orthographic) {
        add(words, "--camera-orthographic");
    }
    if (frame->camera.spot.radius > 0.0f) {
        add(words, "--spot=%.3f,%.3f,%.3f", (double)frame->camera.spot.x, (double)frame->camera.spot.y,
            (double)frame->camera.spot.radius);
    }
    if (*app->ui.design.focus) {
        add(words, "--focus=%s", app->ui.design.focus);
    }
    if (*app->ui.clip) {
        add(words, "--animation=%s", app->ui.clip);
    }
    if (*app->ui.clip && !app->ui.is_playing) {
        add(words, "--animation-time=%.3f", frame->seconds);
    }
    if (frame->key_moves) {
        add(words, "--tail=%.0f", 180.0 * app->ui.tail);
    }
}

/* Much of the viewer's state means nothing to one kind of output, and the command would refuse it. */
static bool drop_idle_option(GPtrArray *words, fly_motion motion)
{
    cli_request request;
    const bool is_parsed = cli_parse((int)words->len, (char **)words->pdata, &request, NULL) == FLY_OK;
    g_autofree char *idle = is_parsed ? cli_find_idle_option(&request, motion, NULL) : NULL;
    g_autofree char *start = idle ? g_strconcat("--", idle, "=", NULL) : NULL;
    cli_request_clear(&request);
    for (guint i = 0; start && i < words->len; i++) {
        if (g_str_has_prefix(words->pdata[i], start)) {
            g_ptr_array_remove_index(words, i);
            return true;
        }
    }
    return false;
}

static GPtrArray *command_of(const dialog *form)
{
    const view_app *app = form->app;
    GPtrArray *words = g_ptr_array_new_null_terminated(1, g_free, true);
    add(words, "firefly");
    add(words, app->ui.is_stage ? "stage" : app->frame.key_moves ? "fly" : "light");
    if (*app->ui.model) {
        add(words, "%s%s", *app->ui.model == '-' ? "./" : "", app->ui.model);
    }
    if (!app->ui.is_stage) {
        add_given_options(app, words);
        add_goal(app, words);
        add_view(app, words);
    }
    add(words, "--resolution=%.0f,%.0f", gtk_spin_button_get_value(GTK_SPIN_BUTTON(form->sides[0])),
        gtk_spin_button_get_value(GTK_SPIN_BUTTON(form->sides[1])));
    add(words, "--output=%s", gtk_editable_get_text(GTK_EDITABLE(form->name)));
    while (drop_idle_option(words, app->frame.key_moves ? FLY_MOVING : FLY_STILL)) {
    }
    return words;
}

static void show_command(dialog *form)
{
    g_autoptr(GPtrArray) words = command_of(form);
    g_autoptr(GString) line = g_string_new(NULL);
    for (char **word = (char **)words->pdata; *word; word++) {
        const bool is_plain = !(*word)[strspn(*word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_=,./:+")];
        g_autofree char *quoted = is_plain ? g_strdup(*word) : g_shell_quote(*word),
                        *valid = g_utf8_make_valid(quoted, -1);
        g_string_append_printf(line, "%s%s", line->len ? " " : "", valid);
    }
    const bool replaces = g_file_test(gtk_editable_get_text(GTK_EDITABLE(form->name)), G_FILE_TEST_EXISTS);
    gtk_label_set_text(GTK_LABEL(form->command), line->str);
    gtk_button_set_label(GTK_BUTTON(form->start), replaces ? "Replace" : "Export");
    gtk_widget_set_css_classes(
        form->start, (const char *[]){replaces ? "destructive-action" : "suggested-action", "text-button", NULL});
}

static void choose_kind(dialog *form)
{
    const char *kind = kinds[gtk_drop_down_get_selected(GTK_DROP_DOWN(form->kind))];
    g_autofree char *extension = g_strndup(strchr(kind, '(') + 1, strlen(strchr(kind, '(')) - 2),
                    *path = view_free_name(form->app, extension);
    gtk_editable_set_text(GTK_EDITABLE(form->name), path);
}

static void finish(GObject *process, GAsyncResult *result, void *app)
{
    g_autoptr(GBytes) complaint = NULL;
    const bool is_done = g_subprocess_communicate_finish(G_SUBPROCESS(process), result, NULL, &complaint, NULL) &&
                         g_subprocess_get_successful(G_SUBPROCESS(process));
    g_autofree char *text = is_done || !complaint
                                ? g_strdup_printf("%s %s", is_done ? "Wrote" : "Could not write",
                                                  (const char *)g_object_get_data(process, "output"))
                                : g_strndup(g_bytes_get_data(complaint, NULL), g_bytes_get_size(complaint));
    view_notify(app, text ? g_strstrip(text) : "The export was stopped");
}

static void start(dialog *form)
{
    g_autoptr(GPtrArray) words = command_of(form);
    g_autoptr(GError) failure = NULL;
    g_free(words->pdata[0]);
    words->pdata[0] = cli_sibling_program("firefly");
    g_autoptr(GSubprocess) process =
        g_subprocess_newv((const char *const *)words->pdata,
                          G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_PIPE, &failure);
    view_notify(form->app, process ? "Exporting…" : failure->message);
    if (process) {
        g_object_set_data_full(G_OBJECT(process), "output",
                               g_path_get_basename(gtk_editable_get_text(GTK_EDITABLE(form->name))), g_free);
        g_subprocess_communicate_async(process, NULL, NULL, finish, form->app);
    }
    gtk_window_destroy(GTK_WINDOW(form->window));
}

static void copy(dialog *form)
{
    gdk_clipboard_set_text(gtk_widget_get_clipboard(form->window), gtk_label_get_text(GTK_LABEL(form->command)));
}

void view_export(view_app *app)
{
    dialog *form = g_new0(dialog, 1);
    GtkWidget *body = view_column(14), *size = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6),
              *button = g_object_new(GTK_TYPE_BUTTON, "label", "_Copy command", "use-underline", true, NULL);
    *form = (dialog){app,
                     view_dialog(app, "Export", body),
                     g_object_new(GTK_TYPE_ENTRY, "activates-default", true, NULL),
                     gtk_drop_down_new_from_strings(kinds),
                     {0},
                     g_object_new(GTK_TYPE_LABEL, "wrap", true, "wrap-mode", PANGO_WRAP_WORD_CHAR, "selectable", true,
                                  "xalign", 0.0, "max-width-chars", 64, "can-focus", false, NULL),
                     gtk_button_new()};
    g_object_set_data_full(G_OBJECT(form->window), "dialog", form, g_free);
    gtk_box_append(GTK_BOX(size), form->kind);
    for (int axis = 0; axis < 2; axis++) {
        form->sides[axis] = gtk_spin_button_new_with_range(1, FLY_MAX_PICTURE_SIDE, 1);
        gtk_spin_button_set_value(GTK_SPIN_BUTTON(form->sides[axis]), axis ? app->frame.height : app->frame.width);
        gtk_widget_set_tooltip_text(form->sides[axis], axis ? "Height" : "Width");
        g_signal_connect_swapped(form->sides[axis], "value-changed", G_CALLBACK(show_command), form);
        gtk_box_append(GTK_BOX(size), form->sides[axis]);
    }
    GtkWidget *buttons = g_object_new(GTK_TYPE_BOX, "spacing", 6, "halign", GTK_ALIGN_END, NULL);
    gtk_box_append(GTK_BOX(buttons), button);
    gtk_box_append(GTK_BOX(buttons), form->start);
    gtk_widget_set_css_classes(form->command, (const char *[]){"numbers", "command", NULL});
    GtkWidget *const parts[] = {form->name, size, form->command, buttons};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        gtk_box_append(GTK_BOX(body), parts[i]);
    }
    g_signal_connect_swapped(form->name, "changed", G_CALLBACK(show_command), form);
    g_signal_connect_swapped(form->kind, "notify::selected", G_CALLBACK(choose_kind), form);
    g_signal_connect_swapped(form->start, "clicked", G_CALLBACK(start), form);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(copy), form);
    gtk_drop_down_set_selected(GTK_DROP_DOWN(form->kind), app->frame.key_moves || app->ui.is_stage);
    choose_kind(form);
    gtk_window_set_default_widget(GTK_WINDOW(form->window), form->start);
    gtk_widget_grab_focus(form->name);
    gtk_window_present(GTK_WINDOW(form->window));
}
