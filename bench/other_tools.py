"""How near Blender's and Godot's pictures are to Firefly's, with all their settings left as they come.

    script/systems in sid xvfb-run -a python3 bench/other_tools.py cycles eevee godot

It uses the tools of the system that it runs in, and the add-on in build/packages. Pictures are left in build/hosts.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from common import BIN, data_folder, firefly, name_of, print_heading, print_row
from PIL import Image

ROOT = BIN.parents[1]
MODELS = (
    "objects/avocado.glb",
    "objects/waterbottle.glb",
    "products/mug.glb",
    "products/milktruck.glb",
    "products/faucets.glb",
    "molecules/1crn.pdb",
    "anatomy/skull.obj",
)
SIDE = 160
# For each way in, the ends of the names of Firefly's picture of a model and of the tool's.
Ways = dict[str, tuple[str, str]]
IN_BLENDER = """
import sys
sys.path.append(tests)
import in_blender
from in_blender import *

in_blender.SIDE = side
engine = "CYCLES" if engine == "Cycles" else bpy.context.scene.render.engine
for way in ("glb", "add-on"):
    if way == "add-on":
        rigs = install(package)
    for name in names:
        start(f"{name}.glb", keeps_world=True, engine=engine)
        if way == "add-on":
            bpy.ops.firefly.light()
            rigs[-1].save(f"{name}.json")
        render(f"{name}-{way}-theirs.png", samples=48)
"""


def run(folder: Path, *command: object) -> str:
    home = dict.fromkeys(("HOME", "PWD", "BLENDER_USER_RESOURCES", "XDG_CONFIG_HOME"), str(folder))
    environment = (
        os.environ | home | {"PATH": "/usr/bin", "XDG_CACHE_HOME": str(ROOT / "build/hosts/cache")}
    )  # of shaders
    done = subprocess.run(list(map(str, command)), cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stdout + done.stderr)
    return done.stdout


def draw(model: Path, picture: Path, *options: object) -> None:
    firefly("light", model, "--resolution", f"{SIDE},{SIDE}", "--no-background", "-o", picture, *options)


def in_blender(engine: str, folder: Path, models: dict[str, Path]) -> Ways:
    """The add-on finds a rig of its own, which Firefly then draws, with Blender's grey world added."""
    tone = ("--tone", "filmic" if re.match("Blender 3", run(folder, "blender", "--version")) else "agx")
    for name, model in models.items():
        draw(model, folder / f"{name}-glb.png", "--for", "blender", *tone, "-o", folder / f"{name}.glb")
    given = str(ROOT / "tests/hosts"), str(ROOT / "build/packages/firefly_blender.zip"), list(models), engine, SIDE
    script = f"tests, package, names, engine, side = {given!r}{IN_BLENDER}"
    run(folder, "blender", "-b", "--factory-startup", "--python-exit-code", 1, "--python-expr", script)
    spread: Any = {"bounces": True} if engine == "Cycles" else {"reach": 0.001}
    world = {"role": "ambient", "intensity": 0.0509, **spread}
    for name in models:
        rig = json.loads((folder / f"{name}.json").read_text())
        (folder / "rig.json").write_text(json.dumps(rig | {"lights": [*rig["lights"], world]}))
        draw(folder / f"{name}.glb", folder / f"{name}-add-on.png", "--rig", folder / "rig.json")
    return {f"{engine}, {way}": (way, f"{way}-theirs") for way in ("glb", "add-on")}


def in_godot(folder: Path, models: dict[str, Path]) -> Ways:
    for name, model in models.items():
        draw(model, folder / f"{name}-glb.png", "--for", "godot", "-o", folder / f"{name}.glb")
    (folder / "project.godot").touch()
    run(folder, "godot", "--headless", "--import")
    methods = {"Forward+": "forward_plus", "Compatibility": "gl_compatibility"}
    for index, method in enumerate(methods.values()):
        options = (
            "--audio-driver",
            "Dummy",
            "--resolution",
            "64x64",
            "--quit-after",
            100,
            "--rendering-method",
            method,
        )
        pictures = (f"{name}:{index}" for name in models)
        run(folder, "godot", *options, "--script", ROOT / "tests/hosts/in_godot.gd", "--", *pictures)
    return {way: ("glb", str(index)) for index, way in enumerate(methods)}


def lightness(picture: Image.Image) -> Any:
    coded = np.asarray(picture)[..., :3] / 255
    luminance = np.where(coded > 0.04045, ((coded + 0.055) / 1.055) ** 2.4, coded / 12.92) @ (0.2126, 0.7152, 0.0722)
    return np.where(luminance > 0.008856, 116 * np.cbrt(luminance) - 16, 903.3 * luminance)


def compare(tool: str, draw_in: Callable[[Path, dict[str, Path]], Ways], folder: Path) -> None:
    models = {name_of(Path(name)): data_folder() / name for name in MODELS}
    ways, version = draw_in(folder, models), run(folder, tool, "--version").split("\n")[0]
    print_heading(f"{version}: its mean L* less Firefly's, and their correlation", "Model", *ways)
    sheet = Image.new("RGBA", (SIDE * len(models), 2 * SIDE * len(ways)), "#1f2126")
    for column, name in enumerate(models):
        cells = []
        for row, ends in enumerate(ways.values()):
            own, theirs = (Image.open(folder / f"{name}-{end}.png").convert("RGBA") for end in ends)
            theirs = theirs.resize(own.size, Image.BOX)  # Godot does not smooth edges, so it draws more pixels
            ours, others = (lightness(each)[np.asarray(own)[..., 3] == 255] for each in (own, theirs))
            cells.append(f"{others.mean() - ours.mean():+.1f} ({np.corrcoef(ours, others)[0, 1]:.2f})")
            sheet.alpha_composite(own, (SIDE * column, SIDE * 2 * row))
            sheet.alpha_composite(theirs, (SIDE * column, SIDE * (2 * row + 1)))
        print_row(name, *cells)
    pictures = ROOT / "build/hosts" / os.environ.get("FIREFLY_SUITE", "")
    pictures.mkdir(parents=True, exist_ok=True)
    sheet.save(pictures / f"{tool}, {next(iter(ways))}.png")


RENDERERS = {
    "cycles": partial(compare, "blender", partial(in_blender, "Cycles")),
    "eevee": partial(compare, "blender", partial(in_blender, "Eevee")),
    "godot": partial(compare, "godot", in_godot),
}

if __name__ == "__main__":
    if not sys.argv[1:] or not set(sys.argv[1:]) <= set(RENDERERS):
        sys.exit("choose from: " + " ".join(RENDERERS))
    for renderer in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            RENDERERS[renderer](Path(scratch))
