"""The renderer against closed forms, and the automatic view."""

import numpy as np
from support import CUBE_POINTS, CUBE_QUADS, FRONT, SMALL, SQUARE, SQUARE_TRIANGLES, Case, obj_text

BALL = "1\n\nC 0 0 0\n"


class Light(Case):
    def draw(self, model, light, size=200, *more):
        self.write("rig.json", {"format": "firefly-rig", "version": 1, "lights": [light]})
        self.firefly(
            "light",
            model,
            "--clay",
            "--rig",
            "rig.json",
            "--resolution",
            f"{size},{size}",
            *FRONT,
            "--no-background",
            "-o",
            "a.png",
            *more,
        )
        pixels = self.pixels("a.png") / 255
        return pixels[..., 0] ** 1.4, pixels[..., 3]

    def test_a_ball_follows_lambert_and_has_a_smooth_outline(self):
        linear, alpha = self.draw(self.write("ball.xyz", BALL), {"position": [0.6, 0, 0.8], "intensity": 0.9})
        x, y = np.meshgrid(*[(np.arange(200) - 99.5) / 90] * 2)
        inside = x**2 + y**2 < 0.95
        expected = 0.9 * np.maximum(0.6 * x + 0.8 * np.sqrt(np.maximum(1 - x**2 - y**2, 0)), 0)
        self.assertLess(np.abs(linear - expected)[inside].max(), 0.008)
        self.assertAlmostEqual(alpha.sum(), np.pi * 90**2, delta=15)
        self.assertGreater(len(np.unique(alpha)), 12)

    def wall_and_floor(self):
        """A floor that faces the camera, and a wall of height 0.5 that stands on it along x = 0."""
        wall = np.array([[0, -1, 0], [0, 1, 0], [0, 1, 0.5], [0, -1, 0.5]])
        return self.write("wall.obj", obj_text(np.concatenate([SQUARE, wall]), [[0, 1, 2, 3], [4, 5, 6, 7]]))

    def test_a_penumbra_is_where_and_as_wide_as_it_should_be(self):
        linear, _ = self.draw(self.wall_and_floor(), {"position": [-1, 0, 1], "size_degrees": 8})
        x = (np.arange(102, 188) - 99.5) / 90
        height = np.clip(np.tan(np.radians(45) - np.arctan2(0.5, x)) / np.tan(np.radians(8)), -1, 1)
        disc_seen = 0.5 + (np.arcsin(height) + height * np.sqrt(1 - height**2)) / np.pi
        self.assertLess(np.abs(linear[90:110, 102:188] / np.sqrt(0.5) - disc_seen).max(), 0.06)

    def test_a_hole_smaller_than_the_light_lets_its_share_through(self):
        lid = np.concatenate([SQUARE, 0.2 * SQUARE]) + (0, 0, 1)
        faces = [[0, 1, 2, 3]] + [[4 + k, 4 + (k + 1) % 4, 8 + (k + 1) % 4, 8 + k] for k in range(4)]
        model = self.write("well.obj", obj_text(np.concatenate([SQUARE, lid]), faces))
        linear, _ = self.draw(model, {"position": [0, 0, 1], "size_degrees": 25})
        share = 0.4**2 / (np.pi * np.tan(np.radians(25)) ** 2)
        self.assertLess(np.abs(linear[96:104, 96:104] - share).max(), 0.1)  # 54 fixed points sample the light

    def test_ambient_light_is_occluded_without_noise(self):
        linear, _ = self.draw(self.wall_and_floor(), {"type": "ambient", "intensity": 0.9})
        x = (np.arange(104, 125) - 99.5) / 90
        openness = 0.5 + 0.5 * x / np.hypot(x, 0.5)
        found = linear[90:110, 104:125] / 0.9
        self.assertLess(np.abs(found - openness / (0.5 + 0.5 * openness)).max(), 0.03)
        self.assertLess(found.std(0).max(), 0.01)

    def test_a_line_thinner_than_a_pixel_is_unbroken_at_any_slope(self):
        frame = [[-1, -1, 0], [-0.99, -1, 0], [-1, -0.99, 0], [1, 1, 0], [0.99, 1, 0], [1, 0.99, 0]]
        for slope in (0, 0.004, 0.03, 0.3):
            with self.subTest(slope=slope):
                line = SQUARE * (0.8, 0.3 / 90, 0)
                line[:, 1] += slope * line[:, 0]
                faces = [[0, 1, 2, 3], [4, 5, 6], [7, 8, 9]]
                model = self.write("line.obj", obj_text(np.concatenate([line, frame]), faces))
                _, alpha = self.draw(model, {"position": [0, 0, 1]}, 200, "--keep-all")
                self.assertLess(np.abs(alpha[50:150, 32:168].sum(0) - 0.6).max(), 0.25)

    def test_a_soft_shadow_is_sharp_where_it_starts(self):
        """A low step, whose whole shadow is four pixels wide."""
        step = np.array([[0, -1, 0], [0, 1, 0], [0, 1, 4 / 90], [0, -1, 4 / 90]])
        model = self.write("step.obj", obj_text(np.concatenate([SQUARE, step]), [[0, 1, 2, 3], [4, 5, 6, 7]]))
        linear, _ = self.draw(model, {"position": [-1, 0, 1], "size_degrees": 8})
        visibility = linear[40:160] / np.sqrt(0.5)
        self.assertLess(visibility[:, 101].max(), 0.1)
        self.assertGreater(visibility[:, [98, 106]].min(), 0.95)

    def test_a_frame_of_a_film_is_the_still_picture(self):
        self.firefly("fly", self.lumps(), *SMALL, "-o", "rig.json", "-o", "{frame}.png", "--frames", 4, "--tail", 0)
        self.firefly(
            "fly", "lumps.obj", *SMALL, "--rig", "rig.json", "-o", "{frame}-again.png", "--frames", 2, "--tail", 0
        )
        self.firefly("fly", "lumps.obj", *SMALL, "--rig", "rig.json", "-o", "still.png", "--tail", 0)
        self.firefly("fly", "lumps.obj", *SMALL, "--rig", "rig.json", "--path-map", "-o", "marked.png")
        np.testing.assert_array_equal(self.pixels("0002.png"), self.pixels("0001-again.png"))
        np.testing.assert_array_equal(self.pixels("0000.png"), self.pixels("still.png"))
        self.assertTrue((self.pixels("marked.png") != self.pixels("still.png"))[48:, 48:].any())


class View(Case):
    def test_the_subject_is_centred_and_fills_the_frame(self):
        for size, lens in (("200,100", ()), ("100,200", ("--camera-orthographic",))):
            alpha = self.picture(self.lumps(), "--resolution", size, *lens)[..., 3] > 127
            spans = [np.flatnonzero(alpha.any(axis))[[0, -1]] for axis in (0, 1)]
            self.assertAlmostEqual(max(last - first + 1 for first, last in spans), 90, delta=2)
            np.testing.assert_allclose([span.mean() for span in spans], np.array(alpha.shape[::-1]) / 2, atol=4)

    def test_a_flat_model_is_seen_face_on(self):
        self.write("tile.obj", obj_text(SQUARE[:, [0, 2, 1]], SQUARE_TRIANGLES))
        self.assertGreater((self.picture("tile.obj")[..., 3] > 0).mean(), 0.8)

    def test_a_film_blends_its_shadows_closely(self):
        """Against the same moments of a film too short to blend."""
        self.firefly("fly", self.lumps(), "-o", "rig.json")
        film = ("fly", "lumps.obj", "--rig", "rig.json", "--resolution", "96,96", "--tail", 0)
        self.firefly(*film, "--frames", 11, "-o", "traced{frame}.png")
        self.firefly(*film, "--frames", 143, "-o", "blended{frame}.png")
        gaps = np.abs([self.pixels(f"traced{i:04}.png") - self.pixels(f"blended{13 * i:04}.png") for i in range(11)])
        self.assertTrue(0 < gaps.mean() < 0.5 and np.percentile(gaps, 99.9) < 12, (gaps.mean(), gaps.max()))

    def test_bounced_light_fills_hollows_and_nothing_else(self):
        def lit(model, bounces):
            lights = [{"position": [1, 0.3, 0.5], "intensity": 0.7, "bounces": bounces}]
            rig = self.write("rig.json", {"format": "firefly-rig", "version": 2, "lights": lights})
            self.firefly("light", model, "--clay", "--rig", rig, *SMALL, "-o", "a.png", "-o", "saved.json")
            self.assertIn(f'"version": {1 + bounces}', (self.folder / "saved.json").read_text())
            return self.pixels("a.png")

        hollows, ball = (lit(model, True) - lit(model, False) for model in (self.lumps(), self.write("a.xyz", BALL)))
        self.assertTrue(hollows.min() == 0 and hollows.max() > 10 and not ball.any())

    def test_a_lit_floor_lights_a_wall_by_its_form_factor(self):
        """Half of what a small wall sees is a wide floor. The wall is edge-on to the light, and too small to matter."""
        floor, wall = "v -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\n", "v -.1 .3 0\nv .1 .3 0\nv .1 .5 0\nv -.1 .5 0\n"
        model = self.write("corner.obj", floor + wall + "f 1 2 3 4\nf 5 6 7 8\n")
        lights = [{"position": [0, 1, 0], "frame": "world", "size_degrees": 0, "bounces": True}]
        rig = self.write("rig.json", {"format": "firefly-rig", "version": 2, "tone": "srgb", "lights": lights})
        view = ("--camera-position=0,.4,2", "--camera-focal-point=0,.4,0", "--camera-view-angle=40")
        self.firefly("light", model, "--clay", "--rig", rig, *view, "--resolution", "101,101", "-o", "a.png")
        on_wall, on_floor = ((self.pixels("a.png")[[50, 95], 50, 1] / 255 + 0.055) / 1.055) ** 2.4
        self.assertAlmostEqual(on_wall / on_floor**2, 0.48, delta=0.05)

    def test_the_background(self):
        self.firefly("light", self.lumps(), *SMALL, "--background-color", "#336699", "-o", "a.png")
        self.assertEqual(list(self.pixels("a.png")[0, 0]), [0x33, 0x66, 0x99])

    def room(self):
        """A closed room of 6 x 3 x 8 whose walls are separate objects, with a box on its floor."""
        text = obj_text(np.concatenate([CUBE_POINTS * (6, 1.5, 8 / 3), CUBE_POINTS / 2 + (2, 0, 1)]), [])
        faces = [quad[::-1] + 1 for quad in CUBE_QUADS] + [quad + 9 for quad in CUBE_QUADS]
        return self.write(
            "room.obj", text + "".join(f"o {i}\nf {a} {b} {c} {d}\n" for i, (a, b, c, d) in enumerate(faces))
        )

    def test_indoors_the_camera_and_every_light_are_inside(self):
        given = ("--camera-position", "3,1.5,7", "--camera-focal-point", "3,1,0")
        for command, view in (("light", ()), ("light", given), ("fly", given)):
            report = self.report(command, self.room(), *view, *SMALL, "--tail", 0, "-o", "a.png")
            places = [
                place
                for light in report["lights"]
                if light["type"] != "ambient"
                for place in light.get("track", [light["position"]])
            ]
            for place in [*places, report["camera"]["position"]]:
                self.assertTrue((np.array(place) > 0).all() and (np.array(place) < (6, 3, 8)).all(), place)
            self.assertTrue(150 < np.median(self.pixels("a.png")) < 235)
