"""What the scripts that run inside Blender share."""

import bpy

SIDE = 256


def start(model):
    """An empty scene with the model, seen through its camera."""
    for item in list(bpy.data.objects):
        bpy.data.objects.remove(item)
    scene = bpy.context.scene
    scene.world, scene.render.engine = None, "CYCLES"
    bpy.ops.import_scene.gltf(filepath=model, import_shading="SMOOTH")
    scene.camera = next(item for item in scene.objects if item.type == "CAMERA")
    scene.render.resolution_x = scene.render.resolution_y = SIDE
    return scene


def lamps():
    return sorted((item for item in bpy.context.scene.objects if item.type == "LIGHT"), key=lambda item: item.name)


def remove_lamps():
    for item in lamps():
        bpy.data.objects.remove(item)


def render(path="theirs.png", samples=256):
    scene = bpy.context.scene
    scene.render.film_transparent = True
    scene.cycles.samples, scene.cycles.use_denoising = samples, False
    bpy.ops.render.render()
    bpy.data.images["Render Result"].save_render(path)


def install(package):
    """Returns a list that gets each rig that the add-on places."""
    bpy.ops.preferences.addon_install(filepath=package)
    bpy.ops.preferences.addon_enable(module="firefly_blender")
    from firefly_blender import lamps

    rigs, place = [], lamps.place
    lamps.place = lambda scene, rig, seconds: (rigs.append(rig), place(scene, rig, seconds))
    return rigs
