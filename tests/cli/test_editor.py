"""The viewer's goal editor."""

import json
import time

import numpy as np
from desktop import ViewerCase, light

BLOCK, REDUCTION, NEW_TERM, SLIDER = (28, 113, 216), (229, 165, 10), (192, 97, 203), (53, 132, 228)
PALETTE_WIDTH = 200


class Editor(ViewerCase):
    def setUp(self):
        super().setUp()
        self.view(self.lumps(), "--energy", "pull * avg_P(light.x)", "--set", "pull=1", size="1000,760")
        self.do("key", "f", "e")
        self.settled(moving=False)
        self.slot = self.find(NEW_TERM)

    def first(self, color, in_palette):
        """A place within the first block of this colour."""
        edge, top = self.corner[0] + PALETTE_WIDTH, self.slot[:, 1].min() - 5
        return self.find(color, lambda at: ((at[:, 0] < edge) == in_palette) & (at[:, 1] > top))[0] + (4, 6)

    def type(self, text):
        self.click((self.slot[:, 0].mean(), self.corner[1] + 760 - 80))
        self.do("key", "ctrl+a", "type", "--", text)

    def test_blocks_are_dragged_together_and_taken_apart(self):
        self.drag(self.first(BLOCK, True), self.slot.mean(0))
        self.settled(energy="pull * avg_P(light.x) + w1 * avg_P(avg_I(brightness))")
        self.drag(self.first(REDUCTION, True) + (55, 0), self.first(REDUCTION, False) + (6, 0))
        self.settled(energy="pull * min_P(light.x) + w1 * avg_P(avg_I(brightness))")
        for _ in range(5):  # under load, a click just after a drop may be lost
            self.click(self.first(BLOCK, False), button=3)
            if any(time.sleep(0.1) or "light.x" not in self.state()["energy"] for _ in range(40)):
                break
        self.settled(lambda state: "light.x" not in state["energy"])
        self.do("key", "ctrl+z")
        self.settled(lambda state: "light.x" in state["energy"])

    def test_a_weight_moves_the_light_and_the_saved_goal_does_the_same(self):
        self.assertLess(light(self.state())["azimuth"], -45)
        track = self.find(SLIDER, lambda at: at[:, 1] > self.slot[:, 1].min())
        self.click(track[np.argmin(track[:, 0])] + (12, 0))
        shown = self.settled(lambda state: light(state)["azimuth"] > 45)
        self.click(self.corner + (1000 - 70, 760 - 80))
        self.do("windowactivate", "--sync", self.window("Save the goal"), "key", "ctrl+a")
        self.do("type", self.folder / "right.json")
        self.do("sleep", "0.5", "key", "Return")
        self.until((self.folder / "right.json").exists)
        self.assertEqual(json.loads((self.folder / "right.json").read_text())["energy"], shown["energy"])
        self.assertGreater(self.report("light", "lumps.obj", "--goal", "right.json")["lights"][0]["to_light"][0], 0.5)

    def test_typed_text_becomes_blocks_and_a_mistake_changes_nothing(self):
        before = len(self.find(BLOCK))
        self.type("-avg_P(light.y) + avg_P(abs(light.x))")
        self.assertGreater(light(self.settled(energy="-avg_P(light.y) + avg_P(abs(light.x))"))["elevation"], 60)
        self.until(lambda: len(self.find(BLOCK)) > before + 100)
        self.do("type", " + (")
        self.find((192, 28, 40))
        self.assertEqual(self.state()["energy"].strip(), "-avg_P(light.y) + avg_P(abs(light.x))")
