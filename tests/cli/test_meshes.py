"""OBJ, PLY, STL, OFF, 3MF, FBX and COLLADA, as people really save them."""

import base64
import gzip
import io
import struct
import zipfile

import numpy as np
from PIL import Image
from support import (
    CUBE_POINTS,
    CUBE_QUADS,
    CUBE_TRIANGLES,
    FRONT,
    QUADRANTS,
    QUICK,
    SQUARE,
    SQUARE_TRIANGLES,
    Case,
    hue_of,
    lumps,
    obj_text,
    ply_bytes,
    quadrant_hues,
    stl_bytes,
)

CUBE = obj_text(CUBE_POINTS, CUBE_QUADS)
CARD = obj_text(SQUARE, []) + "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl my skin\nf 1/1 2/2 3/3 4/4\n"
UPRIGHT = ["r", "g", "b", "rg"]
UTM = np.array([512345.678, 5432109.876, 250.5])


def encoded(kind):
    data = io.BytesIO()
    Image.fromarray(QUADRANTS).save(data, kind)
    return data.getvalue()


def halves(picture):
    """The hues of SQUARE_TRIANGLES, seen from the front."""
    return [hue_of(picture[44, 44]), hue_of(picture[20, 20])]


class MeshCase(Case):
    def notes(self, name):
        return self.report("info", name)["notes"]

    def assert_protected(self, model, picture):
        self.assertIn("replace an input", self.firefly("light", model, *QUICK, "-o", picture, status=1).stderr)


class Obj(MeshCase):
    def test_ways_of_saving_text(self):
        for name, content in {
            "crlf.obj": CUBE.replace("\n", "\r\n"),
            "mac.obj": CUBE.replace("\n", "\r"),
            "bom.OBJ": CUBE.encode("utf-8-sig"),
            "utf16.obj": CUBE.encode("utf-16"),
            "latin1.obj": ("# caf\xe9 C:\\models\\\no caf\xe9\n" + CUBE).encode("latin-1"),
            "spaced.obj": CUBE.replace(" ", " \t").replace("\n", " # note\n\n  ").rstrip(),
            "continued.obj": CUBE.replace("f 1 3", "f 1 \\\n3"),
            "relative.obj": obj_text(CUBE_POINTS, CUBE_QUADS - 9),
            "stray.obj": CUBE + "v 99 99 nan\n",
            "packed.obj.gz": gzip.compress(CUBE.encode()),
        }.items():
            with self.subTest(name):
                self.assert_model(self.write(name, content), (0, 0, 0), (1, 2, 3), triangles=12)

    def test_a_face_with_two_corners_is_a_loose_edge(self):
        info = self.assert_model(self.write("a.obj", CUBE + "f 1 8\n"), (0, 0, 0), (1, 2, 3), triangles=12)
        self.assertEqual(info["notes"], ["not drawn: loose edges"])

    def test_faults_name_their_line(self):
        for text, words in [
            (CUBE.replace(".", ","), "line 1: a vertex needs three numbers"),
            (CUBE[:-5], "line 14"),
            (CUBE + "f 0 1 2", "count from 1"),
            ("hello", "no vertices"),
            (CUBE.replace("v 1.0 2.0 3.0", "v 1 nan 3"), "NaN"),
        ]:
            self.assert_refused(["info", self.write("a.obj", text)], "a.obj", words)

    def test_survey_coordinates_keep_their_millimetres(self):
        points = CUBE_POINTS * 0.001 + UTM
        for name, content in (("a.obj", obj_text(points, CUBE_QUADS)), ("a.ply", ply_bytes(points, CUBE_QUADS))):
            self.assert_model(self.write(name, content), UTM, points[-1], 1e-7, triangles=12)

    def test_a_concave_face_keeps_its_notch(self):
        corners = [[1, 0, 0], [2, 0, 0], [2, 2, 0], [1.5, 2, 0], [1.5, 0.5, 0], [0, 0.5, 0], [0, 0, 0]]
        alpha = self.picture(self.write("a.obj", obj_text(corners, [[5, 6, 0, 1, 2, 3, 4]])), *FRONT)[..., 3] / 255
        self.assertAlmostEqual(alpha.sum() / (0.9 * 32) ** 2, 1.75, delta=0.02)

    def test_a_long_concave_face_keeps_its_opening(self):
        angles = np.linspace(0.5, 2 * np.pi - 0.5, 5000)
        arc = np.stack([np.cos(angles), np.sin(angles), 0 * angles], -1)
        letter = self.write("a.obj", obj_text([*arc, *arc[::-1] / 2], [range(10000)]))
        alpha = self.picture(letter, *FRONT)[..., 3] / 255
        self.assertAlmostEqual(alpha.sum() / (0.9 * 32) ** 2, 0.75 * (np.pi - 0.5), delta=0.03)

    def test_of_two_faces_in_one_place_the_front_one_wins(self):
        self.write("a.mtl", "newmtl back\nKd 0 0 1\nnewmtl front\nKd 1 0 0\n")
        self.write(
            "a.obj", "mtllib a.mtl\n" + obj_text(SQUARE, []) + "usemtl back\nf 4 3 2 1\nusemtl front\nf 1 2 3 4\n"
        )
        for direction, device, channel in (("0.3,0.1,-1", "cpu", 0), ("0.3,0.1,1", "cpu", 2), ("0.3,0.1,-1", "gpu", 0)):
            picture = self.picture("a.obj", "--up", "y", "--camera-direction", direction, "--device", device)
            self.assertEqual(set(picture[picture[..., 3] == 255][:, :3].argmax(1)), {channel})

    def test_lines_are_thin(self):
        self.write("a.obj", obj_text(SQUARE, []) + "l 1 2 3 4 1\n")
        alpha = self.picture("a.obj", *FRONT, "--resolution", "400,400")[..., 3] / 255
        self.assertTrue(2 < alpha[200].sum() < 6 and 2 < alpha[:, 200].sum() < 6)
        self.assertEqual(alpha[40:360, 40:360].max(), 0)

    def test_polypaint(self):
        text = obj_text(SQUARE, []) + "#MRGB ff0000ff000000ff\n#MRGB ffff0000ffff0000\nf 1 2 3 4\n"
        picture = self.picture(self.write("a.obj", text), *FRONT)
        self.assertEqual([hue_of(picture[y, 32]) for y in (7, 57)], ["r", "b"])

    def test_a_grey_bump_map_is_heights(self):
        ridge = np.uint8([[0], [80], [160], [240], [240], [160], [80], [0]]).repeat(8, 1)
        self.write("a.mtl", "newmtl my skin\nbump -bm 2 " + self.write("ridge.png", ridge))
        picture = self.picture(self.write("a.obj", "mtllib a.mtl\n" + CARD), *FRONT, "--pin", "key=0,70")
        self.assertGreater(picture[18, 32, 0], picture[46, 32, 0] + 15)

    def test_a_stale_paths_file_is_found_where_shops_put_it(self):
        for shop, (place, is_found) in enumerate(
            [("source/Textures/2k/my_skin.tga", True), ("textures/My Skin.png", True), ("source/b/My Skin.tga", False)]
        ):
            self.write(f"{shop}/{place}", QUADRANTS)
            self.write(f"{shop}/source/a.mtl", "newmtl my skin\nmap_Kd D:\\art\\My Skin.tga\n")
            done = self.firefly("info", self.write(f"{shop}/source/a.obj", "mtllib a.mtl\n" + CARD))
            self.assertEqual(done.stderr == "", is_found, place)

    def test_what_is_not_drawn_is_named_and_not_overwritten(self):
        self.write("a.mtl", "newmtl my skin\nPc 1\nPs 0\nmap_Ks -bm 1 " + self.write("shine.png", QUADRANTS))
        self.write("a.obj", "mtllib a.mtl\n" + CARD + "s 1\ncurv 0 1 1 2 3 4\n")
        self.assertEqual(self.notes("a.obj"), ["not drawn: clearcoat; the map map_Ks; free-form curves"])
        self.assert_protected("a.obj", "shine.png")

    def test_materials_are_found_however_they_are_named(self):
        self.write("Maps/My Skin.png", QUADRANTS)
        for reference in (
            "Maps/My Skin.png",
            "maps\\my skin.PNG",
            "C:\\work\\Maps\\My Skin.png",
            "-s 1 1 1 -bm 2 Maps/My Skin.png",
        ):
            self.write("my lib.mtl", f"newmtl my skin\r\nKd 0 0 0\r\nmap_Kd {reference}\r\n")
            self.assertEqual(
                quadrant_hues(self.picture(self.write("a.obj", "mtllib my lib.mtl\n" + CARD), *FRONT)), UPRIGHT
            )
        for kind in ("tga", "dds", "jpg"):
            self.write("my lib.mtl", "newmtl my skin\nmap_Kd " + self.write("skin." + kind, QUADRANTS))
            self.assertEqual(quadrant_hues(self.picture("a.obj", *FRONT)), UPRIGHT)

    def test_a_missing_texture_is_one_warning_and_the_plain_colour(self):
        self.write("a.mtl", "newmtl my skin\nKd 0.1 0.8 0.1\nmap_Kd lost.png\nnewmtl b\nmap_Kd gone.png\n")
        done = self.firefly("info", self.write("a.obj", "mtllib other.mtl a.mtl\n" + CARD))
        self.assertRegex(done.stderr, r'^firefly: a.obj: warning: texture "lost.png" .* 1 more\)\n$')
        self.assertEqual(hue_of(self.picture("a.obj")[32, 32]), "g")

    def test_loose_maps(self):
        self.write("a.obj", CARD)
        self.assertEqual(
            quadrant_hues(self.picture("a.obj", *FRONT, "--texture-base-color", self.write("a.png", QUADRANTS))),
            UPRIGHT,
        )
        leaning = np.array([[[128, 204, 230]], [[128, 51, 230]]], np.uint8).repeat(8, 0)  # up, then down
        bumped = self.picture("a.obj", *FRONT, "--texture-normal", self.write("n.png", leaning), "--pin", "key=0,60")
        self.assertGreater(bumped[16, 32, 0], bumped[48, 32, 0] + 60)
        self.assert_refused(["light", self.lumps(), "--texture-normal", "n.png"], "no texture coordinates")

    def test_missing_zero_and_flipped_normals_give_one_picture(self):
        points, faces = lumps()
        expected = self.picture(self.lumps())
        mixed = np.where(np.arange(len(faces))[:, None] % 3 == 0, faces[:, ::-1], faces)
        zero = obj_text(points, []) + "vn 0 0 0\n" + "".join(f"f {a}//1 {b}//1 {c}//1\n" for a, b, c in faces + 1)
        for text in (obj_text(points, faces[:, ::-1]), obj_text(points, mixed), zero):
            self.assertLess(np.abs(self.picture(self.write("a.obj", text)) - expected).mean(), 0.3)
        flipped = obj_text(SQUARE, []) + "vn 0 0 -1\nf 1//1 2//1 3//1 4//1\n"
        self.assertGreater(self.picture(self.write("a.obj", flipped), *FRONT)[32, 32, 0], 120)

    def test_objects_can_be_hidden_coloured_and_focused(self):
        self.write(
            "a.obj",
            "o left\n" + obj_text(SQUARE, [[0, 1, 2, 3]]) + "o right\n" + obj_text(SQUARE + (5, 0, 0), [[4, 5, 6, 7]]),
        )
        self.assert_model(["a.obj", "--hide", "left"], (4, -1, 0), (6, 1, 0), triangles=2)
        self.assertEqual(hue_of(self.picture("a.obj", "--focus", "right", "--color", "right=red")[32, 32]), "r")
        self.assert_refused(["info", "a.obj", "--hide", "rigt"], '"right"?')


class Ply(MeshCase):
    def test_every_encoding(self):
        for encoding in ("ascii", "binary_little_endian", "binary_big_endian"):
            self.assert_model(
                self.write("a.ply", ply_bytes(CUBE_POINTS, CUBE_QUADS, encoding)), (0, 0, 0), (1, 2, 3), triangles=12
            )
        header, body = ply_bytes(CUBE_POINTS, CUBE_QUADS).split(b"end_header\n")
        self.assert_model(
            self.write("a.ply", header.replace(b"\n", b"\r\n") + b"end_header\r\n" + body),
            (0, 0, 0),
            (1, 2, 3),
            triangles=12,
        )

    def test_strips(self):
        strips = [[0, 1, 2, 3, 6, 7, -1, 4, 5, 5, 6, 7]]
        self.assert_model(
            self.write("a.ply", ply_bytes(CUBE_POINTS, strips, element="tristrips")), (0, 0, 0), (1, 2, 3), triangles=5
        )

    def test_a_scattered_cloud_has_no_holes(self):
        points = np.random.default_rng(1).random((3000, 3)) * (1, 1, 0)
        picture = self.picture(self.write("a.obj", obj_text(points, [])), *FRONT, "--resolution", "256,256")
        self.assertLess(np.mean(picture[48:-48, 48:-48, 3] < 255), 0.02)

    def test_a_cloud_is_a_closed_coloured_surface(self):
        x, y = np.meshgrid(np.linspace(0, 1, 40), np.linspace(0, 1, 40))
        rows = [
            struct.pack("<3f3B", a, b, 0, *((255, 0, 0) if b > 0.5 else (0, 0, 255)))
            for a, b in zip(x.flat, y.flat, strict=True)
        ]
        header = "ply\nformat binary_little_endian 1.0\nelement vertex 1601\n" + "".join(
            f"property float {axis}\n" for axis in "xyz"
        )
        header += "".join(f"property uchar {name}\n" for name in ("red", "green", "blue")) + "end_header\n"
        self.write("a.ply", header.encode() + b"".join(rows) + struct.pack("<3f3B", np.nan, 0, 0, 0, 0, 0))
        self.assert_model("a.ply", (0, 0, 0), (1, 1, 0), points=1600)
        picture = self.picture("a.ply")
        self.assertEqual(quadrant_hues(picture), ["r", "r", "b", "b"])
        self.assertEqual(picture[8:56, 8:56, 3].min(), 255)
        self.assertLess(picture[10:28, 10:54, 0].std(), 6)

    def test_a_surveyors_xyz(self):
        text = "X,Y,Z\n" + "".join(",".join(map(str, point)) + "\n" for point in CUBE_POINTS + UTM)
        self.assert_model(self.write("a.xyz", text), UTM, UTM + (1, 2, 3), points=8)

    def test_corners_with_their_own_texture_coordinates(self):
        self.write("skin.png", QUADRANTS)
        text = (
            ply_bytes(SQUARE, [[0, 1, 2, 3]], "ascii")
            .decode()
            .replace("end_header", "property list uchar float texcoord\ncomment TextureFile skin.png\nend_header")
        )
        self.assertEqual(
            quadrant_hues(self.picture(self.write("a.ply", text + " 8 0 0 1 0 1 1 0 1\n"), *FRONT)), UPRIGHT
        )

    def test_each_face_has_its_own_texture(self):
        header = "property list uchar float texcoord\nproperty int texnumber\n"
        for name, color in (("r.png", (255, 0, 0)), ("b.png", (0, 0, 255))):
            header += f"comment TextureFile {self.write(name, np.uint8([[color]]))}\n"
        text = ply_bytes(SQUARE, SQUARE_TRIANGLES, "ascii").decode().replace("end_header", header + "end_header")
        text = text.replace("3 0 1 2", "3 0 1 2 6 0 0 1 0 1 1 1").replace("3 0 2 3", "3 0 2 3 6 0 0 1 1 0 1 0")
        self.assertEqual(halves(self.picture(self.write("a.ply", text), *FRONT)), ["b", "r"])

    def test_edges_are_drawn_and_other_elements_named(self):
        header = "element edge 1\n" + "".join(
            f"property int {name}\n" for name in ("vertex1", "vertex2", "red", "green", "blue")
        )
        header += "element cell 1\nproperty int size\nend_header"
        text = ply_bytes(SQUARE, [[0, 1, 2]], "ascii").decode().replace("end_header", header)
        picture = self.picture(self.write("a.ply", text + "1 3 0 255 0\n7\n"), *FRONT, "--resolution", "400,400")
        self.assertEqual(hue_of(picture[100, 100]), "g")
        self.assertEqual(self.notes("a.ply"), ['not drawn: the element "cell"'])
        self.assert_refused(["info", self.write("a.ply", text + "1 4 0 0 0\n7\n")], "an edge uses vertex 4")

    def test_splats_are_their_coloured_centres_without_the_haze(self):
        names = ("x", "y", "z", "nx", "ny", "nz", "f_dc_0", "f_dc_1", "f_dc_2", "opacity")
        rows = [
            [x, y, 0, 0, 0, 0, *((1.7, -1.7, -1.7) if y > 9 else (-1.7, -1.7, 1.7)), 3]
            for x in range(20)
            for y in range(20)
        ]
        header = "ply\nformat binary_little_endian 1.0\nelement vertex 401\n"
        header += "".join(f"property float {name}\n" for name in names) + "end_header\n"
        self.write("a.ply", header.encode() + np.float32([*rows, [9, 9, 5, 0, 0, 0, 0, 0, 0, -5]]).tobytes())
        self.assert_model("a.ply", (0, 0, 0), (19, 19, 0), points=400)
        self.assertEqual(quadrant_hues(self.picture("a.ply", *FRONT)), ["r", "r", "b", "b"])


class Stl(Case):
    def test_both_conventions_for_colours(self):
        for title, attributes, hues in (
            (b"COLOR=\0\xff\0\xff", (31, 0x8000), ["r", "g"]),
            (b"VisCAM", (0x8000 | 31, 0x8000 | 31 << 10), ["b", "r"]),
            (b"padded with spaces", (0x2020, 0x2020), ["rgb", "rgb"]),
        ):
            content = bytearray(stl_bytes(SQUARE, SQUARE_TRIANGLES, title))
            content[132:134], content[182:184] = (struct.pack("<H", attribute) for attribute in attributes)
            self.assertEqual(halves(self.picture(self.write("a.stl", bytes(content)), "--up", "y", *FRONT)), hues)

    def test_text_and_binary_even_if_it_starts_with_solid(self):
        facets = [
            "facet normal 0 0 0\nouter loop\n"
            + "".join(f"vertex {x:e} {y:e} {z:e}\n" for x, y, z in CUBE_POINTS[face])
            + "endloop\nendfacet\n"
            for face in CUBE_TRIANGLES
        ]
        text = "solid vertex part\n" + "".join(facets) + "endsolid\n"
        binary = stl_bytes(CUBE_POINTS, CUBE_TRIANGLES, b"solid part")
        for content in (text, text.upper(), binary, binary + b"\0\0\n"):
            self.assert_model(self.write("a.stl", content), (0, 0, 0), (1, 2, 3), triangles=12)
        for content in (text[:-40], binary[:-7]):
            self.assert_refused(["info", self.write("a.stl", content)], "cut short")

    def test_z_is_up_unless_told_otherwise(self):
        self.write("a.stl", stl_bytes(CUBE_POINTS, CUBE_TRIANGLES))
        self.assertGreater(self.report("light", "a.stl", *QUICK)["camera"]["up"][2], 0.7)
        self.assertLess(self.report("light", "a.stl", "--up", "-y", *QUICK)["camera"]["up"][1], -0.7)

    def test_flat_faces_stay_flat(self):
        self.write(
            "a.stl",
            stl_bytes(np.concatenate([SQUARE, SQUARE[2:] - (0, 0, 1)]), [*SQUARE_TRIANGLES, [3, 2, 4], [3, 4, 5]]),
        )
        self.assertLess(
            np.ptp(self.picture("a.stl", "--up", "Y", "--clay", "--set", "key.distance=far", *FRONT)[8:56, 8:56, 0]), 4
        )


FBX = """; FBX 7.4.0 project file
FBXHeaderExtension: { FBXVersion: 7400 }
GlobalSettings: { Version: 1000
  Properties70: { P: "UpAxis", "int", "Integer", "",2
    P: "FrontAxis", "int", "Integer", "",1
    P: "FrontAxisSign", "int", "Integer", "",-1 } }
Objects: {
  Geometry: 1, "Geometry::", "Mesh" {
    Vertices: *12 { a: 0,0,0,1,0,0,0,2,0,0,0,3 }
    PolygonVertexIndex: *12 { a: 0,2,-2,0,1,-4,1,2,-4,0,3,-3 } }
  Model: 2, "Model::spike", "Mesh" { Version: 232 }
  AnimationStack: 3, "AnimStack::rise", "" {
    Properties70: { P: "LocalStop", "KTime", "Time", "",92372316000 } }
  AnimationLayer: 4, "AnimLayer::base", "" { }
  AnimationCurveNode: 5, "AnimCurveNode::T", "" { Properties70: { P: "d|Z", "Number", "", "A",0 } }
  AnimationCurve: 6, "AnimCurve::", "" {
    KeyTime: *2 { a: 0,92372316000 }
    KeyValueFloat: *2 { a: 0,8 } } }
Connections: {
  C: "OO",2,0
  C: "OO",1,2
  C: "OO",4,3
  C: "OO",5,4
  C: "OP",5,2, "Lcl Translation"
  C: "OP",6,5, "d|Z" }
""".replace("{", "{\n").replace("}", "\n}")


class Fbx(MeshCase):
    def test_axes_and_animation(self):
        info = self.assert_model(self.write("a.fbx", FBX), (0, 0, 0), (1, 2, 3), triangles=4)
        self.assertEqual((info["names"], info["clips"]), (["spike"], [{"name": "rise", "seconds": 2}]))
        self.assert_model(["a.fbx", "--animation", "rise", "--animation-time", 0.5], (0, 0, 2), (1, 2, 5), triangles=4)
        self.assertGreater(self.report("light", "a.fbx", *QUICK)["camera"]["up"][2], 0.7)

    def test_normals_of_another_pose_are_made_afresh(self):
        in_the_faces = ",".join(3 * ["1,0,0"] + 3 * ["0,0,1"] + 3 * ["0.4472,-0.8944,0"] + 3 * ["0,1,0"])
        layers = f"""LayerElementNormal: 0 {{
            MappingInformationType: "ByPolygonVertex"
            ReferenceInformationType: "Direct"
            Normals: *36 {{\n a: {in_the_faces}\n}}\n}}
            Layer: 0 {{\n LayerElement: {{\n Type: "LayerElementNormal"\n TypedIndex: 0\n}}\n}}
            """
        stale = self.write("stale.fbx", FBX.replace("Vertices:", layers + "Vertices:"))
        self.assertLessEqual(np.abs(self.picture(stale) - self.picture(self.write("a.fbx", FBX))).max(), 2)

    def test_an_embedded_picture_of_any_kind(self):
        layers = (
            """LayerElementUV: 0 {
            MappingInformationType: "ByPolygonVertex"
            ReferenceInformationType: "Direct"
            UV: *24 {\n a: 0.2,0.8"""
            + ",0.2,0.8" * 11
            + """\n}\n}
            LayerElementMaterial: 0 {
            MappingInformationType: "AllSame"
            ReferenceInformationType: "IndexToDirect"
            Materials: *1 {\n a: 0\n}\n}
            Layer: 0 {\n LayerElement: {\n Type: "LayerElementUV"\n TypedIndex: 0\n}
            LayerElement: {\n Type: "LayerElementMaterial"\n TypedIndex: 0\n}\n}
            """
        )
        links = 'C: "OO",7,2\nC: "OP",8,7, "DiffuseColor"\nC: "OO",9,8\n'
        for kind in ("TGA", "BMP"):
            objects = f"""Material: 7, "Material::skin", "" {{\n}}
                Texture: 8, "Texture::skin", "" {{\n RelativeFilename: "skin.{kind}"\n}}
                Texture: 10, "Texture::spare", "" {{\n RelativeFilename: "spare.png"\n}}
                Video: 9, "Video::skin", "Clip" {{\n RelativeFilename: "skin.{kind}"
                Content: , "{base64.b64encode(encoded(kind)).decode()}"\n}}
                """
            text = FBX.replace("Vertices:", layers + "Vertices:").replace("Model: 2", objects + "Model: 2")
            picture = self.picture(self.write("a.fbx", text.replace('C: "OO",2,0', links + 'C: "OO",2,0')))
            self.assertEqual(hue_of(picture[picture[..., 3] == 255].mean(0)), "r")
        self.assert_protected("a.fbx", self.write("spare.png", QUADRANTS))

    def test_an_invisible_model_is_set_aside(self):
        hidden = """Model: 7, "Model::shell", "Mesh" {\n Properties70: {
            P: "Lcl Scaling", "Lcl Scaling", "", "A",2,2,2
            P: "Visibility", "Visibility", "", "A",0\n}\n}
            """
        text = FBX.replace("Model: 2", hidden + "Model: 2").replace(
            'C: "OO",2,0', 'C: "OO",2,0\nC: "OO",7,0\nC: "OO",1,7'
        )
        self.assert_model(self.write("a.fbx", text), (0, 0, 0), (1, 2, 3), triangles=4)


DAE = """<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.5"/><up_axis>Z_UP</up_axis></asset>
<library_images><image id="skin"><init_from>my%20skin.png</init_from></image>
  <image id="spare"><init_from>spare.png</init_from></image></library_images>
<library_effects><effect id="e"><profile_COMMON><technique sid="t"><lambert>
  <emission><color> 0 0 0 1 </color></emission><diffuse><texture texture="skin" texcoord="uv"/></diffuse>
  </lambert></technique></profile_COMMON></effect></library_effects>
<library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>
<library_geometries><geometry id="g"><mesh>
  <source id="p"><float_array id="pa" count="12">-2 0 -2 2 0 -2 2 0 2 -2 0 2</float_array><technique_common>
    <accessor source="#pa" count="4" stride="3"><param name="X"/><param name="Y"/><param name="Z"/></accessor>
  </technique_common></source>
  <source id="t"><float_array id="ta" count="8">0 0 1 0 1 1 0 1</float_array><technique_common>
    <accessor source="#ta" count="4" stride="2"><param name="S"/><param name="T"/></accessor>
  </technique_common></source>
  <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
  <polylist count="1" material="s"><input semantic="VERTEX" source="#v" offset="0"/>
    <input semantic="TEXCOORD" source="#t" offset="0"/><vcount>4</vcount><p>0 1 2 3</p></polylist>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="all"><node id="card"><instance_geometry url="#g"><bind_material>
  <technique_common><instance_material symbol="s" target="#m"/></technique_common>
</bind_material></instance_geometry></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#all"/></scene>
</COLLADA>"""
FROM_MINUS_Y = ("--camera-direction", "0,1,0", "--camera-orthographic")


class Collada(MeshCase):
    def test_units_up_and_textures(self):
        self.write("my skin.png", QUADRANTS)
        self.assert_model(self.write("a.dae", DAE), (-1, 0, -1), (1, 0, 1), triangles=2)
        self.assertEqual(quadrant_hues(self.picture("a.dae", *FROM_MINUS_Y)), UPRIGHT)
        self.assert_protected("a.dae", self.write("spare.png", QUADRANTS))


OFF = "OFF4 2 0 # as ModelNet has it\n-1 -1 0\n1 -1 0\n\n1 1 0\n-1 1 0\n3 0 1 2 255 0 0\n3 0 2 3 0 0 255 255\n"


class Off(Case):
    def test_colours_of_faces_and_of_vertices(self):
        self.assert_model(self.write("a.off", OFF), (-1, -1, 0), (1, 1, 0), triangles=2)
        self.assertEqual(halves(self.picture("a.off", *FRONT)), ["r", "b"])
        text = "CNOFF\n4 1 0\n" + "".join(f"{x} {y} 0 0 0 1 0 0.9 0 1\n" for x, y, _ in SQUARE) + "4 0 1 2 3\n"
        self.assertEqual(halves(self.picture(self.write("a.off", text), *FRONT)), ["g", "g"])

    def test_faults_name_their_line(self):
        self.assert_refused(["info", self.write("a.off", OFF.replace("3 0 2 3", "3 0 2 4"))], "line 8", "vertex 4")
        self.assert_refused(["info", self.write("a.off", "OFF\n900000000 1 0\n")], "promises")


def threemf_card(first="", second="", own=""):
    vertices = "".join(f'<vertex x="{x}" y="0" z="{z}"/>' for x, z, _ in SQUARE)
    triangles = f'<triangle v1="0" v2="1" v3="2" {first}/><triangle v1="0" v2="2" v3="3" {second}/>'
    return (
        f'<object id="1" {own}><mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles></mesh></object>'
    )


def threemf(resources, unit="millimeter", parts=None, placing=""):
    model = (
        f'<model unit="{unit}"><resources>{resources}</resources><build><item objectid="1" {placing}/></build></model>'
    )
    relationship = (
        '<Relationship Target="/3D/a.model" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/>'
    )
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (
            {"_rels/.rels": f"<Relationships>{relationship}</Relationships>", "3D/a.model": model} | (parts or {})
        ).items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


class ThreeMf(MeshCase):
    def test_materials_colour_groups_and_textures(self):
        colors = '<basematerials id="2"><base displaycolor="#FF0000"/></basematerials>'
        colors += '<m:colorgroup id="3"><m:color color="#00FF00FF"/><m:color color="#0000FFFF"/></m:colorgroup>'
        self.write("a.3mf", threemf(colors + threemf_card(second='pid="3" p1="1"', own='pid="2" pindex="0"')))
        self.assertEqual(halves(self.picture("a.3mf", *FROM_MINUS_Y)), ["r", "b"])
        uvs = "".join(f'<m:tex2coord u="{u}" v="{v}"/>' for u, v, _ in (SQUARE + 1) / 2)
        skin = f'<m:texture2d id="2" path="/3D/skin.png"/><m:texture2dgroup id="3" texid="2">{uvs}</m:texture2dgroup>'
        card = threemf_card('p1="0" p2="1" p3="2"', 'p1="0" p2="2" p3="3"', 'pid="3" pindex="0"')
        self.write("a.3mf", threemf(skin + card, parts={"3D/skin.png": encoded("PNG")}))
        self.assertEqual(quadrant_hues(self.picture("a.3mf", *FROM_MINUS_Y)), UPRIGHT)

    def test_components_in_other_parts_and_units(self):
        component = '<component p:path="/3D/Objects/b.model" objectid="1" transform="0 1 0 -1 0 0 0 0 1 0 0 0"/>'
        card = threemf_card('paint_color="4"')
        content = threemf(
            f'<object id="1" name="card"><components>{component}</components></object><s:slicestack id="2"><s:slice/></s:slicestack>',
            "centimeter",
            {"3D/Objects/b.model": f"<model><resources>{card}</resources></model>"},
            'transform="1 0 0 0 1 0 0 0 1 5 0 0"',
        )
        info = self.assert_model(self.write("a.3mf", content), (50, -10, -10), (50, 10, 10), triangles=2)
        self.assertEqual(info["notes"], ['not drawn: the element "slicestack"; a slicer\'s painted filaments'])

    def test_faults(self):
        for resources, words in (
            ('<object id="1"><components><component objectid="1"/></components></object>', "holds itself"),
            (threemf_card().replace('v3="3"', 'v3="4"'), "uses vertex 4"),
            ("", "does not exist"),
        ):
            self.assert_refused(["info", self.write("a.3mf", threemf(resources))], words)
