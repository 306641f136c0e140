"""Lighting by example: how far the key that is found lies from the true one, and what that costs."""

import json
import random
from collections.abc import Iterator
from itertools import product
from math import acos, atan2, cos, degrees, hypot, radians, sin
from pathlib import Path
from statistics import median
from typing import Any

from common import data_folder, firefly, name_of, print_heading, print_row
from PIL import Image, ImageOps

METHODS = ("fit", "paper")
MODELS = (
    "anatomy/skull.obj",
    "objects/igea.ply",
    "objects/bunny.obj",
    "characters/head/head.glb",
    "objects/armadillo.obj",
    "characters/robot.glb",
    "objects/avocado.glb",
    "molecules/1gax.pdb",
)
# Painted and patterned objects, and faces, that no network was trained on.
PAINTED = (
    "formats/duck/duck.dae",
    "characters/cesiumman.glb",
    "characters/kenney.fbx",
    "products/milktruck.glb",
    "products/mug.glb",
    "products/turtle_specgloss.glb",
    "products/sofa.glb",
    "objects/waterbottle.glb",
)
PLAIN = ("up/horse.ply", "up/egret.ply", "anatomy/brain.ply", "formats/cow.vtp")
FACES = ("objects/igea.ply", "products/mask.glb")
# The side of the picture that each portrait's key is on: model-labelled, by eye.
SIDES = {
    "astronaut.jpg": "left",
    "caravaggio.jpg": "left",
    "courbet.jpg": "left",
    "delacroix.jpg": "left",
    "monalisa.jpg": "left",
    "nadar_monet.jpg": "right",
    "rembrandt.jpg": "right",
    "vermeer_astronomer.jpg": "left",
    "vermeer_pearl.jpg": "left",
    "coloured/firefighter.jpg": "right",
    "coloured/sunlit.png": "right",
}
VIEW = ("--resolution", "400,400", "--camera-direction", "0,0,-1")


Reading = tuple[float, float]  # the error in degrees, and the confidence


def angle(a: list[float], b: list[float]) -> float:
    return degrees(acos(min(sum(x * y for x, y in zip(a, b, strict=True)) / hypot(*a) / hypot(*b), 1)))


def table(path: Path) -> list[list[str]]:
    return [line.split() for line in path.read_text().splitlines() if not line.startswith("#")]


def photo_sets() -> Iterator[tuple[str, list[tuple[list[object], list[float]]]]]:
    """Each set's name, and for each picture the arguments that name it and the true direction."""
    psm, yale = data_folder() / "photos/psm", data_folder() / "photos/yale"
    for name in ("gray", "cat", "buddha", "chrome"):
        mask = psm / name / f"{name}.mask.png"
        rows = table(psm / "lights.txt")
        yield (
            f"psm {name}, with its mask",
            [([psm / name / f"{name}.{row[0]}.png", "--photo-mask", mask], [*map(float, row[1:])]) for row in rows],
        )
    yield (
        "Yale faces, no mask",
        [([yale / row[0]], [*map(float, row[3:])]) for row in table(yale / "lights.txt") if float(row[5]) >= 0],
    )


def reading(truth: list[float], *arguments: object) -> Reading:
    report = firefly("analyze", *arguments)
    return angle(report["to_light"], truth), report["confidence"]


def median_error(readings: list[Reading]) -> str:
    return f"{median(error for error, _ in readings):.1f}°"


def print_photos() -> list[Reading]:
    print_heading(
        "Median angle between found and true key, in photos", "Set", "Pictures", "Default", "`--method paper`"
    )
    every = []
    for name, cases in photo_sets():
        default, paper = ([reading(truth, *photo, "--method", method) for photo, truth in cases] for method in METHODS)
        print_row(name, len(cases), median_error(default), median_error(paper))
        every += default
    return every


def print_unseen(folder: Path) -> list[Reading]:
    print_heading("The same in renders of unseen models, from several sides", "Model", "Pictures", "Median")
    chance, rig, picture, every = random.Random(7), folder / "true.json", folder / "example.png", []
    for kind, names, count in (("painted", PAINTED, 6), ("plain", PLAIN, 6), ("faces", FACES, 12)):
        readings = []
        for model in (data_folder() / name for name in names):
            for _ in range(count):
                truth = random_rig(chance)
                rig.write_text(json.dumps(truth))
                view = (*VIEW[: 4 if kind == "faces" else 2], f"--camera-azimuth-angle={chance.uniform(-45, 45)}")
                firefly("light", model, *view, "--rig", rig, "-o", picture)
                readings.append(reading(truth["lights"][0]["position"], picture))
            print_row(name_of(model), count, median_error(readings[-count:]))
        print_row(f"**All {kind}**", len(readings), median_error(readings))
        every += readings
    return every


def print_confidence(readings: list[Reading]) -> None:
    print_heading("Confidence, over all of those", "Confidence", "Readings", "Within 20°", "Median")
    for low, high in ((0, 0.6), (0.6, 0.8), (0.8, 1), (0.6, 1)):
        if chosen := [(error, confidence) for error, confidence in readings if low < confidence <= high]:
            share = sum(error < 20 for error, _ in chosen) / len(chosen)
            print_row(f"{low} to {high}", len(chosen), f"{share:.0%}", median_error(chosen))


def print_sides(folder: Path) -> None:
    print_heading("The key's azimuth in portraits", "Photo", "Side", "Read as", "Azimuth", "Mirrored", "Confidence")
    right = 0
    for name, side in SIDES.items():
        path = data_folder() / "photos" / name
        with Image.open(path) as photo:
            ImageOps.mirror(photo).save(folder / "mirrored.png", compress_level=1)
        reports = [firefly("analyze", picture) for picture in (path, folder / "mirrored.png")]
        own, mirrored = (degrees(atan2(report["to_light"][0], report["to_light"][2])) for report in reports)
        right += ((own > 0) == (side == "right")) + ((mirrored > 0) == (side == "left"))
        kind, confidence = reports[0]["subject"]["kind"], reports[0]["confidence"]
        print_row(name_of(path), side, kind, f"{own:.0f}°", f"{mirrored:.0f}°", f"{confidence:.2f}")
    print(f"\n{right} of {2 * len(SIDES)} sides are right.")


def random_rig(chance: random.Random) -> dict[str, Any]:
    azimuth, elevation, ratio = (
        radians(chance.uniform(-70, 70)),
        radians(chance.uniform(-20, 55)),
        2 ** chance.uniform(1, 3),
    )
    key = [cos(elevation) * sin(azimuth), sin(elevation), cos(elevation) * cos(azimuth)]
    lights = [
        {"role": "key", "position": key, "intensity": 0.75, "size_degrees": 8},
        {"role": "fill", "position": [chance.uniform(-0.6, 0.6), 0, 1], "intensity": 0.75 / ratio, "size_degrees": 12},
        {"role": "ambient", "type": "ambient", "intensity": 0.03},
    ]
    return {"format": "firefly-rig", "version": 2, "lights": lights}


def key_and_ratio(report: Any) -> tuple[list[float], float]:
    key, fill = report["lights"][:2]
    return key["to_light"], key["intensity"] / fill["intensity"]


def print_renders(folder: Path) -> None:
    print_heading(
        "A render, then `--match` of it: medians of four rigs",
        "Model",
        "Same model",
        "Key to fill",
        "Next model",
        "Paper: same",
        "Key to fill",
        "Next model",
    )
    chance, models, rig, picture = (
        random.Random(5),
        [data_folder() / name for name in MODELS],
        folder / "true.json",
        folder / "example.png",
    )
    every = []
    for model, other in zip(models, models[1:] + models[:1], strict=True):
        rows = []
        for _ in range(4):
            rig.write_text(json.dumps(random_rig(chance)))
            key, ratio = key_and_ratio(firefly("light", model, *VIEW, "--rig", rig, "-o", picture))
            row = []
            for method, target in product(METHODS, (model, other)):
                found, found_ratio = key_and_ratio(
                    firefly("light", target, *VIEW, "--match", picture, "--method", method)
                )
                row += [angle(found, key), abs(found_ratio / ratio - 1)] if target == model else [angle(found, key)]
            rows.append(row)
        print_medians(name_of(model), rows)
        every += rows
    print_medians("**All**", every)


def print_medians(name: str, rows: list[list[float]]) -> None:
    print_row(
        name,
        *(
            f"{median(column):.0%}" if i % 3 == 1 else f"{median(column):.1f}°"
            for i, column in enumerate(zip(*rows, strict=True))
        ),
    )


def print_costs(folder: Path) -> None:
    """Decoding is timed in a process that has libvips running, so that its start does not count."""
    print_heading(
        "Analysis beside decoding, at 1 megapixel: best of five, in ms", "Photo", "Decode", "Analyse", "Ratio"
    )
    for path in sorted((data_folder() / "photos").glob("*.jpg")):
        with Image.open(path) as photo:
            scale = (1e6 / (photo.width * photo.height)) ** 0.5
            photo.resize((round(photo.width * scale), round(photo.height * scale))).save(
                folder / "photo.jpg", quality=90
            )
        runs = [firefly("analyze", folder / "photo.jpg")["milliseconds"] for _ in range(5)]
        decode, analyze = (min(run[part] for run in runs) for part in ("decode", "analyze"))
        print_row(name_of(path), f"{decode:.1f}", f"{analyze:.1f}", f"{analyze / decode:.1f}")


def run(folder: Path) -> None:
    print_confidence(print_photos() + print_unseen(folder))
    print_sides(folder)
    print_renders(folder)
    print_costs(folder)
