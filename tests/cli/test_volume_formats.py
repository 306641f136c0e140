"""DICOM, CCP4 and MRC, MetaImage and Gaussian cube."""

import os
import shutil
import unittest

import numpy as np
from support import QUICK, Case
from test_volumes import SIDE, distances, nifti, voxels
from volume_files import ccp4, cube, dicom_slice, metaimage

LOW, HIGH = np.array([4, 6, 5]), np.array([20.5, 18, 21.5])  # of voxels() at 100
FRONTAL = ("--iso", 100, "--camera-orthographic")
needs_dcm2niix = unittest.skipUnless(shutil.which("dcm2niix"), "dcm2niix is not installed")


class Formats(Case):
    def assert_box(self, arguments, low, high, tolerance=0.5):
        bounds = self.report("info", *arguments)["bounds"]
        np.testing.assert_allclose([bounds["min"], bounds["max"]], [low, high], atol=tolerance)

    def series(self, folder, data, number=1):
        """The same body as `data` in RAS. Neither the files' names nor their numbers are in order."""
        for z in range(data.shape[2]):
            content = dicom_slice(data[::-1, ::-1, z], (1 - SIDE, 1 - SIDE, z), 99 - z, number)
            self.write(f"{folder}/Doe_{number}_{7 * z % data.shape[2]}", content)
        return folder

    def assert_marker_on_the_right(self, name):
        """The bead is on the body's right, so from the front it is on the picture's left."""
        expected = self.picture(self.write("ras.nii", nifti(voxels(), np.eye(4)[:3])), *FRONTAL)
        picture = self.picture(name, *FRONTAL)
        self.assertGreater(picture[:16, :32, 3].sum(), 10 * picture[:16, 32:, 3].sum())
        self.assertLess(np.abs(picture - expected).mean(), 1)

    def test_metaimage_keeps_left_and_right(self):
        self.write("a.raw", b"skip" + voxels()[::-1, ::-1].tobytes("F"))
        for name, content in {
            "a.mhd": metaimage(voxels(), "AnatomicalOrientation = RAI\nHeaderSize = 4", "a.raw"),
            "a.mha": metaimage(voxels().transpose(1, 2, 0), "TransformMatrix = 0 -1 0 0 0 1 -1 0 0", packed=True),
        }.items():
            with self.subTest(name):
                self.assert_marker_on_the_right(self.write(name, content))
        self.write("a.mha", metaimage(voxels(), "ElementSpacing = 2 1 1.5\nOffset = 100 0 -50", order=">"))
        self.assert_box(["a.mha", "--iso", 100], LOW * (2, 1, 1.5) + (100, 0, -50), HIGH * (2, 1, 1.5) + (100, 0, -50))

    def test_maps_and_cubes_are_never_mirrored(self):
        """The box differs along each axis, and from each end."""
        for name, content in {
            "start.ccp4": ccp4(voxels(), start=(10, -20, 30), axes=(1, 0, 2), kind=">i2"),
            "turned.map": ccp4(voxels(), start=(10, -20, 30), axes=(2, 0, 1), kind="<u1"),
            "origin.mrc": ccp4(voxels(), start=(5, 5, 5), origin=(10, -20, 30)),
            "a.cube": cube(voxels(), origin=(10, -20, 30)),
        }.items():
            with self.subTest(name):
                self.assert_box([self.write(name, content), "--iso", 100], LOW + (10, -20, 30), HIGH + (10, -20, 30))

    def test_a_maps_peak_is_on_its_atom_wherever_symmetry_puts_it(self):
        """P3, with 120 degrees between its axes. The file holds one peak, and the atom is on a mate of it, cells away."""
        cell = np.array([[24, -12, 0], [0, 12 * np.sqrt(3), 0], [0, 0, 20]])
        u, v, w = peak = np.array([0.2, 0.25, 0.3])
        start, samples = (1, 3, 4), (48, 48, 40)
        offsets = ((np.indices([20] * 3).T + start) / samples - peak) @ cell.T
        density = np.exp(-(offsets**2).sum(-1) / 2).T
        self.write("a.ccp4", ccp4(density, (24, 24, 20, 90, 90, 120), samples, start, (1, 0, 2), group=143))
        for fractions in (peak, (-v + 2, u - v, w - 1)):
            atom = cell @ fractions
            self.write("a.xyz", "1\n\nC {} {} {}\n".format(*atom))
            radius = np.sqrt(2 * np.log(2))
            self.assert_box(["a.xyz", "a.ccp4", "--together", "--iso", 0.5], atom - radius, atom + radius, 0.06)

    def test_a_difference_map_has_both_signs_at_three_sigma(self):
        data = np.random.default_rng(1).normal(size=[SIDE] * 3)
        info = self.report("info", self.write("a.ccp4", ccp4(data, group=19)))
        self.assertEqual(info["names"], ["positive", "negative"])
        self.assertAlmostEqual(info["iso"], 3, delta=0.1)
        self.assertAlmostEqual(self.report("info", "a.ccp4", "--iso", "-2sigma")["iso"], -2, delta=0.1)

    def test_a_cube_has_its_atoms_and_its_first_orbital(self):
        lobes = np.exp(-(distances((8, 12, 12)) ** 2) / 8) - np.exp(-(distances((16, 12, 12)) ** 2) / 8)
        self.write("a.cube", cube(lobes, [(6, (2.4, 2.4, 1.8)), (8, (2.4, 2.4, 3))], 0.2, orbitals=2))
        info = self.report("info", "a.cube")
        self.assertEqual((info["counts"]["atoms"], info["notes"]), (2, ["not drawn: all but the first of 2 volumes"]))
        self.assertLessEqual({"positive", "negative"}, set(info["names"]))

    def test_faults(self):
        small = voxels()[::3, ::3, ::3]
        for name, content, words in (
            ("a.mha", metaimage(small).replace(b"8 8 8", b"1000 1000 1000"), "promises"),
            ("a.mha", metaimage(small, packed=True)[:-20], "cut short"),
            ("a.mha", metaimage(small).replace(b"8 8 8", b"8 64"), "not a volume"),
            ("a.mhd", metaimage(small, data_file="lost.raw"), "lost.raw"),
            ("a.mrc", ccp4(small)[:-1], "promises"),
            ("a.mrc", ccp4(small)[:12] + b"\4" + ccp4(small)[13:], "mode 4"),
            ("a.map", b"a level of a game\n" * 99, "CCP4"),
            ("a.cube", cube(small)[:-30], "cut short"),
            ("a.cube", cube(small).replace(b"\n8 ", b"\n900 "), "promises"),
        ):
            with self.subTest(words):
                self.assert_refused(["info", self.write(name, content)], name, words)

    @needs_dcm2niix
    def test_dicom_is_placed_by_its_slices_positions(self):
        self.assert_marker_on_the_right(self.series("scan", voxels()))
        self.series("scan/scout", voxels()[:, :, 9:14], 2)
        self.assert_box(["scan", "--iso", 100], LOW, HIGH)
        self.assertIn("largest of 2 series", self.report("info", "scan")["notes"][0])

    @needs_dcm2niix
    def test_no_patients_details_are_passed_on_or_left_behind(self):
        self.series("scan", voxels())
        (self.folder / "tmp").mkdir()
        environment = os.environ | {"TMPDIR": str(self.folder / "tmp")}
        outputs = ("a.png", "a.glb", "a.json")
        arguments = [word for name in outputs for word in ("-o", name)]
        runs = [self.firefly("light", "scan", *QUICK, "--clip", "axial", *arguments, "--report", "-", env=environment)]
        first = self.folder / "scan/Doe_1_0"
        self.assert_refused(["light", "scan", *QUICK, "--report", first], "Doe_1_0")
        first.write_bytes(first.read_bytes()[:-400])
        runs.append(self.firefly("info", "scan", status=None, env=environment))
        self.assertNotIn("Doe", "".join(run.stdout + run.stderr for run in runs))
        self.assertFalse([name for name in outputs if b"Doe" in (self.folder / name).read_bytes()])
        self.assertEqual(os.listdir(self.folder / "tmp"), [])

    @needs_dcm2niix
    def test_what_is_no_series(self):
        self.write("empty/notes.txt", "none")
        self.assert_refused(["info", "empty"], "no DICOM")
        self.assert_refused(["info", self.write("a.dcm", dicom_slice(voxels()[:, :, 9], (0, 0, 0), 1))], "one slice")
        self.assert_refused(
            ["info", "empty"], "needs the program dcm2niix", env=os.environ | {"PATH": str(self.folder)}
        )
