"""Cartoons, sticks and solvent-excluded surfaces against known answers, measured on the exported meshes."""

import os
import shutil
import sys
import unittest
from pathlib import Path

import numpy as np
from molecule_files import HELIX, LOOP, STRAND, alphas, pdb, peptide
from support import QUICK, SMALL, Case, degrees_between

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench"))
import secondary  # noqa: E402
from exported import read_parts  # noqa: E402

CARTOON, SURFACE = ("--representation", "cartoon"), ("--representation", "surface")
RED, YELLOW, GREY = (0xE8, 0x60, 0x5A), (0xF2, 0xC7, 0x44), (0xC9, 0xCD, 0xD1)  # helix, strand and loop
SHEET = "SHEET    1   A 1 ALA A   2  ALA A   7  0\n"
CARBON, PROBE = 1.7, 1.4


def carbons(places):
    return pdb([(i + 1, "C", place) for i, place in enumerate(places)], "UNL", record="HETATM")


def volume(part):
    return np.linalg.det((part.points - part.points.mean(0))[part.faces]).sum() / 6


def gaps(places, points):
    return np.linalg.norm(np.array(places)[:, None] - points, axis=2)


class Drawn(Case):
    def export(self, *arguments):
        self.firefly("light", *arguments, "--iterations", 0, "-o", "a.glb")
        return read_parts(self.folder / "a.glb")

    def parts(self, text, *options):
        return self.export(self.write("a.pdb", text), *options)

    def colors_at(self, places, part):
        return [tuple(color) for color in part.colors[gaps(places, part.points).argmin(1)]]

    def structure(self, atoms, header=""):
        cartoon = self.parts(header + pdb(atoms), *CARTOON, "--color", "secondary")["cartoon"]
        return "".join({RED: "H", YELLOW: "E", GREY: "-"}[color] for color in self.colors_at(alphas(atoms), cartoon))


class Cartoons(Drawn):
    def test_a_helix_is_right_handed_with_a_pitch_of_5_4_angstroms(self):
        atoms = peptide([HELIX] * 22)
        cartoon = self.parts(pdb(atoms), *CARTOON)["cartoon"]
        axis = alphas(atoms)[18:].mean(0) - alphas(atoms)[:4].mean(0)  # 18 residues are 5 turns
        axis /= np.linalg.norm(axis)
        offsets = cartoon.points - alphas(atoms)[2:20].mean(0)
        offsets = offsets[len(offsets) // 6 : -len(offsets) // 6]  # they are in the order of the chain
        across = np.linalg.svd([axis])[2][1]
        round_axis = offsets @ across + 1j * (offsets @ np.cross(axis, across))
        turns = np.unwrap(np.angle(round_axis)) / (2 * np.pi)
        self.assertAlmostEqual(np.polyfit(turns, offsets @ axis, 1)[0], 5.4, delta=0.15)
        self.assertAlmostEqual(abs(round_axis).mean(), 2.3, delta=0.1)
        self.assertLess(np.ptp(abs(round_axis)), 0.8)  # the ribbon faces the axis
        self.assertGreater(volume(cartoon), 50)

    def test_structure_comes_from_the_file_or_else_from_the_backbone(self):
        atoms = peptide([LOOP] * 5 + [HELIX] * 10 + [LOOP] * 5)
        self.assertRegex(self.structure(atoms), "^-{4,5}H{9,12}-{4,5}$")
        self.assertRegex(self.structure([atom for atom in atoms if atom[1] == "CA"]), "^[-E]{4,6}H{8,12}[-E]{4,6}$")
        stated = "HELIX    1   1 ALA A    8  ALA A   12  1\n"
        self.assertEqual(self.structure(atoms, stated), "-" * 7 + "H" * 5 + "-" * 8)

    def test_a_hairpin_is_a_sheet_and_a_lone_strand_is_not(self):
        hairpin = peptide([STRAND] * 5 + [(60, -120), (-80, 0)] + [STRAND] * 5)
        self.assertRegex(self.structure(hairpin), "^-{1,3}E{2,4}--E{2,4}-{1,3}$")
        self.assertEqual(self.structure(peptide([STRAND] * 8)), "-" * 8)

    def test_an_arrow_is_flat_and_points_to_the_c_terminus(self):
        atoms = peptide([STRAND] * 8)
        cartoon = self.parts(SHEET + pdb(atoms), *CARTOON, "--color", "secondary")["cartoon"]
        arrow = cartoon.points[(cartoon.colors == YELLOW).all(1)]
        along, wide, thin = np.linalg.svd(arrow - arrow.mean(0), full_matrices=False)[2] @ (arrow - arrow.mean(0)).T
        self.assertGreater(np.ptp(along), 18)
        self.assertLess(np.ptp(thin), 1.3)  # the pleat alone is 1.8 deep
        self.assertIn(gaps([arrow[abs(wide).argmax()]], alphas(atoms)).argmin() + 1, (6, 7))

    def test_missing_residues_leave_a_dashed_gap(self):
        atoms = peptide([LOOP] * 12)
        kept = [atom for atom in atoms if not 5 <= atom[0] <= 8]
        start, end = alphas(atoms)[[3, 8]]

        def spans(text):
            cartoon = self.parts(text, *CARTOON)["cartoon"]
            along = ((cartoon.points - start) @ (end - start) / np.sum((end - start) ** 2))[cartoon.faces]
            return [((along.min(1) < t) & (t < along.max(1))).any() for t in np.linspace(0.15, 0.85, 60)]

        self.assertGreater(np.count_nonzero(np.diff(spans(pdb(kept)))), 10)
        self.assertFalse(any(spans(pdb(kept[:20]) + pdb(kept[20:], chain="B"))))
        self.assertTrue(all(spans(pdb(atoms))))

    def test_a_nucleotide_has_a_plate_on_its_base(self):
        ring = [(5 + 1.4 * np.cos(a), 1.4 * np.sin(a), 0) for a in np.radians(np.arange(180, 540, 60))]
        unit = {"P": (-1, 0, -2.5), "C3'": (0, 0, 0), "O3'": (-1, 0, 1.5), "C1'": (2.2, 0, 0)}
        unit |= dict(zip(("N1", "C2", "N3", "C4", "C5", "C6"), ring, strict=True))
        atoms = [(i + 1, name, np.add(place, (0, 0, 5.5 * i))) for i in range(3) for name, place in unit.items()]
        points = self.parts(pdb(atoms, "DC"), *CARTOON)["cartoon"].points
        plates = points[points[:, 0] > 4]
        self.assertEqual(set(np.rint(plates[:, 2] / 5.5)), {0, 1, 2})
        self.assertLess(abs(plates[:, 2] - 5.5 * np.rint(plates[:, 2] / 5.5)).max(), 0.3)
        self.assertAlmostEqual(plates[:, 0].max(), 6.4 + 0.3, delta=0.1)

    def test_ligands_and_named_side_chains_are_sticks(self):
        atoms = peptide([HELIX] * 8)
        text = pdb(atoms) + carbons([(0, 0, 15), (0, 0, 16.5)])
        self.assertGreater(self.parts(text, *CARTOON)["sticks"].points[:, 2].min(), 14.9)
        parts = self.parts(text, *CARTOON, "--representation", "ALA4=sticks", "--hide", "UNL")
        shown = gaps([place for *_, place in atoms], parts["sticks"].points).min(1) < 0.3
        self.assertEqual(
            [atom[:2] for atom, is_shown in zip(atoms, shown, strict=True) if is_shown], [(4, "CA"), (4, "CB")]
        )
        self.assertLess(gaps(alphas(atoms), parts["cartoon"].points).min(1).max(), 1)

    def test_a_site_shows_what_touches_it_and_not_what_is_far(self):
        atoms = peptide([STRAND] * 20)
        alpha, beta = (next(p for *key, p in atoms if key == [3, name]) for name in ("CA", "CB"))
        text = pdb(atoms) + carbons([beta + (beta - alpha) * t for t in (2.4, 3.4)])
        site = (*CARTOON, "--focus", "UNL", "--within", 4)
        parts = self.parts(text, *site)
        self.assertLess(gaps([beta], parts["sticks"].points).min(), 0.3)
        self.assertEqual(list(gaps(alphas(atoms)[[2, 15]], parts["cartoon"].points).min(1) < 1), [True, False])
        self.assertIn("far from it", self.report("light", "a.pdb", *site, "--iterations", 0)["notes"][0])
        self.assertLess(gaps(alphas(atoms), self.parts(text, *site, "--keep-all")["cartoon"].points).min(1).max(), 1)

    def test_a_chain_in_focus_is_seen_side_on_with_the_rest_beside_it(self):
        helix = peptide([HELIX] * 30)
        middle = alphas(helix).mean(0)
        length, aside, _ = np.linalg.svd(alphas(helix) - middle)[2]
        other = [(number, name, place + 12 * aside) for number, name, place in helix]
        self.write("a.pdb", pdb(helix) + pdb(other, chain="B"))
        focus = ("a.pdb", *CARTOON, "--focus", "A", "--color", "A=red", "--color", "B=blue")
        camera = self.report("light", *focus, "--iterations", 0)["camera"]
        sight = np.subtract(camera["position"], camera["target"])
        self.assertAlmostEqual(degrees_between(sight, length), 90, delta=20)
        self.assertAlmostEqual(degrees_between(sight, aside), 90, delta=45)
        picture = self.picture(*focus, "--resolution", "128,32")
        columns = np.flatnonzero(((picture[..., 3] > 0) & (picture[..., 0] > 2 * picture[..., 2])).any(0))
        self.assertTrue(0.7 * 128 < np.ptp(columns) < 0.95 * 128, columns)
        upright = self.report("light", *focus, "--iterations", 0, "--up", "+Z")["camera"]
        self.assertLess(degrees_between(upright["up"], (0, 0, 1)), 20)

    def test_a_ring_of_copies_is_seen_along_its_axis_in_a_colour_each(self):
        header = "REMARK 350 BIOMOLECULE: 1\nREMARK 350 APPLY THE FOLLOWING TO CHAINS: A\n"
        turns = [
            np.array([[1, 0, 0], [0, np.cos(a), -np.sin(a)], [0, np.sin(a), np.cos(a)]])
            for a in np.arange(5) * 0.4 * np.pi
        ]
        for copy, turn in enumerate(turns):
            for row, (x, y, z) in enumerate(turn):
                header += f"REMARK 350   BIOMT{row + 1}{copy + 1:4}{x:10.6f}{y:10.6f}{z:10.6f}{0:15.5f}\n"
        atoms = [(number, name, place + (0, 14, 0)) for number, name, place in peptide([HELIX] * 8)]
        cartoon = self.parts(header + pdb(atoms), *CARTOON, "--assembly", 1)["cartoon"]
        self.assertEqual(len(set(self.colors_at([turn @ alphas(atoms)[4] for turn in turns], cartoon))), 5)
        camera = self.report("light", "a.pdb", "--assembly", 1, "--iterations", 0)["camera"]
        self.assertLess(degrees_between(abs(np.subtract(camera["position"], camera["target"])), (1, 0, 0)), 1)

    def test_a_trajectory_is_drawn_anew_in_each_frame(self):
        frames = (f"MODEL {i + 1:8}\n{pdb(peptide([shape] * 10))}ENDMDL\n" for i, shape in enumerate((HELIX, LOOP)))
        options = (self.write("a.pdb", "".join(frames)), *CARTOON, "--color", "secondary", "--animation", "models")
        self.firefly("fly", *options, *QUICK, "--frames", 2, "--tail", 0, "-o", "{frame}.png")
        first, second = (self.pixels(name) for name in self.files() if name.endswith(".png"))
        self.assertEqual([(frame[..., 0] > frame[..., 2] + 60).any() for frame in (first, second)], [True, False])

    def test_every_goal_draws_them(self):
        self.write("a.pdb", pdb(peptide([HELIX] * 8)))
        styles = (
            "--representation",
            "1-4=cartoon",
            "--representation",
            "5-6=sticks",
            "--representation",
            "7-8=surface",
        )
        for goal in ("collage", "soft", "product", "dramatic"):
            picture = self.picture("a.pdb", *styles, "--goal", goal)
            self.assertGreater(np.percentile(picture[picture[..., 3] == 255][:, 2], 90), 120, goal)


class Surfaces(Drawn):
    def test_the_mesh_does_not_depend_on_the_threads(self):
        model = self.write("a.pdb", pdb(peptide([HELIX] * 80)))
        for threads in (1, 3):
            options = ("--representation", "surface", "--color", "rainbow", "--iterations", 0, "--threads", threads)
            self.firefly("light", model, *options, "-o", f"{threads}.glb")
        self.assertEqual((self.folder / "1.glb").read_bytes(), (self.folder / "3.glb").read_bytes())

    def surface(self, places):
        return self.parts(carbons(places), *SURFACE)["surface"]

    def test_a_lone_atom_has_its_spheres_volume(self):
        self.assertAlmostEqual(volume(self.surface([(0, 0, 0)])) / (4 / 3 * np.pi * CARBON**3), 1, delta=0.02)

    def test_the_neck_between_two_atoms_is_where_the_probe_rolls(self):
        points = self.surface([(-2, 0, 0), (2, 0, 0)]).points
        radii = np.hypot(points[:, 1], points[:, 2])
        neck = abs(points[:, 0]) < 0.8
        orbit = np.sqrt((CARBON + PROBE) ** 2 - 2**2)
        np.testing.assert_allclose(np.hypot(radii[neck] - orbit, points[neck, 0]), PROBE, atol=0.03)

    def test_a_channel_is_open_just_if_the_probe_fits(self):
        for radius, is_open in ((CARBON + PROBE + 0.15, True), (CARBON + PROBE - 0.3, False)):
            angles = np.arange(12) * np.pi / 6
            tube = [(radius * np.cos(a), radius * np.sin(a), z) for a in angles for z in (0, 1.5, 3, 4.5)]
            points = self.surface(tube).points
            narrowest = np.hypot(points[:, 0], points[:, 1]).min()
            self.assertAlmostEqual(narrowest, radius - CARBON if is_open else 0, delta=0.06 if is_open else 0.2)

    def test_random_clusters_are_closed_and_hold_their_atoms(self):
        chance = np.random.default_rng(5)
        for _ in range(3):
            places = chance.uniform(0, 9, (25, 3)).round(3)
            surface = self.surface(places)
            a, b, c = surface.points[surface.faces.T]
            self.assertLess(np.linalg.norm(np.cross(b - a, c - a).sum(0)), 0.02)  # a hole would leave its area
            depths = gaps(places, surface.points).min(0) - CARBON
            self.assertGreater(depths.min(), -0.1)
            self.assertLess(depths.max(), PROBE)

    def test_a_ligand_stands_in_the_surface_unless_it_is_named(self):
        text = pdb(peptide([HELIX] * 4)) + carbons([(0, 0, 15), (0, 0, 16.5)])
        parts = self.parts(text, *SURFACE)
        self.assertEqual([parts[name].points[:, 2].max() > 15 for name in ("surface", "sticks")], [False, True])
        self.assertGreater(
            self.parts(text, *SURFACE, "--representation", "UNL=surface")["surface"].points[:, 2].max(), 18
        )

    def test_a_surface_over_a_cartoon_is_seen_through(self):
        self.write("a.pdb", pdb(peptide([HELIX] * 8)))
        for more, least, most in (((), 0.05, 0.6), (("--opacity", "surface=1"), 0.8, 1)):
            alpha = self.picture("a.pdb", *SMALL, *CARTOON, *SURFACE, *more)[..., 3]
            self.assertTrue(least < (alpha == 255).sum() / (alpha > 0).sum() <= most)


@unittest.skipUnless(os.environ.get("FIREFLY_DATA") and shutil.which("mkdssp"), "FIREFLY_DATA or dssp is missing")
class RealProteins(Case):
    def test_secondary_structure_agrees_with_dssp(self):
        for name in ("3o5r", "il2", "2buk"):
            agreed, total = secondary.agreement(name, self.folder)
            self.assertGreater(agreed, 0.9 * total, name)
