"""Local lights against VTK's LightKit and against `reveal`, with the guards of docs/methods.md."""

from pathlib import Path
from typing import Any

from common import BIN, SQUARE, column_means, data_folder, firefly, name_of, print_heading, print_row
from hard import CASES
from lightkit import score_lightkit
from peers import whole_process
from shape import LEAST_RATIO, score

TUNED = (
    "anatomy/skull.obj",
    "anatomy/brain.ply",
    "objects/igea.ply",
    "objects/armadillo.obj",
    "objects/cadpart.stl",
    "molecules/1crn.pdb",
)
UNTUNED = (
    "products/mask.glb",
    "anatomy/head_ct.nrrd",
    "characters/fox.glb",
    "products/shoe.glb",
    "characters/kenney.fbx",
    "molecules/1aki.gro",
)


def clay_score(model: Path, goal: str, rig: Path, *view: object) -> Any:
    firefly("light", model, "--clay", "--goal", goal, "-o", rig, *SQUARE, *view)
    return score(model, rig, *view)


def broken_guards(found: Any, reveal: Any, false_edges: float) -> list[str]:
    guards = {
        "lightness": 50 <= found["mean_lightness"] <= 80,
        "lost": found["lost"] <= 0.03,
        "false edges": found["false_edges"] <= false_edges + 0.02,
        "blotches": found["blotches"] <= reveal["blotches"] + 0.1,
        "outline": max(found["lost_outline"], found["burnt_outline"]) <= 0.02,
    }
    return [name for name, holds in guards.items() if not holds]


def print_shape(folder: Path) -> None:
    columns = ("`reveal`", "`collage`", "Blotches above `reveal`", "Colour error", "Guards broken")
    print_heading("Local lights: hidden shape over LightKit's", "Model", *columns)
    rows, rig = [], folder / "rig.json"
    for name in TUNED + UNTUNED:
        model = data_folder() / name
        lightkit = score_lightkit(model, folder)
        reveal, found = (clay_score(model, goal, rig) for goal in ("reveal", "collage"))
        firefly("light", model, "--color", "#c0603c", "--goal", "collage", "-o", rig, *SQUARE)
        colored = firefly("score", model, "--color", "#c0603c", "--rig", rig, *SQUARE)["score"]
        rows.append([max(each["hidden_shape"] / lightkit["hidden_shape"], LEAST_RATIO) for each in (reveal, found)])
        print_row(
            name_of(model) + ("" if name in TUNED else "*"),
            *(f"{ratio:.2f}" for ratio in rows[-1]),
            f"{100 * (found['blotches'] - reveal['blotches']):.0f}",
            f"{colored['color_error']:.1f}",
            ", ".join(broken_guards(found, reveal, lightkit["false_edges"])) or "none",
        )
    print_row("Geometric mean", *(f"**{mean:.3f}**" for mean in column_means(rows)), "", "", "")


def print_hard_cases(folder: Path) -> None:
    print_heading("Local lights in the hard cases", "Case", "`reveal`", "`collage`", "Ratio", "Guards broken")
    for name, (file, *view) in CASES.items():
        model = data_folder() / str(file)
        reveal, found = (clay_score(model, goal, folder / "rig.json", *view) for goal in ("reveal", "collage"))
        print_row(
            name,
            *(f"{each['hidden_shape']:.1%}" for each in (reveal, found)),
            f"{found['hidden_shape'] / reveal['hidden_shape']:.2f}",
            ", ".join(broken_guards(found, reveal, reveal["false_edges"])) or "none",
        )


def print_times(folder: Path) -> None:
    sizes = ("1280,960", "512,512")
    print_heading("Local lights: milliseconds for a whole process, and over `reveal`'s", "Model", *sizes)
    for name in TUNED + UNTUNED:
        model, cells = data_folder() / name, []
        for size in sizes:
            command = (BIN / "firefly", "light", model, "--resolution", size, "-o", folder / "picture.png", "--goal")
            reveal, collage = (
                min(whole_process(*command, goal)[0] for _ in range(3)) for goal in ("reveal", "collage")
            )
            cells.append(f"{collage:.0f} ({collage / reveal:.2f})")
        print_row(name_of(model), *cells)
