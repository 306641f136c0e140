"""What the scripts that run inside Blender share."""

import os
import sys

import bpy

SIDE = 256
IS_EXTENSION = bpy.app.version >= (4, 2)
MODULE = "bl_ext.user_default.firefly_blender" if IS_EXTENSION else "firefly_blender"


def start(model, keeps_world=False, engine="CYCLES"):
    """A scene with nothing but the model, seen through its camera."""
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.lights])
    scene = bpy.context.scene
    scene.world = scene.world if keeps_world else None
    scene.render.engine = engine
    bpy.ops.import_scene.gltf(filepath=model, import_shading="SMOOTH" if bpy.app.version < (4, 0) else "NORMALS")
    scene.camera = next(item for item in scene.objects if item.type == "CAMERA")
    scene.render.resolution_x = scene.render.resolution_y = SIDE
    return scene


def lamps():
    return sorted((item for item in bpy.context.scene.objects if item.type == "LIGHT"), key=lambda item: item.name)


def remove_lamps():
    for item in lamps():
        bpy.data.lights.remove(item.data)


def render(path="theirs.png", samples=128):
    scene = bpy.context.scene
    was_transparent, scene.render.film_transparent = scene.render.film_transparent, True
    scene.cycles.samples, scene.cycles.use_denoising, scene.eevee.taa_render_samples = samples, False, 2
    bpy.ops.render.render()
    bpy.data.images["Render Result"].save_render(os.path.abspath(path))
    scene.render.film_transparent = was_transparent


def install(package):
    """As Install from Disk does. Returns a list that gets each rig that the add-on places."""
    if IS_EXTENSION:
        bpy.ops.extensions.package_install_files(filepath=package, repo="user_default", enable_on_install=True)
    else:
        bpy.ops.preferences.addon_install(filepath=package)
        bpy.ops.preferences.addon_enable(module=MODULE)
    placing = sys.modules[MODULE].placing
    rigs, place = [], placing.place
    placing.place = lambda scene, rig, seconds: (rigs.append(rig), place(scene, rig, seconds))
    return rigs


def contents():
    """All that the add-on might change."""
    scene, data = bpy.context.scene, bpy.data
    kinds = ("objects", "lights", "meshes", "materials", "node_groups", "images", "actions", "worlds", "collections")
    return {
        "names": {kind: sorted(item.name for item in getattr(data, kind)) for kind in kinds},
        "lamps": [[x.data.name, x.data.energy, x.location[:], bool(x.animation_data)] for x in lamps()],
        "world": [node.name for node in scene.world.node_tree.nodes] if scene.world else None,
    }
