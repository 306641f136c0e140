"""How time goes with ten times the triangles, and with a second thread."""

from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from common import SQUARE, column_means, data_folder, firefly, label, print_heading, print_row, probe, speed_models
from lightkit import Dump
from sizes import write_ply

MESHES = (
    "anatomy/skull.obj",
    "anatomy/brain.ply",
    "objects/igea.ply",
    "objects/bunny.obj",
    "objects/armadillo.obj",
    "objects/penny.glb",
    "objects/cadpart.stl",
    "characters/head/head.glb",
)
# A triangle in ten: three rows of them, with the last halved. Corners are thirds of the way along its two sides.
PLACES = np.array([(u, v) for v in range(4) for u in range(4 - v)] + [(0.5, 2)]) / 3
PIECES = np.array([0, 1, 4, 1, 5, 4, 1, 2, 5, 2, 6, 5, 2, 3, 6, 4, 5, 7, 5, 8, 7, 5, 6, 8, 7, 10, 9, 10, 8, 9])


def in_ten(vertices: Any, triangles: Any) -> tuple[Any, Any]:
    weights = np.column_stack([1 - PLACES.sum(1), PLACES]).astype(np.float32)
    pieces = np.arange(len(triangles))[:, None] * len(PLACES) + PIECES
    return (weights @ vertices[triangles]).reshape(-1, vertices.shape[1]), pieces.reshape(-1, 3)


def times(*arguments: object, runs: int) -> dict[str, float]:
    reports = [firefly(*arguments)["milliseconds"] for _ in range(runs)]
    return {part: median(report[part] for report in reports) for part in reports[0]}


def print_triangles(folder: Path) -> None:
    print_heading(
        "Milliseconds, then with ten times the triangles", "Model", "Triangles", "Search", "Rest of the solve"
    )
    ratios = []
    for model in (data_folder() / name for name in MESHES):
        count, normals, triangle_count = probe("dump", model, folder / "geometry")["meshes"][0]
        dump = Dump(folder / "geometry")
        dump.take(1, 10)
        mesh = (
            np.hstack([dump.take(count, 3) for _ in range(2 if normals else 1)]),
            dump.take(triangle_count, 3).view(np.int32),
        )
        few, many = (
            times("fly", write_ply(folder / "a.ply", *each), *SQUARE, runs=5) for each in (mesh, in_ten(*mesh))
        )
        pairs = [(few["search"], many["search"]), (few["solve"] - few["search"], many["solve"] - many["search"])]
        ratios.append([after / before for before, after in pairs])
        print_row(label(model), f"{triangle_count:,}", *(f"{before:.1f}, {after:.1f}" for before, after in pairs))
    print_row("Geometric mean of the ratios", "", *(f"**{mean:.2f}**" for mean in column_means(ratios)))


def print_threads(folder: Path) -> None:
    print_heading(
        "Milliseconds on one thread, then on two", "Model", "A picture of 1280 x 960", "Two `--exact` iterations"
    )
    jobs = (("render", ("light", "-o", folder / "a.png")), ("search", ("fly", "--exact", "--iterations", 2)))
    ratios = []
    for model in speed_models():
        pairs = [[times(*job, model, "--threads", count, runs=3)[part] for count in (1, 2)] for part, job in jobs]
        ratios.append([one / two for one, two in pairs])
        print_row(label(model), *(f"{one:.0f}, {two:.0f}" for one, two in pairs))
    print_row("Geometric mean of the ratios", *(f"**{mean:.2f}**" for mean in column_means(ratios)))
