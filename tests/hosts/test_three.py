"""Exports, the npm package and the demo, in Chromium."""

import base64
import functools
import json
import math
import shutil

import numpy as np
from harness import HERE, ROOT, SIDE, HostCase, example, lasting_folder, package, rig_of, run, view_of
from test_photos import ball, encoded
from test_viewer import lean

TOOLS = ROOT / "hosts/three"
START = f"""
import * as THREE from "three";
import {{ GLTFLoader }} from "three/addons/loaders/GLTFLoader.js";
const gltf = await new GLTFLoader().loadAsync("/lit.glb");
const [scene, model, camera] = [new THREE.Scene().add(gltf.scene), gltf.scene, gltf.cameras[0]];
const renderer = new THREE.WebGLRenderer({{ alpha: true, antialias: true }});
renderer.setSize({SIDE}, {SIDE});
const draw = () => (renderer.render(scene, camera), renderer.domElement.toDataURL().split(",")[1]);
const lampsIn = (root) => root.getObjectsByProperty("isLight", true).filter((lamp) => lamp.visible);
const darken = () => lampsIn(model).forEach((lamp) => lamp.removeFromParent());
const frames = async (done) => {{ while (!done()) await new Promise((next) => setTimeout(next, 20)); }};
"""


@functools.cache
def site():
    folder = lasting_folder()
    (folder / "package.json").write_text('{"type": "module"}')
    run("npm", "install", "--offline", "--no-audit", "--legacy-peer-deps", package("firefly-three-*.tgz"), cwd=folder)
    for name in ("three", "@types"):
        (folder / "node_modules" / name).symlink_to(TOOLS / "node_modules" / name)
    return folder


class Three(HostCase):
    def browse(self, script):
        shutil.copy(self.folder / "lit.glb", site())
        (site() / "script.js").write_text(START + script)
        result = json.loads(run("node", HERE / "in_chromium.js", TOOLS, site(), "script.js"))
        self.write("theirs.png", base64.b64decode(result.pop("picture", "")))
        return result

    def test_a_moving_glb_arrives_as_it_was_drawn(self):
        self.export(
            self.model(), "--clay", "-o", "lit.glb", "--frames", 4, "--duration", 4, "-o", "f{frame}.png", command="fly"
        )
        self.browse("""
            const mixer = new THREE.AnimationMixer(model);
            mixer.clipAction(gltf.animations[0]).play();
            mixer.setTime(2);
            export const result = { picture: draw() };
        """)
        self.assert_alike("three.js, glb", own="f0002.png")

    def test_the_package_gives_the_rig_that_it_solved(self):
        model = self.model()
        camera = self.export(model, "--clay", "-o", "lit.glb")["camera"]
        result = self.browse(
            "darken();\n"
            + example("js")
            + """
            const key = lampsIn(firefly)[0], start = key.position.clone();
            firefly.tail = 0.3;
            await frames(() => key.position.distanceTo(start) > 0.05 * start.length());
            const tail = firefly.children[0].visible;
            renderer.setAnimationLoop(null);
            const error = await firefly.setGoal({ goal: "dramtic" }).catch(({ message }) => message);
            await firefly.setGoal({ moving: false });
            await firefly.snap();
            const describe = (lamp) => [lamp.target?.position.toArray(), lamp.color.toArray(), lamp.intensity, lamp.castShadow];
            export const result = { picture: draw(), lights: lampsIn(firefly).map(describe), tail, error };
        """
        )
        rig = [
            (
                "directional" if way else "ambient",
                np.negative(way or [0.0, 1, 0]),
                np.multiply(color, intensity / math.pi),
                3,
                casts,
            )
            for way, color, intensity, casts in result["lights"]
        ]
        self.export(model, "--clay", "--rig", self.write("rig.json", rig_of(rig, "srgb")), *view_of(camera))
        self.assert_alike("three.js, package")
        self.assertTrue(result["tail"] and "did you mean" in result["error"], result)

    def test_a_stage_plays_from_its_export_and_live(self):
        self.firefly(
            "stage", ROOT / "examples/stage.json", "--duration", 2, "--resolution", f"{SIDE},{SIDE}", "-o", "lit.glb"
        )
        names = [
            character["name"] for character in json.loads((ROOT / "examples/stage.json").read_text())["characters"]
        ]
        result = self.browse(f"""
            import {{ FireflyStage }} from "firefly-three";
            const cast = {json.dumps(names)}.map((name) => model.getObjectByName(name));
            const mixer = new THREE.AnimationMixer(model), before = cast[0].position.clone();
            mixer.clipAction(gltf.animations[0]).play();
            mixer.setTime(1.9);
            const walked = cast[0].position.distanceTo(before), level = cast[0].parent;
            darken();
            cast.forEach((each) => scene.attach(each));
            const actors = cast.map((each) => ({{ head: each.getObjectByProperty("name", each.getObjectsByProperty("isObject3D", true).find(({{ name }}) => name.startsWith("head")).name) }}));
            const stage = new FireflyStage({{ renderer, scene, camera, level, actors, budget: 6, settings: {{ tension: 0.3 }} }});
            await stage.ready;
            export const result = {{ picture: draw(), walked, lit: lampsIn(stage).filter((lamp) => lamp.intensity > 0).length }};
        """)
        self.assertTrue(result["walked"] > 0.3 and 3 <= result["lit"] <= 6, result)
        self.assertTrue(0.01 < (self.pixels("theirs.png")[..., 0] > 90).mean() < 0.6)

    def test_the_package_is_small_and_typed(self):
        self.assertLess(package("firefly-three-*.tgz").stat().st_size, 195_000)  # the aim is 150 KB
        given = 'import * as THREE from "three";\ndeclare const renderer: THREE.WebGLRenderer, scene: THREE.Scene, camera: THREE.Camera, model: THREE.Mesh;\n'
        (site() / "example.ts").write_text(given + example("js"))
        run(
            TOOLS / "node_modules/.bin/tsc",
            "--noEmit",
            "--strict",
            "--skipLibCheck",
            "--module",
            "nodenext",
            "example.ts",
            cwd=site(),
        )

    def test_the_demo_takes_a_model_and_a_photo(self):
        self.firefly("light", self.lumps(), "-o", "<b>lumps.glb")
        names = [
            "<b>lumps.glb",
            *(
                self.write(name, encoded(ball(np.array([side, 0, 0.6]))[0]))
                for name, side in (("left.png", -0.8), ("right.png", 0.8))
            ),
        ]
        said = json.loads(
            run(
                "node",
                HERE / "in_chromium.js",
                TOOLS,
                TOOLS,
                "demo",
                *(self.folder / name for name in [*names, self.write("notes.txt", "x")]),
            )
        )
        self.assertEqual(said[:3], names)
        self.assertRegex(said[3], "notes.txt: .")
        left, right = (lean(self.pixels(f"{name}.shot.png")[80:, :, :3]) for name in names[1:])
        self.assertTrue(left < -10 and right > 10, (left, right))
