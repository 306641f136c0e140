"""Default pictures of generated subjects: the measures' bounds, and small baselines.

After a change that is meant to alter them, run with FIREFLY_NEW_BASELINES=1, and look at the pictures.
"""

import os
import shutil
import unittest
from pathlib import Path

import numpy as np
from gltf_builder import Gltf, paint
from support import FRONT, SANITIZED, SQUARE, SQUARE_TRIANGLES, Case, lumps, obj_text
from test_molecules import atom

BASELINES = Path(__file__).parent / "baselines"
PAGES = {"dark": ("--background-color", "#1f2126"), "white": ("--background-color", "white")}
COLORS = {"white": "#f2f2f2", "grey": "#767676", "black": "#262626", "red": "#b01818", "blue": "#1030c0"}
LOST_OUTLINES = {("lumps-grey", "dark"): 0.03}  # the search's estimate falls short here


def ring(side=64):
    """A thick ring, whose hole casts shadows."""
    along, around = np.meshgrid(*[np.linspace(0, 2 * np.pi, side)] * 2)
    reach = 1 + 0.45 * np.cos(around)
    points = np.stack([reach * np.sin(along), 0.45 * np.sin(around), reach * np.cos(along)], -1)
    return points.reshape(-1, 3).round(6), lumps(side)[1]


def rig_of(*lights, tone="srgb"):
    return {"format": "firefly-rig", "version": 3, "tone": tone, "lights": list(lights)}


class Scored(Case):
    def score(self, *view):
        return self.report("score", *view, "--rig", "rig.json")["score"]

    def solve_and_score(self, *view):
        self.firefly("light", *view, "--resolution", "96,96", "-o", "rig.json", "-o", "picture.png")
        return self.score(*view)


@unittest.skipIf(SANITIZED, "too slow under sanitizers")
class Baselines(Scored):
    def assert_true_and_unchanged(self, name, *subject):
        for page, background in PAGES.items():
            with self.subTest(name, page=page):
                score = self.solve_and_score(*subject, *background)
                baseline = BASELINES / f"{name}-on-{page}.png"
                if os.environ.get("FIREFLY_NEW_BASELINES"):
                    shutil.copyfile(self.folder / "picture.png", baseline)
                self.assertLess(np.abs(self.pixels("picture.png") - self.pixels(baseline)).mean(), 1.5)
                self.assertLessEqual(score["color_error"], 6)
                self.assertLessEqual(score["lost_outline"], LOST_OUTLINES.get((name, page), 0.02))
                self.assertLessEqual(max(score["burnt_outline"], score["burnt"]), 0.02, score)
                self.assertLessEqual(score["false_edges"], 0.02)

    def test_a_lumpy_shape_from_white_to_black_and_saturated(self):
        self.write("lumps.obj", obj_text(*lumps(72)))
        for name, color in COLORS.items():
            self.assert_true_and_unchanged(f"lumps-{name}", "lumps.obj", "--color", color)

    def test_a_glossy_ring(self):
        for name, color in (("green", (0.02, 0.3, 0.05, 1)), ("white", (0.85, 0.85, 0.85, 1))):
            gltf, (points, faces) = Gltf(), ring()
            normals = points - points * (1, 0, 1) / np.linalg.norm(points[:, ::2], axis=1, keepdims=True)
            attributes = {"POSITION": gltf.accessor(points), "NORMAL": gltf.accessor(normals / 0.45)}
            material = gltf.add("materials", **paint(color, roughnessFactor=0.3))
            gltf.node(mesh=gltf.mesh(attributes, indices=gltf.accessor(faces.ravel(), "uint32"), material=material))
            self.write("ring.glb", gltf.binary())
            self.assert_true_and_unchanged(f"ring-{name}", "ring.glb", "--camera-direction", "0,-0.7,-1")

    def test_a_ligand_in_a_white_pocket(self):
        grid = np.mgrid[-9:10:3, -9:10:3, -9:1:3].reshape(3, -1).T
        walls = "".join(atom(place, number=i) for i, place in enumerate(grid) if np.linalg.norm(place) > 5)
        ligand = "".join(
            atom((x, 0, -1), element, "LIG", number=999, element=element) for x, element in ((-1, "C"), (1, "O"))
        )
        view = (self.write("a.pdb", walls + ligand), *FRONT[:2], "--focus", "LIG")
        score = self.solve_and_score(*view, "--color", "LIG=green", "--color", "polymer=white")
        self.assertLessEqual(score["burnt"], 0.02)
        red, green, blue = np.moveaxis(self.pixels("picture.png"), 2, 0)
        self.assertGreater((green > 1.5 * np.maximum(red, blue)).sum(), 30)
        self.assertGreater((red > 1.5 * np.maximum(green, blue)).sum(), 30)


class DefaultBackground(Scored):
    def corner(self, *arguments, model=None):
        self.firefly("light", model or self.lumps(), *arguments, "--resolution", "48,48", "-o", "corner.png")
        return self.pixels("corner.png")[0, 0, :3].tolist()

    def test_a_dark_subject_stands_on_white_and_keeps_its_outline(self):
        for color in ("#1e1e1e", "#484848", "#101838"):
            with self.subTest(color):
                self.assertLessEqual(self.solve_and_score(self.lumps(), "--color", color)["lost_outline"], 0.005)
                self.assertEqual(self.pixels("picture.png")[0, 0, :3].tolist(), [255, 255, 255])

    def test_others_and_exports_keep_the_dark_one(self):
        for arguments in ((), ("--color", "#b01818"), ("--color", "#1e1e1e", "-o", "a.glb")):
            self.assertEqual(self.corner(*arguments), [0x1F, 0x21, 0x26], arguments)

    def test_a_batch_has_one_background(self):
        self.write("dark.mtl", "newmtl dark\nKd 0.1 0.1 0.1\n")
        self.write("dark.obj", "mtllib dark.mtl\nusemtl dark\n" + obj_text(*lumps()))
        self.assertEqual(self.corner(model="dark.obj"), [255, 255, 255])
        for more in ((), ("--same-scale",)):
            self.firefly("light", "dark.obj", self.lumps(), *more, "--resolution", "48,48", "-o", "{model}.png")
            for name in ("dark.png", "lumps.png"):
                self.assertEqual(self.pixels(name)[0, 0, :3].tolist(), [0x1F, 0x21, 0x26], name)

    def test_white_cards_beside_dark_ones_keep_the_dark_one(self):
        self.write("cards.mtl", "newmtl dark\nKd 0.13 0.13 0.15\nnewmtl white\nKd 1 1 1\n")
        text = "mtllib cards.mtl\n"
        for left, name in enumerate(("dark", "white")):
            text += "".join(f"v {2 * left + x} {y} 0\n" for x, y in ((0, 0), (1, 0), (1, 1), (0, 1)))
            text += f"usemtl {name}\nf -4 -3 -2 -1\n"
        self.assertEqual(self.corner("--up", "y", model=self.write("cards.obj", text)), [0x1F, 0x21, 0x26])

    def test_a_given_one_is_kept(self):
        self.assertEqual(self.corner("--color", "#1e1e1e", "--background-color", "#1f2126"), [0x1F, 0x21, 0x26])


class Exposure(Scored):
    def test_a_stop_doubles_every_light_of_a_solved_or_a_saved_rig(self):
        usual = self.report("light", self.lumps(), "-o", "rig.json")["lights"]
        for given in ((), ("--rig", "rig.json")):
            brighter = self.report("light", "lumps.obj", *given, "--exposure", 1)["lights"]
            for before, after in zip(usual, brighter, strict=True):
                self.assertAlmostEqual(after["intensity"] / before["intensity"], 2, places=4)
        self.assert_refused(("light", "lumps.obj", "--exposure", 40), "exposure", status=2)

    def test_polished_metal_exports_suns_of_a_few_units(self):
        gltf, (points, faces) = Gltf(), lumps(40)
        material = gltf.add("materials", pbrMetallicRoughness={"roughnessFactor": 0.03})
        attributes = {"POSITION": gltf.accessor(points)}
        gltf.node(mesh=gltf.mesh(attributes, indices=gltf.accessor(faces.ravel(), "uint32"), material=material))
        report = self.report("light", self.write("a.glb", gltf.binary()), "--for", "blender", "-o", "b.glb")
        self.assertLess(max(light["intensity"] for light in report["lights"]), 3)


class Measures(Scored):
    def wall(self, color, intensity, *more):
        self.write("rig.json", rig_of({"position": [0, 0, 1], "intensity": intensity}))
        gltf = Gltf()
        matte = {"extensions": {"KHR_materials_specular": {"specularFactor": 0}}}
        gltf.node(mesh=gltf.card(paint((color, color, color, 1)) | matte))
        return self.score(self.write("wall.glb", gltf.binary()), *FRONT, *more)

    def test_colour_error_is_the_distance_from_the_base_colour(self):
        self.assertLess(self.wall(0.18, 1)["color_error"], 0.5)
        self.assertAlmostEqual(self.wall(0.18, 2)["color_error"], 15.4, delta=0.5)  # from L* 49.5 to 66.5

    def test_an_outline_is_lost_only_on_its_own_colour(self):
        self.assertGreater(self.wall(0.18, 1, "--background-color", "#767676")["lost_outline"], 0.99)
        self.assertEqual(self.wall(0.18, 1, "--background-color", "white")["lost_outline"], 0)

    def test_burning_counts_what_is_out_of_focus(self):
        points = np.concatenate([SQUARE * 0.2 + (0, 0, 0.1), SQUARE * 9])
        text = obj_text(points, [])
        for name, first in (("tile", 1), ("wall", 5)):
            text += f"o {name}\n" + obj_text([], SQUARE_TRIANGLES + first - 1)
        self.write("rig.json", rig_of({"position": [0, 0, 1], "intensity": 2}))
        view = (self.write("a.obj", text), *FRONT, "--focus", "tile", "--color", "tile=#444444")
        self.assertGreater(self.score(*view, "--color", "wall=white")["burnt"], 0.3)
        self.assertEqual(self.score(*view, "--color", "wall=#777777")["burnt"], 0)

    def test_a_white_line_round_a_dim_shape_is_a_burnt_outline(self):
        front, behind = {"position": [0, 0, 1], "intensity": 0.1}, {"position": [0, 0, -1], "intensity": 40}
        rim = behind | {"type": "area", "shape": "ring", "size_degrees": 15, "shadows": False}
        self.write("ball.xyz", "1\n\nC 0 0 0\n")
        view = ("ball.xyz", "--clay", *FRONT)
        self.write("rig.json", rig_of(front))
        self.assertEqual(self.score(*view)["burnt_outline"], 0)
        self.write("rig.json", rig_of(front, rim | {"position": [0, 0, -20]}))
        self.assertGreater(self.score(*view)["burnt_outline"], 0.3)
