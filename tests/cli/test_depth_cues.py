"""--outline and --depth-cue, against known answers."""

import numpy as np
from gltf_builder import Gltf, paint
from support import CUBE_POINTS, CUBE_TRIANGLES, Case, obj_text

RIG = {"format": "firefly-rig", "version": 1, "lights": [{"position": [0, 0, 1], "intensity": 0.8, "shadows": False}]}
WHITE = ("--background-color", "white")


class DepthCues(Case):
    def setUp(self):
        super().setUp()
        self.write("rig.json", RIG)

    def cards(self, *places):
        """Squares that face the camera, each as x, z and half its side."""
        gltf = Gltf()
        for number, (x, z, half) in enumerate(places):
            gltf.node(name=f"card{number}", mesh=gltf.card(paint()), translation=[x, 0, z], scale=[half] * 3)
        return self.write("cards.glb", gltf.binary())

    def draw(self, *arguments, side=150, view=("--view", "front")):
        self.firefly("light", *arguments, *view, "--rig", "rig.json", "--resolution", f"{side},{side}", "-o", "a.png")
        return self.pixels("a.png")

    def ink(self, *arguments, **options):
        """How much the outline darkens each pixel, from 0 to 1."""
        plain, lined = (self.draw(*arguments, *WHITE, *more, **options)[..., 1] for more in ((), ("--outline",)))
        return 1 - lined / plain

    def test_the_line_is_a_600th_of_the_picture_wide(self):
        for side, device in ((150, "cpu"), (900, "cpu"), (300, "gpu")):
            ink = self.ink(self.cards((0, 0, 1)), "--camera-zoom-factor", 0.25, "--device", device, side=side)
            self.assertAlmostEqual(ink[side // 2].sum() / 2, side / 600, delta=0.04 * side / 600)

    def test_a_slanting_line_has_one_weight_all_along(self):
        """So it has no steps, and cannot flicker as it crosses the pixels."""
        ink = self.ink(self.cards((0, 0, 1)), "--camera-roll-angle", 7, "--camera-zoom-factor", 0.4, side=450)
        np.testing.assert_allclose(ink[180:270, :225].sum(1), 0.75 / np.cos(np.radians(7)), rtol=0.06)

    def test_a_step_gains_its_line_gradually_and_a_slope_gets_none(self):
        weights = [self.ink(self.cards((0, 0, 1), (0, z, 0.5)))[75, 20:75].sum() for z in (0.005, 0.015, 0.022, 0.1)]
        self.assertTrue(0 == weights[0] < weights[1] < weights[2] < weights[3] - 0.02, weights)
        steep = self.ink(self.cards((0, 0, 1)), "--camera-azimuth-angle", 84)
        self.assertTrue(steep[75].sum() > 0.4 and not steep[20:130, 71:79].any())

    def test_a_crease_has_a_finer_line(self):
        box = self.write("box.obj", obj_text(CUBE_POINTS / (1, 2, 3), CUBE_TRIANGLES))
        ink = self.ink(box, "--up", "+Y", "--camera-azimuth-angle", 45, side=300)
        self.assertAlmostEqual(ink[150, 100:200].sum(), 0.6 * 0.5, delta=0.03)

    def test_a_veil_and_what_it_covers_both_have_lines(self):
        ink = self.ink(self.cards((0, 0.5, 1), (0, 0, 0.5)), "--opacity", "card0=0.2", side=300)
        for line in (ink[150, :40], ink[150, 40:150]):
            self.assertTrue(0.15 < line.sum() < 0.45, line.sum())

    def test_the_fade_grows_with_distance_towards_any_background(self):
        cards = self.cards((-2, 1, 0.8), (0, -0.2, 0.8), (2, -1, 0.8))
        for device in ("cpu", "gpu"):
            options = (cards, "--device", device, "--background-color", "#0000ff")
            plain, faded = (self.draw(*options, *more)[75, [25, 75, 125]] for more in ((), ("--depth-cue",)))
            np.testing.assert_allclose(1 - faded[:, 0] / plain[:, 0], (0, 0.31, 0.62), atol=0.01)
            self.assertTrue((faded[1:, 2] > plain[1:, 2]).all())

    def test_a_transparent_picture_laid_on_white_is_the_white_one(self):
        options = (self.lumps(), "--outline", "--depth-cue")
        clear, white = self.draw(*options, "--no-background"), self.draw(*options, *WHITE)
        alpha = clear[..., 3:] / 255
        self.assertLess(np.abs(clear[..., :3] * alpha + 255 * (1 - alpha) - white).mean(), 1)
        self.assertTrue(clear[0, 0, 3] == 0 and clear[..., 3].max() == 255)

    def test_each_frame_of_a_film_has_its_own_lines(self):
        options = (self.lumps(), "--outline", "--depth-cue", "--view", "front")
        film = ("--rig", "rig.json", "--resolution", "96,96", "--orbit", "--frames", 2, "-o", "{frame}.png")
        self.firefly("light", *options, *film)
        second = self.pixels("0001.png")
        self.firefly("light", *options, *film, "--camera-azimuth-angle", 180)
        self.assertLess(np.abs(second - self.pixels("0000.png")).mean(), 0.1)
        self.assertGreater(np.abs(second - self.pixels("0001.png")).mean(), 2)
