"""Colour by value, legends, and the formats that came with them."""

import gzip

import numpy as np
from molecule_files import HELIX, LOOP, MOL2, alphas, gro, pdb, peptide, pqr, vtk, vtp
from support import FRONT, SQUARE, Case, hue_of
from test_cartoons import CARTOON, Drawn

PLDDT = [(0xFF, 0x7D, 0x45), (0xFF, 0xDB, 0x13), (0x65, 0xCB, 0xF3), (0x00, 0x53, 0xD6)]  # AlphaFold's
PURPLE, TEAL, YELLOW = (0x44, 0x01, 0x54), (0x21, 0x91, 0x8C), (0xFD, 0xE7, 0x25)  # viridis
BLUE, WHITE, RED = (0x2F, 0x55, 0xD4), (0xF0, 0xEE, 0xEC), (0xD4, 0x2B, 0x2B)
CHAIN = peptide([LOOP] * 60)


def chromas(colors):
    colors = np.array(colors, float)[..., :3]
    return colors / colors.max(-1, keepdims=True)


class Scales(Drawn):
    def colors(self, choice, b_factor=lambda number: 0):
        cartoon = self.parts(pdb(CHAIN, b_factor=b_factor), *CARTOON, "--color", choice)["cartoon"]
        return self.colors_at(alphas(CHAIN), cartoon)

    def test_plddt_has_alphafolds_classes_on_either_scale(self):
        for unit in (1, 0.01):
            colors = self.colors("plddt", lambda number, unit=unit: unit * (49, 51, 69, 71, 89, 91)[number % 6])
            self.assertEqual(colors[5:11], [PLDDT[i] for i in (0, 1, 1, 2, 2, 3)])

    def test_a_rainbow_runs_from_blue_to_red(self):
        self.assertEqual([hue_of(self.colors("rainbow")[i]) for i in (0, 30, 59)], ["b", "g", "r"])

    def test_an_outlier_does_not_spoil_the_range_and_one_can_be_given(self):
        def b_factor(number):
            return 900 if number == 60 else number

        found, given = self.colors("b-factor", b_factor), self.colors("b-factor:10,30", b_factor)
        np.testing.assert_allclose([found[i] for i in (0, 29, 58, 59)], [BLUE, WHITE, RED, RED], atol=9)
        self.assertEqual([given[i] for i in (4, 19, 40)], [BLUE, WHITE, RED])

    def test_a_value_that_the_file_lacks_is_refused(self):
        self.write("a.pdb", pdb(CHAIN[:10]))
        self.write("b.pdb", pdb(CHAIN[:10], b_factor=lambda number: 140))
        for name, choice, words in (
            ("a.pdb", "b-factor", "no B-factors"),
            ("a.pdb", "charge", "no partial charges"),
            ("b.pdb", "plddt", "not pLDDT"),
            ("b.pdb", "b-factor:5,1", "low to high"),
            (self.write("a.vtk", vtk()), "haet", "heat"),
        ):
            self.assert_refused(["light", name, "--color", choice], words)
        self.assertIn("--legend", self.firefly("light", "a.pdb", "--legend", "-o", "a.png", status=2).stderr)


class Legends(Case):
    def parted(self, *arguments):
        """The opaque pixels of the model's middle row, and of the legend's bar, which is the widest run below it."""
        picture = self.picture(*arguments, *FRONT, "--legend", "--resolution", "240,180")
        is_filled = (picture[..., 3] == 255) & (np.ptp(picture[..., :3], axis=2) > 30)
        rows = np.flatnonzero(is_filled.any(1))
        model, bar = np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1)
        return [picture[y][is_filled[y]][:, :3] for y in (model[len(model) // 2], bar[len(bar) // 2])]

    def test_its_classes_are_the_pictures(self):
        atoms = [(i, "CA", (4.0 * i, 0, 0)) for i in range(4)]
        model, bar = self.parted(self.write("a.pdb", pdb(atoms, b_factor=lambda i: 35 + 20 * i)), "--color", "plddt")
        self.assertEqual([tuple(bar[len(bar) * i // 8]) for i in (1, 3, 5, 7)], PLDDT)
        np.testing.assert_allclose(
            chromas([model[len(model) * i // 8] for i in (1, 3, 5, 7)]), chromas(PLDDT), atol=0.2
        )

    def test_chains_and_elements_have_a_key(self):
        atoms = [(1, name, (4.0 * i, 0, 0)) for i, name in enumerate("NOS")]
        chains = (pdb([(n, "CA", (4.0 * i, 0, -3.8 * n)) for n in (1, 2)], chain=c) for i, c in enumerate("WXYZ"))
        self.write("a.pdb", "".join(chains))
        self.write("b.pdb", pdb(atoms, "UNL", record="HETATM"))
        for count, *arguments in (
            (4, "a.pdb"),
            (3, "a.pdb", "--color", "chain", "--hide", "W"),
            (3, "b.pdb", "--color", "element", "--representation", "spheres"),
        ):
            model, bar = self.parted(*arguments)
            self.assertEqual(len(np.unique(bar, axis=0)), count)
            middles = [[row[len(row) * (2 * i + 1) // (2 * count)] for i in range(count)] for row in (model, bar)]
            np.testing.assert_allclose(*map(chromas, middles), atol=0.2)
        self.firefly("light", "a.pdb", "--color", "chain", "--color", "red", "--legend", "-o", "a.png", status=2)

    def test_a_triangle_shows_the_scale_between_its_corners(self):
        model, bar = self.parted(self.write("a.vtp", vtp()), "--color", "heat", "--goal", "three-point")
        np.testing.assert_allclose(bar[[0, len(bar) // 2, -1]], [PURPLE, TEAL, YELLOW], atol=5)
        for share in (0.3, 0.5, 0.7, 0.9):
            np.testing.assert_allclose(*(chromas(row[int(share * len(row))]) for row in (model, bar)), atol=0.13)


class Formats(Drawn):
    def test_gro_and_pqr_give_the_pdbs_cartoon(self):
        atoms = [(number, name, place.round(2) - 150) for number, name, place in peptide([HELIX] * 8)]
        expected = self.report("info", self.write("a.pdb", pdb(atoms)), *CARTOON)
        for name, content in {
            "a.gro": gro(atoms),
            "b.gro": gro(atoms, digits=5, velocities="  0.1000 -0.2000  0.3000").replace("\n", "\r\n"),
            "c.gro.gz": gzip.compress(gro(atoms).encode()),
            "a.pqr": pqr(atoms),  # its coordinates touch
            "c.pqr": pqr(atoms).replace("CB   ALA     1", "HB11NALA     1").replace("  ALA     1", " NALA     1"),
            "d.pqr": pqr(atoms).replace("ALA     4 ", "ALA     3A"),  # an insertion code
            "b.pqr": "REMARK 1 by PDB2PQR\n" + pqr(atoms, "A") + "TER\nEND\n",
        }.items():
            with self.subTest(name):
                info = self.assert_model(
                    (self.write(name, content), *CARTOON), *expected["bounds"].values(), 0.01, **expected["counts"]
                )
                self.assertEqual(info["names"], ["A"])

    def test_what_a_periodic_box_has_split_is_joined(self):
        atoms = peptide([HELIX] * 12)
        atoms += [(number, name, place + (9, 0, 0)) for number, name, place in atoms]
        whole = self.report("info", self.write("a.gro", gro(atoms)), *CARTOON)
        middle = np.mean([place for _, _, place in atoms], axis=0)
        for box, edges in {
            "6 6 6\n": 60 * np.eye(3),
            "6 6 4.243 0 0 0 0 3 3\n": np.array([[60, 0, 0], [0, 60, 0], [30, 30, 42.43]]),  # a rhombic dodecahedron
        }.items():
            with self.subTest(box):
                wrapped = [(n, name, (place - middle) @ np.linalg.inv(edges) % 1 @ edges) for n, name, place in atoms]
                info = self.report("info", self.write("b.gro", gro(wrapped, box=box)), *CARTOON)
                self.assertEqual((info["counts"], info["names"]), (whole["counts"], ["A", "B"]))
                sizes = [np.subtract(each["bounds"]["max"], each["bounds"]["min"]) for each in (info, whole)]
                np.testing.assert_allclose(*sizes, atol=0.1)

    def test_a_box_that_splits_nothing_moves_nothing(self):
        atoms = peptide([HELIX] * 12)
        atoms += [(number, name, place + (25, 0, 0)) for number, name, place in atoms]
        expected = self.report("info", self.write("a.gro", gro(atoms, box="0 0 0\n")))
        self.assertEqual(
            self.report("info", self.write("b.gro", gro(atoms, box="4 3 3\n")))["bounds"], expected["bounds"]
        )

    def test_aromatic_bonds_alternate(self):
        def stick_count(elements, bonds, kind):
            atoms = [f"{i + 1} X {np.cos(i / 2)} {np.sin(i / 2)} 0 {each}.ar" for i, each in enumerate(elements)]
            lines = [f"{i + 1} {a + 1} {b + 1} {kind}" for i, (a, b) in enumerate(bonds)]
            text = "\n".join(
                [
                    "@<TRIPOS>MOLECULE\nx",
                    f"{len(atoms)} {len(lines)}",
                    "@<TRIPOS>ATOM",
                    *atoms,
                    "@<TRIPOS>BOND",
                    *lines,
                    "",
                ]
            )
            return self.report("info", self.write("a.mol2", text))["counts"]["triangles"]

        def ring(count):
            return [(i, (i + 1) % count) for i in range(count)]

        for name, elements, bonds, doubles in (
            ("benzene", "CCCCCC", ring(6), 3),
            ("pyridine", "CCCNCC", ring(6), 3),
            ("pyrrole", "CCCNC", ring(5), 2),
            ("naphthalene", "C" * 10, [(0, 5), *ring(10)], 5),
            ("indole", "CCCNCCCCC", [(0, 4), *ring(9)], 4),
        ):
            single, double, aromatic = (stick_count(elements, bonds, kind) for kind in ("1", "2", "ar"))
            self.assertEqual((aromatic - single) * len(bonds), doubles * (double - single), name)

    def test_a_gro_has_frames_and_solvent(self):
        atoms = peptide([HELIX] * 3)
        water = gro([(9, name, (30 + x, 0, 0)) for name, x in (("OW", 0), ("HW1", 1), ("HW2", -1))], "SOL", box="")
        frame = gro(atoms, box="").replace("   15\n", "18\n", 1) + water.split("\n", 2)[2] + "5 5 5\n"
        info = self.report("info", self.write("a.gro", frame * 2))
        self.assertEqual((info["counts"]["atoms"], len(info["clips"])), (15, 1))

    def test_charges_are_red_if_negative(self):
        atoms = peptide([HELIX] * 2)
        self.write("a.pqr", pqr(atoms, charge=lambda name: {"O": -0.5, "C": 0.5}.get(name, 0)))
        balls = self.export("a.pqr", "--representation", "sticks", "--color", "charge")["atoms"]
        self.assertEqual(self.colors_at([place for *_, place in atoms[1:4]], balls), [WHITE, BLUE, RED])

    def test_mol2_has_its_own_bonds_and_several_molecules(self):
        self.write("a.mol2", MOL2 + MOL2.replace("first", "second").replace("2 3 9 1", "2 3 9 nc"))
        self.write("b.mol2", MOL2.replace("O.2", "o").replace("C.2", "ca").replace("Cl ", "cl "))  # GAFF's types
        for name in ("a.mol2", "b.mol2"):  # the radii tell oxygen, carbon and chlorine
            spheres = (name, "--representation", "spheres")
            self.assert_model(spheres, (-2.72, -1.75, -1.75), (3.55, 1.75, 1.75), 0.01, atoms=3)
        triangles = [self.report("info", "a.mol2", "--molecule", name)["counts"]["triangles"] for name in (1, "second")]
        self.assertEqual(triangles, [3 * 96, 2 * 96])

    def test_polydata_in_every_encoding_with_its_fields(self):
        files = {f"{binary}{version}.vtk": vtk(binary, version) for binary in (False, True) for version in (3, 5)}
        files |= {f"{form}{z}.vtp": vtp(form, z) for form in ("binary", "base64", "raw") for z in (False, True)}
        files |= {"text.vtp": vtp(), "big.vtp": vtp("raw", True, "Q", ">"), "wide.vtp": vtp("binary", False, "Q")}
        header = "".join(f"property float {name}\n" for name in ("x", "y", "z", "heat", "zone"))
        files["field.ply"] = (
            f"ply\nformat ascii 1.0\nelement vertex 4\n{header}element face 1\nproperty list uchar int vertex_indices\n"
            "end_header\n" + "".join(f"{x} {y} 0 {5 + 5 * x} 1\n" for x, y, _ in SQUARE) + "4 0 1 2 3\n"
        )
        names = [self.write(name, content) for name, content in files.items()]
        view = (*FRONT, "--up", "+Y", "--resolution", "32,32", "--iterations", 0)
        self.firefly("light", *names, *view, "--color", "heat", "-o", "{model}.png")
        pictures = [self.pixels(name.split(".")[0] + ".png") for name in names]
        self.assertEqual([hue_of(pictures[0][16, x])[-1] for x in (5, 27)], ["b", "g"])
        for name, picture in zip(names, pictures, strict=True):
            np.testing.assert_allclose(picture, pictures[0], atol=6, err_msg=name)
        for name in ("True5.vtk", "rawTrue.vtp"):
            self.assertEqual(
                sorted(self.assert_model(name, (-1, -1, 0), (1, 1, 0), triangles=2)["fields"]), ["heat", "zone"]
            )
            cells = self.picture(name, *FRONT, "--color", "zone")
            self.assertEqual([hue_of(cells[44, 44]), hue_of(cells[20, 20])], ["rb", "rg"])

    def test_broken_files_say_what_is_wrong(self):
        atoms = peptide([HELIX] * 2)
        for name, content, words in [
            ("a.gro", gro(atoms)[:300], "cut short"),
            ("b.gro", gro(atoms, box=""), "box"),
            ("c.gro", "title\n900000000\n", "over the limit"),
            ("a.pqr", pdb(atoms)[:50], "charge and radius"),
            ("a.mol2", MOL2.replace("2 3 9", "2 3 8"), "atom 8"),
            ("c.mol2", MOL2.replace("-1.2 0 0", "nan 0 0"), "not a number"),
            ("b.mol2", MOL2[:-10], "cut short"),
            ("a.vtk", vtk().replace(b"POLYDATA", b"UNSTRUCTURED_GRID"), "Extract Surface"),
            ("b.vtk", vtk().replace(b"3 0 2 3", b"3 0 2 4"), "point 4"),
            ("c.vtk", vtk(True).replace(b"POINTS 4", b"POINTS 400000000"), "promises"),
            ("a.vtp", vtp("raw", True).replace(b"ZLib", b"LZ4"), "save the file with ZLib"),
            ("b.vtp", vtp("raw")[:-40], "cut short"),
            ("c.vtp", vtp().replace(b"0 10 10 0", b"0 10 10"), '"heat" has 3 numbers'),
        ]:
            with self.subTest(name):
                self.assert_refused(["info", self.write(name, content)], name, words)
