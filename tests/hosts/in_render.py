"""Tests of `firefly.render`, which test_python.py runs in the Python that has the wheel."""

import base64
import gc
import json
import os
import pickle
import re
import shutil
import threading
import unittest
import warnings
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
from PIL import Image
from support import CUBE_POINTS, CUBE_QUADS, QUADRANTS, SQUARE, SQUARE_TRIANGLES, Case, hue_of, lumps, ply_bytes
from support import quadrant_hues as hues

import firefly

POINTS, TRIANGLES = lumps()
SMALL = {"resolution": (64, 64), "iterations": 1}
FRONT = SMALL | {"camera_direction": (0, 0, -1), "camera_orthographic": True}
SQUARE_UVS = np.array([[0, 1], [1, 1], [1, 0], [0, 0]], float)


def blob():
    """Longest along X, and thickest at its end."""
    x, y, z = np.ogrid[:24, :16, :12]
    return np.maximum(5 - np.hypot(np.hypot(x - 17, y - 8), z - 6), 2.5 - np.hypot(np.hypot((x - 9) / 3, y - 8), z - 6))


class RenderCase(Case):
    def setUp(self):
        super().setUp()
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)

    def by_program(self, *arguments):
        self.firefly("light", "--resolution", "64,64", "--iterations", 1, "-o", "program.png", *arguments)
        return self.pixels("program.png")

    def assert_bounds(self, picture, low, high, tolerance=1e-4):
        np.testing.assert_allclose(list(picture.report["bounds"].values()), [low, high], rtol=0, atol=tolerance)


class Render(RenderCase):
    def test_a_file_and_its_arrays_give_the_programs_picture(self):
        far = POINTS + (5e5, 4e6, 300)
        name = self.write("-far, {model}.ply", ply_bytes(far, TRIANGLES))
        expected = self.by_program("--pin", "key=-40,30", "--set", "softness=4", "--color", "1,0.5,0", "--", name)
        options = SMALL | {"pin": {"key": (-40, 30)}, "set": {"softness": 4}, "color": (1, 0.5, 0)}
        for source in (name, Path(name), (far, TRIANGLES), [far.tolist(), TRIANGLES.tolist()]):
            picture = firefly.render(source, **options)
            np.testing.assert_array_equal(picture.array, expected)
            self.assert_bounds(picture, far.min(0), far.max(0))
        self.assertEqual(self.files(), [name, "program.png"])

    def test_shapes_keep_their_colours_names_and_places(self):
        textured = firefly.Mesh(SQUARE, SQUARE_TRIANGLES, uvs=SQUARE_UVS, texture=Image.fromarray(QUADRANTS).quantize())
        self.assertEqual(hues(firefly.render(textured, **FRONT).array), ["r", "g", "b", "rg"])
        loose = firefly.render(replace(textured, texture=None), **FRONT, texture_base_color=QUADRANTS / 255)
        self.assertEqual(sorted(hues(loose.array)), ["b", "g", "r", "rg"])
        moved = np.eye(4)
        moved[:2, 3] = 1, -1
        blue = np.tile(np.uint8([0, 0, 255]), (6, 1))
        parts = {
            "ball": firefly.Spheres([(-1, 1, 0)], 1),
            "patch": firefly.Mesh(
                SQUARE + (1, 1, 0), [[0, 1, 2, 3]], face_fields={"heat": [5]}, fields={"x": range(4)}
            ),
            "box": firefly.Mesh(CUBE_POINTS * (2, 1, 0.3) - (2, 2, 0), CUBE_QUADS, face_colors=blue),
            "tile": firefly.Mesh(SQUARE, SQUARE_TRIANGLES, transform=moved, material=firefly.Material((0, 0.8, 0))),
            "rod": firefly.Lines([(0, 0, 0), (0, 0, 9)], [(0, 1)]),
        }
        picture = firefly.render(parts, **FRONT, up="+Y", color={"ball": "red", "patch": "heat:0,5"}, hide="rod")
        self.assertEqual(hues(picture.array), ["r", "rg", "b", "g"])
        self.assert_bounds(picture, (-2, -2, -1), (2, 2, 1))

    def test_copies_of_a_mesh_take_their_own_options(self):
        tile, places = firefly.Mesh(SQUARE, SQUARE_TRIANGLES), {"a": (-1, 1), "b": (1, 1), "c": (-1, -1), "d": (1, -1)}
        moves = {name: [[1, 0, 0, x], [0, 1, 0, y], [0, 0, 1, 0], [0, 0, 0, 1]] for name, (x, y) in places.items()}
        copies = [replace(tile, name=name, transform=move) for name, move in moves.items()]
        picture = firefly.render(copies, **FRONT, color={"b": "red"}, opacity={"c": 0.3}, no_background=True).array
        self.assertEqual(
            (hues(picture), picture[44, 20, 3] < 200, picture[44, 44, 3]), (["rgb", "r", "rgb", "rgb"], True, 255)
        )

    def test_voxels_in_either_order_keep_their_affine(self):
        affine = np.array([[0, 2, 0, 10], [1, 0, 0, 20], [0, 0, 3, 30], [0, 0, 0, 1]])
        pictures = [
            firefly.render(firefly.Volume(voxels, affine), **SMALL, iso=0)
            for voxels in (blob(), np.asfortranarray(blob(), ">f4"))
        ]
        for picture in pictures:
            self.assert_bounds(picture, (16, 21.5, 33), (36, 42, 63), 0.5)
        self.assertGreater(firefly.render(blob() > 0, **SMALL).report["counts"]["triangles"], 100)

    def test_files_volumes_and_shapes_share_a_picture(self):
        sources = [self.lumps(), {"blob": blob(), "ball": firefly.Spheres([(0, 0, 30)], 2)}]
        self.assert_bounds(
            firefly.render(sources, **SMALL, iso={"blob": 0}, hide="lumps"), (-2, -2, 1), (22, 13, 32), 0.2
        )

    def test_a_picture_shows_and_saves_itself(self):
        points = POINTS.copy()
        picture = firefly.render((points, TRIANGLES), **SMALL, no_background=True, output="first.webp", report="r.json")
        points[:] = 0
        self.assertEqual(picture.save("a.png").read_bytes(), picture._repr_png_())
        for name in ("a.png", picture.save("a.tif")):
            np.testing.assert_allclose(self.pixels(name), np.asarray(picture), atol=1)
        self.assertEqual(self.report("info", picture.save("a.glb"))["counts"], picture.report["counts"])
        self.assertEqual(json.loads(Path("r.json").read_text())["lights"], picture.report["lights"])
        self.assertEqual((self.pixels("first.webp").shape, picture.size), ((64, 64, 4), (64, 64)))
        again = firefly.render((POINTS, TRIANGLES), resolution=(64, 64), camera=picture.camera, rig=picture.rig)
        is_solid = picture.array[..., 3] == 255
        np.testing.assert_allclose(again.array[is_solid], picture.array[is_solid][:, :3], atol=3)
        scratch = picture._job.scratch
        np.testing.assert_array_equal(pickle.loads(pickle.dumps(picture)).array, picture.array)
        del picture
        gc.collect()
        self.assertFalse(scratch.exists())

    def test_a_changed_file_is_not_saved_as_the_same_picture(self):
        picture = firefly.render(self.lumps(), **SMALL)
        self.write("lumps.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        self.assertRaisesRegex(firefly.FireflyError, "lumps.obj has changed", picture.save, "a.jpg")

    def test_a_loop_plays_and_its_rig_makes_another(self):
        loop = firefly.render((POINTS, TRIANGLES), **SMALL, moving=True, frames=4, duration=2, tail=0)
        film = base64.b64decode(re.search(r'<video src="data:video/mp4;base64,(.*?)"', loop._repr_html_())[1])
        self.assertEqual(loop.save("a.mp4").read_bytes(), film)
        self.assertEqual((loop.array.shape, loop.rig.duration), ((4, 64, 64, 3), 2))
        self.assertGreater(np.abs(loop.array[0] - loop.array[2].astype(int)).mean(), 2)
        other = firefly.render(self.lumps(), rig=loop.rig, resolution=(32, 32), frames=3, output="b.gif")
        self.assertIn("data:image/gif", other._repr_html_())
        with Image.open("b.gif") as saved:
            self.assertEqual(saved.n_frames, 3)

    def test_rigs_print_save_load_and_fit(self):
        camera, mesh = firefly.Camera((0, 0, 5), (0, 0, 0)), firefly.Mesh(POINTS, TRIANGLES)
        rig = firefly.solve(mesh, camera, moving=True, settings="iterations=1")
        loaded = firefly.Rig.load(rig.save("rig.json"))
        self.assertEqual((loaded, pickle.loads(pickle.dumps(rig))), (rig, rig))
        self.assertRegex(str(loaded), r"in a loop of 6 s.*\n +role.*\n +key +point .* moves")
        for same in (loaded, firefly.solve(mesh, camera, rig="rig.json")):
            np.testing.assert_allclose(same.lights(0.3)[0].direction, rig.lights(0.3)[0].direction, atol=1e-4)
        pinned = firefly.render(mesh, **SMALL, pin={"key": (-40, 30)})
        self.assertRegex(pinned.rig._repr_html_(), "<td>key</td>.*?<td>-40°</td><td>30°</td>")
        np.testing.assert_allclose(pinned.rig.lights()[0].position, pinned.report["lights"][0]["position"], atol=1e-3)
        for stored in Path(__file__).parents[1].glob("cli/stored/rig-*.json"):
            printed = firefly.Rig.load(stored).session.rig_text()
            self.assertEqual(firefly.Rig.from_text(printed), firefly.Rig.load(stored))
        many = firefly.Rig.from_text(json.dumps(json.loads(rig.text) | {"lights": [{"position": [0, 0, 1]}] * 99}))
        self.assertRaisesRegex(firefly.FireflyError, "up to 64 lights", many.lights)
        self.assertRaisesRegex(firefly.FireflyError, "bad.json: ", firefly.Rig.load, self.write("bad.json", "{"))

    def test_errors_are_pythons(self):
        mesh = (POINTS, TRIANGLES)
        cut = self.write("cut.ply", ply_bytes(POINTS, TRIANGLES)[:2000])
        for kind, words, source, options in (
            (firefly.FireflyError, "^cut.ply: .*cut short", cut, {}),
            (FileNotFoundError, "^none.obj: ", "none.obj", {}),
            (ValueError, "^within= has no effect: it needs focus=$", mesh, {"within": 2}),
            (ValueError, "^seed= has no effect: iterations=0 makes", mesh, {"seed": 2, "iterations": 0}),
            (ValueError, "^color= has no effect: clay=True makes", mesh, {"color": "red", "clay": True}),
            (ValueError, '"--clay"', mesh, {"goal": "--clay"}),
            (ValueError, "^shapes: a vertex is not a finite", (np.where(POINTS > 1, np.nan, POINTS), TRIANGLES), {}),
            (ValueError, "whole numbers from 0 to 783", (POINTS, TRIANGLES + 1), {}),
            (ValueError, "colour by heat, height", firefly.Mesh(*mesh, fields={"heat": POINTS}), {"color": "haet"}),
            (ValueError, "radii", firefly.Spheres(POINTS, -1), {}),
            (ValueError, "empty", [], {}),
            (TypeError, "cannot draw 'int'", 3, {}),
            (TypeError, "clay= takes True or False", mesh, {"clay": "no"}),
            (TypeError, "colour", mesh, {"colour": "red"}),
        ):
            with self.assertRaisesRegex(kind, words):
                firefly.render(source, **options)
        with mock.patch.object(shutil, "which", return_value=None):
            self.assertRaisesRegex(firefly.FireflyError, "need the program", firefly.render, mesh)

    def test_warnings_and_notes_are_pythons(self):
        self.write("a.mtl", "newmtl m\nmap_Kd gone.png\n")
        self.write("a.obj", "mtllib a.mtl\nusemtl m\n" + Path(self.lumps()).read_text() + "v 99 0 0\nf -1 -1 -1\n")
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            picture = firefly.render("a.obj", **SMALL)
        self.assertEqual([(x.category, x.filename) for x in caught], [(firefly.FireflyWarning, __file__)])
        self.assertIn("gone.png", str(caught[0].message))
        for text in (picture.notes[0], picture.report["notes"][0], picture._repr_html_(), repr(picture)):
            self.assertIn("keep_all=True", text)

    @unittest.skipUnless(hasattr(os, "mkfifo"), "needs a named pipe")
    def test_other_threads_run_meanwhile(self):
        """The program waits for its model, which only this thread can write."""
        os.mkfifo("pipe.ply")
        pictures = []
        drawing = threading.Thread(target=lambda: pictures.append(firefly.render("pipe.ply", **SMALL)))
        drawing.start()
        Path("pipe.ply").write_bytes(ply_bytes(POINTS, TRIANGLES))
        drawing.join()
        self.assertEqual(hue_of(pictures[0].array[32, 32]), "rgb")


class Vtk(RenderCase):
    def test_polydata_is_drawn_as_its_file_is(self):
        from vtkmodules.vtkFiltersCore import vtkElevationFilter
        from vtkmodules.vtkFiltersSources import vtkSuperquadricSource
        from vtkmodules.vtkIOXML import vtkXMLPolyDataWriter

        strips, heights, writer = vtkSuperquadricSource(), vtkElevationFilter(), vtkXMLPolyDataWriter()
        heights.SetInputConnection(strips.GetOutputPort())
        writer.SetInputConnection(heights.GetOutputPort())
        writer.SetFileName("a.vtp")
        writer.Write()
        picture = firefly.render(heights, **FRONT, color="Elevation")
        expected = self.by_program(
            "a.vtp", "--color", "Elevation", "--camera-direction=0,0,-1", "--camera-orthographic"
        )
        self.assertLess(np.abs(picture.array - expected).mean(), 1)

    def test_images_grids_and_blocks(self):
        from vtkmodules.util.numpy_support import numpy_to_vtk
        from vtkmodules.vtkCommonDataModel import vtkImageData, vtkMultiBlockDataSet
        from vtkmodules.vtkFiltersCore import vtkAppendFilter

        image, grid, blocks = vtkImageData(), vtkAppendFilter(), vtkMultiBlockDataSet()
        image.SetExtent(2, 25, 0, 15, 0, 11)
        image.SetSpacing(1, 2, 3)
        image.GetPointData().SetScalars(numpy_to_vtk(blob().ravel("F"), deep=True))
        self.assert_bounds(firefly.render(image, **SMALL, iso=0), (3.5, 6, 3), (24, 26, 33), 0.5)
        grid.SetInputData(image)
        grid.Update()
        for number, (name, block) in enumerate({"scan": image, "grid": grid.GetOutput(), "none": None}.items()):
            blocks.SetBlock(number, block)
            blocks.GetMetaData(number).Set(blocks.NAME(), name)
        self.assert_bounds(firefly.render(blocks, **SMALL, hide="scan"), (2, 0, 0), (25, 30, 33))


class Pyvista(RenderCase):
    def test_meshes_and_plotters(self):
        import pyvista

        box = pyvista.Cube()
        box.cell_data["rgb"] = np.tile(np.uint8([255, 0, 0]), (6, 1))
        face = firefly.render(box, **FRONT).array[24:40, 24:40]
        self.assertEqual(hue_of(face.mean((0, 1))), "r")
        self.assertLess(np.ptp(face[..., 0]), 25)  # flat, whatever the normals of its merged points say
        cloud = firefly.render(pyvista.PolyData(POINTS), **SMALL)
        self.assertEqual(cloud.report["counts"]["points"], len(POINTS))
        plotter = pyvista.Plotter(off_screen=True)
        plotter.add_mesh(pyvista.Sphere(center=(-0.5, 0.5, 0)), color="red")
        plotter.add_mesh(pyvista.Sphere(), color="#00ff00").position = 0.5, 0.5, 0
        plotter.add_mesh(pyvista.Sphere(center=(-0.5, -0.5, 0)), scalars=np.zeros(842), cmap="jet", clim=(-0.1, 1))
        _, mapper = plotter.add_composite(pyvista.MultiBlock([pyvista.Sphere(center=(0.5, -0.5, 0))]))
        mapper.block_attr[1].color = "yellow"
        plotter.camera_position = [(0, 0, 5), (0, 0, 0), (0, 1, 0)]
        self.assertEqual(hues(firefly.render(plotter, **SMALL).array), ["r", "g", "b", "rg"])
        lighting = firefly.light(plotter)
        self.assertEqual(lighting.lights[0].role, "key")
        self.assertEqual(hues(plotter.screenshot(window_size=(64, 64))), ["r", "g", "b", "rg"])


class Trimesh(RenderCase):
    def test_meshes_and_scenes(self):
        import trimesh

        name = self.write("a.ply", ply_bytes(POINTS, TRIANGLES))
        picture = firefly.render(trimesh.Trimesh(POINTS, TRIANGLES, process=False), **SMALL)
        np.testing.assert_array_equal(picture.array, self.by_program(name))
        visual = trimesh.visual.TextureVisuals(SQUARE_UVS * (1, -1) + (0, 1), image=Image.fromarray(QUADRANTS))
        square = trimesh.Trimesh(SQUARE, SQUARE_TRIANGLES, visual=visual, process=False)
        scene = trimesh.Scene()
        scene.add_geometry(square, node_name="flag", transform=trimesh.transformations.translation_matrix((7, 0, 0)))
        scene.add_geometry(trimesh.creation.box(), node_name="box")
        scene.export("a.glb")
        for source in (scene, trimesh.load("a.glb")):
            picture = firefly.render(source, **FRONT, hide="box")
            self.assertEqual(hues(picture.array), ["r", "g", "b", "rg"])
            self.assert_bounds(picture, (6, -1, 0), (8, 1, 0))


class Nibabel(RenderCase):
    def test_an_image_is_drawn_as_its_file_is(self):
        import nibabel

        affine = np.array([[0, -2, 0, 10], [1, 0, 0, 20], [0, 0, 3, 30], [0, 0, 0, 1.0]])
        image = nibabel.Nifti1Image(blob(), affine, dtype=np.int16)
        image.to_filename("scaled.nii.gz")
        loaded, expected = nibabel.load("scaled.nii.gz"), self.by_program("scaled.nii.gz", "--iso", 0)
        np.testing.assert_array_equal(firefly.render(loaded, **SMALL, iso=0).array, expected)
        for source in (image, nibabel.MGHImage(blob().astype("f4"), affine)):
            self.assert_bounds(firefly.render(source, **SMALL, iso=0), (-16, 21.5, 33), (4, 42, 63), 0.5)
