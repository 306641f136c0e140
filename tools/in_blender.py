"""The measurements behind fit_filmic.py, fit_views.py and fit_bounce.py. fitting.measure_in_blender runs this."""

import sys
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

ALBEDO, SIDE, SAMPLES = 0.8, 32, 48
LIGHT_ANGLES = (15, 40, 65, 90, 115)  # from the view, in degrees
scene = bpy.context.scene


def read_pixels(path: str) -> Any:
    image = bpy.data.images.load(path)
    image.colorspace_settings.name = "Non-Color"
    return np.array(image.pixels[:]).reshape(-1, 4)


def shown(folder: str, view: str, colors: Any) -> Any:
    """Encoded, as a PNG file has them."""
    image = bpy.data.images.new("colors", len(colors), 1, float_buffer=True)
    image.pixels[:] = np.column_stack([colors, np.ones(len(colors))]).ravel().tolist()
    scene.view_settings.view_transform, scene.view_settings.look = view, "None"
    scene.render.image_settings.color_depth, scene.render.dither_intensity = "16", 0
    image.save_render(f"{folder}/colors.png", scene=scene)
    return read_pixels(f"{folder}/colors.png")[:, :3]


def filmic(folder: str) -> Any:
    """Rows of a linear grey, and what Filmic shows for it."""
    greys = 2.0 ** np.linspace(-10, 4, 281)
    return np.column_stack([greys, shown(folder, "Filmic", greys[:, None].repeat(3, 1))[:, 1]])


def view(folder: str, name: str) -> Any:
    """Rows of a linear colour, and what a view transform shows for it. They are paints in shade, light and highlight,
    and the first third are grey."""
    random = np.random.default_rng(1)
    paints = 0.01 + random.random((3000, 3)) ** 2.2
    paints[:1000] = paints[:1000, :1]
    colors = paints * 2 ** random.uniform(-4, 3, (len(paints), 1))
    return np.column_stack([colors, shown(folder, name, colors)])


def set_up_cycles() -> Any:
    """An empty scene, seen along +Y. Returns its sun."""
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    scene.render.engine, scene.render.film_transparent, scene.render.use_persistent_data = "CYCLES", True, True
    scene.render.resolution_x = scene.render.resolution_y = SIDE
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.use_adaptive_sampling = SAMPLES, False, False
    scene.cycles.filter_width, scene.cycles.sample_clamp_indirect = 0.01, 0
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 2
    scene.camera.location, scene.camera.rotation_euler = (0, -4, 0), (np.pi / 2, 0, 0)
    sun = bpy.data.objects["Light"]
    sun.data.type = "SUN"
    return sun


def load_clay(path: str) -> Any:
    """An OBJ file of one object, in matte clay, filling the picture."""
    bpy.ops.wm.obj_import(filepath=path)
    model = bpy.context.selected_objects[0]
    bpy.ops.object.origin_set(type="ORIGIN_GEOMETRY", center="BOUNDS")
    model.location, model.scale = (0, 0, 0), [2 / max(model.dimensions)] * 3
    clay = bpy.data.materials.new("clay")
    clay.use_nodes = True
    matte = clay.node_tree.nodes.new("ShaderNodeBsdfDiffuse")
    matte.inputs["Color"].default_value = (ALBEDO, ALBEDO, ALBEDO, 1)
    clay.node_tree.links.new(matte.outputs[0], clay.node_tree.nodes["Material Output"].inputs[0])
    model.data.materials.clear()
    model.data.materials.append(clay)
    return model


def bounce(folder: str, *models: str) -> Any:
    """For each pixel and light: the albedo, the openness, l.v, and what four bounces add to a light of value 1."""
    sun, sky, rows = set_up_cycles(), scene.world.node_tree.nodes["Background"].inputs["Color"], []

    def render(bounces: int) -> Any:
        scene.cycles.diffuse_bounces, scene.render.filepath = bounces, f"{folder}/clay.exr"
        bpy.ops.render.render(write_still=True)
        return read_pixels(scene.render.filepath)

    for number, path in enumerate(models):
        model = load_clay(path)
        sun.data.energy, sky.default_value = 0, (1, 1, 1, 1)
        under_sky = render(0)
        covered = under_sky[:, 3] > 0.999
        openness = np.minimum(under_sky[covered, 1] / ALBEDO, 1)
        sun.data.energy, sky.default_value = np.pi, (0, 0, 0, 1)
        for index, angle in enumerate(np.radians(LIGHT_ANGLES)):
            side = 2.4 * (number * len(LIGHT_ANGLES) + index)  # the golden angle
            to_light = Vector((np.sin(angle) * np.cos(side), -np.cos(angle), np.sin(angle) * np.sin(side)))
            sun.rotation_euler = to_light.to_track_quat("Z", "Y").to_euler()
            added = (render(4) - render(0))[covered, 1]
            rows.append(np.column_stack(np.broadcast_arrays(ALBEDO, openness, np.cos(angle), added)))
        bpy.data.objects.remove(model)
    return np.concatenate(rows)


if __name__ == "__main__":
    what, folder, *arguments = sys.argv[sys.argv.index("--") + 1 :]
    np.save(f"{folder}/rows.npy", {"filmic": filmic, "view": view, "bounce": bounce}[what](folder, *arguments))  # type: ignore[operator]
