#define _DEFAULT_SOURCE

#include "cli/drafts.h"

#include "firefly/studio/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Then the host, the process and six random letters. */
#define PREFIX ".firefly-draft-"

enum { ABANDONED_SECONDS = 7 * 24 * 3600, MOST_ATTEMPTS = 3 };

/* A dying ffmpeg can still add a file, hence the further attempts. */
void cli_drafts_remove_folder(const char *folder)
{
    for (int i = 0; i < MOST_ATTEMPTS && g_rmdir(folder) != 0 && errno == ENOTEMPTY; i++) {
        g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
        for (const char *name; listing && (name = g_dir_read_name(listing));) {
            g_autofree char *path = g_build_filename(folder, name, NULL);
            g_remove(path);
        }
    }
}

/* The pipe ends when its last writer does, however that comes about. */
G_GNUC_NORETURN static void clean_up_at_end(int from_run)
{
    setsid(); /* out of reach of a signal to the run's process group */
    GString *folders = g_string_new(NULL);
    char bytes[4096];
    for (ssize_t count; (count = read(from_run, bytes, sizeof bytes)) > 0 || (count < 0 && errno == EINTR);) {
        g_string_append_len(folders, bytes, MAX(count, 0));
    }
    for (const char *folder = folders->str; folder < folders->str + folders->len; folder += strlen(folder) + 1) {
        cli_drafts_remove_folder(folder);
    }
    _exit(EXIT_SUCCESS);
}

static bool start_cleaner(cli_drafts *drafts)
{
    int ends[2];
    if (!g_unix_open_pipe(ends, FD_CLOEXEC, NULL)) {
        return false;
    }
    *drafts = (cli_drafts){fork(), ends[1], g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    if (drafts->cleaner == 0) {
        close(ends[1]);
        clean_up_at_end(ends[0]);
    }
    close(ends[0]);
    return drafts->cleaner > 0;
}

/* Machines and containers may share a folder, but not their process numbers. */
static char *prefix_on_this_host(void)
{
    g_autofree char *processes = fly_process_namespace(), *host = g_strconcat(g_get_host_name(), processes, NULL);
    return g_strdup_printf(PREFIX "%08x-", g_str_hash(host));
}

/* For runs that died together with their cleaner, as in a power cut. */
static void sweep(const char *place, const char *own_prefix)
{
    g_autoptr(GDir) listing = g_dir_open(place, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *folder = g_str_has_prefix(name, PREFIX) ? g_build_filename(place, name, NULL) : NULL;
        GStatBuf status;
        if (folder && g_lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) &&
            (g_str_has_prefix(name, own_prefix)
                 ? kill((pid_t)g_ascii_strtoll(name + strlen(own_prefix), NULL, 10), 0) != 0 && errno == ESRCH
                 : time(NULL) - status.st_mtime > ABANDONED_SECONDS)) {
            cli_drafts_remove_folder(folder);
        }
    }
}

char *cli_drafts_add_folder(cli_drafts *drafts, const char *place)
{
    if (!drafts->swept && !start_cleaner(drafts)) {
        return NULL;
    }
    g_autofree char *prefix = prefix_on_this_host(),
                    *folder = g_strdup_printf("%s/%s%d-XXXXXX", place, prefix, getpid());
    if (g_hash_table_add(drafts->swept, g_strdup(place))) {
        sweep(place, prefix);
    }
    if (!g_mkdtemp(folder)) {
        return NULL;
    }
    dprintf(drafts->to_cleaner, "%s%c", folder, '\0');
    return g_steal_pointer(&folder);
}

void cli_drafts_clear(cli_drafts *drafts)
{
    if (drafts->swept) {
        close(drafts->to_cleaner);
        waitpid(drafts->cleaner, NULL, 0);
        g_hash_table_unref(drafts->swept);
    }
}
