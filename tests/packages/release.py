"""The packages of `script/package all`, and other systems to run them on."""

import functools
import os
import shutil
import subprocess
import tempfile
import unittest
import zipfile
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
CROSS = ROOT / "build-cross"
TOOLS = CROSS / "tools/bin"
LINUX, LINUX_ARM, WINDOWS, MACOS = TAGS = (
    "manylinux_2_28_x86_64",
    "manylinux_2_28_aarch64",
    "win_amd64",
    "macosx_11_0_universal2",
)

# Nothing of the checkout or of this machine's settings may help a package along.
BARE = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": str(CROSS), "WINEDEBUG": "-all"}


def run(*command: object, cwd: Path | None = None, env: dict[str, str] | None = None) -> str:
    words = [str(word) for word in command]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    done = subprocess.run(words, cwd=cwd, env=env, text=True, errors="replace", **streams)
    if done.returncode:
        raise AssertionError(f"{' '.join(words)} gave {done.returncode}:\n{done.stdout[-5000:]}")
    return done.stdout


def package(pattern: str) -> Path:
    return next((ROOT / "build/release").glob(pattern))


def wheel(tag: str) -> Path:
    return package(f"*-py3-none-{tag}.whl")


def core(tag: str) -> bytes:
    with zipfile.ZipFile(wheel(tag)) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith((".so", ".dll", ".dylib")))
        return archive.read(name)


def micromamba(*arguments: object) -> None:
    run("micromamba", *arguments, "--yes", "--override-channels", "--channel", "conda-forge")


@functools.cache
def environment(name: str, *wanted: str) -> Path:
    """From conda-forge, and kept for the next run."""
    folder = CROSS / name
    stamp = folder / "wanted"
    if not stamp.exists() or stamp.read_text() != repr(wanted):
        shutil.rmtree(folder, ignore_errors=True)
        micromamba("create", "--prefix", folder, *wanted)
        stamp.write_text(repr(wanted))
    return folder


def old_glibc() -> list[str]:
    """What goes before a command, for it to run on glibc 2.28."""
    libraries = environment("glibc-2.28", "sysroot_linux-64=2.28") / "x86_64-conda-linux-gnu/sysroot/lib64"
    return [f"{libraries}/ld-linux-x86-64.so.2", "--library-path", str(libraries)]


def qemu() -> list[str]:
    return ["qemu-aarch64", "-cpu", "cortex-a72", "-L", "/usr/aarch64-linux-gnu"]


@functools.cache
def wine() -> list[str]:
    """Its first start makes the prefix. Without Mono and Gecko, it does not offer to download them."""
    command = ["env", f"WINEPREFIX={CROSS}/wine", "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml=", "wine"]
    run(*command, "winecfg", "-v", "win10", env=BARE)
    return command


def jobs() -> str:
    return str(os.cpu_count())


class ReleaseCase(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def assert_python_solves(self, *python: object, **env: str) -> None:
        """The job checks its own results."""
        job = shutil.copy(HERE / "solve.py", self.folder)
        self.assertIn("solved", run(*python, Path(job).name, cwd=self.folder, env=BARE | env))

    def assert_python_draws(self, python: Path, **env: str) -> None:
        job = shutil.copy(HERE / "draw.py", self.folder)
        self.assertIn("drawn", run(python, job, cwd=self.folder, env=BARE | env))
