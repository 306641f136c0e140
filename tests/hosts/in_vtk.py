"""Tests of live light, which test_python.py runs in the Python that has the wheel. Pictures are left for it to compare."""

import os
import unittest
from unittest import mock

import numpy as np
import vtk
from in_render import blob
from PIL import Image
from support import degrees_between
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy

import firefly
import firefly.vtk

SIZE = 256, 192  # not square, which VTK's shadow maps get wrong by themselves
PAINTS = {
    "red gloss": {"DiffuseColor": (0.8, 0.15, 0.1), "Specular": 0.4, "SpecularPower": 40},
    "colour map": {"Ambient": 0.15, "Diffuse": 0.85},
    "green PBR": {"Color": (0.1, 0.5, 0.2), "Interpolation": vtk.VTK_PBR, "Roughness": 0.35},
}


def actor_of(source, **paint):
    mapper, actor = vtk.vtkPolyDataMapper(), vtk.vtkActor()
    mapper.SetInputConnection(source.GetOutputPort())
    actor.SetMapper(mapper)
    for name, value in paint.items():
        getattr(actor.GetProperty(), f"Set{name}")(value)
    return actor


def model(is_mapped):
    reader, normals, heights = vtk.vtkOBJReader(), vtk.vtkPolyDataNormals(), vtk.vtkElevationFilter()
    reader.SetFileName(os.environ["MODEL"])
    normals.SetInputConnection(reader.GetOutputPort())
    normals.SetFeatureAngle(75)
    normals.Update()
    low, high = normals.GetOutput().GetBounds()[:2]
    heights.SetInputConnection(normals.GetOutputPort())
    heights.SetLowPoint(low, 0, 0)
    heights.SetHighPoint(high, 0, 0)
    return heights if is_mapped else normals


class Live(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.window = vtk.vtkRenderWindow()
        cls.window.SetSize(*SIZE)

    def show(self, *props):
        renderer = vtk.vtkRenderer()
        for prop in props:
            renderer.AddViewProp(prop)
        renderer.SetBackground(0.12, 0.13, 0.15)
        renderer.ResetCamera()
        self.window.AddRenderer(renderer)
        self.addCleanup(self.window.RemoveRenderer, renderer)
        return renderer

    def pixels(self):
        grab = vtk.vtkWindowToImageFilter()
        grab.SetInput(self.window)
        grab.ReadFrontBufferOff()
        grab.Update()
        return vtk_to_numpy(grab.GetOutput().GetPointData().GetScalars()).reshape(*SIZE[::-1], 3)[::-1].copy()

    def test_it_follows_the_camera_and_the_actors(self):
        renderer = self.show(actor_of(vtk.vtkConeSource()))
        lighting, camera = firefly.light(renderer), renderer.GetActiveCamera()
        camera.Azimuth(35)
        for name, paint in PAINTS.items():
            actor = actor_of(model(name == "colour map"), **paint)
            renderer.RemoveAllViewProps()
            renderer.AddActor(actor)
            renderer.ResetCamera()
            camera.Zoom(1.4)
            Image.fromarray(self.pixels()).save(f"{name}.png")
            firefly.render(renderer, rig=lighting.rig, resolution=SIZE, no_background=True, output=f"{name}, own.png")
            self.assertLess(degrees_between(lighting.lights[0].direction, camera.GetDirectionOfProjection()), 75)
        self.window.Render()  # a mapper's first picture counts as a change
        with mock.patch.object(firefly.vtk, "meshes_of", side_effect=AssertionError) as reading:
            self.window.Render()
        reading.assert_not_called()

    def test_shadows_darken_but_hide_nothing_translucent(self):
        wall = actor_of(vtk.vtkPlaneSource())
        wall.SetScale(4)
        wall.SetPosition(0, 0, -0.6)
        renderer = self.show(wall, actor_of(vtk.vtkSphereSource()))
        lighting = firefly.light(renderer, settings="key.azimuth=50 key.elevation=0 fill.strength=0.3")
        row = self.pixels()[SIZE[1] // 2, :, 0].astype(int)
        self.assertLess(row[SIZE[0] // 2 - 22], row[SIZE[0] // 2 + 22] - 60)
        renderer.AddActor(actor_of(vtk.vtkCubeSource(), Color=(0, 0, 1), Opacity=0.5))
        red, _, blue = self.pixels()[SIZE[1] // 2, SIZE[0] // 2].astype(int)
        self.assertGreater(blue, red + 40)
        lighting.stop()
        self.assertEqual((renderer.GetLights().GetNumberOfItems(), renderer.GetUseShadows()), (0, 0))

    def test_an_assembly_carries_its_parts(self):
        inner, outer, part = vtk.vtkAssembly(), vtk.vtkAssembly(), actor_of(vtk.vtkSphereSource())
        part.SetPosition(10, 0, 0)
        inner.AddPart(part)
        inner.RotateZ(90)
        outer.AddPart(inner)
        lighting = firefly.light(self.show(outer), focus=outer)
        for place in (0, 50):
            outer.SetPosition(place, 0, 0)
            lighting.renderer.ResetCamera()
            lighting.update()
            key = lighting.lights[0]
            np.testing.assert_allclose(
                key.position + np.multiply(key.direction, key.distance), (place, 10, 0), atol=0.2
            )

    def test_glyphs_are_read(self):
        places, glyphs, actor = vtk.vtkPlaneSource(), vtk.vtkGlyph3DMapper(), vtk.vtkActor()
        cone = vtk.vtkConeSource()
        glyphs.SetInputConnection(places.GetOutputPort())
        glyphs.SetSourceConnection(cone.GetOutputPort())
        glyphs.SetOrientationArray("Normals")
        glyphs.SetScaleFactor(0.4)
        actor.SetMapper(glyphs)
        bounds = firefly.render(actor, resolution=(32, 32), iterations=0).report["bounds"]
        np.testing.assert_allclose(bounds["max"], (0.5 + 0.2 * 0.866, 0.7, 0.2), atol=1e-3)

    def test_a_volume_is_shaded_and_lit(self):
        image, mapper, volume, ramp = (
            vtk.vtkImageData(),
            vtk.vtkSmartVolumeMapper(),
            vtk.vtkVolume(),
            vtk.vtkPiecewiseFunction(),
        )
        image.SetDimensions(blob().shape)
        image.GetPointData().SetScalars(numpy_to_vtk(blob().ravel("F").astype("f4"), deep=True))
        ramp.AddSegment(-0.1, 0, 0.1, 1)
        mapper.SetInputData(image)
        volume.SetMapper(mapper)
        white = vtk.vtkColorTransferFunction()
        white.AddRGBPoint(0, 0.9, 0.9, 0.9)
        volume.GetProperty().SetColor(white)
        volume.GetProperty().SetScalarOpacity(ramp)
        volume.GetProperty().SetInterpolationTypeToLinear()
        lighting = firefly.light(self.show(volume), settings="key.azimuth=60 key.elevation=0 fill.strength=0.2")
        row = self.pixels()[SIZE[1] // 2, :, 0].astype(int)
        self.assertGreater(row[SIZE[0] // 2 + 50], row[SIZE[0] // 2 + 20] + 30)
        mapper.SetBlendModeToMaximumIntensity()
        self.assertWarnsRegex(firefly.FireflyWarning, "left unlit", lighting.update)
        lighting.stop()
        self.assertFalse(volume.GetProperty().GetShade())

    def test_with_an_event_loop_the_key_moves(self):
        renderer = self.show(actor_of(vtk.vtkSphereSource()))
        lighting, keys = firefly.light(renderer, moving=True, tail=0.2, shadows=False), set()
        interactor = vtk.vtkRenderWindowInteractor()
        interactor.SetRenderWindow(self.window)
        interactor.Initialize()
        self.window.Render()

        def on_timer(*_):
            keys.add(lighting.lights[0].position)
            if len(keys) >= 5:
                interactor.SetDone(True)  # TerminateApp crashes VTK 9.1 from within a timer

        interactor.AddObserver("TimerEvent", on_timer)
        interactor.Start()
        self.assertEqual(renderer.GetActors().GetNumberOfItems(), 2)
        lighting.stop()
        self.assertEqual(renderer.GetActors().GetNumberOfItems(), 1)
