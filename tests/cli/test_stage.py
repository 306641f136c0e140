"""firefly stage."""

import json
from pathlib import Path

import numpy as np
from PIL import Image
from support import Case
from test_photos import ball, encoded

STORED = Path(__file__).parent / "stored" / "stage-1.json"
EXAMPLE = Path(__file__).parents[2] / "examples" / "stage.json"


class Stage(Case):
    def setUp(self):
        super().setUp()
        self.script = json.loads(STORED.read_text())

    def test_the_example_keeps_its_focus_lit(self):
        report = self.report("stage", EXAMPLE, "--frame-rate", 24)
        lit = report["focus_lit"]
        self.assertGreaterEqual(lit["stage"], 0.99)
        self.assertLess(lit["level"], 0.5)
        self.assertGreaterEqual(lit["stage"], lit["three_point"])
        self.assertGreater(report["focus_frames"], 250)
        self.assertEqual(report["lights"], {"budget": 12, "most": 12, "behind_walls": 0})
        self.assertTrue(5 < report["continuity"]["key_degrees_a_second"] < 60)

    def test_a_style_may_be_set_from_the_command_line(self):
        def contrast(script, *settings):
            return self.report("stage", self.write("stage.json", script), "--duration", 0.1, *settings)["contrast"]

        plain = {key: value for key, value in self.script.items() if key != "tension"}
        bright = plain | {"cues": [{"style": "bright"}]}
        noir = contrast(plain | {"cues": [{"style": "noir", "visibility": 1}]})
        self.assertEqual(contrast(bright, "--set", "visibility=1 style=noir"), noir)
        self.assertNotEqual(contrast(bright, "--set", "visibility=1"), noir)
        self.assert_refused(["stage", STORED, "--set", "style=nior"], '"noir"?', status=2)

    def test_four_tones_of_skin_are_kept_under_the_same_light(self):
        script = json.loads(EXAMPLE.read_text())
        reports = []
        for skin in ("#3b2219", "#6b4632", "#c68e6a", "#f3d5c0"):
            for character in script["characters"]:
                character["skin"] = skin
            reports.append(self.report("stage", self.write("stage.json", script), "--frame-rate", 6))
            self.assertLess(max(own["color_error"] for own in reports[-1]["characters"]), 8, skin)
        light = [report["characters"][0]["incident"] for report in reports]
        self.assertLess(max(light) / min(light), 1.1)

    def test_a_dark_and_a_pale_character_both_read(self):
        pale, dark = self.report("stage", STORED)["characters"]
        self.assertLess(max(pale["color_error"], dark["color_error"]), 8)
        self.assertAlmostEqual(dark["incident"] / pale["incident"], 1, delta=0.1)
        self.assertEqual(pale["clipped"] + dark["clipped"], 0)

    def test_the_sliders_are_monotonic(self):
        realism, tension = (
            [self.report("stage", STORED, "--set", f"{name}={step}") for step in (0, 0.5, 1)]
            for name in ("realism", "tension")
        )
        self.assertTrue(all(np.diff([report["key_to_practical_degrees"] for report in realism]) < -2))
        self.assertTrue(all(np.diff([report["contrast"]["depth"] for report in tension]) > 1))
        self.assertTrue(all(np.diff([report["contrast"]["face"] for report in tension]) > 0))

    def test_pictures_films_and_the_side_by_side(self):
        small = ("--resolution", "160,90", "--frames", 4)
        self.firefly(
            "stage",
            STORED,
            *small,
            "-o",
            "{frame}.png",
            "-o",
            "a.gif",
            "-o",
            "a.mp4",
            "--side-by-side",
            "both.png",
            "-o",
            "report.json",
        )
        self.assertEqual(
            self.files(), ["0000.png", "0001.png", "0002.png", "0003.png", "a.gif", "a.mp4", "both.png", "report.json"]
        )
        both, first = self.pixels("both.png"), self.pixels("0000.png")
        np.testing.assert_array_equal(both[16:, 160:], first[16:])
        self.assertGreater(first[16:].mean(), both[16:, :160].mean() + 10)
        self.assertGreater(np.abs(self.pixels("0003.png") - first).mean(), 5)
        with Image.open(self.folder / "a.gif") as film:
            self.assertEqual(film.n_frames, 4)

    def test_a_photo_gives_the_style(self):
        sides = []
        for x in (-0.8, 0.8):
            self.write("sub/photo.png", encoded(ball(np.array([x, 0.3, 0.52]))[0]))
            script = self.script | {
                "cues": [{"photo": "photo.png"}],
                "practicals": [],
                "characters": self.script["characters"][:1],
                "camera": [{"position": [-0.6, 1.58, 0.8], "target": [-0.6, 1.58, 0]}],
            }
            self.firefly(
                "stage", self.write("sub/stage.json", script), "--resolution", "64,64", "--duration", 0.1, "-o", "a.png"
            )
            face = self.pixels("a.png")[24:44]
            sides.append(face[:, 18:30].mean() - face[:, 34:46].mean())
        self.assertTrue(sides[0] > sides[1] + 30, sides)

    def test_models_may_be_level_and_character(self):
        self.script["level"]["model"] = self.write("floor.obj", "v -9 0 -9\nv 9 0 -9\nv 0 0 9\nf 1 2 3\n")
        self.script["characters"][1] |= {"model": self.lumps(), "height": 0.6}
        self.script["characters"][1]["waypoints"][0]["position"][1] = 1
        self.assertGreater(
            self.report("stage", self.write("stage.json", self.script))["characters"][1]["lightness"], 35
        )

    def test_a_mistake_names_its_line_or_key(self):
        text = STORED.read_text()
        for right, wrong, words in [
            ('"budget": 8,', '"budget": 8', ["line 2"]),
            ('"budget": 8', '"budget": 99', ['"budget"', "1 to 64"]),
            ('"version": 1', '"version": 3', ["version 3"]),
            ('"roughness"', '"roughnes"', ['"level"', '"blocks", item 1', '"roughness"?']),
            ('"target": "dark"', '"target": "drak"', ['"camera", item 2', '"target"', '"dark"?']),
            ('"time": 0.5', '"time": 0', ['"characters", item 1', '"waypoints", item 2', '"time"']),
            ('"position": [0.35, 0, 0.2], ', "", ['"characters", item 2', '"position" is missing']),
            ('"natural"', '"nior"', ['"cues", item 1', '"noir"?']),
            ('"angle-continuity": 0.2', '"tension": 2', ['"cues", item 2', "tension"]),
            ('"#4a3124"', '"#4a31"', ['"skin"', "colour"]),
            ('"clip": "walk"', '"clip": "run"', ['character "pale"', "run"]),
            ('"height": 1.7', '"model": "lost.glb"', ['"model"', "lost.glb"]),
            ('"name": "dark"', '"name": "pale"', ['"pale"']),
        ]:
            with self.subTest(wrong):
                self.assertIn(right, text)
                self.assert_refused(
                    ["stage", self.write("bad.json", text.replace(right, wrong)), "-o", "a.png"], "bad.json", *words
                )
        self.assert_refused(["stage", self.write("bad.json", text), "-o", "bad.json"], "replace an input")
        self.assert_refused(["stage", STORED, "--set", "tensoin=1"], '"tension"?', status=2)
        self.assertEqual(self.files(), ["bad.json"])
