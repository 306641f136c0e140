"""Exports and the npm package, in three.js."""

import base64
import functools
import itertools
import json
import shutil

import numpy as np
from chromium import TOOLS, drive, served
from gltf_builder import Gltf, paint
from harness import ROOT, SIDE, HostCase, example, package, run, view_of
from support import lumps
from test_device import lightness

IMPORTS = {
    "three": "./node_modules/three/build/three.module.js",
    "three/webgpu": "./node_modules/three/build/three.webgpu.js",
    "three/tsl": "./node_modules/three/build/three.tsl.js",
    "three/addons/": "./node_modules/three/examples/jsm/",
    "firefly-three": "./node_modules/firefly-three/dist/index.js",
}
START = f"""
import * as THREE from "three";
import {{ GLTFLoader }} from "three/addons/loaders/GLTFLoader.js";
import {{ DRACOLoader }} from "three/addons/loaders/DRACOLoader.js";
const gltf = await new GLTFLoader().setDRACOLoader((window.draco ??= new DRACOLoader())).loadAsync(new URL("lit.glb", import.meta.url).href);
const [scene, model, camera] = [new THREE.Scene().add(gltf.scene), gltf.scene, gltf.cameras[0]];
// One renderer serves all the tests, so that each shader is compiled once.
let renderer = (window.shared ??= new THREE.WebGLRenderer({{ alpha: true, antialias: true }}));
renderer.setSize({SIDE}, {SIDE});
renderer.toneMapping = THREE.NoToneMapping;
const draw = () => (renderer.render(scene, camera), renderer.domElement.toDataURL().split(",")[1]);
const lampsIn = (root) => root.getObjectsByProperty("isLight", true).filter((lamp) => lamp.visible);
const darken = () => lampsIn(model).forEach((lamp) => lamp.removeFromParent());
const frames = async (done) => {{ while (!done()) await new Promise((next) => setTimeout(next, 20)); }};
const lit = async (options) => {{
    const {{ Firefly }} = await import("firefly-three");
    const firefly = new Firefly({{ renderer, scene, camera, subject: model, shadowSize: 512, ...options }});
    await firefly.ready;
    return firefly;
}};
const shown = async (options) => {{
    const firefly = await lit(options), both = {{ picture: draw(), rig: await firefly.rig() }};
    firefly.dispose();
    return both;
}};
"""
TONES = {"srgb": "NoToneMapping", "aces": "ACESFilmicToneMapping", "agx-three": "AgXToneMapping"}
NUMBERS = itertools.count()


@functools.cache
def site():
    folder = served() / "three"
    folder.mkdir()
    (folder / "package.json").write_text('{"type": "module"}')
    (folder / "index.html").write_text(f'<script type="importmap">{json.dumps({"imports": IMPORTS})}</script>')
    run("npm", "install", "--offline", "--no-audit", "--legacy-peer-deps", package("firefly-three-*.tgz"), cwd=folder)
    for name in ("three", "@types"):
        (folder / "node_modules" / name).symlink_to(TOOLS / "node_modules" / name)
    return folder


class ThreeCase(HostCase):
    def browse(self, script):
        """Runs a module after START, and returns its `result`."""
        folder = site() / str(next(NUMBERS))
        folder.mkdir()
        shutil.copy(self.folder / "lit.glb", folder)
        (folder / "script.js").write_text(START + script)
        body = """
            if (!page.url().endsWith("/three/index.html")) await page.goto("/three/index.html");
            return page.evaluate(async (path) => (await import(path)).result, given);
        """
        return drive(body, f"/three/{folder.name}/script.js")

    def keep(self, result):
        return self.write("theirs.png", base64.b64decode(result["picture"]))

    def brightness(self, result):
        """The mean L* of the middle of the picture."""
        return lightness(self.pixels(self.keep(result))[96:160, 96:160]).mean()

    def painted(self, **material):
        gltf, (points, faces) = Gltf(), lumps(48)
        normals = np.zeros_like(points)
        corners = points[faces]
        np.add.at(normals, faces, np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, None])
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        shape = {"indices": gltf.accessor(faces.ravel(), "uint32"), "material": gltf.add("materials", **material)}
        bounds = {"min": points.min(0).tolist(), "max": points.max(0).tolist()}
        attributes = {"POSITION": gltf.accessor(points, **bounds), "NORMAL": gltf.accessor(normals)}
        gltf.node(mesh=gltf.mesh(attributes, **shape))
        return self.write("painted.glb", gltf.binary())

    def assert_shows_its_rig(self, name, model, camera, result, *options, **limits):
        self.keep(result)
        self.export(model, *options, "--rig", self.write("rig.json", result["rig"]), *view_of(camera))
        self.assert_alike(name, **limits)

    def compare_under_tones(self, name, model, tones, **limits):
        camera = self.export(model, "--for", "unity", "-o", "lit.glb")["camera"]  # which leaves metal polished
        steps = (f"renderer.toneMapping = THREE.{TONES[tone]}; result.push(await shown());" for tone in tones)
        for tone, result in zip(
            tones, self.browse("darken(); export const result = [];" + "".join(steps)), strict=True
        ):
            with self.subTest(f"{name}, {tone}"):
                self.assertEqual(json.loads(result["rig"])["tone"], tone)
                self.assert_shows_its_rig(f"three.js, {name}, {tone}", model, camera, result, **limits)


class Three(ThreeCase):
    def test_a_moving_glb_arrives_as_it_was_drawn(self):
        film = ("--frames", 4, "--duration", 4, "-o", "f{frame}.png")
        self.export(self.model(), "--clay", "--exposure", -0.3, "-o", "lit.glb", *film, command="fly")
        result = self.browse("""
            const mixer = new THREE.AnimationMixer(model);
            mixer.clipAction(gltf.animations[0]).play();
            mixer.setTime(2);
            export const result = { picture: draw() };
        """)
        self.keep(result)
        self.assert_alike("three.js, glb", own="f0002.png")

    def test_the_package_gives_the_rig_that_it_solved(self):
        model = self.model()
        camera = self.export(model, "--clay", "-o", "lit.glb")["camera"]
        result = self.browse(
            "darken();\n"
            + example("js", page="web")
            + """
            renderer.setAnimationLoop(null);
            const key = lampsIn(firefly)[0], start = key.position.clone();
            firefly.tail = 0.3;
            await frames(() => (firefly.update(), key.position.distanceTo(start) > 0.05 * start.length()));
            const tail = firefly.children[0].visible, moving = await firefly.rig();
            const error = await firefly.setGoal({ goal: "dramtic" }).catch(({ message }) => message);
            await firefly.setGoal({ moving: false });
            await firefly.snap();
            export const result = { picture: draw(), rig: await firefly.rig(), moving, tail, error };
            firefly.dispose();
        """
        )
        self.assert_shows_its_rig("three.js, package", model, camera, result, "--clay")
        self.assertTrue(result["tail"] and "did you mean" in result["error"], result["error"])
        frames = ("--frames", 2, "--resolution", "32,32", "-o", "f{frame}.png")
        self.firefly("fly", self.lumps(), "--rig", self.write("moving.json", result["moving"]), *frames)
        self.assertGreater(np.abs(self.pixels("f0000.png") - self.pixels("f0001.png")).max(), 20)

    def test_polished_metal_looks_as_firefly_draws_it_under_aces(self):
        gold = paint((1, 0.77, 0.34, 1), metallicFactor=1, roughnessFactor=0.1)
        self.compare_under_tones("gold", self.painted(**gold), ["aces"])

    def test_batched_instances_are_lit_like_plain_meshes(self):
        self.export(self.lumps(), "-o", "lit.glb")
        plain, batched = self.browse("""
            const [ball, box] = [new THREE.SphereGeometry(0.4), new THREE.BoxGeometry(0.5, 0.5, 0.5)];
            const material = new THREE.MeshStandardMaterial(), batch = new THREE.BatchedMesh(8, 999, 9999, material);
            const ids = [ball, box].map((shape) => batch.addGeometry(shape)), group = new THREE.Group();
            const at = (x) => new THREE.Matrix4().makeTranslation(x, 0.3, 0);
            [-1, 0.9, 0.5, -0.2].forEach((x, i) => batch.setMatrixAt(batch.addInstance(ids[i % 2]), at(x)));
            batch.deleteInstance(1).setVisibleAt(0, false);
            [[ball, 0.5], [box, -0.2]].forEach(([shape, x]) => group.add(new THREE.Mesh(shape.applyMatrix4(at(x)), material)));
            model.visible = false;
            export const result = [];
            for (const subject of [group, batch]) {
                scene.add(subject);
                const firefly = await lit({ subject, goal: "headlight" }), { center, radius } = (await firefly.capture()).subject;
                result.push([...center, radius]);
                firefly.dispose();
                subject.removeFromParent();
            }
        """)
        np.testing.assert_allclose(batched, plain, atol=1e-3)

    def test_a_stages_export_has_no_blacker_shadows_than_its_picture(self):
        still = ("--duration", 0.04, "--resolution", f"{SIDE},{SIDE}", "-o", "lit.glb", "-o", "ours.png")
        self.firefly("stage", ROOT / "examples/stage.json", *still)
        theirs = self.keep(self.browse("export const result = { picture: draw() };"))
        ours, others = (np.percentile(lightness(self.pixels(name)), 1) for name in ("ours.png", theirs))
        self.assertGreater(others, ours - 2)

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
            const actors = cast.map((each) => ({{ head: each.getObjectsByProperty("isObject3D", true).find(({{ name }}) => name.startsWith("head")) }}));
            const stage = new FireflyStage({{ renderer, scene, camera, level, actors, budget: 6, settings: {{ tension: 0.3 }} }});
            await stage.ready;
            export const result = {{ picture: draw(), walked, lit: lampsIn(stage).filter((lamp) => lamp.intensity > 0).length }};
            stage.dispose();
        """)
        self.assertTrue(result["walked"] > 0.3 and 3 <= result["lit"] <= 6, (result["walked"], result["lit"]))
        self.assertTrue(0.01 < (self.pixels(self.keep(result))[..., 0] > 90).mean() < 0.6)

    def test_the_package_is_small_and_typed_for_both_renderers(self):
        given = """
            import * as THREE from "three";
            import { WebGPURenderer } from "three/webgpu";
            declare const renderer: THREE.WebGLRenderer | WebGPURenderer, scene: THREE.Scene, camera: THREE.Camera, model: THREE.Mesh;
        """
        (site() / "example.ts").write_text(given + example("js", page="web"))
        options = ("--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext")
        run(TOOLS / "node_modules/.bin/tsc", *options, "example.ts", cwd=site())
        self.assertLess(package("firefly-three-*.tgz").stat().st_size, 190_000)  # the aim is 150 KB
