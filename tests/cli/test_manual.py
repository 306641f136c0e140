"""The manual's commands, files, C and links. tests/hosts runs its examples for other tools."""

import os
import re
import subprocess
import unittest
from pathlib import Path

from support import FIREFLY, SANITIZED, Case, lumps, ply_bytes

ROOT = Path(__file__).parents[2]
PAGES = {path: path.read_text() for path in (ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md"))}
DATA = os.environ.get("FIREFLY_DATA")
STAND_INS = {
    "portrait.jpg": "astronaut.jpg",
    "head.nii.gz": "head_t1.nii.gz",
    "other.pdb": "1crn.pdb",
    "models/a.glb": "fox.glb",
    "library.sdf": "adrenalin.sdf",
    "scene.glb": "fox.glb",
}

# Pictures are made small and films short, unless the command says. The viewer must still be open when it is stopped.
# conda-forge has no xvfb-run.
SHELL = """set -e
firefly() {
    case $1 in
    view) [ -n "$CONDA_PREFIX" ] || xvfb-run -a timeout 2 "$FIREFLY" "$@" || [ $? = 124 ] ;;
    light) "$FIREFLY" "$@" $([[ $* = *.mp4* ]] && echo --frames 3) --resolution 400,400 ;;
    fly | stage) "$FIREFLY" "$1" $([[ $* = *" -o "* ]] && echo --frames 3) "${@:2}" --resolution 96,96 ;;
    *) "$FIREFLY" "$@" ;;
    esac
}
"""

# What the manual's fragments take for granted.
PROGRAM = """#include <firefly/firefly.h>
#include <math.h>
static int lights_set;
void set_engine_light(const fly_live_light *light) { lights_set += light->intensity > 0; }
int main(void)
{
    const float corners[] = {-1, -1, 0, 1, -1, 0, 0, 1, 0.5f}, phase = 0.25f, seconds = 1;
    const fly_mesh mesh = {.positions = corners, .vertex_count = 3, .indices = (uint32_t[]){0, 1, 2},
                           .triangle_count = 1, .material = fly_clay()};
    const fly_geometry geometry = {.meshes = &mesh, .mesh_count = 1}, character_geometry = geometry;
    const fly_camera camera = {.position = {0, 0, 5}, .up = {0, 1, 0}, .fov_y_degrees = 30, .aspect = 1};
    const float *subject_to_world = NULL;
    const fly_sphere head = {{0, 0, 0}, 0.6f};
    const fly_vec3 facing = {0, 0, 1};
    const fly_actor actors[] = {{head, facing, 2, 1, NULL, 0}};
    const fly_placed_light lamps[] = {{.position = {0, 1, 0}, .power = {1, 1, 1}}};
    const fly_rays level_rays = {0};
    enum { count = 1, lamp_count = 1, width = 100, height = 100 };
    uint8_t pixels[3 * width * height];
    for (int i = 0; i < 3 * width * height; i++) {
        const float x = (i / 3 % width - 50) / 40.0f, y = (i / 3 / width - 50) / 40.0f, z = 1 - x * x - y * y;
        pixels[i] = z > 0 ? 60 + 180 * fmaxf(0.6f * x + 0.8f * sqrtf(z), 0) : 0;
    }
    fly_head head_model;
    fly_solver_options options = fly_default_solver_options();
    fly_error error = {0};
    fly_director *director = fly_director_create(NULL, NULL);
    {
        FRAGMENT
        return error.code != FLY_OK || !(RESULT);
    }
}
"""
RESULTS = {
    "c-api.md": "key.power.x > 0",
    "director.md": "lights_set > 0",
    "matching.md": "look.to_light.x > 0.3f",
    "stage.md": "lighting->light_count > 0",
}


def blocks(language):
    pattern = rf"```{language}\n(.*?)```"
    return [(page, block) for page, text in PAGES.items() for block in re.findall(pattern, text, re.DOTALL)]


def anchors(text):
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"^#+ (.*)", text, re.M)}


class Manual(Case):
    @unittest.skipUnless(DATA, "FIREFLY_DATA is not set")
    def test_commands_run(self):
        """But for the build's own scripts, and the recipe for many machines, which test_outputs.py runs."""
        files = {path.name: path for path in Path(DATA).rglob("*") if path.is_file() or path.name == "head_dicom"}
        (self.folder / "models").mkdir()
        (self.folder / "examples").symlink_to(ROOT / "examples")
        for name, path in (files | {name: files[real] for name, real in STAND_INS.items()}).items():
            (self.folder / name).symlink_to(path)
        scripts = [(page, block) for page, block in blocks("sh") if "parallel" not in block]
        self.assertGreater(len(scripts), 10)
        for page, block in scripts:
            script = re.sub(r"^script/.*", "", block.replace("build/bin/", ""), flags=re.M)
            done = subprocess.run(["bash", "-c", SHELL + script], cwd=self.folder, capture_output=True, text=True)
            self.assertEqual(done.returncode, 0, f"{page.name}\n{block}\n{done.stderr}")

    def test_rig_and_goal_files_open(self):
        used = set()
        for _, block in blocks("json"):
            kind = re.search(r'"firefly-(\w+)"', block)[1]
            command = "light" if '"fixtures"' in block else "fly"
            self.assertTrue(self.report(command, f"--{kind}", self.write("example.json", block))["lights"])
            used.add(kind)
        self.assertEqual(used, {"rig", "goal"})

    @unittest.skipIf(SANITIZED, "the program is built without sanitizers")
    def test_the_studios_fragments_draw_a_picture(self):
        folder = Path(FIREFLY).parents[1] / "src/studio"
        body = "".join(re.sub(r"#include.*", "", block) for page, block in blocks("c") if page.name == "studio-api.md")
        self.write("main.c", f"#include <firefly/studio/job.h>\n#include <stdio.h>\nint main(void) {{{body}}}")
        self.write("bunny.ply", ply_bytes(*lumps()))
        build = ["cc", "-Werror", "main.c", f"-I{ROOT}/include", f"-L{folder}", "-lfirefly-studio", "-lm"]
        for command in ([*build, f"-Wl,-rpath,{folder}"], ["./a.out"]):
            subprocess.run(command, cwd=self.folder, check=True)
        self.assertGreater(self.pixels("bunny.png").max(), 150)

    @unittest.skipIf(SANITIZED, "the fragments free nothing")
    def test_c_fragments_run(self):
        library = Path(FIREFLY).parents[1] / "src/core/libfirefly.a"
        for page, block in (pair for pair in blocks("c") if pair[0].name not in ("studio-api.md", "start.md")):
            fragment = re.sub(r"#include.*", "", block).replace("fly_error error;", "fly_error error = {0};")
            self.write("main.c", PROGRAM.replace("FRAGMENT", fragment).replace("RESULT", RESULTS[page.name]))
            build = ["cc", "-Werror", "main.c", f"-I{ROOT}/include", library, "-lm", "-pthread"]
            for command in (build, ["./a.out"]):
                done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
                self.assertEqual(done.returncode, 0, f"{page.name}\n{done.stderr}")

    @unittest.skipIf(SANITIZED, "the program is built without sanitizers")
    def test_the_engine_programmers_program_builds_by_its_command(self):
        (program,) = (block for page, block in blocks("c") if page.name == "start.md")
        (command,) = (block for page, block in blocks("console") if page.name == "start.md")
        self.write("main.c", program)
        (self.folder / "include").symlink_to(ROOT / "include")
        (self.folder / "build").symlink_to(Path(FIREFLY).parents[1])
        done = subprocess.run(command.removeprefix("$ "), shell=True, cwd=self.folder, capture_output=True, text=True)
        self.assertRegex(done.stdout, r"^key light of 0\.[1-9]", done.stderr)

    def test_every_page_and_picture_is_linked(self):
        manual = "".join(PAGES.values())
        for page in ROOT.glob("docs/*.md"):
            self.assertIn(f"(docs/{page.name}", PAGES[ROOT / "README.md"])
        for picture in ROOT.glob("docs/pictures/**/*.*"):
            self.assertTrue(picture.relative_to(ROOT / "docs").as_posix() in manual, picture.name)

    def test_links_lead_somewhere(self):
        for page, text in PAGES.items():
            for link in re.findall(r'(?:\]\(|src=")([^)"]+)', text):
                name, _, anchor = link.partition("#")
                target = (page.parent / name).resolve() if name else page
                self.assertTrue(target.exists(), f"{page.name}: {link}")
                self.assertTrue(not anchor or anchor in anchors(PAGES[target]), f"{page.name}: {link}")

    def test_every_option_and_goal_is_described(self):
        manual = "".join(PAGES.values())
        commands = ("light", "fly", "view", "stage", "analyze", "score", "info", "goals")
        helps = "".join(self.firefly(command, "--help").stdout for command in commands)
        options = set(re.findall(r"^ +(?:-\w, )?(--[a-z-]+)", helps, re.M)) - {"--output", "--version"}
        listing = self.firefly("goals").stdout
        self.assertRegex(listing, r"\n  LIGHT .*\n  PARAMETER ")
        goals = re.findall(r"^([a-z-]+): [A-Z]", listing, re.M)
        self.assertTrue(len(options) > 40 and len(goals) >= 16)
        for name in (*options, *goals):
            self.assertIn(name.removeprefix("--camera-"), manual, name)
