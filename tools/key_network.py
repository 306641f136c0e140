"""What fit_object_network.py and fit_face_network.py share: the network of key_network.c, and its training."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from fitting import ROOT
from key_pictures import KEYS
from torch import Tensor, nn
from torch.nn import functional

SIDE, BATCH = 64, 64
LAYERS = ((16, 2), (32, 2), (32, 1), (48, 2), (48, 1), (64, 2), (64, 1))  # the channels and stride of each 3 x 3
LUMINANCE = torch.tensor([0.2126, 0.7152, 0.0722]).view(1, 3, 1, 1)


Examples = Callable[[Tensor, Tensor, int], tuple[Tensor, Tensor]]  # from views' numbers, paints and a count


class Views(NamedTuple):
    pictures: Tensor  # views x lights x 3 x SIDE x SIDE, linear
    masks: Tensor
    keys: Tensor  # views x KEYS x a direction, and optionally a size in radians
    is_held_back: Tensor


def uniform(low: float, high: float, count: int, channels: int = 1) -> Tensor:
    return low + (high - low) * torch.rand(count, channels, 1, 1)


def chance(share: float, count: int) -> Tensor:
    return (uniform(0, 1, count) < share).float()


def patterns(count: int) -> Tensor:
    """Logarithms of paint: patches, spots, stripes, lines and mottling, in layers."""
    paint, axis = torch.zeros(count, 3, SIDE, SIDE), torch.linspace(-1, 1, SIDE)
    for cells, share in ((3, 0.5), (5, 0.4), (9, 0.3), (16, 0.25), (30, 0.25)):
        noise = functional.interpolate(torch.randn(count, 1, cells, cells), SIDE, mode="bicubic")
        ramp = uniform(-2, 2, count) * axis + uniform(-2, 2, count) * axis[:, None]
        noise = torch.lerp(noise, ramp + 0.2 * noise, chance(0.25, count))
        edge = (noise - uniform(0, 1.3, count)) * uniform(40, 120, count) / cells
        stripes = torch.sin(noise * uniform(3, 9, count)) * 4
        kind = uniform(0, 1, count)
        cover = torch.where(kind < 0.65, edge, torch.where(kind < 0.75, stripes, 2.5 - edge.abs())).sigmoid()
        cover = torch.where(kind > 0.87, 0.15 * noise, cover)
        color = uniform(-2.4, 1.2, count) + uniform(-1, 1, count, 3) * chance(0.75, count)
        paint = torch.lerp(paint, color, cover.clamp(-0.3, 1) * chance(share, count))
    return paint


def inputs_of(shown: Tensor, mask: Tensor) -> Tensor:
    """As key_network.c makes them."""
    inside = (mask > 0.7).float()
    grey = (shown * LUMINANCE).sum(1, keepdim=True)
    level = ((grey * grey * inside).sum((2, 3), keepdim=True) / inside.sum((2, 3), keepdim=True).clamp(min=1)).sqrt()
    shown, grey = shown / (level + 1e-3), grey / (level + 1e-3)
    hues = (shown[:, ::2] - shown[:, 1:2]) / (grey + 0.2)
    return torch.cat([torch.ones_like(grey), grey.clamp(max=3) - 1, (grey + 0.1).log(), hues], 1) * inside


def mix_lights(views: Views, picks: Tensor) -> tuple[Tensor, Tensor]:
    """A key with a fill, ambient light and a second lamp, each of which may be out or coloured; and the key's direction."""
    count = len(picks)
    key = torch.randint(KEYS, (count,))
    fills = (
        uniform(0, 0.5, count) * chance(0.6, count),
        uniform(0, 0.5, count) ** 2,
        uniform(0, 0.25, count) * chance(0.25, count),
    )
    light = views.pictures[picks, key].float()
    for strength, which in zip(fills, (KEYS, KEYS + 1, (key + 1) % KEYS), strict=True):
        tint = (uniform(-0.5, 0.5, count, 3) * chance(0.25, count)).exp()
        light += strength * tint * views.pictures[picks, which]
    return light, views.keys[picks, key]


def develop(light: Tensor, mask: Tensor) -> Tensor:
    """With any exposure, tone curve and noise, and sometimes in grey."""
    count = len(light)
    level = ((light * light * mask).mean((1, 2, 3), keepdim=True) / mask.mean((2, 3), keepdim=True)).sqrt() + 1e-6
    light = (light / level * uniform(0.12, 0.6, count) - uniform(0, 0.02, count) * chance(0.3, count)).clamp(1e-5, 1)
    power = torch.tensor([1, 1, 1.4, 1.4, 1.8, 2.2, 2.2, 2.2, 2.2, 2.6])[torch.randint(10, (count, 1, 1, 1))]
    shown = (light.log() / power).exp()
    shown = torch.lerp(shown, (shown * LUMINANCE).sum(1, keepdim=True), chance(0.1, count))
    return (shown + uniform(0, 0.012, count) * torch.randn(1, 1, SIDE, SIDE)).clamp(0, 1)


def turned(inputs: Tensor, keys: Tensor, symmetry: int) -> tuple[Tensor, Tensor]:
    """By one of the square's eight symmetries. Rows run down, and a key's y up."""
    keys, rest = keys[:, :3], keys[:, 3:]
    for bit, axis, signs in ((1, 3, [-1, 1, 1]), (2, 2, [1, -1, 1])):
        if symmetry & bit:
            inputs, keys = inputs.flip(axis), keys * torch.tensor(signs)
    if symmetry & 4:
        inputs, keys = inputs.transpose(2, 3), keys[:, [1, 0, 2]] * torch.tensor([-1, -1, 1])
    return inputs.contiguous(memory_format=torch.channels_last), torch.cat([keys, rest], 1)


def create_network(outputs: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for before, (channels, stride) in zip([5, *(layer[0] for layer in LAYERS)], LAYERS, strict=False):
        layers += [nn.Conv2d(before, channels, 3, stride, 1, bias=False), nn.BatchNorm2d(channels), nn.ReLU()]
    head = nn.AdaptiveAvgPool2d(1), nn.Conv2d(LAYERS[-1][0], outputs, 1), nn.Flatten()
    return nn.Sequential(*layers, *head).to(memory_format=torch.channels_last)


def train(network: nn.Sequential, views: Views, examples: Examples, symmetries: int, steps: int) -> None:
    """The outputs are a direction, and the logarithm of the distance by which it is expected to miss; then any size."""
    among = (~views.is_held_back).nonzero()[:, 0]
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, total_steps=steps, pct_start=0.1)
    for step in range(steps):
        if step % 400 == 0:
            paints = patterns(1024)
        if step % 2 == 0:  # mixing examples costs as much as a step
            batch, symmetry = examples(among, paints, BATCH), int(torch.randint(symmetries, ()))
        inputs, keys = turned(*batch, symmetry ^ (step % 2) * (symmetries - 1))
        with torch.autocast("cpu", torch.bfloat16):
            outputs = network(inputs).float()
        miss = (functional.normalize(outputs[:, :3] + torch.tensor([0, 0, 1])) - keys[:, :3]).norm(dim=1)
        doubt = outputs[:, 3] - 1.5
        optimizer.zero_grad()
        (
            miss + 0.5 * (outputs[:, 4:] - keys[:, 3:]).abs().sum(1) + 0.05 * (miss.detach() / doubt.exp() + doubt)
        ).mean().backward()
        optimizer.step()
        schedule.step()
    network.eval()


def read(network: nn.Sequential, inputs: Tensor, symmetries: int) -> tuple[Tensor, Tensor]:
    """The mean over the symmetries, and the doubt with their disagreement added."""
    found, doubts = [], []
    for symmetry in range(symmetries):
        moved, axes = turned(inputs, torch.eye(3), symmetry)
        outputs = network(moved)
        found.append(functional.normalize(outputs[:, :3] + torch.tensor([0, 0, 1])) @ axes.T)
        doubts.append((outputs[:, 3] - 1.5).exp())
    keys = functional.normalize(torch.stack(found).mean(0))
    return keys, (torch.stack(doubts) + (torch.stack(found) - keys).norm(dim=2)).mean(0)


def calibrate(network: nn.Sequential, views: Views, examples: Examples, symmetries: int) -> Tensor:
    """Logistic regression of an error under 20 degrees on the logarithm of the doubt."""
    inputs, truth = examples(views.is_held_back.nonzero()[:, 0], patterns(1024), 2000)
    keys, doubts = read(network, inputs, symmetries)
    errors = torch.rad2deg((keys * truth[:, :3]).sum(1).clamp(-1, 1).acos())
    terms, line = torch.stack([doubts**0, doubts.log()], 1), torch.zeros(2)
    for _ in range(20):
        odds = (terms @ line).sigmoid()
        line += torch.linalg.solve(terms.T * odds * (1 - odds) @ terms, terms.T @ ((errors < 20).float() - odds))
    print(
        f"On models held back, the median error is {errors.median():.1f} degrees; {(errors < 20).float().mean():.0%} are under 20."
    )
    return line


def write(network: nn.Sequential, line: Tensor, name: str) -> None:
    """Batch normalisation is folded in. Each filter's weights are whole numbers up to 127, times its own scale."""
    filters: list[tuple[Tensor, Tensor]] = []
    for convolution, norm in zip(network[:-3:3], network[1:-3:3], strict=True):
        gain = norm.weight / (norm.running_var + norm.eps).sqrt()
        filters += zip(convolution.weight * gain.view(-1, 1, 1, 1), norm.bias - gain * norm.running_mean, strict=True)
    filters += zip(
        network[-2].weight, network[-2].bias + torch.tensor([0, 0, 1, -1.5, 0])[: len(network[-2].bias)], strict=True
    )
    scales = [float(weights.abs().max()) / 127 + 1e-12 for weights, _ in filters]
    rows = [
        (weights.permute(1, 2, 0) / scale).round().int().flatten().tolist()
        for (weights, _), scale in zip(filters, scales, strict=True)
    ]
    lines = [
        f"/* From tools/fit_{name}_network.py: the odds' two numbers, each filter's scale and bias, and its weights. */",
        f"{line[0]:.3f}f, {line[1]:.3f}f, {{",
        *(f"{{{scale:.4e}f,{float(bias):.4f}f}}," for scale, (_, bias) in zip(scales, filters, strict=True)),
        "},",
        *('"' + "".join(f"\\{weight % 256:o}" for weight in row) + '"' for row in rows),
        "",
    ]
    (ROOT / f"src/studio/vision/{name}_weights.inc").write_text("\n".join(lines))


def fit(name: str, views: Views, examples: Examples, symmetries: int, steps: int) -> None:
    torch.manual_seed(1)
    network = create_network(1 + views.keys.shape[-1])
    train(network, views, examples, symmetries, steps)
    with torch.no_grad():
        write(network, calibrate(network, views, examples, symmetries), name)
