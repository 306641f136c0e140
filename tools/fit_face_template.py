"""Fits the face template's bumps to the normals of a head scan, and prints them beside the source's.

    /usr/bin/python3 tools/fit_face_template.py head.glb

The input is Lee Perry-Smith's scan (CC BY 3.0): a GLB of one mesh, with +Y up and +Z in front. It is first scaled,
pitched and moved onto the template. The bumps then start from the source's, since a sum of Gaussians has many minima.

So this refines the source's bumps and does not reproduce them: their first placing and the scan's alignment were not
kept. Their normals are 14.1 degrees off on average, and the fit's 12.3. No fit is known for the oval under the bumps or
for the dark marks, and they are best taken as set by eye.
"""

import json
import struct
import sys
from pathlib import Path

import numpy as np
from fitting import Array, compare, constants, degrees_of, least_squares
from numpy.typing import NDArray

Indices = NDArray[np.intp]
MEMBERS = ("x", "y", "width", "height", "size")
TYPES = {5123: "<u2", 5125: "<u4", 5126: "<f4"}
STEP = 2.3  # millimetres, over which the source takes its slopes
PULL = 0.01  # towards the starting values, for each millimetre. It holds what the normals leave free


def read_scan(path: Path) -> tuple[Array, Array, Array, Indices]:
    """Positions, normals, texture coordinates and triangles."""
    data = path.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    document = json.loads(data[20 : 20 + length])
    primitive = document["meshes"][0]["primitives"][0]

    def read(number: int, width: int) -> Array:
        accessor = document["accessors"][number]
        view, kind = document["bufferViews"][accessor["bufferView"]], np.dtype(TYPES[accessor["componentType"]])
        start = 28 + length + view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        strides = view.get("byteStride", width * kind.itemsize), kind.itemsize
        return np.ndarray((accessor["count"], width), kind, data, start, strides).astype(float)

    position, normal, uv = (primitive["attributes"][name] for name in ("POSITION", "NORMAL", "TEXCOORD_0"))
    return read(position, 3), read(normal, 3), read(uv, 2), read(primitive["indices"], 1).astype(np.intp).reshape(-1, 3)


def source_bumps() -> Array:
    return constants("src/photo/face_template.c", r"\{#, #, #, #, #\}")


def half_width(y: Array) -> Array:
    return 62 * (1 - 0.3 * (np.clip(-25 - y, 0, 150) / 100) ** 2)


def heights(bumps: Array, x: Array, y: Array) -> Array:
    """As in face_template.c: an oval, and the bumps on it."""
    x, half = np.abs(x), half_width(y)
    share, beyond, above, below = (x / half).clip(0, 1), (x - half).clip(0), (y - 15).clip(0), (-40 - y).clip(0)
    oval = 40 * ((1 - share**2) ** 0.5 - 1) - beyond + 0.05 * y - above**2 / 250 - below**2 / 600
    at_x, at_y, width, height, size = bumps.reshape(-1, 5).T[:, :, None]
    across, up = (x - at_x) / width, (y - at_y) / height
    exponents = -0.5 * (across**2 + up**2)
    total: Array = oval + (size * np.exp(exponents)).sum(0)
    return total


def normals(bumps: Array, x: Array, y: Array) -> Array:
    slopes = [heights(bumps, x - a, y - b) - heights(bumps, x + a, y + b) for a, b in ((STEP, 0), (0, STEP))]
    vectors = np.column_stack([*slopes, np.full_like(x, 2 * STEP)])
    return np.array(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def on_face(points: Array, facing: Array, bumps: Array) -> Indices:
    """The numbers of the vertices that the template covers, less those inside the mouth and the nose."""
    x, y, z = points.T
    limit = np.minimum(0.87 * half_width(y), 45 + 0.6 * (40 - y))
    inside = (y > -102) & (y < 40) & (abs(x) < limit)
    return np.flatnonzero(inside & (facing[:, 2] > 0.1) & (abs(z - heights(bumps, x, y)) < 15))


def align(points: Array, facing: Array, bumps: Array) -> tuple[Array, Array]:
    """From the tip of the nose, and a first scale that gives the head a width of 150 mm above the ears."""
    tip = points[np.argmax(points[:, 2])]
    crown = points[points[:, 1] > (tip[1] + points[:, 1].max()) / 2]
    points = (points - tip) * 150 / np.ptp(crown[:, 0])

    def place(pose: Array) -> tuple[Array, Array]:
        cosine, sine = np.cos(pose[1]), np.sin(pose[1])
        turn = np.array([[1, 0, 0], [0, cosine, sine], [0, -sine, cosine]])
        return pose[0] * points @ turn + pose[2:], facing @ turn

    pose = np.array([1, 0, 0, -33.0, heights(bumps, np.zeros(1), np.array([-33.0]))[0]])
    for _ in range(4):
        chosen = on_face(*place(pose), bumps)

        def errors(trial: Array, chosen: Indices = chosen) -> Array:
            placed, turned = (values[chosen] for values in place(trial))
            x, y, z = placed.T
            return np.append(normals(bumps, x, y) - turned, 0.02 * (heights(bumps, x, y) - z))

        pose = least_squares(errors, pose, 10)
    return place(pose)


def main(path: Path) -> None:
    source = source_bumps()
    points, facing = align(*read_scan(path)[:2], source)
    chosen = on_face(points, facing, source)
    points, facing = points[chosen], facing[chosen]
    x, y = points[:, 0], points[:, 1]
    # The scan is densest at the eyes and lips, so each 5 mm square counts once.
    _, square, counts = np.unique(np.floor(x / 5) + 1000 * np.floor(y / 5), return_inverse=True, return_counts=True)
    weights = 1 / counts[square]

    def errors(bumps: Array) -> Array:
        return np.append((normals(bumps, x, y) - facing) * np.sqrt(weights)[:, None], PULL * (bumps - source))

    def mean_angle(bumps: Array) -> float:
        angles = degrees_of((normals(bumps, x, y) * facing).sum(1))
        return float(angles @ weights / weights.sum())

    names = [f"bump {i // 5 + 1}, {MEMBERS[i % 5]}" for i in range(len(source))]
    compare(names, source, least_squares(errors, source, 12), {"mean error of the normals, in degrees": mean_angle})
    print(f"With no bumps the error is {mean_angle(source[:0]):.1f} degrees, over {len(x)} vertices.")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else sys.exit(__doc__))
