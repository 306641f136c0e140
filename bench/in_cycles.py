"""Runs inside Blender. Builds a rig file's studio from its definition in docs/formats.md, and renders it in Cycles.

The order names a model, its rig and report, and some renders. Each render's linear pixels are saved, and the order is
replaced with the seconds of processor time that each took.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

if not hasattr(np, "bool"):
    np.bool = bool  # type: ignore[attr-defined]  # Blender 3.4's importer needs it
TO_BLENDER = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
STRIP_WIDTH = 0.15
order_file = Path(sys.argv[-1])
order = json.loads(order_file.read_text())
scene, camera, subject = bpy.context.scene, order["report"]["camera"], order["report"]["subject"]


def unit(vector: Any) -> Any:
    return np.array(vector) / np.linalg.norm(vector)


def smoothstep(x: Any) -> Any:
    x = np.clip(x, 0, 1)
    return x * x * (3 - 2 * x)


BACK = unit(np.subtract(camera["position"], camera["target"]))
RIGHT = unit(np.cross(camera["up"], BACK))
FRAMES = {"camera": TO_BLENDER @ np.column_stack([RIGHT, np.cross(BACK, RIGHT), BACK]), "subject": TO_BLENDER}


def place(item: Any, axes: Any, position: Any) -> None:
    """The subject's sphere becomes the unit sphere, which keeps Cycles' tolerances in range."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = axes, position
    item.matrix_world = Matrix(matrix.tolist())


def node(tree: Any, kind: str, *inputs: Any, **members: Any) -> Any:
    made = tree.nodes.new("ShaderNode" + kind)
    for name, value in members.items():
        setattr(made, name, value)
    for socket, value in zip(made.inputs, inputs, strict=False):
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, socket)
        else:
            socket.default_value = value
    return made.outputs[0]


def image_of(pixels: Any) -> Any:
    image = bpy.data.images.new("", pixels.shape[1], pixels.shape[0], float_buffer=True)
    image.pixels[:] = np.dstack([pixels * np.ones(3), np.ones(pixels.shape[:2])]).ravel().tolist()
    return image


def add_panel(light: dict[str, Any]) -> Any:
    frame, feather = FRAMES[light.get("frame", "camera")], light.get("feather", 0)
    position = frame @ light["position"]
    away, roll = unit(position), np.radians(light.get("roll_degrees", 0))
    right = unit(np.cross(frame[:, 1], away))
    across = right * np.cos(roll) - np.cross(away, right) * np.sin(roll)
    b = np.tan(np.radians(light["size_degrees"]))
    a = b * (light.get("aspect") or (STRIP_WIDTH if light["shape"] == "strip" else 1))
    x = (np.arange(128) + 0.5) / 64 * (1 + feather) - (1 + feather)
    edge = smoothstep((1 + feather - np.abs(x)) / max(2 * feather, 1e-6))
    profile = np.outer(edge, edge * (1 + light.get("grade", 0) * np.clip(x, -1, 1)))[:, :, None]
    axes = np.column_stack([across, np.cross(away, across), away])
    sides = np.array([2 * a, 2 * b, 1]) * np.linalg.norm(position) * (1 + feather)
    if light["shape"] == "card":
        return add_card(axes * sides, position, 1 - light.get("opacity", 1) * profile)
    seen = sum(p / np.hypot(1, p) * np.arctan(q / np.hypot(1, p)) for p, q in ((a, b), (b, a))) * 2 / np.pi
    return add_lamp(axes, sides, position, profile * light.get("color", [1, 1, 1]) * light["intensity"] / seen)


def add_card(axes: Any, position: Any, left: Any) -> Any:
    bpy.ops.mesh.primitive_plane_add(size=1)
    card = bpy.context.object
    place(card, axes, position)
    card.visible_camera = False
    card.data.materials.append(material := bpy.data.materials.new(""))
    material.use_nodes = True
    tree = material.node_tree
    shader = node(tree, "BsdfTransparent", node(tree, "TexImage", image=image_of(left), extension="EXTEND"))
    tree.links.new(shader, tree.nodes["Material Output"].inputs[0])
    return card


def add_lamp(axes: Any, sides: Any, position: Any, radiance: Any) -> Any:
    """An area lamp, which Cycles samples better than it does a glowing mesh."""
    bpy.ops.object.light_add(type="AREA")
    lamp = bpy.context.object
    place(lamp, axes, position)
    lamp.data.shape, lamp.data.size, lamp.data.size_y, lamp.data.use_nodes = "RECTANGLE", sides[0], sides[1], True
    lamp.data.energy = (4 if bpy.app.version < (4, 0) else np.pi) * sides[0] * sides[1]
    lamp.visible_camera, tree = False, lamp.data.node_tree
    corner, turn = position - axes @ (sides * (0.5, 0.5, 0)), Matrix(axes.tolist()).to_euler()
    on_lamp = node(tree, "Mapping", node(tree, "NewGeometry"), corner, turn, sides, vector_type="TEXTURE")
    tree.links.new(
        node(tree, "TexImage", on_lamp, image=image_of(radiance), extension="EXTEND"), tree.nodes["Emission"].inputs[0]
    )
    return lamp


def add_sun(light: dict[str, Any]) -> Any:
    bpy.ops.object.light_add(type="SUN")
    sun, away = bpy.context.object, unit(FRAMES[light.get("frame", "camera")] @ light["position"])
    right = unit(np.cross([0.01, 0.02, 1], away))
    place(sun, np.column_stack([right, np.cross(away, right), away]), away)
    sun.data.energy, sun.data.color = np.pi * light["intensity"], light.get("color", [1, 1, 1])
    sun.data.angle = 2 * np.radians(light.get("size_degrees", 0))
    return sun


def set_world(skies: list[dict[str, Any]], shows_page: bool) -> None:
    """The sky, with a hole where the camera and glass show the page; or the page alone."""
    turn, height = np.meshgrid((np.arange(256) + 0.5) / 128 * np.pi, ((np.arange(128) + 0.5) / 128 - 0.5) * np.pi)
    directions = np.dstack([-np.cos(turn) * np.cos(height), np.sin(turn) * np.cos(height), np.sin(height)])
    sky = np.zeros((128, 256, 3))
    for light in [] if shows_page else skies:
        up = directions @ unit(FRAMES[light.get("frame", "camera")] @ light.get("position", [0, 1, 0]))
        grade = 1 + np.where(up > 0, light.get("above", 0) * up, -light.get("below", 0) * up)
        sky += grade[:, :, None] * light.get("color", [1, 1, 1]) * light["intensity"]
    corner = np.degrees(np.arctan(np.tan(np.radians(camera["fov_y_degrees"] / 2)) * 5 / 3))
    angle = np.degrees(np.arccos(np.clip(-directions @ (TO_BLENDER @ BACK), -1, 1)))
    page = (1 - smoothstep((angle - max(corner, 20)) / 22))[:, :, None]
    tree = scene.world.node_tree
    path = node(tree, "LightPath").node.outputs
    is_through = node(tree, "Math", path["Is Transmission Ray"], path["Diffuse Depth"], operation="GREATER_THAN")
    is_seen = node(tree, "Math", path["Is Camera Ray"], is_through, operation="MAXIMUM")
    hidden, seen = (
        node(tree, "TexEnvironment", image=image_of(each)) for each in (sky, sky * (1 - page) + shows_page * page)
    )
    tree.links.new(node(tree, "MixRGB", is_seen, hidden, seen), tree.nodes["Background"].inputs[0])
    scene.world.cycles.sampling_method = "NONE"


for item in list(bpy.data.objects):
    bpy.data.objects.remove(item)
bpy.ops.import_scene.gltf(filepath=order["model"])
for item in [item for item in bpy.data.objects if item.type in ("LIGHT", "CAMERA")]:
    bpy.data.objects.remove(item)
roots = [item for item in bpy.data.objects if not item.parent]
bpy.ops.object.empty_add()
for item in roots:
    item.parent = bpy.context.object
place(bpy.context.object, np.eye(3) / subject["radius"], -TO_BLENDER @ subject["center"] / subject["radius"])
for material in bpy.data.materials:
    for each in list(material.node_tree.nodes) if material.node_tree else []:
        if each.type == "VOLUME_ABSORPTION":
            each.inputs["Density"].default_value *= subject["radius"]
        if each.type == "BSDF_PRINCIPLED" and (coat := each.inputs.get("Clearcoat")):  # until 4.0, a quarter of glTF's
            strength = coat.links[0].from_socket if coat.links else coat.default_value
            material.node_tree.links.new(node(material.node_tree, "Math", strength, 4, operation="MULTIPLY"), coat)
bpy.ops.object.camera_add()
scene.camera = bpy.context.object
place(
    scene.camera, FRAMES["camera"], TO_BLENDER @ np.subtract(camera["position"], subject["center"]) / subject["radius"]
)
scene.camera.data.sensor_fit, scene.camera.data.angle_y = "VERTICAL", np.radians(camera["fov_y_degrees"])
lights = order["rig"]["lights"]
lamps = [(add_panel if "shape" in each else add_sun)(each) for each in lights if each["role"] != "ambient"]

scene.render.engine, scene.render.use_persistent_data = "CYCLES", True
scene.render.threads_mode, scene.render.threads = "FIXED", 2
scene.render.image_settings.file_format, scene.render.filepath = "OPEN_EXR", str(order_file.with_suffix(".exr"))
cycles = scene.cycles
cycles.use_denoising = cycles.use_adaptive_sampling = False
cycles.pixel_filter_type, cycles.sample_clamp_indirect, cycles.blur_glossy = "BOX", 0, 0
cycles.transparent_max_bounces = 64
cycles.max_bounces = cycles.transmission_bounces = cycles.glossy_bounces = 32
seconds = []
for index, wanted in enumerate(order["renders"]):
    set_world([each for each in lights if each["role"] == "ambient"], wanted["shows_page"])
    for lamp in lamps:
        lamp.hide_render = wanted["shows_page"]
    scene.render.resolution_x, scene.render.resolution_y = wanted["size"]
    cycles.samples, cycles.seed = wanted["samples"], index
    start = time.process_time()
    bpy.ops.render.render(write_still=True)
    seconds.append(time.process_time() - start)
    pixels = np.array(bpy.data.images.load(scene.render.filepath).pixels[:], np.float32)
    np.save(order_file.with_name(f"render{index}.npy"), pixels.reshape(*wanted["size"][::-1], 4)[::-1, :, :3])
order_file.write_text(json.dumps(seconds))
