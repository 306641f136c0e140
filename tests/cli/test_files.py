"""Rig and goal files."""

import json
from pathlib import Path

import numpy as np
from support import FRONT, QUICK, SMALL, SQUARE, SQUARE_TRIANGLES, Case, obj_text

STORED = Path(__file__).resolve().parent / "stored"


class Rigs(Case):
    def test_a_saved_rig_gives_the_same_picture_and_energy(self):
        everything = ("--goal", "dramatic", "--set", "key-shape=strip fill-shape=reflector speed-range=2")
        size = ("--resolution", "24,96")  # narrow, since a score draws 512 rows
        for command, *goal in (["light"], ["fly"], ["fly", *everything]):
            solved = self.report(command, self.lumps(), *goal, *size, "-o", "a.png", "-o", "rig.json")
            self.firefly(command, "lumps.obj", *size, "--rig", "rig.json", "-o", "b.png", "-o", "again.json")
            applied = self.report("score", "lumps.obj", *goal, *size, "--rig", "rig.json")
            self.assertEqual(solved["energy"]["final"], applied["energy"]["final"])
            np.testing.assert_array_equal(self.pixels("a.png"), self.pixels("b.png"))
            self.assertEqual((self.folder / "rig.json").read_text(), (self.folder / "again.json").read_text())

    def test_version_1_opens_whole(self):
        self.firefly("fly", self.lumps(), "--rig", STORED / "rig-1.json", *SMALL, "-o", "again.json")
        stored, again = (json.loads(path.read_text()) for path in (STORED / "rig-1.json", self.folder / "again.json"))
        for key in ("position", "target"):
            np.testing.assert_allclose(again["lights"][1].pop(key), stored["lights"][1].pop(key), atol=1e-5)
        self.assertEqual(again, stored)

    def test_version_2_opens_whole(self):
        self.firefly("fly", self.lumps(), "--rig", STORED / "rig-2.json", *SMALL, "-o", "again.json")
        stored, again = (json.loads(path.read_text()) for path in (STORED / "rig-2.json", self.folder / "again.json"))
        self.assertEqual(again, stored)

    def test_version_3_opens_whole(self):
        self.firefly("light", self.lumps(), "--rig", STORED / "rig-3.json", *SMALL, "-o", "again.json")
        stored, again = (json.loads(path.read_text()) for path in (STORED / "rig-3.json", self.folder / "again.json"))
        self.assertEqual(again, stored)

    def test_version_4_opens_whole(self):
        self.firefly("light", self.lumps(), "--rig", STORED / "rig-4.json", *SMALL, "-o", "again.json")
        stored, again = (json.loads(path.read_text()) for path in (STORED / "rig-4.json", self.folder / "again.json"))
        self.assertEqual(again, stored)

    def test_a_world_light_is_in_the_files_units(self):
        self.write("wall.obj", obj_text(SQUARE * 50 + (1000, 0, 0), SQUARE_TRIANGLES))
        lamp = {"type": "point", "frame": "world", "position": [1000, 0, 50], "intensity": 0.5}
        self.write("rig.json", {"format": "firefly-rig", "version": 1, "lights": [lamp]})
        self.firefly("light", "wall.obj", "--clay", "--rig", "rig.json", *SMALL, *FRONT, "-o", "a.png")
        linear = (self.pixels("a.png")[32, :, 0] / 255) ** 1.4
        across = (np.arange(8, 56) - 31.5) / (32 * 0.9)
        np.testing.assert_allclose(linear[8:56], 0.5 / (1 + across**2) ** 1.5, atol=0.006)

    def test_mistakes_are_named(self):
        head = {"format": "firefly-rig", "version": 1}
        for content, words in [
            ("{\n  oops", "line 2"),
            (head | {"version": 5}, "version 5"),
            ({"format": "firefly-goal", "version": 1}, "firefly-rig"),
            (head, "no lights"),
            (head | {"lights": [{"position": [0, 0, 1], "intensty": 1}]}, '"intensity"?'),
            (head | {"lights": [{"position": [0, 1]}]}, 'light 1: "position" must be three numbers'),
            (head | {"lights": [{"position": [0, 0, 1], "intensity": -1}]}, "not negative"),
            (head | {"lights": [{"path": {"values": [[1, 0, 0]]}}]}, "3 to 32 points"),
        ]:
            with self.subTest(words):
                self.assert_refused(["light", "--rig", self.write("rig.json", content)], "rig.json", words)


class Goals(Case):
    def test_a_saved_goal_is_the_built_in_one(self):
        self.firefly("goals", "reveal", "-o", "mine.json")
        text = (self.folder / "mine.json").read_text()
        self.write("notepad.json", text.replace("\n", "\r\n").encode("utf-16"))
        for command, file in (("light", "mine.json"), ("fly", "notepad.json")):
            expected = self.report(command, self.lumps(), *QUICK)["lights"]
            self.assertEqual(self.report(command, "lumps.obj", "--goal", file, *QUICK)["lights"], expected)

    def test_version_1_opens_whole(self):
        self.firefly("goals", STORED / "goal-1.json", "-o", "again.json")
        stored, again = (json.loads(path.read_text()) for path in (STORED / "goal-1.json", self.folder / "again.json"))
        self.assertEqual(again, stored | {"version": 2})
        report = self.report("light", self.lumps(), "--goal", STORED / "goal-1.json", "--camera-direction", "0,0,-1")
        self.assertAlmostEqual(report["lights"][0]["to_light"][0], 0.5, delta=0.01)
        self.assertEqual([light["role"] for light in report["lights"]], ["key", "ambient"])

    def test_version_1_keeps_its_default_brightness(self):
        goal = {"format": "firefly-goal", "energy": "avg_P(abs(avg_I(brightness) - gamma))"}
        for color in ("white", "#777777"):
            for version, is_kept in ((1, True), (2, False)):
                self.write("goal.json", goal | {"version": version})
                self.firefly("light", self.lumps(), "--color", color, "--goal", "goal.json", "-o", "rig.json")
                mean = ("--energy", "avg_P(avg_I(brightness))")
                score = self.report("score", "lumps.obj", "--color", color, "--rig", "rig.json", *mean)
                self.assertEqual(abs(score["energy"]["final"] - 0.3) < 0.02, is_kept)

    def test_version_2_opens_whole(self):
        self.firefly("goals", STORED / "goal-2.json", "-o", "again.json")
        stored, again = (json.loads(path.read_text()) for path in (STORED / "goal-2.json", self.folder / "again.json"))
        self.assertEqual(again, stored)
        view = (self.lumps(), "--camera-direction", "0,0,-1")
        key, _, twin = self.report("light", *view, "--goal", STORED / "goal-2.json")["lights"]
        self.assertAlmostEqual(key["to_light"][0], -0.5, delta=0.01)
        np.testing.assert_allclose(twin["to_light"], np.multiply(key["to_light"], (-1, 1, 1)), atol=1e-5)
        self.assertAlmostEqual(twin["intensity"], key["intensity"] / 4, places=5)

    def test_mistakes_are_named(self):
        head = {"format": "firefly-goal", "version": 1}
        for content, words in [
            (head, "energy"),
            (head | {"energy": "1 +"}, "column 4"),
            (head | {"energy": "k"}, "no value was set"),
            (head | {"energy": "1", "settings": {"lights": 9}}, "from 1 to 5"),
            (head | {"energy": "1", "version": 7}, "version 7"),
        ]:
            with self.subTest(words):
                self.assert_refused(["fly", "--goal", self.write("goal.json", content)], "goal.json", words)
