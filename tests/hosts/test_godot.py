"""Exports in Godot 4, as its editor imports them and its default renderer draws them."""

import json
import os
import shutil
import unittest

import numpy as np
from gltf_builder import paint
from harness import HERE, ROOT, HostCase, run
from test_device import lightness
from test_products import product


@unittest.skipUnless(shutil.which("godot"), "Godot is not installed: see script/test systems")
class Godot(HostCase):
    def godot(self, *moments):
        """Returns the lights at each NAME:SECONDS."""
        self.write("project.godot", "")
        place = {
            "cwd": self.folder,
            "env": os.environ | {"HOME": str(self.folder), "XDG_CACHE_HOME": str(ROOT / "build/hosts/cache")},
        }
        run("godot", "--headless", "--import", **place)
        options = ("--audio-driver", "Dummy", "--resolution", "64x64", "--quit-after", 100)
        run("godot", *options, "--script", HERE / "in_godot.gd", "--", *moments, **place)
        return json.loads((self.folder / "result.json").read_text())

    def test_a_loop_and_a_glossy_still_arrive_as_they_were_drawn(self):
        loop = ("--frames", 24, "--duration", 4, "-o", "f{frame}.png")
        self.export(
            self.model(), "--clay", "--exposure", -0.5, "--for", "godot", "-o", "loop.glb", *loop, command="fly"
        )
        red = product(paint([0.6, 0.1, 0.05, 1], metallicFactor=0, roughnessFactor=0.3), 60, True)
        self.export(self.write("source.glb", red), "--for", "godot", "-o", "red.glb")
        self.firefly("stage", ROOT / "examples/stage.json", "--frame-rate", 4, "--for", "godot", "-o", "stage.glb")
        lights = self.godot("red:0", "stage:0", "stage:5", *(f"loop:{seconds}" for seconds in range(4)))
        self.assert_alike("Godot, red gloss", theirs="red-0.png")
        self.assert_alike("Godot, glb", own="f0012.png", theirs="loop-2.png")
        self.assertFalse(any(light["shadows"] for light in lights["red:0"]))
        covered = self.pixels("f0000.png")[..., 3] == 255
        self.assertLess(
            np.ptp([lightness(self.pixels(f"loop-{seconds}.png"))[covered].mean() for seconds in range(4)]), 4
        )
        keys = [[x["energy"] for x in lights[f"stage:{seconds}"] if "spot" in x["name"]] for seconds in (0, 5)]
        self.assertEqual({light["falloff"] for light in lights["stage:0"] if "spot" in light["name"]}, {2})
        self.assertNotEqual(*keys, "strengths are animated")
