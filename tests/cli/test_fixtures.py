"""Goals with fixtures, against closed forms."""

import json
import os
import struct
import unittest
from pathlib import Path

import numpy as np
from gltf_builder import Gltf, paint
from support import CUBE_POINTS, CUBE_TRIANGLES, SMALL, SQUARE, SQUARE_TRIANGLES, Case

STORED = Path(__file__).parent / "stored" / "goal-3.json"
EXAMPLE = Path(__file__).parents[2] / "examples" / "apartment.json"
FLOOR = SQUARE[:, [0, 2, 1]], SQUARE_TRIANGLES
BULB = {"name": "bulb", "x": 0, "y": 1, "z": 0, "lumens": 400 * np.pi}  # 100 candela
ON_FLOOR = {"name": "floor", "objects": ["floor"]}
FROM_ABOVE = ("--camera-direction", "0,-1,-0.0001", "--camera-orthographic")
BRIEF = ("--set", "iterations=30 candidates=16")


def box(low, high):
    return CUBE_POINTS / (1, 2, 3) * np.subtract(high, low) + low, CUBE_TRIANGLES


class Fixtures(Case):
    def model(self, albedo=0.5, two_sided=True, **parts):
        file = Gltf()
        matte = {"extensions": {"KHR_materials_specular": {"specularFactor": 0}}, "doubleSided": two_sided}
        material = file.add("materials", **paint([albedo] * 3 + [1]), **matte)
        for name, (points, faces) in parts.items():
            indices = file.accessor(faces.ravel(), "uint8")
            file.node(
                name=name, mesh=file.mesh({"POSITION": file.accessor(points)}, indices=indices, material=material)
            )
        return self.write("model.glb", file.binary()), "--keep-all"

    def goal(self, fixtures=(BULB,), surfaces=(ON_FLOOR,), energy="total.watts", **more):
        room = {"fixtures": fixtures, "surfaces": surfaces} | more
        return "--goal", self.write(
            "goal.json", {"format": "firefly-goal", "version": 3, "energy": energy, "room": room}
        )

    def light(self, *arguments):
        photometry = self.report("light", *arguments)["photometry"]
        return photometry | {item["name"]: item for item in photometry["fixtures"] + photometry["surfaces"]}

    def assert_close(self, value, expected, share):
        self.assertAlmostEqual(value, expected, delta=share * expected)

    def test_inverse_square_and_cosine_in_any_unit(self):
        for metre in (1, 1000):
            corner = {"name": "corner", "box": (np.array([[0.99, 0, 0.99], [1, 0, 1]]) * metre).tolist()}
            goal = self.goal([BULB | {"y": metre}], [ON_FLOOR, corner], metre=metre)
            light = self.light(*self.model(floor=(FLOOR[0] * metre, FLOOR[1])), *goal)
            self.assert_close(light["floor"]["mean_lux"], 400 * np.pi / 6 / 4, 0.005)  # one face of a cube round it
            self.assert_close(light["floor"]["greatest_lux"], 100, 0.01)
            self.assert_close(light["floor"]["least_lux"], 100 / 3**1.5, 0.04)
            self.assert_close(light["floor"]["square_metres"], 4, 1e-4)
            x, z = np.meshgrid(*[np.linspace(-1, 1, 401)[1::2]] * 2)
            lux = (1 + x**2 + z**2) ** -1.5
            self.assert_close(light["floor"]["spread"], lux.std() / lux.mean(), 0.02)
            self.assert_close(light["corner"]["mean_lux"], 100 / (1 + 2 * 0.995**2) ** 1.5, 0.002)
            self.assert_close(light["bulb"]["candela"], 100, 1e-5)
            self.assert_close(light["watts"], 4 * np.pi, 1e-5)

    def test_a_closed_box_keeps_its_light(self):
        """Whatever the lamp, the walls absorb all its flux: their mean is flux / (area (1 - albedo))."""
        spot = BULB | {"x": 0.4, "cone": 50, "aim_x": 2, "aim_y": 0, "aim_z": 1}
        model = self.model(0.7, room=box((-1, 0, -1.5), (2, 2.5, 1.5)))
        walls = self.light(*model, *self.goal([spot], [{"name": "walls"}]))["walls"]
        self.assert_close(walls["square_metres"], 48, 1e-4)
        self.assert_close(walls["mean_lux"], 400 * np.pi / 48 / 0.3, 0.03)
        self.assert_close(walls["bounced_lux"], 400 * np.pi / 48 * 0.7 / 0.3, 0.02)

    def test_shadows_count_and_sealed_faces_do_not(self):
        model = self.model(
            0, floor=FLOOR, chest=box((0.5, -0.1, -1), (1.1, 0.1, 1)), shade=(FLOOR[0] / 8 + (0, 0.5, 0), FLOOR[1])
        )
        under = {"name": "under", "box": [[-0.2, 0, -0.2], [0.2, 0, 0.2]], "facing": "up"}
        light = self.light(*model, *self.goal(surfaces=[ON_FLOOR, under]))
        self.assert_close(light["floor"]["square_metres"], 3, 0.02)
        self.assertEqual([light["under"]["greatest_lux"], light["floor"]["least_lux"]], [0, 0])

    def test_the_search_aims_a_spot_and_spends_the_least(self):
        desk = {"name": "desk", "box": [[0.55, 0, -0.05], [0.65, 0, 0.05]]}
        spot = BULB | {"cone": 12, "aim_x": "-1..0.4..1", "aim_y": 0, "aim_z": 0, "lumens": "0..500"}
        spare = BULB | {"name": "spare", "lumens": "0..5000"}
        goal = self.goal([spot, spare], [desk], "total.lumens / 100 + 10 * max(1 - desk.least / 300, 0)")
        light = self.light(*self.model(floor=FLOOR), *goal, *BRIEF)
        self.assert_close(light["desk"]["least_lux"], 300, 0.01)
        self.assert_close(light["bulb"]["candela"], 300 * (1 + 0.65**2) ** 1.5, 0.02)
        self.assertAlmostEqual(light["bulb"]["aim"][0], 0.6, delta=0.2)
        self.assertLess(light["spare"]["lumens"], 1)

    def test_the_search_gains_nothing_by_a_beam_finer_than_the_samples(self):
        """A mean of 100 lux on 4 square metres takes 400 lumens, however they are aimed."""
        spot = BULB | {"x": "-0.5..0.5", "y": "0.03..1", "z": "-0.5..0.5", "cone": "2..30", "lumens": "0..1000"}
        model, goal = self.model(floor=FLOOR), self.goal([spot], energy="total.watts + 9 * abs(floor.mean / 100 - 1)")
        self.assert_close(self.light(*model, *goal, *BRIEF)["lumens"], 400, 0.05)
        done = self.firefly("light", *model, *self.goal([BULB | {"cone": 4}]))
        self.assertIn('too fine for the samples of the surface "floor"', done.stderr)

    def test_a_free_lamp_keeps_out_of_a_wall(self):
        """It would be best in the middle, where its range starts, but a pillar hangs there."""
        model = self.model(floor=FLOOR, pillar=box((-0.2, 0.7, -0.2), (0.2, 1.3, 0.2)))
        goal = self.goal([BULB | {"x": "-1..1"}], energy="-floor.mean", bounces=0)
        light = self.light(*model, *goal, *BRIEF)
        self.assertGreater(abs(light["bulb"]["position"][0]), 0.215)
        for x in (0.3, 0.6, 0.9):
            fixed = self.light(*model, *goal, "--set", f"bulb.x={x}")
            self.assertGreater(light["floor"]["mean_lux"], 0.99 * fixed["floor"]["mean_lux"])

    def test_picture_rig_and_export_keep_the_candela(self):
        model, goal = self.model(floor=FLOOR), self.goal(white_lux=100)
        view = (*SMALL, *FROM_ABOVE, "--tone", "srgb")
        self.firefly("light", *model, *goal, *view, "-o", "a.png", "-o", "rig.json")
        self.assertAlmostEqual(self.pixels("a.png")[32, 32, 0], 188, delta=1)  # an albedo of 0.5 under white_lux
        done = self.firefly("light", *model, *goal, "--exposure", 2, "-o", "a.glb")
        self.assertIn("white at 25 lux", done.stderr)
        self.firefly("light", *model, "--rig", "rig.json", "--for", "blender", "-o", "b.glb")
        for name in ("a.glb", "b.glb"):
            data = (self.folder / name).read_bytes()
            root = json.loads(data[20 : 20 + struct.unpack("<I", data[12:16])[0]])
            (lamp,) = root["extensions"]["KHR_lights_punctual"]["lights"]
            self.assert_close(lamp["intensity"], 100, 1e-4)

        # Another model has another centre and scale.
        wide = self.model(floor=(FLOOR[0] * 3 + (1, 0, 0), FLOOR[1]))
        camera = ("--camera-position", "0,3,0.001", "--camera-focal-point", "0,0,0", "--camera-view-angle", 10)
        self.firefly("light", *wide, "--rig", "rig.json", *SMALL, *camera, "-o", "b.png")
        self.assertAlmostEqual(self.pixels("b.png")[32, 32, 0], 188, delta=1)
        score = self.report("score", *wide, *goal, "--rig", "rig.json", "--resolution", "8,64")["photometry"]
        self.assert_close(score["lumens"], 400 * np.pi, 1e-4)
        self.assert_close(score["surfaces"][0]["greatest_lux"], 100, 0.05)

    def test_the_picture_shows_the_bounces(self):
        model = self.model(room=box((-1, 0, -1), (1, 2, 1)))
        ceiling = {"name": "ceiling", "box": [[-0.2, 2, -0.2], [0.2, 2, 0.2]]}
        goal = self.goal([BULB | {"cone": 70}], [ceiling], white_lux=100)
        camera = ("--camera-position", "0,0.5,0.3", "--camera-focal-point", "0,2,0", "--camera-view-angle", 15)
        lux = self.light(*model, *goal, *camera, *SMALL, "--tone", "srgb", "-o", "a.png")["ceiling"]["mean_lux"]
        shown = ((self.pixels("a.png")[..., 0] / 255 + 0.055) / 1.055) ** 2.4
        self.assert_close(shown.mean() / 0.5 * 100, lux, 0.07)

    def test_version_3_opens_whole(self):
        for stored in (STORED, EXAMPLE):
            self.firefly("goals", stored, "-o", "again.json")
            self.assertEqual(json.loads((self.folder / "again.json").read_text()), json.loads(stored.read_text()))
        light = self.light(*self.model(room=box((800, 0, -200), (1200, 250, 200))), "--goal", STORED, *BRIEF)
        self.assert_close(light["floor"]["mean_lux"], 50, 0.01)
        self.assert_close(light["bulb"]["watts"], light["spot"]["watts"] * 0.5 * 80 / 100, 1e-4)
        self.assert_close(light["spot"]["position"][0] + light["bulb"]["position"][0], 2000, 1e-5)

    def test_mistakes_in_the_file_are_named(self):
        for goal, words in [
            ({"energy": "1 + flor.mean"}, ["column 5", 'did you mean "floor"']),
            ({"energy": "floor.maen"}, ['did you mean "mean"']),
            ({"energy": "avg_P(avg_I(brightness))"}, ["reads its surfaces", "brightness"]),
            ({"fixtures": [{"name": "bulb", "x": 0}]}, ["bulb", "needs x, y, z and lumens"]),
            ({"fixtures": [BULB | {"lumen": 1}]}, ['did you mean "lumens"']),
            ({"fixtures": [BULB | {"x": "2..1"}]}, ["bulb.x", "a range rises"]),
            ({"fixtures": [BULB | {"x": "bulb.y"}]}, ["bulb.x", "earlier"]),
            ({"fixtures": [BULB | {"aim_x": 1}]}, ["give it a cone"]),
            ({"fixtures": [BULB | {"x": 4e6}]}, ["origin"]),
            ({"fixtures": [BULB, BULB]}, ["taken"]),
            ({"fixtures": [BULB | {"name": f"b{i}", "lumens": "0..1"} for i in range(25)]}, ["25 entries are free"]),
            ({"surfaces": []}, ["surfaces", "1 to 16"]),
            ({"surfaces": [{"name": "my desk"}]}, ["my desk", "letters"]),
            ({"surfaces": [{"name": "a", "box": [[1, 1, 1], [0, 0, 0]]}]}, ["surface 1", "corner"]),
            ({"surfaces": [{"name": "a", "objects": ["flor"]}]}, ['surface "a"', 'did you mean "floor"']),
            ({"surfaces": [ON_FLOOR | {"facing": "sideways"}]}, ['surface "floor"', "empty"]),
            ({"surfaces": [{"name": "a", "box": [[5, 5, 5], [6, 6, 6]]}]}, ["empty", "in its box"]),
            ({"fixtures": [BULB | {"y": 0}]}, ['"bulb" at 0, 0, 0 touches']),
            ({"energy": "1 / floor.bounced"}, ["no finite value"]),
        ]:
            with self.subTest(words):
                self.assert_refused(["light", *self.model(floor=FLOOR), *self.goal(**goal)], *words)

    def test_a_lamp_inside_a_wall_is_refused(self):
        for two_sided in (True, False):
            model = self.model(two_sided=two_sided, floor=FLOOR, wall=box((-0.15, 0, -1), (0.15, 2, 1)))
            self.assert_refused(["light", *model, *self.goal()], '"bulb" at 0, 1, 0 is inside a wall')
        self.assert_refused(["light", *model, *self.goal([BULB | {"y": "0.5..1.5"}])], "no free place")

    def test_what_cannot_use_fixtures_says_so(self):
        light = ["light", *self.model(floor=FLOOR), *self.goal()]
        self.assert_refused(["fly", *light[1:]], "stand still", "firefly light")
        for options, words in [
            (["-o", "a.hdr"], "host hdr"),
            (["-o", "a.pml"], "host pymol"),
            (["-o", "a.glb", "--for", "unity"], "host gltf-unity"),
            (["--set", "lights=2"], "lights has no effect"),
            (["--set", "blub.x=1"], 'did you mean "bulb"'),
            (["--pin", "key=0,30"], "pin"),
            (["--exact"], "--exact has no effect"),
            (["--plot", "a.svg"], "--plot has no effect"),
        ]:
            with self.subTest(words):
                self.assert_refused(light + options, words, status=2)

    @unittest.skipUnless(os.environ.get("FIREFLY_DATA"), "needs FIREFLY_DATA")
    def test_the_example_meets_its_targets(self):
        light = self.light(Path(os.environ["FIREFLY_DATA"]) / "objects/apartment_meshopt.glb", "--goal", EXAMPLE)
        wanted = json.loads(EXAMPLE.read_text())["settings"]
        self.assertGreater(light["table"]["mean_lux"], 0.98 * wanted["bright"])
        self.assertLess(light["table"]["greatest_lux"], 1.02 * wanted["brightest"])
        self.assertGreater(light["table"]["least_lux"], 0.98 * wanted["darkest"])
        self.assert_close(light["walls"]["mean_lux"], wanted["dim"], 0.02)
