/* The text of a rig file, as docs/formats.md defines it. It is written here so that hosts without the studio can too.
 */
#ifndef FLY_RIG_PRINT_H
#define FLY_RIG_PRINT_H

#include "firefly/rig.h"

/* Takes the host's world to that of the model file. */
typedef struct fly_rig_file_frame {
    void (*to_file)(const void *user, fly_vec3 value, bool is_direction, double xyz[3]);
    const void *user;
    double unit; /* the file's lengths in one of the world's */
} fly_rig_file_frame;

/* On one line. It writes as snprintf does, and returns the whole text's length. With no frame, the two worlds are the
 * same. */
size_t fly_rig_print(const fly_rig *rig, const fly_rig_file_frame *frame, char *text, size_t size);

#endif
