"""The viewer on a screen of its own, worked with real pointer and key events."""

import json
import os
import shlex
import shutil
import subprocess
import time
import unittest
from pathlib import Path

import numpy as np
from PIL import ImageGrab
from support import FIREFLY, Case

SCREEN = (1300, 900)
BACKGROUND = (31, 33, 38)
KEY_HANDLE = (255, 204, 51)
DRAFTS_ONLY = ("r", "5", "space")  # no final picture, no thumbnails, and paused


def places_of(pixels, color, tolerance=3):
    """The x and y of every pixel of this colour."""
    return np.argwhere(np.abs(pixels - color).max(-1) <= tolerance)[:, ::-1]


class ViewerCase(Case):
    patience = 240  # seconds. On a crowded machine, the software driver takes many for a frame

    @classmethod
    def start(cls, *command, **options):
        process = subprocess.Popen(command, **options)
        cls.addClassCleanup(process.communicate)
        cls.addClassCleanup(process.terminate)
        return process

    @classmethod
    def setUpClass(cls):
        if "CONDA_PREFIX" in os.environ and not (shutil.which("openbox") and shutil.which("xdotool")):
            raise unittest.SkipTest("conda-forge has no Openbox")
        screen = f"{SCREEN[0]}x{SCREEN[1]}x24"
        server = cls.start(
            "Xvfb",
            "-displayfd",
            "1",
            "-noreset",
            "-screen",
            "0",
            screen,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        cls.display = ":" + server.stdout.readline().decode().strip()
        cls.environment = os.environ | {
            "DISPLAY": cls.display,
            "GDK_BACKEND": "x11",
            "GTK_A11Y": "none",
            "GSETTINGS_BACKEND": "memory",
            "GSK_RENDERER": "cairo",
            "G_DEBUG": "fatal-criticals",
            "ASAN_OPTIONS": "detect_leaks=0",  # GTK keeps much until the end
        }
        manager = cls.start(
            "openbox", "--startup", "echo ready", env=cls.environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        manager.stdout.readline()

    def do(self, *words):
        command = ["xdotool", *(str(round(word)) if isinstance(word, float) else str(word) for word in words)]
        return subprocess.run(command, env=self.environment, check=True, capture_output=True, timeout=60).stdout

    def window(self, title):
        return self.do("search", "--sync", "--onlyvisible", "--name", f"^{title}$").split()[0].decode()

    def until(self, look, what="it"):
        deadline = time.monotonic() + self.patience
        while time.monotonic() < deadline:
            if self.viewer.poll() is not None:
                self.fail(self.viewer.communicate()[1])
            seen = look()
            if seen is not None and seen is not False:
                return seen
            time.sleep(0.1)
        return self.fail(f"{what} did not happen: {self.state()}")

    def state(self):
        path = self.folder / "state.json"
        return json.loads(path.read_text()) if path.exists() else {}

    def settled(self, holds=lambda state: True, **fields):
        def look():
            state = self.state()
            is_so = state.get("settled") and all(state.get(name) == value for name, value in fields.items())
            return state if is_so and holds(state) else None

        return self.until(look, fields)

    def screen(self):
        return np.asarray(ImageGrab.grab(xdisplay=self.display)).astype(int)

    def start_viewer(self, *arguments, size="860,560", **environment):
        command = [FIREFLY, "view", "--resolution", size, "--report", "state.json", *map(str, arguments)]
        (self.folder / "tmp").mkdir()
        environment = self.environment | {"TMPDIR": str(self.folder / "tmp")} | environment
        self.viewer = subprocess.Popen(command, cwd=self.folder, env=environment, stderr=subprocess.PIPE, text=True)
        self.addCleanup(self.viewer.communicate)
        self.addCleanup(self.viewer.terminate)
        self.until(lambda: self.state() or None, "a frame")
        self.do("mousemove", 0, 0, "windowactivate", "--sync", self.window("Firefly"))

    def view(self, *arguments, keys=DRAFTS_ONLY, **options):
        self.start_viewer(*arguments, **options)
        self.do("key", *keys)
        state = self.settled(playing="space" not in keys)
        self.find_viewport()
        return state

    def enter(self, key, text):
        """Types into what a key opens."""
        self.do("key", key, "type", "--", text)
        self.do("key", "Return")

    def final(self, *options, without=()):
        """Waits for the final picture with these options, and gives all that it has."""

        def holds(state):
            given = shlex.split(state["options"])
            return set(options) <= set(given) and not set(without) & set(given)

        return shlex.split(self.settled(holds, picture="final")["options"])

    def find_viewport(self):
        """Its top row and its left column show the background from end to end."""

        def look():
            is_background = np.abs(self.screen() - BACKGROUND).max(-1) <= 1
            if is_background.sum() < 5000:
                return None
            y, x = np.argwhere(is_background)[0]
            return np.array([x, y]), np.array([is_background[y, x:].argmin(), is_background[y:, x].argmin()])

        self.corner, self.size = self.until(look, "a picture")

    def at(self, across, down):
        return self.corner + self.size * (across, down)

    def viewport(self):
        (x, y), (width, height) = self.corner, self.size
        return self.screen()[y : y + height, x : x + width]

    def find(self, color, holds=lambda places: np.ones(len(places), bool)):
        def look():
            places = places_of(self.screen(), color)
            return places[holds(places)] if holds(places).sum() > 20 else None

        return self.until(look, f"the colour {color}")

    def click(self, place, button=1):
        self.do("mousemove", *place, "sleep", "0.1", "click", button)

    def drag(self, start, end, button=1):
        moves = [word for place in np.linspace(start, end, 9)[1:] for word in ("mousemove", *place, "sleep", "0.08")]
        self.do("mousemove", *start, "sleep", "0.2", "mousedown", button, "sleep", "0.2", *moves, "sleep", "0.4")
        self.do("mousemove_relative", 1, 0, "sleep", "0.3", "mousemove", *end, "sleep", "0.3", "mouseup", button)

    def drop(self, name, **expected):
        dropper = subprocess.Popen([Path(FIREFLY).parent / "test-dropper", self.folder / name], env=self.environment)
        try:
            self.do("windowmove", "--sync", self.window("dropper"), 0, 0)
            self.drag((30, 30), self.at(0.3, 0.3))
            dropper.wait(60)
            return self.settled(**expected)
        finally:
            dropper.kill()
            dropper.wait()
            self.do("windowactivate", "--sync", self.window("Firefly"))

    def clipboard(self, start):
        def look():
            command = ["xclip", "-out", "-selection", "clipboard"]
            text = subprocess.run(command, env=self.environment, capture_output=True, text=True, timeout=60).stdout
            return text if text.startswith(start) else None

        return self.until(look, "a copy")


def light(state, role="key"):
    return next(each for each in state["lights"] if each["role"] == role)
