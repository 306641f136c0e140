"""Faces in photos and on models: the portrait goals, and the look that a match takes from a portrait."""

import numpy as np
from PIL import Image, ImageOps
from support import FRONT, Case, degrees_between, obj_text

# In millimetres from between the eyes: x (and its mirror image), y, width, height and size.
FORMS = [(30, -2, 16, 9, -9), (25, 14, 25, 6, 4), (0, -15, 6, 16, 13), (0, -34, 9, 7, 17), (0, -62, 16, 5, 5)]
FORMS += [(0, -74, 12, 4, 5), (0, -105, 20, 12, 10), (40, -32, 16, 14, 4)]
MARKS = [(31, 15, 13, 3, 0.6), (31, -2, 8, 3.5, 0.8), (8, -43, 4, 2.5, 0.6), (0, -68, 17, 3.5, 0.55)]
SIZE = ("--resolution", "200,200")


def head(side=64):
    """An egg with a face on its +Z side, and dark brows, eyes and lips."""
    azimuth, elevation = np.meshgrid(np.linspace(-1, 1, side), np.linspace(-1.5, 1.5, side))
    azimuth = 1.2 * azimuth + (np.pi - 1.2) * azimuth**5
    girth = np.cos(elevation) ** 0.6
    x, y, z = 70 * girth * np.sin(azimuth), 112 * np.sin(elevation) - 12, 80 * girth * np.cos(azimuth)

    def total(bumps):
        return (z > 0) * sum(s * np.exp(-(((abs(x) - u) / w) ** 2 + ((y - v) / h) ** 2) / 2) for u, v, w, h, s in bumps)

    colors = (1 - total(MARKS))[..., None] * (0.85, 0.68, 0.58)
    first = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    points = np.dstack([x, y, z + total(FORMS), colors]).reshape(-1, 6).round(3)
    return obj_text(points, first + (0, 1, side + 1, side))


def azimuth_of(vector):
    return np.degrees(np.arctan2(vector[0], vector[2]))


class Faces(Case):
    def setUp(self):
        super().setUp()
        self.model = (self.write("head.obj", head()), "--up", "+Y", *FRONT, *SIZE)

    def lights(self, *arguments):
        return self.report("light", *self.model, *arguments)["lights"]

    def portrait(self, key, color=(1, 1, 1), turn=0):
        lights = [
            {"role": "key", "position": key, "color": color, "intensity": 0.9},
            {"role": "ambient", "type": "ambient", "color": color, "intensity": 0.12},
        ]
        rig = self.write("rig.json", {"format": "firefly-rig", "version": 2, "tone": "srgb", "lights": lights})
        self.lights("--rig", rig, f"--camera-azimuth-angle={turn}", "--background-color", "#603020", "-o", "photo.png")
        with Image.open(self.folder / "photo.png") as photo:  # stretched, or it would be known for this very model
            photo.resize((186, 204)).save(self.folder / "photo.png")
        return "photo.png"

    def test_portrait_keys_follow_the_face_and_not_the_camera(self):
        """The report's directions are the file's, in which the face looks along +Z."""
        for goal, turn, azimuth in (("butterfly", 35, 0), ("rembrandt", 30, -55), ("loop", -30, 32), ("split", 30, 88)):
            key = self.lights("--goal", goal, f"--camera-azimuth-angle={turn}")[0]
            self.assertAlmostEqual(azimuth_of(key["to_light"]), azimuth, delta=12, msg=goal)

    def test_a_model_without_a_face_gets_a_warning(self):
        done = self.firefly("light", self.lumps(), "--goal", "loop")
        self.assertIn("no face was found", done.stderr)
        self.assertRegex(done.stdout, r"key .* azimuth +-32")

    def test_a_portrait_and_its_mirror_image_are_read(self):
        key = (-0.64, 0.48, 0.6)
        with Image.open(self.folder / self.portrait(key, turn=25)) as photo:
            ImageOps.mirror(photo).save(self.folder / "mirrored.png")
        for name, side in (("photo.png", 1), ("mirrored.png", -1)):
            found = self.report("analyze", name)
            self.assertEqual(found["subject"]["kind"], "face")
            self.assertLess(degrees_between(found["to_light"], np.multiply(key, (side, 1, 1))), 15)
            self.assertAlmostEqual(azimuth_of(found["subject"]["looks_to"]), -25 * side, delta=12)

    def test_a_match_takes_the_keys_place_on_the_face_its_colour_and_the_backdrop(self):
        match = ("--match", self.portrait((0.64, 0.48, 0.6), (0.45, 0.8, 1.4)), "--camera-azimuth-angle=-30")
        key = self.lights(*match, "-o", "lit.png")[0]
        self.assertAlmostEqual(azimuth_of(key["to_light"]), 47, delta=15)
        self.assertGreater(key["color"][2], 1.4 * key["color"][0])
        np.testing.assert_allclose(self.pixels("lit.png")[2, 2], (0x60, 0x30, 0x20), atol=6)

        plain = ("--set", "example-color=0 from-face=off", "--background-color", "white", "-o", "lit.png")
        key = self.lights(*match, *plain)[0]
        self.assertAlmostEqual(azimuth_of(key["to_light"]), 47 - 30, delta=15)
        np.testing.assert_allclose(key["color"], 1, atol=1e-3)
        np.testing.assert_equal(self.pixels("lit.png")[2, 2], 255)
