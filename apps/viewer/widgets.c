/* Widgets and dialogs that several parts of the window use. */
#include "viewer/app.h"

GtkWidget *view_button(const char *icon, const char *label, const char *tip, const char *action)
{
    GtkWidget *button = icon ? gtk_button_new_from_icon_name(icon) : gtk_button_new_with_label(label);
    g_object_set(button, "tooltip-text", tip, "action-name", action, "focus-on-click", false, NULL);
    return button;
}

GtkWidget *view_column(int margin)
{
    return g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", margin, "margin-start",
                        margin, "margin-end", margin, "margin-top", margin, "margin-bottom", margin, NULL);
}

GtkWidget *view_heading(const char *text)
{
    return g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                        "max-width-chars", 1, "css-classes", (const char *[]){"heading", NULL}, NULL);
}

GtkWidget *view_remark(void)
{
    return g_object_new(GTK_TYPE_LABEL, "wrap", true, "wrap-mode", PANGO_WRAP_WORD_CHAR, "xalign", 0.0,
                        "max-width-chars", 20, "css-classes", (const char *[]){"caption", "dim-label", NULL}, NULL);
}

GtkWidget *view_dialog(view_app *app, const char *title, GtkWidget *body)
{
    GtkWidget *column = view_column(0),
              *window = g_object_new(ADW_TYPE_WINDOW, "title", title, "transient-for", app->window, "modal", true,
                                     "destroy-with-parent", true, "content", column, NULL);
    GtkEventController *keys = gtk_shortcut_controller_new();
    gtk_shortcut_controller_add_shortcut(
        GTK_SHORTCUT_CONTROLLER(keys),
        gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_Escape, 0), gtk_named_action_new("window.close")));
    gtk_widget_add_controller(window, keys);
    gtk_box_append(GTK_BOX(column), adw_header_bar_new());
    gtk_box_append(GTK_BOX(column), body);
    return window;
}

static void on_file_chosen(GtkNativeDialog *chooser, int response, view_app *app)
{
    g_autoptr(GFile) file =
        response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file(GTK_FILE_CHOOSER(chooser)) : NULL;
    if (file && g_file_peek_path(file)) {
        app->on_file_chosen(app, g_file_peek_path(file));
    }
    g_object_unref(chooser);
}

void view_choose_file(view_app *app, const char *title, const char *saved_name,
                      void (*then)(view_app *app, const char *path))
{
    GtkFileChooserNative *chooser = gtk_file_chooser_native_new(
        title, GTK_WINDOW(app->window), saved_name ? GTK_FILE_CHOOSER_ACTION_SAVE : GTK_FILE_CHOOSER_ACTION_OPEN, NULL,
        NULL);
    if (saved_name) {
        gtk_file_chooser_set_current_name(GTK_FILE_CHOOSER(chooser), saved_name);
    }
    app->on_file_chosen = then;
    g_signal_connect(chooser, "response", G_CALLBACK(on_file_chosen), app);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(chooser), true);
    gtk_native_dialog_show(GTK_NATIVE_DIALOG(chooser));
}

char *view_free_name(const view_app *app, const char *extension)
{
    g_autofree char *name = g_filename_display_basename(app->ui.model ? app->ui.model : "firefly"),
                    *folder = g_get_current_dir();
    name[MAX(strcspn(name, ".{"), 1)] = '\0';
    char *path = NULL;
    for (int number = 1; !path || g_file_test(path, G_FILE_TEST_EXISTS); number++) {
        g_free(path);
        path = g_strdup_printf("%s/%s_%d.%s", folder, name, number, extension);
    }
    return path;
}
