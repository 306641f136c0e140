"""Whole runs beside those of the last release. FIREFLY_RELEASE names a checkout of that, built in its `build`."""

import os
from pathlib import Path

from common import BIN, cost, data_folder, print_heading, print_row

POCKET = ("molecules/3o5r.pdb", "--focus", "FK5", "--within", "5")
STILLS = {
    "A bust, igea": ("objects/igea.ply",),
    "A large molecule, 1gax": ("molecules/1gax.pdb",),
    "A large molecule, 3sn6": ("molecules/3sn6.pdb",),
    "A pocket, 3o5r": POCKET,
    "A textured car, porsche": ("products/porsche.glb",),
    "A textured van, milktruck": ("products/milktruck.glb",),
    "A level, Sponza": ("objects/sponza_draco.glb",),
}
FILMS = {
    "A loop, skull": ("anatomy/skull.obj",),
    "A loop in a pocket, 3o5r": POCKET,
    "An orbit, skull": ("anatomy/skull.obj", "--orbit"),
    "An orbit, horse": ("up/horse.ply", "--orbit"),
    "An orbit, 3o5r": ("molecules/3o5r.pdb", "--orbit"),
}
LOOP_FRAMES, ORBIT_FRAMES, STAGE_FRAMES = 180, 60, 288  # an orbit's frames share nothing, so few do


def release() -> Path:
    return Path(os.environ["FIREFLY_RELEASE"])


def seconds_of_both(*arguments: object, runs: int = 1) -> tuple[float, float]:
    ours, theirs = (cost(folder / "firefly", *arguments, runs=runs).wall for folder in (BIN, release() / "build/bin"))
    return ours, theirs


def print_stills(folder: Path) -> None:
    print_heading("From file to picture", "Subject", "Seconds", "The release", "Speed-up", "Times the bust")
    bust = 0.0
    for name, (model, *options) in STILLS.items():
        ours, theirs = seconds_of_both("light", data_folder() / model, *options, "-o", folder / "a.png", runs=3)
        bust = bust or ours
        print_row(name, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}", f"{ours / bust:.1f}")


def print_film(name: str, frames: int, *arguments: object) -> None:
    ours, theirs = seconds_of_both(*arguments)
    print_row(name, f"{frames / ours:.1f}", f"{frames / theirs:.1f}", f"{theirs / ours:.1f}")


def run(folder: Path) -> None:
    if "FIREFLY_RELEASE" not in os.environ:
        print("\nSkipped: FIREFLY_RELEASE names no checkout.")
        return
    print_stills(folder)
    print_heading("Films", "Film", "Frames a second", "The release", "Speed-up")
    for name, (model, *options) in FILMS.items():
        frames = ORBIT_FRAMES if "--orbit" in options else LOOP_FRAMES
        print_film(name, frames, "fly", data_folder() / model, *options, "--frames", frames, "-o", folder / "a.mp4")
    print_film("The stage's example", STAGE_FRAMES, "stage", release() / "examples/stage.json", "-o", folder / "a.mp4")
