#include "viewer/options.h"

#include "cli/parse.h"

const char *view_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_intern_string(text);
}

static GArray *new_list(void)
{
    return g_array_new(true, false, sizeof(view_option));
}

static void append(GArray *list, const char *name, const char *value)
{
    const view_option item = {g_intern_string(name), g_intern_string(value)};
    g_array_append_vals(list, &item, value != NULL);
}

/* Takes the array. */
static view_options intern(GArray *list)
{
    static GMutex lock;
    static GHashTable *lists;
    const size_t count = list->len;
    g_autoptr(GBytes) bytes = g_bytes_new_take(g_array_free(list, false), (count + 1) * sizeof(view_option));
    g_mutex_lock(&lock);
    lists = lists ? lists : g_hash_table_new(g_bytes_hash, g_bytes_equal);
    GBytes *known = g_hash_table_lookup(lists, bytes);
    if (!known) {
        g_hash_table_add(lists, known = g_bytes_ref(bytes));
    }
    g_mutex_unlock(&lock);
    return count > 0 ? g_bytes_get_data(known, NULL) : NULL;
}

static bool is_among(const char *name, const char *names)
{
    const size_t length = strlen(name);
    for (const char *at = strstr(names, name); at; at = strstr(at + 1, name)) {
        if ((at == names || at[-1] == ' ') && (!at[length] || at[length] == ' ')) {
            return true;
        }
    }
    return false;
}

const view_option *view_options_next(view_options options, const char *names)
{
    while (options && options->name && names && !is_among(options->name, names)) {
        options++;
    }
    return options && options->name ? options : NULL;
}

const char *view_options_get(view_options options, const char *name)
{
    const char *value = NULL;
    VIEW_FOR_OPTIONS (item, options, name) {
        value = item->value;
    }
    return value;
}

double view_options_number(view_options options, const char *name, double fallback)
{
    const char *value = view_options_get(options, name);
    return value ? g_ascii_strtod(value, NULL) : fallback;
}

bool view_options_hold(view_options options, const char *name, const char *value)
{
    VIEW_FOR_OPTIONS (item, options, name) {
        if (strcmp(item->value, value) == 0) {
            return true;
        }
    }
    return false;
}

view_options view_options_set(view_options options, const char *name, const char *value)
{
    GArray *list = new_list();
    VIEW_FOR_OPTIONS (item, options, NULL) {
        append(list, item->name, strcmp(item->name, name) == 0 ? g_steal_pointer(&value) : item->value);
    }
    append(list, name, value);
    return intern(list);
}

view_options view_options_insert(view_options options, const view_option *place, const char *name, const char *value)
{
    GArray *list = new_list();
    VIEW_FOR_OPTIONS (item, options, NULL) {
        append(list, name, item == place ? value : NULL);
        append(list, item->name, item->value);
    }
    append(list, name, place ? NULL : value);
    return intern(list);
}

view_options view_options_replace(view_options options, const view_option *item, const char *value)
{
    GArray *list = new_list();
    VIEW_FOR_OPTIONS (each, options, NULL) {
        append(list, each->name, each == item ? value : each->value);
    }
    return intern(list);
}

view_options view_options_include(view_options options, const char *name, const char *value, bool is_in)
{
    GArray *list = new_list();
    bool is_held = false;
    VIEW_FOR_OPTIONS (item, options, NULL) {
        const bool is_same = strcmp(item->name, name) == 0 && strcmp(item->value, value) == 0;
        append(list, item->name, is_same && !is_in ? NULL : item->value);
        is_held |= is_same;
    }
    append(list, name, is_in && !is_held ? value : NULL);
    return intern(list);
}

static view_options filter(view_options options, const char *names, bool keeps)
{
    GArray *list = new_list();
    VIEW_FOR_OPTIONS (item, options, NULL) {
        append(list, item->name, is_among(item->name, names) == keeps ? item->value : NULL);
    }
    return intern(list);
}

view_options view_options_only(view_options options, const char *names)
{
    return filter(options, names, true);
}

view_options view_options_without(view_options options, const char *names)
{
    return filter(options, names, false);
}

view_options view_options_join(view_options first, view_options second)
{
    GArray *list = new_list();
    for (int i = 0; i < 2; i++) {
        VIEW_FOR_OPTIONS (item, i == 0 ? first : second, NULL) {
            append(list, item->name, item->value);
        }
    }
    return intern(list);
}

const cli_option *view_option_named(const char *name)
{
    const cli_option *option = cli_options;
    while (g_strcmp0(option->name, name) != 0) {
        option++;
    }
    return option;
}

/* They are the table's section on the model, but for the legend, which is drawn over the picture. */
static void *list_scene_options(void *unused)
{
    (void)unused;
    GString *names = g_string_new(NULL);
    bool is_in_section = false;
    for (const cli_option *option = cli_options; option < cli_options + cli_option_count; option++) {
        is_in_section = option->name ? is_in_section : strcmp(option->help, "Model") == 0;
        if (is_in_section && option->name && strcmp(option->name, "legend") != 0) {
            g_string_append_printf(names, "%s ", option->name);
        }
    }
    return g_string_free(names, false);
}

const char *view_scene_option_names(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, list_scene_options, NULL);
}

static const char *print_numbers(cli_value kind, fly_double3 values)
{
    return kind == CLI_TRIPLE ? view_format("%.15g,%.15g,%.15g", values.x, values.y, values.z)
           : kind == CLI_SIZE ? view_format("%.0fx%.0f", values.x, values.y)
                              : view_format("%.16g", values.x);
}

view_options view_options_of(const cli_request *request)
{
    GArray *list = new_list();
    for (const cli_option *option = cli_options; option < cli_options + cli_option_count; option++) {
        const void *field = (const char *)request + option->offset;
        if (!option->name || !cli_is_given(request, option->name)) {
            continue;
        }
        for (char **item = option->value == CLI_LIST ? *(char **const *)field : NULL; item && *item; item++) {
            append(list, option->name, *item);
        }
        append(list, option->name,
               option->value == CLI_LIST   ? NULL
               : option->value == CLI_FLAG ? ""
               : option->value == CLI_TEXT ? *(const char *const *)field
                                           : print_numbers(option->value, ((const cli_numbers *)field)->values));
    }
    return intern(list);
}

const char *view_name_in(const char *assignment)
{
    const char *equals = strrchr(assignment, '=');
    return view_format("%.*s", equals ? (int)(equals - assignment) : 0, assignment);
}

const char *view_value_in(const char *assignment)
{
    const char *equals = strrchr(assignment, '=');
    return equals ? equals + 1 : assignment;
}
