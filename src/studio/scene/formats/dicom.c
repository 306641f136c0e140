/* DICOM, which dcm2niix sorts, decodes and turns into NIfTI in a private folder. What it prints can name the patient,
 * and so can the files in a series, so neither is ever passed on. */
#include "firefly/studio/platform.h"
#include "studio/io/nifti_header.h"
#include "studio/scene/formats/formats.h"

#include <glib/gstdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEEPEST = 4, MOST_FILES = 100000 };

/* Lists the files that dcm2niix will look at, and stops past the limit. */
static void list_files(const char *top, GPtrArray *files)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_strdup(top));
    for (guint depth = 0, next = 0; depth <= DEEPEST; depth++) {
        for (const guint end = folders->len; next < end; next++) {
            g_autoptr(GDir) folder = g_dir_open(folders->pdata[next], 0, NULL);
            for (const char *name;
                 folder && files->len + folders->len <= MOST_FILES + 1 && (name = g_dir_read_name(folder));) {
                char *path = g_build_filename(folders->pdata[next], name, NULL);
                g_ptr_array_add(g_file_test(path, G_FILE_TEST_IS_DIR) ? folders : files, path);
            }
        }
    }
}

static fly_result convert(const char *path, bool is_folder, const char *scratch, fly_error *error)
{
    enum { NO_FILES = 2 };
    g_autofree char *whole = g_canonicalize_filename(path, NULL); /* so that it cannot be taken for an option */
    const char *command[] = {"dcm2niix",
                             "-g",
                             "i",
                             "-b",
                             "n",
                             "-z",
                             "n",
                             "-d",
                             (const char[]){'0' + DEEPEST, 0},
                             "-f",
                             "%s",
                             "-s",
                             is_folder ? "n" : "y",
                             "-o",
                             scratch,
                             whole,
                             NULL};
    g_autofree char *all = g_build_filename(path, "*", NULL),
                    *hint = is_folder ? g_strconcat("; for its models, give ", all, NULL) : g_strdup("");
    int status;
    if (!g_spawn_sync(NULL, (char **)command, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                      fly_end_with_parent, NULL, NULL, NULL, &status, NULL)) {
        return fly_bad_file(error, "%s needs the program dcm2niix, which cannot be started%s",
                            is_folder ? "a folder is read as DICOM, and that" : "DICOM", hint);
    }
    if (WIFEXITED(status) && WEXITSTATUS(status) == NO_FILES) {
        return fly_bad_file(error, "%s%s",
                            is_folder ? "this is a folder, with no DICOM pictures in it" : "this is no DICOM picture",
                            hint);
    }
    return status == 0
               ? FLY_OK
               : fly_bad_file(error, "the DICOM data is cut short or corrupt, or of a kind that dcm2niix cannot "
                                     "decode; run dcm2niix on it for the cause");
}

/* The largest series. Beside one with a tilted gantry or uneven slices, dcm2niix writes a corrected copy, whose name
 * is longer. */
static const char *choose_series(const GPtrArray *files, guint *count)
{
    const char *best = NULL;
    gint64 largest = -1;
    for (guint i = 0; i < files->len; i++) {
        const char *path = files->pdata[i];
        if (!g_str_has_suffix(path, ".nii")) {
            continue;
        }
        g_autofree char *stem = g_strndup(path, strlen(path) - strlen(".nii")),
                        *evened = g_strconcat(stem, "_Eq_1.nii", NULL),
                        *righted = g_strconcat(stem, "_Tilt_1.nii", NULL), *both = g_strdup(stem);
        if (g_str_has_suffix(stem, "_Tilt_1")) {
            g_free(both);
            both = g_strdup_printf("%.*sEq_1.nii", (int)strlen(stem) - 1, stem);
        }
        GStatBuf status;
        if (g_access(evened, F_OK) != 0 && g_access(righted, F_OK) != 0 && g_access(both, F_OK) != 0 &&
            g_stat(path, &status) == 0) {
            ++*count;
            if (status.st_size > largest || (status.st_size == largest && g_strcmp0(path, best) < 0)) {
                best = path, largest = status.st_size;
            }
        }
    }
    return best;
}

static fly_result read_series(const char *path, const char *scratch, fly_source *source, const fly_model *model,
                              fly_error *error)
{
    const fly_result converted = convert(path, g_file_test(path, G_FILE_TEST_IS_DIR), scratch, error);
    g_autoptr(GPtrArray) made = g_ptr_array_new_with_free_func(g_free);
    list_files(scratch, made);
    guint count = 0;
    const char *series = choose_series(made, &count);
    const fly_result result = converted != FLY_OK ? converted
                              : series            ? fly_source_read(source, series, error)
                                                  : fly_bad_file(error, "there is no series of DICOM pictures here");
    if (count > 1) {
        fly_model_note_omitted(model, "all but the largest of %u series (put another in a folder of its own)", count);
    }
    if (series && strstr(series + strlen(scratch), "_Eq_")) {
        fly_model_note(model, "the slices are unevenly spaced, or some are missing, so they were interpolated");
    }
    for (guint i = 0; i < made->len; i++) {
        g_remove(made->pdata[i]);
    }
    g_rmdir(scratch);
    source->path = path;
    return result;
}

fly_result fly_read_dicom(const char *path, fly_model *model, fly_error *error)
{
    const guint first = model->files->len;
    g_ptr_array_add(model->files, g_strdup(path));
    list_files(path, model->files);
    if (model->files->len - first > MOST_FILES) {
        return fly_bad_file(error, "the folder is over the limit of %d files", MOST_FILES);
    }
    g_autofree char *scratch = g_dir_make_tmp("firefly-XXXXXX", NULL);
    if (!scratch) {
        return fly_bad_file(error, "DICOM needs a temporary folder, and none can be made in %s", g_get_tmp_dir());
    }
    g_auto(fly_source) source = {0};
    if (read_series(path, scratch, &source, model, error) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    fly_nifti_header header;
    if (fly_nifti_header_read(source.bytes, source.size, &header) && header.sides[2] < 2) {
        return fly_bad_file(error, "this is one slice, and no volume: name the folder that holds its series");
    }
    return fly_read_nifti(&source, model, error);
}
