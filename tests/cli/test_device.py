"""--device gpu, on whatever OpenGL there is."""

import os

import numpy as np
from gltf_builder import Gltf, paint
from support import FRONT, QUADRANTS, Case, quadrant_hues
from test_stage import STORED


def lightness(pixels):
    linear = np.where(pixels > 10, ((pixels / 255 + 0.055) / 1.055) ** 2.4, pixels / 255 / 12.92)[..., :3]
    luminance = linear @ (0.2126, 0.7152, 0.0722)
    return np.where(luminance > 0.008856, 116 * np.cbrt(luminance) - 16, 903.3 * luminance)


class Device(Case):
    def assert_as_traced(self, model, *options):
        self.firefly("light", model, *options, "-o", "rig.json")
        view = ("--rig", "rig.json", "--resolution", "160,160", "--no-background")
        for device in ("cpu", "gpu"):
            self.firefly("light", model, *view, "--device", device, "-o", f"{device}.png")
        traced, drawn = self.pixels("cpu.png"), self.pixels("gpu.png")
        subject = traced[..., 3] == 255
        self.assertLess(np.abs(drawn[..., 3] - traced[..., 3]).mean(), 2)
        self.assertLess(np.abs(lightness(drawn) - lightness(traced))[subject].mean(), 3)

    def test_meshes_and_spheres_look_as_the_tracer_has_them(self):
        self.assert_as_traced(self.lumps())
        atoms = np.random.default_rng(3).normal(0, 2.5, (40, 3))
        self.assert_as_traced(self.write("atoms.xyz", "40\n\n" + "".join(f"C {x} {y} {z}\n" for x, y, z in atoms)))

    def test_the_other_tools_curves_do_too(self):
        for tone in ("display", "agx", "agx-three", "aces", "aces-1", "aces-2"):
            self.assert_as_traced(self.lumps(), "--tone", tone, "--iterations", 0)

    def test_bounced_light_is_within_a_factor_of_the_traced(self):
        def mean(device, bounces):
            lights = [{"position": [0.4, 0.3, 1], "intensity": 0.7, "bounces": bounces}]
            rig = self.write("rig.json", {"format": "firefly-rig", "version": 2, "lights": lights})
            view = ("--clay", "--rig", rig, "--resolution", "96,96", "--device", device)
            self.firefly("light", self.lumps(), *view, "-o", "a.png")
            return lightness(self.pixels("a.png")).mean()

        traced, drawn = (mean(device, True) - mean(device, False) for device in ("cpu", "gpu"))
        self.assertTrue(0.4 < drawn / traced < 2, (drawn, traced))

    def test_textures_are_the_right_way_up(self):
        gltf = Gltf()
        gltf.node(mesh=gltf.card(paint(baseColorTexture=gltf.texture(QUADRANTS))))
        picture = self.picture(self.write("card.glb", gltf.binary()), *FRONT, "--device", "gpu")
        self.assertEqual(quadrant_hues(picture), ["r", "g", "b", "rg"])

    def test_candidates_are_scored_as_with_exact_rays(self):
        energy = self.report("light", self.lumps(), "--goal", "even", "--iterations", 6, "--device", "gpu")["energy"]
        self.assertLess(energy["final"], energy["start"])
        self.assertAlmostEqual(energy["on_device"] / energy["final"], 1, delta=0.02)

    def test_films_and_stages_are_drawn_there(self):
        small = ("--resolution", "96,64", "--frames", 2, "--device", "gpu")
        self.firefly("fly", self.lumps(), "--iterations", 0, *small, "-o", "f{frame}.png")
        first, second = (self.pixels(name) for name in self.files() if name.startswith("f"))
        self.assertGreater(np.abs(first - second).mean(), 1)
        for device in ("cpu", "gpu"):
            self.firefly("stage", STORED, *small[:4], "--device", device, "-o", device + "{frame}.png")
        traced, drawn = (self.pixels([name for name in self.files() if name.startswith(d)][1]) for d in ("cpu", "gpu"))
        self.assertLess(np.abs(lightness(drawn) - lightness(traced)).mean(), 3)

    def test_without_opengl_it_says_so(self):
        bare = os.environ | {"__EGL_VENDOR_LIBRARY_FILENAMES": "/nonexistent.json"}
        self.assert_refused(["light", "--device", "gpu"], "--device gpu", "OpenGL", env=bare)
        self.assert_refused(["view"], "OpenGL", env=bare)
