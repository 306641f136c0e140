#include "studio/scene/formats/formats.h"

#include "studio/scene/gltf/gltf.h"
#include "studio/scene/model/lines.h"

#include <string.h>

static const struct {
    const char *extension;
    fly_reader *read;
} readers[] = {
    {".obj", fly_read_obj},       {".ply", fly_read_ply},     {".stl", fly_read_stl},   {".gltf", fly_read_gltf},
    {".glb", fly_read_gltf},      {".fbx", fly_read_fbx},     {".pdb", fly_read_pdb},   {".ent", fly_read_pdb},
    {".cif", fly_read_mmcif},     {".mmcif", fly_read_mmcif}, {".sdf", fly_read_sdf},   {".mol", fly_read_sdf},
    {".xyz", fly_read_xyz},       {".nii", fly_read_nifti},   {".nrrd", fly_read_nrrd}, {".nhdr", fly_read_nrrd},
    {".3mf", fly_read_3mf},       {".dae", fly_read_collada}, {".off", fly_read_off},   {".mha", fly_read_metaimage},
    {".mhd", fly_read_metaimage}, {".ccp4", fly_read_ccp4},   {".map", fly_read_ccp4},  {".mrc", fly_read_ccp4},
    {".cube", fly_read_cube},     {".cub", fly_read_cube},    {".gro", fly_read_gro},   {".mol2", fly_read_mol2},
    {".pqr", fly_read_pqr},       {".vtk", fly_read_vtk},     {".vtp", fly_read_vtp},
};

static fly_result refuse_format(fly_error *error)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < FLY_COUNT(readers); i++) {
        g_string_append_printf(known, " %s", readers[i].extension);
    }
    return fly_bad_file(error, "unknown kind of model; the name must end in one of%s .dcm", known->str);
}

static fly_reader *reader_of(const char *path)
{
    g_autofree char *plain = g_strndup(path, strlen(path) - (fly_has_extension(path, ".gz") ? 3 : 0));
    fly_reader *read = fly_is_assembly_file(path) ? fly_read_pdb : NULL;
    for (size_t i = 0; i < FLY_COUNT(readers); i++) {
        read = fly_has_extension(plain, readers[i].extension) ? readers[i].read : read;
    }
    return read;
}

static bool is_dicom(const char *path)
{
    return !reader_of(path) && (fly_has_extension(path, ".dcm") || g_file_test(path, G_FILE_TEST_IS_DIR));
}

bool fly_is_cube_file(const char *path)
{
    return reader_of(path) == fly_read_cube;
}

bool fly_is_volume_file(const char *path)
{
    fly_reader *read = reader_of(path);
    return read == fly_read_nifti || read == fly_read_nrrd || read == fly_read_metaimage || read == fly_read_ccp4 ||
           read == fly_read_cube || is_dicom(path);
}

fly_result fly_read_model(const char *path, fly_model *model, fly_error *error)
{
    fly_reader *read = reader_of(path);
    if (!read && g_file_test(path, G_FILE_TEST_EXISTS)) {
        return is_dicom(path) ? fly_read_dicom(path, model, error) : refuse_format(error);
    }
    return fly_read_file(path, read, model, error);
}

fly_result fly_read_file(const char *path, fly_reader *read, fly_model *model, fly_error *error)
{
    g_auto(fly_source) source;
    fly_result result = fly_source_read(&source, path, error);
    if (result != FLY_OK || !read) {
        return FLY_ERROR_FILE;
    }
    if (g_str_has_prefix(source.bytes, "version https://git-lfs")) {
        return fly_bad_file(error, "this is a Git LFS pointer, not the model: run git lfs pull");
    }
    g_ptr_array_add(model->files, g_strdup(path));
    model->is_up_unstated = read == fly_read_obj || read == fly_read_ply || read == fly_read_stl ||
                            read == fly_read_off || read == fly_read_vtk || read == fly_read_vtp;
    result = read(&source, model, error);
    result = result == FLY_OK ? fly_model_thicken_lines(model, error) : result;
    if (result == FLY_OK && model->lost_textures == 1) {
        fly_model_warn(model, "texture %s", model->first_lost_texture);
    } else if (result == FLY_OK && model->lost_textures > 1) {
        fly_model_warn(model, "texture %s (and %zu more)", model->first_lost_texture, model->lost_textures - 1);
    }
    return result;
}
