/* A small window from which one file can be dragged, as from a file manager. It ends once the file is taken. */
#include <gtk/gtk.h>

static void leave(void)
{
    _Exit(0);
}

int main(int argument_count, char **arguments)
{
    gtk_init();
    g_autoptr(GFile) file = g_file_new_for_commandline_arg(arguments[argument_count - 1]);
    g_autoptr(GdkContentProvider) content = gdk_content_provider_new_typed(G_TYPE_FILE, file);
    GtkWidget *window = g_object_new(GTK_TYPE_WINDOW, "title", "dropper", "decorated", false, "default-width", 60,
                                     "default-height", 60, NULL);
    GtkEventController *source = g_object_new(GTK_TYPE_DRAG_SOURCE, "content", content, NULL);
    g_signal_connect(source, "drag-end", G_CALLBACK(leave), NULL);
    gtk_widget_add_controller(window, source);
    gtk_window_present(GTK_WINDOW(window));
    while (g_list_model_get_n_items(gtk_window_get_toplevels()) > 0) {
        g_main_context_iteration(NULL, true);
    }
    return 0;
}
