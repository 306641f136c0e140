/* What POSIX and GLib leave to each system. All of it is implemented in src/studio/platform. */
#ifndef FIREFLY_STUDIO_PLATFORM_H
#define FIREFLY_STUDIO_PLATFORM_H

#include "firefly/base.h"

/* For a child, straight after the fork: it is killed when its parent ends, even after an exec. The argument is unused,
 * and makes this a child setup function for g_spawn. */
FLY_API void fly_end_with_parent(void *unused);

/* The descriptor of a file that has no name and is closed on exec, or -1 with errno set. */
FLY_API int fly_anonymous_file(void);

/* Each returns text to free(), or NULL. Processes whose namespaces differ cannot see each other's numbers. */
FLY_API char *fly_program_path(void);
FLY_API char *fly_process_namespace(void);

/* Tunes the whole process's allocator for rendering, so it is for programs and not for plug-ins. */
FLY_API void fly_keep_freed_memory(void);

/* An OpenGL 3.3 context with no window, current on the calling thread: on a GPU if there is one, else on a software
 * driver. A host with a context of its own needs none. */
typedef struct fly_gl_context fly_gl_context;

FLY_API fly_gl_context *fly_gl_context_create(fly_error *error);
FLY_API void fly_gl_context_destroy(fly_gl_context *context);

#endif
