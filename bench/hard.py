"""Hidden shape in the places where a stock rig fails."""

from pathlib import Path

from common import SQUARE, data_folder, firefly, print_heading, print_row
from shape import path_guards, score, stock_circle

FRONT = ("--camera-direction", "0,0,-1")
CASES = {
    "Ligand pocket, 3o5r": ("molecules/3o5r.pdb", "--focus", "FK5", "--within", 5),
    "Ligand pocket, 3sn6": ("molecules/3sn6.pdb", "--focus", "P0G", "--within", 5),
    "Left eye socket, skull": ("anatomy/skull.obj", *FRONT, "--spot", "0.37,0.44,0.11"),
    "Right eye socket, skull, turned": ("anatomy/skull.obj", "--spot", "0.54,0.44,0.11"),
    "Penny": ("objects/penny.glb",),
    "Monkey's head in the Cornell box": ("objects/cornell.glb", "--focus", "suzanne.000"),
}


def run(folder: Path) -> None:
    print_heading(
        "Hidden shape where a stock rig fails",
        "Case",
        "`fly`",
        "Stock circle",
        "Ratio",
        "Pulse",
        "False edges",
        "Guards broken",
    )
    rig = folder / "hard.json"
    for name, (file, *view) in CASES.items():
        model = data_folder() / str(file)
        report = firefly("fly", model, "--clay", "--frames", 128, "-o", rig, *SQUARE, *view)
        found = score(model, rig, *view)
        stock = stock_circle(model, rig, found["mean_lightness"], *view)
        blind = stock_circle(model, rig, found["mean_lightness"], *view, distance=10) if "box" in name else None
        guards = path_guards(report) | {"lightness": 50 <= found["mean_lightness"] <= 80, "lost": found["lost"] <= 0.03}
        print_row(
            name,
            f"{found['hidden_shape']:.1%}",
            ", ".join(f"{circle['hidden_shape']:.1%}" for circle in (stock, blind) if circle),
            ", ".join(f"{found['hidden_shape'] / circle['hidden_shape']:.2f}" for circle in (stock, blind) if circle),
            f"{found['pulse']:.1f}",
            f"{found['false_edges']:.1%} ({stock['false_edges']:.1%})",
            ", ".join(guard for guard, holds in guards.items() if not holds) or "none",
        )
