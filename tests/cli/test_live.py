"""--orbit, --rock, clips that play, the convergence plot, and the sheet of all goals."""

import re
import xml.etree.ElementTree as ElementTree

import numpy as np
from gltf_builder import Gltf, paint
from support import SMALL, Case, lumps, obj_text


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


class Orbit(Case):
    def frames(self, count):
        return np.array([self.pixels(f"f{frame:04}.png") for frame in range(count)])

    def test_the_light_goes_round_with_the_camera_and_the_loop_closes(self):
        film = ("--orbit", "--frames", 96, "--duration", 12, "--no-background", "--tail", 0, "-o", "f{frame}.png")
        report = self.report("fly", self.lumps(), "--goal", "even", "--resolution", "32,32", *film)
        center = np.array(report["subject"]["center"])
        track = np.array(report["lights"][0]["track"]) - center
        x, _, z = report["camera"]["position"] - center
        cameras = np.arctan2(x, z) + np.arange(96) * 2 * np.pi / 96
        self.assertGreater((unit(track)[:, [0, 2]] * np.stack([np.sin(cameras), np.cos(cameras)], 1)).sum(1).min(), 0.3)
        bends = np.linalg.norm(np.roll(track, 1, 0) - 2 * track + np.roll(track, -1, 0), axis=1)
        self.assertLess(bends.max(), 3 * np.median(bends))
        alpha = self.frames(96)[..., 3]
        self.assertEqual(max(alpha[:, [0, -1]].max(), alpha[:, :, [0, -1]].max()), 0)
        self.assertGreater(np.abs(alpha[0] - alpha[24]).mean(), 2)

    def test_a_rocking_camera_swings_by_its_angle_and_keeps_the_subject_in_frame(self):
        points, faces = lumps(16)
        model = self.write("long.obj", obj_text(points * (1, 0.5, 3), faces))
        common = ("light", model, "--goal", "headlight", "--camera-direction", "0,0,-1", "--resolution", "32,32")
        self.firefly(*common, "--rock", 80, "--frames", 4, "--no-background", "-o", "f{frame}.png", "-o", "a.pml")
        alpha = self.frames(4)[..., 3]
        np.testing.assert_allclose(alpha[0], alpha[2], atol=2)
        self.assertGreater(alpha[1].sum(), 1.3 * alpha[0].sum())
        self.assertEqual(max(alpha[:, [0, -1]].max(), alpha[:, :, [0, -1]].max()), 0)
        views = re.findall(r"\n'set_view \(([^)]*)\)", (self.folder / "a.pml").read_text())
        sights = np.array([view.split(",")[2:9:3] for view in views], float)
        np.testing.assert_allclose(np.degrees(np.arccos(sights[[0, 2, 3]] @ sights[1])), [40, 40, 80], atol=0.1)

    def test_a_dark_side_stays_dark_unless_a_brightness_is_asked_for(self):
        gltf = Gltf()
        points, faces = lumps(16)
        colors = gltf.accessor(np.where(points[:, 2:] > 0, 0.9, 0.15).repeat(3, 1))
        attributes = {"POSITION": gltf.accessor(points), "COLOR_0": colors}
        gltf.node(
            mesh=gltf.mesh(
                attributes, indices=gltf.accessor(faces.ravel(), "uint32"), material=gltf.add("materials", **paint())
            )
        )
        film = (
            self.write("a.gltf", gltf.text()),
            "--goal",
            "even",
            "--orbit",
            "--frames",
            4,
            "--duration",
            12,
            *SMALL,
            "-o",
            "f{frame}.png",
        )
        self.firefly("light", *film)
        metered = self.frames(4)[:, 22:42, 22:42].mean((1, 2, 3))
        self.firefly("light", *film, "--set", "brightness=0.45")
        adapted = self.frames(4)[:, 22:42, 22:42].mean((1, 2, 3))
        self.assertAlmostEqual(metered[2] / metered[0], (0.15 / 0.9) ** (1 / 2.2), delta=0.08)
        self.assertGreater(adapted[2] / adapted[0], 0.7)

    def test_the_light_travels_with_a_clip(self):
        gltf = Gltf()
        points, faces = lumps(12)
        node = gltf.node(
            mesh=gltf.mesh({"POSITION": gltf.accessor(points)}, indices=gltf.accessor(faces.ravel(), "uint32"))
        )
        gltf.animate(node, "translation", [0, 4, 8, 12], [[0, 0, 0], [0, 0, -40], [0, 0, -40], [0, 0, 0]], name="away")
        film = ("--animation", "away", "--frames", 24, "--duration", 12, "--resolution", "24,24", "-o", "f{frame}.png")
        report = self.report(
            "fly", self.write("a.gltf", gltf.text()), "--goal", "even", "--camera-direction", "0,0,-1", *film
        )
        track = np.array(report["lights"][0]["track"])
        self.assertAlmostEqual(track[0, 2] - track[12, 2], 35, delta=8)


class Plot(Case):
    def test_it_draws_the_reports_history(self):
        name = self.lumps("a<&>.obj")
        energy = self.report("fly", name, "--goal", "even", "--iterations", 30, *SMALL, "--plot", "a.svg")["energy"]
        self.assertEqual([energy["history"][0], energy["history"][30]], [energy["start"], energy["final"]])
        svg = ElementTree.parse(self.folder / "a.svg").getroot()
        heights = [float(point.split(",")[1]) for point in svg.find("{*}polyline").get("points").split()]
        self.assertLess(np.corrcoef(heights, energy["history"])[0, 1], -0.9999)
        self.assertIn(name, "".join(svg.itertext()))

    def test_it_is_a_picture_too(self):
        self.firefly("light", self.lumps(), "--iterations", 0, *SMALL, "--plot", "a.png")
        self.assertEqual(self.pixels("a.png").shape, (450, 800, 3))
        self.assert_refused(["fly", "--plot", "a.mp4"], "svg", status=2)
        self.assert_refused(["fly", "--plot", "a.png", "-o", "a.png"], "twice", status=2)


class Sheet(Case):
    def test_each_cell_is_that_goals_own_picture(self):
        names = [line.split(":")[0] for line in self.firefly("goals").stdout.split("\n\nSettings")[0].split("\n\n")]
        report = self.report(
            "light", self.lumps(), "--goal", "all", "--resolution", "600,400", "--iterations", 3, "-o", "sheet.png"
        )
        self.assertEqual([goal["goal"] for goal in report["goals"]], names)
        self.firefly(
            "light", "lumps.obj", "--goal", names[7], "--resolution", "100,100", "--iterations", 3, "-o", "one.png"
        )
        cell, one = self.pixels("sheet.png")[100:200, 100:200], self.pixels("one.png")
        np.testing.assert_array_equal(cell[16:], one[16:])
        self.assertGreater(np.abs(cell[:16] - one[:16]).max(), 50)

    def test_it_has_no_one_rig(self):
        self.assert_refused(["fly", "--goal", "all", "-o", "a.json"], "--goal all", status=2)
