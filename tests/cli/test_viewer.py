"""firefly view."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
from desktop import BACKGROUND, KEY_HANDLE, ViewerCase, light, places_of
from gltf_builder import Gltf, paint
from molecule_files import pdb, peptide
from support import FIREFLY, FRONT, degrees_between, lumps
from test_photos import ball, encoded
from test_stage import STORED
from volume_files import metaimage

THUMBNAIL_HEIGHT = 105


def offset(state):
    return np.subtract(state["camera"]["position"], state["camera"]["target"])


def lean(pixels):
    """How much brighter the right of the subject is than its left."""
    places = np.argwhere(np.abs(pixels - BACKGROUND).max(-1) > 2)
    values = pixels[*places.T].mean(-1)
    return values[places[:, 1] > places[:, 1].mean()].mean() - values[places[:, 1] < places[:, 1].mean()].mean()


def pair(names=("left", "<right> & co")):
    gltf = Gltf()
    points, faces = lumps(16)
    shape = {"indices": gltf.accessor(faces.ravel(), "uint32"), "material": gltf.add("materials", **paint())}
    mesh = gltf.mesh({"POSITION": gltf.accessor(points)}, **shape)
    for name, x in zip(names, (-1.4, 1.4), strict=True):
        gltf.node(name=name, translation=[x, 0, 0], mesh=mesh)
    gltf.animate(0, "translation", [0, 10], [[-1.4, 0, 0], [-1.4, 1, 0]], name="rise")
    return gltf.text()


class Viewer(ViewerCase):
    def test_it_opens_lit_and_flying_and_the_tail_can_go(self):
        state = self.view(self.lumps(), keys=("r", "5"))
        self.assertTrue(state["moving"])
        self.settled(lambda later: abs(light(later)["azimuth"] - light(state)["azimuth"]) > 5)
        self.do("key", "space")
        self.settled(playing=False)
        self.assertGreater((self.viewport().min(-1) > 110).mean(), 0.08)

        def amber():
            return int((self.viewport() @ (1, 0, -1) > 60).sum())

        short = amber()
        self.do("key", *["bracketright"] * 6)
        self.until(lambda: amber() > 1.3 * short)
        self.do("key", *["bracketleft"] * 9)
        self.until(lambda: amber() == 0)

    def test_the_final_picture_of_a_paused_light_has_it_where_it_stopped(self):
        start = light(self.view(self.lumps(), keys=("r",)))

        def apart(a, b):
            return np.hypot(a["azimuth"] - b["azimuth"], a["elevation"] - b["elevation"])

        self.settled(lambda state: apart(light(state), start) > 20)
        self.do("key", "space")
        draft = light(self.settled(playing=False))
        self.do("key", "r")
        self.assertLess(apart(light(self.settled(picture="final", moving=True)), draft), 1.5)

    def test_the_camera_orbits_pans_zooms_and_resets(self):
        home = self.view(self.lumps(), *FRONT[:2])
        self.drag(self.at(0.1, 0.9), self.at(0.35, 0.9))
        turned = self.settled(lambda state: offset(state)[0] < -0.5)
        np.testing.assert_allclose(np.linalg.norm(offset(turned)), np.linalg.norm(offset(home)), rtol=1e-3)
        self.drag(self.at(0.1, 0.9), self.at(0.1, 0.7), button=2)
        panned = self.settled(lambda state: state["camera"]["target"][1] < home["camera"]["target"][1] - 0.2)
        np.testing.assert_allclose(offset(panned), offset(turned), atol=1e-3)
        self.do("click", "--repeat", 3, 4)
        self.settled(lambda state: np.linalg.norm(offset(state)) < 0.8 * np.linalg.norm(offset(home)))
        self.do("key", "Return", "h")
        self.settled(camera=home["camera"])
        self.assertTrue(self.window("Keys"))

    def test_a_dragged_light_is_pinned_and_locked_lights_stay_in_the_world(self):
        self.view(self.lumps(), *FRONT[:2])
        self.do("key", "f", "mousemove", *self.at(0.1, 0.1))
        free = self.settled(moving=False)
        self.drag(self.find(KEY_HANDLE).mean(0), self.at(0.5, 0.5) + (0.25 * self.size.min(), 0))
        pinned = self.settled(lambda state: light(state)["pinned"])
        np.testing.assert_allclose([light(pinned)["azimuth"], light(pinned)["elevation"]], [63, 0], atol=3)
        self.assertNotEqual(light(pinned, "fill"), light(free, "fill"))
        self.until(lambda: bool(lean(self.viewport()) > 15))
        self.do("key", "ctrl+c")
        self.assertEqual(json.loads(self.clipboard("{"))["lights"], pinned["lights"])
        self.do("key", "ctrl+z")
        self.settled(lambda state: not light(state)["pinned"])
        self.do("key", "ctrl+shift+z")
        self.settled(lambda state: light(state)["pinned"])
        self.do("key", "l")
        self.settled(locked=True)
        self.drag(self.at(0.4, 0.95), self.at(0.2, 0.95))
        turned = self.settled(lambda state: offset(state)[0] > 0.5)
        self.assertAlmostEqual(light(turned)["azimuth"] + degrees_between(offset(turned), offset(free)), 63, delta=4)

    def test_a_click_focuses_and_a_held_key_moves_the_mask(self):
        self.view(self.write("pair.gltf", pair()), *FRONT[:2])
        self.do("mousemove", *self.at(0.5, 0.5), "keydown", "m", "sleep", "0.3", "mousemove", *self.at(0.3, 0.45))
        self.settled(lambda state: np.allclose(state["spot"][:2], (0.3, 0.45), atol=0.01))
        self.do("keyup", "m", "key", "Escape")
        self.settled(spot=[0, 0, 0])
        self.click(self.at(0.72, 0.58))
        self.assertGreater(self.settled(focus="<right> & co")["camera"]["target"][0], 1)
        self.do("key", "ctrl+z")
        self.settled(focus="")

    def test_goals_have_thumbnails_and_the_split_shows_lightkit(self):
        self.view(self.lumps(), keys=("r", "space"))
        first = self.corner + (self.size[0] + 70, 95)
        below = first + (0, THUMBNAIL_HEIGHT + 26)
        self.until(lambda: bool(np.abs(self.screen()[*below[::-1]] - BACKGROUND).max() > 8))
        self.click(below)
        self.do("mousemove", 0, 0)
        self.do("key", "5")
        self.settled(goal="soft")
        whole = self.viewport()
        self.do("key", "s")
        self.until(lambda: bool(np.abs(self.viewport() - whole)[:, : self.size[0] // 2].mean() > 5))
        self.assertLess(np.abs(self.viewport() - whole)[40:, self.size[0] // 2 + 2 :].mean(), 2)

    def test_dropped_files_open_by_their_kind(self):
        self.view()
        self.drop(self.lumps("50% #1 é.obj"), model=str(self.folder / "50% #1 é.obj"))
        self.do("key", "f")
        photo = self.write("photo.png", encoded(ball(np.array([0.8, 0, 0.6]))[0]))
        self.assertAlmostEqual(light(self.drop(photo, goal="match", moving=False))["azimuth"], 53, delta=12)
        self.firefly("light", self.lumps(), "--pin", "key=-70,10", "-o", "rig.json")
        self.assertAlmostEqual(light(self.drop("rig.json", goal="rig"))["azimuth"], -70, delta=0.5)
        kept = self.drop(self.write("broken.ply", "ply\nnonsense"), model=str(self.folder / "50% #1 é.obj"))
        self.assertEqual(kept["goal"], "rig")
        self.drop(self.write("play.json", STORED.read_text()), model=str(self.folder / "play.json"))
        self.do("key", "space")
        self.settled(lambda state: state["seconds"] > 0.3 and light(state)["type"] == "spot")

    def test_a_box_marks_the_subject_of_a_photo(self):
        balls = [ball(np.array([side, 0, 0.6]), width=240)[0] for side in (-0.8, 0.8)]
        self.view(self.lumps(), self.write("two.png", encoded(np.hstack(balls))), "--background-color=#1f2126")
        self.do("key", "f")
        photo = self.corner + (self.size[0] + 12, 58)
        for left, side in ((4, -1), (152, 1)):
            self.drag(photo + (left, 4), photo + (left + 144, 142))
            self.settled(lambda state, side=side: side * light(state)["azimuth"] > 35, moving=False)

    def test_the_timeline_poses_a_clip(self):
        self.view(self.write("pair.gltf", pair()), "--animation", "rise", *FRONT[:2])
        before = places_of(self.viewport()[:, : self.size[0] // 2], BACKGROUND).mean(0)
        self.click(self.at(0.75, 1) + (0, 23))
        self.settled(lambda state: state["seconds"] > 6)
        self.until(
            lambda: bool(places_of(self.viewport()[:, : self.size[0] // 2], BACKGROUND)[:, 1].mean() > before[1] + 2)
        )

    def test_without_a_display_it_says_so(self):
        bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
        self.assert_refused(["view"], "no display", env=bare | {"GDK_BACKEND": "x11", "ASAN_OPTIONS": "detect_leaks=0"})

    def test_it_takes_every_option_of_a_still_figure(self):
        def options(command):
            return set(re.findall(r"^ +(?:-., )?--([a-z-]+)", self.firefly(command, "--help").stdout, re.MULTILINE))

        of_films = {"duration", "frame-rate", "frames", "orbit", "rock", "tail", "path-map"}
        self.assertEqual(options("light") - options("view") - of_films, {"output", "for", "plot", "exact", "device"})


class Figure(ViewerCase):
    def assert_shown(self, name):
        """The viewport has this picture's very pixels, once it has been drawn."""
        self.do("mousemove", 0, 0)
        self.until(lambda: np.array_equal(self.viewport(), self.pixels(name)), f"the viewport showing {name}")

    def save(self, name):
        self.do("key", "F12")
        self.until((self.folder / name).exists, "the export")
        return name

    def test_the_copied_command_the_export_and_the_resting_view_are_one_picture(self):
        hidden, painted = "--hide", "a=b 'c' $(d) \\ *"
        model = self.write(os.fsdecode(b"-it's $HOME\n\xe9 {model}.gltf"), pair((hidden, painted)))
        self.view("--", model, keys=("2", "f", "space"))
        self.enter("ctrl+f", hidden)
        self.do("key", "Delete")
        self.enter("ctrl+f", "a=b")
        self.enter("alt+c", "red")
        self.do("key", "3", "alt+l", "alt+o", "alt+s")  # it has no values for a legend
        self.enter("alt+b", "white")
        self.enter("alt+r", "20")
        self.drag(self.at(0.1, 0.9), self.at(0.2, 0.85))
        self.assertEqual(
            self.final("--camera-roll-angle=20"),
            [
                f"--hide={hidden}",
                f"--color={painted}=red",
                "--outline",
                "--scale-bar",
                "--background-color=white",
                "--camera-roll-angle=20",
            ],
        )
        self.do("key", "ctrl+e")
        self.do("windowactivate", "--sync", self.window("Export"), "key", "ctrl+a", "type", "a b.png")
        self.do("key", "alt+c")
        command = self.clipboard("firefly")
        self.do("key", "Return")
        self.until((self.folder / "a b.png").exists)
        exported = self.pixels("a b.png")
        self.assertGreater((exported @ (1, -1, 0) > 60).mean(), 0.1)
        (self.folder / "a b.png").unlink()
        path = {"PATH": f"{Path(FIREFLY).parent}:{os.environ['PATH']}"}
        subprocess.run(["bash", "-c", command], cwd=self.folder, env=os.environ | path, check=True, capture_output=True)
        np.testing.assert_array_equal(self.pixels("a b.png"), exported)
        self.assert_shown("a b.png")

        self.do("windowactivate", "--sync", self.window("Firefly"), "key", *["ctrl+z"] * 7)
        self.final(without=[f"--hide={hidden}", f"--color={painted}=red"])
        self.do("key", "ctrl+shift+z", "ctrl+q")
        self.assertEqual(self.viewer.wait(60), 0)
        self.assertEqual(list((self.folder / "tmp").glob("firefly*")), [])

    def test_a_molecule_is_styled_and_a_mistake_changes_nothing(self):
        helix = pdb(peptide([(-57, -47)] * 12), b_factor=lambda number: number)
        self.view(self.write("helix.pdb", helix), keys=("2", "f", "space"))
        self.do("key", "alt+d", *["Tab"] * 4, "space")
        self.until(lambda: "cartoon" in self.state()["options"])
        self.enter("ctrl+f", "3-5")
        self.enter("alt+c", "b-factor")
        self.settled(lambda state: "3-5" in state["options"])
        self.do("key", "3", "alt+l")
        styled = self.final("--representation=cartoon", "--color=3-5=b-factor", "--legend")
        for mistake in ("--hide Z", "--floor wood", "--environment absent.hdr"):
            self.enter("ctrl+l", mistake)
            self.do("key", "Escape")
            self.settled(lambda state: shlex.split(state["options"]) == styled)
        self.enter("ctrl+l", "--view front,top --resolution 200x100 --no-background")
        self.final("--view=front,top")
        plate = self.pixels(self.save("helix_1.png"))
        self.assertEqual(plate.shape, (100, 200, 4))
        self.do("key", "ctrl+z")
        self.assertEqual(self.final("--legend", without=["--no-background"]), styled)

    def test_a_surface_keeps_its_colour_as_its_level_moves_and_a_cut_turns_the_camera(self):
        distance = np.linalg.norm(np.indices((20, 20, 20)).T - 9.5, axis=-1)
        self.view(self.write("ball.mha", metaimage(1000 - 90 * distance)), "--iso", 200, keys=("2", "f", "r", "space"))
        self.enter("alt+s", "600")
        self.settled(lambda state: "--iso=200 --iso=600" in state["options"])
        self.enter("ctrl+f", "600")
        self.enter("alt+c", "blue")
        self.enter("alt+l", "500")
        self.settled(lambda state: "--color=500=blue" in state["options"])
        self.until(lambda: bool((self.viewport() @ (-1, 0, 1) > 60).mean() > 0.05), "a blue surface")
        self.do("key", "alt+p", "Tab", "space")
        self.until(lambda: "sagittal" in self.state()["options"])
        self.enter("alt+e", "1.5")
        state = self.settled(lambda state: "--clip=sagittal:1.5" in state["options"])
        self.assertGreater(abs(offset(state)[0]), 0.8 * np.linalg.norm(offset(state)))

    def test_a_match_shows_its_backdrop_in_drafts_too(self):
        colors, inside = ball()
        self.view(self.lumps())
        photo = self.write("photo.png", encoded(np.where(inside[..., None], colors, (0.02, 0.1, 0.2))))
        self.drop(photo, goal="match")
        self.until(lambda: bool(self.viewport()[2, 2] @ (-1, 0, 1) > 30), "a blue backdrop")
        drafted = self.viewport()[2, 2]
        self.do("key", "r")
        self.final()
        np.testing.assert_allclose(self.pixels(self.save("lumps_1.png"))[2, 2], drafted, atol=1)
