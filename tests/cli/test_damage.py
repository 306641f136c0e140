"""Broken files get one line and status 1, or else a sound picture; never a crash."""

import gzip
import random
import re
import resource
import struct

from gltf_builder import Gltf, paint
from molecule_files import HELIX, MOL2, gro, peptide, pqr, vtk, vtp
from support import (
    CUBE_POINTS,
    CUBE_QUADS,
    CUBE_TRIANGLES,
    QUADRANTS,
    QUICK,
    SANITIZED,
    Case,
    obj_text,
    ply_bytes,
    stl_bytes,
)
from test_meshes import DAE, FBX, OFF, threemf, threemf_card
from test_molecules import MOL, PDB, V3000, WATER
from test_volumes import nifti, nrrd, voxels
from volume_files import ccp4, cube, metaimage


def card():
    gltf = Gltf()
    gltf.animate(
        gltf.node(mesh=gltf.card(paint(baseColorTexture=gltf.texture(QUADRANTS)))),
        "scale",
        [0, 1],
        [[1, 1, 1], [2, 2, 2]],
    )
    return gltf


def samples():
    files = {
        "obj": obj_text(CUBE_POINTS, CUBE_QUADS),
        "ply": ply_bytes(CUBE_POINTS, CUBE_QUADS),
        "stl": stl_bytes(CUBE_POINTS, CUBE_TRIANGLES),
        "glb": card().binary(),
        "gltf": card().text(),
        "fbx": FBX,
        "dae": DAE,
        "off": OFF,
        "3mf": threemf(threemf_card()),
        "pdb": PDB,
        "mol": MOL,
        "sdf": V3000,
        "xyz": WATER,
        "gro": gro(peptide([HELIX] * 4)),
        "pqr": pqr(peptide([HELIX] * 4)),
        "mol2": MOL2,
        "vtk": vtk(binary=True),
        "vtp": vtp("base64", compressed=True),
        "nii": nifti(voxels()[::3, ::3, ::3]),
        "nrrd": nrrd(voxels()[::3, ::3, ::3], "spacings: 1 1 1"),
        "pdb.gz": gzip.compress(PDB.encode()),
        "mha": metaimage(voxels()[::3, ::3, ::3], "TransformMatrix = 0 1 0 1 0 0 0 0 1\nElementSpacing = 1 1 3"),
        "ccp4": ccp4(voxels()[::3, ::3, ::3], group=19),
        "cube": cube(voxels()[::3, ::3, ::3], [(6, (1, 2, 3))]),
    }
    return {kind: content.encode() if isinstance(content, str) else content for kind, content in files.items()}


def cap_memory():
    if not SANITIZED:  # the sanitizer's own map is terabytes long
        resource.setrlimit(resource.RLIMIT_DATA, (400 << 20, 400 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


class Damage(Case):
    def failures(self, names):
        """Runs a batch, and returns the names that were refused."""
        done = self.firefly("light", *names, *QUICK, "-o", "{model}.png", status=None)
        lines = [line for line in done.stderr.splitlines() if not re.search("warning|note:|models failed", line)]
        for line in lines:
            self.assertRegex(line, r"^firefly: \w+\.[\w.]+: (?!.*(work stopped|system stopped))", done.stderr)
            self.assertTrue(".fbx" in line or ".dae" in line or "crashed" not in line, line)
        refused = [line.split(": ")[1] for line in lines]
        self.assertEqual(done.returncode, 1 if refused else 0)
        self.assertEqual(
            sorted(refused + [name for name in names if name.split(".")[0] + ".png" in self.files()]), sorted(names)
        )
        return refused

    def test_files_cut_short_are_refused(self):
        sound = samples()
        self.assertEqual(
            self.failures([self.write(f"whole{i}.{kind}", content) for i, (kind, content) in enumerate(sound.items())]),
            [],
        )
        names = []
        for kind in (
            "ply",
            "stl",
            "dae",
            "off",
            "3mf",
            "glb",
            "gltf",
            "mol",
            "sdf",
            "xyz",
            "gro",
            "mol2",
            "vtp",
            "nii",
            "nrrd",
            "pdb.gz",
            "mha",
            "ccp4",
            "cube",
        ):
            names += [
                self.write(f"cut{len(names)}_{tenths}.{kind}", sound[kind][: len(sound[kind]) * tenths // 10])
                for tenths in (1, 4, 8)
            ]
        self.assertEqual(self.failures(names), names)

    def test_changed_bytes_never_crash(self):
        chance, names = random.Random(3), []
        for kind, content in samples().items():
            for _ in range(6):
                changed = bytearray(content)
                for _ in range(chance.choice((1, 3, 12))):
                    changed[chance.randrange(min(len(changed), 700))] = chance.choice(b"\x00\x7f\xff-9e. \n")
                names.append(self.write(f"changed{len(names)}.{kind}", bytes(changed)))
        self.assertGreater(len(self.failures(names)), 20)

    def test_empty_promises_and_sizes_past_the_limits_are_refused_at_once(self):
        sound, endless, crowd = samples(), card(), Gltf()
        endless.root["accessors"][0]["count"] = 2_000_000_000
        strip = crowd.mesh({"POSITION": crowd.accessor([[0, 0, 0]] * 20000)}, mode=6)
        crowd.node(
            mesh=strip,
            extensions={"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": crowd.accessor([[1, 1, 1]] * 20000)}}},
        )
        for name, content, words in [
            ("a.stl", bytes(80) + struct.pack("<I", 4_000_000_000) + bytes(50), "promises"),
            ("a.ply", sound["ply"].replace(b"vertex 8", b"vertex 900000000"), "promises"),
            ("a.glb", endless.binary(), "promises"),
            ("b.glb", crowd.binary(), "over the limit"),
            ("a.xyz", "2000000000" + WATER[1:], "over the limit"),
            ("a.nii", sound["nii"][:42] + struct.pack("<3h", 1000, 1000, 1000) + sound["nii"][48:], "promises"),
            ("a.nrrd", sound["nrrd"].replace(b"8 8 8", b"1000 1000 1000"), "promises"),
            ("a.gltf", "[" * 100000, "depth"),
        ]:
            with self.subTest(name):
                self.assert_refused(["info", self.write(name, content)], name, words, preexec_fn=cap_memory)

    def test_nothing_to_see_is_said_plainly(self):
        self.assert_refused(["light", self.write("a.glb", Gltf().binary())], "nothing to draw")
        self.assert_refused(["light", self.write("a.obj", "v 1 1 1\nf 1 1 1\n")], "a.obj", "no size")
        self.assert_refused(
            ["light", self.lumps(), "--camera-position", "0,0,9", "--camera-focal-point", "0,0,20"], "sees nothing"
        )
        self.assert_refused(["light", self.write("a.step", "ISO-10303-21;")], "unknown kind", ".obj")
