"""`firefly.render` against the command line, on the same content and with the same output."""

import importlib
import importlib.util
import os
import resource
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import bindings  # noqa: F401, which finds the package and its core
import numpy as np
from common import BIN, data_folder, print_heading, print_row

import firefly

os.environ["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"


class Case(NamedTuple):
    title: str
    file: Path
    source: Any
    options: dict[str, Any] = {}
    runs: int = 9


def ripples(side: int, path: Path) -> tuple[Any, Any]:
    """A sheet of 2 side^2 triangles, also saved as binary PLY."""
    x, y = np.meshgrid(*[np.linspace(-1, 1, side + 1)] * 2)
    points = np.stack([x, y, 0.1 * np.sin(9 * x) * np.cos(7 * y) + 0.3 * x * x], -1).reshape(-1, 3)
    first = np.arange(len(points)).reshape(side + 1, -1)[:-1, :-1].reshape(-1, 1)
    triangles = np.concatenate([first + (0, 1, side + 1), first + (1, side + 2, side + 1)])
    faces = np.zeros(len(triangles), [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, triangles
    axes = "".join(f"property float {axis}\n" for axis in "xyz")
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(points)}\n{axes}"
    header += f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    path.write_bytes(header.encode() + points.astype("<f4").tobytes() + faces.tobytes())
    return points, triangles


def library(name: str) -> Any:
    return importlib.import_module(name) if importlib.util.find_spec(name) else None


def cases(folder: Path) -> Iterator[Case]:
    small, large, data = folder / "small.ply", folder / "large.ply", data_folder()
    arrays, skull, scan = ripples(10, small), data / "anatomy/skull.obj", data / "anatomy/head_t1.nii.gz"
    yield Case("200 triangles, 128 x 96", small, small, {"resolution": "128,96"}, 31)
    yield Case("The same, as arrays", small, arrays, {"resolution": "128,96"}, 31)
    yield Case("skull", skull, skull)
    yield Case("skull, a loop of 30 frames", skull, skull, {"frames": 30}, 3)
    arrays = ripples(1500, large)
    yield Case("4.5 million triangles", large, large, runs=5)
    yield Case("The same, as arrays", large, arrays, runs=5)
    if pyvista := library("pyvista"):
        yield Case("The same, from PyVista", large, pyvista.read(large), runs=5)
    if trimesh := library("trimesh"):
        bottle = data / "objects/waterbottle.glb"
        yield Case("waterbottle and its maps, from trimesh", bottle, trimesh.load(bottle))
    if nibabel := library("nibabel"):
        yield Case("head_t1, from nibabel", scan, nibabel.load(scan), runs=5)


def seconds_of(action: Callable[[], object]) -> tuple[float, float]:
    """On the clock, and of the processors."""

    def now() -> Any:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return np.array([time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime])

    start = now()
    action()
    wall, processors = now() - start
    return wall, processors


def print_case(case: Case, folder: Path) -> None:
    moves = "frames" in case.options
    output = folder / ("out.mp4" if moves else "out.png")
    command = [str(BIN / "firefly"), "fly" if moves else "light", str(case.file), "-o", str(output)]
    command += [f"--{name}={value}" for name, value in case.options.items()]
    actions = (
        lambda: subprocess.run(command, check=True, capture_output=True),
        lambda: firefly.render(case.source, moving=moves, **case.options).save(output),
    )
    pairs = [[seconds_of(action) for action in actions] for _ in range(case.runs)]
    ratios = (median(python[kind] / program[kind] for program, python in pairs) for kind in (1, 0))
    print_row(case.title, f"{median(program[1] for program, _ in pairs):.2f}", *(f"{ratio:.2f}" for ratio in ratios))


def run(folder: Path) -> None:
    columns = "Command line, CPU seconds", "Python, times that", "Times, on the clock"
    print_heading("`render` and `save`, over the command line", "Source", *columns)
    for case in cases(folder):
        print_case(case, folder)
