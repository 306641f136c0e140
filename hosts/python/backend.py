"""Builds the wheel and the source archive, for pip. CMake compiles the core, and the program too where it can.

`python3 backend.py FOLDER CORES` writes a wheel for each of the cores that script/package has built, and the archive.
"""

import base64
import hashlib
import io
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

ROOT = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
VERSION: str = re.findall(r'#define FLY_VERSION "(.+)"', (ROOT / "include/firefly/base.h").read_text("utf-8"))[0]
STEM = f"{PROJECT['name'].replace('-', '_')}-{VERSION}"
CORE_NAMES = ("libfirefly.so", "libfirefly.dylib", "firefly.dll")
SOURCE_FOLDERS = ("apps", "cmake", "hosts/python", "include", "src", "tools")

Files = dict[str, bytes]


def read_folder(folder: Path) -> Files:
    """Each file's content, by its path within the folder. Links to folders and hidden files are left out."""
    paths = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}
    return {name: path.read_bytes() for name, path in paths.items() if not re.search(r"(^|/)(\.|__pycache__)", name)}


def modules() -> Files:
    return read_folder(ROOT / "hosts/python/firefly")


def read_cores(folder: Path) -> dict[str, Files]:
    """By platform tag: the folder holds one folder for each."""
    return {path.name: read_folder(path) for path in sorted(folder.iterdir())}


def core_in(build: Path) -> Files:
    core = {path.name: path.read_bytes() for name in CORE_NAMES for path in build.rglob(name)}
    if not core:
        raise FileNotFoundError(f"{build} holds no shared library of the core")
    return core


def configure(build: Path, with_studio: bool) -> bool:
    options = {"FIREFLY_STUDIO": "ON" if with_studio else "OFF", "FIREFLY_VIEWER": "OFF"}
    # The program then finds the studio in ../lib, and the studio its libraries wherever they were found.
    options |= {"CMAKE_INSTALL_LIBDIR": "lib", "CMAKE_INSTALL_RPATH_USE_LINK_PATH": "ON"}
    definitions = [f"-D{name}={value}" for name, value in options.items()]
    return subprocess.call(["cmake", "-S", ROOT, "-B", build, "--log-level=WARNING", *definitions]) == 0


def compile_binaries(program: str) -> Files:
    """The core. With it the program and the studio: always if `program` is "yes", and for "auto" if they can be built."""
    choices = {"auto": (True, False), "yes": (True,), "no": (False,)}
    if program not in choices:
        raise ValueError(f"the setting program is one of {', '.join(choices)}, not {program}")
    if not shutil.which("cmake"):
        raise SystemExit("Building Firefly needs CMake and a C compiler.")
    with tempfile.TemporaryDirectory() as scratch:
        build, prefix = Path(scratch, "build"), Path(scratch, "prefix")
        with_studio = next((choice for choice in choices[program] if configure(build, choice)), None)
        if with_studio is None:
            raise SystemExit("CMake cannot configure Firefly, for the reason above.")
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(os.cpu_count() or 1)
        targets = ["firefly-shared", "firefly-cli"] if with_studio else ["firefly-shared"]
        subprocess.run(["cmake", "--build", build, "--parallel", jobs, "--target", *targets], check=True)
        if not with_studio:
            return core_in(build)
        subprocess.run(["cmake", "--install", build, "--prefix", prefix, "--component", "program"], check=True)
        # A wheel cannot hold links, so the studio goes in once, under the name that the program asks for.
        studio = next(path for path in (prefix / "lib").iterdir() if path.is_symlink())
        program_files = {"bin/firefly": prefix / "bin/firefly", f"lib/{studio.name}": studio}
        return core_in(build) | {name: path.read_bytes() for name, path in program_files.items()}


def metadata() -> bytes:
    fields = [("Metadata-Version", "2.4"), ("Name", PROJECT["name"]), ("Version", VERSION)]
    fields += [("Summary", PROJECT["description"]), ("Requires-Python", PROJECT["requires-python"])]
    fields += [("License-Expression", PROJECT["license"]), ("License-File", "LICENSE")]
    fields += [("Requires-Dist", requirement) for requirement in PROJECT["dependencies"]]
    fields += [("Description-Content-Type", "text/markdown")]
    return "".join(f"{key}: {value}\n" for key, value in fields).encode() + b"\n" + (ROOT / "README.md").read_bytes()


def write_zip(path: Path, files: Files) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if "/bin/" in name else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)


def write_tar(path: Path, files: Files) -> None:
    with tarfile.open(path, "w:gz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mtime = len(content), int((ROOT / "pyproject.toml").stat().st_mtime)
            archive.addfile(entry, io.BytesIO(content))


def write_wheel(folder: Path, platform: str, binaries: Files) -> str:
    tag, info = f"py3-none-{platform}", f"{STEM}.dist-info"
    files = {f"firefly/{name}": content for name, content in (modules() | binaries).items()} | {
        f"{info}/METADATA": metadata(),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nGenerator: firefly\nRoot-Is-Purelib: false\nTag: {tag}\n".encode(),
        f"{info}/licenses/LICENSE": (ROOT / "LICENSE").read_bytes(),
    }
    record = ""
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        record += f"{name},sha256={digest},{len(content)}\n"
    write_zip(folder / f"{STEM}-{tag}.whl", files | {f"{info}/RECORD": f"{record}{info}/RECORD,,\n".encode()})
    return f"{STEM}-{tag}.whl"


def build_wheel(
    wheel_directory: str, config_settings: dict[str, str] | None = None, metadata_directory: object = None
) -> str:
    """FIREFLY_CORE may name a folder with the core built. Nothing is then compiled."""
    built = os.environ.get("FIREFLY_CORE")
    binaries = core_in(Path(built)) if built else compile_binaries((config_settings or {}).get("program", "auto"))
    return write_wheel(Path(wheel_directory), re.sub("[-.]", "_", sysconfig.get_platform()), binaries)


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    files = {name: (ROOT / name).read_bytes() for name in ("CMakeLists.txt", "LICENSE", "README.md", "pyproject.toml")}
    for folder in SOURCE_FOLDERS:
        files |= {f"{folder}/{name}": content for name, content in read_folder(ROOT / folder).items()}
    files["PKG-INFO"] = metadata()
    write_tar(Path(sdist_directory, f"{STEM}.tar.gz"), {f"{STEM}/{name}": content for name, content in files.items()})
    return f"{STEM}.tar.gz"


if __name__ == "__main__":
    for platform_tag, core_files in read_cores(Path(sys.argv[2])).items():
        write_wheel(Path(sys.argv[1]), platform_tag, core_files)
    build_sdist(sys.argv[1])
