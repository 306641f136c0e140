"""trimesh's meshes, scenes, clouds, paths and voxels, as shapes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import trimesh

from .arrays import to_linear
from .things import Lines, Material, Mesh, Shape, Spheres, Volume

PBR_MAPS = {
    "normal": "normalTexture",
    "metallic_roughness": "metallicRoughnessTexture",
    "emission": "emissiveTexture",
    "occlusion": "occlusionTexture",
}


def format_of(source: Any) -> Any:
    """Of the file that it was loaded from."""
    return getattr(getattr(source, "source", None), "file_type", None) or source.metadata.get("file_type")


def up_of(source: Any) -> str | None:
    return {"glb": "+Y", "gltf": "+Y", "stl": "usually +Z", "3mf": "usually +Z"}.get(format_of(source) or "")


def given_or(value: Any, default: Any) -> Any:
    return default if value is None else value


def paint_with_pbr(mesh: Mesh, given: Any) -> Mesh:
    color = np.asarray(given_or(given.baseColorFactor, (255,) * 4)) / 255
    mode: Any = (given.alphaMode or "opaque").lower()
    material = Material(
        color[:3].tolist(),
        given_or(given.metallicFactor, 1),
        given_or(given.roughnessFactor, 1),
        opacity=color[3] if mode == "blend" else 1,
        emission=given_or(given.emissiveFactor, (0, 0, 0)),
        alpha_mode=mode,
        alpha_cutoff=given_or(given.alphaCutoff, 0.5),
    )
    if mesh.uvs is None:
        return replace(mesh, material=material)
    maps = {name: getattr(given, key) for name, key in PBR_MAPS.items() if getattr(given, key) is not None}
    return replace(mesh, material=material, texture=given.baseColorTexture, maps=maps)


def paint_with_material(mesh: Mesh, visual: Any) -> Mesh:
    if visual.uv is not None and len(visual.uv) == len(np.asarray(mesh.points)):
        mesh = replace(mesh, uvs=np.asarray(visual.uv)[:, :2] * (1, -1) + (0, 1))
    if "color" in visual.vertex_attributes:  # glTF's, which are linear in any type
        colors = np.asarray(visual.vertex_attributes["color"])
        mesh = replace(mesh, colors=colors / np.iinfo(colors.dtype).max if colors.dtype.kind == "u" else colors)
    given = visual.material
    if isinstance(given, trimesh.visual.material.PBRMaterial):
        return paint_with_pbr(mesh, given)
    # A mesh that has coordinates but no picture is given one of 2 x 2 grey pixels.
    texture = given.image if mesh.uvs is not None and given.image is not None and given.image.size != (2, 2) else None
    if texture is not None:  # beside one, writers leave the colour at any default
        return replace(mesh, texture=texture)
    is_default = np.array_equal(given.diffuse, trimesh.visual.color.DEFAULT_COLOR)
    return mesh if is_default else replace(mesh, material=Material(to_linear(given.diffuse[:3] / 255).tolist()))


def meshes_of(source: Any, has_linear_colors: bool) -> Iterator[Mesh]:
    # Normals that it would work out itself are smooth across creases too.
    normals = source.vertex_normals if "vertex_normals" in source._cache else None
    mesh = Mesh(source.vertices, source.faces, normals)
    mesh.fields, mesh.face_fields = dict(source.vertex_attributes), dict(source.face_attributes)
    visual = source.visual
    if visual.kind == "texture" and isinstance(visual.material, trimesh.visual.material.MultiMaterial):
        for number in np.unique(visual.face_materials):
            part = replace(mesh, triangles=source.faces[np.asarray(visual.face_materials) == number], face_fields={})
            yield paint_with_material(part, trimesh.visual.TextureVisuals(visual.uv, visual.material.get(number)))
    elif visual.kind == "texture":
        yield paint_with_material(mesh, visual)
    elif visual.kind:
        colors = np.asarray(visual.vertex_colors if visual.kind == "vertex" else visual.face_colors)
        if 0 < colors[:, 3].max() < 255:
            mesh.material = Material((1, 1, 1), opacity=colors[:, 3].mean() / 255)
        shown = colors[:, :3] / 255 if has_linear_colors else colors[:, :3]
        yield replace(mesh, colors=shown) if visual.kind == "vertex" else replace(mesh, face_colors=shown)
    else:
        yield mesh


def lines_of(path: Any) -> Lines:
    curves = [entity.discrete(path.vertices) for entity in path.entities]
    points = np.concatenate(curves)
    starts = np.delete(np.arange(len(points)), np.cumsum([len(curve) for curve in curves]) - 1)
    colors = None if path.colors is None else np.repeat(path.colors, [len(curve) for curve in curves], 0)
    return Lines(np.pad(points, ((0, 0), (0, 3 - points.shape[1]))), np.column_stack([starts, starts + 1]), colors)


def geometry_of(source: Any, has_linear_colors: bool) -> Iterator[Shape | Volume]:
    if isinstance(source, trimesh.voxel.VoxelGrid):
        yield Volume(source.matrix, source.transform)
    elif not hasattr(source, "vertices"):
        raise TypeError(f"cannot draw trimesh's {type(source).__name__!r}")
    elif isinstance(source, trimesh.Trimesh) and len(source.faces):
        yield from meshes_of(source, has_linear_colors)
    elif len(getattr(source, "entities", ())):
        yield lines_of(source)
    elif len(source.vertices):
        colors = getattr(source, "colors", None)
        yield Spheres(source.vertices, colors=colors if colors is not None and len(colors) else None)


def shapes_of(source: Any) -> Iterator[Shape | Volume]:
    has_linear_colors = format_of(source) in ("glb", "gltf")
    if not isinstance(source, trimesh.Scene):
        yield from geometry_of(source, has_linear_colors)
        return
    parts = {name: list(geometry_of(geometry, has_linear_colors)) for name, geometry in source.geometry.items()}
    for node in source.graph.nodes_geometry:
        matrix, geometry = source.graph[node]
        for part in parts.get(geometry, ()):
            if isinstance(part, Volume):
                yield Volume(part.voxels, matrix @ np.asarray(part.affine), str(node))
            else:
                yield replace(part, transform=matrix, name=str(node))
