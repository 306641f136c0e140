#include "studio/scene/model/texture_search.h"

#include "studio/io/source.h"
#include "studio/scene/model/bump_map.h"

#include <string.h>

enum { DEEPEST_FOLDER = 3, MOST_ENTRIES = 20000 };

typedef enum likeness { UNLIKE, SAME_STEM, SAME_NAME } likeness;

typedef struct texture_search {
    const char *name, *stem, *owner_stem; /* all folded */
    int entries_left;
    likeness best;
    char *found;
} texture_search;

/* Shops change the case of names, and their spaces. */
static char *folded_name(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && name[-1] != '/' && name[-1] != '\\') {
        name--;
    }
    return g_strdelimit(g_ascii_strdown(name, -1), " +", '_');
}

static char *stem_of(const char *name)
{
    const char *dot = strrchr(name, '.');
    return g_strndup(name, dot ? (size_t)(dot - name) : strlen(name));
}

/* Other folders are not searched, since they may hold another model's "diffuse.png". */
static bool is_texture_folder(const texture_search *search, const char *name, bool is_above)
{
    static const char *const names[] = {"tex", "maps", "images", "img", "materials", "sourceimages", NULL};
    g_autofree char *stem = stem_of(name);
    return g_strv_contains(names, name) || g_str_has_prefix(name, "textur") ||
           (!is_above && (strstr(name, "textur") || strcmp(stem, search->owner_stem) == 0));
}

/* A shop may have converted a.tga to a.png or a.tga.png. Beside a.obj, a.png is more likely a picture of it. */
static likeness compare(const texture_search *search, const char *name, bool is_beside)
{
    g_autofree char *stem = stem_of(name);
    const bool is_picture =
        fly_is_photo_name(name) || fly_has_extension(name, ".tga") || fly_has_extension(name, ".dds");
    const bool is_converted =
        strcmp(stem, search->name) == 0 ||
        (strcmp(stem, search->stem) == 0 && !(is_beside && strcmp(stem, search->owner_stem) == 0));
    return strcmp(name, search->name) == 0 ? SAME_NAME : is_picture && is_converted ? SAME_STEM : UNLIKE;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* `depth` is 0 in the owner's folder, and -1 in the one above it. Sorting gives every system the same answer. */
static void search_folder(texture_search *search, const char *folder, int depth)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(g_free);
    for (const char *entry; listing && search->entries_left-- > 0 && (entry = g_dir_read_name(listing));) {
        g_ptr_array_add(entries, g_strdup(entry));
    }
    g_ptr_array_sort(entries, by_name);
    for (guint i = 0; i < entries->len && search->best < SAME_NAME; i++) {
        g_autofree char *name = folded_name(entries->pdata[i]),
                        *path = g_build_filename(folder, entries->pdata[i], NULL);
        const likeness match = depth < 0 ? UNLIKE : compare(search, name, depth == 0);
        if (match > search->best && g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            search->best = match;
            g_free(search->found);
            search->found = g_steal_pointer(&path);
        } else if (depth > 0 ? depth < DEEPEST_FOLDER : is_texture_folder(search, name, depth < 0)) {
            search_folder(search, path, MAX(depth, 0) + 1);
        }
    }
}

char *fly_find_texture(const char *owner, const char *reference)
{
    char *found = fly_find_beside(owner, reference);
    if (found) {
        return found;
    }
    g_autofree char *plain = g_uri_unescape_string(reference, NULL), *name = folded_name(plain ? plain : reference);
    g_autofree char *stem = stem_of(name), *owner_name = folded_name(owner), *owner_stem = stem_of(owner_name);
    g_autofree char *folder = g_path_get_dirname(owner), *above = g_build_filename(folder, "..", NULL);
    texture_search search = {name, stem, owner_stem, MOST_ENTRIES, UNLIKE, NULL};
    search_folder(&search, folder, 0);
    if (search.best < SAME_NAME) {
        search_folder(&search, above, -1);
    }
    return search.found;
}

void fly_list_texture(const char *owner, const char *reference, fly_model *model)
{
    fly_model_add_file(model, fly_find_texture(owner, reference));
}

const fly_texture *fly_model_add_texture(fly_texture *texture, const char *name, const fly_error *cause,
                                         fly_model *model)
{
    if (texture) {
        g_ptr_array_add(model->textures, texture);
    } else if (model->lost_textures++ == 0) {
        g_autofree char *note = g_strdup_printf("\"%s\" is left out: %s", name, cause->message);
        model->first_lost_texture = fly_model_intern(model, note);
    }
    return texture;
}

void fly_model_keep_texture(fly_model *model, const char *path, fly_texture *texture)
{
    g_ptr_array_add(model->textures, texture);
    g_hash_table_insert(model->textures_by_path, g_strdup(path), texture);
    fly_model_add_file(model, g_strdup(path));
}

const fly_texture *fly_read_texture_beside(const char *owner, const char *reference, fly_model *model)
{
    g_autofree char *path = fly_find_texture(owner, reference);
    void *known;
    if (g_hash_table_lookup_extended(model->textures_by_path, path ? path : reference, NULL, &known)) {
        return known;
    }
    fly_error cause = {.message = "there is no such file"};
    const fly_texture *texture =
        fly_model_add_texture(path ? fly_texture_read(path, &cause) : NULL, reference, &cause, model);
    g_hash_table_insert(model->textures_by_path, g_strdup(path ? path : reference), (void *)texture);
    fly_model_add_file(model, g_steal_pointer(&path));
    return texture;
}

const fly_texture *fly_as_normal_map(const fly_texture *bumps, fly_model *model)
{
    if (!bumps || fly_texture_holds_normals(bumps)) {
        return bumps;
    }
    g_autofree char *key = g_strdup_printf("normals of %p", (const void *)bumps);
    const fly_texture *normals = g_hash_table_lookup(model->textures_by_path, key);
    if (!normals) {
        normals = fly_model_add_texture(fly_normals_from_heights(bumps), "bump map",
                                        &(fly_error){.message = "out of memory"}, model);
        g_hash_table_insert(model->textures_by_path, g_steal_pointer(&key), (void *)normals);
    }
    return normals;
}
