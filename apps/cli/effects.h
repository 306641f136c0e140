/* When an option has effect. One that would have none is a usage error. */
#ifndef FLY_CLI_EFFECTS_H
#define FLY_CLI_EFFECTS_H

#include "cli/request.h"

/* The first option that can have no effect on any model, as "tail", or "set=sweep" for a setting; or NULL. The error
 * says why. `motion` is the rig's. Free with g_free. */
char *cli_find_idle_option(const cli_request *request, fly_motion motion, fly_error *error);

/* Sets, as bits, of the options that have effect only on some models: those given, and those that a model ignores. */
unsigned cli_model_options(const cli_request *request);
unsigned cli_options_unused_by(const fly_scene_facts *facts);
const char *cli_model_option_name(int bit);

/* The error for the first of a set that no model has used. Outside a batch, `metres` is the model's unit. */
void cli_refuse_unused_options(unsigned options, bool is_batch, double metres, fly_error *error);

#endif
