"""Named views, plates and scale bars, against known answers."""

import json
import struct

import numpy as np
from gltf_builder import Gltf, paint
from support import CUBE_POINTS, CUBE_TRIANGLES, SQUARE, SQUARE_TRIANGLES, Case, degrees_between, obj_text
from test_volumes import distances, nifti, nrrd

PLAIN = ("--iterations", 0, "--no-background", "--up", "+Y")

# The box is 1 wide, 2 high and 3 long.
SIDES = {"front": (1, 2), "back": (1, 2), "left": (3, 2), "right": (3, 2), "top": (1, 3), "bottom": (1, 3)}


def size_of(picture):
    """The width and height of an upright rectangle, to a fraction of a pixel."""
    alpha = picture[..., 3] / 255
    return alpha.sum(1).max(), alpha.sum(0).max()


def red_place(picture):
    """From the middle, to the right and upwards, in shares of the picture."""
    rows, columns = np.nonzero((picture[..., 0] > 2 * picture[..., 2] + 10) & (picture[..., 3] > 200))
    return (columns.mean() / picture.shape[1] - 0.5, 0.5 - rows.mean() / picture.shape[0]) if len(rows) else None


class Plates(Case):
    def box(self, name="box.obj", scale=1):
        return self.write(name, obj_text(CUBE_POINTS * scale, CUBE_TRIANGLES))

    def draw(self, *arguments, size="240,200"):
        report = self.report("light", "--resolution", size, "-o", "plate.png", *arguments)
        picture = self.pixels("plate.png")
        boxes = {view["name"]: view["box"] for view in report.get("views", ())}
        return report, picture, {name: picture[y : y + h, x : x + w] for name, (x, y, w, h) in boxes.items()}

    def test_all_views_have_the_reported_scale_and_a_label(self):
        report, picture, views = self.draw(self.box(), *PLAIN, "--view", "all")
        self.assertEqual(views.keys(), SIDES.keys())
        for name, view in views.items():
            np.testing.assert_allclose(size_of(view), np.divide(SIDES[name], report["units_per_pixel"]), atol=0.15)
        for x, y, width, height in (view["box"] for view in report["views"]):
            self.assertGreater(picture[y + height : y + height + 10, x : x + width, 3].sum(), 20 * 255)
        self.assertGreater(size_of(views["top"])[1], 50)

    def test_the_scale_bar_is_as_long_as_it_says(self):
        for scale, units, label, length in (
            (15, "mm", "10 mm", 10),
            (0.015, "m", "10 mm", 0.01),
            (1.5, "cm", "10 mm", 1),
            (0.15, "m", "100 mm", 0.1),
            (1.5, "0.5cm", "5 mm", 1),
            (1.5, "nm", "10 Å", 1),
            (150, "angstrom", "10 nm", 100),
            (1500, "in", "100 ft", 1200),
            (0.125, "ft", "1 in", 1 / 12),
        ):
            with self.subTest(units):
                options = ("--view", "left", "--scale-bar", "--units", units)
                report, picture, _ = self.draw(self.box(scale=scale), *PLAIN, *options)
                self.assertEqual(report["scale_bar"]["label"], label)
                bar = picture[np.nonzero(picture[..., 3].any(1))[0][-1], :, 3].sum() / 255
                self.assertAlmostEqual(bar, size_of(picture)[0] * length / (3 * scale), delta=0.6)
                self.assertEqual(bar, report["scale_bar"]["pixels"])

    def test_each_format_has_its_own_unit(self):
        gltf = Gltf()
        gltf.node(mesh=gltf.card(paint()))
        ball = (distances((5, 5, 5), 11) < 4) * 1
        microns = bytearray(nifti(ball))
        struct.pack_into("B", microns, 123, 3 | 8)
        for name, content, metres, symbol in (
            ("a.glb", gltf.binary(), 1, " mm"),
            ("a.xyz", "2\n\nC 0 0 0\nC 1.5 0 0\n", 1e-10, " Å"),
            ("a.nii", nifti(ball), 1e-3, " mm"),
            ("b.nii", bytes(microns), 1e-6, " µm"),
            ("a.nrrd", nrrd(ball, 'spacings: 1 1 1\nunits: "nm" "nm" "nm"'), 1e-9, " Å"),
        ):
            report, _, _ = self.draw(self.write(name, content), "--iterations", 0, "--scale-bar", size="48,48")
            self.assertEqual(report["metres_per_unit"], metres, name)
            self.assertTrue(report["scale_bar"]["label"].endswith(symbol) and report["camera"]["orthographic"], name)
        self.assert_refused(["light", "a.glb", "--scale-bar", "--units", "mm", "-o", "a.png"], "it is in m;", status=2)
        self.assertEqual(self.report("light", "a.glb", "--iterations", 0, "--units", "1mm")["metres_per_unit"], 1e-3)

    def test_a_marker_on_the_patients_left_stays_there(self):
        """It is at the left, the front and the top, however the file orders its voxels."""
        labels = (distances((12, 12, 12)) < 5) + 2 * (distances((4, 19, 19)) < 3)  # x to the right, y to the front
        space = "space: left-{}-superior\nspace directions: (1,0,0) (0,1,0) (0,0,1)"
        wanted = {"anterior": (1, 1), "posterior": (-1, 1), "left": (-1, 1), "right": (1, 1)}
        wanted |= {"superior": (-1, 1), "inferior": (1, 1)}
        for name, content in (
            ("ras.nii", nifti(labels, np.eye(4)[:3])),
            ("las.nii", nifti(labels[::-1], np.diag([-1, 1, 1, 1])[:3])),
            ("lps.nrrd", nrrd(labels[::-1, ::-1], space.format("posterior"))),
            ("las.nrrd", nrrd(labels[::-1], space.format("anterior"))),
        ):
            options = ("--iterations", 0, "--no-background", "--color", "1=white", "--color", "2=red")
            _, _, views = self.draw(self.write(name, content), *options, "--view", "all", size="200,150")
            self.assertEqual({view: tuple(np.sign(red_place(views[view]))) for view in views}, wanted, name)

    def test_left_is_a_models_own_and_the_front_can_be_turned(self):
        gltf = Gltf()
        gltf.node(mesh=gltf.card(paint() | {"doubleSided": True}))
        red = gltf.card(paint((1, 0, 0, 1)) | {"doubleSided": True})
        gltf.node(mesh=red, translation=[2, 0, 0], scale=[0.5] * 3)
        card = (self.write("card.glb", gltf.binary()), "--iterations", 0, "--no-background")
        report, _, views = self.draw(*card, "--view", "left,front", "--view", "back")  # the first is edge-on
        self.assertGreater(report["views"][0]["camera"]["position"][0], 2)
        self.assertTrue(red_place(views["front"])[0] > 0.2 and red_place(views["back"])[0] < -0.2)
        for turn, place in (
            (("--camera-roll-angle", 90), (0, 1)),
            (("--camera-azimuth-angle", 180), (-1, 0)),
            (("--camera-direction", "0,0,1"), (-1, 0)),
            (("--camera-view-up=-1,0,0",), (0, -1)),
        ):
            _, picture, _ = self.draw(*card, "--view", "front", *turn, size="64,64")
            self.assertLess(degrees_between(red_place(picture), place), 3, turn)

    def test_a_note_says_when_the_sides_are_a_guess(self):
        ball = (distances((5, 5, 5), 11) < 4) * 1
        for model, axes in (
            ((self.box(), "--up", "+Z"), "-Y is taken for its front and +X for its left"),
            ((self.write("a.nii", nifti(ball)),), "+Y is taken for its front and -X for its left"),
            ((self.write("b.nii", nifti(ball, np.eye(4)[:3])),), ""),
        ):
            notes = self.firefly("light", *model, "--view", "left", "--iterations", 0).stderr
            self.assertTrue(axes in notes and bool(axes) == bool(notes), notes)

    def test_one_light_comes_from_the_upper_left(self):
        """A ball looks the same from every side, and only a rig that turns with the camera keeps it so."""
        ball = self.write("ball.xyz", "1\n\nC 0 0 0\n")
        for goal in ("reveal", "detail"):
            report, _, views = self.draw(ball, "--view", "back,top,left", "--goal", goal, "--iterations", 2)
            camera, key = report["camera"], report["lights"][0]["to_light"]
            right = np.cross(camera["up"], np.subtract(camera["position"], camera["target"]))
            self.assertTrue(degrees_between(key, right) > 100 and degrees_between(key, camera["up"]) < 60, key)
            for view in views.values():
                self.assertLess(np.abs(view - views["back"]).mean(), 1)
                height, width = view.shape[0] // 2, view.shape[1] // 2
                self.assertGreater(view[:height, :width].mean(), view[-height:, -width:].mean() + 10)

    def test_one_scale_whatever_the_view_and_across_a_batch(self):
        options = (*PLAIN, "--same-scale", "--resolution", "96,64")
        scales = [
            self.report("light", self.box(), *options, *view)["units_per_pixel"]
            for view in ((), ("--view", "front"), ("--view", "top"))
        ]
        np.testing.assert_allclose(scales, scales[0], rtol=1e-5)
        models = (self.box("small.obj", 0.25), self.box(), self.box("half.obj", 0.5))
        self.firefly("light", *models, *options, "--view", "left", "-o", "{model}.png")
        for name, scale in (("small", 0.25), ("box", 1), ("half", 0.5)):
            np.testing.assert_allclose(
                size_of(self.pixels(name + ".png")), np.divide((3, 2), scales[0]) * scale, atol=0.15
            )

    def test_a_batch_in_several_units_has_one_true_scale(self):
        gltf = Gltf()
        gltf.node(mesh=gltf.card(paint()), scale=[0.01] * 3)
        models = self.write("a.glb", gltf.binary()), self.write("b.obj", obj_text(SQUARE * 5, SQUARE_TRIANGLES))
        options = (*PLAIN, "--same-scale", "--view", "front", "--resolution", "64,64", "-o", "{model}.png")
        self.assert_refused(["light", *models, *options], "--units", status=2)
        self.firefly("light", *models, *options, "--units", "mm")
        self.assertAlmostEqual(size_of(self.pixels("a.png"))[0], 2 * size_of(self.pixels("b.png"))[0], delta=0.2)

    def test_a_file_in_a_wrong_unit_is_named_and_corrected(self):
        gltf = Gltf()
        gltf.node(mesh=gltf.card(paint()), scale=[10] * 3)
        models = self.write("b.obj", obj_text(SQUARE * 0.5, SQUARE_TRIANGLES)), self.write("in/a.glb", gltf.binary())
        command = ("light", *models, *PLAIN, "--same-scale", "--view", "front", "--resolution", "64,64")
        command += ("-o", "{model}.png")
        said = self.firefly(*command, "--units", "cm").stderr
        self.assertRegex(said, "b.obj: warning: it comes out tiny, since in/a.glb is 2000 times as large")
        for own in ("a=mm", "a.glb=0.1cm", "in/a.glb=mm"):
            self.assertNotIn("tiny", self.firefly(*command, "--units", own, "--units", "cm").stderr)
            self.assertAlmostEqual(size_of(self.pixels("a.png"))[0], 2 * size_of(self.pixels("b.png"))[0], delta=0.2)
        self.assert_refused([*command, "--units", "c=mm"], "c=mm", "no model", status=2)
        self.assert_refused([*command, "--units", "a=parsec"], "parsec", status=2)
        self.assert_refused([*command, "--units", "a=mm", "--together"], "--together", status=2)

    def test_lettering_keeps_its_size_in_print(self):
        def label_height(*options):
            report, picture, _ = self.draw(self.box(), *PLAIN, "--view", "front,back", *options, size="400,400")
            x, y, width, height = report["views"][0]["box"]
            return np.count_nonzero((picture[y + height :, x : x + width, 3] > 128).any(1))

        self.assertLess(label_height(), 10)
        self.assertAlmostEqual(
            label_height("--dpi", 200, "--bit-depth", 8), 0.73 * 7 * 200 / 72, delta=1.5
        )  # a capital
        small = ("light", "box.obj", *PLAIN, "--view", "front,back", "--dpi", 600)
        self.assertIn("--resolution", self.firefly(*small, "--resolution", "99,99", "-o", "a.png").stderr)

    def test_a_plate_for_print_spans_the_page(self):
        options = ("--view", "front,back", "--dpi", 200, "--camera-zoom-factor", 0.02, "--iterations", 0)
        self.firefly("light", self.box(), *options, "-o", "a.jpg")
        self.assertEqual(self.pixels("a.jpg").shape[1], round(180 / 25.4 * 200))

    def test_a_plate_turns_in_a_film_and_exports_its_first_view(self):
        options = (*PLAIN, "--view", "front,left", "--orbit", "--frames", 4, "-o", "{frame}.png", "-o", "a.gltf")
        report, _, _ = self.draw(self.box(), *options, size="160,100")
        x, y, width, height = report["views"][0]["box"]
        turned = self.pixels("0001.png")[y : y + height, x : x + width]
        np.testing.assert_allclose(size_of(turned), np.divide((3, 2), report["units_per_pixel"]), atol=0.15)
        self.assertEqual(json.loads((self.folder / "a.gltf").read_text())["cameras"][0]["type"], "orthographic")

    def test_bad_usage(self):
        for line, word in (
            ("--view frnt", "front"),
            ("--view front,,back", "view"),
            ("--view top,top", "twice"),
            ("--view all,top", "all"),
            ("--view all --goal all", "plate"),
            ("--view top --camera-position 1,2,3", "--camera-position"),
            ("--view top --camera-view-angle 20", "--camera-view-angle"),
            ("--scale-bar -o a.png", "--units"),
            ("--scale-bar --units parsec -o a.png", "parsec"),
            ("--scale-bar --units 0mm -o a.png", "0mm"),
            ("--units mm -o a.png", "--units"),
            ("--outline -o a.glb", "--outline"),
        ):
            with self.subTest(line):
                self.assert_refused(["light", self.box(), *line.split()], word, status=2)
        self.assert_refused(["light", "box.obj", "--view", "all", "--resolution", "30,30"], "too small")
