"""Scripts and the commands, in PyMOL."""

import json
import os
import re
from pathlib import Path

import numpy as np
from harness import DATA, SIDE, HostCase, example, python, run
from support import FIREFLY, hue_of
from test_device import lightness

START = f"viewport {SIDE}, {SIDE}\nimport json, firefly.pymol\n"
PEPTIDE = "fab AEAAAKEAAAKA, helix, ss=1\nremove hydrogens\ndss\nspectrum count\norient\n"
PICTURE = f"png theirs.png, {SIDE}, {SIDE}, ray=1\n"
MOVIE = "cmd.get_session('none')['movie']"


def show(*values):
    return f"/print('=' + json.dumps([{', '.join(values)}]))\n"


class Pymol(HostCase):
    def pymol(self, script, errors=0):
        variables = os.environ | {"PATH": f"{Path(FIREFLY).parent}{os.pathsep}{os.environ['PATH']}"}
        output = run(
            python(), "-m", "pymol", "-ckq", self.write("script.pml", START + script), cwd=self.folder, env=variables
        )
        self.assertEqual(len(complaints := re.findall(".*(?:Error|Traceback).*", output)), errors, complaints)
        self.output = output
        return [json.loads(line[1:]) for line in output.splitlines() if line.startswith("=")]

    def molecule(self):
        places = np.random.default_rng(2).normal(20, 3.5, (150, 3))
        lines = (
            f"ATOM  {i:5}  C   GLY A{i:4}    {x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00           C\n"
            for i, (x, y, z) in enumerate(places)
        )
        return DATA / "molecules/1crn.pdb" if DATA else self.write("cloud.pdb", "".join(lines))

    def test_a_script_sets_view_and_lights_and_leaves_the_fog(self):
        model = self.molecule()
        self.export(model, "--color", "#ff8000", "-o", "lit.pml")
        script = f"load {model}\nas spheres\ncolor orange\nset opaque_background\n@lit.pml\n{PICTURE}"
        self.assertEqual(self.pymol(script + show("cmd.get('depth_cue')")), [["on"]])
        self.assert_alike("PyMOL, pml")

    def test_a_script_sets_only_a_background_that_was_named(self):
        self.export(self.molecule(), "--iterations", 1, "-o", "plain.pml")
        self.firefly("light", self.molecule(), "--iterations", 1, "--background-color", "#ff8005", "-o", "named.pml")
        background = show("cmd.get_color_tuple(cmd.get('bg_rgb'))")
        plain, named = self.pymol(f"bg_color blue\n@plain.pml\n{background}@named.pml\n{background}")
        np.testing.assert_allclose(np.multiply(plain + named, 255), [(0, 0, 255), (255, 128, 5)], atol=0.5)

    def test_a_path_is_a_movie_whose_fill_makes_up_for_the_key(self):
        model = self.molecule()
        self.export(model, "--clay", "--frames", 4, "-o", "lit.pml", "-o", "f{frame}.png", command="fly")
        frames = "".join(f"frame {n + 1}\npng t{n}.png, {SIDE}, {SIDE}, ray=1\n" for n in range(4))
        self.pymol(f"load {model}\nas spheres\ncolor white\nset specular, 0\n@lit.pml\n{frames}")
        self.assert_alike("PyMOL, movie", "f0002.png", "t2.png")
        is_subject = self.pixels("f0000.png")[..., 3] == 255
        self.assertLess(np.ptp([lightness(self.pixels(f"t{n}.png"))[is_subject].mean() for n in range(4)]), 6)

    def test_a_users_movie_is_only_added_to(self):
        self.export(self.molecule(), "--frames", 4, "--iterations", 1, "-o", "moving.pml", command="fly")
        self.export(self.molecule(), "--iterations", 1, "-o", "still.pml")
        movie = show("cmd.get_movie_length()", MOVIE + "[5]")
        steps = (
            "firefly moving=1\n@moving.pml",
            "@moving.pml\nzoom\nfirefly moving=1",
            "@still.pml\nzoom\nfirefly",
            "@moving.pml\nfirefly off",
        )
        script = "fragment trp\n" + "".join(f"{step}\n{movie}" for step in steps)
        self.assertEqual([length for length, _ in self.pymol(script)], [4, 180, 0, 0])
        lit, again, *cleared = self.pymol("mset 1 x7\nmdo 2: turn y, 5\n" + script)
        for length, commands in (lit, again):
            self.assertEqual((length, commands[1][:9], commands[1].count("set ambient")), (7, "turn y, 5", 1))
            self.assertNotEqual(commands[0], commands[3])
        self.assertEqual(cleared, [[7, ["", "turn y, 5", *[""] * 5]]] * 2)

    def test_a_new_movie_plays_the_states(self):
        script = example("pymol", page="pymol").replace("firefly ", "create trp, trp, 1, 2\nfirefly ", 1)
        (states, lit), (restored,) = self.pymol(
            script + show(MOVIE + "[4]", "cmd.get('light')") + "firefly off\n" + show("cmd.get('light')")
        )
        self.assertEqual(states, [0, 1] * 90)
        np.testing.assert_allclose(json.loads(restored), (-0.4, -0.4, -1))
        self.assertNotEqual(lit, restored)
        self.assertEqual(self.pixels("trp.png").shape, (400, 400, 3))

    def test_what_is_shown_is_lit_and_drawn_alike(self):
        """The same rig in both renderers, with PyMOL's usual fog."""
        scenes = {
            "cartoon": "as cartoon\nshow sticks, resi 6",
            "surface": "as surface\nbg_color white\nset orthoscopic",
            "spheres": "as spheres\nturn x, 40\nmove x, 2",
        }
        script = PEPTIDE
        for name, scene in scenes.items():
            script += f"{scene}\n/rig = firefly.pymol.firefly()\npng {name}.png, {SIDE}, {SIDE}, ray=1\n"
            script += f"/firefly.pymol.firefly_render('{name}, own.png', rig=rig)\n"
            script += f"/firefly.pymol.firefly_render('{name}, clear.png', rig=rig, no_background=1)\n"
        self.pymol("set opaque_background, 1\n" + script)
        for name in scenes:
            own, theirs, clear = (self.pixels(f"{name}{kind}.png") for kind in (", own", "", ", clear"))
            self.write("own.png", np.dstack([own, clear[..., 3]]).astype(np.uint8))
            self.assert_alike(f"PyMOL, {name}", theirs=f"{name}.png", least_correlation=0.85)
            self.assertLess(np.abs(own - theirs[..., :3])[clear[..., 3] == 255].mean(), 14, name)
            self.assertLess(np.abs(own - theirs[..., :3])[clear[..., 3] == 0].mean(), 1, name)

    def test_clipping_planes_and_the_focus(self):
        scene = (
            "fragment methane\nremove hydrogens\ncreate far, methane\nalter_state 1, methane, (x, y, z) = 0, 0, 8\n"
            "alter_state 1, far, (x, y, z) = 0, 0, -8\nflag ignore, all, clear\nas surface\ncolor red\ncolor blue, far\n"
            "set_view (1,0,0, 0,1,0, 0,0,1, 0,0,-50, 0,0,0, 30,99,-20)\n"
        )
        split = "[[x.is_scenery, round(x.points[:, 2].mean())] for x in firefly.from_pymol.read_scene('far')]"
        parts = self.pymol(
            scene
            + show(split)
            + "firefly_render both.png, 48\nclip near, -27.5\nfirefly_render cut.png, 48, depth_cue=0\nfirefly_render\npng shown.png\n"
        )
        self.assertEqual(parts, [[[[False, -58], [True, -42]]]])
        self.assertEqual([hue_of(self.pixels(name)[24, 24]) for name in ("both.png", "cut.png")], ["r", "b"])
        self.assertEqual(hue_of(self.pixels("shown.png")[SIDE // 2, SIDE // 2]), "b")

    def test_mistakes_get_one_line_and_change_nothing(self):
        commands = "firefly", "fragment trp", "firefly dramtic", "firefly focus=resi 99", "firefly_render a.png, clay=x"
        script = "".join(f"/cmd.do({command!r})\n" for command in commands)
        self.assertEqual(self.pymol(script + show("cmd.get('light_count')"), errors=4), [["2"]])
        for words in ("nothing is shown", 'did you mean "dramatic"', "no atom", "expected 1 or 0"):
            self.assertIn(words, self.output)
