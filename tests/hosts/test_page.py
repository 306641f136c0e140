"""The web page, as its user meets it."""

import base64
import functools
import gzip
import json
import re
import shutil
import struct
import tempfile

import numpy as np
from chromium import TOOLS, drive, served
from gltf_builder import Gltf, paint
from harness import HERE, package, run
from support import CUBE_POINTS, CUBE_TRIANGLES, SQUARE, lumps, obj_text, ply_bytes, stl_bytes
from test_device import lightness
from test_three import ThreeCase
from test_viewer import lean

UPRIGHT = {"width": 340, "height": 520}
STEPS = """
const idle = () => page.waitForSelector("#view[aria-busy=false]");
// Thumbnails are drawn only in sight, and cost more than all the rest.
const showGoals = (isShown) => page.evaluate((isShown) => (document.querySelector("aside").hidden = !isShown), isShown);
const choose = (goal) => idle().then(() => page.$eval(`[value=${goal}]`, (entry) => entry.click())).then(idle);
const toggle = (id) => page.locator(`#${id}`).dispatchEvent("click").then(idle);
const text = (id) => page.locator(`#${id}`).textContent();
const drop = (...drops) => page.evaluate((drops) => drops.forEach((files) => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of files) dataTransfer.items.add(new File([Uint8Array.fromBase64(bytes)], name));
    window.dispatchEvent(new DragEvent("drop", { dataTransfer }));
}), drops);
const save = async (what, path) => {
    const [download] = await Promise.all([page.waitForEvent("download"), page.locator(`#save-${what}`).dispatchEvent("click")]);
    await download.saveAs(path);
    return download.suggestedFilename();
};
"""
# Counts what the page holds. A texture's pixels are freed by closing its bitmap.
COUNTERS = """
window.held = { workers: new Set(), bitmaps: [] };
window.Worker = class extends Worker {
    constructor(...given) { super(...given); held.workers.add(this); }
    terminate() { super.terminate(); held.workers.delete(this); }
};
const create = createImageBitmap.bind(window);
window.createImageBitmap = async (...given) => held.bitmaps[held.bitmaps.push(await create(...given)) - 1];
"""


def unpack_page(path):
    with tempfile.TemporaryDirectory() as folder:
        shutil.unpack_archive(package("firefly-web-*.tar.gz"), folder)
        shutil.copytree(f"{folder}/web", served() / path)


@functools.cache
def publish():
    unpack_page("any/path")
    drive("await page.addInitScript(given)", COUNTERS)


def step(body, given=None):
    return drive(STEPS + body, given)


class PageCase(ThreeCase):
    size = UPRIGHT
    goal = "three-point"  # it needs little search

    def setUp(self):
        super().setUp()
        publish()
        body = """
            await page.setViewportSize(given.size);
            if (!page.url().endsWith("/any/path/index.html")) {
                seen.requests.length = 0;
                await page.goto("/any/path/index.html");
            }
            await showGoals(false);
            await choose(given.goal);
        """
        step(body, {"size": self.size, "goal": self.goal})

    def encode(self, names):
        return [[name, base64.b64encode((self.folder / name).read_bytes()).decode()] for name in names]

    def drop(self, *names):
        """Returns what the page then says of its model, and any error."""
        body = "await drop(given); await idle(); return Promise.all(['name', 'status', 'error'].map(text))"
        return step(body, self.encode(names))

    def save(self, what, name):
        return step("return save(...given)", [what, self.folder / name])

    def picture(self):
        self.save("picture", "picture.png")
        return self.pixels("picture.png")[..., :3]

    def assert_valid(self, *names):
        self.assertEqual(
            json.loads(run("node", HERE / "validate.js", TOOLS, *names, cwd=self.folder)), [[]] * len(names)
        )


def subject_of(picture):
    return np.abs(picture - picture[0, 0]).max(-1) > 2


class Page(PageCase):
    def test_a_model_is_lit_compared_and_saved(self):
        name = self.write("<img src=x onerror=fail()>.obj", obj_text(*lumps()))
        slow = self.write("slow.obj.gz", gzip.compress(obj_text(*lumps(120)).encode()))
        body = """
            await drop(...given);
            const progress = await text("progress");
            await idle();
            await showGoals(true);
            await page.locator(".goal .drawn").nth(1).waitFor();
            await showGoals(false);
            return [progress, await text("name"), await text("status"), await page.evaluate(() => held.workers.size)];
        """
        progress, *said = step(body, [self.encode([slow]), self.encode([name])])
        self.assertIn(progress, [f"Opening “{name}”…", f"Lighting “{name}”…"])
        self.assertEqual(said, [name, "1,458 triangles.", 2])
        goals = step("""return page.$$eval(".goal:not([hidden])", (all) => all.map((goal) =>
            [goal.control.value, goal.lastElementChild.textContent, goal.querySelector(".drawn")?.toDataURL()]))""")
        known = set(re.findall(r"^([a-z-]+): ", self.firefly("goals").stdout, re.MULTILINE))
        self.assertEqual(known - {goal for goal, line, _ in goals if len(line) > 20}, {"collage", "product"})
        self.assertNotEqual(goals[0][2], goals[1][2])

        step("await choose('dramatic')")
        shown = self.picture()
        subject = subject_of(shown)
        self.assertFalse(subject[:, :2].any() or subject[:, -2:].any(), "the model is cut off")
        self.assertGreater(max(subject.any(0).mean(), subject.any(1).mean()), 0.7)
        step("await toggle('compare')")
        changed = np.abs(self.picture() - shown).max(-1) > 12
        step("await toggle('compare')")
        middle = shown.shape[1] // 2
        self.assertTrue(changed[:, :middle].mean() > 0.2 and not changed[:, middle + 1 :].any())

        self.assertTrue(self.save("rig", "rig.json").endswith("-dramatic.rig.json"))
        self.assertTrue(self.save("glb", "lit.glb").endswith("-dramatic.glb"))
        step("await toggle('moving')")
        self.save("glb", "moving.glb")
        step("await toggle('moving')")
        self.assertEqual(self.drop("moving.glb")[1:], ["1,458 triangles.", ""])
        self.save("glb", "again.glb")
        requests = step("return seen.requests")
        self.assertEqual([each for each in requests if not each.startswith(("GET /any/path/", "GET blob:"))], [])

        self.assert_valid("lit.glb", "moving.glb", "again.glb")
        moving, again = (json_of(self.folder / each) for each in ("moving.glb", "again.glb"))
        self.assertEqual([len(each.get("animations", [])) for each in (moving, again)], [1, 0])
        self.assertEqual([node["name"] for node in again["nodes"][2:]].count("Firefly key"), 1)
        self.firefly("light", "lit.glb", "--rig", "rig.json", "--resolution", "170,200", "-o", "rig.png")
        script = "camera.aspect = 1; camera.updateProjectionMatrix(); scene.background = new THREE.Color(0x1f2126);"
        self.keep(self.browse(script + "export const result = { picture: draw() };"))
        for other, most in (("rig.png", 4), ("theirs.png", 8)):  # a glTF has no shadows
            picture = self.pixels(other)[..., :3]
            self.assertAlmostEqual(*(lightness(each)[subject_of(each)].mean() for each in (picture, shown)), delta=most)
            self.assertGreater(lean(picture), 20)

    def test_polished_metal_is_not_black_in_a_lit_glb(self):
        points, faces = lumps()
        for name, is_mapped in (("plain.glb", False), ("mapped.glb", True)):
            gltf = Gltf()
            polish = {"roughnessFactor": 0.05}
            if is_mapped:
                polish = {"metallicRoughnessTexture": gltf.texture(np.full((4, 4, 3), (0, 13, 255), np.uint8))}
            attributes = {"POSITION": gltf.accessor(points), "TEXCOORD_0": gltf.accessor(points[:, :2])}
            material = gltf.add("materials", **paint(metallicFactor=1, **polish))
            gltf.node(mesh=gltf.mesh(attributes, indices=gltf.accessor(faces.ravel(), "uint32"), material=material))
            self.drop(self.write("chrome.glb", gltf.binary()))
            self.save("glb", name)
            self.firefly("light", "chrome.glb", "--iterations", 0, "-o", "own.glb")
            self.assertEqual(*(json_of(self.folder / each)["materials"][0] for each in (name, "own.glb")))
        script = "camera.aspect = 1; camera.updateProjectionMatrix(); scene.background = new THREE.Color(0x0000ff);"
        for name in ("plain.glb", "mapped.glb"):
            shutil.copy(self.folder / name, self.folder / "lit.glb")
            picture = self.pixels(self.keep(self.browse(script + "export const result = { picture: draw() };")))[
                ..., :3
            ]
            self.assertGreater(np.median(lightness(picture)[subject_of(picture)]), 30, name)

    def test_a_bad_file_is_named_with_its_cause_and_the_model_stays(self):
        def card(**members):
            gltf = Gltf()
            gltf.node(mesh=gltf.card(paint()))
            gltf.root |= members
            return gltf

        far = card()
        far.root["accessors"][0]["count"] = 999
        causes = {
            "notes.txt": ("x", "it is not a GLB, glTF, OBJ, PLY or STL model, nor a photo"),
            "a.pdb": ("x", "this page does not read .pdb files. Firefly's command line does, and can save them as GLB"),
            "a.mtl": ("x", "it is only a part of a model. Drop it together with the OBJ or glTF"),
            "a.zip": ("x", "unpack it first, and drop the folder here"),
            "a.jpg": ("x", "this browser cannot decode the picture. Try a JPEG or PNG"),
            "empty.stl": ("", "the file is empty"),
            "lfs.glb": ("version https://git-lfs", "it is a Git LFS pointer, not the model itself"),
            "page.glb": ("<!DOCTYPE html>", "it is a web page, not the model itself"),
            "other.glb": ("hello", "it is not a glTF file"),
            "short.glb": (card().binary()[:-9], "the file is cut short"),
            "short.gltf": (card().text()[:-9], "its JSON is damaged or cut short"),
            "old.gltf": (card(asset={"version": "1.0"}).text(), "it is glTF 1, and only glTF 2 is read"),
            "new.glb": (card(extensionsRequired=["X_y"]).binary(), "it needs the extension X_y, which this page lacks"),
            "alone.gltf": (card().text("shape.bin"), "its shape is in “shape.bin”. Drop that file here too"),
            "far.glb": (far.binary(), "the file is damaged"),
            "bare.glb": (card(scenes=[{}]).binary(), "it holds nothing to draw"),
            "words.obj": ("hello", "it holds nothing to draw"),
            "face.obj": (obj_text(SQUARE, [[0, 1, 7]]), "a face or line uses a vertex that the file does not have"),
            "nan.obj": ("v 0 0 nan", "a vertex has a coordinate that is not a number"),
            "bad.obj.gz": (gzip.compress(b"v 0 0 0")[:-9], "its gzip packing is damaged"),
            "other.ply": ("hello", "it is not a PLY file"),
            "short.ply": (ply_bytes(CUBE_POINTS, CUBE_TRIANGLES)[:-9], "the file is cut short"),
            "short.stl": (stl_bytes(CUBE_POINTS, CUBE_TRIANGLES)[:-9], "it is cut short, or is not an STL file"),
        }
        shown = step("await idle(); return [await text('name'), await text('status')]")
        for name, (content, cause) in causes.items():
            with self.subTest(name):
                self.assertEqual(self.drop(self.write(name, content)), [*shown, f"Cannot open “{name}”: {cause}."])

    def test_without_its_webassembly_or_webgl_it_says_so(self):
        for name in ("no-wasm", "no-webgl"):
            unpack_page(name)
        (served() / "no-wasm/firefly.wasm").unlink()
        script = served() / "no-webgl/main.js"
        script.write_text("HTMLCanvasElement.prototype.getContext = () => null;" + script.read_text())
        body = "await page.goto(`/${given}/index.html`); await idle(); return text('error')"
        self.assertEqual(
            step(body, "no-wasm"), "Cannot light “sample”: firefly.wasm could not be loaded: HTTP status 404."
        )
        self.assertEqual(
            step(body, "no-webgl"), "This page needs WebGL 2, which is missing or turned off in this browser."
        )


def json_of(path):
    glb = path.read_bytes()
    return json.loads(glb[20 : 20 + struct.unpack_from("<I", glb, 12)[0]])
