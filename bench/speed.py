"""Speed-up over the direct method, and the share of the exact search's gain that it keeps."""

import json
from pathlib import Path
from statistics import median
from typing import Any

from common import BIN, SQUARE, column_means, firefly, label, print_heading, print_row, probe, run_json, speed_models

GOALS = ("reveal", "balanced", "even", "detail")
OTHER_GOALS = ("dramatic", "threatening", "calm", "still-life", "raking", "rim")
CLASSIC_GOALS = ("headlight", "three-point", "lightkit", "entropy", "perceptual", "wambecke")
ALL_GOALS = GOALS + OTHER_GOALS + CLASSIC_GOALS
EXACT_SEEDS = range(1, 9)
TIMED_RUNS = 7
# Exact searches take an hour. They are kept by their starting energy, which changes with the goal or the samples.
KEPT = BIN.parent / "exact-energies.json"


def fly(model: Path, goal: str, *more: object) -> Any:
    return firefly("fly", model, "--goal", goal, *SQUARE, *more)


def best_exact_energy(model: Path, goal: str, start: float) -> float:
    kept = json.loads(KEPT.read_text()) if KEPT.exists() else {}
    key = f"{model.name} {goal} {start}"
    if key not in kept:
        kept[key] = [fly(model, goal, "--exact", "--seed", seed)["energy"]["final"] for seed in EXACT_SEEDS]
        KEPT.write_text(json.dumps(kept, indent=1))
    return float(min(kept[key]))


def print_gains() -> None:
    print_heading("Share of the best exact gain: default seed (least of eight seeds)", "Model", *GOALS)
    rows = []
    for model in speed_models():
        shares = []
        for goal in GOALS:
            energies = [fly(model, goal, "--seed", seed)["energy"] for seed in EXACT_SEEDS]
            start = energies[0]["start"]
            gain = start - best_exact_energy(model, goal, start)
            shares.append([(start - energy["final"]) / gain for energy in energies])
        rows.append([by_seed[0] for by_seed in shares])
        print_row(label(model), *(f"{by_seed[0]:.1%} ({min(by_seed):.1%})" for by_seed in shares))
    print_row("Geometric mean", *(f"**{mean:.1%}**" for mean in column_means(rows)))


def print_times() -> None:
    """Each solve is the first in its process, with cold caches and fresh pages."""
    print_heading("Direct cost in seconds; solve (and search) in milliseconds", "Model", "Direct", *GOALS)
    rows, others = [], []
    for model in speed_models():
        direct = probe("direct", model)["seconds"]
        runs = [[fly(model, goal)["milliseconds"] for _ in range(TIMED_RUNS)] for goal in GOALS]
        others.append([1000 * direct / fly(model, goal)["milliseconds"]["solve"] for goal in ALL_GOALS[len(GOALS) :]])
        times = [[median(run[part] for run in of_goal) for of_goal in runs] for part in ("solve", "search")]
        rows.append([1000 * direct / time for time in times[0] + times[1]])
        print_row(label(model), f"{direct:.1f}", *(f"{a:.1f} ({b:.1f})" for a, b in zip(*times, strict=True)))
    means = column_means(rows)
    pairs = zip(means[: len(GOALS)], means[len(GOALS) :], strict=True)
    print_row("Speed-up, geometric mean", "", *(f"**{solve:.0f}** ({search:.0f})" for solve, search in pairs))
    print_heading(
        "Speed-up of the other goals' solve, from one run on each model",
        *(f"`{goal}`" for goal in ALL_GOALS[len(GOALS) :]),
    )
    print_row(*(f"{mean:.0f}" for mean in column_means(others)))


def print_kernel() -> None:
    found = run_json(BIN / "firefly-bench-kernel")
    limits = (f"{found['operations']} operations alone", f"{found['bytes']} bytes alone")
    print_heading(f"Nanoseconds for 16 samples and one light, with {found['width']}", "Shading", *limits)
    print_row(*(f"{found[part]:.1f}" for part in ("shade", "compute", "move")))
