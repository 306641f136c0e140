"""What fit_object_network.py and fit_face_network.py share: the network of key_network.c, and its training."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import torch
from fitting import ROOT
from key_pictures import KEYS
from torch import Tensor, nn
from torch.nn import functional

BATCH = 64
LAYERS = ((16, 2), (32, 2), (32, 1), (64, 2), (64, 1), (96, 2), (96, 1))  # the channels and stride of each 3 x 3
LUMINANCE = torch.tensor([0.2126, 0.7152, 0.0722]).view(1, 3, 1, 1)


Examples = Callable[[Tensor, Tensor, int], tuple[Tensor, Tensor]]  # from views' numbers, paints and a count


class Views(NamedTuple):
    pictures: Tensor  # views x lights x 3 x side x side, linear
    masks: Tensor
    keys: Tensor  # views x KEYS x a direction, and optionally a size in radians
    is_held_back: Tensor


def uniform(low: float, high: float, count: int, channels: int = 1) -> Tensor:
    return low + (high - low) * torch.rand(count, channels, 1, 1)


def chance(share: float, count: int) -> Tensor:
    return (uniform(0, 1, count) < share).float()


def patterns(count: int, side: int) -> Tensor:
    """Logarithms of paint: patches, spots, stripes, lines and mottling, in layers."""
    paint, axis = torch.zeros(count, 3, side, side), torch.linspace(-1, 1, side)
    for cells, share in ((3, 0.5), (5, 0.4), (9, 0.3), (16, 0.25), (30, 0.25)):
        noise = functional.interpolate(torch.randn(count, 1, cells, cells), side, mode="bicubic")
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
        uniform(0, 0.5, count) ** 2 * chance(0.8, count),
        uniform(0, 0.25, count) * chance(0.25, count),
    )
    light = views.pictures[picks, key].float()
    for strength, which in zip(fills, (KEYS, KEYS + 1, (key + 1) % KEYS), strict=True):
        tint = (uniform(-0.5, 0.5, count, 3) * chance(0.25, count)).exp()
        light += strength * tint * views.pictures[picks, which]
    return light, views.keys[picks, key]


def turned(layers: Tensor, keys: Tensor, angles: Tensor, zoom: float, shift: float) -> tuple[Tensor, Tensor]:
    """Each picture by its own angle, anticlockwise, with a random zoom and shift. Otherwise the network learns its few
    thousand views by heart."""
    count = len(keys)
    turns = torch.stack([angles.cos(), -angles.sin(), angles.sin(), angles.cos()], 1).view(-1, 2, 2)
    scales = uniform(-zoom, zoom, count).view(-1, 1, 1).exp()
    maps = torch.cat([turns * scales, uniform(-shift, shift, count, 2).view(-1, 2, 1)], 2)
    layers = functional.grid_sample(
        layers, functional.affine_grid(maps, list(layers.shape), False), align_corners=False
    )
    return layers, torch.cat([(turns @ keys[:, :2, None])[..., 0], keys[:, 2:]], 1)


def develop(light: Tensor, mask: Tensor) -> Tensor:
    """With any exposure, tone curve and noise, and sometimes in grey."""
    count = len(light)
    level = ((light * light * mask).mean((1, 2, 3), keepdim=True) / mask.mean((2, 3), keepdim=True)).sqrt() + 1e-6
    light = light / level * uniform(0.05, 0.6, count)
    toe = uniform(0, 0.04, count) * chance(0.5, count) + 1e-6
    light = (light * light / (light + toe)).clamp(1e-5, 1)
    power = torch.tensor([1, 1, 1, 1.4, 1.8, 2.2, 2.2, 2.2, 2.2, 2.6])[torch.randint(10, (count, 1, 1, 1))]
    shown = (light.log() / power).exp()
    shown = torch.lerp(shown, (shown * LUMINANCE).sum(1, keepdim=True), chance(0.1, count))
    return (shown + uniform(0, 0.012, count) * torch.randn(light.shape[2:])).clamp(0, 1)


def mirrored(inputs: Tensor, keys: Tensor) -> tuple[Tensor, Tensor]:
    return inputs.flip(3), torch.cat([-keys[:, :1], keys[:, 1:]], 1)


def create_network(outputs: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for before, (channels, stride) in zip([5, *(layer[0] for layer in LAYERS)], LAYERS, strict=False):
        layers += [nn.Conv2d(before, channels, 3, stride, 1, bias=False), nn.BatchNorm2d(channels), nn.ReLU()]
    head = nn.AdaptiveAvgPool2d(1), nn.Conv2d(LAYERS[-1][0], outputs, 1), nn.Flatten()
    return nn.Sequential(*layers, *head).to(memory_format=torch.channels_last)


def run(network: nn.Sequential, inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """A direction, the logarithm of the distance by which it is expected to miss, and any size."""
    outputs = network(inputs.contiguous(memory_format=torch.channels_last)).float()
    return functional.normalize(outputs[:, :3] + torch.tensor([0, 0, 1])), outputs[:, 3] - 1.5, outputs[:, 4:]


def train(network: nn.Sequential, views: Views, examples: Examples, steps: int) -> None:
    """The inner filters learn by Muon (Jordan et al., 2024), which takes them as matrices, and the rest by AdamW."""
    among = (~views.is_held_back).nonzero()[:, 0]
    filters = [layer.weight for layer in network[3:-3:3]]
    matrices = [nn.Parameter(weights.detach().permute(0, 2, 3, 1).view(len(weights), -1)) for weights in filters]
    rest = [values for values in network.parameters() if not any(values is weights for weights in filters)]
    optimizers = torch.optim.Muon(matrices, 0.007, weight_decay=0.1), torch.optim.AdamW(rest, 3e-3, fused=True)
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min((step + 1) / 100, 1 - step / steps))
        for optimizer in optimizers
    ]
    batches: deque[tuple[Tensor, Tensor]] = deque(maxlen=61)
    for step in range(steps):
        if step % 1000 == 0:
            paints = patterns(512, views.masks.shape[-1])
        if step % 4 == 0:  # mixing a batch costs two steps, so each is used four times, far apart
            batches.appendleft(examples(among, paints, BATCH))
        batch = batches[step % 4 * (len(batches) - 1) // 3]
        inputs, keys = mirrored(*batch) if step % 2 else batch
        with torch.autocast("cpu", torch.bfloat16):
            found, doubt, size = run(network, inputs)
        miss = (found - keys[:, :3]).norm(dim=1)
        network.zero_grad()
        (
            miss + 0.5 * (size - keys[:, 3:]).abs().sum(1) + 0.05 * (miss.detach() / doubt.exp() + doubt)
        ).mean().backward()
        for matrix, weights in zip(matrices, filters, strict=True):
            matrix.grad = weights.grad.permute(0, 2, 3, 1).reshape(matrix.shape)
        for stepper in (*optimizers, *schedules):
            stepper.step()
    network.eval()


def read(network: nn.Sequential, inputs: Tensor) -> tuple[Tensor, Tensor]:
    """The mean of the picture's reading and its mirror image's, and the doubt with their disagreement added."""
    (own, own_doubt, _), (other, other_doubt, _) = run(network, inputs), run(network, inputs.flip(3))
    other = mirrored(inputs, other)[1]
    return functional.normalize(own + other), (own_doubt.exp() + other_doubt.exp() + (own - other).norm(dim=1)) / 2


def calibrate(network: nn.Sequential, views: Views, examples: Examples) -> Tensor:
    """Logistic regression of an error under 20 degrees on the logarithm of the doubt."""
    inputs, truth = examples(views.is_held_back.nonzero()[:, 0], patterns(512, views.masks.shape[-1]), 2000)
    keys, doubts = read(network, inputs)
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


def fit(name: str, views: Views, examples: Examples, steps: int) -> None:
    torch.manual_seed(1)
    network = create_network(1 + views.keys.shape[-1])
    train(network, views, examples, steps)
    with torch.no_grad():
        write(network, calibrate(network, views, examples), name)
