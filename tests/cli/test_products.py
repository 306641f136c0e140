"""The goal `product`, panoramas, and a studio as an hdr."""

import json
import struct

import numpy as np
from gltf_builder import Gltf, paint
from support import FRONT, Case, lumps

SIZE = ("--resolution", "96,96", *FRONT)
PAGE = (*SIZE, "--background-color", "white")
BRIEF = ("--set", "tiles=256 iterations=20")
PRODUCT = (*PAGE, "--goal", "product", "--floor", "none", *BRIEF)
BLACK, WHITE = (paint([grey] * 3 + [1], roughnessFactor=0.08) for grey in (0.01, 0.87))
CHROME = paint([0.85] * 3 + [1], metallicFactor=1, roughnessFactor=0.05)


def product(material, side=28, is_ball=False):
    gltf, (points, faces) = Gltf(), lumps(side)
    points = points / np.linalg.norm(points, axis=1, keepdims=True) if is_ball else points
    attributes = {"POSITION": gltf.accessor(points)}
    if is_ball:
        attributes["NORMAL"] = attributes["POSITION"]
    indices = gltf.accessor(faces.ravel(), "uint32")
    gltf.node(mesh=gltf.mesh(attributes, indices=indices, material=gltf.add("materials", **material)))
    return gltf.binary()


def sky(lamp_column=24):
    """32 x 16 and dim, with a lamp a little above the horizon."""
    values = np.full((16, 32, 3), 0.25)
    values[4:7, lamp_column - 1 : lamp_column + 2] = 32
    return values


def hdr_bytes(values):
    exponents = np.frexp(values.max(-1, keepdims=True))[1]
    coded = np.dstack([np.ldexp(values, 8 - exponents), (exponents + 128) * values.any(-1, keepdims=True)]).astype(
        np.uint8
    )
    return b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n" % values.shape[:2] + coded.tobytes()


def exr_bytes(values):
    """Uncompressed rows of halves."""
    height, width = values.shape[:2]
    box = struct.pack("<4i", 0, 0, width - 1, height - 1)
    channels = b"".join(name + b"\0" + struct.pack("<4i", 1, 0, 1, 1) for name in (b"B", b"G", b"R")) + b"\0"
    attributes = (
        (b"channels\0chlist", channels),
        (b"compression\0compression", b"\0"),
        (b"dataWindow\0box2i", box),
        (b"displayWindow\0box2i", box),
        (b"lineOrder\0lineOrder", b"\0"),
        (b"pixelAspectRatio\0float", struct.pack("<f", 1)),
        (b"screenWindowCenter\0v2f", bytes(8)),
        (b"screenWindowWidth\0float", struct.pack("<f", 1)),
    )
    header = b"v/1\1\2\0\0\0" + b"".join(n + b"\0" + struct.pack("<i", len(v)) + v for n, v in attributes) + b"\0"
    rows = [struct.pack("<2i", y, 6 * width) + values[y].T[::-1].astype("<f2").tobytes() for y in range(height)]
    offsets = len(header) + 8 * height + np.arange(height) * len(rows[0])
    return header + offsets.astype("<u8").tobytes() + b"".join(rows)


class Products(Case):
    def shades(self, material, *options):
        """The subject's pixels, and the report."""
        model = self.write("a.glb", product(material))
        report = self.report("light", model, *options, "--no-background", "-o", "a.png", "-o", "a.json")
        pixels = self.pixels("a.png")
        return pixels[pixels[..., 3] == 255, 1], report

    def test_black_gets_highlights_and_stays_black(self):
        start, _ = self.shades(BLACK, *PRODUCT[:-2], "--iterations", 0)
        shades, _ = self.shades(BLACK, *PRODUCT)
        self.assertGreater((shades > 80).mean(), 1.2 * (start > 80).mean())
        self.assertLess(np.median(shades), 35)

    def test_white_keeps_its_edge_on_white(self):
        lost = []
        for search in (("--iterations", 0), BRIEF):
            self.shades(WHITE, *PRODUCT[:-2], *search)
            lost.append(self.report("score", "a.glb", *PAGE, "--rig", "a.json")["score"]["lost_outline"])
        self.assertLess(lost[1], 0.5 * lost[0])

    def test_chrome_has_darks_and_lights_in_the_same_look_as_the_rest(self):
        shades, report = self.shades(CHROME, *PRODUCT)
        self.assertGreater((shades < 110).mean(), 0.1)
        self.assertGreater((shades > 190).mean(), 0.25)
        self.assertEqual(report["tone"], "neutral")
        self.assertLess(report["lights"][0]["to_light"][0], -0.25)

    def test_no_glare_covers_a_label(self):
        gltf = Gltf()
        stripes = np.tile(np.array([[30] * 3, [150] * 3]), (64, 32, 1))
        gltf.node(mesh=gltf.card(paint(baseColorTexture=gltf.texture(stripes), roughnessFactor=0.05)))
        facing_the_key = ("--camera-azimuth-angle", 20, "--camera-elevation-angle", -15)
        view = (self.write("label.glb", gltf.binary()), *PRODUCT[:-2], *facing_the_key, "--set", "key.size=20")
        darkest = []
        for search in (("--iterations", 0), BRIEF):
            self.firefly("light", *view, *search, "--resolution", "200,200", "-o", "a.png")
            darkest.append(np.percentile(self.pixels("a.png")[85:115, 85:115, 1], 15))
        self.assertLess(darkest[1], darkest[0] - 30)

    def test_lights_are_printed_under_the_names_that_set_takes(self):
        """With `back` out, a light's place among those of its role no longer tells its name."""
        command = ("light", *PRODUCT, "--set", "back.strength=0 back2.strength=1 back2.azimuth=-99 head.strength=1")
        command += ("--set", "left.strength=0 right.strength=0.5 iterations=2")
        names = ["key", "fill", "back2", "head", "ambient", "right"]
        for more in ((), ("--view", "front,left")):
            lines = self.firefly(*command, *more).stdout.splitlines()[1:-1]
            self.assertEqual([line.split()[0] for line in lines], names)
            self.assertRegex(lines[2], "azimuth +-99")
        self.assertEqual([light["name"] for light in self.report(*command)["lights"]], names)
        self.assert_refused(["light", "--set", "key.intensity=1"], "set key.strength", status=2)

    def test_a_turntable_holds_its_lights(self):
        model = self.write("a.glb", product(paint([0.6, 0.1, 0.05, 1], roughnessFactor=0.1), 40, is_ball=True))
        self.firefly("light", model, *PRODUCT, "--orbit", "--frames", 3, "-o", "{frame}.png")
        first, *rest = (self.pixels(name) for name in self.files() if name.endswith(".png"))
        self.assertEqual(len(rest), 2)
        for frame in rest:
            self.assertLess(np.abs(frame - first).mean(), 1)

    def test_the_default_goal_gives_only_a_mirror_a_softbox(self):
        for material, count in ((BLACK, 1), (paint([0.5] * 3 + [1]), 0)):
            _, report = self.shades(material, *PAGE, *BRIEF)
            self.assertEqual([light.get("shape") for light in report["lights"]].count("box"), count)


class Panoramas(Case):
    def test_it_is_turned_exposed_and_kept_in_the_rig(self):
        pictures = []
        for name, content in (("secret/a.hdr", hdr_bytes(sky(8))), ("secret/a.exr", exr_bytes(8 * sky(8)))):
            view = (self.lumps(), *PAGE, "--clay")
            report = self.report(
                "light", *view, *BRIEF, "--environment", self.write(name, content), "-o", "a.png", "-o", "a.json"
            )
            pictures.append(self.pixels("a.png"))
        np.testing.assert_array_equal(*pictures)
        panorama = next(light for light in report["lights"] if "panorama_turn_degrees" in light)
        self.assertGreater(abs(panorama["panorama_turn_degrees"]), 120)  # its lamp was behind the subject
        self.assertGreater(panorama["intensity"], 0.5 * sum(light["intensity"] for light in report["lights"]))
        self.assertNotIn("secret", (self.folder / "a.json").read_text())
        (self.folder / name).unlink()
        self.firefly("light", *view, "--rig", "a.json", "-o", "b.png")
        np.testing.assert_array_equal(self.pixels("b.png"), pictures[1])

    def test_a_studio_comes_back_from_its_hdr(self):
        view = (self.write("a.glb", product(CHROME, 40, is_ball=True)), *PAGE, "--tone", "neutral")
        self.firefly(
            "light", *view, "--goal", "product", "--floor", "none", "--iterations", 0, "-o", "a.hdr", "-o", "a.png"
        )
        self.firefly("light", *view, "--environment", "a.hdr", "--iterations", 0, "--set", "lights=1", "-o", "b.json")
        rig = json.loads((self.folder / "b.json").read_text())
        rig["lights"] = [light | {"intensity": 0.5} for light in rig["lights"] if "panorama" in light]
        self.firefly("light", *view, "--rig", self.write("b.json", rig), "-o", "b.png")
        own, again = (self.pixels(name)[20:76, 20:76, 1].ravel() for name in ("a.png", "b.png"))
        self.assertGreater(np.corrcoef(own, again)[0, 1], 0.97)

    def test_bad_panoramas_are_refused(self):
        model = self.lumps()
        for content, words in (
            (b"not a picture", "neither"),
            (hdr_bytes(sky()[:, :20]), "twice as wide"),
            (hdr_bytes(0 * sky()), "black"),
            (hdr_bytes(sky())[:-900], "a.hdr"),
            (b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 16000 +X 32000\n", "limit"),
        ):
            with self.subTest(words):
                self.assert_refused(["light", model, "--environment", self.write("a.hdr", content)], words)
        self.assert_refused(["light", model, "--environment", "a.hdr", "-o", "a.glb"], "no panorama", status=2)
        self.assert_refused(["light", model, "--environment", "a.hdr", "-o", "a.hdr"], "replace an input")

    def test_a_damaged_one_in_a_rig_is_too(self):
        for panorama in (
            {"width": 16, "rgbe": "AAAA"},
            {"width": 1e9, "rgbe": ""},
            {"width": 16, "rgbe": "A" * 999},
            3,
        ):
            rig = {"format": "firefly-rig", "version": 4, "lights": [{"role": "ambient", "panorama": panorama}]}
            self.assert_refused(["light", "--rig", self.write("rig.json", rig)], "light 1", '"panorama" must be')
