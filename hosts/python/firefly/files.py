"""Writes shapes and volumes for the studio, with every array as raw bytes."""

import json
import re
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from ._library import FireflyError
from .arrays import colors_of, indices_of, matrix_of, optional, radii_of, recentred, split_faces, table, values_of
from .photo import pixels_of
from .session import triple
from .things import PLAIN, Lines, Material, Mesh, Shape, Spheres, Volume

POINTS, LINES, TRIANGLES = 0, 1, 4
FLOAT, UNSIGNED_INT = 5126, 5125
FIELD_KINDS = ("fields", "face_fields")
NRRD_TYPES = {"float32": "float", "float64": "double"} | {
    f"{sign}int{bits}": f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}
MAPS = {
    "normal": "normalTexture",
    "metallic_roughness": "metallicRoughnessTexture",
    "emission": "emissiveTexture",
    "occlusion": "occlusionTexture",
}


def checked_pixels(picture: Any) -> NDArray[np.uint8]:
    pixels = pixels_of(picture)
    if not (pixels.size and pixels.shape[2] <= 4):
        raise FireflyError(f"a picture is height x width x up to 4 channels, not of shape {pixels.shape}")
    return pixels


def write_picture(picture: Any, path: Path) -> None:
    from PIL import Image

    pixels = checked_pixels(picture)
    Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels).save(path, compress_level=0)


def chosen_field(shape: Shape, colors: Sequence[str]) -> str | None:
    """Of the shape's fields, the last that a "[NAME=]FIELD[:LOW,HIGH]" asks for."""
    names: list[str] = [*shape.fields, *getattr(shape, "face_fields", ())]
    for part, _, choice in (color.rpartition("=") for color in reversed(colors)):
        for name in names if part in ("", shape.name) else ():
            if re.fullmatch(re.escape(name) + "(:[^:,]+,[^:,]+)?", choice):
                return name
    return None


class Gltf:
    """The form of glTF that docs/formats.md defines for arrays. Shapes that differ only in name and place share a mesh."""

    def __init__(self, binary: BinaryIO, colors: Sequence[str], opacities: Sequence[str]) -> None:
        self.binary, self.colors, self.opacities = binary, colors, opacities
        self.root: dict[str, Any] = {}
        self.meshes: dict[object, tuple[int, NDArray[np.float64]]] = {}
        self.textures: dict[int, int] = {}

    def add(self, kind: str, item: object) -> int:
        self.root.setdefault(kind, []).append(item)
        return len(self.root[kind]) - 1

    def add_view(self, content: Any) -> int:
        start = self.binary.tell()
        size = self.binary.write(content)
        self.binary.write(bytes(-size % 4))
        return self.add("bufferViews", {"buffer": 0, "byteOffset": start, "byteLength": size})

    def add_array(self, array: NDArray[Any]) -> int:
        accessor = {"bufferView": self.add_view(array.data), "count": len(array)}
        kinds = {"componentType": FLOAT if array.dtype == np.float32 else UNSIGNED_INT}
        return self.add(
            "accessors", accessor | kinds | {"type": f"VEC{array.shape[1]}" if array.ndim > 1 else "SCALAR"}
        )

    def add_texture(self, picture: Any) -> dict[str, int]:
        if id(picture) not in self.textures:
            pixels = checked_pixels(picture)
            layout = {"height": pixels.shape[0], "width": pixels.shape[1]}
            image = self.add("images", {"bufferView": self.add_view(pixels.data), "extras": layout})
            self.textures[id(picture)] = self.add("textures", {"source": image})
        return {"index": self.textures[id(picture)]}

    def add_material(self, material: Material, texture: Any, maps: Any) -> int:
        if unknown := set(maps) - set(MAPS):
            raise FireflyError(f'there is no map "{unknown.pop()}"; choose from {", ".join(MAPS)}')
        textures = {MAPS[name]: self.add_texture(picture) for name, picture in maps.items()}
        base = {
            "baseColorFactor": [*triple(material.color).tolist(), float(material.opacity)],
            "metallicFactor": float(material.metallic),
            "roughnessFactor": float(material.roughness),
            "metallicRoughnessTexture": textures.pop("metallicRoughnessTexture", None),
            "baseColorTexture": None if texture is None else self.add_texture(texture),
        }
        layers = {
            "specular": {"specularFactor": material.specular},
            "transmission": {"transmissionFactor": material.transmission},
            "clearcoat": {
                "clearcoatFactor": material.clearcoat,
                "clearcoatRoughnessFactor": material.clearcoat_roughness,
            },
        }
        described = {
            "pbrMetallicRoughness": {key: value for key, value in base.items() if value is not None},
            "emissiveFactor": triple(material.emission).tolist(),
            "alphaMode": "BLEND" if material.opacity < 1 else material.alpha_mode.upper(),
            "alphaCutoff": material.alpha_cutoff,
            "doubleSided": True,
            "extensions": {f"KHR_materials_{name}": layer for name, layer in layers.items()},
        }
        return self.add("materials", described | textures)

    def add_mesh(self, shape: Shape, field: str | None) -> tuple[int, NDArray[np.float64]]:
        """Returns its number, and the matrix that moves it back to where it was given."""
        if isinstance(shape, Mesh) and (shape.face_colors is not None or field in shape.face_fields):
            kept = {kind: {k: v for k, v in getattr(shape, kind).items() if k == field} for kind in FIELD_KINDS}
            shape = split_faces(replace(shape, **kept))
        given = table("centers", shape.centers, 3) if isinstance(shape, Spheres) else table("points", shape.points, 3)
        (points, back), count = recentred(given, np.eye(4)), len(given)
        if not count:
            raise FireflyError("there are no points")
        arrays = {"POSITION": points, "COLOR_0": None if shape.colors is None else colors_of(shape.colors, count)}
        arrays["_VALUE"] = None if field is None else values_of(field, shape.fields[field], count)
        primitive: dict[str, Any] = {"mode": POINTS}
        material, texture, maps = shape.material, getattr(shape, "texture", None), getattr(shape, "maps", {})
        if isinstance(shape, Spheres):
            arrays["_RADIUS"] = None if shape.radii is None else radii_of(shape.radii, count)
        else:
            mode = LINES if isinstance(shape, Lines) else TRIANGLES
            primitive = {"mode": mode, "indices": self.add_array(indices_of(shape, count).ravel())}
        if isinstance(shape, Mesh):
            if shape.uvs is None and (texture is not None or maps):
                raise FireflyError("a mesh with a texture or a map needs uvs")
            arrays["NORMAL"] = optional("normals", shape.normals, 3, count)
            arrays["TEXCOORD_0"] = optional("uvs", shape.uvs, 2, count)
            material = replace(material, color=(1, 1, 1)) if material is PLAIN and texture is not None else material
            if shape.is_glass and material.opacity == 1 and not material.transmission:
                material = replace(material, transmission=1, roughness=0)
        if material is not PLAIN or maps:
            primitive["material"] = self.add_material(material, texture, maps)
        primitive["attributes"] = {name: self.add_array(array) for name, array in arrays.items() if array is not None}
        return self.add("meshes", {"primitives": [primitive]}), back

    def add_node(self, shape: Shape) -> None:
        field = chosen_field(shape, self.colors)
        # What an option does to a named part, it does to every node of that part's mesh.
        name = (
            shape.name if any(text.startswith(f"{shape.name}=") for text in (*self.colors, *self.opacities)) else None
        )
        key = (field, name, *(id(getattr(shape, x.name)) for x in fields(shape) if x.name not in ("transform", "name")))
        if key not in self.meshes:
            self.meshes[key] = self.add_mesh(shape, field)
        mesh, back = self.meshes[key]
        node = {"mesh": mesh, "matrix": (matrix_of(shape.transform) @ back).T.ravel().tolist()}
        self.add("nodes", node | ({} if shape.name is None else {"name": shape.name}))


def write_shapes(
    shapes: Sequence[Shape], path: Path, colors: Sequence[str], opacities: Sequence[str], up: str | None
) -> None:
    """Of the fields, only those that `colors` asks for are written."""
    with path.with_name("arrays.bin").open("wb") as binary:
        gltf = Gltf(binary, colors, opacities)
        for shape in shapes:
            gltf.add_node(shape)
        gltf.add("buffers", {"uri": "arrays.bin", "byteLength": binary.tell()})
    names = dict.fromkeys(name for shape in shapes for kind in FIELD_KINDS for name in getattr(shape, kind, ()))
    asset = {"version": "2.0", "extras": {"firefly-arrays": {"up": up, "fields": list(names)}}}
    try:
        path.write_text(json.dumps(gltf.root | {"asset": asset}, allow_nan=False, default=float))
    except ValueError:
        raise FireflyError("a material's numbers must be finite") from None


def write_volume(volume: Volume, path: Path) -> None:
    """As NRRD, whose axes may come in any order, so that neither C's order nor Fortran's needs a copy."""
    voxels, affine = np.asarray(volume.voxels), matrix_of(volume.affine, "affine")
    if voxels.dtype.kind not in "fiub" or voxels.ndim < 3 or voxels.shape[3:] not in ((), (3,), (4,)):
        raise FireflyError(f"voxels must be real numbers on three axes, not {voxels.dtype} of shape {voxels.shape}")
    if voxels.dtype.kind == "b" or voxels.dtype.name not in NRRD_TYPES:
        voxels = voxels.view(np.uint8) if voxels.dtype.kind == "b" else voxels.astype(np.float32)
    axes = (0, 1, 2) if abs(voxels.strides[0]) < abs(voxels.strides[2]) else (2, 1, 0)
    stored = np.ascontiguousarray(voxels.transpose(*axes[::-1], *range(3, voxels.ndim)), voxels.dtype.newbyteorder("<"))
    vectors = ["({!r},{!r},{!r})".format(*affine[:3, axis].tolist()) for axis in (*axes, 3)]
    is_color = voxels.ndim > 3
    header = {
        "type": NRRD_TYPES[voxels.dtype.name],
        "dimension": voxels.ndim,
        "space dimension": 3,
        "sizes": " ".join(map(str, stored.shape[::-1])),
        "kinds": f"{stored.shape[-1]}-color " * is_color + "domain domain domain",
        "space directions": "none " * is_color + " ".join(vectors[:3]),
        "space origin": vectors[3],
        "endian": "little",
        "encoding": "raw",
    }
    with path.open("wb") as file:
        file.write("".join(["NRRD0004\n", *(f"{key}: {value}\n" for key, value in header.items()), "\n"]).encode())
        file.write(stored.data)


def write_nifti(image: Any, path: Path) -> None:
    """Any of nibabel's volumes, by its own affine. A NIfTI keeps its unit, its intent and its table of labels."""
    import nibabel

    if len(image.shape) < 3:
        raise FireflyError(f"an image must have three axes, not the shape {image.shape}")
    stored, scaling = image.dataobj, (1.0, 0.0)
    if type(stored) is nibabel.arrayproxy.ArrayProxy and not image.in_memory:
        voxels, scaling = stored.get_unscaled(), (stored.slope, stored.inter)
    else:  # the array that get_fdata gave may have been edited since
        voxels = image.get_fdata() if nibabel.is_proxy(stored) and image.in_memory else np.asanyarray(stored)
    if voxels.dtype.name in ("bool", "float16"):
        voxels = voxels.astype(np.uint8 if voxels.dtype == bool else np.float32)
    kind = nibabel.Nifti2Image if isinstance(image.header, nibabel.Nifti2Header) else nibabel.Nifti1Image
    header = image.header if isinstance(image.header, nibabel.Nifti1Header) else None
    copy = kind(voxels, image.affine, header, dtype=voxels.dtype)
    copy.header.set_slope_inter(*scaling)
    copy.to_filename(path)
