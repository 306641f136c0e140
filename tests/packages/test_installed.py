"""Each package is installed outside the checkout, and runs its main job."""

import os
import re
import shutil
from pathlib import Path

from release import (
    BARE,
    LINUX,
    LINUX_ARM,
    ROOT,
    TAGS,
    WINDOWS,
    ReleaseCase,
    environment,
    micromamba,
    old_glibc,
    package,
    qemu,
    run,
    wheel,
    wine,
)
from test_c import git_url


def oldest_python() -> Path:
    return environment("python-3.10", "python=3.10", "numpy", "pillow", "pip", "tomli", "twine", "auditwheel") / "bin"


class Wheels(ReleaseCase):
    def install(self, python: Path, *what: object) -> str:
        """Returns the folder for PYTHONPATH. pip chooses the wheel by its tag."""
        options = ("--no-index", "--no-deps", "--no-cache-dir", "--target", self.folder / "site")
        run(python, "-m", "pip", "install", *options, *what, env=BARE)
        return str(self.folder / "site")

    def install_wheel(self, python: Path, *options: str) -> str:
        return self.install(
            python, "--only-binary=:all:", "--find-links", wheel(LINUX).parent, *options, "firefly-lighting"
        )

    def test_they_are_fit_to_upload(self) -> None:
        run(oldest_python() / "twine", "check", "--strict", *map(wheel, TAGS), package("*.tar.gz"), env=BARE)
        for tag in (LINUX, LINUX_ARM):
            said = run(oldest_python() / "auditwheel", "show", wheel(tag), env=BARE)
            self.assertLessEqual(int(re.findall(r'consistent\s+with[^"]+"manylinux_2_(\d+)_', said)[0]), 28)

    def test_pip_finds_one_for_a_mac_with_either_processor(self) -> None:
        for platform in ("macosx_11_0_x86_64", "macosx_15_0_arm64"):
            site = self.install_wheel(oldest_python() / "python", "--platform", platform)
            self.assertTrue(Path(site, "firefly/libfirefly.dylib").exists())
            shutil.rmtree(site)

    def test_python_3_10_on_glibc_2_28(self) -> None:
        python = oldest_python() / "python"
        self.assertIn("2.28", run(*old_glibc(), python, "-c", "import os; print(os.confstr('CS_GNU_LIBC_VERSION'))"))
        self.assert_python_solves(*old_glibc(), python, PYTHONPATH=self.install_wheel(python))

    def test_a_new_python(self) -> None:
        python = environment("python-new", "python>=3.14", "numpy", "pillow", "pip") / "bin/python"
        self.assert_python_solves(python, PYTHONPATH=self.install_wheel(python))

    def test_windows(self) -> None:
        """Python 3.11 with NumPy 2.4 crashes under Wine 8."""
        prefix = environment("python-windows", "--platform=win-64", "python=3.10", "numpy=1.23")
        shutil.rmtree(prefix / "lib", ignore_errors=True)  # it holds only pip, and would hide Lib
        site = self.install_wheel(oldest_python() / "python", "--platform", WINDOWS)
        self.assert_python_solves(*wine(), prefix / "python.exe", PYTHONPATH=site, WINEPATH=f"{prefix}/Library/bin")

    def test_aarch64(self) -> None:
        prefix = environment("python-aarch64", "--platform=linux-aarch64", "python=3.13", "numpy")
        site = self.install_wheel(oldest_python() / "python", "--platform", LINUX_ARM)
        self.assert_python_solves(*qemu(), prefix / "bin/python", PYTHONPATH=site)

    def test_the_source_archive_builds_on_python_3_10(self) -> None:
        python = oldest_python() / "python"
        site = self.install(python, "--no-build-isolation", "--config-settings=program=no", package("*.tar.gz"))
        self.assertFalse(Path(site, "firefly/bin").exists())
        self.assert_python_solves(python, PYTHONPATH=site)

    def test_from_git_it_holds_the_program(self) -> None:
        run("/usr/bin/python3", "-m", "venv", "--system-site-packages", "--without-pip", self.folder / "venv")
        python = self.folder / "venv/bin/python"
        run(python, "-m", "pip", "install", "--no-index", "--no-cache-dir", f"git+{git_url()}", env=BARE)
        (program,) = self.folder.glob("venv/lib/*/site-packages/firefly/bin/firefly")
        self.assertRegex(run("ldd", program, env=BARE), f"libfirefly-studio\\S* => {program.parents[1]}/")
        self.assert_python_draws(python)
        self.assert_python_solves(python)

    def test_from_git_without_the_studios_libraries_it_holds_the_core(self) -> None:
        run("/usr/bin/python3", "-m", "venv", "--system-site-packages", "--without-pip", self.folder / "venv")
        python, hidden = self.folder / "venv/bin/python", {**BARE, "PKG_CONFIG_LIBDIR": str(self.folder)}
        run(python, "-m", "pip", "install", "--no-index", "--no-cache-dir", f"git+{git_url()}", env=hidden)
        self.assertEqual(list(self.folder.glob("venv/lib/*/site-packages/firefly/bin/firefly")), [])
        self.assert_python_solves(python)


class Conda(ReleaseCase):
    def test_it_draws_in_a_new_environment(self) -> None:
        """On the oldest Python, which is not the one that built it."""
        prefix = self.folder / "environment"
        channel = (ROOT / "build/channel").as_uri()
        micromamba("create", "--prefix", prefix, "--channel", channel, "firefly-lighting", "python=3.10")
        inside = (shutil.which("micromamba"), "run", "--prefix", prefix)
        for command in (
            "firefly light --resolution 96,64 -o still.png -o still.jpg -o lit.glb -o rig.json",
            "firefly light --rig rig.json --resolution 96,64 --device gpu -o gl.png",
            "firefly fly lit.glb --resolution 96,64 --frames 4 -o loop.mp4",
        ):
            run(*inside, *command.split(), cwd=self.folder, env=BARE)
        for name in ("still.png", "still.jpg", "gl.png", "loop.mp4"):
            frame = run("ffmpeg", "-i", self.folder / name, "-vf", "signalstats,metadata=print", "-f", "null", "-")
            self.assertGreater(int(re.findall(r"YMAX=(\d+)", frame)[0]) - int(re.findall(r"YMIN=(\d+)", frame)[0]), 100)
        libraries = re.findall(r"(\S+) => (\S+)", run("ldd", prefix / "bin/firefly-view", env=BARE))
        foreign = {name for name, path in libraries if not path.startswith(str(prefix))}
        self.assertLessEqual(
            foreign, {f"lib{x}" for x in "c.so.6 m.so.6 dl.so.2 rt.so.1 pthread.so.0 resolv.so.2".split()}
        )
        self.assert_python_solves(prefix / "bin/python")
        self.assert_python_draws(prefix / "bin/python")


class Hosts(ReleaseCase):
    def test_the_add_on_and_the_unity_package(self) -> None:
        """The tests of `script/test hosts`, on the packages that hold every core."""
        settings = {"FIREFLY_PACKAGES": str(wheel(LINUX).parent)}
        tests = ("/usr/bin/python3", "-B", "-m", "unittest", "test_blender", "test_unity")
        run("xvfb-run", "-a", *tests, cwd=ROOT / "tests/hosts", env=os.environ | settings)
