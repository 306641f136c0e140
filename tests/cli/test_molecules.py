import gzip
import json

import numpy as np
from support import FRONT, QUICK, SMALL, Case, degrees_between, hue_of

CARBON = 1.7  # van der Waals radius
STICK = 96  # triangles in one bond


def atom(place, name="CA", residue="GLY", chain="A", number=1, element="C", location=" ", serial="1"):
    record = "ATOM  " if residue in ("GLY", "SER") else "HETATM"
    position = "".join(f"{value:8.3f}" for value in place)
    return f"{record}{serial:>5} {name:^4}{location}{residue:>3} {chain}{number:4}    {position}  1.00  0.00          {element:>2}\n"


def loop(category, tags, *rows):
    return "loop_\n" + "".join(f"{category}{tag}\n" for tag in tags.split()) + "".join(row + "\n" for row in rows)


def crystal(edge, symmetry, *sites, name="x"):
    cell = "".join(f"_cell_length_{axis} {edge}(2)\n" for axis in "abc")
    return f"data_{name}\n{cell}{symmetry}\n" + loop(
        "_atom_site_", "label fract_x fract_y fract_z disorder_group", *sites
    )


CHAINS = "".join(atom((x, 0, 0), chain=chain, number=x) for chain, xs in (("A", (0, 2)), ("B", (8, 10))) for x in xs)
PDB = CHAINS + atom((5, 30, 0), "O", "HOH", element="O")
CIF = "data_x\nloop_\n" + "".join(
    f"_atom_site.{tag}\n"
    for tag in "group_PDB id type_symbol label_atom_id label_alt_id label_comp_id label_asym_id label_seq_id Cartn_x Cartn_y Cartn_z occupancy B_iso_or_equiv auth_seq_id".split()
)
WATER = "3\nwater\nO 0 0 0\nH 0.96 0 0\nH -0.24 0.93 0\n"
MOL = (
    "\n  test\n\n  3  2  0  0  0  0  0  0  0  0999 V2000\n"
    + "".join(f"{x:10.4f}{0:10.4f}{0:10.4f} {element:<3} 0  0\n" for x, element in ((-1.2, "O"), (0, "C"), (1.8, "Cl")))
    + "  1  2  2  0\n  2  3  1  0\nM  END\n"
)
V3000 = (
    "x\n\n\n  0  0  0     0  0            999 V3000\n"
    + "".join(
        f"M  V30 {line}\n"
        for line in (
            "BEGIN CTAB",
            "COUNTS 3 2 0 0 0",
            "BEGIN ATOM",
            "7 O -1.2 0 0 0",
            "3 C 0 -",
            "0 0 0",
            "9 Cl 1.8 0 0 0",
            "END ATOM",
            "BEGIN BOND",
            "1 2 7 3",
            "2 1 3 9",
            "END BOND",
            "END CTAB",
        )
    )
    + "M  END\n"
)


class Macromolecules(Case):
    def assert_atoms(self, arguments, count, last_x):
        self.assert_model(arguments, [-CARBON] * 3, (last_x + CARBON, CARBON, CARBON), 1e-3, atoms=count)

    def test_pdb_and_mmcif_agree_and_hide_water(self):
        rows = "".join(f"ATOM {x} c CA . GLY {'AB'[x > 5]} {x} {x} 0 0 1 0 {x}\n" for x in (0, 2, 8, 10))
        bare = [f"CA {x} 0 0 GLY {x}" for x in (0, 2, 8, 10)]
        no_elements = "".join(line[:54] + "\r\n" for line in PDB.splitlines())
        for name, content in (
            ("a.pdb", PDB),
            ("a.ent.gz", gzip.compress(PDB.encode())),
            ("b.pdb", no_elements),
            ("c.pdb", no_elements.split("\r\nHETATM")[0]),
            ("a.cif", CIF + rows),
            (
                "b.cif",
                "data_x\n"
                + loop("_atom_site.", "auth_atom_id Cartn_x Cartn_y Cartn_z auth_comp_id label_seq_id", *bare),
            ),
        ):
            self.assert_atoms(self.write(name, content), 4, 10)
        self.assertEqual(self.report("info", "a.pdb", "--representation", "water=spheres")["counts"]["atoms"], 5)

    def test_two_letter_elements_in_any_case(self):
        self.write("a.cif", CIF + "HETATM 1 CL CL . CL A . 0 0 0 1 0 1\n")
        self.assertEqual(hue_of(self.picture("a.cif")[32, 32]), "g")

    def test_one_alternate_location(self):
        self.assert_atoms(
            self.write(
                "a.pdb",
                CHAINS
                + atom((12, 0, 0), chain="B", number=12, location="B")
                + atom((90, 0, 0), chain="B", number=12, location="C"),
            ),
            5,
            12,
        )
        self.assertEqual(self.report("info", "a.pdb")["notes"], ["not drawn: 1 alternate location of atoms"])

    def test_models_are_frames(self):
        self.write(
            "a.pdb", f"MODEL        1\n{CHAINS}ENDMDL\nMODEL        2\n{CHAINS}{atom((20, 0, 0), number=7)}ENDMDL\n"
        )
        self.assert_atoms("a.pdb", 4, 10)
        self.assert_atoms(["a.pdb", "--animation", "models", "--animation-time", 0.1], 5, 20)

    def test_frames_as_simulation_packages_part_them(self):
        moved = CHAINS.replace("  10.000", "  20.000")
        for text in (f"{CHAINS}END\n{moved}END\n", f"MODEL 1\n{CHAINS}MODEL 1\n{moved}"):
            self.assertIn("first of 2 models", self.report("info", self.write("a.pdb", text))["notes"][0])
            self.assert_atoms(["a.pdb", "--animation-time", 0.1], 4, 20)
        self.assert_atoms(self.write("a.pdb", f"{CHAINS}END\n{atom((20, 0, 0), residue='LIG')}END\n"), 5, 20)

    def test_an_assembly_files_models_are_subunits(self):
        def models(shift):
            return "".join(
                f"MODEL {k + 1:8}\n{atom((k * shift, 0, 0))}{atom((k * shift + 2, 0, 0), number=2)}ENDMDL\n"
                for k in range(2)
            )

        self.assert_atoms(self.write("a.pdb2", models(8)), 4, 10)
        picture = self.picture("a.pdb2", *FRONT)
        self.assertGreater(np.abs(picture[32, 12] - picture[32, 52]).max(), 60)
        self.assert_atoms(self.write("ensemble.pdb1", models(0.5)), 2, 2)

    def test_elements_from_names(self):
        """Each frame has one atom, and is as large as that atom's element."""
        radii = {"H": 1.2, "C": 1.7, "N": 1.55, "O": 1.52, "Na": 2.27, "Cl": 1.75, "K": 2.75, "Ca": 2.31}
        left = [
            ("CA", "ALA", "C"),
            ("HG", "SER", "H"),
            ("NE", "ARG", "N"),
            ("OG", "SER", "O"),
            ("NA", "HEM", "N"),
            ("CL1", "LIG", "Cl"),
            ("CA", "CA", "Ca"),
            ("Na+", "Na+", "Na"),
        ]
        charmm = [
            (f" {name}", name, element) for name, element in (("SOD", "Na"), ("CLA", "Cl"), ("POT", "K"), ("CAL", "Ca"))
        ]
        for rows in (left, [*charmm, ("CA", "OEX", "Ca")]):
            names = [
                self.write(
                    f"{i}.pdb",
                    "END\n".join(
                        atom((0, 0, 0), f"{name:4}", residue, element="") for name, residue, _ in (row, rows[0])
                    ),
                )
                for i, row in enumerate(rows)
            ]
            self.firefly("info", *names, "--representation", "spheres", "--report", "{model}.json")
            found = [json.loads((self.folder / f"{i}.json").read_text())["bounds"]["max"][0] for i in range(len(rows))]
            np.testing.assert_allclose(found, [radii[row[2]] for row in rows], atol=1e-3)

    def test_solvent_is_set_aside_and_can_be_brought_back(self):
        def far(i, name, residue, element="", number=None):
            return atom((6 * i, 30, 0), name, residue, "A", number or 100 + i, element).replace("HETATM", "ATOM  ")

        waters = far(0, "OW", "SPC") + "".join(far(1, name, "XYZ") for name in ("O", "H1", "H2", "MW"))
        ions = far(2, "SOD", "SOD") + far(3, "CL", "CL") + atom((0, 2.4, 0), "NA", "NA", number=50, element="NA")
        methanol = "".join(far(i, name, "MOH") for i in range(4, 16) for name in "CO")
        sorbose = atom((0, -30, 0), "C1", "SOL", number=51)
        self.write("a.pdb", CHAINS + waters + ions + methanol + sorbose)
        info = self.report("info", "a.pdb")
        self.assertEqual(info["counts"]["atoms"], 6)
        self.assertIn("set aside: 2 waters; 1 free SOD; 1 free CL; 12 free MOH ", info["notes"][0])
        for options, count in (
            (["--keep-all"], 37),
            (["--focus", "CL"], 7),
            (["--representation", "MOH=spheres"], 30),
            (["--representation", "A=spheres"], 6),
        ):
            self.assertEqual(self.report("info", "a.pdb", *options)["counts"]["atoms"], count, options)
        self.assertEqual(self.report("info", self.write("brine.pdb", waters + ions))["counts"]["atoms"], 3)

    def test_residue_numbers_that_wrap_round(self):
        waters = "".join(atom((3 * i, 30, 0), "OW", "SOL", number=n, element="") for i, n in enumerate((1, 9999, 0, 1)))
        self.assertIn("4 waters", self.report("info", self.write("a.pdb", CHAINS + waters))["notes"][0])

    def test_a_polymer_of_small_residues_is_not_solvent(self):
        glycol = "".join(
            atom((12 + 1.5 * i, 0, 0), "CCO"[i % 3] + str(i % 3), "PEG", number=20 + i // 3, element="")
            for i in range(36)
        )
        self.assertEqual(self.report("info", self.write("a.pdb", CHAINS + glycol))["counts"]["atoms"], 40)

    def test_an_assembly(self):
        operators = "".join(
            f"REMARK 350   BIOMT{row + 1}{copy + 1:4}"
            + "".join(f"{float(row == column):10.6f}" for column in range(3))
            + f"{40.0 * copy * (row == 0):15.5f}\n"
            for copy in range(2)
            for row in range(3)
        )
        self.write(
            "a.pdb", "REMARK 350 BIOMOLECULE: 1\nREMARK 350 APPLY THE FOLLOWING TO CHAINS: A\n" + operators + CHAINS
        )
        self.assert_atoms("a.pdb", 4, 10)
        self.assert_atoms(["a.pdb", "--assembly", 1], 4, 42)
        info = self.report("info", "a.pdb")
        self.assertEqual(info["assemblies"], ["1"])
        self.assertIn("--assembly 1", info["notes"][0])
        self.assert_refused(["info", "a.pdb", "--assembly", 2], "the file has 1")

    def test_serials_that_overflow_neither_lose_atoms_nor_bond_wrongly(self):
        text = "".join(
            atom((1.5 * i + 20 * (i > 1), 0, 0), number=i, serial=serial)
            for i, serial in enumerate(("99998", "99999", "A0000", "*****"))
        )
        counts = self.report(
            "info", self.write("a.pdb", text + "CONECT99998A0000\n"), "--representation", "ball-and-stick"
        )["counts"]
        self.assertEqual((counts["atoms"], counts["triangles"]), (4, 2 * STICK))

    def test_names_select_chains_residues_and_ligands(self):
        self.write("a.pdb", CHAINS + atom((5, 0, 0), "C1", "FK5", "B", 300))
        self.assertEqual(self.report("info", "a.pdb")["names"], ["A", "B", "FK5"])
        self.assertRegex(self.firefly("info", "a.pdb").stdout, r"chain +A\s+chain +B\s+ligand +FK5")
        for name, left in (("A", 3), ("fk5", 4), ("ligand", 4), ("GLY8", 4), ("B:8-10", 3), (":GLY", 1), ("A:2", 4)):
            self.assertEqual(self.report("info", "a.pdb", "--hide", name)["counts"]["atoms"], left, name)
        self.assert_refused(["info", "a.pdb", "--focus", "FK6"], '"FK5"?')
        self.assert_refused(["info", "a.pdb", "--hide", "A", "--hide", "B"], "nothing to draw")

    def test_chains_have_their_own_colours(self):
        usual = self.picture(self.write("a.pdb", PDB), *FRONT)
        self.assertGreater(np.abs(usual[32, 12] - usual[32, 52]).max(), 60)
        self.assertEqual(hue_of(self.picture("a.pdb", *FRONT, "--color", "B=#00ff00")[32, 52]), "g")

    def test_a_lone_atoms_surface_is_its_sphere(self):
        info = self.report("info", self.write("a.pdb", atom((0, 0, 0))), "--representation", "surface")
        np.testing.assert_allclose(info["bounds"]["max"], [CARBON] * 3, atol=0.05)

    def test_the_camera_looks_into_a_pocket(self):
        opening = np.array([2, -1, -2]) / 3
        grid = np.mgrid[-12:13:2, -12:13:2, -12:13:2].reshape(3, -1).T
        in_shaft = np.linalg.norm(grid - np.outer(np.maximum(grid @ opening, 0), opening), axis=1) < 5
        protein = grid[(np.linalg.norm(grid, axis=1) < 12) & ~in_shaft]
        ligand = "".join(atom((x, 0, 0), "O", "LIG", number=999, element="O") for x in (-0.7, 0.7))
        self.write("a.pdb", "".join(atom(place, number=i) for i, place in enumerate(protein)) + ligand)
        camera = self.report("light", "a.pdb", "--focus", "LIG", "--within", 3, *SMALL, "-o", "a.png")["camera"]
        self.assertGreater(opening @ camera["position"] / np.linalg.norm(camera["position"]), 0.95)
        self.assertEqual((hue_of(self.pixels("a.png")[32, 32]), hue_of(self.pixels("a.png")[4, 4])[-1]), ("r", "b"))

    def buried(self, length):
        """A rod of oxygens in a closed cavity, whose wall is thinnest at the rod's ends."""
        grid = np.mgrid[-14:15:2, -14:15:2, -14:15:2].reshape(3, -1).T
        along = grid @ length
        from_rod = np.linalg.norm(grid - np.outer(along.clip(-5, 5), length), axis=1)
        protein = grid[(np.linalg.norm(grid, axis=1) < 14) & (from_rod > 4.5)]
        rod = "".join(atom(t * length, "O", "LIG", number=9999, element="O") for t in np.arange(-4.9, 5, 1.4))
        return "".join(atom(place, number=i) for i, place in enumerate(protein)) + rod

    def test_a_buried_ligand_is_seen_broadside_in_a_section(self):
        length = np.array([2, -1, -2]) / 3
        site = ("--focus", "LIG", "--within", 3, *SMALL, "-o", "a.png")
        self.assertIn("buried", self.firefly("light", self.write("a.pdb", self.buried(length)), *site).stderr)
        camera = self.report("light", "a.pdb", *site)["camera"]
        sight = np.subtract(camera["position"], camera["target"])
        self.assertAlmostEqual(degrees_between(sight, length), 90, delta=8)
        picture = self.pixels("a.png")
        turned = self.report("light", "a.pdb", *site, "--up", "+Z")["camera"]
        self.assertLess(degrees_between(np.subtract(turned["position"], turned["target"]), sight), 1)
        self.assertEqual([hue_of(picture[32, x]) for x in (20, 32, 44)], ["r"] * 3)
        cavity, cut = picture[27, 32], picture[[8, 56], 32]
        self.assertGreater(cavity[2], 1.3 * cavity[0])
        self.assertTrue(np.ptp(cut, axis=1).max() < 12 and cut.min() > 90, cut)
        self.assertNotIn("buried", self.firefly("light", "a.pdb", *site, "--clip", "x").stderr)

    def test_a_residue_in_focus_has_another_colour_than_its_pocket(self):
        self.write("a.pdb", "".join(atom((3 * i, 0, 0), number=i) for i in range(20)))
        self.assertEqual(hue_of(self.picture("a.pdb", "--focus", "A:10")[32, 32]), "rg")

    def test_a_section_faces_the_camera_in_every_frame(self):
        models = (f"MODEL\n{self.buried(np.array(length))}ENDMDL\n" for length in ((1, 0, 0), (0, 0.6, 0.8)))
        film = ("--animation", "models", "--frames", 2, "--focus", "LIG", "--within", 3, *QUICK, "-o", "{frame}.png")
        self.firefly("light", self.write("a.pdb", "".join(models)), *film, "--iterations", 0)
        for name in ("0000.png", "0001.png"):
            is_grey = np.ptp(self.pixels(name), axis=2) < 12
            self.assertTrue(0.5 < is_grey.mean() < 0.97, is_grey.mean())


class Selections(Case):
    def test_kinds_of_polymer(self):
        residues = {"A": ("GLY", ["CA"]), "B": ("DA", ["P", "C2'"]), "C": ("U", ["P", "C2'", "O2'", "C3'"])}
        text = "".join(
            atom((3 * i, 9 * row, 4 * number), name, residue, chain, number, element=name[0]).replace(
                "HETATM", "ATOM  "
            )
            for row, (chain, (residue, names)) in enumerate(residues.items())
            for number in (1, 2, 3)
            for i, name in enumerate(names)
        )
        for name, left in {"protein": 18, "dna": 15, "rna": 9, "nucleic": 3, "B:DNA": 15}.items():
            self.assertEqual(self.report("info", self.write("a.pdb", text), "--hide", name)["counts"]["atoms"], left)
        self.assert_refused(("info", self.write("b.pdb", PDB), "--hide", "dna"), "there is no dna")

    def test_colour_by_chain_restores_the_usual_colours(self):
        usual = self.picture(self.write("a.pdb", PDB))
        np.testing.assert_array_equal(self.picture("a.pdb", "--color", "red", "--color", "chain"), usual)

    def test_of_a_ligands_copies_the_first_site_is_the_focus(self):
        text = "".join(atom((x, 0, 0), number=x) for x in range(0, 41, 2))
        text += "".join(atom((x, 3.5, 0), "C1", "LIG", chain, 99) for x, chain in ((0, "A"), (40, "B")))
        design = ("light", self.write("a.pdb", text), "--iterations", 0, "--within", 3, "--focus")
        report = self.report(*design, "LIG")
        np.testing.assert_allclose(report["subject"]["center"], (0, 3.5, 0), atol=0.01)
        self.assertIn("--focus B:LIG99", report["notes"][0])
        np.testing.assert_allclose(self.report(*design, "B:LIG99")["subject"]["center"], (40, 3.5, 0), atol=0.01)
        self.assertAlmostEqual(self.report(*design, "ligand")["subject"]["center"][0], 20, delta=1)


class SmallMolecules(Case):
    def test_info_gives_the_size_in_the_files_unit(self):
        lines = self.firefly("info", self.write("a.xyz", "2\n\nC 0.1 0 0\nC 10.1 0 0\n")).stdout.splitlines()
        self.assertEqual(lines[1], "  2 atoms")
        self.assertRegex(lines[2], r"^  size    10\.\d+ x 0\.\d+ x 0\.\d+ angstroms$")
        self.assertNotRegex(lines[3], r"\d{7}")

    def counts(self, name, content, *more):
        counts = self.report("info", self.write(name, content), *more)["counts"]
        return counts["atoms"], counts["triangles"] // STICK

    def test_a_bonds_change_of_colour_is_anti_aliased(self):
        self.write("bond.xyz", "2\n\nO 0 0 0\nN 1.2 0.7 0\n")
        sticks = ("--representation", "sticks")
        picture = self.picture("bond.xyz", *sticks, *FRONT, "--goal", "headlight", "--resolution", "200,200")
        red, green, blue = np.moveaxis(picture[..., :3].astype(int), -1, 0)
        self.assertGreater(((red > green + 25) & (blue > green + 25)).sum(), 10)

    def test_mol_and_sdf_in_both_versions(self):
        for content in (
            MOL,
            MOL[1:],
            MOL.replace("\n", "\r\n"),
            V3000,
            MOL + "> <note>\nV3000\n\n$$$$\n" + V3000 + "$$$$\n\n",
        ):
            self.assertEqual(self.counts("a.sdf", content), (3, 3))  # a double bond has two strands
        self.assertEqual(self.counts("a.sdf", content, "--animation-time", 0.1), (3, 3))
        self.assert_refused(["info", self.write("a.mol", MOL[:130])], "cut short")

    def test_counts_that_run_together(self):
        atoms = "".join(f"{1.5 * i - 1000:10.4f}{-1000:10.4f}{-1000:10.4f} C   0\n" for i in range(120))
        bonds = "".join(f"{i:3}{i + 1:3}  1\n" for i in range(1, 120))
        self.assertEqual(
            self.counts("a.mol", f"\n\n\n120119  0  0  0  0  0  0  0  0999 V2000\n{atoms}{bonds}M  END\n"), (120, 119)
        )

    def test_xyz_finds_bonds_in_each_frame(self):
        for content in (
            WATER,
            WATER.replace("O ", "8 ").replace("H ", "1 "),
            WATER.replace("water", "").replace("H ", "h2\t"),
        ):
            self.assertEqual(self.counts("a.xyz", content), (3, 2))
        self.assertEqual(self.counts("a.xyz", WATER + WATER.replace("0.96", "3"), "--animation-time", 0.1), (3, 1))
        self.assertEqual(self.counts("a.xyz", WATER, "--hide", "hydrogen"), (1, 0))
        self.assert_refused(["info", self.write("a.xyz", "4" + WATER[1:])], "atom 4 of 4")

    def test_one_of_several_molecules_is_chosen(self):
        other = "salt" + MOL.replace("Cl", "Br").replace("  1  2  2", "  1  2  1")
        self.write("a.sdf", "$$$$\n".join(["acid" + MOL, other, "pose" + MOL, ""]))
        info = self.report("info", "a.sdf")
        self.assertIn("2 molecules, and the first (acid) is drawn: choose with --molecule", info["notes"][0])
        self.assertEqual(info["clips"][0]["seconds"], 0.2)
        for choice, strands in (("salt", 2), (2, 2), ("pose", 3)):
            info = self.report("info", "a.sdf", "--molecule", choice)
            self.assertEqual((info["counts"]["triangles"], info["notes"]), (strands * STICK, []))
        self.assert_refused(["info", "a.sdf", "--molecule", 3], "1 acid, 2 salt")
        self.assertIn("not used", self.firefly("info", self.write("a.xyz", WATER), "--molecule", 1).stderr)

    def test_a_drawing_at_any_scale_gets_real_bonds(self):
        for length, drawn in ((0.825, 1.46), (30, 1.46), (1.34, 1.34)):
            atoms = "".join(f"{x:10.4f}{0:10.4f}{0:10.4f} C   0\n" for x in (0, length))
            self.write("a.mol", f"\n\n\n  2  1  0  0  0  0  0  0  0  0999 V2000\n{atoms}  1  2  1\nM  END\n")
            bounds = self.report("info", "a.mol")["bounds"]
            self.assertAlmostEqual(bounds["max"][0] - bounds["min"][0] - 2 * bounds["max"][1], drawn, 2)

    def test_a_ligands_dictionary(self):
        tags = "atom_id type_symbol " + " ".join(f"pdbx_model_Cartn_{k}_ideal model_Cartn_{k}" for k in "xyz")
        atoms = loop("_chem_comp_atom.", tags, "C1 C ? 0 ? 0 ? 0", '"O1\'" O ? 1.2 ? 0 ? 0', "CL CL ? -1.8 ? 0 ? 0")
        bonds = loop("_chem_comp_bond.", "atom_id_1 atom_id_2 value_order", 'C1 "O1\'" DOUB', "C1 CL SING")
        self.assertEqual(self.counts("a.cif", f"data_LIG\n{atoms}{bonds}"), (3, 3))

    def test_a_crystals_molecule_is_whole(self):
        """Half a chain of four carbons, which crosses the cell's wall at a centre of inversion. One is disordered."""
        sites = ("C1 0.075(3) 0 0 .", "C2 0.225 0 0 1", "C2B 0.15 0.12 0 2")
        half = crystal(10, loop("_symmetry_equiv_", "pos_as_xyz", "x,y,z", "'1.0-X, -y, 2/2-z'"), *sites)
        salt = crystal(5.64, "_symmetry_space_group_name_H-M 'F m -3 m'", "Na1 0 0 0 .", "Cl1 .5 .5 .5 .", name="salt")
        self.write("a.cif", "data_global\n_journal_year 1984\n" + half + salt)
        info = self.assert_model(
            "a.cif", (-2.658, -0.408, -0.408), (2.658, 0.408, 0.408), 1e-3, atoms=4, triangles=3 * STICK
        )
        self.assertIn("2 molecules", info["notes"][0])
        self.assertEqual(self.counts("a.cif", half + salt, "--molecule", "salt"), (27, 54))
        self.assert_refused(["info", self.write("a.cif", half.replace("length_b", "length"))], "unit cell")

    def test_an_oblique_cell(self):
        self.write("a.cif", crystal(10, "_cell_angle_beta 120", "C1 0 0 0 .", "C2 0 0 0.15 ."))
        self.assert_model("a.cif", (-1.158, -0.408, -0.408), (0.408, 0.408, 1.707), 1e-3, atoms=2, triangles=STICK)
