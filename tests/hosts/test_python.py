"""The wheel, by itself and in VTK."""

import json
import os

import numpy as np
from harness import HERE, ROOT, HostCase, example, python, rig_of, run, view_of
from support import degrees_between


class Python(HostCase):
    def test_the_examples_run(self):
        for index in (0, 1):
            self.assertRegex(run(python(), self.write("example.py", example("python", index)), cwd=self.folder), "^key")

    def test_the_wheel(self):
        paths = {"PYTHONPATH": f"{HERE}:{ROOT}/tests/cli"}
        run(python(), "-B", "-m", "unittest", "in_python", cwd=self.folder, env=os.environ | paths)

    def test_vtk_follows_its_camera(self):
        model = self.model()
        self.export(model, "--clay", "-o", "lit.glb")
        camera, lights = json.loads(run(python(), HERE / "in_vtk.py", cwd=self.folder))
        rig = [
            (x["type"], np.negative(x["direction"]), np.multiply(x["color"], x["intensity"]), 0, False) for x in lights
        ]
        self.export(model, "--clay", "--rig", self.write("rig.json", rig_of(rig, "display")), *view_of(camera))
        self.assert_alike("VTK")
        self.assertLess(degrees_between(rig[1][1], np.subtract(camera["position"], camera["target"])), 60)
