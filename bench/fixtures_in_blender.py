"""Runs inside Blender. Imports an export with fixtures, and has Cycles measure the lux on its goal's surfaces.

It shares nothing with Firefly but the definition of a surface. Each sample gets a small white probe on either side,
which no ray sees, and Cycles bakes the light that falls on those. Replaces the order file with the samples' lux.
"""

import json
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np

SAMPLES, PATHS, LUMENS_PER_WATT = 1000, 96, 683
PROBE, LIFT = 0.001, 0.001  # metres
LUMINANCE = (0.2126, 0.7152, 0.0722)
TO_BLENDER = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])  # glTF's Y up becomes Z up
scene = bpy.context.scene


def triangles() -> Any:
    found = []
    for item in scene.objects:
        if item.type == "MESH":
            item.data.calc_loop_triangles()
            points = np.array([item.matrix_world @ vertex.co for vertex in item.data.vertices])
            found.append(points[[list(face.vertices) for face in item.data.loop_triangles]])
    return np.concatenate(found) @ TO_BLENDER.T


def sample(faces: Any, surface: dict[str, Any]) -> tuple[Any, Any]:
    """Random points of the surface, and their normals."""
    low, high = np.array(surface["box"])
    normals = np.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    normals /= np.maximum(areas, 1e-20)[:, None]
    is_up = surface["facing"] == "up"
    facing = abs(normals[:, 1]) >= np.cos(np.pi / 6) if is_up else abs(normals[:, 1]) <= 0.5
    areas *= facing & (faces.max(1) >= low).all(1) & (faces.min(1) <= high).all(1)
    random = np.random.default_rng(1)
    picks = random.choice(len(faces), 40 * SAMPLES, p=areas / areas.sum())
    points = np.einsum("nk,nkd->nd", random.dirichlet([1, 1, 1], len(picks)), faces[picks])
    kept = np.flatnonzero(((points >= low) & (points <= high)).all(1))[:SAMPLES]
    normals = normals[picks[kept]]
    return points[kept], np.array([normals * np.sign(normals[:, 1:2])] if is_up else [normals, -normals])


def add_probes(points: Any, normals: Any) -> Any:
    across = np.cross(normals, (0.6, 0.48, 0.64))
    across *= PROBE / np.linalg.norm(across, axis=1)[:, None]
    middles = points + LIFT * normals
    corners = np.stack([middles, middles + across, middles + np.cross(normals, across)], 1).reshape(-1, 3)
    mesh = bpy.data.meshes.new("probes")
    mesh.from_pydata((corners @ TO_BLENDER).tolist(), [], np.arange(len(corners)).reshape(-1, 3).tolist())
    mesh.color_attributes.active_color = mesh.color_attributes.new("light", "FLOAT_COLOR", "POINT")
    white = bpy.data.materials.new("white")
    white.use_nodes = True
    matte = white.node_tree.nodes.new("ShaderNodeBsdfDiffuse")
    white.node_tree.links.new(matte.outputs[0], white.node_tree.nodes["Material Output"].inputs[0])
    mesh.materials.append(white)
    probes = bpy.data.objects.new("probes", mesh)
    probes.visible_diffuse = probes.visible_glossy = probes.visible_shadow = False
    scene.collection.objects.link(probes)
    return probes


def bake(probes: Any) -> Any:
    """Cycles gives irradiance over pi, in watts."""
    bpy.ops.object.select_all(action="DESELECT")
    probes.select_set(True)
    bpy.context.view_layer.objects.active = probes
    bpy.ops.object.bake(type="DIFFUSE", pass_filter={"DIRECT", "INDIRECT"}, target="VERTEX_COLORS")
    colors = np.array([entry.color[:3] for entry in probes.data.color_attributes["light"].data])
    return (colors @ LUMINANCE).reshape(-1, 3).mean(1) * np.pi * LUMENS_PER_WATT


def use_gltf_falloff(lamp: Any) -> None:
    """Blender 3.4's spot is a disc, which dims with the cosine, and fades with a smoothstep. A point with these nodes
    has the cone of KHR_lights_punctual's reference code."""
    outer = lamp.spot_size / 2
    inner = outer * (1 - lamp.spot_blend)
    lamp.type, lamp.use_nodes = "POINT", True
    nodes, link = lamp.node_tree.nodes, lamp.node_tree.links.new
    place, axes, ramp, square = (
        nodes.new("ShaderNode" + kind) for kind in ("TexCoord", "SeparateXYZ", "MapRange", "Math")
    )
    ramp.inputs["From Min"].default_value, ramp.inputs["From Max"].default_value = -np.cos(outer), -np.cos(inner)
    square.operation, square.inputs[1].default_value = "POWER", 2
    link(place.outputs["Normal"], axes.inputs[0])
    link(axes.outputs["Z"], ramp.inputs["Value"])
    link(ramp.outputs[0], square.inputs[0])
    link(square.outputs[0], nodes["Emission"].inputs["Strength"])


order = Path(sys.argv[-1])
model, surfaces = json.loads(order.read_text())
for item in list(bpy.data.objects):
    bpy.data.objects.remove(item)
bpy.ops.import_scene.gltf(filepath=model, import_shading="FLAT")
scene.world.node_tree.nodes["Background"].inputs["Strength"].default_value = 0
scene.render.engine = "CYCLES"
scene.cycles.samples, scene.cycles.use_denoising, scene.cycles.use_adaptive_sampling = PATHS, False, False
scene.cycles.max_bounces = scene.cycles.diffuse_bounces = scene.cycles.glossy_bounces = 32
scene.cycles.sample_clamp_indirect, scene.cycles.light_sampling_threshold = 0, 0

faces = triangles()
samples = [sample(faces, surface) for surface in surfaces]
all_probes = add_probes(
    np.concatenate([points for points, sides in samples for _ in sides]),
    np.concatenate([side for _, sides in samples for side in sides]),
)


def measure() -> dict[str, list[float]]:
    """The brighter side of each sample, without those that are sealed. One lamp at a time has less noise."""
    lamps, total = [item for item in scene.objects if item.type == "LIGHT"], 0
    for lit in lamps:
        for lamp in lamps:
            lamp.hide_render = lamp != lit
        total += bake(all_probes)
    parts = np.split(total, np.cumsum([sides.size // 3 for _, sides in samples]))
    luxes = [part.reshape(len(sides), -1).max(0) for part, (_, sides) in zip(parts, samples, strict=False)]
    return {surface["name"]: lux[lux > 1e-3].tolist() for surface, lux in zip(surfaces, luxes, strict=True)}


results = {"imported": measure()}
for light in bpy.data.lights:
    light.shadow_soft_size = 0.005  # glTF's lights are points, and the importer leaves them 0.25 m wide
    if light.type == "SPOT":
        use_gltf_falloff(light)
results["gltf"] = measure()
order.write_text(json.dumps(results))
