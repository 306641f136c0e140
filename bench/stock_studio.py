"""Runs inside Blender: draws a model with Cycles under a panorama, over a shadow catcher, on white.

The panorama is turned so that its light comes from the camera's left, and exposed as Firefly's meter would for a ball.
The picture goes through Khronos PBR Neutral, as Firefly's does."""

import json
import math
import sys
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

KEY_DEGREES = -45
SAMPLES = 96
WHITE = 0.87
COARSER = 4  # the floor's shadow is smooth, so it is traced apart and small
order = json.loads(sys.argv[-1])


def in_blender(xyz: list[float]) -> Vector:
    return Vector((xyz[0], -xyz[2], xyz[1]))


def turn_and_strength(image: bpy.types.Image, back: Vector) -> tuple[float, float]:
    width, height = image.size
    light = np.array(image.pixels[:]).reshape(height // 8, 8, width // 8, 8, 4).mean((1, 3))[..., :3] @ (
        0.21,
        0.72,
        0.07,
    )
    across, up = np.meshgrid(*((np.arange(count) + 0.5) / count - 0.5 for count in light.shape[::-1]))
    across, up = -2 * np.pi * across, np.pi * up
    shares = np.cos(up) / np.cos(up).sum()
    main = np.angle((light * shares * np.cos(up) * np.exp(1j * across)).sum())
    turn = math.atan2(back.y, back.x) + math.radians(KEY_DEGREES) - main
    directions = np.stack([np.cos(up) * np.cos(across + turn), np.cos(up) * np.sin(across + turn), np.sin(up)], -1)
    normals = np.random.default_rng(1).normal(size=(400, 3))
    normals = normals / np.linalg.norm(normals, axis=1)[:, None] + back  # as a ball's pixels have them
    normals /= np.linalg.norm(normals, axis=1)[:, None]
    incident = np.sort(4 * np.einsum("yxn,yx->n", np.maximum(directions @ normals.T, 0), light * shares))
    return turn, 1 / incident[240:340].mean()


def set_world(scene: bpy.types.Scene, back: Vector) -> None:
    scene.world = bpy.data.worlds.new("Studio")
    scene.world.use_nodes = True
    nodes, links = scene.world.node_tree.nodes, scene.world.node_tree.links
    place, mapping, picture = (nodes.new(f"ShaderNode{kind}") for kind in ("TexCoord", "Mapping", "TexEnvironment"))
    picture.image = bpy.data.images.load(order["panorama"])
    turn, nodes["Background"].inputs[1].default_value = turn_and_strength(picture.image, back)
    mapping.inputs["Rotation"].default_value[2] = -turn
    links.new(place.outputs["Generated"], mapping.inputs[0])
    links.new(mapping.outputs[0], picture.inputs[0])
    links.new(picture.outputs[0], nodes["Background"].inputs[0])


def neutral(color: Any) -> Any:
    least = color.min(-1, keepdims=True)
    color = color - np.where(least < 0.08, least - 6.25 * least**2, 0.04)
    peak = np.maximum(color.max(-1, keepdims=True), 1e-9)
    new_peak = np.where(peak < 0.76, peak, 1 - 0.24**2 / np.maximum(peak - 0.52, 0.24))
    kept = 1 / (0.15 * (peak - new_peak) + 1)
    return color * new_peak / peak * kept + new_peak * (1 - kept)


def trace(scene: bpy.types.Scene, floor: bpy.types.Object, is_of_floor: bool) -> Any:
    for item in scene.objects:
        item.visible_camera = (item == floor) == is_of_floor
    floor.is_shadow_catcher = is_of_floor
    scene.render.resolution_percentage = 100 // COARSER if is_of_floor else 100
    bpy.ops.render.render()
    bpy.data.images["Render Result"].save_render(path := f"{order['scratch']}/{is_of_floor}.exr")
    traced = bpy.data.images.load(path)
    return np.array(traced.pixels[:]).reshape(traced.size[1], traced.size[0], 4)


def enlarged(shadow: Any) -> Any:
    shadow = shadow.repeat(COARSER, 0).repeat(COARSER, 1)
    for axis in (0, 1, 0, 1):
        padded = np.pad(shadow, [(COARSER * (axis == k),) * 2 for k in (0, 1)], "edge")
        shadow = np.lib.stride_tricks.sliding_window_view(padded, 2 * COARSER + 1, axis).mean(-1)
    return shadow


def save_on_white(pixels: Any, shadow: Any, path: str) -> None:
    alpha = np.clip(pixels[:, 3:], 0, 1)
    if order["is_white"]:  # the floor's bounce would leave it blank
        pixels[:, :3] *= min(WHITE / np.percentile(pixels[alpha[:, 0] > 0.99, 1], 72), 1)
    shown = np.clip(
        neutral(np.maximum(pixels[:, :3], 0) / np.maximum(alpha, 1e-3)) * alpha + (1 - alpha) * (1 - shadow), 0, 1
    )
    pixels[:, :3], pixels[:, 3] = np.where(shown < 0.0031308, 12.92 * shown, 1.055 * shown ** (1 / 2.4) - 0.055), 1
    picture = bpy.data.images.new("Shown", *order["size"])
    picture.pixels, picture.filepath_raw, picture.file_format = pixels.ravel().tolist(), path, "PNG"
    picture.save()


for item in list(bpy.data.objects):
    bpy.data.objects.remove(item)
scene = bpy.context.scene
np.bool = bool  # type: ignore[attr-defined]  # Blender 3.4's importer still uses it
bpy.ops.import_scene.gltf(filepath=order["model"])
for item in [item for item in scene.objects if item.type == "LIGHT"]:
    bpy.data.objects.remove(item)
view, radius = order["camera"], order["subject"]["radius"]
position, up = in_blender(view["position"]), in_blender(view["up"])
back = (position - in_blender(view["target"])).normalized()
right = up.cross(back).normalized()
bpy.ops.object.camera_add()
camera = scene.camera = bpy.context.object
camera.matrix_world = Matrix.Translation(position) @ Matrix((right, back.cross(right), back)).transposed().to_4x4()
camera.data.sensor_fit, camera.data.angle_y = "VERTICAL", math.radians(view["fov_y_degrees"])
camera.data.clip_start, camera.data.clip_end = radius / 100, radius * 100
center = in_blender(order["subject"]["center"])
bpy.ops.mesh.primitive_circle_add(
    radius=20 * radius, fill_type="NGON", location=(*center.xy, order["bounds"]["min"][1] - radius / 500)
)
floor = bpy.context.object
set_world(scene, back)
scene.render.engine, scene.render.film_transparent, scene.cycles.film_transparent_glass = "CYCLES", True, False
scene.world.cycles.sampling_method, scene.world.cycles.sample_map_resolution = "MANUAL", 256
scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.filter_width = SAMPLES, False, 1.2
scene.cycles.sample_clamp_indirect, scene.cycles.blur_glossy = 4, 1
scene.render.resolution_x, scene.render.resolution_y = order["size"]
scene.render.image_settings.file_format = "OPEN_EXR"
scene.render.use_persistent_data = True
shadow = enlarged(trace(scene, floor, True)[..., 3].clip(0, 1))
save_on_white(trace(scene, floor, False).reshape(-1, 4), shadow.reshape(-1, 1), order["picture"])
