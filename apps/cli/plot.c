#include "cli/plot.h"

#include "firefly/studio/svg.h"

enum { WIDTH = 800, HEIGHT = 450, LEFT = 80, RIGHT = 770, TOP = 50, BOTTOM = 390 };

static void add_text(GString *svg, double x, double y, const char *anchor, const char *text)
{
    g_autofree char *element = fly_svg_text(x, y, anchor, text);
    g_string_append(svg, element);
}

static void add_number(GString *svg, double x, double y, const char *anchor, double value)
{
    g_autofree char *text = g_strdup_printf("%g", value);
    add_text(svg, x, y, anchor, text);
}

static GString *draw_plot(const char *title, const float *energies, guint count)
{
    double low = energies[count - 1], high = low, last = MAX(count - 1, 1);
    for (guint i = 0; i < count; i++) {
        low = fmin(low, energies[i]);
        high = fmax(high, energies[i]);
    }
    double step = fly_svg_tick_step(fmax(high - low, 1e-3 * fabs(high) + 1e-9), 6), first = floor(low / step);
    int rows = (int)(floor(high / step) + 1 - first);
    GString *svg = g_string_new(NULL);
    g_string_printf(svg,
                    "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' "
                    "font-size='15' fill='#333'>\n"
                    "<rect width='100%%' height='100%%' fill='white'/>\n",
                    WIDTH, HEIGHT);
    for (int row = 0; row <= rows; row++) {
        double y = BOTTOM - (double)(BOTTOM - TOP) * row / rows;
        g_string_append_printf(svg, "<path d='M%d %.1fH%d' stroke='#ddd'/>\n", LEFT, y, RIGHT);
        add_number(svg, LEFT - 10, y + 5, "end", (first + row) * step);
    }
    for (guint tick = 0; tick <= last; tick += (guint)fmax(fly_svg_tick_step(last, 6), 1)) {
        add_number(svg, LEFT + (RIGHT - LEFT) * tick / last, BOTTOM + 22, "middle", tick);
    }
    add_text(svg, LEFT, TOP - 20, "start", title);
    add_text(svg, 0.5 * (LEFT + RIGHT), BOTTOM + 46, "middle", "iteration");
    g_string_append(svg, "<polyline fill='none' stroke='#c8641e' stroke-width='2.5' stroke-linejoin='round' points='");
    for (guint i = 0; i < count; i++) {
        if (isfinite(energies[i])) {
            g_string_append_printf(svg, "%.1f,%.1f ", LEFT + (RIGHT - LEFT) * i / last,
                                   BOTTOM - (BOTTOM - TOP) * (energies[i] / step - first) / rows);
        }
    }
    return g_string_append(svg, "'/>\n</svg>\n");
}

fly_result cli_write_svg(const char *svg, const cli_output *output, fly_error *error)
{
    g_autofree char *path = cli_output_draft(output, 0, 1);
    return fly_has_extension(output->pattern, ".svg") ? fly_write_file(path, svg, strlen(svg), error)
                                                      : fly_svg_write_picture(svg, path, output->kind, error);
}

fly_result cli_write_plot(const cli_job *job, const cli_output *output, fly_error *error)
{
    g_autofree char *model = g_path_get_basename(cli_model_label(job->model));
    g_autofree char *title = g_strdup_printf("Energy of %s on %s, with exact rays", job->plan->goals[0].name, model);
    g_autoptr(GString) svg = draw_plot(title, job->facts->energies, (guint)job->facts->energy_count);
    return cli_write_svg(svg->str, output, error);
}
