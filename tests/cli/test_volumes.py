import gzip
import struct

import numpy as np
from support import QUICK, Case

SIDE = 24


def voxels():
    """x first. A soft ball of radius 6 about (10, 12, 11), with a bead above its +x side."""
    grid = np.mgrid[:SIDE, :SIDE, :SIDE].T.swapaxes(0, 2)
    blobs = [
        radius - np.linalg.norm(grid - center, axis=-1) for center, radius in (((10, 12, 11), 6), ((18, 12, 19), 2.5))
    ]
    return np.clip(100 + 50 * np.max(blobs, 0), 0, 200).astype("int16")


def nifti(data, sform=None, pixdim=(1, 1, 1, 1), quaternion=None, slope=0, order="<"):
    header = bytearray(352)
    struct.pack_into(order + "i", header, 0, 348)
    struct.pack_into(order + "8h", header, 40, 3, *data.shape, 1, 1, 1, 1)
    struct.pack_into(order + "2h2x4f", header, 70, 4, 16, *pixdim)
    struct.pack_into(order + "2f", header, 108, 352, slope)
    struct.pack_into(order + "2h6f", header, 252, quaternion is not None, sform is not None, *(quaternion or [0] * 6))
    struct.pack_into(order + "12f", header, 280, *np.ravel(np.zeros(12) if sform is None else sform))
    header[344:348] = b"n+1\0"
    return bytes(header) + data.astype(order + "i2").tobytes("F")


def nrrd(data, fields, encoding="raw"):
    body = data.tobytes("F")
    header = f"NRRD0004\ntype: short\ndimension: 3\nsizes: {' '.join(map(str, data.shape))}\nendian: little\nencoding: {encoding}\n{fields}\n\n"
    return header.encode() + (gzip.compress(body) if encoding == "gzip" else body)


class Volumes(Case):
    def assert_box(self, name, low, high, *more):
        bounds = self.report("info", name, *more)["bounds"]
        np.testing.assert_allclose([bounds["min"], bounds["max"]], [low, high], atol=0.5)

    def test_spacing_origin_scaling_and_byte_order(self):
        sform = [[2, 0, 0, 100], [0, 1, 0, 0], [0, 0, 1.5, -50]]
        self.write("a.nii.gz", gzip.compress(nifti(voxels(), sform, slope=2, order=">")))
        self.write(
            "a.nrrd",
            nrrd(
                voxels(), "space: RAS\nspace directions: (2,0,0) (0,1,0) (0,0,1.5)\nspace origin: (100,0,-50)", "gzip"
            ),
        )
        self.assert_box("a.nii.gz", (108, 6, -42.5), (141, 18, -17.75), "--iso", 200)
        self.assert_box("a.nrrd", (108, 6, -42.5), (141, 18, -17.75), "--iso", 100)
        self.assert_box(
            self.write("b.nrrd", nrrd(voxels(), "spacings: 2 1 1.5")), (8, 6, 7.5), (41, 18, 32.25), "--iso", 100
        )

    def test_every_order_of_voxels_shows_the_same_body(self):
        """Seen from the front, the body's right (+x in RAS) is on the picture's left."""
        data, last = voxels(), SIDE - 1
        view = ("--iso", 100, "--camera-orthographic")
        expected = self.picture(self.write("ras.nii", nifti(data, np.eye(4)[:3])), *view)
        self.assertGreater(expected[:16, :32, 3].sum(), 10 * expected[:16, 32:, 3].sum())
        for name, content in {
            "radiological.nii": nifti(data[::-1], [[-1, 0, 0, last], [0, 1, 0, 0], [0, 0, 1, 0]], pixdim=(1, -1, 1, 1)),
            "qform.nii": nifti(data[::-1], pixdim=(-1, 1, 1, 1), quaternion=(0, 1, 0, last, 0, 0)),
            "sagittal.nrrd": nrrd(data.transpose(1, 2, 0), "space: RAS\nspace directions: (0,1,0) (0,0,1) (1,0,0)"),
            "lps.nrrd": nrrd(data, "space: left-posterior-superior\nspace directions: (-1,0,0) (0,-1,0) (0,0,1)"),
            "las.nrrd": nrrd(data, "space: LAS\nspace directions: (-1,0,0) (0,1,0) (0,0,1)"),
        }.items():
            with self.subTest(name):
                self.assertLess(np.abs(self.picture(self.write(name, content), *view) - expected).mean(), 1)

    def test_the_automatic_level_parts_subject_from_background(self):
        noise = np.random.default_rng(1).integers(0, 12, [SIDE] * 3)
        padded = np.where(np.arange(SIDE) < 2, -3024, voxels() * 5 - 1000).astype("int16")
        for data, low, high in ((voxels() + noise, 40, 160), (voxels() > 100, 0.3, 0.7), (padded, -850, -200)):
            self.assertTrue(low < self.report("info", self.write("a.nii", nifti(data)))["iso"] < high)

    def test_a_volume_with_no_orientation_stands_on_its_cut_end(self):
        for data, sign in ((voxels()[:, :, 11:], 1), (voxels()[:, :, :10:-1], -1)):
            self.assertGreater(
                sign * self.report("light", self.write("a.nrrd", nrrd(data, "# plain")), *QUICK)["camera"]["up"][2], 0.7
            )

    def test_faults(self):
        self.assert_refused(["info", self.write("a.nii", nifti(voxels())), "--iso", 900], "from 0 to 200")
        self.assert_refused(["info", self.write("a.nii", nifti(voxels() * 0))], "same value")
        self.assert_refused(["info", self.write("a.nii", nifti(voxels())[:-1])], "cut short")
        self.assert_refused(["info", self.write("a.nrrd", nrrd(voxels(), "# plain", "gzip")[:-200])], "cut short")
