#include "cli/inputs.h"

#include <glib/gstdio.h>

static char *identity_of(const char *path)
{
    GStatBuf status;
    return path && g_stat(path, &status) == 0
               ? g_strdup_printf("%jx:%jx", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino)
               : NULL;
}

void cli_inputs_add(cli_inputs *inputs, const char *path)
{
    char *identity = identity_of(path);
    if (identity) {
        g_hash_table_add(inputs, identity);
    }
}

bool cli_inputs_contain(cli_inputs *inputs, const char *path)
{
    g_autofree char *identity = identity_of(path);
    return identity && g_hash_table_contains(inputs, identity);
}

cli_inputs *cli_inputs_create(const cli_request *request)
{
    cli_inputs *inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *const named[] = {request->rig,
                                 request->environment,
                                 request->match,
                                 request->photo_mask,
                                 request->base_color_texture,
                                 request->normal_texture,
                                 request->goal && fly_has_extension(request->goal, ".json") ? request->goal : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++) {
        cli_inputs_add(inputs, named[i]);
    }
    for (char **operand = request->operands; operand && *operand; operand++) {
        cli_inputs_add(inputs, *operand);
    }
    return inputs;
}
