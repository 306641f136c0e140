"""What differs between Blender 3.4, 4 and 5."""

import math
from typing import Any

import bpy

VERSION = bpy.app.version
AREA_TO_POINT = math.pi if VERSION < (4, 0) else 4  # watts that give the same light straight ahead


def tree_of(owner: Any) -> Any:
    """The nodes that shade a world, material or lamp, or None. Worlds and materials have had no choice since 5.0."""
    is_fixed = VERSION >= ((5, 1) if isinstance(owner, bpy.types.Light) else (5, 0))
    return owner.node_tree if owner and (is_fixed or owner.use_nodes) else None


def ensure_tree(owner: Any) -> Any:
    if not tree_of(owner):
        owner.use_nodes = True
    return owner.node_tree


def color_group(name: str) -> Any:
    group = bpy.data.node_groups.new(name, "ShaderNodeTree")
    if VERSION < (4, 0):
        group.outputs.new("NodeSocketColor", "Color")
    else:
        group.interface.new_socket("Color", in_out="OUTPUT", socket_type="NodeSocketColor")
    return group


def curves_of(owner: Any) -> Any:
    animation = owner.animation_data
    if VERSION < (4, 4):
        return animation.action.fcurves
    return animation.action.layers[0].strips[0].channelbag(animation.action_slot).fcurves


def share_animation(source: Any, owner: Any) -> None:
    owner.animation_data_clear()
    if source.animation_data:
        owner.animation_data_create().action = source.animation_data.action
        if VERSION >= (4, 4):
            owner.animation_data.action_slot = source.animation_data.action_slot


def corner_normals(mesh: Any) -> tuple[Any, str]:
    """A collection, and the name of its items' normal."""
    if VERSION >= (4, 1):
        return mesh.corner_normals, "vector"
    mesh.calc_normals_split()
    return mesh.loops, "normal"


def tint_of(lamp: Any) -> list[float]:
    """What an object's light gives beyond its colour and power."""
    data = lamp.data
    if VERSION < (4, 5):
        return [1, 1, 1]
    gain = 2**data.exposure * (1 if data.normalize else data.area(matrix_world=lamp.matrix_world))
    return [gain * channel for channel in (data.temperature_color if data.use_temperature else (1, 1, 1))]


def clear_tint(data: Any) -> None:
    if VERSION >= (4, 5):
        data.exposure, data.use_temperature, data.normalize = 0, False, True
