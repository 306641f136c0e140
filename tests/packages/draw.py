"""The main job of a package that holds the program too."""

import numpy as np

import firefly

centers = np.random.default_rng(1).normal(size=(200, 3))
pixels = firefly.render(firefly.Spheres(centers, 0.5), resolution=(96, 64)).array
assert pixels.shape[:2] == (64, 96) and pixels[..., :3].std() > 10, pixels
print("drawn")
