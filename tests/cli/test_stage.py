"""firefly stage."""

import json
import re
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from PIL import Image, ImageColor
from support import Case, hue_of
from test_photos import ball, encoded

STORED = Path(__file__).parent / "stored" / "stage-1.json"
IN_MILLIMETRES = STORED.with_name("stage-2.json")
EXAMPLE = Path(__file__).parents[2] / "examples" / "stage.json"


class Stage(Case):
    def setUp(self):
        super().setUp()
        self.script = json.loads(STORED.read_text())

    def still(self, script, *options):
        """The first frame, and what was said on standard error."""
        path = self.write("stage.json", script)
        done = self.firefly("stage", path, "--resolution", "96,54", "--duration", 0.04, "-o", "a.png", *options)
        return self.pixels("a.png")[..., :3].astype(float), done.stderr

    def from_afar(self, **pale):
        """The pale character alone and whole, facing the camera."""
        character = self.script["characters"][0] | {"waypoints": [{"position": [0, 0, 0]}]} | pale
        camera = [{"position": [0, 2, 4], "target": [0, 0.7, 0]}]
        return self.script | {"version": 2, "characters": [character], "camera": camera, "cues": []}

    def test_the_example_keeps_its_focus_lit(self):
        report = self.report("stage", EXAMPLE, "--frame-rate", 24)
        lit = report["focus_lit"]
        self.assertGreaterEqual(lit["stage"], 0.99)
        self.assertLess(lit["level"], 0.5)
        self.assertGreaterEqual(lit["stage"], lit["three_point"])
        self.assertGreater(report["focus_frames"], 250)
        self.assertEqual(report["lights"], {"budget": 12, "most": 12, "behind_walls": 0})
        self.assertTrue(5 < report["continuity"]["key_degrees_a_second"] < 60)
        self.assertLess(report["key_to_practical_degrees"], 30)
        self.assertLessEqual(report["continuity"]["head_step"], report["continuity"]["level_head_step"])

    def test_the_styles_differ_and_the_dark_ones_are_dark(self):
        script = json.loads(EXAMPLE.read_text())
        styles = ("natural", "bright", "noir", "firelight", "moonlight", "horror")
        means = {style: self.still(script, "--set", f"style={style}")[0].mean(axis=(0, 1)) for style in styles}
        for first, second in combinations(styles, 2):
            self.assertGreater(np.linalg.norm(means[first] - means[second]), 15, (first, second))
        for style in ("noir", "moonlight", "horror"):
            self.assertLess(means[style].mean(), 0.7 * means["natural"].mean(), style)
        self.assertEqual([means[style].argmax() for style in ("firelight", "horror", "moonlight")], [0, 1, 2])

    def test_a_character_casts_a_shadow_away_from_the_practical(self):
        for side in (-1, 1):
            lamp = {"position": [3 * side, 2.5, 0], "intensity": 0.2}
            floor = self.still(self.from_afar() | {"practicals": [lamp]})[0][40:48].mean(axis=2).min(axis=0)
            left, right = floor[28:40].mean(), floor[56:68].mean()
            self.assertLess(*((left, 0.8 * right) if side > 0 else (right, 0.8 * left)))

    def test_an_export_has_the_ambient_light_that_the_stage_counts_on(self):
        def exported(tool, ambient):
            script = self.from_afar() | {"practicals": [{"type": "ambient", "intensity": ambient}]}
            self.still(script, "--for", tool, "-o", "a.gltf")
            return json.loads((self.folder / "a.gltf").read_text())["extensions"]["KHR_lights_punctual"]["lights"]

        suns = [light["intensity"] for light in exported("three", 0.2) if light["type"] == "directional"]
        self.assertEqual(len(suns), 4)
        self.assertTrue(0.1 < suns[0] / np.pi < 0.5, suns)
        self.assertEqual(exported("blender", 0.2), exported("blender", 0.001))

    def test_a_character_is_put_on_the_floor(self):
        above = [{"position": [0, 0.2, 0]}]
        standing = self.still(self.from_afar())[0]
        self.assertLess(np.abs(self.still(self.from_afar(waypoints=above))[0] - standing).mean(), 0.3)
        self.assertGreater(np.abs(self.still(self.from_afar(waypoints=above, grounded=False))[0] - standing).mean(), 1)

    def test_each_character_has_an_exposure_of_its_own(self):
        def light(who, stops):
            script = json.loads(IN_MILLIMETRES.read_text())
            script["characters"][who]["exposure"] = stops
            report = self.report("stage", self.write("stage.json", script), "--duration", 0.25)
            return np.log2([character["incident"] for character in report["characters"]])

        usual = light(0, 0)
        for who, stops in ((0, -1), (0, 1), (1, -1), (1, 1)):
            np.testing.assert_allclose(light(who, stops) - usual, stops * np.eye(2)[who], atol=0.3)

    def test_any_unit_gives_the_same_picture(self):
        metres, said = self.still(self.script)
        self.assertEqual(said, "")
        script = json.loads(IN_MILLIMETRES.read_text())
        unstated = script | {"level": {key: value for key, value in script["level"].items() if key != "unit"}}
        pale = {key: value for key, value in script["characters"][0].items() if key not in ("exposure", "grounded")}
        old = unstated | {"version": 1, "characters": [pale, script["characters"][1]], "cues": self.script["cues"]}
        # Version 1 gives intensities at one unit's distance, and has no usual height but 1.75.
        by_the_book = old | {
            "practicals": [script["practicals"][0] | {"intensity": 2e6}, script["practicals"][1]],
            "characters": [pale, script["characters"][1] | {"height": 1750}],
        }
        for each, warns in ((script, False), (unstated, True), (old, True), (by_the_book, False)):
            picture, said = self.still(each)
            self.assertLess(np.abs(picture - metres).mean(), 1)
            self.assertEqual(("millimetres" in said, bool(said)), (warns, warns))
        self.assertIn("next to no light", self.still(script | {"level": script["level"] | {"unit": 1}})[1])

    def test_the_plan_shows_the_level_in_its_own_coordinates(self):
        name = "<a> & b"
        wall = {"from": [2, 5, 0], "to": [2.2, 8, 3]}
        script = {
            "format": "firefly-stage",
            "version": 2,
            "level": {"up": "+Z", "blocks": [{"from": [-4, 2, -0.1], "to": [4, 8, 0]}, wall]},
            "characters": [{"name": name, "waypoints": [{"position": [-3, 7, 0]}]}],
        }
        path = self.write("stage.json", script)
        for plan in ("plan.svg", "plan.png"):
            self.firefly("stage", path, "--plan", plan, "--resolution", "400,320")
        svg = ElementTree.parse(self.folder / "plan.svg")
        texts = {(text.text, text.get("text-anchor")): text for text in svg.iterfind(".//{*}text")}
        self.assertIn(f"{name}, 0 s", [text for text, _ in texts])
        self.assertIn(("y", "middle"), texts)
        x, y = float(texts["2", "middle"].get("x")), float(texts["6", "end"].get("y")) - 5
        self.assertLess(self.pixels("plan.png")[round(y) + 4, round(x) - 2 : round(x) + 3, :3].min(), 60)
        dot = svg.find(".//{*}circle")
        self.assertAlmostEqual(float(dot.get("cx")), x - 2.5 * (x - float(texts["0", "middle"].get("x"))), delta=1)
        self.assertLess(float(dot.get("cy")), y)
        self.assert_refused(["stage", path, "-o", "a.png"], '"camera" is missing')
        self.assert_refused(["stage", path, "--plan", "a.mp4"], "--plan", status=2)
        self.assert_refused(["stage", path, "--plan", "a.png", "--exposure", 1], "--exposure", status=2)

    def test_the_plan_colours_characters_by_their_clothes(self):
        script = json.loads(EXAMPLE.read_text())
        for name, clothes in (("twin", script["characters"][0]["clothes"]), ("ghost", "white")):
            script["characters"].append({"name": name, "clothes": clothes, "waypoints": [{"position": [0, 0, 3]}]})
        self.firefly("stage", self.write("stage.json", script), "--plan", "plan.svg")
        groups = ElementTree.parse(self.folder / "plan.svg").iterfind(".//{*}g[@fill]")
        fills = {group[0].text.partition(",")[0]: ImageColor.getrgb(group.get("fill")) for group in groups}
        inks = [fills[character["name"]] for character in script["characters"]]
        self.assertEqual([hue_of(ink) for ink in inks[:3]], ["r", "rg", "b"])
        self.assertEqual(len(set(inks)), 5)
        self.assertLess(np.mean(inks, axis=1).max(), 128)

    def test_the_plans_labels_keep_off_its_marks(self):
        self.firefly("stage", EXAMPLE, "--plan", "plan.svg")
        svg = ElementTree.parse(self.folder / "plan.svg")
        lines = [re.fullmatch("M(.+) (.+)L(.+) (.+)", path.get("d")) for path in svg.iterfind(".//{*}path")]
        x, y = np.concatenate([np.linspace(*np.array(x.groups(), float).reshape(2, 2), 200) for x in lines if x]).T
        labels = svg.findall(".//{*}g[@fill]/{*}text")
        self.assertGreater(len(labels), 10)
        for label in labels:
            width, foot = 6.5 * len(label.text), float(label.get("y"))
            left = float(label.get("x")) - width * {"start": 0, "middle": 0.5, "end": 1}[label.get("text-anchor")]
            self.assertFalse(np.any((x > left) & (x < left + width) & (y > foot - 10) & (y < foot)), label.text)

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
            ('"height": 1.7', '"exposure": 1', ['"exposure"', '"version" 2']),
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
