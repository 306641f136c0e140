"""The same calls through each binding: Python, and WebAssembly under Node."""

import gzip
import json
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from common import BIN, column_means, data_folder, name_of, print_heading, print_row, probe, run_json
from lightkit import Dump

ROOT = BIN.parents[1]
sys.path.insert(0, str(ROOT / "hosts/python"))

import firefly._library  # noqa: E402
from firefly.session import Session  # noqa: E402

firefly._library.FILE = BIN.parent / "src/core/libfirefly.so"

MODELS = (
    "objects/cadpart.stl",
    "characters/head/head.glb",
    "anatomy/skull.obj",
    "objects/igea.ply",
    "anatomy/head_t1.nii.gz",
)
GOALS = (("reveal", 0), ("reveal", 1), ("even", 1))
MATERIAL = np.array([0.8, 0.8, 0.8, 0, 0.6, 1], np.float32)

Job = list[list[Any]]  # calls of session.h. The last is timed; if it starts with a time, that moves on by a frame


def read(model: Path, folder: Path) -> tuple[list[Any], Any]:
    """The call that adds its mesh, and the camera's numbers."""
    count, _, triangle_count = probe("dump", model, folder / "geometry")["meshes"][0]
    dump = Dump(folder / "geometry")
    camera = np.append(dump.take(1, 10), (1, 0, 0, 0, 0)).astype(np.float32)
    points, normals, triangles = dump.take(count, 3), dump.take(count, 3), dump.take(triangle_count, 3).view(np.uint32)
    return ["add_mesh", points, normals, None, None, count, triangles, triangle_count, None, MATERIAL, 0], camera


def in_python(job: Job, threads: int) -> float:
    session, runs, (name, first, *rest) = Session(threads=threads), [], job[-1]
    for call in job:
        session.call(*call)
    for _ in range(5):
        first = first + 1 / 60 if isinstance(first, float) else first
        start = time.perf_counter()
        session.call(name, first, *rest)
        runs.append(1e3 * (time.perf_counter() - start))
    return median(runs)


def in_webassembly(jobs: list[Job], folder: Path) -> Any:
    def store(array: Any) -> dict[str, str]:
        array.tofile(folder / str(id(array)))
        return {"file": str(folder / str(id(array))), "kind": array.dtype.name}

    (folder / "jobs.json").write_text(json.dumps(jobs, default=store))
    return run_json("node", ROOT / "hosts/three/bench.js", folder / "jobs.json")


def run(folder: Path) -> None:
    titles = ("Still `reveal`", "Moving `reveal`", "Moving `even`")
    print_heading("Solve in milliseconds: Python on two threads, on one, and WebAssembly", "Model", *titles)
    ratios = []
    for name in MODELS:
        mesh, camera = read(data_folder() / name, folder)
        jobs = [[mesh, ["set_goal", goal, None, moves], ["solve", camera]] for goal, moves in GOALS]
        times = [[in_python(job, threads) for job in jobs] for threads in (2, 1)] + [in_webassembly(jobs, folder)]
        ratios.append([wasm / one for _, one, wasm in zip(*times, strict=True)])
        print_row(
            name_of(Path(name)), *(", ".join(f"{each:.0f}" for each in cell) for cell in zip(*times, strict=True))
        )
    print_row("WebAssembly over one thread", *(f"**{mean:.1f}**" for mean in column_means(ratios)))
    shipped = b"".join(
        path.read_bytes() for path in (ROOT / "hosts/three/dist").iterdir() if path.suffix in (".js", ".wasm")
    )
    print(f"\nThe package's scripts and WebAssembly are {len(gzip.compress(shipped)) / 1000:.0f} KB gzipped.")
