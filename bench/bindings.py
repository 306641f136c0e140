"""One solve through each binding: Python on one and two threads, and WebAssembly under Node."""

import gzip
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
from common import BIN, column_means, data_folder, name_of, print_heading, print_row, probe, run_json
from lightkit import Dump

ROOT = BIN.parents[1]
sys.path.insert(0, str(ROOT / "hosts/python"))

import firefly._library  # noqa: E402
from firefly import Camera, Mesh  # noqa: E402
from firefly.session import Session  # noqa: E402

MODELS = (
    "objects/cadpart.stl",
    "characters/head/head.glb",
    "anatomy/skull.obj",
    "objects/igea.ply",
    "anatomy/head_t1.nii.gz",
)
GOALS = ("reveal:0", "reveal:1", "even:1")


def milliseconds(action: Callable[[], object]) -> float:
    runs = []
    for _ in range(7):
        start = time.perf_counter()
        action()
        runs.append(1e3 * (time.perf_counter() - start))
    return median(runs)


def read(model: Path, folder: Path) -> tuple[Mesh, Camera]:
    """Also leaves the arrays in the folder, for Node."""
    vertices, _, triangles = probe("dump", model, folder / "geometry")["meshes"][0]
    dump = Dump(folder / "geometry")
    view = dump.take(1, 10)[0].tolist()
    arrays = {
        "points": dump.take(vertices, 3),
        "normals": dump.take(vertices, 3),
        "triangles": dump.take(triangles, 3).view(np.uint32),
    }
    for name, array in {**arrays, "camera": np.array([*view, 1, 0, 0, 0, 0], np.float32)}.items():
        array.tofile(folder / name)
    return Mesh(arrays["points"], arrays["triangles"], arrays["normals"]), Camera(
        view[:3], view[3:6], view[6:9], view[9]
    )


def native(mesh: Mesh, camera: Camera, goal: str, threads: int) -> float:
    session = Session(threads=threads)
    session.set_shapes(mesh)
    session.set_goal(goal[:-2], goal.endswith("1"), None, "")
    return milliseconds(lambda: session.call("solve", session.camera_numbers(camera)))


def run(folder: Path) -> None:
    firefly._library.FILE = BIN.parent / "src/core/libfirefly.so"
    titles = ("Still `reveal`", "Moving `reveal`", "Moving `even`")
    print_heading("Solve in milliseconds: Python on two threads, on one, and WebAssembly", "Model", *titles)
    ratios = []
    for name in MODELS:
        mesh, camera = read(data_folder() / name, folder)
        times = [[native(mesh, camera, goal, threads) for goal in GOALS] for threads in (2, 1)]
        times.append(run_json("node", ROOT / "hosts/three/bench.js", folder, *GOALS))
        ratios.append([wasm / one for _, one, wasm in zip(*times, strict=True)])
        print_row(
            name_of(Path(name)), *(", ".join(f"{each:.0f}" for each in cell) for cell in zip(*times, strict=True))
        )
    print_row("WebAssembly over one thread", *(f"**{mean:.1f}**" for mean in column_means(ratios)))
    shipped = b"".join(
        path.read_bytes() for path in (ROOT / "hosts/three/dist").iterdir() if path.suffix in (".js", ".wasm")
    )
    print(f"\nThe package's scripts and WebAssembly are {len(gzip.compress(shipped)) / 1000:.0f} KB gzipped.")
