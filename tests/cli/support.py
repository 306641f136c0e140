"""Runs the command line in a scratch folder, and makes small models."""

import json
import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
from PIL import Image

FIREFLY = os.environ["FIREFLY"]
SANITIZED = bool(os.environ.get("FIREFLY_SANITIZE"))
SMALL = ("--resolution", "64,64")
QUICK = ("--iterations", "2", *SMALL)
FRONT = ("--camera-direction", "0,0,-1", "--camera-orthographic")

CUBE_POINTS = np.array([[x, y, z] for z in (0, 3) for y in (0, 2) for x in (0, 1)], float)
CUBE_QUADS = np.array([[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]])
CUBE_TRIANGLES = np.concatenate([CUBE_QUADS[:, :3], CUBE_QUADS[:, [0, 2, 3]]])
SQUARE = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], float)
SQUARE_TRIANGLES = np.array([[0, 1, 2], [0, 2, 3]])
QUADRANTS = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 0]]], np.uint8).repeat(8, 0).repeat(8, 1)


def lumps(side=28):
    """A closed surface with hills and hollows."""
    azimuth, elevation = np.meshgrid(np.linspace(0, 2 * np.pi, side), np.linspace(-1.55, 1.55, side))
    x, y, z = np.cos(elevation) * np.sin(azimuth), np.sin(elevation), np.cos(elevation) * np.cos(azimuth)
    radius = 1 + 0.22 * np.sin(5 * x + 1) * np.cos(4 * y) + 0.1 * np.sin(7 * z + 3 * y)
    first = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    faces = np.concatenate([first + (0, 1, side), first + (1, side + 1, side)])
    return (np.stack([x, y, z], -1) * radius[..., None]).reshape(-1, 3).round(6), faces


def obj_text(points, faces):
    lines = ["v " + " ".join(repr(float(value)) for value in point) for point in points]
    return "\n".join(lines + ["f " + " ".join(str(index + 1) for index in face) for face in faces]) + "\n"


def stl_bytes(points, faces, title=b""):
    facets = (struct.pack("<12fH", 0, 0, 0, *points[face].ravel(), 0) for face in faces)
    return title.ljust(80) + struct.pack("<I", len(faces)) + b"".join(facets)


def ply_bytes(points, faces, encoding="binary_little_endian", element="face"):
    header = f"ply\nformat {encoding} 1.0\nelement vertex {len(points)}\n"
    header += "".join(f"property double {axis}\n" for axis in "xyz")
    header += f"element {element} {len(faces)}\nproperty list int int vertex_indices\nend_header\n"
    rows = [("d", list(point)) for point in points] + [("i", [len(face), *face]) for face in faces]
    if encoding == "ascii":
        return (header + "".join(" ".join(map(str, row)) + "\n" for _, row in rows)).encode()
    order = "<" if "little" in encoding else ">"
    return header.encode() + b"".join(struct.pack(f"{order}{len(row)}{kind}", *row) for kind, row in rows)


def degrees_between(a, b):
    return np.degrees(np.arccos(min(np.dot(a, b) / np.linalg.norm(a) / np.linalg.norm(b), 1)))


def hue_of(pixel):
    """The channels that stand out, such as "r" or "rg"; "rgb" for any grey."""
    return "".join(name for name, value in zip("rgb", pixel, strict=False) if value > 0.7 * max(pixel[:3]))


def quadrant_hues(picture):
    return [hue_of(picture[y, x]) for y in (20, 44) for x in (20, 44)]


class Case(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, np.ndarray):
            Image.fromarray(content).save(path)
        else:
            content = json.dumps(content) if isinstance(content, dict) else content
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def lumps(self, name="lumps.obj"):
        return self.write(name, obj_text(*lumps()))

    def files(self):
        return sorted(str(path.relative_to(self.folder)) for path in self.folder.rglob("*"))

    def firefly(self, *arguments, status=0, **options):
        command = [FIREFLY, *map(str, arguments)]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, errors="replace", timeout=300, **options)
        if status is not None:
            self.assertEqual(done.returncode, status, done.stderr)
        return done

    def report(self, *arguments):
        return json.loads(self.firefly(*arguments, "--report", "-").stdout)

    def pixels(self, name):
        with Image.open(self.folder / name) as picture:
            return np.asarray(picture).astype(int)

    def picture(self, *arguments):
        """The model on a transparent background, under the starting rig."""
        self.firefly("light", *SMALL, "--iterations", 0, "--no-background", "-o", "picture.png", *arguments)
        return self.pixels("picture.png")

    def assert_refused(self, arguments, *words, status=1, **options):
        """One line on standard error, which holds all the words."""
        done = self.firefly(*arguments, status=status, **options)
        self.assertEqual(done.stderr.count("\n"), 1, done.stderr)
        for word in words:
            self.assertIn(word, done.stderr)

    def assert_model(self, arguments, low, high, tolerance=1e-5, **counts):
        info = self.report("info", *([arguments] if isinstance(arguments, str) else arguments))
        self.assertEqual(info["counts"], {"triangles": 0, "atoms": 0, "points": 0} | counts)
        np.testing.assert_allclose([info["bounds"]["min"], info["bounds"]["max"]], [low, high], rtol=0, atol=tolerance)
        return info
