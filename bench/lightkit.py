"""VTK's own picture of a model in white clay under vtkLightKit."""

from pathlib import Path
from typing import Any

import numpy as np
import vtk
from common import probe
from vtk.util import numpy_support

SIDE = 512


class Dump:
    """Reads the arrays that `firefly-bench dump` wrote, one after the other."""

    def __init__(self, path: Path) -> None:
        self.words = np.fromfile(path, np.float32)

    def take(self, rows: int, columns: int) -> Any:
        taken, self.words = np.split(self.words, [rows * columns])
        return taken.reshape(rows, columns)


def to_vtk(array: Any) -> Any:
    return numpy_support.numpy_to_vtk(np.ascontiguousarray(array), deep=True)


def points_of(positions: Any) -> Any:
    data = vtk.vtkPolyData()
    data.SetPoints(vtk.vtkPoints())
    data.GetPoints().SetData(to_vtk(positions))
    return data


def sphere_mapper(spheres: Any) -> Any:
    data = points_of(spheres[:, :3])
    data.GetPointData().SetScalars(to_vtk(spheres[:, 3]))
    ball = vtk.vtkSphereSource()
    ball.SetRadius(1)
    ball.SetThetaResolution(24)
    ball.SetPhiResolution(16)
    mapper = vtk.vtkGlyph3DMapper()
    mapper.SetInputData(data)
    mapper.SetSourceConnection(ball.GetOutputPort())
    mapper.SetScaleModeToScaleByMagnitude()
    mapper.ScalarVisibilityOff()
    return mapper


def mesh_mapper(dump: Dump, vertices: int, normals: int, triangles: int) -> Any:
    data = points_of(dump.take(vertices, 3))
    if normals:
        data.GetPointData().SetNormals(to_vtk(dump.take(normals, 3)))
    cells = vtk.vtkCellArray()
    cells.SetData(3, to_vtk(dump.take(triangles, 3).view(np.int32).ravel()))
    data.SetPolys(cells)
    mapper = vtk.vtkPolyDataMapper()
    mapper.SetInputData(data)
    return mapper


def window_on(model: Path, folder: Path, width: int, height: int) -> Any:
    """From the camera that Firefly chooses."""
    layout = probe("dump", model, folder / "geometry")
    dump = Dump(folder / "geometry")
    position, target, up = dump.take(3, 3)
    renderer = vtk.vtkRenderer()
    camera = renderer.GetActiveCamera()
    camera.SetPosition(*position)
    camera.SetFocalPoint(*target)
    camera.SetViewUp(*up)
    camera.SetViewAngle(dump.take(1, 1)[0, 0])
    mappers = [sphere_mapper(dump.take(layout["spheres"], 4))] if layout["spheres"] else []
    for mapper in mappers + [mesh_mapper(dump, *sizes) for sizes in layout["meshes"]]:
        actor = vtk.vtkActor()
        actor.SetMapper(mapper)
        renderer.AddActor(actor)
    renderer.ResetCameraClippingRange()
    vtk.vtkLightKit().AddLightsToRenderer(renderer)

    window = vtk.vtkRenderWindow()
    window.SetOffScreenRendering(True)
    window.SetMultiSamples(0)
    window.SetSize(width, height)
    window.AddRenderer(renderer)
    return window


def score_lightkit(model: Path, folder: Path) -> Any:
    """Hidden shape and false edges."""
    window = window_on(model, folder, SIDE, SIDE)
    window.Render()
    pixels = vtk.vtkUnsignedCharArray()
    window.GetPixelData(0, 0, SIDE - 1, SIDE - 1, 0, pixels, 0)
    window.Finalize()
    numpy_support.vtk_to_numpy(pixels).reshape(SIDE, SIDE, 3)[::-1].tofile(folder / "lightkit.rgb")
    return probe("score", model, folder / "lightkit.rgb")
