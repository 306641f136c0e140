"""Exports and the add-on, in Blender with Cycles."""

import json
import math
import os
import textwrap
import unittest

import numpy as np
from gltf_builder import paint
from harness import DATA, HERE, SIZE, HostCase, example, package, rig_of, run, view_of
from PIL import Image
from test_photos import ball, encoded
from test_products import product

ON_DARK = ("--background-color", "#1f2126")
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
        self.export(
            self.model(),
            "--clay",
            "-o",
            "lit.glb",
            "--for",
            "blender",
            "--frames",
            4,
            "-o",
            "f{frame}.png",
            "--duration",
            4,
            command="fly",
        )
        self.blender("start('lit.glb').frame_set(48)\nrender()")
        self.assert_alike("Blender, glb", own="f0002.png")

    @unittest.skipUnless(DATA, "FIREFLY_DATA is not set")
    def test_deep_folds_and_heaps_of_atoms_do_too(self):
        for model in (DATA / "anatomy/brain.ply", DATA / "molecules/1crn.pdb"):
            self.export(model, "--clay", "-o", "lit.glb", "--for", "blender")
            self.blender("start('lit.glb')\nrender()")
            self.assert_alike(f"Blender, {model.stem} glb")

    def test_an_environment_does_too(self):
        self.export(self.model(), "--clay", "-o", "lit.hdr", "-o", "lit.glb", "--for", "blender", *ON_DARK)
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
        self.export(*self.head(), "--match", DATA / "photos/rembrandt.jpg", "-o", "lit.glb", "--for", "blender")
        self.blender("start('lit.glb')\nrender()")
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
            model, "--clay", "--rig", self.write("rig.json", rig_of(rig, "filmic", True)), *view_of(report["camera"])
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
                render()
            """)
            )
            self.assertIn(["Firefly key", "AREA" if name == "box" else "POINT", True], kinds)
            self.assert_alike(f"Blender, {name} rig")

    def test_a_studio_arrives_as_lamps_cards_and_a_world(self):
        stored = HERE.parent / "cli/stored/rig-4.json"
        model = self.write(
            "plain.glb", product(paint([0.3] * 3 + [1], metallicFactor=1, roughnessFactor=0.1), 60, True)
        )
        self.firefly("light", model, *SIZE, "--iterations", 0, "-o", "metal.glb")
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
            + example("blender")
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
            bpy.ops.firefly.light(photo='turned.jpg', moving=False)
            result |= {'matched': names(), 'side': (scene.camera.matrix_world.inverted() @ key.location).x, 'still': not key.animation_data}
            try:
                bpy.ops.firefly.import_rig(filepath='wrong.json')
            except RuntimeError as error:
                result['error'] = str(error)
        """)
        )
        own = ["Firefly fill", "Firefly key"]
        first, again = ([name for name in result[key] if "back" not in name] for key in ("first", "again"))
        self.assertEqual((first, again, result["nodes"]), ([*own, "Light"], own, 0))
        self.assertGreater(result["bright"], 1.2 * result["dim"])
        np.testing.assert_allclose(result["places"][0], result["places"][2], atol=1e-3)
        self.assertGreater(math.dist(*result["places"][:2]), 1)
        self.assertEqual(result["matched"], ["Firefly fill", "Firefly key", "Mine"])
        self.assertTrue(result["side"] > 2 and result["still"] and result["undo"], result)
        self.assertIn('unknown role "kee"', result["error"])
