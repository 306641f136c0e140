"""How true the default picture is, on the default background and on white (docs/methods.md)."""

from pathlib import Path

from common import SQUARE, data_folder, firefly, name_of, print_heading, print_row

PAGES = ((), ("--background-color", "white"))
BOUNDS = {"color_error": 6, "lost_outline": 0.02, "burnt_outline": 0.02, "burnt": 0.02}

# A model, and the colour that it is given unless it has its own.
TUNED = (
    ("objects/bunny.obj", "white"),
    ("objects/cadpart.stl", "#1030c0"),
    ("objects/igea.ply", "#555555"),
    ("objects/armadillo.obj", "#1e1e1e"),
    ("anatomy/brain.ply", "#b01818"),
    ("anatomy/skull.obj", "#f2f2f2"),
    ("molecules/3o5r.pdb", "white"),
    ("molecules/1gax.pdb", "#d03030"),
    ("characters/robot.glb", ""),
    ("products/shoe.glb", ""),
    ("up/bison.stl", "#1a1a1a"),
    ("characters/cesiumman.glb", ""),
)
UNSEEN = (
    ("up/horse.ply", "#f2f2f2"),
    ("up/egret.ply", "#e8c020"),
    ("anatomy/head_ct.nrrd", "#808080"),
    ("volumes/abdomen_ct.nii.gz", "#208040"),
    ("molecules/il2.pdb", "#2060e0"),
    ("products/mask.glb", ""),
    ("products/sofa.glb", ""),
    ("characters/fox.glb", ""),
)


def print_table(title: str, subjects: tuple[tuple[str, str], ...], folder: Path) -> None:
    print_heading(title, "Model", "Colour", "Colour error", "Lost outline", "Burnt outline", "Burnt")
    rig = folder / "rig.json"
    for name, color in subjects:
        scores = []
        for page in PAGES:
            view = (data_folder() / name, *(("--color", color) if color else ()), *page, *SQUARE)
            firefly("light", *view, "-o", rig)
            scores.append(firefly("score", *view, "--rig", rig)["score"])
        cells = (", ".join(cell(score[measure], bound) for score in scores) for measure, bound in BOUNDS.items())
        print_row(name_of(Path(name)), f"`{color}`" if color else "Its own", *cells)


def cell(value: float, bound: float) -> str:
    text = f"{value:.1%}" if bound < 1 else f"{value:.1f}"
    return f"**{text}**" if value > bound else text


def run(folder: Path) -> None:
    print_table("Fidelity", TUNED, folder)
    print_table("On models that no default was tuned on", UNSEEN, folder)
