"""The stage on random walks through real levels, and its cost with a crowd."""

import json
import random
from collections import deque
from functools import cache
from math import dist
from pathlib import Path
from statistics import mean
from typing import Any

from common import BIN, data_folder, firefly, print_heading, print_row, run_json

Cell = tuple[int, int]
CELL = 0.2
SECONDS = 30
LEVELS = {"apartment": "objects/apartment_meshopt.glb", "Sponza": "objects/sponza_draco.glb"}
MODELS = (("characters/robot.glb", 1.5), ("characters/cesiumman.glb", 1.7), (None, 1.75), (None, 1.65))
EXAMPLE = Path(__file__).parents[1] / "examples" / "stage.json"
STYLES = ("natural", "bright", "noir", "firelight", "moonlight", "horror")
SKINS = ("#f0cdb4", "#c99a7c", "#8d5f43", "#54382a")


def routes_from(start: Cell, free: set[Cell]) -> dict[Cell, Cell]:
    """Each cell that can be reached, with the one before it."""
    before, queue = {start: start}, deque([start])
    while queue:
        x, z = queue.popleft()
        for cell in ((x + 1, z), (x - 1, z), (x, z + 1), (x, z - 1)):
            if cell in free and cell not in before:
                before[cell] = (x, z)
                queue.append(cell)
    return before


@cache
def floor_of(level: str) -> set[Cell]:
    """The largest connected part of the floor, within Sponza's outer walls."""
    free = {
        (x, z)
        for x, z in run_json(BIN / "firefly-bench-crowd", data_folder() / LEVELS[level])
        if level != "Sponza" or abs(z) < 27
    }
    return max((set(routes_from(start, free)) for start in sorted(free)[:: len(free) // 12]), key=len)


def is_straight(a: Cell, b: Cell, free: set[Cell]) -> bool:
    steps = 2 * max(round(dist(a, b)), 1)
    return all(
        (round(a[0] + (b[0] - a[0]) * k / steps), round(a[1] + (b[1] - a[1]) * k / steps)) in free
        for k in range(steps + 1)
    )


def place(cell: Cell, height: float) -> list[float]:
    return [round(cell[0] * CELL, 2), round(height, 2), round(cell[1] * CELL, 2)]


def wander(chance: random.Random, start: Cell, free: set[Cell]) -> list[tuple[float, Cell]]:
    """Walks to one random place after another, and pauses at each."""
    stops = [(0.0, start)]
    while stops[-1][0] < SECONDS:
        before = routes_from(stops[-1][1], free)
        route = [chance.choice(sorted(cell for cell in before if 8 < dist(cell, stops[-1][1]) < 45))]
        while route[-1] != stops[-1][1]:
            route.append(before[route[-1]])
        while len(route) > 1:
            route = route[: 1 + min(i for i, cell in enumerate(route) if is_straight(route[-1], cell, free))]
            stops.append((stops[-1][0] + dist(route[-1], stops[-1][1]) * CELL / chance.uniform(0.9, 1.3), route[-1]))
        stops.append((stops[-1][0] + chance.uniform(0.5, 2.5), stops[-1][1]))
    return stops


def cell_at(stops: list[tuple[float, Cell]], seconds: float) -> Cell:
    (t0, a), (t1, b) = next((pair for pair in zip(stops, stops[1:], strict=False) if pair[1][0] > seconds), stops[-2:])
    share = min((seconds - t0) / (t1 - t0), 1)
    return round(a[0] + (b[0] - a[0]) * share), round(a[1] + (b[1] - a[1]) * share)


def shoot(
    chance: random.Random, stops: list[tuple[float, Cell]], span: tuple[float, float], free: set[Cell]
) -> list[Cell]:
    """The two ends of a short dolly move, from where the focus is in view for longest."""
    path = [cell_at(stops, span[0] + (span[1] - span[0]) * k / 4) for k in range(5)]
    near = sorted(cell for cell in free if dist(cell, path[2]) < 24)
    start = max(
        chance.sample(near, min(len(near), 40)),
        key=lambda cell: sum(is_straight(cell, at, free) - 3 * (dist(cell, at) < 7) for at in path),
    )
    return [start, chance.choice([cell for cell in near if dist(cell, start) < 5 and is_straight(start, cell, free)])]


def random_walk(level: str, seed: int) -> dict[str, Any]:
    chance, free = random.Random(seed), floor_of(level)
    middle = chance.choice(sorted(free))
    paths = [
        wander(chance, chance.choice(sorted(cell for cell in free if dist(cell, middle) < 20)), free) for _ in range(3)
    ]
    characters = []
    for name, stops, (model, height) in zip("abc", paths, chance.sample(MODELS, 3), strict=True):
        looks: dict[str, object] = (
            {"model": str(data_folder() / model)}
            if model
            else {"skin": chance.choice(SKINS), "clothes": [chance.uniform(0.1, 0.9) for _ in range(3)]}
        )
        characters.append(
            {
                "name": name,
                "height": height,
                "waypoints": [{"time": time, "position": place(cell, 0)} for time, cell in stops],
                **looks,
            }
        )
    camera, cues, time = [], [], 0.0
    while time < SECONDS:
        end, focus, height = time + chance.uniform(3, 6), chance.randrange(3), chance.uniform(1.3, 1.8)
        first, last = shoot(chance, paths[focus], (time, end), free)
        camera += [
            {"time": time, "cut": True, "position": place(first, height), "target": "abc"[focus], "fov_y_degrees": 42},
            {"time": end - 0.01, "position": place(last, height)},
        ]
        cues.append({"time": time, "focus": "abc"[focus]})
        time = end
    practicals: list[dict[str, Any]] = [
        {
            "position": place(cell, chance.uniform(2.0, 2.3)),
            "color": chance.choice(("#ffd3a0", "#fff1dd", "#c9d8ff")),
            "intensity": chance.uniform(1.5, 5),
            "radius": 0.08,
        }
        for cell in chance.sample(sorted(free), 4 if level == "apartment" else 7)
    ]
    return {
        "format": "firefly-stage",
        "version": 1,
        "duration": SECONDS,
        "level": {"model": str(data_folder() / LEVELS[level]), "lights": "off"},
        "practicals": [*practicals, {"type": "ambient", "intensity": 0.08}],
        "characters": characters,
        "camera": camera,
        "cues": cues,
    }


def play(folder: Path, level: str, seed: int, *more: object) -> Any:
    (folder / "walk.json").write_text(json.dumps(random_walk(level, seed)))
    return firefly("stage", folder / "walk.json", *more)


def print_walks(folder: Path, first_seed: int = 100) -> None:
    columns = (
        "Frames in view",
        "Stage",
        "Worst walk",
        "Level alone",
        "Three-point",
        "Key to practical, degrees",
        "Key, degrees a second",
        "Head's step in L*",
        "The level's",
        "Behind walls",
    )
    print_heading("Random walks of 30 seconds: frames with the focus well lit", "Level", *columns)
    plays = {"The example": [firefly("stage", EXAMPLE)]} | {
        f"{level}, 10 walks": [play(folder, level, first_seed + i) for i in range(10)] for level in LEVELS
    }
    for label, walks in plays.items():
        frames = sum(walk["focus_frames"] for walk in walks)
        stage, *baselines = (
            f"{sum(walk['focus_lit'][rig] * walk['focus_frames'] for walk in walks) / frames:.1%}"
            for rig in ("stage", "level", "three_point")
        )
        peaks = (
            f"{max(walk['continuity'][name] for walk in walks):.0f}"
            for name in ("key_degrees_a_second", "head_step", "level_head_step")
        )
        print_row(
            label,
            frames,
            stage,
            f"{min(walk['focus_lit']['stage'] for walk in walks):.1%}",
            *baselines,
            f"{mean(walk['key_to_practical_degrees'] for walk in walks):.0f}",
            *peaks,
            sum(walk["lights"]["behind_walls"] for walk in walks),
        )


def print_styles() -> None:
    print_heading("Styles, in the example", "Measure", *STYLES)
    reports = [firefly("stage", EXAMPLE, "--set", f"style={style} tension=0") for style in STYLES]
    print_row("Focus well lit", *(f"{report['focus_lit']['stage']:.0%}" for report in reports))
    print_row(
        "Colour error of skin",
        *(f"{mean(character['color_error'] for character in report['characters']):.1f}" for report in reports),
    )
    print_row("L* of the head over the level", *(f"{report['contrast']['depth']:.0f}" for report in reports))


def print_sliders(folder: Path) -> None:
    steps = (0, 0.25, 0.5, 0.75, 1)
    print_heading("Sliders, on one walk in each level", "Measure", *map(str, steps))
    realism, tension = (
        [[play(folder, level, 100, "--set", f"{slider}={step}") for level in LEVELS] for step in steps]
        for slider in ("realism", "tension")
    )
    print_row(
        "Realism: degrees from key to strongest practical",
        *(f"{mean(walk['key_to_practical_degrees'] for walk in walks):.0f}" for walks in realism),
    )
    for label, name in (("standard deviation of L* on the head", "face"), ("L* of the head over the level", "depth")):
        print_row(f"Tension: {label}", *(f"{mean(walk['contrast'][name] for walk in walks):.1f}" for walks in tension))


def print_crowd() -> None:
    print_heading(
        "Microseconds for an update in Sponza, with 16 lights and the host's rays", "Characters", "Mean", "99%", "A cut"
    )
    for count in (3, 32, 100, 320):
        print_row(count, *run_json(BIN / "firefly-bench-crowd", data_folder() / LEVELS["Sponza"], count))


def run(folder: Path) -> None:
    print_walks(folder)
    print_styles()
    print_sliders(folder)
    print_crowd()
