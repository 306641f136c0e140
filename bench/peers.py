"""Whole runs of the command line, beside F3D for a picture and VTK for a film."""

import subprocess
import time
from pathlib import Path
from statistics import median
from typing import Any

import vtk
from common import BIN, column_means, data_folder, firefly, label, print_heading, print_row, speed_models
from lightkit import window_on

MATTE_KINDS = (".obj", ".ply", ".stl")
KINDS = (*MATTE_KINDS, ".glb", ".gltf", ".fbx", ".pdb", ".cif", ".sdf", ".xyz", ".gz", ".nrrd")
FRAMES, VTK_FRAMES = 180, 6


def whole_process(*command: object) -> tuple[float, float]:
    """Milliseconds and peak megabytes. The first is infinite if it fails."""
    start = time.perf_counter()
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *map(str, command)], capture_output=True, check=False)
    seconds = float("inf") if done.returncode else time.perf_counter() - start
    return 1e3 * seconds, int(done.stderr.split()[-1]) / 1e3


def drawn(picture: Path, *command: object) -> tuple[float, float] | None:
    picture.unlink(missing_ok=True)
    runs = [whole_process(*command)]
    if runs[0][0] == float("inf") or not picture.exists() or picture.stat().st_size < 5000:
        return None
    runs += [whole_process(*command) for _ in range(2)]
    return median(run[0] for run in runs), max(run[1] for run in runs)


def print_stills(folder: Path) -> None:
    print_heading("From file to picture at 1000 x 600", "Model", "Load, ms", "Whole", "F3D", "Ratio", "MB", "F3D")
    picture, ratios, matte = folder / "picture.png", [], []
    for model in sorted(data_folder().rglob("*")):
        if model.suffix in KINDS and "photos" not in model.parts:
            load = firefly("light", model, "--iterations", 0)["milliseconds"]["load"]
            ours = drawn(picture, BIN / "firefly", "light", model, "--resolution", "1000,600", "-o", picture)
            theirs = drawn(picture, "f3d", model, "--dry-run", "--resolution=1000,600", f"--output={picture}")
            assert ours, model
            cells = ["-"] * 3
            if theirs:
                ratios.append((ours[0] / theirs[0], ours[1] / theirs[1]))
                matte += ratios[-1:] if model.suffix in MATTE_KINDS else []
                cells = [f"{theirs[0]:.0f}", f"{ratios[-1][0]:.2f}", f"{theirs[1]:.0f}"]
            print_row(model.name, f"{load:.0f}", f"{ours[0]:.0f}", *cells[:2], f"{ours[1]:.0f}", cells[2])
    for name, rows in (("Geometric mean, matte meshes", matte), ("Geometric mean, all", ratios)):
        speed, memory = column_means(rows)
        print_row(name, "", "", "", f"**{speed:.2f}**", f"**{memory:.2f}**", "")


def vtk_frames_a_second(model: Path, folder: Path, report: Any) -> float:
    """Under the same lights, each with a shadow map. Frames are read back, but not encoded."""
    window = window_on(model, folder, 1280, 720)
    renderer = window.GetRenderers().GetFirstRenderer()
    renderer.RemoveAllLights()
    center, lights = renderer.GetActiveCamera().GetFocalPoint(), []
    for given in (light for light in report["lights"] if light["type"] != "ambient"):
        lights.append(vtk.vtkLight())
        lights[-1].SetFocalPoint(center)
        lights[-1].SetPosition([at + 10 * way for at, way in zip(center, given["to_light"], strict=True)])
        lights[-1].SetIntensity(given["intensity"])
        renderer.AddLight(lights[-1])
    renderer.UseShadowsOn()
    track, subject = report["lights"][0]["track"], report["subject"]
    pixels, start = vtk.vtkUnsignedCharArray(), 0.0
    for frame in range(-1, VTK_FRAMES):
        start = time.perf_counter() if frame == 0 else start
        way = [(at - middle) / subject["radius"] for at, middle in zip(track[frame], subject["center"], strict=True)]
        lights[0].SetPosition([at + aside for at, aside in zip(center, way, strict=True)])
        window.Render()
        window.GetPixelData(0, 0, 1279, 719, 0, pixels, 0)
    seconds = time.perf_counter() - start
    window.Finalize()
    return VTK_FRAMES / seconds


def print_films(folder: Path) -> None:
    print_heading("Frames a second at 1280 x 720", "Model", "`firefly fly` to MP4", "VTK with shadows", "Ratio")
    ratios = []
    for model in speed_models():
        start = time.perf_counter()
        report = firefly("fly", model, "--resolution", "1280,720", "--frames", FRAMES, "-o", folder / "film.mp4")
        ours = FRAMES / (time.perf_counter() - start)
        theirs = vtk_frames_a_second(model, folder, report)
        ratios.append([ours / theirs])
        print_row(label(model), f"{ours:.1f}", f"{theirs:.2f}", f"{ours / theirs:.1f}")
    print_row("Geometric mean", "", "", f"**{column_means(ratios)[0]:.1f}**")
