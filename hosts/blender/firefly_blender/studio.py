"""Shaders for a studio: a softbox's graded face, a dark card, a graded sky and a panorama. Only Cycles runs a lamp's."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from .firefly import Light, Rig
from .scene import SKY_MARK, TO_CORE
from .versions import VERSION, color_group, ensure_tree, tree_of


def add_node(tree: Any, kind: str, *inputs: Any, **members: Any) -> Any:
    """Each input is a socket, a value, or None to leave it."""
    node = tree.nodes.new(f"ShaderNode{kind}")
    node[SKY_MARK], node.location = True, (60 * len(tree.nodes) - 2400, -500 - 160 * (len(tree.nodes) % 3))
    for name, value in members.items():
        setattr(node, name, value)
    for socket, value in zip(node.inputs, inputs, strict=False):
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, socket)
        elif value is not None:
            socket.default_value = value
    return node


def calculate(tree: Any, operation: str, *inputs: Any) -> Any:
    return add_node(tree, "Math", *inputs, operation=operation).outputs[0]


def face_of(tree: Any, item: Any, light: Light) -> Any:
    """A panel's radiance over its mean, from the place on it."""
    place = add_node(tree, "SeparateXYZ", add_node(tree, "TexCoord", object=item).outputs["Object"]).outputs
    sides = [Vector(light.half_width).length, Vector(light.half_height).length]
    across = add_node(tree, "MapRange", place[0], -sides[0], sides[0], 1 - light.grade, 1 + light.grade)
    face, feather = across.outputs[0], max(light.feather, 1e-3)
    for axis, side in enumerate(sides):
        out = calculate(tree, "ABSOLUTE", place[axis])
        edges = (side * (1 - feather), side * (1 + feather))
        fade = add_node(tree, "MapRange", out, *edges, 1, 0, interpolation_type="SMOOTHSTEP")
        face = calculate(tree, "MULTIPLY", face, fade.outputs[0])
    return face


def shade_lamp(lamp: Any, light: Light) -> None:
    is_graded = bool(light.feather or light.grade)
    if is_graded or tree_of(lamp.data):
        tree = ensure_tree(lamp.data)
        tree.nodes.clear()
        emission = add_node(tree, "Emission", (1, 1, 1, 1), face_of(tree, lamp, light) if is_graded else 1)
        add_node(tree, "OutputLight", emission.outputs[0])


def shape_card(card: Any, light: Light) -> None:
    """A plane that the camera does not see. It takes light away, and returns none."""
    x, y = (Vector(side).length * (1 + light.feather) for side in (light.half_width, light.half_height))
    card.data.from_pydata([(-x, -y, 0), (x, -y, 0), (x, y, 0), (-x, y, 0)], [], [(0, 1, 2, 3)])
    material = bpy.data.materials.new(card.data.name)
    card.data.materials.append(material)
    if VERSION < (4, 2):  # Eevee would draw it
        material.blend_method, material.shadow_method = "BLEND", "NONE"
    tree = ensure_tree(material)
    tree.nodes.clear()
    passed = calculate(tree, "MULTIPLY_ADD", face_of(tree, card, light), -light.opacity, 1)
    is_seen = add_node(tree, "LightPath").outputs["Is Camera Ray"]
    clear = add_node(tree, "BsdfTransparent", calculate(tree, "MAXIMUM", passed, is_seen))
    add_node(tree, "OutputMaterial", clear.outputs[0])


def picture_of(tree: Any, direction: Any, light: Light, rig: Rig) -> Any:
    pixels = rig.panorama()
    assert pixels is not None
    image = bpy.data.images.new("Firefly panorama", pixels.shape[1], pixels.shape[0], float_buffer=True)
    image.pixels.foreach_set(np.dstack([pixels[::-1], np.ones_like(pixels[..., 0])]).ravel())
    image.file_format = "OPEN_EXR"
    image.pack()
    x, y, to_core = Vector(light.half_width), Vector(light.half_height), TO_CORE.to_3x3()
    turn = to_core.inverted() @ Matrix((x, y, x.cross(y))) @ to_core
    turned = add_node(tree, "Mapping", direction, None, turn.to_euler()).outputs[0]
    return add_node(tree, "TexEnvironment", turned, image=image).outputs[0]


def sky_of(lights: list[Light], scale: float, rig: Rig) -> Any:
    """A group of nodes that gives the sum of the ambient lights."""
    tree = color_group("Firefly sky")
    shaped = [light for light in lights if light.above or light.below or light.has_panorama]
    total = sum((Vector(light.color) * light.intensity * scale for light in lights if light not in shaped), Vector())
    total = add_node(tree, "CombineXYZ", *total).outputs[0]
    for light in shaped:
        direction = add_node(tree, "TexCoord").outputs["Generated"]
        if light.has_panorama:
            value = picture_of(tree, direction, light, rig)
        else:
            height, value = add_node(tree, "SeparateXYZ", direction).outputs[2], 1
            for side, slope in (("MAXIMUM", light.above), ("MINIMUM", -light.below)):
                value = calculate(tree, "MULTIPLY_ADD", calculate(tree, side, height, 0), slope, value)
        power = Vector(light.color) * light.intensity * scale
        total = add_node(tree, "VectorMath", value, power, total, operation="MULTIPLY_ADD").outputs[0]
    tree.links.new(total, tree.nodes.new("NodeGroupOutput").inputs[0])
    return tree
