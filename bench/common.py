"""What the benchmarks share: the models, the programs, and tables."""

import json
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any, NamedTuple

BIN = Path(__file__).resolve().parent.parent / "build" / "bin"
SQUARE = ("--resolution", "512,512", "--threads", "2")

TUNED = (
    "anatomy/skull.obj",
    "anatomy/brain.ply",
    "objects/igea.ply",
    "objects/bunny.obj",
    "objects/penny.glb",
    "objects/cadpart.stl",
    "molecules/1gax.pdb",
    "objects/armadillo.obj",
    "objects/graces_draco.glb",
    "molecules/3sn6.pdb",
)
HELD_OUT = (
    "characters/head/head.glb",
    "anatomy/head_t1.nii.gz",
    "molecules/3o5r.pdb",
    "characters/robot.glb",
)
# The limits of a still `reveal` were set with both lists above in view, and never with this one.
UNSEEN = (
    "anatomy/head_ct.nrrd",
    "molecules/1l2y.pdb",
    "characters/cesiumman.glb",
    "characters/fox.glb",
    "objects/teaset/teaset.gltf",
    "up/horse.ply",
    "products/shoe.glb",
    "molecules/il2.pdb",
)


def data_folder() -> Path:
    return Path(os.environ["FIREFLY_DATA"])


def models() -> list[Path]:
    return [data_folder() / name for name in TUNED + HELD_OUT]


def speed_models() -> list[Path]:
    """Fewer, for the slower benchmarks."""
    kept = ("skull", "brain", "igea", "bunny", "1gax", "head", "head_t1", "3o5r")
    return [model for model in models() if name_of(model) in kept]


def name_of(model: Path) -> str:
    return model.name.split(".")[0]


def label(model: Path) -> str:
    """A star marks a model that the search was not tuned on."""
    return name_of(model) + ("*" if str(model).endswith(HELD_OUT) else "")


def run_json(*command: object) -> Any:
    done = subprocess.run([str(part) for part in command], capture_output=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr.decode(errors="replace"))
    return json.loads(done.stdout)


def firefly(*arguments: object) -> Any:
    """Runs the command line and returns its report."""
    return run_json(BIN / "firefly", *arguments, "--report", "-")


def probe(*arguments: object) -> Any:
    return run_json(BIN / "firefly-bench", *arguments)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(str(cell) for cell in cells) + " |", flush=True)


def print_heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    print_row(*columns)
    print("|" + "---|" * len(columns))


def column_means(rows: Sequence[Sequence[float]]) -> list[float]:
    return [geometric_mean(column) for column in zip(*rows, strict=True)]


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def cost(*command: object, runs: int = 1) -> Cost:
    measures = []
    for _ in range(runs):
        timed = ["/usr/bin/time", "-f", "%e %U %S %M", *map(str, command)]
        done = subprocess.run(timed, capture_output=True, check=True, text=True)
        wall, user, system, kilobytes = map(float, done.stderr.split()[-4:])
        measures.append((wall, user + system, kilobytes / 1000))
    return Cost(*(median(column) for column in zip(*measures, strict=True)))
