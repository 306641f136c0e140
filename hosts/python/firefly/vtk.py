"""Live light for VTK and PyVista."""

import math
import time
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData
from vtkmodules.vtkFiltersCore import vtkTriangleFilter
from vtkmodules.vtkFiltersGeometry import vtkCompositeDataGeometryFilter, vtkGeometryFilter
from vtkmodules.vtkRenderingCore import VTK_FLAT, VTK_PBR, vtkActor, vtkLight, vtkPolyDataMapper

from .lighting import Director
from .photo import Photo
from .session import Settings
from .things import Camera, Light, Material, Mesh, Vector

TAIL_PLACES, TAIL_RADII = 32, 1.1


def triangles_of(mapper: Any) -> Any:
    data = mapper.GetInputDataObject(0, 0)
    surface = vtkCompositeDataGeometryFilter() if data.IsA("vtkCompositeDataSet") else vtkGeometryFilter()
    surface.SetInputDataObject(data)
    triangles = vtkTriangleFilter()
    triangles.SetInputConnection(surface.GetOutputPort())
    triangles.Update()
    return triangles.GetOutput()


def colors_of(mapper: Any, data: Any) -> Any:
    """For each point or each cell, or None."""
    painter = vtkPolyDataMapper()
    painter.ShallowCopy(mapper)
    painter.SetInputData(data)
    painter.InterpolateScalarsBeforeMappingOff()
    colors = painter.MapScalars(1.0)
    return None if colors is None else vtk_to_numpy(colors)[:, :3] / 255


def mesh_of(actor: Any, is_scenery: bool) -> Mesh | None:
    data, paint = triangles_of(actor.GetMapper()), actor.GetProperty()
    if data.GetNumberOfPolys() == 0:
        return None
    points, normals = vtk_to_numpy(data.GetPoints().GetData()), data.GetPointData().GetNormals()
    colors = colors_of(actor.GetMapper(), data)
    is_varied, is_pbr = colors is not None and len(colors) == len(points), paint.GetInterpolation() == VTK_PBR
    color = np.ones(3) if is_varied else np.array(paint.GetDiffuseColor()) if colors is None else colors.mean(0)
    return Mesh(
        points,
        vtk_to_numpy(data.GetPolys().GetConnectivityArray()).reshape(-1, 3),
        None if normals is None or paint.GetInterpolation() == VTK_FLAT else vtk_to_numpy(normals),
        colors if is_varied else None,
        transform=[[actor.GetMatrix().GetElement(row, column) for column in range(4)] for row in range(4)],
        material=Material(color.tolist(), paint.GetMetallic(), paint.GetRoughness())
        if is_pbr
        else Material((color * paint.GetDiffuse()).tolist(), 0, 0.5, min(paint.GetSpecular(), 1)),
        is_scenery=is_scenery,
    )


def tail_actor() -> Any:
    line, mapper, actor = vtkPolyData(), vtkPolyDataMapper(), vtkActor()
    line.SetPoints(vtkPoints())
    for attach, places in ((line.SetVerts, [0]), (line.SetLines, list(range(TAIL_PLACES)))):
        cells = vtkCellArray()
        cells.InsertNextCell(len(places), places)
        attach(cells)
    mapper.SetInputData(line)
    actor.SetMapper(mapper)
    actor.PickableOff()
    paint = actor.GetProperty()
    paint.SetColor(1, 0.85, 0.4)
    paint.SetLineWidth(2)
    paint.SetPointSize(7)
    paint.LightingOff()
    return actor


class Lighting:
    """Replaces a renderer's lights with ones that follow its camera and its actors.

    `focus` names the actors to light, and the others are then scenery. `spot` is the soft mask, and `tail` the share of
    a moving light's loop to draw. All three may be changed later. For a film, set `clock` to give each frame's seconds.
    """

    def __init__(
        self,
        renderer: Any,
        goal: str = "reveal",
        *,
        moving: bool = False,
        match: Photo | None = None,
        settings: Settings = "",
        focus: Iterable[Any] = (),
        spot: Vector | None = None,
        tail: float = 0,
    ) -> None:
        self.renderer = getattr(renderer, "renderer", renderer)
        self.focus, self.spot, self.tail = [focus] if isinstance(focus, vtkActor) else list(focus), spot, tail
        self.clock: Callable[[], float] = time.monotonic
        self.lights: list[Light] = []
        self._is_pbr = any(actor.GetProperty().GetInterpolation() == VTK_PBR for actor in self.renderer.GetActors())
        self._director = Director((), host="vtk", tone="srgb" if self._is_pbr else None)
        self._former = list(self.renderer.GetLights())
        self._tail = tail_actor()
        self._seen: tuple[object, object] = None, None
        self._ticked = -math.inf
        self._observers: list[tuple[Any, int]] = []
        self._timer = 0
        self.set_goal(goal, moving=moving, match=match, settings=settings)
        self._observe(self.renderer, "StartEvent", self.update)
        self.update()

    def _observe(self, subject: Any, event: str, action: Callable[[], None]) -> None:
        self._observers.append((subject, subject.AddObserver(event, lambda *_: action())))

    def set_goal(
        self, goal: str = "reveal", *, moving: bool = False, match: Photo | None = None, settings: Settings = ""
    ) -> None:
        self._director.set_goal(goal, moving=moving, match=match, settings=settings)
        self._moves, self._seen = moving, (self._seen[0], None)

    def _camera(self) -> Camera:
        own, (width, height) = self.renderer.GetActiveCamera(), self.renderer.GetSize()
        is_flat = bool(own.GetParallelProjection())
        angle = (
            math.degrees(2 * math.atan(own.GetParallelScale() / own.GetDistance())) if is_flat else own.GetViewAngle()
        )
        aspect = width / height if width * height else 1
        return Camera(own.GetPosition(), own.GetFocalPoint(), own.GetViewUp(), angle, aspect, is_flat, self.spot)

    def _read_actors(self) -> object:
        """Returns what would differ if any of them changed."""
        actors = [x for x in self.renderer.GetActors() if x is not self._tail and x.GetVisibility() and x.GetMapper()]
        for actor in actors:
            actor.GetMapper().Update()
        actors = [actor for actor in actors if actor.GetMapper().GetInputDataObject(0, 0)]
        state = [(x, x in self.focus, x.GetMTime(), x.GetMapper().GetInputDataObject(0, 0).GetMTime()) for x in actors]
        if state != self._seen[0]:
            meshes = (mesh_of(actor, bool(self.focus) and actor not in self.focus) for actor in actors)
            shapes = [mesh for mesh in meshes if mesh]
            self._has_subject = any(not mesh.is_scenery for mesh in shapes)
            if self._has_subject:
                self._director.set_shapes(shapes, is_new_subject=False)
        return state

    def _tick(self) -> None:
        self._ticked = time.monotonic()
        if self._has_subject and (self._moves or not self._director.is_settled):
            self.renderer.GetRenderWindow().Render()

    def update(self) -> None:
        """Runs before each picture. With no event loop to carry a blend on, a change takes effect at once."""
        window = self.renderer.GetRenderWindow()
        interactor = window.GetInteractor() if window else None
        if interactor and interactor.GetInitialized() and not self._timer:
            self._observe(interactor, "TimerEvent", self._tick)
            self._timer = interactor.CreateRepeatingTimer(25) or -1
        camera = self._camera()
        is_plain = not (self.renderer.GetGradientBackground() or self.renderer.GetTexturedBackground())
        page = [channel**2.2 for channel in self.renderer.GetBackground()] if is_plain else None
        self._director.set_background(page)
        seen, self._seen = self._seen, (self._read_actors(), (camera, page))
        if not self._has_subject:
            return
        is_cut = seen != self._seen and time.monotonic() - self._ticked > 1 and self.clock is time.monotonic
        self.lights = self._director.update(self.clock(), camera, is_cut=is_cut)
        self._show()

    def _show(self) -> None:
        renderer = self.renderer
        own = [light for light in renderer.GetLights() if light not in self._former]
        renderer.RemoveAllLights()
        for index, light in enumerate(self.lights):
            lamp = own[index] if index < len(own) else vtkLight()
            lamp.SetLightTypeToSceneLight()
            lamp.SetPosition(light.position)
            lamp.SetFocalPoint(np.add(light.position, np.multiply(light.direction, light.distance)))
            lamp.SetColor(light.color)
            lamp.SetIntensity(light.intensity * (math.pi if self._is_pbr else 1))
            lamp.SetPositional(light.type != "directional")
            lamp.SetConeAngle(90)
            renderer.AddLight(lamp)
        self._tail.SetVisibility(self._moves and self.tail > 0)
        if self._tail.GetVisibility():
            points = self._tail.GetMapper().GetInput().GetPoints()
            points.SetData(numpy_to_vtk(self._director.tail(self.tail, TAIL_PLACES, TAIL_RADII), deep=True))
            renderer.AddActor(self._tail)
            renderer.ResetCameraClippingRange()

    def stop(self) -> None:
        """Gives the renderer its own lights back."""
        for subject, tag in self._observers:
            subject.RemoveObserver(tag)
            if subject is not self.renderer:
                subject.DestroyTimer(self._timer)
        self.renderer.RemoveActor(self._tail)
        self.renderer.RemoveAllLights()
        for light in self._former:
            self.renderer.AddLight(light)
