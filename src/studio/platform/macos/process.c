#include "firefly/studio/platform.h"

#include <fcntl.h>
#include <glib.h>
#include <glib/gstdio.h>
#include <limits.h>
#include <mach-o/dyld.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* macOS sends no signal when a parent ends, so a watcher is forked, which lasts as long as the child. It keeps no file
 * open, since whoever reads the child's pipes waits for their last writer. */
void fly_end_with_parent(G_GNUC_UNUSED void *unused)
{
    const pid_t parent = getppid(), child = getpid();
    if (fork() != 0) {
        return;
    }
    for (int file = getdtablesize(); file-- > 0;) {
        close(file);
    }
    while (getppid() == child) {
        if (kill(parent, 0) != 0) {
            kill(child, SIGKILL);
        }
        nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
    }
    _exit(EXIT_SUCCESS);
}

int fly_anonymous_file(void)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "firefly-XXXXXX", NULL);
    const int file = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (file >= 0) {
        g_unlink(path);
    }
    return file;
}

char *fly_program_path(void)
{
    char path[PATH_MAX];
    uint32_t size = sizeof path;
    return _NSGetExecutablePath(path, &size) == 0 ? realpath(path, NULL) : NULL;
}

/* There is only the one. */
char *fly_process_namespace(void)
{
    return NULL;
}

/* Its allocator has no such settings. */
void fly_keep_freed_memory(void)
{
}
