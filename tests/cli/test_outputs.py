"""Pictures and films as files; batches; and outputs that appear whole or not at all."""

import json
import os
import re
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
from gltf_builder import Gltf, paint
from PIL import Image
from support import CUBE_POINTS, CUBE_TRIANGLES, FIREFLY, QUICK, SMALL, Case, hue_of, stl_bytes

FILM = ("--frames", 6, "--frame-rate", 10, "--tail", 0, *QUICK)
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def family_of(pid):
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [pid, *(member for child in children for member in family_of(int(child)))]


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


class Formats(Case):
    def probe(self, name):
        command = ["ffprobe", "-v", "error", "-count_frames", "-show_streams", "-of", "json", name]
        return json.loads(subprocess.run(command, cwd=self.folder, capture_output=True, check=True).stdout)["streams"][
            0
        ]

    def test_stills_agree(self):
        names = {"a.png": "PNG", "a.JPG": "JPEG", "a.webp": "WEBP", "a.gif": "GIF", "a.tif": "TIFF"}
        self.firefly("light", self.lumps(), *QUICK, *(part for name in names for part in ("-o", name)))
        for name, kind in names.items():
            with self.subTest(name), Image.open(self.folder / name) as picture:
                self.assertEqual(picture.format, kind)
                self.assertLess(np.abs(np.asarray(picture.convert("RGB")) - self.pixels("a.png")).mean(), 2.5)

    def test_print_is_deep_tagged_and_sized(self):
        self.firefly("light", self.lumps(), "--resolution", "6100,40", "--dpi", 600, "-o", "a.png", "-o", "a.tif")
        for name in ("a.png", "a.tif"):
            with self.subTest(name), Image.open(self.folder / name) as picture:
                self.assertEqual(picture.size, (6100, 40))
                self.assertAlmostEqual(float(picture.info["dpi"][0]), 600, delta=0.1)
                self.assertTrue("srgb" in picture.info or b"sRGB" in picture.info["icc_profile"].replace(b"\0", b""))
                self.assertRegex(self.probe(name)["pix_fmt"], "rgb48")

    def test_films_hold_exactly_one_loop(self):
        self.firefly("fly", self.lumps(), *FILM, "-o", "a.mp4", "-o", "a.gif", "-o", "a.webp", "-o", "f{frame}.png")
        stream = self.probe("a.mp4")
        self.assertEqual([stream[key] for key in ("codec_name", "pix_fmt", "nb_read_frames")], ["h264", "yuv420p", "6"])
        tags = [stream.get(f"color_{key}") for key in ("range", "space", "primaries", "transfer")]
        self.assertEqual(tags, ["tv", "bt709", "bt709", "iec61966-2-1"])
        frames = np.array([self.pixels(f"f{frame:04}.png") for frame in range(6)])
        steps = np.abs(frames - np.roll(frames, 1, 0)).mean((1, 2, 3))
        self.assertLess(steps.max(), 3 * steps.min())
        for name in ("a.gif", "a.webp"):
            with self.subTest(name), Image.open(self.folder / name) as film:
                self.assertEqual((film.n_frames, film.info["loop"]), (6, 0))
                for frame in range(6):
                    film.seek(frame)
                    errors = np.abs(frames - np.asarray(film.convert("RGB"))).mean((1, 2, 3))
                    self.assertEqual((errors.argmin(), film.info["duration"]), (frame, 100))

    def test_mp4_takes_odd_sizes_and_any_name(self):
        for size, name in (("33,20", "-i x;$(y).mp4"), ("20,33", "http:a%d.mp4")):
            self.firefly("fly", self.lumps(), *FILM, "--resolution", size, f"--output={name}")
            self.assertEqual(self.probe(f"file:{name}")["nb_read_frames"], "6")


class Safety(Case):
    def assert_untouched(self, *names):
        self.assertEqual(self.files(), sorted(names))
        for name in names:
            if name.startswith("old."):
                self.assertEqual((self.folder / name).read_text(), "earlier")

    def test_a_bad_model_leaves_earlier_output(self):
        self.write("old.png", "earlier")
        self.write("empty.obj", "")
        self.write("broken.obj", "v 0 0 0\nf 1 2 3\n")
        for name, cause in (
            ("missing.obj", "No such file"),
            ("empty.obj", "empty"),
            ("broken.obj", "line 2"),
            (".", "a folder"),
        ):
            self.assert_refused(["light", name, "-o", "old.png"], name, cause)
        self.assert_untouched("broken.obj", "empty.obj", "old.png")

    def test_a_full_disk_leaves_earlier_output(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (900, 900))

        for name, options in (("old.png", QUICK), ("old.mp4", FILM), ("old.json", FILM)):
            self.assert_refused(
                ["fly", self.lumps(), *options, "-o", self.write(name, "earlier")], name, preexec_fn=limit
            )
        self.assert_untouched("lumps.obj", "old.png", "old.mp4", "old.json")

    def test_a_dying_or_missing_ffmpeg_fails_every_output(self):
        fake = self.folder / self.write(
            "ffmpeg", '#!/bin/sh\nfor last; do :; done\necho half > "${last#file:}"\nkill -9 $$\n'
        )
        fake.chmod(0o755)
        arguments = ["fly", self.lumps(), *FILM, "-o", self.write("old.mp4", "earlier"), "-o", "rig.json"]
        self.assert_refused(arguments, "old.mp4", "ffmpeg failed", env=os.environ | {"PATH": str(self.folder)})
        self.assert_refused(arguments, "need ffmpeg", env=os.environ | {"PATH": "/nonexistent"})
        self.assert_untouched("ffmpeg", "lumps.obj", "old.mp4")

    def fake_ffmpeg(self, script):
        (self.folder / self.write("ffmpeg", f"#!/bin/sh\nfor last; do :; done\n{script}\n")).chmod(0o755)
        return os.environ | {"PATH": f"{self.folder}:{os.environ['PATH']}"}

    def test_an_ffmpeg_that_writes_no_film_has_failed(self):
        arguments = ["fly", self.lumps(), *FILM, "-o", self.write("old.mp4", "earlier")]
        for script in ("", ': > "${last#file:}"', 'echo this is no film > "${last#file:}"'):
            self.assert_refused(arguments, "wrote no film", env=self.fake_ffmpeg(f"cat > /dev/null\n{script}"))
        self.assert_untouched("ffmpeg", "lumps.obj", "old.mp4")

    def test_a_kill_ends_every_process_and_leaves_no_draft(self):
        environment = self.fake_ffmpeg(': > "${last#file:}"\nexec sleep 300')
        command = [FIREFLY, "fly", self.lumps(), *QUICK, "--frames", "9999", "-o", self.write("old.mp4", "earlier")]
        for kills_all in (False, True):
            with subprocess.Popen(command, cwd=self.folder, env=environment) as run:
                wait_until(lambda: list(self.folder.glob(".firefly-*/old.mp4")))
                family = family_of(run.pid)
                self.assertEqual(len(family), 4)  # with the cleaner, the worker and ffmpeg
                self.firefly("goals", "even", "-o", "goal.json")
                self.assertTrue(list(self.folder.glob(".firefly-*/old.mp4")))
                if kills_all:
                    os.kill(family[1], signal.SIGKILL)
                run.kill()
            wait_until(lambda pids=family: all(map(has_ended, pids)))
            if kills_all:
                self.firefly("goals", "even", "-o", "goal.json")
            self.assert_untouched("ffmpeg", "goal.json", "lumps.obj", "old.mp4")

    def test_a_place_that_is_lost_during_the_run_fails_every_output(self):
        environment = self.fake_ffmpeg('cat > /dev/null\nmkdir new.mp4\necho "....ftyp...." > "${last#file:}"')
        arguments = ["fly", self.lumps(), *FILM, "-o", self.write("old.png", "earlier"), "-o", "a.png", "-o", "new.mp4"]
        self.assert_refused(arguments, "new.mp4", "folder", env=environment)
        self.assert_untouched("ffmpeg", "lumps.obj", "new.mp4", "old.png")

    def test_a_write_protected_file_stays(self):
        for name, option, pattern in (("old.json", "--report", "old.json"), ("old.0003.png", "-o", "old.{frame}.png")):
            (self.folder / self.write(name, "earlier")).chmod(0o444)
            self.assert_refused(["fly", self.lumps(), *FILM, "-o", "a.png", option, pattern], name, "write-protected")
        self.assert_untouched("lumps.obj", "old.json", "old.0003.png")

    def test_an_interrupt_leaves_nothing_behind(self):
        command = [
            FIREFLY,
            "fly",
            self.lumps(),
            "--frames",
            "99999",
            "-o",
            self.write("old.mp4", "earlier"),
            "-o",
            "{frame}.png",
        ]
        for number in (signal.SIGINT, signal.SIGTERM):
            with subprocess.Popen(
                command, cwd=self.folder, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
            ) as run:
                while run.poll() is None and not list(self.folder.glob(".firefly-*/*.png")):
                    time.sleep(0.02)
                run.send_signal(number)
            self.assertEqual(run.returncode, -number)
            self.assert_untouched("lumps.obj", "old.mp4")

    def test_no_input_is_replaced(self):
        self.write("skin.png", np.zeros((2, 2, 3), np.uint8))
        self.write("a.mtl", "newmtl a\nmap_Kd skin.png\n")
        self.write("a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        (self.folder / "link.png").symlink_to("skin.png")
        self.firefly("light", "a.obj", *QUICK, "-o", "rig.json")
        for more in (
            ["-o", "skin.png"],
            ["-o", "link.png"],
            ["--report", "./a.obj"],
            ["--rig", "rig.json", "-o", "rig.json"],
        ):
            self.assert_refused(["light", "a.obj", *more], "would replace an input")

    def test_names_from_files_stay_text(self):
        self.write("a.obj", "o \x1b[2Jevil\x07\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        self.assertIn("\\x1b[2Jevil\\x07", self.firefly("info", "a.obj").stdout)
        self.assertEqual(self.report("info", "a.obj")["names"], ["\x1b[2Jevil\x07"])
        self.assert_refused(["info", "two\nlines.obj"], "two\\x0alines.obj")


class Batches(Case):
    def test_one_bad_file_does_not_stop_the_others(self):
        models = [self.lumps("a.obj"), self.write("b.stl", "solid"), self.lumps("c{frame}.v2.obj")]
        done = self.firefly("light", *models, *QUICK, "-o", "{model}.png", "--report", "{model}/report.json", status=1)
        self.assertIn("1 of 3 models failed", done.stderr)
        self.assertLessEqual({"a.png", "a/report.json", "c{frame}.v2.png"}, set(self.files()))
        self.assertFalse({"b.png", "b"} & set(self.files()))

    def cards(self, name, *variants):
        """A red card, whose variants are green, blue and yellow."""
        gltf = Gltf()
        mappings = [
            {"material": gltf.add("materials", **paint(color)), "variants": [index]}
            for index, color in enumerate([(0, 1, 0, 1), (0, 0, 1, 1), (1, 1, 0, 1)][: len(variants)])
        ]
        gltf.node(mesh=gltf.card(paint((1, 0, 0, 1)), extensions={"KHR_materials_variants": {"mappings": mappings}}))
        gltf.root["extensions"] = {"KHR_materials_variants": {"variants": [{"name": x} for x in variants]}}
        return self.write(name, gltf.binary())

    def test_each_variant_gets_its_picture_from_one_camera(self):
        command = ("light", self.cards("a.glb", "Moss", "Navy", "Sun"), *QUICK, "--variant", "Sun", "--variant", "Moss")
        self.assert_refused([*command, "-o", "a.png"], "Sun and Moss", "put {variant}", status=2)
        self.firefly(*command, "-o", "{variant}.png", "--report", "{variant}.json")
        self.assertEqual(self.files(), ["Moss.json", "Moss.png", "Sun.json", "Sun.png", "a.glb"])
        self.assertEqual([hue_of(self.pixels(f"{name}.png")[32, 32]) for name in ("Moss", "Sun")], ["g", "rg"])
        moss, sun = (json.loads((self.folder / f"{name}.json").read_text()) for name in ("Moss", "Sun"))
        self.assertEqual((moss["variant"], moss["camera"]), ("Moss", sun["camera"]))
        done = self.firefly(*command, "--variant", "Teal", "-o", "{variant}.png", status=1)
        self.assertIn("1 of 3 variants failed", done.stderr)

    def test_all_variants_of_all_models_stay_in_their_folder(self):
        models = self.cards("a.glb", "Moss", "../{model}"), self.cards("b.glb")
        self.firefly("light", *models, *QUICK, "--variant", "all", "-o", "out/{variant}/{model}.png")
        hues = {name: hue_of(self.pixels(name)[32, 32]) for name in self.files() if name.endswith(".png")}
        self.assertEqual(hues, {"out/Moss/a.png": "g", "out/___{model}/a.png": "b", "out/default/b.png": "r"})
        self.assert_refused(["light", "b.glb", "--variant", "all"], "--variant has no effect", status=2)

    def test_a_placeholder_is_never_left_in_a_name_by_mistake(self):
        for name, word in (("{modle}", '"{model}"?'), ("{goal}", "{frame}"), ("{frame:3}", "unknown")):
            self.assert_refused(["light", "-o", name + ".png"], word, status=2)
        self.assert_refused(["light", "--report", "{variant}.json"], "needs --variant", status=2)
        self.lumps("{old}/a.obj")
        self.firefly("light", self.lumps("{copy}.obj"), *QUICK, "-o", "{old}/{copy}.png")
        self.assertIn("{old}/{copy}.png", self.files())

    def test_a_text_that_is_overruled_gets_a_warning(self):
        for first, said in (
            ("rim", "firefly: warning: --goal takes one value, so only the last is used\n"),
            ("even", ""),
        ):
            done = self.firefly("light", *QUICK, "--goal", first, "--goal", "even", "--report", "-")
            self.assertEqual((json.loads(done.stdout)["goal"], done.stderr), ("even", said))

    def test_a_missing_folder_is_reported_once(self):
        models = self.lumps("a.obj"), self.lumps("b.obj")
        self.assert_refused(["light", *models, *QUICK, "-o", "out dir/{model}.png"], "/out dir does not exist")

    def test_a_folder_of_models_gets_a_hint(self):
        self.lumps("meshes/a.obj")
        self.assert_refused(["light", "meshes/"], "give meshes/*")

    def test_no_file_that_any_model_names_is_replaced(self):
        self.write("skin.png", np.zeros((2, 2, 3), np.uint8))
        skin = (self.folder / "skin.png").read_bytes()
        self.write("b.mtl", "newmtl b\nmap_Kd ./SKIN.png\n")
        self.write("b.obj", "mtllib b.mtl\nusemtl b\n" + TRIANGLE)
        self.write("broken.obj", "mtllib b.mtl\nusemtl b\nf 1 2 3\n")
        (self.folder / "soft.png").symlink_to("skin.png")
        (self.folder / "hard.png").hardlink_to(self.folder / "skin.png")
        for name in ("skin", "soft", "hard"):
            self.write(f"{name}.obj", TRIANGLE)
        for models in (("skin", "b"), ("b", "skin"), ("soft", "b"), ("hard", "b"), ("skin", "broken")):
            self.write("b.png", "earlier")
            done = self.firefly("light", *(f"{x}.obj" for x in models), *QUICK, "-o", "{model}.png", status=1)
            self.assertRegex(done.stderr, r"(skin|hard)\.png: it would replace an input")
            self.assertEqual({(self.folder / f"{x}.png").read_bytes() for x in ("skin", "soft", "hard")}, {skin})
            self.assertEqual((self.folder / "b.png").read_bytes() == b"earlier", "b" not in models)
        self.write("skipped.mtl", "newmtl b\nmap_Ka skin.png\n")
        self.write("skipped.obj", "mtllib skipped.mtl\nusemtl b\n" + TRIANGLE)
        self.firefly("light", "skipped.obj", *QUICK, "-o", "skin.png", status=1)
        stage = {"format": "firefly-stage", "version": 1, "camera": [{"position": [0, 1, 4], "target": [0, 0, 0]}]}
        self.write("skin.json", stage | {"level": {"model": "soft.obj"}})
        for fault in ({}, {"budgte": 1}):
            self.write("other.json", stage | {"level": {"model": "b.obj"}} | fault)
            self.firefly("stage", "skin.json", "other.json", "--frames", 1, *SMALL, "-o", "{model}.png", status=1)
            self.assertEqual((self.folder / "skin.png").read_bytes(), skin)

    def test_two_outputs_never_share_a_name(self):
        models = [self.lumps("a/x.obj"), self.lumps("b/x.obj")]
        self.assert_refused(["light", *models, "-o", "x.png"], "put {model}", status=2)
        self.assert_refused(["light", *models, "-o", "{model}.png"], "a/x.obj and b/x.obj", status=2)
        self.assert_refused(["light", models[0], "-o", "x.json", "--report", "./x.json"], "twice", status=2)
        self.assert_refused(["fly", models[0], "-o", "{frame}.png", "-o", "0001.png"], "same name")

    def test_the_gnu_parallel_recipe(self):
        """As in docs/commands.md, with ":" for this machine as the only host."""
        self.write("hosts.txt", ":\n")
        names = [self.lumps("models/a b.obj"), self.lumps("models/it's $HOME.obj")]
        names.append(self.write("models/a b.stl", stl_bytes(CUBE_POINTS, CUBE_TRIANGLES)))
        self.write("models/notes.png", "no model")
        manual = (Path(__file__).parents[2] / "docs/commands.md").read_text()
        recipe = re.search(r"```sh\n(find .*?)\n```", manual, re.DOTALL)[1] + " --resolution 64,64"
        self.assertIsNotNone(shutil.which("parallel"))
        path = os.path.dirname(FIREFLY) + os.pathsep + os.environ["PATH"]
        environment = os.environ | {"PATH": path, "HOME": str(self.folder)}
        subprocess.run(recipe, shell=True, cwd=self.folder, env=environment, check=True, capture_output=True)
        self.assertLessEqual({*names, *(name + ".png" for name in names)}, set(self.files()))
