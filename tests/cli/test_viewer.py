"""firefly view."""

import json
import os
import shlex

import numpy as np
from desktop import BACKGROUND, KEY_HANDLE, ViewerCase, light, places_of
from gltf_builder import Gltf, paint
from support import FRONT, degrees_between, lumps
from test_photos import ball, encoded
from test_stage import STORED

THUMBNAIL_WIDTH = 112


def offset(state):
    return np.subtract(state["camera"]["position"], state["camera"]["target"])


def lean(pixels):
    """How much brighter the right of the subject is than its left."""
    places = np.argwhere(np.abs(pixels - BACKGROUND).max(-1) > 2)
    values = pixels[*places.T].mean(-1)
    return values[places[:, 1] > places[:, 1].mean()].mean() - values[places[:, 1] < places[:, 1].mean()].mean()


class Viewer(ViewerCase):
    def pair(self):
        gltf = Gltf()
        points, faces = lumps(16)
        shape = {"indices": gltf.accessor(faces.ravel(), "uint32"), "material": gltf.add("materials", **paint())}
        mesh = gltf.mesh({"POSITION": gltf.accessor(points)}, **shape)
        for name, x in (("left", -1.4), ("<right> & co", 1.4)):
            gltf.node(name=name, translation=[x, 0, 0], mesh=mesh)
        gltf.animate(0, "translation", [0, 10], [[-1.4, 0, 0], [-1.4, 1, 0]], name="rise")
        return self.write("pair.gltf", gltf.text())

    def test_it_opens_lit_and_flying_and_the_tail_can_go(self):
        state = self.view(self.lumps(), paused=False)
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
        self.view(self.pair(), *FRONT[:2])
        self.do("mousemove", *self.at(0.5, 0.5), "keydown", "m", "sleep", "0.3", "mousemove", *self.at(0.3, 0.45))
        self.settled(lambda state: np.allclose(state["spot"][:2], (0.3, 0.45), atol=0.01))
        self.do("keyup", "m", "key", "Escape")
        self.settled(spot=[0, 0, 0])
        self.click(self.at(0.72, 0.58))
        self.assertGreater(self.settled(focus="<right> & co")["camera"]["target"][0], 1)
        self.do("key", "ctrl+z")
        self.settled(focus="")

    def test_goals_have_thumbnails_and_the_split_shows_lightkit(self):
        self.view(self.lumps())
        first = self.corner + (self.size[0] + 70, 95)
        second = first + (THUMBNAIL_WIDTH + 14, 0)
        self.until(lambda: bool(np.abs(self.screen()[*second[::-1]] - BACKGROUND).max() > 8))
        self.click(second)
        self.do("mousemove", 0, 0)
        self.settled(goal="collage")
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
        self.view(self.lumps(), self.write("two.png", encoded(np.hstack(balls))))
        self.do("key", "f")
        photo = self.corner + (self.size[0] + 12, 58)
        for left, side in ((4, -1), (122, 1)):
            self.drag(photo + (left, 4), photo + (left + 116, 114))
            self.settled(lambda state, side=side: side * light(state)["azimuth"] > 35, moving=False)

    def test_the_timeline_poses_a_clip(self):
        self.view(self.pair(), "--animation", "rise", *FRONT[:2])
        before = places_of(self.viewport()[:, : self.size[0] // 2], BACKGROUND).mean(0)
        self.click(self.at(0.75, 1) + (0, 23))
        self.settled(lambda state: state["seconds"] > 6)
        self.until(
            lambda: bool(places_of(self.viewport()[:, : self.size[0] // 2], BACKGROUND)[:, 1].mean() > before[1] + 2)
        )

    def test_exports_are_what_is_shown(self):
        self.view(self.lumps("it's.obj"))
        self.do("key", "f")
        self.settled(moving=False)
        self.do("key", "F12", "ctrl+e")
        self.do("windowactivate", "--sync", self.window("Export"), "key", "ctrl+a", "type", "a b.png")
        self.do("key", "alt+c")
        command = shlex.split(self.clipboard("firefly"))
        self.do("key", "Return")
        self.until((self.folder / "a b.png").exists)
        exported = self.pixels("a b.png")
        self.firefly(*command[1:])
        np.testing.assert_array_equal(self.pixels("a b.png"), exported)
        self.assertLess(np.abs(self.pixels("it's_1.png")[..., :3] - exported).mean(), 6)
        self.do("windowactivate", "--sync", self.window("Firefly"), "key", "ctrl+q")
        self.assertEqual(self.viewer.wait(60), 0)

    def test_without_a_display_it_says_so(self):
        bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
        self.assert_refused(["view"], "no display", env=bare | {"GDK_BACKEND": "x11", "ASAN_OPTIONS": "detect_leaks=0"})
