"""VTK's data sets, as shapes and volumes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from vtkmodules.vtkCommonCore import vtkDataArray
from vtkmodules.vtkCommonDataModel import vtkCompositeDataSet, vtkPolyData
from vtkmodules.vtkFiltersCore import vtkTriangleFilter
from vtkmodules.vtkFiltersGeometry import vtkGeometryFilter

from .things import Lines, Mesh, Shape, Spheres, Volume

VTK_BIT, VTK_FLOAT = 1, 10
COLOR_NAMES = ("rgb", "rgba", "color", "colors", "colour", "colours")


def numbers_of(array: Any) -> Any:
    """Without a copy where VTK holds them plainly."""
    if array is None:
        return None
    if not array.HasStandardMemoryLayout() or array.GetDataType() == VTK_BIT:
        plain = vtkDataArray.CreateDataArray(VTK_FLOAT if array.GetDataType() == VTK_BIT else array.GetDataType())
        plain.DeepCopy(array)
        array = plain
    return np.asarray(memoryview(array)) if array.GetNumberOfTuples() else np.zeros(0, int)


def matrix_of(matrix: Any, size: int = 4) -> NDArray[np.float64]:
    return np.array([[matrix.GetElement(row, column) for column in range(size)] for row in range(size)])


def filtered(algorithm: Any, data: Any) -> Any:
    algorithm.SetInputData(data)
    algorithm.Update()
    return algorithm.GetOutput()


def surface_of(data: Any) -> Any:
    """As triangles, segments and single points."""
    data = data if data.IsA("vtkPolyData") else filtered(vtkGeometryFilter(), data)
    kinds = (data.GetVerts(), 1), (data.GetLines(), 2), (data.GetPolys(), 3), (data.GetStrips(), 0)
    is_simple = all(not cells.GetNumberOfCells() or cells.IsHomogeneous() == size for cells, size in kinds)
    return data if is_simple else filtered(vtkTriangleFilter(), data)


def fields_of(attributes: Any) -> dict[str, Any]:
    arrays = (attributes.GetArray(index) for index in range(attributes.GetNumberOfArrays()))
    own = (attributes.GetNormals(), attributes.GetTCoords())
    named = (x for x in arrays if x is not None and x.GetName() and not any(x is other for other in own))
    return {array.GetName(): numbers_of(array) for array in named}


def own_colors(attributes: Any) -> Any:
    named = [values for name, values in fields_of(attributes).items() if name.lower() in COLOR_NAMES]
    for values in (numbers_of(attributes.GetScalars()), *named):
        if values is not None and values.dtype == np.uint8 and values.shape[1:] in ((3,), (4,)):
            return values[:, :3]
    return None


def sound_normals(points: Any, triangles: Any, normals: Any) -> Any:
    """Merging a box's points leaves normals that fit none of its faces, as in PyVista's Cube."""
    if normals is None:
        return None
    sample = triangles[:: len(triangles) // 200 + 1]
    faces = np.cross(points[sample[:, 1]] - points[sample[:, 0]], points[sample[:, 2]] - points[sample[:, 0]])
    along = np.abs(np.einsum("fk,fck->fc", faces, normals[sample]))
    return None if (along < 0.65 * np.linalg.norm(faces, axis=1, keepdims=True)).mean() > 0.3 else normals


def shapes_of_surface(data: Any, colors: Any, cell_colors: Any) -> Iterator[Shape]:
    if not data.GetNumberOfPoints():
        return
    points, fields = numbers_of(data.GetPoints().GetData()), fields_of(data.GetPointData())
    first_line, first_face = data.GetNumberOfVerts(), data.GetNumberOfVerts() + data.GetNumberOfLines()
    cell_fields = fields_of(data.GetCellData())
    if data.GetNumberOfPolys():
        uvs = numbers_of(data.GetPointData().GetTCoords())
        triangles = numbers_of(data.GetPolys().GetConnectivityArray()).reshape(-1, 3)
        yield Mesh(
            points,
            triangles,
            sound_normals(points, triangles, numbers_of(data.GetPointData().GetNormals())),
            colors,
            None if uvs is None or uvs.ndim < 2 else uvs[:, :2] * (1, -1) + (0, 1),
            face_colors=None if cell_colors is None or colors is not None else cell_colors[first_face:],
            fields=fields,
            face_fields={name: values[first_face:] for name, values in cell_fields.items()},
        )
    if data.GetNumberOfLines():
        ends = numbers_of(data.GetLines().GetConnectivityArray())
        cells = first_line + np.arange(len(ends)) // 2
        yield Lines(
            points[ends],
            np.arange(len(ends)).reshape(-1, 2),
            colors[ends] if colors is not None else None if cell_colors is None else cell_colors[cells],
            fields={name: values[cells] for name, values in cell_fields.items()}
            | {name: values[ends] for name, values in fields.items()},
        )
    if not data.GetNumberOfPolys() + data.GetNumberOfLines():
        yield Spheres(points, colors=colors, fields=fields)


def volume_of(image: Any) -> Volume | None:
    """Of its active scalars, or else its first array; on points or on cells."""
    if not image.IsA("vtkImageData") or min(image.GetDimensions()) < 2:
        return None
    both = image.GetPointData(), image.GetCellData()
    arrays = [attributes.GetScalars() for attributes in both] + [attributes.GetArray(0) for attributes in both]
    index = next((index for index, array in enumerate(arrays) if array is not None), None)
    if index is None:
        return None
    values, on_cells = numbers_of(arrays[index]), index % 2
    if values.ndim > 1 and not (values.dtype == np.uint8 and values.shape[1] in (3, 4)):
        values = np.linalg.norm(values, axis=1)
    affine = matrix_of(image.GetIndexToPhysicalMatrix())
    affine[:, 3] = affine @ np.append(np.add(image.GetExtent()[::2], on_cells / 2), 1)
    sides = np.subtract(image.GetDimensions(), on_cells)
    return Volume(values.reshape(*sides[::-1], *values.shape[1:]).swapaxes(0, 2), affine)


def blocks_of(data: Any, trail: tuple[Any, ...] = (), name: str | None = None) -> Iterator[tuple[Any, Any, str | None]]:
    """Each data set, with the blocks that lead to it and its nearest name."""
    if not data.IsA("vtkCompositeDataSet"):
        yield data, (*trail, data), name
        return
    cursor = data.NewIterator()
    if cursor.IsA("vtkDataObjectTreeIterator"):
        cursor.VisitOnlyLeavesOff()
        cursor.TraverseSubTreeOff()
    cursor.InitTraversal()
    while not cursor.IsDoneWithTraversal():
        given = cursor.GetCurrentMetaData().Get(vtkCompositeDataSet.NAME()) if cursor.HasCurrentMetaData() else None
        yield from blocks_of(cursor.GetCurrentDataObject(), (*trail, data), given or name)
        cursor.GoToNextItem()


def points_of(data: Any) -> Any:
    points = vtkPolyData()
    points.SetPoints(data.GetPoints())
    points.GetPointData().ShallowCopy(data.GetPointData())
    return points


def shapes_of_data(data: Any) -> Iterator[Shape | Volume]:
    for block, _, name in blocks_of(data):
        if not block.IsA("vtkDataSet"):
            raise TypeError(f"cannot draw a {block.GetClassName()}; extract its surface first")
        if volume := volume_of(block):
            yield replace(volume, name=name)
            continue
        surface = surface_of(block)
        if not surface.GetNumberOfPoints() and block.IsA("vtkPointSet"):  # points with no cells
            surface = points_of(block)
        colors = own_colors(surface.GetPointData()), own_colors(surface.GetCellData())
        yield from (replace(shape, name=name) for shape in shapes_of_surface(surface, *colors))
