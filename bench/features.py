"""What lingering, area lights and changing colour do for a goal's energy."""

from statistics import mean

from common import SQUARE, data_folder, firefly, name_of, print_heading, print_row

MODELS = (
    "anatomy/skull.obj",
    "objects/bunny.obj",
    "objects/teaset/teaset.gltf",
    "characters/robot.glb",
    "molecules/1crn.pdb",
)
# The goal, its settings without the feature, and those with it.
FEATURES = {
    "Lingering": ("reveal", "iterations=56", "iterations=56 speed-range=2.5"),
    "Box": ("calm", "key-shape=disc", "key-shape=box"),
    "Strip": ("rim", "back-shape=disc", "back-shape=strip"),
    "Ring": ("even", "key-shape=disc", "key-shape=ring"),
    "Reflector": ("even", "lights=1", "lights=2 fill-shape=reflector"),
    "Changing colour": ("threatening", "key-warmth=0.3", "key-warmth=auto"),
}


def run() -> None:
    models = [data_folder() / name for name in MODELS]
    print_heading("Energy without and with a feature", "Feature", "Goal", *map(name_of, models), "Added gain")
    for feature, (goal, *settings) in FEATURES.items():
        cells, shares = [], []
        for model in models:
            plain, helped = (firefly("fly", model, "--goal", goal, "--set", own, *SQUARE)["energy"] for own in settings)
            cells.append(f"{plain['final']:.3f}, {helped['final']:.3f}")
            shares.append((plain["final"] - helped["final"]) / (plain["start"] - plain["final"]))
        print_row(feature, goal, *cells, f"{mean(shares):+.0%}")
