"""The package in Vite and WebGPURenderer, and on real models. These take minutes: `script/test hosts web_extended`."""

import shutil
import socket
import subprocess
import unittest

from chromium import drive, served
from gltf_builder import paint
from harness import DATA, PICTURES, SIDE, package, run
from test_page import PageCase, step
from test_three import ThreeCase

MODELS = (
    "objects/avocado.glb",
    "objects/waterbottle.glb",
    "objects/teaset/teaset.gltf",
    "products/chess.glb",
    "products/engine.glb",
    "products/shoe.glb",
    "products/sofa.glb",
    "products/watch.glb",
)
WIDE = {"width": 1100, "height": 660}
APP = """
import * as THREE from "three/webgpu";
import { Firefly } from "firefly-three";
const [scene, camera] = [new THREE.Scene(), new THREE.PerspectiveCamera()];
scene.add(new THREE.Mesh(new THREE.TorusKnotGeometry(), new THREE.MeshStandardMaterial()));
camera.position.z = 5;
const firefly = new Firefly({ renderer: new THREE.WebGPURenderer(), scene, camera, goal: "headlight" });
// With two copies of three.js, the lights would not be of the program's own class.
const said = () => `${firefly.getObjectByName("Firefly key") instanceof THREE.DirectionalLight}`;
document.body.innerHTML = `<p>${await firefly.ready.then(said, ({ message }) => message)}</p>`;
"""


class Extended(ThreeCase):
    def test_vite_7_finds_the_worker_in_development_and_in_a_build(self):
        self.write("package.json", {"type": "module"})
        self.write("index.html", '<script type="module" src="app.js"></script>')
        self.write("app.js", APP)
        run(
            "npm",
            "install",
            "--no-audit",
            "--prefer-offline",
            "vite@7",
            "three@0.188",
            package("firefly-three-*.tgz"),
            cwd=self.folder,
        )
        vite = self.folder / "node_modules/.bin/vite"
        visit = "await page.goto(given); return page.textContent('p')"
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        command = [vite, "--host", "127.0.0.1", "--port", str(port), "--strictPort"]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, text=True) as server:
            try:
                next(line for line in server.stdout if "ready in" in line)
                self.assertEqual(drive(visit, f"http://127.0.0.1:{port}/"), "true")
            finally:
                server.terminate()
        run(vite, "build", "--base", "./", cwd=self.folder)
        shutil.copytree(self.folder / "dist", served() / "vite")
        self.assertEqual(drive(visit, "/vite/index.html"), "true")

    def test_webgpurenderer_shows_the_rig_and_counts_an_environment(self):
        model = self.painted(**paint((0.1, 0.3, 0.7, 1), roughnessFactor=0.4))
        camera = self.export(model, "-o", "lit.glb")["camera"]
        plain, surrounded = self.browse(f"""
            import {{ WebGPURenderer }} from "three/webgpu";
            import {{ SkyMesh }} from "three/addons/objects/SkyMesh.js";
            darken();
            renderer = await new WebGPURenderer({{ alpha: true, antialias: true }}).init();
            renderer.setSize({SIDE}, {SIDE});
            const sky = new SkyMesh();
            sky.scale.setScalar(1000);
            sky.layers.set(1);
            scene.add(sky);
            export const result = [await shown({{ subject: undefined }})];
            scene.environment = new THREE.DataTexture(new Uint8Array(128 * 64 * 4).fill(128), 128, 64);
            Object.assign(scene.environment, {{ mapping: THREE.EquirectangularReflectionMapping, needsUpdate: true }});
            result.push(await shown());
            renderer.dispose();
        """)
        self.assert_shows_its_rig("three.js, WebGPURenderer", model, camera, plain)
        self.assertAlmostEqual(self.brightness(surrounded), self.brightness(plain), delta=4)

    @unittest.skipUnless(DATA, "FIREFLY_DATA is not set")
    def test_real_models_look_as_firefly_draws_them(self):
        for name in MODELS:
            self.compare_under_tones((DATA / name).stem, DATA / name, ["srgb", "aces"], darkest=10)
        # Its tubes are three pixels wide here, and three.js roughens what curves so fast.
        limits = {"most_difference": 6, "least_correlation": 0.85}
        self.compare_under_tones("faucets", DATA / "products/faucets.glb", ["srgb", "aces"], **limits)


@unittest.skipUnless(DATA, "FIREFLY_DATA is not set")
class Manual(PageCase):
    size = WIDE
    goal = "reveal"

    def test_the_picture_of_the_page(self):
        body = """
            await page.setInputFiles("#files", given[0]);
            await idle();
            await showGoals(true);
            await page.locator(".goal .drawn").nth(5).waitFor();
            await toggle("compare");
            await page.screenshot({ path: given[1] });
            await toggle("compare");
            return text("status");
        """
        self.assertEqual(step(body, [DATA / "anatomy/skull.obj", PICTURES / "page.png"]), "100,002 triangles.")
