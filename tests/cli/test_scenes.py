"""Several files in one picture, veils, levels and cuts."""

import numpy as np
from gltf_builder import Gltf, paint
from molecule_files import HELIX, pdb, peptide
from support import CUBE_POINTS, CUBE_TRIANGLES, FRONT, QUICK, Case, hue_of, lumps, obj_text
from test_volumes import ANTERIOR, SIDE, distances, nifti, pair, voxels
from volume_files import ccp4, enclosed_volume, glb_primitives, metaimage

BALL = 4 / 3 * np.pi


def ct(body, bone):
    """From distances outside each."""
    return -1000 + 1040 * np.clip(0.5 - body / 2, 0, 1) + 900 * np.clip(0.5 - bone / 2, 0, 1)


def box(scale=1, offset=0):
    return obj_text(CUBE_POINTS * scale + offset, CUBE_TRIANGLES)


def atom_line(number, chain, residue, place):
    return "HETATM{0:5}  C   {2} {1}{0:4}    {3:8.3f}{4:8.3f}{5:8.3f}  1.00  0.00           C\n".format(
        number, chain, residue, *place
    )


class Scenes(Case):
    def export(self, *arguments):
        self.firefly("light", *arguments, "--iterations", 0, "-o", "a.glb")
        return glb_primitives((self.folder / "a.glb").read_bytes())

    def bounds(self, *arguments):
        bounds = self.report("info", *arguments)["bounds"]
        return np.array([bounds["min"], bounds["max"]])


class Together(Scenes):
    def test_files_keep_their_places_and_answer_to_their_names(self):
        files = (self.write("in/a.obj", box()), self.write("b.obj", box(offset=(3, 0, 0))), "--together")
        self.assert_model(files, (0, 0, 0), (4, 2, 3), triangles=24)
        self.assert_model([*files, "--hide", "a"], (3, 0, 0), (4, 2, 3), triangles=12)
        picture = self.picture(*files, *FRONT, "--color", "in/a.obj=red", "--color", "b.obj=blue")
        self.assertEqual((hue_of(picture[32, 10]), hue_of(picture[32, 54])), ("r", "b"))
        self.assert_refused(["info", *files, "--hide", "c.obj"], "c.obj")
        self.assert_refused(["info", *files, "lost.obj"], "lost.obj")
        self.assert_refused(["info", "b.obj", "--together"], "several files", status=2)

    def test_scans_in_different_conventions_coincide(self):
        self.write("a.nii", nifti(voxels(), np.eye(4)[:3]))
        self.write("b.mha", metaimage(voxels(), "TransformMatrix = -1 0 0 0 -1 0 0 0 1"))
        np.testing.assert_allclose(
            self.bounds("a.nii", "b.mha", "--together", "--iso", 100), self.bounds("a.nii", "--iso", 100), atol=1e-4
        )

    def test_a_veil_is_seen_through_and_the_light_is_for_what_is_inside(self):
        points, faces = lumps()
        inner = self.write("inner.obj", obj_text(points, faces))
        outer = self.write("outer.obj", obj_text((CUBE_POINTS - (0.5, 1, 1.5)) * (3, 1.5, 1), CUBE_TRIANGLES))
        files = (inner, outer, "--together", *FRONT, "--color", "inner=red", "--color", "outer=blue")
        self.assertEqual(hue_of(self.picture(*files)[32, 32]), "b")
        picture = self.picture(*files, "--opacity", "outer=0.6")
        self.assertAlmostEqual(picture[6, 6, 3] / 255, 0.6, delta=0.1)
        self.assertGreater(picture[32, 32, 0], picture[6, 6, 0] + 40)  # it casts no shadow
        for more, counts in (((), False), (("--opacity", "outer=0.6"), True)):
            scoring = ("light", *files, *more, "--iterations", 0, "--energy", "avg_P(avg_I(brightness))")
            dark, pale = (self.report(*scoring, "--color", f"inner={c}")["energy"]["final"] for c in ("black", "white"))
            self.assertEqual(pale > 1.2 * dark, counts)
        root, _ = self.export(*files, "--opacity", "outer=0.25")
        alphas = [material["pbrMetallicRoughness"]["baseColorFactor"][3] for material in root["materials"]]
        self.assertEqual(alphas, [1, 0.25])
        self.assert_refused(["light", inner, "--opacity", 2], "up to 1", status=2)

    def test_an_edge_behind_a_veil_is_smooth(self):
        gltf = Gltf()
        gltf.node(name="veil", mesh=gltf.card(paint()), translation=[0, 0, 0.5])
        gltf.node(mesh=gltf.card(paint()), scale=[0.6] * 3)
        options = (*FRONT, "--opacity", "veil=0.05", "--camera-roll-angle", 3)
        alpha = self.picture(self.write("a.glb", gltf.binary()), *options)[20:44, 10:32, 3]
        self.assertGreater(len(np.unique(alpha)), 8)  # four rays give five levels

    def test_one_chain_of_a_molecule_fades(self):
        self.write("a.pdb", atom_line(1, "A", "LIG", (0, 0, 0)) + atom_line(2, "B", "LIG", (4, 0, 0)))
        picture = self.picture("a.pdb", *FRONT, "--representation", "spheres", "--opacity", "B=0.4")
        np.testing.assert_allclose(picture[32, (16, 48), 3], (255, 102), atol=12)

    def test_a_map_and_its_model_are_cut_down_to_the_focus(self):
        places = {"LIG": (6, 12, 12), "NBR": (9, 12, 12), "FAR": (18, 12, 12)}
        self.write("a.pdb", "".join(atom_line(i + 1, "A", *item) for i, item in enumerate(places.items())))
        self.write("a.mrc", ccp4(sum(np.exp(-(distances(place) ** 2) / 2) for place in places.values())))
        files = ("a.pdb", "a.mrc", "--together", "--iso", 0.5)
        self.assertGreater(self.bounds(*files)[1, 0], 19)
        report = self.report("light", *files, *QUICK, "--focus", "LIG", "--within", 4)
        self.assertEqual(report["counts"]["atoms"], 2)
        np.testing.assert_allclose([report["bounds"][end][0] for end in ("min", "max")], (4.8, 9.4), atol=0.2)

    def test_a_chain_in_a_map_is_not_the_maps_blue(self):
        self.write("a.pdb", pdb([(number, name, place + 8) for number, name, place in peptide([HELIX] * 6)]))
        self.write("a.mrc", ccp4(np.exp(-(distances(11.5) ** 2) / 50)))

        def redness(*files):
            picture = self.picture("a.pdb", *files, "--representation", "cartoon")
            red, _, blue, _ = picture[picture[..., 3] == 255].mean(0)
            return red - blue

        self.assertLess(redness(), -30)
        self.assertGreater(redness("a.mrc", "--together", "--iso", 0.5, "--opacity", "a.mrc=0.05"), 30)

    def test_clips_of_every_file_play(self):
        gltf = Gltf()
        gltf.animate(gltf.node(mesh=gltf.card(paint())), "translation", [0, 1], [[0, 0, 0], [10, 0, 0]])
        files = (self.write("a.obj", box()), self.write("b.glb", gltf.binary()), "--together")
        self.assertAlmostEqual(self.bounds(*files, "--animation-time", 0.5)[1, 0], 6, 4)
        self.write("c.xyz", "1\n\nC 0 0 0\n1\n\nC 0 9 0\n")
        self.assertGreater(self.bounds(*files, "c.xyz", "--animation", "models", "--animation-time", 0.1)[1, 1], 9)
        film = ("--frames", 2, "--clip", "x:0.5", "-o", "{frame}.png", "-o", "a.glb")
        self.firefly("light", *files, "c.xyz", "--animation", "models", *QUICK, *film)


class Levels(Scenes):
    def test_each_level_encloses_its_spheres_volume(self):
        self.write("a.nii", nifti(12 - distances(11.5), kind="f4"))
        root, shapes = self.export("a.nii", "--iso", 2, "--iso", 6)
        np.testing.assert_allclose([enclosed_volume([shape]) for shape in shapes], [BALL * 1e3, BALL * 216], rtol=0.03)
        outer, inner = (material["pbrMetallicRoughness"]["baseColorFactor"] for material in root["materials"])
        self.assertTrue(outer[3] < 0.5 and inner[3] == 1 and outer[:3] != inner[:3])
        self.assertEqual(hue_of(self.picture("a.nii", "--iso", 2, "--iso", 6, "--color", "6=green")[32, 32]), "g")

    def test_a_ct_has_skin_and_bone_but_no_table_or_dust(self):
        data = ct(distances((24, 26, 24), 48) - 14, distances((24, 26, 24), 48) - 6)
        data[2:46, 4] = 400
        data[4, 44, 40] = 900
        for offset in (0, 1024):
            self.write("a.nii", nifti(data + offset, np.diag([3, 3, 3, 1])[:3]))
            for name, radius, tolerance in (("skin", 42, 1), ("bone", 18, 3)):
                expected = np.add([[-radius], [radius]], (72, 78, 72))
                np.testing.assert_allclose(self.bounds("a.nii", "--iso", name), expected, atol=tolerance)
        self.assertIn("the scanner's table; 1 speck", self.report("info", "a.nii", "--iso", "bone")["notes"][0])
        self.assertLess(self.bounds("a.nii", "--keep-all")[0, 1], 12)
        self.assert_refused(["info", self.write("b.nii", nifti(voxels())), "--iso", "bone"], "only a CT")
        self.assert_refused(["info", "b.nii", "--iso", "brain"], "skin, muscle or bone", status=2)

    def test_a_pitted_skin_is_smoothed_and_its_inside_left_out(self):
        chance, radii = np.random.default_rng(1), distances(23.5, 48)
        data = np.clip(20 - radii, 0, 1) * chance.uniform(20, 200, radii.shape) * (abs(radii - 12) > 2)
        (triangles,) = self.export(self.write("a.nii", nifti(data)))[1]
        distance = np.linalg.norm(triangles - (triangles.min((0, 1)) + triangles.max((0, 1))) / 2, axis=-1)
        self.assertAlmostEqual(distance.mean(), 19.5, delta=0.5)
        self.assertLess(distance.std(), 0.2)

    def test_labels_by_name_number_range_and_pattern(self):
        first, second = pair()
        names = b"\0\0\0\0" + b"3\trib_1\n7\trib_2\n9\tliver\n".ljust(32, b"\0")
        self.write("a.nii", nifti(3 * first + 7 * second + 9 * (distances((12, 20, 12)) < 2), extension=names))
        expected = self.bounds("a.nii", "--hide", "liver")
        for choice in (("--hide", 9), ("--label", "rib_*"), ("--label", "1-8"), ("--label", 3, "--label", "rib_2")):
            np.testing.assert_equal(self.bounds("a.nii", *choice), expected)
        self.assert_refused(["info", "a.nii", "--label", "livre"], "liver")
        self.assert_refused(["info", self.write("b.nii", nifti(voxels())), "--label", "b"], "label map", status=2)


class Cuts(Scenes):
    def test_a_cut_solid_is_closed_and_keeps_its_cavity(self):
        self.write("a.nii", nifti(3 - abs(distances(11.5) - 7), kind="f4"))
        whole = enclosed_volume(self.export("a.nii", "--iso", 1)[1])
        for plane, share in (("axial", 0.5), ("-y", 0.5), ("x:17.5", 1 - np.pi * 9 * 8 / whole)):
            self.assertAlmostEqual(
                enclosed_volume(self.export("a.nii", "--iso", 1, "--clip", plane)[1]) / whole, share, 2
            )

    def test_any_plane_through_overlapping_boxes_is_capped_by_their_union(self):
        chance = np.random.default_rng(2)
        for _ in range(4):
            shift, height = chance.uniform(0.1, 0.9, 2), chance.uniform(0.1, 2.9)
            points = np.concatenate([CUBE_POINTS, CUBE_POINTS + (*shift, 0)])
            self.write("a.obj", obj_text(points, np.concatenate([CUBE_TRIANGLES, CUBE_TRIANGLES + 8])))
            cap = self.export("a.obj", "--up", "+Y", "--clip", f"z:{height}")[1][-1]
            area = np.cross(cap[:, 1] - cap[:, 0], cap[:, 2] - cap[:, 0])[:, 2].sum() / 2
            self.assertAlmostEqual(area, 4 - np.prod((1, 2) - shift), 4)

    def test_a_cut_along_a_face_leaves_no_sliver_of_it(self):
        lid = CUBE_POINTS * (3, 2, 1) + (-1, -1, 3)
        self.write(
            "a.obj", obj_text(np.concatenate([CUBE_POINTS, lid]), np.concatenate([CUBE_TRIANGLES, CUBE_TRIANGLES + 8]))
        )
        corners = np.concatenate(self.export("a.obj", "--up", "+Y", "--clip", "z:3")[1]).reshape(-1, 3)
        np.testing.assert_allclose(np.ptp(corners, axis=0), (1, 2, 3), atol=0.01)

    def test_dark_values_under_a_scans_skin_keep_the_dark_background(self):
        self.write("a.nii", nifti(np.clip(11 - distances(11.5), 0, 1) * np.where(distances(11.5) < 3, 900, 90)))
        self.firefly("light", "a.nii", "--iso", 40, "--clip", "coronal", *QUICK, "-o", "a.png")
        self.assertLess(self.pixels("a.png")[0, 0].max(), 50)

    def test_a_cap_faces_the_camera_and_shows_the_values_on_their_side(self):
        """The body's right is bright. Thick slices are sampled in another way."""
        data = np.clip(11 - distances(11.5), 0, 1) * np.where(np.arange(SIDE) > 11, 200, 90)[:, None, None]
        for step in (1, 3):
            self.write("a.nii", nifti(data[:, :, step // 2 :: step], np.diag([1, 1, step, 1])[:3]))
            picture = self.picture("a.nii", "--iso", 40, "--clip", "coronal", *ANTERIOR)
            self.assertGreater(picture[32, 20, 1], 1.5 * picture[32, 44, 1])
        for plane, side in (("sagittal", (-1, 0, 0)), ("-sagittal", (1, 0, 0)), ("axial:2", (0, 0, 1))):
            camera = self.report("light", "a.nii", "--iso", 40, "--clip", plane, *QUICK)["camera"]
            back = np.subtract(camera["position"], camera["target"])
            self.assertGreater(back @ side / np.linalg.norm(back), 0.8)

    def test_a_scans_cap_has_a_rim_and_thick_slices_end_at_their_middles(self):
        rod = np.repeat(100 * (distances((12, 12, 12))[..., 12:13] < 8), 6, 2) + np.arange(6)
        scan = (self.write("a.nii", nifti(rod, np.diag([1, 1, 4, 1])[:3])), "--iso", "skin")
        bounds = self.report("info", *scan)["bounds"]
        self.assertEqual((bounds["min"][2], bounds["max"][2]), (0, 20))
        cap = self.picture(*scan, "--color", "red", "--clip", "axial", "--view", "top", "--resolution", "400,400")[200]
        cap = cap[cap[:, 3] > 100]
        self.assertEqual([hue_of(cap[i]) for i in (0, len(cap) // 2, -1)], ["r", "rgb", "r"])

    def test_atoms_are_cut_and_a_name_spares_the_rest(self):
        files = (self.write("a.xyz", "1\n\nC 0 0 0\n"), self.write("b.obj", box(offset=5)), "--together")
        shapes = self.export(*files, "--representation", "spheres", "--clip", "a.xyz=x:0")[1]
        np.testing.assert_allclose([enclosed_volume([shape]) for shape in shapes], (6, BALL * 1.7**3 / 2), rtol=0.02)

    def test_faults(self):
        self.write("a.obj", box())
        self.assert_refused(["light", "a.obj", "--clip", "saggital"], "sagittal", status=2)
        self.assert_refused(["light", "a.obj", "--clip", "x:9"], "misses")
        self.assert_refused(["light", "a.obj", "--clip", "x:-9"], "leaves nothing")
