"""A rig as Blender's lamps, cards and sky. These are drafts, which no scene uses: see placing.py."""

import math
from typing import Any

import bpy
from mathutils import Matrix, Vector

from . import studio
from .firefly import Light, Rig
from .scene import TO_CORE, gain_of
from .versions import AREA_TO_POINT, clear_tint, curves_of

KINDS = {"directional": "SUN", "point": "POINT", "spot": "SPOT", "area": "AREA"}
FROM_CORE = TO_CORE.inverted()
KEY_FRAMES = 2  # between keys
SUN_NEARNESS = 0.08  # a sun's place does not matter, so it stands where it can be found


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
        for curve in curves_of(owner):
            for key in curve.keyframe_points:
                key.interpolation = "LINEAR"  # whatever the preferences say
            curve.modifiers.new("CYCLES")
            curve.update()


def draft_lamp(name: str, light: Light, former: Any) -> Any:
    """A former lamp's other settings, such as those of its shadows, are kept."""
    data = former.data.copy() if former else bpy.data.lights.new(name, "SUN")
    data.animation_data_clear()
    data.type = KINDS[light.type]
    lamp = bpy.data.objects.new("Firefly draft", data)
    clear_tint(lamp.data)
    studio.shade_lamp(lamp, light)
    return lamp


def draft_card(name: str, light: Light) -> Any:
    card = bpy.data.objects.new("Firefly draft", bpy.data.meshes.new(name))
    studio.shape_card(card, light)
    return card


def draft(scene: Any, rig: Rig, seconds: float, former: dict[str, Any]) -> tuple[dict[str, Any], Any]:
    """Objects by name, and the sky's group of nodes or None."""
    gain, length = gain_of(scene), round(seconds * scene.render.fps / scene.render.fps_base)
    count = max(length // KEY_FRAMES, 4)
    moments = [rig.lights(key % count / count) for key in range(count + 1 if seconds else 1)]
    frames = [scene.frame_start + length * key / count for key in range(count + 1)]
    drafts, ambient, roles = {}, [], []
    for track in zip(*moments, strict=True):
        light = track[0]
        if light.type == "ambient":
            ambient.append(light)
            continue
        is_card = light.area == "card"
        roles.append("card" if is_card else light.role)
        name = f"Firefly {roles[-1]} {roles.count(roles[-1])}".removesuffix(" 1")
        drafts[name] = draft_card(name, light) if is_card else draft_lamp(name, light, former.get(name))
        if len(set(track)) > 1 and not is_card:
            animate(drafts[name], list(track), frames, gain)
        else:
            pose(drafts[name], light, gain)
    return drafts, studio.sky_of(ambient, 1 / math.pi / gain, rig) if ambient else None
