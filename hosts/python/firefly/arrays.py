"""Checks and converts the arrays of shapes. C reads as many numbers as it is told to, so every shape is checked."""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._library import FireflyError
from .things import Lines, Mesh, Spheres

Floats = NDArray[np.float32]
Solid = TypeVar("Solid", Mesh, Spheres)


def floats(values: ArrayLike) -> Floats:
    return np.ascontiguousarray(values, np.float32)


def table(name: str, values: ArrayLike, width: int, count: int | None = None) -> NDArray[Any]:
    array = np.asarray(values)
    if array.ndim != 2 or array.shape[1] != width or count not in (None, len(array)):
        raise FireflyError(f"{name} must be {count or 'n'} x {width}, not of shape {array.shape}")
    if array.dtype.kind not in "fiub":
        raise FireflyError(f"{name} must hold real numbers, not {array.dtype}")
    return array


def optional(name: str, values: ArrayLike | None, width: int, count: int) -> Floats | None:
    return None if values is None else floats(table(name, values, width, count))


def matrix_of(transform: ArrayLike | None, name: str = "transform") -> NDArray[np.float64]:
    matrix = np.eye(4) if transform is None else table(name, transform, 4, 4).astype(float)
    if not np.isfinite(matrix).all():
        raise FireflyError(f"the {name} is not finite")
    return matrix


def recentred(points: NDArray[Any], matrix: NDArray[np.float64]) -> tuple[Floats, NDArray[np.float64]]:
    """Survey coordinates do not fit a float, so they become relative to the first, and the matrix takes the rest."""
    if points.dtype == np.float32 or not len(points):
        return floats(points), matrix
    first = points[0].astype(float)
    if not np.isfinite(first).all():  # a scanner's mark for a missing point
        first = np.nan_to_num(points[np.isfinite(points).all(1).argmax()], posinf=0, neginf=0)
    moved = matrix.copy()
    moved[:, 3] = matrix @ np.append(first, 1)
    return np.subtract(points, first, out=np.empty(points.shape, np.float32), casting="unsafe"), moved


def indices_of(shape: Mesh | Lines, count: int) -> NDArray[np.uint32]:
    """Segments, or triangles. A polygon becomes a fan, whose triangles stay together."""
    if isinstance(shape, Lines):
        name, indices = "segments", table("segments", shape.segments, 2)
    else:
        name, indices = "triangles", np.asarray(shape.triangles)
        if indices.ndim == 2 and indices.shape[1] > 3:
            indices = indices[:, [(0, k - 1, k) for k in range(2, indices.shape[1])]].reshape(-1, 3)
        indices = table(name, indices, 3)
    if not (count and indices.size):
        raise FireflyError(f"there are no {name if count else 'points'}")
    if indices.dtype.kind not in "iu" or not 0 <= indices.min() <= indices.max() < count:
        raise FireflyError(f"{name} must hold whole numbers from 0 to {count - 1}")
    return np.ascontiguousarray(indices, np.uint32)


def radii_of(radii: ArrayLike, count: int) -> Floats:
    given = floats(radii).ravel()
    if len(given) not in (1, count) or not (np.isfinite(given) & (given > 0)).all():
        raise FireflyError(f"radii must be one number or {count}, finite and above 0")
    return floats(np.broadcast_to(given, count))


def to_linear(shown: ArrayLike) -> NDArray[np.float64]:
    """From sRGB, from 0 to 1."""
    values = np.asarray(shown, float)
    return np.where(values > 0.04045, ((np.maximum(values, 0) + 0.055) / 1.055) ** 2.4, values / 12.92)


def to_shown(linear: ArrayLike) -> NDArray[np.float64]:
    values = np.asarray(linear, float)
    return np.where(values > 0.0031308, 1.055 * np.maximum(values, 0) ** (1 / 2.4) - 0.055, values * 12.92)


LINEAR_BYTES = floats(to_linear(np.arange(256) / 255))


def colors_of(values: ArrayLike, count: int) -> Floats:
    """Linear, with any alpha."""
    given = np.asarray(values)
    colors = table("colors", given, 4 if given.shape[1:] == (4,) else 3, count)
    if colors.dtype == np.uint8:
        linear: Floats = LINEAR_BYTES[colors]
        linear[:, 3:] = colors[:, 3:] / np.float32(255)
        return linear
    if not (colors.min(initial=0) >= -0.001 and colors.max(initial=0) <= 1.001):
        raise FireflyError("colors must be linear, from 0 to 1; or sRGB, as uint8")
    return floats(colors)


def values_of(name: str, field: ArrayLike, count: int) -> Floats:
    values = np.asarray(field)
    if values.ndim not in (1, 2) or len(values) != count or values.dtype.kind not in "fiub":
        raise FireflyError(f'the field "{name}" must hold {count} numbers or vectors, but has the shape {values.shape}')
    return floats(values.ravel() if values.size == count else np.linalg.norm(values, axis=1))


def split_faces(mesh: Mesh) -> Mesh:
    """Gives each corner a point of its own, which takes the colour and the fields of its face."""
    points = table("points", mesh.points, 3)
    count, corners = len(points), indices_of(mesh, len(points)).ravel()
    face_count = len(np.asarray(mesh.triangles))
    faces = np.arange(face_count).repeat(len(corners) // face_count)
    colors = None if mesh.colors is None else colors_of(mesh.colors, count)[corners]
    return replace(
        mesh,
        points=points[corners],
        triangles=np.arange(len(corners), dtype=np.uint32).reshape(-1, 3),
        normals=None if mesh.normals is None else table("normals", mesh.normals, 3, count)[corners],
        uvs=None if mesh.uvs is None else table("uvs", mesh.uvs, 2, count)[corners],
        colors=colors if mesh.face_colors is None else colors_of(mesh.face_colors, face_count)[faces],
        fields={name: values_of(name, field, count)[corners] for name, field in mesh.fields.items()}
        | {name: values_of(name, field, face_count)[faces] for name, field in mesh.face_fields.items()},
        face_colors=None,
        face_fields={},
    )


def as_displayed(shape: Solid) -> Solid:
    """With its colours encoded, for a tool that shades them as they are. The core decodes a texture once."""
    material = replace(shape.material, color=to_shown(shape.material.color).tolist())
    changes: dict[str, Any] = {"material": material}
    for name in ("colors", "face_colors"):
        if (colors := getattr(shape, name, None)) is not None:
            changes[name] = to_shown(colors_of(colors, len(colors)))
    if (texture := getattr(shape, "texture", None)) is not None:
        changes["texture"] = to_shown(np.asarray(texture) / 255)
    return replace(shape, **changes)
