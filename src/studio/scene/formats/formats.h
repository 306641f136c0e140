/* The readers. To add a format, declare its reader here and list its extension in formats.c.
 * A reader may change the source's bytes. Their errors give the cause; the caller adds the file's name. */
#ifndef FLY_FORMATS_FORMATS_H
#define FLY_FORMATS_FORMATS_H

#include "studio/io/source.h"
#include "studio/scene/model/datum.h"
#include "studio/scene/model/model.h"
#include "studio/scene/model/texture_search.h"

typedef fly_result fly_reader(fly_source *source, fly_model *model, fly_error *error);

fly_reader fly_read_obj, fly_read_ply, fly_read_stl, fly_read_fbx;
fly_reader fly_read_3mf, fly_read_collada, fly_read_off;
fly_reader fly_read_pdb, fly_read_mmcif, fly_read_sdf, fly_read_xyz;
fly_reader fly_read_gro, fly_read_mol2, fly_read_pqr, fly_read_vtk, fly_read_vtp;
fly_reader fly_read_nifti, fly_read_nrrd, fly_read_metaimage, fly_read_ccp4;
fly_reader fly_read_cube, fly_read_cube_atoms; /* the field, and the atoms if there are any */

/* A folder that holds a series, or one file of several slices. */
fly_result fly_read_dicom(const char *path, fly_model *model, fly_error *error);

/* Chooses the reader by the extension. */
fly_result fly_read_model(const char *path, fly_model *model, fly_error *error);

fly_result fly_read_file(const char *path, fly_reader *read, fly_model *model, fly_error *error);

/* By the name alone. A folder is a volume. */
bool fly_is_volume_file(const char *path);
bool fly_is_cube_file(const char *path);

/* A .pdb1, .pdb2 and so on, whose models are the subunits of one assembly. */
bool fly_is_assembly_file(const char *path);

/* The subject that stands in when there is no file. */
fly_result fly_generate_model(fly_model *model, fly_error *error);

/* Adds an OBJ's materials to `materials`, which maps names to numbers. False if there is no such file. */
bool fly_read_mtl(const char *owner, const char *reference, fly_model *model, GHashTable *materials);

#endif
