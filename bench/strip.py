"""The README's strip: four files in a usual viewer with its defaults, above Firefly's pictures from the same cameras.

`script/pictures` runs it, under xvfb-run, with the file to write.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from figures import BACKGROUND, FIREFLY, INK, data
from PIL import Image, ImageDraw, ImageFont, ImageOps

WIDTH, HEIGHT, CAPTION = 380, 380, 34
# Every program draws at twice the size, so that none is shown with jagged edges.
SIZE = (2 * WIDTH, 2 * HEIGHT)
Cell = tuple[str, Path]


def run(*arguments: object) -> bytes:
    return subprocess.run([*map(str, arguments)], stdout=subprocess.PIPE, check=True).stdout


def firefly(model: Path, output: Path, *options: object) -> Any:
    """Returns the camera that it chose."""
    report = run(FIREFLY, "light", model, *options, "--resolution={},{}".format(*SIZE), "-o", output, "--report", "-")
    return json.loads(report)["camera"]


def beside_f3d(folder: Path, model: Path, options: str = "", f3d_options: str = "") -> tuple[Cell, Cell]:
    ours, theirs = folder / f"{model.stem}.png", folder / f"{model.stem}-f3d.png"
    camera = firefly(model, ours, *options.split())
    names = {"position": "position", "target": "focal-point", "up": "view-up"}
    view = [f"--camera-{option}={','.join(map(str, camera[member]))}" for member, option in names.items()]
    view += [f"--camera-view-angle={camera['fov_y_degrees']}", "--resolution={},{}".format(*SIZE)]
    run("f3d", model, *f3d_options.split(), *view, "--output", theirs)
    return (f"F3D {f3d_options}", theirs), (f"Firefly {options}", ours)


def beside_pymol(folder: Path, model: Path, options: str) -> tuple[Cell, Cell]:
    ours, theirs, script = folder / "protein.png", folder / "protein-pymol.png", folder / "view.pml"
    firefly(model, ours, *options.split())
    firefly(model, script, *options.split(), "--background-color", BACKGROUND)
    view = next(line for line in script.read_text().splitlines() if line.startswith("set_view"))
    script.write_text(f"load {model}\n{view}\nray {SIZE[0]}, {SIZE[1]}\npng {theirs}\n")
    run("/usr/bin/python3", "-m", "pymol", "-cq", script)
    return ("PyMOL, ray", theirs), (f"Firefly {options}", ours)


def textured_head(folder: Path) -> Path:
    """F3D takes no loose maps for a glTF, so both programs get one that holds them, without lights or a camera."""
    model, maps = folder / "head.gltf", []
    for option, name in (("--texture-base-color", "color.jpg"), ("--texture-normal", "normal.jpg")):
        # Their rows run the other way, and F3D ignores the texture transform that would make up for it.
        ImageOps.flip(Image.open(data("characters/head") / name)).save(folder / name, quality=98)
        maps += [option, str(folder / name)]
    run(FIREFLY, "light", data("characters/head/head.glb"), *maps, "-o", model)
    gltf = json.loads(model.read_text())
    del gltf["cameras"], gltf["extensions"]
    for node in gltf["nodes"]:
        node.pop("camera", None)
        node.pop("extensions", None)
    model.write_text(json.dumps(gltf))
    return model


def main(output: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        columns = [
            beside_pymol(folder, data("molecules/3o5r.pdb"), "--representation cartoon"),
            beside_f3d(folder, data("anatomy/head_ct.nrrd"), "--iso skin --iso bone", "--volume"),
            beside_f3d(folder, data("objects/teaset/teaset.gltf"), "--goal product"),
            beside_f3d(folder, textured_head(folder)),
        ]
        strip = Image.new("RGB", (len(columns) * WIDTH, 2 * (HEIGHT + CAPTION)), BACKGROUND)
        font = ImageFont.truetype("DejaVuSans.ttf", 19)
        for column, cells in enumerate(columns):
            for row, (caption, file) in enumerate(cells):
                left, top = column * WIDTH, row * (HEIGHT + CAPTION)
                strip.paste(Image.open(file).convert("RGB").reduce(2), (left, top))
                ImageDraw.Draw(strip).text((left + WIDTH / 2, top + HEIGHT + CAPTION / 2), caption, INK, font, "mm")
        strip.save(output, quality=88, subsampling=0)


if __name__ == "__main__":
    main(sys.argv[1])
