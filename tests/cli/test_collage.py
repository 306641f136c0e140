"""Local lights: the collage goal, its rig files, its orbit and its glTF."""

import json
import struct

import numpy as np
from support import FRONT, SQUARE, SQUARE_TRIANGLES, Case, obj_text
from test_device import lightness
from test_files import STORED

COLLAGE = ("--goal", "collage", "--set", "local-steps=16")
VIEW = ("--clay", "--resolution", "96,96", *FRONT)


def attributes(path):
    """The first primitive's material, and its attributes of floats."""
    data = path.read_bytes()
    size = struct.unpack_from("<I", data, 12)[0]
    root, binary = json.loads(data[20 : 20 + size]), data[28 + size :]
    primitive, found = root["meshes"][0]["primitives"][0], {}
    for name, index in primitive["attributes"].items():
        accessor = root["accessors"][index]
        view = root["bufferViews"][accessor["bufferView"]]
        values = np.frombuffer(binary, "<f4", view["byteLength"] // 4, view.get("byteOffset", 0))
        found[name] = values.reshape(accessor["count"], -1)
    return root["materials"][primitive["material"]], found


class Collage(Case):
    def test_the_effect_runs_from_one_key_to_the_most_shape(self):
        hidden = []
        for effect in (0, 0.1, 1):
            self.firefly("light", self.lumps(), *COLLAGE, "--set", f"local-effect={effect}", *VIEW, "-o", "rig.json")
            self.assertEqual("local" in json.loads((self.folder / "rig.json").read_text()), effect > 0)
            score = self.report("score", "lumps.obj", "--clay", *FRONT, "--rig", "rig.json")["score"]
            hidden.append(score["hidden_shape"])
            self.assertLess(score["lost"], 0.03)
        self.assertLess(hidden[1], hidden[0])
        self.assertLess(hidden[2], min(hidden[1], 0.6 * hidden[0]))

    def test_a_saved_rig_gives_the_same_picture_on_its_model_and_a_plain_one_on_another(self):
        self.firefly("light", self.lumps(), *COLLAGE, *VIEW, "-o", "a.png", "-o", "rig.json")
        self.firefly("light", "lumps.obj", "--rig", "rig.json", *VIEW, "-o", "b.png", "-o", "again.json")
        np.testing.assert_array_equal(self.pixels("a.png"), self.pixels("b.png"))
        self.assertEqual((self.folder / "rig.json").read_text(), (self.folder / "again.json").read_text())

        self.firefly("light", "lumps.obj", "--rig", "rig.json", *VIEW, "--device", "gpu", "-o", "gpu.png")
        rig = json.loads((self.folder / "rig.json").read_text())
        del rig["local"]
        self.firefly("light", "lumps.obj", "--rig", self.write("plain.json", rig), *VIEW, "-o", "plain.png")
        gpu, plain = (
            np.abs(lightness(self.pixels(n)) - lightness(self.pixels("a.png"))) for n in ("gpu.png", "plain.png")
        )
        self.assertLess(gpu.mean(), 0.5 * plain.mean())

        wall = self.write("wall.obj", obj_text(SQUARE, SQUARE_TRIANGLES))
        self.assertIn("another model", self.firefly("light", wall, "--rig", "rig.json", *VIEW, "-o", "c.png").stderr)
        self.firefly("light", wall, "--rig", "plain.json", *VIEW, "-o", "d.png")
        np.testing.assert_array_equal(self.pixels("c.png"), self.pixels("d.png"))

    def test_an_orbit_has_one_set_of_weights_all_round(self):
        options = ("--clay", "--resolution", "48,48", "--orbit", "--frames", 4)
        few_steps = ("--goal", "collage", "--set", "local-steps=3")
        self.firefly("light", self.lumps(), *few_steps, *options, "-o", "a{frame}.png", "-o", "rig.json")
        self.firefly("light", "lumps.obj", "--rig", "rig.json", *options, "-o", "b{frame}.png")
        frames = [name for name in self.files() if name.startswith("a")]
        self.assertEqual(len(frames), 4)
        for name in frames:
            np.testing.assert_array_equal(self.pixels(name), self.pixels("b" + name[1:]))
        local = json.loads((self.folder / "rig.json").read_text())["local"]
        depths = local["origin"] @ np.array(local["axes"][2]) + np.array(local["nodes"])[:, 2] * local["spacing"]
        self.assertLess(depths.min(), -0.6)

    def test_a_glb_holds_the_picture_in_unlit_vertex_colours(self):
        side, view = 256, (*FRONT[:2], "--color", "#c08040")
        outputs = ("--resolution", f"{side},{side}", "-o", "a.png", "-o", "a.glb")
        report = self.report("light", self.lumps(), *COLLAGE, *view, *outputs)
        camera, middle = report["camera"], np.mean([report["bounds"]["min"], report["bounds"]["max"]], 0)
        material, found = attributes(self.folder / "a.glb")
        self.assertIn("KHR_materials_unlit", material["extensions"])
        self.assertEqual(material["pbrMetallicRoughness"]["baseColorFactor"], [1, 1, 1, 1])
        points, colors = found["POSITION"] + middle, found["COLOR_0"][:, :3]
        offsets = points - camera["position"]
        places = offsets[:, :2] / offsets[:, 2:] / np.tan(np.radians(camera["fov_y_degrees"] / 2)) * (-1, 1)
        x, y = ((places + 1) * side / 2).astype(int).T
        front, back = points[:, 2] > 0.6, points[:, 2] < -0.6
        baked = 116 * np.cbrt(colors @ (0.2126, 0.7152, 0.0722)) - 16
        self.assertLess(np.median(np.abs(lightness(self.pixels("a.png")[y[front], x[front]]) - baked[front])), 1.5)
        self.assertAlmostEqual(baked[back].mean(), baked[front].mean(), delta=8)

    def test_version_4_opens_whole_and_mistakes_are_named(self):
        stored = json.loads((STORED / "rig-4-local.json").read_text())
        wall = self.write("wall.obj", obj_text(SQUARE, SQUARE_TRIANGLES))
        self.firefly("light", wall, "--rig", STORED / "rig-4-local.json", *FRONT, "-o", "again.json")
        self.assertEqual(json.loads((self.folder / "again.json").read_text()), stored)
        for change, words in [
            ({"size": [2, 2, 1e9]}, '"size"'),
            ({"nodes": [[0, 0, 2] + [0] * 16]}, "node 1"),
            ({"nodes": [[0, 0, 0] + [-1] * 16]}, "not negative"),
            ({"spacing": 0}, "spacing"),
            ({"directions": []}, '"directions" must be 15'),
            ({"orign": 0}, '"origin"?'),
        ]:
            self.write("bad.json", stored | {"local": stored["local"] | change})
            self.assert_refused(["light", wall, "--rig", "bad.json", "-o", "a.png"], "local lights", words)

    def test_they_are_for_a_still_rig(self):
        self.assert_refused(["fly", self.lumps(), "--goal", "collage", "-o", "a.png"], "firefly light", status=2)
        self.assert_refused(["fly", "lumps.obj", "--set", "local-effect=1", "-o", "a.png"], "still", status=2)
