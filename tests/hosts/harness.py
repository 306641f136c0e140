"""Installs the packages outside the checkout, and compares a tool's picture of a rig with Firefly's own."""

import atexit
import functools
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from support import Case, lumps, obj_text
from test_device import lightness

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
PACKAGES = Path(os.environ.get("FIREFLY_PACKAGES", ROOT / "build/packages"))
PICTURES = ROOT / "build/hosts" / os.environ.get("FIREFLY_SUITE", "")
DATA = Path(os.environ["FIREFLY_DATA"]) if os.environ.get("FIREFLY_DATA") else None
SIDE = 256
SIZE = ("--resolution", f"{SIDE},{SIDE}")


def run(*command, **options):
    done = subprocess.run([str(part) for part in command], capture_output=True, text=True, timeout=400, **options)
    if done.returncode:
        complaints = "".join(line for line in done.stderr.splitlines(True) if "deprecated" not in line)
        raise AssertionError(f"{command} gave {done.returncode}:\n{done.stdout[-1500:]}\n{complaints[-3000:]}")
    return done.stdout


def lasting_folder():
    folder = tempfile.TemporaryDirectory()
    atexit.register(folder.cleanup)
    return Path(folder.name)


def package(pattern):
    return next(PACKAGES.glob(pattern))


def python_with(requirement):
    folder = lasting_folder()
    run("/usr/bin/python3", "-m", "venv", "--system-site-packages", "--without-pip", folder)
    run(folder / "bin/python", "-m", "pip", "install", "--no-index", requirement)
    return folder / "bin/python"


@functools.cache
def python():
    return python_with(package("*.whl"))


def example(language, index=0, page="hosts"):
    """From a page of the manual."""
    text = (ROOT / f"docs/{page}.md").read_text()
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)[index]


def rig_of(lights, tone, is_traced=False):
    """From lights in the world: each has a type, a direction towards it, its colour times its value, size and shadows."""
    reach = {"bounces": True} if is_traced else {"reach": 0.001}
    return {
        "format": "firefly-rig",
        "version": 2,
        "tone": tone,
        "lights": [
            {
                "type": kind,
                "frame": "world",
                "position": list(way),
                "color": list(value),
                "size_degrees": size,
                "shadows": bool(casts),
            }
            | reach
            for kind, way, value, size, casts in lights
        ],
    }


def view_of(camera):
    options = {"position": "position", "focal-point": "target", "view-up": "up"}
    triples = [f"--camera-{option}={','.join(map(str, camera[key]))}" for option, key in options.items()]
    return [*triples, f"--camera-view-angle={camera['fov_y_degrees']}"]


class HostCase(Case):
    def model(self):
        """The skull, where there is one."""
        return DATA / "anatomy/skull.obj" if DATA else self.write("lumps.obj", obj_text(*lumps(90)))

    def export(self, model, *options, command="light"):
        """Also draws own.png. Returns the report."""
        return self.report(command, model, *SIZE, "--tail", 0, "--no-background", "-o", "own.png", *options)

    def assert_alike(
        self, name, own="own.png", theirs="theirs.png", most_difference=4, least_correlation=0.9, darkest=25
    ):
        pictures = [self.pixels(own), self.pixels(theirs)]
        is_subject = pictures[0][..., 3] == 255
        ours, others = (lightness(picture)[is_subject] for picture in pictures)
        figures = {"own": ours.mean(), "theirs": others.mean(), "correlation": np.corrcoef(ours, others)[0, 1]}
        PICTURES.mkdir(parents=True, exist_ok=True)
        (PICTURES / f"{name}.json").write_text(json.dumps(figures))
        both = Image.new("RGBA", (SIDE, 2 * SIDE), "#1f2126")
        for index, path in enumerate((own, theirs)):
            with Image.open(self.folder / path) as picture:
                both.alpha_composite(picture.convert("RGBA"), (0, SIDE * index))
        both.save(PICTURES / f"{name}.png")
        self.assertLess(abs(figures["own"] - figures["theirs"]), most_difference, figures)
        self.assertGreater(figures["correlation"], least_correlation, figures)
        self.assertTrue(darkest < figures["theirs"] < 85, figures)
