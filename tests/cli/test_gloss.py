"""glTF's layered materials, reflections, refraction and the floor, against closed forms where there are any."""

import json
import struct

import numpy as np
from gltf_builder import Gltf, paint
from support import CUBE_POINTS, CUBE_TRIANGLES, FRONT, QUADRANTS, Case, hue_of, lumps, obj_text

MIRROR = {"pbrMetallicRoughness": {"roughnessFactor": 0}}


def extended(material, **extensions):
    return material | {"extensions": {f"KHR_materials_{name}": each for name, each in extensions.items()}}


def glass(ior=1.5, roughness=0, **volume):
    clear = {"transmissionFactor": 1}
    return extended(paint(roughnessFactor=roughness), transmission=clear, ior={"ior": ior}, volume=volume)


def glowing(color):
    return extended(paint((0.01, 0.01, 0.01, 1)) | {"emissiveFactor": color}, specular={"specularFactor": 0})


def turned(degrees):
    """About +Y."""
    return [0, np.sin(np.radians(degrees / 2)), 0, np.cos(np.radians(degrees / 2))]


def add_ball(gltf, material, **node):
    turn, tilt = np.meshgrid(np.linspace(0, 2 * np.pi, 49), np.linspace(0, np.pi, 25))
    points = np.dstack([np.sin(tilt) * np.sin(turn), np.cos(tilt), np.sin(tilt) * np.cos(turn)]).reshape(-1, 3)
    first = np.arange(25 * 49).reshape(25, 49)[:-1, :-1].ravel()
    faces = np.stack([first, first + 49, first + 1, first + 1, first + 49, first + 50], axis=1)
    attributes = dict.fromkeys(("POSITION", "NORMAL"), gltf.accessor(points))
    indices = gltf.accessor(faces.ravel(), "uint16")
    gltf.node(mesh=gltf.mesh(attributes, indices=indices, material=gltf.add("materials", **material)), **node)
    return gltf


def add_slab(gltf, material, **node):
    """From -1 to 1."""
    points, indices = gltf.accessor(CUBE_POINTS / (0.5, 1, 1.5) - 1), gltf.accessor(CUBE_TRIANGLES.ravel(), "uint8")
    gltf.node(mesh=gltf.mesh({"POSITION": points}, indices=indices, material=gltf.add("materials", **material)), **node)
    return gltf


class Studio(Case):
    def draw(self, gltf, lights, *options, side=100):
        """Linear values, in an orthographic view from +Z that spans -1.25 to 1.25."""
        rig = self.write("rig.json", {"format": "firefly-rig", "version": 4, "tone": "srgb", "lights": lights})
        camera = ("--camera-position", "0,0,20", "--camera-focal-point", "0,0,0", "--camera-orthographic")
        view = (*camera, "--camera-view-angle", 2 * np.degrees(np.arctan(1.25 / 20)), "--resolution", f"{side},{side}")
        model = self.write("a.glb", gltf.binary()) if isinstance(gltf, Gltf) else gltf
        self.firefly(
            "light", model, "--keep-all", "--rig", rig, *view, "--background-color", "black", *options, "-o", "a.png"
        )
        stored = self.pixels("a.png") / 255
        return np.where(stored < 0.04045, stored / 12.92, ((stored + 0.055) / 1.055) ** 2.4)

    def assert_span(self, row, low, high):
        """Where a row of the picture is bright, to a third of a pixel."""
        share, x = row / row.max(), (np.arange(len(row)) + 0.5) / len(row) * 2.5 - 1.25
        middle, width = np.average(x, weights=share), share.sum() * 2.5 / len(row)
        np.testing.assert_allclose([middle - width / 2, middle + width / 2], [low, high], atol=0.8 / len(row))


class Reflections(Studio):
    def test_what_absorbs_nothing_vanishes_in_a_white_furnace(self):
        grey = ((128 / 255 + 0.055) / 1.055) ** 2.4
        white, sky = paint(roughnessFactor=0.1), [{"role": "ambient", "intensity": grey}]
        for name, material, tolerance in (
            ("mirror", MIRROR, 0.01),
            ("solid glass", glass(thicknessFactor=1), 0.02),
            ("thin glass", glass(), 0.02),
            ("coated metal", extended(MIRROR, clearcoat={"clearcoatFactor": 1}), 0.01),
            ("velvet", extended(paint(), sheen={"sheenColorFactor": [1, 1, 1], "sheenRoughnessFactor": 0.5}), 0.01),
            ("glaze", white, 0.04),  # glTF's Fresnel term gains a little at the rim
        ):
            with self.subTest(name):
                gltf = Gltf()
                for x in (0.6, -0.6) if material is MIRROR or "glass" in name else (0,):  # which then see each other
                    add_ball(gltf, material, translation=[x, 0, x / 2], scale=[0.62] * 3)
                picture = self.draw(gltf, sky, "--background-color", "#808080", side=48)
                self.assertLess(np.abs(picture / grey - 1)[14:34, 14:34].mean(), tolerance)

    def test_a_mirror_ball_shows_a_box_and_a_card_at_their_true_angles(self):
        """A ray that is turned by an angle meets the ball at the sine of half of it."""

        def panel(shape, azimuth, **more):
            position = 500 * np.array([np.sin(np.radians(azimuth)), 0, np.cos(np.radians(azimuth))])
            return {"shape": shape, "position": position.tolist(), "size_degrees": 20} | more

        ball = add_ball(Gltf(), MIRROR)
        row = self.draw(ball, [panel("box", 60, intensity=0.1)])[50, :, 1]
        self.assert_span(row, *np.sin(np.radians([20, 40])))
        sine = np.sin(np.radians(20))
        self.assertAlmostEqual(row.max(), 0.1 / (4 / np.pi * sine * np.arctan(sine)), delta=0.01)
        row = self.draw(ball, [panel("card", -90), {"role": "ambient", "intensity": 0.5}])[50, :, 1]
        self.assert_span(np.pad(0.5 - row[12:-12], 12).clip(0), *np.sin(np.radians([-55, -35])))

    def test_a_thin_film_reflects_what_it_is_a_quarter_wave_for(self):
        """In air, a film of index 2 then reflects (3 / 5)^2, and nothing at half a wave."""
        black, sky = paint((0, 0, 0, 1), roughnessFactor=0), [{"role": "ambient", "intensity": 1}]
        for thickness, green in ((67, 0.36), (134, 0)):
            film = {"iridescenceFactor": 1, "iridescenceIor": 2, "iridescenceThicknessMaximum": thickness}
            ball = add_ball(Gltf(), extended(black, ior={"ior": 1}, iridescence=film))
            self.assertAlmostEqual(self.draw(ball, sky, side=24)[12, 12, 1], green, delta=0.02)

    def test_a_mirror_ball_shows_a_graded_sky(self):
        column = self.draw(
            add_ball(Gltf(), MIRROR), [{"role": "ambient", "intensity": 0.3, "above": 1, "below": -0.5}]
        )[:, 50, 0]
        height = np.sin(2 * np.arcsin((50 - np.arange(15, 85) - 0.5) / 40))
        np.testing.assert_allclose(column[15:85], 0.3 * (1 + np.where(height > 0, height, height / 2)), atol=0.015)

    def test_a_mirror_shows_other_parts_and_they_hide_the_sky(self):
        gltf = Gltf()
        gltf.node(mesh=gltf.card(MIRROR), rotation=turned(45))
        gltf.node(mesh=gltf.card(glowing([1, 0, 0])), rotation=turned(-90), translation=[2, 0, -0.25], scale=[0.2] * 3)
        row = self.draw(gltf, [{"role": "ambient", "intensity": 0.5, "color": [0, 0, 1]}])[50]
        self.assert_span(row[:, 0], 0.05, 0.45)
        np.testing.assert_allclose(row[[40, 60]], [[0, 0, 0.5], [1, 0, 0]], atol=0.01)

    def test_a_clear_shell_dims_a_mirror_twice_whether_near_or_far(self):
        shell = extended(paint([0, 0, 0, 0.4]), specular={"specularFactor": 0}) | {
            "alphaMode": "BLEND",
            "doubleSided": True,
        }
        for gap in (0.01, 0.5):
            gltf = Gltf()
            gltf.node(mesh=gltf.card(MIRROR))
            gltf.node(mesh=gltf.card(shell), translation=[0, 0, gap])
            picture = self.draw(gltf, [{"role": "ambient", "intensity": 0.8}])
            np.testing.assert_allclose(picture[40:60, 40:60], 0.8 * 0.6 * 0.6, rtol=0.03, err_msg=str(gap))

    def test_a_slab_shifts_and_absorbs_by_the_laws_of_snell_and_beer(self):
        def row_behind(material):
            gltf = add_slab(Gltf(), material, rotation=turned(45), scale=[3, 1, 0.4])
            gltf.node(mesh=gltf.card(glowing([1, 1, 1])), translation=[0, 0, -4], scale=[0.2, 1, 1])
            return self.draw(gltf, [{"role": "ambient", "intensity": 0.002}])[50]

        self.assert_span(row_behind(glass())[:, 0], -0.2, 0.2)
        for ior in (1.33, 1.8):
            inside = np.arcsin(np.sin(np.pi / 4) / ior)
            length, head_on = 0.8 / np.cos(inside), ((ior - 1) / (ior + 1)) ** 2
            shift, passed = length * np.sin(np.pi / 4 - inside), ((1 - head_on) * (1 - (1 - np.sqrt(0.5)) ** 5)) ** 2
            row = row_behind(glass(ior, thicknessFactor=9, attenuationColor=[1, 0.5, 1], attenuationDistance=0.6))
            self.assert_span(row[:, 0], shift - 0.2, shift + 0.2)
            np.testing.assert_allclose(row.max(axis=0)[:2], passed * np.array([1, 0.5 ** (length / 0.6)]), rtol=0.02)

    def test_a_cut_out_of_tinted_glass_looks_right_on_its_page(self):
        gltf = Gltf()
        gltf.node(
            mesh=gltf.card(
                extended(paint([0.2, 0.6, 0.9, 1], roughnessFactor=0), transmission={"transmissionFactor": 1})
            )
        )
        for name, page in (("white", (255, 255, 255)), ("#302820", (0x30, 0x28, 0x20))):
            pixels = []
            for options in ((), ("--no-background",)):
                self.draw(gltf, [{"role": "ambient", "intensity": 0.3}], "--background-color", name, *options)
                pixels.append(self.pixels("a.png")[50, 50])
            drawn, (*color, alpha) = pixels
            self.assertTrue(100 < alpha < 200)
            np.testing.assert_allclose(page + np.subtract(color, page) * alpha / 255, drawn, atol=2)

    def test_frosted_glass_blurs_without_grain_or_seams(self):
        gltf = Gltf()
        gltf.node(mesh=gltf.card(glass(roughness=0.4)))
        gltf.node(mesh=gltf.card(glowing([1, 1, 1])), translation=[2, 0, -1], scale=[2, 9, 1])
        picture = self.draw(gltf, [{"role": "ambient", "intensity": 0.002}])[15:85, 15:85, 0]
        self.assertGreater(((picture[0] > 0.15) & (picture[0] < 0.85)).sum(), 8)
        self.assertLess(picture.std(axis=0).max(), 0.01)

    def test_a_film_mirrors_a_moving_box_as_a_still_does_at_any_thread_count(self):
        gltf = add_ball(
            add_ball(Gltf(), MIRROR, translation=[-1, 0, 0]), glass(thicknessFactor=1), translation=[1, 0, 0]
        )
        path = [[3, 0, 3], [0, 3, 3], [-3, 0, 3], [0, -3, 3]]
        box = {"role": "key", "shape": "box", "size_degrees": 20, "intensity": 0.1}
        still = self.draw(gltf, [box | {"position": path[2]}], "--threads", 1, side=64)
        expected = self.pixels("a.png")
        self.draw(gltf, [box | {"path": {"values": path}}], "--frames", 2, "--tail", 0, "-o", "f{frame}.png", side=64)
        frames = [self.pixels(name) for name in self.files() if name.startswith("f")]
        self.assertGreater(still.max(), 0.5)
        self.assertGreater(np.abs(frames[0] - expected).max(), 100)
        self.assertLess(np.abs(frames[1] - expected).mean(), 0.05)


class Materials(Studio):
    def layered(self):
        """Every map is the same four colours, so that each quarter differs."""
        gltf = Gltf()
        texture = gltf.texture(np.dstack([QUADRANTS, 255 - QUADRANTS[..., :1] // 2]))
        material = extended(
            paint((0.3, 0.3, 0.3, 1), roughnessFactor=0.35) | {"occlusionTexture": texture | {"strength": 0.5}},
            clearcoat={
                "clearcoatFactor": 1,
                "clearcoatTexture": texture,
                "clearcoatRoughnessFactor": 0.4,
                "clearcoatRoughnessTexture": texture,
                "clearcoatNormalTexture": texture | {"scale": 0.1},
            },
            sheen={
                "sheenColorFactor": [1, 1, 1],
                "sheenColorTexture": texture,
                "sheenRoughnessFactor": 1,
                "sheenRoughnessTexture": texture,
            },
            specular={"specularTexture": texture, "specularColorFactor": [2, 1, 1], "specularColorTexture": texture},
            ior={"ior": 2},
        )
        gltf.node(mesh=gltf.card(material), rotation=turned(25), name="card")
        add_ball(
            gltf,
            glass(1.3, thicknessFactor=1, attenuationColor=[1, 0.5, 0.2], attenuationDistance=0.1),
            scale=[0.1] * 3,
            translation=[0, 0, 0.5],
        )
        gltf.node(mesh=0, name="spare")
        box = {"shape": "box", "position": [3, 0, 3], "size_degrees": 25, "intensity": 0.3, "shadows": False}
        return gltf, [
            box,
            {"position": [-1, 0, 1], "intensity": 0.3, "shadows": False},
            {"role": "ambient", "intensity": 0.3, "above": 1},
        ]

    def test_all_of_them_survive_an_export_that_writes_them_anew(self):
        gltf, lights = self.layered()
        before = self.draw(gltf, lights, "--hide", "spare", side=64)
        self.firefly("light", "a.glb", "--keep-all", "--hide", "spare", "--iterations", 0, "-o", "b.glb")
        self.assertEqual(self.report("info", "a.glb", "--keep-all")["notes"], [])
        self.assertLess(np.abs(self.draw("b.glb", lights, side=64) - before).mean(), 1e-3)

    def test_opengl_draws_them_alike(self):
        gltf, lights = self.layered()
        traced, drawn = (
            self.draw(gltf, lights, "--hide", "spare", "--device", each, side=64) for each in ("cpu", "gpu")
        )
        quarters = np.ix_([16, 48], [16, 48])
        self.assertGreater(np.ptp(traced[quarters]), 0.1)
        np.testing.assert_allclose(drawn[quarters], traced[quarters], rtol=0.06, atol=0.005)

    def test_an_occlusion_map_dims_only_ambient_light(self):
        gltf = Gltf()
        occlusion = gltf.texture(QUADRANTS) | {"strength": 0.6}
        gltf.node(mesh=gltf.card(paint((0.02, 0.02, 0.02, 1)) | {"occlusionTexture": occlusion}))
        for light, share in (({"role": "ambient", "intensity": 8}, 0.4), ({"position": [0, 0, 1], "intensity": 8}, 1)):
            picture = self.draw(gltf, [light], side=32)
            self.assertAlmostEqual(picture[8, 24, 0] / picture[8, 8, 0], share, delta=0.02)

    def test_a_variant_is_listed_drawn_and_exported(self):
        gltf = Gltf()
        mappings = [{"material": gltf.add("materials", **paint((0, 0, 1, 1))), "variants": [2, 0]}]
        gltf.node(mesh=gltf.card(paint((1, 0, 0, 1)), extensions={"KHR_materials_variants": {"mappings": mappings}}))
        gltf.root["extensions"] = {"KHR_materials_variants": {"variants": [{"name": "Navy"}, {"name": "Plain"}, {}]}}
        model = self.write("a.glb", gltf.binary())
        self.assertEqual(self.report("info", model)["variants"], ["Navy", "Plain", "2"])
        for options, hue in (((), "r"), (("--variant", "Plain"), "r"), (("--variant", "Navy", "-o", "b.glb"), "b")):
            self.assertEqual(hue_of(self.picture(model, *FRONT, *options)[32, 32]), hue)
        data = (self.folder / "b.glb").read_bytes()
        exported = json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])
        self.assertEqual(exported["meshes"][0]["primitives"][0]["material"], 0)
        self.assertEqual(self.report("info", "b.glb")["variants"], ["Navy", "Plain", "2"])
        self.assert_refused(["info", model, "--variant", "Teal"], "Teal", "Navy")
        mappings[:] = [{"material": 9, "variants": [0]}, {"material": 0, "variants": [2]}]
        info = self.report("info", self.write("c.glb", gltf.binary()))
        self.assertEqual(info["variants"], ["Plain", "2"])
        self.assertIn('"Navy", whose material the file lacks', info["notes"][0])
        self.assertEqual(hue_of(self.picture("c.glb", *FRONT, "--variant", "2")[32, 32]), "b")
        self.assert_refused(["info", "c.glb", "--variant", "Navy"], '"Navy", but lacks its material')
        self.assert_refused(["info", self.lumps(), "--variant", "Navy"], "--variant", status=2)


class Floor(Case):
    def setUp(self):
        super().setUp()
        self.model = (
            self.write("a.obj", obj_text(*lumps(10))),
            "--up",
            "+Y",
            "--iterations",
            0,
            "--resolution",
            "96,72",
        )

    def shot(self, *options):
        self.firefly("light", *self.model, *options, "-o", "a.png")
        return self.pixels("a.png")

    def assert_clear_border(self, picture, value):
        for border in (picture[[0, -1]], picture[:, [0, -1]]):
            self.assertTrue((border == value).all())

    def test_the_shadow_lies_below_and_in_alpha_and_fades_to_the_exact_background(self):
        page, cut_out = (
            self.shot("--floor", "shadow", *each)
            for each in (("--background-color", "#f0e8d0"), ("--background-color", "#f0e8d0", "--no-background"))
        )
        self.assert_clear_border(page, (0xF0, 0xE8, 0xD0))
        self.assert_clear_border(cut_out[..., 3], 0)
        shadow = (cut_out[..., 3] > 0) & (cut_out[..., :3].max(axis=2) == 0)
        self.assertGreater(shadow.sum(), 150)
        self.assertGreater(np.nonzero(shadow)[0].min(), 36)
        self.assertGreater(cut_out[shadow][:, 3].max(), 60)
        laid_over = (1 - cut_out[shadow][:, 3:] / 255) * (0xF0, 0xE8, 0xD0)
        self.assertLess(np.abs(laid_over - page[shadow]).max(), 4)

    def test_a_close_camera_still_leaves_the_border_clear(self):
        picture = self.shot("--floor", "shadow", "--no-background", "--camera-zoom-factor", 1.15)
        self.assertEqual(picture[-1, picture[-1, :, :3].max(axis=1) == 0, 3].max(), 0)

    def test_a_goal_gives_the_default(self):
        with_floor, without = self.shot("--floor", "shadow"), self.shot("--floor", "none")
        self.assertFalse((with_floor == without).all())
        np.testing.assert_array_equal(self.shot("--set", "floor-shadow=1"), with_floor)
        np.testing.assert_array_equal(self.shot(), without)
        self.assert_refused(["light", "a.obj", "--floor", "shadow", "-o", "a.glb"], "--floor", status=2)
        self.assert_refused(["light", "a.obj", "--floor", "mirror", "-o", "a.png"], "mirror", status=2)

    def test_an_orbit_keeps_it_in_the_frame_and_a_moving_light_moves_it(self):
        options = (*self.model, "--floor", "shadow", "--no-background", "--frames", 3)
        self.firefly("light", *options, "--orbit", "-o", "orbit{frame}.png")
        self.firefly("fly", *options, "--tail", 0, "-o", "loop{frame}.png")
        films = [
            [self.pixels(name)[..., 3] for name in self.files() if name.startswith(each)] for each in ("orbit", "loop")
        ]
        for alpha in films[0] + films[1]:
            self.assert_clear_border(alpha, 0)
            self.assertGreater(((alpha > 0) & (alpha < 255))[45:].sum(), 150)
        self.assertTrue(2 < np.abs(films[1][0] - films[1][1]).max() < 60)
