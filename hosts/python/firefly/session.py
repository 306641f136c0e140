"""One session of the core, in terms of arrays."""

import codecs
import ctypes
import math
import os
import weakref
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._layouts import CAMERA, LOOK, MATERIAL, ROW
from ._library import FireflyError, function, names
from .arrays import colors_of, floats, indices_of, matrix_of, optional, radii_of, recentred, split_faces, table
from .photo import Photo, pixels_of
from .things import SHAPES, Camera, Light, Look, Material, Mesh, Shape, Spheres, Vector

Shapes = Shape | Iterable[Shape]
Settings = Mapping[str, float | str] | str
Doubles = NDArray[np.float64]
Pins = Mapping[str, Vector | None]
Layout = Mapping[str, int]


def size_of(layout: Layout) -> int:
    return sum(layout.values())


def pack(layout: Layout, thing: object, **replaced: Any) -> list[float]:
    """The thing's attributes that the layout names, in its order."""
    numbers: list[float] = []
    for name, width in layout.items():
        value = replaced[name] if name in replaced else getattr(thing, name)
        numbers += [float(value)] if width == 1 else triple(value).tolist()
    return numbers


def unpack(layout: Layout, numbers: Iterable[float]) -> dict[str, Any]:
    """Each member by name, as a number or a tuple."""
    rest = iter(numbers)
    return {name: next(rest) if width == 1 else tuple(islice(rest, width)) for name, width in layout.items()}


def rgb_of(colors: Any, count: int) -> NDArray[np.float32] | None:
    return None if colors is None else floats(colors_of(colors, count)[:, :3])


def triple(vector: Vector) -> Doubles:
    return np.asarray(vector, np.float64).reshape(3)


def describe(settings: Settings) -> str:
    return settings if isinstance(settings, str) else " ".join(f"{name}={value}" for name, value in settings.items())


def read_text(path: str | os.PathLike[str]) -> str:
    content = Path(path).read_bytes()
    encoding = "utf-16" if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    return content.decode(encoding, errors="replace")


def material_numbers(material: Material) -> NDArray[np.float32]:
    return floats(pack(MATERIAL, material))


class Session:
    """The core works in single precision, so it is given places relative to the first shape."""

    def __init__(self, host: str = "firefly", tone: str | None = None, threads: int = 0) -> None:
        self._handle = function("create")()
        if not self._handle:
            raise MemoryError
        weakref.finalize(self, function("destroy"), self._handle)
        self.origin: Doubles = np.zeros(3)
        self._has_origin = False
        self.call("set_host", host, tone, threads or min(os.cpu_count() or 1, 8))

    def ask(self, name: str, *arguments: Any) -> Any:
        plain = [
            x.ctypes.data if isinstance(x, np.ndarray) else x.encode() if isinstance(x, str) else x for x in arguments
        ]
        return function(name)(self._handle, *plain)

    def call(self, name: str, *arguments: Any) -> None:
        if self.ask(name, *arguments):
            raise FireflyError(self.ask("error").decode(errors="replace"))

    def set_background(self, color: Vector | None) -> None:
        self.ask("set_background", None if color is None else floats(triple(color)))

    def _offset(self, middle: Doubles) -> Doubles:
        if not self._has_origin:
            self.origin, self._has_origin = middle, True
        return middle - self.origin

    def _add_mesh(self, mesh: Mesh) -> None:
        mesh = mesh if mesh.face_colors is None else split_faces(mesh)
        points, matrix = recentred(table("points", mesh.points, 3), matrix_of(mesh.transform))
        count, matrix = len(points), matrix[:3]
        triangles = indices_of(mesh, count)
        material = mesh.material
        if "metallic_roughness" in mesh.maps:  # the core takes no such map, so its mean stands in
            _, roughness, metallic = (
                np.resize(pixels_of(mesh.maps["metallic_roughness"])[::8, ::8].mean((0, 1)), 3) / 255
            )
            material = replace(
                material, metallic=material.metallic * metallic, roughness=material.roughness * roughness
            )
        matrix[:, 3] = self._offset(matrix[:, 3].copy())
        self.call(
            "add_mesh",
            points,
            optional("normals", mesh.normals, 3, count),
            rgb_of(mesh.colors, count),
            optional("uvs", mesh.uvs, 2, count),
            count,
            triangles,
            len(triangles),
            None if np.array_equal(matrix, np.eye(4)[:3]) else floats(matrix),
            material_numbers(material),
            bool(mesh.is_scenery),
        )
        self.call("add_layers", mesh.material.clearcoat, mesh.material.clearcoat_roughness, mesh.material.transmission)
        if mesh.is_glass or mesh.material.opacity < 0.5:
            self.call("mark_glass")
        if mesh.texture is not None:
            texels = pixels_of(mesh.texture)
            rgba = texels[..., [0, 1, 2, 0] if texels.shape[2] > 2 else [0] * 4]
            self.call("add_texture", np.ascontiguousarray(rgba), texels.shape[1], texels.shape[0])

    def _add_spheres(self, spheres: Spheres) -> None:
        if spheres.radii is None:
            raise FireflyError("spheres need radii, except in a picture")
        matrix = matrix_of(spheres.transform)
        centers = table("centers", spheres.centers, 3) @ matrix[:3, :3].T + matrix[:3, 3]
        self._offset(centers[:1].sum(0))
        radii = radii_of(spheres.radii, len(centers)) * np.linalg.norm(matrix[:3, 0])
        rows = floats(np.column_stack([centers - self.origin, radii]))
        colors, material = rgb_of(spheres.colors, len(rows)), material_numbers(spheres.material)
        self.call("add_spheres", rows, colors, len(rows), material, bool(spheres.is_scenery))

    def set_shapes(self, shapes: Shapes, is_new_subject: bool = True) -> None:
        self.ask("clear", is_new_subject)
        for shape in [shapes] if isinstance(shapes, SHAPES) else shapes:
            if isinstance(shape, Mesh):
                self._add_mesh(shape)
            elif isinstance(shape, Spheres):
                self._add_spheres(shape)

    def set_lamps(self, lamps: Iterable[Light]) -> None:
        rows = [
            pack(
                ROW,
                lamp,
                type=names("type").index(lamp.type),
                position=triple(lamp.position) - self.origin,
                role=0,
                area=0,
            )
            for lamp in lamps
        ]
        self._has_origin |= bool(rows)
        self.call("set_lamps", floats(rows), len(rows))

    def set_photo(self, photo: Photo, box: Vector | None = None) -> Look:
        pixels, look = pixels_of(photo), floats(np.zeros(size_of(LOOK)))
        height, width, channels = pixels.shape
        self.call("set_photo", pixels, width, height, channels, None if box is None else floats(box).reshape(4), look)
        return Look(**unpack(LOOK, look.tolist()))

    def set_goal(self, goal: str, moving: bool, match: Photo | None, settings: Settings) -> None:
        if match is not None:
            self.set_photo(match)
        self.call("set_goal", goal if match is None else "match", describe(settings), bool(moving))

    def set_pins(self, pins: Pins) -> None:
        for role, angles in pins.items():
            azimuth, elevation = (math.nan, 0) if angles is None else angles
            self.call("pin", role, azimuth, elevation)

    def camera_numbers(self, camera: Camera) -> NDArray[np.float32]:
        position, target = triple(camera.position) - self.origin, triple(camera.target) - self.origin
        spot = (0, 0, 0) if camera.spot is None else camera.spot
        return floats(pack(CAMERA, camera, position=position, target=target, spot=spot))

    def fit(self, rig_file: str | os.PathLike[str], camera: NDArray[np.float32]) -> float:
        """Takes a stored rig in place of a solve. Returns the seconds of its loop, or 0 if it is still."""
        seconds = floats([0])
        try:
            self.call("fit", camera, read_text(rig_file), seconds)
        except FireflyError as error:
            raise FireflyError(f"{rig_file}: {error}") from None
        return float(seconds[0])

    def subject(self) -> tuple[Vector, float]:
        *center, radius = self.ask("subject")[:4]
        return (self.origin + center).tolist(), radius

    def rig_text(self) -> str:
        text = np.zeros(self.ask("print_rig", None, 0) + 1, np.uint8)
        self.ask("print_rig", text, len(text))
        return text[:-1].tobytes().decode()

    def _light(self, row: list[float]) -> Light:
        members = unpack(ROW, row)
        members |= {key: names(key)[int(members[key])] for key in ("role", "type", "area")}
        members |= {key: bool(members[key]) for key in ("is_on_cast", "is_on_level", "has_panorama")}
        members |= {"id": int(members["id"]), "position": tuple((self.origin + members["position"]).tolist())}
        return Light(**members)

    def lights(self) -> list[Light]:
        numbers, size = self.ask("lights"), size_of(ROW)
        return [self._light(numbers[size * i : size * (i + 1)]) for i in range(self.ask("light_count"))]

    def panorama(self) -> NDArray[np.float32] | None:
        width = np.zeros(1, np.int32)
        address = self.ask("panorama", width)
        if not address:
            return None
        side = int(width[0])
        coded = np.frombuffer(ctypes.string_at(address, 2 * side * side), np.uint8).reshape(-1, side, 4)
        pixels = np.ldexp(coded[..., :3].astype(float), coded[..., 3:].astype(int) - 136)
        shares = np.sin((np.arange(side // 2) + 0.5) * 2 * np.pi / side)
        return floats(pixels / np.average(pixels.mean(1) @ np.array([0.2126, 0.7152, 0.0722]), weights=shares))

    def tail(self, share: float, count: int, radii: float) -> Doubles:
        places = floats(np.zeros((count, 3)))
        self.call("tail", share, radii, places, count)
        return places + self.origin
