"""Blender's scene, for the core. That gets Y up, as rig files have it."""

import math
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from .firefly import Camera, FireflyError, Light, Material, Mesh
from .firefly.session import Session

MARK, OWN_NAME, SKY_MARK = "firefly", "firefly name", "firefly sky"
TO_CORE = Matrix(((1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)))
AREA_TO_POINT = math.pi if bpy.app.version < (4, 0) else 4  # watts that give the same light straight ahead
TONES = {"Filmic": "filmic", "AgX": "filmic", "Khronos PBR Neutral": "neutral"}
SHAPES = {"MESH", "CURVE", "SURFACE", "META", "FONT"}


def is_ours(item: Any) -> bool:
    """A lamp or card that the user has copied or renamed is the user's."""
    return bool(item.get(OWN_NAME) == item.name)


def gain_of(scene: Any) -> float:
    return float(2**scene.view_settings.exposure)


def values_of(items: Any, name: str, width: int, kind: Any = np.float32) -> Any:
    values = np.empty(len(items) * width, kind)
    items.foreach_get(name, values)
    return values.reshape(-1, width)


def pixels_of(image: Any, side: int) -> Any:
    """From the top, as displayed, and no larger than this."""
    small, scale = image.copy(), min(side / max(image.size), 1)
    try:
        small.scale(*(max(round(length * scale), 1) for length in image.size))
        values = np.empty(len(small.pixels), np.float32)
        small.pixels.foreach_get(values)
        rgba = values.reshape(small.size[1], small.size[0], -1)[::-1].clip(0)
        rgba[..., :3] **= 1 / 2.2 if small.is_float else 1
        return rgba
    finally:
        bpy.data.images.remove(small)


def upstream(socket: Any, kinds: set[str]) -> Any:
    """The nearest node of one of these kinds that feeds it, or None."""
    waiting, seen = [socket], set()
    for each in waiting:
        for node in (link.from_node for link in each.links if link.from_node not in seen):
            if node.type in kinds:
                return node
            seen.add(node)
            waiting += node.inputs
    return None


def shader_of(owner: Any, kinds: set[str]) -> Any:
    output = owner.node_tree.get_output_node("CYCLES") if owner and owner.use_nodes else None
    return upstream(output.inputs[0], kinds) if output else None


def number_of(shader: Any, names: tuple[str, ...], usual: float) -> float:
    socket = next((shader.inputs[name] for name in names if name in shader.inputs), None)
    return usual if socket is None or socket.is_linked else float(socket.default_value)


def dress(mesh: Mesh, data: Any, loops: Any, material: Any) -> Mesh:
    shader = shader_of(material, {"BSDF_PRINCIPLED", "BSDF_DIFFUSE"})
    if not shader:
        mesh.material = Material(material.diffuse_color[:3]) if material else Material()
        return mesh
    source = upstream(shader.inputs[0], {"TEX_IMAGE", "VERTEX_COLOR", "ATTRIBUTE"})
    color = (0.5,) * 3 if shader.inputs[0].is_linked else shader.inputs[0].default_value[:3]
    if source and source.type == "TEX_IMAGE" and source.image and min(source.image.size) and data.uv_layers.active:
        mesh.uvs = values_of(data.uv_layers.active.data, "uv", 2)[loops] * (1, -1)
        mesh.texture, color = pixels_of(source.image, 128).clip(0, 1), (1, 1, 1)
    elif source and source.type != "TEX_IMAGE" and data.color_attributes:
        color = values_of(data.color_attributes[0].data, "color", 4)[:, :3].mean(0).clip(0, 1)
    specular = 2 * number_of(shader, ("Specular", "Specular IOR Level"), 0)
    mesh.material = Material(
        color,
        number_of(shader, ("Metallic",), 0),
        number_of(shader, ("Roughness",), 0.5),
        specular,
        number_of(shader, ("Clearcoat", "Coat Weight"), 0),
        number_of(shader, ("Clearcoat Roughness", "Coat Roughness"), 0),
        number_of(shader, ("Transmission", "Transmission Weight"), 0),
    )
    return mesh


def meshes_of(instance: Any, is_scenery: bool) -> Iterator[Mesh]:
    """One for each material, with a vertex for each corner of a face."""
    data = instance.object.to_mesh()
    if not data:
        return
    data.calc_loop_triangles()
    corners = values_of(data.loop_triangles, "loops", 3, np.int32)
    slots = values_of(data.loop_triangles, "material_index", 1, np.int32)[:, 0]
    points = values_of(data.vertices, "co", 3).take(values_of(data.loops, "vertex_index", 1, np.int32)[:, 0], 0)
    if bpy.app.version < (4, 1):
        data.calc_normals_split()
    normals, materials = values_of(data.loops, "normal", 3), instance.object.material_slots
    for slot in np.flatnonzero(np.bincount(slots)):
        own, is_used = corners[slots == slot], np.zeros(len(points), bool)
        is_used[own] = True
        loops, numbers = np.flatnonzero(is_used), np.cumsum(is_used, dtype=np.int32) - 1
        mesh = Mesh(points.take(loops, 0), numbers[own], normals.take(loops, 0), is_scenery=is_scenery)
        mesh.transform = np.array(TO_CORE @ instance.matrix_world)
        yield dress(mesh, data, loops, materials[int(slot)].material if slot < len(materials) else None)
    instance.object.to_mesh_clear()


def lamp_of(instance: Any, gain: float) -> Light:
    data, matrix = instance.object.data, TO_CORE @ instance.matrix_world
    outer = math.degrees(data.spot_size / 2) if data.type == "SPOT" else 90
    return Light(
        {"SUN": "directional", "POINT": "point"}.get(data.type, "spot"),
        matrix.translation[:],
        (-matrix.col[2].xyz)[:],
        data.color[:],
        max(data.energy, 0) * gain * (AREA_TO_POINT if data.type == "AREA" else 1),
        inner_degrees=outer * (1 - data.spot_blend) if data.type == "SPOT" else 0,
        outer_degrees=outer,
    )


def world_light(world: Any, gain: float) -> list[Light]:
    color, strength = world.color[:] if world and not world.use_nodes else (0, 0, 0), 1.0
    for node in world.node_tree.nodes if world and world.use_nodes else ():
        if node.type == "BACKGROUND" and MARK not in node and node.outputs[0].is_linked:
            source = upstream(node.inputs[0], {"TEX_ENVIRONMENT"})
            has_image = source and source.image and min(source.image.size)
            color = (
                (pixels_of(source.image, 64)[..., :3] ** 2.2).mean((0, 1))
                if has_image
                else node.inputs[0].default_value[:3]
            )
            strength = number_of(node, ("Strength",), 1)
    return [Light("ambient", color=color, intensity=math.pi * max(strength, 0) * gain)] if max(color) > 0 else []


def background_of(scene: Any, gain: float) -> list[float] | None:
    """The world's colour, unless the film is transparent or the world is a picture."""
    nodes = scene.world.node_tree.nodes if scene.world and scene.world.use_nodes else ()
    if scene.render.film_transparent or any(node.type.startswith("TEX_") and SKY_MARK not in node for node in nodes):
        return None
    lights = world_light(scene.world, gain)
    return [channel * lights[0].intensity / math.pi for channel in lights[0].color] if lights else [0, 0, 0]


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
    middles, lamps = [], world_light(scene.world, gain)
    for instance in context.evaluated_depsgraph_get().object_instances:
        item = instance.object
        is_subject = is_chosen(instance.parent if instance.is_instance else item, chosen)
        if item.type == "LIGHT" and not is_ours(item.original) and not item.hide_render:
            lamps.append(lamp_of(instance, gain))
        elif item.type in SHAPES and not item.hide_render and MARK not in item.original:
            meshes += meshes_of(instance, not is_subject)
            middles += [TO_CORE @ instance.matrix_world @ Vector(np.mean(item.bound_box, 0))] * is_subject
    if not middles:
        raise FireflyError("Select the objects to light")
    bounces = scene.render.engine == "CYCLES" and min(scene.cycles.diffuse_bounces, scene.cycles.max_bounces) > 0
    session = Session("cycles" if bounces else "blender", TONES.get(scene.view_settings.view_transform, "srgb"))
    session.set_shapes(meshes)
    session.set_lamps(lamps)
    session.set_background(background_of(scene, gain))
    return session, camera_of(scene, sum(middles, Vector()) / len(middles))
