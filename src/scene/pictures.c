#include "scene/pictures.h"

#include "scene/model.h"

#include <string.h>

static void ignore(const char *domain, GLogLevelFlags level, const char *message, void *user)
{
    (void)domain, (void)level, (void)message, (void)user;
}

static void *start(void *unused)
{
    g_log_set_handler("VIPS", G_LOG_LEVEL_WARNING, ignore, NULL); /* what matters comes back as an error */
    vips_init("firefly");
    vips_cache_set_max(0);
    return unused;
}

void fly_pictures_start(void)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, start, NULL);
}

fly_result fly_pictures_fail(fly_error *error)
{
    g_autofree char *message = vips_error_buffer_copy();
    return fly_bad_file(error, "%.*s", (int)strcspn(message, "\n"), message);
}
