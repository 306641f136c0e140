"""Every feature through every interface, on a small and a large model that nothing was tuned on."""

import json
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from bindings import ROOT, Job, in_python, in_webassembly, read
from common import BIN, SQUARE, data_folder, firefly, print_heading, print_row
from peers import whole_process
from PIL import Image
from sizes import write_mesh
from speed import ALL_GOALS

TRIANGLES = (5_000, 500_000)
FORMULA = "avg_I(max_P(abs(brightness - 0.5))) - avg_P(avg_I(sqrt(variance)))"
EXPORTS = ("json", "png", "jpg", "tif", "webp", "glb", "gltf", "hdr", "pml")


@dataclass
class Feature:
    name: str
    goal: str = "reveal"
    moves: bool = True
    settings: str = ""
    spot: tuple[float, ...] = ()
    photo: Path | None = None

    def arguments(self) -> list[object]:
        aim = ("--match", self.photo) if self.photo else ("--energy" if self.goal == FORMULA else "--goal", self.goal)
        more = ("--set", self.settings) * bool(self.settings) + ("--spot", ",".join(map(str, self.spot))) * bool(
            self.spot
        )
        return ["fly" if self.moves else "light", *aim, *more, *SQUARE]

    def job(self, mesh: list[Any], camera: Any) -> Job:
        calls = [mesh]
        if self.photo:
            with Image.open(self.photo) as photo:
                calls.append(["set_photo", np.array(photo.convert("RGB")), *photo.size, 3, None, None])
        calls.append(["set_goal", "match" if self.photo else self.goal, self.settings, int(self.moves)])
        return [*calls, ["solve", np.append(camera[:12], self.spot or (0, 0, 0)).astype(np.float32)]]


def features() -> list[Feature]:
    portrait = data_folder() / "photos/astronaut.jpg"
    return [
        Feature("Still `reveal`", moves=False),
        *(Feature(f"`{goal}`", goal) for goal in ALL_GOALS),
        Feature("A formula", FORMULA),
        Feature("`--spot`", spot=(0.4, 0.4, 0.15)),
        Feature("A box key", settings="key-shape=box"),
        Feature("A ring key, still", moves=False, settings="key-shape=ring"),
        Feature("`--match`, still", moves=False, photo=portrait),
        Feature("`--match`", photo=portrait),
    ]


def in_blender(model: Path, chosen: list[Feature], folder: Path) -> Any:
    """The add-on has neither formulas nor a soft mask."""
    choices = [
        None
        if each.spot or each.goal == FORMULA
        else {"goal": each.goal, "moving": each.moves, "settings": each.settings, "photo": str(each.photo or "")}
        for each in chosen
    ]
    order = folder / "blender.json"
    order.write_text(json.dumps([str(model.with_suffix(".glb")), choices]))
    firefly("light", model, "--iterations", 0, "-o", model.with_suffix(".glb"))
    home = [f"{name}={folder}" for name in ("BLENDER_USER_RESOURCES", "HOME", "XDG_CONFIG_HOME")]
    blender = ["blender", "-b", "--factory-startup", "--python-exit-code", "1", "-P", str(ROOT / "bench/in_blender.py")]
    subprocess.run(["env", *home, "PATH=/usr/bin", *blender, "--", str(order)], capture_output=True, check=True)
    return json.loads(order.read_text())


def stage_job(mesh: list[Any], camera: Any) -> Job:
    actors = np.array(
        [[0.3 * i - 1, 0, 1.5, 0.03, 0, 0, 1, 0.5, 1, 0.6, 0.4, 0.3, 0.3, 0] for i in range(8)], np.float32
    )
    return [mesh, ["set_mood", "natural", None, 12, 0], ["stage", 0.0, camera, actors, len(actors), 0]]


def time_model(model: Path, folder: Path) -> list[list[float | None]]:
    """A row for each feature, and one for the stage."""
    chosen, (mesh, camera) = features(), read(model, folder)
    jobs = [each.job(mesh, camera) for each in chosen] + [stage_job(mesh, camera)]
    commands = [[*each.arguments(), model] for each in chosen]
    columns = (
        [min(firefly(*command)["milliseconds"]["solve"] for _ in range(2)) for command in commands] + [None],
        [whole_process(BIN / "firefly", *command)[0] for command in commands] + [None],
        [in_python(job, 2) for job in jobs],
        in_webassembly(jobs, folder),
        [*in_blender(model, chosen, folder), None],
    )
    return [list(row) for row in zip(*columns, strict=True)]


def viewer_milliseconds(model: Path, folder: Path) -> float:
    """Until it has drawn the model lit."""
    state, start = folder / "state.json", time.perf_counter()
    state.unlink(missing_ok=True)
    with subprocess.Popen([BIN / "firefly", "view", model, "--report", state], stderr=subprocess.DEVNULL) as viewer:
        while viewer.poll() is None and not (state.exists() and json.loads(state.read_text()).get("lights")):
            time.sleep(0.005)
        viewer.kill()
    return 1e3 * (time.perf_counter() - start)


def pair(times: Any) -> str:
    return "-" if times[0] is None else ", ".join(f"{each:.0f}" if each >= 1 else f"{each:.2f}" for each in times)


def run(folder: Path) -> None:
    models = [write_mesh(folder / f"{count}.ply", count) for count in TRIANGLES]
    print_heading("Milliseconds, small and large", "Feature", "C", "Command", "Python", "WebAssembly", "Blender")
    names = [each.name for each in features()] + ["A frame of the stage"]
    for name, *rows in zip(names, *(time_model(model, folder) for model in models), strict=True):
        print_row(name, *map(pair, zip(*rows, strict=True)))

    print_heading("Whole commands, small and large", "Command", "Milliseconds")
    commands: dict[str, tuple[object, ...]] = {
        f"`light -o x.{kind}`": ("light", "-o", folder / f"x.{kind}") for kind in EXPORTS
    }
    commands |= {
        f"`fly -o x.{kind}`, 30 frames": ("fly", "--frames", 30, "-o", folder / f"x.{kind}")
        for kind in ("mp4", "gif", "webp", "glb")
    }
    commands["`fly --orbit -o x.mp4`, 30 frames"] = ("fly", "--orbit", "--frames", 30, "-o", folder / "x.mp4")
    for name, command in commands.items():
        print_row(name, pair([whole_process(BIN / "firefly", *command, model)[0] for model in models]))
    print_row("`view`, until it is lit", pair([viewer_milliseconds(model, folder) for model in models]))
    stage = ("stage", ROOT / "examples/stage.json", "--frames", 30, "-o", folder / "x.mp4")
    print_row("`stage examples/stage.json -o x.mp4`, 30 frames", pair([whole_process(BIN / "firefly", *stage)[0]]))
