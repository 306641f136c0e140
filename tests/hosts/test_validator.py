"""Exports in the Khronos validator."""

import json
import unittest

from harness import DATA, HERE, ROOT, HostCase, run
from support import QUICK


class Validator(HostCase):
    def errors(self, *files):
        return json.loads(run("node", HERE / "validate.js", ROOT / "hosts/three", *files, cwd=self.folder))

    def test_converted_models_and_stages_have_no_errors(self):
        self.firefly("fly", self.lumps(), *QUICK, "--orbit", "--frames", 8, "-o", "a.glb", "-o", "b.gltf")
        self.firefly("light", "a.glb", *QUICK, "--camera-orthographic", "-o", "c.glb")
        self.firefly("stage", ROOT / "examples/stage.json", "--frame-rate", 6, "-o", "d.glb")
        self.assertEqual(self.errors("a.glb", "b.gltf", "c.glb", "d.glb"), [[]] * 4)

    @unittest.skipUnless(DATA, "FIREFLY_DATA is not set")
    def test_no_sample_gains_an_error(self):
        originals = sorted([*DATA.rglob("*.glb"), *DATA.rglob("*.gltf")])
        self.firefly("fly", *originals, *QUICK, "--frames", 4, "-o", "{model}.glb")
        for path, before, after in zip(
            originals, self.errors(*originals), self.errors(*(f"{x.stem}.glb" for x in originals)), strict=True
        ):
            self.assertLessEqual(set(after), set(before), path)
        others = [
            DATA / name
            for name in ("molecules/1crn.pdb", "objects/cadpart.stl", "anatomy/head_ct.nrrd", "characters/kenney.fbx")
        ]
        self.firefly("light", *others, *QUICK, "-o", "{model}.glb")
        moving = [DATA / "characters" / name for name in ("fox.glb", "robot.glb", "morphsphere.glb", "cesiumman.glb")]
        self.firefly("fly", *moving, *QUICK, "--clay", "--animation", 0, "--frames", 6, "-o", "{model}.glb")
        self.assertEqual(self.errors(*(f"{path.stem}.glb" for path in others + moving)), [[]] * 8)
