"""--focus and --spot."""

import numpy as np
from gltf_builder import Gltf, paint
from support import FRONT, SMALL, Case, lumps


class Masks(Case):
    def row_of_three(self):
        """A pale object between two dark ones."""
        gltf = Gltf()
        points, faces = lumps(16)
        for name, x, grey in (("left", -3, 0.05), ("middle", 0, 0.9), ("right", 3, 0.05)):
            material = gltf.add("materials", **paint((grey, grey, grey, 1)))
            indices = gltf.accessor(faces.ravel(), "uint32")
            gltf.node(
                name=name,
                translation=[x, 0, 0],
                mesh=gltf.mesh({"POSITION": gltf.accessor(points)}, indices=indices, material=material),
            )
        return self.write("row.gltf", gltf.text())

    def albedo(self, *mask):
        return self.report("light", self.row_of_three(), *FRONT, *SMALL, "--energy", "avg_I(albedo)", *mask)["energy"][
            "final"
        ]

    def test_several_objects_are_a_mask_and_not_the_sphere_round_them(self):
        ends = ("--focus", "left", "--focus", "right")
        self.assertLess(self.albedo(*ends), 0.1)
        self.assertGreater(self.albedo(*ends, "--within", 0.01), 0.3)
        self.assertGreater(self.albedo("--focus", "middle"), 0.85)

    def test_a_spot_is_in_pixels_or_shares_from_the_top_left(self):
        view = ("light", self.lumps(), *FRONT, "--resolution", "200,100", "--energy", "avg_I(position.y - position.x)")
        pixels, shares = (self.report(*view, "--spot", spot)["energy"]["final"] for spot in ("80,30,10", "0.4,0.3,0.1"))
        self.assertAlmostEqual(pixels, shares, places=5)
        self.assertGreater(pixels, 0.6)

    def test_a_spot_that_misses_says_so(self):
        self.assert_refused(["light", self.lumps(), *SMALL, "--spot", "900,10,5"], "within the picture", status=2)
        self.assert_refused(["light", "lumps.obj", *SMALL, "--spot", "0.01,0.01,0.02"], "covers nothing")

    def test_each_spot_draws_the_light_to_its_own_side(self):
        view = (
            "light",
            self.lumps(),
            *FRONT,
            *SMALL,
            "--energy",
            "avg_P(-avg_I(brightness))",
            "--set",
            "brightness=0.1",
        )
        left, right = (self.report(*view, "--spot", f"{x},0.5,0.15")["lights"][0]["to_light"][0] for x in (0.2, 0.8))
        self.assertGreater(right - left, 0.6)

    def test_a_spot_does_not_burn_out_the_rest(self):
        self.firefly("light", self.lumps(), *FRONT, *SMALL, "--spot", "0.7,0.75,0.08", "--no-background", "-o", "a.png")
        picture = self.pixels("a.png")
        self.assertLess(np.mean(picture[picture[..., 3] == 255][:, 1] > 252), 0.04)
