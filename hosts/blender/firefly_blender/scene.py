"""Blender's scene, for the core. That gets Y up, as rig files have it."""

import functools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from mathutils import Matrix, Vector

from .firefly import Camera, FireflyError, Light, Mesh
from .firefly.session import Session
from .materials import Surface, mean_of, number_of, shader_of, surface_of
from .versions import AREA_TO_POINT, corner_normals, tint_of, tree_of

MARK, OWN_NAME, SKY_MARK = "firefly", "firefly name", "firefly sky"
TO_CORE = Matrix(((1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)))
TONES = {
    "Filmic": "filmic",
    "AgX": "agx",
    "Khronos PBR Neutral": "neutral",
    "ACES 1.3": "aces-1",
    "ACES 2.0": "aces-2",
}
SHAPES = {"MESH", "CURVE", "SURFACE", "META", "FONT"}


def is_ours(item: Any) -> bool:
    """A lamp or card that the user has copied or renamed is the user's."""
    return bool(item.get(OWN_NAME) == item.name and not item.library)


def gain_of(scene: Any) -> float:
    film = scene.cycles.film_exposure if scene.render.engine == "CYCLES" else 1
    return float(max(film, 1e-6) * 2**scene.view_settings.exposure)


def values_of(items: Any, name: str, width: int, kind: Any = np.float32) -> Any:
    values = np.empty(len(items) * width, kind)
    items.foreach_get(name, values)
    return values.reshape(-1, width)


def dress(mesh: Mesh, data: Any, loops: Any, vertices: Any, surface: Surface) -> Mesh:
    mesh.material = surface.material
    if surface.texture is not None and data.uv_layers.active:
        mesh.uvs, mesh.texture = values_of(data.uv_layers.active.data, "uv", 2)[loops] * (1, -1), surface.texture
    if surface.attribute is not None and data.color_attributes:
        paint = data.color_attributes.get(surface.attribute) or data.color_attributes[0]
        mesh.colors = values_of(paint.data, "color", 4)[loops if paint.domain == "CORNER" else vertices, :3].clip(0, 1)
    return mesh


def meshes_of(instance: Any, is_scenery: bool, surfaces: Callable[[Any], Surface]) -> Iterator[Mesh]:
    """One for each material, with a vertex for each corner of a face."""
    data = instance.object.to_mesh()
    if not data:
        return
    data.calc_loop_triangles()
    corners = values_of(data.loop_triangles, "loops", 3, np.int32)
    slots = values_of(data.loop_triangles, "material_index", 1, np.int32)[:, 0]
    vertices = values_of(data.loops, "vertex_index", 1, np.int32)[:, 0]
    points = values_of(data.vertices, "co", 3).take(vertices, 0)
    normals, materials = values_of(*corner_normals(data), 3), instance.object.material_slots
    for slot in np.flatnonzero(np.bincount(slots)):
        own, is_used = corners[slots == slot], np.zeros(len(points), bool)
        is_used[own] = True
        loops, numbers = np.flatnonzero(is_used), np.cumsum(is_used, dtype=np.int32) - 1
        mesh = Mesh(points.take(loops, 0), numbers[own], normals.take(loops, 0), is_scenery=is_scenery)
        mesh.transform = np.array(TO_CORE @ instance.matrix_world)
        material = materials[int(slot)].material if slot < len(materials) else None
        yield dress(mesh, data, loops, vertices[loops], surfaces(material and material.original))
    instance.object.to_mesh_clear()


def emission_of(shader: Any) -> Any:
    return mean_of(shader.inputs[0], 1).clip(0) * max(number_of(shader, ("Strength",), 1), 0)


def lamp_of(instance: Any, gain: float, runs_nodes: bool) -> Light:
    data, matrix = instance.object.data, TO_CORE @ instance.matrix_world
    outer = math.degrees(data.spot_size / 2) if data.type == "SPOT" else 90
    shader = shader_of(data, {"EMISSION"}) if runs_nodes else None
    color = np.multiply(data.color, tint_of(instance.object)) * (emission_of(shader) if shader else 1)
    return Light(
        {"SUN": "directional", "POINT": "point"}.get(data.type, "spot"),
        matrix.translation[:],
        (-matrix.col[2].xyz)[:],
        color,
        max(data.energy, 0) * gain * (AREA_TO_POINT if data.type == "AREA" else 1),
        inner_degrees=outer * (1 - data.spot_blend) if data.type == "SPOT" else 0,
        outer_degrees=outer,
    )


def world_color(world: Any) -> Any:
    """The mean of the user's own world."""
    tree = tree_of(world)
    if not tree:
        return np.array(world.color if world else (0, 0, 0))
    shaders = [node for node in tree.nodes if node.type == "BACKGROUND" and MARK not in node]
    return next((emission_of(node) for node in reversed(shaders) if node.outputs[0].is_linked), np.zeros(3))


def shows_one_color(scene: Any) -> bool:
    tree = tree_of(scene.world)
    is_picture = any(node.type.startswith("TEX_") and SKY_MARK not in node for node in (tree.nodes if tree else ()))
    return not (scene.render.film_transparent or is_picture)


def camera_of(scene: Any, subject: Vector) -> Camera:
    matrix, corners = TO_CORE @ scene.camera.matrix_world.normalized(), scene.camera.data.view_frame(scene=scene)
    width, height = (
        max(corner[axis] for corner in corners) - min(corner[axis] for corner in corners) for axis in (0, 1)
    )
    ahead, is_flat = -matrix.col[2].xyz, scene.camera.data.type == "ORTHO"
    distance = max((subject - matrix.translation).length, 1e-3)
    angle = math.degrees(2 * math.atan(height / 2 / (distance if is_flat else -corners[0].z)))
    target = matrix.translation + distance * ahead
    return Camera(matrix.translation[:], target[:], matrix.col[1].xyz[:], angle, width / height, is_flat)


def is_chosen(item: Any, chosen: set[Any]) -> bool:
    return bool(item) and (not chosen or item.original in chosen or is_chosen(item.parent, chosen))


def read(context: Any) -> tuple[Session, Camera]:
    scene, gain = context.scene, gain_of(context.scene)
    if not scene.camera or scene.camera.type != "CAMERA":
        raise FireflyError("The scene needs a camera, since lights are designed for one view")
    chosen = {item for item in context.selected_objects if item.type not in ("LIGHT", "CAMERA") and not is_ours(item)}
    meshes: list[Mesh] = []
    is_cycles, sky, surfaces = (
        scene.render.engine == "CYCLES",
        gain * world_color(scene.world),
        functools.cache(surface_of),
    )
    middles, lamps = [], [Light("ambient", color=sky, intensity=math.pi)] if sky.max() > 0 else []
    for instance in context.evaluated_depsgraph_get().object_instances:
        item = instance.object
        is_subject = is_chosen(instance.parent if instance.is_instance else item, chosen)
        if item.type == "LIGHT" and not is_ours(item.original) and not item.hide_render:
            lamps.append(lamp_of(instance, gain, is_cycles))
        elif item.type in SHAPES and not item.hide_render and MARK not in item.original:
            meshes += meshes_of(instance, not is_subject, surfaces)
            middles += [TO_CORE @ instance.matrix_world @ Vector(np.mean(item.bound_box, 0))] * is_subject
    if not middles:
        raise FireflyError("Select the objects to light")
    bounces = is_cycles and min(scene.cycles.diffuse_bounces, scene.cycles.max_bounces) > 0
    session = Session(
        "cycles" if bounces else "blender" if is_cycles else "eevee",
        TONES.get(scene.view_settings.view_transform, "srgb"),
    )
    session.set_shapes(meshes)
    session.set_lamps(lamps)
    session.set_background(sky if shows_one_color(scene) else None)
    return session, camera_of(scene, sum(middles, Vector()) / len(middles))
