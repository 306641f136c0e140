"""Lights the model of lit.glb in VTK, turns the camera, and prints the camera and the lights of the picture."""

import json

import vtk

import firefly

window, importer = vtk.vtkRenderWindow(), vtk.vtkGLTFImporter()
window.SetSize(256, 256)
window.SetAlphaBitPlanes(1)
importer.SetFileName("lit.glb")
importer.SetRenderWindow(window)
importer.Update()
renderer = importer.GetRenderer()
renderer.SetBackgroundAlpha(0)
for actor in renderer.GetActors():
    actor.SetProperty(vtk.vtkProperty())
former = list(renderer.GetLights())

lighting = firefly.light(renderer)
renderer.ResetCamera()
window.Render()
camera = renderer.GetActiveCamera()
camera.Azimuth(35)
camera.Zoom(1.4)
renderer.ResetCameraClippingRange()
window.Render()

grab, writer = vtk.vtkWindowToImageFilter(), vtk.vtkPNGWriter()
grab.SetInput(window)
grab.SetInputBufferTypeToRGBA()
writer.SetInputConnection(grab.GetOutputPort())
writer.SetFileName("theirs.png")
writer.Write()
view = {
    "position": camera.GetPosition(),
    "target": camera.GetFocalPoint(),
    "up": camera.GetViewUp(),
    "fov_y_degrees": camera.GetViewAngle(),
}
print(json.dumps([view, [vars(light) for light in lighting.lights]]))

lighting.set_goal(moving=True)
lighting.tail = 0.2
interactor = vtk.vtkRenderWindowInteractor()
interactor.SetRenderWindow(window)
interactor.Initialize()
window.Render()
keys = set()


def on_timer(*_):
    keys.add(lighting.lights[0].position)
    if len(keys) >= 5:
        interactor.SetDone(True)  # TerminateApp crashes VTK 9.1 from within a timer


interactor.AddObserver("TimerEvent", on_timer)
interactor.Start()
assert renderer.GetActors().GetNumberOfItems() == 2
lighting.stop()
assert list(renderer.GetLights()) == former and renderer.GetActors().GetNumberOfItems() == 1
