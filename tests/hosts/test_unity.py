"""The Unity package, as far as it goes without Unity."""

import os

from harness import HERE, HostCase, package, run


class Unity(HostCase):
    def test_the_engine_free_layer_runs_under_mono(self):
        run("tar", "-xf", package("firefly-unity.tgz"), cwd=self.folder)
        own = self.folder / "package"
        run("mcs", "-warnaserror", "-out:test.exe", HERE / "InMono.cs", *own.glob("Runtime/Core/*.cs"), cwd=self.folder)
        run("mono", "test.exe", cwd=self.folder, env=os.environ | {"LD_LIBRARY_PATH": str(own / "Plugins/x86_64")})
        run("mcs", "--parse", *own.glob("Runtime/*.cs"))
        for path in own.rglob("*"):
            self.assertTrue(path.suffix == ".meta" or path.with_name(path.name + ".meta").exists(), path)
