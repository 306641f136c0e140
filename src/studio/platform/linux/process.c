#define _GNU_SOURCE

#include "firefly/studio/platform.h"

#include <glib.h>
#include <malloc.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>

void fly_end_with_parent(G_GNUC_UNUSED void *unused)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

int fly_anonymous_file(void)
{
    return memfd_create("firefly", MFD_CLOEXEC);
}

char *fly_program_path(void)
{
    return g_file_read_link("/proc/self/exe", NULL);
}

char *fly_process_namespace(void)
{
    return g_file_read_link("/proc/self/ns/pid", NULL);
}

/* Each tile of a picture frees what the next one needs. Handing that back to the system costs a tenth of the time. */
void fly_keep_freed_memory(void)
{
    mallopt(M_MMAP_THRESHOLD, 8 << 20);
    mallopt(M_TRIM_THRESHOLD, 32 << 20);
}
