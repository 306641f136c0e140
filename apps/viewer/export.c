/* The export dialog. It runs the command line that it shows, so the two cannot differ. */
#include "viewer/app.h"

typedef struct dialog {
    view_app *app;
    GtkWidget *window, *name, *kind, *sides[2], *command, *start;
} dialog;

static const char *const kinds[] = {
    "Picture (png)",      "Film (mp4)", "Picture for print (tif)",     "Small picture (jpg)",
    "Loop (gif)",         "Rig (json)", "Model with its lights (glb)", "Environment (hdr)",
    "PyMOL script (pml)", NULL};

static void show_command(dialog *form)
{
    const char *path = gtk_editable_get_text(GTK_EDITABLE(form->name));
    g_autofree char *line = view_command_line(view_command_for(form->app, view_command_of(form->app, path), path));
    const bool replaces = g_file_test(path, G_FILE_TEST_EXISTS);
    gtk_label_set_text(GTK_LABEL(form->command), line);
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

/* The size is the figure's, so the viewport goes on showing what is exported. */
static void resize(dialog *form)
{
    const char *size = view_format("%.0fx%.0f", gtk_spin_button_get_value(GTK_SPIN_BUTTON(form->sides[0])),
                                   gtk_spin_button_get_value(GTK_SPIN_BUTTON(form->sides[1])));
    view_set_options(form->app, view_options_set(form->app->ui.design.options, "resolution", size));
    view_commit_soon(form->app);
    show_command(form);
}

static void finish(GObject *process, GAsyncResult *result, void *app)
{
    g_autofree char *complaint = view_command_finish(G_SUBPROCESS(process), result);
    g_autofree char *text = g_strconcat("Wrote ", (const char *)g_object_get_data(process, "output"), NULL);
    view_notify(app, complaint ? complaint : text);
}

void view_export_to(view_app *app, const char *path)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GSubprocess) process =
        view_command_start(view_command_for(app, view_command_of(app, path), path), &failure);
    view_notify(app, process ? "Exporting…" : failure->message);
    if (process) {
        g_object_set_data_full(G_OBJECT(process), "output", g_path_get_basename(path), g_free);
        g_subprocess_communicate_async(process, NULL, NULL, finish, app);
    }
}

static void start(dialog *form)
{
    view_export_to(form->app, gtk_editable_get_text(GTK_EDITABLE(form->name)));
    gtk_window_destroy(GTK_WINDOW(form->window));
}

static void copy(dialog *form)
{
    show_command(form); /* a model may have been read since */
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
        gtk_spin_button_set_value(GTK_SPIN_BUTTON(form->sides[axis]),
                                  axis ? app->ui.figure_height : app->ui.figure_width);
        gtk_widget_set_tooltip_text(form->sides[axis], axis ? "Height" : "Width");
        g_signal_connect_swapped(form->sides[axis], "value-changed", G_CALLBACK(resize), form);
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
    gtk_drop_down_set_selected(GTK_DROP_DOWN(form->kind),
                               (view_light_moves(app) && app->ui.is_playing) || app->ui.is_stage);
    choose_kind(form);
    gtk_window_set_default_widget(GTK_WINDOW(form->window), form->start);
    gtk_widget_grab_focus(form->name);
    gtk_window_present(GTK_WINDOW(form->window));
}
