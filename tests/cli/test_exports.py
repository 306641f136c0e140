"""glb, gltf, hdr and pml, as far as Firefly can check them alone. tests/hosts renders them in the tools."""

import io
import json
import re
import struct

import numpy as np
from gltf_builder import Gltf, paint
from PIL import Image, PngImagePlugin
from support import FRONT, QUADRANTS, QUICK, SMALL, SQUARE, Case, degrees_between, lumps, obj_text, quadrant_hues
from test_device import lightness

LIGHTS = "KHR_lights_punctual"


class Exports(Case):
    def glb(self, name):
        data = (self.folder / name).read_bytes()
        size = struct.unpack_from("<I", data, 12)[0]
        return json.loads(data[20 : 20 + size]), data[28 + size :]

    def source(self, lamp=None):
        gltf = Gltf()
        points, faces = lumps(12)
        mesh = gltf.mesh(
            {"POSITION": gltf.accessor(points)},
            indices=gltf.accessor(faces.ravel(), "uint32"),
            material=gltf.add("materials", **paint()),
        )
        gltf.node(name="Firefly key", mesh=mesh, translation=[1e6, 0.1, 3], extras={"firefly": "mine", "n": 2**40})
        gltf.animate(0, "scale", [0, 1], [[1, 1, 1], [1, 2, 1]])
        if lamp:
            gltf.root["extensions"] = {LIGHTS: {"lights": [{"type": "directional", "intensity": lamp}]}}
            gltf.node(extensions={LIGHTS: {"light": 0}})
        return gltf

    def strengths(self, name):
        return [light["intensity"] for light in self.glb(name)[0]["extensions"][LIGHTS]["lights"]]

    def test_a_gltf_is_kept_and_its_lights_are_replaced(self):
        gltf = self.source()
        self.firefly("fly", self.write("a.glb", gltf.binary()), *QUICK, "-o", "b.glb")
        root, data = self.glb("b.glb")
        self.assertTrue(data.startswith(gltf.data))
        for key in ("nodes", "meshes", "materials", "accessors", "bufferViews", "animations"):
            self.assertEqual(root[key][: len(gltf.root[key])], json.loads(gltf.text())[key])
        self.assertEqual([animation["name"] for animation in root["animations"]], ["move", "Firefly"])
        self.firefly("light", "b.glb", *QUICK, "--goal", "rim", "--camera-index", -1, "-o", "c.gltf")
        self.firefly("fly", "c.gltf", *QUICK, "--camera-index", -1, "-o", "d.glb")
        self.assertEqual(self.glb("d.glb"), (root, data))

    def test_what_hangs_from_old_lights_survives(self):
        self.firefly("light", self.write("a.glb", self.source().binary()), *QUICK, "-o", "b.gltf")
        root = json.loads((self.folder / "b.gltf").read_text())
        root["nodes"][-1]["children"] = [len(root["nodes"])]
        root["nodes"].append({"name": "tag", "mesh": 0})
        self.firefly("light", self.write("c.gltf", root), *QUICK, "-o", "d.glb")
        info, first = self.report("info", "d.glb"), self.report("info", "b.gltf")
        self.assertEqual((info["names"].count("tag"), info["camera_count"]), (1, 1))
        self.assertEqual(info["light_count"], first["light_count"])

    def test_lights_and_camera_read_back_as_they_were_solved(self):
        points, faces = lumps()
        self.write("far.obj", obj_text(points * 40 + (5e5, 4e6, 0), faces))
        for model in ("far.obj", self.write("a.glb", self.source().binary())):
            report = self.report(
                "light", model, "--up", "+Z", *QUICK, "--clay", "--resolution", "96,96", "-o", "b.glb", "-o", "b.png"
            )
            again = self.report("light", "b.glb", *SMALL, "--iterations", 0, "--scene-lights", "keep")
            x, y, z = report["lights"][0]["to_light"]
            self.assertLess(degrees_between(again["lights"][-len(report["lights"])]["to_light"], (x, z, -y)), 0.1)
            x, y, z = report["camera"]["position"]
            np.testing.assert_allclose(again["camera"]["position"], (x, z, -y), rtol=0, atol=1e-3)

    def test_each_tool_gets_its_units_and_a_note(self):
        for tool, unit in (("three", np.pi), ("blender", 683 * np.pi), ("unity", np.pi), ("godot", 1)):
            done = self.firefly("light", self.lumps(), *QUICK, "--for", tool, "-o", "a.glb", "--report", "-")
            np.testing.assert_allclose(
                self.strengths("a.glb"), [unit * x["intensity"] for x in json.loads(done.stdout)["lights"]], rtol=1e-4
            )
            self.assertIn("no ambient", done.stderr)

    def test_the_models_own_lights_stay_and_are_counted(self):
        for name, lamp in (("dim", 1e-3), ("lit", 1.0)):
            self.firefly(
                "light",
                self.write("a.glb", self.source(lamp).binary()),
                *SMALL,
                "--iterations",
                0,
                *FRONT,
                "-o",
                f"{name}.glb",
            )
        dim, lit = self.strengths("dim.glb"), self.strengths("lit.glb")
        self.assertEqual((dim[0], lit[0], len(lit)), (1e-3, 1, 6))
        self.assertLess(sum(lit[1:]), 0.8 * sum(dim[1:]))

    def test_conversion_keeps_textures_and_clips(self):
        self.write("quadrants.png", QUADRANTS)
        self.write("card.mtl", "newmtl card\nKd 1 1 1\nmap_Kd quadrants.png\n")
        corners = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
        self.firefly(
            "light",
            self.write("card.obj", f"mtllib card.mtl\n{corners}usemtl card\nf 1/1 2/2 3/3 4/4\n"),
            *QUICK,
            "-o",
            "card.glb",
        )
        self.assertEqual(quadrant_hues(self.picture("card.glb", *FRONT, "--camera-index", -1)), ["r", "g", "b", "rg"])
        self.firefly(
            "light",
            self.write("a.glb", self.source().binary()),
            *QUICK,
            "--clay",
            "--animation",
            "move",
            "--duration",
            1,
            "-o",
            "b.glb",
        )
        before, after = (self.report("info", name, "--animation-time", 0.5)["bounds"] for name in ("a.glb", "b.glb"))
        np.testing.assert_allclose(after["max"], before["max"], rtol=0, atol=0.07)

    def images(self, name):
        root, data = self.glb(name)
        views = [root["bufferViews"][image["bufferView"]] for image in root["images"]]
        return [data[view["byteOffset"] :][: view["byteLength"]] for view in views]

    def test_shape_from_outside_the_folder_is_refused(self):
        gltf = self.source()
        self.write("data.bin", gltf.data)
        (self.folder / "model").mkdir()
        (self.folder / "model/link.bin").symlink_to("../data.bin")
        for uri, *more in (["../data.bin"], ["link.bin"], [str(self.folder / "data.bin"), "--clay"]):
            model = self.write("model/a.gltf", gltf.text(uri))
            self.assert_refused(["light", model, *QUICK, *more, "-o", "b.glb"], "outside its folder")
        self.assertNotIn("b.glb", self.files())

    def test_only_what_is_drawn_is_embedded(self):
        hush, gltf = b"HUSH" * 30, Gltf()
        gltf.data = hush
        rows = b"".join(point.astype("f4").tobytes() + b"HUSH" for point in SQUARE)
        view = gltf.view(hush + rows + hush, byteStride=16)
        position = gltf.add("accessors", bufferView=view, byteOffset=120, componentType=5126, count=4, type="VEC3")
        gltf.node(mesh=gltf.card(paint(baseColorTexture=gltf.texture(QUADRANTS)), {"POSITION": position}))
        gltf.view(hush)
        gltf.node(False, mesh=gltf.mesh({"POSITION": gltf.accessor(np.frombuffer(hush, "f4").reshape(-1, 3))}))
        spare = gltf.add(
            "textures", extensions={"EXT_texture_webp": {"source": gltf.add("images", uri="private.webp")}}
        )
        gltf.add("materials", **paint(baseColorTexture={"index": spare}))
        gltf.add("images", uri="../secret.txt")
        gltf.add("bufferViews", buffer=1, byteLength=len(hush))
        self.write("model/private.webp", QUADRANTS[::-1].copy())
        self.write("model/data.bin", gltf.data + hush)
        root = json.loads(gltf.text("data.bin"))
        for uri in ("secret.txt", "../secret.txt"):
            self.write(f"model/{uri}", hush)
            root["buffers"].append({"uri": uri, "byteLength": len(hush)})
        for more in (["--clay"], []):
            done = self.firefly("light", self.write("model/a.gltf", root), *QUICK, *more, "-o", "a.glb")
            self.assertIn("embedded from the model's folder: model/data.bin\n", done.stderr)
            self.assertNotIn(b"HUSH", (self.folder / "a.glb").read_bytes())
        self.assertEqual([Image.open(io.BytesIO(x)).size for x in self.images("a.glb")], [(16, 16), (1, 1), (1, 1)])
        self.assertEqual(self.glb("a.glb")[0]["textures"][spare], {"source": 1, "extensions": {}})
        self.assertEqual(quadrant_hues(self.picture("a.glb", *FRONT)), ["r", "g", "b", "rg"])

    def test_pictures_from_other_files_keep_only_their_pixels_and_are_named(self):
        gltf, exif, text = Gltf(), Image.Exif(), PngImagePlugin.PngInfo()
        exif[0x010E] = "HUSH"
        text.add_text("Author", "HUSH")
        kinds = {
            "a.png": {"pnginfo": text},
            "b.jpg": {"comment": "HUSH", "progressive": True, "icc_profile": b"HUSH"},
            "c.webp": {"xmp": b"HUSH"},
            "d.tif": {},
        }
        for name, more in kinds.items():
            Image.fromarray(QUADRANTS).save(self.folder / name, exif=exif, **more)
            self.write(name, (self.folder / name).read_bytes() + b"HUSH")
        maps = [{"index": gltf.add("textures", source=gltf.add("images", uri=f"../{name}"))} for name in kinds]
        coat = {"KHR_materials_clearcoat": {"clearcoatTexture": maps[2], "clearcoatNormalTexture": maps[3]}}
        gltf.node(mesh=gltf.card(paint(baseColorTexture=maps[0]) | {"occlusionTexture": maps[1], "extensions": coat}))
        done = self.firefly("light", self.write("model/a.gltf", gltf.text()), *QUICK, "-o", "a.glb")
        self.assertRegex(done.stderr, "outside the model's folder: .*a.png, .*b.jpg, .*c.webp, .*d.tif\n")
        self.assertNotIn(b"HUSH", (self.folder / "a.glb").read_bytes())
        for name, data in zip(kinds, self.images("a.glb"), strict=True):
            np.testing.assert_array_equal(Image.open(io.BytesIO(data)).convert("RGB"), self.pixels(name))
        done = self.firefly("light", "model/a.gltf", *QUICK, "--texture-normal", "c.webp", "-o", "a.glb")
        self.assertRegex(done.stderr, "outside the model's folder: .*a.png, .*c.webp\n")

    def test_each_export_of_a_run_is_what_it_would_be_alone(self):
        names = ("a.hdr", "a.pml", "a.glb")
        film = ("fly", self.lumps(), *QUICK, "--frames", 5, "--report", "-")
        self.firefly(*film, *(word for name in names for word in ("-o", name)))
        for name in names:
            self.firefly(*film, "-o", "alone-" + name)
            self.assertEqual((self.folder / name).read_bytes(), (self.folder / f"alone-{name}").read_bytes())
        self.assertTrue((self.folder / "a.hdr").read_bytes().startswith(b"#?RADIANCE"))
        self.assertEqual(len(set(re.findall(r"\n'set ambient(.*)", (self.folder / "a.pml").read_text()))), 5)

    def test_a_note_says_when_an_export_has_changed_the_picture(self):
        for options, is_said in ((("-o", "a.png"), True), (("-o", "a.png", "--for", "three"), False), ((), False)):
            said = self.firefly("light", self.lumps(), *QUICK, "-o", "a.glb", *options).stderr
            self.assertEqual("pictures show the export's" in said, is_said)

    def test_a_stills_pml_is_settings_alone_with_the_background_if_one_was_named(self):
        def commands(*options):
            self.firefly("light", self.lumps(), *QUICK, *options, "-o", "a.pml")
            return [
                line for line in (self.folder / "a.pml").read_text().splitlines() if not line.startswith(("#", "set"))
            ]

        self.assertEqual(commands(), [])
        self.assertEqual(commands("--background-color", "#ff8005"), ["bg_color 0xff8005"])

    def test_a_loop_holds_its_brightness_with_or_without_changes_of_strength(self):
        film = ("fly", self.lumps(), *SMALL, "--clay", "--frames", 8, "--tail", 0, "--no-background")
        for tool, can_dim in (("three", False), ("godot", True), ("blender --tone filmic", False)):
            self.firefly(*film, "--for", *tool.split(), "-o", "a.glb", "-o", "f{frame}.png")
            frames = [self.pixels(f"f{frame:04}.png") for frame in range(8)]
            self.assertLess(np.ptp([lightness(frame)[frame[..., 3] == 255].mean() for frame in frames]), 4.5, tool)
            self.assertEqual("KHR_animation_pointer" in self.glb("a.glb")[0]["extensionsUsed"], can_dim)

    def chrome(self):
        gltf = self.source()
        gltf.root["materials"] = [paint(metallicFactor=1, roughnessFactor=0.05)]
        return self.write("a.glb", gltf.binary())

    def test_polished_metal_is_not_black_in_three_and_gets_its_polish_back(self):
        def finish(name):
            return self.glb(name)[0]["materials"][0]["pbrMetallicRoughness"]

        still = (*QUICK, "--no-background")
        self.firefly("light", self.chrome(), *still, "-o", "b.glb", "-o", "b.png", "-o", "b.hdr")
        picture = self.pixels("b.png")
        self.assertGreater(np.median(lightness(picture)[picture[..., 3] == 255]), 30)
        self.assertGreater(finish("b.glb")["roughnessFactor"], 0.25)
        self.firefly("light", "a.glb", *still, "-o", "alone.hdr")
        self.assertEqual((self.folder / "b.hdr").read_bytes(), (self.folder / "alone.hdr").read_bytes())
        self.firefly("light", "b.glb", *QUICK, "-o", "c.glb")
        self.assertEqual(finish("c.glb"), finish("b.glb"))
        self.firefly("light", "c.glb", *QUICK, "--for", "blender", "-o", "d.glb")
        self.assertEqual(finish("d.glb"), finish("a.glb"))

    def test_blender_gets_one_of_two_triangles_that_coincide(self):
        points, faces = lumps(12)
        faces = faces[np.ptp(points[faces], axis=1).max(1) > 0][30:-30]
        both = (
            np.concatenate([points, points * (1 + 2e-7)]),
            np.concatenate([faces, np.roll(faces, 1, 1) + len(points)]),
        )
        gltf = Gltf()
        gltf.node(
            mesh=gltf.mesh({"POSITION": gltf.accessor(both[0])}, indices=gltf.accessor(both[1].ravel(), "uint32"))
        )
        for model in (self.write("a.glb", gltf.binary()), self.write("a.obj", obj_text(*both))):
            for tool, count in (("blender", len(faces)), ("three", 2 * len(faces))):
                self.firefly("light", model, *QUICK, "--for", tool, "-o", "b.glb")
                self.assertEqual(self.report("info", "b.glb")["counts"]["triangles"], count, (model, tool))

    def test_refusals(self):
        self.assert_refused(["light", "--for", "blendr"], "blender", status=2)
        self.assert_refused(["light", "--goal", "all", "-o", "a.glb"], "one goal", status=2)
        self.assert_refused(["stage", "a.json", "-o", "a.pml"], "glb or gltf", status=2)
        self.assert_refused(["light", self.write("a.glb", self.source().binary()), "-o", "a.glb"], "replace an input")
