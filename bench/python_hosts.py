"""VTK's and PyMOL's own pictures beside Firefly's, on coloured and glossy models; and the pulse of exported loops."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import python_times  # noqa: F401, which finds the package and the program
import vtk
from common import BIN, data_folder, print_heading, print_row
from PIL import Image

import firefly

WIDTH, HEIGHT = 400, 300
PHONG_GLOSS = {"DiffuseColor": (0.8, 0.15, 0.1), "Specular": 0.5, "SpecularPower": 30}
PBR = {"Interpolation": vtk.VTK_PBR, "Roughness": 0.35}
ACTORS: dict[str, tuple[str, dict[str, Any]]] = {
    "skull, red gloss": ("anatomy/skull.obj", PHONG_GLOSS),
    "cadpart, blue with ambient": ("objects/cadpart.stl", {"Color": (0.2, 0.4, 0.9), "Ambient": 0.2, "Diffuse": 0.8}),
    "horse, yellow gloss": ("up/horse.ply", {"Color": (0.9, 0.8, 0.2), "Specular": 0.8, "SpecularPower": 15}),
    "armadillo, green PBR": ("objects/armadillo.obj", PBR | {"Color": (0.1, 0.5, 0.2)}),
    "bunny, gold PBR": ("objects/bunny.obj", PBR | {"Color": (1, 0.7, 0.3), "Metallic": 1}),
    "avocado, textured": ("objects/avocado.glb", {}),
    "waterbottle, metal with maps": ("objects/waterbottle.glb", {}),
}
SCENES = {
    "3o5r, rainbow cartoon": "3o5r.pdb; hide nonbonded; spectrum count",
    "3sn6, cartoon by chain": "3sn6.pdb; util.cbc",
    "1crn, surface on white": "1crn.pdb; as surface; util.cbay; bg_color white",
    "il2, surface": "il2.pdb; as surface; spectrum b",
    "1d66, spheres": "1d66.pdb; as spheres; util.cbc",
    "adrenalin, sticks": "adrenalin.sdf",
}
IN_PYMOL = """
import firefly._library
firefly._library.FILE = {library!r}
import firefly.pymol
cmd.do("viewport {width}, {height}; load {scene}; orient; set opaque_background", echo=0)
rig = firefly.pymol.firefly()
cmd.png("theirs.png", {width}, {height}, ray=1)
firefly.pymol.firefly_render("own.png")
firefly.pymol.firefly_render("same.png", rig=rig)
firefly.pymol.firefly_render("mask.png", rig=rig, no_background=1, depth_cue=0)
"""
LOOPS = ("anatomy/skull.obj", "objects/penny.glb", "objects/cadpart.stl", "molecules/1crn.pdb", "characters/fox.glb")
EXPORTS = {"Firefly": ["a.json"], "PyMOL": ["a.pml"], "three": ["a.glb"], "godot": ["a.glb", "--for", "godot"]}


def pixels_of(path: Path) -> Any:
    with Image.open(path) as picture:
        return np.asarray(picture)


def lightness(pixels: Any) -> Any:
    luminance = firefly.arrays.to_linear(pixels[..., :3] / 255) @ (0.2126, 0.7152, 0.0722)
    return np.where(luminance > 0.008856, 116 * np.cbrt(luminance) - 16, 903.3 * luminance)


def print_likeness(title: str, theirs: Any, same: Any, own: Any, is_subject: Any) -> None:
    values = [lightness(pixels)[is_subject] for pixels in (theirs, same, own)]
    print_row(title, *(f"{x.mean():.1f}" for x in values), f"{np.corrcoef(values[:2])[0, 1]:.2f}")


def actors_of(path: Path, paint: dict[str, Any]) -> list[Any]:
    if path.suffix == ".glb":
        importer = vtk.vtkGLTFImporter()
        importer.SetFileName(str(path))
        importer.Update()
        return list(importer.GetRenderer().GetActors())
    reader = getattr(vtk, f"vtk{path.suffix[1:].upper()}Reader")()
    normals, mapper, actor = vtk.vtkPolyDataNormals(), vtk.vtkPolyDataMapper(), vtk.vtkActor()
    reader.SetFileName(str(path))
    normals.SetInputConnection(reader.GetOutputPort())
    normals.SetFeatureAngle(60)
    mapper.SetInputConnection(normals.GetOutputPort())
    mapper.ScalarVisibilityOff()
    actor.SetMapper(mapper)
    for name, value in paint.items():
        getattr(actor.GetProperty(), f"Set{name}")(value)
    return [actor]


def print_vtk(title: str, actors: list[Any]) -> None:
    renderer, window, grab = vtk.vtkRenderer(), vtk.vtkRenderWindow(), vtk.vtkWindowToImageFilter()
    for actor in actors:
        renderer.AddActor(actor)
    renderer.SetBackground(0.12, 0.13, 0.15)
    renderer.GetActiveCamera().Azimuth(25)
    renderer.ResetCamera()
    renderer.GetActiveCamera().Zoom(1.3)
    window.SetSize(WIDTH, HEIGHT)
    window.AddRenderer(renderer)
    lighting = firefly.light(renderer)
    grab.SetInput(window)
    grab.ReadFrontBufferOff()
    grab.Update()
    theirs = np.array(memoryview(grab.GetOutput().GetPointData().GetScalars())).reshape(HEIGHT, WIDTH, 3)[::-1]
    same, own = (
        firefly.render(renderer, rig=rig, resolution=(WIDTH, HEIGHT), no_background=True).array
        for rig in (lighting.rig, None)
    )
    window.Finalize()
    print_likeness(title, theirs, same, own, same[..., 3] == 255)


def print_likenesses(folder: Path) -> None:
    print_heading("Mean L*", "Scene", "The tool", "Firefly, same rig", "Firefly, its own rig", "Correlation, same rig")
    for title, (name, paint) in ACTORS.items():
        print_vtk(f"VTK: {title}", actors_of(data_folder() / name, paint))
    for title, scene in SCENES.items():
        library, loaded = str(firefly._library.FILE), data_folder() / "molecules" / scene
        script = IN_PYMOL.format(library=library, width=WIDTH, height=HEIGHT, scene=loaded)
        (folder / "scene.py").write_text(f"import sys; sys.path[:0] = {json.dumps(sys.path)}" + script)
        subprocess.run([sys.executable, "-m", "pymol", "-ckq", "scene.py"], cwd=folder, check=True, capture_output=True)
        theirs, same, own, mask = (pixels_of(folder / f"{name}.png") for name in ("theirs", "same", "own", "mask"))
        print_likeness(f"PyMOL: {title}", theirs, same, own, mask[..., 3] == 255)


def print_pulses(folder: Path) -> None:
    print_heading("Pulse of a loop, in L*", "Model", *EXPORTS)
    film = "--frames 16 --tail 0 --no-background --resolution 96,96 -o f{frame}.png".split()
    for name in LOOPS:
        cells = []
        for export in EXPORTS.values():
            command = [str(BIN / "firefly"), "fly", str(data_folder() / name), *film, "-o", *export]
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
            frames = (pixels_of(folder / f"f{frame:04}.png") for frame in range(16))
            cells.append(f"{np.ptp([lightness(frame)[frame[..., 3] == 255].mean() for frame in frames]):.1f}")
        print_row(Path(name).stem, *cells)
