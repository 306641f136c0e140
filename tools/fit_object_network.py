"""Trains the network that reads the key from a picture of an object, and writes src/studio/vision/object_weights.inc.

    apt-get download sweethome3d-furniture && dpkg -x sweethome3d-furniture_*.deb models
    python3 tools/fit_object_network.py build models

It needs PyTorch. Each example is mixed afresh from the renders of key_pictures.py: a key, weaker lights, a pattern of
paint, a tone curve and noise. One model in twelve is held back. Those give the error that is printed, and the two
numbers that turn the network's doubt into the chance of an error under 20 degrees.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import torch
from fitting import Array
from key_network import Views, chance, develop, fit, inputs_of, mix_lights, turned, uniform
from key_pictures import KEYS, object_renders
from torch import Tensor
from torch.nn import functional

SHAPES, SIDE, STEPS = 800, 80, 20000


def crop(pixels: Array) -> Tensor | None:
    """To the square round the subject, as the library does, with colours multiplied by coverage."""
    layers = torch.tensor(pixels, dtype=torch.float32).permute(0, 3, 1, 2)
    inside = (layers[0, 3] > 0.5).nonzero()
    if len(inside) < 450:
        return None
    low, high = inside.amin(0), inside.amax(0) + 1
    side = int((high - low).max()) + 4
    top, left = ((low + high - side) // 2 + SIDE).tolist()
    layers[:, :3] *= layers[:, 3:]
    square = functional.pad(layers, [SIDE] * 4)[..., top : top + side, left : left + side]
    return functional.interpolate(square, SIDE, mode="bilinear", antialias=True)


def shows_light(layers: Tensor) -> bool:
    """Whether the keys shade it differently. The side of a box only gets brighter or darker."""
    greys = functional.normalize(layers[:KEYS, :3].sum(1).flatten(1))
    return bool((greys @ greys.T).mean() < 0.9)


def gather(build: Path, root: Path) -> tuple[Views, Tensor]:
    """Also says which views are of generated shapes."""
    rows = []
    for number, (is_generated, pictures, keys) in enumerate(object_renders(build, root, SHAPES)):
        for layers, own_keys in zip(map(crop, pictures), keys, strict=True):
            if layers is not None and shows_light(layers):
                mask = layers[0, 3:]
                colors = (layers[:, :3] / mask.clamp(min=1e-3)).half()
                rows.append([colors, mask, *map(torch.tensor, (np.float32(own_keys), number % 12 == 5, is_generated))])
    *columns, kinds = map(torch.stack, zip(*rows, strict=True))
    return Views(*columns), kinds


def tilted(light: Tensor, mask: Tensor, keys: Tensor, is_free: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """A picture that is free is turned until its key is on a random side, more often above; any other, a little."""
    count = len(keys)
    sides = torch.atan2(20 + 27 * torch.randn(count), 45 * torch.randn(count))
    angles = torch.where(is_free, sides - torch.atan2(keys[:, 1], keys[:, 0]), 0.15 * torch.randn(count))
    layers, keys = turned(torch.cat([light * mask, mask], 1), keys, angles, 0.15, 0.1)
    return layers[:, :3] / layers[:, 3:].clamp(min=1e-3), layers[:, 3:], keys


def examples(views: Views, is_generated: Tensor, among: Tensor, paints: Tensor, count: int) -> tuple[Tensor, Tensor]:
    picks = among[torch.randint(len(among), (count,))]
    light, keys = mix_lights(views, picks)
    light += uniform(0, 0.3, count) * chance(0.4, count) * views.pictures[picks, KEYS]
    mask = views.masks[picks]
    few = count // 8  # have a rim
    behind = functional.avg_pool2d(mask[:few], 5, 1, 2).roll(torch.randint(-4, 5, (2,)).tolist(), (2, 3))
    light[:few] += (0.8 - behind).relu() * uniform(0, 1.5, few) * views.pictures[picks[:few], KEYS + 1]
    light, mask, keys = tilted(light, mask, keys, torch.rand(count) < torch.where(is_generated[picks], 0.8, 0.35))
    is_painted = uniform(0, 1, count) < torch.where(is_generated[picks], 0.35, 0.25).view(-1, 1, 1, 1)
    paint = paints[torch.randint(len(paints), (count,))] * is_painted * uniform(0.3, 1.3, count)
    light *= (paint + uniform(-0.9, 0.9, count, 3) * chance(0.6, count)).exp()
    loose = torch.lerp(torch.ones(1), mask, chance(0.25, count))  # such a mask takes in some of a dark backdrop
    shown = develop(light, mask)
    shown = torch.lerp(
        shown, shown * (1.5 - 0.5 * shown * shown), uniform(0, 1, count) * chance(0.4, count)
    )  # a shoulder
    return inputs_of(shown * loose, mask), keys


def main(build: str, root: str) -> None:
    views, is_generated = gather(Path(build), Path(root))
    fit("object", views, partial(examples, views, is_generated), STEPS)


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 3 else sys.exit(__doc__)
