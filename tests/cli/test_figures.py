"""The claim of each figure in docs/figures.md, on the real models that FIREFLY_DATA names."""

import os
import sys
import unittest
from pathlib import Path

import numpy as np
from support import Case

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench"))
import figures  # noqa: E402


@unittest.skipUnless(os.environ.get("FIREFLY_DATA"), "FIREFLY_DATA is not set")
class Figures(Case):
    def claims(self, figure, *more):
        return figure(self.folder / "figure.jpg", *more)

    def test_alpha_lets_the_path_bend(self):
        circle, *others = self.claims(figures.alpha)["bends"]
        self.assertLess(circle, 1.02)
        self.assertGreater(others[1], others[0] + 0.05)
        self.assertGreater(others[2], others[1] + 0.2)

    def test_eq_7_steadies_the_mean_and_eq_8_every_part(self):
        start, seven, eight = self.claims(figures.order).values()
        self.assertLess(seven["mean"], 0.3 * min(start["mean"], eight["mean"]))
        self.assertLess(eight["each"], 0.7 * min(start["each"], seven["each"]))

    def test_the_fill_opens_the_shadows_and_the_back_light_draws_the_outline(self):
        claims = self.claims(figures.lights)
        self.assertLess(claims["black"][1], 0.3 * claims["black"][0])
        self.assertGreater(claims["back"]["outline"], claims["back"]["inside"] + 0.05)

    def test_each_mask_lights_its_own_sides_cavities_better(self):
        cavities = self.claims(figures.masks)
        self.assertGreater(cavities["left"]["left"], 1.1 * cavities["left"]["right"])
        self.assertGreater(cavities["right"]["right"], 1.1 * cavities["right"]["left"])

    def test_anatomy_is_lit_from_all_sides_and_gains_contrast(self):
        claims = self.claims(figures.anatomy)
        self.assertGreater(claims["span"].min(), 1)
        self.assertGreater(claims["variance"]["moving"], 1.4 * claims["variance"]["still"])

    def test_the_moods_keys_are_right_below_and_level(self):
        moods = self.claims(figures.moods)
        self.assertGreater(moods["dramatic"]["right"], 0.7)
        self.assertAlmostEqual(moods["threatening"]["elevation"], -60, delta=12)
        self.assertAlmostEqual(moods["calm"]["elevation"], 0, delta=5)

    def test_a_still_lifes_path_is_above_in_front_steady_and_passes_the_still_light(self):
        claims = self.claims(figures.still_life)
        self.assertGreater(claims["path"][:, 1:].min(), 0.2)
        self.assertLess(claims["degrees_from_still"], 15)
        self.assertLess(np.ptp(claims["means"]), 0.06)

    def test_the_energy_halves_early_and_then_settles(self):
        energy = self.claims(figures.convergence)
        self.assertLess(energy["history"][10], 0.5 * energy["start"])
        self.assertLess(energy["history"][40] - energy["final"], 0.03 * (energy["start"] - energy["final"]))

    def test_the_penny_is_raked_from_the_upper_left_legibly_and_without_acne(self):
        claims = self.claims(figures.raking, figures.data("objects/penny.glb"))
        right, up, out = claims["to_light"]
        self.assertTrue(right < -0.25 and up > 0.25 and 0.1 < out < 0.5, claims["to_light"])
        for lettering in (np.s_[232:268, 35:140], np.s_[280:315, 305:385]):
            self.assertGreater(claims["raked"][lettering].std(), max(0.06, 3 * claims["frontal"][lettering].std()))
        field = claims["raked"][150:260, 335:395]
        self.assertLess(np.mean(field < 0.75 * field.mean()), 0.005)  # acne would speckle it; a few pits are real

    def test_a_flat_field_is_perfectly_even_under_raking_light(self):
        self.assertLess(np.ptp(self.claims(figures.raking)["raked"][365:395, 190:260]), 0.005)

    def test_area_lights_open_the_shadows(self):
        shadows = self.claims(figures.shapes)
        self.assertGreater(shadows["strip"], 1.2 * shadows["disc"])
        self.assertGreater(min(shadows[shape] for shape in ("box", "ring", "reflector")), 2 * shadows["disc"])
