"""Usage, the report, and what the options mean."""

import os
import pty
import subprocess

import numpy as np
from support import FIREFLY, QUICK, SMALL, Case, lumps, obj_text


def unit(vector):
    return np.array(vector) / np.linalg.norm(vector, axis=-1, keepdims=True)


class Usage(Case):
    def test_mistakes_get_status_2_and_a_hint(self):
        for arguments, words in [
            ([], "a command comes first"),
            (["ligth"], '"light"?'),
            (["light", "--resoluton", "9,9"], "--resolution?"),
            (["fly", "--goal", "revael"], '"reveal"?'),
            (["fly", "--set", "softnes=3"], '"softness"?'),
            (["light", "--tone", "nuetral"], '"neutral"?'),
            (["light", "-o", "x.pgn"], '"png"?'),
            (["light", "--seed"], "needs a value"),
            (["light", "--resolution", "0,5"], "from 1 to 16384"),
            (["light", "--camera-position", "1,2"], "X,Y,Z"),
            (["light", "--pin", "key=10"], "ROLE=AZ,EL"),
            (["light", "--up", "W"], "+Z"),
            (["info", "--goal", "even"], "no option --goal"),
            (["score"], "--rig"),
            (["fly", "--no-background", "-o", "x.mp4"], "transparent"),
            (["fly", "--frames", 9, "--duration", 2, "--frame-rate", 30], "any two"),
        ]:
            with self.subTest(arguments):
                self.assert_refused(arguments, words, status=2)

    def test_a_formula_error_is_marked(self):
        lines = self.firefly("fly", "--energy", "avg_P(avg_I(brightnes))", status=2).stderr.splitlines()
        self.assertIn('column 13: "brightnes"', lines[0])
        self.assertEqual(lines[2].index("^"), lines[1].index("brightnes"))

    def test_help_and_the_catalogue(self):
        self.assertIn("firefly fly", self.firefly("--help").stdout)
        self.assertIn("--frame-rate", self.firefly("fly", "--help").stdout)
        catalogue = self.firefly("goals").stdout
        for word in ("reveal:", "balanced:", "even:", "detail:", "max_P(", "key-to-fill", "tensor.gap"):
            self.assertIn(word, catalogue)

    def test_progress_goes_only_to_a_terminal(self):
        arguments = ["fly", self.lumps(), "--exact", "--iterations", "30", "--threads", "1"]
        self.assertEqual(self.firefly(*arguments[:2]).stderr, "")
        ours, theirs = pty.openpty()
        with subprocess.Popen([FIREFLY, *arguments], cwd=self.folder, stdout=subprocess.DEVNULL, stderr=theirs) as run:
            os.close(theirs)
            self.assertIn(b"Searching [", os.read(ours, 200))
            run.terminate()
        os.close(ours)


class Report(Case):
    def test_it_is_in_the_files_coordinates_whatever_is_up(self):
        points, faces = lumps()
        upright = self.report("fly", self.lumps(), "--frames", 12, *QUICK)
        offset = np.array([5e5, 4e6, 20])
        self.write("lying.obj", obj_text(points[:, [0, 2, 1]] * (10, -10, 10) + offset, faces))
        lying = self.report("fly", "lying.obj", "--up", "+Z", "--frames", 12, *QUICK)

        def stood_up(place):
            return ((np.array(place) - offset) / (10, -10, 10))[..., [0, 2, 1]]

        np.testing.assert_allclose(stood_up(lying["camera"]["position"]), upright["camera"]["position"], atol=1e-3)
        np.testing.assert_allclose(stood_up(lying["lights"][0]["track"]), upright["lights"][0]["track"], atol=0.02)
        self.assertEqual(len(upright["lights"][0]["track"]), 12)
        self.assertEqual({light["role"] for light in upright["lights"]} - {"back"}, {"key", "fill", "ambient"})
        self.assertLessEqual(upright["milliseconds"]["search"], upright["milliseconds"]["solve"])

    def test_a_still_key_is_above_and_off_the_axis(self):
        report = self.report("light", self.lumps())
        camera, key = report["camera"], report["lights"][0]
        self.assertLess(report["energy"]["final"], report["energy"]["start"])
        self.assertGreater(np.dot(key["to_light"], camera["up"]), 0)
        self.assertLess(
            key["to_light"] @ unit(np.subtract(camera["position"], camera["target"])), np.cos(np.radians(20))
        )

    def test_the_given_camera_and_pins_are_kept(self):
        view = ("--camera-position", "0,0,7", "--camera-focal-point", "0,0,0", "--camera-view-angle", 25)
        report = self.report("light", self.lumps(), *view, "--pin", "key=-90,0", *QUICK)
        np.testing.assert_allclose(report["camera"]["position"], (0, 0, 7), atol=1e-5)
        np.testing.assert_allclose(report["lights"][0]["to_light"], (-1, 0, 0), atol=1e-5)
        self.assertEqual(report["camera"]["fov_y_degrees"], 25)
        turned = self.report("light", "lumps.obj", *view, "--camera-azimuth-angle", 90, *QUICK)
        np.testing.assert_allclose(turned["camera"]["position"], (7, 0, 0), atol=1e-4)
        raised = self.report("light", "lumps.obj", *view, "--camera-elevation-angle", 90, *QUICK)
        np.testing.assert_allclose(raised["camera"]["position"], (0, 7, 0), atol=1e-4)

    def test_no_iterations_keep_the_papers_circle(self):
        report = self.report("fly", self.lumps(), "--iterations", 0, "--camera-direction", "0,0,-1", "--goal", "even")
        self.assertEqual(report["energy"]["start"], report["energy"]["final"])
        track = np.array(report["lights"][0]["track"]) - report["subject"]["center"]
        center = track.mean(0)
        radii = np.linalg.norm(track - center, axis=1)
        self.assertAlmostEqual(np.degrees(np.arctan2(-center[0], center[2])), 30, delta=0.1)
        self.assertAlmostEqual(center[1] / radii.mean(), 0.5, delta=0.02)
        self.assertLess(radii.std(), 1e-3 * radii.mean())

    def test_one_rig_at_every_thread_count_and_another_for_another_seed(self):
        rigs = [self.report("fly", self.lumps(), "--threads", count, *SMALL)["lights"] for count in (1, 2, 5)]
        self.assertEqual(rigs[0], rigs[1])
        self.assertEqual(rigs[0], rigs[2])
        self.assertNotEqual(rigs[0], self.report("fly", "lumps.obj", "--seed", 2, *SMALL)["lights"])

    def test_moving_scaling_or_reordering_does_not_change_the_lighting(self):
        random = np.random.default_rng(5)
        points, faces = lumps()
        # Rounding sends a still search another way, so it must be long enough to settle.
        for command in (("light", "--iterations", 100), ("fly",)):
            expected = self.report(*command, self.lumps())["energy"]["final"]
            for scale in (1e-12, 0.3, 4e9):
                order = random.permutation(len(points))
                moved = (points[order] + random.normal(size=3) * 1e4) * scale
                self.write("changed.obj", obj_text(moved, random.permutation(np.argsort(order)[faces])))
                energy = self.report(*command, "changed.obj")["energy"]["final"]
                self.assertAlmostEqual(energy, expected, delta=0.01 * expected)

    def test_a_typed_formula_is_the_built_in_one(self):
        typed = "alpha * avg_I(max_P(abs(brightness - gamma))) + (1 - alpha) * (max_P(curvature) - 1)"
        built_in = self.report("fly", self.lumps(), "--goal", "even")
        self.assertEqual(self.report("fly", "lumps.obj", "--energy", typed)["lights"], built_in["lights"])

    def test_a_searched_path_hides_less_shape_than_a_headlight(self):
        self.firefly("fly", self.lumps(), "--clay", "-o", "path.json")
        headlight = {"format": "firefly-rig", "version": 1, "lights": [{"position": [0, 0, 1], "intensity": 0.9}]}
        self.write("headlight.json", headlight)
        moving, flat = (
            self.report("score", "lumps.obj", "--clay", "--rig", rig)["score"]
            for rig in ("path.json", "headlight.json")
        )
        self.assertLess(moving["hidden_shape"], 0.8 * flat["hidden_shape"])
        self.assertLess(moving["lost_outline"], 0.02)
        self.assertTrue(50 < moving["mean_lightness"] < 80 and moving["lost"] < 0.03)

    def test_guesses_from_other_programs_get_a_pointer(self):
        self.assert_refused(("fly", "--fps", 24), "--frame-rate", status=2)
        self.assert_refused(("light", self.lumps(), "portrait.JPG"), "--match", "-o", status=2)
