"""Exports and the add-on, in Blender with Cycles and its default view."""

import json
import math
import os
import re
import textwrap
import tomllib
import unittest
import zipfile

import numpy as np
from gltf_builder import paint
from harness import DATA, HERE, SIZE, HostCase, example, package, rig_of, run, view_of
from PIL import Image
from test_photos import ball, encoded
from test_products import product

ON_DARK = ("--background-color", "#1f2126")
VERSION = tuple(map(int, re.search(r"Blender (\d+)\.(\d+)", run("blender", "--version")).groups()))
TONE = "agx" if VERSION >= (4, 0) else "filmic"
FOR_BLENDER = ("--for", "blender", *(("--tone", TONE) if VERSION < (4, 0) else ()))
ADD_ON = f'rigs = install("{package("firefly_blender.zip")}")\n'


class Blender(HostCase):
    def blender(self, script):
        """Returns what the script leaves in `result`."""
        start = f"import sys, json\nsys.dont_write_bytecode = True\nsys.path.append('{HERE}')\nfrom in_blender import *\nresult = None\n"
        self.write("script.py", start + textwrap.dedent(script) + "\njson.dump(result, open('result.json', 'w'))")
        home = {
            "BLENDER_USER_RESOURCES": str(self.folder),
            "HOME": str(self.folder),
            "PWD": str(self.folder),
            "XDG_CONFIG_HOME": str(self.folder),
        }
        run(
            "blender",
            "-b",
            "--factory-startup",
            "--python-exit-code",
            1,
            "-P",
            "script.py",
            cwd=self.folder,
            env=os.environ | home,
        )
        return json.loads((self.folder / "result.json").read_text())

    def test_a_moving_glb_arrives_as_it_was_drawn(self):
        loop = ("--frames", 4, "--duration", 4, "-o", "f{frame}.png", "--set", "back.strength=0.5")
        plays_strengths = VERSION >= (4, 2)
        loop += ("--orbit",) if plays_strengths else ()
        self.export(self.model(), "--clay", "-o", "lit.glb", *FOR_BLENDER, *loop, command="fly")
        moving = self.blender("""
            start('lit.glb', keeps_world=True).frame_set(48)
            render()
            result = {lamp.name: bool(lamp.animation_data) for lamp in lamps()}
        """)
        self.assert_alike("Blender, glb", own="f0002.png")
        self.assertTrue(moving["Firefly key"] and "Firefly back 2" in moving, moving)
        self.assertTrue(all(moving.values()) or not plays_strengths, "in an orbit every light moves")

    @unittest.skipUnless(DATA, "FIREFLY_DATA is not set")
    def test_deep_folds_and_heaps_of_atoms_do_too(self):
        for model in (DATA / "anatomy/brain.ply", DATA / "molecules/1crn.pdb"):
            self.export(model, "--clay", "-o", "lit.glb", *FOR_BLENDER)
            self.blender("start('lit.glb', keeps_world=True)\nrender()")
            self.assert_alike(f"Blender, {model.stem} glb")

    def test_an_environment_does_too(self):
        self.export(self.model(), "--clay", "-o", "lit.hdr", "-o", "lit.glb", *FOR_BLENDER, *ON_DARK)
        self.blender("""
            scene = start('lit.glb')
            remove_lamps()
            scene.world = bpy.data.worlds.new('World')
            scene.world.use_nodes = True
            tree = scene.world.node_tree
            picture = tree.nodes.new('ShaderNodeTexEnvironment')
            picture.image = bpy.data.images.load('lit.hdr')
            tree.links.new(picture.outputs[0], tree.nodes['Background'].inputs[0])
            render()
        """)
        self.assert_alike("Blender, hdr", most_difference=5)  # Cycles bounces more sky off pure white

    def head(self):
        folder = DATA / "characters/head"
        return (
            folder / "head.glb",
            "--texture-base-color",
            folder / "color.jpg",
            "--texture-normal",
            folder / "normal.jpg",
        )

    @unittest.skipUnless(DATA, "FIREFLY_DATA is not set")
    def test_a_coloured_match_keeps_its_colours(self):
        self.export(*self.head(), "--match", DATA / "photos/rembrandt.jpg", "-o", "lit.glb", *FOR_BLENDER)
        self.blender("start('lit.glb', keeps_world=True)\nrender()")
        self.assert_alike("Blender, match")
        own, theirs = self.pixels("own.png"), self.pixels("theirs.png")
        colors = [picture[own[..., 3] == 255, :3].mean(0) for picture in (own, theirs)]
        np.testing.assert_allclose(*(color / color.sum() for color in colors), atol=0.015)

    def test_the_add_on_gives_the_rig_that_it_solved(self):
        model = self.model()
        report = self.export(model, "--clay", "-o", "lit.glb")
        lights = self.blender(
            ADD_ON
            + textwrap.dedent("""
            scene = start('lit.glb')
            remove_lamps()
            scene.view_settings.exposure = -1.5
            bpy.ops.firefly.light(settings='key.distance=far')
            result = [vars(light) for light in rigs[0].lights()]
            render()
        """)
        )
        rig = [
            (
                x["type"],
                np.negative(x["direction"]),
                np.multiply(x["color"], x["intensity"] / math.pi),
                x["size_degrees"],
                x["shadows"],
            )
            for x in lights
        ]
        self.export(
            model, "--clay", "--rig", self.write("rig.json", rig_of(rig, TONE, True)), *view_of(report["camera"])
        )
        self.assert_alike("Blender, add-on", most_difference=5)

    def test_rig_files_keep_points_areas_and_paths(self):
        model = self.model()
        for name, settings in (("point", "key-shape=disc"), ("box", "key-shape=box fill-shape=strip")):
            self.export(
                model,
                "--clay",
                "--goal",
                "calm",
                "--set",
                settings,
                "--set",
                "brightness=0.4",
                "--tone",
                "srgb",
                "-o",
                "rig.json",
                command="fly",
            )
            self.firefly("light", model, *SIZE, "--clay", "-o", "lit.glb")
            kinds = self.blender(
                ADD_ON
                + textwrap.dedent("""
                scene = start('lit.glb')
                remove_lamps()
                scene.view_settings.view_transform = 'Standard'
                scene.cycles.diffuse_bounces = 0
                bpy.ops.firefly.import_rig(filepath='rig.json')
                result = [[lamp.name, lamp.data.type, bool(lamp.animation_data)] for lamp in lamps()]
                render(samples=256)
            """)
            )
            self.assertIn(["Firefly key", "AREA" if name == "box" else "POINT", True], kinds)
            self.assert_alike(f"Blender, {name} rig")

    def test_a_studio_arrives_as_lamps_cards_and_a_world(self):
        stored = HERE.parent / "cli/stored/rig-4.json"
        model = self.write(
            "plain.glb", product(paint([0.3] * 3 + [1], metallicFactor=1, roughnessFactor=0.1), 60, True)
        )
        self.firefly("light", model, *SIZE, "--iterations", 0, "--for", "blender", "-o", "metal.glb")
        self.export(model, "--rig", stored, "--tone", "srgb")
        result = self.blender(
            ADD_ON
            + textwrap.dedent(f"""
            scene = start('metal.glb')
            remove_lamps()
            scene.view_settings.view_transform = 'Standard'
            own = lambda: sorted(item.name for item in scene.objects if 'firefly name' in item)
            rig = json.load(open('{stored}')) | {{'tone': 'srgb'}}
            json.dump(rig, open('rig.json', 'w'))
            for _ in range(2):
                bpy.ops.firefly.import_rig(filepath='rig.json')
            result = [own(), len([image for image in bpy.data.images if 'panorama' in image.name])]
            render(samples=32)
            bpy.ops.firefly.light(goal='product', settings='iterations=4 left.strength=1')
            result.append(own())
            bpy.ops.firefly.light(goal='headlight')
            result.append(own())
        """)
        )
        self.assertEqual(result[:2], [["Firefly back", "Firefly card", "Firefly key"], 1])
        self.assertLess({"Firefly card", "Firefly card 2", "Firefly key"}, set(result[2]))
        self.assertEqual(result[3], ["Firefly key"])
        self.assert_alike("Blender, studio", most_difference=2, least_correlation=0.95)

    def test_running_it_again_updates_and_spares_the_users_things(self):
        photo = Image.fromarray(encoded(ball(np.array([0.8, 0, 0.6]))[0])).rotate(90, expand=True)
        exif = photo.getexif()
        exif[274] = 6
        photo.save(self.folder / "turned.jpg", exif=exif)
        self.write("wrong.json", {"format": "firefly-rig", "version": 1, "lights": [{"role": "kee"}]})
        result = self.blender(
            ADD_ON
            + example("blender", page="blender")
            + textwrap.dedent("""
            names = lambda: [lamp.name for lamp in lamps()]
            key, scene = bpy.data.objects['Firefly key'], bpy.context.scene
            result = {'first': names(), 'dim': key.data.energy, 'undo': 'UNDO' in bpy.ops.firefly.light.bl_options}
            places = []
            for frame in (1, 73, 145):
                scene.frame_set(frame)
                places.append(key.location[:])
            nodes = len(scene.world.node_tree.nodes)
            bpy.data.objects.remove(bpy.data.objects['Light'])
            bpy.ops.firefly.light(moving=True)
            result |= {'places': places, 'again': names(), 'bright': key.data.energy, 'nodes': len(scene.world.node_tree.nodes) - nodes}
            bpy.data.objects['Firefly fill'].name = 'Mine'
            bpy.data.objects['Cube'].scale.z = 2  # or its outline would pass for the ball's
            bpy.ops.firefly.light(photo='turned.jpg', moving=False)
            result |= {'matched': names(), 'side': (scene.camera.matrix_world.inverted() @ key.location).x, 'still': not key.animation_data}
            try:
                bpy.ops.firefly.import_rig(filepath='wrong.json')
            except RuntimeError as error:
                result['error'] = str(error)
        """)
        )
        own = ["Firefly fill", "Firefly key"]
        first, again, matched = (
            [name for name in result[key] if "back" not in name] for key in ("first", "again", "matched")
        )
        self.assertEqual((first, again, result["nodes"]), ([*own, "Light"], own, 0))
        self.assertGreater(result["bright"], 1.2 * result["dim"])
        np.testing.assert_allclose(result["places"][0], result["places"][2], atol=1e-3)
        self.assertGreater(math.dist(*result["places"][:2]), 1)
        self.assertEqual(matched, [*own, "Mine"])
        self.assertTrue(result["side"] > 2 and result["still"] and result["undo"], result)
        self.assertIn('unknown role "kee"', result["error"])

    def test_every_goal_works_and_a_failure_changes_nothing(self):
        self.firefly(
            "light", self.lumps(), "--iterations", 0, "--set", "softness=11", "--for", "blender", "-o", "lit.glb"
        )
        result = self.blender(
            ADD_ON
            + textwrap.dedent("""
            add_on, scene = sys.modules[MODULE], start('lit.glb')
            result = {'angle': bpy.data.objects['Firefly key'].data.angle, 'failures': [], 'keys': []}

            def fail(*arguments):
                raise RuntimeError('no sky')

            def try_in_vain():
                studio, before = add_on.studio, contents()
                working, studio.sky_of = studio.sky_of, fail
                try:
                    bpy.ops.firefly.light(goal='soft', moving=True, settings='iterations=1')
                except RuntimeError as error:
                    result['failures'].append([str(error).strip(), before == contents()])
                studio.sky_of = working

            try_in_vain()
            for goal in add_on.names('goal'):
                for moving in (True, False):
                    bpy.ops.firefly.light(goal=goal, moving=moving, settings='iterations=1')
                    result['keys'].append([lamp.name for lamp in lamps() if 'key' in lamp.name])
            result['world'] = add_on.scene.world_color(scene.world).tolist()
            bpy.ops.firefly.light(moving=True, settings='iterations=1')
            try_in_vain()
            before = contents()
            bpy.ops.firefly.light(moving=True, settings='iterations=1')
            result['counts'] = [{kind: len(names) for kind, names in x['names'].items()} for x in (before, contents())]
            result['actions'] = [action.users for action in bpy.data.actions]
        """)
        )
        self.assertAlmostEqual(math.degrees(result["angle"]), 22, places=2)
        self.assertEqual(result["failures"], [["Error: no sky", True]] * 2)
        self.assertEqual({tuple(names) for names in result["keys"]}, {("Firefly key",)})
        self.assertEqual(result["world"], [0, 0, 0])
        self.assertEqual(*result["counts"])
        self.assertTrue(result["actions"] and all(result["actions"]), result["actions"])

    def test_imported_paint_and_gloss_are_read(self):
        source = product(paint([0.6, 0.1, 0.05, 1], metallicFactor=0, roughnessFactor=0.3), 60, True)
        self.export(self.write("red.glb", source), *FOR_BLENDER, "-o", "lit.glb")
        color, roughness = self.blender(
            ADD_ON
            + textwrap.dedent("""
            start('lit.glb', keeps_world=True)
            render()
            material = next(item for item in bpy.data.objects if item.type == 'MESH').active_material
            found = sys.modules[MODULE].materials.surface_of(material).material
            result = [list(found.color), found.roughness]
        """)
        )
        self.assert_alike("Blender, red gloss")
        np.testing.assert_allclose([*color, roughness], [0.6, 0.1, 0.05, 0.3], atol=1e-3)

    @unittest.skipIf(VERSION < (4, 2), "extensions came with Blender 4.2")
    def test_it_is_a_valid_extension(self):
        home = os.environ | {"HOME": str(self.folder)}
        run("blender", "--command", "extension", "validate", package("firefly_blender.zip"), env=home)
        with zipfile.ZipFile(package("firefly_blender.zip")) as archive:
            manifest = tomllib.loads(archive.read("firefly_blender/blender_manifest.toml").decode())
        self.assertEqual(manifest["version"], self.firefly("--version").stdout.split()[1])

    @unittest.skipIf(VERSION < (5, 0), "the ACES views came with Blender 5")
    def test_each_view_is_solved_for(self):
        views = {"agx": "AgX", "aces-1": "ACES 1.3", "aces-2": "ACES 2.0", "neutral": "Khronos PBR Neutral"}
        model = self.write(
            "red.glb", product(paint([0.6, 0.1, 0.05, 1], metallicFactor=0, roughnessFactor=0.3), 60, True)
        )
        self.export(model, "-o", "lit.glb")
        self.blender(
            ADD_ON
            + textwrap.dedent(f"""
            scene = start('lit.glb')
            for tone, scene.view_settings.view_transform in {views}.items():
                bpy.ops.firefly.light(goal='headlight')
                render(f'{{tone}}.png')
        """)
        )
        for tone, view in views.items():
            self.export(model, "--goal", "headlight", "--tone", tone)
            self.assert_alike(f"Blender, {view}", theirs=f"{tone}.png", most_difference=2)

    @unittest.skipIf(VERSION < (4, 5), "a lamp's exposure and temperature came with Blender 4.5")
    def test_a_lamps_exposure_and_temperature_count(self):
        plain, exposed, warm, own = self.blender(
            ADD_ON
            + textwrap.dedent("""
            lamp, result = bpy.data.objects['Light'].data, []
            for lamp.energy, lamp.exposure, lamp.use_temperature in ((400, 0, False), (100, 2, False), (400, 0, True)):
                lamp.temperature = 1500
                bpy.ops.firefly.light(goal='headlight')
                key = bpy.data.objects['Firefly key'].data
                result.append(key.energy * 2**key.exposure)
                own, key.exposure = key.exposure, 3
            result.append(own)
        """)
        )
        self.assertAlmostEqual(exposed / plain, 1, places=3)
        self.assertNotAlmostEqual(warm / plain, 1, places=3)
        self.assertEqual(own, 0)

    def test_a_match_in_the_default_world_has_the_command_lines_balance(self):
        self.write("ball.png", encoded(ball(np.array([0.7, 0.4, 0.6]))[0]))
        given = ("--match", "ball.png", "--clay")
        self.firefly("light", self.lumps(), "--iterations", 0, "--clay", "-o", "lit.glb")
        expected = self.report("light", "lumps.obj", *given, *FOR_BLENDER)["lights"]
        key, fill = self.blender(
            ADD_ON
            + textwrap.dedent("""
            start('lit.glb', keeps_world=True)
            bpy.ops.firefly.light(photo='ball.png')
            result = [light.intensity for light in rigs[0].lights()[:2]]
        """)
        )
        self.assertGreater(key / fill, 0.7 * expected[0]["intensity"] / expected[1]["intensity"])
