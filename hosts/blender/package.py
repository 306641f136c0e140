"""Writes the add-on as a zip into the folder that is named, with the Python package and the core inside it."""

import sys
import zipfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "python"))

import backend  # noqa: E402

with zipfile.ZipFile(Path(sys.argv[1], "firefly_blender.zip"), "w", zipfile.ZIP_DEFLATED) as archive:
    for path in [*sorted(Path(__file__).with_name("firefly_blender").glob("*.py")), backend.ROOT / "LICENSE"]:
        archive.write(path, f"firefly_blender/{path.name}")
    for name, content in backend.package_files().items():
        archive.writestr(f"firefly_blender/firefly/{name}", content)
