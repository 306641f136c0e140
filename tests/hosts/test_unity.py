"""The Unity package, as far as it goes without Unity."""

import json
import os

from harness import HERE, HostCase, package, run


class Unity(HostCase):
    def test_the_engine_free_layer_runs_under_mono(self):
        run("tar", "-xf", package("firefly-unity.tgz"), cwd=self.folder)
        own = self.folder / "package"
        run("mcs", "-warnaserror", "-out:test.exe", HERE / "InMono.cs", *own.glob("Runtime/Core/*.cs"), cwd=self.folder)
        run("mono", "test.exe", cwd=self.folder, env=os.environ | {"LD_LIBRARY_PATH": str(own / "Plugins/x86_64")})
        for symbol in ("FIREFLY_URP", "FIREFLY_BUILT_IN"):
            run("mcs", "--parse", f"-define:{symbol}", *own.glob("Runtime/*.cs"))
        assemblies = {json.loads(path.read_text())["name"].lower() for path in own.rglob("*.asmdef")}
        self.assertEqual(len(assemblies - {"firefly"}), 2, "on Windows, an assembly of that name hides the core")
        for path in own.rglob("*"):
            self.assertTrue(path.suffix == ".meta" or path.with_name(path.name + ".meta").exists(), path)
