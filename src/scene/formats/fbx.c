/* FBX, through assimp. */
#include "scene/color.h"
#include "scene/formats/formats.h"
#include "scene/normals.h"

#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <string.h>

typedef struct fbx_reader {
    const struct aiScene *scene;
    const char *path;
    fly_model *model;
    guint first_finish;
    GPtrArray *nodes; /* assimp's, in the model's order */
} fbx_reader;

static fly_affine affine_of(const struct aiMatrix4x4 *m)
{
    return (fly_affine){{{m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}}};
}

static const fly_texture *read_texture(const fbx_reader *fbx, const struct aiMaterial *material,
                                       enum aiTextureType type)
{
    struct aiString name;
    if (aiGetMaterialTexture(material, type, 0, &name, NULL, NULL, NULL, NULL, NULL, NULL) != aiReturn_SUCCESS) {
        return NULL;
    }
    for (unsigned i = 0; i < fbx->scene->mNumTextures; i++) {
        const struct aiTexture *packed = fbx->scene->mTextures[i];
        g_autofree char *number = g_strdup_printf("*%u", i);
        if (packed->mHeight == 0 &&
            (strcmp(packed->mFilename.data, name.data) == 0 || strcmp(number, name.data) == 0)) {
            fly_error cause;
            return fly_keep_texture(fly_texture_decode(packed->pcData, packed->mWidth, NULL, &cause), name.data, &cause,
                                    fbx->model);
        }
    }
    return fly_read_texture_beside(fbx->path, name.data, fbx->model);
}

static void read_material(const fbx_reader *fbx, const struct aiMaterial *material)
{
    fly_finish finish = fly_plain_finish();
    struct aiColor4D color;
    float opacity = 1.0f;
    finish.maps[FLY_COLOR_MAP] = fly_map_of(read_texture(fbx, material, aiTextureType_DIFFUSE));
    finish.maps[FLY_NORMAL_MAP] = fly_map_of(read_texture(fbx, material, aiTextureType_NORMALS));
    if (finish.maps[FLY_COLOR_MAP].texture) {
        finish.material.color = fly_splat(1.0f);
    } else if (aiGetMaterialTextureCount(material, aiTextureType_DIFFUSE) == 0 &&
               aiGetMaterialColor(material, AI_MATKEY_COLOR_DIFFUSE, &color) == aiReturn_SUCCESS) {
        finish.material.color = fly_min3(fly_max3(fly_v3(color.r, color.g, color.b), fly_splat(0.0f)), fly_splat(1.0f));
    }
    aiGetMaterialFloatArray(material, AI_MATKEY_OPACITY, &opacity, NULL);
    finish.alpha = opacity > 0.0f && opacity < 1.0f ? opacity : 1.0f;
    finish.alpha_mode = finish.alpha < 1.0f ? FLY_BLENDED : FLY_OPAQUE;
    fly_model_add_finish(fbx->model, finish);
}

static guint find_node(const fbx_reader *fbx, const char *name)
{
    guint n = 0;
    while (n < fbx->nodes->len && strcmp(((struct aiNode *)fbx->nodes->pdata[n])->mName.data, name) != 0) {
        n++;
    }
    return n;
}

/* Each vertex keeps its strongest joints. */
static void read_bones(const fbx_reader *fbx, const struct aiMesh *mesh, guint first_joint, fly_shape *shape)
{
    GArray *joints = fbx->model->joints;
    shape->bindings = mesh->mNumBones > 0 ? g_new0(fly_binding, shape->vertex_count) : NULL;
    for (unsigned b = 0; b < mesh->mNumBones; b++) {
        const struct aiBone *bone = mesh->mBones[b];
        fly_joint joint = {find_node(fbx, bone->mName.data), affine_of(&bone->mOffsetMatrix)};
        for (unsigned w = 0; joint.node < fbx->nodes->len && w < bone->mNumWeights; w++) {
            fly_binding *binding = &shape->bindings[bone->mWeights[w].mVertexId];
            int weakest = 0;
            for (int k = 1; k < FLY_INFLUENCES; k++) {
                weakest = binding->weights[k] < binding->weights[weakest] ? k : weakest;
            }
            if (bone->mWeights[w].mWeight > binding->weights[weakest]) {
                binding->weights[weakest] = bone->mWeights[w].mWeight;
                binding->joints[weakest] = (uint16_t)(joints->len - first_joint);
            }
        }
        g_array_append_vals(joints, &joint, joint.node < fbx->nodes->len);
    }
}

static fly_vec3 *differences(const struct aiVector3D *to, const struct aiVector3D *from, size_t count)
{
    fly_vec3 *offsets = to && from ? g_new(fly_vec3, count) : NULL;
    for (size_t v = 0; offsets && v < count; v++) {
        offsets[v] = fly_v3(to[v].x - from[v].x, to[v].y - from[v].y, to[v].z - from[v].z);
    }
    return offsets;
}

static fly_shape read_mesh(const fbx_reader *fbx, const struct aiMesh *mesh, guint first_joint)
{
    size_t count = mesh->mNumVertices;
    fly_shape shape = {
        .vertex_count = count,
        .positions = g_memdup2(mesh->mVertices, count * sizeof(fly_vec3)),
        .normals = g_memdup2(mesh->mNormals, count * sizeof(fly_vec3)),
        .uvs = {mesh->mTextureCoords[0] ? g_malloc_n(count, sizeof *shape.uvs[0]) : NULL},
        .morphs = g_new0(fly_morph, mesh->mNumAnimMeshes),
        .morph_count = mesh->mNumAnimMeshes,
        .indices = g_new(uint32_t, 3 * (size_t)mesh->mNumFaces),
        .finish = fbx->first_finish + mesh->mMaterialIndex,
    };
    /* Beside a texture, vertex colours are usually masks for a game's shader. */
    if (mesh->mColors[0] && !FLY_AT(fbx->model->finishes, fly_finish, shape.finish)->maps[FLY_COLOR_MAP].texture) {
        shape.colors = g_malloc_n(count, sizeof *shape.colors);
    }
    for (size_t v = 0; v < count; v++) {
        if (shape.uvs[0]) {
            shape.uvs[0][v][0] = mesh->mTextureCoords[0][v].x;
            shape.uvs[0][v][1] = 1.0f - mesh->mTextureCoords[0][v].y;
        }
        if (shape.colors) {
            fly_shape_set_color(
                &shape, v,
                fly_color_decode((double[]){mesh->mColors[0][v].r, mesh->mColors[0][v].g, mesh->mColors[0][v].b}, 1));
        }
    }
    for (unsigned f = 0; f < mesh->mNumFaces; f++) {
        if (mesh->mFaces[f].mNumIndices == 3) {
            memcpy(shape.indices + 3 * shape.triangle_count++, mesh->mFaces[f].mIndices, 3 * sizeof(uint32_t));
        }
    }
    for (size_t m = 0; m < shape.morph_count; m++) {
        shape.morphs[m].positions = differences(mesh->mAnimMeshes[m]->mVertices, mesh->mVertices, count);
    }
    read_bones(fbx, mesh, first_joint, &shape);
    /* A file can hold the vertices of the bind pose with the normals of another. */
    fly_shape_renew_stale_normals(&shape);
    fly_shape_ensure_normals(&shape);
    return shape;
}

static void attach_meshes(const fbx_reader *fbx, guint n)
{
    const struct aiNode *given = fbx->nodes->pdata[n];
    fly_model *model = fbx->model;
    fly_node *node = FLY_AT(model->nodes, fly_node, n);
    node->first_shape = model->shapes->len;
    node->first_joint = model->joints->len;
    node->first_weight = model->weights->len;
    for (unsigned m = 0; m < given->mNumMeshes; m++) {
        const struct aiMesh *mesh = fbx->scene->mMeshes[given->mMeshes[m]];
        if (mesh->mPrimitiveTypes & aiPrimitiveType_TRIANGLE) {
            g_array_append_vals(model->shapes, (fly_shape[]){read_mesh(fbx, mesh, node->first_joint)}, 1);
            node->weight_count = MAX(node->weight_count, mesh->mNumAnimMeshes);
        }
    }
    node->shape_count = model->shapes->len - node->first_shape;
    node->joint_count = model->joints->len - node->first_joint;
    g_array_set_size(model->weights, node->first_weight + node->weight_count);
}

/* The root's own transform is skipped: some versions of assimp put the change of axes there. */
static void read_nodes(const fbx_reader *fbx)
{
    g_ptr_array_add(fbx->nodes, fbx->scene->mRootNode);
    fly_model_add_node(fbx->model, NULL, FLY_NONE);
    for (guint n = 0; n < fbx->nodes->len; n++) {
        const struct aiNode *parent = fbx->nodes->pdata[n];
        for (unsigned c = 0; c < parent->mNumChildren; c++) {
            struct aiNode *child = parent->mChildren[c];
            fly_node *node = fly_model_add_node(
                fbx->model, strstr(child->mName.data, "$AssimpFbx$") ? NULL : child->mName.data, (int)n);
            node->has_matrix = true;
            node->matrix = affine_of(&child->mTransformation);
            g_ptr_array_add(fbx->nodes, child);
        }
    }
    for (guint n = 0; n < fbx->nodes->len; n++) {
        attach_meshes(fbx, n);
    }
}

static fly_channel *add_channel(const fbx_reader *fbx, guint node, fly_property property, size_t key_count,
                                size_t width)
{
    fly_channel channel = {
        fbx->model->clips->len,         node, property, FLY_LINEAR, key_count, width, g_new(float, key_count),
        g_new0(float, key_count *width)};
    g_array_append_val(fbx->model->channels, channel);
    return FLY_AT(fbx->model->channels, fly_channel, fbx->model->channels->len - 1);
}

static void read_vector_keys(const fbx_reader *fbx, guint node, fly_property property, const struct aiVectorKey *keys,
                             size_t count, double rate)
{
    fly_channel *channel = count > 0 ? add_channel(fbx, node, property, count, 3) : NULL;
    for (size_t k = 0; k < count; k++) {
        channel->times[k] = (float)(keys[k].mTime / rate);
        memcpy(channel->values + 3 * k, &keys[k].mValue, 3 * sizeof(float));
    }
}

static void read_node_keys(const fbx_reader *fbx, const struct aiNodeAnim *keys, double rate)
{
    guint node = find_node(fbx, keys->mNodeName.data);
    if (node == fbx->nodes->len) {
        return;
    }
    read_vector_keys(fbx, node, FLY_TRANSLATION, keys->mPositionKeys, keys->mNumPositionKeys, rate);
    read_vector_keys(fbx, node, FLY_SCALE, keys->mScalingKeys, keys->mNumScalingKeys, rate);
    fly_channel *channel =
        keys->mNumRotationKeys > 0 ? add_channel(fbx, node, FLY_ROTATION, keys->mNumRotationKeys, 4) : NULL;
    for (size_t k = 0; k < keys->mNumRotationKeys; k++) {
        struct aiQuaternion q = keys->mRotationKeys[k].mValue;
        channel->times[k] = (float)(keys->mRotationKeys[k].mTime / rate);
        memcpy(channel->values + 4 * k, (float[]){q.x, q.y, q.z, q.w}, 4 * sizeof(float));
    }
}

/* assimp names a morph channel after its node, a star and a number. */
static void read_morph_keys(const fbx_reader *fbx, const struct aiMeshMorphAnim *keys, double rate)
{
    g_autofree char *name = g_strndup(keys->mName.data, strcspn(keys->mName.data, "*"));
    guint node = find_node(fbx, name),
          width = node < fbx->nodes->len ? FLY_AT(fbx->model->nodes, fly_node, node)->weight_count : 0;
    fly_channel *channel =
        width > 0 && keys->mNumKeys > 0 ? add_channel(fbx, node, FLY_WEIGHTS, keys->mNumKeys, width) : NULL;
    for (size_t k = 0; channel && k < keys->mNumKeys; k++) {
        const struct aiMeshMorphKey *key = &keys->mKeys[k];
        channel->times[k] = (float)(key->mTime / rate);
        for (unsigned i = 0; i < key->mNumValuesAndWeights; i++) {
            channel->values[k * width + MIN(key->mValues[i], width - 1)] = (float)key->mWeights[i];
        }
    }
}

static void read_animation(const fbx_reader *fbx, const struct aiAnimation *animation)
{
    double rate = animation->mTicksPerSecond > 0 ? animation->mTicksPerSecond : 25;
    for (unsigned c = 0; c < animation->mNumChannels; c++) {
        read_node_keys(fbx, animation->mChannels[c], rate);
    }
    for (unsigned c = 0; c < animation->mNumMorphMeshChannels; c++) {
        read_morph_keys(fbx, animation->mMorphMeshChannels[c], rate);
    }
    fly_model_add_clip(fbx->model, animation->mName.data, fly_clampf((float)(animation->mDuration / rate), 0.0f, 1e6f));
}

static int setting(const struct aiMetadata *settings, const char *key, int fallback)
{
    for (unsigned i = 0; settings && i < settings->mNumProperties; i++) {
        if (strcmp(settings->mKeys[i].data, key) == 0 && settings->mValues[i].mType == AI_INT32) {
            return *(const int32_t *)settings->mValues[i].mData;
        }
    }
    return fallback;
}

static fly_vec3 axis_of(int number, int sign)
{
    return fly_scale(fly_v3(number == 0, number != 0 && number != 2, number == 2), sign < 0 ? -1.0f : 1.0f);
}

fly_result fly_read_fbx(fly_source *source, fly_model *model, fly_error *error)
{
    if (fly_check_limit((double)source->size, UINT32_MAX, "bytes of FBX", error) != FLY_OK) {
        return FLY_ERROR_FILE;
    }
    const struct aiScene *scene = aiImportFileFromMemory(
        source->bytes, (unsigned)source->size, aiProcess_Triangulate | aiProcess_ValidateDataStructure, "fbx");
    if (!scene) {
        return fly_bad_file(error, "the FBX cannot be read: %s", aiGetErrorString());
    }
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    fbx_reader fbx = {scene, source->path, model, model->finishes->len, nodes};
    for (unsigned m = 0; m < scene->mNumMaterials; m++) {
        read_material(&fbx, scene->mMaterials[m]);
    }
    read_nodes(&fbx);
    for (unsigned a = 0; a < scene->mNumAnimations; a++) {
        read_animation(&fbx, scene->mAnimations[a]);
    }
    model->up = axis_of(setting(scene->mMetaData, "UpAxis", 1), setting(scene->mMetaData, "UpAxisSign", 1));
    model->front = axis_of(setting(scene->mMetaData, "FrontAxis", 2), setting(scene->mMetaData, "FrontAxisSign", 1));
    aiReleaseImport(scene);
    return FLY_OK;
}
