"""The core's own tests on the objects that the packages are linked from, and how far the studio compiles for macOS."""

import functools
import json
import os
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from release import CROSS, ROOT, TOOLS, ReleaseCase, jobs, old_glibc, qemu, run, wine
from test_c import SOLVED

WITH_ZIG = os.environ | {"PATH": f"{os.environ['PATH']}:{TOOLS}"}


@functools.cache
def cmocka_source() -> Path:
    """Debian's, fetched with package lists of its own, so that the machine's stay as they are."""
    folder = CROSS / "cmocka"
    if not list(folder.glob("cmocka-*/src")):
        (folder / "lists/partial").mkdir(parents=True, exist_ok=True)
        mirror = run("apt-get", "indextargets", "--format", "$(REPO_URI) $(RELEASE)", "Label: Debian").splitlines()[0]
        (folder / "sources.list").write_text(f"deb-src {mirror} main\n")
        options = (f"Etc::sourcelist={folder}/sources.list", "Etc::sourceparts=-", f"State::lists={folder}/lists")
        apt = ["apt-get", "-oDir::Cache=/dev/null", *(f"-oDir::{option}" for option in options)]
        run(*apt, "update")
        run(*apt, "source", "cmocka", cwd=folder)
    return next(folder.glob("cmocka-*/src")).parent


def configure(build: Path, target: str, **options: object) -> None:
    toolchain = ("--toolchain", ROOT / "cmake/zig.cmake", f"-DFIREFLY_TARGET={target}")
    definitions = (f"-D{name}={value}" for name, value in options.items())
    run("cmake", "-S", ROOT, "-B", build, "-G", "Ninja", *toolchain, *definitions, env=WITH_ZIG)


class Core(ReleaseCase):
    def assert_tests_pass(self, target: str, emulator: list[str], names: str = ".") -> None:
        build, source = CROSS / target, cmocka_source()
        if not (build / "cmocka.o").exists():
            has = (f"-DHAVE_{name}_H" for name in ("INTTYPES", "MALLOC", "SIGNAL", "STRINGS"))
            compiler = (TOOLS / "zig", "cc", "-target", target, "-O1", f"-I{source}/include", *has)
            run(*compiler, "-c", source / "src/cmocka.c", "-o", build / "cmocka.o")
        cmocka = {"CMOCKA": build / "cmocka.o", "CMOCKA_HEADERS": source / "include"}
        configure(build, target, FIREFLY_TESTS="ON", CMAKE_CROSSCOMPILING_EMULATOR=";".join(emulator), **cmocka)
        run("cmake", "--build", build, "--parallel", jobs())
        only = ("--tests-regex", names, "--no-tests=error")
        run("ctest", "--test-dir", build, "--output-on-failure", "--parallel", jobs(), *only)

    def test_on_glibc_2_28(self) -> None:
        self.assertIn("version 2.28", run(*old_glibc(), Path(old_glibc()[-1], "libc.so.6")))
        self.assert_tests_pass("x86_64-linux-gnu.2.28", old_glibc())

    def test_on_windows(self) -> None:
        self.assert_tests_pass("x86_64-windows-gnu", wine())

    def test_on_aarch64(self) -> None:
        """Emulated arithmetic is fifty times slower. ctest in that build's folder runs the others too."""
        quick = "core-(path|rig|formula|energy|kernels)|example-(solve|stage)"
        self.assert_tests_pass("aarch64-linux-gnu.2.28", qemu(), quick)

    def test_mingws_gcc_builds_a_dll_that_runs(self) -> None:
        build = CROSS / "mingw"
        options = ("--toolchain", ROOT / "cmake/mingw.cmake", "-DFIREFLY_STUDIO=OFF", "-DFIREFLY_WERROR=ON")
        run("cmake", "-S", ROOT, "-B", build, "-G", "Ninja", *options)
        run("cmake", "--build", build, "--parallel", jobs())
        inputs = (ROOT / "examples/solve.c", build / "bin/firefly.dll", f"-I{ROOT}/include", "-DFLY_DLL")
        run("x86_64-w64-mingw32-gcc", *inputs, "-o", build / "bin/solve.exe")
        self.assertIn(SOLVED, run(*wine(), build / "bin/solve.exe"))


class Studio(ReleaseCase):
    def test_it_compiles_for_macos(self) -> None:
        """Against macOS's C library, and this system's headers of the other libraries. Nothing is linked."""
        headers = self.folder / "include"
        headers.mkdir()
        linuxs_own = set(run("dpkg", "--listfiles", "libc6-dev", "linux-libc-dev", "libcrypt-dev").split())
        for path in Path("/usr/include").iterdir():
            if str(path) not in linuxs_own:
                (headers / path.name).symlink_to(path)
        multiarch = run("cc", "-print-multiarch").strip()
        build = self.folder / "build"
        configure(build, "aarch64-macos.11.0", CMAKE_LIBRARY_PATH=f"/usr/lib/{multiarch}", CMAKE_PREFIX_PATH="/usr")
        commands = {
            Path(entry["file"]).relative_to(ROOT).as_posix(): shlex.split(entry["command"])
            for entry in json.loads((build / "compile_commands.json").read_text())
            if entry["file"].startswith((f"{ROOT}/src/studio/", f"{ROOT}/apps/"))
        }
        self.assertIn("src/studio/platform/macos/process.c", commands)
        del commands["src/studio/platform/macos/gl_context.c"]  # zig has no headers for Apple's frameworks
        for name in ("hog", "unpack"):  # Debian 12's dlib does not compile with so new a libc++
            del commands[f"src/studio/vision/dlib/{name}.cpp"]

        def check(command: list[str]) -> None:
            replaced = {"/usr/include": str(headers), f"/usr/include/{multiarch}": str(headers)}
            # This system's GTK asks for SSE.
            words = [replaced.get(word, word) for word in command[: command.index("-o")] if not word.startswith("-m")]
            output = ("-c", command[-1], "-o", os.devnull)
            run(*words, "-idirafter", headers, "-O0", "-Werror=implicit-function-declaration", *output, cwd=build)

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(check, commands.values()))
