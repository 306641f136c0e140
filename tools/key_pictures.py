"""The renders that the key networks learn from, under one light at a time; and the objects among them."""

import ctypes
import re
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from fitting import Array

SIDE, VIEWS, KEYS, GRID = 96, 5, 5, 60
random = np.random.default_rng(1)


def turned(points: Array) -> Array:
    return np.array(points @ np.linalg.qr(random.normal(size=(3, 3)))[0].astype(np.float32))


def waves(points: Array, frequency: float) -> Array:
    phases = points @ random.normal(0, frequency, (3, 8)).astype(np.float32) + random.random(8, np.float32) * 7
    return np.array(np.sin(phases).sum(-1) / 2)


def random_field() -> tuple[Array, Array]:
    """Roughly a signed distance, of rounded parts that are blended, dented, creased and cut; and the nearest part."""
    axis = np.linspace(-1.25, 1.25, GRID, dtype=np.float32)
    points = np.stack(np.meshgrid(axis, axis, axis, indexing="ij"), -1).reshape(-1, 3)
    if random.random() < 0.5:  # as animals and vehicles are
        points[:, 0] = abs(points[:, 0])
    blend, field = random.uniform(0.005, 0.09), np.full(len(points), 9, np.float32)
    parts = np.zeros(len(points))
    for part in range(random.choice([1, 3, 5, 8, 12, 16, 16])):
        radii = random.uniform(0.4, 1, 3) * (random.uniform(0.35, 0.9) if part == 0 else random.uniform(0.15, 0.55))
        radii[0] = random.uniform(0.4, 0.7) if part and random.random() < 0.4 else radii[0]  # a limb
        squared = (
            turned(points - random.uniform(-0.55, 0.55, 3).astype(np.float32) * (part > 0)) / radii.astype(np.float32)
        ) ** 2
        lengths = [squared.sum(1) ** 0.5, ((squared[:, 1] + squared[:, 2]) ** 3 + squared[:, 0] ** 3) ** (1 / 6)]
        lengths.append((squared * squared * squared).sum(1) ** (1 / 6))
        distance = (lengths[random.choice([0, 0, 0, 0, 1, 2])] - 1) * float(radii.min())
        parts[distance < field] = part
        field = -blend * np.logaddexp(-field / blend, -distance / blend)
    near = abs(field) < 0.25
    for frequency in (3, 7, 14, 22):
        relief = waves(points[near], frequency)
        field[near] += random.choice([0, 1]) * random.uniform(0, 0.2 / frequency) * random.choice([relief, abs(relief)])
    for part in range(16, 16 + random.choice([0, 0, 0, 0, 1])):
        beyond = turned(points)[:, 0] - random.uniform(0, 0.35)
        parts[beyond > field] = part
        field = np.maximum(field, beyond)
    return np.pad(field.reshape(GRID, GRID, GRID), 1, constant_values=1), np.pad(parts.reshape(GRID, GRID, GRID), 1)


def surface_net(field: Array) -> tuple[Array, Array]:
    """Vertices and quadrilaterals, by Gibson's surface nets."""
    gradient = np.stack(np.gradient(field), -1)
    corners = []
    for axis in range(3):
        u, v, w = (np.eye(3, dtype=int)[(axis + k) % 3] for k in (1, 2, 0))
        cells = np.argwhere((field < 0) != (np.roll(field, -1, axis) < 0))
        quads = cells[:, None] - np.array([0 * w, u, u + v, v])
        corners.append(np.where((field[tuple(cells.T)] < 0)[:, None, None], quads, quads[:, ::-1]))
    numbers, faces = np.unique(
        np.ravel_multi_index(np.concatenate(corners).reshape(-1, 3).T, field.shape), return_inverse=True
    )
    cells = np.array(np.unravel_index(numbers, field.shape)).T
    around = tuple((cells[:, None] + np.argwhere(np.ones((2, 2, 2)))).T)
    value, slope = field[around].mean(0), gradient[around].mean(0)
    step = slope * (value / ((slope * slope).sum(1) + 1e-9))[:, None]
    return cells - step.clip(-0.7, 0.7), faces.reshape(-1, 4)


def painted(vertices: Array, parts: Array) -> Array:
    """Vertex colours: plain, or by part, and with bands and patches that follow the surface."""
    paints = random.uniform(0.1, 0.95, (5, 1)) * (1 - random.uniform(0, 0.8, (5, 3)) * (random.random((5, 1)) < 0.6))
    of_parts = random.integers(3, size=18) * (random.random() < 0.4)
    which = of_parts[parts[tuple(vertices.round().astype(int).clip(0, GRID).T)].astype(int)]
    if random.random() < 0.25:
        which[abs(vertices[:, 1] - random.uniform(0.2, 0.8) * GRID) < random.uniform(0.03, 0.15) * GRID] = 3
    if random.random() < 0.25:
        which[waves(vertices.astype(np.float32), random.uniform(0.05, 0.3)) > random.uniform(0, 1)] = 4
    return np.array(paints[which])


def random_finish() -> str:
    """As lines of an MTL file."""
    return f"Pr {random.choice([1, *random.uniform(0.15, 0.7, 2)])}\nPm {int(random.random() < 0.06)}"


def generated(folder: Path, count: int) -> Iterator[Path]:
    for number in range(count):
        field, parts = random_field()
        vertices, faces = surface_net(field)
        if number % 12 == 0:
            atoms = np.concatenate([vertices, 0.85 * vertices + 0.075 * GRID]) * random.uniform(0.5, 1.8)
            atoms = random.permutation(atoms)[: int(np.ptp(atoms, 0).max() ** 2)]
            lines = [f"{random.choice([*'CCCNO'])} {x:.2f} {y:.2f} {z:.2f}" for x, y, z in atoms]
            (folder / "shape.xyz").write_text("\n".join([str(len(lines)), "", *lines, ""]))
            yield folder / "shape.xyz"
            continue
        colors = painted(vertices, parts)
        (folder / "shape.mtl").write_text(f"newmtl paint\nKd 1 1 1\n{random_finish()}\n")
        text = "v %.3f %.3f %.3f %.2f %.2f %.2f\n" * len(vertices) + "s 1\n" + "f %d %d %d %d\n" * len(faces)
        numbers = (*np.hstack([vertices, colors]).ravel().tolist(), *(faces + 1).ravel().tolist())
        (folder / "shape.obj").write_text("mtllib shape.mtl\nusemtl paint\n" + text % numbers)
        yield folder / "shape.obj"


def furniture(folder: Path, root: Path) -> Iterator[Path]:
    """Small files are plain boxes, which say little of their light."""
    for path in sorted(root.rglob("*.sh3f")):
        with zipfile.ZipFile(path) as library:
            library.extractall(folder / path.stem)
        for materials in sorted((folder / path.stem).rglob("*.mtl")):
            finished = re.sub(
                rb"newmtl.*", lambda line: line[0] + b"\n" + random_finish().encode(), materials.read_bytes()
            )
            materials.write_bytes(finished)
        yield from (obj for obj in sorted((folder / path.stem).rglob("*.obj")) if 4e4 < obj.stat().st_size < 5e6)


def random_lights() -> Array:
    """Keys out to a little behind the outline, a fill near the camera, and ambient light."""
    slant = np.append(np.radians(105) * random.beta(1.6, 2.1, KEYS), random.uniform(0, 0.55))
    side = random.uniform(0, 2 * np.pi, KEYS + 1)
    size = np.append(random.choice([0, 0, 5, 9, 20], KEYS), 12)
    lights = np.column_stack([np.sin(slant) * np.cos(side), np.sin(slant) * np.sin(side), np.cos(slant), size])
    return np.vstack([lights, np.zeros(4)])


def usual_lights() -> Array:
    """The same, but with most keys where pictures have them: to one side, and above more often than below."""
    lights = random_lights()
    azimuth, elevation = np.radians(random.normal([[0], [20]], [[48], [25]], (2, KEYS - 1)))
    lights[: KEYS - 1, :3] = np.column_stack(
        [np.cos(elevation) * np.sin(azimuth), np.sin(elevation), np.cos(elevation) * np.cos(azimuth)]
    )
    return lights


class Renderer:
    def __init__(self, build: Path) -> None:
        subprocess.run(["cmake", "--build", str(build), "--target", "key-renders"], check=True)
        self.library = ctypes.CDLL(str(build.resolve() / "src/studio/libkey-renders.so"))
        self.library.draw_model.restype = ctypes.c_bool

    def draw(self, path: Path, views: Array, lights: Array) -> Array | None:
        """views x lights x SIDE x SIDE x RGBA. key_renders.c says what the rows of both hold."""
        pixels = np.zeros((len(views), KEYS + 2, SIDE, SIDE, 4), np.uint16)
        rows, lamps = views.astype(np.float32), lights.astype(np.float32)
        is_drawn = self.library.draw_model(bytes(path), len(views), rows.ctypes, KEYS + 2, lamps.ctypes, pixels.ctypes)
        return pixels / 65535 if is_drawn else None


def object_renders(build: Path, root: Path, shape_count: int) -> Iterator[tuple[bool, Array, Array]]:
    """For each model: whether it is generated, its pictures, and views x KEYS directions."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        renderer = Renderer(build)
        for is_generated, paths in ((False, furniture(folder, root)), (True, generated(folder, shape_count))):
            for path in paths:
                turn, height = random.uniform(0, 7, VIEWS), random.uniform(-0.15, 0.7, VIEWS)
                views = np.zeros((VIEWS, 11))
                views[:, :3], views[:, 4] = np.column_stack([np.sin(turn), height, np.cos(turn)]), 1
                views[:, 9] = random.choice([5.2, 5.2, 5.2, 4], VIEWS)
                lights = np.array([usual_lights() for _ in views])
                pictures = renderer.draw(path, views, lights)
                if pictures is not None:
                    yield is_generated, pictures, lights[:, :KEYS, :3]
