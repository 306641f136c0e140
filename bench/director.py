"""The director: recovery after a turn, a walk that never stops, and what the host's thread pays."""

from statistics import mean
from typing import Any

from common import BIN, data_folder, print_heading, print_row, run_json

TUNED = ("anatomy/skull.obj", "objects/bunny.obj", "molecules/1gax.pdb", "objects/cadpart.stl")
HELD_OUT = ("objects/armadillo.obj", "characters/head/head.glb", "molecules/3sn6.pdb", "objects/waterbottle.glb")
WALKS = (("characters/robot.glb", "Walking"), ("characters/fox.glb", "Walk"), ("characters/cesiumman.glb", "0"))


def live(command: str, model: str, *more: str) -> Any:
    return run_json(BIN / "firefly-bench-live", command, data_folder() / model, *more)


def microseconds(times: list[float]) -> str:
    return " / ".join(f"{1e6 * time:.0f}" for time in times)


def print_recovery() -> None:
    columns = ("Turns", "Carried", "Recovered", "At 95% or more", "Time against a fresh solve")
    print_heading("Recovery after a camera turn", "Goal", "Models", *columns)
    for goal in ("reveal", "balanced", "even", "detail"):
        for label, models in (("tuned", TUNED), ("held out", HELD_OUT)):
            turns = [turn for model in models for turn in live("recovery", model, goal) if turn["carried"] <= 0.9]
            if turns:
                print_row(
                    goal,
                    label,
                    len(turns),
                    *(f"{mean(turn[share] for turn in turns):.1%}" for share in ("carried", "recovered")),
                    sum(turn["recovered"] >= 0.95 for turn in turns),
                    f"{mean(turn['seconds'] / turn['fresh_seconds'] for turn in turns):.2f}",
                )


def print_walks() -> None:
    columns = ("Gain", "Cores", "Update during a search", "Update that starts one", "New pose", "Idle, ms")
    print_heading("A walk under an orbiting camera; microseconds as median / 99% / worst", "Model", "Goal", *columns)
    for model, clip in WALKS:
        for goal in ("reveal", "dramatic"):
            walk = live("walk", model, goal, clip)
            times = (microseconds(walk[call]) for call in ("searching", "starting", "posing"))
            idle = f"{1e3 * abs(walk['idle_seconds']):.2f}"
            share = mean(own for own, _ in walk["gains"]) / mean(fresh for _, fresh in walk["gains"])
            print_row(model.split("/")[1], goal, f"{share:.1%}", f"{walk['cores']:.2f}", *times, idle)


def print_steps() -> None:
    print_heading("Without threads, on a budget of 2,000 microseconds a frame", "Model", "Median / 99% / worst")
    for model in ("characters/robot.glb", "anatomy/skull.obj", "molecules/1gax.pdb"):
        print_row(model.split("/")[1], microseconds(live("steps", model, "reveal")["steps"]))
