"""The main job of a package that holds only the core. Any Python with NumPy can run it."""

import numpy as np

import firefly

centers = np.random.default_rng(1).normal(size=(200, 3))
camera = firefly.Camera(position=(0, 0, 14), target=(0, 0, 0))
rig = firefly.solve([firefly.Spheres(centers, 0.5)], camera, "dramatic", moving=True)
first, later = (rig.lights(phase=phase)[0] for phase in (0, 0.25))
assert first.role == "key" and 0.3 < first.intensity / np.dot(first.position, first.position) < 3, first
assert np.linalg.norm(np.subtract(first.position, later.position)) > 0.1, (first, later)
try:
    firefly.solve([firefly.Spheres(centers, 0.5)], camera, "dramatik")
except firefly.FireflyError as error:
    assert "dramatic" in str(error), error
    print("solved:", first)
