"""A rig as Blender's lamps, cards and world light. All that is made here is marked, so that the next run finds it again."""

import math
from typing import Any

import bpy
from mathutils import Matrix, Vector

from . import studio
from .firefly import Light, Rig
from .scene import AREA_TO_POINT, MARK, OWN_NAME, TO_CORE, gain_of, is_ours

KINDS = {"directional": "SUN", "point": "POINT", "spot": "SPOT", "area": "AREA"}
FROM_CORE = TO_CORE.inverted()
KEY_FRAMES = 2  # between keys
SUN_NEARNESS = 0.08  # a sun's place does not matter, so it stands where it can be found


def collection_of(scene: Any) -> Any:
    found = next((each for each in scene.collection.children_recursive if MARK in each), None)
    if not found:
        found = bpy.data.collections.new("Firefly")
        found[MARK] = True
        scene.collection.children.link(found)
    return found


def facing(light: Light, back: Vector) -> Any:
    across, along = ((FROM_CORE @ Vector(side)).normalized() for side in (light.half_width, light.half_height))
    return Matrix((across, along, back)).transposed().to_quaternion()


def pose(lamp: Any, light: Light, gain: float) -> None:
    back = -(FROM_CORE @ Vector(light.direction))
    rotation = back.to_track_quat("Z", "Y")
    lamp.location = FROM_CORE @ Vector(light.position)
    data = lamp.data
    if light.area == "card":
        lamp.rotation_mode, lamp.rotation_quaternion = "QUATERNION", facing(light, back)
        return
    data.color, data.energy = light.color, light.intensity / gain / (AREA_TO_POINT if light.type == "area" else 1)
    if light.type == "directional":
        lamp.location -= back * light.distance * (1 - SUN_NEARNESS)
        data.angle = 2 * math.radians(light.size_degrees)
    elif light.type == "area":
        across, along = (FROM_CORE @ Vector(side) for side in (light.half_width, light.half_height))
        rotation, spill = facing(light, back), 1 + light.feather
        data.shape = "DISK" if light.area == "ring" else "RECTANGLE"
        data.size, data.size_y = 2 * spill * across.length, 2 * spill * along.length
        data.energy *= spill**2  # its shader takes that off again
        data.energy *= (
            1 + (across.length_squared + along.length_squared) * 2 / 3 / light.distance**2
        )  # its edges are further
    else:
        data.shadow_soft_size = light.radius
    if light.type == "spot":
        data.spot_size = 2 * math.radians(light.outer_degrees)
        data.spot_blend = 1 - light.inner_degrees / light.outer_degrees
    rotation.make_compatible(lamp.rotation_quaternion)
    lamp.rotation_mode, lamp.rotation_quaternion = "QUATERNION", rotation


def animate(lamp: Any, lights: list[Light], frames: list[float], gain: float) -> None:
    for light, frame in zip(lights, frames, strict=True):
        pose(lamp, light, gain)
        for owner, name in (
            (lamp, "location"),
            (lamp, "rotation_quaternion"),
            (lamp.data, "energy"),
            (lamp.data, "color"),
        ):
            owner.keyframe_insert(name, frame=frame)
    for owner in (lamp, lamp.data):
        for curve in owner.animation_data.action.fcurves:
            curve.modifiers.new("CYCLES")
            curve.update()


def set_ambient(scene: Any, lights: list[Light], rig: Rig) -> None:
    """It is added to the user's world, and the camera does not see it."""
    if not scene.world:
        scene.world = bpy.data.worlds.new("World")
        scene.world.color = (0, 0, 0)
    world, was_plain = scene.world, not scene.world.use_nodes
    world.use_nodes = True
    nodes, links = world.node_tree.nodes, world.node_tree.links
    for node in nodes if was_plain else ():
        if node.type == "BACKGROUND":
            node.inputs[0].default_value = (*world.color, 1)
    own = next((node for node in nodes if MARK in node), None)
    if not own:
        output = world.node_tree.get_output_node("CYCLES") or nodes.new("ShaderNodeOutputWorld")
        path, unseen, own, both = (
            nodes.new(f"ShaderNode{kind}") for kind in ("LightPath", "Math", "Background", "AddShader")
        )
        for index, node in enumerate((path, unseen, own, both)):
            node.location = output.location + Vector((200 * index - 700, -250))
        own[MARK], own.label = True, "Firefly ambient"
        unseen.operation, unseen.inputs[0].default_value = "SUBTRACT", 1
        for link in output.inputs[0].links:
            links.new(link.from_socket, both.inputs[0])
        links.new(path.outputs["Is Camera Ray"], unseen.inputs[1])
        links.new(unseen.outputs[0], own.inputs[1])
        links.new(own.outputs[0], both.inputs[1])
        links.new(both.outputs[0], output.inputs[0])
    studio.shade_sky(world.node_tree, own.inputs[0], lights, 1 / math.pi / gain_of(scene), rig)


def place(scene: Any, rig: Rig, seconds: float) -> None:
    gain, length = gain_of(scene), round(seconds * scene.render.fps / scene.render.fps_base)
    count = max(length // KEY_FRAMES, 4)
    moments = [rig.lights(key % count / count) for key in range(count + 1 if seconds else 1)]
    frames = [scene.frame_start + length * key / count for key in range(count + 1)]
    former = {item[MARK]: item for item in reversed(scene.objects[:]) if is_ours(item)}
    ambient, roles = [], []
    for track in zip(*moments, strict=True):
        light = track[0]
        if light.type == "ambient":
            ambient.append(light)
            continue
        is_card = light.area == "card"
        roles.append("card" if is_card else light.role)
        name = f"Firefly {roles[-1]} {roles.count(roles[-1])}".removesuffix(" 1")
        lamp = former.pop(name, None)
        if not lamp:
            lamp = bpy.data.objects.new(
                name, bpy.data.meshes.new(name) if is_card else bpy.data.lights.new(name, "SUN")
            )
            lamp[MARK], lamp[OWN_NAME] = name, lamp.name
            collection_of(scene).objects.link(lamp)
        if is_card:
            studio.shape_card(lamp, light)
        else:
            lamp.data.type = KINDS[light.type]
            studio.shade_lamp(lamp, light)
        lamp.animation_data_clear()
        lamp.data.animation_data_clear()
        if len(set(track)) > 1 and not is_card:
            animate(lamp, list(track), frames, gain)
        else:
            pose(lamp, light, gain)
    for lamp in former.values():
        (bpy.data.lights if lamp.type == "LIGHT" else bpy.data.meshes).remove(lamp.data)
    set_ambient(scene, ambient, rig)
    scene.frame_set(scene.frame_current)
