"""The OpenGL renderer beside the tracer, and on the software driver beside VTK."""

import time
from pathlib import Path
from typing import Any

import numpy as np
import vtk
from common import BIN, data_folder, firefly, name_of, print_heading, print_row, run_json
from lightkit import window_on
from PIL import Image

SAMPLES = (
    "anatomy/skull.obj",
    "molecules/1gax.pdb",
    "objects/teaset/teaset.gltf",
    "objects/lamp.glb",
    "characters/robot.glb",
    "objects/cornell.glb",
    "objects/penny.glb",
    "objects/graces_draco.glb",
    "anatomy/head_t1.nii.gz",
    "objects/sponza_draco.glb",
)
ORBITED = ("objects/cadpart.stl", "anatomy/skull.obj", "objects/igea.ply", "molecules/1crn.pdb", "molecules/1gax.pdb")


def lightness(path: Path) -> tuple[Any, Any]:
    """L* of each pixel, and which are wholly opaque."""
    with Image.open(path) as picture:
        values = np.asarray(picture.convert("RGBA")) / 255
    shown = values[..., :3]
    luminance = np.where(shown > 0.04045, ((shown + 0.055) / 1.055) ** 2.4, shown / 12.92) @ (0.2126, 0.7152, 0.0722)
    return np.where(luminance > 0.008856, 116 * np.cbrt(luminance) - 16, 903.3 * luminance), values[..., 3] == 1


def print_likeness(folder: Path) -> None:
    print_heading(
        "OpenGL against the tracer", "Model", "Mean difference, L*", "Energy of the still rig", "Of the moving one"
    )
    rig, traced, drawn = folder / "rig.json", folder / "traced.png", folder / "drawn.png"
    for name in SAMPLES:
        view = (data_folder() / name, "--resolution", "640,480", "--no-background")
        firefly("light", *view, "-o", rig, "-o", traced)
        energies = [firefly("light", *view, "--rig", rig, "--device", "gpu", "-o", drawn)["energy"]]
        firefly("fly", *view, "-o", rig)
        energies.append(firefly("fly", *view, "--rig", rig, "--device", "gpu")["energy"])
        (exact, subject), (own, _) = lightness(traced), lightness(drawn)
        print_row(
            name_of(Path(name)),
            f"{np.abs(own - exact)[subject].mean():.1f}",
            *(f"{energy['on_device'] / energy['final'] - 1:+.1%}" for energy in energies),
        )


def vtk_milliseconds(model: Path, folder: Path) -> float:
    """Orbiting under vtkLightKit with its shadow maps."""
    window = window_on(model, folder, 960, 720)
    renderer = window.GetRenderers().GetFirstRenderer()
    renderer.UseShadowsOn()
    pixels, start = vtk.vtkUnsignedCharArray(), 0.0
    for frame in range(-1, 6):
        start = time.perf_counter() if frame == 0 else start
        renderer.GetActiveCamera().Azimuth(2)
        renderer.ResetCameraClippingRange()
        window.Render()
        window.GetPixelData(0, 0, 1, 1, 0, pixels, 0)
    return 1e3 * (time.perf_counter() - start) / 6


def print_speed(folder: Path) -> None:
    print_heading(
        "Frames a second at 960 x 720, on the software driver",
        "Model",
        "Orbiting",
        "VTK with shadows",
        "Ratio",
        "Still camera",
        "The director's share",
    )
    for name in ORBITED:
        orbiting, still, share = run_json(BIN / "firefly-bench-orbit", data_folder() / name)
        peer = vtk_milliseconds(data_folder() / name, folder)
        print_row(
            name_of(Path(name)),
            f"{1e3 / orbiting:.1f}",
            f"{1e3 / peer:.2f}",
            f"{peer / orbiting:.1f}",
            f"{1e3 / still:.1f}",
            f"{share:.2%}",
        )


def run(folder: Path) -> None:
    print_likeness(folder)
    print_speed(folder)
