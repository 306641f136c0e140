"""`package.py FOLDER CORES` writes the add-on as a zip, with the Python package and each of the cores inside it."""

import json
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "python"))

import backend  # noqa: E402

# By the end of a core's platform tag: what Blender calls that platform, and the folder in which the package looks.
PLATFORMS = {
    "x86_64": (["linux-x64"], "firefly"),
    "aarch64": (["linux-arm64"], "firefly/aarch64"),
    "win_amd64": (["windows-x64"], "firefly"),
    "universal2": (["macos-arm64", "macos-x64"], "firefly"),
}
MANIFEST = "blender_manifest.toml"


def write_add_on(path: Path, cores: dict[str, backend.Files]) -> None:
    files = backend.read_folder(Path(__file__).with_name("firefly_blender"))
    files |= {f"firefly/{name}": content for name, content in backend.modules().items()}
    files["LICENSE"] = (backend.ROOT / "LICENSE").read_bytes()
    platforms = []
    for tag, core in cores.items():
        names, folder = next(entry for end, entry in PLATFORMS.items() if tag.endswith(end))
        files |= {f"{folder}/{name}": content for name, content in core.items()}
        platforms += names
    numbers = tuple(map(int, backend.VERSION.split(".")))
    files["__init__.py"] = re.sub(rb'"version": \(.*\)', f'"version": {numbers}'.encode(), files["__init__.py"])
    facts = f'version = "{backend.VERSION}"\nplatforms = {json.dumps(platforms)}\n'
    files[MANIFEST] = facts.encode() + files[MANIFEST]
    backend.write_zip(path, {f"firefly_blender/{name}": content for name, content in files.items()})


write_add_on(Path(sys.argv[1], "firefly_blender.zip"), backend.read_cores(Path(sys.argv[2])))
