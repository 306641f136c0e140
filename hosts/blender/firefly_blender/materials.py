"""A material's nodes, reduced to glTF's numbers and one colour map."""

from collections.abc import Callable
from typing import Any, NamedTuple

import bpy
import numpy as np

from .firefly import Material
from .versions import tree_of

SEPARATORS = {"SEPRGB", "SEPARATE_COLOR"}
PAINTS = {"VERTEX_COLOR", "ATTRIBUTE"}


class Surface(NamedTuple):
    material: Material
    texture: Any = None  # times its colour
    attribute: str | None = None  # the name of a colour attribute that is too; empty for the first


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


def has_pixels(node: Any) -> bool:
    return bool(node and getattr(node, "image", None) and min(node.image.size))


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
    tree = tree_of(owner)
    output = tree.get_output_node("CYCLES") if tree else None
    return upstream(output.inputs[0], kinds) if output else None


def mean_of(socket: Any, usual: float, is_white: Callable[[Any], bool] = lambda node: False) -> Any:
    """RGB, through the nodes that importers build. What is not understood counts as `usual`."""
    link = socket.links[0] if socket.is_linked else None
    if not link or link.from_node.type in ("RGB", "VALUE"):
        return np.resize(np.array((link.from_socket if link else socket).default_value, float), 3)
    node = link.from_node
    if is_white(node):
        return np.ones(3)
    if has_pixels(node) and link.from_socket == node.outputs[0]:
        is_data = node.image.colorspace_settings.is_data and not node.image.is_float
        return (pixels_of(node.image, 64)[..., :3] ** (1 if is_data else 2.2)).mean((0, 1))
    inputs = [each for each in node.inputs if each.enabled]
    if node.type == "REROUTE":
        return mean_of(inputs[0], usual, is_white)
    if node.type in SEPARATORS:
        return np.full(3, mean_of(inputs[0], usual, is_white)[list(node.outputs).index(link.from_socket) % 3])
    if node.type == "MATH" and node.operation == "MULTIPLY":
        return mean_of(inputs[0], usual, is_white) * mean_of(inputs[1], usual, is_white)
    if node.type in ("MIX", "MIX_RGB") and node.blend_type in ("MIX", "MULTIPLY"):
        share, first, second = (mean_of(each, usual, is_white) for each in inputs[:3])
        return first + share * ((second if node.blend_type == "MIX" else first * second) - first)
    return np.full(3, usual)


def number_of(shader: Any, names: tuple[str, ...], usual: float) -> float:
    socket = next((shader.inputs[name] for name in names if name in shader.inputs), None)
    return usual if socket is None else float(mean_of(socket, usual).mean())


def surface_of(material: Any) -> Surface:
    shader = shader_of(material, {"BSDF_PRINCIPLED", "BSDF_DIFFUSE"})
    if not shader:
        return Surface(Material(material.diffuse_color[:3]) if material else Material())
    picture, paint = upstream(shader.inputs[0], {"TEX_IMAGE"}), upstream(shader.inputs[0], PAINTS)
    picture = picture if has_pixels(picture) else None
    numbers = [
        number_of(shader, ("Metallic",), 0),
        number_of(shader, ("Roughness",), 0.5),
        2 * number_of(shader, ("Specular", "Specular IOR Level"), 0),
        number_of(shader, ("Clearcoat", "Coat Weight"), 0),
        number_of(shader, ("Clearcoat Roughness", "Coat Roughness"), 0),
        number_of(shader, ("Transmission", "Transmission Weight"), 0),
    ]
    color = mean_of(shader.inputs[0], 0.5, lambda node: node in (picture, paint))
    return Surface(
        Material(color.clip(0, 1), *np.clip(numbers, 0, 1)),
        pixels_of(picture.image, 128).clip(0, 1) if picture else None,
        (paint.layer_name if paint.type == "VERTEX_COLOR" else paint.attribute_name) if paint else None,
    )
