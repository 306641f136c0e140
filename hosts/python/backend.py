"""Builds the wheel: the package, with the core compiled by CMake. It needs nothing from a package index."""

import base64
import hashlib
import os
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[2]


def project() -> Any:
    if sys.version_info < (3, 11):
        raise RuntimeError("building the wheel needs Python 3.11; it then runs on 3.10 too")
    import tomllib

    return tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def package_files() -> dict[str, bytes]:
    """The content of each of the package's files, by name. FIREFLY_CORE may name a folder with the core built."""
    files = {
        path.name: path.read_bytes() for path in sorted((ROOT / "hosts/python/firefly").iterdir()) if path.is_file()
    }
    with tempfile.TemporaryDirectory() as scratch:
        folder = os.environ.get("FIREFLY_CORE", scratch)
        if folder == scratch:
            subprocess.run(
                ["cmake", "-S", ROOT, "-B", folder, "-DFIREFLY_STUDIO=OFF", "--log-level=WARNING"], check=True
            )
            subprocess.run(["cmake", "--build", folder, "--target", "firefly-shared", "--parallel", "4"], check=True)
        for name in ("libfirefly.so", "libfirefly.dylib", "firefly.dll"):
            files |= {path.name: path.read_bytes() for path in Path(folder).rglob(name)}
    return files


def stem() -> str:
    return f"{project()['name'].replace('-', '_')}-{project()['version']}"


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    about, tag = project(), "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")
    fields = [("Metadata-Version", "2.1"), ("Name", about["name"]), ("Version", about["version"])]
    fields += [("Summary", about["description"]), ("License", about["license"])]
    fields += [("Requires-Python", about["requires-python"]), *(("Requires-Dist", x) for x in about["dependencies"])]
    info = f"{stem()}.dist-info"
    files = {f"firefly/{name}": content for name, content in package_files().items()} | {
        f"{info}/METADATA": "".join(f"{key}: {value}\n" for key, value in fields).encode(),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nGenerator: firefly\nRoot-Is-Purelib: false\nTag: {tag}\n".encode(),
        f"{info}/LICENSE": (ROOT / "LICENSE").read_bytes(),
    }
    record = ""
    with zipfile.ZipFile(Path(wheel_directory, f"{stem()}-{tag}.whl"), "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, content in files.items():
            wheel.writestr(name, content)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
            record += f"{name},sha256={digest},{len(content)}\n"
        wheel.writestr(f"{info}/RECORD", f"{record}{info}/RECORD,,\n")
    return f"{stem()}-{tag}.whl"


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    path = Path(sdist_directory, f"{stem()}.tar.gz").resolve()
    subprocess.run(["git", "archive", f"--prefix={stem()}/", "-o", path, "HEAD"], cwd=ROOT, check=True)
    return path.name
