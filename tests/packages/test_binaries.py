"""What each core exports and needs, and that each package holds the right ones. Nothing is run."""

import hashlib
import json
import re
import struct
import tarfile
import zipfile
from pathlib import Path

from release import LINUX, LINUX_ARM, MACOS, ROOT, TAGS, TOOLS, WINDOWS, ReleaseCase, core, package, run, wheel
from test_c import public_names

API = public_names((ROOT / "include/firefly").glob("*.h"))


class Cores(ReleaseCase):
    def unpack(self, tag: str) -> Path:
        (self.folder / tag).write_bytes(core(tag))
        return self.folder / tag

    def test_linux_needs_only_glibc_2_28(self) -> None:
        for tag, machine in ((LINUX, "X86-64"), (LINUX_ARM, "AArch64")):
            with self.subTest(tag):
                path = self.unpack(tag)
                dump = run(TOOLS / "llvm-readelf", "--file-header", "--dynamic", "--version-info", path)
                self.assertRegex(dump, f"Machine: .*{machine}")
                needed = set(re.findall(r"Shared library: \[(.+)\]", dump))
                self.assertEqual(needed, {"libc.so.6", "libm.so.6", "libpthread.so.0"})
                self.assertLessEqual(max(map(int, re.findall(r"GLIBC_2\.(\d+)", dump))), 28)
                exports = run(TOOLS / "llvm-nm", "--dynamic", "--defined-only", "--just-symbol-name", path)
                self.assertEqual(set(exports.split()), API)

    def test_windows_needs_only_the_system(self) -> None:
        path = self.unpack(WINDOWS)
        exports = run(TOOLS / "llvm-readobj", "--coff-exports", path)
        self.assertIn("COFF-x86-64", exports)
        self.assertEqual(set(re.findall(r"Name: (\w+)", exports)), API)
        needed = re.findall(r"Name: (\S+)", run(TOOLS / "llvm-readobj", "--coff-imports", path))
        self.assertEqual([name for name in needed if not name.startswith("api-ms-win-crt-")], ["KERNEL32.dll"])

    def test_macos_needs_only_version_11_on_both_processors(self) -> None:
        for processor in ("x86_64", "arm64"):
            with self.subTest(processor):
                path = self.folder / processor
                run(TOOLS / "llvm-lipo", self.unpack(MACOS), "-thin", processor, "-output", path)
                dump = run(TOOLS / "llvm-objdump", "--macho", "--private-headers", path)
                self.assertEqual(re.findall(r"minos (\S+)", dump), ["11.0"])
                self.assertRegex(dump, r"LC_ID_DYLIB\n.*\n *name @loader_path/libfirefly")
                self.assertEqual(re.findall(r"LC_LOAD_DYLIB\n.*\n *name (\S+)", dump), ["/usr/lib/libSystem.B.dylib"])
                exports = run(TOOLS / "llvm-nm", "--extern-only", "--defined-only", "--just-symbol-name", path).split()
                self.assertEqual({name[1:] for name in exports if not name.startswith("__")}, API)
                # Signing an application adds a load command to each library in it, and that needs room.
                commands_end = 32 + struct.unpack_from("<I", path.read_bytes(), 20)[0]
                self.assertGreaterEqual(int(re.findall(r"\n +offset (\d+)", dump)[0]) - commands_end, 16)
                if processor == "arm64":
                    self.assert_signed(path.read_bytes(), int(re.findall(r"SIGNATURE\n.*\n *dataoff (\d+)", dump)[0]))

    def assert_signed(self, library: bytes, start: int) -> None:
        """Apple's processors load nothing unless its signature has the hash of every page."""
        directory = library[start + struct.unpack_from(">I", library, start + 16)[0] :]
        magic, hashes, count, limit, page_bits = struct.unpack_from(">I12xI8xII3xB", directory)
        self.assertEqual((magic, limit), (0xFADE0C02, start))
        pages = (library[at : min(at + (1 << page_bits), limit)] for at in range(0, limit, 1 << page_bits))
        self.assertEqual(directory[hashes : hashes + 32 * count], b"".join(hashlib.sha256(x).digest() for x in pages))

    def test_none_names_the_folder_that_built_it(self) -> None:
        self.assertEqual([tag for tag in TAGS if bytes(ROOT) in core(tag)], [])


class Contents(ReleaseCase):
    def test_the_add_on_holds_every_core(self) -> None:
        names = ("libfirefly.so", "aarch64/libfirefly.so", "firefly.dll", "libfirefly.dylib")
        with zipfile.ZipFile(package("firefly_blender.zip")) as archive:
            for tag, name in zip(TAGS, names, strict=True):
                self.assertTrue(archive.read(f"firefly_blender/firefly/{name}") == core(tag), tag)

    def test_unity_gives_each_core_to_its_own_platform(self) -> None:
        import yaml

        with tarfile.open(package("firefly-unity.tgz")) as archive:
            archive.extractall(self.folder)
        for tag, name, system, player in (
            (LINUX, "x86_64/libfirefly.so", "Linux", "Linux64"),
            (WINDOWS, "x86_64/firefly.dll", "Windows", "Win64"),
            (MACOS, "macOS/libfirefly.dylib", "OSX", "OSXUniversal"),
        ):
            path = self.folder / "package/Plugins" / name
            self.assertTrue(path.read_bytes() == core(tag), tag)
            entries = yaml.safe_load(Path(f"{path}.meta").read_text())["PluginImporter"]["platformData"]
            enabled = {next(iter(x["first"].values())): x["second"] for x in entries if x["second"]["enabled"]}
            self.assertEqual(set(enabled), {"Editor", player})
            self.assertEqual(enabled["Editor"]["settings"]["OS"], system)
        guids = [yaml.safe_load(path.read_text())["guid"] for path in self.folder.rglob("*.meta")]
        self.assertEqual(len(set(guids)), len(guids))

    def test_the_dll_goes_with_the_notices_of_its_runtime(self) -> None:
        with zipfile.ZipFile(wheel(WINDOWS)) as archive:
            notices = archive.read("firefly/MinGW-w64-LICENSE.txt").decode()
        self.assertRegex(notices, r"(?s)Zope Public License.*mingw-w64 project.*Lockless Inc")

    def test_all_have_the_programs_version(self) -> None:
        version = run(ROOT / "build/bin/firefly", "--version").split()[-1]
        for path in (*map(wheel, TAGS), package("*.deb"), package("*.tar.gz")):
            self.assertIn(version, path.name)
        for path in (package("firefly-unity.tgz"), package("firefly-three-*.tgz")):
            self.assertEqual(json.loads(run("tar", "-xOf", path, "package/package.json"))["version"], version)
        with zipfile.ZipFile(package("firefly_blender.zip")) as archive:
            self.assertIn(f'version = "{version}"', archive.read("firefly_blender/blender_manifest.toml").decode())
