"""`unity.py FOLDER CORES` writes the Unity package, with the cores that Unity has a desktop platform for."""

import hashlib
import json
import sys
from pathlib import Path, PurePosixPath

sys.path.insert(0, str(Path(__file__).parents[1] / "hosts/python"))

import backend  # noqa: E402

# By the end of a core's platform tag: its folder, and Unity's names for the editor's system, the player and the processor.
PLUGINS = {
    "x86_64": ("Plugins/x86_64", "Linux", "Linux64", "x86_64"),
    "win_amd64": ("Plugins/x86_64", "Windows", "Win64", "x86_64"),
    "universal2": ("Plugins/macOS", "OSX", "OSXUniversal", "AnyCPU"),
}
PLAYERS = ("Linux64", "OSXUniversal", "Win", "Win64")


def platform_entry(key: str, is_enabled: bool, **settings: str) -> str:
    lines = "".join(f"\n        {name}: {value}" for name, value in settings.items()) or " {}"
    return f"  - first:\n      {key}\n    second:\n      enabled: {int(is_enabled)}\n      settings:{lines}\n"


def plugin_importer(system: str, player: str, processor: str) -> str:
    """Without these settings, each core would go to every editor and into every build."""
    entries = [
        platform_entry("Any: ", False),
        platform_entry("Editor: Editor", True, CPU=processor, DefaultValueInitialized="true", OS=system),
    ]
    for name in PLAYERS:
        entries.append(
            platform_entry(f"Standalone: {name}", name == player, CPU=processor if name == player else "None")
        )
    return "PluginImporter:\n  serializedVersion: 2\n  isPreloaded: 0\n  platformData:\n" + "".join(entries)


def meta_files(names: list[str], importers: dict[str, str]) -> backend.Files:
    """Unity ignores any file or folder of a packed package that has none. Users' scenes refer to scripts by these
    identifiers, so they must stay the same from release to release."""
    folders = {str(folder) for name in names for folder in PurePosixPath(name).parents[:-1]}
    settings = dict.fromkeys(names, "") | dict.fromkeys(sorted(folders), "folderAsset: yes\n") | importers
    guids = {name: hashlib.md5(f"firefly./{name}\n".encode()).hexdigest() for name in settings}
    return {
        f"{name}.meta": f"fileFormatVersion: 2\nguid: {guids[name]}\n{settings[name]}".encode() for name in settings
    }


def write_package(path: Path, cores: dict[str, backend.Files]) -> None:
    files = backend.read_folder(backend.ROOT / "hosts/unity")
    files["package.json"] = json.dumps(
        json.loads(files["package.json"]) | {"version": backend.VERSION}, indent=2
    ).encode()
    files["LICENSE.md"] = (backend.ROOT / "LICENSE").read_bytes()
    importers: dict[str, str] = {}
    for end, (folder, *platform) in PLUGINS.items():
        core: backend.Files = next((core for tag, core in cores.items() if tag.endswith(end)), {})
        files |= {f"{folder}/{name}": content for name, content in core.items()}
        importers |= {f"{folder}/{name}": plugin_importer(*platform) for name in core if name in backend.CORE_NAMES}
    files |= meta_files(list(files), importers)
    backend.write_tar(path, {f"package/{name}": content for name, content in sorted(files.items())})


write_package(Path(sys.argv[1], "firefly-unity.tgz"), backend.read_cores(Path(sys.argv[2])))
