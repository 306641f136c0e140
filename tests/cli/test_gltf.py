import ctypes
import socket
import struct

import numpy as np
from gltf_builder import Gltf, paint
from support import (
    CUBE_POINTS,
    CUBE_TRIANGLES,
    FRONT,
    QUADRANTS,
    QUICK,
    SMALL,
    SQUARE,
    Case,
    hue_of,
    lumps,
    quadrant_hues,
)

HALF = 0.5**0.5


class GltfCase(Case):
    def setUp(self):
        super().setUp()
        self.gltf = Gltf()

    def saved(self):
        return self.write("a.glb", self.gltf.binary())

    def look(self, *materials):
        """Cards from front to back, seen face-on."""
        self.gltf.root["scenes"][0]["nodes"] = []
        for depth, material in enumerate(materials):
            self.gltf.node(mesh=self.gltf.card(material), translation=[0, 0, -0.01 * depth])
        return self.picture(self.saved(), *FRONT)


class Geometry(GltfCase):
    def test_every_container(self):
        self.gltf.node(mesh=self.gltf.card())
        self.write("my data.bin", self.gltf.data)
        for name, content in (
            ("a.glb", self.gltf.binary()),
            ("a.gltf", self.gltf.text()),
            ("b.gltf", self.gltf.text("my%20data.bin").encode("utf-8-sig")),
        ):
            self.assert_model(self.write(name, content), (-1, -1, 0), (1, 1, 0), triangles=2)
        self.assert_refused(["info", self.write("a.gltf", self.gltf.text("lost.bin"))], "lost.bin", "missing")

    def test_nothing_is_fetched(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            address = f"http://127.0.0.1:{server.getsockname()[1]}/a"
            texture = {"index": self.gltf.add("textures", source=self.gltf.add("images", uri=address + ".png"))}
            self.gltf.node(mesh=self.gltf.card(paint(baseColorTexture=texture)))
            self.assertIn("warning", self.firefly("info", self.saved()).stderr)
            self.assert_refused(["info", self.write("a.gltf", self.gltf.text(address + ".bin"))], "nothing is fetched")
            server.setblocking(False)
            self.assertRaises(BlockingIOError, server.accept)

    def test_nodes_nest_and_only_the_scene_is_drawn(self):
        card = self.gltf.card()
        child = self.gltf.node(False, mesh=card, matrix=[2, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 10, 0, 0, 1])
        self.gltf.node(children=[child], rotation=[0, 0, HALF, HALF], translation=[0, 0, 7e6])
        self.gltf.node(False, mesh=card, translation=[99, 0, 0])
        self.assert_model(self.saved(), (-1, 8, 7e6), (1, 12, 7e6), triangles=2)
        self.gltf.root["nodes"][child]["children"] = [1]
        self.assert_refused(["info", self.saved()], "not a tree")

    def test_quantised_interleaved_and_sparse(self):
        packed = np.pad(SQUARE * 32767, ((0, 0), (1, 2))).astype("int16")
        view = self.gltf.view(packed.tobytes(), byteStride=12)
        sparse = {
            "count": 1,
            "indices": {"bufferView": self.gltf.view(b"\2"), "componentType": 5121},
            "values": {"bufferView": self.gltf.view(np.int16([0, 0, -32768]).tobytes())},
        }
        positions = self.gltf.add(
            "accessors",
            bufferView=view,
            byteOffset=2,
            componentType=5122,
            normalized=True,
            count=4,
            type="VEC3",
            sparse=sparse,
        )
        self.gltf.node(mesh=self.gltf.card(attributes={"POSITION": positions}))
        self.gltf.root["extensionsRequired"] = ["KHR_mesh_quantization"]
        self.assert_model(self.saved(), (-1, -1, -1), (1, 1, 0), triangles=2)

    def test_strips_fans_points_and_instances(self):
        positions = {"POSITION": self.gltf.accessor(CUBE_POINTS)}
        for mode in (0, 5):
            self.gltf.node(mesh=self.gltf.mesh(positions, mode=mode))
        copies = {
            "TRANSLATION": self.gltf.accessor([[0, 0, 0], [10, 0, 0]]),
            "SCALE": self.gltf.accessor([[1, 1, 1], [2, 2, 2]]),
        }
        self.gltf.node(
            mesh=self.gltf.mesh(positions, mode=6), extensions={"EXT_mesh_gpu_instancing": {"attributes": copies}}
        )
        self.assert_model(self.saved(), (0, 0, 0), (12, 4, 6), triangles=18, points=8)

    def assert_decoded_for_godot(self, extension, low, high, **counts):
        self.gltf.root["extensionsUsed"] = self.gltf.root["extensionsRequired"] = [extension]
        for tool in ("three", "godot"):
            self.firefly("light", self.saved(), "--iterations", 0, "--for", tool, "-o", "lit.glb")
            self.assertEqual(extension.encode() in (self.folder / "lit.glb").read_bytes(), tool == "three")
            self.assert_model("lit.glb", low, high, **counts)

    def test_quantised_positions(self):
        points = np.pad(CUBE_POINTS[CUBE_TRIANGLES.ravel()], ((0, 0), (0, 1))).astype("int16")
        view = self.gltf.view(points.tobytes(), byteStride=8)
        positions = self.gltf.add("accessors", bufferView=view, componentType=5122, count=36, type="VEC3")
        self.gltf.node(mesh=self.gltf.mesh({"POSITION": positions}))
        self.assert_decoded_for_godot("KHR_mesh_quantization", (0, 0, 0), (1, 2, 3), triangles=12)
        self.assertIn(b'"componentType":5126,"count":36', (self.folder / "lit.glb").read_bytes())

    def test_meshopt(self):
        library = ctypes.CDLL("libmeshoptimizer.so")
        packed, size = ctypes.create_string_buffer(4096), ctypes.c_size_t
        points = CUBE_POINTS[CUBE_TRIANGLES.ravel()].astype("float32").tobytes()
        length = library.meshopt_encodeVertexBuffer(packed, size(4096), points, size(36), size(12))
        packing = {"buffer": 0, "byteLength": length, "byteStride": 12, "count": 36, "mode": "ATTRIBUTES"}
        view = self.gltf.view(packed.raw[:length], extensions={"EXT_meshopt_compression": packing})
        self.gltf.node(
            mesh=self.gltf.mesh(
                {"POSITION": self.gltf.add("accessors", bufferView=view, componentType=5126, count=36, type="VEC3")}
            )
        )
        self.assert_model(self.saved(), (0, 0, 0), (1, 2, 3), triangles=12)
        self.assert_decoded_for_godot("EXT_meshopt_compression", (0, 0, 0), (1, 2, 3), triangles=12)
        packing["byteLength"] -= 9
        self.assert_refused(["info", self.saved()], "EXT_meshopt_compression")

    def test_meshopt_version_1(self):
        """A triangle with each way of storing deltas, and colours through the YCoCg filter."""

        def packed(data, stride, **more):
            packing = {"buffer": 0, "byteOffset": len(self.gltf.data), "byteLength": len(data), "byteStride": stride}
            return self.gltf.view(
                data, extensions={"KHR_meshopt_compression": packing | {"count": 3, "mode": "ATTRIBUTES"} | more}
            )

        controls = bytes([0b10101011, 0b10100100, 0b10101001])
        bytewise = bytes([0, 8, 7])  # x: 0, +4, -4, as they are
        shorts = bytes([1, 0b100, 0, 88]) + bytes([1, 0b00001000, 0, 0, 0])  # y: 0, 0, +300, in 1 bit and in 2
        rotated = bytes([2, 0x00, 0xF0, *bytes(6), 0x50])  # z: 0, 0, 5 turned by 4 bits, in 4 bits
        tail = bytes(9) + struct.pack("<3I", 1, 1, 0) + bytes([0, 1, 0x42])
        view = packed(b"\xa1" + controls + bytewise + shorts + rotated + tail, 12)
        green = packed(b"\xa1\xaa" + bytes(19) + bytes([100, 0, 100, 255, 0]), 4, filter="COLOR")
        attributes = {
            "POSITION": self.gltf.add("accessors", bufferView=view, componentType=5125, count=3, type="VEC3"),
            "COLOR_0": self.gltf.add(
                "accessors", bufferView=green, componentType=5121, normalized=True, count=3, type="VEC4"
            ),
        }
        self.gltf.node(mesh=self.gltf.mesh(attributes), scale=[75, 1, 1])
        self.gltf.root["extensionsRequired"] = ["KHR_meshopt_compression"]
        self.assert_model(self.saved(), (75, 1, 0), (375, 301, 5), triangles=1)
        self.assertEqual(hue_of(self.picture("a.glb", *FRONT)[50, 14]), "g")

    def test_lines_loops_and_strips(self):
        for mode, sides in ((1, 2), (2, 4), (3, 3)):
            self.gltf = Gltf()
            self.gltf.node(
                mesh=self.gltf.mesh({"POSITION": self.gltf.accessor(SQUARE * 1000)}, mode=mode), scale=[0.001] * 3
            )
            self.assert_model(self.saved(), (-1, -1, 0), (1, 1, 0), 0.01, triangles=8 * sides)

    def test_empty_accessors_are_passed_over(self):
        empty = self.gltf.add("accessors", componentType=5126, count=0, type="VEC3")
        self.gltf.node(mesh=self.gltf.mesh({"POSITION": empty}))
        self.gltf.node(mesh=self.gltf.mesh({"POSITION": self.gltf.accessor(CUBE_POINTS)}, indices=empty))
        self.gltf.node(mesh=self.gltf.card(attributes={"NORMAL": empty}))
        self.assert_model(self.saved(), (-1, -1, 0), (1, 1, 0), triangles=2)

    def test_draco(self):
        """One triangle in the sequential encoding, with its floats as they are."""
        header = b"DRACO\2\2\1\0\0\0" + b"\1\3\1\0\1\2" + b"\1\1" + b"\0\x09\3\0\7" + b"\0"
        packing = {
            "bufferView": self.gltf.view(header + np.float32([0, 0, 0, 1, 0, 0, 0, 2, 3]).tobytes()),
            "attributes": {"POSITION": 7},
        }
        positions = self.gltf.add("accessors", componentType=5126, count=3, type="VEC3")
        self.gltf.node(mesh=self.gltf.mesh({"POSITION": positions}, extensions={"KHR_draco_mesh_compression": packing}))
        self.assert_model(self.saved(), (0, 0, 0), (1, 2, 3), triangles=1)
        self.assert_decoded_for_godot("KHR_draco_mesh_compression", (0, 0, 0), (1, 2, 3), triangles=1)
        self.gltf.root["bufferViews"][0]["byteLength"] = 30
        self.assert_refused(["info", self.saved()], "KHR_draco_mesh_compression")

    def test_an_unknown_required_extension_is_named(self):
        self.gltf.node(mesh=self.gltf.card())
        self.gltf.root["extensionsRequired"] = ["ACME_packed_geometry"]
        self.assert_refused(["info", self.saved()], "ACME_packed_geometry")

    def test_a_mirrored_node_is_lit_like_any_other(self):
        normals = {"NORMAL": self.gltf.accessor([[0.6, 0, 0.8]] * 4)}
        node = self.gltf.node(mesh=self.gltf.card(attributes=normals))
        from_right = self.picture(
            self.saved(), *FRONT, "--clay", "--pin", "key=50,0", "--set", "lights=1", "-o", "rig.json"
        )
        self.gltf.root["nodes"][node]["scale"] = [-1, 1, 1]
        self.firefly("light", self.saved(), *FRONT, *SMALL, "--clay", "--rig", "rig.json", "-o", "a.png")
        self.assertLess(self.pixels("a.png")[32, 32, 0], 0.4 * from_right[32, 32, 0])


class Motion(GltfCase):
    def test_each_interpolation(self):
        node = self.gltf.node(mesh=self.gltf.card())
        self.gltf.animate(node, "translation", [1, 3], [[0, 0, 0], [0, 0, 8]], "linear")
        self.gltf.animate(node, "translation", [1, 3], [[0, 0, 1], [0, 0, 8]], "step", interpolation="STEP")
        self.gltf.animate(
            node, "translation", [1, 3], np.outer([0, 0, 4, 0, 8, 0], [0, 0, 1]), "cubic", interpolation="CUBICSPLINE"
        )
        self.gltf.animate(node, "rotation", [1, 3], [[0, 0, 0, 1], [0, 0, -1, 0]], "turn")
        for clip, z in (("linear", 2), ("step", 1), ("cubic", 2.375)):
            self.assert_model(
                [self.saved(), "--animation", clip, "--animation-time", 1.5], (-1, -1, z), (1, 1, z), triangles=2
            )
        self.assert_model(
            ["a.glb", "--animation", 3, "--animation-time", 1.5],
            (-2 * HALF, -2 * HALF, 0),
            (2 * HALF, 2 * HALF, 0),
            triangles=2,
        )
        self.assert_refused(["info", "a.glb", "--animation", "trun"], '"turn"?')

    def test_a_skin_follows_its_joints_not_its_node(self):
        joints = [self.gltf.node(), self.gltf.node(translation=[0, 1, 4])]
        binds = np.array([np.eye(4), np.eye(4)])
        binds[1, 3, 1] = -1
        skin = self.gltf.add("skins", joints=joints, inverseBindMatrices=self.gltf.accessor(binds))
        weights = self.gltf.accessor([[255, 0, 0, 0]] * 2 + [[51, 204, 0, 0]] * 2, "uint8", normalized=True)
        attributes = {"JOINTS_0": self.gltf.accessor([[0, 1, 0, 0]] * 4, "uint8"), "WEIGHTS_0": weights}
        self.gltf.node(mesh=self.gltf.card(attributes=attributes), skin=skin, translation=[50, 0, 0])
        self.assert_model(self.saved(), (-1, -1, 0), (1, 1, 3.2), triangles=2)

    def test_morphs_have_default_and_animated_weights_and_a_film_plays_them(self):
        node = self.gltf.node(mesh=self.gltf.card(targets=[{"POSITION": self.gltf.accessor(SQUARE)}]), weights=[0.5])
        self.gltf.animate(node, "weights", [0, 6], [0, -1])
        self.assert_model(self.saved(), (-1.5, -1.5, 0), (1.5, 1.5, 0), triangles=2)
        self.firefly(
            "light",
            "a.glb",
            "--animation",
            "move",
            "--frames",
            2,
            "--duration",
            6,
            *QUICK,
            "--no-background",
            "-o",
            "{frame}.png",
        )
        self.assertAlmostEqual(
            self.pixels("0001.png")[..., 3].sum() / self.pixels("0000.png")[..., 3].sum(), 0.25, delta=0.01
        )


class Sides(GltfCase):
    def solid(self, points, faces, color, **attributes):
        return self.gltf.mesh(
            {"POSITION": self.gltf.accessor(points)} | attributes,
            indices=self.gltf.accessor(faces.ravel(), "uint16"),
            material=self.gltf.add("materials", **paint(color)),
        )

    def test_a_hull_is_an_outline_that_takes_no_light_from_its_body(self):
        points, faces = lumps()
        rig = self.write(
            "rig.json",
            {
                "format": "firefly-rig",
                "version": 1,
                "lights": [{"position": [1, 1, 2]}, {"role": "ambient", "intensity": 0.2}],
            },
        )

        def drawn(model, device="cpu"):
            view = ("--camera-position", "0,0,7", "--camera-focal-point", "0,0,0", "--rig", rig, "--device", device)
            self.firefly("light", model, *view, *SMALL, "--no-background", "-o", "a.png")
            return self.pixels("a.png")

        self.gltf.node(mesh=self.solid(points * (-1, 1, 1), faces[:, ::-1], (1, 0, 0, 1)))
        bare = drawn(self.saved())
        self.gltf.node(mesh=self.solid(points * 1.15, faces[:, ::-1], (0, 0, 0, 1)), scale=[-1, 1, 1])
        self.firefly("light", self.saved(), "--color", "red", *QUICK, "-o", "red.glb")
        for picture in (drawn("a.glb"), drawn("a.glb", "gpu")):
            self.assertLess(np.abs(picture - bare)[bare[..., 3] == 255].mean(), 5)
            self.assertLess(np.median(picture[(bare[..., 3] == 0) & (picture[..., 3] == 255)][:, 0]), 60)
        self.assertLess(np.abs(drawn("red.glb")[24:40, 24:40, 0] - bare[24:40, 24:40, 0]).mean(), 25)

    def test_a_hull_may_share_its_bodys_primitive(self):
        points, faces = lumps()
        colors = self.gltf.accessor(np.repeat([[1, 0, 0], [0, 0, 0]], len(points), 0))
        both = np.concatenate([faces, faces[:, ::-1] + len(points)])
        self.gltf.node(mesh=self.solid([*points, *points * 1.1], both, (1, 1, 1, 1), COLOR_0=colors))
        self.assertGreater(self.picture(self.saved())[32, 32, 0], 150)

    def test_a_back_is_culled_unless_it_is_two_sided_or_all_there_is(self):
        self.gltf.node(mesh=self.gltf.card(paint((0, 0, 1, 1))), rotation=[0, 1, 0, 0])
        self.assertEqual(hue_of(self.picture(self.saved(), *FRONT)[32, 32]), "b")
        self.gltf.node(mesh=self.gltf.card(paint((1, 0, 0, 1))), translation=[0, 0, -2])
        self.assertEqual(hue_of(self.picture(self.saved(), *FRONT)[32, 32]), "r")
        self.gltf.root["materials"][0]["doubleSided"] = True
        self.assertEqual(hue_of(self.picture(self.saved(), *FRONT)[32, 32]), "b")


class Looks(GltfCase):
    def test_specular_glossiness_is_the_metal_that_it_describes(self):
        def glossy(**members):
            return {"extensions": {"KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [0, 0, 0, 1]} | members}}

        def look(material):  # a map would change the tone curve
            self.look(material)
            return self.picture("a.glb", *FRONT, "--tone", "neutral")

        gold = look(paint((1, 0.5, 0.2, 1), metallicFactor=1, roughnessFactor=0.6))
        specular = self.gltf.texture([[[255, 188, 124, 102]]])
        for material in (
            glossy(specularFactor=[1, 0.5, 0.2], glossinessFactor=0.4),
            glossy(specularGlossinessTexture=specular),
        ):
            self.assertLessEqual(np.abs(look(material) - gold).max(), 4)

    def test_nearest_texels_are_sharp(self):
        texture = self.gltf.texture(QUADRANTS[::8, ::8])
        self.gltf.root["textures"][0]["sampler"] = self.gltf.add("samplers", magFilter=9728)
        self.look(paint(baseColorTexture=texture))
        for device in ("cpu", "gpu"):
            picture = self.picture("a.glb", *FRONT, "--device", device)
            self.assertEqual([hue_of(picture[y, x]) for y in (30, 33) for x in (30, 33)], ["r", "g", "b", "rg"])

    def test_what_lies_behind_many_panes_is_seen(self):
        clear = {"KHR_materials_transmission": {"transmissionFactor": 1}, "KHR_materials_ior": {"ior": 1}}
        glass = paint() | {"extensions": clear}
        red, green, _, alpha = self.look(*[glass] * 30, paint((1, 0, 0, 1)))[32, 32]
        self.assertGreater(red, green + 30)
        self.assertEqual(alpha, 255)

    def test_what_is_not_drawn_is_named_and_not_overwritten(self):
        film = {"index": self.gltf.add("textures", source=self.gltf.add("images", uri=self.write("ao.png", QUADRANTS)))}
        extensions = {
            "KHR_materials_iridescence": {"iridescenceFactor": 1, "iridescenceTexture": film},
            "KHR_materials_anisotropy": {},
        }
        self.gltf.node(mesh=self.gltf.card({"extensions": extensions}))
        self.gltf.add("scenes", nodes=[self.gltf.node(False, mesh=0)])
        self.gltf.root["extensionsUsed"] = [*extensions, "KHR_xmp_json_ld", "ACME_fur"]
        self.assertEqual(
            self.report("info", self.saved())["notes"],
            ["not drawn: meshes outside the scene; KHR_materials_iridescence; 1 other scene; ACME_fur"],
        )
        self.assertIn("replace an input", self.firefly("light", "a.glb", "-o", "ao.png", status=1).stderr)

    def test_all_lights_are_kept_or_the_limit_is_named(self):
        self.gltf.node(mesh=self.gltf.card())
        self.gltf.root["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "directional", "intensity": 0.01}]}}
        for _ in range(257):
            self.gltf.node(extensions={"KHR_lights_punctual": {"light": 0}})
        keeping = ("light", self.saved(), "--scene-lights", "keep", "--iterations", 0, "--resolution", "16,16")
        self.assertEqual([light["role"] for light in self.report(*keeping)["lights"]].count("extra"), 257)
        for _ in range(768):
            self.gltf.node(extensions={"KHR_lights_punctual": {"light": 0}})
        self.saved()
        self.assert_refused(keeping, "1025 lights", "1024")

    def test_no_material_and_bare_metal_are_not_black(self):
        self.assertGreater(self.look(None)[32, 32, :3].min(), 100)
        for roughness in (0, 1):
            self.look({"pbrMetallicRoughness": {"roughnessFactor": roughness}})
            self.assertGreater(self.picture(self.saved(), *FRONT, "--iterations", 24)[32, 32, :3].min(), 100)

    def test_png_webp_and_sixteen_bit_grey(self):
        for kind in ("PNG", "WEBP"):
            self.assertEqual(
                quadrant_hues(self.look(paint(baseColorTexture=self.gltf.texture(QUADRANTS, kind)))),
                ["r", "g", "b", "rg"],
            )
        grey = self.write("grey.png", np.array([[65535] * 8 + [30000] * 8], np.uint16))
        texture = {"index": self.gltf.add("textures", source=self.gltf.add("images", uri=grey))}
        picture = self.look(paint(baseColorTexture=texture))
        self.assertTrue(0.3 < picture[32, 46, 0] / picture[32, 18, 0] < 0.6)

    def test_texture_transforms(self):
        for change, hues in (
            ({"offset": [0.5, 0]}, ["g", "r", "rg", "b"]),
            ({"rotation": np.pi / 2, "offset": [0, 1]}, ["b", "r", "rg", "g"]),
            ({"scale": [0.5, 0.5]}, ["r"] * 4),
        ):
            texture = self.gltf.texture(QUADRANTS, extensions={"KHR_texture_transform": change})
            self.assertEqual(quadrant_hues(self.look(paint(baseColorTexture=texture))), hues)

    def test_ktx2_is_one_warning_and_the_plain_colour(self):
        source = {"source": self.gltf.add("images", bufferView=self.gltf.view(b"\xabKTX 20\xbb\r\n\x1a\n"))}
        texture = {"index": self.gltf.add("textures", extensions={"KHR_texture_basisu": source})}
        self.gltf.root["extensionsRequired"] = ["KHR_texture_basisu"]
        self.assertEqual(
            hue_of(self.look(paint((0, 0, 1, 1), baseColorTexture=texture) | {"normalTexture": texture})[32, 32]), "b"
        )
        self.assertRegex(self.firefly("info", "a.glb").stderr, "^[^\n]*warning[^\n]*KTX2[^\n]*\n$")

    def test_vertex_colours_and_emission(self):
        colors = self.gltf.accessor([[0, 0, 255, 255]] * 4, "uint8", normalized=True)
        self.gltf.node(mesh=self.gltf.card(attributes={"COLOR_0": colors}))
        self.assertEqual(hue_of(self.picture(self.saved())[32, 32]), "b")
        self.assertEqual(hue_of(self.look(paint((0, 0, 0, 1)) | {"emissiveFactor": [0, 1, 0]})[32, 32]), "g")

    def test_alpha_and_glass(self):
        holes = self.gltf.texture([[[255, 0, 0, 255]] * 8 + [[255, 0, 0, 40]] * 8])
        self.assertEqual(
            quadrant_hues(self.look(paint(baseColorTexture=holes) | {"alphaMode": "MASK"}, paint((0, 1, 0, 1)))),
            ["r", "g"] * 2,
        )
        self.assertEqual(quadrant_hues(self.look(paint(baseColorTexture=holes), paint((0, 1, 0, 1)))), ["r"] * 4)
        self.assertAlmostEqual(self.look(paint((0.5, 0.5, 0.5, 0.4)) | {"alphaMode": "BLEND"})[32, 32, 3], 102, delta=1)
        glass = paint((1, 0.02, 1, 1)) | {"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}}
        self.assertEqual(hue_of(self.look(glass, paint((1, 1, 0, 1)))[32, 32]), "r")

    def test_the_files_camera_and_lights(self):
        self.gltf.node(mesh=self.gltf.card())
        self.gltf.node(camera=self.gltf.add("cameras", perspective={"yfov": 0.5}), translation=[0.25, 0, 4])
        self.gltf.root["extensions"] = {
            "KHR_lights_punctual": {"lights": [{"type": "point", "color": [0, 0, 1], "intensity": 900}]}
        }
        self.gltf.node(extensions={"KHR_lights_punctual": {"light": 0}}, translation=[0, 0.5, 1])
        plain = self.report("light", self.saved(), *QUICK)
        np.testing.assert_allclose(plain["camera"]["position"], (0.25, 0, 4), atol=1e-5)
        self.assertNotIn("extra", [light["role"] for light in plain["lights"]])
        kept = self.report("light", "a.glb", *QUICK, "--scene-lights", "keep", "--camera-index", -1, "-o", "a.png")
        np.testing.assert_allclose(kept["lights"][-1]["position"], (0, 0.5, 1), atol=1e-5)
        self.assertAlmostEqual(kept["camera"]["position"][0], 0, delta=1e-5)
        self.assertGreater(self.pixels("a.png")[..., 2].mean(), self.pixels("a.png")[..., 0].mean() + 30)

    def test_chimerax_means_angstroms_and_colours_as_shown(self):
        shown = np.array([0.8, 0.4, 0.2])
        tint = {"COLOR_0": self.gltf.accessor([(1, 0.5, 1)] * 4)}
        self.gltf.node(mesh=self.gltf.card(paint((*shown, 1)), tint))
        self.gltf.root["asset"]["generator"] = "UCSF ChimeraX 1.8"
        found = self.picture(self.saved(), *FRONT)[32, 32]
        self.assertEqual(self.report("light", "a.glb", *QUICK)["metres_per_unit"], 1e-10)
        self.gltf = Gltf()
        self.gltf.node(mesh=self.gltf.card(paint((*((shown + 0.055) / 1.055) ** 2.4 * (1, 0.214, 1), 1))))
        np.testing.assert_allclose(found, self.picture(self.saved(), *FRONT)[32, 32], atol=2)
