/* Frames go down a pipe to ffmpeg, which is started without a shell. */
#define _POSIX_C_SOURCE 200809L

#include "firefly/studio/picture.h"
#include "firefly/studio/platform.h"
#include "studio/io/errors.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct fly_film {
    char *path;
    GPid ffmpeg;
    FILE *frames; /* NULL once ffmpeg has been waited for */
    FILE *log;    /* a nameless file: a pipe could fill and stall both sides */
};

static void add_encoder(GStrvBuilder *arguments, fly_file_kind kind, fly_picture_format format, double frame_rate)
{
    g_autofree char *filter = NULL;
    if (kind == FLY_MP4) {
        /* yuv420p needs even sides, so an odd one repeats its last pixels. The tags stop players from guessing colours.
         * They are set on the frames, whose own win over the encoder's options from ffmpeg 7.1. */
        g_autofree char *padding = g_strdup_printf("pad=ceil(iw/2)*2:ceil(ih/2)*2,fillborders=right=%d:bottom=%d,",
                                                   format.width % 2, format.height % 2);
        filter = g_strconcat(format.width % 2 || format.height % 2 ? padding : "",
                             "scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd,format=yuv420p,"
                             "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1",
                             NULL);
        g_strv_builder_add_many(arguments, "-vf", filter, "-c:v", "libx264", "-preset", "veryfast", "-crf", "17",
                                "-movflags", "+faststart", "-f", "mp4", NULL);
    } else if (kind == FLY_GIF) {
        /* The threshold of alpha is below what a depth cue leaves, so that the far side has no holes. */
        filter = g_strdup_printf(
            "split[a][b];[a]trim=end_frame=%d,palettegen[palette];[b]trim=start_frame=%d,setpts=PTS-STARTPTS[frames];"
            "[frames][palette]paletteuse=dither=bayer:bayer_scale=4:alpha_threshold=90",
            FLY_GIF_PALETTE_FRAMES, FLY_GIF_PALETTE_FRAMES);
        /* From ffmpeg 7, setpts forgets how long the last frame lasts. */
        g_autofree char *delay = g_strdup_printf("%.0f", MIN(100 / frame_rate, G_MAXUINT16));
        g_strv_builder_add_many(arguments, "-filter_complex", filter, "-final_delay", delay, "-loop", "0", "-f", "gif",
                                NULL);
    } else {
        /* libwebp_anim leaves out blocks that change little, which shows as squares under a moving light. Only it
         * clears a transparent frame before the next, though. */
        g_strv_builder_add_many(arguments, "-c:v", format.has_alpha ? "libwebp_anim" : "libwebp", "-pix_fmt", "bgra",
                                "-quality", "85", "-compression_level", "3", "-loop", "0", "-f", "webp", NULL);
    }
}

static GStrv command_for(const char *path, fly_file_kind kind, fly_picture_format format, double frame_rate)
{
    static const char *const pixel_formats[2][2] = {{"rgb24", "rgba"}, {"rgb48", "rgba64"}};
    char rate[G_ASCII_DTOSTR_BUF_SIZE];
    g_autofree char *size = g_strdup_printf("%dx%d", format.width, format.height);
    g_autofree char *file = g_strconcat("file:", path, NULL); /* so that a name is never an option or a protocol */
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    g_strv_builder_add_many(arguments, "ffmpeg", "-v", "error", "-xerror", "-y", "-f", "rawvideo", "-pixel_format",
                            pixel_formats[format.is_deep][format.has_alpha], "-video_size", size, "-framerate",
                            g_ascii_formatd(rate, sizeof rate, "%.6g", frame_rate), "-i", "pipe:0", NULL);
    add_encoder(arguments, kind, format, frame_rate);
    g_strv_builder_add(arguments, file);
    return g_strv_builder_end(arguments);
}

fly_film *fly_film_open(const char *path, fly_file_kind kind, fly_picture_format format, double frame_rate,
                        fly_error *error)
{
    g_auto(GStrv) command = command_for(path, kind, format, frame_rate);
    g_autoptr(GError) cause = NULL;
    fly_film film = {.log = tmpfile()};
    int frames = -1;
    if (!film.log) {
        fly_error_set(error, FLY_ERROR_FILE, "cannot make a temporary file: %s", g_strerror(errno));
        return NULL;
    }
    if (!g_spawn_async_with_pipes_and_fds(NULL, (const char *const *)command, NULL,
                                          G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, fly_end_with_parent, NULL,
                                          -1, fileno(film.log), fileno(film.log), NULL, NULL, 0, &film.ffmpeg, &frames,
                                          NULL, NULL, &cause)) {
        fly_error_set(error, FLY_ERROR_FILE, "films need ffmpeg: %s", cause->message);
        fclose(film.log);
        return NULL;
    }
    film.path = g_strdup(path);
    film.frames = fdopen(frames, "wb");
    return g_memdup2(&film, sizeof film);
}

static bool starts_as_film(const char *path)
{
    char start[12];
    FILE *file = fopen(path, "rbe");
    const bool is_read = file && fread(start, sizeof start, 1, file) == 1;
    if (file) {
        fclose(file);
    }
    return is_read && (!memcmp(start + 4, "ftyp", 4) || !memcmp(start, "GIF8", 4) || !memcmp(start + 8, "WEBP", 4));
}

/* ffmpeg can fail to write its last bytes and still exit with 0, so any message from it counts as failure. */
static fly_result wait_for_ffmpeg(fly_film *film, bool took_all, fly_error *error)
{
    int status = 0;
    char message[256] = "";
    took_all &= fclose(g_steal_pointer(&film->frames)) == 0;
    while (waitpid(film->ffmpeg, &status, 0) < 0 && errno == EINTR) {
    }
    bool has_message = fseek(film->log, 0, SEEK_SET) == 0 && fgets(message, sizeof message, film->log);
    fclose(film->log);
    if (took_all && status == 0 && !has_message) {
        return starts_as_film(film->path) ? FLY_OK : fly_bad_file(error, "ffmpeg failed: it wrote no film");
    }
    return fly_bad_file(error, "ffmpeg failed: %s",
                        has_message           ? g_strchomp(message)
                        : WIFSIGNALED(status) ? g_strsignal(WTERMSIG(status))
                                              : "it stopped early");
}

fly_result fly_film_add(fly_film *film, const fly_picture *picture, fly_error *error)
{
    if (!film->frames) {
        return fly_bad_file(error, "ffmpeg has already failed");
    }
    bool is_taken = fwrite(picture->pixels, fly_picture_size(picture->format), 1, film->frames) == 1;
    return is_taken ? FLY_OK : wait_for_ffmpeg(film, false, error);
}

fly_result fly_film_close(fly_film *film, fly_error *error)
{
    fly_result result = film && film->frames ? wait_for_ffmpeg(film, true, error) : FLY_OK;
    g_free(film ? film->path : NULL);
    g_free(film);
    return result;
}
