"""Real models, from the folder that FIREFLY_DATA names."""

import os
import unittest
from pathlib import Path

import numpy as np
from support import Case, degrees_between

DATA = Path(os.environ.get("FIREFLY_DATA", "")).resolve()
KINDS = ".obj .ply .stl .glb .gltf .fbx .3mf .dae .off .pdb .cif .sdf .xyz .gro .pqr .mol2 .vtk .vtp .gz .nrrd .mha .mhd .cube".split()
LABEL_MAPS = ("abdomen_labels.nii.gz", "frogtissue.mhd")
BOUNDS = {"color_error": 6, "lost_outline": 0.02, "burnt_outline": 0.02, "burnt": 0.02}
# Where the default picture misses a bound, this keeps it from getting worse.
MISSES = {
    "apartment_meshopt": {"color_error": 9},
    "cesiumman": {"color_error": 7, "burnt_outline": 0.035},
    "chain": {"color_error": 8, "burnt_outline": 0.025},
    "clearcoat_chart": {"color_error": 11.5, "lost_outline": 0.085, "burnt_outline": 0.12},
    "faucets": {"burnt_outline": 0.045, "burnt": 0.035},
    "flowers": {"color_error": 14},
    "glass_prisms": {"lost_outline": 0.04, "burnt_outline": 0.04},
    "head_t1.nii": {"lost_outline": 0.025},
    "horse": {"lost_outline": 0.035},
    "mask": {"lost_outline": 0.03},
    "milktruck": {"color_error": 7},
    "shoe": {"color_error": 11},
    "sunglasses": {"lost_outline": 0.05, "burnt_outline": 0.05},
    "turtle_specgloss": {"color_error": 8},
    "watch": {"color_error": 14},
}


@unittest.skipUnless(os.environ.get("FIREFLY_DATA"), "FIREFLY_DATA is not set")
class RealModels(Case):
    def test_paintings_and_photos_give_their_keys_side(self):
        for name in ("vermeer_pearl.jpg", "vermeer_astronomer.jpg", "monalisa.jpg"):
            self.assertLess(self.report("analyze", DATA / "photos" / name)["to_light"][0], -0.2, name)
        self.assertLess(self.report("analyze", DATA / "photos/underlit.png")["to_light"][1], -0.4)

    def test_faces_give_their_light(self):
        rows = [line.split() for line in (DATA / "photos/yale/lights.txt").read_text().splitlines() if line[0] != "#"]
        lights = {row[0]: np.array(row[3:], float) for row in rows[::3] if float(row[5]) >= 0}
        errors = [
            degrees_between(self.report("analyze", DATA / "photos/yale" / name)["to_light"], light)
            for name, light in lights.items()
        ]
        self.assertLess(np.median(errors), 15)

    def test_counts(self):
        for name, kind, count in [
            ("anatomy/skull.obj", "triangles", 100002),
            ("anatomy/brain.ply", "triangles", 163840),
            ("objects/igea.ply", "triangles", 268686),
            ("objects/cadpart.stl", "triangles", 3476),
            ("objects/graces_draco.glb", "triangles", 424622),
            ("objects/sponza_draco.glb", "triangles", 262267),
            ("objects/apartment_meshopt.glb", "triangles", 177934),
            ("objects/teaset/teaset.gltf", "triangles", 33960),
            ("molecules/1crn.pdb", "atoms", 327),
            ("molecules/1crn.cif", "atoms", 327),
            ("molecules/1l2y.pdb", "atoms", 304),
            ("molecules/adrenalin.sdf", "atoms", 26),
            ("molecules/thio.xyz", "atoms", 21),
        ]:
            self.assertEqual(self.report("info", DATA / name)["counts"][kind], count, name)

    def test_up_is_found_or_left_alone(self):
        _, y, z = np.eye(3).tolist()
        for name, up in {
            "up/airliner.obj": z,
            "up/bison.stl": y,
            "up/bottle/fuze.obj": z,
            "up/egret.ply": z,
            "up/horse.ply": z,
            "anatomy/skull.obj": y,
            "objects/armadillo.obj": y,
            "objects/bunny.obj": y,
            "objects/igea.ply": y,
            "objects/cadpart.stl": z,
            "formats/bison.off": y,
        }.items():
            self.assertEqual(self.report("info", DATA / name)["up"], up, name)

    def test_the_face_scan_is_seen_from_outside(self):
        camera = self.report("light", DATA / "formats/face.vtk", "--iterations", 0)["camera"]
        self.assertLess(degrees_between(np.subtract(camera["position"], camera["target"]), [1, 0, -1]), 50)

    def test_every_models_picture_is_true_with_no_option(self):
        models = [path for path in sorted(DATA.rglob("*")) if path.suffix in KINDS and "photos" not in path.parts]
        self.assertGreater(len(models), 25)
        for model in models:
            with self.subTest(model.name):
                said = self.firefly("light", model, "--resolution", "512,512", "-o", "rig.json").stderr
                self.assertEqual([line for line in said.splitlines() if ": note: " not in line], [])
                report = self.report("score", model, "--rig", "rig.json")
                score = report["score"]
                self.assertEqual(report["subject"]["kind"] == "room", model.stem in ("sponza_draco", "cornell"))
                self.assertNotIn("not framed", said)
                bounds = BOUNDS | MISSES.get(model.stem, {})
                if "molecules" in model.parts or model.name in LABEL_MAPS:  # their colours are Firefly's own
                    del bounds["color_error"]
                self.assertEqual({name: score[name] for name, bound in bounds.items() if score[name] > bound}, {})

    def test_reveal_on_the_skull(self):
        skull = (DATA / "anatomy/skull.obj", "--clay", "--resolution", "512,512")
        for command, most in (("light", 0.42), ("fly", 0.23)):  # LightKit hides 44%
            self.firefly(command, *skull, "-o", "rig.json")
            score = self.report("score", *skull, "--rig", "rig.json")["score"]
            self.assertLess(score["hidden_shape"], most)
            self.assertLess(score["lost"], 0.03)

    def test_the_head_scans_loose_map_is_the_right_way_up(self):
        head = DATA / "characters/head"
        view = ("--camera-direction", "0,0,-1", "--resolution", "200,200")
        picture = self.picture(head / "head.glb", "--texture-base-color", head / "color.jpg", *view)
        redness = (picture[:, 95:101, 0] / np.maximum(picture[:, 95:101, 1], 40)).mean(1)
        self.assertAlmostEqual(redness[60:125].argmax() + 60, 91, delta=5)  # the lips
