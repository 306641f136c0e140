"""The C library and the .deb, installed in each way. tests/packages has the core on other systems."""

import functools
import os
import re
import shutil

from harness import ROOT, HostCase, lasting_folder, package, run

SOLVED = "at 75% of the loop the key is at"


@functools.cache
def git_url():
    """Of a repository with the working tree's files."""
    folder = lasting_folder()
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    run("git", "init", "--initial-branch=main", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "All", cwd=folder)
    return folder.as_uri()


def manual(index):
    return re.findall(r"```cmake\n(.*?)```", (ROOT / "docs/c-api.md").read_text(), re.DOTALL)[index]


def public_names(headers):
    return set(re.findall(r"\nFLY_API [^(\[]*?(fly_\w+)[(\[]", "".join(path.read_text() for path in headers)))


class Packages(HostCase):
    def build_with(self, lines, *options):
        shutil.copy(ROOT / "examples/solve.c", self.folder)
        self.write(
            "CMakeLists.txt",
            f"cmake_minimum_required(VERSION 3.21)\nproject(app C)\nadd_executable(app solve.c)\n{lines}",
        )
        run("cmake", "-G", "Ninja", "-B", "out", *options, cwd=self.folder)
        run("cmake", "--build", "out", cwd=self.folder)
        self.assertIn(SOLVED, run(self.folder / "out/app"))

    def test_cmake_installs_for_find_package_and_pkg_config(self):
        prefix = self.folder / "prefix"
        run("cmake", "--install", ROOT / "build", "--prefix", prefix)
        self.build_with(manual(0), f"-DCMAKE_PREFIX_PATH={prefix}")
        folder = next(prefix.rglob("firefly.pc")).parent
        flags = run("pkg-config", "--cflags", "--libs", "firefly", env=os.environ | {"PKG_CONFIG_PATH": str(folder)})
        run("cc", "solve.c", *flags.split(), cwd=self.folder)
        self.assertIn(SOLVED, run("./a.out", cwd=self.folder, env={"LD_LIBRARY_PATH": str(folder.parent)}))
        self.check_studio(prefix, folder)

    def check_studio(self, prefix, pkg_config_folder):
        libraries = pkg_config_folder.parent
        search = os.environ | {"PKG_CONFIG_PATH": str(pkg_config_folder)}
        flags = run("pkg-config", "--cflags", "--libs", "firefly-studio", env=search)
        run("cc", ROOT / "examples/picture.c", *flags.split(), cwd=self.folder)
        run("./a.out", cwd=self.folder, env={"LD_LIBRARY_PATH": str(libraries)})
        run(prefix / "bin/firefly", "light", "-o", "light.png", cwd=self.folder)
        self.assertEqual((self.folder / "picture.png").read_bytes(), (self.folder / "light.png").read_bytes())
        self.assertIn("firefly::studio", (libraries / "cmake/firefly/firefly-targets.cmake").read_text())
        exports = run("nm", "--dynamic", "--defined-only", "--just-symbols", libraries / "libfirefly-studio.so")
        self.assertEqual(set(exports.split()), public_names(prefix.rglob("*.h")))

    def test_fetch_content_needs_only_a_compiler(self):
        self.build_with(
            manual(1).replace("URL", git_url()), "-DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON", "-DCMAKE_BUILD_TYPE=Debug"
        )

    def test_the_deb_has_the_programs_the_page_and_completion(self):
        self.assertRegex(run("apt-get", "install", "--simulate", package("*.deb")), "Inst firefly|firefly is already")
        run("dpkg-deb", "--extract", package("*.deb"), self.folder)
        run(
            "usr/bin/firefly",
            "stage",
            "usr/share/doc/firefly/examples/stage.json",
            "--duration",
            1,
            "-o",
            "a.png",
            cwd=self.folder,
        )
        self.assertGreater(self.pixels("a.png").std(), 10)
        self.assertTrue((self.folder / "usr/bin/firefly-view").exists())
        debians = {"PYTHONPATH": str(self.folder / "usr/lib/python3/dist-packages")}
        self.assertIn("solved", run("/usr/bin/python3", ROOT / "tests/packages/solve.py", env=debians))
        self.assertIn(
            "--camera-position X,Y,Z",
            run("man", "--local-file", next(self.folder.glob("usr/share/man/man1/firefly.1*"))),
        )
        for words, expected in (
            ("sta", "stage"),
            ("fly --orb", "--orbit"),
            ("light --goal dra", "dramatic"),
            ("info --orb", ""),
        ):
            script = '. usr/share/bash-completion/completions/firefly; COMP_WORDS=(firefly "$@"); COMP_CWORD=$#; _firefly; echo "${COMPREPLY[*]}"'
            self.assertEqual(run("bash", "-c", script, "bash", *words.split(), cwd=self.folder).strip(), expected)
