"""Trains the network that reads the key from a picture of a face, and writes src/studio/vision/face_weights.inc.

    python3 tools/fit_face_network.py build head.glb color.jpg

It needs PyTorch. The inputs are Lee Perry-Smith's head scan and its colour map (CC BY 3.0). The scan is warped into many
heads, and each example paints one afresh: skin, eyes, brows, lips, a beard, hair and a backdrop. No photo is used. One
head in twelve is held back, as in fit_object_network.py.
"""

import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import torch
from fit_face_template import Indices, align, read_scan, source_bumps
from fitting import Array
from key_network import Views, chance, develop, fit, inputs_of, mix_lights, turned, uniform
from key_pictures import KEYS, Renderer, random, random_lights
from torch import Tensor
from torch.nn import functional

HEADS, VIEWS, SIDE, STEPS = 300, 4, 64, 9000
PIVOT, HALF_SIDE, RADII = np.array([0, -31, -25]), 86, (72, 82)  # millimetres, as in key_network.c
AXIS = (torch.arange(SIDE) + 0.5 - SIDE / 2) * (2 * HALF_SIDE / SIDE)


def warped(points: Array, triangles: Indices) -> Array:
    """Smoothed, as a younger face is, then pushed about on both sides alike, with another size of nose."""
    neighbours = np.bincount(triangles.ravel(), minlength=len(points))[:, None].clip(1)
    for _ in range(random.choice([0, 0, 2, 5, 10])):
        sums = np.zeros_like(points)
        np.add.at(sums, triangles, points[triangles].mean(1, keepdims=True))
        points = sums / neighbours
    folded, moved = np.column_stack([abs(points[:, 0]), points[:, 1:]]), points.copy()
    front = folded[(folded[:, 2] > -60) & (folded[:, 1] > -120)]
    for width in random.uniform(9, 45, 16):
        push = np.exp(-(((folded - random.choice(front)) / width) ** 2).sum(1, keepdims=True) / 2)
        push = push * random.normal(0, 0.13 * width, 3) * [0.7, 0.5, 1]
        push[:, 0] *= np.tanh(points[:, 0] / 15)
        moved += push
    nose = np.exp(-(((points - [0, -28, 20]) / [14, 20, 25]) ** 2).sum(1, keepdims=True) / 2)
    moved += nose * (points - [0, -28, -5]) * random.uniform(-0.3, 0.25, 3)
    return np.array(moved * random.uniform([0.88, 0.92, 0.85], [1.06, 1.06, 1.15]))


def random_view() -> Array:
    """The crop misses the face by as much as a fitted pose may."""
    yaw, pitch, roll = random.normal(0, [random.choice([0.15, 0.5, 1.0]), 0.17, 0.17]).clip(-1.5, 1.5)
    back = np.array([np.sin(yaw) * np.cos(pitch), np.sin(pitch), np.cos(yaw) * np.cos(pitch)])
    right = np.array([np.cos(yaw), 0, -np.sin(yaw)])
    up = np.cos(roll) * np.cross(back, right) + np.sin(roll) * right
    return np.array(
        [*back, *up, *(PIVOT + random.normal(0, [4.5, 4.5, 8])), 0, HALF_SIDE * np.exp(random.normal(0, 0.09))]
    )


def place_map(corners: Array, scanned: Array, view: Array) -> Tensor:
    """Where on the scan each pixel lies, from points scattered over the triangles that face the camera."""
    back, up = view[:3], view[3:6]
    is_front = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) @ back > 0
    shares = random.dirichlet([1, 1, 1], 24)
    points, places = ((shares @ values[is_front]).reshape(-1, 3) for values in (corners - view[6:9], scanned))
    pixels = np.floor((points @ np.column_stack([-up, np.cross(up, back)]) / view[10] + 1) * SIDE / 2).astype(int)
    order = np.argsort(points @ back)
    order = order[((pixels[order] >= 0) & (pixels[order] < SIDE)).all(1)]
    found = np.zeros((SIDE, SIDE, 4))
    found[tuple(pixels[order].T)] = np.column_stack([places[order], np.ones(len(order))])
    sharp = torch.tensor(found, dtype=torch.float32).permute(2, 0, 1)
    filled = sharp + 0.01 * functional.avg_pool2d(sharp, 5, 1, 2)
    return filled[:3] / filled[3:].clamp(min=1e-9)


def gather(build: Path, scan: Path, color_map: Path) -> tuple[Views, Tensor]:
    """Also gives each view's map of places."""
    points, normals, uv, triangles = read_scan(scan)
    points = align(points, normals, source_bumps())[0]
    rest = "".join(f"vt {u:.4f} {v:.4f}\n" for u, v in uv) + "s 1\n"
    rest += "".join(f"f {a}/{a} {b}/{b} {c}/{c}\n" for a, b, c in triangles + 1)
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        renderer = Renderer(build)
        shutil.copyfile(color_map, folder / "color.jpg")
        for number in range(HEADS):
            head, views = warped(points, triangles), np.array([random_view() for _ in range(VIEWS)])
            skin = random.choice(["Kd 1 1 1\nmap_Kd color.jpg", "Kd 0.6 0.4 0.3", "Kd 0.3 0.2 0.15"])
            (folder / "head.mtl").write_text(f"newmtl skin\n{skin}\nPr {random.uniform(0.35, 0.9)}\n")
            vertices = "v %.2f %.2f %.2f\n" * len(head) % tuple(head.ravel().tolist())
            (folder / "head.obj").write_text("mtllib head.mtl\nusemtl skin\n" + vertices + rest)
            lights = np.array([random_lights() for _ in views])
            lights[:, :2, 1] = abs(lights[:, :2, 1])  # most portraits are lit from above
            lights[:, :KEYS, 3] = random.choice([0, 3, 7, 12, 20, 32], (VIEWS, KEYS))
            pictures = renderer.draw(folder / "head.obj", views, lights)
            if pictures is None:
                raise SystemExit(f"{scan} could not be drawn")
            for view, pixels, keys in zip(views, pictures, lights[:, :KEYS] * [1, 1, 1, np.pi / 180], strict=True):
                layers = torch.tensor(pixels, dtype=torch.float32).permute(0, 3, 1, 2)
                layers = functional.interpolate(layers, SIDE, mode="bilinear", antialias=True)
                places = place_map(head[triangles], points[triangles], view)
                facts = torch.tensor(keys, dtype=torch.float32), torch.tensor(number % 12 == 5)
                rows.append([layers[:, :3].half(), layers[0, 3:], *facts, places])
    *columns, places = map(torch.stack, zip(*rows, strict=True))
    return Views(*columns), places


def face_paint(places: Tensor, grain: Tensor) -> Tensor:
    """Logarithms, over the skin's."""
    count = len(places)
    between, sometimes = partial(uniform, count=count), partial(chance, count=count)
    side, y, z = places.split(1, 1)
    x = side.abs()

    def oval(at_x: Tensor | float, at_y: Tensor | float, width: Tensor | float, height: Tensor | float) -> Tensor:
        return ((x - at_x) / width).square() + ((y - at_y) / height).square()

    def patch(squared: Tensor) -> Tensor:
        return (1.5 - squared).clamp(0, 1)

    eye, iris = patch(oval(31, -2, 12, between(2.5, 6))), patch(oval(31, -2, between(4.5, 7), 5))
    grey = eye * sometimes(0.85) * torch.lerp(between(-0.9, 0.6), between(-3, -1), iris)
    grey -= patch(oval(32, between(10, 20) - ((x - 33) / 12).square(), 18, between(2, 5.5))) * between(0, 2.2)
    grey -= patch(oval(31, 3, 14, 2.5)) * between(0, 1.6) + (-oval(29, 0, 22, 14)).exp() * between(-0.1, 0.6)
    grey -= patch(8 * (oval(32, -3, 24, 17) - 1).abs()) * between(0, 2.5) * sometimes(0.08)  # spectacles
    grey += patch(oval(0, -68, between(14, 26), 3.5)) * between(-2.5, 0.8) * sometimes(0.4)  # an open mouth
    lips = patch(oval(0, -69, between(17, 26), between(5, 10)))
    red = lips * between(0, 1.1) + (-oval(42, -33, 22, 20)).exp() * between(0, 0.8) ** 2
    beard = ((between(-52, -45) + between(-0.2, 0.5) * (x - 25).relu() - y) / 5).clamp(0, 1) * (1 - lips)
    beard *= ((between(20, 110) - x) / 8).clamp(0, 1) * torch.lerp(torch.ones(1), (y > -67).float(), sometimes(0.2))
    hairline = between(22, 85) + between(-0.35, 0.35) * side - (x / between(7, 14)).square()
    hair = ((torch.maximum(y - hairline, between(-110, -28) - z) + 4 * grain) / between(3, 12)).clamp(0, 1)
    strands = (
        between(-3.2, 0.5) + between(0.1, 0.6) * grain + between(-0.4, 0.4) * torch.tensor([1, 0, -1]).view(3, 1, 1)
    )
    cover = torch.maximum(hair, beard * sometimes(0.35) * between(0.3, 1.5).clamp(max=1))
    paint = torch.lerp(grey - red * torch.tensor([0.2, 1, 0.8]).view(3, 1, 1), strands, cover)
    brim = ((y - between(-5, 45)) / between(6, 20)).clamp(0, 1) * between(0.5, 2.5) * sometimes(0.08)  # its shadow
    return (paint - brim) * sometimes(0.88)  # a statue has no paint


def examples(views: Views, places: Tensor, among: Tensor, paints: Tensor, count: int) -> tuple[Tensor, Tensor]:
    picks = among[torch.randint(len(among), (count,))]
    light, keys = mix_lights(views, picks)
    light += uniform(0, 0.3, count) * chance(0.3, count) * views.pictures[picks, KEYS + int(torch.randint(2, ()))]
    is_two_sided = chance(0.15, count) * (keys[:, 2] < 0.5).view(-1, 1, 1, 1)  # a painter fills a raking key strongly
    light += uniform(0.1, 0.4, count) * is_two_sided * views.pictures[picks, KEYS]
    light = torch.lerp(light, functional.avg_pool2d(light, 3, 1, 1), uniform(0, 0.8, count))  # as skin scatters it
    pattern = paints[torch.randint(len(paints), (count,))]
    grain = functional.interpolate(torch.randn(count, 1, 24, 40), SIDE, mode="bilinear")
    level = light.mean((1, 2, 3), keepdim=True)
    light *= (
        face_paint(places[picks], grain) + pattern * uniform(0, 0.6, count) ** 2 + grain * uniform(0, 0.12, count)
    ).exp()
    layers, keys = turned(torch.cat([light, views.masks[picks]], 1), keys, 0.12 * torch.randn(count), 0.06, 0.05)
    light, head = layers[:, :3], layers[:, 3:]
    backdrop = level * (pattern.flip(0) + uniform(-4, 2, count) + uniform(-0.5, 0.5, count, 3)).exp()
    light = torch.lerp(backdrop, light, head) * (uniform(-0.6, 0.6, count, 3) * chance(0.7, count)).exp()
    mask = ((AXIS / RADII[0]).square() + (AXIS[:, None] / RADII[1]).square() < 1).float()
    is_cut = (AXIS.abs() > uniform(46, 70, count)) | (AXIS[:, None].abs() > uniform(55, 80, count))
    mask = mask * (1 - is_cut * chance(0.2, count))  # a photo may end at the cheeks
    return inputs_of(develop(light, mask), mask), keys


def main(build: str, scan: str, color_map: str) -> None:
    views, places = gather(Path(build), Path(scan), Path(color_map))
    fit("face", views, partial(examples, views, places), STEPS)


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 4 else sys.exit(__doc__)
