"""Hidden shape against VTK's LightKit, with the guards of docs/methods.md."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
from common import SQUARE, UNSEEN, column_means, data_folder, firefly, models, name_of, print_heading, print_row
from lightkit import score_lightkit

LEAST_RATIO = 0.15
LOOPS = (
    "anatomy/skull.obj",
    "objects/igea.ply",
    "objects/bunny.obj",
    "objects/armadillo.obj",
    "characters/robot.glb",
    "molecules/3o5r.pdb",
    *UNSEEN[:6],  # by the still goal alone
)


def unit(vectors: Any) -> Any:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def score(model: Path, rig: Path, *view: object) -> Any:
    return firefly("score", model, "--clay", "--rig", rig, *SQUARE, *view)["score"]


def stock_circle(model: Path, searched: Path, lightness: float, *view: object, distance: float = 0) -> Any:
    """A cone of 24 degrees about a direction 15 degrees up, with the searched rig's other lights and mean lightness.
    Its fill stands at the camera, at the mean strength of the searched one, and it has no second moving light."""
    rig = json.loads(searched.read_text())
    path = rig["lights"][0]["path"]
    turns = np.arange(8) * math.tau / 8
    cone, tilt = math.radians(24), math.radians(15)
    x, y, z = np.sin(turns) * math.sin(cone), np.cos(turns) * math.sin(cone), math.cos(cone)
    circle = np.stack([x, y * math.cos(tilt) + z * math.sin(tilt), z * math.cos(tilt) - y * math.sin(tilt)], 1)
    path.pop("times", None)
    path["values"] = (circle * (distance or np.linalg.norm(path["values"][0]))).tolist()
    rig["lights"] = [light for light in rig["lights"] if not (light["role"] == "extra" and "path" in light)]
    for fill in (light for light in rig["lights"] if light["role"] == "fill" and "path" in light):
        fill["position"] = [0, 0, np.linalg.norm(fill.pop("path")["values"][0])]
        fill.pop("colors", None)
    file = searched.with_name("circle.json")
    file.write_text(json.dumps(rig))
    gain = ((lightness + 16) / (score(model, file, *view)["mean_lightness"] + 16)) ** 1.75
    for light in rig["lights"]:
        light["intensity"] *= gain
    file.write_text(json.dumps(rig))
    return score(model, file, *view)


def key_delivers_most(model: Path, rig_file: Path) -> bool:
    """Draws each light by itself, on the plain sRGB curve."""
    rig = json.loads(rig_file.read_text())
    file = rig_file.with_name("alone.json")
    lightness = []
    for light in rig["lights"]:
        file.write_text(json.dumps(rig | {"lights": [light], "tone": "srgb"}))
        energy = "avg_P(avg_I(((brightness + 0.055) / 1.055)^2.4))"
        lightness.append(
            firefly("score", model, "--clay", "--rig", file, "--energy", energy, *SQUARE)["energy"]["final"]
        )
    return bool(lightness[0] == max(lightness))


def path_guards(report: Any) -> dict[str, bool]:
    camera, key = report["camera"], report["lights"][0]
    up, back = np.array(camera["up"]), unit(np.subtract(camera["position"], camera["target"]))
    if "track" not in key:
        return {"above": up @ key["to_light"] > 0, "off axis": back @ key["to_light"] <= math.cos(math.radians(20))}
    track = np.array(key["track"])
    directions = unit(track - report["subject"]["center"])
    steps = np.roll(track, -1, 0) - track
    lengths = np.linalg.norm(steps, axis=1)
    turns = np.arccos(np.clip((unit(steps) * np.roll(unit(steps), 1, 0)).sum(1), -1, 1))
    return {
        "elevation": np.degrees(np.arcsin(directions @ up)).mean() >= 15,
        "sweep": (directions @ directions.T).min() <= math.cos(math.radians(40)),
        "speed": lengths.min() >= lengths.mean() / 2 and lengths.max() <= 2 * lengths.mean(),
        "curvature": (turns / lengths).max() * lengths.sum() / math.tau <= 3,
    }


def design(command: str, model: Path, rig: Path, lightkit: Any, *page: str) -> tuple[Any, list[str]]:
    """The rig's score, and the guards that it breaks."""
    track = ("--frames", 128) if command == "fly" else ()
    report = firefly(command, model, "--clay", *track, "-o", rig, *SQUARE, *page)
    found = score(model, rig, *page)
    guards = path_guards(report) | {
        "lightness": 50 <= found["mean_lightness"] <= 80,
        "lost": found["lost"] <= 0.03,
        "false edges": found["false_edges"] <= lightkit["false_edges"] + 0.02,
        "key": key_delivers_most(model, rig),
    }
    return found, [f"{command}{' on white' if page else ''}: {name}" for name, holds in guards.items() if not holds]


def print_table(title: str, chosen: list[Path], folder: Path) -> None:
    print_heading(title, "Model", "LightKit", "`light`", "On white", "Guards broken")
    rows = []
    for model in chosen:
        lightkit = score_lightkit(model, folder)
        still, still_faults = design("light", model, folder / "still.json", lightkit)
        white, white_faults = design("light", model, folder / "still.json", lightkit, "--background-color", "white")
        ratios = [found["hidden_shape"] / lightkit["hidden_shape"] for found in (still, white)]
        rows.append([max(ratio, LEAST_RATIO) for ratio in ratios])
        faults = ", ".join(still_faults + white_faults) or "none"
        print_row(name_of(model), f"{lightkit['hidden_shape']:.1%}", *(f"{ratio:.3f}" for ratio in ratios), faults)
    print_row("Geometric mean", "", *(f"**{mean:.3f}**" for mean in column_means(rows)), "")


def print_loops(folder: Path) -> None:
    columns = ("Hidden shape", "Worst frame", "On white", "Pulse", "Lost outline", "Guards broken")
    print_heading("A loop, against LightKit", "Model", *columns)
    rows, rig = [], folder / "moving.json"
    for name in LOOPS:
        model = data_folder() / name
        lightkit = score_lightkit(model, folder)
        dark, faults = design("fly", model, rig, lightkit)
        white, white_faults = design("fly", model, rig, lightkit, "--background-color", "white")
        hidden, *worst = (
            value / lightkit["hidden_shape"]
            for value in (dark["hidden_shape"], dark["worst_frame"], white["worst_frame"])
        )
        rows.append([max(hidden, LEAST_RATIO), *worst])
        print_row(
            name_of(model),
            *(f"{ratio:.2f}" for ratio in (hidden, *worst)),
            f"{max(dark['pulse'], white['pulse']):.1f}",
            f"{dark['lost_outline']:.1%}",
            ", ".join(faults + white_faults) or "none",
        )
    print_row("Geometric mean", *(f"**{mean:.3f}**" for mean in column_means(rows)), "", "", "")


def run(folder: Path) -> None:
    print_table("Hidden shape", models(), folder)
    print_table("On models that no default was tuned on", [data_folder() / name for name in UNSEEN], folder)
