"""Turns whatever can be drawn into files that the studio reads. No library is imported unless an object is of it."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ._library import FireflyError
from .files import write_nifti, write_shapes, write_volume
from .things import SHAPES, Camera, Mesh, Shape, Spheres, Volume

KINDS = (
    "a path; (points, triangles); an array of points or of voxels; Mesh, Spheres, Lines or Volume; an object of "
    "PyVista, VTK, trimesh or nibabel; or a list or dict of these"
)


@dataclass
class Contents:
    paths: list[str] = field(default_factory=list)
    shapes: list[Shape] = field(default_factory=list)
    volumes: list[tuple[str | None, Any]] = field(default_factory=list)  # names, with a Volume or nibabel's image
    camera: Camera | None = None  # of a plotter whose view was chosen
    up: str | None = None  # as an arrays file states it


def is_from(thing: object, *packages: str) -> bool:
    return any(kind.__module__.split(".")[0] in packages for kind in type(thing).__mro__)


def array_of(thing: Any) -> Any:
    """The numbers of an array or of nested lists; or None."""
    first = thing
    while isinstance(first, list | tuple) and first:
        first = first[0]
    is_nested = first is not thing and isinstance(first, int | float | np.number)
    is_rows = isinstance(thing, list | tuple) and isinstance(first, np.ndarray) and first.ndim == 1
    if not (is_nested or is_rows or hasattr(thing, "__array__")):
        return None
    try:
        return np.asarray(thing)
    except ValueError:
        return None


def mesh_of_pair(source: Any) -> Mesh | None:
    if not isinstance(source, list | tuple) or len(source) != 2:
        return None
    points, faces = map(array_of, source)
    if points is None or faces is None or points.ndim != 2 or faces.ndim != 2:
        return None
    # A list of two clouds is just that. A tuple is always a mesh, so that faces of floats get their error.
    return Mesh(points, faces) if faces.dtype.kind in "iu" or isinstance(source, tuple) else None


def shape_of_array(array: Any) -> Spheres | Volume:
    if array.ndim >= 3:
        return Volume(array)
    if array.shape[1:] != (3,):
        raise FireflyError(f"an array must be n x 3 points, or voxels on three axes, not of shape {array.shape}")
    return Spheres(array)


def parts_of(source: Any, contents: Contents) -> Iterator[Any]:
    """Of one object that holds geometry."""
    if isinstance(source, (*SHAPES, Volume)) or (is_from(source, "nibabel") and hasattr(source, "dataobj")):
        yield source
    elif is_from(source, "nibabel") and hasattr(source, "agg_data"):  # a GIFTI surface
        points, triangles = source.agg_data(("pointset", "triangle"))
        contents.up = "usually +Z"
        yield Mesh(points, triangles)
    elif is_from(source, "trimesh") and not isinstance(source, np.ndarray):
        from . import from_trimesh

        contents.up = contents.up or from_trimesh.up_of(source)
        yield from from_trimesh.shapes_of(source)
    elif is_from(source, "vtk", "vtkmodules", "pyvista") and not isinstance(source, np.ndarray):
        from . import from_vtk

        contents.camera = contents.camera or from_vtk.chosen_camera(source)
        yield from from_vtk.shapes_of(source)
    elif mesh := mesh_of_pair(source):
        yield mesh
    elif (array := array_of(source)) is not None:
        yield shape_of_array(array)
    else:
        raise TypeError(f"cannot draw {type(source).__name__!r}; give {KINDS}")


def gather(source: Any, contents: Contents, name: str | None = None) -> None:
    if isinstance(source, str | bytes | os.PathLike):
        if name is not None:
            raise FireflyError(f'a file goes by its own name, so it cannot be named "{name}"; put it in a list')
        contents.paths.append(os.fsdecode(source))
    elif isinstance(source, Mapping):
        for key, member in source.items():
            gather(member, contents, str(key))
    elif isinstance(source, Iterator) or (
        isinstance(source, list | tuple) and mesh_of_pair(source) is None and array_of(source) is None
    ):
        for member in source:
            gather(member, contents, name)
    else:
        for part in parts_of(source, contents):
            if isinstance(part, SHAPES):
                contents.shapes.append(part if name is None else replace(part, name=name))
            else:
                contents.volumes.append((name or getattr(part, "name", None), part))


def name_subject(shapes: Sequence[Shape]) -> tuple[list[Shape], list[str]]:
    """The studio knows scenery as what lies outside the focus. Returns the shapes, and the names to focus on."""
    if not any(shape.is_scenery for shape in shapes):
        return list(shapes), []
    named = [shape if shape.is_scenery or shape.name else replace(shape, name="subject") for shape in shapes]
    return named, list(dict.fromkeys(str(shape.name) for shape in named if not shape.is_scenery))


def write(contents: Contents, folder: Path, colors: Sequence[str], opacities: Sequence[str]) -> list[str]:
    """Returns the files to draw. A file's name selects its parts, so a volume's file is named after it."""
    files = list(contents.paths)
    for number, (name, volume) in enumerate(contents.volumes):
        filename = None if isinstance(volume, Volume) else volume.get_filename()
        usual = Path(filename).name.split(".")[0] if filename else f"volume{number + 1 if number else ''}"
        path = folder / str(number) / (re.sub(r"[/\\\0]", "_", name or usual)[:100])
        path.parent.mkdir()
        suffix, writer = (".nrrd", write_volume) if isinstance(volume, Volume) else (".nii", write_nifti)
        writer(volume, Path(f"{path}{suffix}"))
        files.append(f"{path}{suffix}")
    if contents.shapes:
        write_shapes(contents.shapes, folder / "shapes.gltf", colors, opacities, contents.up)
        files.append(str(folder / "shapes.gltf"))
    return files
