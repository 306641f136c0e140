/* The convergence plot. It is made as SVG, which is drawn for any other kind of picture. */
#ifndef FLY_CLI_PLOT_H
#define FLY_CLI_PLOT_H

#include "cli/job.h"

fly_result cli_write_svg(const char *svg, const cli_output *output, fly_error *error);
fly_result cli_write_plot(const cli_job *job, const cli_output *output, fly_error *error);

#endif
