"""Live light for VTK and PyVista."""

import json
import math
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from vtkmodules.vtkCommonCore import vtkPoints, vtkVersion
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkPolyData
from vtkmodules.vtkRenderingCore import vtkActor, vtkLight, vtkPolyDataMapper

from . import from_vtk
from .arrays import as_displayed, to_linear
from .lighting import Director
from .photo import Photo
from .program import FireflyWarning
from .rig import Rig
from .session import Settings
from .things import Camera, Light, Mesh, Vector
from .vtk_data import blocks_of, numbers_of

TAIL_PLACES, TAIL_RADII = 32, 1.1
NO_REACH = 0.001  # of the occlusion of a light that has none
TEXTURE_SIDE = 128
COMPOSITE_BLEND = 0
SHADOWS_PBR = (vtkVersion.GetVTKMajorVersion(), vtkVersion.GetVTKMinorVersion()) >= (9, 4)
# VTK has no ambient light. Four lights round the camera's axis stand in, and their shadows are its occlusion. On what
# the camera sees of a ball, their mean cosines add up to SKY_SUM.
SKY = [(x * 0.579, y * 0.579, 0.574) for x in (-1, 1) for y in (-1, 1)]
SKY_SUM = 1.76

Drawn = tuple[Any, list[Any], Any]  # as from_vtk.drawn_props gives them


def meshes_of(prop: Any) -> Iterator[Mesh]:
    if prop.IsA("vtkActor"):
        for mesh in from_vtk.shapes_of_actor(prop):
            if isinstance(mesh, Mesh):
                step = 1 if mesh.texture is None else max(np.shape(mesh.texture)[:2]) // TEXTURE_SIDE + 1
                yield mesh if step == 1 else replace(mesh, texture=np.asarray(mesh.texture)[::step, ::step])
    elif prop.GetMapper().GetBlendMode() == COMPOSITE_BLEND and (surface := from_vtk.surface_in_volume(prop)):
        yield surface
    else:
        message = (
            "a volume is left unlit: it is not an image, shows nothing, or is a projection, which VTK does not shade"
        )
        warnings.warn(message, FireflyWarning, stacklevel=2)


def stamp_of(drawn: Drawn) -> object:
    """What would differ if it changed. The shadow pass touches an actor's own time in every picture."""
    prop, _, matrix = drawn
    mapper = prop.GetMapper()
    data = [block for block, _, _ in blocks_of(mapper.GetInputDataObject(0, 0))]
    parts = [mapper, prop.GetProperty(), prop.GetTexture() if prop.IsA("vtkActor") else None, *data]
    return matrix.tobytes(), [(part, part.GetMTime()) for part in parts if part is not None]


def sky_of(light: Light, camera: Camera) -> Iterator[Light]:
    target, back = np.array(camera.target), np.subtract(camera.position, camera.target)
    distance, right = float(np.linalg.norm(back)), np.cross(camera.up, back)
    axes = np.array([axis / np.linalg.norm(axis) for axis in (right, np.cross(back, right), back)])
    for way in SKY @ axes:
        yield Light(
            "directional",
            (target + distance * way).tolist(),
            (-way).tolist(),
            light.color,
            light.intensity / SKY_SUM,
            distance=distance,
        )


def tail_actor() -> Any:
    line, mapper, actor = vtkPolyData(), vtkPolyDataMapper(), vtkActor()
    line.SetPoints(vtkPoints())
    line.GetPoints().SetDataTypeToDouble()
    line.GetPoints().SetNumberOfPoints(TAIL_PLACES)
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

    `focus` names the actors, assemblies or volumes to light, and the others are then scenery. `spot` is the soft mask,
    and `tail` the share of a moving light's loop to draw. `shadows` turns on VTK's shadow maps, where they work. All
    four may be changed later. For a film, set `clock` to give each frame's seconds.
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
        shadows: bool = True,
    ) -> None:
        self.renderer = from_vtk.renderer_of(renderer)
        self.focus = [focus] if hasattr(focus, "IsA") else list(focus)
        self.spot, self.tail, self.shadows = spot, tail, shadows
        self.clock: Callable[[], float] = time.monotonic
        self.lights: list[Light] = []
        self._is_pbr = self._casts = self._has_subject = False
        self._director = Director((), host="vtk")
        self._former, self._had_shadows = list(self.renderer.GetLights()), self.renderer.GetUseShadows()
        self._lamps: list[Any] = []
        self._ambient: list[Light] = []
        self._unshaded: list[Any] = []
        self._tail = tail_actor()
        self._seen: tuple[object, object] = None, None
        self._ticked = -math.inf
        self._observers: list[tuple[Any, int]] = []
        self._timer = 0
        self._viewer: Any = None  # the camera, while a picture is drawn
        self.set_goal(goal, moving=moving, match=match, settings=settings)
        self.update()
        self._observe(self.renderer, "StartEvent", self._begin_picture)
        self._observe(self.renderer, "ActiveCameraEvent", self._square_shadow_map)
        self._observe(self.renderer, "EndEvent", self._end_picture)

    def _observe(self, subject: Any, event: str, action: Callable[[], None]) -> None:
        self._observers.append((subject, subject.AddObserver(event, lambda *_: action())))

    def _begin_picture(self) -> None:
        self.update()
        self._viewer = self.renderer.GetActiveCamera()

    def _end_picture(self) -> None:
        self._viewer = None

    def _square_shadow_map(self) -> None:
        """VTK draws a shadow map with the window's aspect but reads it as a square, which puts shadows out of place."""
        camera = self.renderer.GetActiveCamera()
        if self._viewer is not None and camera is not self._viewer:
            camera.SetExplicitAspectRatio(1)
            camera.UseExplicitAspectRatioOn()

    def set_goal(
        self, goal: str = "reveal", *, moving: bool = False, match: Photo | None = None, settings: Settings = ""
    ) -> None:
        self._director.set_goal(goal, moving=moving, match=match, settings=settings)
        self._goal: dict[str, Any] = {"goal": goal, "moving": moving, "match": match, "settings": settings}
        self._moves, self._seen = moving, (self._seen[0], None)

    def _choose_host(self, props: list[Any]) -> None:
        """PBR shades in linear light and Phong in displayed values, so the lights suit the commoner of the two."""
        is_pbr = 2 * sum(map(from_vtk.is_pbr, props)) > len(props)
        has_own_pass = self.renderer.GetPass() is not None or self.renderer.GetUseSSAO()
        # With shadows on, VTK draws only what is opaque.
        shown = [prop for prop in self.renderer.GetViewProps() if prop.GetVisibility()]
        is_opaque = not any(prop.IsA("vtkVolume") or prop.HasTranslucentPolygonalGeometry() for prop in shown + props)
        casts = bool(self.shadows and not has_own_pass and is_opaque and (SHADOWS_PBR or not is_pbr))
        # Firefly's metal mirrors what shadows it, where VTK's would go black.
        casts = casts and not any(from_vtk.metalness_of(prop) > 0.5 for prop in props)
        if (is_pbr, casts) != (self._is_pbr, self._casts):
            self._is_pbr, self._casts, self._seen = is_pbr, casts, (None, None)
            host = "vtk-shadows" if casts else "vtk"
            self._director = Director((), host=host, tone="srgb" if is_pbr else None, **self._goal)
            self.renderer.SetUseShadows(casts or self._had_shadows)

    def _read_props(self) -> object:
        """Returns what would differ if any of them changed."""
        drawn = [x for x in from_vtk.drawn_props(self.renderer) if x[0] is not self._tail]
        lit = [prop for prop, _, _ in drawn if prop.IsA("vtkVolume") or prop.GetProperty().GetLighting()]
        self._choose_host(lit)
        for paint in (prop.GetProperty() for prop in lit if prop.IsA("vtkVolume")):
            if not paint.GetShade() and paint not in self._unshaded:  # no light would reach it
                paint.ShadeOn()
                self._unshaded.append(paint)
        is_scenery = [
            prop not in lit or bool(self.focus and not any(holder in self.focus for holder in trail))
            for prop, trail, _ in drawn
        ]
        state = is_scenery, list(map(stamp_of, drawn))
        if state != self._seen[0]:
            meshes = [
                replace(from_vtk.placed(mesh if self._is_pbr else as_displayed(mesh), matrix), is_scenery=is_other)
                for (prop, _, matrix), is_other in zip(drawn, is_scenery, strict=True)
                for mesh in meshes_of(prop)
            ]
            self._has_subject = any(not mesh.is_scenery for mesh in meshes)
            if self._has_subject:
                self._director.set_shapes(meshes, is_new_subject=False)
                self._ambient = self._own_ambient(lit)
                self._director.set_lamps(self._ambient)
        return state

    def _own_ambient(self, props: list[Any]) -> list[Light]:
        """Phong's ambient term is light that every actor brings with it."""
        paints = [prop.GetProperty() for prop in props if not from_vtk.is_pbr(prop)]
        shares = [paint.GetAmbient() / max(paint.GetDiffuse(), 0.1) for paint in paints]
        share = 0 if self._is_pbr or not shares else float(np.mean(shares))
        return [Light("ambient", intensity=share)] if share > 0 else []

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
        state = self._read_props()
        camera = replace(from_vtk.camera_of(self.renderer), spot=self.spot)
        is_plain = not (self.renderer.GetGradientBackground() or self.renderer.GetTexturedBackground())
        page = to_linear(self.renderer.GetBackground()).tolist() if is_plain else None
        self._director.set_background(page)
        seen, self._seen = self._seen, (state, (camera, page))
        if not self._has_subject:
            return
        is_cut = seen != self._seen and time.monotonic() - self._ticked > 1 and self.clock is time.monotonic
        self.lights = self._director.update(self.clock(), camera, is_cut=is_cut)
        self._show(camera)

    def _show(self, camera: Camera) -> None:
        renderer = self.renderer
        lights = [x for light in self.lights for x in (sky_of(light, camera) if light.type == "ambient" else [light])]
        self._lamps += [vtkLight() for _ in lights[len(self._lamps) :]]
        for light, lamp in zip(lights, self._lamps, strict=False):
            lamp.SetPosition(light.position)
            lamp.SetFocalPoint(np.add(light.position, np.multiply(light.direction, light.distance)))
            lamp.SetColor(light.color)
            lamp.SetIntensity(light.intensity * (math.pi if self._is_pbr else 1))
            lamp.SetPositional(light.type != "directional")
            lamp.SetConeAngle(90)
            lamp.SetShadowAttenuation(light.shadows)
        if list(renderer.GetLights()) != self._lamps[: len(lights)]:  # a change makes VTK draw its shadows again
            renderer.RemoveAllLights()
            for lamp in self._lamps[: len(lights)]:
                renderer.AddLight(lamp)
        self._tail.SetVisibility(self._moves and self.tail > 0)
        if self._tail.GetVisibility():
            points = self._tail.GetMapper().GetInput().GetPoints()
            numbers_of(points.GetData())[:] = self._director.tail(self.tail, TAIL_PLACES, TAIL_RADII)
            points.Modified()
            renderer.AddActor(self._tail)
            renderer.ResetCameraClippingRange()

    @property
    def rig(self) -> Rig:
        """The present lights, with the actors' ambient term, to print, to save or to give to `render`."""
        rig = json.loads(self._director.rig.text)
        rig["lights"] += [{"type": "ambient", "intensity": x.intensity, "reach": NO_REACH} for x in self._ambient]
        return Rig.from_text(json.dumps(rig, indent=2), from_vtk.camera_of(self.renderer), *self._director.subject)

    def stop(self) -> None:
        """Gives the renderer its own lights and settings back."""
        for subject, tag in self._observers:
            subject.RemoveObserver(tag)
            if subject is not self.renderer:
                subject.DestroyTimer(self._timer)
        self._observers = []
        for paint in self._unshaded:
            paint.ShadeOff()
        self.renderer.SetUseShadows(self._had_shadows)
        self.renderer.RemoveActor(self._tail)
        self.renderer.RemoveAllLights()
        for light in self._former:
            self.renderer.AddLight(light)
