"""firefly analyze and --match, on photos as people save them; and the classic goals."""

import struct

import numpy as np
from PIL import Image, ImageCms
from support import FRONT, Case, degrees_between

KEY = np.array([-0.6, 0.48, 0.64])


def ball(key=KEY, width=300, height=240, paint=(1, 0.8, 0.6)):
    """Linear colours, and where the ball is."""
    y, x = np.mgrid[:height, :width]
    x, y = (x - width / 2) / (0.4 * height), (height / 2 - y) / (0.4 * height)
    inside = x * x + y * y < 1
    normal = np.stack([x, y, np.sqrt(np.maximum(1 - x * x - y * y, 0))], -1)
    light = 0.7 * np.maximum(normal @ key, 0) + 0.1 * normal[..., 2] + 0.03
    return np.where(inside[..., None], light[..., None] * paint, 0.001), inside


def encoded(linear):
    return np.round(255 * linear ** (1 / 2.2)).astype(np.uint8)


def linear_profile():
    """sRGB's primaries with a straight curve."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    curve = profile.index(b"para")
    profile[curve : curve + 12] = b"curv" + struct.pack(">II", 0, 0)
    return bytes(profile)


class Photos(Case):
    def setUp(self):
        super().setUp()
        self.linear, self.inside = ball()
        self.photo = Image.fromarray(encoded(self.linear))
        self.photo.save(self.folder / "clean.png")
        self.clean = self.report("analyze", "clean.png")

    def assert_as_clean(self, *arguments):
        found = self.report("analyze", *arguments)
        self.assertLess(degrees_between(found["to_light"], self.clean["to_light"]), 4, arguments)
        self.assertLess(abs(np.log(found["key_to_fill"] / self.clean["key_to_fill"])), 0.35, arguments)

    def test_the_report_and_the_explanation(self):
        self.assertLess(degrees_between(self.clean["to_light"], KEY), 6)
        self.assertGreater(self.clean["confidence"], 0.7)
        self.assertLess(degrees_between(self.report("analyze", "clean.png", "--method", "paper")["to_light"], KEY), 15)
        self.firefly("analyze", "clean.png", "-o", "explained.png")
        picture = self.pixels("explained.png")
        outline = np.argwhere((picture[..., 2] > 220) & (picture[..., 0] < 110))
        np.testing.assert_allclose(np.hypot(*(outline - (288, 360)).T), 230, atol=10)
        arrow = np.argwhere((picture == (255, 204, 51)).all(-1)).mean(0)
        self.assertTrue(arrow[0] < 250 and arrow[1] < 320)
        self.assertGreater(picture[110, 820].sum(), picture[200, 940].sum() + 150)

    def test_patches_of_paint_do_not_move_the_key(self):
        y, x = np.mgrid[:240, :300]
        dark_towards_the_key = np.where((x + y < 215) | (np.sin(x / 9) * np.sin(y / 11) > 0.6), 0.2, 1)
        painted = self.linear * np.dstack([dark_towards_the_key**0.5, dark_towards_the_key, dark_towards_the_key])
        found = self.report(
            "analyze", self.write("painted.png", np.dstack([encoded(painted), 255 * self.inside]).astype(np.uint8))
        )
        self.assertLess(degrees_between(found["to_light"], KEY), 12)
        self.assertIsNone(found["backdrop"])

    def test_each_orientation(self):
        turns = Image.Transpose
        undo = [
            turns.FLIP_LEFT_RIGHT,
            turns.ROTATE_180,
            turns.FLIP_TOP_BOTTOM,
            turns.TRANSPOSE,
            turns.ROTATE_90,
            turns.TRANSVERSE,
            turns.ROTATE_270,
        ]
        self.write("mask.png", self.inside.astype(np.uint8) * 255)
        for orientation, turn in enumerate(undo, 2):
            exif = Image.Exif()
            exif[0x0112] = orientation
            self.photo.transpose(turn).save(self.folder / "turned.jpg", exif=exif, quality=95)
            self.assert_as_clean("turned.jpg", "--photo-mask", "mask.png")

    def test_colour_spaces_and_depths(self):
        self.photo.convert("CMYK").save(self.folder / "cmyk.jpg", quality=95)
        self.assertLess(degrees_between(self.report("analyze", "cmyk.jpg")["to_light"], KEY), 12)
        self.photo.convert("L").save(self.folder / "grey.jpg", quality=95)
        self.photo.quantize().save(self.folder / "palette.png")
        self.photo.save(self.folder / "plain.bmp")
        self.photo.save(self.folder / "wrong name.jpg", "WEBP", quality=95)
        Image.fromarray(np.asarray(self.photo.convert("L")).astype(np.uint16) * 257).save(self.folder / "deep.png")
        Image.fromarray(np.round(255 * self.linear).astype(np.uint8)).save(
            self.folder / "icc.png", icc_profile=linear_profile()
        )
        for name in ("grey.jpg", "palette.png", "plain.bmp", "wrong name.jpg", "deep.png", "icc.png"):
            self.assert_as_clean(name)

    def test_fifty_megapixels(self):
        self.photo.resize((7900, 6320), Image.Resampling.BILINEAR).save(self.folder / "large.jpg")
        self.assert_as_clean("large.jpg")

    def test_alpha_a_mask_or_a_box_chooses_the_subject(self):
        both = np.concatenate([encoded(ball(KEY * (-1, -1, 1))[0]), encoded(self.linear)], 1)
        mask = np.concatenate([0 * self.inside, self.inside], 1).astype(np.uint8)
        self.write("both.png", both)
        self.assert_as_clean(self.write("cut out.png", np.dstack([both, 255 * mask])))
        self.assert_as_clean("both.png", "--photo-mask", "cut out.png")
        self.assert_as_clean("both.png", "--photo-mask", self.write("labels.png", mask))
        self.assert_as_clean("both.png", "--photo-box", "300,0,300,240")
        self.assert_as_clean("both.png", "--photo-box", "0.5,0,0.5,1")
        self.assert_refused(["analyze", "clean.png", "--photo-mask", "labels.png"], "labels.png", "shape")
        self.assert_refused(["analyze", "clean.png", "--photo-box", "400,0,50,50"], "300 x 240")
        self.assert_refused(["analyze", "clean.png", "--photo-box", "1,2,3"], "--photo-box", status=2)

    def test_refusals_write_nothing(self):
        self.write("flat.png", np.full((100, 100, 3), 90, np.uint8))
        self.write("cut.png", (self.folder / "clean.png").read_bytes()[:4000])
        self.write("text.jpg", "<svg xmlns='http://www.w3.org/2000/svg' width='99' height='99'/>")
        before = self.files()
        for command in (["analyze"], ["light", "--match"]):
            self.assert_refused([*command, "flat.png", "-o", "out.png"], "flat.png", "no usable shading")
            for name in ("cut.png", "text.jpg", "missing.jpg"):
                self.assert_refused([*command, name, "-o", "out.png"], name)
            self.assert_refused([*command, "clean.png", "-o", "clean.png"], "replace an input")
        self.assert_refused(["light", "--blend", "0.5"], "--match", status=2)
        self.assert_refused(["light", "--match", "clean.png", "--goal", "rim"], "--goal", status=2)
        self.assert_refused(["analyze"], "name a picture", status=2)
        self.assertEqual(self.files(), before)


class Matching(Case):
    def test_a_render_gives_its_own_rig_back(self):
        view = (self.lumps(), "--resolution", "400,400")
        errors = []
        for pin, ratio in (("-50,30", 4), ("60,-15", 2.5), ("30,50", 6), ("-70,0", 3), ("40,20", 4)):
            truth = self.report(
                "light",
                *view,
                "--pin",
                f"key={pin}",
                "--set",
                f"key-to-fill={ratio} lights=2 key.distance=far",
                "-o",
                "example.png",
            )
            key, fill = self.report("light", *view, "--match", "example.png")["lights"][:2]
            self.assertLess(degrees_between(key["to_light"], truth["lights"][0]["to_light"]), 3)
            errors.append(abs(key["intensity"] / fill["intensity"] / ratio - 1))
        self.assertTrue(np.median(errors) < 0.15 and max(errors) < 0.35, errors)

    def test_only_a_weak_reading_is_warned_of(self):
        chance = np.random.default_rng(1)
        tiles = (
            chance.uniform(0.2, 1, (6, 8, 3)).repeat(30, 0).repeat(30, 1) * np.tile(np.linspace(1, 0.3, 30), 8)[:, None]
        )
        for name, linear, is_weak in (("ball.png", ball()[0], False), ("room.png", tiles, True)):
            done = self.firefly("light", self.lumps(), "--iterations", 0, "--match", self.write(name, encoded(linear)))
            self.assertEqual("uncertain" in done.stderr and "--photo-box" in done.stderr, is_weak, done.stderr)

    def test_a_pin_and_a_setting_overrule_the_example(self):
        self.write("ball.png", encoded(ball()[0]))
        report = self.report(
            "light", self.lumps(), *FRONT, "--match", "ball.png", "--pin", "key=90,0", "--set", "key-to-fill=2"
        )
        key, fill = report["lights"][:2]
        self.assertLess(degrees_between(key["to_light"], (1, 0, 0)), 0.1)
        self.assertAlmostEqual(key["intensity"] / fill["intensity"], 2, places=3)


class Classics(Case):
    def lights(self, goal, *arguments):
        return self.report("light", self.lumps(), *FRONT, "--goal", goal, *arguments)["lights"]

    def test_lightkit_is_vtks(self):
        lights = self.lights("lightkit")
        np.testing.assert_allclose(
            [lights[0]["intensity"] / light["intensity"] for light in lights], [1, 3, 3.5, 3.5, 3], rtol=1e-4
        )
        np.testing.assert_allclose(
            [np.degrees(np.arcsin(light["to_light"][1])) for light in lights], [50, -75, 0, 0, 0], atol=0.01
        )
        np.testing.assert_allclose(np.divide(lights[0]["color"], lights[0]["color"][0]), (1, 0.972, 0.902), atol=0.03)
        cold, white, warm = (
            self.lights("lightkit", "--set", f"warmth={warmth}")[0]["color"] for warmth in (0.1, 0.5, 0.9)
        )
        self.assertTrue(cold[2] > 1.3 * cold[0] and warm[0] > 1.3 * warm[2])
        np.testing.assert_allclose(white, 1, atol=0.02)

    def test_fixed_rigs_stand_where_they_should(self):
        (head,) = self.lights("headlight")
        self.assertLess(degrees_between(head["to_light"], (0, 0, 1)), 0.1)
        key, fill, back = (light["to_light"] for light in self.lights("three-point")[:3])
        self.assertTrue(key[0] < 0 < fill[0] and key[1] > 0.4 and back[2] < 0)

    def test_searched_methods_beat_the_fixed_rigs_at_their_own_measure(self):
        self.firefly("light", self.lumps(), "--goal", "headlight", "-o", "head.json")
        for goal in ("entropy", "perceptual", "wambecke"):
            found = self.report("light", "lumps.obj", "--goal", goal)["energy"]["final"]
            fixed = self.report("score", "lumps.obj", "--goal", goal, "--rig", "head.json", "--resolution", "4,3")
            self.assertLess(found, fixed["energy"]["final"] - 0.02)
