/* How long a file's unit is. */
#include "studio/scene/members.h"
#include "studio/scene/model/units.h"

static double stated_by(const fly_model *model)
{
    return model->molecule ? FLY_ANGSTROM : model->is_in_metres ? 1 : model->metres;
}

/* Files share their coordinates, so one that states a unit speaks for those that do not. Two that differ leave it open.
 */
void fly_scene_find_length_unit(fly_scene *scene)
{
    double stated = 0;
    bool is_disputed = false;
    for (guint m = 0; m < (scene->members ? scene->members->len : 1); m++) {
        const fly_model *model = scene->members ? &FLY_AT(scene->members, fly_member, m)->scene->model : &scene->model;
        is_disputed |= stated > 0 && stated_by(model) > 0 && stated != stated_by(model);
        stated = stated > 0 ? stated : stated_by(model);
        scene->model.is_scan |= model->is_scan;
    }
    stated = is_disputed ? 0 : stated;
    double factor = 0;
    const fly_length_unit *given = scene->options.units ? fly_unit_parse(scene->options.units, &factor, NULL) : NULL;
    fly_scene_facts *facts = &scene->facts;
    facts->takes_units = given && (stated == 0 || factor > 0 || given->metres == stated);
    scene->is_unit_assumed = !facts->takes_units && stated == 0 && !is_disputed && scene->model.is_scan;
    facts->metres = facts->takes_units       ? given->metres * (factor > 0 ? factor : 1)
                    : scene->is_unit_assumed ? FLY_MILLIMETRE
                                             : stated;
    facts->unit_symbol = facts->takes_units  ? given->symbol
                         : facts->metres > 0 ? fly_unit_within(facts->metres)->symbol
                                             : NULL;
}
