"""The classic still methods beside `reveal`, by the measure of docs/methods.md."""

from pathlib import Path
from statistics import geometric_mean, mean

from common import SQUARE, firefly, print_heading, print_row, speed_models
from shape import score

GOALS = ("headlight", "three-point", "lightkit", "entropy", "perceptual", "wambecke", "reveal")


def run(folder: Path) -> None:
    print_heading(
        "Still methods: means over eight models", "Goal", "Hidden shape", "Mean L*", "Lost", "False edges", "Solve, ms"
    )
    rig = folder / "classic.json"
    for goal in GOALS:
        scores, times = [], []
        for model in speed_models():
            times.append(firefly("light", model, "--clay", "--goal", goal, "-o", rig, *SQUARE)["milliseconds"]["solve"])
            scores.append(score(model, rig))
        hidden, lightness, lost, false = (
            mean(own[name] for own in scores) for name in ("hidden_shape", "mean_lightness", "lost", "false_edges")
        )
        print_row(
            f"`{goal}`",
            f"{hidden:.1%}",
            f"{lightness:.0f}",
            f"{lost:.1%}",
            f"{false:.1%}",
            f"{geometric_mean(times):.0f}",
        )
