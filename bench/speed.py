"""Speed-up over the direct method, and the share of the exact search's gain that it keeps."""

import json
from pathlib import Path
from statistics import median
from typing import Any

from common import (
    BIN,
    SQUARE,
    column_means,
    data_folder,
    firefly,
    name_of,
    print_heading,
    print_row,
    probe,
    run_json,
)

PAPER_GOALS = ("balanced", "even", "detail")
OTHER_GOALS = ("dramatic", "threatening", "calm", "still-life", "raking", "rim")
CLASSIC_GOALS = ("headlight", "three-point", "lightkit", "entropy", "perceptual", "wambecke")
STILL_GOALS = ("product", "collage")
ALL_GOALS = ("reveal", *PAPER_GOALS, *OTHER_GOALS, *CLASSIC_GOALS)

# A slender subject covers under a fifth of the picture, so the direct method has few rays to trace.
TUNED = ("objects/igea.ply", "objects/bunny.obj", "molecules/1gax.pdb", "characters/cesiumman.glb")
HELD_OUT_ROUND = ("anatomy/head_ct.nrrd", "molecules/1aki.gro", "formats/bison.off")
HELD_OUT_SLENDER = ("up/egret.ply", "up/airliner.obj", "characters/kenney.fbx")
GROUPS = {"Tuned on": TUNED, "Held out, round": HELD_OUT_ROUND, "Held out, slender": HELD_OUT_SLENDER}
FEW = (TUNED[1], HELD_OUT_SLENDER[1])

PAPER_CIRCLE = "key.azimuth=-30 key.elevation=13.1 start-cone=25"
TIMED_RUNS = 7
# An exact search takes a quarter of a minute. They are kept by their start, which changes with the goal or the samples.
KEPT = BIN.parent / "exact-energies.json"


def fly(model: Path, goal: str, *more: object) -> Any:
    return firefly("fly", model, "--goal", goal, *SQUARE, *more)


def exact_energy(model: Path, goal: str, start: float) -> float:
    kept = json.loads(KEPT.read_text()) if KEPT.exists() else {}
    key = f"{model.name} {goal} from {start}"
    if key not in kept:
        kept[key] = fly(model, goal, "--exact")["energy"]["final"]
        KEPT.write_text(json.dumps(kept, indent=1))
    return float(kept[key])


def circle_energy(model: Path) -> float:
    """`reveal` starts from a ring of its own. The paper's circle gets other lights that are searched for it, and the
    better of the paper's distance and the goal's: both make the gain smaller."""
    circles = (PAPER_CIRCLE, PAPER_CIRCLE + " key.distance=3")
    return float(min(fly(model, "reveal", "--iterations", 0, "--set", each)["energy"]["final"] for each in circles))


def print_gains() -> None:
    print_heading("Energy of a moving `reveal`", "Model", "The paper's circle", "Default", "`--exact`", "Share of gain")
    for group, names in GROUPS.items():
        shares = []
        for model in (data_folder() / name for name in names):
            circle, found = circle_energy(model), fly(model, "reveal")["energy"]
            energies = (circle, found["final"], exact_energy(model, "reveal", found["start"]))
            shares.append([(circle - energies[1]) / (circle - energies[2])])
            print_row(name_of(model), *(f"{energy:.3f}" for energy in energies), f"{shares[-1][0]:.1%}")
        print_row(group, "", "", "", f"**{column_means(shares)[0]:.1%}**")


def print_paper_gains() -> None:
    print_heading("Share of the exact search's gain", "Model", *(f"`{goal}`" for goal in PAPER_GOALS))
    for model in (data_folder() / name for name in FEW):
        found = {goal: fly(model, goal)["energy"] for goal in PAPER_GOALS}
        shares = (
            (energy["start"] - energy["final"]) / (energy["start"] - exact_energy(model, goal, energy["start"]))
            for goal, energy in found.items()
        )
        print_row(name_of(model), *(f"{share:.1%}" for share in shares))


def milliseconds(command: str, model: Path, goal: str, run_count: int = TIMED_RUNS) -> tuple[float, float]:
    """Of the solve and its search. Each is the first in its process, with cold caches and fresh pages."""
    runs = [firefly(command, model, "--goal", goal, *SQUARE)["milliseconds"] for _ in range(run_count)]
    return median(run["solve"] for run in runs), median(run["search"] for run in runs)


def print_times() -> None:
    columns = ("Direct, s", "`solve`, ms", "`search`, ms", "Speed-up of `solve`", "Of `search`", "Still, ms", "Ratio")
    print_heading("A moving `reveal` beside the direct method, and a still one beside that", "Model", *columns)
    for group, names in GROUPS.items():
        rows = []
        for model in (data_folder() / name for name in names):
            direct = probe("direct", model)["seconds"]
            (solve, search), (still, _) = (milliseconds(command, model, "reveal") for command in ("fly", "light"))
            rows.append([1000 * direct / solve, 1000 * direct / search, still / solve])
            times = (f"{time:.1f}" for time in (direct, solve, search))
            print_row(
                name_of(model), *times, *(f"{up:.0f}" for up in rows[-1][:2]), f"{still:.1f}", f"{rows[-1][2]:.2f}"
            )
        *ups, ratio = column_means(rows)
        print_row(group, "", "", "", *(f"**{up:.0f}**" for up in ups), "", f"**{ratio:.2f}**")


def print_goal_times() -> None:
    models = [data_folder() / name for name in FEW]
    print_heading("Solve in milliseconds: moving, and still", "Goal", *(name_of(model) for model in models))
    for goal in (*ALL_GOALS, "soft", *STILL_GOALS):
        commands = ("light",) if goal in STILL_GOALS else ("fly", "light")
        cells = (", ".join(f"{milliseconds(each, model, goal, 3)[0]:.0f}" for each in commands) for model in models)
        print_row(f"`{goal}`", *cells)


def print_kernel() -> None:
    found = run_json(BIN / "firefly-bench-kernel")
    limits = (f"{found['operations']} operations alone", f"{found['bytes']} bytes alone")
    print_heading(f"Nanoseconds for 16 samples and one light, with {found['width']}", "Shading", *limits)
    print_row(*(f"{found[part]:.1f}" for part in ("shade", "compute", "move")))
