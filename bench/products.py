"""The goal `product` on a white page: how true it is. Run by itself, it draws the blind comparisons' pictures."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from common import SQUARE, data_folder, firefly, name_of, print_heading, print_row
from fidelity import cell
from product_models import TUNED, UNTUNED, make, without_draco

SIZE = (480, 360)
PAGE = ("--background-color", "white")
PRODUCT = ("--goal", "product", *PAGE)


def run(folder: Path) -> None:
    print_heading("Products", "Model", "Colour error", "Lost outline", "Energy at the start", "Searched", "Solve, ms")
    rig = folder / "rig.json"
    for name, material in TUNED + UNTUNED:
        model = make(name, material, folder)
        report = firefly("light", model, *PRODUCT, *SQUARE, "-o", rig)
        score = firefly("score", model, *PRODUCT, *SQUARE, "--rig", rig)["score"]
        print_row(
            name_of(model) + "*" * ((name, material) in UNTUNED),
            cell(score["color_error"], 6),
            cell(score["lost_outline"], 0.02),
            *(f"{report['energy'][moment]:.2f}" for moment in ("start", "final")),
            f"{report['milliseconds']['solve']:.0f}",
        )


def draw_in_cycles(model: Path, report: dict[str, object], picture: Path, folder: Path) -> None:
    order = report | {
        "model": str(without_draco(model, folder)),
        "panorama": str(data_folder() / "environments/studio.hdr"),
        "size": SIZE,
        "is_white": "white" in model.name,
        "scratch": str(folder),
        "picture": str(picture),
    }
    script = Path(__file__).with_name("stock_studio.py")
    command = ["blender", "-b", "--factory-startup", "--python-exit-code", "1", "-P", script, "--", json.dumps(order)]
    subprocess.run(list(map(str, command)), check=True, capture_output=True, env=os.environ | {"PATH": "/usr/bin"})


def draw_rivals(folder: Path) -> None:
    """Leaves each product under the searched studio, the starting one and Cycles in three folders under build/products."""
    out = Path(__file__).resolve().parent.parent / "build" / "products"
    for rival in ("searched", "start", "cycles"):
        (out / rival).mkdir(parents=True, exist_ok=True)
    for name, material in TUNED + UNTUNED:
        model = make(name, material, folder)
        view, file = (model, *PRODUCT, "--resolution", "{},{}".format(*SIZE)), f"{name_of(model)}.png"
        report = firefly("light", *view, "-o", out / "searched" / file)
        firefly("light", *view, "--iterations", 0, "-o", out / "start" / file)
        if not (out / "cycles" / file).exists():
            draw_in_cycles(model, report, out / "cycles" / file, folder)
    print(f"The pictures are in {out}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        draw_rivals(Path(scratch))
