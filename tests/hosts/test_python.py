"""The wheel: by itself, in a notebook, and with VTK, PyVista, trimesh and nibabel."""

import json
import os
import subprocess
from pathlib import Path

from harness import HERE, ROOT, HostCase, example, python, run
from support import FIREFLY

NOTEBOOK = ROOT / "examples/pictures.ipynb"
# As a kernel does: the value of a cell's last expression is shown. Prints what each shows itself as.
RUN_CELLS = """
import ast, json, sys
names = {}
for cell in json.load(open(sys.argv[1], encoding="utf-8"))["cells"]:
    if cell["cell_type"] == "code":
        *statements, last = ast.parse("".join(cell["source"])).body
        exec(compile(ast.Module(statements, []), "cell", "exec"), names)
        shown = eval(compile(ast.Expression(last.value), "cell", "eval"), names)
        page = getattr(shown, "_repr_html_", lambda: None)()
        print(page[:6] if page else shown._repr_png_()[1:4].decode() if hasattr(shown, "_repr_png_") else "text")
"""


class Python(HostCase):
    def environment(self):
        """A wheel that was not built from the source holds no program."""
        path = f"{Path(FIREFLY).parent}{os.pathsep}{os.environ['PATH']}"
        return os.environ | {"PYTHONPATH": f"{HERE}{os.pathsep}{ROOT}/tests/cli", "PATH": path}

    def need(self, module):
        check = f"import importlib.util as u; print(bool(u.find_spec('{module}')))"
        if run(python(), "-c", check).strip() != "True":
            self.skipTest(f"{module} is not installed")

    def run_inside(self, tests, **variables):
        """Returns what was printed as errors, which is where VTK warns."""
        command = [python(), "-B", "-m", "unittest", tests]
        done = subprocess.run(
            command, cwd=self.folder, env=self.environment() | variables, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stderr

    def test_the_examples_run(self):
        self.write("skull.obj", (self.folder / self.lumps()).read_text())
        for index, printed in enumerate(("Rig of", "key", "key")):
            script = self.write("example.py", example("python", index, "python"))
            self.assertRegex(run(python(), script, cwd=self.folder, env=self.environment()), f"^{printed}")

    def test_the_wheel(self):
        self.run_inside("in_python")

    def test_pictures(self):
        self.run_inside("in_render.Render")

    def test_pictures_of_vtk(self):
        self.run_inside("in_render.Vtk")

    def test_pictures_of_pyvista(self):
        self.need("pyvista")
        self.run_inside("in_render.Pyvista")

    def test_pictures_of_trimesh(self):
        self.need("trimesh")
        self.run_inside("in_render.Trimesh")

    def test_pictures_of_nibabel(self):
        self.need("nibabel")
        self.run_inside("in_render.Nibabel")

    def test_the_notebooks_cells_run(self):
        shown = run(python(), "-c", RUN_CELLS, NOTEBOOK, cwd=self.folder, env=self.environment()).split()
        self.assertLessEqual({"PNG", "<table", "<video"}, set(shown))

    def test_the_notebook_runs_in_jupyter(self):
        self.need("nbclient")
        self.need("ipykernel")
        script = (
            "import nbclient, nbformat, sys; print(nbformat.writes(nbclient.execute(nbformat.read(sys.argv[1], 4))))"
        )
        kernel = {"argv": [str(python()), "-m", "ipykernel_launcher", "-f", "{connection_file}"], "language": "python"}
        self.write("kernels/python3/kernel.json", kernel | {"display_name": "With the wheel"})
        variables = self.environment() | {"JUPYTER_PATH": str(self.folder)}
        done = json.loads(run(python(), "-c", script, NOTEBOOK, cwd=self.folder, env=variables))
        outputs = [output["data"] for cell in done["cells"] for output in cell.get("outputs", ())]
        self.assertIn("image/png", outputs[0])
        self.assertTrue(any("".join(output.get("text/html", "")).startswith("<video") for output in outputs))

    def test_live_light_in_vtk(self):
        self.assertNotIn("deprecated for VTK", self.run_inside("in_vtk.Live", MODEL=str(self.model())))
        for name in ("red gloss", "colour map", "green PBR"):
            self.assert_alike(f"VTK, {name}", f"{name}, own.png", f"{name}.png", least_correlation=0.8)
