"""Memory of the core, and growth with the size of the model."""

import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
from common import BIN, print_heading, print_row, probe


def write_ply(path: Path, vertices: Any, faces: Any) -> Path:
    """Vertices are places, and perhaps normals."""
    names = ("x", "y", "z", "nx", "ny", "nz")[: vertices.shape[1]]
    with path.open("wb") as file:
        header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(vertices)}\n"
        header += "".join(f"property float {name}\n" for name in names)
        file.write(f"{header}element face {len(faces)}\nproperty list int int vertex_indices\nend_header\n".encode())
        vertices.astype("<f4").tofile(file)
        np.insert(faces, 0, 3, axis=1).astype("<i4").tofile(file)
    return path


def write_mesh(path: Path, triangles: int) -> Path:
    """A rippled ball, as binary PLY."""
    side = round((triangles / 2) ** 0.5) + 1
    azimuth, elevation = np.meshgrid(np.linspace(0, 2 * np.pi, side), np.linspace(-1.56, 1.56, side))
    points = np.stack([np.cos(elevation) * np.sin(azimuth), np.sin(elevation), np.cos(elevation) * np.cos(azimuth)], -1)
    points *= 1 + 0.1 * np.sin(9 * points).prod(-1, keepdims=True)
    first = np.arange(side * side, dtype="<i4").reshape(side, side)[:-1, :-1].reshape(-1, 1)
    faces = np.hstack([first + (0, 1, side), first + (1, side + 1, side)]).reshape(-1, 3)
    return write_ply(path, points.reshape(-1, 3), faces)


def write_molecule(path: Path, atoms: int) -> Path:
    """Atoms at a protein's density in a cube, as PDB."""
    places = np.random.default_rng(1).random((atoms, 3)) * (atoms * 20) ** (1 / 3)
    with path.open("w") as file:
        for i, (x, y, z) in enumerate(places[np.argsort(places[:, 0])]):
            chain = chr(ord("A") + i * 26 // atoms)
            file.write(
                f"ATOM  {i % 99999:5}  CA  GLY {chain}{i // 16 % 9999:4}    {x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00           C\n"
            )
    return path


def print_memory(folder: Path) -> None:
    peaks = probe("memory", write_mesh(folder / "mesh.ply", 300_000))
    print_heading("Memory that the core allocates for 300,000 triangles, in MB", "Goal", "Peak")
    for goal, peak in peaks.items():
        print_row(goal, f"{peak / 1e6:.1f}")


def measured(model: Path) -> tuple[Any, float, float]:
    """The report, seconds and peak megabytes of one `firefly light`."""
    command = [
        "/usr/bin/time",
        "-f",
        "%e %M",
        BIN / "firefly",
        "light",
        model,
        "-o",
        model.with_suffix(".png"),
        "--report",
        "-",
    ]
    done = subprocess.run([str(part) for part in command], capture_output=True, check=True, text=True)
    seconds, kilobytes = map(float, done.stderr.split()[-2:])
    return json.loads(done.stdout), seconds, kilobytes / 1000


def print_growth(folder: Path) -> None:
    for kind, write, name, counts in (
        ("triangles", write_mesh, "mesh.ply", (1_000_000, 10_000_000)),
        ("atoms", write_molecule, "molecule.pdb", (300_000, 3_000_000)),
    ):
        print_heading(
            f"Growth with {kind}", kind.title(), "Load, ms", "Solve, ms", "Render, ms", "Whole, s", "Peak, MB"
        )
        for count in counts:
            report, seconds, megabytes = measured(write(folder / name, count))
            parts = (f"{report['milliseconds'][part]:.0f}" for part in ("load", "solve", "render"))
            print_row(f"{report['counts'][kind]:,}", *parts, f"{seconds:.1f}", f"{megabytes:.0f}")
