"""More of the page and the package: Vite, WebGPURenderer and real models. It takes minutes:
`script/test hosts web_extended` runs it, and so does `script/test systems`."""

import shutil
import socket
import subprocess
import unittest

import numpy as np
from chromium import drive, served
from gltf_builder import Gltf, paint
from harness import DATA, PICTURES, SIDE, package, run
from support import CUBE_POINTS, CUBE_TRIANGLES, QUADRANTS, SQUARE, hue_of, lumps, obj_text, ply_bytes, stl_bytes
from test_device import lightness
from test_page import PageCase, step, subject_of
from test_photos import ball, encoded
from test_three import TONES, ThreeCase
from test_viewer import lean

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


class PageFiles(PageCase):
    def test_a_photo_is_in_use_only_while_it_is_chosen(self):
        self.drop(self.lumps())
        for name, side in (("left.png", -0.8), ("right.png", 0.8)):
            self.drop(self.write(name, encoded(ball(np.array([side, 0, 0.6]))[0])))
            self.assertEqual(step("return page.locator('.goal:has(:checked) strong').textContent()"), name)
            self.assertGreater(side * lean(self.picture()), 12)
        flat = self.write("flat.png", np.full((64, 64, 3), 128, np.uint8))
        self.assertRegex(self.drop(flat)[2], r"^Cannot match “flat.png”: no usable shading: [a-z ]+\.$")
        matched = lean(self.picture())
        step("await choose('headlight')")
        self.assertLess(lean(self.picture()), matched - 12)

    def test_an_obj_takes_its_missing_files_later_and_frees_them(self):
        faces = "mtllib C:\\old\\my paint.mtl\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl a b\nf 1/1 2/2 3/3 4/4\nl 1 2\n"
        obj = self.write("card.obj", obj_text(SQUARE + 5e6, []) + faces)
        mtl = self.write("My Paint.mtl", "newmtl a b\nKd 0 0 0\nmap_Kd -s 1 1 1 maps\\four colours.tga\n")
        self.assertEqual(self.drop(obj)[1], "2 triangles. Drawn without “my paint.mtl”. Drop it here to add it.")
        self.assertEqual(self.drop(mtl)[1], "2 triangles. Drawn without “four colours.tga”. Drop it here to add it.")
        self.assertEqual(self.drop(self.write("four colours.tga", QUADRANTS)), [obj, "2 triangles.", ""])
        picture = self.picture()
        y, x = np.array(picture.shape[:2]) // 2
        self.assertEqual([hue_of(picture[y + a, x + b]) for a in (-99, 99) for b in (-99, 99)], ["r", "g", "b", "rg"])
        self.save("glb", "card.glb")
        self.assert_valid("card.glb")

        gltf = Gltf()
        for _ in range(3):
            material = paint(baseColorTexture=gltf.texture(QUADRANTS)) | {"extensions": {"KHR_materials_unlit": {}}}
            gltf.node(mesh=gltf.card(material))
        gltf.root["images"] = [{"uri": "../maps/wood%20grain.png"}, {"uri": "bad.png"}, {"uri": "../maps/oak.png"}]
        step("await page.evaluate(() => held.bitmaps.splice(0, held.bitmaps.length - 1))")
        self.assertEqual(
            self.drop(self.write("unlit.gltf", gltf.text()), self.write("bad.png", "no"))[1],
            "6 triangles. Drawn without “wood grain.png” and “oak.png”. Drop them here to add them. "
            "Drawn without “bad.png”, which could not be decoded. "
            "Its unlit materials are shown as matte, so that they can be lit.",
        )
        self.assertEqual(step("return page.evaluate(() => [held.workers.size, held.bitmaps[0].width])"), [1, 0])

    def test_strips_points_and_zero_normals_are_drawn(self):
        strips = [[0, 1, 2, 3, 6, 7, 4, 5, -1, 6, 2, 4, 0, 5, 1, 7, 3]]  # the two face opposite ways
        files = {
            "zero.stl": (stl_bytes(CUBE_POINTS, CUBE_TRIANGLES, b"solid"), "12 triangles."),
            "strips.ply": (ply_bytes(CUBE_POINTS, strips, "binary_big_endian", "tristrips"), "12 triangles."),
            "points.ply": (
                ply_bytes(lumps()[0], [], "ascii"),
                "It has no faces, so its 784 points are drawn as beads.",
            ),
        }
        for name, (content, status) in files.items():
            with self.subTest(name):
                self.assertEqual(self.drop(self.write(name, content)), [name, status, ""])
                picture = self.picture()
                self.assertGreater(subject_of(picture).mean(), 0.1)
                self.assertGreater(lightness(picture)[subject_of(picture)].mean(), 55)

    def test_a_baked_glb_is_shown_as_it_was_saved(self):
        options = ("--goal", "collage", "--set", "local-steps=5", "--resolution", "128,128")
        self.firefly("light", self.lumps(), *options, "-o", "baked.glb", "-o", "own.png")
        self.assertEqual(self.drop("baked.glb")[1], "Its light is baked in, so it is shown as it was saved.")
        self.addCleanup(self.drop, self.write("cube.stl", stl_bytes(CUBE_POINTS, CUBE_TRIANGLES)))
        pictures = (self.picture(), self.pixels("own.png")[..., :3])
        self.assertAlmostEqual(*(lightness(each)[subject_of(each)].mean() for each in pictures), delta=2)
        self.assertTrue(step("return page.isDisabled('[value=soft]')"))


class Extended(ThreeCase):
    def test_a_sky_is_left_alone_and_an_environment_is_counted(self):
        self.export(self.painted(**paint((0.6, 0.6, 0.6, 1))), "-o", "lit.glb")
        result = self.browse("""
            import { Sky } from "three/addons/objects/Sky.js";
            darken();
            const sky = new Sky();
            sky.scale.setScalar(1000);
            scene.add(sky);
            const firefly = await lit({ subject: undefined });
            sky.visible = false;
            export const result = { plain: { picture: draw() }, casts: sky.castShadow, turned: [] };
            // Its bright half lies round +Z, and is turned to each side of the camera.
            const pixels = new Uint8Array(64 * 32 * 4).map((_, i) => ((i >> 2) % 64 >= 32 ? 255 : 0));
            scene.environment = new THREE.DataTexture(pixels, 64, 32);
            Object.assign(scene.environment, { mapping: THREE.EquirectangularReflectionMapping, needsUpdate: true });
            scene.environmentIntensity = 0.6;
            for (const turn of [0, Math.PI]) {
                scene.environmentRotation.y = Math.atan2(camera.position.x, camera.position.z) + turn;
                result.uncounted ??= { picture: draw() };
                await firefly.snap();
                result.turned.push({ picture: draw(), strength: lampsIn(firefly).reduce((sum, lamp) => sum + lamp.intensity, 0) });
            }
            firefly.dispose();
        """)
        plain, (before, behind) = self.brightness(result["plain"]), result["turned"]
        self.assertTrue(plain > 60 and not result["casts"], plain)
        self.assertLess(before["strength"], 0.7 * behind["strength"])
        self.assertGreater(self.brightness(result["uncounted"]), plain + 12)
        for each in (before, behind):  # it is the lit side that is metered, not this mean
            self.assertAlmostEqual(self.brightness(each), plain, delta=8)

    def test_gloss_and_polished_metal_look_as_firefly_draws_them(self):
        self.compare_under_tones("red gloss", self.painted(**paint((0.6, 0.02, 0.03, 1), roughnessFactor=0.2)), TONES)
        gold = paint((1, 0.77, 0.34, 1), metallicFactor=1, roughnessFactor=0.1)
        self.compare_under_tones("gold", self.painted(**gold), ["srgb"])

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
