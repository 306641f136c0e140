"""A steady loop, the measures of one, and lights that come close."""

import json

import numpy as np
from support import FRONT, SMALL, SQUARE, SQUARE_TRIANGLES, Case, obj_text

FILM = ("--clay", "--frames", 12, *SMALL, "--no-background", "-o", "f{frame}.png")


def pit_height(x, y):
    return -0.6 * np.exp(-((x**2 + y**2) ** 2) / 0.3**4) + 0.015 * np.sin(30 * x) * np.sin(30 * y)


def pit(side=48):
    """A rippled plate with a steep pit in its middle."""
    x, y = np.meshgrid(np.linspace(-1, 1, side), np.linspace(-1, 1, side))
    first = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    faces = np.concatenate([first + (0, 1, side), first + (1, side + 1, side)])
    return obj_text(np.stack([x, y, pit_height(x, y)], -1).reshape(-1, 3), faces)


class Loop(Case):
    def frames(self):
        return np.array([self.pixels(f"f{frame:04}.png") for frame in range(12)])

    def range_of_means(self):
        return np.ptp([frame[frame[..., 3] == 255, 1].mean() for frame in self.frames()]) / 2.55

    def test_the_brightness_holds_and_the_key_keeps_off_the_camera(self):
        report = self.report("fly", self.lumps(), *FRONT, *FILM, "-o", "rig.json")
        steady = self.range_of_means()
        self.assertLess(steady, 4)
        track = np.array(report["lights"][0]["track"]) - report["subject"]["center"]
        self.assertGreater(np.degrees(np.arccos(track[:, 2] / np.linalg.norm(track, axis=1))).min(), 14)
        rig = json.loads((self.folder / "rig.json").read_text())
        del rig["lights"][1]["colors"]
        self.firefly("fly", "lumps.obj", *FRONT, *FILM, "--rig", self.write("plain.json", rig))
        self.assertGreater(self.range_of_means(), 2 * steady)

    def test_pulse_worst_frame_and_blotches_of_a_card(self):
        card = self.write("card.obj", obj_text(SQUARE, SQUARE_TRIANGLES))

        def score(**light):
            key = {"role": "key", "type": "directional", "position": [0, 0, 1], "intensity": 0.5} | light
            rig = self.write("rig.json", {"format": "firefly-rig", "version": 2, "tone": "srgb", "lights": [key]})
            return self.report("score", card, "--clay", *FRONT, "--resolution", "64,512", "--rig", rig)["score"]

        flashing = score(colors={"values": [[1, 1, 1], [0.25, 0.25, 0.25]]})
        self.assertAlmostEqual(flashing["pulse"], 116 * (0.5 ** (1 / 3) - 0.125 ** (1 / 3)), delta=1)
        self.assertEqual(flashing["blotches"], 0)
        pool = score(type="point", position=[0, 0, 0.03], intensity=1)
        self.assertEqual(pool["pulse"], 0)
        self.assertGreater(pool["blotches"], 0.01)

    def test_the_worst_frame_of_a_light_that_goes_out_hides_all(self):
        key = {"role": "key", "type": "directional", "position": [1, 1, 2], "intensity": 0.8}
        key["colors"] = {"values": [[1, 1, 1], [0, 0, 0]]}
        rig = self.write("rig.json", {"format": "firefly-rig", "version": 2, "lights": [key]})
        score = self.report("score", self.lumps(), "--clay", "--resolution", "64,512", "--rig", rig)["score"]
        self.assertEqual(score["worst_frame"], 1)
        self.assertLess(score["hidden_shape"], 0.9)

    def test_a_firefly_is_seen_close_to_the_surface_and_never_under_it(self):
        model = self.write("pit.obj", pit())
        quick = ("--goal", "firefly", "--iterations", 16, "--set", "tiles=96 key-warmth=0")
        report = self.report("fly", model, "--keep-all", *FRONT, *quick, *FILM)
        x, y, z = np.array(report["lights"][0]["track"]).T
        self.assertTrue((z > pit_height(x, y) + 0.04).all() and (z < 1).all(), z)
        self.assertTrue(((self.frames()[..., 0] - self.frames()[..., 2]).max((1, 2)) > 30).all())

    def test_a_second_light_goes_into_a_pit_under_a_spot(self):
        view = (self.write("pit.obj", pit()), "--keep-all", *FRONT, "--clay", *SMALL, "--iterations", 4, "--frames", 24)
        lights = self.report("fly", *view, "--spot", "0.5,0.5,0.16", "--set", "tiles=256")["lights"]
        x, y, z = np.array(next(light for light in lights if light["role"] == "extra")["track"]).T
        self.assertTrue((z > pit_height(x, y)).all() and (np.hypot(x, y) < 0.3).all() and (z < 0.2).all(), z)
        self.assertNotIn("extra", [light["role"] for light in self.report("fly", *view)["lights"]])
