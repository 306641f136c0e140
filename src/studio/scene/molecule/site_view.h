/* The view of a ligand among the residues round it. */
#ifndef FLY_MOLECULE_SITE_VIEW_H
#define FLY_MOLECULE_SITE_VIEW_H

#include "core/base/vec.h"

#include <glib.h>

/* From where the site's atoms lie broadside and its neighbours hide least of them, with its length across the picture.
 * Both arrays are of fly_vec3, in angstroms. If they are too long to compare, `back` and `up` are left as they are. */
void fly_choose_site_view(const GArray *site, const GArray *neighbours, fly_vec3 *back, fly_vec3 *up);

/* The up direction that lays the length of these fly_vec3 across the picture. */
fly_vec3 fly_up_across_length(const GArray *points, fly_vec3 back);

#endif
